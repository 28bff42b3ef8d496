//! What the rows alone don't say: what may be missing from them, and why there are none.

use dataflow_console_core::{
    job::links,
    wording::{self, count},
};
use leptos::prelude::*;

use crate::{app::use_app, model::Model};

/// Some words, and perhaps a link with its label.
#[derive(Clone, PartialEq)]
struct Remark(String, Option<(String, String)>);

impl Remark {
    fn plain(text: impl Into<String>) -> Self {
        Self(text.into(), None)
    }

    fn linked(text: impl Into<String>, label: impl Into<String>, href: String) -> Self {
        Self(text.into(), Some((label.into(), href)))
    }
}

#[component]
fn Remarks(class: &'static str, remarks: Memo<Vec<Remark>>) -> impl IntoView {
    let remark = |Remark(text, link)| {
        view! { <p>{text} " " {link.map(|(label, href)| view! { <a href=href>{label}</a> })}</p> }
    };

    view! { <div class=class>{move || remarks.get().into_iter().map(remark).collect_view()}</div> }
}

#[component]
pub fn Caveats() -> impl IntoView {
    let remarks = use_app().select(|model| {
        narrowings(model)
            .chain(
                wording::gaps(&model.list.listing, model.console.projects())
                    .into_iter()
                    .map(Remark::plain),
            )
            .collect()
    });

    view! { <Remarks class="caveats" remarks /> }
}

#[component]
pub fn NoJobs() -> impl IntoView {
    view! { <Remarks class="empty" remarks=use_app().select(why_empty) /> }
}

/// What keeps jobs off the list, and has no control of its own.
fn narrowings(model: &Model) -> impl Iterator<Item = Remark> {
    let address = &model.address;
    let hidden = model.hidden_projects();
    let projects = (!hidden.is_empty()).then(|| {
        let text = format!(
            "This address leaves out your {}.",
            wording::list(&hidden, 3)
        );
        Remark::linked(
            text,
            "Show yours too",
            address.with(|address| address.add_projects(hidden)).href(),
        )
    });
    let all = address
        .with(|address| {
            address.jobs.only = None;
            address.jobs.cause = None;
        })
        .href();
    let only = match (&address.jobs.only, address.jobs.cause) {
        (Some(jobs), _) => Some(format!(
            "Showing only the {} of a link.",
            count(jobs.len(), "job")
        )),
        (None, Some(_)) => Some(
            "Showing only the jobs that one cause has paused, or failed in the last day.".into(),
        ),
        (None, None) => None,
    };
    projects
        .into_iter()
        .chain(only.map(|text| Remark::linked(text, "Show all jobs", all)))
}

fn why_empty(model: &Model) -> Vec<Remark> {
    let address = &model.address;
    let listing = &model.list.listing;
    let freshness = model.console.freshness();
    let unfiltered = address.jobs.without_filters();
    let clear = Remark::linked(
        "",
        "Clear the filters",
        address
            .with(|address| address.jobs = unfiltered.clone())
            .href(),
    );
    let pasted = listing.search.pasted.iter().find_map(|job| job.key());
    match (pasted, listing.counts.values().sum()) {
        (Some(job), _) => {
            vec![Remark::linked(
                "That job is not in this list.",
                format!("Open {job}"),
                format!("./{}", links::job_page(&job)),
            )]
        }
        _ if freshness.age.is_none() && !freshness.unread.is_empty() => {
            vec![Remark::plain("Reading jobs…")]
        }
        _ if freshness.age.is_none() => vec![Remark::plain(
            "No project could be read. The cause is above.",
        )],
        (None, elsewhere @ 1..) => vec![Remark::linked(
            "No jobs match in this state.",
            format!("Show {} in other states", count(elsewhere, "job")),
            address.with(|address| address.jobs.state = None).href(),
        )],
        _ if address.jobs != unfiltered => {
            let is_reading = freshness.is_reading_history
                || !freshness.unread.is_empty()
                || listing.gaps.being_read > 0;
            let verdict = if is_reading {
                "No jobs match so far."
            } else {
                "No jobs match."
            };
            vec![
                Remark::plain(verdict),
                Remark::plain(wording::looked_at(listing, model.console.projects())),
                clear,
            ]
        }
        _ if listing.empty_projects.is_empty() => {
            vec![Remark::plain("No jobs in the regions that have answered.")]
        }
        _ => vec![
            Remark::plain(format!(
                "No jobs in {}.",
                wording::list(&listing.empty_projects, 5)
            )),
            Remark::plain(
                "Dataflow keeps ended jobs for 30 days, and new ones appear here by themselves.",
            ),
        ],
    }
}
