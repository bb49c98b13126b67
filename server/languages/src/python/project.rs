//! The project model: the folders that imports are searched in. No interpreter is run to find them.

use std::fs;
use std::path::{Path, PathBuf};

use purlin_graph::{Gap, GapKind, Project, Rules, Sources};
use rustc_hash::FxHashSet;

use super::manifest;
use super::rules::PythonRules;
use crate::paths::{entries, joined};

pub struct PythonProject {
    /// The project's own import roots.
    pub roots: Vec<PathBuf>,
    pub standard_library: Option<PathBuf>,
    /// PYTHONPATH, site-packages, and what its `.pth` files add.
    pub installed: Vec<PathBuf>,
    /// Every project folder with Python somewhere below it.
    pub folders: FxHashSet<PathBuf>,
    gaps: Vec<Gap>,
}

impl Project for PythonProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(PythonRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl PythonProject {
    pub fn new(sources: &Sources) -> Self {
        let root = sources.root();
        let named = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(|name| sources.variable(name).map(PathBuf::from));
        let [active, conda] = named;
        let candidates = [active, Some(root.join(".venv")), Some(root.join("venv")), conda];
        let environment = candidates.into_iter().flatten().find(|it| site_packages(it).is_some());
        let library = standard_library(sources, environment.as_deref());
        let site = match &environment {
            Some(environment) => site_packages(environment),
            None => library.as_ref().map(|library| library.join("site-packages")),
        };
        let python_path = sources.variable("PYTHONPATH").into_iter().flat_map(std::env::split_paths);
        let installed = python_path.map(|it| root.join(it)).chain(site.into_iter().flat_map(with_additions));

        let files = sources
            .project_files()
            .filter(|it| it.path().extension().is_some_and(|it| it == "py" || it == "pyi"));
        let mut project = Self {
            roots: vec![root.to_owned(), root.join("src")],
            standard_library: library,
            installed: installed.filter_map(|folder| folder.canonicalize().ok()).collect(),
            folders: files.flat_map(|file| file.folder().ancestors()).map(Path::to_owned).collect(),
            gaps: Vec::new(),
        };
        project.read_manifests(sources);
        project
    }

    fn read_manifests(&mut self, sources: &Sources) {
        let snapshot = sources.snapshot();
        for path in
            snapshot.paths().iter().filter(|path| matches!(path.file_name(), "pyproject.toml" | "setup.py"))
        {
            let folder = joined(sources.root(), path.directory());
            if path.file_name() == "pyproject.toml" {
                let text = snapshot.read(path).map_err(|error| error.to_string());
                match text
                    .and_then(|it| manifest::roots(it.text()).map_err(|error| error.message().to_owned()))
                {
                    Ok(roots) => self.roots.extend(roots.iter().map(|root| joined(&folder, root))),
                    Err(reason) => self.gaps.push(Gap {
                        kind: GapKind::UnreadableManifest,
                        path: path.clone(),
                        line: None,
                        message: format!("its import roots are unknown: {reason}"),
                    }),
                }
            }
            // A package may have a module called setup.
            if sources.file(&folder.join("__init__.py")).is_none() {
                self.roots.extend([folder.join("src"), folder]);
            }
        }
        let mut seen = FxHashSet::default();
        self.roots.retain(|root| self.folders.contains(root) && seen.insert(root.clone()));
    }
}

/// `lib/python3.x` under an installation or environment, newest first, or `Lib` on Windows.
fn libraries(prefix: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut versions = entries(&prefix.join("lib"));
    versions.retain(|it| it.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python3")));
    versions.sort_by_key(|it| it.as_os_str().len());
    versions.into_iter().rev().chain([prefix.join("Lib")])
}

fn site_packages(environment: &Path) -> Option<PathBuf> {
    libraries(environment).map(|library| library.join("site-packages")).find(|it| it.is_dir())
}

fn with_additions(site: PathBuf) -> Vec<PathBuf> {
    let lists = entries(&site).into_iter().filter(|it| it.extension().is_some_and(|it| it == "pth"));
    let mut folders = vec![site.clone()];
    for list in lists.filter_map(|list| fs::read_to_string(list).ok()) {
        folders.extend(list.lines().map(|line| site.join(line.trim())));
    }
    folders.dedup();
    folders
}

/// That of the Python which the environment was made from, else of the first on the PATH.
fn standard_library(sources: &Sources, environment: Option<&Path>) -> Option<PathBuf> {
    let settings =
        environment.and_then(|it| fs::read_to_string(it.join("pyvenv.cfg")).ok()).unwrap_or_default();
    let home = settings.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "home");
    let folders = home
        .map(|(_, folder)| PathBuf::from(folder.trim()))
        .into_iter()
        .chain(environment.map(|it| it.join("bin")));
    let on_path = sources.variable("PATH").into_iter().flat_map(std::env::split_paths).filter_map(|folder| {
        let program =
            ["python3", "python.exe"].iter().find_map(|name| folder.join(name).canonicalize().ok())?;
        Some(program.parent()?.to_owned())
    });
    let prefixes = folders.chain(on_path).flat_map(|folder| [joined(&folder, ".."), folder]);
    prefixes
        .flat_map(|prefix| libraries(&prefix))
        .find(|library| library.join("os.py").is_file())?
        .canonicalize()
        .ok()
}
