//! package.json and tsconfig.json, as far as imports and libraries depend on them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use purlin_graph::Sources;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::paths::joined;

/// `None` when there is no such file.
pub fn read<T: DeserializeOwned>(sources: &Sources, path: &Path) -> Option<Result<T, String>> {
    // The project's scan leaves installed packages out.
    let text = match sources.manifest(path) {
        Some(document) => document.text().to_owned(),
        None if path.is_file() && is_installed(path) => std::fs::read_to_string(path).ok()?,
        None => return None,
    };
    let parsed = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default());
    Some(parsed.map_err(|error| error.to_string()))
}

fn is_installed(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == "node_modules")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    pub name: Option<String>,
    pub scripts: BTreeMap<String, IgnoredAny>,
    types: Target,
    typings: Target,
    source: Target,
    module: Target,
    main: Target,
    exports: Target,
    imports: Target,
    dependencies: BTreeMap<String, IgnoredAny>,
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    peer_dependencies: BTreeMap<String, IgnoredAny>,
    optional_dependencies: BTreeMap<String, IgnoredAny>,
}

/// A path, or a choice of paths by order, subpath or condition.
#[derive(Deserialize)]
#[serde(untagged)]
enum Target {
    Path(String),
    List(Vec<Target>),
    Choice(BTreeMap<String, Target>),
    Other(IgnoredAny),
}

impl Default for Target {
    fn default() -> Self {
        Target::Other(IgnoredAny)
    }
}

/// Every build counts, so any condition will do. These are tried first.
const CONDITIONS: [&str; 6] = ["source", "types", "import", "require", "node", "default"];

impl Target {
    fn paths(&self) -> Vec<&str> {
        match self {
            Target::Path(path) => vec![path],
            Target::List(targets) => targets.iter().flat_map(Target::paths).collect(),
            Target::Choice(choices) => {
                let mut choices: Vec<_> = choices.iter().collect();
                choices
                    .sort_by_key(|(key, _)| CONDITIONS.iter().position(|it| it == key).unwrap_or(usize::MAX));
                choices.into_iter().flat_map(|(_, target)| target.paths()).collect()
            }
            Target::Other(_) => Vec::new(),
        }
    }

    fn paths_for(&self, subpath: &str) -> Vec<String> {
        match self {
            Target::Choice(choices) if choices.keys().any(|key| key.starts_with(['.', '#'])) => {
                let expand = |(target, star): (&Target, &str)| {
                    target.paths().iter().map(|path| path.replace('*', star)).collect()
                };
                best_match(choices, subpath).map(expand).unwrap_or_default()
            }
            _ if subpath == "." => self.paths().into_iter().map(str::to_owned).collect(),
            _ => Vec::new(),
        }
    }
}

/// The entry whose pattern fits best, and what its `*` stands for.
fn best_match<'m, 's, T>(patterns: &'m BTreeMap<String, T>, wanted: &'s str) -> Option<(&'m T, &'s str)> {
    let starred = |(pattern, value): (&String, &'m T)| {
        let (before, after) = pattern.split_once('*')?;
        Some((value, wanted.strip_prefix(before)?.strip_suffix(after)?))
    };
    let exact = patterns.get(wanted).map(|value| (value, ""));
    exact.or_else(|| patterns.iter().filter_map(starred).min_by_key(|(_, star)| star.len()))
}

impl Package {
    /// The paths that `.`, `./subpath` or `#name` may lead to, best first.
    pub fn targets(&self, subpath: &str) -> Vec<String> {
        if subpath.starts_with('#') {
            return self.imports.paths_for(subpath);
        }
        let mut targets = self.exports.paths_for(subpath);
        if subpath == "." {
            let fields = [&self.types, &self.typings, &self.source, &self.module, &self.main];
            targets.extend(fields.into_iter().flat_map(Target::paths).map(str::to_owned));
        }
        targets.push(if subpath == "." { "index" } else { subpath }.to_owned());
        targets
    }

