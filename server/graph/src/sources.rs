//! Every file that a query may open: the project's, installed code outside it, and our stubs.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::sync::FrozenMap;
use purlin_text::{Document, RelPath, Snapshot};
use rayon::prelude::*;

use crate::source_file::{Content, Supply};
use crate::{FileRole, Language, Origin, SourceFile, Store};

/// The source files directly inside one folder, ordered by name.
#[derive(Clone, Debug)]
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
        Some(&self.files[self.position(name)?])
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.file_name().cmp(name)).ok()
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
    folders: BTreeMap<Arc<str>, Arc<Folder>>,
    store: Option<Arc<dyn Store>>,
    outside: Arc<Outside>,
    /// See [`Self::table`].
    tables: Arc<FrozenMap<TypeId, Box<dyn Any + Send + Sync>>>,
}

impl Sources {
    pub(crate) fn new(
        snapshot: Snapshot,
        languages: Vec<Arc<dyn Language>>,
        variables: BTreeMap<String, String>,
        store: Option<Arc<dyn Store>>,
    ) -> Self {
        let paths = snapshot.paths().to_vec();
        let mut sources = Self {
            snapshot,
            languages: languages.into(),
            variables: Arc::new(variables),
            folders: BTreeMap::new(),
            outside: Arc::default(),
            tables: Arc::default(),
            store,
        };
        sources.renew(&paths);
        sources
    }

    /// The same sources on a later snapshot, and whether the project's layout may have changed.
    pub(crate) fn advance(&self, snapshot: Snapshot, changed: &[RelPath]) -> (Self, bool) {
        let has_role = |path: &RelPath, role| self.claim(path.as_str()).is_some_and(|claim| claim.1 == role);
        let manifest_changed = changed.iter().any(|path| has_role(path, FileRole::Manifest));
        let file_came_or_went = changed.iter().any(|path| {
            has_role(path, FileRole::Source) && snapshot.contains(path) != self.snapshot.contains(path)
        });
        let mut next = Self { snapshot, tables: Arc::default(), ..self.clone() };
        if manifest_changed {
            next.outside = Arc::default();
        }
        next.renew(changed);
        (next, manifest_changed || file_came_or_went)
    }

    /// Takes each of `known`, with its facts, for the file that has its path and its text.
    pub(crate) fn adopt(&mut self, known: &[Arc<SourceFile>]) {
        for twin in known {
            let Some(path) = twin.origin().in_project() else { continue };
            if let Some(folder) = self.folders.get_mut(path.directory())
                && let Some(index) = folder.position(path.file_name())
                && !self.snapshot.version(path).is_some_and(|it| it.is_on_disk())
                && folder.files[index].document().hash() == twin.document().hash()
            {
                Arc::make_mut(folder).files[index] = twin.clone();
            }
        }
    }

    /// A hold on a project file that outlasts these sources.
    pub(crate) fn shared(&self, path: &RelPath) -> Option<Arc<SourceFile>> {
        let folder = self.folders.get(path.directory())?;
        Some(folder.files[folder.position(path.file_name())?].clone())
    }

    /// The same sources with none of the project's facts, which go when these are dropped.
    pub(crate) fn unlowered(&self) -> Self {
        let copy = |folder: &Folder| {
            let files = folder.files().map(|file| Arc::new(file.unlowered())).collect();
            Arc::new(Folder { path: folder.path.clone(), files })
        };
        Self {
            folders: self.folders.iter().map(|(key, it)| (key.clone(), copy(it))).collect(),
            ..self.clone()
        }
    }

    /// Replaces, adds or drops the files at `paths`, and shares all others with earlier versions.
    fn renew(&mut self, paths: &[RelPath]) {
        let mut by_folder: BTreeMap<&str, Vec<(&RelPath, usize)>> = BTreeMap::new();
        for path in paths {
            if let Some((language, FileRole::Source)) = self.claim(path.as_str()) {
                by_folder.entry(path.directory()).or_default().push((path, language));
            }
        }
        for (key, renewed) in by_folder {
            let folder: Arc<Path> =
                self.root().components().chain(Path::new(key).components()).collect::<PathBuf>().into();
            let fresh = |&(path, language): &(&RelPath, usize)| {
                let content = Content::new(
                    Supply::Project(path.clone(), self.snapshot.version(path)?),
                    self.store.clone(),
                );
                let (origin, place) =
                    (Origin::Project(path.clone()), (folder.clone(), path.file_name().into()));
                Some(Arc::new(SourceFile::new(origin, place, self.language(language), Arc::new(content))))
            };
            let mut files: Vec<_> = renewed.iter().filter_map(fresh).collect();
            if let Some(earlier) = self.folders.remove(key) {
                let stale: BTreeSet<_> = renewed.iter().map(|(path, _)| path.file_name()).collect();
                files.extend(earlier.files.iter().filter(|file| !stale.contains(file.file_name())).cloned());
            }
            files.sort_by(|a, b| a.file_name().cmp(b.file_name()));
            if !files.is_empty() {
                self.folders.insert(key.into(), Arc::new(Folder { path: folder.to_path_buf(), files }));
            }
        }
    }

