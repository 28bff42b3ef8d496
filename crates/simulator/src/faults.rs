//! Ways for a call to go wrong.

use chrono::TimeDelta;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{Call, Response, Simulator};

#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    /// This reply is given, and the call has no effect.
    Reply(Response),
    /// The call has its effect, but this reply is given.
    ReplyAfterEffect(Response),
    /// No effect and no reply.
    Hang,
    /// The reply is made at once and arrives this much later, perhaps after newer ones.
    Late(TimeDelta),
    CutOff,
    LoopingToken,
    MalformedRow,
}

#[derive(Debug, Clone)]
pub struct Rule {
    /// Matches a call whose method, a space and its target contain this.
    pub pattern: String,
    pub fault: Fault,
    pub times: usize,
}

impl Simulator {
    pub fn fail_always(&mut self, pattern: &str, fault: Fault) {
        self.fail(usize::MAX, pattern, fault);
    }

    pub fn fail(&mut self, times: usize, pattern: &str, fault: Fault) {
        self.rules.push(Rule {
            pattern: pattern.into(),
            fault,
            times,
        });
    }

    pub fn handle(&mut self, mut call: Call) -> Response {
        let line = format!("{} {}", call.method, call.target);
        let rule = self
            .rules
            .iter_mut()
            .find(|rule| rule.times > 0 && line.contains(&rule.pattern));
        let fault = rule.map(|rule| {
            rule.times -= 1;
            rule.fault.clone()
        });
        let mut response = match fault {
            Some(Fault::Reply(response)) => response,
            Some(Fault::Hang) => Response {
                delay: None,
                ..Response::error(503, "")
            },
            fault => spoil(self.answer(&call), fault),
        };
        let mut rng = Rng::with_seed(self.latency_seed);
        response.delay = response
            .delay
            .map(|delay| delay + self.settings.latency.of(&call.target, &mut rng));
        self.latency_seed = rng.u64(..);
        if self.settings.keeps_calls {
            call.time = self.now;
            call.delay = response.delay;
            self.calls.push((call, response.status));
        }
        response.with_header(
            "date",
            &self.now.format("%a, %d %b %Y %H:%M:%S GMT").to_string(),
        )
    }
}

fn spoil(mut answer: Result<Value, Response>, fault: Option<Fault>) -> Response {
    match (&mut answer, &fault) {
        (Ok(value), Some(Fault::LoopingToken)) => value["nextPageToken"] = "at+/0==".into(),
        (Ok(Value::Object(members)), Some(Fault::MalformedRow)) => {
            let rows = members
                .values_mut()
                .filter_map(Value::as_array_mut)
                .next_back();
            rows.into_iter()
                .for_each(|rows| rows.insert(0, json!({"id": ["not", "text"], "currentState": 7})));
        }
        _ => {}
    }
    let mut response = answer.map_or_else(|error| error, |value| Response::json(200, value));
    match fault {
        Some(Fault::ReplyAfterEffect(other)) => return other,
        Some(Fault::Late(delay)) => response.delay = Some(delay),
        Some(Fault::CutOff) => response
            .body
            .truncate(response.body.floor_char_boundary(response.body.len() / 2)),
        _ => {}
    }
    response
}
