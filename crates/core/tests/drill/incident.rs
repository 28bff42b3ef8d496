//! What a seed makes happen: an outage, perhaps a shortage, other people's work, and mishaps of the product's own.

use chrono::TimeDelta;
use dataflow_simulator::{Fault, Happening, Job, Pool, Response, Rule, Simulator, State};
use fastrand::Rng;

use crate::{
    estate::{self, HOST, REGIONS, between, one_in, pick},
    hours, minutes, seconds,
};

/// It is watched, and never answers.
pub const FORBIDDEN_PROJECT: &str = "shop-finance";
const OUTAGE_BEGINS: TimeDelta = minutes(30);

/// Something in the way between the product and the service.
#[derive(Debug, Clone)]
pub enum Trouble {
    Faults(Rule),
    PageIsOffline,
    RegionIsDown(String),
    /// Every call about this project is answered with this status.
    Blackout(String, u16),
}

#[derive(Debug, Clone)]
pub enum Cue {
    Trouble(Trouble, TimeDelta),
    TroubleEnds,
    PageReloads,

    PersonSwitchesTab,
    LaptopSleeps(TimeDelta),
    LaptopWakes,
    WatcherRestarts(TimeDelta),
    WatcherStarts,
    /// A colleague asks for the second state, for some job that is in the first.
    Colleague(State, State),
    ColleagueResumesAndPauses,
    Errand(Errand),
}

/// What the person comes to the console for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Errand {
    Resume,
    /// Pauses this many in a hundred of the running jobs, to lend their machines.
    Lend(u8),
    CancelOne,
    KeepOnePaused,
    LiftKeep,
}

pub struct Incident {
    pub service: Simulator,
    /// Those that are watched.
    pub projects: Vec<String>,
    pub tabs: usize,
    /// Each with its time from the start.
    pub cues: Vec<(TimeDelta, Cue)>,
    pub outage_ends: TimeDelta,
    pub summary: Vec<String>,
}

impl Incident {
    pub fn draw(rng: &mut Rng) -> Self {
        let (service, projects) = estate::draw(rng);
        // No job pauses unless the host is down for all four tries.
        let tries = service.settings.failure_gap.unwrap_or_default() * 3;
        let outage_ends = OUTAGE_BEGINS + tries + between(rng, minutes(5), minutes(90));
        let mut incident = Self {
            service,
            projects,
            tabs: if one_in(rng, 4) { 2 } else { 1 },
            cues: Vec::new(),
            outage_ends,
            summary: Vec::new(),
        };
        incident.plan(OUTAGE_BEGINS, Happening::HostGoesDown(HOST.into()));
        incident.plan(outage_ends, Happening::HostComesBack(HOST.into()));
        if rng.bool() {
            let begins = between(rng, OUTAGE_BEGINS + tries, outage_ends);
            incident.add_shortage(begins, rng);
        }
        let busy_until = outage_ends + hours(2);
        incident.add_scheduled_runs(busy_until, rng);
        incident.add_people(busy_until, rng);
        incident.add_mishaps(busy_until, rng);
        if one_in(rng, 8) {
            incident.projects.push(FORBIDDEN_PROJECT.into());
        }
        incident
    }

    fn plan(&mut self, after: TimeDelta, happening: Happening) {
        self.summary.push(format!(
            "After {} minutes: {happening:?}",
            after.num_minutes()
        ));
        self.service.plan(after, happening);
    }

    fn pipelines(&self) -> Vec<Job> {
        self.service
            .jobs()
            .filter(|job| job.launch.is_some())
            .cloned()
            .collect()
    }

    fn add_shortage(&mut self, begins: TimeDelta, rng: &mut Rng) {
        let job = pick(rng, &self.pipelines());
        let pool = match rng.u8(..5) {
            0 | 1 => Pool::machines_of(&job),
            2 => Pool::accelerator(&job.region, "nvidia-l4"),
            _ => Pool::quota(&job.project),
        };
        let room = rng.usize(..=self.service.use_of(&pool));
        let ends = begins + between(rng, minutes(30), hours(4));
        self.plan(begins, Happening::RoomChanges(pool.clone(), Some(room)));
        self.plan(ends, Happening::RoomChanges(pool, None));
    }

