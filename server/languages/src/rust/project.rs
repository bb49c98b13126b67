//! The project model: which package a file is in, and where Cargo would find each of its dependencies.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_graph::{Gap, GapKind, Project, Rules, Sources};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use super::manifest::{Details, Lock, Manifest, is_compatible, numbers};
use super::rules::RustRules;
use crate::paths::{entries, joined};

/// A folder with a Cargo.toml. It is a package, the root of a workspace, or both.
pub struct Package {
    pub folder: PathBuf,
    manifest: Manifest,
}

impl Package {
    /// What other crates call its library.
    pub fn crate_name(&self) -> String {
        let package = self.manifest.package.as_ref().map(|package| &package.name);
        self.manifest.lib.name.as_ref().or(package).map_or_else(String::new, |name| name.replace('-', "_"))
    }

    pub fn library(&self) -> PathBuf {
        joined(&self.folder, self.manifest.lib.path.as_deref().unwrap_or("src/lib.rs"))
    }

    /// Whether Cargo builds a crate from this file, by the manifest or by where it lies.
    pub fn has_target(&self, file: &Path) -> bool {
        let inside = file.strip_prefix(&self.folder).unwrap_or(file);
        let segments: Vec<_> = inside.iter().filter_map(|segment| segment.to_str()).collect();
        let is_found = match segments[..] {
            ["build.rs"] | ["src", "main.rs"] => true,
            ["src", "bin", ref rest @ ..] | ["tests" | "examples" | "benches", ref rest @ ..] => {
                matches!(rest, [_] | [_, "main.rs"])
            }
            _ => false,
        };
        is_found
            || file == self.library()
            || self.manifest.target_paths().any(|it| joined(&self.folder, it) == file)
    }
}

pub enum Dependency {
    Installed(Arc<Package>),
    Missing,
}

pub struct RustProject {
    /// The folders that hold unpacked crates: `vendor`, then those of Cargo's registries.
    registries: Vec<PathBuf>,
    /// What the registries hold, by the name of each folder.
    installed: OnceLock<Vec<(String, PathBuf)>>,
    /// Where Cargo checks out git dependencies, by repository and then by commit.
    checkouts: Option<PathBuf>,
    locks: Vec<Lock>,
    /// The manifest of each folder that has been asked about.
    packages: Mutex<FxHashMap<PathBuf, Option<Arc<Package>>>>,
    /// The manifests in and above the project.
    own: Vec<Arc<Package>>,
    gaps: Vec<Gap>,
}

