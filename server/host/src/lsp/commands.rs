//! `workspace/executeCommand`: a twin of each method, for editors that cannot send custom requests, and the
//! commands that drive the [desk](super::desk).
//!
//! Such an editor shows neither a command's result nor its error, so both are also put on its screen. Nor does
//! it wait long for an answer, so whatever needs the user goes on after the reply.

use std::sync::Arc;

use purlin_agent::counted;
use purlin_protocol::actions::Input;
use purlin_protocol::approval::Decision;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::methods::{self, METHODS, Method};
use purlin_protocol::run::GraphResult;
use serde_json::Value;
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::{ExecuteCommandParams, ProgressToken, Range};

use super::arguments;
use super::documents::word_range;
use super::methods::{Answer, Audience, Call, read};
use super::session::Session;
use crate::outline::Outline;

pub(super) const AFFECTED_TESTS: &str = "purlin.affectedTests";
pub(super) const ALLOW: &str = "purlin.allow";
pub(super) const ALWAYS: &str = "purlin.always";
pub(super) const ASK: &str = "purlin.ask";
pub(super) const DENY: &str = "purlin.deny";
pub(super) const EDIT: &str = "purlin.edit";
pub(super) const REPLY: &str = "purlin.reply";
pub(super) const SHOW: &str = "purlin.show";
pub(super) const TICK: &str = "purlin.tick";
const CANCEL: &str = "purlin.cancel";
pub(super) const RENAME: &str = "purlin.rename";
pub(super) const RENAME_PLAN: &str = "purlin.renamePlan";
pub(super) const RUN: &str = "purlin.run";

pub(super) fn names() -> Vec<String> {
    let own = [AFFECTED_TESTS, ALLOW, ALWAYS, ASK, DENY, EDIT, REPLY, SHOW, TICK];
    METHODS.iter().filter_map(Method::twin).chain(own.map(str::to_owned)).collect()
}

impl Session {
    pub(super) async fn execute(self: &Arc<Self>, params: ExecuteCommandParams) -> Result<Answer, Failure> {
        let ExecuteCommandParams { command, arguments, work_done_progress_params: progress } = params;
        self.desk.note_command();
        if let [argument] = &arguments[..]
            && let Some(input) = arguments::missing_input(&command, argument)
        {
            let asking = self.clone().ask_and_execute(command, argument.clone(), input);
            tokio::spawn(self.closed.clone().run_until_cancelled_owned(asking));
            return Ok(Answer::Nothing);
        }
        if let Some(input) = arguments::missing_text(&command, &arguments) {
            let asking = self.clone().fill_in_and_execute(command, arguments, input);
            tokio::spawn(self.closed.clone().run_until_cancelled_owned(asking));
            return Ok(Answer::Nothing);
        }
        let outcome = self.execute_quietly(&command, &arguments, progress.work_done_token).await;
        self.present_outcome(&command, &outcome);
        outcome
    }

    pub(super) fn present_outcome(self: &Arc<Self>, command: &str, outcome: &Result<Answer, Failure>) {
        let outline = match outcome {
            Ok(Answer::Result(result))
                if let (AFFECTED_TESTS, GraphResult::Impact(report)) = (command, &**result) =>
            {
                Some(Outline::of_tests(report))
            }
            Ok(Answer::Plan(plan)) if self.offer_review(&plan.report) => None,
            // A client that reviews has a plugin, which lists the sites from the plan that it gets back.
            Ok(Answer::Result(result)) if let Some(plan) = result.plan().filter(|_| self.options.review) => {
                Some(Outline { lines: Vec::new(), ..Outline::of_plan(plan) })
            }
            Ok(answer) => outline_of(answer),
            Err(failure) => Some(Outline::of_failure(failure)),
        };
        outline.into_iter().for_each(|outline| self.present(outline));
    }

    async fn ask_and_execute(self: Arc<Self>, command: String, mut argument: Value, input: Input) {
        let Some(text) = self.desk.prompt(&input).await else { return };
        argument[&input.field] = format!("{}{text}", input.prefix).into();
        let outcome = match command.as_str() {
            RENAME => async { self.rename_or_preview(read(&command, &argument)?).await }.await,
            _ => self.execute_quietly(&command, &[argument], None).await,
        };
        self.present_outcome(&command, &outcome);
    }

