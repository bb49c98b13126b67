//! What the graph asks of a cache that outlives the process.

/// The small things that are kept about each file of the project, under its fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// What a search needs in order to pass the file by.
    Glance,
    /// What the index and an answer's coverage say of it.
    Summary,
}

/// It must give back exactly the bytes that it was given under a key, or nothing, and never those that
/// another version of the program gave it.
pub trait Store: Send + Sync {
    fn facts(&self, key: u64) -> Option<Vec<u8>>;
    fn keep_facts(&self, path: &str, key: u64, bytes: Vec<u8>);

    fn note(&self, note: Note, key: u64) -> Option<&[u8]>;
    fn keep_note(&self, note: Note, path: &str, key: u64, bytes: Vec<u8>);

    /// Whether searches should take the time to note the files that they read. A first query is spared that.
    fn is_established(&self) -> bool;
}
