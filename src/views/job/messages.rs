//! The job's messages, newest first. Only as many as were asked for are in the document.

use dataflow_console_core::{
    console::Part,
    inspect::{Importance, MAX_MESSAGES},
    text,
};
use leptos::prelude::*;

use super::{about_job, cause::trace, unread};
use crate::{
    app::App,
    browser::clock,
    model::Model,
    views::{
        reactive::{dynamic, each},
        widgets::{button, folded, paragraph, section, select, span},
    },
};

const PAGE: usize = 100;
const LEVELS: [&str; 5] = ["Everything", "Detail and up", "Info and up", "Warnings and errors", "Errors"];

pub fn messages(app: App) -> AnyView {
    let (least, words, shown) =
        (RwSignal::new(Importance::Basic as usize), RwSignal::new(String::new()), RwSignal::new(PAGE));
    let arrived = Memo::new(move |_| {
        app.read().console.inspection().map_or(0, |open| open.feed.messages().len() + open.feed.dropped)
    });
    let matching = Memo::new(move |_| {
        arrived.track();
        let (least, words) = (Importance::ALL[least.get()], words.get());
        app.peek()
            .console
            .inspection()
            .iter()
            .flat_map(|open| open.feed.search(least, &words))
            .map(|message| message.fingerprint)
            .collect::<Vec<_>>()
    });
    let visible = Memo::new(move |_| matching.read().iter().take(shown.get()).copied().collect());
    let utc = Memo::new(move |_| app.read().uses_utc());

    let search = move |event| {
        words.set(event_target_value(&event));
        shown.set(PAGE);
    };
    let count = move || format!("{} of {}", text::number(matching.read().len()), text::count(arrived.get(), "message"));
    let controls = view! {
        <div class="fields">
            <input id="search" type="search" aria-label="Search messages" placeholder="Search messages" on:input=search />
            {select("Least importance", &LEVELS, Importance::Basic as usize, Box::new(move |level| least.set(level)))}
            {dynamic(move || span("quiet", count(), None))}
        </div>
    };
    let items = each(visible, move |fingerprint| message(&app.peek(), fingerprint, utc).into_any());
    let items = view! { <ul class="messages">{items}</ul> };
    let older = dynamic(move || {
        (matching.read().len() > shown.get()).then(|| button("", "Show older", move || *shown.write() += 5 * PAGE))
    });
    section("Messages", vec![controls.into_any(), about_job(app, status), items.into_any(), older])
}

fn status(model: &Model, job: &dataflow_console_core::Job) -> Option<AnyView> {
    let feed = &model.console.inspection()?.feed;
    let dropped = (feed.dropped > 0).then(|| {
        paragraph("caveat", format!("Only the newest {} are kept here.", text::count(MAX_MESSAGES, "message")))
    });
    let unreadable = (feed.unreadable > 0)
        .then(|| paragraph("caveat", format!("{} could not be read.", text::count(feed.unreadable, "message"))));
    let unread = unread(model, job, Part::Messages, "messages", feed.read_at.is_some());
    Some(vec![Some(unread), dropped, unreadable].into_any())
}

fn message(model: &Model, fingerprint: u64, utc: Memo<bool>) -> Option<AnyView> {
    let message =
        model.console.inspection()?.feed.messages().rev().find(|message| message.fingerprint == fingerprint)?;
    let time = message.time;
    let time = dynamic(move || {
        let offset = |time| clock::offset(time, utc.get());
        time.map(|time| span("quiet", text::short_time(time, offset(time)), Some(text::exact_time(time, offset(time)))))
    });
    let opening = message.opening();
    let body = if opening == message.text.trim() {
        span("text", opening, None)
    } else {
        folded(opening, trace(&message.text))
    };
    let class = if message.importance == Importance::Error { "failed" } else { "quiet" };
    Some(view! { <li><span>{time}</span>{span(class, message.importance.label(), None)}{body}</li> }.into_any())
}
