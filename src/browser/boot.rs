//! The message in `index.html` that first says "Loading", and takes the page's place if that crashes.

use leptos::prelude::document;
use web_sys::Element;

/// A panic leaves a frozen page that still looks alive, so it must be announced.
pub(crate) fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        // An open dialog would cover the message, and the rest of the page no longer updates.
        if let Ok(Some(page)) = document().query_selector(".shell") {
            page.remove();
        }
        if let Some(message) = message() {
            let text = "The console has crashed. Reload the page: Activity will show what was and was not sent.";
            message.set_text_content(Some(&format!(
                "{text} The error, for a bug report: {panic}"
            )));
            message.set_class_name("fatal");
        }
    }));
}

pub(crate) fn finish() {
    message().inspect(|message| message.set_text_content(None));
}

/// One panic sets off others, and the first is the one that stays.
fn message() -> Option<Element> {
    document()
        .get_element_by_id("boot")
        .filter(|message| message.class_name() != "fatal")
}
