//! A part of the page, whose controls are found by their accessible names. Every method waits.

use fantoccini::{
    actions::{InputSource, KeyAction, KeyActions, MOUSE_BUTTON_LEFT, MouseActions, PointerAction},
    elements::{Element, ElementRef},
    error::CmdError,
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

/// A driver works out where a control is, and presses there some milliseconds later. If a reply has moved the
/// control meanwhile, the click lands on something else and the driver reports success. This swallows such a click.
const AIM: &str = "
    const [control] = arguments;
    window.aim = {control, menu: control.closest(':popover-open')};
    window.checkAim ??= event => {
        if (!window.aim) return;
        if (!aim.control.contains(event.target)) event.preventDefault(), event.stopImmediatePropagation();
        else if (event.type == 'click') window.aim = null;
    };
    for (const type of ['mousedown', 'mouseup', 'click']) addEventListener(type, checkAim, true);
";

/// A press beside a menu closes it, and no script can prevent that. A click that loads another page leaves no aim.
const HAS_MISSED: &str = "
    const missed = window.aim;
    window.aim = null;
    if (missed?.menu?.isConnected) missed.menu.togglePopover(true);
    return Boolean(missed);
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
        self.hit(name, async |control| control.click().await).await;
        self
    }

    pub async fn double_click(&self, name: &str) {
        let client = &self.browser.client;
        self.hit(name, async |control| {
            client.perform_actions(clicks(control, 2)).await
        })
        .await;
    }

    pub async fn shift_click(&self, name: &str) {
        let client = &self.browser.client;
        self.hit(name, async |control| {
            let shift = KeyActions::new("keys".into()).then(KeyAction::Down {
                value: Key::Shift.into(),
            });
            client.perform_actions(shift).await?;
            let clicked = client.perform_actions(clicks(control, 1)).await;
            client.release_actions().await.and(clicked)
        })
        .await;
    }

    /// Repeats a gesture until a click has reached the control, and never after that.
    async fn hit(&self, name: &str, gesture: impl AsyncFn(Element) -> Result<(), CmdError>) {
        let client = &self.browser.client;
        eventually(async || {
            let control = self.find(name).await?;
            client
                .execute(AIM, vec![json!(control)])
                .await
                .map_err(|error| error.to_string())?;
            let gestured = gesture(control).await;
            // This fails only while the click is replacing the page.
            let has_missed = client.execute(HAS_MISSED, vec![]).await;
            if has_missed.is_ok_and(|has_missed| has_missed == true) {
                return Err(format!("the click missed {name:?}: {gestured:?}"));
            }
            Ok(())
        })
        .await;
    }

    /// Replaces the text of a field.
    pub async fn fill(&self, name: &str, text: &str) -> &Self {
        let keys = format!("{}a{}{}{text}", Key::Control, Key::Null, Key::Backspace);
        self.operate(name, async |field| field.send_keys(&keys).await)
            .await
    }

    pub async fn choose(&self, name: &str, option: &str) -> &Self {
        self.operate(name, async |list| list.select_by_label(option).await)
            .await
    }

    /// Finds the control again if it was drawn anew before the driver got to it.
    async fn operate(
        &self,
        name: &str,
        operation: impl AsyncFn(Element) -> Result<(), CmdError>,
    ) -> &Self {
        eventually(async || {
            operation(self.find(name).await?)
                .await
                .map_err(|error| error.to_string())
        })
        .await;
        self
    }
}

fn clicks(control: Element, count: usize) -> MouseActions {
    let approach = PointerAction::MoveToElement {
        element: control,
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
