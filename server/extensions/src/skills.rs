//! Skills: folders whose SKILL.md says how to do one kind of task.
//!
//! Only names and descriptions are held. A skill's text is read when it is activated, so it is never out of date.

mod candidates;
mod header;
mod library;
mod tools;
mod trials;

use std::path::Path;
use std::sync::Arc;

use ignore::WalkBuilder;
pub(crate) use library::Library;
pub use library::is_in_a_skill;
use purlin_protocol::capabilities::{Origin, SkillEntry, Uses};
use purlin_text::{Document, RelPath, Root};
use purlin_tools::{Activation, ToolError};
use purlin_workspace::{Workspace, may_hold_credentials};
pub(crate) use tools::tools;
pub(crate) use trials::{report, text_of};

use crate::{FrontMatter, with_plain_endings};

/// With its references it must fit into one result of a tool.
const MAX_BYTES: usize = 36_000;
/// References come with the skill while all of it stays under this.
const QUOTED_BYTES: usize = 12_000;
const FILES_LISTED: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Skill {
    pub name: String,
    pub description: String,
    pub place: Place,
}

/// Where a SKILL.md is. A path is from the project's root, with its links followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Project { file: RelPath, folder: RelPath },
    User { file: RelPath, folder: RelPath, shown: String },
    Bundled(&'static str),
}

impl Place {
    /// The bounds within which it is read, and the way to its file and its folder.
    fn on_disk(&self, workspace: &Workspace) -> Option<(Root, &RelPath, &RelPath)> {
        match self {
            Self::Project { file, folder } => Some((workspace.root().clone(), file, folder)),
            Self::User { file, folder, .. } => Some((workspace.root().unconfined(), file, folder)),
            Self::Bundled(_) => None,
        }
    }

    /// The error does not name the place.
    fn read(&self, workspace: &Workspace) -> Result<Arc<Document>, String> {
        match self {
            Self::Bundled(text) => Ok(Document::new(*text).into()),
            Self::Project { file, .. } => read_text(workspace, workspace.root(), file),
            Self::User { file, .. } => read_text(workspace, &workspace.root().unconfined(), file),
        }
    }
}

impl Skill {
    pub fn entry(&self, usage: Uses) -> SkillEntry {
        let (origin, path) = match &self.place {
            Place::Project { file, .. } => (Origin::Project, Some(file.to_string())),
            Place::User { shown, .. } => (Origin::User, Some(shown.clone())),
            Place::Bundled(_) => (Origin::Bundled, None),
        };
        SkillEntry { name: self.name.clone(), description: self.description.clone(), origin, path, usage }
    }

    pub fn read(&self, workspace: &Workspace) -> Result<Arc<Document>, ToolError> {
        self.place
            .read(workspace)
            .map_err(|reason| ToolError::Failed(format!("the skill {} cannot be read: {reason}", self.name)))
    }

    /// The other files in its folder, from there.
    pub fn files(&self, workspace: &Workspace) -> Vec<String> {
        let Some((root, _, folder)) = self.place.on_disk(workspace) else { return Vec::new() };
        let top = root.join(folder);
        let mut walk = WalkBuilder::new(&top);
        let entries =
            walk.standard_filters(false).hidden(true).max_depth(Some(3)).sort_by_file_name(Ord::cmp).build();
        let name = |place: &Path| Some(place.strip_prefix(&top).ok()?.to_str()?.replace('\\', "/"));
        let names = entries.flatten().filter(|it| it.path().is_file()).filter_map(|it| name(it.path()));
        let is_offered = |name: &String| {
            !name.eq_ignore_ascii_case(library::FILE) && self.locate(workspace, name).is_some()
        };
        names.filter(is_offered).take(FILES_LISTED).collect()
    }

    /// `None` for what leads out of its folder, is denied or may hold credentials.
    fn locate(&self, workspace: &Workspace, file: &str) -> Option<(Root, RelPath)> {
        let (root, _, folder) = self.place.on_disk(workspace)?;
        let real = root.confine(root.join(folder).join(file)).ok()?;
        let [place, top] = [&real, folder].map(|path| root.join(path).canonicalize().ok());
        let inside = RelPath::new(place?.strip_prefix(top?).ok()?.to_str()?);
        (!may_hold_credentials(&inside)).then_some((root, real))
    }

    pub fn reference(&self, workspace: &Workspace, file: &str) -> Result<String, ToolError> {
        let missing = || ToolError::Failed(format!("the skill {} has no file {file}", self.name));
        let (root, path) = self.locate(workspace, file).ok_or_else(missing)?;
        let document =
            read_text(workspace, &root, &path).map_err(|it| ToolError::Failed(format!("{file}: {it}")))?;
        Ok(format!(
            "<reference name=\"{}/{file}\">\n{}\n</reference>",
            self.name,
            with_plain_endings(document.text().trim())
        ))
    }

    /// `document` is one of its texts.
    pub fn activate(&self, workspace: &Workspace, document: &Document) -> Activation {
        let whole = with_plain_endings(document.text());
        let body = FrontMatter::of(&whole).body;
        let mut text = format!("<skill name=\"{}\">\n{body}\n</skill>", self.name);
        let mut unread = Vec::new();
        for file in self.files(workspace) {
            let is_for_reading = file.starts_with("references/")
                || (file.to_lowercase().ends_with(".md") && body.contains(&file));
            let quoted = is_for_reading.then(|| self.reference(workspace, &file).ok()).flatten();
            match quoted.filter(|it| text.len() + it.len() <= QUOTED_BYTES) {
                Some(quoted) => text = text + "\n" + &quoted,
                None => unread.push(file),
            }
        }
        if let Some(path) = self.entry(Uses::default()).path.filter(|_| !unread.is_empty()) {
            let (name, unread) = (&self.name, unread.join(", "));
            text += &format!("\nBeside {path}: {unread}. To read one, activate {name}/FILE.");
        }
        Activation::Skill { name: self.name.clone(), version: version_of(document), text }
    }
}

fn read_text(workspace: &Workspace, root: &Root, path: &RelPath) -> Result<Arc<Document>, String> {
    fit_to_read(workspace.read(root, path).map_err(|error| error.to_string())?)
}

fn fit_to_read(document: Arc<Document>) -> Result<Arc<Document>, String> {
    match document.text().len() {
        _ if document.is_binary() || !document.is_utf8() => {
            Err("it is not UTF-8 text; save it as that".to_owned())
        }
        bytes if bytes > MAX_BYTES => Err(format!(
            "it has {bytes} bytes, and the limit is {MAX_BYTES}; move some of it to other files beside it"
        )),
        _ => Ok(document),
    }
}

/// The id of exactly this text.
fn version_of(document: &Document) -> String {
    document.hash().to_string()[..12].to_owned()
}

pub(crate) fn split_version(name: &str) -> (&str, Option<&str>) {
    name.trim().split_once('@').map_or((name.trim(), None), |(name, version)| (name, Some(version)))
}
