//! What the user is warned of before confirming, in the page and in the shell alike.

use std::sync::Arc;

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Doubt, Line, PlanReport, Timing, Trouble, gradual::Needs};
use crate::{
    cause::Repeat,
    job::{Action, Bound, Deletion, Kind, ProjectId},
    known::Problem,
};

/// For this long a confirmation warns of a place in which a resume went wrong.
const STILL_TROUBLED: TimeDelta = TimeDelta::hours(1);

#[derive(Debug, Clone, PartialEq)]
pub enum Warning {
    /// With the names of the jobs.
    About(Concern, Vec<String>),
    Unreadable {
        project: ProjectId,
        count: usize,
        problem: Arc<Problem>,
    },
    MayBeIncomplete,
    RecentTrouble(Trouble),
    SeveralCauses,
    AllAtOnce,
}

/// What can be amiss with one job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Concern {
    FromAirflow,
    PauseMayBeShort,
    FilesMayGo,
    WrittenTwice,
    RelaunchUnknown,
    ResumeRequested,
    PausedAgain,
    MayRunOutWaiting,
    FilesMayBeGone,
    LimitStays,
    Streaming,
}

impl Concern {
    fn of(action: Action) -> &'static [Self] {
        match action {
            Action::Pause => &[Self::FromAirflow, Self::PauseMayBeShort, Self::FilesMayGo],
            Action::Resume => &[
                Self::WrittenTwice,
                Self::RelaunchUnknown,
                Self::ResumeRequested,
                Self::PausedAgain,
                Self::MayRunOutWaiting,
                Self::FilesMayBeGone,
                Self::LimitStays,
            ],
            Action::Cancel => &[Self::Streaming],
            Action::Drain => &[],
        }
    }
}

impl PlanReport<'_> {
    fn is_concerned(&self, line: &Line, concern: Concern) -> bool {
        let job = line.job;
        let deadline = || job.deadline(self.service_now);
        let has_lost_files = || {
            deadline().is_some_and(|deadline| {
                deadline.at <= self.service_now && matches!(deadline.bound, Bound::Files { .. })
            })
        };
        match concern {
            Concern::FromAirflow => job
                .details()
                .value()
                .is_some_and(|details| details.is_from_airflow()),
            Concern::PauseMayBeShort => job.deadline_if_paused_at(self.service_now).is_none(),
            Concern::FilesMayGo => job
                .deletions()
                .any(|(_, deletion)| !matches!(deletion, Deletion::At { .. })),
            Concern::WrittenTwice => line
                .doubts
                .iter()
                .any(|doubt| matches!(doubt, Doubt::Relaunched(_))),
            Concern::RelaunchUnknown => line.is_overruled && line.relaunch.problem().is_some(),
            Concern::ResumeRequested => job.requested() == Some(Action::Resume),
            Concern::PausedAgain => job
                .diagnosis()
                .value()
                .is_some_and(|diagnosis| diagnosis.repeat == Some(Repeat::SameCause)),
            Concern::MayRunOutWaiting => {
                line.timing == Timing::InTurn
                    && job.details().is_known()
                    && job.end_of_pause().is_none()
            }
            Concern::FilesMayBeGone => has_lost_files(),
            Concern::LimitStays => {
                !has_lost_files()
                    && deadline().is_some_and(|deadline| deadline.bound.outlasts_resume())
            }
            Concern::Streaming => job.summary.kind == Some(Kind::Streaming),
        }
    }

    fn recent_troubles(&self) -> Vec<Trouble> {
        let troubles = self.runs.all().iter().flat_map(|run| &run.troubles);
        let recent = troubles
            .filter(|trouble| trouble.is_shortage() && self.now - trouble.at < STILL_TROUBLED);
        let bearing =
            recent.filter(|trouble| self.jobs().any(|job| Needs::of(job).is_in(&trouble.scope)));
        bearing
            .unique_by(|trouble| trouble.job.region())
            .cloned()
            .collect()
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let unreadable = self
            .unread
            .iter()
            .filter_map(|unread| Some((unread.job.project(), unread.problem.as_ref()?)));
        let counts = unreadable.clone().counts_by(|(project, _)| project);
        let mut warnings: Vec<Warning> = unreadable
            .unique_by(|(project, _)| *project)
            .map(|(project, problem)| Warning::Unreadable {
                project: project.clone(),
                count: counts[project],
                problem: problem.clone(),
            })
            .collect();
        if self.plan.may_be_incomplete {
            warnings.push(Warning::MayBeIncomplete);
        }
        if self.action == Action::Resume {
            warnings.extend(
                self.recent_troubles()
                    .into_iter()
                    .map(Warning::RecentTrouble),
            );
        }
        for &concern in Concern::of(self.action) {
            let concerned = self
                .lines
                .iter()
                .filter(|line| line.is_included && self.is_concerned(line, concern));
            let names: Vec<String> = concerned.map(|line| line.job.name().to_owned()).collect();
            if !names.is_empty() {
                warnings.push(Warning::About(concern, names));
            }
        }
        let explained = self.jobs().filter(|job| job.diagnosis().is_known());
        if self.action == Action::Resume
            && !explained
                .map(|job| job.cause().map(|cause| cause.group))
                .all_equal()
        {
            warnings.push(Warning::SeveralCauses);
        }
        if self.offers_gradual() && !self.wants_gradual {
            warnings.push(Warning::AllAtOnce);
        }
        warnings
    }
}
