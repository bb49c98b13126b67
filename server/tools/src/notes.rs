//! The tools for durable notes. None of them can lose a text: what is replaced or deleted is kept.

use purlin_protocol::memory::{MemoryAction, Note};
use purlin_workspace::{Query, why_stale};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Keeping, Tool, ToolError};

const NOTES_FOUND: u32 = 8;
const NOTES_LISTED: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MemorySave {
    /// A few words.
    title: String,
    /// What to remember.
    text: String,
    /// The files that it is about. It is withheld once one of them changes.
    sources: Option<Vec<String>>,
    /// For all of the user's projects.
    global: Option<bool>,
}

impl Tool for MemorySave {
    const NAME: &'static str = "memory_save";
    const DESCRIPTION: &'static str = "Remember a fact or a preference for later conversations. \
        A note that has this title is replaced.";
    const FAMILY: Family = Family::Memory;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.title.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (title, text) = (context.without_secrets(&self.title), context.without_secrets(&self.text));
        let (notes, is_global) = (context.workspace.notes(), self.global.unwrap_or(false));
        let draft = notes.draft(&title, &text, &self.sources.unwrap_or_default(), is_global)?;
        let old = notes.replaced_by(&draft)?;
        let keeping = Keeping::new(|workspace, _| {
            let note = workspace.notes().save(draft, true)?;
            let replaced = if note.earlier.is_empty() { "" } else { " Its earlier text is kept." };
            Ok(format!("Saved note {}.{replaced}", note.id))
        });
        let question = match &old {
            _ if is_global => format!("Remember {title:?} in every project"),
            Some(old) if !old.by_model => format!("Replace your note {title:?}"),
            _ => return Ok(Effect::Keep(keeping)),
        };
        let before = old.map(|old| old.text + "\n").unwrap_or_default();
        Ok(Effect::Keep(keeping.if_allowed(question, &title, &before, &(text + "\n"))))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MemorySearch {
    /// Plain words.
    query: String,
}

impl Tool for MemorySearch {
    const NAME: &'static str = "memory_search";
    const DESCRIPTION: &'static str = "Search the notes that were saved in earlier conversations.";
    const FAMILY: Family = Family::Memory;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.query.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let notes = context.workspace.notes().search(&Query::new(&self.query), NOTES_FOUND)?;
        let shown = |note: &Note| match note.stale {
            true => format!(
                "{}. Its text is withheld: check it with memory_list, then save it again.",
                heading(note)
            ),
            false => recalled(note),
        };
        Ok(listing(notes.iter().map(shown).collect(), "No note matches."))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MemoryList {
    /// The id or title of the note to read.
    id: Option<String>,
}

impl Tool for MemoryList {
    const NAME: &'static str = "memory_list";
    const DESCRIPTION: &'static str = "List the titles of the saved notes, or read one, even if it is stale.";
    const FAMILY: Family = Family::Memory;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.id.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        if let Some(id) = self.id.filter(|id| !id.is_empty()) {
            return Ok(Effect::Answer(recalled(&live(context, &id)?)));
        }
        let notes = context.workspace.notes().list(false)?;
        let mut lines: Vec<_> = notes.iter().take(NOTES_LISTED).map(heading).collect();
        lines.extend(
            (notes.len() > NOTES_LISTED).then(|| format!("[of {} notes; search for the rest]", notes.len())),
        );
        Ok(listing(lines, "There are no notes."))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MemoryDelete {
    /// Its id or title.
    id: String,
}

impl Tool for MemoryDelete {
    const NAME: &'static str = "memory_delete";
    const DESCRIPTION: &'static str = "Forget a saved note that is wrong or no longer of use.";
    const FAMILY: Family = Family::Memory;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.id.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let Note { id, title, text, global, by_model, .. } = live(context, &self.id)?;
        let keeping = Keeping::new(move |workspace, _| {
            workspace.notes().change(MemoryAction::Delete, Some(&id))?;
            Ok(format!("Deleted note {id}. The user can restore it."))
        });
        let question = match (global, by_model) {
            (true, _) => format!("Forget {title:?} in every project"),
            (false, false) => format!("Delete your note {title:?}"),
            (false, true) => return Ok(Effect::Keep(keeping)),
        };
        Ok(Effect::Keep(keeping.if_allowed(question, &title, &(text + "\n"), "")))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MemoryTidy {}

impl Tool for MemoryTidy {
    const NAME: &'static str = "memory_tidy";
    const DESCRIPTION: &'static str =
        "Delete the project's notes by a model that repeat another, or whose files are all gone.";
    const FAMILY: Family = Family::Memory;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, _: &mut Context) -> Result<Effect, ToolError> {
        Ok(Effect::Keep(Keeping::new(|workspace, _| {
            let deleted = workspace.notes().tidy(true)?;
            let lines: String = deleted.iter().map(|note| format!("\n{}", heading(note))).collect();
            Ok(format!("Deleted {}.{lines}", counted(deleted.len(), "note")))
        })))
    }
}

/// A note as a model is given it.
pub fn recalled(note: &Note) -> String {
    format!("{}:\n{}\n", heading(note), note.text)
}

fn heading(note: &Note) -> String {
    let author = if note.by_model { "a model" } else { "the user" };
    let paths: Vec<_> = note.sources.iter().map(|source| source.path.as_str()).collect();
    let standing = match note.stale {
        true => format!("; stale: {}", why_stale(note)),
        false if paths.is_empty() => String::new(),
        false => format!("; about {}", paths.join(", ")),
    };
    format!("Note {}, {} (by {author}{standing})", note.id, note.title)
}

fn live(context: &Context, id: &str) -> Result<Note, ToolError> {
    let note = context.workspace.notes().find(id)?;
    if note.deleted { Err(ToolError::Failed(format!("note {} has been deleted", note.id))) } else { Ok(note) }
}

fn listing(lines: Vec<String>, if_empty: &str) -> Effect {
    Effect::Answer(if lines.is_empty() { if_empty.to_owned() } else { lines.join("\n") })
}
