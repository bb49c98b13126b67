//! What can go wrong with a database, and what the user is told of it.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {cause}", .file.display())]
pub struct StoreError {
    file: PathBuf,
    cause: Cause,
}

impl StoreError {
    pub(crate) fn new(file: PathBuf, cause: Cause) -> Self {
        Self { file, cause }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("a newer Purlin has written it; upgrade this one")]
    TooNew,
    #[error("it is damaged, and has been set aside as {}. An empty one takes its place", .0.display())]
    SetAside(PathBuf),
    #[error("its latest changes are damaged, and have been set aside as {}. The rest is still there", .0.display())]
    LogUnreadable(PathBuf),
    #[error("it has just been replaced by a new one; try again")]
    Replaced,
}

impl Cause {
    pub fn code(&self) -> Option<ErrorCode> {
        if let Self::Sql(error) = self { error.sqlite_error_code() } else { None }
    }

    pub fn is_damage(&self) -> bool {
        matches!(self.code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
    }

    /// Whether the database may be sound despite this.
    pub fn is_passing(&self) -> bool {
        self.is_busy() || self.code() == Some(ErrorCode::ReadOnly)
    }
}

/// What the user has yet to be told. Its clones share one list.
#[derive(Clone, Debug, Default)]
pub struct Notices(Arc<Mutex<Vec<String>>>);

impl Notices {
    pub fn add(&self, notice: String) {
        self.0.lock().push(notice);
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock())
    }
}
