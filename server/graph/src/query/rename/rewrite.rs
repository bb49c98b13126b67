//! The edits of a rename, and where every name stands once they are made.

use std::cmp::Reverse;

use purlin_text::{Edit, EditSet, RelPath};
use rustc_hash::FxHashMap;

use crate::facts::{EditForm, OccurrenceFact, Sealed, Span};
use crate::query::search::{Search, Token};
use crate::{Binder, Declaration, Occurrence, Origin, QueryError, SourceFile};

/// One edit of the trial, in the offsets before and after it.
struct Shift {
    before: Span,
    after: Span,
}

pub(super) struct Rewrite<'g> {
    pub edits: EditSet,
    /// The edits that the rename is checked on. They also empty the sealed bodies in which neither name
    /// occurs, since parsing is most of the check's cost.
    pub trial: EditSet,
    pub new_name: String,
    shifts: FxHashMap<&'g SourceFile, Vec<Shift>>,
    /// Each renamed occurrence, with the offset of its new name.
    renamed: FxHashMap<Occurrence<'g>, u32>,
    moves: Vec<(RelPath, RelPath)>,
}

impl<'g> Rewrite<'g> {
    /// `tokens` are in file order.
    pub fn new(
        binder: &Binder<'g>,
        search: &Search<'g>,
        tokens: &[&Token<'g>],
        new_name: &str,
    ) -> Result<Self, QueryError> {
        let moved = |member: &Declaration<'g>| binder.rules(member.file).moved_file(*member, new_name);
        let mut rewrite = Self {
            edits: EditSet::new(),
            trial: EditSet::new(),
            new_name: new_name.to_owned(),
            shifts: FxHashMap::default(),
            renamed: FxHashMap::default(),
            moves: search.family.members.iter().filter_map(moved).collect(),
        };
        for tokens in tokens.chunk_by(|a, b| a.file == b.file) {
            rewrite.edit_file(tokens[0].file, tokens, search.target.name())?;
        }
        for (from, to) in &rewrite.moves {
            rewrite.edits.move_file(from.clone(), to.clone());
            rewrite.trial.move_file(from.clone(), to.clone());
        }
        Ok(rewrite)
    }

    fn edit_file(
        &mut self,
        file: &'g SourceFile,
        tokens: &[&Token<'g>],
        old_name: &str,
    ) -> Result<(), QueryError> {
        let Some(path) = file.origin().in_project() else { return Ok(()) };
        let (mut edits, mut trial) = (Vec::new(), Vec::new());
        let mut shifts: Vec<Shift> = Vec::new();
        let mut add_to_trial = |before: Span, replacement: String| {
            let start = forward(&shifts, before.start);
            shifts.push(Shift { before, after: Span { start, end: start + replacement.len() as u32 } });
            trial.push(Edit { range: before.range(), replacement });
            start
        };
        let mut idle = bodies_without(file, [old_name, &self.new_name]).into_iter().peekable();
        for token in tokens {
            let (before, lead, trail) = spelling(token);
            while let Some(body) = idle.next_if(|body| body.span.start < before.start) {
                add_to_trial(body.span, filler(body));
            }
            let replacement = format!("{lead}{}{trail}", as_written(token, &self.new_name));
            let name_start = add_to_trial(before, replacement.clone()) + lead.len() as u32;
            self.renamed.extend(token.meanings.iter().map(|occurrence| (*occurrence, name_start)));
            edits.push(Edit { range: before.range(), replacement });
        }
        for body in idle {
            add_to_trial(body.span, filler(body));
        }
        self.shifts.insert(file, shifts);
        let refused = |error| QueryError::NotInGraph { path: path.to_string(), reason: format!("{error}") };
        self.edits.edit(path.clone(), file.document(), edits).map_err(refused)?;
        self.trial.edit(path.clone(), file.document(), trial).map_err(refused)
    }

    pub fn renames(&self, occurrence: Occurrence<'g>) -> bool {
        self.renamed.contains_key(&occurrence)
    }

    pub fn edited_files(&self) -> impl Iterator<Item = &'g SourceFile> {
        self.shifts.keys().copied()
    }

    pub fn origin_after(&self, file: &SourceFile) -> Origin {
        let moved = self.moves.iter().find(|(from, _)| file.origin().in_project() == Some(from));
        moved.map_or_else(|| file.origin().clone(), |(_, to)| Origin::Project(to.clone()))
    }

    pub fn start_after(&self, occurrence: Occurrence<'g>) -> u32 {
        let renamed = self.renamed.get(&occurrence).copied();
        renamed.unwrap_or_else(|| self.offset_after(occurrence.file, occurrence.span.start))
    }

    pub fn offset_after(&self, file: &SourceFile, offset: u32) -> u32 {
        self.shifts.get(file).map_or(offset, |shifts| forward(shifts, offset))
    }

    /// The file and span that a span of the renamed code comes from, if that file was edited.
    pub fn before(&self, origin: &Origin, span: Span) -> Option<(&'g SourceFile, Span)> {
        let (file, shifts) = self.shifts.iter().find(|(file, _)| self.origin_after(file) == *origin)?;
        let backward =
            |offset: u32| match shifts[..shifts.partition_point(|it| it.after.start < offset)].last() {
                Some(shift) => shift.before.end + offset.saturating_sub(shift.after.end),
                None => offset,
            };
        Some((file, Span { start: backward(span.start), end: backward(span.end) }))
    }
}

/// The outermost sealed bodies that hold no occurrence of these names, in order.
fn bodies_without(file: &SourceFile, names: [&str; 2]) -> Vec<Sealed> {
    if !file.document().is_utf8() {
        return Vec::new();
    }
    let named = file.all::<OccurrenceFact>().filter(|it| names.iter().any(|name| it.is_named(name)));
    let mut starts: Vec<_> = named.map(|it| it.span.start).collect();
    starts.sort_unstable();
    let mut bodies = file.facts().sealed.clone();
    bodies.retain(|Sealed { span: body, .. }| {
        starts.get(starts.partition_point(|start| *start < body.start)).is_none_or(|next| *next > body.end)
    });
    bodies.sort_unstable_by_key(|body| (body.span.start, Reverse(body.span.end)));
    bodies.dedup_by(|inner, outer| outer.span.contains(inner.span));
    bodies
}

fn filler(sealed: Sealed) -> String {
    if sealed.is_value { "0" } else { "" }.to_owned()
}

fn forward(shifts: &[Shift], offset: u32) -> u32 {
    let (passed, later) = shifts.split_at(shifts.partition_point(|shift| shift.before.end <= offset));
    // Only a hoisted token starts inside an edit.
    if let Some(around) = later.first().filter(|shift| shift.before.start < offset) {
        return around.after.start;
    }
    match passed.last() {
        Some(shift) => shift.after.end + (offset - shift.before.end),
        None => offset,
    }
}

/// The new name, without the ending that the token leaves out.
fn as_written<'n>(token: &Token<'_>, new_name: &'n str) -> &'n str {
    let shortened = token.meanings.iter().find(|it| it.form == EditForm::Shorten);
    let ending = shortened.and_then(|it| it.name().get(token.span.range().len()..));
    ending.and_then(|it| new_name.strip_suffix(it)).filter(|it| !it.is_empty()).unwrap_or(new_name)
}

/// The span to replace, and the text before and after the new name.
fn spelling<'g>(token: &Token<'g>) -> (Span, String, &'g str) {
    let form = match &token.meanings[..] {
        [only] => only.form,
        [first, ..] if token.is_shared => first.form,
        _ => EditForm::Replace,
    };
    match form {
        EditForm::Repeat { statement } if token.is_shared => {
            let text = token.file.text();
            let newline = token.file.document().line_ending_at(statement.end as usize);
            let lead = format!("{newline}{}", &text[statement.start as usize..token.span.start as usize]);
            let trail = &text[token.span.end as usize..statement.end as usize];
            (Span { start: statement.end, end: statement.end }, lead, trail)
        }
        EditForm::Replace | EditForm::Repeat { .. } | EditForm::Shorten => (token.span, String::new(), ""),
        EditForm::Prefix { at, separator } => {
            (Span { start: at, end: at }, String::new(), separator.as_str())
        }
        EditForm::Hoist { to, separator } => {
            let (text, span, separator) = (token.file.text(), token.span, separator.as_str());
            let lead =
                format!("{}{separator}{}", &text[span.range()], &text[to as usize..span.start as usize]);
            (Span { start: to, end: span.end }, lead, "")
        }
        EditForm::Suffix { separator } => {
            (Span { start: token.span.end, end: token.span.end }, separator.as_str().to_owned(), "")
        }
    }
}
