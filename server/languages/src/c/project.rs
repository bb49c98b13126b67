//! Where headers are looked for: the compilation database if there is one, the project's own folders,
//! and those of the compiler.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_graph::{Gap, GapKind, Project, Rules, Sources};
use purlin_text::RelPath;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::rules::CRules;
use super::vocabulary::FileKind;
use crate::paths::joined;

const DATABASE: &str = "compile_commands.json";

#[derive(Default)]
pub struct CProject {
    /// The include path of each file that the database lists.
    by_file: FxHashMap<PathBuf, Arc<[PathBuf]>>,
    /// For all other files: every folder that any command names.
    anyones: Vec<PathBuf>,
    pub system: Vec<PathBuf>,
    /// The macros that the commands define.
    pub defined: Vec<String>,
    pub by_file_name: FxHashMap<Box<str>, Vec<RelPath>>,
    /// Whether there is a file at each path outside the project that has been tried.
    installed: Mutex<FxHashMap<PathBuf, bool>>,
    gaps: Vec<Gap>,
}

#[derive(Deserialize)]
struct Command {
    directory: PathBuf,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl CProject {
    pub fn new(sources: &Sources) -> Self {
        let mut project = Self { system: system_folders(sources), ..Self::default() };
        for path in sources.snapshot().paths().iter().filter(|it| FileKind::of(it.file_name()).is_some()) {
            project.by_file_name.entry(path.file_name().into()).or_default().push(path.clone());
        }
        for path in databases(sources) {
            project.read_database(sources, &path);
        }
        if let Some(flags) = sources.manifest(&sources.root().join("compile_flags.txt")) {
            project.read_flags(sources.root(), flags.text().lines().map(str::trim));
        }
        project
    }

    pub fn include_path(&self, file: &Path) -> &[PathBuf] {
        self.by_file.get(file).map_or(&self.anyones, |it| it)
    }

    pub fn is_installed(&self, header: &Path) -> bool {
        *self.installed.lock().entry(header.to_owned()).or_insert_with(|| header.is_file())
    }

    fn read_database(&mut self, sources: &Sources, path: &RelPath) {
        let whole = joined(sources.root(), path.as_str());
        let Some(document) = sources.manifest(&whole) else { return };
        let commands: Vec<Command> = serde_json::from_str(document.text()).unwrap_or_else(|error| {
            let (line, message) =
                (Some(error.line() as u32), format!("this is no compilation database: {error}"));
            self.gaps.push(Gap { kind: GapKind::UnreadableManifest, path: path.clone(), line, message });
            Vec::new()
        });
        let mut last: Arc<[PathBuf]> = Arc::default();
        for Command { directory, file, arguments, command } in commands {
            let directory = whole.with_file_name(directory);
            let words = arguments.or_else(|| shlex::split(&command?)).unwrap_or_default();
            let folders = self.read_flags(&directory, words.iter().map(String::as_str));
            if *last != folders {
                last = folders.into();
            }
            self.by_file.entry(joined(&directory, &file)).or_insert_with(|| last.clone());
        }
    }

    /// Gives the include path.
    fn read_flags<'w>(&mut self, directory: &Path, mut words: impl Iterator<Item = &'w str>) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        while let Some(word) = words.next() {
            let flags = ["-I", "-isystem", "-iquote", "-idirafter", "/I", "-D"];
            let Some((flag, rest)) = flags.into_iter().find_map(|it| Some((it, word.strip_prefix(it)?)))
            else {
                continue;
            };
            let value = if rest.is_empty() { words.next().unwrap_or_default() } else { rest.trim() };
            let name = value.split('=').next().unwrap_or(value);
            match flag {
                "-D" if !self.defined.iter().any(|it| it == name) => self.defined.push(name.to_owned()),
                "-D" => {}
                _ => folders.push(joined(directory, value)),
            }
        }
        let fresh: Vec<_> = folders.iter().filter(|it| !self.anyones.contains(it)).cloned().collect();
        self.anyones.extend(fresh);
        folders
    }
}

impl Project for CProject {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g> {
        Box::new(CRules::new(self, sources))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

/// A build folder is usually ignored, so the usual ones are looked at on the disk.
fn databases(sources: &Sources) -> Vec<RelPath> {
    let listed: Vec<_> =
        sources.snapshot().paths().iter().filter(|it| it.file_name() == DATABASE).cloned().collect();
    let inside = |folder: &str| {
        let entries = sources.root().join(folder).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|it| Some(format!("{folder}/{}", it.file_name().to_str()?))).collect();
        names.sort();
        names
    };
    let is_build = |folder: &String| folder.to_lowercase().contains("build") || folder == "./out";
    let builds =
        inside(".").into_iter().filter(is_build).flat_map(|it| [vec![it.clone()], inside(&it)].concat());
    let mut usual =
        [".".to_owned()].into_iter().chain(builds).map(|it| RelPath::new(&format!("{it}/{DATABASE}")));
    match listed.is_empty() {
        true => usual.find(|it| sources.root().join(it.as_str()).is_file()).into_iter().collect(),
        false => listed,
    }
}

/// Those that the environment names, then those beside the compiler on `PATH`.
fn system_folders(sources: &Sources) -> Vec<PathBuf> {
    let listed = |name| sources.variable(name).into_iter().flat_map(std::env::split_paths);
    let mut folders: Vec<_> =
        ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "INCLUDE"].into_iter().flat_map(listed).collect();
    folders.extend(listed("SDKROOT").map(|it| it.join("usr/include")));
    let has_compiler = |folder: &PathBuf| ["cc", "gcc", "clang"].iter().any(|it| folder.join(it).is_file());
    for prefix in listed("PATH")
        .filter(has_compiler)
        .filter_map(|it| Some(it.canonicalize().ok()?.parent()?.to_owned()))
    {
        let for_machine = format!("include/{}-linux-gnu", std::env::consts::ARCH);
        folders.extend(["local/include", &for_machine, "include"].map(|it| prefix.join(it)));
    }
    let mut seen = Vec::new();
    folders.retain(|it| {
        it.is_dir() && !seen.contains(it) && {
            seen.push(it.clone());
            true
        }
    });
    folders
}
