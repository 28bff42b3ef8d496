//! The table. Only the rows near the view are in the document; the page itself scrolls.

use dataflow_console_core::list::Column;
use leptos::prelude::*;
use web_sys::Element;

use super::row::{checkbox, row};
use crate::{
    app::App,
    browser::{focus, later},
    model::{Model, Viewport},
    views::{
        reactive::{each, live},
        widgets::link,
    },
};

pub fn table(app: App) -> AnyView {
    let count = Memo::new(move |_| app.read().list.listing.items.len());
    let listeners =
        ["scroll", "resize"].map(|event| window_event_listener_untyped(event, move |_| track_viewport(app)));
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let keys = Memo::new(move |_| app.read().list.rows.iter().map(|row| row.key).collect());
    Effect::new(move || {
        keys.track();
        count.track();
        later::right_after_redraw(move || {
            put_rows_in_order();
            make_up_for_drift(app);
            later::after_redraw(move || track_viewport(app));
        });
    });
    // Coming back from a job's page, the list is where it was left.
    let left_at = app.peek().list.scrolled;
    later::after_redraw(move || {
        window().scroll_to_with_x_and_y(0.0, left_at);
        cursor_link().inspect(focus::without_scrolling);
    });

    view! {
        <table aria-label="Jobs" aria-rowcount=move || (count.get() + 1).to_string()>
            <thead>{live(app, move |model| headings(app, model))}</thead>
            <tbody id="rows" style=("--rows", move || count.get().to_string())>
                {each(keys, move |key| row(app, key))}
            </tbody>
        </table>
    }
    .into_any()
}

fn body() -> Option<Element> {
    document().get_element_by_id("rows")
}

/// The style sheet decides this.
fn row_height(app: App, body: &Element) -> Option<f64> {
    let rows = app.peek().list.listing.items.len();
    Some((body.get_bounding_client_rect().height() / rows as f64).round()).filter(|height| height.is_normal())
}

/// When rows are both added and reordered, Leptos can leave some out of order. They are drawn in the
/// right place all the same, but Tab and screen readers go by the order in the document.
fn put_rows_in_order() -> Option<()> {
    let body = body()?;
    let mut rows: Vec<(usize, Element)> = Vec::new();
    let in_document: Vec<Element> =
        std::iter::successors(body.first_element_child(), Element::next_element_sibling).collect();
    for row in in_document {
        let index = row.get_attribute("aria-rowindex")?.parse().ok()?;
        let place = rows.partition_point(|(earlier, _)| *earlier < index);
        if let Some((_, later)) = rows.get(place) {
            body.insert_before(&row, Some(later)).ok()?;
        }
        rows.insert(place, (index, row));
    }
    Some(())
}

fn track_viewport(app: App) {
    let Some(body) = body() else { return };
    let screen = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
    let top = body.get_bounding_client_rect().top();
    let viewport = row_height(app, &body).map_or(Viewport::default(), |height| Viewport {
        first: (-top / height) as usize,
        count: ((screen - top.max(0.0)) / height) as usize,
    });
    let scrolled = window().scroll_y().unwrap_or(0.0);
    app.update_quietly(|model| (model.list.viewport, model.list.scrolled) = (viewport, scrolled));
    if app.peek().list.needs_other_rows() {
        app.redraw();
    }
}

/// Scrolls by as many rows as a refresh put above the view, so that nothing moves under the user's hand.
fn make_up_for_drift(app: App) {
    let rows = app.update_quietly(|model| std::mem::take(&mut model.list.drift));
    if let Some(height) = body().filter(|_| rows != 0).and_then(|body| row_height(app, &body)) {
        window().scroll_by_with_x_and_y(0.0, rows as f64 * height);
    }
}

fn cursor_link() -> Option<Element> {
    document().query_selector("tr.cursor a").ok().flatten()
}

pub fn focus_cursor() {
    cursor_link().inspect(focus::with_scrolling);
}

fn headings(app: App, model: &Model) -> AnyView {
    let sort = model.address.query.sort;
    let heading = |class: &'static str, column: Column, label: &str| {
        let order = (sort.column == column).then_some(if sort.descending { "descending" } else { "ascending" });
        let href = model.address.with_query(|query| query.sort = sort.toggled(column)).href();
        view! { <th class=class scope="col" aria-sort=order>{link("", href, label)}</th> }
    };
    let (selected, listed) = (model.list.selection.count(), model.list.listing.job_count);
    let select_all = move |_| {
        app.update(|model| {
            let list = &mut model.list;
            let are_all_selected = list.selection.count() == list.listing.job_count;
            list.selection.set(list.listing.jobs(), !are_all_selected);
        });
    };
    view! {
        <tr aria-rowindex="1">
            <th class="pick" scope="col">{checkbox("Select all".into(), selected, listed, Box::new(select_all))}</th>
            {heading("job", Column::Name, "Job")}
            {heading("status", Column::State, "State")}
            {heading("place", Column::Place, "Project and region")}
            {heading("age", Column::Age, if model.uses_utc() { "Created, UTC" } else { "Age" })}
            {heading("left", Column::Urgency, "Time left")}
            <th class="why" scope="col">"Why"</th>
            <th class="actions" scope="col"><span class="unseen">"Actions"</span></th>
        </tr>
    }
    .into_any()
}
