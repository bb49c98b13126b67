//! An unbroken run of a task's changes to one file, as hunks.

use std::collections::BTreeMap;
use std::sync::Arc;

use purlin_protocol::git::FileState;
use purlin_store::ChangeRow;
use purlin_text::{Document, FileChange, Hunk, RelPath, Whole, edits_between, hunks_of};

use super::contents::Contents;
use super::sides::{Side, carry, is_same};

pub(super) struct Step {
    before: Option<Side>,
    after: Option<Side>,
    pub hunks: Vec<Hunk>,
}

impl Step {
    pub fn load(contents: &Contents, path: &RelPath, run: &ChangeRow) -> Result<Self, String> {
        run.uncopied.clone().map_or(Ok(()), Err)?;
        let (before, after) = (Side::load(contents, run.before)?, Side::load(contents, run.after)?);
        let document = |side: &Option<Side>| side.as_ref().map(|it| Arc::new(it.document.clone()));
        let has_same_text = is_same(&before, &after);
        let whole = match &after {
            None => Some(Whole::Deleted),
            Some(_) if !has_same_text && before.iter().chain(&after).all(Side::is_text) => None,
            Some(_) => Some(Whole::Replaced { mode: None }),
        };
        let mut hunks = hunks_of(&FileChange {
            path: path.clone(),
            moved_to: None,
            before: document(&before),
            after: document(&after).unwrap_or_else(|| Arc::new(Document::new(""))),
            whole,
            edits: Vec::new(),
        });
        for hunk in hunks.iter_mut().filter(|hunk| has_same_text || hunk.diff.is_empty()) {
            hunk.diff = format!("The mode or the encoding of {path} differs\n");
        }
        Ok(Self { before, after, hunks })
    }

    /// `now` with these hunks taken back.
    pub fn reject(&self, ids: &[u32], now: Option<Side>) -> Result<Option<Side>, String> {
        match self.exactly_lacking(&now) {
            Some(gone) => {
                let without_both = self.without(|hunk| gone.contains(&hunk.id) || ids.contains(&hunk.id));
                carry(now, &self.without(|hunk| gone.contains(&hunk.id)), &without_both)
            }
            None => carry(now, &self.after, &self.without(|hunk| ids.contains(&hunk.id))),
        }
    }

    /// The hunks that `now` lacks. Where later edits leave no telling, it goes by whether the task `is_undone`.
    pub fn reverted(&self, now: &Option<Side>, is_undone: bool) -> Vec<u32> {
        let all_if = |are_gone: bool| self.hunks.iter().filter(|_| are_gone).map(|hunk| hunk.id).collect();
        self.exactly_lacking(now).unwrap_or_else(|| match (&self.before, &self.after, now) {
            (Some(before), _, Some(same))
                if is_same(&self.before, &self.after) && is_same(now, &self.before) =>
            {
                all_if(same.mode == before.mode)
            }
            _ if is_same(now, &self.before) || is_same(now, &self.after) => {
                all_if(is_same(now, &self.before))
            }
            (Some(before), Some(after), Some(now)) if [before, after, now].into_iter().all(Side::is_text) => {
                self.lacking_among_edits([before, after, now], is_undone)
            }
            _ => all_if(is_undone),
        })
    }

    /// One diff from the step's text to the present one decides for every hunk.
    fn lacking_among_edits(&self, [before, after, now]: [&Side; 3], is_undone: bool) -> Vec<u32> {
        let (text, old) = (after.document.text(), lines(before));
        let edits = edits_between(text, now.document.text());
        let ends = text.match_indices('\n').map(|(end, _)| end + 1);
        let starts: Vec<_> = [0].into_iter().chain(ends).chain([text.len()]).collect();
        let is_lacking = |hunk: &&Hunk| {
            let (start, end) = (starts[hunk.new_lines.start], starts[hunk.new_lines.end]);
            let later = &edits[edits.partition_point(|edit| edit.range.end < start)..];
            let touching = &later[..later.partition_point(|edit| edit.range.start <= end)];
            let Some((first, last)) = touching.first().zip(touching.last()) else { return false };
            let (from, to) = (start.min(first.range.start), end.max(last.range.end));
            let (mut found, mut copied) = (String::new(), from);
            for edit in touching {
                found.extend([&text[copied..edit.range.start], &edit.replacement]);
                copied = edit.range.end;
            }
            let reverted =
                [&text[from..start], &old[hunk.old_lines.clone()].concat(), &text[end..to]].concat();
            is_undone || found + &text[copied..to] == reverted
        };
        self.hunks.iter().filter(is_lacking).map(|hunk| hunk.id).collect()
    }

    pub fn state(&self) -> FileState {
        match (&self.before, &self.after) {
            (None, _) => FileState::Added,
            (_, None) => FileState::Deleted,
            _ => FileState::Modified,
        }
    }

    /// The hunks that `now` lacks, if it differs in nothing else. Among repeated lines a merge may see another
    /// change than the hunk's, and this cannot.
    fn exactly_lacking(&self, now: &Option<Side>) -> Option<Vec<u32>> {
        let now = now.as_ref().filter(|_| self.hunks.len() > 1)?.document.text();
        let (old, new) = (lines(self.before.as_ref()?), lines(self.after.as_ref()?));
        // How much of `now` each choice of the hunks so far accounts for.
        let (mut choices, mut line) = (BTreeMap::from([(0, Vec::new())]), 0);
        for hunk in &self.hunks {
            let between = new[line..hunk.new_lines.start].concat();
            let forms = [(&old[hunk.old_lines.clone()], Some(hunk.id)), (&new[hunk.new_lines.clone()], None)];
            for (offset, gone) in std::mem::take(&mut choices) {
                for (form, id) in forms {
                    let text = between.clone() + &form.concat();
                    if now[offset..].starts_with(&text) {
                        choices.insert(offset + text.len(), gone.iter().copied().chain(id).collect());
                    }
                }
            }
            line = hunk.new_lines.end;
        }
        choices.remove(&now.strip_suffix(&new[line..].concat())?.len())
    }

    /// The file as this step would have left it without some of its hunks.
    fn without(&self, is_rejected: impl Fn(&Hunk) -> bool) -> Option<Side> {
        let (false, Some(before), Some(after)) =
            (self.hunks.iter().all(&is_rejected), &self.before, &self.after)
        else {
            return self.before.clone();
        };
        let (old, mut new) = (lines(before), lines(after));
        for hunk in self.hunks.iter().rev().filter(|hunk| is_rejected(hunk)) {
            new.splice(hunk.new_lines.clone(), old[hunk.old_lines.clone()].iter().copied());
        }
        let bytes = [after.document.byte_order_mark(), new.concat().as_bytes()].concat();
        Some(Side { document: Document::from_bytes(bytes), mode: after.mode })
    }
}

fn lines(side: &Side) -> Vec<&str> {
    side.document.text().split_inclusive('\n').collect()
}
