//! Reading an MSBuild project, with the files that it imports.
//!
//! Conditions are not worked out: what any build adds counts, and what only some remove stays.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use purlin_graph::Sources;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use crate::paths::joined;

const MAX_IMPORTS: usize = 64;
/// All that a project's properties are put in for. One that doubles itself must not fill the memory.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

const BASIC_USINGS: &str = "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks";
const HOSTING_USINGS: &str = "Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection \
    Microsoft.Extensions.Hosting Microsoft.Extensions.Logging";
const WEB_USINGS: &str = "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting \
    Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing";

pub enum Files {
    /// In lower case, since projects are written where that makes no difference.
    One(String),
    Matching(GlobMatcher),
}

pub struct Using {
    pub target: String,
    pub alias: Option<String>,
}

#[derive(Default)]
pub struct Manifest {
    /// Whether it compiles every source file under its folder without naming them.
    pub takes_its_folder: bool,
    /// In order, each with whether it adds or removes.
    pub sources: Vec<(Files, bool)>,
    /// In lower case.
    pub projects: Vec<String>,
    /// The names of assemblies and packages, which may be those of other projects.
    pub references: Vec<String>,
    pub assemblies: Vec<PathBuf>,
    pub usings: Vec<Using>,
    pub has_friends: bool,
    pub is_web: bool,
    /// By their names in lower case.
    properties: FxHashMap<String, String>,
}

pub fn lower_case(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/").to_lowercase()
}

impl Manifest {
    /// The error is the first fault. The rest is read all the same.
    pub fn read(sources: &Sources, path: &Path) -> (Self, Option<String>) {
        let folder = path.parent().unwrap_or(path);
        let mut reader = Reader {
            sources,
            folder,
            manifest: Self::default(),
            read: Vec::new(),
            sdk: None,
            removed: Vec::new(),
            expanded_bytes: Cell::new(0),
            fault: None,
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        reader.set("MSBuildProjectDirectory", folder.to_string_lossy().into());
        reader.set("MSBuildProjectName", name.as_ref().into());
        reader.set("AssemblyName", name.into());
        let files = [
            reader.above(folder, "Directory.Build.props"),
            Some(path.to_owned()),
            reader.above(folder, "Directory.Build.targets"),
        ];
        files.into_iter().flatten().for_each(|it| reader.file(&it));
        reader.finish()
    }

    pub fn property(&self, name: &str) -> &str {
        self.properties.get(&name.to_lowercase()).map_or("", String::as_str)
    }

    fn is(&self, name: &str, value: &str) -> bool {
        self.property(name).eq_ignore_ascii_case(value)
    }

    pub fn is_for_tests(&self) -> bool {
        let is_runner = |name: &String| {
            ["nunit", "xunit", "mstest", "microsoft.net.test.sdk"].iter().any(|it| name.starts_with(it))
        };
        self.is("IsTestProject", "true") || self.references.iter().any(is_runner)
    }
}

struct Reader<'a> {
    sources: &'a Sources,
    folder: &'a Path,
    manifest: Manifest,
    read: Vec<PathBuf>,
    sdk: Option<String>,
    /// The usings that it takes back.
    removed: Vec<String>,
    expanded_bytes: Cell<usize>,
    fault: Option<String>,
}

