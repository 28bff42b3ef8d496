//! What the user does and sees in the present tab, in a word each.

use dataflow_console_core::{
    Action, Job, JobKey,
    list::Listing,
    run::{Outcome, Run, RunId},
};
use dataflow_simulator as sim;

use super::{World, hours, minutes, query};

impl World {
    pub fn key(&self, id: &str) -> JobKey {
        self.service.job(id).key().parse().unwrap()
    }

    pub fn find(&self, id: &str) -> Option<&Job> {
        self.console
            .store()
            .jobs()
            .iter()
            .map(|(_, job)| job)
            .find(|job| job.key.id() == id)
    }

    #[track_caller]
    pub fn job(&self, id: &str) -> &Job {
        self.find(id)
            .unwrap_or_else(|| panic!("{id} is not listed"))
    }

    pub fn state(&self, id: &str) -> &str {
        self.job(id).state().label()
    }

    pub fn actions(&self, id: &str) -> Vec<Action> {
        Action::ALL
            .into_iter()
            .filter(|action| self.console.check(*action, self.job(id)).is_ok())
            .collect()
    }

    pub fn remark(&self, id: &str) -> String {
        self.console.remark(self.job(id)).unwrap_or_default()
    }

    pub fn notices(&self) -> String {
        self.console
            .notices(self.console.projects())
            .into_iter()
            .map(|notice| notice.text + "\n")
            .collect()
    }

    pub fn listing(&mut self) -> Listing {
        let query = query(&self.address);
        self.console.listing(&query)
    }

    /// The ids of the rows for these parameters, in order.
    pub fn rows(&mut self, parameters: &str) -> Vec<String> {
        let listing = self.console.listing(&query(parameters));
        listing
            .jobs()
            .map(|id| self.console.store().jobs().get(id).unwrap().key.id().into())
            .collect()
    }

    /// The same, once all that the search needs has been read.
    pub fn search(&mut self, text: &str) -> Vec<String> {
        let parameters = form_urlencoded::Serializer::new(String::new())
            .append_pair("q", text)
            .finish();
        self.until(minutes(5), |world| {
            world.console.listing(&query(&parameters)).gaps.being_read == 0
        });
        self.rows(&parameters)
    }

    pub fn propose(&mut self, action: Action, ids: &[&str]) {
        let keys: Vec<_> = ids.iter().map(|id| self.job(id).key.clone()).collect();
        self.console.propose(action, keys);
    }

    pub fn propose_all(&mut self, action: Action) {
        let keys: Vec<_> = self
            .listing()
            .jobs()
            .map(|id| self.console.store().jobs().get(id).unwrap().key.clone())
            .collect();
        self.console.propose(action, keys);
    }

    pub fn planned(&self) -> Vec<String> {
        self.console
            .forecast()
            .unwrap()
            .jobs()
            .map(|job| job.key.id().into())
            .collect()
    }

    /// With the plan's choices as they are.
    pub fn confirm(&mut self) -> RunId {
        let count = self.planned().len().to_string();
        self.console
            .confirm(&count)
            .expect("the plan can be confirmed")
    }

    pub fn act(&mut self, action: Action, id: &str) -> RunId {
        self.propose(action, &[id]);
        self.confirm()
    }

    /// With no job resumed first.
    pub fn act_on_all(&mut self, action: Action) -> RunId {
        self.propose_all(action);
        self.console.plan_mut().unwrap().resumes_one_first = false;
        self.confirm()
    }

    pub fn resume_all_by_default(&mut self) -> RunId {
        self.propose_all(Action::Resume);
        self.confirm()
    }

    pub fn run(&self, id: RunId) -> &Run {
        self.console.runs().get(id).unwrap()
    }

    #[track_caller]
    pub fn finish(&mut self, run: RunId) -> String {
        self.until(hours(1), |world| world.run(run).has_ended());
        self.tally(run)
    }

    pub fn tally(&self, run: RunId) -> String {
        self.run(run).tally()
    }

    pub fn outcome(&self, run: RunId, id: &str) -> Option<Outcome> {
        self.run(run)
            .entries
            .iter()
            .find(|entry| entry.job.id() == id)
            .unwrap()
            .outcome()
    }

    pub fn progress(&self, run: RunId, id: &str) -> String {
        let run = self.run(run);
        run.progress(
            run.entries
                .iter()
                .find(|entry| entry.job.id() == id)
                .unwrap(),
            self.console.store(),
        )
        .text
    }

    pub fn holdup(&self, run: RunId) -> String {
        self.console
            .runs()
            .holdup(self.run(run), self.console.store(), self.console.clock())
            .map(|holdup| holdup.to_string())
            .unwrap_or_default()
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
                let job = self.console.store().find(&truth.key().parse().unwrap());
                job.is_some_and(|job| {
                    job.deadline().is_some()
                        && job.diagnosis().is_some()
                        && !self.console.store().is_awaiting_deadline(job)
                })
            })
    }

    /// Every job that the service lists is in the console in the same phase, and no other live one is.
    #[track_caller]
    pub fn assert_in_step(&self, context: &str) {
        let (jobs, is_shown) = (self.console.store().jobs(), |project: &str| {
            self.console
                .projects()
                .iter()
                .any(|id| id.as_str() == project)
        });
        for truth in self.service.jobs().filter(|job| is_shown(&job.project)) {
            let seen = jobs
                .find(&truth.key().parse().unwrap())
                .map(|job| (job.state().api_name().to_owned(), job.phase().since));
            assert_eq!(
                seen,
                Some((truth.state.name(), Some(truth.state_time))),
                "{} ({context})",
                truth.id
            );
        }
        let live = self
            .service
            .jobs()
            .filter(|job| is_shown(&job.project) && !job.state.has_ended())
            .count();
        assert_eq!(jobs.live().count(), live, "{context}");
    }
}
