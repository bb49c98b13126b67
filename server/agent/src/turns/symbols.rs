//! The symbols that a task names with `@`.

use purlin_tools::{Host, Sight};
use purlin_workspace::{Meaning, mentions};

use super::Turns;
use super::attachments::MAX_WORDS;

/// Each costs a search of the project, and pasted code may be full of annotations.
const MAX_LOOKUPS: usize = 32;
const CANDIDATES_NAMED: usize = 3;

impl Turns<'_, '_> {
    /// Each with its word. One that may mean several is named to the user, and never guessed at.
    pub(super) async fn named_symbols(&self) -> Vec<(String, Meaning)> {
        let workspace = self.run.workspace.clone();
        let mut words = Vec::new();
        for word in mentions(&self.params.task).take(MAX_WORDS).map(str::to_owned) {
            let is_file = word.contains(['.', '/']) && workspace.root().path().join(&word).is_file();
            if !is_file && words.len() < MAX_LOOKUPS && !words.contains(&word) {
                words.push(word);
            }
        }
        if words.is_empty() {
            return Vec::new();
        }
        let looking = async {
            self.run.log.catch_up(&Sight::Graph).await;
            let look_up = move || {
                let questions = workspace.questions();
                words.into_iter().map(|word| (questions.meanings(&word), word)).collect::<Vec<_>>()
            };
            tokio::task::spawn_blocking(look_up).await.unwrap_or_default()
        };
        let mut symbols = Vec::new();
        for (meanings, word) in self.run.caller.cancel.run_until_cancelled(looking).await.unwrap_or_default()
        {
            if meanings.len() > 1 {
                let place =
                    |it: &Meaning| format!("@{}:{}:{}", it.symbol.path, it.symbol.line, it.symbol.column);
                let places: Vec<_> = meanings.iter().take(CANDIDATES_NAMED).map(place).collect();
                self.run.notice(format!(
                    "@{word} was not attached, since {} symbols have that name; give its place, such as {}",
                    meanings.len(),
                    places.join(" or ")
                ));
            } else if let Some(meaning) = meanings.into_iter().next() {
                symbols.push((word, meaning));
            }
        }
        symbols
    }
}
