//! What the user does and sees in the present tab, in a word each.

use dataflow_console_core::{
    Action, JobKey, JobReport,
    console::{Proposal, Screen},
    list::{Listing, Query},
    run::{Choice, EntryReport, Outcome, PlanReport, RunId, RunReport},
    wording::{self, Describe},
};
use dataflow_simulator as sim;

use super::{World, hours, minutes, query};

impl World {
    pub fn key(&self, id: &str) -> JobKey {
        self.service.job(id).key().parse().unwrap()
    }

    pub fn find(&self, id: &str) -> Option<JobReport<'_>> {
        self.console.job(&self.key(id)).into_value()
    }

    #[track_caller]
    pub fn job(&self, id: &str) -> JobReport<'_> {
        self.find(id)
            .unwrap_or_else(|| panic!("{id} is not listed"))
    }

    pub fn live(&self) -> Vec<JobReport<'_>> {
        let jobs = self
            .console
            .projects()
            .iter()
            .flat_map(|id| self.console.project(id).live)
            .flatten();
        jobs.filter_map(|job| self.console.job(&job.key).into_value())
            .collect()
    }

    pub fn state(&self, id: &str) -> String {
        wording::Label::label(self.job(id).state()).into()
    }

    pub fn actions(&self, id: &str) -> Vec<Action> {
        self.job(id).actions()
    }

    pub fn remark(&self, id: &str) -> String {
        self.job(id)
            .why()
            .map(|why| why.describe())
            .unwrap_or_default()
    }

    pub fn notices(&self) -> String {
        self.console
            .notices()
            .iter()
            .map(|notice| notice.describe() + "\n")
            .collect()
    }

    pub fn list(&mut self, query: Query) -> Listing {
        self.look_at(Screen::Jobs(query));
        Listing::clone(self.console.listing())
    }

    pub fn listing(&mut self) -> Listing {
        self.list(query(&self.address))
    }

    /// The keys of the rows for these parameters, in order.
    pub fn keys(&mut self, parameters: &str) -> Vec<JobKey> {
        let listing = self.list(query(parameters));
        listing
            .jobs()
            .map(|id| self.console.row(id).unwrap().key.clone())
            .collect()
    }

    /// Their ids.
    pub fn rows(&mut self, parameters: &str) -> Vec<String> {
        self.keys(parameters)
            .iter()
            .map(|key| key.id().into())
            .collect()
    }

    /// The same, once all that the search needs has been read.
    pub fn search(&mut self, text: &str) -> Vec<String> {
        let parameters = form_urlencoded::Serializer::new(String::new())
            .append_pair("q", text)
            .finish();
        self.until(minutes(5), |world| {
            world.list(query(&parameters)).gaps.being_read == 0
        });
        self.rows(&parameters)
    }

    pub fn propose(&mut self, action: Action, ids: &[&str]) {
        let keys = ids.iter().map(|id| self.job(id).key.clone()).collect();
        self.console.propose(Proposal::Jobs(action, keys));
    }

    pub fn propose_all(&mut self, action: Action) {
        let keys = self.keys(&self.address.clone());
        self.console.propose(Proposal::Jobs(action, keys));
    }

    #[track_caller]
    pub fn plan(&self) -> PlanReport<'_> {
        self.console.plan().unwrap()
    }

    pub fn planned(&self) -> Vec<String> {
        self.plan().jobs().map(|job| job.key.id().into()).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        wording::warnings(&self.plan())
    }

    /// With the plan's choices as they are.
    pub fn confirm(&mut self) -> RunId {
        let count = self.plan().count().to_string();
        self.console
            .confirm(&count)
            .expect("the plan can be confirmed")
    }

    pub fn act(&mut self, action: Action, id: &str) -> RunId {
        self.propose(action, &[id]);
        self.confirm()
    }

    /// All at once.
    pub fn act_on_all(&mut self, action: Action) -> RunId {
        self.propose_all(action);
        self.console.choose(Choice::Gradually(false));
        self.confirm()
    }

    pub fn resume_all_by_default(&mut self) -> RunId {
        self.propose_all(Action::Resume);
        self.confirm()
    }

    pub fn run(&self, id: RunId) -> RunReport<'_> {
        self.console.run(id).unwrap()
    }

    #[track_caller]
    pub fn finish(&mut self, run: RunId) -> String {
        self.until(hours(3), |world| world.run(run).is_settled());
        self.tally(run)
    }

    pub fn tally(&self, run: RunId) -> String {
        wording::run_tally(self.run(run))
    }

    fn entry(&self, run: RunId, id: &str) -> EntryReport<'_> {
        self.run(run)
            .entries()
            .find(|entry| entry.key.id() == id)
            .unwrap()
    }

    pub fn outcome(&self, run: RunId, id: &str) -> Option<Outcome> {
        self.entry(run, id).status.outcome()
    }

    pub fn progress(&self, run: RunId, id: &str) -> String {
        self.entry(run, id).describe()
    }

    pub fn delay(&self, run: RunId) -> String {
        self.run(run)
            .delay()
            .map(|delay| delay.describe())
            .unwrap_or_default()
    }

    /// The ids of the jobs that the first screen points out.
    pub fn unsent(&self) -> Vec<&str> {
        self.console
            .runs()
            .flat_map(|run| run.unsent())
            .map(|entry| entry.key.id())
            .collect()
    }

    /// How many of the service's jobs are in that state.
    pub fn count(&self, state: sim::State) -> usize {
        self.service.jobs().filter(|job| job.state == state).count()
    }

    /// The ids of the jobs that got an update, in order.
    pub fn updated(&self) -> Vec<String> {
        self.service
            .updates()
            .into_iter()
            .map(|(path, _)| path.rsplit('/').next().unwrap().into())
            .collect()
    }

    pub fn calls(&self, pattern: &str) -> usize {
        self.service
            .calls
            .iter()
            .filter(|(call, _)| format!("{} {}", call.method, call.target).contains(pattern))
            .count()
    }

    /// Every paused job of the service is known, with its deadline and its cause.
    pub fn knows_every_pause(&self) -> bool {
        self.service
            .jobs()
            .filter(|job| job.state == sim::State::Paused)
            .all(|truth| {
                self.find(&truth.id).is_some_and(|job| {
                    job.deadline(self.console.now()).is_some()
                        && job.diagnosis().is_known()
                        && !job.is_awaiting_deadline()
                })
            })
    }

    /// Every job that the service lists is in the console in the same phase, and no other live one is.
    #[track_caller]
    pub fn assert_in_step(&self, context: &str) {
        let projects = self.console.projects();
        let shown = || {
            self.service
                .jobs()
                .filter(|job| projects.iter().any(|id| id.as_str() == job.project))
        };
        for truth in shown() {
            let seen = self
                .find(&truth.id)
                .map(|job| (job.state().api_name(), job.phase().since));
            assert_eq!(
                seen,
                Some((truth.state.name(), Some(truth.state_time))),
                "{} ({context})",
                truth.id
            );
        }
        assert_eq!(
            self.live().len(),
            shown().filter(|job| !job.state.has_ended()).count(),
            "{context}"
        );
    }
}
