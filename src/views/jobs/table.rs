//! The table of jobs, and the keys that move through it.

use dataflow_console_core::list::{Column, Item};
use leptos::{either::Either, ev::MouseEvent, prelude::*};

use super::{group_row::GroupRow, row::JobRow, tick::Tick};
use crate::{
    app::use_app,
    views::{
        keys::on_shortcut,
        widgets::{SortHeading, WindowedTable},
    },
};

#[component]
pub fn JobTable() -> impl IntoView {
    let app = use_app();
    on_shortcut("j", move |_| app.update(|model| model.list.move_down()));
    on_shortcut("k", move |_| app.update(|model| model.list.move_up()));
    on_shortcut("x", move |event| {
        app.update(|model| {
            if let Some(job) = model.list.cursor() {
                model.list.toggle(job, event.shift_key());
            }
        });
    });
    let sort = move |column: Column| {
        app.select(move |model| {
            let sort = model.address.jobs.sort;
            let href = model
                .address
                .with(|address| address.jobs.sort = sort.toggled(column))
                .href();
            (href, (sort.column == column).then_some(sort.descending))
        })
    };
    let ticks = app.select(|model| (model.list.selection.count(), model.list.listing.job_count));
    let select_all = move |_: MouseEvent| {
        app.update(|model| {
            let list = &mut model.list;
            list.selection.set(
                list.listing.jobs(),
                list.selection.count() < list.listing.job_count,
            );
        });
    };
    let show = move |items: Vec<Item>| app.update_unseen(|model| model.set_rows_in_view(&items));

    view! {
        <WindowedTable
            name="Jobs"
            class="jobs"
            keys=app.select(|model| model.list.items.clone())
            cells=|item| match item {
                Item::Job(id) => Either::Left(view! { <JobRow id /> }),
                Item::Group(heading) => Either::Right(view! { <GroupRow heading /> }),
            }
            pinned=app.select(|model| model.list.cursor().map(Item::Job))
            on_focus=move |item: Item| app.update(|model| model.list.set_cursor(item.job()))
            on_view=show
        >
            <th class="pick" scope="col">
                <Tick name="Select all" ticks on_click=select_all />
            </th>
            <SortHeading label="Job" class="job" sort=sort(Column::Name) />
            <SortHeading label="State" class="status" sort=sort(Column::State) />
            <SortHeading label="Time left" class="left" sort=sort(Column::Deadline) />
            <th class="why" scope="col">
                "Why"
            </th>
            <th class="actions" scope="col">
                <span class="unseen">"Actions"</span>
            </th>
        </WindowedTable>
    }
}
