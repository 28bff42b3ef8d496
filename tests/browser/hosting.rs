//! The page under a path, on a static host, and behind a sign-in proxy.

use dataflow_simulator::Server;
use harness::{Browser, Host, Site, http, start_service};

use crate::prelude::*;

const RECORD_VIOLATIONS: &str = "window.violations = []; addEventListener('securitypolicyviolation', event => violations.push(event.violatedDirective));";

/// `dist/` under a strict policy, behind a proxy that strips `/dataflow`.
async fn hosted(fixed: &[(&'static str, &str)], address: &str) -> (Server, Host, Browser) {
    let service = start_service(simulator([Job::running("j1")])).await;
    let fixed = fixed
        .iter()
        .map(|(path, text)| (*path, text.to_string()))
        .collect();
    let host = Host::start(Site {
        prefix: "/dataflow",
        fixed,
        ..Site::console(service.url())
    })
    .await;
    let browser = Browser::start(Setup {
        script: Some(RECORD_VIOLATIONS.into()),
        ..Setup::default()
    })
    .await;
    browser.goto(&format!("{}{address}", host.url)).await;
    (service, host, browser)
}

async fn keeps_its_prefix(browser: &Browser, base: &str) {
    browser.row("job-j1").click("job-j1").await;
    browser.reload().await;
    browser.within("h1").shows("job-j1").await;
    browser.page().click("Dataflow console").await;
    browser.expect_rows(&["job-j1"]).await;
    assert_eq!(browser.url().await, format!("{base}?project=demo"));
    let addresses = browser.eval("[...performance.getEntriesByType('resource').map(entry => entry.name), ...[...document.links].map(link => link.href)]").await;
    for address in addresses
        .as_array()
        .unwrap()
        .iter()
        .map(|address| address.as_str().unwrap())
    {
        let rest = address
            .strip_prefix(base)
            .unwrap_or_else(|| panic!("{address} is not under {base}"));
        assert!(
            !rest.starts_with('/') && !rest.starts_with("dataflow/"),
            "{address}"
        );
    }
    assert_eq!(
        http()
            .get(format!("{base}missing.js"))
            .send()
            .await
            .unwrap()
            .status(),
        404
    );
}

#[tokio::test]
async fn one_build_works_under_a_stripped_prefix_and_a_strict_policy() {
    let (_service, host, browser) = hosted(&[], "?project=demo").await;
    keeps_its_prefix(&browser, &host.url).await;
    browser.act(browser.row("job-j1"), "Pause").await;
    browser
        .progress()
        .shows("Paused.")
        .await
        .click("job-j1")
        .await;
    browser.section("Stages").shows("2 of 6").await;
    assert_eq!(browser.eval("violations").await, serde_json::json!([]));
}

#[tokio::test]
async fn the_program_serves_it_under_any_spelling_of_a_base_path_and_takes_the_token_out_of_the_address()
 {
    for (base_path, served) in [
        ("", "/"),
        ("/", "/"),
        ("/dataflow", "/dataflow/"),
        ("/dataflow/", "/dataflow/"),
    ] {
        let app = App::launch(
            simulator([Job::running("j1")]),
            "?project=demo",
            &["--base-path", base_path],
            Setup::default(),
        )
        .await;
        assert_eq!(
            app.eval("location.pathname + location.search + document.cookie")
                .await,
            format!("{served}?project=demo")
        );
        keeps_its_prefix(&app, &app.base).await;
    }
}

#[tokio::test]
async fn config_gives_projects_a_banner_and_read_only() {
    let (_service, _host, browser) = hosted(
        &[(
            "config.json",
            r#"{"projects": ["demo"], "banner": "Production", "readOnly": true}"#,
        )],
        "",
    )
    .await;
    browser
        .within("header")
        .shows("Production")
        .await
        .shows("Read-only")
        .await;
    browser
        .row("job-j1")
        .lacks("Reading")
        .await
        .offers(&[])
        .await;
}

#[tokio::test]
async fn a_mistake_in_config_is_reported_and_leaves_the_console_read_only() {
    let (_service, _host, browser) = hosted(
        &[("config.json", r#"{"projects": ["demo"], "readonly": true}"#)],
        "",
    )
    .await;
    browser
        .page()
        .shows("config.json: “readonly”: Unknown key")
        .await;
    browser
        .row("job-j1")
        .lacks("Reading")
        .await
        .offers(&[])
        .await;
}

#[tokio::test]
async fn the_programs_read_only_flag_shows_in_the_page() {
    let app = App::launch(
        simulator([Job::paused("j1")]),
        "",
        &["--read-only", "--project", "demo"],
        Setup::default(),
    )
    .await;
    app.within("header").shows("Read-only").await;
    app.row("job-j1").lacks("Reading").await.offers(&[]).await;
}

#[tokio::test]
async fn a_redirect_to_a_login_page_keeps_the_rows_and_offers_to_sign_in_again() {
    let (service, host, browser) = hosted(&[], "?project=demo&q=job").await;
    browser.row("job-j1").text().await;
    let login = start_service(simulator([])).await;
    service.lock().fail_always(
        "",
        Fault::Reply(Response::html(302, "").with_header("location", &login.url())),
    );
    browser.refresh().await;
    browser.page().shows("Your sign-in has expired").await;
    browser.row("job-j1").shows("stale").await;
    assert!(
        login.lock().calls.is_empty(),
        "the redirect is not followed"
    );

    browser.eval("window.isOldPage = true").await;
    browser.page().click("Sign in again").await;
    browser.expect("window.isOldPage ?? false", false).await;
    assert_eq!(
        browser.url().await,
        format!("{}?project=demo&q=job", host.url)
    );
}

#[tokio::test]
async fn an_update_that_meets_a_proxys_401_is_reported_and_never_replayed() {
    let (service, _host, browser) = hosted(&[], "?project=demo").await;
    service.lock().fail(
        1,
        "PUT",
        Fault::Reply(Response::html(401, "Invalid IAP credentials: empty token")),
    );
    browser.act(browser.row("job-j1"), "Pause").await;
    browser
        .progress()
        .shows("The pause was not applied. Your sign-in has expired.")
        .await;
    browser
        .page()
        .click("Sign in again")
        .await
        .lacks("sign-in has expired")
        .await;
    browser.row("job-j1").offers(&["Pause"]).await;
    browser.page().lacks("sign-in has expired").await;
    assert_eq!(service.lock().updates().len(), 1);
}
