//! The project model: from an import path to a folder, as the go command would find it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_graph::{Folder, Gap, GapKind, Project, Rules, SourceFile, Sources};
use rustc_hash::FxHashMap;

use super::family::OutsideIndex;
use super::manifest::{Location, Manifest, cache_name};
use super::rules::GoRules;
use crate::paths::joined;

pub struct GoProject {
    /// GOROOT/src.
    standard_library: Option<PathBuf>,
    /// The `src` folder of each GOPATH entry.
    gopath: Vec<PathBuf>,
    module_cache: Option<PathBuf>,
    /// The go.mod files in and just above the project, with the go.work files that join them.
    manifests: Vec<Arc<Manifest>>,
    /// The module of each folder that has been asked about.
    modules: Mutex<FxHashMap<OsString, Option<Arc<Manifest>>>>,
    gaps: Vec<Gap>,
    pub outside: OutsideIndex,
    pub importers_beyond_root: OnceLock<Vec<PathBuf>>,
}

impl Project for GoProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(GoRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl GoProject {
    pub fn new(sources: &Sources) -> Self {
        let home = sources.variable("HOME").or(sources.variable("USERPROFILE")).map(Path::new);
        let gopath: Vec<_> = match sources.variable("GOPATH") {
            Some(list) => std::env::split_paths(list).collect(),
            None => home.map(|home| home.join("go")).into_iter().collect(),
        };
        let default_cache = gopath.first().map(|first| first.join("pkg/mod"));
        let mut project = Self {
            standard_library: standard_library(sources),
            gopath: gopath.iter().filter_map(|entry| entry.join("src").canonicalize().ok()).collect(),
            module_cache: sources.variable("GOMODCACHE").map(PathBuf::from).or(default_cache),
            manifests: Vec::new(),
            modules: Mutex::default(),
            gaps: Vec::new(),
            outside: OutsideIndex::default(),
            importers_beyond_root: OnceLock::new(),
        };
        project.read_manifests(sources);
        project
    }

    fn read_manifests(&mut self, sources: &Sources) {
        let inside =
            sources.snapshot().paths().iter().filter(|path| matches!(path.file_name(), "go.mod" | "go.work"));
        for path in inside {
            let manifest = read(sources, &sources.snapshot().root().join(path));
            let (line, fault) = match &manifest {
                None => (None, Some("it cannot be read")),
                Some(read) if read.bad_line.is_some() => (read.bad_line, Some("this line makes no sense")),
                Some(read) => (
                    None,
                    (path.file_name() == "go.mod" && read.module.is_empty()).then_some("it names no module"),
                ),
            };
            if let Some(fault) = fault {
                let message = format!("{fault}, so some imports may not be found");
                self.gaps.push(Gap { kind: GapKind::UnreadableManifest, path: path.clone(), line, message });
            }
            self.manifests.extend(manifest);
        }
        let above =
            |name| sources.root().ancestors().skip(1).find_map(|folder| read(sources, &folder.join(name)));
        self.manifests.extend(["go.mod", "go.work"].into_iter().filter_map(above));
    }

    pub fn has_toolchain(&self) -> bool {
        self.standard_library.is_some()
    }

    pub fn module_of(&self, sources: &Sources, folder: &Path) -> Option<Arc<Manifest>> {
        let modules = || self.modules.lock();
        if let Some(known) = modules().get(folder.as_os_str()) {
            return known.clone();
        }
        let own = read(sources, &folder.join("go.mod")).filter(|manifest| !manifest.module.is_empty());
        let module = own.or_else(|| self.module_of(sources, folder.parent()?));
        modules().insert(folder.into(), module.clone());
        module
    }

    /// The package that files in `from` get for an import path.
    pub fn resolve<'g>(&self, sources: &'g Sources, from: &Path, path: &str) -> Option<&'g Folder> {
        if path.starts_with('.') {
            return sources.folder(&joined(from, path));
        }
        let module = from.is_absolute().then(|| self.module_of(sources, from)).flatten();
        let under = |base: &Path| sources.folder(&joined(base, path));
        let in_module = |module: &Manifest| match module.module.as_str() {
            "std" => under(&module.folder),
            name => sources.folder(&joined(&module.folder, inside(name, path)?)),
        };
        let vendored = || {
            let top = module.as_ref().map_or(sources.root(), |module| &module.folder);
            from.ancestors()
                .take_while(|folder| folder.starts_with(top))
                .find_map(|folder| under(&folder.join("vendor")))
        };
        let near = module.as_deref().and_then(in_module);
        let near = near.or_else(|| under(self.standard_library.as_ref().filter(|_| is_standard(path))?));
        if near.is_some() {
            return near;
        }
        let workspace = module
            .as_ref()
            .and_then(|module| self.manifests.iter().find(|it| it.uses.contains(&module.folder)));
        let siblings =
            workspace.iter().flat_map(|it| &it.uses).filter_map(|folder| self.module_of(sources, folder));
        // Versions are chosen by the project's modules, even for the imports of outside code.
        let own_module = module.as_ref().filter(|_| from.starts_with(sources.root()));
        let choosers = workspace.into_iter().chain(own_module).chain(&self.manifests).chain(&module);

        siblings
            .into_iter()
            .find_map(|sibling| in_module(&sibling))
            .or_else(vendored)
            .or_else(|| choosers.into_iter().find_map(|manifest| self.dependency(sources, manifest, path)))
            .or_else(|| self.manifests.iter().filter(|it| !it.module.is_empty()).find_map(|it| in_module(it)))
            .or_else(|| self.gopath.iter().find_map(|source| under(source)))
            .or_else(|| by_suffix(sources, path).filter(|_| module.is_none()))
    }

    fn dependency<'g>(&self, sources: &'g Sources, manifest: &Manifest, path: &str) -> Option<&'g Folder> {
        manifest.dependencies.iter().find_map(|(name, location)| {
            let rest = inside(name, path)?;
            let folder = match location {
                Location::Folder(folder) => folder.clone(),
                Location::Cached { module, version } => {
                    self.module_cache.as_ref()?.join(cache_name(module, version))
                }
            };
            sources.folder(&joined(&folder, rest))
        })
    }

    /// The segments of the path by which others import a folder.
    pub fn import_path(&self, sources: &Sources, folder: &Path) -> Vec<String> {
        let module = self.module_of(sources, folder);
        let (name, base) =
            module.as_ref().map_or(("", sources.root()), |it| (it.module.as_str(), &it.folder));
        let below = folder.strip_prefix(base).unwrap_or(folder).to_string_lossy();
        let segments = name.split(['/', '.']).chain(below.split(['/', '\\', '.']));
        segments.filter(|segment| !segment.is_empty()).map(str::to_owned).collect()
    }
}

