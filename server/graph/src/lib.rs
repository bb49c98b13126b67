//! The code graph: facts stored per file, and names bound on demand.
//!
//! A [`Language`] lowers each file to [`facts`]. A query makes a [`Binder`], which follows names and
//! types across files as far as the question needs, asking the language's [`Rules`] wherever languages
//! differ. Nothing that spans files outlives the query, so an edit never leaves a stale edge behind.
//!
//! This crate never names a language, never writes a file, and never guesses: what it cannot bind is
//! unknown, with a cause.

mod answer;
mod binder;
pub mod facts;
mod family;
mod findings;
mod graph;
mod handle;
mod language;
mod lowering;
mod query;
mod roles;
mod selector;
mod source_file;
mod sources;
mod store;
mod types;
mod usage;
mod words;

pub use answer::*;
pub use binder::{Binder, Binding, Memo};
pub use facts::Kind;
pub use family::Family;
pub use findings::*;
pub use graph::{Graph, Watcher};
pub use handle::{Declaration, Expression, Handle, Occurrence, Scope};
pub use language::{Conventions, FileRole, Language, Project, Reach, Rules};
pub use lowering::{Depth, Lowering, MAX_NESTING, TokenClass};
pub use query::{Base, BaseChange, Extent, ParameterChange, Roster};
pub use roles::{Ancestors, Exposure, Roles};
pub use selector::Selector;
pub use source_file::{Declarations, Declared, MAX_SOURCE_BYTES, SourceFile};
pub use sources::{Folder, Sources};
pub use store::{Note, Store};
pub use types::{Arguments, Instance, Module, Signature, Type};
pub use words::{caseless_word_offsets, word_offsets};
