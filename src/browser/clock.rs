//! The computer's clock.

use dataflow_console_core::Time;

pub(crate) fn now() -> Time {
    Time::from_timestamp_millis(js_sys::Date::now() as i64).unwrap_or_default()
}
