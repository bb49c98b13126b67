//! The questions that the graph answers, a module each. All are methods of [`crate::Graph`], and all block.

mod calls;
mod context;
mod coverage;
mod dead_code;
mod find;
mod impact;
mod implementers;
mod new_tests;
mod overview;
mod references;
mod related;
mod rename;
mod roster;
mod search;
mod signature;
mod symbols;
mod test_gaps;
mod verify;

pub use roster::Roster;
pub use signature::ParameterChange;
pub use symbols::Extent;
pub use verify::{Base, BaseChange};
