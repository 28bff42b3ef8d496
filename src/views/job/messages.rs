//! The job's messages, newest first, with repeats folded into one line.

use dataflow_console_core::{
    cause::Importance,
    read::{FoldedMessage, MAX_MESSAGES, Part},
    text,
};
use leptos::prelude::*;

use super::{select, unread};
use crate::{
    app::use_app,
    views::widgets::{SearchField, Select},
};

const PAGE: usize = 100;
const MAX_TEXT: usize = 100_000;
const LEVELS: [(Importance, &str); 4] = [
    (Importance::Debug, "Everything"),
    (Importance::Basic, "Info and up"),
    (Importance::Warning, "Warnings and up"),
    (Importance::Error, "Errors"),
];

#[component]
pub fn Messages() -> impl IntoView {
    let app = use_app();
    let (words, level, limit) = (
        RwSignal::new(String::new()),
        RwSignal::new(1),
        RwSignal::new(PAGE),
    );
    let received = select(|model, _| {
        model
            .console
            .store()
            .open_job()
            .map(|open| (open.feed.count(), open.feed.dropped))
    });
    // Searching 50,000 messages is too much work to do every second.
    let found = Memo::new(move |_| {
        let Some(_) = received.get() else {
            return Default::default();
        };
        let model = app.read_untracked();
        let feed = model.console.store().open_job().map(|open| &open.feed);
        feed.map(|feed| feed.search(LEVELS[level.get()].0, &words.read(), limit.get()))
            .unwrap_or_default()
    });
    let status = select(move |model, job| {
        let feed = &model.console.store().open_job()?.feed;
        let is_current = feed.read_at.is_some()
            && model
                .console
                .store()
                .problem(Part::Messages, &job.key)
                .is_none();
        let remarks = [
            Some(format!(
                "{} of {}.",
                text::number(found.read().1),
                text::count(feed.count(), "message")
            )),
            (!is_current).then(|| unread(model, job, Part::Messages, "messages")),
            (feed.dropped > 0).then(|| {
                format!(
                    "Only the newest {} are kept here.",
                    text::number(MAX_MESSAGES)
                )
            }),
            (feed.unreadable > 0).then(|| {
                format!(
                    "{} could not be read.",
                    text::count(feed.unreadable, "message")
                )
            }),
        ];
        Some(remarks.into_iter().flatten().collect::<Vec<_>>().join(" "))
    });

    view! {
        <section>
            <div class="section-heading">
                <h2>"Messages"</h2>
                <SearchField
                    name="Search messages"
                    placeholder="Search messages"
                    value=words
                    on_input=move |text| words.set(text)
                />
                <Select
                    label="Least importance"
                    options=LEVELS.map(|(_, label)| label.into()).to_vec()
                    chosen=level
                    on_choose=move |index| level.set(index)
                />
            </div>
            <ul class="messages">
                <For each=move || found.get().0 key=|line| line.id let:line>
                    <MessageLine line=Memo::new(move |_| {
                        found
                            .read()
                            .0
                            .iter()
                            .find(|other| other.id == line.id)
                            .unwrap_or(&line)
                            .clone()
                    }) />
                </For>
            </ul>
            <p class="minor" role="status">
                {status}
            </p>
            <Show when=move || found.read().0.len() == limit.get()>
                <button on:click=move |_| {
                    limit.update(|limit| *limit += PAGE)
                }>"Show older messages"</button>
            </Show>
        </section>
    }
}

#[component]
fn MessageLine(line: Memo<FoldedMessage>) -> impl IntoView {
    let time = use_app().select(move |model| {
        let (zone, time) = (model.zone(), line.read().message.time?);
        let is_today =
            zone.at(time).date_naive() == zone.at(model.console.service_now()).date_naive();
        Some((
            zone.at(time)
                .format(if is_today { "%H:%M:%S" } else { "%-d %b %H:%M" })
                .to_string(),
            zone.exact(time),
        ))
    });
    let message = line.get_untracked().message;
    let (summary, importance) = (message.line(), message.importance.label());
    let repeats = move || {
        let count = line.read().count;
        (count > 1).then(|| view! { <span class="tag">{text::count(count, "time")}</span> })
    };
    let body = if summary == message.text.trim() {
        view! { <p>{summary} " " {repeats}</p> }.into_any()
    } else {
        view! {
            <details>
                <summary>{summary} " " {repeats}</summary>
                <pre class="trace" tabindex="0">
                    {move || text::clip(&line.read().message.text, MAX_TEXT)}
                </pre>
            </details>
        }
        .into_any()
    };

    view! {
        <li>
            {move || {
                let (short, exact) = time.get().unwrap_or_default();
                view! {
                    <span class="quiet" title=exact>
                        {short}
                    </span>
                }
            }} <span class=importance.to_lowercase()>{importance}</span> {body}
        </li>
    }
}
