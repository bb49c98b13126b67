//! The code actions that start a task about the lines at the cursor.

use std::sync::Arc;

use purlin_graph::Symbol;
use purlin_protocol::actions::Input;
use purlin_protocol::run::{Focus, LineMessage};
use purlin_text::{Document, head};
use serde_json::json;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Diagnostic, DiagnosticSeverity, Range};

use super::action;
use crate::lsp::commands::RUN;

/// It makes a terse instruction, such as "shorter", into a task that has to change something.
pub(in crate::lsp) const EDIT_PREFIX: &str = "Edit this code: ";
pub(in crate::lsp) const ASK_TITLE: &str = "Ask about this code";
pub(in crate::lsp) const EDIT_TITLE: &str = "How to change this code";
const MARKER: &str = "@purlin ";
/// What a comment's opening may end with, in any language.
const COMMENT_SIGNS: [char; 6] = ['/', '#', '*', '-', ';', '!'];
const MAX_QUOTED_BYTES: usize = 200;

/// Where actions were asked for.
pub(super) struct Place {
    /// Absolute, so that it also says which project is meant.
    pub file: String,
    pub text: Arc<Document>,
    pub functions: Vec<Symbol>,
    pub range: Range,
}

impl Place {
    /// In some editors a cursor is a selection of one character.
    pub(super) fn is_selection(&self) -> bool {
        let [start, end] =
            [self.range.start, self.range.end].map(|it| self.text.utf16_offset(super::from_lsp(it)));
        self.text.text().get(start..end).is_some_and(|selected| selected.trim().chars().nth(1).is_some())
    }

    /// The first and the last, counted from 1.
    fn lines(&self) -> (u32, u32) {
        let Range { start, end } = self.range;
        let first = start.line.saturating_add(1);
        (first, end.line.saturating_add(u32::from(end.character > 0)).max(first))
    }

    fn extent(&self, function: &Symbol) -> (u32, u32) {
        (self.text.line_at(function.extent.start), function.end_line)
    }

    fn function_at(&self, line: u32) -> Option<&Symbol> {
        self.functions.iter().rfind(|it| it.end_line >= line && self.extent(it).0 <= line)
    }

    fn focus(&self, (first, last): (u32, u32)) -> Focus {
        Focus { path: self.file.clone(), line: Some(first), end_line: Some(last), diagnostics: Vec::new() }
    }

    pub(super) fn free_tasks(&self) -> Vec<CodeAction> {
        let function = self.function_at(self.lines().0);
        let whole = function.filter(|_| !self.is_selection()).map(|it| self.extent(it));
        let focus = [self.focus(whole.unwrap_or(self.lines()))];
        let asking = |title: &str, question: &str, prefix: &str| {
            let input = Input {
                field: "task".into(),
                title: question.into(),
                prefix: prefix.into(),
                initial: String::new(),
            };
            action(title, RUN, json!({"focus": focus, "input": input}))
        };
        let tests = function.map(|it| {
            let task =
                format!("Write tests for `{}`, in the style of this project's tests, and run them.", it.name);
            action("Write tests for this", RUN, json!({"task": task, "focus": focus}))
        });
        let typed =
            [asking("Ask about this", ASK_TITLE, ""), asking("Edit this...", EDIT_TITLE, EDIT_PREFIX)];
        typed.into_iter().chain(tests).collect()
    }

    /// One action for all the errors and warnings on these lines.
    pub(super) fn fixes<'a>(&self, diagnostics: impl Iterator<Item = &'a Diagnostic>) -> Option<CodeAction> {
        let Range { start, end } = self.range;
        let is_here = |it: &&Diagnostic| {
            it.severity.is_none_or(|severity| severity <= DiagnosticSeverity::WARNING)
                && it.range.start.line <= end.line
                && it.range.end.line >= start.line
        };
        let mut faults: Vec<&Diagnostic> = diagnostics.filter(is_here).collect();
        faults.sort_by_key(|it| (it.severity, it.range.start, &it.message));
        faults.dedup_by_key(|it| (it.range.start, &it.message));
        let first = faults.first()?.message.lines().next().unwrap_or_default();
        let said = |it: &&Diagnostic| LineMessage {
            line: it.range.start.line.saturating_add(1),
            message: it.message.clone(),
        };
        let focus = Focus { diagnostics: faults.iter().map(said).collect(), ..self.focus(self.lines()) };
        let task = format!("Fix this diagnostic: {}", head(first, MAX_QUOTED_BYTES));
        Some(foremost(action("Fix this diagnostic", RUN, json!({"task": task, "focus": [focus]}))))
    }

    /// The task runs on through the lines that open as its own does, and is about the function around or below
    /// it. A line that starts with that function's name is its documentation.
    pub(super) fn run_comment(&self) -> Option<CodeAction> {
        let first = self.lines().0;
        let (opening, words) = self.text.line(first)?.split_once(MARKER)?;
        let opening = Some(opening.trim()).filter(|it| it.ends_with(COMMENT_SIGNS))?;
        let documented =
            self.functions.iter().find(|it| it.end_line > first).and_then(|it| it.name.rsplit('.').next());
        let continued = |line| {
            let rest = self.text.line(line)?.trim().strip_prefix(opening)?.trim();
            let word = rest.split_whitespace().next()?;
            let is_new = word == "/" || rest.contains(MARKER) || Some(word) == documented;
            (!is_new).then_some(rest)
        };
        let parts: Vec<_> = [words].into_iter().chain((first + 1..).map_while(continued)).collect();
        let last = first + parts.len() as u32 - 1;
        let task = parts.join(" ");
        let task = Some(task.trim().trim_end_matches("*/").trim_end_matches("-->").trim())
            .filter(|it| !it.is_empty())?;
        let function = self.function_at(first).or_else(|| self.function_at(last + 1));
        let (start, end) = function.map_or((first, last), |it| self.extent(it));
        let focus = [self.focus((start.min(first), end))];
        Some(foremost(action("Run this comment", RUN, json!({"task": task, "focus": focus}))))
    }
}

/// Menus put quick fixes first.
fn foremost(action: CodeAction) -> CodeAction {
    CodeAction { kind: Some(CodeActionKind::QUICKFIX), ..action }
}
