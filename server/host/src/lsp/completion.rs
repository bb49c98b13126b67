//! Completing a line of a prompt: an `@` word from the project, and anything else as a slash command.

use std::sync::Arc;

use purlin_protocol::commands::Completions;
use purlin_protocol::failure::Failure;
use purlin_workspace::Offer;

use super::session::Session;

impl Session {
    pub(super) async fn complete(self: &Arc<Self>, line: &str) -> Result<Completions, Failure> {
        let word = line.rsplit(char::is_whitespace).next().unwrap_or_default();
        let Some(typed) = word.strip_prefix('@').map(str::to_owned) else {
            return Ok(self.project.agent().complete(line).await);
        };
        let offering = self.query("Completing", None, move |session, questions| {
            // More keystrokes will follow, and each would cost a scan.
            session.workspace().watch();
            questions.offer_mentions(&typed)
        });
        let Offer { suggestions, is_partial } = offering.await?;
        if is_partial && let Ok(alone) = self.filling_roster.clone().try_lock_owned() {
            let session = self.clone();
            tokio::spawn(async move { (session.query_quietly(|_, it| it.fill_roster()).await, alone).0 });
        }
        let extensions = suggestions.iter().filter_map(|it| it.word.strip_prefix(word));
        Ok(Completions { lines: extensions.map(|rest| format!("{line}{rest}")).collect(), suggestions })
    }
}
