//! What the rows alone don't say: what may be missing from them, and why there are none.

use dataflow_console_core::{list::Screen, text};
use leptos::prelude::*;

use crate::{
    app::App,
    model::Model,
    views::{
        reactive::live,
        widgets::{block, link, paragraph, span},
    },
};

pub fn caveats(app: App) -> AnyView {
    live(app, |model| {
        let listing = &model.list.listing;
        let [live, ended] = listing.labels_unread;
        let about =
            |count: usize, noun: &str, rest: &str| (count > 0).then(|| format!("{}{rest}", text::count(count, noun)));
        let caveats = [
            listing.search.complaint.clone(),
            about(live, "live job", " may match too: labels have not been read yet."),
            about(
                ended,
                "ended job",
                " left out: labels have not been read. The console reads them for live jobs only.",
            ),
            about(listing.limits_unknown, "running job", " may be pausable too: the limits have not been read."),
            about(listing.deadlines_unknown, "job", " included because the deadline is unknown."),
            about(listing.linked_missing, "job", " of this link not found so far."),
        ];
        let linked = model.address.query.only.as_ref().map(|jobs| {
            let text = format!("Showing only the {} of a link. ", text::count(jobs.len(), "job"));
            let all = model.address.with_query(|query| query.only = None).href();
            block("caveat", vec![span("", text, None), link("", all, "Show all jobs")])
        });
        linked
            .into_iter()
            .chain(caveats.into_iter().flatten().map(|caveat| paragraph("caveat", caveat)))
            .collect::<Vec<_>>()
    })
}

/// Below the last row.
pub fn ending(app: App) -> AnyView {
    live(app, |model| (model.list.listing.job_count == 0).then(|| block("empty", why_empty(model))))
}

fn why_empty(model: &Model) -> Vec<AnyView> {
    let (address, console) = (&model.address, &model.console);
    let freshness = console.freshness(&address.projects);
    let unfiltered = address.query.without_filters();
    if let Some(job) = &model.list.listing.search.pasted {
        vec![
            paragraph("", "That job is not in this list."),
            link("", model.href(Screen::Job(job.clone())), format!("Open {job}")),
        ]
    } else if freshness.is_loading {
        vec![paragraph("", "Reading jobs…")]
    } else if freshness.age.is_none() {
        vec![paragraph("", "No project could be read. The cause is above.")]
    } else if address.query != unfiltered {
        let text = if freshness.is_partial {
            "No jobs match so far. Older jobs are still being read."
        } else {
            "No jobs match."
        };
        vec![paragraph("", text), link("", address.with_query(|query| *query = unfiltered).href(), "Clear the filters")]
    } else {
        let read: Vec<&str> = address
            .projects
            .iter()
            .filter(|project| console.has_read_all_of(project))
            .map(|project| project.as_str())
            .collect();
        let place = if read.is_empty() { "the regions that answered".into() } else { read.join(", ") };
        vec![paragraph(
            "",
            format!(
                "No jobs in {place}. Dataflow keeps ended jobs for 30 days, and new ones appear here by themselves."
            ),
        )]
    }
}
