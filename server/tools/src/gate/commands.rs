//! A command's way through the gate.

use futures::future::join_all;
use purlin_protocol::run::{Action, Event};
use purlin_text::{RelPath, tail};

use super::consent::Question;
use super::{Gate, Output, Passage};
use crate::policy::Ruling;
use crate::shell::{self, Invocation, Job, ReadOnly};
use crate::wording::now;
use crate::{Ending, ToolError};

/// How much of their output the commands of one call have between them.
const SHARED_BYTES: usize = 32_000;

#[derive(Debug)]
pub struct Ran {
    pub line: String,
    pub ending: Ending,
    /// Its end, if it is long.
    pub output: String,
    started: i64,
    ended: i64,
}

impl Gate<'_> {
    /// Gets consent, has the editor save, and runs the hooks. Returns the warnings for the model.
    pub(super) async fn admit_command(
        &self,
        passage: &mut Passage,
        invocation: &Invocation,
    ) -> Result<String, ToolError> {
        let Invocation { line, script, title, .. } = invocation;
        let ruling = match self.policy().command(script) {
            // A rule is stored, and a secret must not be.
            Ruling::Ask { .. } if self.setup.redactor.redact(line) != *line => {
                Ruling::Ask { always: Vec::new() }
            }
            ruling => ruling,
        };
        if self.setup.mode.is_plan && !matches!(ruling, Ruling::Deny(_)) {
            invocation.refuse_unless_it_only_reads().map_err(ToolError::PlanMode)?;
        }
        let action = || Action::Command { command: line.clone() };
        let title = title.clone().unwrap_or_else(|| format!("Run `{line}`"));
        self.obtain_consent(passage, ruling, Question::plain(&title, action)).await?;
        let mut edited = self.setup.kinship.edited.lock().clone();
        edited.extend(self.with_memory(|memory| memory.edited()));
        self.save(&Vec::from_iter(edited)).await.map_err(|unsaved| {
            unsaved.reworded(|it| format!("the command was not run, because it would see stale files: {it}"))
        })?;

        let unsaved = self.setup.workspace.modified_buffers();
        Ok(self.run_command_hooks(line, script).await? + &self.warn_of_unsaved(&unsaved))
    }

    /// None of them runs unless all are allowed.
    pub(super) async fn run(
        &self,
        passage: &mut Passage,
        invocations: Vec<Invocation>,
    ) -> Result<Output, ToolError> {
        let mut warnings = String::new();
        for invocation in &invocations {
            warnings += &self.admit_command(passage, invocation).await?;
        }
        let (commands, changed) = self.execute(&invocations, &[]).await?;
        let mut reports = Vec::new();
        for Ran { line, ending, output, started, ended } in &commands {
            let command = self.setup.redactor.redact(line);
            let line_break = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
            reports.push(match commands.len() {
                1 => format!("{output}{line_break}[{ending}]"),
                count => {
                    let kept = tail(output, SHARED_BYTES / count);
                    let cut = if kept.len() < output.len() { "[only the end is shown]\n" } else { "" };
                    format!("$ {line}\n{cut}{kept}{line_break}[{ending}]")
                }
            });
            self.setup.runtime.jobs.note(command.clone(), *started, *ended, *ending);
            self.setup.host.emit(Event::CommandFinished {
                command,
                exit_code: ending.code(),
                output: output.clone(),
            });
        }
        let text = reports.join("\n\n") + &warnings + &self.warn_of_hidden(&changed);
        self.announce_changes(&changed);
        Ok(Output { text, commands, changed, ..Output::default() })
    }

    /// Runs what has been allowed, side by side. Returns how each went, and the files that they changed.
    pub(super) async fn execute(
        &self,
        invocations: &[Invocation],
        variables: &[(&str, String)],
    ) -> Result<(Vec<Ran>, Vec<RelPath>), ToolError> {
        let sandbox = self.setup.mode.is_plan.then(ReadOnly::new).and_then(|sandbox| {
            let say = |reason: &String| {
                self.say_once(format!(
                    "the project is not read-only to commands ({reason}), so plan mode rests on its \
                     list of them"
                ));
            };
            sandbox.inspect_err(say).ok()
        });
        let running =
            join_all(invocations.iter().map(|it| self.execute_one(it, variables, sandbox.as_ref())));
        // Whatever changes while a command only reads is the user's doing.
        let only_reads =
            sandbox.is_some() || invocations.iter().all(|it| it.refuse_unless_it_only_reads().is_ok());
        let (ended, changed) =
            if only_reads { (running.await, Vec::new()) } else { self.watch(running).await? };
        Ok((ended.into_iter().collect::<Result<_, _>>()?, changed))
    }

    async fn execute_one(
        &self,
        Invocation { line, words, own_variables, time_limit, .. }: &Invocation,
        variables: &[(&str, String)],
        sandbox: Option<&ReadOnly>,
    ) -> Result<Ran, ToolError> {
        let own = own_variables.iter().map(|(name, value)| (name.as_str(), value.clone()));
        let variables = &Vec::from_iter(own.chain(variables.iter().cloned()));
        let job = Job {
            words,
            folder: self.root.path(),
            environment: self.setup.environment,
            variables,
            timeout: time_limit.map_or_else(|| shell::timeout(self.setup.environment), Ok)?,
            sandbox,
            watcher: &|output| self.setup.host.emit(Event::CommandOutput { output: output.to_owned() }),
        };
        let started = now();
        let (ending, output) = job.run(&self.redactor, self.setup.cancel).await.map_err(|error| {
            ToolError::Failed(format!("cannot run {}: {error}; check that it is on PATH", words[0]))
        })?;
        Ok(Ran { line: line.clone(), ending, output, started, ended: now() })
    }

    /// The user's other unsaved work is theirs to save, but nobody should think that a command saw it.
    fn warn_of_unsaved(&self, unsaved: &[RelPath]) -> String {
        if unsaved.is_empty() {
            return String::new();
        }
        let names: Vec<_> = unsaved.iter().map(RelPath::as_str).collect();
        self.warn(&format!("the command did not see the unsaved changes in {}", names.join(", ")))
    }

    /// The other tools see an open file's buffer, which an editor is slow to reload, and the user may save.
    pub(super) fn warn_of_hidden(&self, changed: &[RelPath]) -> String {
        let modified = if changed.is_empty() { Vec::new() } else { self.setup.workspace.modified_buffers() };
        let hidden: Vec<_> =
            modified.iter().filter(|path| changed.contains(path)).map(RelPath::as_str).collect();
        if hidden.is_empty() {
            return String::new();
        }
        self.warn(&format!(
            "the command changed {} on disk, and the editor has other text until it reloads",
            hidden.join(", ")
        ))
    }

    pub(super) fn announce_changes(&self, paths: &[RelPath]) {
        if !paths.is_empty() {
            self.setup
                .host
                .emit(Event::FilesChanged { paths: paths.iter().map(RelPath::to_string).collect() });
        }
    }

    /// A command sees only the disk, so with our edits still in a buffer it would judge the old code.
    pub(super) async fn save(&self, edited: &[RelPath]) -> Result<(), ToolError> {
        let unsaved = self.unless_cancelled(self.setup.host.save_for_command(edited)).await?;
        if unsaved.is_empty() {
            return Ok(());
        }
        let unsaved: Vec<&str> = unsaved.iter().map(RelPath::as_str).collect();
        Err(ToolError::Failed(format!(
            "the editor holds unsaved edits to {}. Save them first",
            unsaved.join(", ")
        )))
    }
}
