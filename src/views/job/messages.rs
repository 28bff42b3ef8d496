//! The job's messages, newest first, with repeats folded into one line.

use dataflow_console_core::{
    cause::Importance,
    read::{FoldedMessage, MAX_MESSAGES},
    text,
    wording::{self, Label},
};
use leptos::prelude::*;

use super::open_job::select;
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
    let words = RwSignal::new(String::new());
    let level = RwSignal::new(1);
    let limit = RwSignal::new(PAGE);
    let received = select(|model, _| {
        model
            .console
            .open_job()
            .map(|open| (open.feed.count(), open.feed.dropped))
    });
    // Searching 50,000 messages is too much work to do every second.
    let found = Memo::new(move |_| {
        let Some(_) = received.get() else {
            return Default::default();
        };
        let model = app.read_untracked();
        let feed = model.console.open_job().map(|open| &open.feed);
        feed.map(|feed| feed.search(LEVELS[level.get()].0, &words.read(), limit.get()))
            .unwrap_or_default()
    });
    let status = select(move |model, _| {
        let feed = &model.console.open_job()?.feed;

        let remarks = [
            Some(format!(
                "{} of {}.",
                wording::number(found.read().1),
                wording::count(feed.count(), "message")
            )),
            (!feed.read.is_known()).then(|| wording::unread(&feed.read, "its messages")),
            (feed.dropped > 0).then(|| {
                format!(
                    "Only the newest {} are kept here.",
                    wording::number(MAX_MESSAGES)
                )
            }),
            (feed.unreadable > 0).then(|| {
                format!(
                    "{} could not be read.",
                    wording::count(feed.unreadable, "message")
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
        let zone = model.zone();
        let time = line.read().message.time?;
        let is_today = zone.at(time).date_naive() == zone.at(model.console.now()).date_naive();
        Some((
            zone.at(time)
                .format(if is_today { "%H:%M:%S" } else { "%-d %b %H:%M" })
                .to_string(),
            zone.exact(time),
        ))
    });
    let message = line.get_untracked().message;
    let summary = message.line();
    let importance = message.importance.label().to_owned();
    let repeats = move || {
        let count = line.read().count;
        (count > 1).then(|| view! { <span class="tag">{wording::count(count, "time")}</span> })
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
            }} <span class=importance.to_lowercase()>{importance.clone()}</span> {body}
        </li>
    }
}
