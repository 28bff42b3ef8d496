//! The table. Only the rows near the view are in the document; the page itself scrolls.

use dataflow_console_core::list::Column;
use leptos::prelude::*;
use web_sys::Element;

use super::row::{checkbox, row};
use crate::{
    app::App,
    browser::focus,
    model::{Model, Viewport},
    views::{
        reactive::{keyed, live},
        widgets::link,
    },
};

pub fn table(app: App) -> AnyView {
    let count = Memo::new(move |_| app.read().list.listing.items.len());
    let listeners =
        ["scroll", "resize"].map(|event| window_event_listener_untyped(event, move |_| track_viewport(app)));
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    follow_drift(app);
    // Coming back from a job's page, the list is where it was left.
    let left_at = app.peek().list.viewport.first;
    focus::after_redraw(move || {
        if let Some((body, height)) = measure(app).filter(|_| left_at > 0) {
            window().scroll_by_with_x_and_y(0.0, body.get_bounding_client_rect().top() + left_at as f64 * height);
        }
        cursor_link().inspect(focus::without_scrolling);
    });

    view! {
        <table aria-label="Jobs" aria-rowcount=move || (count.get() + 1).to_string()>
            <thead>{live(app, move |model| headings(app, model))}</thead>
            <tbody id="rows" style=("--rows", move || count.get().to_string())>
                {keyed(app, |model| model.list.rows.iter().map(|row| row.key).collect(), row)}
            </tbody>
        </table>
    }
    .into_any()
}

/// The table's body, and the height of a row, which the style sheet decides.
fn measure(app: App) -> Option<(Element, f64)> {
    let body = document().get_element_by_id("rows")?;
    let height = body.first_element_child()?.get_bounding_client_rect().height().round();
    (height > 0.0 && !app.peek().list.rows.is_empty()).then_some((body, height))
}

fn track_viewport(app: App) {
    let viewport = measure(app).map_or(Viewport::default(), |(body, height)| {
        let screen = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
        Viewport {
            first: (-body.get_bounding_client_rect().top() / height) as usize,
            count: (screen / height) as usize,
        }
    });
    if viewport.drawn() == app.peek().list.viewport.drawn() {
        app.update_quietly(|model| model.list.viewport = viewport);
    } else {
        app.update(|model| model.list.viewport = viewport);
    }
}

/// Scrolls by as many rows as a refresh put above the view, so that nothing moves under the user's hand.
fn follow_drift(app: App) {
    let drift = Memo::new(move |_| app.read().list.drift);
    let mut made_up_for = drift.get_untracked();
    let is_filled = Memo::new(move |_| usize::from(!app.read().list.rows.is_empty()));
    Effect::new(move || {
        let rows = drift.get() - std::mem::replace(&mut made_up_for, drift.get());
        is_filled.track();
        request_animation_frame(move || {
            measure(app).inspect(|(_, height)| window().scroll_by_with_x_and_y(0.0, rows as f64 * height));
            track_viewport(app);
        });
    });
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
