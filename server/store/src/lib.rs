//! What Purlin keeps in SQLite. It stores bytes and text, and knows nothing of what they mean.
//!
//! The [`Cache`], the [`TextIndex`] and its [`Vectors`] are disposable. Everything in a [`ProjectData`], a
//! [`Notebook`] or the [`Automations`] is the user's: it is migrated, and if it is damaged set aside, never deleted.

mod automations;
mod cache;
mod checkpoints;
mod database;
mod disposable;
mod editors;
mod error;
mod history;
mod notebook;
mod text_index;
mod vectors;
mod word_index;

use std::path::{Path, PathBuf};

pub use automations::{AutomationRow, AutomationRunRow, Automations};
pub use cache::{Cache, Notes, Shelf};
pub use checkpoints::{ChangeRow, CheckpointRow, Checkpoints, ContentId, Version};
pub use database::Claim;
pub use editors::Editors;
pub use error::{Notices, StoreError};
pub use history::{
    AuditRow, ConversationRow, History, JudgedRun, PlanRow, RunRow, Spending, TrialRow, Uses, WorktreeRow,
    now,
};
pub use notebook::{NoteRow, Notebook};
pub use text_index::{ChunkRow, FileRow, Passage, Stored, TextIndex};
pub use vectors::Vectors;
pub use word_index::WordIndex;

/// The folder that holds one project's conversations and checkpoints. It need not exist yet.
#[derive(Clone, Debug)]
pub struct ProjectData {
    folder: PathBuf,
    /// Hears of each database that is set aside.
    pub notices: Notices,
}

impl ProjectData {
    pub fn new(data_folder: &Path, root: &Path) -> Self {
        let project = xxhash_rust::xxh3::xxh3_128(root.as_os_str().as_encoded_bytes());
        Self {
            folder: data_folder.join("projects").join(format!("{project:032x}")),
            notices: Notices::default(),
        }
    }

    /// Where the worktrees of its helpers are.
    pub fn worktrees(&self) -> PathBuf {
        self.join("worktrees")
    }

    fn join(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}
