//! What Cargo.toml and Cargo.lock say, as far as finding code needs.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub package: Option<PackageTable>,
    pub workspace: Option<Workspace>,
    pub lib: Target,
    bin: Vec<Target>,
    test: Vec<Target>,
    example: Vec<Target>,
    bench: Vec<Target>,
    #[serde(flatten)]
    dependencies: DependencyTables,
    target: BTreeMap<String, DependencyTables>,
    pub patch: BTreeMap<String, Dependencies>,
}

#[derive(Deserialize)]
pub struct PackageTable {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub dependencies: Dependencies,
}

#[derive(Default, Deserialize)]
pub struct Target {
    pub name: Option<String>,
    pub path: Option<String>,
}

type Dependencies = BTreeMap<String, Dependency>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct DependencyTables {
    dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Dependency {
    Version(String),
    Detailed(Details),
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Details {
    pub version: Option<String>,
    pub path: Option<String>,
    pub git: Option<String>,
    /// The package's own name, when the key renames it.
    pub package: Option<String>,
    pub workspace: bool,
}

impl Dependency {
    pub fn details(&self) -> Details {
        match self {
            Dependency::Version(version) => Details { version: Some(version.clone()), ..Details::default() },
            Dependency::Detailed(details) => details.clone(),
        }
    }
}

impl Manifest {
    /// Those of every kind and platform.
    pub fn dependencies(&self) -> impl Iterator<Item = (&String, &Dependency)> {
        let tables = [&self.dependencies].into_iter().chain(self.target.values());
        tables.flat_map(|it| it.dependencies.iter().chain(&it.dev_dependencies).chain(&it.build_dependencies))
    }

    /// The paths that are given for binaries, tests, examples and benchmarks.
    pub fn target_paths(&self) -> impl Iterator<Item = &str> {
        [&self.bin, &self.test, &self.example, &self.bench]
            .into_iter()
            .flatten()
            .filter_map(|it| it.path.as_deref())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lock {
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    version: String,
    /// For a git dependency it ends in `#` and the commit.
    source: Option<String>,
}

impl Lock {
    pub fn versions<'l>(&'l self, package: &str) -> impl Iterator<Item = &'l str> {
        self.package.iter().filter(move |it| it.name == package).map(|it| it.version.as_str())
    }

    pub fn commit(&self, package: &str) -> Option<&str> {
        let mut locked = self.package.iter().filter(|it| it.name == package);
        locked.find_map(|it| Some(it.source.as_ref()?.rsplit_once('#')?.1))
    }
}

/// The numbers of a version or of a requirement's first comparison, without any suffix.
pub fn numbers(version: &str) -> Vec<u64> {
    let plain = version.trim_start_matches(['^', '~', '=', '>', '<', ' ']).split(['-', '+', ',']).next();
    plain.unwrap_or_default().split('.').map_while(|number| number.trim().parse().ok()).collect()
}

/// Whether a version has the interface that a requirement asks for: they agree up to the first
/// number that is not zero. A range allows any.
pub fn is_compatible(requirement: &str, version: &str) -> bool {
    let wanted = numbers(requirement);
    let significant = wanted.iter().position(|number| *number != 0).map_or(wanted.len(), |index| index + 1);
    requirement.contains(['>', '<']) || numbers(version).starts_with(&wanted[..significant])
}
