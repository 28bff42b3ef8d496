//! Which projects are shown, and which are saved.

use crate::prelude::*;

fn one_job_in_each(projects: &[&str]) -> dataflow_simulator::Simulator {
    simulator(
        projects
            .iter()
            .map(|project| Job::running(project).at(project, "us-east1")),
    )
}

async fn add(app: &App, project: &str) {
    app.page()
        .click("Projects")
        .await
        .fill("Project id", &format!("{project}\n"))
        .await;
    app.row(&format!("job-{project}")).text().await;
}

#[tokio::test]
async fn with_no_project_it_asks_for_one_and_remembers_those_added() {
    let app = App::open(
        simulator([
            Job::running("a"),
            Job::running("b").at("example.com:old", "us-east1"),
        ]),
        "",
    )
    .await;
    let page = app.page();
    page.shows("Which project?")
        .await
        .fill("Project id", "bad_id\n")
        .await
        .shows("“bad_id” is not a project id")
        .await;
    page.fill("Project id", "My Shop Project\n")
        .await
        .shows("looks like a project's name")
        .await;
    page.fill("Project id", " projects/DEMO , Example.com:old, hollow\n")
        .await
        .shows("No jobs in hollow")
        .await;
    app.expect_rows(&["job-a", "job-b"]).await;
    app.visit("").await;
    page.shows("job-b")
        .await
        .click("Projects")
        .await
        .click("Remove project demo")
        .await;
    app.expect_rows(&["job-b"]).await;
    app.visit("").await;
    app.expect_rows(&["job-b"]).await;
}

#[tokio::test]
async fn saved_projects_outlast_the_printed_address_a_link_and_a_second_tab() {
    let saved = r#"localStorage['dataflow-console:/:projects'] ??= '{"version":1,"data":["a"]}'"#;
    let app = App::launch(
        one_job_in_each(&["a", "b", "c", "d", "e"]),
        "",
        &["--project", "b"],
        with_script(saved),
    )
    .await;
    app.expect_rows(&["job-a", "job-b"]).await;

    app.visit("?project=c").await;
    app.page().shows("This address leaves out your a").await;
    let first = app.open_tab().await;
    app.visit("").await;
    add(&app, "d").await;
    app.client.switch_to_window(first).await.unwrap();
    app.page().shows("leaves out your a and d").await;
    add(&app, "e").await;
    app.visit("").await;
    app.expect_rows(&["job-a", "job-d", "job-e"]).await;
}

#[tokio::test]
async fn the_picker_copes_with_a_hundred_and_refuses_one_more() {
    let projects: String = (1..=100)
        .map(|number| format!("project-{number},"))
        .collect();
    let app = App::open(simulator([]), &format!("?project={projects}")).await;
    let header = app.within("header");
    header.click("Projects: 100 projects").await;
    app.expect(
        "document.querySelector(':popover-open').getBoundingClientRect().bottom < innerHeight",
        true,
    )
    .await;
    header
        .fill("Project id", "one-more\n")
        .await
        .shows("at most 100 projects")
        .await;
    header
        .fill("Project id", "-77")
        .await
        .lacks("project-78")
        .await
        .click("Remove project project-77")
        .await;
    header.control("Projects: 99 projects").await;
}
