//! Plugins as folders: finding them, and knowing whether each may start.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::{fs, io};

use purlin_config::read_jsonc;
use purlin_store::History;
use purlin_text::one_line;
use purlin_tools::{ToolError, hex};
use purlin_workspace::Workspace;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::trust::{self, Claim};

pub(super) const PROJECT_FOLDER: &str = ".purlin/plugins";
const OWN_MANIFEST: &str = "purlin-plugin.json";
const MAX_FILES: usize = 50_000;
const MAX_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plugin {
    pub name: String,
    pub description: String,
    pub folder: PathBuf,
    pub is_projects: bool,
    /// `None` for a JavaScript module.
    pub command: Option<Vec<String>>,
}

/// A `package.json`, or the `purlin-plugin.json` of a plugin in another language.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with `name` and `description`")]
pub(super) struct Manifest {
    pub name: Option<String>,
    description: Option<String>,
    pub dependencies: serde_json::Map<String, serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "an object with `command`")]
struct Program {
    command: Option<Vec<String>>,
}

impl Manifest {
    pub fn of(folder: &Path) -> Result<Self, String> {
        let own = Some(folder.join(OWN_MANIFEST)).filter(|it| it.exists());
        read_jsonc(&own.unwrap_or_else(|| folder.join("package.json"))).map_err(|it| it.to_string())
    }
}

pub(super) fn users_folder(workspace: &Workspace) -> PathBuf {
    workspace.home().config_folder().join("plugins")
}

pub(super) fn is_a_name(name: &str) -> bool {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    name.starts_with(|it: char| it.is_ascii_alphabetic()) && name.chars().all(is_plain) && name.len() <= 48
}

/// Sorted by name, and then the warnings. The user's plugin hides a project's of the same name.
pub(crate) fn find_plugins(workspace: &Workspace) -> (Vec<Plugin>, Vec<String>) {
    let (mut plugins, mut warnings) = (Vec::new(), Vec::new());
    for (shelf, is_projects) in
        [(users_folder(workspace), false), (workspace.root().path().join(PROJECT_FOLDER), true)]
    {
        for entry in fs::read_dir(shelf).into_iter().flatten().flatten() {
            let (name, folder) = (entry.file_name().display().to_string(), entry.path());
            if name.starts_with('.') || name.ends_with(".off") {
                continue;
            }
            match Plugin::read(name, folder.clone(), is_projects) {
                Ok(plugin) => plugins.push(plugin),
                Err(fault) => warnings.push(format!("the plugin {} was left out: {fault}", folder.display())),
            }
        }
    }
    plugins.sort_by(|a, b| a.name.cmp(&b.name));
    plugins.dedup_by(|a, b| a.name == b.name);
    warnings.sort();
    (plugins, warnings)
}

/// Every file under `folder` but those of its own repository, in order, each by its path from there. Links are
/// followed, as they are when it runs.
pub(super) fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .follow_links(true)
        .filter_entry(|it| it.depth() > 1 || it.file_name() != ".git")
        .sort_by_file_name(Ord::cmp);
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in walk.build().skip(1) {
        let entry = entry.map_err(io::Error::other)?;
        let about = entry.path().metadata()?;
        bytes += about.len();
        if files.len() >= MAX_FILES || bytes > MAX_BYTES {
            return Err(io::Error::other(format!(
                "it has over {MAX_FILES} files, or over {} MiB",
                MAX_BYTES >> 20
            )));
        }
        if about.is_file() {
            files.push(entry.path().strip_prefix(folder).map_err(io::Error::other)?.to_owned());
        }
    }
    Ok(files)
}

impl Plugin {
    pub(super) fn read(name: String, folder: PathBuf, is_projects: bool) -> Result<Self, String> {
        if !folder.is_dir() {
            return Err("it is not a folder; `purlin plugins install` makes one of a file".to_owned());
        }
        if !is_a_name(&name) {
            return Err(format!(
                "its name `{name}` must start with a letter, and be at most 48 letters, digits, `-`, `_` and `.`"
            ));
        }
        let Program { command } = read_jsonc(&folder.join(OWN_MANIFEST)).map_err(|it| it.to_string())?;
        let is_javascript = |file: fs::DirEntry| {
            let name = file.file_name().display().to_string();
            name == "package.json" || name.starts_with("index.")
        };
        if command.is_none() && !fs::read_dir(&folder).into_iter().flatten().flatten().any(is_javascript) {
            return Err(format!(
                "it has no index.mjs, no package.json, and no {OWN_MANIFEST} with a `command`"
            ));
        }
        let description = one_line(&Manifest::of(&folder)?.description.unwrap_or_default(), 300);
        Ok(Self { name, description, folder, is_projects, command })
    }

    pub fn source(&self) -> String {
        if self.is_projects {
            format!("{PROJECT_FOLDER}/{}", self.name)
        } else {
            self.folder.display().to_string()
        }
    }

    /// As the rules for commands see it. To them, one that named Purlin's own folder might change that.
    pub fn words_for_rules(&self) -> Vec<String> {
        self.command.clone().unwrap_or_else(|| vec!["node".to_owned(), self.name.clone()])
    }

    pub fn words(&self) -> Vec<String> {
        self.command.clone().unwrap_or_else(|| vec!["node".to_owned(), self.folder.display().to_string()])
    }

    /// It covers every file in the folder, and so reads them all.
    pub fn claim(&self) -> io::Result<Claim> {
        let mut hasher = Sha256::new();
        for path in files_in(&self.folder)? {
            let file = fs::File::open(self.folder.join(&path))?;
            hasher.update(format!("{path:?} {}\n", file.metadata()?.len()));
            let mut content = io::BufReader::new(file);
            while let piece @ [_, ..] = content.fill_buf()? {
                hasher.update(piece);
                let length = piece.len();
                content.consume(length);
            }
        }
        Ok(Claim { subject: self.subject(), digest: hex(&hasher.finalize()) })
    }

    fn subject(&self) -> String {
        format!("plugin {}", self.name)
    }

    /// A file beside the folder of a user's plugin, which keeps it from starting.
    pub(super) fn off_switch(&self) -> PathBuf {
        self.folder.with_added_extension("off")
    }

    /// Whether it starts with the agent. It may block.
    pub fn is_trusted(&self, history: &History) -> bool {
        match self.is_projects {
            true => self.claim().is_ok_and(|claim| claim.is_trusted(history)),
            false => !self.off_switch().exists(),
        }
    }

    pub(super) fn set_trusted(&self, is_trusted: bool, history: &History) -> Result<(), ToolError> {
        match (self.is_projects, is_trusted) {
            (true, true) => {
                self.claim().map_err(ToolError::failed)?.trust(history).map_err(ToolError::failed)
            }
            (true, false) => trust::revoke(&self.subject(), history).map_err(ToolError::failed),
            (false, true) if !self.off_switch().exists() => Ok(()),
            (false, true) => fs::remove_file(self.off_switch()).map_err(ToolError::failed),
            (false, false) => fs::write(self.off_switch(), "").map_err(ToolError::failed),
        }
    }
}
