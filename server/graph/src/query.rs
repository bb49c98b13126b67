//! The questions that the graph answers, a module each. All are methods of [`crate::Graph`], and all block.

mod calls;
mod coverage;
mod find;
mod impact;
mod references;
mod rename;
mod search;
mod symbols;

pub use impact::DEFAULT_IMPACT_DEPTH;
