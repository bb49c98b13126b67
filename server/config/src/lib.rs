//! What Purlin knows of its surroundings: environment variables and the user's folders.
//!
//! The binary reads these once and hands them down, so that a test can give each run a world of its own.
//! This crate never writes to the disk.

mod environment;
mod home;

pub use environment::Environment;
pub use home::{Home, HomeError};
