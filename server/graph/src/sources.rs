//! Every file that a query may open: the project's, installed code outside it, and our stubs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::sync::FrozenMap;
use purlin_text::{Document, RelPath, Snapshot};
use rayon::prelude::*;

use crate::{FileRole, Language, Origin, SourceFile};

/// The source files directly inside one folder, ordered by name.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    files: Vec<Arc<SourceFile>>,
}

impl Folder {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(Arc::as_ref)
    }

    pub fn file(&self, name: &str) -> Option<&SourceFile> {
        let index = self.files.binary_search_by(|file| file.file_name().cmp(name)).ok()?;
        Some(&self.files[index])
    }
}

impl PartialEq for Folder {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Folder {}

impl std::hash::Hash for Folder {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// Installed code is taken to stay as it is until a manifest changes. It only grows, so that its
/// files can be borrowed for as long as the graph.
#[derive(Default)]
struct Outside {
    folders: FrozenMap<PathBuf, Box<Folder>>,
    archived: FrozenMap<PathBuf, Box<Option<SourceFile>>>,
    stubs: FrozenMap<&'static str, Box<SourceFile>>,
}

#[derive(Clone)]
pub struct Sources {
    snapshot: Snapshot,
    languages: Arc<[Arc<dyn Language>]>,
    variables: Arc<BTreeMap<String, String>>,
    /// Keyed by the folder's path from the root; the root's own key is empty.
    folders: BTreeMap<String, Arc<Folder>>,
    outside: Arc<Outside>,
}

impl Sources {
    pub(crate) fn new(
        snapshot: Snapshot,
        languages: Vec<Arc<dyn Language>>,
        variables: BTreeMap<String, String>,
    ) -> Self {
        let paths = snapshot.paths().to_vec();
        let mut sources = Self {
            snapshot,
            languages: languages.into(),
            variables: Arc::new(variables),
            folders: BTreeMap::new(),
            outside: Arc::default(),
        };
        sources.renew(&paths);
        sources
    }

    /// The same sources on a later snapshot, and whether the project's layout may have changed.
    pub(crate) fn advance(&self, snapshot: Snapshot) -> (Self, bool) {
        let changed = snapshot.changes_since(&self.snapshot);
        let has_role = |path: &RelPath, role| self.claim(path.as_str()).is_some_and(|claim| claim.1 == role);
        let manifest_changed = changed.iter().any(|path| has_role(path, FileRole::Manifest));
        let file_came_or_went = changed.iter().any(|path| {
            has_role(path, FileRole::Source) && snapshot.contains(path) != self.snapshot.contains(path)
        });
        let mut next = Self { snapshot, ..self.clone() };
        if manifest_changed {
            next.outside = Arc::default();
        }
        next.renew(&changed);
        (next, manifest_changed || file_came_or_went)
    }

    /// Replaces, adds or drops the files at `paths`, and shares all others with earlier versions.
    fn renew(&mut self, paths: &[RelPath]) {
        let mut by_folder: BTreeMap<&str, (BTreeSet<&str>, Vec<Arc<SourceFile>>)> = BTreeMap::new();
        for path in paths {
            let Some((language, FileRole::Source)) = self.claim(path.as_str()) else { continue };
            let (folder, name) = (path.directory(), path.file_name());
            let (stale, fresh) = by_folder.entry(folder).or_default();
            stale.insert(name);
            if self.snapshot.contains(path) {
                fresh.push(Arc::new(self.project_file_at(path, language)));
            }
        }
        for (key, (stale, mut files)) in by_folder {
            let earlier = self.folders.remove(key);
            let kept = earlier.iter().flat_map(|folder| &folder.files);
            files.extend(kept.filter(|file| !stale.contains(file.file_name())).cloned());
            files.sort_by(|a, b| a.file_name().cmp(b.file_name()));
            if let Some(path) = files.first().map(|file| file.folder().to_owned()) {
                self.folders.insert(key.to_owned(), Arc::new(Folder { path, files }));
            }
        }
    }

    fn project_file_at(&self, path: &RelPath, language: usize) -> SourceFile {
        let (snapshot, unread) = (self.snapshot.clone(), path.clone());
        let read = move || snapshot.read(&unread).map_err(|error| error.to_string());
        SourceFile::new(
            Origin::Project(path.clone()),
            self.snapshot.root().join(path),
            self.language(language),
            read,
        )
    }

    fn claim(&self, path: &str) -> Option<(usize, FileRole)> {
        self.languages.iter().enumerate().find_map(|(index, language)| Some((index, language.role(path)?)))
    }

    fn language(&self, index: usize) -> (usize, Arc<dyn Language>) {
        (index, self.languages[index].clone())
    }

    pub(crate) fn languages(&self) -> &[Arc<dyn Language>] {
        &self.languages
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn root(&self) -> &Path {
        self.snapshot.root().path()
    }

    /// An environment variable that is set and not empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn project_folders(&self) -> impl Iterator<Item = &Folder> {
        self.folders.values().map(Arc::as_ref)
    }

