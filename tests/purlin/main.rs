//! Tests of the real `purlin` binary. They are one target, with a module per subject, so that it links once.

// Clippy exempts only the bodies of test functions, and here everything is test code.
#![allow(clippy::unwrap_used)]
#![cfg_attr(not(unix), allow(dead_code, unused_imports, reason = "the tests that run commands are for Unix"))]

#[cfg(unix)]
mod agent;
mod commands;
mod direct;
mod faults;
mod harness;
mod limits;
mod lsp;
mod manual;
mod models;
mod sandbox;
mod scripted_model;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod tool_user;
