//! What a confirmation shows: the jobs to act on, frozen, and those left out.

use crate::{Action, Job, JobKey, action::Blocked, job::Phase, list::compare_urgency, text};

/// A quarter of an hour of the update quota.
pub const MAX_TARGETS: usize = 1000;
/// How many skipped jobs are named for each reason. The rest are counted.
const MAX_NAMED: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub job: JobKey,
    pub name: String,
    pub phase: Phase,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Skipped {
    pub reason: Blocked,
    pub count: usize,
    pub named: Vec<(JobKey, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub action: Action,
    /// In the order of sending.
    targets: Vec<Target>,
    pub skipped: Vec<Skipped>,
}

impl Target {
    pub(super) fn of(job: &Job) -> Self {
        Self { job: job.key.clone(), name: job.name().into(), phase: job.phase().clone() }
    }
}

fn skip(skipped: &mut Vec<Skipped>, key: &JobKey, name: &str, reason: Blocked) {
    let index = skipped.iter().position(|group| group.reason == reason).unwrap_or(skipped.len());
    if index == skipped.len() {
        skipped.push(Skipped { reason, count: 0, named: Vec::new() });
    }
    let group = &mut skipped[index];
    group.count += 1;
    if group.count <= MAX_NAMED {
        group.named.push((key.clone(), name.into()));
    }
}

impl Plan {
    pub(crate) fn new<'a>(
        action: Action,
        candidates: &mut dyn Iterator<Item = Result<&'a Job, (&'a JobKey, &'a str, Blocked)>>,
    ) -> Self {
        // Sorted by insertion, here and wherever lists are short: each use of `sort` adds kilobytes to the page.
        let mut jobs: Vec<&Job> = Vec::new();
        let mut skipped: Vec<Skipped> = Vec::new();
        for candidate in candidates {
            match candidate {
                Ok(job) if action == Action::Resume => {
                    jobs.insert(jobs.partition_point(|earlier| compare_urgency(earlier, job).is_le()), job)
                }
                Ok(job) => jobs.push(job),
                Err((key, name, reason)) => skip(&mut skipped, key, name, reason),
            }
        }
        Self { action, targets: jobs.into_iter().map(Target::of).collect(), skipped }
    }

    /// A plan can only ever shrink.
    pub(crate) fn leave_out(&mut self, target: &Target, reason: Blocked) {
        self.targets.retain(|other| other.job != target.job);
        skip(&mut self.skipped, &target.job, &target.name, reason);
    }

    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// "Pause 12 jobs". It begins like the button that opened the plan.
    pub fn button_label(&self) -> String {
        match (self.action, self.targets.len()) {
            (action, 1) => format!("{} job", action.verb()),
            (Action::Cancel, count) => format!("Cancel jobs ({})", text::number(count)),
            (action, count) => format!("{} {}", action.verb(), text::count(count, "job")),
        }
    }

    /// Why the plan can't be confirmed at all.
    pub fn refusal(&self) -> Option<String> {
        match self.targets.len() {
            0 => Some(format!("There is nothing to {} here.", self.action.slug())),
            1..=MAX_TARGETS => None,
            _ => Some(format!("One run takes at most {}. Narrow the selection.", text::count(MAX_TARGETS, "job"))),
        }
    }

    pub fn needs_typed_count(&self) -> bool {
        self.action == Action::Cancel && self.targets.len() > 1
    }

    pub fn offers_trial(&self) -> bool {
        self.action == Action::Resume && self.targets.len() > 1
    }

    pub fn accepts(&self, typed_count: &str) -> bool {
        self.refusal().is_none()
            && (!self.needs_typed_count() || typed_count.trim().replace(',', "").parse() == Ok(self.targets.len()))
    }

    pub(crate) fn needs_usage(&self) -> bool {
        matches!(self.action, Action::Pause | Action::Cancel) && self.refusal().is_none()
    }
}
