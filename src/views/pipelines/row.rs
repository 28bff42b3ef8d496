//! One pipeline in the list.

use dataflow_console_core::{
    pipelines::{Cover, Pipeline, PipelineId},
    text,
    wording::{self, Describe},
};
use itertools::Itertools;
use leptos::prelude::*;

use super::chart::RunChart;
use crate::{
    app::use_app,
    model::Screen,
    views::{
        launch_flag::LaunchFlag,
        widgets::{Icon, LONG_NAME, Menu},
    },
};

#[component]
pub fn PipelineRow(id: PipelineId) -> impl IntoView {
    let app = use_app();
    let pipeline = app.select(move |model| {
        model
            .console
            .pipelines()
            .rows
            .iter()
            .find(|row| row.id == id)
            .cloned()
    });
    let Pipeline { name, latest, .. } = pipeline.get_untracked()?;
    let search = format!("pipeline:{name} project:{}", latest.project());
    let href = app.select(move |model| {
        model
            .address
            .of_screen(Screen::Jobs)
            .with(|address| address.jobs.text.clone_from(&search))
            .href()
    });
    let name = text::clip(&name, 200);
    let is_long = name.len() > LONG_NAME;
    let flag_name = format!("Launch flag for {name}");

    Some(view! {
        <td class="job" class:long=is_long>
            <div>
                <a class="name" href=href>
                    {name.clone()}
                </a>
            </div>
            <p class="minor">{format!("{} · {}", latest.project(), latest.region())}</p>
        </td>
        {move || pipeline.get().map(|pipeline| view! { <Figures pipeline /> })}
        <td class="actions">
            <Show when=move || {
                pipeline
                    .read()
                    .as_ref()
                    .is_some_and(|pipeline| {
                        pipeline
                            .protection
                            .value()
                            .is_some_and(|protection| protection.wants_flag())
                    })
            }>
                <Menu name=flag_name.clone() label=|| "Launch flag">
                    <div class="picker">
                        <LaunchFlag launcher=pipeline
                            .get_untracked()
                            .and_then(|pipeline| pipeline.launcher) />
                    </div>
                </Menu>
            </Show>
        </td>
    })
}

#[component]
fn Figures(pipeline: Pipeline) -> impl IntoView {
    let loss = pipeline.loss;
    let cover = pipeline.cover();
    let was_avoidable = loss.pausable_vcpu_hours > 0.0;
    let class = match cover {
        Some(Cover::Unprotected) => "bad",
        Some(Cover::Protected) => "",
        Some(Cover::CannotPause) | None => "quiet",
    };
    let lost = match wording::amount(loss.vcpu_hours) {
        hours if loss.is_complete() => hours,
        _ if loss.vcpu_hours == 0.0 => "not read".into(),
        hours => format!("at least {hours}"),
    };
    let shortages = match loss.shortages {
        0 => String::new(),
        1 if loss.failures == 1 => "ran out of machines".into(),
        count => format!("{count} ran out of machines"),
    };
    let warnings = pipeline
        .weaknesses
        .iter()
        .map(Describe::describe)
        .join(". ");

    view! {
        <td class="chart">
            <RunChart
                runs=pipeline.runs.clone()
                description=wording::runs_in_words(&pipeline.runs)
            />
        </td>
        <td class="usual">{pipeline.usual.map(wording::rough_duration)}</td>
        <td class="cover">
            <p class=class>
                {(cover == Some(Cover::Protected)).then(|| view! { <Icon name="done" /> })}
                {pipeline.protection.describe()}
            </p>
            <p class="minor soon" title=warnings.clone()>
                {warnings.clone()}
            </p>
        </td>
        <td class="failures" class:quiet=loss.failures == 0>
            {loss.failures}
            <span class="narrow-only">" failed"</span>
        </td>
        <td class="lost">
            <p class:quiet=loss.failures == 0 class:strong=was_avoidable>
                {lost}
                <span class="narrow-only">" vCPU h lost"</span>
            </p>
            <p class="minor">{shortages}</p>
        </td>
    }
}
