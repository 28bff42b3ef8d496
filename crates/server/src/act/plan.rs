//! The confirmation, for a shell: the choices that flags make, and the plan in the page's own words.

use dataflow_console_core::{
    Console,
    read::Relaunch,
    run::{Choice, Doubt, Line, PlanReport},
    wording::{self, Describe, Label},
};
use itertools::Itertools;

/// No flag includes such a job, as the pause may be someone else's.
fn is_pause_in_doubt(line: &Line) -> bool {
    line.doubts
        .iter()
        .any(|doubt| matches!(doubt, Doubt::Pause(_)))
}

pub(crate) fn include_relaunched(console: &mut Console) {
    let lines = console.plan().into_iter().flat_map(|plan| plan.lines);
    let choices: Vec<Choice> = lines
        .filter(|line| !line.doubts.is_empty() && !is_pause_in_doubt(line))
        .map(|line| Choice::Include(line.job.key.clone()))
        .collect();
    choices
        .into_iter()
        .for_each(|choice| console.choose(choice));
}

/// The page would wait for the answer. A command has already retried, so it gives the problems and goes on.
pub(crate) fn leave_out_unchecked(console: &mut Console) -> Vec<String> {
    let mut jobs = Vec::new();
    let mut problems = Vec::new();
    for line in console.plan().into_iter().flat_map(|plan| plan.lines) {
        if let [doubt @ Doubt::RelaunchUnknown(problem)] = line.doubts.as_slice() {
            let job = &line.job.key;
            let why = wording::explain(problem, job.project());
            problems.push(format!("{job} is left out. {}. {why}", doubt.describe()));
            jobs.push(job.clone());
        }
    }
    for job in jobs {
        console.choose(Choice::LeaveOut(job));
    }
    problems
}

/// The printed plan is all that anyone sees, so a job that is not in it gets no update. Gives the problems.
pub(crate) fn leave_out_unread(console: &mut Console) -> Vec<String> {
    let mut problems = Vec::new();
    for unread in console.plan().map(|plan| plan.unread).unwrap_or_default() {
        let why = match &unread.problem {
            Some(problem) => wording::explain_for_job(problem, unread.job.project()),
            None => "No answer came in time.".into(),
        };
        problems.push(format!("{} could not be read. {why}", unread.job));
        console.choose(Choice::LeaveOut(unread.job));
    }
    problems
}

pub(crate) fn describe(plan: &PlanReport, is_selection_empty: bool) -> Vec<String> {
    let (included, left_out): (Vec<&Line>, Vec<&Line>) =
        plan.lines.iter().partition(|line| line.is_included);
    let mut text = vec![if is_selection_empty {
        format!("There is nothing to {}: no job matches.", plan.action)
    } else if included.is_empty() {
        format!("There is nothing to {}.", plan.action)
    } else {
        format!("{}:", wording::confirm_label(plan))
    }];
    let name_width = |line: &&Line| line.job.name().chars().count().min(60);
    let width = included.iter().map(name_width).max().unwrap_or(0);
    for line in &included {
        text.extend(describe_included(plan, line, width));
    }
    if !left_out.is_empty() {
        text.push(format!(
            "Left out: {}.",
            wording::count(left_out.len(), "job")
        ));
    }
    text.extend(left_out.into_iter().map(describe_left_out));
    for group in &plan.skipped {
        text.push(format!("{}.", group.describe()));
        text.extend(
            group
                .jobs
                .iter()
                .map(|(job, name)| format!("  {name}  {job}")),
        );
    }
    if !included.is_empty() {
        text.extend(wording::effects(plan));
        text.push(wording::consequences(plan.action).into());
    }
    text.extend(
        wording::warnings(plan)
            .into_iter()
            .map(|warning| format!("warning: {warning}")),
    );
    text
}

fn describe_included(plan: &PlanReport, line: &Line, width: usize) -> Vec<String> {
    let figures = [&wording::figure(plan, line.job), line.timing.label()]
        .into_iter()
        .filter(|text| !text.is_empty())
        .join(", ");
    let row = format!("  {:width$}  {}  {figures}", line.job.name(), line.job.key);
    let mut text = vec![row.trim_end().to_owned()];
    match line.relaunch.value() {
        None | Some(Relaunch::NotFound) => {}
        Some(found) => text.push(format!("    {}.", found.describe())),
    }
    text
}

fn describe_left_out(line: &Line) -> String {
    let way_back = if is_pause_in_doubt(line) {
        "Name it to resume it"
    } else {
        "Its output could be written twice; --include-relaunched puts it back"
    };
    let doubts = line.doubts.iter().map(Describe::describe).join(". ");
    format!(
        "  {}  {}  {doubts}. {way_back}.",
        line.job.name(),
        line.job.key
    )
}
