//! Small pieces that several screens use. Leptos compiles each `view!` anew, so these also keep the page small.

use std::time::Duration;

use dataflow_console_core::{Action, Job, JobKey, State, Time, list::Screen, text};
use leptos::{ev::MouseEvent, prelude::*};
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

use crate::{app::App, browser::later, model::Model};

/// The second click of a double click would land on whatever the first one brought up, so it is ignored.
pub fn button(class: &'static str, label: impl Into<String>, on_click: impl Fn() + 'static) -> AnyView {
    named_button(class, label.into(), None, Box::new(move |_| on_click()))
}

/// A button whose accessible name says more than its label.
pub fn named_button(
    class: &'static str,
    label: String,
    name: Option<String>,
    on_click: Box<dyn Fn(MouseEvent)>,
) -> AnyView {
    let on_click = move |event: MouseEvent| {
        if event.detail() < 2 {
            on_click(event);
        }
    };
    view! { <button type="button" class=class aria-label=name on:click=on_click>{label}</button> }.into_any()
}

pub fn toggle(label: &'static str, is_on: bool, on_click: Box<dyn Fn()>) -> AnyView {
    let (is_on, on_click) = (is_on.to_string(), move |_| on_click());
    view! { <button type="button" class="toggle" aria-pressed=is_on on:click=on_click>{label}</button> }.into_any()
}

/// `what` completes the accessible name, as in "Copy the trace".
pub fn copy_button(label: &str, what: &str, text: impl Fn() -> String + 'static) -> AnyView {
    named_button(
        "copy",
        label.into(),
        Some(format!("{label} {what}")),
        Box::new(move |event| copy(event_target(&event), &text())),
    )
}

fn copy(button: Element, text: &str) {
    // Only a page on HTTPS or on this machine has a clipboard.
    let written =
        window().is_secure_context().then(|| JsFuture::from(window().navigator().clipboard().write_text(text)));
    wasm_bindgen_futures::spawn_local(async move {
        let is_copied = match written {
            Some(written) => written.await.is_ok(),
            None => false,
        };
        drop(button.set_attribute("data-result", if is_copied { "Copied" } else { "Not allowed" }));
        later::after(Duration::from_secs(2), move || drop(button.remove_attribute("data-result")));
    });
}

/// One line of code with a button to copy it.
pub fn snippet(what: &str, code: String) -> AnyView {
    let copied = code.clone();
    block("snippet", vec![view! { <code>{code}</code> }.into_any(), copy_button("Copy", what, move || copied.clone())])
}

pub fn block(class: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{content}</div> }.into_any()
}

pub fn paragraph(class: &'static str, text: impl Into<String>) -> AnyView {
    fn erased(class: &'static str, text: String) -> AnyView {
        view! { <p class=class>{text}</p> }.into_any()
    }
    erased(class, text.into())
}

/// `title` gives the text in full where the layout may cut it short.
pub fn span(class: &'static str, text: impl Into<String>, title: Option<String>) -> AnyView {
    fn erased(class: &'static str, text: String, title: Option<String>) -> AnyView {
        view! { <span class=class title=title>{text}</span> }.into_any()
    }
    erased(class, text.into(), title)
}

pub fn link(class: &'static str, href: String, text: impl Into<String>) -> AnyView {
    fn erased(class: &'static str, href: String, text: String) -> AnyView {
        let target = href.starts_with("https:").then_some("_blank");
        view! { <a class=class href=href target=target>{text}</a> }.into_any()
    }
    erased(class, href, text.into())
}

pub fn job_link(model: &Model, key: &JobKey, name: &str) -> AnyView {
    link("name", model.href(Screen::Job(key.clone())), name)
}

pub fn list(class: &'static str, items: Vec<AnyView>) -> AnyView {
    view! { <ul class=class>{items.into_iter().map(|item| view! { <li>{item}</li> }).collect_view()}</ul> }.into_any()
}

pub fn section(title: impl Into<String>, body: Vec<AnyView>) -> AnyView {
    view! { <section><h2>{title.into()}</h2>{body}</section> }.into_any()
}

pub fn folded(summary: String, body: AnyView) -> AnyView {
    view! { <details><summary>{summary}</summary>{body}</details> }.into_any()
}

pub fn select(label: &'static str, choices: &[&'static str], chosen: usize, on_change: Box<dyn Fn(usize)>) -> AnyView {
    let options = choices.iter().enumerate().map(
        |(index, choice)| view! { <option value=index.to_string() prop:selected=index == chosen>{*choice}</option> },
    );
    let on_change = move |event| on_change(event_target_value(&event).parse().unwrap_or(0));
    view! { <select aria-label=label on:change=on_change>{options.collect_view()}</select> }.into_any()
}

pub fn shape(name: &str) -> AnyView {
    view! { <svg class="shape" aria-hidden="true"><use href=format!("#shape-{name}") /></svg> }.into_any()
}

/// A state is a word and a shape as well as a colour.
pub fn state_badge(state: &State) -> AnyView {
    let group = state.group().slug();
    view! { <span class=format!("state {group}")>{shape(group)}{state.label().to_owned()}</span> }.into_any()
}

/// "Sat 2 Jan 2027, 10:15:03 UTC+1 (5m ago)".
pub fn moment(model: &Model, time: Option<Time>) -> String {
    time.map_or("unknown".into(), |time| format!("{} ({})", model.exact(time), model.relative(time)))
}

/// Each action has a place of its own, so that a focused button never turns into another.
pub fn action_buttons(app: App, model: &Model, job: &Job) -> Vec<Option<AnyView>> {
    let button = |action: Action| {
        let id = model.console.jobs().id(&job.key).filter(|_| model.console.offers(action, job))?;
        let name = format!("{} {}", action.button_label(), text::clip(job.name(), 100));
        let propose = move |_| app.update(|model| model.console.propose(action, &[id]));
        Some(named_button(action.slug(), action.button_label().into(), Some(name), Box::new(propose)))
    };
    Action::ALL.map(button).into()
}
