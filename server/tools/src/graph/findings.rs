//! The tools that ask about the project as a whole, or about a change to it.

use purlin_protocol::run::GraphResult;
use purlin_text::RelPath;
use purlin_workspace::{ContextRequest, Subject};
use schemars::JsonSchema;
use serde::Deserialize;

use super::summary;
use crate::effect::{Change, ChangeKind};
use crate::{Access, Context, Effect, Family, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MissingImplementations {
    /// An interface, a trait, an abstract class, or one of their members.
    pub symbol: String,
}

impl Tool for MissingImplementations {
    const NAME: &'static str = "missing_implementations";
    const DESCRIPTION: &'static str = "Find the types that lack a member that they must implement.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.symbol.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let report = context.workspace.questions().missing_implementations(&Subject::Symbol(self.symbol))?;
        Ok(context.relay(summary::missing_implementations(&report), GraphResult::MissingImpls(report)))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeadCode {
    /// Only if you must edit them yourself: list a page of the symbols, from this one on. The first is 1.
    list_from: Option<usize>,
}

impl Tool for DeadCode {
    const NAME: &'static str = "dead_code";
    const DESCRIPTION: &'static str =
        "Find what no entry point, export or test reaches. The user is shown the list; you get the counts.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let report = context.workspace.questions().dead_code()?;
        let page = summary::page(report.symbols.iter().map(summary::symbol), self.list_from, "list_from");
        Ok(context.relay_once(
            summary::dead_code(&report) + &page,
            GraphResult::DeadCode(report),
            self.list_from,
        ))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestGaps {
    /// A git revision, such as HEAD: consider only the functions changed since.
    pub base: Option<String>,
    /// Only if you must write the tests: list a page of the functions, from this one on. The first is 1.
    pub list_from: Option<usize>,
}

impl Tool for TestGaps {
    const NAME: &'static str = "test_gaps";
    const DESCRIPTION: &'static str = "Find the functions that no test reaches, most depended-on first. \
        The user is shown the list; you get the counts.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.base.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let report =
            context.workspace.questions().test_gaps(self.base.as_deref().filter(|it| !it.is_empty()))?;
        let page = summary::page(
            report.symbols.iter().map(|it| summary::symbol(&it.symbol)),
            self.list_from,
            "list_from",
        );
        Ok(context.relay_once(
            summary::test_gaps(&report) + &page,
            GraphResult::TestGaps(report),
            self.list_from,
        ))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerifyChange {
    /// The git revision to compare with. HEAD, if left out.
    pub base: Option<String>,
    /// Only if you must edit the sites yourself: list a page of them, from this one on. The first is 1.
    pub list_from: Option<usize>,
}

impl Tool for VerifyChange {
    const NAME: &'static str = "verify_change";
    const DESCRIPTION: &'static str = "Check that the uncommitted changes left no caller or implementation \
        on an old name or signature. It runs no build. The user is shown the sites; you get the verdict.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.base.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let report =
            context.workspace.questions().verify(self.base.as_deref().filter(|it| !it.is_empty()))?;
        let page = summary::page(
            report.missed.iter().chain(&report.review).map(summary::remark),
            self.list_from,
            "list_from",
        );
        Ok(context.relay_once(
            summary::verification(&report) + &page,
            GraphResult::Verify(report),
            self.list_from,
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CodeContext {
    /// What you are trying to do or to learn.
    task: String,
    /// Names, words or messages that the code would contain.
    #[serde(default)]
    terms: Vec<String>,
    /// In tokens: 2000 if left out, at most 8000.
    budget: Option<u32>,
}

impl Tool for CodeContext {
    const NAME: &'static str = "code_context";
    const DESCRIPTION: &'static str = "Get the symbols that bear on a task, with their callers, callees and tests. \
        For a change it quotes their source with line numbers, so you can edit without reading the files.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        if self.terms.is_empty() { self.task.clone() } else { self.terms.join(", ") }
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        // The user's words decide whether source is quoted: a model's account of the task may be anything.
        let is_change = !context.memory.is_answering_a_question();
        let workspace = context.workspace;
        let questions = workspace.questions();
        let report = questions.context(&ContextRequest {
            task: &self.task,
            terms: &self.terms,
            budget: self.budget,
            is_change,
        })?;
        let gaps = summary::gaps(&report.coverage);
        if report.symbols.is_empty() {
            return Err(ToolError::NotInGraph(format!("no symbol matches these terms.{gaps}")));
        }
        for path in report.windows.iter().map(|window| RelPath::new(&window.path)) {
            let document = questions.snapshot().read(&path)?;
            context.note_read(path, &document);
        }
        Ok(context.relay(report.text.clone() + gaps.trim_start(), GraphResult::Context(report)))
    }
}

/// It has no way to replace a map, since the user may have added to that.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InitProject {}

impl Tool for InitProject {
    const NAME: &'static str = "init_project";
    const DESCRIPTION: &'static str = "Create PURLIN.md, a map of the project. Only if the user asks for it.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (report, edits) = context.workspace.questions().project_map(false)?;
        let answer = format!("Created {}.{}", report.path, summary::gaps(&report.coverage));
        let title = format!("Create {}", report.path);
        Ok(Effect::Edit(Change::new(ChangeKind::Write, title, edits, answer)))
    }
}
