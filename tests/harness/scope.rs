//! A part of the page, whose controls are found by their accessible names. Every method waits.

use fantoccini::{
    actions::{InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction},
    elements::{Element, ElementRef},
    key::Key,
};
use serde_json::{Value, json};

use crate::{Browser, eventually};

const PRELUDE: &str = "
    const [selector, text, wanted] = arguments;
    const scope = [...document.querySelectorAll(selector)].find(element => element.innerText.includes(text));
    const name = control => (control.getAttribute('aria-label') ?? control.labels?.[0]?.innerText ?? control.innerText).trim();
    const controls = kinds => [...(scope?.querySelectorAll(kinds) ?? [])].filter(control => control.checkVisibility());
";

#[derive(Clone)]
pub struct Scope<'a> {
    browser: &'a Browser,
    selector: String,
    text: String,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(browser: &'a Browser, selector: &str, text: &str) -> Self {
        Self {
            browser,
            selector: selector.into(),
            text: text.into(),
        }
    }

    async fn eval(&self, expression: &str, wanted: &str) -> Result<Value, String> {
        let arguments = vec![json!(self.selector), json!(self.text), json!(wanted)];
        self.browser
            .client
            .execute(&format!("{PRELUDE} return {expression}"), arguments)
            .await
            .map_err(|error| error.to_string())
    }

    async fn current_text(&self) -> Result<String, String> {
        match self
            .eval("scope?.innerText ?? [document.body.innerText]", "")
            .await?
        {
            Value::String(text) => Ok(text),
            page => Err(format!(
                "there is no {} with {:?} in {page}",
                self.selector, self.text
            )),
        }
    }

    pub async fn text(&self) -> String {
        eventually(async || self.current_text().await).await
    }

    pub async fn shows(&self, words: &str) -> &Self {
        self.expect_text(words, true).await
    }

    pub async fn lacks(&self, words: &str) -> &Self {
        self.expect_text(words, false).await
    }

    async fn expect_text(&self, words: &str, is_wanted: bool) -> &Self {
        eventually(async || match self.current_text().await? {
            text if text.contains(words) == is_wanted => Ok(()),
            text => Err(format!(
                "{words:?} is {} {text:?}",
                if is_wanted { "not in" } else { "still in" }
            )),
        })
        .await;
        self
    }

    /// Waits for exactly these action buttons, of those that are not in a closed menu.
    pub async fn offers(&self, actions: &[&str]) -> &Self {
        let offered = "scope && controls('button').flatMap(button => name(button).match(/^(Pause|Resume|Drain|Cancel job)/g) ?? [])";
        eventually(async || match self.eval(offered, "").await? {
            offered if offered == json!(actions) => Ok(()),
            offered => Err(format!("{:?} offers {offered}, not {actions:?}", self.text)),
        })
        .await;
        self
    }

    async fn find(&self, name: &str) -> Result<Element, String> {
        let finder = "(found => (found?.scrollIntoView({block: 'nearest'}), found))(
            [...controls('button:enabled'), ...controls('a, input, select, summary')].find(control => name(control).startsWith(wanted)))";
        match self
            .eval(finder, name)
            .await?
            .as_object()
            .and_then(|found| found.values().next()?.as_str())
        {
            Some(id) => Ok(Element::from_element_id(
                self.browser.client.clone(),
                ElementRef::from(id.to_owned()),
            )),
            None => Err(format!(
                "there is no control named {name:?} in {:?}",
                self.current_text().await?
            )),
        }
    }

    /// The first control whose name begins like this, with buttons before other kinds.
    pub async fn control(&self, name: &str) -> Element {
        eventually(async || self.find(name).await).await
    }

    pub async fn click(&self, name: &str) -> &Self {
        eventually(async || {
            self.find(name)
                .await?
                .click()
                .await
                .map_err(|error| error.to_string())
        })
        .await;
        self
    }

    pub async fn double_click(&self, name: &str) {
        let clicks = self.clicks(name, 2).await;
        self.browser.client.perform_actions(clicks).await.unwrap();
    }

    pub async fn shift_click(&self, name: &str) {
        let (client, click) = (&self.browser.client, self.clicks(name, 1).await);
        client
            .perform_actions(KeyActions::new("keys".into()).then(KeyAction::Down {
                value: Key::Shift.into(),
            }))
            .await
            .unwrap();
        client.perform_actions(click).await.unwrap();
        client.release_actions().await.unwrap();
    }

    async fn clicks(&self, name: &str, count: usize) -> MouseActions {
        let approach = PointerAction::MoveToElement {
            element: self.control(name).await,
            duration: None,
            x: 0.0,
            y: 0.0,
        };
        let click = |mouse: MouseActions, _| {
            mouse
                .then(PointerAction::Down {
                    button: MOUSE_BUTTON_LEFT,
                })
                .then(PointerAction::Up {
                    button: MOUSE_BUTTON_LEFT,
                })
        };
        (0..count).fold(MouseActions::new("mouse".into()).then(approach), click)
    }

    /// Replaces the text of a field.
    pub async fn fill(&self, name: &str, text: &str) -> &Self {
        let field = self.control(name).await;
        field
            .send_keys(&format!(
                "{}a{}{}{text}",
                Key::Control,
                Key::Null,
                Key::Backspace
            ))
            .await
            .unwrap();
        self
    }

    pub async fn choose(&self, name: &str, option: &str) -> &Self {
        self.control(name)
            .await
            .select_by_label(option)
            .await
            .unwrap();
        self
    }
}
