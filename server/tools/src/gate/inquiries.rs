//! The way through the gate of a question to a language's own server. What it would change is an edit like any other.

use std::path::PathBuf;

use purlin_text::{Document, Edit, EditSet, PathError, RelPath, Utf16Position, one_line};

use super::{Gate, Output, Passage};
use crate::effect::{Change, ChangeKind};
use crate::wording::{counted, listing};
use crate::{Finding, Inquiry, ToolError};

const MAX_PLACES: usize = 200;
const LINE_BYTES: usize = 160;

impl Gate<'_> {
    pub(super) async fn inquire(
        &self,
        passage: &mut Passage,
        path: RelPath,
        document: &Document,
        inquiry: Inquiry,
    ) -> Result<Output, ToolError> {
        let asking = self.setup.host.inquire(&self.setup.settings.language_server, &path, inquiry);
        let text = match self.unless_cancelled(asking).await?.map_err(ToolError::Failed)? {
            Finding::Text(text) if text.trim().is_empty() => {
                "The server has nothing to say of that.".to_owned()
            }
            Finding::Text(text) => text,
            Finding::Places(places) => {
                let more = if places.len() > MAX_PLACES { ", of which these are the first" } else { "" };
                let lines = places.iter().take(MAX_PLACES).map(|place| self.describe_place(place));
                listing(counted(places.len(), "place") + more, lines)
            }
            Finding::Edits(edits) if edits.is_empty() => {
                format!("The server would change nothing in {path}.")
            }
            Finding::Edits(found) => {
                let found = found.into_iter().map(|(range, replacement)| Edit {
                    range: document.utf16_offset(range.start)..document.utf16_offset(range.end),
                    replacement,
                });
                let mut edits = EditSet::new();
                edits.edit(path.clone(), document, found.collect())?;
                let (title, answer) = (format!("Format {path}"), format!("Formatted {path}."));
                return self.edit(passage, Change::new(ChangeKind::Edit, title, edits, answer)).await;
            }
        };
        Ok(Output { text, ..Output::default() })
    }

    /// With its line of text, if the task may read that.
    fn describe_place(&self, (file, place): &(PathBuf, Utf16Position)) -> String {
        let line = place.line + 1;
        match self.root.confine(file).map(|path| (self.setup.workspace.read(&self.root, &path), path)) {
            Ok((Ok(document), path)) => {
                let column = document.position(document.utf16_offset(*place)).column;
                let text = self.redactor.redact(document.line(line).unwrap_or_default());
                format!("{path}:{line}:{column}: {}", one_line(&text, LINE_BYTES))
            }
            Err(PathError::Denied(_)) => "one in a denied file".to_owned(),
            _ => format!("{}:{line}", file.display()),
        }
    }
}
