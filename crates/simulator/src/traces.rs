//! Error messages in the forms that Dataflow's workers and the service give them.

use crate::Shortage;

pub const FOURTH_FAILURE: &str = "Workflow failed. Causes: S03:ReadOrders+EnrichWithPrices+WriteRows failed., \
    The job failed because a work item has failed 4 times. Look in previous log entries for the cause of each one.";

pub fn starting_workers(region: &str) -> String {
    format!("Starting 4 workers in {region}...")
}

pub fn shortage(shortage: Shortage, region: &str) -> String {
    let reason = match shortage {
        Shortage::Stockout => "ZONE_RESOURCE_POOL_EXHAUSTED: The zone does not have enough resources available.",
        Shortage::Quota => "QUOTA_EXCEEDED: Quota 'CPUS' exceeded. Limit: 2400.0.",
    };
    format!("Startup of the worker pool in zone {region}-b failed to bring up any of the desired 4 workers. {reason}")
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

pub fn python_bad_record(value: &str) -> String {
    let exception = format!("ValueError: could not convert string to float: '{value}'");
    format!(
        "Error message from worker: generic::unknown: Traceback (most recent call last):
  File \"/app/invoices/parse.py\", line 41, in process
    total = float(row[\"total\"])
{exception}

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File \"apache_beam/runners/common.py\", line 1501, in apache_beam.runners.common.DoFnRunner.process
{exception} [while running 'ParseInvoice-ptransform-42']

passed through:
==>
    dist_proc/dax/workflow/worker/fnapi_service.cc:661"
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
