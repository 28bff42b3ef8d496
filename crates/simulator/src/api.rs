//! The REST methods: list, aggregated list, get, update, messages and metrics, and the get of a bucket.

use std::{cmp::Reverse, collections::HashMap};

use chrono::{DateTime, TimeDelta};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::{Call, Job, Mask, PausedSort, Response, SendsPausable, Simulator, State, render};

const DEFAULT_PAGE_SIZE: usize = 50;
/// Least important first. The API's numbers for them are in another order.
const IMPORTANCES: [(&str, &str); 5] = [
    ("DEBUG", "1"),
    ("DETAILED", "2"),
    ("BASIC", "5"),
    ("WARNING", "3"),
    ("ERROR", "4"),
];

struct Query(HashMap<String, String>);

impl Query {
    fn get(&self, name: &str) -> Option<&str> {
        self.0
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }
}

impl Simulator {
    /// The answer of a healthy service.
    pub(crate) fn answer(&mut self, call: &Call) -> Result<Value, Response> {
        let (path, query) = call.target.split_once('?').unwrap_or((&call.target, ""));
        let query = Query(
            form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
        );
        let mask = query
            .get("fields")
            .map(|fields| {
                Mask::parse(fields).ok_or_else(|| Response::error(400, "Invalid field selection."))
            })
            .transpose()?;
        let segments: Vec<_> = path
            .split('/')
            .map(|segment| percent_decode_str(segment).decode_utf8_lossy())
            .collect();
        let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
        let mut value = match (call.method.as_str(), segments.as_slice()) {
            ("GET", ["", "storage", "v1", "b", bucket]) => self.get_bucket(bucket)?,
            (_, ["", "v1b3", "projects", project, rest @ ..]) => {
                self.dataflow(call, project, rest, &query)?
            }
            _ => return Err(no_such_method()),
        };
        mask.inspect(|mask| mask.apply(&mut value));
        Ok(value)
    }

    fn dataflow(
        &mut self,
        call: &Call,
        project: &str,
        rest: &[&str],
        query: &Query,
    ) -> Result<Value, Response> {
        self.spend_quota(call.method == "PUT")?;
        let project = &self
            .project_numbers
            .get(project)
            .map_or(project, String::as_str)
            .to_owned();
        Ok(match (call.method.as_str(), rest) {
            ("GET", ["jobs:aggregated"]) => self.list(project, None, query)?,
            ("GET", ["jobs"]) => self.list(project, Some("us-central1"), query)?,
            ("GET", ["locations", region, "jobs"]) => self.list(project, Some(region), query)?,
            (method, ["locations", region, "jobs", id, rest @ ..]) => {
                let job = self.find(project, region, id)?;
                match (method, rest) {
                    ("GET", []) => self.get(job, query)?,
                    ("GET", ["messages"]) => self.messages(job, query)?,
                    ("GET", ["metrics"]) => {
                        render::metrics(job, self.settings.worker_signs, self.now)
                    }
                    ("PUT", []) => self.update(id, &call.body)?,
                    _ => return Err(no_such_method()),
                }
            }
            _ => return Err(no_such_method()),
        })
    }

    fn spend_quota(&mut self, is_update: bool) -> Result<(), Response> {
        let (recent, limit, metric) = match is_update {
            true => (
                &mut self.recent_updates,
                self.settings.updates_per_minute,
                "Job update requests",
            ),
            false => (
                &mut self.recent_reads,
                self.settings.reads_per_minute,
                "Job monitoring requests",
            ),
        };
        recent.drain(..recent.partition_point(|time| self.now - *time >= TimeDelta::minutes(1)));
        if recent.len() >= limit {
            return Err(Response::error(
                429,
                &format!("Quota exceeded for quota metric '{metric}' per minute per user."),
            ));
        }
        recent.push_back(self.now);
        Ok(())
    }

    fn find(&self, project: &str, region: &str, id: &str) -> Result<&Job, Response> {
        let job = self
            .by_id
            .get(id)
            .map(|index| &self.jobs[*index])
            .filter(|job| job.project == project && job.region == region && !job.is_purged);
        let job = job.ok_or_else(|| {
            Response::error(
                404,
                &format!("Information about job {id} could not be found, or you do not have permission to see it."),
            )
        })?;
        if self.settings.failed_regions.contains(&job.region) {
            return Err(Response::error(
                503,
                "The service is currently unavailable.",
            ));
        }
        Ok(job)
    }

