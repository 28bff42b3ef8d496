//! The JSON of replies. Any field may be missing or null, and unknown fields are passed over.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Fault, Problem};
use crate::{
    JobKey, ProjectId, State,
    job::{Details, Kind, PauseOption, Phase, Sdk, Summary},
    json::{Entries, at, elements, string},
    text::clip,
    time,
};

/// The longest name that Dataflow accepts.
const MAX_NAME: usize = 1024;

pub fn parse<'a, T: Deserialize<'a>>(body: &'a str) -> Result<T, Problem> {
    // serde would read `[]` as an object with no fields, which would then mean "no jobs".
    let object = Some(body).filter(|body| body.trim_start().starts_with('{'));
    object.and_then(|body| serde_json::from_str(body).ok()).ok_or_else(|| Fault::Unreadable.into())
}

/// The envelope of every list: of jobs, of messages and of metrics.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<'a> {
    #[serde(borrow, alias = "jobs", alias = "jobMessages", alias = "metrics")]
    items: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    failed_location: Option<&'a RawValue>,
    next_page_token: Option<String>,
}

impl<'a> Page<'a> {
    /// Parses each item alone, so that a malformed one loses no other. Also counts those.
    pub fn items<T: Deserialize<'a>>(&self) -> (Vec<T>, usize) {
        let items = self.items.as_deref().unwrap_or_default();
        let readable: Vec<T> = items.iter().filter_map(|item| parse(item.get()).ok()).collect();
        let unreadable = items.len() - readable.len();
        (readable, unreadable)
    }

    pub fn next_token(&self) -> Option<&str> {
        self.next_page_token.as_deref().filter(|token| !token.is_empty())
    }

    pub fn failed_regions(&self) -> Vec<String> {
        let name = |region| clip(string(at(Some(region), &["name"])).as_deref().unwrap_or("an unnamed region"), 60);
        elements(self.failed_location).into_iter().map(name).collect()
    }
}

/// An option that may be an array, one string with commas, or null.
fn strings(value: Option<&RawValue>) -> Vec<String> {
    let texts = elements(value).into_iter().chain(value).filter_map(|element| string(Some(element)));
    texts.flat_map(|text| text.split(',').map(|part| part.trim().to_owned()).collect::<Vec<_>>()).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job<'a> {
    id: Option<String>,
    name: Option<String>,
    r#type: Option<String>,
    location: Option<String>,
    current_state: Option<String>,
    current_state_time: Option<String>,
    create_time: Option<String>,
    start_time: Option<String>,
    requested_state: Option<String>,
    pub pausable: Option<bool>,
    #[serde(borrow)]
    job_metadata: Option<&'a RawValue>,
    #[serde(borrow)]
    labels: Option<&'a RawValue>,
    #[serde(borrow)]
    environment: Option<&'a RawValue>,
    #[serde(borrow)]
    stage_states: Option<&'a RawValue>,
    #[serde(borrow)]
    pipeline_description: Option<&'a RawValue>,
}

