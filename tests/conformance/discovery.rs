//! Every field, enum value and parameter in use is in the API's discovery document.

use std::{collections::BTreeSet, process::Command};

use chrono::{TimeDelta, Utc};
use dataflow_console_core::{
    Action, Console, JobKey, ProjectId,
    api::{Method, PARAMETERS, Reply},
    cause::Importance,
    console::{Conditions, Focus, Options, Proposal, Screen},
    read::{Connections, Coverage, Pace},
    run::Role,
};
use dataflow_simulator::{Call, Mask, SendsPausable, Simulator, State, scenario};
use harness::{output_of, root};
use serde_json::Value;
use strum::IntoEnumIterator;

struct Discovery(Value);

impl Discovery {
    async fn load(api: &str, version: &str) -> Self {
        let code = "import sys, googleapiclient.discovery_cache as cache; print(cache.get_static_doc(*sys.argv[1:]))";
        let mut python = Command::new(root().join(".tools/python/bin/python"));
        python.args(["-c", code, api, version]);
        Self(output_of(python).await.parse().unwrap())
    }

    fn method(&self, call: &Call) -> &Value {
        fn find<'a>(resource: &'a Value, fits: &dyn Fn(&Value) -> bool) -> Option<&'a Value> {
            let members = |key: &str| {
                resource[key]
                    .as_object()
                    .into_iter()
                    .flat_map(|members| members.values())
            };
            members("methods")
                .find(|method| fits(method))
                .or_else(|| members("resources").find_map(|resource| find(resource, fits)))
        }
        let path = call.target[1..]
            .strip_prefix(self.0["servicePath"].as_str().unwrap())
            .unwrap();
        let path: Vec<&str> = path.split('?').next().unwrap().split('/').collect();
        let fits = |method: &Value| {
            let template: Vec<&str> = method["path"].as_str().unwrap().split('/').collect();
            let is_same = |(wanted, actual): (&&str, &&str)| {
                wanted == actual || (wanted.starts_with('{') && wanted.ends_with('}'))
            };
            method["httpMethod"] == call.method
                && template.len() == path.len()
                && template.iter().zip(&path).all(is_same)
        };
        find(&self.0, &fits)
            .unwrap_or_else(|| panic!("the API has no method {} {}", call.method, call.target))
    }

    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        schema["$ref"]
            .as_str()
            .map_or(schema, |name| &self.0["schemas"][name])
    }

    fn member<'a>(&'a self, schema: &'a Value, name: &str) -> &'a Value {
        let schema = self.resolve(self.resolve(schema).get("items").unwrap_or(schema));
        schema["properties"]
            .get(name)
            .or(schema.get("additionalProperties"))
            .unwrap_or_else(|| panic!("{} has no field {name}", schema["id"]))
    }

    fn check(&self, value: &Value, schema: &Value) {
        let schema = self.resolve(schema);
        match (value, schema["type"].as_str().unwrap()) {
            (_, "any") | (Value::Bool(_), "boolean") | (Value::Number(_), "integer" | "number") => {
            }
            (Value::Object(members), "object") => members
                .iter()
                .for_each(|(name, value)| self.check(value, self.member(schema, name))),
            (Value::Array(items), "array") => items
                .iter()
                .for_each(|item| self.check(item, &schema["items"])),
            (Value::String(_), "string") => assert!(
                schema["enum"]
                    .as_array()
                    .is_none_or(|values| values.contains(value)),
                "{value} is not in the enum"
            ),
            (_, expected) => panic!("{value} is no {expected}"),
        }
    }

    fn values(&self, schema: &str, field: &str) -> BTreeSet<String> {
        serde_json::from_value(self.0["schemas"][schema]["properties"][field]["enum"].clone())
            .unwrap()
    }
}

