//! A file as the model sees it, with markers for its secrets, and the way from an edit of that to a real one.

use std::collections::HashMap;
use std::sync::Arc;

use purlin_text::{Document, Edit};

use super::replacement;
use crate::secrets::{MARKER_OPENING, Secret, markers, mask};
use crate::{Redactor, ToolError};

/// Redaction comes first, so that no page, cut or search can show part of a secret.
pub(crate) struct Masked {
    pub shown: Arc<Document>,
    real: Arc<Document>,
    secrets: Vec<Secret>,
}

impl Masked {
    pub fn new(real: Arc<Document>, redactor: &Redactor) -> Self {
        let secrets = redactor.find(real.text());
        let shown = if secrets.is_empty() {
            real.clone()
        } else {
            Arc::new(Document::new(mask(real.text(), &secrets)))
        };
        Self { shown, real, secrets }
    }

    /// The edit of the real file that `edit` of the shown one means. Each marker that it keeps is its secret again.
    pub(super) fn unmask(&self, edit: Edit) -> Result<Edit, ToolError> {
        if self.secrets.is_empty() {
            return Ok(edit);
        }
        let [first, last] = [edit.range.start, edit.range.end].map(|offset| self.shown.line_at(offset));
        let lines = |document: &Document| {
            let [first, last] = [first, last].map(|line| document.line_range(line).unwrap_or_default());
            first.start..last.end
        };
        let (shown, real, text) = (lines(&self.shown), lines(&self.real), self.shown.text());
        let new = [&text[shown.start..edit.range.start], &edit.replacement, &text[edit.range.end..shown.end]]
            .concat();

        // A secret is known by what stands before it on its line.
        let real_text = self.real.text();
        let inside = self.secrets.iter().filter(|secret| real.contains(&secret.range.start));
        let old = &text[shown];
        let mut unclaimed: Vec<_> =
            inside.zip(markers(old)).map(|(secret, at)| (lead(old, &at), secret)).collect();
        let value = |secret: &Secret| &real_text[secret.range.clone()];
        let mut values = HashMap::new();
        let are_alike = unclaimed
            .iter()
            .any(|(lead, it)| *values.entry((*lead, it.kind)).or_insert(value(it)) != value(it));
        if are_alike && new.contains(MARKER_OPENING) {
            let advice = "nothing was changed: the edit spans secrets whose markers look alike, and could mix them up. \
                          Make it as smaller edits, each past at most one of them";
            return Err(ToolError::Failed(advice.to_owned()));
        }
        let mut claims: Vec<_> = markers(&new).map(|marker| (marker, None)).collect();
        for (marker, claim) in &mut claims {
            let same =
                unclaimed.iter().position(|(its, it)| *its == lead(&new, marker) && it.kind == marker.kind);
            *claim = same.map(|index| unclaimed.remove(index).1);
        }
        let mut open: Vec<_> = claims.iter_mut().filter(|(_, claim)| claim.is_none()).collect();
        if let ([(marker, claim)], [(_, only)]) = (&mut open[..], &unclaimed[..]) {
            *claim = Some(*only).filter(|it| it.kind == marker.kind);
        }

        let (mut restored, mut copied) = (String::new(), 0);
        for (marker, claim) in claims {
            restored += &new[copied..marker.range.start];
            restored += &real_text[claim.ok_or_else(stand_in)?.range.clone()];
            copied = marker.range.end;
        }
        Ok(replacement::smallest(real_text, real, &(restored + &new[copied..])))
    }
}

fn lead<'a>(text: &'a str, marker: &Secret) -> &'a str {
    text[..marker.range.start].rsplit('\n').next().unwrap_or_default().trim()
}

/// A marker that was written into a file would take the place of a secret, or pass for one.
pub(crate) fn refuse_markers(old: &str, new: &str) -> Result<(), ToolError> {
    if new.matches(MARKER_OPENING).count() > old.matches(MARKER_OPENING).count() {
        Err(stand_in())
    } else {
        Ok(())
    }
}

fn stand_in() -> ToolError {
    ToolError::Failed(
        "nothing was changed: a [REDACTED] marker is a stand-in for a secret, and cannot be written. Use edit_file \
         and leave each marker on its own line, where it stays the secret; the user must enter any other"
            .to_owned(),
    )
}
