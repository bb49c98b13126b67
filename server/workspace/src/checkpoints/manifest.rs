//! The project's files at one moment, each with where its content can be found again.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use purlin_store::{Checkpoints, ContentId, StoreError, Version};
use purlin_text::{RelPath, Root, Stamp};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::scan::VERSION_CONTROL_FOLDERS;

const KIND_BITS: u32 = 0o170000;
pub(super) const PLAIN_FILE: u32 = 0o100644;

/// Stored with postcard, which goes by position: a new variant goes last, and a new field needs a new form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Keeping {
    InGit,
    InStore,
    Credential,
    TooLarge,
    OverCap,
    Unreadable,
    SwitchedOff,
}

impl Keeping {
    pub fn why_uncopied(self) -> Option<&'static str> {
        match self {
            Self::InGit | Self::InStore => None,
            Self::Credential => Some("it may hold credentials, so no copy was kept"),
            Self::TooLarge => Some("it is over 16 MiB, so no copy was kept"),
            Self::OverCap => Some("it did not fit in `checkpoints.max_megabytes`"),
            Self::Unreadable => Some("it could not be read"),
            Self::SwitchedOff => Some("no copy was kept"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub fingerprint: u64,
    /// Whether any later write is sure to change the fingerprint.
    pub is_settled: bool,
    /// Git's id for the bytes. A file that was not read has one made from its fingerprint.
    pub content: ContentId,
    pub mode: u32,
    pub keeping: Keeping,
}

impl Entry {
    pub fn unread(stamp: &Stamp, keeping: Keeping) -> Self {
        let fingerprint = fingerprint(stamp);
        Self { fingerprint, is_settled: true, content: padded(fingerprint.into()), mode: stamp.mode, keeping }
    }

    pub fn version(&self) -> Version {
        Version { content: self.content, mode: self.mode }
    }

    pub fn is_copied(&self) -> bool {
        self.keeping.why_uncopied().is_none()
    }

    /// Whether the file that looks like `now` need not be read again.
    pub fn holds_for(&self, now: &Self) -> bool {
        self.is_settled && self.fingerprint == now.fingerprint
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        if self.is_copied() && other.is_copied() {
            self.version() != other.version()
        } else {
            self.fingerprint != other.fingerprint
        }
    }
}

/// Sorted by path.
#[derive(Clone, Debug, Default)]
pub(super) struct Manifest(pub Vec<(RelPath, Entry)>);

impl Manifest {
    pub fn load(store: &Checkpoints, id: &ContentId) -> Result<Option<Self>, StoreError> {
        let Some(bytes) = store.content(id)? else { return Ok(None) };
        let entries = postcard::from_bytes::<Vec<(&str, Entry)>>(&bytes).ok();
        Ok(entries.map(|it| Self(it.into_iter().map(|(path, entry)| (RelPath::new(path), entry)).collect())))
    }

    pub fn to_content(&self) -> (ContentId, Vec<u8>) {
        let entries: Vec<_> = self.0.iter().map(|(path, entry)| (path.as_str(), entry)).collect();
        let bytes = postcard::to_allocvec(&entries).expect("strings and numbers can be written");
        (padded(xxh3_128(&bytes)), bytes)
    }

    pub fn get(&self, path: &RelPath) -> Option<&Entry> {
        self.position(path).ok().map(|index| &self.0[index].1)
    }

    pub fn insert(&mut self, path: RelPath, entry: Entry) {
        match self.position(&path) {
            Ok(index) => self.0[index].1 = entry,
            Err(index) => self.0.insert(index, (path, entry)),
        }
    }

    /// Takes over what `part` says of `paths`, and returns what it said of them itself.
    pub fn exchange(&mut self, paths: &BTreeSet<RelPath>, part: &Self) -> Self {
        let earlier = paths.iter().filter_map(|path| Some((path.clone(), *self.get(path)?))).collect();
        for path in paths {
            match (part.get(path), self.position(path)) {
                (Some(entry), _) => self.insert(path.clone(), *entry),
                (None, Ok(index)) => _ = self.0.remove(index),
                (None, Err(_)) => {}
            }
        }
        Self(earlier)
    }

    fn position(&self, path: &RelPath) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.cmp(path))
    }

    pub fn contents(&self) -> impl Iterator<Item = ContentId> {
        self.0.iter().map(|(_, entry)| entry.content)
    }
}

/// Looks up paths that come in order in a sorted list, in one pass.
pub(super) struct Cursor<'a, Value>(pub &'a [(RelPath, Value)]);

impl<'a, Value> Cursor<'a, Value> {
    pub fn seek(&mut self, path: &RelPath) -> Option<&'a Value> {
        while let Some(((known, value), rest)) = self.0.split_first().filter(|((known, _), _)| known <= path)
        {
            self.0 = rest;
            if known == path {
                return Some(value);
            }
        }
        None
    }
}

pub(super) fn fingerprint(stamp: &Stamp) -> u64 {
    let modified = since_1970(stamp.modified).as_nanos() as u64;
    let (seconds, nanoseconds) = stamp.changed;
    let fields =
        [stamp.length, modified, stamp.inode, seconds as u64, nanoseconds as u64, u64::from(stamp.mode)];
    xxh3_64(fields.map(u64::to_le_bytes).as_flattened())
}

pub(super) fn since_1970(time: Option<SystemTime>) -> Duration {
    time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

pub(super) fn is_link(mode: u32) -> bool {
    mode & KIND_BITS == 0o120000
}

pub(super) fn is_file_or_link(mode: u32) -> bool {
    is_link(mode) || mode & KIND_BITS == PLAIN_FILE & KIND_BITS
}

pub(super) fn padded(hash: u128) -> ContentId {
    let mut id = ContentId::default();
    id[..16].copy_from_slice(&hash.to_le_bytes());
    id
}

/// Why no copy of the file at `path` may be kept, whatever it holds.
pub(super) fn why_uncopied(root: &Root, path: &RelPath) -> Option<&'static str> {
    if path.is_outside() {
        Some("it is outside the project")
    } else if path.as_str().split('/').any(|part| VERSION_CONTROL_FOLDERS.contains(&part)) {
        Some("it belongs to version control")
    } else if is_credential(path) {
        Keeping::Credential.why_uncopied()
    } else {
        root.denies(path).then_some("`paths_deny` covers it")
    }
}

/// Whether the name alone says that a file holds keys or passwords.
pub(super) fn is_credential(path: &RelPath) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        ".envrc", ".git-credentials", ".htpasswd", ".netrc", ".npmrc", ".pgpass", ".pypirc", "credentials",
        "credentials.json", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "kubeconfig", "secrets.json",
        "secrets.toml", "secrets.yaml", "secrets.yml", "service-account.json",
    ];
    const ENDINGS: &[&str] = &["env", "jks", "key", "keystore", "p12", "pem", "pfx", "ppk", "tfstate"];
    const TEMPLATES: &[&str] = &["dist", "example", "sample", "template"];
    let is_among = |word: &str, words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(word));
    let name = path.file_name();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    is_among(name, NAMES)
        || is_among(ending, ENDINGS)
        || (name.get(..5).is_some_and(|start| is_among(start, &[".env."])) && !is_among(ending, TEMPLATES))
        || path.directory().split('/').any(|folder| is_among(folder, &[".aws", ".gnupg", ".ssh"]))
}
