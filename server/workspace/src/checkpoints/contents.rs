//! The bytes behind a version: in Purlin's store, or for a file that no task changed, perhaps only in git.

use std::cell::OnceCell;
use std::io;

use git2::{ObjectType, Oid};
use purlin_store::{Checkpoints, ContentId, StoreError};
use purlin_text::{RelPath, Root};

use super::manifest::is_link;
use crate::Git;

pub(super) struct Contents<'a> {
    store: &'a Checkpoints,
    root: &'a Root,
    git: OnceCell<Option<Git>>,
}

impl<'a> Contents<'a> {
    pub fn new(store: &'a Checkpoints, root: &'a Root) -> Self {
        Self { store, root, git: OnceCell::new() }
    }

    /// `None` if they are gone, or are not what their id says.
    pub fn get(&self, id: &ContentId) -> Result<Option<Vec<u8>>, StoreError> {
        let from_git = || {
            let git = self.git.get_or_init(|| Git::discover(self.root).ok());
            Some(git.as_ref()?.repository.find_blob(Oid::from_bytes(id).ok()?).ok()?.content().to_vec())
        };
        Ok(self.store.content(id)?.filter(|bytes| id_of(bytes) == *id).or_else(from_git))
    }
}

/// The id that git would give these bytes.
pub(super) fn id_of(bytes: &[u8]) -> ContentId {
    let id = Oid::hash_object(ObjectType::Blob, bytes).ok().and_then(|id| id.as_bytes().try_into().ok());
    // Only bytes that were crafted to collide fail, and `Contents::get` need not tell those apart.
    id.unwrap_or_default()
}

/// A file's bytes, or where a link leads.
pub(super) fn read(root: &Root, path: &RelPath, mode: u32) -> io::Result<Vec<u8>> {
    if is_link(mode) {
        Ok(root.join(path).read_link()?.into_os_string().into_encoded_bytes())
    } else {
        std::fs::read(root.join(path))
    }
}
