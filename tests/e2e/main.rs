//! End-to-end tests: the real binary, real sockets and real pixels. They assert on what happens, never on how
//! fast, so a busy machine only makes them slower.

#![cfg(target_os = "linux")]

mod action_log;
mod bench;
mod browser;
mod capture;
mod completions;
mod errors;
mod experiments;
mod hosts;
mod limits;
mod menu;
mod rampage;
mod reference;
mod roles;
mod sound;
mod stage;
mod window;
