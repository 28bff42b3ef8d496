//! The first screen: what is going on, and the list of jobs.

mod caveats;
mod filters;
mod group_row;
mod incident;
mod row;
mod table;
mod tick;
mod toolbar;
mod unsent;

use dataflow_console_core::{
    job::StateGroup,
    wording::{self, Label},
};
use leptos::{ev::KeyboardEvent, prelude::*};
use strum::IntoEnumIterator;

use self::{
    caveats::{Caveats, NoJobs},
    filters::{ExpiresMenu, FilterMenu},
    incident::{Headline, SharedCauses},
    table::JobTable,
    toolbar::Toolbar,
    unsent::UnsentRuns,
};
use super::widgets::{AddressSearch, Tab, Tabs};
use crate::{app::use_app, model::Model};

#[component]
pub fn JobList() -> impl IntoView {
    let app = use_app();
    let go_to_results = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | "ArrowDown") {
            event.prevent_default();
            app.update(|model| {
                let first = model.list.listing.jobs().next();
                model.list.focus(first);
            });
        }
    };

    view! {
        <UnsentRuns />
        <Headline />
        <SharedCauses />
        <div class="controls">
            <Tabs name="States" tabs=app.select(state_tabs) />
            <AddressSearch
                name="Search jobs"
                placeholder="Search names, causes, label:key=value"
                text_of=|address| &mut address.jobs.text
                on:keydown=go_to_results
            />
            <ExpiresMenu />
            <FilterMenu />
        </div>
        <Caveats />
        <Show when=move || { app.read().list.selection.count() > 0 }>
            <Toolbar />
        </Show>
        <JobTable />
        <Show when=move || app.read().list.listing.job_count == 0>
            <NoJobs />
        </Show>
    }
}

/// A count that may be too low has a plus.
fn state_tabs(model: &Model) -> Vec<Tab> {
    use StateGroup::{Done, EndedEarly, Failed, OtherLive, Paused, Running};
    let listing = &model.list.listing;
    let chosen = model.address.jobs.state;
    let freshness = model.console.freshness();
    let is_open = |group: StateGroup| {
        let has_all = if group <= OtherLive {
            freshness.has_all_paused
        } else {
            freshness.has_all_jobs
        };
        listing.is_count_open[group] || !has_all
    };
    let tab = |state: Option<StateGroup>| {
        let groups =
            || StateGroup::iter().filter(|group| state.is_none_or(|state| state == *group));
        let count = wording::number(groups().map(|group| listing.counts[group]).sum());
        Tab {
            label: state.as_ref().map_or("All", StateGroup::label).into(),
            count: if groups().any(is_open) {
                count + "+"
            } else {
                count
            },
            href: model
                .address
                .with(|address| address.jobs.state = state)
                .href(),
            is_current: state == chosen,
        }
    };
    let rare = [OtherLive, EndedEarly]
        .into_iter()
        .filter(|group| listing.counts[*group] > 0 || chosen == Some(*group));
    [None]
        .into_iter()
        .chain(
            [Paused, Running, Failed, Done]
                .into_iter()
                .chain(rare)
                .map(Some),
        )
        .map(tab)
        .collect()
}
