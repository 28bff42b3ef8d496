//! A job's options, each where its SDK and its launcher put it.

use serde_json::{Map, Value, json};

use crate::{Job, Launch, OptionPlace, Route, Sdk, render::sparse};

const GO_OPTIONS: &str = "beam:option:go_options:v1";
/// Python's display data names this class for every option, the user's too.
const PYTHON_CLASS: &str = "apache_beam.options.pipeline_options.PipelineOptions";
const USERS_CLASS: &str = "com.example.shop.Pipeline$Options";
const SDK: &str = "org.apache.beam.sdk.options.PipelineOptions";
const APPLICATION: &str = "org.apache.beam.sdk.options.ApplicationNameOptions";
const STAGING: &str = "org.apache.beam.sdk.options.FileStagingOptions";
const HINTS: &str = "org.apache.beam.sdk.transforms.resourcehints.ResourceHintsOptions";
const GCP: &str = "org.apache.beam.sdk.extensions.gcp.options.GcpOptions";
const DATAFLOW: &str = "org.apache.beam.runners.dataflow.options.DataflowPipelineOptions";
const WORKERS: &str = "org.apache.beam.runners.dataflow.options.DataflowPipelineWorkerPoolOptions";

struct PipelineOption {
    name: String,
    /// The Java interface that declares it.
    class: &'static str,
    value: Value,
}

/// Gathers options under the names that the job's SDK gives them.
struct Options {
    sdk: Sdk,
    all: Vec<PipelineOption>,
}

impl Options {
    fn add(&mut self, class: &'static str, name: &str, value: impl Into<Value>) {
        self.all.push(PipelineOption {
            name: name.into(),
            class,
            value: value.into(),
        });
    }

    fn add_as(
        &mut self,
        class: &'static str,
        in_java: &str,
        elsewhere: &str,
        value: impl Into<Value>,
    ) {
        let name = if self.sdk == Sdk::Java {
            in_java
        } else {
            elsewhere
        };
        self.add(class, name, value);
    }
}

fn temp_directory(job: &Job) -> String {
    format!("{}/temp/{}", job.bucket(), job.id)
}

fn staging_location(job: &Job) -> String {
    format!("gs://{}/staging/{}", job.bucket(), job.id)
}

fn is_classic(job: &Job) -> bool {
    job.launch
        .as_ref()
        .is_some_and(|launch| launch.route == Route::ClassicTemplate)
}

fn pipeline_options(job: &Job) -> Vec<PipelineOption> {
    let mut options = Options {
        sdk: job.sdk,
        all: Vec::new(),
    };
    options.add(USERS_CLASS, "databasePassword", "simulated-secret");
    options.add_as(SDK, "jobName", "job_name", job.name.as_str());
    options.add_as(
        SDK,
        "tempLocation",
        "temp_location",
        format!("gs://{}", temp_directory(job)),
    );
    options.add_as(
        DATAFLOW,
        "stagingLocation",
        "staging_location",
        staging_location(job),
    );
    for (name, value) in &job.parameters {
        // A classic template was built before its parameters were known.
        options.add(
            USERS_CLASS,
            name,
            (!is_classic(job)).then_some(value.as_str()),
        );
    }
    if !job.resource_hints.is_empty() {
        options.add_as(
            HINTS,
            "resourceHints",
            "resource_hints",
            job.resource_hints.clone(),
        );
    }
    match job.option_place {
        OptionPlace::ServiceOptions | OptionPlace::Experiments => {}
        OptionPlace::CamelCaseArray => {
            options.add(DATAFLOW, "dataflowServiceOptions", job.options.clone())
        }
        OptionPlace::SnakeCaseArray => {
            options.add(DATAFLOW, "dataflow_service_options", job.options.clone())
        }
        OptionPlace::SnakeCaseString => {
            options.add(DATAFLOW, "dataflow_service_options", job.options.join(","))
        }
    }
    if let Some(launch) = &job.launch {
        add_runners_options(&mut options, job, launch);
    }
    options.all
}

