//! Turns a duration into the flag that launches a job with `pause_on_failure`.

use dataflow_console_core::job::Sdk;
use leptos::prelude::*;

use super::{
    reactive::dynamic,
    widgets::{paragraph, select, snippet},
};

pub fn launch_form(sdk: Sdk) -> AnyView {
    let (chosen, duration) = (RwSignal::new(sdk as usize), RwSignal::new(String::new()));
    let flag = dynamic(move || match Sdk::ALL[chosen.get()].launch_flag(&duration.read()) {
        Ok(flag) => snippet("the launch flag", flag),
        Err(explanation) => paragraph("mistake", explanation),
    });
    view! {
        <div class="fields">
            {select("SDK", &Sdk::ALL.map(Sdk::label), sdk as usize, Box::new(move |index| chosen.set(index)))}
            <label>
                "May stay paused for"
                <input placeholder="7d" size="8" on:input=move |event| duration.set(event_target_value(&event)) />
            </label>
        </div>
        <div role="status">{flag}</div>
    }
    .into_any()
}
