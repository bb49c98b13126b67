//! The commands as a client offers them: listed, and completed.

use purlin_protocol::commands::{CommandsReport, Completions, SlashCommand};

use super::table::{BUILTINS, Builtin};
use super::{TYPED, builtin, project};
use crate::Agent;

const HISTORY_LINES: usize = 500;

impl Agent {
    pub fn commands(&self) -> CommandsReport {
        let mut history = self.history().0.list(TYPED).unwrap_or_default();
        history.drain(..history.len().saturating_sub(HISTORY_LINES));
        CommandsReport { commands: self.all_commands(), history }
    }

    /// A project cannot take a built-in name: `/undo` must be what it seems.
    pub(super) fn all_commands(&self) -> Vec<SlashCommand> {
        let built_in = BUILTINS.map(|(_, name, arguments, description)| SlashCommand {
            name: name.to_owned(),
            arguments: arguments.to_owned(),
            description: description.to_owned(),
            path: None,
        });
        let own = project::files(&self.workspace).into_iter().filter(|(name, _)| builtin(name).is_none());
        built_in
            .into_iter()
            .chain(own.map(|(name, path)| project::describe(&self.workspace, name, &path)))
            .collect()
    }

    pub(super) fn help(&self) -> String {
        let commands = self.all_commands();
        let form = |command: &SlashCommand| format!("/{} {}", command.name, command.arguments);
        let width = commands.iter().map(|command| form(command).chars().count()).max().unwrap_or(0);
        let lines = |is_own: bool| -> String {
            let kind = commands.iter().filter(|command| command.path.is_some() == is_own);
            kind.map(|command| format!("\n  {:width$}  {}", form(command), command.description)).collect()
        };
        let own = Some(lines(true)).filter(|it| !it.is_empty()).unwrap_or_else(|| " none yet".to_owned());
        format!("Built in:{}\nFrom .purlin/commands:{own}", lines(false))
    }

    pub async fn complete(&self, line: &str) -> Completions {
        let mut lines: Vec<_> = match line.strip_prefix('/').map(|rest| rest.split_once(' ')) {
            None => Vec::new(),
            Some(None) => self.all_commands().iter().map(|command| format!("/{}", command.name)).collect(),
            Some(Some((name, _))) => {
                self.arguments_of(name).await.iter().map(|it| format!("/{name} {it}")).collect()
            }
        };
        lines.retain(|candidate| candidate.starts_with(line));
        Completions { lines }
    }

    async fn arguments_of(&self, name: &str) -> Vec<String> {
        let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        match builtin(name) {
            Some(Builtin::Plan | Builtin::Trust) => words(&["off"]),
            Some(Builtin::Secrets) => words(&["on", "off"]),
            Some(Builtin::Permissions) => words(&["forget"]),
            Some(Builtin::Model) => self.model_names().await,
            Some(Builtin::Login | Builtin::Logout) => purlin_models::HOSTED.map(|it| it.to_string()).into(),
            Some(Builtin::Undo | Builtin::Redo | Builtin::Restore) => {
                self.workspace.checkpoints().unwrap_or_default().iter().map(|it| it.id.to_string()).collect()
            }
            Some(Builtin::Resume) => {
                let sessions = self.sessions().unwrap_or_default().sessions.into_iter().zip(1..);
                sessions
                    .map(|(it, number)| it.name.unwrap_or(format!("{number}")))
                    .chain(["name".to_owned()])
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
