//! The program as a process, in front of a simulator and a mock of Google's token endpoint.
#![cfg(unix)]

mod check;
mod credentials;
mod fixture;
mod proxy;
mod running;