    fn list(
        &mut self,
        project: &str,
        region: Option<&str>,
        query: &Query,
    ) -> Result<Value, Response> {
        let sort = self.settings.paused_sort;
        let is_active = |job: &Job| {
            !job.state.has_ended() && (job.state != State::Paused || sort == PausedSort::WithLive)
        };
        if self
            .sorted
            .get(project)
            .is_none_or(|(sorted_by, _)| *sorted_by != sort)
        {
            let mut order: Vec<usize> = (0..self.jobs.len())
                .filter(|index| {
                    self.jobs[*index].project == project && !self.jobs[*index].is_purged
                })
                .collect();
            order.sort_by_cached_key(|index| match &self.jobs[*index] {
                job if is_active(job) => (0, Reverse(job.created)),
                job if job.state == State::Paused && sort == PausedSort::Last => {
                    (2, Reverse(job.created))
                }
                job => (1, Reverse(job.state_time)),
            });
            self.sorted.insert(project.into(), (sort, order));
        }
        let wants_active = match query.get("filter") {
            None | Some("UNKNOWN" | "ALL" | "0" | "1") => None,
            Some("TERMINATED" | "2") => Some(false),
            Some("ACTIVE" | "3") => Some(true),
            Some(other) => {
                return Err(Response::error(
                    400,
                    &format!("Invalid value at 'filter': {other}"),
                ));
            }
        };
        let failed = &self.settings.failed_regions;
        let jobs = self.sorted[project]
            .1
            .iter()
            .map(|index| &self.jobs[*index])
            .filter(|job| {
                region.is_none_or(|region| region == job.region)
                    && !failed.contains(&job.region)
                    && wants_active.is_none_or(|wanted| wanted == is_active(job))
            });
        let with_pausable = self.settings.sends_pausable == SendsPausable::OnGetAndList;
        let mut page = self.page("jobs", jobs, query, |job| {
            render::summary(job, with_pausable)
        })?;
        page["failedLocation"] = failed.iter().map(|name| json!({"name": name})).collect();
        Ok(render::sparse(page))
    }

    /// Tokens are offsets, the least forgiving kind: rows shift under a reader while jobs change.
    fn page<T>(
        &self,
        name: &str,
        items: impl Iterator<Item = T>,
        query: &Query,
        render: impl Fn(T) -> Value,
    ) -> Result<Value, Response> {
        let offset = query.get("pageToken").map_or(Some(0), |token| {
            token
                .strip_prefix("at+/")?
                .strip_suffix("==")?
                .parse::<u32>()
                .ok()
        });
        let offset = offset.ok_or_else(|| Response::error(400, "Invalid page token."))? as usize;
        let size = query
            .get("pageSize")
            .and_then(|size| size.parse().ok())
            .filter(|size| *size > 0);
        let size = size
            .unwrap_or(DEFAULT_PAGE_SIZE)
            .min(self.settings.max_page_size);
        let mut items = items.skip(offset);
        let mut page = json!({});
        page[name] = items.by_ref().take(size).map(render).collect();
        page["nextPageToken"] = items
            .next()
            .map(|_| format!("at+/{}==", offset + size))
            .into();
        Ok(render::sparse(page))
    }

    fn get(&self, job: &Job, query: &Query) -> Result<Value, Response> {
        let full = match query.get("view") {
            None | Some("JOB_VIEW_UNKNOWN" | "JOB_VIEW_SUMMARY" | "0" | "1") => false,
            Some("JOB_VIEW_ALL" | "2") if job.launch_failed => {
                return Err(Response::error(400, "The job's graph is not available."));
            }
            Some("JOB_VIEW_ALL" | "JOB_VIEW_DESCRIPTION" | "2" | "3") => true,
            Some(other) => {
                return Err(Response::error(
                    400,
                    &format!("Invalid value at 'view': {other}"),
                ));
            }
        };
        Ok(render::job(job, &self.settings, full, self.now))
    }

    fn messages(&self, job: &Job, query: &Query) -> Result<Value, Response> {
        let rank = |name: &str| {
            IMPORTANCES.iter().position(|(own, number)| {
                *own == name.trim_start_matches("JOB_MESSAGE_") || *number == name
            })
        };
        let least = query.get("minimumImportance").and_then(rank);
        let start = query
            .get("startTime")
            .map(DateTime::parse_from_rfc3339)
            .transpose();
        let start = start.map_err(|_| Response::error(400, "Invalid value at 'start_time'."))?;
        let messages = job
            .messages
            .iter()
            .filter(|message| {
                self.settings.message_lag.is_zero()
                    || message.time + self.settings.message_lag <= self.now
            })
            .filter(|message| {
                rank(message.importance) >= least && start.is_none_or(|start| message.time >= start)
            });
        self.page("jobMessages", messages, query, |message| {
            render::message(job, message)
        })
    }

    fn update(&mut self, id: &str, body: &str) -> Result<Value, Response> {
        let body: Value = serde_json::from_str(body)
            .map_err(|_| Response::error(400, "Invalid JSON payload received."))?;
        let wanted = &body["requestedState"];
        let wanted = State::ALL
            .into_iter()
            .find(|state| *wanted == state.name() || *wanted == *state as u64);
        let wanted = wanted
            .ok_or_else(|| Response::error(400, "Invalid value at 'job.requested_state'."))?;
        self.take_request(id, wanted, true)
            .map_err(|message| Response::error_with_status(400, "FAILED_PRECONDITION", &message))?;
        // The real service says this even of a streaming job.
        Ok(json!({"type": "JOB_TYPE_BATCH"}))
    }
}

fn no_such_method() -> Response {
    Response::html(404, "<!DOCTYPE html><title>Error 404 (Not Found)</title>")
}
