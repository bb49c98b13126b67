//! The commands as a client lists them.

use purlin_protocol::commands::{CommandsReport, SlashCommand};

use super::table::BUILTINS;
use super::{TYPED, project};
use crate::Agent;

const HISTORY_LINES: usize = 1000;

impl Agent {
    pub fn commands(&self) -> CommandsReport {
        let mut history = self.history().0.list(TYPED).unwrap_or_default();
        history.drain(..history.len().saturating_sub(HISTORY_LINES));
        CommandsReport { commands: self.all_commands(), history }
    }

    pub(super) fn all_commands(&self) -> Vec<SlashCommand> {
        let built_in = BUILTINS.map(|(_, name, arguments, description)| SlashCommand {
            name: name.to_owned(),
            arguments: arguments.to_owned(),
            description: description.to_owned(),
            path: None,
        });
        let own = project::files(&self.workspace)
            .into_iter()
            .filter(|(name, _)| self.command_called(name).is_none());
        built_in
            .into_iter()
            .filter(|command| self.command_called(&command.name).is_some())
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
        let unused = project::entries(&self.workspace).into_iter().filter_map(|(name, path)| {
            let reason = match name {
                _ if commands.iter().any(|it| it.path.as_deref() == Some(path.as_str())) => return None,
                Some(name) => format!("/{name} is taken"),
                None => {
                    "a command is a file NAME.md, with only letters, digits, `-` and `_` in NAME".to_owned()
                }
            };
            Some(format!("\n{path} is left out: {reason}."))
        });
        format!("Built in:{}\nFrom .purlin/commands:{own}{}", lines(false), unused.collect::<String>())
    }
}
