//! What a run has from its start: the kernel, and whatever its task's words call for.

use purlin_tools::Definition;
use purlin_workspace::{Query, terms_of};

use crate::skills::Skill;

/// In the order in which they are offered.
pub const KERNEL: [&str; 12] = [
    "read_file",
    "edit_file",
    "write_file",
    "list_files",
    "grep",
    "bash",
    "search",
    "update_steps",
    "code_context",
    "change_impact",
    "capability_search",
    "capability_activate",
];

/// The words that call for each tool, besides its name. They are compared by their stems.
#[rustfmt::skip]
const CUES: [(&str, &[&str]); 31] = [
    ("web_fetch", &["http", "https", "url", "website", "web page", "webpage", "online", "internet"]),
    ("search_symbols", &["symbol", "declared", "declaration", "definition", "defined"]),
    ("rename_plan", &["rename"]),
    ("signature_plan", &["signature", "parameter", "argument"]),
    ("missing_implementations", &["interface", "trait", "abstract"]),
    ("dead_code", &["unused", "unreachable"]),
    ("test_gaps", &["untested", "coverage"]),
    ("verify_change", &["verify", "refactor", "uncommitted"]),
    ("init_project", &["purlin md"]),
    ("memory_save", &["remember", "memorize", "memorise", "a note", "from now on", "to memory"]),
    ("memory_search", &["remember", "recall", "last time", "saved notes", "your notes", "your memory"]),
    ("memory_delete", &["forget"]),
    ("memory_tidy", &["tidy notes", "tidy the notes", "tidy your notes", "tidy memory", "tidy your memory"]),
    ("skill_create", &["a skill", "new skill"]),
    ("skill_improve", &["improve the skill", "improve skill", "update the skill"]),
    ("skill_evaluate", &["evaluate the skill", "evaluate skill"]),
    ("skill_promote_validated", &["promote the skill", "promote skill"]),
    ("browser_navigate", &["browser", "chromium", "screenshot"]),
    ("process_start", &["dev server", "development server", "in the background"]),
    ("sqlite_schema", &["sqlite"]),
    ("postgres_schema", &["postgres", "postgresql"]),
    ("notebook_read", &["ipynb", "jupyter"]),
    ("pdf_text", &["pdf"]),
    ("archive_extract", &["unzip", "untar", "tarball"]),
    ("web_search", &["search the web", "search online"]),
    ("move_file", &["move the file", "rename the file"]),
    ("delete_file", &["delete the file", "remove the file"]),
    ("container_list", &["docker", "podman"]),
    ("mcp_registry_search", &["mcp registry"]),
    ("plugin_install", &["install the plugin", "install a plugin"]),
    ("plugin_scaffold", &["purlin plugin"]),
];

const COMPANIONS: [(&str, &str); 18] = [
    ("rename_plan", "apply_rename_plan"),
    ("signature_plan", "apply_rename_plan"),
    ("memory_search", "memory_list"),
    ("memory_delete", "memory_search"),
    ("skill_improve", "skill_evaluate"),
    ("skill_evaluate", "skill_promote_validated"),
    ("browser_navigate", "browser_snapshot"),
    ("browser_snapshot", "browser_click"),
    ("browser_click", "browser_type"),
    ("process_start", "process_read"),
    ("process_write", "process_read"),
    ("process_read", "process_stop"),
    ("sqlite_schema", "sqlite_query"),
    ("postgres_schema", "postgres_query"),
    ("notebook_read", "notebook_edit"),
    ("web_search", "web_fetch"),
    ("mcp_registry_search", "mcp_install"),
    ("plugin_scaffold", "plugin_reload"),
];

/// Something that a task calls for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Primed {
    pub name: String,
    /// A skill's. A tool has none, since it is offered with its schema.
    pub description: Option<String>,
    pub reason: String,
}

pub(crate) fn cues(tool: &Definition) -> &'static [&'static str] {
    CUES.iter().find(|(name, _)| *name == tool.name).map_or(tool.cues, |(_, cues)| cues)
}

/// `tool`, and those that it is of no use without.
pub(crate) fn with_companions(tool: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(tool), |tool| COMPANIONS.iter().find(|it| it.0 == *tool).map(|it| it.1))
}

/// A task's terms, in order.
pub(crate) struct Wording(String);

impl Wording {
    pub fn of(task: &str) -> Self {
        Self(format!(" {}", terms_of(task)))
    }

    fn says(&self, phrase: &str) -> bool {
        self.0.contains(&format!(" {}", terms_of(&phrase.replace('_', " "))))
    }

    pub fn reason_for_tool(&self, tool: &Definition) -> Option<String> {
        let cue = [&*tool.name].iter().chain(cues(tool)).copied().find(|cue| self.says(cue))?;
        Some(format!("the task says \"{cue}\""))
    }

    /// A description says what a skill is for and when, so a task that it suits shares a fair part of its words.
    pub fn reason_for_skill(&self, query: &Query, skill: &Skill) -> Option<String> {
        if self.says(&skill.name) {
            return Some("the task has its name".to_owned());
        }
        let (shared, named) =
            (query.found_in(&format!("{} {}", skill.name, skill.description)), query.covers(&skill.name));
        let is_enough =
            (shared >= query.len().clamp(1, 2) && 3 * shared >= query.len().min(9)) || named == 1.0;
        is_enough
            .then(|| format!("its name and description have {shared} of the task's {} words", query.len()))
    }
}

#[cfg(test)]
pub(crate) fn all_names() -> impl Iterator<Item = &'static str> {
    KERNEL.into_iter().chain(CUES.map(|it| it.0)).chain(COMPANIONS.into_iter().flat_map(<[_; 2]>::from))
}