    pub fn has_entry_named(&self, stem: &str) -> bool {
        let fields = [
            &self.types,
            &self.typings,
            &self.source,
            &self.module,
            &self.main,
            &self.exports,
            &self.imports,
        ];
        fields.into_iter().flat_map(Target::paths).any(|path| path.contains(stem))
    }

    pub fn depends_on(&self, name: &str) -> bool {
        [&self.dependencies, &self.dev_dependencies, &self.peer_dependencies, &self.optional_dependencies]
            .iter()
            .any(|listed| listed.contains_key(name))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigurationFile {
    extends: Target,
    compiler_options: CompilerOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilerOptions {
    base_url: Option<String>,
    paths: Option<BTreeMap<String, Vec<String>>>,
    root_dir: Option<String>,
    out_dir: Option<String>,
    lib: Option<Vec<String>>,
    types: Option<Vec<String>>,
}

/// A tsconfig.json or jsconfig.json, with all that it extends.
#[derive(Default)]
pub struct Configuration {
    pub folder: PathBuf,
    base_url: Option<PathBuf>,
    /// The patterns, and the folder of the file that gives them.
    paths: Option<(BTreeMap<String, Vec<String>>, PathBuf)>,
    pub root_dir: Option<PathBuf>,
    pub out_dir: Option<PathBuf>,
    pub lib: Option<Vec<String>>,
    pub types: Option<Vec<String>>,
}

/// Only a ring of `extends` passes through more files.
const MAX_EXTENDED: usize = 32;

impl Configuration {
    /// Gives what could be read, and what is wrong with the rest.
    pub fn read(sources: &Sources, path: &Path) -> (Self, Option<String>) {
        let mut configuration = Self { folder: path.parent().unwrap_or(path).to_owned(), ..Self::default() };
        let mut fault = None;
        let mut pending = vec![path.to_owned()];
        for _ in 0..MAX_EXTENDED {
            let Some(path) = pending.pop() else { break };
            let folder = path.parent().unwrap_or(&path);
            match read::<ConfigurationFile>(sources, &path) {
                Some(Ok(file)) => {
                    for name in file.extends.paths() {
                        let extended = find_extended(sources, folder, name);
                        fault = fault.or(extended.is_none().then(|| format!("`{name}` was not found")));
                        pending.extend(extended);
                    }
                    configuration.inherit(file.compiler_options, folder);
                }
                Some(Err(reason)) => fault = Some(reason),
                None => fault = Some("it cannot be read".to_owned()),
            }
        }
        (configuration, fault)
    }

    fn inherit(&mut self, options: CompilerOptions, folder: &Path) {
        let located = |path: Option<String>| path.map(|path| joined(folder, &path));
        self.base_url = self.base_url.take().or(located(options.base_url));
        self.paths = self.paths.take().or(options.paths.map(|paths| (paths, folder.to_owned())));
        self.root_dir = self.root_dir.take().or(located(options.root_dir));
        self.out_dir = self.out_dir.take().or(located(options.out_dir));
        self.lib = self.lib.take().or(options.lib);
        self.types = self.types.take().or(options.types);
    }

    /// Where `paths` and `baseUrl` send a specifier.
    pub fn locations(&self, specifier: &str) -> Vec<PathBuf> {
        let mut locations = Vec::new();
        if let Some((patterns, folder)) = &self.paths
            && let Some((targets, star)) = best_match(patterns, specifier)
        {
            let base = self.base_url.as_ref().unwrap_or(folder);
            locations.extend(targets.iter().map(|target| joined(base, &target.replace('*', star))));
        }
        locations.extend(self.base_url.iter().map(|base| joined(base, specifier)));
        locations
    }
}

fn find_extended(sources: &Sources, folder: &Path, name: &str) -> Option<PathBuf> {
    let bases: Vec<_> = match name.starts_with('.') {
        true => vec![folder.to_owned()],
        false => folder.ancestors().map(|it| it.join("node_modules")).collect(),
    };
    let spellings =
        |base: PathBuf| ["", ".json", "/tsconfig.json"].map(|end| joined(&base, &format!("{name}{end}")));
    bases.into_iter().flat_map(spellings).find(|path| read::<IgnoredAny>(sources, path).is_some())
}
