"""Uses the simulator at the given address through Google's client, and prints what it saw."""

import json
import sys
import time

from google.api_core.exceptions import BadRequest
from google.auth.credentials import AnonymousCredentials
from google.cloud import dataflow_v1beta3 as api

REGION = {"project_id": "demo", "location": "europe-west1"}
JOB = {**REGION, "job_id": "j1"}


def connect(client: type):
    rest = client.get_transport_class("rest")
    return client(transport=rest(host=sys.argv[1], url_scheme="http", credentials=AnonymousCredentials()))


jobs = connect(api.JobsV1Beta3Client)


def change(requested: api.JobState, end: api.JobState) -> str:
    jobs.update_job(request={**JOB, "job": {"requested_state": requested}})
    deadline = time.monotonic() + 45
    while (state := jobs.get_job(request=JOB).current_state) != end and time.monotonic() < deadline:
        time.sleep(0.05)
    return state.name


def is_refused(requested: api.JobState) -> bool:
    try:
        jobs.update_job(request={**JOB, "job": {"requested_state": requested}})
    except BadRequest:
        return True
    return False


job = jobs.get_job(request={**JOB, "view": api.JobView.JOB_VIEW_ALL})
errors = connect(api.MessagesV1Beta3Client).list_job_messages(
    request={**JOB, "minimum_importance": api.JobMessageImportance.JOB_MESSAGE_ERROR}
)
metrics = connect(api.MetricsV1Beta3Client).get_job_metrics(request=JOB).metrics
seen = {
    "all": len(list(jobs.aggregated_list_jobs(request={"project_id": "demo"}))),
    "regional": [each.id for each in jobs.list_jobs(request=REGION)],
    "options": list(job.environment.service_options),
    "pausable": job.pausable,
    "errors": len(list(errors)),
    "has_vcpu_time": any(metric.name.name == "TotalVcpuTime" for metric in metrics),
    "paused_is_refused": is_refused(api.JobState.JOB_STATE_PAUSED),
    "states": [
        change(api.JobState.JOB_STATE_PAUSING, api.JobState.JOB_STATE_PAUSED),
        change(api.JobState.JOB_STATE_RUNNING, api.JobState.JOB_STATE_RUNNING),
        change(api.JobState.JOB_STATE_CANCELLED, api.JobState.JOB_STATE_CANCELLED),
    ],
}
print(json.dumps(seen))
