//! A panic leaves a frozen page that still looks alive, so it must be announced.

use leptos::prelude::document;

/// The element in `index.html` that first says "Loading".
const MESSAGE: &str = "boot";

pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        // An open dialog would cover the message, and the rest of the page no longer updates.
        if let Ok(Some(page)) = document().query_selector(".shell") {
            page.remove();
        }
        // One panic sets off others, and the first is the one to report.
        if let Some(message) = document().get_element_by_id(MESSAGE).filter(|message| message.class_name() != "fatal") {
            let text = "The console has crashed. Reload the page: Activity will show what was and was not sent.";
            message.set_class_name("fatal");
            message.set_text_content(Some(&format!("{text} The error, for a bug report: {panic}")));
        }
    }));
}

pub fn clear_boot_message() {
    if let Some(message) = document().get_element_by_id(MESSAGE) {
        message.set_text_content(None);
    }
}
