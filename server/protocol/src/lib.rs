//! What travels between Purlin's server and its clients: the `purlin/*` methods, their parameters,
//! reports, errors and events.
//!
//! This crate holds no logic and depends on no other part of Purlin, so that a client built on it
//! can do nothing that an editor cannot.

pub mod actions;
pub mod approval;
pub mod capabilities;
pub mod checkpoints;
pub mod commands;
pub mod context;
pub mod conversations;
pub mod delegation;
pub mod doctor;
pub mod failure;
pub mod files;
pub mod findings;
pub mod git;
pub mod graph;
pub mod memory;
pub mod methods;
pub mod models;
pub mod params;
pub mod plan;
pub mod run;
pub mod runtime;
pub mod search;

pub use lsp_types;
