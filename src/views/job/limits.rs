//! Whether a running job can pause, and if not, why.

use dataflow_console_core::job::{
    Launcher,
    limits::{self, Gap, Limit, Verdict},
};
use leptos::prelude::*;

use super::{Check, Mark, select};
use crate::views::launch_flag::LaunchFlag;

#[component]
pub fn Limits() -> impl IntoView {
    let checklist = select(|model, job| Some(model.console.store().limits(job)));
    let launcher = select(|_, job| Launcher::of(job));
    let line = |(limit, verdict): (Limit, Verdict)| {
        let (mark, note) = match verdict {
            Verdict::Met => (Mark::Fine, ""),
            Verdict::Unmet(obstacle) => (Mark::Warning, obstacle.remedy()),
            Verdict::Unknown(gap) => (Mark::Unknown, gap.explanation()),
        };
        let lead = if mark == Mark::Warning {
            "Not met: "
        } else {
            ""
        };
        view! { <Check mark>{lead} {limit.label()} <p class="minor">{note}</p></Check> }
    };
    let lines = move || {
        let lines = checklist.get().into_iter().flatten();
        lines
            .filter(|(_, verdict)| *verdict != Verdict::Unknown(Gap::BatchOnly))
            .map(line)
            .collect_view()
    };

    view! {
        <section>
            <h2>"Can it pause?"</h2>
            <ul>{lines}</ul>
        </section>
        <Show when=move || {
            checklist.get().is_some_and(|checklist| limits::needs_launch_flag(&checklist))
        }>
            <section>
                <h2>"Launch flag for the next run"</h2>
                <LaunchFlag launcher=launcher.get_untracked() />
            </section>
        </Show>
    }
}