    fn add_scheduled_runs(&mut self, until: TimeDelta, rng: &mut Rng) {
        for job in self.pipelines() {
            if one_in(rng, 6) {
                let input = format!("gs://shop-data/{}/2027-03-26/*", job.id);
                let next = job.next_run(&format!("{}-next", job.id), "input", &input);
                let after = between(rng, minutes(10), until);
                self.service.plan(after, Happening::Launch(Box::new(next)));
            }
        }
    }

    fn add_people(&mut self, until: TimeDelta, rng: &mut Rng) {
        let acts = [
            Cue::Colleague(State::Running, State::Pausing),
            Cue::Colleague(State::Paused, State::Running),
            Cue::Colleague(State::Paused, State::Cancelled),
            Cue::ColleagueResumesAndPauses,
            Cue::Errand(Errand::CancelOne),
        ];
        for _ in 0..rng.usize(..6) {
            let at = between(rng, OUTAGE_BEGINS, until);
            self.cues.push((at, pick(rng, &acts)));
        }
        let lend = Errand::Lend(pick(rng, &[10, 40, 100]));
        for (first, last) in [
            (lend, Errand::Resume),
            (Errand::KeepOnePaused, Errand::LiftKeep),
        ] {
            if one_in(rng, 3) {
                let at = between(rng, minutes(10), until - hours(1));
                self.cues.push((at, Cue::Errand(first)));
                self.cues
                    .push((at + between(rng, minutes(20), hours(2)), Cue::Errand(last)));
            }
        }
    }

    fn add_mishaps(&mut self, until: TimeDelta, rng: &mut Rng) {
        for _ in 0..rng.usize(..6) {
            let blackout =
                Trouble::Blackout(pick(rng, &self.projects), pick(rng, &[401, 403, 503]));
            let region = Trouble::RegionIsDown(pick(rng, &REGIONS).into());
            let cue = match rng.u8(..8) {
                0 | 1 => Cue::Trouble(blackout, between(rng, minutes(2), minutes(45))),
                2 => Cue::Trouble(region, between(rng, minutes(1), minutes(20))),
                3 | 4 => Cue::WatcherRestarts(between(rng, seconds(1), minutes(10))),
                _ => page_mishap(rng),
            };
            let at = between(rng, minutes(5), until);
            // What was mended may break again.
            if matches!(cue, Cue::Trouble(..)) && one_in(rng, 3) {
                self.cues
                    .push((at + between(rng, hours(1), hours(2)), cue.clone()));
            }
            self.cues.push((at, cue));
        }
    }
}

/// These come at any time, and most often while a run is under way.
pub fn page_mishap(rng: &mut Rng) -> Cue {
    let length = between(rng, seconds(5), minutes(5));
    match rng.u8(..12) {
        0 | 1 => Cue::PageReloads,
        2 => Cue::PageReloads,
        3 => Cue::PersonSwitchesTab,
        4 => Cue::LaptopSleeps(between(rng, minutes(1), minutes(90))),
        5 => Cue::Trouble(Trouble::PageIsOffline, length),
        _ => {
            let patterns = [
                "",
                "PUT",
                "PUT",
                "jobs:aggregated",
                "/jobs/",
                "/messages",
                "/metrics",
                "pageToken",
            ];
            let rule = Rule {
                pattern: pick(rng, &patterns).into(),
                fault: any_fault(rng),
                times: pick(rng, &[1, 3, 8, usize::MAX]),
            };
            Cue::Trouble(Trouble::Faults(rule), length)
        }
    }
}

fn any_fault(rng: &mut Rng) -> Fault {
    let status = pick(rng, &[400, 401, 403, 404, 429, 500, 503]);
    let no_reply = Response {
        delay: None,
        ..Response::error(503, "")
    };
    let faults = [
        Fault::Reply(Response::error(status, "Because")),
        Fault::Reply(Response::error(503, "Because")),
        Fault::Reply(Response::error(429, "").with_header("retry-after", "20")),
        Fault::Reply(Response::html(502, "<h1>Bad Gateway</h1>")),
        Fault::Reply(Response::html(302, "")),
        Fault::Reply(Response::html(200, "<html>Sign in</html>")),
        Fault::Reply(Response::json(200, "[]")),
        Fault::Reply(Response::json(200, r#"{"error": "Because"}"#)),
        Fault::ReplyAfterEffect(no_reply),
        Fault::ReplyAfterEffect(Response::error(503, "Because")),
        Fault::Late(between(rng, seconds(1), seconds(18))),
        Fault::Hang,
        Fault::CutOff,
        Fault::LoopingToken,
        Fault::MalformedRow,
    ];
    pick(rng, &faults)
}
