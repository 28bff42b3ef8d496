//! A pipeline's last runs as bars. A failed run has a cross over it, and a live one a dot.

use dataflow_console_core::{
    job::StateGroup,
    pipelines::{PastRun, RUNS_SHOWN},
};
use leptos::prelude::*;
use strum::IntoEnumIterator;

const STEP: usize = 8;
const HEIGHT: i64 = 32;
const SHORTEST_BAR: i64 = 3;
const TALLEST_BAR: i64 = 22;

#[component]
pub fn RunChart(runs: Vec<PastRun>, description: String) -> impl IntoView {
    let longest = runs
        .iter()
        .map(|run| run.length.num_minutes())
        .max()
        .unwrap_or_default()
        .max(1);
    let bars = runs
        .iter()
        .zip(RUNS_SHOWN.saturating_sub(runs.len())..)
        .map(|(run, slot)| {
            let height = (run.length.num_minutes() * TALLEST_BAR / longest).max(SHORTEST_BAR);
            let group = run.state.group();
            let x = slot * STEP;
            let top = HEIGHT - height;
            let mark = match group {
                StateGroup::Done | StateGroup::EndedEarly => String::new(),
                StateGroup::Failed => format!(
                    "M{x} {}l1-1 2 2 2-2 1 1-2 2 2 2-1 1-2-2-2 2-1-1 2-2z",
                    top - 7
                ),
                StateGroup::Paused | StateGroup::Running | StateGroup::OtherLive => {
                    format!("M{} {}a2 2 0 100 4 2 2 0 000-4z", x + 3, top - 6)
                }
            };
            (group, format!("M{x} {top}h6v{height}h-6z{mark}"))
        });
    let bars: Vec<(StateGroup, String)> = bars.collect();
    let path = |outcome: StateGroup| {
        let shapes: String = bars
            .iter()
            .filter(|(group, _)| *group == outcome)
            .map(|(_, shape)| shape.as_str())
            .collect();
        (!shapes.is_empty()).then(|| view! { <path class=outcome.into_str() d=shapes /> })
    };
    let paths = StateGroup::iter().map(path).collect_view();

    view! {
        <svg
            viewBox=format!("0 0 {} {HEIGHT}", RUNS_SHOWN * STEP)
            role="img"
            aria-label=description
        >
            {paths}
        </svg>
    }
}
