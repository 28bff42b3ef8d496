//! Exactly which jobs a plan acts on, and which it skips.

use dataflow_console_core::{JobKey, ProjectId, run::Plan, text};
use leptos::prelude::*;

use crate::views::widgets::{folded, list, paragraph, span};

/// Few enough skipped jobs to show unfolded.
const FEW: usize = 5;

fn job(key: &JobKey, name: &str, place: String) -> AnyView {
    vec![span("name", text::clip(name, 100), None), span("quiet", place, None), span("id quiet", key.id(), None)]
        .into_any()
}

pub fn targets(plan: &Plan) -> AnyView {
    let targets = if plan.refusal().is_some() { &[] } else { plan.targets() };
    let mut projects: Vec<&ProjectId> = Vec::new();
    for project in targets.iter().map(|target| target.job.project()) {
        if !projects.contains(&project) {
            projects.push(project);
        }
    }
    let of_project = |project: &ProjectId| {
        let own = targets.iter().filter(|target| target.job.project() == project);
        let jobs: Vec<_> = own.map(|target| job(&target.job, &target.name, target.job.region().into())).collect();
        view! { <h3>{format!("{} in {project}", text::count(jobs.len(), "job"))}</h3>{list("targets", jobs)} }
    };
    view! { <div class="scroll" tabindex="0">{projects.into_iter().map(of_project).collect_view()}</div> }.into_any()
}

pub fn skipped(plan: &Plan) -> AnyView {
    let groups = plan.skipped.iter().map(|group| {
        let each = if group.count == 1 { "" } else { ", each for this reason" };
        let heading = format!("{} skipped{each}: {}", text::count(group.count, "job"), group.reason);
        let named =
            group.named.iter().map(|(key, name)| job(key, name, format!("{}, {}", key.project(), key.region())));
        let unnamed = group.count - group.named.len();
        let jobs = list(
            "targets",
            named
                .chain((unnamed > 0).then(|| span("quiet", format!("and {} more", text::number(unnamed)), None)))
                .collect(),
        );
        if group.count <= FEW { vec![paragraph("skipped", heading), jobs].into_any() } else { folded(heading, jobs) }
    });
    groups.collect::<Vec<_>>().into_any()
}
