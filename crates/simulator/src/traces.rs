//! Error messages in the forms that Dataflow's workers and the service give them.

use crate::Shortage;

pub const FOURTH_FAILURE: &str = "Workflow failed. Causes: S03:ReadOrders/Read+EnrichWithPrices+WriteRows/Write failed., \
    The job failed because a work item has failed 4 times. Look in previous log entries for the cause of each one of \
    the 4 failures. The work item was attempted on these workers: \n  etl-01020304-k7q2-harness-9xw1\n      \
    Root cause: Work item failed.,\n  etl-01020304-k7q2-harness-2hd8\n      Root cause: Work item failed.";

pub const LAUNCH_FAILED: &str =
    "Error occurred in the launcher container: Template launch failed. See console logs.";

pub const WORKERS_STARTED: &str = "Workers have started successfully.";

pub const NO_WORKER_ACTIVITY: &str = "Workflow failed. Causes: The Dataflow job appears to be stuck because no worker \
    activity has been seen in the last 1h. Please check the worker logs in Stackdriver Logging.";

pub const OUT_OF_MEMORY: &str =
    "Error message from worker: java.lang.OutOfMemoryError: Java heap space";

pub const LOST_CONTACT: &str = "Root cause: The worker lost contact with the service.";

/// The warning of a job that stays RUNNING without workers.
pub fn still_short(shortage: Shortage, region: &str) -> String {
    let reason = match shortage {
        Shortage::Stockout => {
            " ZONE_RESOURCE_POOL_EXHAUSTED: The zone does not have enough resources available."
        }
        Shortage::Unexplained => "",
        _ => " QUOTA_EXCEEDED: Quota 'CPUS' exceeded. Limit: 2400.0.",
    };
    format!(
        "Autoscaling: Startup of the worker pool in zone {region}-b reached 0 workers, but the goal was 4 workers. \
         The service will retry.{reason}"
    )
}

pub fn starting_workers(region: &str) -> String {
    format!("Starting 4 workers in {region}...")
}

pub fn shortage(shortage: Shortage, region: &str) -> String {
    let startup = format!(
        "Startup of the worker pool in zone {region}-b failed to bring up any of the desired 4 workers."
    );
    match shortage {
        Shortage::Stockout => {
            format!(
                "{startup} ZONE_RESOURCE_POOL_EXHAUSTED: The zone does not have enough resources available."
            )
        }
        Shortage::Quota => {
            format!("{startup} QUOTA_EXCEEDED: Quota 'CPUS' exceeded. Limit: 2400.0.")
        }
        Shortage::InstanceQuota => {
            format!("{startup} QUOTA_FOR_INSTANCES: Too many instances in {region}.")
        }
        Shortage::InsufficientQuota => format!(
            "Workflow failed. Causes: Project 4711 has insufficient quota(s) to execute this workflow with 4 instances \
             in region {region}. Quota summary (required/available): 4/2 instances, 64/8 CPUs."
        ),
        Shortage::Unexplained => startup,
    }
}

pub fn java_refused(host: &str, work_item: u64) -> String {
    format!(
        "Error message from worker: org.apache.beam.sdk.util.UserCodeException: java.sql.SQLException: Lookup failed in work item {work_item}
\tat org.apache.beam.sdk.util.UserCodeException.wrap(UserCodeException.java:39)
\tat com.example.pricing.EnrichWithPrices$DoFnInvoker.invokeProcessElement(Unknown Source)
Caused by: org.postgresql.util.PSQLException: Connection to {host}:5432 refused. Check the hostname and port.
\tat org.postgresql.core.v3.ConnectionFactoryImpl.openConnectionImpl(ConnectionFactoryImpl.java:346)
\tat com.example.pricing.PriceClient.connect(PriceClient.java:58)
\t... 14 more
Caused by: java.net.ConnectException: Connection refused
\tat java.base/sun.nio.ch.Net.pollConnect(Native Method)
\tat java.base/java.net.Socket.connect(Socket.java:633)
\t... 21 more"
    )
}

/// The reason is in the JSON body, below the first line.
pub fn java_storage_denied(bucket: &str) -> String {
    format!(
        "Error message from worker: java.io.IOException: Unable to match files in bucket {bucket}, prefix in/.
\torg.apache.beam.sdk.extensions.gcp.util.GcsUtil.listObjects(GcsUtil.java:355)
Caused by: com.google.api.client.googleapis.json.GoogleJsonResponseException: 403 Forbidden
GET https://storage.googleapis.com/storage/v1/b/{bucket}/o?maxResults=1024&prefix=in/
{{
  \"code\" : 403,
  \"errors\" : [ {{
    \"domain\" : \"global\",
    \"message\" : \"etl does not have storage.objects.list access to the bucket.\",
    \"reason\" : \"forbidden\"
  }} ],
  \"message\" : \"etl does not have storage.objects.list access to the bucket.\"
}}
\tcom.google.api.client.googleapis.json.GoogleJsonResponseException.from(GoogleJsonResponseException.java:146)"
    )
}

/// Beam raises the last exception again with the step's name, after any that were handled on the way.
fn python(exceptions: &[&str], step: &str) -> String {
    let traceback = |exception: &&str| {
        format!(
            "Traceback (most recent call last):
  File \"apache_beam/runners/common.py\", line 1501, in apache_beam.runners.common.DoFnRunner.process
  File \"/app/shop/steps.py\", line 41, in process
    yield self.convert(row)
{exception}"
        )
    };
    let tracebacks: Vec<String> = exceptions
        .iter()
        .chain(exceptions.last())
        .map(traceback)
        .collect();
    format!(
        "Error message from worker: generic::unknown: {} [while running '{step}-ptransform-42']

passed through:
==>
    dist_proc/dax/workflow/worker/fnapi_service.cc:661",
        tracebacks
            .join("\n\nDuring handling of the above exception, another exception occurred:\n\n")
    )
}

pub fn python_refused(host: &str) -> String {
    let refusal = format!(
        "psycopg2.OperationalError: connection to server at \"{host}\", port 5432 failed: Connection refused"
    );
    python(&[&refusal], "EnrichWithPrices")
}

pub fn python_bad_record(value: &str) -> String {
    python(
        &[&format!(
            "ValueError: could not convert string to float: '{value}'"
        )],
        "ParseInvoice",
    )
}

/// Beam's retry decorator gives up, which leaves a `StopIteration` at the top of the trace.
pub fn python_retries_ran_out(table: &str) -> String {
    let refusal = format!(
        "google.api_core.exceptions.Forbidden: 403 POST https://bigquery.googleapis.com/bigquery/v2/projects/shop/datasets/\
         sales/tables/{table}/insertAll?prettyPrint=false: Exceeded rate limits: too many table update operations for this \
         table. For more information, see https://cloud.google.com/bigquery/docs/troubleshoot-quotas"
    );
    python(
        &["StopIteration", &refusal],
        "WriteMargins/_StreamToBigQuery/StreamInsertRows",
    )
}

pub fn harness_crashed(number: u32) -> String {
    format!(
        "Error message from worker: SDK harness sdk-0-{number} disconnected. This usually means that the process \
         running the pipeline code has crashed."
    )
}

pub fn go_status(host: &str, status: u16) -> String {
    format!(
        "Error message from worker: generic::unknown: process bundle failed for instruction process_bundle-7-21 using plan S02-14 : \
while executing Process for Plan[S02-14]:
2: ParDo[main.geocodeFn] Out:[1]
\tcaused by:
DoFn[UID:2, PID:e5, Name: main.geocodeFn] failed:
GET https://{host}/v2/lookup?id=88231 returned status {status}"
    )
}
