//! A command's way through the gate.

use purlin_protocol::run::{Action, Event};
use purlin_text::RelPath;

use super::consent::Question;
use super::{Gate, Output, Passage};
use crate::policy::Ruling;
use crate::shell::{self, Job, ReadOnly, Script};
use crate::{Ending, ToolError};

impl Gate<'_> {
    pub(super) async fn run(&self, passage: &mut Passage, command: String) -> Result<Output, ToolError> {
        let script = Script::parse(&command);
        let ruling = match self.policy().command(&script) {
            // A rule is stored, and a secret must not be.
            Ruling::Ask { .. } if self.setup.redactor.redact(&command) != command => {
                Ruling::Ask { always: Vec::new() }
            }
            ruling => ruling,
        };
        if self.setup.mode.is_plan && !matches!(ruling, Ruling::Deny(_)) {
            shell::refuse_unless_it_only_reads(&script).map_err(ToolError::PlanMode)?;
        }
        let action = || Action::Command { command: command.clone() };
        self.obtain_consent(
            passage,
            ruling,
            Question { title: &format!("Run `{command}`"), action, proposal: None, plan_id: None },
        )
        .await?;
        self.save(&self.with_memory(|memory| memory.edited())).await.map_err(|unsaved| {
            unsaved.reworded(|it| format!("the command was not run, because it would see stale files: {it}"))
        })?;

        let unsaved = self.setup.workspace.modified_buffers();
        let warnings = self.run_command_hooks(&command, &script).await? + &self.warn_of_unsaved(&unsaved);
        let (ending, output, changed) = self.execute(&command, &script, &[]).await?;
        let line_break = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
        let text = format!("{output}{line_break}[{ending}]{warnings}{}", self.warn_of_hidden(&changed));
        let exit_code = if let Ending::Exited(code) = ending { Some(code) } else { None };
        let shown = self.setup.redactor.redact(&command);
        self.setup.host.emit(Event::CommandFinished { command: shown, exit_code, output });
        self.announce_changes(&changed);
        Ok(Output { text, command: Some((command, ending)), changed, ..Output::default() })
    }

    /// Runs a line that has been allowed. Returns how it ended, what it printed and what it changed.
    pub(super) async fn execute(
        &self,
        command: &str,
        script: &Script,
        variables: &[(&str, String)],
    ) -> Result<(Ending, String, Vec<RelPath>), ToolError> {
        let sandbox = self.setup.mode.is_plan.then(ReadOnly::new).and_then(|sandbox| {
            let say = |reason: &String| {
                self.say_once(format!(
                    "the project is not read-only to commands ({reason}), so plan mode rests on its \
                     list of them"
                ));
            };
            sandbox.inspect_err(say).ok()
        });
        let (environment, folder) = (self.setup.environment, self.root.path());
        let timeout = shell::timeout(environment)?;
        let job = Job {
            command,
            folder,
            environment,
            variables,
            timeout,
            sandbox: sandbox.as_ref(),
            watcher: &|output| self.setup.host.emit(Event::CommandOutput { output: output.to_owned() }),
        };
        // Whatever changes while a command only reads is the user's doing.
        let only_reads = sandbox.is_some() || shell::refuse_unless_it_only_reads(script).is_ok();
        let running = job.run(&self.redactor, self.setup.cancel);
        let (ended, changed) =
            if only_reads { (running.await, Vec::new()) } else { self.watch(running).await? };
        let (ending, output) = ended.map_err(|error| {
            ToolError::Failed(format!("cannot run bash: {error}; check that it is on PATH"))
        })?;
        Ok((ending, output, changed))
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
    fn warn_of_hidden(&self, changed: &[RelPath]) -> String {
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
