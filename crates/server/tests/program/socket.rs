//! The WebSocket on which `serve` takes reads.

use dataflow_console_core::api::{Reply, socket};
use dataflow_simulator::{Fault, Job};
use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::{connect_async, tungstenite::client::IntoClientRequest};

use crate::fixture::*;

#[tokio::test]
async fn it_needs_the_cookie_and_the_exact_origin_and_carries_only_the_consoles_reads() {
    let fixture = Fixture::new([Job::running("j1")]).await;
    let serving = fixture.serve("").await;
    let connect = async |headers: &[(&'static str, &str)]| {
        let mut request = format!("{}reads", serving.base.replace("http", "ws"))
            .into_client_request()
            .unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        connect_async(request).await.map(|(socket, _)| socket).ok()
    };
    let (cookie, origin) = (
        ("cookie", serving.cookie.as_str()),
        ("origin", serving.base.trim_end_matches('/')),
    );
    for headers in [
        &[cookie][..],
        &[origin],
        &[cookie, ("origin", "http://127.0.0.1:1")],
    ] {
        assert!(connect(headers).await.is_none(), "{headers:?}");
    }

    let mut reads = connect(&[cookie, origin]).await.unwrap();
    fixture
        .service
        .lock()
        .fail_always("projects/slow", Fault::Hang);
    for id in 100..200 {
        reads
            .send(socket::write_request(id, &LIST.replace("demo", "slow")).into())
            .await
            .unwrap();
    }
    for (target, expected) in [
        (JOB, 200),
        (&format!("{LIST}?callback=steal"), 400),
        ("v1b3/projects/demo/templates", 404),
    ] {
        reads
            .send(socket::write_request(7, target).into())
            .await
            .unwrap();
        let (id, reply) =
            socket::read_reply(reads.next().await.unwrap().unwrap().to_text().unwrap()).unwrap();
        assert!(
            id == 7 && matches!(reply, Reply::Http { status, .. } if status == expected),
            "{reply:?}"
        );
    }
}
