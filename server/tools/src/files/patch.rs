//! A unified diff as one edit set.

use diffy::patch_set::{FileMode, FileOperation, ParseOptions, PatchSet};
use diffy::{Hunk, Line};
use purlin_text::{EditSet, RelPath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::removal::refuse_to_move_credentials;
use super::{Masked, placeholder, read_text, refuse_markers, replacement};
use crate::effect::{Change, ChangeKind};
use crate::{Access, Context, Effect, Family, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ApplyPatch {
    /// As `git diff` prints it. The counts in each @@ line must be right; its line numbers may be off.
    patch: String,
}

impl Tool for ApplyPatch {
    const NAME: &'static str = "apply_patch";
    const DESCRIPTION: &'static str = "Apply a unified diff to one or more files. It may create, move and \
        delete them, and applies whole or not at all.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        let named = self
            .patch
            .lines()
            .filter_map(|line| line.strip_prefix("+++ "))
            .map(|name| name.trim_start_matches("b/"));
        named.filter(|name| *name != "/dev/null").collect::<Vec<_>>().join(", ")
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let invalid = |problem: String| ToolError::invalid(Self::NAME, problem);
        let text = self.patch.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text = if text.ends_with('\n') { text } else { text + "\n" };
        let is_gits = text.lines().any(|line| line.starts_with("diff --git "));
        let (mut edits, mut kind) = (EditSet::new(), ChangeKind::Edit);
        for file in
            PatchSet::parse(&text, if is_gits { ParseOptions::gitdiff() } else { ParseOptions::unidiff() })
        {
            let file = file.map_err(|error| invalid(format!("`patch` is no unified diff: {error}")))?;
            let hunks = file
                .patch()
                .as_text()
                .ok_or_else(|| invalid("a binary patch cannot be applied".to_owned()))?
                .hunks();
            let (from, to) = ends(context, file.operation())?;
            let is_plain = match (file.old_mode(), file.new_mode()) {
                (Some(FileMode::Symlink | FileMode::Gitlink), _) => false,
                (old, Some(new)) => new == old.unwrap_or(&FileMode::Regular),
                (_, None) => true,
            };
            let name = to.as_ref().or(from.as_ref()).map(RelPath::to_string).unwrap_or_default();
            if !is_plain {
                return Err(invalid(format!(
                    "{name} is a link or gets another mode, which `git apply` can do and this cannot"
                )));
            }
            if !hunks.is_empty() && from.is_some() && hunks.iter().map(sides).all(|(old, new)| old == new) {
                return Err(invalid(format!(
                    "it changes only the line endings of {name}, which a patch here keeps"
                )));
            }
            if let Some(path) = edits.paths().into_iter().find(|it| [&from, &to].contains(&&Some(it.clone())))
            {
                return Err(invalid(format!("`patch` has {path} twice")));
            }
            kind = if from == to { kind } else { ChangeKind::Write };
            add(context, &mut edits, (from, to), hunks)?;
        }
        if edits.is_empty() {
            return Err(invalid("`patch` changes nothing".to_owned()));
        }
        let names = edits.paths().iter().map(RelPath::as_str).collect::<Vec<_>>().join(", ");
        Ok(Effect::Edit(Change::new(kind, format!("Patch {names}"), edits, format!("Patched {names}."))))
    }
}

type Ends = (Option<RelPath>, Option<RelPath>);

/// Where the file is before and after.
fn ends(context: &Context, operation: &FileOperation<'_, str>) -> Result<Ends, ToolError> {
    let place = |path: &str, mark: &str| context.confine(path.strip_prefix(mark).unwrap_or(path)).map(Some);
    Ok(match operation {
        FileOperation::Create(path) => (None, place(path, "b/")?),
        FileOperation::Delete(path) => (place(path, "a/")?, None),
        // A folder of the project's may be called `a`.
        FileOperation::Modify { original, modified } if original == modified => {
            (place(original, "")?, place(original, "")?)
        }
        FileOperation::Modify { original, modified } => (place(original, "a/")?, place(modified, "b/")?),
        FileOperation::Rename { from, to } => (place(from, "")?, place(to, "")?),
        FileOperation::Copy { to, .. } => {
            return Err(ToolError::Failed(format!("give {to} as a new file, and not as a copy")));
        }
    })
}

fn add(
    context: &Context,
    edits: &mut EditSet,
    (from, to): Ends,
    hunks: &[Hunk<'_, str>],
) -> Result<(), ToolError> {
    let Some(path) = from else {
        let text: String = hunks.iter().map(|hunk| sides(hunk).1).collect();
        refuse_markers("", &text)?;
        to.into_iter().for_each(|path| edits.create(path, &text));
        return Ok(());
    };
    let document = read_text(context, &path)?;
    context.memory.refuse_if_stale(&path, &document)?;
    let (masked, mut found) = (Masked::new(document.clone(), context.redactor), Vec::new());
    for hunk in hunks {
        let (old, new) = sides(hunk);
        // A file keeps its byte order mark, which is no part of its text.
        let [old, new] = [old, new].map(|text| text.trim_start_matches('\u{feff}').to_owned());
        placeholder::refuse(&old, &new)?;
        // A hunk that only adds names the line before its place.
        let line =
            u32::try_from(hunk.old_range().start().saturating_add(old.is_empty().into())).unwrap_or(u32::MAX);
        let edit = masked.unmask(replacement::of_lines(&path, &masked.shown, (&old, &new), line)?)?;
        refuse_markers(document.text(), &edit.replacement)?;
        found.push(edit);
    }
    match to {
        None if found.iter().map(|edit| edit.range.len()).sum::<usize>() < document.text().len() => {
            return Err(ToolError::Failed(format!(
                "{path} holds more than the patch deletes, so nothing was changed"
            )));
        }
        None => edits.delete(path, &document),
        Some(to) => {
            edits.edit(path.clone(), &document, found)?;
            if to != path {
                refuse_to_move_credentials(&path)?;
                edits.move_file(path, to);
            }
        }
    }
    Ok(())
}

fn sides(hunk: &Hunk<'_, str>) -> (String, String) {
    let (mut old, mut new) = (String::new(), String::new());
    for line in hunk.lines() {
        match line {
            Line::Context(text) => (old, new) = (old + text, new + text),
            Line::Delete(text) => old += text,
            Line::Insert(text) => new += text,
        }
    }
    (old, new)
}