/// Only the standard library may leave the dot out of an import path's first segment.
pub fn is_standard(path: &str) -> bool {
    !path.split(['/', ':']).next().unwrap_or_default().contains('.')
}

fn read(sources: &Sources, path: &Path) -> Option<Arc<Manifest>> {
    Some(Arc::new(Manifest::parse(path.parent()?, sources.manifest(path)?.text())))
}

/// The rest of an import path that lies in this module.
fn inside<'p>(module: &str, path: &'p str) -> Option<&'p str> {
    let rest = path.strip_prefix(module)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Without a go.mod, and outside GOPATH, a project's imports of itself still end in its folders' names.
fn by_suffix<'g>(sources: &'g Sources, path: &str) -> Option<&'g Folder> {
    let own = |below: &str| {
        sources.folder(&joined(sources.root(), below)).filter(|it| it.files().any(SourceFile::is_in_project))
    };
    let shorter = path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|it| !it.is_empty());
    let mut endings = path.contains('/').then_some(path).into_iter().chain(shorter);
    let is_the_root = || sources.root().file_name() == Path::new(path).file_name();
    endings.find_map(own).or_else(|| own("").filter(|_| is_the_root()))
}

/// GOROOT, or else the installation of the `go` on the PATH, which is never run.
fn standard_library(sources: &Sources) -> Option<PathBuf> {
    let program = format!("go{}", std::env::consts::EXE_SUFFIX);
    let installation =
        |folder: PathBuf| Some(folder.join(&program).canonicalize().ok()?.parent()?.parent()?.to_owned());
    let on_path =
        sources.variable("PATH").into_iter().flat_map(std::env::split_paths).filter_map(installation);
    let mut roots = sources.variable("GOROOT").map(PathBuf::from).into_iter().chain(on_path);
    roots.find_map(|root| root.join("src").canonicalize().ok().filter(|source| source.join("fmt").is_dir()))
}
