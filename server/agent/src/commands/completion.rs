//! Completing a command's name or its argument.

use purlin_protocol::checkpoints::Checkpoint;
use purlin_protocol::commands::{Completions, Suggestion};
use purlin_protocol::conversations::SessionSummary;

use super::builtin;
use super::table::Builtin;
use crate::{Agent, ago};

impl Agent {
    pub async fn complete(&self, line: &str) -> Completions {
        let Some(command) = line.strip_prefix('/') else { return Completions::default() };
        let (typed, known) = match command.split_once(' ') {
            Some((name, typed)) => (typed, self.arguments_of(name).await),
            None => {
                let commands = self.all_commands().into_iter();
                (line, commands.map(|it| suggestion(format!("/{}", it.name), it.description)).collect())
            }
        };
        narrowed(line, typed, known)
    }

    async fn arguments_of(&self, name: &str) -> Vec<Suggestion> {
        match builtin(&name.to_lowercase()) {
            Some(Builtin::Plan) => vec![suggestion("off", "Let the agent make changes again")],
            Some(Builtin::Trust) => vec![suggestion("off", "Stop trusting this project")],
            Some(Builtin::Mouse) => vec![suggestion("off", "Select text again")],
            Some(Builtin::Secrets) => vec![
                suggestion("on", "Keep keys and passwords from the model"),
                suggestion("off", "Send them as they are"),
            ],
            Some(Builtin::Permissions) => {
                vec![suggestion("forget", "Ask again about what you always allowed")]
            }
            Some(Builtin::Model) => self.model_suggestions().await,
            Some(Builtin::Login | Builtin::Logout) => purlin_models::HOSTED
                .map(|it| suggestion(it, purlin_models::Account::Vendor(it).title()))
                .into(),
            Some(Builtin::Undo | Builtin::Redo | Builtin::Restore) => {
                let checkpoints = self.blocking(|workspace| workspace.checkpoints()).await;
                checkpoints.unwrap_or_default().into_iter().map(of_checkpoint).collect()
            }
            Some(Builtin::Resume) => {
                let sessions = self.sessions().unwrap_or_default().sessions.into_iter().zip(1..);
                sessions.map(of_session).chain([suggestion("name", "Name this conversation")]).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// `typed` is the end of `line`.
fn narrowed(line: &str, typed: &str, known: Vec<Suggestion>) -> Completions {
    let (mut extending, mut others): (Vec<_>, Vec<_>) =
        known.into_iter().partition(|it| it.word.starts_with(typed));
    let lines = extending.iter().map(|it| format!("{line}{}", &it.word[typed.len()..])).collect();
    // A conversation's name may have spaces, and a suggestion stands only for the last word.
    let last_word = typed.rfind(' ').map_or(0, |space| space + 1);
    extending.iter_mut().for_each(|it| _ = it.word.drain(..last_word));
    extending.sort_by_key(|it| it.word != typed[last_word..]);
    let part = typed.trim_start_matches('/').to_lowercase();
    others.retain(|it| last_word == 0 && it.word.to_lowercase().contains(&part));
    Completions { lines, suggestions: [extending, others].concat() }
}

fn suggestion(word: impl ToString, description: impl ToString) -> Suggestion {
    Suggestion { word: word.to_string(), description: description.to_string() }
}

fn of_checkpoint(Checkpoint { id, title, time, undone, .. }: Checkpoint) -> Suggestion {
    suggestion(id, format!("{title} ({}{})", ago(time), if undone { ", undone" } else { "" }))
}

fn of_session((SessionSummary { title, name, time, .. }, number): (SessionSummary, usize)) -> Suggestion {
    suggestion(name.unwrap_or_else(|| number.to_string()), format!("{title} ({})", ago(time)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::for_each_case;

    #[test]
    fn a_completed_line_is_the_command_and_one_whole_argument() {
        for_each_case(2000, |random| {
            let [typed, rest, other] = [(); 3].map(|()| random.noise(&[" ", "a", "É", "İ", "/"], 4));
            let (line, whole) = (format!("/resume {typed}"), format!("{typed}{rest}"));
            let known = vec![suggestion(&whole, ""), suggestion(&other, "")];
            let Completions { lines, suggestions } = narrowed(&line, &typed, known);
            assert_eq!(lines[0], format!("/resume {whole}"));
            assert!(lines.iter().all(|it| it.starts_with(&line)), "{lines:?}");
            assert!(suggestions.iter().all(|it| whole.ends_with(&it.word) || other.ends_with(&it.word)));
        });
    }
}
