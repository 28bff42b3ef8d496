//! What `serve` adds to a call, and its memory.

use std::time::Instant;

use dataflow_console_core::api::paths;
use harness::http;

use crate::{commands::resident_megabytes, median_of, probe, report, service};

pub async fn run(seed: u64) {
    let app = probe::launch(service(100_000, 0, seed)).await;
    probe::load_until(
        &app,
        &format!("{}?project=project-1", app.base),
        &probe::lists(100_000),
    )
    .await;
    let cookie = app.client.get_all_cookies().await.unwrap()[0]
        .stripped()
        .to_string();
    app.goto("about:blank").await;

    let client = http();
    let job = app
        .service()
        .jobs()
        .next()
        .unwrap()
        .key()
        .parse::<dataflow_console_core::JobKey>()
        .unwrap();
    let time = async |base: &str| {
        let start = Instant::now();
        let reply = client
            .get(format!("{base}{}", paths::job(&job)))
            .header("cookie", &cookie)
            .send()
            .await
            .unwrap();
        reply.error_for_status().unwrap().bytes().await.unwrap();
        start.elapsed().as_secs_f64() * 1000.0
    };
    let direct = median_of(1000, async || time(&app.backend.server.url()).await).await;
    let proxied = median_of(1000, async || time(&app.base).await).await;
    report(
        "Time that `serve` adds to a call",
        format!("{:.2} ms", proxied - direct),
        "2 ms",
    );

    let megabytes = resident_megabytes(app.program.id());
    report(
        "Memory of `serve` after passing on 100,000 jobs",
        format!("{megabytes:.0} MB"),
        "30 MB",
    );
}
