//! Telling `shale`, if it is installed, what a task meant to do and did. Nothing depends on its answers.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use purlin_config::Environment;
use purlin_text::one_line;
use purlin_tools::{Bash, Script, Tool};
use tokio::process::Command;

const TIME_LIMIT: Duration = Duration::from_secs(3);
const TASK_BYTES: usize = 2000;
const NOTE_BYTES: usize = 200;

pub(crate) struct Evidence<'a> {
    /// `None` when it is not installed, and once it has hung.
    program: Option<PathBuf>,
    root: &'a Path,
    environment: &'a Environment,
}

impl<'a> Evidence<'a> {
    pub fn new(root: &'a Path, environment: &'a Environment) -> Self {
        Self { program: environment.program("shale"), root, environment }
    }

    /// A helper's work is one call of its parent's.
    pub fn unless(self, is_helper: bool) -> Self {
        Self { program: self.program.filter(|_| !is_helper), ..self }
    }

    /// What is passed here and to [`Self::note`] has been redacted.
    pub async fn intent(&mut self, task: &str) {
        self.call("intent", Some(one_line(task, TASK_BYTES))).await;
    }

    /// Of a command only the programs are told, since its arguments may be a file's content.
    pub async fn note(&mut self, tool: &str, subject: &str, has_failed: bool) {
        if self.program.is_none() {
            return;
        }
        let subject = match tool {
            Bash::NAME => Script::parse(subject).programs().collect::<Vec<_>>().join(", "),
            _ => subject.to_owned(),
        };
        let note =
            one_line(&format!("{tool} {subject}"), NOTE_BYTES) + if has_failed { " (failed)" } else { "" };
        self.call("note", Some(note)).await;
    }

    pub async fn done(&mut self) {
        self.call("done", None).await;
    }

    /// It is waited for, so that any file it writes is not taken for the work of the task's next command.
    async fn call(&mut self, verb: &str, text: Option<String>) {
        let Some(program) = &self.program else { return };
        let mut command = Command::new(program);
        command
            .arg(verb)
            .args(text.as_deref().map(|text| text.trim_start_matches(['-', ' '])))
            .current_dir(self.root)
            .env_clear()
            .envs(self.environment.for_children())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        if tokio::time::timeout(TIME_LIMIT, command.status()).await.is_err() {
            self.program = None;
        }
    }
}
