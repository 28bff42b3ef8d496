//! Makes the pictures in the docs, from the demo's jobs. Run it with `make screenshots`.

use chrono::Utc;
use dataflow_simulator::scenario;
use harness::{App, root};

async fn save(app: &App, name: &str) {
    app.page().lacks("Reading").await;
    app.eval("document.activeElement.blur()").await;
    std::fs::write(
        root().join(format!("docs/images/{name}.png")),
        app.client.screenshot().await.unwrap(),
    )
    .unwrap();
}

#[tokio::test]
async fn screenshots() {
    let app = App::open(
        scenario::demo(Utc::now()),
        &format!("?project={}", scenario::DEMO_PROJECTS.join(",")),
    )
    .await;
    app.devtools(
        "Emulation.setScrollbarsHidden",
        serde_json::json!({"hidden": true}),
    )
    .await;
    app.resize(1360, 800).await;
    app.within(".causes").shows("Resume 5").await;
    save(&app, "list").await;

    app.within(".causes").click("Resume 5").await;
    app.dialog()
        .shows("relaunched")
        .await
        .shows("goes first")
        .await;
    save(&app, "resume").await;

    app.dialog().click("Close").await;
    app.resize(1360, 940).await;
    app.row("orders-enrich").click("orders-enrich").await;
    app.section("Stages").shows("ReadOrders").await;
    save(&app, "job").await;

    app.resize(1360, 720).await;
    app.page()
        .click("Pipelines")
        .await
        .shows("Not protected")
        .await;
    app.within("h1").lacks("at least").await;
    save(&app, "pipelines").await;
}
