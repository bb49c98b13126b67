//! The project model: where files of a name are, which module each belongs to, and what it depends on.

use std::path::{Path, PathBuf};

use purlin_graph::{Gap, GapKind, Project, Rules, SourceFile, Sources};
use purlin_text::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archives::Libraries;
use super::manifest::{self, Manifest};
use super::rules::JavaRules;

struct Module {
    folder: PathBuf,
    manifest: Manifest,
}

pub struct JavaProject {
    /// By file name, without `.java`.
    files: FxHashMap<String, Vec<RelPath>>,
    /// The folders with sources, by their last name. Those that only hold other folders have an empty list.
    folders: FxHashMap<String, Vec<PathBuf>>,
    modules: Vec<Module>,
    pub libraries: Libraries,
    gaps: Vec<Gap>,
}

/// How likely a file is to be compiled against another. Greater is nearer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Nearness {
    is_same_source_set: bool,
    is_same_module: bool,
    is_dependency: bool,
    is_main_source_set: bool,
    shared_folders: usize,
}

impl Project for JavaProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(JavaRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl JavaProject {
    pub fn new(sources: &Sources) -> Self {
        let mut files: FxHashMap<String, Vec<RelPath>> = FxHashMap::default();
        let mut folders: FxHashMap<String, Vec<PathBuf>> = FxHashMap::default();
        let (mut modules, mut gaps, mut directories) = (Vec::new(), Vec::new(), FxHashSet::default());
        let snapshot = sources.snapshot();
        for path in snapshot.paths() {
            let folder = || snapshot.root().join(path).parent().map(Path::to_owned).unwrap_or_default();
            if let Some(class) = path.file_name().strip_suffix(".java") {
                files.entry(class.to_owned()).or_default().push(path.clone());
                if directories.insert(path.directory()) {
                    for name in path.directory().split('/') {
                        folders.entry(name.to_owned()).or_default();
                    }
                    let name = folder().file_name().unwrap_or_default().to_string_lossy().into_owned();
                    folders.entry(name).or_default().push(folder());
                }
            } else if let Some(parse) = manifest::parser(path.file_name()) {
                let read =
                    snapshot.read(path).map_err(|error| error.to_string()).and_then(|it| parse(it.text()));
                let manifest = read.unwrap_or_else(|fault| {
                    let message = format!("{fault}, so some libraries may not be found");
                    gaps.push(Gap {
                        kind: GapKind::UnreadableManifest,
                        path: path.clone(),
                        line: None,
                        message,
                    });
                    Manifest::default()
                });
                modules.push(Module { folder: folder(), manifest });
            }
        }
        let libraries = Libraries::new(sources, manifest::libraries(modules.iter().map(|it| &it.manifest)));
        Self { files, folders, modules, libraries, gaps }
    }

    pub fn files_named(&self, class: &str) -> &[RelPath] {
        self.files.get(class).map_or(&[], Vec::as_slice)
    }

    pub fn folders_named(&self, name: &str) -> &[PathBuf] {
        self.folders.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders.contains_key(name)
    }

    pub fn nearness(&self, from: &SourceFile, to: &SourceFile) -> Nearness {
        let (ours, theirs) = (source_root(from), source_root(to));
        let modules = self.module_of(from).zip(self.module_of(to));
        Nearness {
            is_same_source_set: ours == theirs,
            is_same_module: modules.is_some_and(|(ours, theirs)| ours.folder == theirs.folder),
            is_dependency: modules.is_some_and(|(ours, theirs)| self.depends_on(ours, theirs)),
            is_main_source_set: theirs.ends_with("main/java"),
            shared_folders: ours.components().zip(theirs.components()).take_while(|(a, b)| a == b).count(),
        }
    }

    fn module_of(&self, file: &SourceFile) -> Option<&Module> {
        let around = self.modules.iter().filter(|module| file.path().starts_with(&module.folder));
        around.max_by_key(|module| module.folder.as_os_str().len())
    }

    /// Directly or not.
    fn depends_on(&self, user: &Module, used: &Module) -> bool {
        let mut reached = vec![user];
        let mut next = 0;
        while let Some(&module) = reached.get(next) {
            next += 1;
            for other in &self.modules {
                let is_named = |name: &String| match other.manifest.artifact.is_empty() {
                    true => other.folder.ends_with(name),
                    false => other.manifest.artifact == *name,
                };
                let is_used = module.manifest.dependencies.iter().any(|it| is_named(&it.artifact));
                if is_used && reached.iter().all(|it| it.folder != other.folder) {
                    reached.push(other);
                }
            }
        }
        reached.iter().any(|it| it.folder == used.folder)
    }
}

/// The folder that the file's package is counted from.
fn source_root(file: &SourceFile) -> &Path {
    let segments = file.facts().unit.rsplit('.');
    segments.fold(file.folder(), |folder, name| {
        folder.parent().filter(|_| folder.ends_with(name) && !name.is_empty()).unwrap_or(folder)
    })
}
