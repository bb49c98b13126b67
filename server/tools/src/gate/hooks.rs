//! The user's own commands around a task's. What they are told comes as variables, never as part of the line.

use purlin_config::Hook;
use purlin_protocol::run::Event;
use purlin_text::{FileChange, read_document};

use super::{Gate, Ran};
use crate::effect::ChangeKind;
use crate::policy::{matches_path, may_match_command};
use crate::shell::{Invocation, Script};
use crate::{Ending, ToolError};

impl Gate<'_> {
    /// Returns the warnings of those that failed and do not block.
    pub(super) async fn run_command_hooks(
        &self,
        command: &str,
        script: &Script,
    ) -> Result<String, ToolError> {
        let mut warnings = String::new();
        let applies = |hook: &&Hook| hook.pattern.as_ref().is_none_or(|it| may_match_command(it, script));
        for hook in self.setup.settings.hooks.pre_bash.iter().filter(applies) {
            match self.run_hook("pre_bash", hook, Some(("PURLIN_COMMAND", command.to_owned()))).await {
                Err(_) if self.setup.cancel.is_cancelled() => return Err(ToolError::Cancelled),
                Err(failure) if hook.block_on_fail => return Err(ToolError::Denied(failure)),
                Err(failure) => warnings += &self.warn(&failure),
                Ok(()) => {}
            }
        }
        Ok(warnings)
    }

    /// Returns what the model must know: which failed, and whether they changed its files.
    pub(super) async fn run_file_hooks(&self, kind: ChangeKind, changes: &[FileChange]) -> String {
        let (event, hooks) = match kind {
            ChangeKind::Edit => ("post_edit", &self.setup.settings.hooks.post_edit),
            ChangeKind::Write | ChangeKind::Inert => ("post_write", &self.setup.settings.hooks.post_write),
        };
        let mut notes = String::new();
        for change in changes.iter().filter(|change| !hooks.is_empty() && change.outcome().is_some()) {
            let (path, mut has_run) = (change.destination(), false);
            for hook in hooks.iter().filter(|_| !self.setup.cancel.is_cancelled()) {
                let outcome =
                    match hook.pattern.as_ref().map_or(Ok(true), |pattern| matches_path(pattern, path)) {
                        Ok(false) => continue,
                        Ok(true) => {
                            self.save(std::slice::from_ref(path)).await.map_err(|error| error.to_string())
                        }
                        Err(error) => Err(error),
                    };
                let file = ("PURLIN_FILE", self.root.join(path).display().to_string());
                has_run |= outcome.is_ok();
                let outcome = match outcome {
                    Ok(()) => self.run_hook(event, hook, Some(file)).await,
                    Err(reason) => Err(format!("the {event} hook `{}` was not run: {reason}", hook.run)),
                };
                notes.extend(outcome.err().map(|failure| self.warn(&failure)));
            }
            let now = has_run.then(|| read_document(&self.root, path).ok()).flatten();
            if let Some(now) = now.filter(|now| now.hash() != change.after.hash()) {
                self.with_memory(|memory| memory.follow(path, Some(&change.after), &now));
                notes += &format!("\nA hook then changed {path}.");
            }
        }
        notes
    }

    pub async fn run_task_hooks(&self) {
        for hook in self.setup.settings.hooks.post_task.iter().filter(|_| !self.setup.cancel.is_cancelled()) {
            if let Err(failure) = self.run_hook("post_task", hook, None).await {
                self.warn(&failure);
            }
        }
    }

    /// The error tells of the failure, with the hook's output.
    async fn run_hook(
        &self,
        event: &str,
        hook: &Hook,
        subject: Option<(&str, String)>,
    ) -> Result<(), String> {
        let root = ("PURLIN_ROOT", self.root.path().display().to_string());
        let variables: Vec<_> = subject.into_iter().chain([root]).collect();
        let invocation = [Invocation::line(hook.run.clone())];
        let (ran, changed) = self.execute(&invocation, &variables).await.map_err(|it| it.to_string())?;
        self.announce_changes(&changed);
        ran.iter().try_for_each(|Ran { ending, output, .. }| {
            self.audit(event, &hook.run, &ending.to_string());
            match ending {
                Ending::Exited(0) => Ok(()),
                _ => Err(format!("the {event} hook `{}` failed ({ending}): {}", hook.run, output.trim_end())),
            }
        })
    }

    /// Tells the user, and returns the same for the model.
    pub(super) fn warn(&self, failure: &str) -> String {
        self.setup.host.emit(Event::notice(self.setup.redactor.redact(failure)));
        format!("\nWarning: {failure}")
    }
}
