//! Whether a running job can pause, and if not, why.

use dataflow_console_core::{
    job::{
        Launcher,
        limits::{self, Gap, Limit, Verdict},
    },
    wording::{self, Label},
};
use leptos::prelude::*;

use super::{
    check::{Check, Mark},
    open_job::select,
};
use crate::views::launch_flag::LaunchFlag;

#[component]
pub fn Limits() -> impl IntoView {
    let checklist = select(|_, job| Some(job.limits()));
    let launcher = select(|_, job| Launcher::of(&job));
    let line = |(limit, verdict): (Limit, Verdict)| {
        let (mark, note) = match verdict {
            Verdict::Met => (Mark::Fine, ""),
            Verdict::Unmet(obstacle) => (Mark::Warning, wording::limit_remedy(obstacle)),
            Verdict::Unknown(gap) => (Mark::Unknown, wording::gap_explanation(gap)),
        };
        let lead = if mark == Mark::Warning {
            "Not met: "
        } else {
            ""
        };
        let label = limit.label().to_owned();
        view! { <Check mark>{lead} {label} <p class="minor">{note}</p></Check> }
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
