//! Thin wrappers around the web APIs.

pub(crate) mod boot;
pub(crate) mod clock;
pub(crate) mod export;
pub(crate) mod fetch;
pub(crate) mod focus;
pub(crate) mod history;
pub(crate) mod lock;
pub(crate) mod network;
pub(crate) mod notifications;
mod socket;
pub(crate) mod storage;
pub(crate) mod tab;
