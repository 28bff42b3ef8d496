//! Jobs, messages and metrics as the API's JSON, which leaves out what is empty or false.

use chrono::SecondsFormat;
use serde_json::{Map, Value, json};

use crate::{
    Job, Message, Sdk, SendsPausable, Settings, State, Time, VcpuCount, WorkerSigns, options,
};

const STEPS: [&str; 8] = [
    "ReadOrders",
    "ParseRecords",
    "EnrichWithPrices",
    "GroupByCustomer",
    "ComputeTotals",
    "Deduplicate",
    "FormatRows",
    "WriteRows",
];

fn timestamp(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// An object without its null and empty members.
pub fn sparse(mut object: Value) -> Value {
    if let Value::Object(members) = &mut object {
        members.retain(|_, value| {
            !(value.is_null()
                || value.as_array().is_some_and(Vec::is_empty)
                || value.as_object().is_some_and(Map::is_empty))
        });
    }
    object
}

pub fn summary(job: &Job, with_pausable: bool) -> Value {
    let sdk = match job.sdk {
        Sdk::Java => "Apache Beam SDK for Java",
        Sdk::Python => "Apache Beam Python 3.12 SDK",
        Sdk::Go => "Apache Beam SDK for Go",
    };
    let kind = if job.is_streaming {
        "JOB_TYPE_STREAMING"
    } else {
        "JOB_TYPE_BATCH"
    };
    // A queued Flex Template job has not been built yet.
    let is_built = job.state != State::Queued;
    let sdk =
        json!({"version": "2.72.0", "versionDisplayName": sdk, "sdkSupportStatus": "SUPPORTED"});
    sparse(json!({
        "id": job.id,
        "projectId": job.project,
        "name": job.name,
        "type": is_built.then_some(kind),
        "location": job.region,
        "currentState": job.state.name(),
        "currentStateTime": timestamp(job.state_time),
        "createTime": timestamp(job.created),
        "startTime": timestamp(job.created),
        "jobMetadata": is_built.then(|| json!({"sdkVersion": sdk})),
        "pausable": (with_pausable && job.state == State::Running && job.passes_limits()).then_some(true),
    }))
}

/// `full` adds what only `JOB_VIEW_DESCRIPTION` and `JOB_VIEW_ALL` have.
pub fn job(job: &Job, settings: &Settings, full: bool, now: Time) -> Value {
    let with_pausable = match settings.sends_pausable {
        SendsPausable::Never => false,
        SendsPausable::InFullViews => full,
        SendsPausable::OnGet | SendsPausable::OnGetAndList => true,
    };
    let requested = match job.requested {
        Some(state) => settings.shows_requested_state.then_some(state),
        None if settings.clears_requested_state => None,
        None => job.last_requested,
    };
    let mut value = summary(job, with_pausable);
    value["labels"] = job.labels.iter().cloned().collect();
    value["requestedState"] = requested.map(State::name).into();
    if job.state == State::Queued {
        value["environment"] = json!({"dataset": "bigquery.googleapis.com/cloud_dataflow"});
    } else {
        value["environment"] = options::environment(job, full);
        value["stageStates"] = stage_states(job, now);
        if full {
            let stage = |number: u32| {
                let index = number as usize - 1;
                let step = job
                    .steps
                    .iter()
                    .cycle()
                    .nth(index)
                    .map_or(STEPS[index % STEPS.len()], String::as_str);
                json!({"id": format!("S{number:02}"), "name": format!("F{number}"), "componentTransform": [{"userName": step}]})
            };
            value["pipelineDescription"] = sparse(json!({
                "executionPipelineStage": (1..=job.stages).map(stage).collect::<Value>(),
                "displayData": options::display_data(job),
            }));
        }
    }
    sparse(value)
}

fn stage_states(job: &Job, now: Time) -> Value {
    let work = (1..=job.stages).map(|number| {
        let state = match number.checked_sub(job.stages_done + 1) {
            None => State::Done,
            Some(0) if job.state == State::Failed => State::Failed,
            Some(0) if job.state == State::Paused => State::Stopped,
            Some(0) => State::Running,
            Some(_) if job.is_streaming => State::Running,
            Some(_) => State::Pending,
        };
        (format!("F{number}"), state)
    });
    let scaffolding = [
        ("failure64".to_owned(), State::Pending),
        ("GroupByCustomer-open-shuffle9".to_owned(), State::Done),
    ];
    let mut stages: Vec<Value> = work
        .chain(scaffolding)
        .map(|(name, state)| json!({"executionStageName": name, "executionStageState": state.name()}))
        .collect();
    // The real order changes from read to read.
    fastrand::Rng::with_seed(now.timestamp() as u64).shuffle(&mut stages);
    stages.into()
}

pub fn message(job: &Job, message: &Message) -> Value {
    json!({
        // Real ids are not unique either.
        "id": format!("{}:{}", job.id, message.time.timestamp()),
        "time": timestamp(message.time),
        "messageText": message.text,
        "messageImportance": format!("JOB_MESSAGE_{}", message.importance),
    })
}

pub fn metrics(job: &Job, signs: WorkerSigns, now: Time) -> Value {
    let vcpu_seconds = match job.workers_since {
        Some(since) if job.was_resumed && !signs.vcpu_time_grows => job.vcpu_seconds(since),
        _ => job.vcpu_seconds(now),
    };
    let has_machines = job.has_workers() || (job.state == State::Pausing && job.holds_machines);
    let vcpu_count = match signs.vcpu_count {
        VcpuCount::Current if has_machines => Some(job.vcpus),
        VcpuCount::Current => Some(0),
        VcpuCount::Stale => Some(job.vcpus),
        VcpuCount::Missing => None,
    };
    let values = [
        ("TotalVcpuTime", json!(vcpu_seconds)),
        ("TotalMemoryUsage", json!(vcpu_seconds * 3840)),
        ("CurrentVcpuCount", json!(vcpu_count)),
        (
            "BillableShuffleDataProcessed",
            json!(f64::from(job.stages_done * job.vcpus) * 1.25),
        ),
    ];
    let metrics = values
        .iter()
        .filter(|(_, value)| !value.is_null())
        .flat_map(|(name, value)| {
            [
                json!({"original_name": name}),
                json!({"original_name": name, "tentative": "true"}),
            ]
            .map(|context| json!({"origin": "dataflow/v1b3", "name": name, "context": context}))
            .map(|name| json!({"name": name, "scalar": value, "updateTime": timestamp(now)}))
        });
    json!({"metricTime": timestamp(now), "metrics": metrics.collect::<Value>()})
}
