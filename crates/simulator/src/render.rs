//! Jobs, messages and metrics as the API's JSON, which leaves out what is empty or false.

use chrono::SecondsFormat;
use serde_json::{Map, Value, json};

use crate::{Job, Message, OptionPlace, Sdk, State, Time};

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
pub fn job(job: &Job, with_pausable: bool, full: bool, now: Time) -> Value {
    let mut value = summary(job, with_pausable);
    value["labels"] = job.labels.iter().cloned().collect();
    value["requestedState"] = job.requested.map(State::name).into();
    if job.state == State::Queued {
        value["environment"] = json!({"dataset": "bigquery.googleapis.com/cloud_dataflow"});
    } else {
        value["environment"] = environment(job, full);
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
            value["pipelineDescription"] =
                json!({"executionPipelineStage": (1..=job.stages).map(stage).collect::<Value>()});
        }
    }
    sparse(value)
}

fn environment(job: &Job, full: bool) -> Value {
    let mode = if job.uses_shuffle {
        "SERVICE_BASED"
    } else {
        "VM_BASED"
    };
    let mut environment = json!({"shuffleMode": (!job.is_streaming).then_some(mode)});
    if full {
        let temp = format!("{}/temp/{}", job.bucket(), job.id);
        let mut experiments = vec![
            if job.uses_shuffle {
                "shuffle_mode=auto"
            } else {
                "shuffle_mode=appliance"
            }
            .to_owned(),
        ];
        let mut options =
            json!({"databasePassword": "simulated-secret", "dataflowServiceOptions": null});
        let generated = [
            ("jobName", "job_name", job.name.clone()),
            ("tempLocation", "temp_location", format!("gs://{temp}")),
            (
                "stagingLocation",
                "staging_location",
                format!("gs://{}/staging/{}", job.bucket(), job.id),
            ),
        ];
        for (in_java, elsewhere, value) in generated {
            options[if job.sdk == Sdk::Java {
                in_java
            } else {
                elsewhere
            }] = value.into();
        }
        for (name, value) in &job.parameters {
            options[name] = value.as_str().into();
        }
        match job.option_place {
            OptionPlace::ServiceOptions => {
                environment["serviceOptions"] = job.options.clone().into()
            }
            OptionPlace::Experiments => experiments.extend(job.options.clone()),
            OptionPlace::CamelCaseArray => {
                options["dataflowServiceOptions"] = job.options.clone().into()
            }
            OptionPlace::SnakeCaseArray => {
                options["dataflow_service_options"] = job.options.clone().into()
            }
            OptionPlace::SnakeCaseString => {
                options["dataflow_service_options"] = job.options.join(",").into()
            }
        }
        environment["experiments"] = experiments.into();
        environment["tempStoragePrefix"] = format!("storage.googleapis.com/{temp}").into();
        environment["sdkPipelineOptions"] = json!({"options": options});
    }
    sparse(environment)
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

pub fn metrics(job: &Job, now: Time) -> Value {
    let is_running = job.state == State::Running;
    let vcpus = i64::from(job.vcpus);
    let values = [
        ("TotalVcpuTime", json!(job.vcpu_seconds(now))),
        ("TotalMemoryUsage", json!(job.vcpu_seconds(now) * 3840)),
        (
            "CurrentVcpuCount",
            json!(if is_running || job.state == State::Pausing {
                vcpus
            } else {
                0
            }),
        ),
        (
            "BillableShuffleDataProcessed",
            json!(f64::from(job.stages_done * job.vcpus) * 1.25),
        ),
    ];
    let metrics = values.iter().flat_map(|(name, value)| {
        [
            json!({"original_name": name}),
            json!({"original_name": name, "tentative": "true"}),
        ]
        .map(|context| json!({"origin": "dataflow/v1b3", "name": name, "context": context}))
        .map(|name| json!({"name": name, "scalar": value, "updateTime": timestamp(now)}))
    });
    json!({"metricTime": timestamp(now), "metrics": metrics.collect::<Value>()})
}
