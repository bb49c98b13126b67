//! The one text that the graph, the tools and the model all read, and the one value that changes it.
//!
//! A [`Snapshot`] lays editor buffers over the disk and hands out immutable [`Document`]s. An [`EditSet`]
//! describes a change against their content hashes. This crate knows no language and no protocol. It never
//! alters a byte outside an edited range, and never saves text that was decoded with loss.

mod alignment;
mod batches;
mod buffer;
mod denied;
mod diff;
mod disk;
mod document;
mod edit;
mod excerpt;
mod path;
mod proposal;
mod snapshot;

pub use alignment::{Alignment, Fate};
pub use batches::batches;
pub use buffer::Buffer;
pub use denied::DeniedPaths;
pub use diff::{edits_between, merge, same_lines, unified_diff};
pub use disk::{ListedFile, MAX_FILE_BYTES, ReadError, Stamp, read_document, staging_path, write_atomically};
pub use document::{ContentHash, Document, Position, Utf16Position};
pub use edit::{Edit, EditError, EditSet, FileChange, Whole};
pub use excerpt::{head, one_line, split_header, tail};
pub use path::{PathError, RelPath, Root};
pub use proposal::{Hunk, Proposal, hunks_of};
pub use snapshot::{FileVersion, Snapshot};
