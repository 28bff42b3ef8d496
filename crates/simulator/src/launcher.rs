//! Who launches jobs, and launches them again: as a retry, as a repair, or on a schedule.

use chrono::TimeDelta;
use fastrand::Rng;

use crate::{Event, Happening, Job, OptionPlace, Sdk, Simulator, State, lifecycle::TIME_PENDING};

/// A Flex Template job is queued while a launcher machine builds its graph.
const TIME_QUEUED: TimeDelta = TimeDelta::minutes(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// By running the pipeline's own program.
    Sdk,
    FlexTemplate,
    ClassicTemplate,
}

/// How the names of a pipeline's jobs are made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// `orders-5f3a9c01`, as Airflow does.
    HexSuffix,
    /// `orders-try1`, then `orders-try2`.
    TryNumber,
    /// `orders`, then `orders-retry`.
    RetrySuffix,
    /// `orders-20270326-120000-kqzvbnwe`.
    TimeAndLetters,
    /// The SDK's own, which for Python says nothing about the pipeline.
    SdkDefault,
}

impl Naming {
    pub const ALL: [Self; 5] = [
        Self::HexSuffix,
        Self::TryNumber,
        Self::RetrySuffix,
        Self::TimeAndLetters,
        Self::SdkDefault,
    ];
}

/// What is changed, to run the same work again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repair {
    BiggerMachine,
    MendedImage,
}

/// The launcher takes a pause for a failure, and launches the work again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retries {
    pub left: u32,
    /// From the start of PAUSING.
    pub after: TimeDelta,
    pub repair: Option<Repair>,
}

#[derive(Debug, Clone)]
pub struct Launch {
    pub pipeline: String,
    pub route: Route,
    pub naming: Naming,
    pub is_by_airflow: bool,
    pub retries: Option<Retries>,
    pub machine_type: String,
    /// With `None`, Python builds an image with a new tag for each launch.
    pub image: Option<String>,
    /// Counts the pipeline's launches, from 1.
    pub number: u32,
}

impl Launch {
    pub fn of(pipeline: &str) -> Self {
        Self {
            pipeline: pipeline.into(),
            route: Route::Sdk,
            naming: Naming::HexSuffix,
            is_by_airflow: false,
            retries: None,
            machine_type: "n2-standard-4".into(),
            image: None,
            number: 1,
        }
    }

    /// As Airflow does by default: it does not know PAUSING, and retries after five minutes.
    pub fn by_airflow(pipeline: &str) -> Self {
        Self {
            is_by_airflow: true,
            retries: Some(Retries {
                left: 1,
                after: TimeDelta::minutes(5),
                repair: None,
            }),
            ..Self::of(pipeline)
        }
    }

    fn name(&self, job: &Job) -> String {
        let pipeline = &self.pipeline;
        let mut rng = job.chance();
        let hex = rng.u32(..);
        let letters: String = (0..8).map(|_| rng.lowercase()).collect();
        let time = format!("{:02}{:02}{:02}", rng.u8(..24), rng.u8(..60), rng.u8(..60));
        match self.naming {
            Naming::HexSuffix => format!("{pipeline}-{hex:08x}"),
            Naming::TryNumber => format!("{pipeline}-try{}", self.number),
            Naming::RetrySuffix => pipeline.clone() + &"-retry".repeat(self.number as usize - 1),
            Naming::TimeAndLetters => format!("{pipeline}-20270326-{time}-{letters}"),
            Naming::SdkDefault if job.sdk == Sdk::Python => {
                format!("beamapp-etl-0326{time}-{:06}-{letters}", hex % 1_000_000)
            }
            Naming::SdkDefault => format!("{}-etl-0326{time}-{hex:08x}", pipeline.replace('-', "")),
        }
    }
}