impl Reader<'_> {
    fn finish(mut self) -> (Manifest, Option<String>) {
        if self.is_overgrown() {
            self.fault.get_or_insert(format!(
                "its properties expand to more than {} MiB",
                MAX_EXPANDED_BYTES >> 20
            ));
        }
        let manifest = &mut self.manifest;
        let is_off = |name| manifest.is(name, "false");
        let is_modern =
            self.sdk.is_some() && !is_off("EnableDefaultItems") && !is_off("EnableDefaultCompileItems");
        // A project that could not be read most likely has its folder too.
        manifest.takes_its_folder = is_modern || (self.fault.is_some() && manifest.sources.is_empty());
        let sdk = self.sdk.unwrap_or_default().to_lowercase();
        manifest.is_web |= sdk.contains(".web") || sdk.contains(".razor");
        if manifest.is("ImplicitUsings", "enable") || manifest.is("ImplicitUsings", "true") {
            let lists = [
                (BASIC_USINGS, true),
                (HOSTING_USINGS, sdk.contains(".web") || sdk.contains(".worker")),
                (WEB_USINGS, sdk.contains(".web")),
            ];
            let implied = lists.into_iter().filter(|it| it.1).flat_map(|it| it.0.split(' '));
            manifest.usings.extend(implied.map(|it| Using { target: it.to_owned(), alias: None }));
        }
        manifest.usings.retain(|it| !self.removed.contains(&it.target));
        (self.manifest, self.fault)
    }

    fn set(&mut self, name: &str, value: String) {
        self.manifest.properties.insert(name.to_lowercase(), value);
    }

    fn above(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let inside = folder.ancestors().take_while(|it| it.starts_with(self.sources.root()));
        inside.map(|it| it.join(name)).find(|it| self.sources.manifest(it).is_some())
    }

    fn file(&mut self, path: &Path) {
        if self.read.len() >= MAX_IMPORTS || self.read.iter().any(|it| it == path) {
            return;
        }
        let Some(document) = self.sources.manifest(path) else { return };
        self.read.push(path.to_owned());
        match crate::xml::parse(document.text()) {
            Ok(tree) => {
                let root = tree.root_element();
                self.sdk = root.attribute("Sdk").map(str::to_owned).or(self.sdk.take());
                self.children(root, path.parent().unwrap_or(path));
            }
            Err(error) => {
                let name = path.file_name().unwrap_or_default().display();
                self.fault.get_or_insert(format!("{name} is not well-formed XML ({error})"));
            }
        }
    }

    fn children(&mut self, parent: Node<'_, '_>, here: &Path) {
        for node in parent.children().filter(Node::is_element) {
            self.set("MSBuildThisFileDirectory", format!("{}/", here.display()));
            match (parent.tag_name().name(), node.tag_name().name()) {
                ("PropertyGroup", name) => {
                    let value = self.expand(node.text().unwrap_or_default().trim());
                    if !is_conditional(node) || self.manifest.property(name).is_empty() {
                        self.set(name, value);
                    }
                }
                ("ItemGroup", _) => self.item(node),
                (_, "PropertyGroup" | "ItemGroup" | "Choose" | "When" | "Otherwise") => {
                    self.children(node, here)
                }
                (_, "Sdk") => self.sdk = node.attribute("Name").map(str::to_owned),
                (_, "Import") => self.import(node, here),
                _ => {}
            }
        }
    }

    fn import(&mut self, node: Node<'_, '_>, here: &Path) {
        let written = node.attribute("Project").unwrap_or_default();
        let outer =
            ["Directory.Build.props", "Directory.Build.targets"].into_iter().find(|it| written.contains(it));
        if let Some(sdk) = node.attribute("Sdk") {
            self.sdk = Some(sdk.to_owned());
        } else if let Some(name) = outer.filter(|_| written.contains("FileAbove")) {
            here.parent().and_then(|it| self.above(it, name)).into_iter().for_each(|it| self.file(&it));
        } else {
            let path = joined(here, &self.expand(written).replace('\\', "/"));
            if path.starts_with(self.sources.root()) {
                self.file(&path);
            }
        }
    }

    fn item(&mut self, node: Node<'_, '_>) {
        let detail = |name| {
            node.attribute(name).or_else(|| node.children().find(|it| it.tag_name().name() == name)?.text())
        };
        let list = |name| -> Vec<String> {
            let all = self.expand(detail(name).unwrap_or_default()).replace('\\', "/");
            all.split(';').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
        };
        let (added, hints, excluded) = (list("Include"), list("HintPath"), list("Exclude"));
        let removed = if is_conditional(node) { Vec::new() } else { list("Remove") };
        let (folder, manifest) = (self.folder, &mut self.manifest);
        match node.tag_name().name() {
            "Compile" => {
                for (patterns, adds) in [(added, true), (excluded, false), (removed, false)] {
                    manifest
                        .sources
                        .extend(patterns.iter().filter_map(|it| Some((files(folder, it)?, adds))));
                }
            }
            "ProjectReference" => {
                manifest.projects.extend(added.iter().map(|it| lower_case(&joined(folder, it))))
            }
            "Reference" | "PackageReference" => {
                manifest.assemblies.extend(
                    hints.iter().chain(&added).filter(|it| it.ends_with(".dll")).map(|it| joined(folder, it)),
                );
                manifest
                    .references
                    .extend(added.iter().filter_map(|it| it.split(',').next()).map(str::to_lowercase));
            }
            "FrameworkReference" => manifest.is_web |= added.iter().any(|it| it.contains("AspNetCore")),
            "Using" => {
                let alias = detail("Alias").map(str::to_owned);
                manifest
                    .usings
                    .extend(added.into_iter().map(|target| Using { target, alias: alias.clone() }));
                self.removed.extend(removed);
            }
            "InternalsVisibleTo" => manifest.has_friends = true,
            "AssemblyAttribute" => {
                manifest.has_friends |= added.iter().any(|it| it.contains("InternalsVisibleTo"))
            }
            _ => {}
        }
    }

    fn is_overgrown(&self) -> bool {
        self.expanded_bytes.get() > MAX_EXPANDED_BYTES
    }

    /// A property that is not set is empty, as it is for MSBuild.
    fn expand(&self, text: &str) -> String {
        let mut pieces = text.split("$(");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for (name, rest) in pieces.map(|it| it.split_once(')').unwrap_or((it, ""))) {
            let value = self.manifest.property(name);
            self.expanded_bytes.update(|bytes| bytes + value.len());
            expanded.extend([if self.is_overgrown() { "" } else { value }, rest]);
        }
        expanded
    }
}

fn is_conditional(node: Node<'_, '_>) -> bool {
    node.ancestors().any(|it| it.has_attribute("Condition") || it.tag_name().name() == "Otherwise")
}

fn files(folder: &Path, written: &str) -> Option<Files> {
    let path = lower_case(&joined(folder, &written.replace("%20", " ").replace("%27", "'")));
    let Some(wildcard) = path.find(['*', '?']) else { return Some(Files::One(path)) };
    let pattern =
        format!("{}{}", globset::escape(&path[..wildcard]), path[wildcard..].replace("**.", "**/*."));
    Some(Files::Matching(GlobBuilder::new(&pattern).literal_separator(true).build().ok()?.compile_matcher()))
}
