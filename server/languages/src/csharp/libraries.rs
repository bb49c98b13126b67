//! Installed assemblies: the SDK's reference packs, the packages that a restore has listed, and the
//! files that projects point to. They are opened when the first outside type is looked for.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use purlin_graph::{SourceFile, Sources};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::compiled;
use super::metadata::Assembly;
use super::project::Unit;
use crate::paths::entries;

pub struct Libraries {
    framework: Vec<PathBuf>,
    assets: Vec<PathBuf>,
    hinted: Vec<PathBuf>,
    contents: OnceLock<Contents>,
}

#[derive(Default)]
struct Contents {
    assemblies: Vec<(PathBuf, Assembly)>,
    /// Also those that only hold others.
    namespaces: FxHashMap<String, Namespace>,
}

#[derive(Default)]
struct Namespace {
    /// For each name, the assembly and row of each type that has it, whatever its number of generics.
    types: FxHashMap<String, Vec<(usize, u32)>>,
    static_classes: Vec<(usize, u32)>,
    /// The static classes that have a method of each name.
    static_methods: OnceLock<FxHashMap<String, Vec<String>>>,
}

/// What matters of `project.assets.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Assets {
    targets: BTreeMap<String, BTreeMap<String, Package>>,
    package_folders: BTreeMap<PathBuf, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Package {
    compile: BTreeMap<String, IgnoredAny>,
}

/// The folder with the assemblies of a pack's latest version.
fn pack(root: &Path, name: &str) -> Option<PathBuf> {
    let version = |path: &PathBuf| -> Vec<u32> {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .split(['.', '-'])
            .map_while(|it| it.parse().ok())
            .collect()
    };
    entries(&entries(&root.join("packs").join(name)).into_iter().max_by_key(version)?.join("ref")).pop()
}

fn restored(assets: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(assets).unwrap_or_default();
    let assets: Assets = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let packages = assets.targets.values().rev().flatten();
    let files = packages
        .flat_map(|(name, it)| it.compile.keys().map(move |file| format!("{}/{file}", name.to_lowercase())));
    files
        .filter_map(|file| assets.package_folders.keys().map(|it| it.join(&file)).find(|it| it.is_file()))
        .collect()
}

impl Libraries {
    pub fn new(sources: &Sources, units: &[Unit]) -> Self {
        let on_path = sources.variable("PATH").into_iter().flat_map(std::env::split_paths);
        let programs = on_path.flat_map(|it| [it.join("dotnet"), it.join("dotnet.exe")]);
        let installed = programs.filter_map(|it| Some(it.canonicalize().ok()?.parent()?.to_owned()));
        let mut roots = sources.variable("DOTNET_ROOT").map(PathBuf::from).into_iter().chain(installed);
        let packs = |root: PathBuf| {
            let web = pack(&root, "Microsoft.AspNetCore.App.Ref")
                .filter(|_| units.iter().any(|it| it.manifest.is_web));
            Some(std::iter::once(pack(&root, "Microsoft.NETCore.App.Ref")?).chain(web).collect())
        };
        Self {
            framework: roots.find_map(packs).unwrap_or_default(),
            assets: units.iter().map(|it| it.folder().join("obj/project.assets.json")).collect(),
            hinted: units.iter().flat_map(|it| it.manifest.assemblies.iter().cloned()).collect(),
            contents: OnceLock::new(),
        }
    }

    pub fn has_framework(&self) -> bool {
        !self.framework.is_empty()
    }

    fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let framework = self.framework.iter().flat_map(|it| entries(it));
            let paths = framework
                .chain(self.assets.iter().flat_map(|it| restored(it)))
                .chain(self.hinted.iter().cloned());
            let (mut contents, mut names) = (Contents::default(), FxHashSet::default());
            for path in paths.filter(|it| it.extension().is_some_and(|it| it == "dll") && it.is_file()) {
                if names.insert(path.file_name().map(ToOwned::to_owned))
                    && let Some(assembly) = fs::read(&path).ok().and_then(Assembly::new)
                {
                    contents.add(path, assembly);
                }
            }
            contents
        })
    }

    pub fn has_namespace(&self, namespace: &str) -> bool {
        self.contents().namespaces.contains_key(namespace)
    }

    pub fn namespaces_with(&self, name: &str) -> impl Iterator<Item = &str> {
        self.contents()
            .namespaces
            .iter()
            .filter(move |it| it.1.types.contains_key(name))
            .map(|it| it.0.as_str())
    }

    /// A file that describes the types of this name.
    pub fn file<'g>(&self, sources: &'g Sources, namespace: &str, name: &str) -> Option<&'g SourceFile> {
        let contents = self.contents();
        let types = contents.namespaces.get(namespace)?.types.get(name)?;
        let path = contents.assemblies[types.first()?.0].0.join(format!("{namespace}/{name}.cs"));
        let definitions = types.iter().map(|(assembly, row)| (&contents.assemblies[*assembly].1, *row));
        sources.archived(&path, || Some(compiled::outline(namespace, definitions).into()))
    }

    /// The names of the classes that may have an extension method of this name.
    pub fn extenders(&self, namespace: &str, method: &str) -> &[String] {
        let contents = self.contents();
        let Some(namespace) = contents.namespaces.get(namespace) else { return &[] };
        let methods = namespace.static_methods.get_or_init(|| {
            let mut methods: FxHashMap<String, Vec<String>> = FxHashMap::default();
            for &(assembly, row) in &namespace.static_classes {
                let assembly = &contents.assemblies[assembly].1;
                for method in assembly.method_names(row).collect::<FxHashSet<_>>() {
                    methods.entry(method.to_owned()).or_default().push(assembly.type_name(row).to_owned());
                }
            }
            methods
        });
        methods.get(method).map_or(&[], Vec::as_slice)
    }
}

impl Contents {
    fn add(&mut self, path: PathBuf, assembly: Assembly) {
        let number = self.assemblies.len();
        for (path, row) in assembly.public_types() {
            if !self.namespaces.contains_key(path) {
                for end in path.match_indices('.').map(|it| it.0).chain([path.len()]) {
                    self.namespaces.entry(path[..end].to_owned()).or_default();
                }
            }
            let Some(namespace) = self.namespaces.get_mut(path) else { continue };
            let name = assembly.type_name(row);
            let namesakes = namespace.types.entry(compiled::without_arity(name).0.to_owned()).or_default();
            // A package may repeat a type of the framework.
            if !namesakes.iter().any(|(other, row)| {
                self.assemblies.get(*other).is_some_and(|it| it.1.type_name(*row) == name)
            }) {
                namesakes.push((number, row));
                namespace.static_classes.extend(assembly.is_static_class(row).then_some((number, row)));
            }
        }
        self.assemblies.push((path, assembly));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_restore_lists_the_assemblies_to_compile_against_in_any_package_folder() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        let wanted =
            ["home/acme.json/1.0.0-rc/ref/net8.0/Acme.Json.dll", "shared/logs/2.1.0/lib/Logs.dll"].map(at);
        for file in wanted.iter().chain([&at("home/acme.json/1.0.0-rc/lib/net8.0/Acme.Json.dll")]) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        let packages = json!({
            "Acme.Json/1.0.0-RC": {
                "compile": { "ref/net8.0/Acme.Json.dll": { "related": ".xml" } },
                "runtime": { "lib/net8.0/Acme.Json.dll": {} },
            },
            "Analysers/1.0.0": { "type": "package" },
            "Core/1.0.0": { "type": "project", "compile": { "bin/placeholder/Core.dll": {} } },
            "Logs/2.1.0": { "compile": { "lib/Logs.dll": {} } },
        });
        let folders = BTreeMap::from(["home/", "shared/"].map(|it| (at(it), json!({}))));
        let listing = json!({ "version": 3, "targets": { "net8.0": packages }, "packageFolders": folders });
        let (text, assets) = (format!("{listing:#}"), at("project.assets.json"));
        assert!(restored(&assets).is_empty());
        for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            fs::write(&assets, saved).unwrap();
            assert_eq!(restored(&assets), wanted);
        }
        fs::write(&assets, &text[..text.len() / 2]).unwrap();
        assert!(restored(&assets).is_empty());
    }
}