impl Job {
    /// It gets its name, its labels and the place of its options from the launch. Set its SDK first.
    pub fn launched(mut self, launch: Launch) -> Self {
        self.name = launch.name(&self);
        self.option_place = match (launch.route, self.sdk) {
            (Route::FlexTemplate | Route::ClassicTemplate, _) => OptionPlace::Experiments,
            (Route::Sdk, Sdk::Java) => OptionPlace::CamelCaseArray,
            (Route::Sdk, Sdk::Python) => OptionPlace::SnakeCaseArray,
            (Route::Sdk, Sdk::Go) => OptionPlace::ServiceOptions,
        };
        // Airflow's template operators set no label.
        if launch.is_by_airflow && launch.route == Route::Sdk {
            self.labels.retain(|(key, _)| key != "airflow-version");
            self = self.labelled("airflow-version", "v2-10-5");
        }
        self.launch = Some(launch);
        self
    }

    /// A job that does the same work from the start, for [`Simulator::launch`].
    pub fn retry(&self, id: &str, repair: Option<Repair>) -> Self {
        let mut launch = self
            .launch
            .clone()
            .unwrap_or_else(|| Launch::of(&self.name));
        launch.number += 1;
        match repair {
            Some(Repair::BiggerMachine) => launch.machine_type = "n2-highmem-8".into(),
            Some(Repair::MendedImage) => {
                launch.image = Some(format!(
                    "gcr.io/shop/{}:fix-{}",
                    launch.pipeline, launch.number
                ))
            }
            None => {}
        }
        let job = Self {
            project: self.project.clone(),
            region: self.region.clone(),
            sdk: self.sdk,
            labels: self.labels.clone(),
            options: self.options.clone(),
            parameters: self.parameters.clone(),
            resource_hints: self.resource_hints.clone(),
            temp_bucket: self.temp_bucket.clone(),
            steps: self.steps.clone(),
            uses_shuffle: self.uses_shuffle,
            vcpus: self.vcpus,
            stages: self.stages,
            stages_done: 0,
            depends_on: self.depends_on.clone(),
            stage_takes: self.stage_takes,
            ..Self::running(id)
        };
        job.launched(launch)
    }

    /// The pipeline's next scheduled run, which is other work: this parameter has another value.
    pub fn next_run(&self, id: &str, parameter: &str, value: &str) -> Self {
        let mut job = self.retry(id, None);
        job.parameters.retain(|(name, _)| name != parameter);
        job.with_parameter(parameter, value)
    }

    /// Whether both jobs, if they finish, write the same output.
    pub fn does_the_work_of(&self, other: &Self) -> bool {
        let (Some(own), Some(its)) = (&self.launch, &other.launch) else {
            return false;
        };
        own.pipeline == its.pipeline
            && self.project == other.project
            && self.parameters == other.parameters
    }

    /// For what a launch makes up, which must be the same on each read.
    pub(crate) fn chance(&self) -> Rng {
        let mix = |seed: u64, byte| seed.wrapping_mul(131).wrapping_add(u64::from(byte));
        Rng::with_seed(self.id.bytes().fold(0, mix))
    }
}

impl Simulator {
    /// Adds a new job, which has yet to start and to get its machines.
    pub fn launch(&mut self, mut job: Job) {
        let is_flex = job
            .launch
            .as_ref()
            .is_some_and(|launch| launch.route == Route::FlexTemplate);
        job.state = if is_flex {
            State::Queued
        } else {
            State::Pending
        };
        job.stages_done = 0;
        let id = job.id.clone();
        self.add(job.aged(TimeDelta::zero()));
        if is_flex {
            self.schedule(&id, TIME_QUEUED, Event::Becomes(State::Pending));
        } else {
            self.schedule(&id, TIME_PENDING, Event::Becomes(State::Running));
        }
    }

    /// The job is PAUSING. A launcher that retries gives it up, and never looks at it again.
    pub(crate) fn tell_launcher(&mut self, index: usize) {
        let job = &mut self.jobs[index];
        let retries = job.launch.as_mut().and_then(|launch| launch.retries.take());
        let Some(retries) = retries.filter(|retries| retries.left > 0) else {
            return;
        };
        let mut retry = job.retry(&format!("{}-r", job.id), retries.repair);
        if let Some(launch) = &mut retry.launch {
            launch.retries = Some(Retries {
                left: retries.left - 1,
                ..retries
            });
        }
        self.plan(retries.after, Happening::Launch(Box::new(retry)));
    }
}
