//! An edit set that is up for review: its hunks, and what is left of it when some are rejected.

use std::fmt::Write;
use std::ops::Range;
use std::sync::OnceLock;

use crate::{Edit, EditError, EditSet, FileChange, edits_between};

/// Lines shown around a hunk. Changes whose contexts touch are one hunk, as in a unified diff.
const CONTEXT: usize = 2;

/// The smallest part of a change that can be rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// Counts from 1 through the whole proposal.
    pub id: u32,
    /// Lines count from 0, and leave the context out.
    pub old_lines: Range<usize>,
    pub new_lines: Range<usize>,
    pub diff: String,
    /// Empty if the hunk is all of its file's change.
    edits: Vec<Edit>,
}

#[derive(Debug)]
pub struct Proposal {
    edits: EditSet,
    changes: Vec<FileChange>,
    /// Made once, since a diff that runs out of time need not come out the same again.
    hunks: OnceLock<Vec<Vec<Hunk>>>,
}

impl Proposal {
    /// `changes` are those of `edits`.
    pub fn new(edits: EditSet, changes: Vec<FileChange>) -> Self {
        Self { edits, changes, hunks: OnceLock::new() }
    }

    pub fn edits(&self) -> &EditSet {
        &self.edits
    }

    pub fn changes(&self) -> &[FileChange] {
        &self.changes
    }

    /// Each change with its hunks. The first call takes the time of a diff.
    pub fn files(&self) -> impl Iterator<Item = (&FileChange, &[Hunk])> {
        let hunks = self.hunks.get_or_init(|| {
            let mut files: Vec<_> = self.changes.iter().map(hunks_of).collect();
            files.iter_mut().flatten().zip(1..).for_each(|(hunk, id)| hunk.id = id);
            files
        });
        self.changes.iter().zip(hunks.iter().map(Vec::as_slice))
    }

    /// The edits of the hunks that are kept, under the same guards.
    pub fn without(&self, is_rejected: impl Fn(&Hunk) -> bool) -> Result<EditSet, EditError> {
        let touched: Vec<_> = self.files().filter(|(_, hunks)| hunks.iter().any(&is_rejected)).collect();
        let (_, mut kept) = self.edits.partition(|path| touched.iter().any(|(it, _)| it.path == *path));
        for (change, hunks) in touched {
            let edits = hunks.iter().filter(|hunk| !is_rejected(hunk)).flat_map(|hunk| hunk.edits.clone());
            if let Some(before) = &change.before {
                kept.edit(change.path.clone(), before, edits.collect())?;
            }
        }
        Ok(kept)
    }

    /// `wider` has this proposal's edits and more. It loses those of the rejected hunks, and keeps its own even
    /// on the same lines.
    pub fn left_out_of(
        &self,
        wider: &EditSet,
        is_rejected: impl Fn(&Hunk) -> bool,
    ) -> Result<EditSet, EditError> {
        let touched: Vec<_> = self.files().filter(|(_, hunks)| hunks.iter().any(&is_rejected)).collect();
        let (_, mut kept) = wider.partition(|path| touched.iter().any(|(it, _)| it.path == *path));
        for (change, hunks) in touched {
            let Some(before) = &change.before else { continue };
            let line_ends: Vec<_> = memchr::memchr_iter(b'\n', before.text().as_bytes()).collect();
            let is_left_out = |edit: &Edit| {
                // A diff may put an inserted line just beside its edit, so the nearest hunk is the edit's.
                let line = line_ends.partition_point(|end| *end < edit.range.start);
                let distance =
                    |hunk: &&Hunk| line.abs_diff(line.clamp(hunk.old_lines.start, hunk.old_lines.end));
                change.edits.contains(edit) && hunks.iter().min_by_key(distance).is_some_and(&is_rejected)
            };
            let edits = wider.edits(&change.path).iter().filter(|edit| !is_left_out(edit));
            kept.edit(change.path.clone(), before, edits.cloned().collect())?;
        }
        Ok(kept)
    }
}

/// One run of changed lines.
struct Run {
    old: Range<usize>,
    new: Range<usize>,
    edit: Edit,
}

/// Their ids are 0, for the caller to number.
pub fn hunks_of(change: &FileChange) -> Vec<Hunk> {
    let before = change.before.as_ref().map_or("", |before| before.text());
    let [old, new] = [before, change.after.text()].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if !change.is_textual() {
        let whole = change.unified_diff();
        let diff = whole.find("\n@@ ").map_or(whole.as_str(), |header| &whole[header + 1..]).to_owned();
        return vec![Hunk {
            id: 0,
            old_lines: 0..old.len(),
            new_lines: 0..new.len(),
            diff,
            edits: Vec::new(),
        }];
    }
    let hunk = |runs: &[Run]| {
        let (first, last) = (&runs[0], &runs[runs.len() - 1]);
        Hunk {
            id: 0,
            old_lines: first.old.start..last.old.end,
            new_lines: first.new.start..last.new.end,
            diff: draw(runs, &old, &new),
            edits: runs.iter().map(|run| run.edit.clone()).collect(),
        }
    };
    let runs = runs_between(before, change.after.text());
    runs.chunk_by(|above, below| below.old.start - above.old.end <= 2 * CONTEXT).map(hunk).collect()
}

