//! The core against the simulator, with no sockets and no waiting.
#![cfg(not(target_family = "wasm"))]

mod actions;
mod alerts;
mod bulk;
mod causes;
mod chaos;
mod deadlines;
mod faults;
mod inspection;
mod limits;
mod listing;
mod parsers;
mod refresh;
mod storage;
mod takeover;
mod world;
