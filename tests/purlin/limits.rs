//! Input past a limit is refused, and says so, under a cap on memory. docs/limits.md lists the limits.

mod agent;
mod languages;
mod servers;
mod terminal;
#[cfg(unix)]
mod tools;