fn runs_between(before: &str, after: &str) -> Vec<Run> {
    let lines = |text: &str| text.split_inclusive('\n').count();
    let (mut offset, mut old_end, mut new_end) = (0, 0, 0);
    let run = |edit: Edit| {
        let same = lines(&before[offset..edit.range.start]);
        let old = old_end + same..old_end + same + lines(&before[edit.range.clone()]);
        let new = new_end + same..new_end + same + lines(&edit.replacement);
        (offset, old_end, new_end) = (edit.range.end, old.end, new.end);
        Run { old, new, edit }
    };
    edits_between(before, after).into_iter().map(run).collect()
}

fn draw(runs: &[Run], old: &[&str], new: &[&str]) -> String {
    let (first, last) = (&runs[0], &runs[runs.len() - 1]);
    let (above, below) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
    let span = |start: usize, end: usize| format!("{},{}", start - above + 1, end + below + above - start);
    let (old_span, new_span) = (span(first.old.start, last.old.end), span(first.new.start, last.new.end));
    let mut diff = format!("@@ -{old_span} +{new_span} @@\n");
    let mut add = |sign: char, lines: &[&str]| {
        lines.iter().for_each(|line| _ = writeln!(diff, "{sign}{}", line.trim_end_matches(['\r', '\n'])))
    };
    let mut next = first.old.start - above;
    for run in runs {
        add(' ', &old[next..run.old.start]);
        add('-', &old[run.old.clone()]);
        add('+', &new[run.new.clone()]);
        next = run.old.end;
    }
    add(' ', &old[next..next + below]);
    diff
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Document, ReadError, RelPath};

    const BEFORE: &str = "\u{feff}é\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n9";
    const AFTER: &str = "è\r\nnew\r\n2\r\n3\r\n4\r\n5\r\n6\r\n8\r\nnine";

    fn read(path: &RelPath) -> Result<Arc<Document>, ReadError> {
        let document = Arc::new(Document::from_bytes(BEFORE.into()));
        (path.as_str() == "a").then_some(document).ok_or_else(|| ReadError::NotFound(path.clone()))
    }

    fn proposal() -> Proposal {
        let (mut edits, before) = (EditSet::new(), read(&RelPath::new("a")).unwrap());
        let everything = Edit { range: 0..before.text().len(), replacement: AFTER.into() };
        edits.edit(RelPath::new("a"), &before, vec![everything]).unwrap();
        edits.create(RelPath::new("b"), "x\n");
        Proposal::new(edits.clone(), edits.changes_against(read).unwrap())
    }

    fn texts_without(rejected: &[u32]) -> Vec<String> {
        let kept = proposal().without(|hunk| rejected.contains(&hunk.id)).unwrap();
        let changes = kept.changes_against(read).unwrap();
        changes.iter().map(|change| String::from_utf8(change.after.to_bytes()).unwrap()).collect()
    }

    #[test]
    fn changes_that_are_near_each_other_are_one_hunk_and_a_new_file_is_one() {
        let proposal = proposal();
        let hunks = proposal.files().flat_map(|(_, hunks)| hunks);
        let found: Vec<_> =
            hunks.map(|it| (it.id, it.old_lines.clone(), it.new_lines.clone(), it.diff.as_str())).collect();
        let expected = [
            (1, 0..1, 0..2, "@@ -1,3 +1,4 @@\n-é\n+è\n+new\n 2\n 3\n"),
            (2, 6..9, 7..9, "@@ -5,5 +6,4 @@\n 5\n 6\n-7\n 8\n-9\n+nine\n"),
            (3, 0..0, 0..1, "@@ -0,0 +1 @@\n+x\n"),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_rejected_hunk_keeps_its_bytes() {
        assert_eq!(texts_without(&[]), [format!("\u{feff}{AFTER}"), "x\n".to_owned()]);
        assert_eq!(texts_without(&[2, 3]), [BEFORE.replace('é', "è\r\nnew")]);
        assert_eq!(texts_without(&[1, 3]), [BEFORE.replace("7\r\n", "").replace('9', "nine")]);
        assert_eq!(texts_without(&[1, 2]), ["x\n"]);
    }
}
