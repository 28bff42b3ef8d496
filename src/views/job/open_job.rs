//! The job whose page is open.

use dataflow_console_core::JobReport;
use leptos::prelude::*;

use crate::{app::use_app, model::Model};

/// The part of it that a view shows.
pub fn select<T>(part: impl Fn(&Model, JobReport) -> T + Send + Sync + 'static) -> Memo<T>
where
    T: Default + PartialEq + Send + Sync + 'static,
{
    use_app().select(move |model| {
        model
            .open_job()
            .map(|job| part(model, job))
            .unwrap_or_default()
    })
}
