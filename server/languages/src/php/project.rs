//! The project model: its Composer packages, and where the classes of installed ones are.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use purlin_graph::facts::Name;
use purlin_graph::{Gap, GapKind, Project, Rules, SourceFile, Sources};
use purlin_text::RelPath;
use rustc_hash::FxHashMap;

use super::catalog::folded;
use super::manifest::{self, Autoload};
use super::rules::PhpRules;
use super::scanner::Outline;
use crate::paths::joined;

#[derive(Default)]
pub struct PhpProject {
    /// The folders that have a `composer.json`.
    homes: Vec<PathBuf>,
    pub own: Autoload,
    pub installed: Autoload,
    /// The installed files of class maps, by their names in lower case and without an extension.
    mapped: OnceLock<FxHashMap<Name, Vec<PathBuf>>>,
    /// The installed files that are always loaded or singly mapped, by what they may declare.
    loose: OnceLock<FxHashMap<Name, Vec<PathBuf>>>,
    gaps: Vec<Gap>,
}

impl Project for PhpProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(PhpRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl PhpProject {
    pub fn new(sources: &Sources) -> Self {
        let mut project = Self::default();
        let is_own = |path: &&RelPath| {
            path.file_name() == "composer.json" && !path.as_str().split('/').any(|it| it == "vendor")
        };
        for path in sources.snapshot().paths().iter().filter(is_own) {
            if let Err(message) = project.read_package(sources, path) {
                let kind = GapKind::UnreadableManifest;
                project.gaps.push(Gap { kind, path: path.clone(), line: None, message });
            }
        }
        project
    }

    fn read_package(&mut self, sources: &Sources, path: &RelPath) -> Result<(), String> {
        let home = joined(sources.root(), path.directory());
        self.homes.push(home.clone());
        let text = sources.snapshot().read(path).map_err(|error| error.to_string());
        let package = text
            .and_then(|it| manifest::parse(it.text()))
            .map_err(|reason| format!("its autoloading rules and its packages are unknown: {reason}"))?;
        self.own.add(&package["autoload"], &home);
        self.own.add(&package["autoload-dev"], &home);

        let configured = sources.variable("COMPOSER_VENDOR_DIR").or(package["config"]["vendor-dir"].as_str());
        let vendor = joined(&home, configured.unwrap_or("vendor"));
        let Ok(list) = fs::read_to_string(vendor.join("composer/installed.json")) else { return Ok(()) };
        let installed = manifest::parse(&list)
            .map_err(|reason| format!("its `installed.json` is unreadable: {reason}"))?;
        self.installed.add_installed(&installed, &vendor);
        Ok(())
    }

    /// The folder of the package that a file belongs to.
    pub fn home_of(&self, file: &SourceFile) -> Option<&Path> {
        let around = self.homes.iter().filter(|it| file.folder().starts_with(it));
        around.max_by_key(|it| it.as_os_str().len()).map(PathBuf::as_path)
    }

    /// The installed files that a class map may have for a class of this name.
    pub fn mapped_files(&self, name: &str) -> &[PathBuf] {
        let walk = || {
            let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
            let mut pending = self.installed.class_map.clone();
            while let Some(folder) = pending.pop() {
                for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                    let name = entry.file_name().to_string_lossy().into_owned();
                    if entry.file_type().is_ok_and(|it| it.is_dir()) {
                        pending.push(entry.path());
                    } else if let Some((stem, _)) = name.split_once('.').filter(|_| super::is_source(&name)) {
                        files.entry(folded(stem)).or_default().push(entry.path());
                    }
                }
            }
            files.values_mut().for_each(|paths| paths.sort());
            files
        };
        self.mapped.get_or_init(walk).get(&folded(name)).map_or(&[], Vec::as_slice)
    }

    /// The installed files that a package names one by one, and that may declare this name.
    pub fn loose_files(&self, name: &str) -> &[PathBuf] {
        let read = || {
            let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for path in self.installed.files.iter().chain(&self.installed.class_map) {
                let Ok(bytes) = fs::read(path) else { continue };
                for name in Outline::of(&String::from_utf8_lossy(&bytes)).declared {
                    files.entry(folded(name)).or_default().push(path.clone());
                }
            }
            files
        };
        self.loose.get_or_init(read).get(&folded(name)).map_or(&[], Vec::as_slice)
    }
}