/// Drives the core through the demo's list, each live job's page and each action, and gives every call that it made.
fn calls_of_a_tour(service: &mut Simulator) -> Vec<Call> {
    let options = Options {
        is_read_only: false,
        coverage: Coverage::AllJobs,
        has_alerts: false,
        conditions: Conditions {
            pace: Pace::Foreground,
            connections: Connections::MANY,
            role: Role::Sender,
        },
        seed: 1,
    };
    let mut console = Console::new(options, service.now());
    let projects = ProjectId::parse_list(&scenario::DEMO_PROJECTS.join(",")).unwrap();
    let live: Vec<JobKey> = service
        .jobs()
        .filter(|job| !job.state.has_ended())
        .map(|job| job.key().parse().unwrap())
        .collect();
    for ((index, job), action) in live.iter().enumerate().zip(Action::iter().cycle()) {
        console.look_at(Focus {
            projects: projects.clone(),
            screen: Screen::Job(job.clone()),
        });
        let jobs = live.iter().skip(index).take(2).cloned().collect();
        console.propose(Proposal::Jobs(action, jobs));
        for _ in 0..12 {
            service.advance(TimeDelta::seconds(1));
            for request in console.poll(service.now()) {
                let target = format!("/{}", request.call.target);
                let response = service.handle(match &request.call.method {
                    Method::Get => Call::new("GET", &target, ""),
                    Method::Put(body) => Call::new("PUT", &target, body),
                });
                let reply = Reply::Http {
                    status: response.status,
                    date: None,
                    retry_after: None,
                    body: response.body,
                };
                console.handle(service.now(), request.id, reply);
            }
            console.confirm("2");
        }
    }
    service.calls.drain(..).map(|(call, _)| call).collect()
}

#[tokio::test]
async fn every_call_of_the_console_and_every_reply_of_the_simulator_fits_the_description() {
    let dataflow = Discovery::load("dataflow", "v1b3").await;
    let storage = Discovery::load("storage", "v1").await;
    let mut service = scenario::demo(Utc::now());
    service.settings.max_page_size = 40;
    service.settings.sends_pausable = SendsPausable::OnGetAndList;
    service.settings.failed_regions.push("me-west1".into());
    let mut parameters = BTreeSet::new();
    let mut methods = BTreeSet::new();
    for call in calls_of_a_tour(&mut service) {
        let discovery = if call.target.starts_with("/storage/") {
            &storage
        } else {
            &dataflow
        };
        let method = discovery.method(&call);
        methods.insert(method["id"].to_string());
        let (path, query) = call.target.split_once('?').unwrap_or((&call.target, ""));
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let parameter = method["parameters"]
                .get(&*name)
                .or(discovery.0["parameters"].get(&*name))
                .unwrap_or_else(|| panic!("no parameter {name}"));
            discovery.check(
                &if parameter["type"] == "string" {
                    value.as_ref().into()
                } else {
                    value.parse::<Value>().unwrap()
                },
                parameter,
            );
            for field in if name == "fields" {
                Mask::parse(&value).unwrap().paths()
            } else {
                Vec::new()
            } {
                field.split('/').fold(&method["response"], |schema, name| {
                    discovery.member(schema, name)
                });
            }
            parameters.insert(name.into_owned());
        }
        if !call.body.is_empty() {
            discovery.check(&call.body.parse().unwrap(), &method["request"]);
        }
        // Without the console's mask, so that all that the simulator can say is checked.
        let whole = service.handle(Call {
            target: format!("{path}?view=JOB_VIEW_ALL"),
            ..call.clone()
        });
        if whole.status == 200 {
            discovery.check(&whole.body.parse().unwrap(), &method["response"]);
        }
    }
    assert_eq!(
        parameters,
        PARAMETERS.map(String::from).into(),
        "the proxies allow exactly the parameters in use"
    );
    assert_eq!(methods.len(), 6, "{methods:?}");
}

#[tokio::test]
async fn the_console_and_the_simulator_know_every_documented_state() {
    let discovery = Discovery::load("dataflow", "v1b3").await;
    for name in discovery.values("Job", "currentState") {
        let state = dataflow_console_core::State::from_api(&name);
        assert!(
            !matches!(state, dataflow_console_core::State::Other(_)),
            "{name}"
        );
        assert_eq!(state.api_name(), name);
    }
    assert_eq!(
        discovery.values("Job", "currentState"),
        State::ALL.map(State::name).into()
    );
    assert!(Importance::iter().all(|level| {
        discovery
            .values("JobMessage", "messageImportance")
            .contains(level.api_name())
    }));
}
