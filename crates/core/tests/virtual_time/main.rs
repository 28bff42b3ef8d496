//! The core against the simulator, with no sockets and no waiting.
#![cfg(not(target_family = "wasm"))]

mod actions;
mod alerts;
mod bulk;

mod causes;
mod deadlines;
mod fairness;
mod faults;
mod floors;
mod gradual;
mod inspection;
mod limits;
mod listing;
mod parsers;
mod pipelines;
mod refresh;
mod relaunches;
mod resuming;
mod storage;
mod tabs;
mod traces;
mod world;