/// How the job runs. Some of these differ between any two launches.
fn add_runners_options(options: &mut Options, job: &Job, launch: &Launch) {
    let random = format!("{:08x}", job.chance().u32(..));
    let staging = staging_location(job);
    options.add(GCP, "project", job.project.as_str());
    options.add(DATAFLOW, "region", job.region.as_str());
    options.add(SDK, "runner", "DataflowRunner");
    let machine_type = launch.machine_type.as_str();
    match job.sdk {
        Sdk::Java => {
            options.add(APPLICATION, "appName", launch.pipeline.as_str());
            options.add(WORKERS, "workerMachineType", machine_type);
            options.add(
                GCP,
                "gcpTempLocation",
                format!("gs://{}", temp_directory(job)),
            );
            options.add(
                DATAFLOW,
                "pipelineUrl",
                format!("{staging}/pipeline-{random}.pb"),
            );
            options.add(SDK, "userAgent", "Apache_Beam_SDK_for_Java/2.72.0");
            options.add(
                STAGING,
                "filesToStage",
                vec![format!("/opt/{}.jar", launch.pipeline)],
            );
        }
        Sdk::Python => {
            options.add(WORKERS, "machine_type", machine_type);
            options.add(DATAFLOW, "pipelineUrl", format!("{staging}/pipeline.pb"));
            options.add(SDK, "save_main_session", true);
            if launch.is_by_airflow && launch.route == Route::Sdk {
                options.add(
                    SDK,
                    "requirements_file",
                    format!("/tmp/tmp{random}requirements.txt"),
                );
            }
        }
        Sdk::Go => {
            options.add(WORKERS, "worker_machine_type", machine_type);
            if launch.is_by_airflow {
                options.add(
                    WORKERS,
                    "worker_binary",
                    format!("/tmp/apache-beam-go{random}/worker"),
                );
            }
        }
    }
    let prebuilt = format!("gcr.io/shop/beam_python_prebuilt_sdk:{random}");
    let prebuilds = job.sdk == Sdk::Python && launch.route == Route::Sdk && !launch.is_by_airflow;
    if let Some(image) = launch.image.clone().or(prebuilds.then_some(prebuilt)) {
        options.add_as(WORKERS, "sdkContainerImage", "sdk_container_image", image);
    }
    let template = match launch.route {
        Route::Sdk => return,
        Route::FlexTemplate => format!("{staging}/template_launches/{}/job_object", job.id),
        Route::ClassicTemplate => format!("gs://{}/templates/{}", job.bucket(), launch.pipeline),
    };
    options.add_as(DATAFLOW, "templateLocation", "template_location", template);
}

/// The options that the SDK shows as display data, each with its namespace and its value as text.
fn displayed(job: &Job) -> Vec<(String, &'static str, String)> {
    if job.launch.is_none() || job.sdk == Sdk::Go {
        return Vec::new();
    }
    let display = |option: PipelineOption| {
        let namespace = if job.sdk == Sdk::Java {
            option.class
        } else {
            PYTHON_CLASS
        };
        let text = match option.value {
            Value::Null => return None,
            Value::String(text) => text,
            other => other.to_string(),
        };
        Some((option.name, namespace, text))
    };
    pipeline_options(job)
        .into_iter()
        .filter_map(display)
        .collect()
}

/// For `pipelineDescription`. A classic template's parameters are the entries with no namespace.
pub fn display_data(job: &Job) -> Value {
    let mut entries: Vec<Value> = displayed(job)
        .into_iter()
        .map(|(key, namespace, text)| json!({"key": key, "namespace": namespace, "strValue": text}))
        .collect();
    if is_classic(job) {
        let parameters = job.parameters.iter();
        entries.extend(parameters.map(|(key, text)| json!({"key": key, "strValue": text})));
    }
    entries.into()
}

fn sdk_pipeline_options(job: &Job, experiments: &[String]) -> Value {
    let mut options: Map<String, Value> = pipeline_options(job)
        .into_iter()
        .map(|option| (option.name, option.value))
        .collect();
    if job.sdk == Sdk::Go && job.launch.is_some() {
        let runners = json!({
            "region": job.region,
            "experiments": experiments,
            "pipelineUrl": format!("{}/model", staging_location(job)),
            "tempLocation": format!("gs://{}", temp_directory(job)),
        });
        return json!({"options": runners, GO_OPTIONS: {"options": options}});
    }
    options
        .entry("dataflowServiceOptions")
        .or_insert(Value::Null);
    let display_data: Value = displayed(job)
        .into_iter()
        .map(|(key, namespace, text)| json!({"key": key, "namespace": namespace, "type": "STRING", "value": text}))
        .collect();
    sparse(json!({"options": options, "display_data": display_data}))
}

/// `full` adds what only `JOB_VIEW_DESCRIPTION` and `JOB_VIEW_ALL` have.
pub fn environment(job: &Job, full: bool) -> Value {
    let mode = if job.uses_shuffle {
        "SERVICE_BASED"
    } else {
        "VM_BASED"
    };
    let mut environment = json!({"shuffleMode": (!job.is_streaming).then_some(mode)});
    if full {
        let shuffle = if job.uses_shuffle {
            "auto"
        } else {
            "appliance"
        };
        let mut experiments = vec![format!("shuffle_mode={shuffle}")];
        match job.option_place {
            OptionPlace::ServiceOptions => {
                environment["serviceOptions"] = job.options.clone().into()
            }
            OptionPlace::Experiments => experiments.extend(job.options.clone()),
            _ => {}
        }
        environment["sdkPipelineOptions"] = sdk_pipeline_options(job, &experiments);
        environment["experiments"] = experiments.into();
        environment["tempStoragePrefix"] =
            format!("storage.googleapis.com/{}", temp_directory(job)).into();
    }
    sparse(environment)
}