impl Project for RustProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(RustRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl RustProject {
    pub fn new(sources: &Sources) -> Self {
        let home = sources.variable("HOME").or(sources.variable("USERPROFILE"));
        let cargo =
            sources.variable("CARGO_HOME").map(PathBuf::from).or(home.map(|it| Path::new(it).join(".cargo")));
        let registries = cargo.iter().flat_map(|cargo| entries(&cargo.join("registry/src")));
        let mut project = Self {
            registries: [sources.root().join("vendor")].into_iter().chain(registries).collect(),
            installed: OnceLock::new(),
            checkouts: cargo.as_ref().map(|cargo| cargo.join("git/checkouts")),
            locks: Vec::new(),
            packages: Mutex::default(),
            own: Vec::new(),
            gaps: Vec::new(),
        };
        for path in sources.snapshot().paths().iter().filter(|path| !path.as_str().starts_with("vendor/")) {
            let absolute = sources.snapshot().root().join(path);
            let outcome = match path.file_name() {
                "Cargo.lock" => read(sources, &absolute).map(|lock| project.locks.push(lock)),
                "Cargo.toml" => match absolute.parent().and_then(|folder| project.at(sources, folder)) {
                    Some(package) => {
                        project.own.push(package);
                        continue;
                    }
                    None => read::<Manifest>(sources, &absolute).map(drop),
                },
                _ => Ok(()),
            };
            if let Err(fault) = outcome {
                let message = format!("{fault}, so some crates may not be found");
                project.gaps.push(Gap {
                    kind: GapKind::UnreadableManifest,
                    path: path.clone(),
                    line: None,
                    message,
                });
            }
        }
        for folder in sources.root().ancestors().skip(1) {
            project.locks.extend(read(sources, &folder.join("Cargo.lock")));
            project.own.extend(project.at(sources, folder));
        }
        project
    }

    fn at(&self, sources: &Sources, folder: &Path) -> Option<Arc<Package>> {
        let packages = || self.packages.lock();
        if let Some(known) = packages().get(folder) {
            return known.clone();
        }
        let manifest = read(sources, &folder.join("Cargo.toml")).ok();
        let package = manifest.map(|manifest| Arc::new(Package { folder: folder.to_owned(), manifest }));
        packages().entry(folder.to_owned()).or_insert(package).clone()
    }

    pub fn package_of(&self, sources: &Sources, folder: &Path) -> Option<Arc<Package>> {
        let mut manifests = folder.ancestors().filter_map(|folder| self.at(sources, folder));
        manifests.find(|package| package.manifest.package.is_some())
    }

    /// The package that code of `from` calls `name`, if its manifest has one.
    pub fn dependency(&self, sources: &Sources, from: &Package, name: &str) -> Option<Dependency> {
        let find = |key: &str, details: Details| self.locate(sources, from, key, details);
        if let Some((key, dependency)) =
            from.manifest.dependencies().find(|(key, _)| key.replace('-', "_") == name)
        {
            return Some(find(key, dependency.details()).map_or(Dependency::Missing, Dependency::Installed));
        }
        // The library of one of the project's packages may have a name of its own.
        let named = self.own.iter().find(|it| it.manifest.lib.name.as_deref() == Some(name))?;
        let is_used = from
            .manifest
            .dependencies()
            .any(|(key, _)| named.manifest.package.as_ref().is_some_and(|it| it.name == *key));
        is_used.then(|| Dependency::Installed(named.clone()))
    }

    fn locate(
        &self,
        sources: &Sources,
        from: &Package,
        key: &str,
        mut details: Details,
    ) -> Option<Arc<Package>> {
        let mut base = from.folder.clone();
        if details.workspace {
            let mut roots = from.folder.ancestors().filter_map(|folder| self.at(sources, folder));
            let root = roots.find(|it| it.manifest.workspace.is_some())?;
            details = root.manifest.workspace.as_ref()?.dependencies.get(key)?.details();
            base.clone_from(&root.folder);
        }
        let name = details.package.as_deref().unwrap_or(key);
        let patch = |root: &Arc<Package>| {
            let path = root.manifest.patch.values().find_map(|table| table.get(name)?.details().path)?;
            Some(joined(&root.folder, &path))
        };
        let local =
            details.path.as_ref().map(|path| joined(&base, path)).or_else(|| self.own.iter().find_map(patch));
        if local.is_none()
            && let Some(package) = details.git.as_ref().and_then(|_| self.checked_out(sources, name))
        {
            return Some(package);
        }
        let folder = local.or_else(|| self.unpacked(name, details.version.as_deref().unwrap_or_default()))?;
        self.at(sources, &folder)
    }

    /// The package of this name near the top of the commit that is locked for it.
    fn checked_out(&self, sources: &Sources, name: &str) -> Option<Arc<Package>> {
        let commit = self.locks.iter().find_map(|lock| lock.commit(name))?;
        let is_locked =
            |it: &PathBuf| it.file_name().is_some_and(|it| commit.starts_with(&*it.to_string_lossy()));
        let top = entries(self.checkouts.as_ref()?).iter().flat_map(|it| entries(it)).find(is_locked)?;
        let deeper = |level: &Vec<PathBuf>| Some(level.iter().flat_map(|it| entries(it)).collect());
        let folders = std::iter::successors(Some(vec![top]), deeper).take(3).flatten();
        let mut packages = folders.filter_map(|folder| self.at(sources, &folder));
        packages.find(|it| it.manifest.package.as_ref().is_some_and(|it| it.name == name))
    }

    /// The locked version that meets the requirement, else the newest installed one that does.
    fn unpacked(&self, name: &str, requirement: &str) -> Option<PathBuf> {
        let installed = self.installed.get_or_init(|| {
            let named = |path: PathBuf| Some((path.file_name()?.to_str()?.to_owned(), path));
            self.registries.iter().flat_map(|registry| entries(registry)).filter_map(named).collect()
        });
        let versions = installed.iter().filter_map(|(folder, path)| {
            let version = folder.strip_prefix(name)?.strip_prefix('-').filter(|it| numbers(it).len() == 3)?;
            is_compatible(requirement, version).then_some((version, path))
        });
        let is_locked =
            |version| self.locks.iter().any(|lock| lock.versions(name).any(|locked| locked == version));
        let vendored = || installed.iter().find(|(folder, _)| folder == name).map(|(_, path)| path);
        let best = versions.max_by_key(|(version, _)| (is_locked(*version), numbers(version)));
        best.map(|(_, path)| path).or_else(vendored).cloned()
    }
}

fn read<T: DeserializeOwned>(sources: &Sources, path: &Path) -> Result<T, String> {
    let document = sources.manifest(path).ok_or("it cannot be read")?;
    toml::from_str(document.text()).map_err(|error: toml::de::Error| error.message().to_owned())
}
