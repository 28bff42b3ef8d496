//! Every field, enum value and parameter in use is in the API's discovery document.

use std::collections::BTreeSet;

use chrono::{TimeDelta, Utc};
use dataflow_console_core::{
    Action, Console,
    api::{PARAMETERS, Reply},
    inspect::Importance,
    job::{Kind, STATES},
    list::Address,
};
use dataflow_simulator::{Call, Mask, SendsPausable, Simulator, State, scenario};
use serde_json::Value;

use crate::{output_of, python};

struct Discovery(Value);

impl Discovery {
    async fn load() -> Self {
        let mut command = python();
        command.args([
            "-c",
            "from googleapiclient.discovery_cache import get_static_doc; print(get_static_doc('dataflow', 'v1b3'))",
        ]);
        Self(serde_json::from_str(&output_of(command).await).unwrap())
    }

    fn method(&self, call: &Call) -> &Value {
        fn find<'a>(resource: &'a Value, fits: &dyn Fn(&Value) -> bool) -> Option<&'a Value> {
            let members = |key: &str| resource[key].as_object().into_iter().flat_map(|members| members.values());
            members("methods")
                .find(|method| fits(method))
                .or_else(|| members("resources").find_map(|resource| find(resource, fits)))
        }
        let path: Vec<&str> = call.target.split('?').next().unwrap().split('/').skip(1).collect();
        let fits = |method: &Value| {
            let template: Vec<&str> = method["flatPath"].as_str().unwrap().split('/').collect();
            let is_same = |(wanted, actual): (&&str, &&str)| {
                wanted == actual || (wanted.starts_with('{') && wanted.ends_with('}'))
            };
            method["httpMethod"] == call.method
                && template.len() == path.len()
                && template.iter().zip(&path).all(is_same)
        };
        find(&self.0, &fits).unwrap_or_else(|| panic!("the API has no method {} {}", call.method, call.target))
    }

    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        schema["$ref"].as_str().map_or(schema, |name| &self.0["schemas"][name])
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
            (_, "any") | (Value::Bool(_), "boolean") | (Value::Number(_), "integer" | "number") => {}
            (Value::Object(members), "object") => {
                members.iter().for_each(|(name, value)| self.check(value, self.member(schema, name)))
            }
            (Value::Array(items), "array") => items.iter().for_each(|item| self.check(item, &schema["items"])),
            (Value::String(_), "string") => assert!(
                schema["enum"].as_array().is_none_or(|values| values.contains(value)),
                "{value} is not in the enum"
            ),
            (_, expected) => panic!("{value} is no {expected}"),
        }
    }

    fn values(&self, schema: &str, field: &str) -> BTreeSet<String> {
        serde_json::from_value(self.0["schemas"][schema]["properties"][field]["enum"].clone()).unwrap()
    }
}

/// Drives the core through the demo's list, each live job's page and each action, and gives every call that it made.
fn calls_of_a_tour(service: &mut Simulator) -> Vec<Call> {
    let mut console = Console::new(service.now(), 1);
    let pages: Vec<String> =
        service.jobs().filter(|job| !job.state.has_ended()).map(|job| format!("job={}", job.key())).collect();
    for (index, page) in pages.iter().enumerate() {
        console.show(&Address::parse(&format!("project={}&{page}", scenario::DEMO_PROJECTS.join(","))));
        let live: Vec<_> = console.jobs().live_with_ids().map(|(id, _)| id).skip(index).take(2).collect();
        console.propose(Action::ALL[index % 4], &live);
        console.confirm("2", None);
        for _ in 0..12 {
            service.advance(TimeDelta::seconds(1));
            for request in console.poll(service.now()) {
                let method = if request.body.is_some() { "PUT" } else { "GET" };
                let response =
                    service.handle(Call::new(method, &format!("/{}", request.url), &request.body.unwrap_or_default()));
                console.handle(
                    service.now(),
                    request.id,
                    Reply::Http { status: response.status, date: None, retry_after: None, body: response.body },
                );
            }
        }
    }
    service.calls.drain(..).map(|(call, _)| call).collect()
}

#[tokio::test]
async fn every_call_of_the_console_and_every_reply_of_the_simulator_fits_the_description() {
    let (discovery, mut service) = (Discovery::load().await, scenario::demo(Utc::now()));
    service.settings.max_page_size = 40;
    service.settings.sends_pausable = SendsPausable::OnGetAndList;
    service.settings.failed_regions.push("me-west1".into());
    let (mut parameters, mut methods) = (BTreeSet::new(), BTreeSet::new());
    for call in calls_of_a_tour(&mut service) {
        let method = discovery.method(&call);
        methods.insert(method["id"].to_string());
        let (path, query) = call.target.split_once('?').unwrap_or((&call.target, ""));
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            let parameter = method["parameters"]
                .get(&*name)
                .or(discovery.0["parameters"].get(&*name))
                .unwrap_or_else(|| panic!("no parameter {name}"));
            discovery.check(
                &if parameter["type"] == "string" { value.as_ref().into() } else { value.parse::<Value>().unwrap() },
                parameter,
            );
            for field in if name == "fields" { Mask::parse(&value).unwrap().paths() } else { Vec::new() } {
                field.split('/').fold(&method["response"], |schema, name| discovery.member(schema, name));
            }
            parameters.insert(name.into_owned());
        }
        if !call.body.is_empty() {
            discovery.check(&call.body.parse().unwrap(), &method["request"]);
        }
        // Without the console's mask, so that all that the simulator can say is checked.
        let whole = service.handle(Call { target: format!("{path}?view=JOB_VIEW_ALL"), ..call.clone() });
        if whole.status == 200 {
            discovery.check(&whole.body.parse().unwrap(), &method["response"]);
        }
    }
    assert_eq!(parameters, PARAMETERS.map(String::from).into(), "the proxies allow exactly the parameters in use");
    assert_eq!(methods.len(), 5, "{methods:?}");
}

#[tokio::test]
async fn the_console_and_the_simulator_know_exactly_the_documented_states() {
    let discovery = Discovery::load().await;
    assert_eq!(discovery.values("Job", "currentState"), STATES.iter().map(|(_, name, _)| name.to_string()).collect());
    assert_eq!(discovery.values("Job", "currentState"), State::ALL.map(State::name).into());
    assert!(Kind::ALL.iter().all(|kind| discovery.values("Job", "type").contains(kind.api_name())));
    assert!(
        Importance::ALL
            .iter()
            .all(|level| discovery.values("JobMessage", "messageImportance").contains(level.api_name()))
    );
}