    pub fn project_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.project_folders().flat_map(Folder::files)
    }

    pub fn project_file(&self, path: &RelPath) -> Option<&SourceFile> {
        let (folder, name) = (path.directory(), path.file_name());
        self.folders.get(folder)?.file(name)
    }

    /// The project's files in the same language as `like` that spell `name`, lowered in parallel.
    pub fn files_spelling(&self, name: &str, like: &SourceFile) -> Vec<&SourceFile> {
        let files = self.project_files().filter(|file| file.language_index() == like.language_index());
        Self::lower_where(files, |file| file.spells(name))
    }

    /// Those of `files` that pass `test`, in order, tested and lowered in parallel.
    pub fn lower_where<'g>(
        files: impl IntoIterator<Item = &'g SourceFile>,
        test: impl Fn(&SourceFile) -> bool + Sync,
    ) -> Vec<&'g SourceFile> {
        let files: Vec<_> = files.into_iter().collect();
        let passed: Vec<_> = files.into_par_iter().filter(|file| test(file)).collect();
        // The longest go first, so that no core is left alone with one at the end.
        let mut queue = passed.clone();
        queue.sort_by_key(|file| std::cmp::Reverse(file.text().len()));
        queue.into_iter().par_bridge().for_each(|file| {
            file.facts();
        });
        passed
    }

    /// The folder at an absolute path without `..`: the project's, else whatever is on the disk there.
    /// `None` when it holds no source file.
    pub fn folder(&self, path: &Path) -> Option<&Folder> {
        let key = path.strip_prefix(self.root()).ok().and_then(Path::to_str);
        if let Some(folder) =
            key.and_then(|key| self.folders.get(&key.replace(std::path::MAIN_SEPARATOR, "/")))
        {
            return Some(folder);
        }
        let folders = &self.outside.folders;
        let folder =
            folders.get(path).unwrap_or_else(|| folders.insert(path.to_owned(), Box::new(self.list(path))));
        (!folder.files.is_empty()).then_some(folder)
    }

    /// The source file at an absolute path without `..`.
    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        self.folder(path.parent()?)?.file(path.file_name()?.to_str()?)
    }

    /// The text of a manifest at an absolute path, as the editor has it if it is the project's.
    pub fn manifest(&self, path: &Path) -> Option<Arc<Document>> {
        match path.strip_prefix(self.root()).ok().and_then(Path::to_str) {
            Some(inside) => self.snapshot.read(&RelPath::new(inside)).ok(),
            None => read_outside(path).ok(),
        }
    }

    /// One of our own partial descriptions of a library. `name` is a path that its language claims.
    pub fn stub(&self, name: &'static str, text: &'static str) -> Option<&SourceFile> {
        let stubs = &self.outside.stubs;
        stubs.get(name).or_else(|| {
            let language = self.language(self.claim(name)?.0);
            let read = move || Ok(Arc::new(Document::new(text)));
            Some(
                stubs
                    .insert(name, Box::new(SourceFile::new(Origin::Stub(name), name.into(), language, read))),
            )
        })
    }

    /// An outside file that lies in an archive, under a path of the caller's making. `extract` is
    /// called once, and gives `None` when there is no such file.
    pub fn archived(&self, path: &Path, extract: impl FnOnce() -> Option<Vec<u8>>) -> Option<&SourceFile> {
        let load = || {
            let language = self.language(self.claim(path.file_name()?.to_str()?)?.0);
            let document = Arc::new(Document::from_bytes(extract()?));
            Some(SourceFile::new(Origin::Outside(path.to_owned()), path.to_owned(), language, || {
                Ok(document)
            }))
        };
        let archived = &self.outside.archived;
        archived.get(path).unwrap_or_else(|| archived.insert(path.to_owned(), Box::new(load()))).as_ref()
    }

    fn list(&self, folder: &Path) -> Folder {
        let source_file = |entry: fs::DirEntry| {
            let (language, FileRole::Source) = self.claim(entry.file_name().to_str()?)? else { return None };
            if entry.file_type().ok()?.is_dir() {
                return None;
            }
            let (path, unread) = (entry.path(), entry.path());
            let read = move || read_outside(&unread);
            Some(Arc::new(SourceFile::new(
                Origin::Outside(path.clone()),
                path,
                self.language(language),
                read,
            )))
        };
        let mut files: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().filter_map(source_file).collect();
        files.sort_by(|a, b| a.file_name().cmp(b.file_name()));
        Folder { path: folder.to_owned(), files }
    }
}

fn read_outside(path: &Path) -> Result<Arc<Document>, String> {
    fs::read(path).map(|bytes| Arc::new(Document::from_bytes(bytes))).map_err(|error| error.to_string())
}
