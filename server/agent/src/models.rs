//! Getting the user a model: choosing one for a task, listing them, and setting up the one that they pick.

mod choice;
mod kind;
mod login;
mod menu;
mod setup;

use async_trait::async_trait;
pub(crate) use choice::{Chosen, Needs};
pub(crate) use kind::kind_of;
use purlin_config::ModelSettings;
use purlin_models::{ModelError, Models};
use purlin_protocol::models::{Question, YES};
use purlin_protocol::run::Event;

use crate::stop::Stop;
use crate::{Agent, Caller};

/// The stored list of what has been chosen in this project, as it was written.
const CHOICES: &str = "models";

/// Somebody who can be asked more than yes or no.
#[async_trait]
pub trait Prompter: Send + Sync {
    /// `None` if they decline. The future is dropped if the run is cancelled.
    async fn ask(&self, title: String, question: Question) -> Option<String>;
}

impl Agent {
    pub(crate) fn providers(&self, settings: ModelSettings) -> Result<Models<'_>, ModelError> {
        Models::new(&self.environment, &self.keys, settings)
    }

    /// Makes `choice` this project's default. One with a secret in its URL is not kept.
    pub(crate) fn remember_choice(&self, choice: &str) {
        if self.redactor.redact(choice) == choice {
            // A task says so if the store cannot be written.
            let _ = self.history().0.add_to_list(CHOICES, choice.trim());
        }
    }
}

impl Caller<'_> {
    pub(crate) fn notice(&self, message: impl ToString) {
        self.host.emit(Event::notice(message));
    }

    /// `None` for no answer, an empty one, or nobody to ask.
    pub(crate) async fn ask(&self, title: impl ToString, question: Question) -> Option<String> {
        let answer = self.prompter?.ask(title.to_string(), question).await?;
        Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty())
    }

    pub(crate) async fn confirms(&self, title: impl ToString) -> bool {
        self.ask(title, Question::Confirm).await.as_deref() == Some(YES)
    }

    pub(crate) async fn unless_cancelled<T>(
        &self,
        work: impl Future<Output = Result<T, Stop>>,
    ) -> Result<T, Stop> {
        let outcome = self.cancel.run_until_cancelled(work).await;
        outcome.filter(|_| !self.cancel.is_cancelled()).ok_or_else(Stop::cancelled)?
    }
}
