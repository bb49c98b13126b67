//! The user's own dealings with the notes. Each method may block.

use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::memory::{
    ChangeMemoryParams, MemoryAction, MemoryParams, MemoryReport, Note, RememberParams,
};
use purlin_text::one_line;
use purlin_tools::counted;
use purlin_workspace::{Notes, Query, why_stale};

use crate::{Agent, ago};

const NOTES_FOUND: u32 = 20;
const EXCERPT_BYTES: usize = 100;

impl Agent {
    fn notes(&self) -> Result<Notes<'_>, Failure> {
        self.workspace.configure().map(|_| self.workspace.notes()).map_err(usage)
    }

    pub fn memory(
        &self,
        MemoryParams { query, note, deleted }: MemoryParams,
    ) -> Result<MemoryReport, Failure> {
        let (notes, if_none) = match (note, query) {
            (Some(key), _) => {
                let note = self.notes()?.find(&key)?;
                return Ok(MemoryReport { text: in_full(&note), notes: vec![note] });
            }
            (None, Some(query)) => {
                (self.notes()?.search(&Query::new(&query), NOTES_FOUND)?, "No note matches.")
            }
            (None, None) if deleted => (self.notes()?.list(true)?, "No note has been deleted."),
            (None, None) => {
                (self.notes()?.list(false)?, "There are no notes. `purlin memory save TITLE TEXT` makes one.")
            }
        };
        let text = if notes.is_empty() {
            if_none.to_owned()
        } else {
            counted(notes.len(), "note") + &listing(&notes)
        };
        Ok(MemoryReport { notes, text })
    }

    pub fn remember(
        &self,
        RememberParams { title, text, sources, global }: RememberParams,
    ) -> Result<MemoryReport, Failure> {
        let (notes, kept) = (self.notes()?, [&title, &text].map(|it| self.redactor.redact(it)));
        let note = notes.save(notes.draft(&kept[0], &kept[1], &sources, global)?, false)?;
        self.audit(None, "memory save", &note.title, "done");
        let mut account = format!("Saved note {}.", note.id);
        account.extend(
            (!note.earlier.is_empty())
                .then(|| format!(" `purlin memory show {}` has its earlier text.", note.id)),
        );
        account.extend((kept != [title, text]).then_some(" A secret was taken out of it."));
        Ok(MemoryReport { notes: vec![note], text: account })
    }

    pub fn change_memory(
        &self,
        ChangeMemoryParams { action, note }: ChangeMemoryParams,
    ) -> Result<MemoryReport, Failure> {
        let notes = self.notes()?.change(action, note.as_deref())?;
        let ids = notes.iter().map(|note| note.id.as_str()).collect::<Vec<_>>().join(", ");
        self.audit(None, &format!("memory {action:?}").to_lowercase(), &ids, "done");
        let titled = notes.first().map(|note| format!("{ids}, {:?}", note.title)).unwrap_or_default();
        let text = match action {
            MemoryAction::Refresh => format!("Note {ids} now stands for its files as they are."),
            MemoryAction::Delete => {
                format!("Deleted note {titled}. `purlin memory restore {ids}` brings it back.")
            }
            MemoryAction::Restore => format!("Restored note {titled}."),
            MemoryAction::Purge => format!("Deleted note {titled}, for good."),
            MemoryAction::Tidy => {
                let stale: Vec<_> =
                    self.notes()?.list(false)?.into_iter().filter(|note| note.stale).collect();
                let mut text = format!(
                    "Deleted {} that repeated another or had lost every file.{}",
                    counted(notes.len(), "note"),
                    listing(&notes)
                );
                text.extend((!notes.is_empty()).then_some("\n`purlin memory restore ID` brings one back."));
                text.extend(
                    (!stale.is_empty()).then(|| format!("\nTo refresh or delete:{}", listing(&stale))),
                );
                text
            }
        };
        Ok(MemoryReport { notes, text })
    }
}

fn listing(notes: &[Note]) -> String {
    notes
        .iter()
        .map(|note| format!("\n{}\n      {}", heading(note), one_line(&note.text, EXCERPT_BYTES)))
        .collect()
}

fn heading(note: &Note) -> String {
    let mut facts = vec![ago(note.time)];
    facts.extend(
        [(note.global, "global"), (note.by_model, "by a model"), (note.deleted, "deleted")]
            .iter()
            .filter(|it| it.0)
            .map(|it| it.1.to_owned()),
    );
    facts.extend(note.stale.then(|| format!("stale: {}", why_stale(note))));
    format!("{:>4}  {}  ({})", note.id, note.title, facts.join(", "))
}

fn in_full(note: &Note) -> String {
    let mut text = format!("{}\n\n{}", heading(note).trim_start(), note.text);
    let sources: Vec<_> =
        note.sources.iter().map(|source| format!("{} ({})", source.path, source.state)).collect();
    text.extend((!sources.is_empty()).then(|| format!("\n\nIt cites {}", sources.join(", "))));
    text.extend(note.earlier.iter().map(|it| format!("\n\nAs saved {}:\n{}", ago(it.time), it.text)));
    text
}
