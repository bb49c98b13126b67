//! The project model: its packages and compiler configurations.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_graph::{Gap, GapKind, Project, Rules, Sources};
use rustc_hash::FxHashMap;

use super::is_configuration;
use super::library::Library;
use super::manifest::{self, Configuration, Package};
use super::rules::ScriptRules;

#[derive(Default)]
pub struct ScriptProject {
    /// The project's own packages by folder, its workspaces among them.
    pub packages: Vec<(PathBuf, Arc<Package>)>,
    /// The deepest first.
    pub configurations: Vec<Configuration>,
    installed: Mutex<FxHashMap<PathBuf, Option<Arc<Package>>>>,
    pub library: OnceLock<Library>,
    gaps: Vec<Gap>,
}

impl Project for ScriptProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(ScriptRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl ScriptProject {
    pub fn new(sources: &Sources) -> Self {
        let mut project = Self::default();
        let paths = sources.snapshot().paths().iter();
        for path in paths.filter(|path| !path.as_str().split('/').any(|it| it == "node_modules")) {
            let absolute = sources.snapshot().root().join(path);
            let fault = match path.file_name() {
                "package.json" => project.add_package(sources, &absolute),
                name if is_configuration(name) => {
                    let (configuration, fault) = Configuration::read(sources, &absolute);
                    project.configurations.push(configuration);
                    fault
                }
                _ => None,
            };
            project.gaps.extend(fault.map(|fault| Gap {
                kind: GapKind::UnreadableManifest,
                path: path.clone(),
                line: None,
                message: format!("{fault}, so some imports may not be found"),
            }));
        }
        if project.configurations.is_empty() {
            let above = sources.root().ancestors().skip(1).map(|folder| folder.join("tsconfig.json"));
            let nearest = above.filter(|path| path.is_file()).take(1);
            project.configurations.extend(nearest.map(|path| Configuration::read(sources, &path).0));
        }
        project.configurations.sort_by_key(|it| std::cmp::Reverse(it.folder.components().count()));
        project
    }

    /// Gives the fault, if there is one.
    fn add_package(&mut self, sources: &Sources, path: &Path) -> Option<String> {
        match manifest::read(sources, path) {
            Some(Ok(package)) => {
                self.packages.push((path.parent()?.to_owned(), Arc::new(package)));
                None
            }
            Some(Err(reason)) => Some(reason),
            None => Some("it cannot be read".to_owned()),
        }
    }

    pub fn package_at(&self, sources: &Sources, folder: &Path) -> Option<Arc<Package>> {
        let read = || Some(Arc::new(manifest::read(sources, &folder.join("package.json"))?.ok()?));
        let mut installed = self.installed.lock();
        installed.entry(folder.to_owned()).or_insert_with(read).clone()
    }
}
