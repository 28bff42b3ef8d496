//! Makes the pictures in the docs, from the demo's jobs. Run it with `make screenshots`.

use chrono::Utc;
use dataflow_simulator::scenario;
use harness::{App, root};

async fn save(app: &App, name: &str) {
    app.page().lacks("Reading").await;
    std::fs::write(root().join(format!("docs/images/{name}.png")), app.client.screenshot().await.unwrap()).unwrap();
}

#[tokio::test]
async fn screenshots() {
    let app = App::open(scenario::demo(Utc::now()), &format!("?project={}", scenario::DEMO_PROJECTS.join(","))).await;
    app.resize(1360, 720).await;
    app.row("orders-enrich").shows("pricing-db").await;
    save(&app, "list").await;

    app.page().click("Group by cause").await;
    app.row("jobs: ConnectException").click("Select").await;
    app.toolbar().click("Resume").await;
    app.dialog().shows("may have been relaunched").await;
    save(&app, "resume").await;

    app.dialog().click("Close").await;
    app.resize(1360, 940).await;
    app.row("orders-enrich").click("orders-enrich").await;
    app.section("Stages").shows("ReadOrders").await;
    save(&app, "job").await;
}
