//! Notes that outlast a conversation. One that cites files is checked against them whenever it is read.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::memory::{EarlierText, MemoryAction, Note, Source, SourceState};
use purlin_store::{NoteRow, Notebook, WordIndex};
use purlin_text::{ReadError, RelPath};

use crate::{Query, Workspace, terms_of};

const MAX_TITLE_BYTES: usize = 200;
const MAX_TEXT_BYTES: usize = 16_000;
const MAX_SOURCES: usize = 32;
const STANDING_BYTES: usize = 200;
/// A shorter text, such as "Never.", means nothing without its title.
const SELF_CONTAINED_WORDS: usize = 5;

/// The project's notes and the user's.
#[derive(Clone, Copy)]
pub struct Notes<'a>(&'a Workspace);

/// A note that is fit to be saved.
pub struct Draft {
    row: NoteRow,
    is_global: bool,
}

/// Each cited path with the hash of its content.
type Hashes = BTreeMap<String, String>;

impl Workspace {
    pub fn notes(&self) -> Notes<'_> {
        Notes(self)
    }
}

impl Notes<'_> {
    /// `sources` are read now. Secrets have been taken out of the rest.
    pub fn draft(
        self,
        title: &str,
        text: &str,
        sources: &[String],
        is_global: bool,
    ) -> Result<Draft, Failure> {
        let (title, text) = (title.split_whitespace().collect::<Vec<_>>().join(" "), text.trim().to_owned());
        if title.is_empty() || text.is_empty() {
            return Err(usage("a note needs a title and a text"));
        } else if title.len() > MAX_TITLE_BYTES || text.len() > MAX_TEXT_BYTES || sources.len() > MAX_SOURCES
        {
            return Err(usage(format!(
                "a note has at most {MAX_TITLE_BYTES} bytes of title, {MAX_TEXT_BYTES} of text and {MAX_SOURCES} sources"
            )));
        } else if is_global && !sources.is_empty() {
            return Err(usage("a global note cannot cite files, since other projects do not have them"));
        }
        let mut hashes = Hashes::new();
        for source in sources {
            let real = self.0.root().confine(source).map_err(refused)?;
            // Under the name that was given, so that a link which comes to lead elsewhere is noticed.
            let spelled = RelPath::new(source);
            let path = if self.0.root().confine(spelled.as_str()).is_ok_and(|it| it == real) {
                spelled
            } else {
                real
            };
            hashes.insert(path.to_string(), self.hash(path.as_str()).map_err(refused)?);
        }
        Ok(Draft { row: NoteRow { title, text, sources: encode(&hashes), ..NoteRow::default() }, is_global })
    }

    /// The note that saving `draft` would replace.
    pub fn replaced_by(self, draft: &Draft) -> Result<Option<Note>, Failure> {
        let (key, mut rows) = (draft.row.title.to_lowercase(), self.rows_of(draft.is_global)?.into_iter());
        let old = rows.find(|(old, _)| !old.is_deleted && old.title.to_lowercase() == key);
        Ok(self.checked(old.into_iter()).pop())
    }

    /// Replaces the note of the same title, whose text is kept. Without sources of its own it takes that one's.
    pub fn save(self, draft: Draft, is_by_model: bool) -> Result<Note, Failure> {
        let (old, Draft { mut row, is_global }) = (self.replaced_by(&draft)?, draft);
        if let Some(old) = old.filter(|_| decode(&row.sources).is_empty()) {
            row.sources = self.rehashed(old.sources.into_iter().map(|source| source.path));
        }
        let (book, key) = (self.open(is_global)?, row.title.to_lowercase());
        let id = book.save(&key, &NoteRow { is_by_model, ..row }).map_err(refused)?;
        self.find(&id_of(id, is_global))
    }

    /// The project's first, oldest first.
    pub fn list(self, are_deleted: bool) -> Result<Vec<Note>, Failure> {
        Ok(self.checked(self.rows()?.into_iter().filter(|(row, _)| row.is_deleted == are_deleted)))
    }

    /// What a search gives, and then the short global notes, the latest first. Those are taken for preferences that
    /// bear on every task.
    pub fn for_a_task(self, query: &Query, limit: u32) -> Result<(Vec<Note>, Vec<Note>), Failure> {
        let rows = self.rows()?;
        let stands = |(row, is_global): &&(NoteRow, bool)| {
            *is_global && !row.is_deleted && row.text.len() <= STANDING_BYTES
        };
        let standing = self.checked(rows.iter().rev().filter(stands).cloned());
        Ok((self.best_of(rows, query, limit), standing))
    }

    /// The best first, stale ones too.
    pub fn search(self, query: &Query, limit: u32) -> Result<Vec<Note>, Failure> {
        Ok(self.best_of(self.rows()?, query, limit))
    }

    fn best_of(self, mut rows: Vec<(NoteRow, bool)>, query: &Query, limit: u32) -> Vec<Note> {
        rows.retain(|(row, _)| !row.is_deleted);
        if rows.is_empty() || query.is_empty() {
            return Vec::new();
        }
        let body =
            |row: &NoteRow| decode(&row.sources).keys().chain([&row.text]).map(|it| terms_of(it)).collect();
        let index = WordIndex::of(rows.iter().map(|(row, _)| (terms_of(&row.title), body(row))));
        self.checked(index.best(&query.terms(), limit).into_iter().map(|place| rows[place].clone()))
    }

    /// By its id or its title, with its earlier texts.
    pub fn find(self, key: &str) -> Result<Note, Failure> {
        let (row, is_global) = self.row(key)?;
        let earlier = self.open(is_global)?.earlier(row.id).map_err(refused)?;
        let earlier = earlier.into_iter().map(|(text, time)| EarlierText { text, time }).collect();
        Ok(Note { earlier, ..self.check(row, is_global, &mut HashMap::new()) })
    }

    /// Returns the notes that it has changed.
    pub fn change(self, action: MemoryAction, key: Option<&str>) -> Result<Vec<Note>, Failure> {
        let key = match (action, key) {
            (MemoryAction::Tidy, None) => return self.tidy(false),
            (MemoryAction::Tidy, Some(_)) => return Err(usage("tidying takes no note")),
            (_, key) => key.ok_or_else(|| usage("say which note, by its id or its title"))?,
        };
        let (row, is_global) = self.row(key)?;
        let (book, id) = (self.open(is_global)?, id_of(row.id, is_global));
        match action {
            MemoryAction::Purge => {
                let note = Note {
                    text: String::new(),
                    deleted: true,
                    ..self.check(row.clone(), is_global, &mut HashMap::new())
                };
                return book.purge(row.id).map(|()| vec![note]).map_err(refused);
            }
            MemoryAction::Restore if !row.is_deleted => {
                return Err(refused(format!("note {id} has not been deleted")));
            }
            MemoryAction::Refresh => {
                book.set_sources(row.id, &self.rehashed(decode(&row.sources).into_keys()))
            }
            _ => book.set_deleted(row.id, action == MemoryAction::Delete),
        }
        .map_err(refused)?;
        Ok(vec![self.find(&id)?])
    }

    /// Of notes that say the same, the latest fresh one stays. A project's note never displaces a global one.
    /// A model may tidy only what models have noted about this project.
    pub fn tidy(self, is_by_model: bool) -> Result<Vec<Note>, Failure> {
        let (mut notes, mut said, mut deleted) = (self.list(false)?, HashSet::new(), Vec::new());
        notes.sort_by_key(|note| (!note.global, note.stale, std::cmp::Reverse(note.time)));
        for note in notes {
            let is_orphan = note.stale && note.sources.iter().all(|it| it.state == SourceState::Deleted);
            let words: Vec<_> = note.text.split_whitespace().collect();
            let title = if words.len() < SELF_CONTAINED_WORDS { note.title.as_str() } else { "" };
            let is_repeat = !said.insert(format!("{title}\n{}", words.join(" ")).to_lowercase());
            if (is_orphan || is_repeat) && (!is_by_model || (note.by_model && !note.global)) {
                deleted.extend(self.change(MemoryAction::Delete, Some(&note.id))?);
            }
        }
        Ok(deleted)
    }

    fn file(self, is_global: bool) -> PathBuf {
        if is_global {
            Notebook::of_user(self.0.home().data_folder())
        } else {
            Notebook::of_project(self.0.data())
        }
    }

    fn open(self, is_global: bool) -> Result<Notebook, Failure> {
        Notebook::open(self.file(is_global), &self.0.data().notices).map_err(refused)
    }

    fn rows(self) -> Result<Vec<(NoteRow, bool)>, Failure> {
        Ok([self.rows_of(false)?, self.rows_of(true)?].concat())
    }

    /// Each with whether it is global. Reading makes no notebook.
    fn rows_of(self, is_global: bool) -> Result<Vec<(NoteRow, bool)>, Failure> {
        if !self.file(is_global).exists() {
            return Ok(Vec::new());
        }
        Ok(self.open(is_global)?.notes().map_err(refused)?.into_iter().map(|row| (row, is_global)).collect())
    }

    fn row(self, key: &str) -> Result<(NoteRow, bool), Failure> {
        let (rows, wanted) = (self.rows()?, key.trim().to_lowercase());
        let by_id = rows.iter().find(|(row, is_global)| id_of(row.id, *is_global) == wanted);
        let titled: Vec<_> = rows.iter().filter(|(row, _)| row.title.to_lowercase() == wanted).collect();
        match (by_id, &titled[..]) {
            (Some(found), _) | (None, &[found]) => Ok(found.clone()),
            (None, []) => Err(refused(format!("there is no note `{key}`; `purlin memory` lists them"))),
            (None, [one, other, ..]) => Err(refused(format!(
                "two notes have that title; say {} or {}",
                id_of(one.0.id, one.1),
                id_of(other.0.id, other.1)
            ))),
        }
    }

    fn hash(self, path: &str) -> Result<String, ReadError> {
        Ok(self.0.read(self.0.root(), &RelPath::new(path))?.hash().to_string())
    }

    /// One that cannot be read has an empty hash, so that its return makes the note stale.
    fn rehashed(self, paths: impl Iterator<Item = String>) -> String {
        encode(&paths.map(|path| (path.clone(), self.hash(&path).unwrap_or_default())).collect())
    }

    fn checked(self, rows: impl Iterator<Item = (NoteRow, bool)>) -> Vec<Note> {
        let mut known = HashMap::new();
        rows.map(|(row, is_global)| self.check(row, is_global, &mut known)).collect()
    }

    fn check(
        self,
        row: NoteRow,
        is_global: bool,
        known: &mut HashMap<String, Result<String, ReadError>>,
    ) -> Note {
        let mut stale = false;
        let source = |(path, hash): (String, String)| {
            let state = match known.entry(path.clone()).or_insert_with(|| self.hash(&path)) {
                Ok(now) if *now == hash => SourceState::Fresh,
                Err(ReadError::NotFound(_) | ReadError::NotAFile(_)) => SourceState::Deleted,
                Err(ReadError::Path(_)) => SourceState::Escaped,
                _ => SourceState::Changed,
            };
            stale |= known[&path].as_deref().unwrap_or_default() != hash;
            Source { path, state }
        };
        let sources: Vec<_> = decode(&row.sources).into_iter().map(source).collect();
        Note {
            id: id_of(row.id, is_global),
            title: row.title,
            text: row.text,
            global: is_global,
            by_model: row.is_by_model,
            time: row.saved,
            stale,
            sources,
            deleted: row.is_deleted,
            earlier: Vec::new(),
        }
    }
}

/// "a.go has changed, b.go is gone".
pub fn why_stale(note: &Note) -> String {
    let fault = |Source { path, state }: &Source| match state {
        SourceState::Fresh => None,
        SourceState::Changed => Some(format!("{path} has changed")),
        SourceState::Deleted => Some(format!("{path} is gone")),
        SourceState::Escaped => Some(format!("{path} is now outside the project or denied")),
    };
    note.sources.iter().filter_map(fault).collect::<Vec<_>>().join(", ")
}

fn id_of(row: i64, is_global: bool) -> String {
    format!("{}{row}", if is_global { "g" } else { "" })
}

fn encode(hashes: &Hashes) -> String {
    serde_json::json!(hashes).to_string()
}

fn decode(sources: &str) -> Hashes {
    serde_json::from_str(sources).unwrap_or_default()
}
