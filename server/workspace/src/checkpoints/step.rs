//! An unbroken run of a task's changes to one file, as hunks.

use std::collections::BTreeMap;
use std::sync::Arc;

use purlin_store::ChangeRow;
use purlin_text::{Document, FileChange, Hunk, RelPath, Whole, hunks_of};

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
        self.exactly_lacking(now).unwrap_or_else(|| {
            let reverted = self.hunks.iter().filter(|hunk| self.is_reverted(hunk, now).unwrap_or(is_undone));
            reverted.map(|hunk| hunk.id).collect()
        })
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

    /// Whether rejecting the hunk would leave the file as it is. `None` if later edits leave no telling.
    fn is_reverted(&self, hunk: &Hunk, now: &Option<Side>) -> Option<bool> {
        if is_same(&self.before, &self.after) {
            return Some(now.as_ref()?.mode == self.before.as_ref()?.mode && is_same(now, &self.before));
        } else if is_same(now, &self.before) || is_same(now, &self.after) {
            return Some(is_same(now, &self.before));
        }
        // A merge for each hunk is slow in a file with hundreds, and most lack their old lines.
        if let (Some(before), Some(now)) = (&self.before, now) {
            let old = before.document.text().split_inclusive('\n').take(hunk.old_lines.end);
            now.document.text().contains(&String::from_iter(old.skip(hunk.old_lines.start))).then_some(())?;
        }
        let rejected = carry(now.clone(), &self.after, &self.without(|it| it.id == hunk.id)).ok()?;
        Some(is_same(&rejected, now))
    }
}

fn lines(side: &Side) -> Vec<&str> {
    side.document.text().split_inclusive('\n').collect()
}
