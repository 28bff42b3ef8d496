//! A job, as a row of the list and as a read of the job itself give it.

use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{
    options::{DisplayItem, PipelineOptions, template_parameters},
    parse,
};
use crate::{
    job::{
        Accelerator, BucketName, Details, Directory, JobKey, Kind, PauseOption, Phase, ProjectId,
        Sdk, Stage, State, Summary,
    },
    known::Problem,
    sorting::InOrder,
    text::clip,
    time,
};

/// The longest name that Dataflow accepts.
const MAX_NAME: usize = 1024;
const MAX_LABEL: usize = 200;
const SERVICE_OPTIONS: [&str; 3] = [
    "dataflowServiceOptions",
    "dataflow_service_options",
    "experiments",
];
const TEMP_OPTIONS: [&str; 3] = ["gcpTempLocation", "tempLocation", "temp_location"];
const STAGING_OPTIONS: [&str; 2] = ["stagingLocation", "staging_location"];
const HINT_OPTIONS: [&str; 2] = ["resourceHints", "resource_hints"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Row {
    id: Option<String>,
    pub project_id: Option<String>,
    name: Option<String>,
    r#type: Option<String>,
    location: Option<String>,
    current_state: Option<String>,
    current_state_time: Option<String>,
    create_time: Option<String>,
    start_time: Option<String>,
    job_metadata: Option<JobMetadata>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobMetadata {
    sdk_version: Option<SdkVersion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SdkVersion {
    version_display_name: Option<String>,
}

impl Row {
    pub(crate) fn key(&self, project: &ProjectId) -> Option<JobKey> {
        JobKey::new(
            project,
            self.location.as_deref().unwrap_or_default(),
            self.id.as_deref()?,
        )
    }

    pub(crate) fn is(&self, key: &JobKey) -> bool {
        self.id.as_deref() == Some(key.id())
    }

    pub(crate) fn summary(&self) -> Summary {
        let sdk = self
            .job_metadata
            .as_ref()
            .and_then(|metadata| metadata.sdk_version.as_ref()?.version_display_name.as_ref());
        Summary {
            name: clip(self.name.as_deref().unwrap_or_default(), MAX_NAME).into(),
            kind: self.r#type.as_deref().and_then(Kind::from_api),
            sdk: sdk.and_then(|name| Sdk::from_display_name(name)),
            phase: Phase {
                state: State::from_api(self.current_state.as_deref().unwrap_or_default()),
                since: self.current_state_time.as_deref().and_then(time::parse),
            },
            created: self.create_time.as_deref().and_then(time::parse),
            started: self.start_time.as_deref().and_then(time::parse),
        }
    }
}

/// The fields that no row has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Job {
    requested_state: Option<String>,
    pub pausable: Option<bool>,
    labels: Option<BTreeMap<String, Value>>,
    environment: Option<Environment>,
    stage_states: Option<Vec<StageState>>,
    pipeline_description: Option<PipelineDescription>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Environment {
    service_options: Value,
    experiments: Value,
    shuffle_mode: Option<String>,
    temp_storage_prefix: Option<String>,
    sdk_pipeline_options: Option<PipelineOptions>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct StageState {
    execution_stage_name: Option<String>,
    execution_stage_state: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PipelineDescription {
    execution_pipeline_stage: Option<Vec<StageDescription>>,
    display_data: Option<Vec<DisplayItem>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StageDescription {
    name: Option<String>,
    component_transform: Option<Vec<Transform>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transform {
    user_name: Option<String>,
}

/// An option that may be an array, one string with commas, or null.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let values = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    values
        .iter()
        .filter_map(Value::as_str)
        .flat_map(|text| text.split(','))
        .map(str::trim)
}

fn directories<'a>(
    pipeline: &'a PipelineOptions,
    names: &'a [&str],
) -> impl Iterator<Item = Directory> {
    let addresses = pipeline.named(names).filter_map(Value::as_str);
    addresses
        .filter(|text| text.starts_with("gs://"))
        .filter_map(Directory::parse)
}

fn wall_time(options: &[&str]) -> Option<TimeDelta> {
    let limits = options
        .iter()
        .filter_map(|option| option.strip_prefix("max_workflow_runtime_walltime_seconds="));
    let seconds = limits.filter_map(|seconds| seconds.trim().parse::<u32>().ok());
    Some(TimeDelta::seconds(
        seconds.filter(|seconds| *seconds > 0).min()?.into(),
    ))
}

impl Job {
    pub(crate) fn requested(&self) -> Option<State> {
        self.requested_state.as_deref().map(State::from_api)
    }

    /// `shows_options` says whether an option that is not in the reply is not on the job either.
    pub(crate) fn into_details(self, shows_options: bool, sdk: Option<Sdk>) -> Details {
        let environment = self.environment.unwrap_or_default();
        let pipeline = environment.sdk_pipeline_options.unwrap_or_default();
        let display_data = self
            .pipeline_description
            .and_then(|description| description.display_data)
            .unwrap_or_default();
        let places = [&environment.service_options, &environment.experiments]
            .into_iter()
            .chain(pipeline.named(&SERVICE_OPTIONS));
        let options: Vec<&str> = places.flat_map(strings).collect();
        let shows_options = shows_options
            && (environment.shuffle_mode.is_some() || !options.is_empty() || !pipeline.is_empty());

        let labels = self.labels.into_iter().flatten();
        let labels: BTreeMap<String, String> = labels
            .map(|(key, value)| {
                (
                    clip(&key, MAX_LABEL),
                    clip(value.as_str().unwrap_or_default(), MAX_LABEL),
                )
            })
            .collect();
        let is_classic_template = template_parameters(&display_data).next().is_some();
        let is_template = is_classic_template
            || labels
                .keys()
                .any(|key| key.starts_with("goog-dataflow-provided-template-"))
            || pipeline
                .named(&["templateLocation", "template_location"])
                .any(Value::is_string);
        let reuses_staged_files = sdk == Some(Sdk::Java) || is_classic_template;
        let temp_prefix = environment
            .temp_storage_prefix
            .as_deref()
            .and_then(Directory::parse);
        let staging = directories(&pipeline, &STAGING_OPTIONS).map(|mut directory| {
            directory.may_hold_older_files = reuses_staged_files;
            directory
        });
        let temp = temp_prefix
            .into_iter()
            .chain(directories(&pipeline, &TEMP_OPTIONS));
        let hints = pipeline.named(&HINT_OPTIONS).flat_map(strings);
        let accelerators = options
            .iter()
            .copied()
            .chain(hints)
            .filter_map(Accelerator::from_option);
        Details {
            labels,
            option: match PauseOption::find(options.iter().copied()) {
                PauseOption::Absent if !shows_options => None,
                option => Some(option),
            },
            uses_shuffle: match environment.shuffle_mode.as_deref() {
                Some("SERVICE_BASED") => Some(true),
                Some("VM_BASED") => Some(false),
                _ => shows_options.then(|| !options.contains(&"shuffle_mode=appliance")),
            },
            wall_time: wall_time(&options),
            directories: temp.chain(staging).unique().collect(),
            accelerators: accelerators.unique().in_order_of(Clone::clone),
            is_template,
            launch_options: pipeline.hashed(&display_data),
        }
    }

    /// In order, as the service's changes from read to read.
    pub(crate) fn stages(&self) -> Vec<Stage> {
        let stage = |stage: &StageState| {
            let state = State::from_api(stage.execution_stage_state.as_deref().unwrap_or_default());
            Stage::new(stage.execution_stage_name.as_ref()?, &state)
        };
        self.stage_states
            .iter()
            .flatten()
            .filter_map(stage)
            .in_order_of(Clone::clone)
    }

    /// The user's transforms that were fused into each stage, by the stage's number.
    pub(crate) fn into_stage_steps(self) -> HashMap<u32, String> {
        let stages = self
            .pipeline_description
            .and_then(|description| description.execution_pipeline_stage);
        let describe = |stage: StageDescription| {
            let steps = stage
                .component_transform
                .iter()
                .flatten()
                .filter_map(|step| step.user_name.as_deref());
            let transforms = steps
                .filter_map(|step| step.split('/').next())
                .unique()
                .join(" → ");
            Some((Stage::number_in(&stage.name?)?, clip(&transforms, 300)))
        };
        stages.into_iter().flatten().filter_map(describe).collect()
    }
}

/// The buckets that hold the temp and staged files of the job in this reply.
pub fn buckets_of_job(body: &str) -> Result<Vec<BucketName>, Problem> {
    Ok(parse::<Job>(body)?
        .into_details(true, None)
        .directories
        .into_iter()
        .map(|directory| directory.bucket)
        .collect())
}
