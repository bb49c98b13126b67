//! What Purlin keeps in SQLite. It stores bytes, and knows nothing of what they mean.

mod cache;

pub use cache::{Cache, Notes, Shelf};
