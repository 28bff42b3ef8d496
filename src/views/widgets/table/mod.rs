//! A table of any length. The page itself scrolls, and only the rows near the view are in the document.

mod window;

use std::{hash::Hash, sync::Arc};

use itertools::Itertools;
use leptos::{html, prelude::*};
use web_sys::Element;
use window::Window;

use super::icon::Icon;
use crate::{app::after_render, browser::focus::Held};

#[derive(Clone)]
struct DrawnRow<K> {
    key: K,
    position: ArcRwSignal<usize>,
}

/// All rows have the height that the style sheet gives as `--row-height`.
#[component]
pub fn WindowedTable<K, V>(
    name: &'static str,
    class: &'static str,
    /// One for each row. A row keeps its elements wherever its key moves.
    keys: Memo<Arc<Vec<K>>>,
    /// The cells of a row.
    cells: fn(K) -> V,
    /// This row is drawn even when it is out of view, so that it keeps the focus.
    #[prop(optional, into)]
    pinned: Signal<Option<K>>,
    #[prop(optional, into)] on_focus: Option<Callback<(K,)>>,
    #[prop(optional, into)] on_view: Option<Callback<(Vec<K>,)>>,
    /// The column headings.
    children: Children,
) -> impl IntoView
where
    K: Copy + Eq + Hash + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let body = NodeRef::<html::Tbody>::new();
    let drawn = RwSignal::new(Vec::<DrawnRow<K>>::new());
    let in_view = StoredValue::new(Vec::<K>::new());
    let moved = Trigger::new();
    let listeners = ["scroll", "resize"]
        .map(|event| window_event_listener_untyped(event, move |_| moved.notify()));
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));

    Effect::new(move |before: Option<Option<Arc<Vec<K>>>>| {
        moved.track();
        let keys = keys.get();
        let pinned = pinned.get();
        let body = body.get()?;
        let (mut window, row_height) = measure(&body)?;
        let before = before
            .flatten()
            .filter(|before| !Arc::ptr_eq(before, &keys));
        let drift = before.map_or(0, |before| window.follow(&before, &keys));
        let pinned = pinned.and_then(|pinned| keys.iter().position(|key| *key == pinned));
        let held = Held::now();
        drawn.maybe_update(|rows| {
            redraw(
                rows,
                window
                    .drawn(keys.len(), pinned)
                    .map(|at| (at, keys[at]))
                    .collect(),
            )
        });
        after_render(move || {
            put_in_order(&body);
            held.restore();
            if drift != 0 {
                leptos::prelude::window().scroll_by_with_x_and_y(0.0, drift as f64 * row_height);
            }
        });
        let seen = &keys[window.in_view(keys.len())];
        if let Some(on_view) = on_view
            && *in_view.read_value() != seen
        {
            in_view.set_value(seen.to_vec());
            on_view.run((seen.to_vec(),));
        }
        Some(keys)
    });

    let row = move |DrawnRow { key, position }| {
        let position = RwSignal::from(position);
        // The focus can come back in the middle of a redraw, which is no time to change the model.
        let focused = move |_| {
            after_render(move || _ = on_focus.and_then(|on_focus| on_focus.try_run((key,))))
        };
        view! {
            <tr
                aria-rowindex=move || position.get() + 2
                style=("--at", move || position.get().to_string())
                on:focusin=focused
            >
                {cells(key)}
            </tr>
        }
    };

    view! {
        <table class=class aria-label=name aria-rowcount=move || keys.read().len() + 1>
            <thead>
                <tr aria-rowindex="1">{children()}</tr>
            </thead>
            <tbody node_ref=body style=("--rows", move || keys.read().len().to_string())>
                <For each=move || drawn.get() key=|row| row.key children=row />
            </tbody>
        </table>
    }
}

/// Also gives the height of a row.
fn measure(body: &Element) -> Option<(Window, f64)> {
    let style = window().get_computed_style(body).ok()??;
    let pixels: u16 = style
        .get_property_value("--row-height")
        .ok()?
        .trim()
        .strip_suffix("px")?
        .parse()
        .ok()?;
    let row_height = f64::from(pixels);
    let screen_height = window().inner_height().ok()?.as_f64()?;
    Some((
        Window::new(
            body.get_bounding_client_rect().top(),
            screen_height,
            row_height,
        ),
        row_height,
    ))
}

/// Rows that stay are told their new position, and keep their place in `rows`, so that `<For>` does not move
/// them: a row that is moved closes its menu. Tells whether any came or went.
fn redraw<K: Copy + Eq>(rows: &mut Vec<DrawnRow<K>>, wanted: Vec<(usize, K)>) -> bool {
    let new = wanted
        .iter()
        .filter(|(_, key)| rows.iter().all(|row| row.key != *key));
    let mut new = new
        .map(|&(at, key)| DrawnRow {
            key,
            position: ArcRwSignal::new(at),
        })
        .collect_vec();
    let has_changed = !new.is_empty() || wanted.len() != rows.len();
    rows.retain_mut(|row| match wanted.iter().find(|(_, key)| *key == row.key) {
        Some(&(at, _)) => {
            row.position
                .maybe_update(|position| std::mem::replace(position, at) != at);
            true
        }
        None => new.pop().map(|successor| *row = successor).is_some(),
    });
    rows.append(&mut new);
    has_changed
}

/// Rows are drawn by their position, but Tab and screen readers go by the order in the document. The others
/// are put around the row that has the focus.
fn put_in_order(body: &Element) -> Option<()> {
    let rows = std::iter::successors(body.first_element_child(), Element::next_element_sibling)
        .sorted_by_cached_key(|row| row.get_attribute("aria-rowindex")?.parse::<usize>().ok())
        .collect_vec();
    let fixed = rows
        .iter()
        .position(|row| row.matches(":focus-within") == Ok(true))
        .unwrap_or(rows.len() / 2);
    let are_apart = |pair: &&[Element]| pair[0].next_element_sibling().as_ref() != Some(&pair[1]);
    for pair in rows.get(..=fixed)?.windows(2).rev().filter(are_apart) {
        pair[1].before_with_node_1(&pair[0]).ok()?;
    }
    for pair in rows[fixed..].windows(2).filter(are_apart) {
        pair[0].after_with_node_1(&pair[1]).ok()?;
    }
    Some(())
}

#[component]
pub fn SortHeading(
    label: &'static str,
    class: &'static str,
    /// Where a click leads, and if the table is sorted by this column, whether downwards.
    sort: Memo<(String, Option<bool>)>,
) -> impl IntoView {
    let order = move || {
        sort.read().1.map(|is_descending| {
            if is_descending {
                "descending"
            } else {
                "ascending"
            }
        })
    };

    view! {
        <th class=class scope="col" aria-sort=order>
            <a href=move || sort.get().0>{label} <Icon name="up" /></a>
        </th>
    }
}