    async fn fill_in_and_execute(self: Arc<Self>, command: String, mut arguments: Vec<Value>, input: Input) {
        let Some(text) = self.desk.prompt(&input).await else { return };
        arguments[0] = text.into();
        self.present_outcome(&command, &self.execute_quietly(&command, &arguments, None).await);
    }

    async fn execute_quietly(
        self: &Arc<Self>,
        command: &str,
        arguments: &[Value],
        token: Option<ProgressToken>,
    ) -> Result<Answer, Failure> {
        if let Some(file) = arguments::file(arguments).and_then(|index| arguments[index].as_str()) {
            let path = self.workspace().root().confine(file).map_err(usage)?;
            self.blocking(move |session| {
                session.look_at_the_disk();
                session.documents.refuse_if_behind(&path)
            })
            .await?;
        }
        let answer = |decision| {
            let sheet = arguments.first().and_then(|it| it["sheet"].as_u64()).map(|it| it as usize);
            self.desk.answer(sheet, decision, arguments::words(arguments, "comment"))
        };
        match (command, arguments) {
            (ALLOW, _) => answer(Decision::Allow)?,
            (ALWAYS, _) => answer(Decision::Always)?,
            (DENY, _) => answer(Decision::Deny)?,
            (CANCEL, []) => self.runs.cancel_all(),
            (TICK, _) => self.desk.tick(read(command, arguments.first().unwrap_or(&Value::Null))?)?,
            (SHOW, [argument]) if argument.get("place").is_some() => {
                self.go_to(read(command, &argument["place"])?)?
            }
            (SHOW, _) => {
                self.desk.open_latest().then_some(()).ok_or_else(|| refused("there is nothing to show"))?
            }
            (REPLY, _) => {
                let text = arguments::words(arguments, "text");
                return self.reply(text.ok_or_else(|| usage(format!(r#"{REPLY} takes "TEXT""#)))?).await;
            }
            _ => return self.answer(call(command, arguments)?, token, Audience::Person).await,
        }
        Ok(Answer::Nothing)
    }

    fn go_to(&self, (path, line, column): (String, u32, u32)) -> Result<(), Failure> {
        let path = self.workspace().root().confine(path).map_err(usage)?;
        let text = self.documents.text(&path).map_err(refused)?;
        let start = word_range(&text, line, column).start;
        self.desk.open(self.documents.uri(&path)?, Some(Range::new(start, start)));
        Ok(())
    }
}

fn call(command: &str, arguments: &[Value]) -> Result<Call, Failure> {
    let method = match command {
        ASK | EDIT => return arguments::task_about_lines(command, arguments),
        AFFECTED_TESTS => Some(methods::Impact::METHOD),
        _ => {
            METHODS.iter().find(|method| method.twin().as_deref() == Some(command)).map(|method| method.name)
        }
    };
    arguments::read(
        method.ok_or_else(|| usage(format!("there is no command `{command}`")))?,
        command,
        arguments,
    )
}

fn outline_of(answer: &Answer) -> Option<Outline> {
    Some(match answer {
        Answer::Index(index) => {
            let (files, symbols) = (counted(index.coverage.files, "file"), counted(index.symbols, "symbol"));
            Outline::new(format!("indexed {files} with {symbols}."), std::iter::empty(), &index.coverage)
        }
        Answer::Graph(graph) => {
            let calls = graph.calls.iter().map(|call| {
                let (caller, callee) = (&graph.functions[call.caller], &graph.functions[call.callee]);
                format!("{}:{}:1: {} calls {}", caller.path, caller.line, caller.name, callee.name)
            });
            let (functions, total) =
                (counted(graph.functions.len(), "function"), counted(graph.calls.len(), "call"));
            Outline::new(format!("{functions} and {total}."), calls, &graph.coverage)
        }
        Answer::Result(result) => Outline::of_result(result),
        Answer::Plan(plan) => Outline::of_plan(&plan.report),
        Answer::Init(report) => {
            Outline::new(format!("wrote {}.", report.path), std::iter::empty(), &report.coverage)
        }
        Answer::View(view) => Outline::of_text(&view.text()),
        Answer::Knowledge(knowledge) => Outline::of_text(&knowledge.text()),
        Answer::Record(record) => Outline::of_text(&record.text()),
        Answer::Run(_) | Answer::Nothing => return None,
    })
}
