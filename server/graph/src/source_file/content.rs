//! A file's text, and the small things known about it. These stay when its facts are dropped, and a
//! [`Store`] keeps them from one run to the next.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use purlin_text::{Document, FileVersion, RelPath};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::facts::{Kind, Name};
use crate::words::WordFilter;
use crate::{Note, Store};

pub(crate) const UTF16_ADVICE: &str = "it is UTF-16; save it as UTF-8";

pub(crate) enum Supply {
    Project(RelPath, FileVersion),
    Outside(PathBuf),
    Given(Arc<Document>),
}

/// What an answer's coverage and the index say of a file.
#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    pub lines: u32,
    pub symbols: usize,
    pub skip_reason: Option<String>,
    /// The line of the first syntax error.
    pub broken_at: Option<u32>,
    /// Each import's specifier and line.
    pub imports: Vec<(Name, u32)>,
}

/// As much of a symbol as it takes to offer it by name.
#[derive(Debug)]
pub struct Declared {
    /// Qualified by its owners.
    pub name: Box<str>,
    pub kind: Kind,
    pub line: u32,
    pub column: u32,
}

/// What is learned from a file's text without parsing it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Glance<'a> {
    words: &'a [u8],
    /// See [`crate::Language::headnotes`]. One to a line.
    pub headnotes: &'a str,
}

impl Glance<'_> {
    pub fn may_spell(self, name: &str) -> bool {
        WordFilter(self.words).may_hold(name)
    }
}

pub(crate) struct Content {
    supply: Supply,
    pub(super) store: Option<Arc<dyn Store>>,
    document: OnceLock<Result<Arc<Document>, String>>,
    /// The stored glance, once it has been looked for, and else the one that was taken.
    recalled: OnceLock<Option<OwnedGlance>>,
    taken: OnceLock<OwnedGlance>,
    /// For a file of which no glance has been taken.
    pub(super) headnotes: OnceLock<Box<str>>,
    summary: OnceLock<Summary>,
    pub(super) declared: OnceLock<Box<[Declared]>>,
}

type OwnedGlance = (Box<[u8]>, Box<str>);

impl Content {
    pub fn new(supply: Supply, store: Option<Arc<dyn Store>>) -> Self {
        let (document, recalled, taken, headnotes, summary, declared) = Default::default();
        Self { supply, store, document, recalled, taken, headnotes, summary, declared }
    }

    pub(super) fn document(&self) -> &Result<Arc<Document>, String> {
        let read = || match &self.supply {
            Supply::Project(_, version) => version.read().map_err(|error| error.to_string()),
            Supply::Outside(path) => fs::read(path)
                .map(|bytes| Arc::new(Document::from_bytes(bytes)))
                .map_err(|error| error.to_string()),
            Supply::Given(document) => Ok(document.clone()),
        };
        // These must not pass for files that were read: no search finds a name in the first, and in the
        // second a comment would run to the end of the file.
        self.document.get_or_init(|| match read()? {
            document if document.is_utf16() => Err(UTF16_ADVICE.to_owned()),
            document if !document.text().contains('\n') && document.text().contains('\r') => {
                Err("its lines end in CR alone; save it with LF or CRLF".to_owned())
            }
            document => Ok(document),
        })
    }

    /// Whether reading it has been tried, and failed.
    pub(super) fn is_unreadable(&self) -> bool {
        self.document.get().is_some_and(Result::is_err)
    }

    pub(super) fn length(&self) -> usize {
        match &self.supply {
            Supply::Project(_, version) => version.length() as usize,
            _ => self.document().as_ref().map_or(0, |document| document.text().len()),
        }
    }

    /// Whether it is a text that no later run will see again: a buffer, or a trial of some edits.
    pub(super) fn is_passing(&self) -> bool {
        matches!(&self.supply, Supply::Project(_, version) if !version.is_on_disk())
    }

    /// The glance, if one has been taken in this run or an earlier one.
    pub(super) fn glance(&self) -> Option<Glance<'_>> {
        let recall = || {
            let Glance { words, headnotes } = postcard::from_bytes(self.note(Note::Glance)?).ok()?;
            Some((words.into(), headnotes.into()))
        };
        let (words, headnotes) = self.recalled.get_or_init(recall).as_ref().or(self.taken.get())?;
        Some(Glance { words, headnotes })
    }

    /// `read` gives the text whose words are to be remembered, and the headnotes.
    pub(super) fn take_glance(&self, read: impl FnOnce(&str) -> (Cow<'_, str>, String)) {
        if self.glance().is_none()
            && matches!(self.supply, Supply::Project(..))
            && let Ok(document) = self.document()
        {
            self.taken.get_or_init(|| {
                let (text, headnotes) = read(document.text());
                let words = WordFilter::bytes_for(&text);
                self.keep_note(Note::Glance, &Glance { words: &words, headnotes: &headnotes });
                (words.into(), headnotes.into())
            });
        }
    }

    pub(super) fn has_summary(&self) -> bool {
        self.summary.get().is_some()
    }

    /// A stored summary is looked for only if `recalls`, since the first look loads them all.
    pub(super) fn summary(&self, recalls: bool, make: impl FnOnce() -> Summary) -> &Summary {
        self.summary.get_or_init(|| {
            if !recalls {
                return make();
            }
            self.recall(Note::Summary).unwrap_or_else(|| {
                let summary = make();
                self.keep_note(Note::Summary, &summary);
                summary
            })
        })
    }

    /// Stores a summary that was made in passing.
    pub(super) fn settle_summary(&self) {
        if let Some(summary) = self.summary.get().filter(|_| self.note(Note::Summary).is_none()) {
            self.keep_note(Note::Summary, summary);
        }
    }

    fn recall<T: DeserializeOwned>(&self, note: Note) -> Option<T> {
        postcard::from_bytes(self.note(note)?).ok()
    }

    fn note(&self, note: Note) -> Option<&[u8]> {
        let Supply::Project(_, version) = &self.supply else { return None };
        self.store.as_ref()?.note(note, version.fingerprint()?)
    }

    fn keep_note(&self, note: Note, value: &impl Serialize) {
        if let (Some(store), Supply::Project(path, version)) = (&self.store, &self.supply)
            && let Some(key) = version.fingerprint().filter(|_| !self.is_unreadable())
            && let Ok(bytes) = postcard::to_allocvec(value)
        {
            store.keep_note(note, path.as_str(), key, bytes);
        }
    }
}
