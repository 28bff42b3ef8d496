//! Thin wrappers around the web APIs.

pub mod boot;
pub mod clock;
pub mod focus;
pub mod history;
pub mod later;
pub mod network;
pub mod notifications;
pub mod storage;
pub mod tab;
