//! The program as a process, in front of a simulator and a mock of Google's token endpoint.
#![cfg(unix)]

mod acting;
mod check;
mod credentials;
mod files;
mod fixture;
mod iap;
mod proxy;
mod record;
mod resuming;
mod running;
mod socket;
mod streams;
mod watching;
