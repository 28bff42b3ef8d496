//! Which jobs are asked for, and in what order.

use chrono::SecondsFormat;
use itertools::Itertools;

use super::{Column, Sort};
use crate::{
    cause::CauseGroup,
    job::{Action, JobKey, Kind, StateGroup},
    mistake::{Mistake, choose, is_on},
    time::{self, Time},
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub text: String,
    pub state: Option<StateGroup>,
    pub kind: Option<Kind>,
    pub can_pause: bool,
    pub expires_before: Option<Time>,
    /// The jobs that are paused by this cause, or failed from it in the last day.
    pub cause: Option<CauseGroup>,
    /// Exactly these jobs, from a shared link.
    pub only: Option<Vec<JobKey>>,
    pub by_cause: bool,
    pub sort: Sort,
    /// The result is acted on unseen. So it has only live jobs, and a plain word never matches a cause.
    pub command: Option<Action>,
}

impl Query {
    pub fn without_filters(&self) -> Self {
        Self {
            by_cause: self.by_cause,
            sort: self.sort,
            ..Self::default()
        }
    }

    /// Takes in one parameter of a link. Any that is not the query's is passed over.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Mistake> {
        match name {
            "q" => self.text = value.into(),
            "state" => self.state = Some(choose(name, value)?),
            "type" => self.kind = Some(choose(name, value)?),
            "pausable" => self.can_pause = is_on(name, value, &["any", "yes"])?,
            "group" => self.by_cause = is_on(name, value, &["none", "cause"])?,
            "sort" => self.sort.column = choose(name, value)?,
            "order" => self.sort.descending = is_on(name, value, &["asc", "desc"])?,
            "expires" => {
                self.expires_before =
                    Some(time::parse(value.trim()).ok_or(Mistake::NotATime(value.into()))?)
            }
            // A damaged link must not widen into "all jobs".
            "cause" | "jobs" => {
                let earlier = self.only.replace(Vec::new());
                if name == "cause" {
                    self.cause = Some(
                        value
                            .trim()
                            .parse()
                            .map_err(|_| Mistake::NotACause(value.into()))?,
                    );
                    self.only = earlier;
                } else {
                    self.only = Some(
                        value
                            .split(',')
                            .filter(|key| !key.is_empty())
                            .map(str::parse)
                            .try_collect()?,
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// All but `only`, which [`crate::job::links::job_set_ending`] writes.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let parameters = [
            ("q", Some(self.text.clone()).filter(|text| !text.is_empty())),
            ("state", self.state.map(|group| group.into_str().into())),
            ("type", self.kind.map(|kind| kind.into_str().into())),
            ("pausable", self.can_pause.then(|| "yes".into())),
            (
                "expires",
                self.expires_before
                    .map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)),
            ),
            ("cause", self.cause.map(String::from)),
            ("group", self.by_cause.then(|| "cause".into())),
            (
                "sort",
                (self.sort.column != Column::default()).then(|| self.sort.column.into_str().into()),
            ),
            ("order", self.sort.descending.then(|| "desc".into())),
        ];
        parameters
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }
}
