//! A headless browser: Chromium, or Firefox with `TEST_BROWSER=firefox`.

use std::{
    os::unix::fs::MetadataExt,
    process::{Command, Stdio},
};

use axum::http::Method;
use fantoccini::{
    Client, ClientBuilder,
    actions::{InputSource, KeyAction, KeyActions},
    key::Key,
    wd::{WebDriverCompatibleCommand, WindowHandle},
};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Process, Scope, eventually, free_port};

const CHROMIUM_FLAGS: &str = "--headless --window-size=1360,1000 --disable-gpu --disable-dev-shm-usage --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --disable-quic";

/// What a test wants of the browser before the page loads. All of it needs Chromium.
#[derive(Default)]
pub struct Setup {
    pub dark: bool,
    pub phone: bool,
    pub time_zone: Option<&'static str>,
    /// Runs before the page's own scripts.
    pub script: Option<String>,
}

pub struct Browser {
    pub client: Client,
    _driver: Process,
    _profile: TempDir,
}

impl Browser {
    pub async fn start(setup: Setup) -> Self {
        let port = free_port();
        let profile = TempDir::new().unwrap();
        let is_firefox = std::env::var("TEST_BROWSER").is_ok_and(|name| name == "firefox");
        let mut driver = Command::new(if is_firefox {
            "geckodriver"
        } else {
            "chromedriver"
        });
        driver
            .arg(format!("--port={port}"))
            .env("TMPDIR", profile.path())
            .env("TZ", setup.time_zone.unwrap_or("UTC"));
        if is_firefox {
            driver.arg(format!("--websocket-port={}", free_port()));
        }
        let driver = Process::start_on(port, driver.stderr(Stdio::null())).await;

        let mut flags: Vec<&str> = CHROMIUM_FLAGS.split_whitespace().collect();
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        flags.extend(is_root.then_some("--no-sandbox"));
        let capabilities = json!({
            "acceptInsecureCerts": true,
            "goog:chromeOptions": {"args": flags},
            "moz:firefoxOptions": {"args": ["-headless", "-width=1360", "-height=1000"], "prefs": {"network.dns.disabled": true}},
        });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.as_object().unwrap().clone());
        let client = builder
            .connect(&format!("http://127.0.0.1:{port}"))
            .await
            .unwrap();
        let browser = Self {
            client,
            _driver: driver,
            _profile: profile,
        };
        browser.apply(setup).await;
        browser
    }

    async fn apply(&self, setup: Setup) {
        if setup.dark {
            self.devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}),
            )
            .await;
        }
        if setup.phone {
            self.resize(390, 844).await;
        }
        if let Some(source) = setup.script {
            self.devtools(
                "Page.addScriptToEvaluateOnNewDocument",
                json!({"source": source}),
            )
            .await;
        }
    }

    pub async fn resize(&self, width: u32, height: u32) {
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}),
        )
        .await;
    }

    pub async fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.client
            .issue_cmd(DevTools(json!({"cmd": command, "params": parameters})))
            .await
            .unwrap()
    }

    pub async fn goto(&self, url: &str) {
        self.client.goto(url).await.unwrap();
    }

    pub async fn reload(&self) {
        self.client.refresh().await.unwrap();
    }

    pub async fn url(&self) -> String {
        self.client.current_url().await.unwrap().into()
    }

    /// The value of an expression, awaited if it is a promise.
    pub async fn eval(&self, expression: &str) -> Value {
        self.try_eval(expression)
            .await
            .unwrap_or_else(|error| panic!("{error}"))
    }

    async fn try_eval(&self, expression: &str) -> Result<Value, String> {
        self.client
            .execute(&format!("return {expression}"), vec![])
            .await
            .map_err(|error| format!("{expression}: {error}"))
    }

    /// Waits for an expression to have this value. Until then it may throw, as on an element that is not there yet.
    pub async fn expect(&self, expression: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        eventually(async || match self.try_eval(expression).await? {
            actual if actual == expected => Ok(()),
            actual => Err(format!("{expression} is {actual}, not {expected}")),
        })
        .await;
    }

    /// Waits for the focused element's accessible name to begin like this.
    pub async fn expect_focus(&self, name: &str) {
        let focused = "(document.activeElement.getAttribute('aria-label') ?? document.activeElement.textContent)";
        self.expect(&format!("{focused}.slice(0, {})", name.len()), name)
            .await;
    }

    /// Presses and releases each key, on whatever has the focus.
    pub async fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        self.client
            .perform_actions(strokes.fold(KeyActions::new("keys".into()), KeyActions::then))
            .await
            .unwrap();
    }

    pub fn page(&self) -> Scope<'_> {
        self.within("body")
    }

    pub fn within(&self, selector: &str) -> Scope<'_> {
        Scope::new(self, selector, "")
    }

    pub fn row(&self, text: &str) -> Scope<'_> {
        Scope::new(self, "tbody tr", text)
    }

    pub fn section(&self, title: &str) -> Scope<'_> {
        Scope::new(self, "main section", title)
    }

    pub fn dialog(&self) -> Scope<'_> {
        self.within("dialog[open]")
    }

    pub fn toolbar(&self) -> Scope<'_> {
        self.within("[role=toolbar]")
    }

    pub fn progress(&self) -> Scope<'_> {
        self.within("[aria-label=Progress]")
    }

    /// Waits for exactly these jobs, by name and in this order.
    pub async fn expect_rows(&self, names: &[&str]) {
        self.expect(
            "[...document.querySelectorAll('tbody a.name')].map(link => link.textContent)",
            names,
        )
        .await;
    }

    /// Clicks an action's button, and then the dialog's.
    pub async fn act(&self, scope: Scope<'_>, action: &str) {
        scope.click(action).await;
        self.dialog().click(action).await;
    }

    /// For an action that is in a row's menu.
    pub async fn act_from_menu(&self, row: Scope<'_>, action: &str) {
        row.click("More for").await;
        self.act(row, action).await;
    }

    /// Waits until the list is known to have this many jobs, in all states.
    pub async fn expect_total(&self, count: usize) {
        let total = format!("All {}", dataflow_console_core::wording::number(count));
        self.expect("document.querySelector('.tabs a')?.innerText", total)
            .await;
    }

    /// Chooses something in a menu that stays open, and closes that.
    pub async fn choose_in(&self, menu: &str, control: &str) {
        self.page().click(menu).await.click(control).await;
        self.press(&Key::Escape.to_string()).await;
    }

    /// What a button puts on the clipboard.
    pub async fn copied(&self, scope: Scope<'_>, button: &str) -> String {
        let permissions = json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]});
        self.devtools("Browser.grantPermissions", permissions).await;
        self.eval("navigator.clipboard.writeText('')").await;
        scope.click(button).await;
        self.expect("navigator.clipboard.readText().then(Boolean)", true)
            .await;
        self.eval("navigator.clipboard.readText()")
            .await
            .as_str()
            .unwrap()
            .into()
    }

    /// Opens a tab and goes there. Gives the one that was left.
    pub async fn open_tab(&self) -> WindowHandle {
        let left = self.client.window().await.unwrap();
        let new = self.client.new_window(true).await.unwrap().handle;
        self.client.switch_to_window(new).await.unwrap();
        left
    }

    /// Reads the list again without waiting for the next refresh.
    pub async fn refresh(&self) {
        self.within("header").click("Refresh").await;
    }
}

#[derive(Debug)]
struct DevTools(Value);

impl WebDriverCompatibleCommand for DevTools {
    fn endpoint(
        &self,
        base: &url::Url,
        session: Option<&str>,
    ) -> Result<url::Url, url::ParseError> {
        base.join(&format!(
            "session/{}/goog/cdp/execute",
            session.unwrap_or_default()
        ))
    }

    fn method_and_body(&self, _: &url::Url) -> (Method, Option<String>) {
        (Method::POST, Some(self.0.to_string()))
    }
}
