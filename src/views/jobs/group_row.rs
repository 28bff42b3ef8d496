//! The heading of the jobs that share a cause.

use dataflow_console_core::{
    list::{Group, Heading},
    wording::{self, Label},
};
use leptos::{ev::MouseEvent, prelude::*};

use super::{incident::ResumeAll, tick::Tick};
use crate::{app::use_app, model::Model};

#[component]
pub fn GroupRow(heading: Heading) -> impl IntoView {
    let app = use_app();
    let members = move |model: &Model| {
        model
            .list
            .listing
            .group(heading)
            .map_or(0, |group| group.jobs.len())
    };
    let title = app.select(move |model| {
        let title = model.list.listing.group(heading).map(Group::label);
        format!(
            "{}: {}",
            wording::count(members(model), "job"),
            title.unwrap_or_default()
        )
    });
    let ticks = app.select(move |model| {
        let jobs = model
            .list
            .listing
            .group(heading)
            .into_iter()
            .flat_map(|group| &group.jobs);
        (
            jobs.filter(|id| model.list.selection.contains(**id))
                .count(),
            members(model),
        )
    });
    let toggle = move |_: MouseEvent| {
        let (selected, all) = ticks.get();
        app.update(|model| {
            let jobs = model
                .list
                .listing
                .group(heading)
                .into_iter()
                .flat_map(|group| group.jobs.iter().copied());
            model.list.selection.set(jobs, selected < all);
        });
    };
    // Jobs with no known cause have nothing in common that could be over.
    let live = app.select(move |model| {
        let group = match heading {
            Heading::Cause(_) => model.list.listing.group(heading),
            _ => None,
        };
        let jobs = group
            .into_iter()
            .flat_map(|group| &group.jobs)
            .filter_map(|id| model.console.row(*id));
        jobs.filter(|job| job.state().is_live())
            .map(|job| job.key.clone())
            .collect::<Vec<_>>()
    });

    view! {
        <td class="pick">
            <Tick
                name=Signal::derive(move || format!("Select {}", title.get()))
                ticks
                on_click=toggle
            />
        </td>
        <td class="group" colspan="4" title=title>
            {title}
        </td>
        <td class="actions">
            <ResumeAll jobs=live.into() class="" />
        </td>
    }
}
