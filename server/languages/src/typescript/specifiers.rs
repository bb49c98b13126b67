//! From an import's specifier to a file, as the compiler and the usual bundlers would find it.

use std::path::{Path, PathBuf};

use purlin_graph::{SourceFile, Sources};

use super::project::ScriptProject;
use super::{is_javascript, is_source};
use crate::paths::joined;

const EXTENSIONS: [&str; 7] = [".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mjs", ".cjs"];

/// What a specifier's own extension may stand for, best first.
const STANDS_FOR: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"]),
    (".jsx", &[".tsx", ".jsx", ".d.ts"]),
    (".mjs", &[".mts", ".mjs", ".d.mts"]),
    (".cjs", &[".cts", ".cjs", ".d.cts"]),
];

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process \
    punycode querystring readline repl stream string_decoder sys timers tls tty url util v8 vm wasi \
    worker_threads zlib";

pub enum Destination<'g> {
    File(&'g SourceFile),
    /// An installed package without types, or a file that is not code.
    Untyped,
    /// A package that the project is known to use.
    NotInstalled,
    /// It might be a file of the project, under a name that only a build tool knows.
    Lost,
}

/// The package's name, and the path in it as `exports` writes it.
fn split(specifier: &str) -> (&str, String) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let (name, rest) = specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at));
    (name, format!(".{rest}"))
}

impl ScriptProject {
    pub fn destination<'g>(&self, sources: &'g Sources, folder: &Path, specifier: &str) -> Destination<'g> {
        let (name, subpath) = split(specifier);
        let is_relative = matches!(name, "." | ".." | "");
        let found = match is_relative {
            true => self.file_or_folder(sources, &joined(folder, specifier)),
            false => self.by_configuration(sources, folder, specifier),
        };
        let found = found.or_else(|| self.in_package(sources, folder, specifier).filter(|_| !is_relative));
        let is_asset = [".json", ".css", ".scss", ".svg", ".png", ".jpg", ".html", ".node", ".wasm"]
            .iter()
            .any(|extension| subpath.ends_with(extension));
        match found {
            Some(file) => Destination::File(file),
            None if is_asset => Destination::Untyped,
            None if is_relative || self.own_package(name).is_some() => Destination::Lost,
            None if installations(folder, name).next().is_some() => Destination::Untyped,
            None if name.contains(':')
                || NODE_MODULES.split_whitespace().any(|it| it == name)
                || self.packages.iter().any(|(_, package)| package.depends_on(name)) =>
            {
                Destination::NotInstalled
            }
            None => Destination::Lost,
        }
    }

    fn own_package(&self, name: &str) -> Option<&Path> {
        self.packages.iter().find(|(_, it)| it.name.as_deref() == Some(name)).map(|(folder, _)| &**folder)
    }

    fn by_configuration<'g>(
        &self,
        sources: &'g Sources,
        folder: &Path,
        specifier: &str,
    ) -> Option<&'g SourceFile> {
        let around = self.configurations.iter().filter(|it| folder.starts_with(&it.folder));
        let around = around.filter(|it| !folder.strip_prefix(&it.folder).is_ok_and(is_installed));
        around.flat_map(|it| it.locations(specifier)).find_map(|path| self.file_or_folder(sources, &path))
    }

    pub fn in_package<'g>(
        &self,
        sources: &'g Sources,
        folder: &Path,
        specifier: &str,
    ) -> Option<&'g SourceFile> {
        if specifier.starts_with('#') {
            let own = folder.ancestors().find(|it| self.package_at(sources, it).is_some())?;
            return self.entry(sources, own, specifier);
        }
        let (name, subpath) = split(specifier);
        if let Some(file) = self.own_package(name).and_then(|own| self.entry(sources, own, &subpath)) {
            return Some(file);
        }
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let installed = installations(folder, name).chain(installations(folder, &types));
        installed.filter_map(|package| self.entry(sources, &package, &subpath)).next()
    }

    fn entry<'g>(&self, sources: &'g Sources, package: &Path, subpath: &str) -> Option<&'g SourceFile> {
        let targets = self.package_at(sources, package).unwrap_or_default().targets(subpath);
        let paths: Vec<_> = targets.iter().map(|target| joined(package, target)).collect();
        // What a build would make stands for its source, which is what a rename edits.
        let is_own = self.packages.iter().any(|(folder, _)| folder == package);
        let unbuilt = paths.iter().filter(|_| is_own).flat_map(|path| self.sources_of(package, path));
        let found = |path: &Path| file(sources, path).or_else(|| file(sources, &path.join("index")));
        let own = paths
            .iter()
            .cloned()
            .chain(unbuilt)
            .filter_map(|path| found(&path))
            .find(|it| it.is_in_project());
        own.or_else(|| paths.iter().find_map(|path| found(path)))
    }

    fn sources_of(&self, package: &Path, built: &Path) -> Vec<PathBuf> {
        let configured = self.configurations.iter().filter(|it| it.folder == package).filter_map(|it| {
            let inside = built.strip_prefix(it.out_dir.as_ref()?).ok()?;
            Some(it.root_dir.clone().unwrap_or_else(|| package.join("src")).join(inside))
        });
        let inside = built.strip_prefix(package).unwrap_or(built);
        let by_custom =
            (0..3).map(|skipped| package.join("src").join(inside.iter().skip(skipped).collect::<PathBuf>()));
        let as_script = |path: PathBuf| PathBuf::from(path.to_string_lossy().replace(".d.ts", ".js"));
        configured.chain(by_custom).filter(|path| *path != package.join("src")).map(as_script).collect()
    }

    fn file_or_folder<'g>(&self, sources: &'g Sources, path: &Path) -> Option<&'g SourceFile> {
        file(sources, path).or_else(|| self.entry(sources, path, "."))
    }
}

fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

/// The folders of a package, nearest first, with links followed.
pub fn installations<'a>(folder: &'a Path, name: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    folder.ancestors().filter_map(move |it| it.join("node_modules").join(name).canonicalize().ok())
}

/// Outside the project only typed files are read.
pub fn file<'g>(sources: &'g Sources, path: &Path) -> Option<&'g SourceFile> {
    let (folder, name) = (sources.folder(path.parent()?)?, path.file_name()?.to_str()?);
    let replaced =
        STANDS_FOR.iter().filter_map(|(written, meant)| Some((name.strip_suffix(written)?, *meant)));
    let spellings = replaced.chain([(name, &EXTENSIONS[..])]);
    let names =
        spellings.flat_map(|(stem, extensions)| extensions.iter().map(move |it| format!("{stem}{it}")));
    let names = names.chain(is_source(name).then(|| name.to_owned()));
    names
        .filter_map(|name| folder.file(&name))
        .find(|it| it.is_in_project() || !is_javascript(it.file_name()))
}