impl Job<'_> {
    pub fn key(&self, project: &ProjectId) -> Option<JobKey> {
        JobKey::new(project, self.location.as_deref().unwrap_or_default(), self.id.as_deref()?)
    }

    pub fn is(&self, key: &JobKey) -> bool {
        self.id.as_deref() == Some(key.id())
    }

    pub fn phase(&self) -> Phase {
        Phase {
            state: State::from_api(self.current_state.as_deref().unwrap_or_default()),
            since: self.current_state_time.as_deref().and_then(time::parse),
        }
    }

    pub fn requested(&self) -> Option<State> {
        self.requested_state.as_deref().map(State::from_api)
    }

    pub fn summary(&self) -> Summary {
        let sdk = string(at(self.job_metadata, &["sdkVersion", "versionDisplayName"]));
        Summary {
            name: clip(self.name.as_deref().unwrap_or_default(), MAX_NAME).into(),
            kind: Kind::ALL.into_iter().find(|kind| Some(kind.api_name()) == self.r#type.as_deref()),
            sdk: sdk.as_deref().and_then(Sdk::from_display_name),
            phase: self.phase(),
            created: self.create_time.as_deref().and_then(time::parse),
            started: self.start_time.as_deref().and_then(time::parse),
        }
    }

    pub fn details(&self, full_view: bool) -> Details {
        let environment = Entries::of(self.environment);
        let pipeline = Entries::of(at(environment.get("sdkPipelineOptions"), &["options"]));

        let places = [
            environment.get("serviceOptions"),
            environment.get("experiments"),
            pipeline.get("dataflowServiceOptions"),
            pipeline.get("dataflow_service_options"),
            pipeline.get("experiments"),
        ];
        let options: Vec<String> = places.into_iter().flat_map(strings).collect();
        let mut accelerators = Vec::new();
        for kind in options.iter().filter_map(|option| accelerator_kind(option)) {
            if !accelerators.contains(&kind) {
                accelerators.push(kind);
            }
        }
        let temp_places =
            [pipeline.get("gcpTempLocation"), pipeline.get("tempLocation"), pipeline.get("temp_location")];
        let temp_prefix = string(environment.get("tempStoragePrefix"));
        let labels = Entries::of(self.labels).0.into_iter();
        Details {
            labels: labels
                .map(|(key, value)| (clip(&key, 200), clip(&string(Some(value)).unwrap_or_default(), 200)))
                .collect(),
            option: full_view.then(|| PauseOption::find(options.iter().map(String::as_str))),
            uses_shuffle: match string(environment.get("shuffleMode")).as_deref() {
                Some("SERVICE_BASED") => Some(true),
                Some("VM_BASED") => Some(false),
                _ => full_view.then(|| !options.iter().any(|option| option == "shuffle_mode=appliance")),
            },
            temp_directory: (temp_places.into_iter().find_map(string))
                .or(temp_prefix.map(|prefix| prefix.replacen("storage.googleapis.com/", "gs://", 1)))
                .map(|directory| clip(&directory, MAX_NAME)),
            accelerators,
            pausable: self.pausable,
            read_in: self.phase(),
        }
    }

    /// Each stage's name and state.
    pub fn stage_states(&self) -> Vec<(String, State)> {
        let stage = |stage| {
            let state = string(at(stage, &["executionStageState"])).unwrap_or_default();
            Some((string(at(stage, &["executionStageName"]))?, State::from_api(&state)))
        };
        elements(self.stage_states).into_iter().map(Some).filter_map(stage).collect()
    }

    /// Each stage's name, and the names of the steps that were fused into it.
    pub fn stage_steps(&self) -> Vec<(String, Vec<String>)> {
        let stage = |stage| {
            let steps = elements(at(stage, &["componentTransform"]));
            let steps = steps.into_iter().filter_map(|step| string(at(Some(step), &["userName"])));
            Some((string(at(stage, &["name"]))?, steps.collect()))
        };
        elements(at(self.pipeline_description, &["executionPipelineStage"]))
            .into_iter()
            .map(Some)
            .filter_map(stage)
            .collect()
    }
}

/// "nvidia-l4" from `worker_accelerator=type:nvidia-l4;count:1`.
fn accelerator_kind(option: &str) -> Option<String> {
    let settings = option.strip_prefix("worker_accelerator=")?;
    settings.split(';').find_map(|setting| setting.strip_prefix("type:")).map(|kind| clip(kind, 60))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: Option<String>,
    pub time: Option<String>,
    pub message_text: Option<String>,
    pub message_importance: Option<String>,
}

#[derive(Deserialize)]
pub struct Metric<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    #[serde(borrow)]
    scalar: Option<&'a RawValue>,
}

impl Metric<'_> {
    /// The name, whether the value is tentative, and the value, for a metric of the service itself.
    pub fn read(&self) -> Option<(String, bool, f64)> {
        let name = Entries::of(self.name);
        if string(name.get("origin")).is_some_and(|origin| origin == "user") {
            return None;
        }
        let tentative = string(at(name.get("context"), &["tentative"])).is_some_and(|text| text == "true");
        // 64-bit integers come as strings.
        let value = serde_json::from_str(self.scalar?.get().trim_matches('"')).ok()?;
        Some((string(name.get("name"))?, tentative, value))
    }
}