    /// A file that is not the project's, if its name is that of a source file.
    fn other_file(&self, origin: Origin, path: &Path, supply: Supply) -> Option<SourceFile> {
        let name = path.file_name()?.to_str()?;
        let (language, FileRole::Source) = self.claim(name)? else { return None };
        let content = Arc::new(Content::new(supply, self.store.clone()));
        Some(SourceFile::new(origin, (path.parent()?.into(), name.into()), self.language(language), content))
    }

    pub(crate) fn claim(&self, path: &str) -> Option<(usize, FileRole)> {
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

    /// A table that all the queries of one snapshot share, such as an index of its headnotes. Threads that
    /// ask at once each make it, since one that waited could be the one that `make` has work for.
    pub fn table<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        let key = TypeId::of::<T>();
        let table = self.tables.get(&key).unwrap_or_else(|| self.tables.insert(key, Box::new(make())));
        table.downcast_ref().expect("a table is kept under its own type")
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
        queue.sort_by_key(|file| std::cmp::Reverse(file.length()));
        queue.into_iter().par_bridge().for_each(|file| {
            file.facts();
        });
        passed
    }

    /// The folder at an absolute path without `..`: the project's, else whatever is on the disk there.
    /// `None` when it holds no source file.
    pub fn folder(&self, path: &Path) -> Option<&Folder> {
        // Comparing texts is several times quicker than comparing paths, and every import comes here.
        let below = path
            .to_str()
            .zip(self.root().to_str())
            .and_then(|(path, root)| path.strip_prefix(root)?.strip_prefix('/'));
        let key =
            below.filter(|it| !it.ends_with('/')).or_else(|| path.strip_prefix(self.root()).ok()?.to_str());
        if let Some(folder) =
            key.and_then(|key| self.folders.get(&*key.replace(std::path::MAIN_SEPARATOR, "/")))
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
            None => Some(Arc::new(Document::from_bytes(fs::read(path).ok()?))),
        }
    }

    /// One of our own partial descriptions of a library. `name` is a path that its language claims.
    pub fn stub(&self, name: &'static str, text: &'static str) -> Option<&SourceFile> {
        let stubs = &self.outside.stubs;
        stubs.get(name).or_else(|| {
            let supply = Supply::Given(Arc::new(Document::new(text)));
            Some(stubs.insert(name, Box::new(self.other_file(Origin::Stub(name), Path::new(name), supply)?)))
        })
    }

    /// An outside file that lies in an archive, under a path of the caller's making. `extract` is
    /// called once, and gives `None` when there is no such file.
    pub fn archived(&self, path: &Path, extract: impl FnOnce() -> Option<Vec<u8>>) -> Option<&SourceFile> {
        let load = || {
            let supply = Supply::Given(Arc::new(Document::from_bytes(extract()?)));
            self.other_file(Origin::Outside(path.to_owned()), path, supply)
        };
        let archived = &self.outside.archived;
        archived.get(path).unwrap_or_else(|| archived.insert(path.to_owned(), Box::new(load()))).as_ref()
    }

    fn list(&self, folder: &Path) -> Folder {
        let source_file = |entry: fs::DirEntry| {
            let path = Some(entry.path()).filter(|_| entry.file_type().is_ok_and(|it| !it.is_dir()))?;
            self.other_file(Origin::Outside(path.clone()), &path, Supply::Outside(path.clone())).map(Arc::new)
        };
        let mut files: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().filter_map(source_file).collect();
        files.sort_by(|a, b| a.file_name().cmp(b.file_name()));
        Folder { path: folder.to_owned(), files }
    }
}
