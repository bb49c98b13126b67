//! Why there is no reply, and what the user can do about it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::Account;
use crate::retry::Retry;

/// Text that a server wrote has lost the key and any control characters, and is bounded, before it leaves
/// this crate.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("{spec:?} is not a model: {problem}")]
    InvalidSpec { spec: String, problem: String },

    #[error("{name} is not valid: expected {expected}")]
    InvalidVariable { name: String, expected: &'static str },

    #[error("in `models.{key}` of config.json, {cause}")]
    InvalidSetting { key: &'static str, cause: Box<ModelError> },

    #[error(
        "this task needs a model, and {reason}. Run `purlin models` to set one up. Or install Ollama and \
         run `ollama pull qwen3.5`, set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name a model with --model"
    )]
    NoModel { reason: String },

    #[error("there is no key for {}{keychain}. {}", .account.title(), .account.advice())]
    NoKey { account: Account, keychain: String },

    #[error("the keychain cannot be used: {0}")]
    Keychain(String),

    #[error("cannot reach {server}: {cause}. {advice}")]
    Unreachable { server: String, cause: String, advice: String, is_local: bool },

    #[error("{server} answered {status}: {message}. {advice}")]
    Rejected { server: String, status: u16, message: String, advice: String, retry: Retry },

    #[error("the model server failed in mid-reply: {message}. {}", after(*.retry))]
    Failed { message: String, retry: Retry },

    #[error("the model's reply broke off before its end. Try again, or look at the server's log")]
    Cut,

    #[error(
        "the model server sent nothing for {seconds} s. Try a smaller model, or raise PURLIN_MODEL_TIMEOUT"
    )]
    Stalled { seconds: u64 },

    #[error("the model server's {part} is longer than {} MiB. Look at its log, or try another model", .limit >> 20)]
    TooLarge { part: &'static str, limit: usize },

    #[error("cannot read the model server's reply: {problem}. Check that its address is that of a chat API")]
    Malformed { problem: String },

    #[error(
        "the model server sent no stream of events but {start}. Check that its address is that of a chat API"
    )]
    NoStream { start: String },

    #[error(
        "Ollama cannot download {tag}: {message}. Check the name at https://ollama.com/library, and the network"
    )]
    Download { tag: String, message: String },
}

fn after(retry: Retry) -> &'static str {
    match retry {
        Retry::Never => "Trying again will not help until that is mended",
        Retry::Soon | Retry::After(_) => "Try again, or look at the server's log",
    }
}

impl ModelError {
    /// Whether the fault lies in the command line or the set-up rather than in a request.
    pub fn is_configuration(&self) -> bool {
        matches!(
            self,
            Self::InvalidSpec { .. }
                | Self::InvalidVariable { .. }
                | Self::InvalidSetting { .. }
                | Self::NoModel { .. }
                | Self::NoKey { .. }
        )
    }

    /// Whether the server says that the conversation is too long for the model.
    pub fn is_context_exceeded(&self) -> bool {
        self.complaint() == Some(Complaint::Context)
    }

    /// Whether the server objects to an image, or to being sent any.
    pub fn is_about_images(&self) -> bool {
        self.complaint() == Some(Complaint::Images)
    }

    pub fn is_key_refused(&self) -> bool {
        self.complaint() == Some(Complaint::Key)
    }

    /// What happened, without the advice.
    pub fn summary(&self) -> String {
        match self {
            Self::Unreachable { server, cause, .. } => format!("cannot reach {server}: {cause}"),
            Self::Rejected { server, status, message, .. } => {
                format!("{server} answered {status}: {message}")
            }
            Self::Failed { message, .. } => format!("the model server failed: {message}"),
            Self::Cut => "the model's reply broke off".to_owned(),
            Self::Stalled { seconds } => format!("the server sent nothing for {seconds} s"),
            Self::NoKey { account, keychain } => format!("there is no key for {}{keychain}", account.title()),
            other => other.to_string(),
        }
    }

    pub(crate) fn complaint(&self) -> Option<Complaint> {
        match self {
            Self::Rejected { status, message, .. } => Complaint::of(*status, message),
            Self::Failed { message, retry: Retry::Never } => Complaint::of(400, message),
            // A passing fault may name the model, and many a model has "thinking" in its name.
            Self::Failed { message, .. } => Complaint::of(500, message),
            _ => None,
        }
    }

    pub(crate) fn malformed(problem: impl ToString) -> Self {
        Self::Malformed { problem: problem.to_string() }
    }

    /// The key goes before the text is cut short, or a part of it could stay.
    pub(crate) fn scrubbed(mut self, key: Option<&str>) -> Self {
        if let Self::Rejected { message: text, .. }
        | Self::Failed { message: text, .. }
        | Self::Download { message: text, .. }
        | Self::Unreachable { cause: text, .. }
        | Self::Malformed { problem: text }
        | Self::NoStream { start: text } = &mut self
        {
            *text = excerpt(&key.map_or(text.clone(), |key| text.replace(key, "***")));
        }
        self
    }
}

/// What a server's words are about. No two servers share a code for these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Complaint {
    Key,
    Context,
    Images,
    Tools,
    /// The reasoning that was sent back.
    Reasoning,
}

impl Complaint {
    pub(crate) fn of(status: u16, message: &str) -> Option<Self> {
        let message = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        Some(match status {
            401 | 403 => Self::Key,
            429 | 502.. => return None,
            400 if says(&["api key not valid", "api key expired"]) => Self::Key,
            _ if says(&["context length", "context size", "context window", "context limit"]) => {
                Self::Context
            }
            _ if says(&["prompt is too long", "maximum number of tokens"]) => Self::Context,
            _ if says(&["image", "multimodal", " vision"]) => Self::Images,
            _ if says(&["support tool"]) => Self::Tools,
            400..500 if says(&["thinking", "signature", "encrypted", "reasoning"]) => Self::Reasoning,
            _ => return None,
        })
    }
}

#[derive(Deserialize)]
pub(crate) struct ErrorBody {
    pub error: ServerError,
}

/// The `error` member of a response: a string from Ollama, an object from most others.
#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum ServerError {
    Text(String),
    Object {
        message: String,
        #[serde(rename = "type")]
        kind: Option<String>,
        /// A word or an HTTP status.
        #[serde(default)]
        code: Value,
        /// Gemini's.
        #[serde(default)]
        details: Value,
    },
    Unrecognised(Value),
}

impl ServerError {
    pub(crate) fn into_message(self) -> String {
        match self {
            Self::Text(message) | Self::Object { message, .. } => message,
            Self::Unrecognised(value) => value.to_string(),
        }
    }

    /// Whether money or a day's quota has run out, which no short wait mends.
    pub(crate) fn is_out_of_quota(&self) -> bool {
        let Self::Object { kind, code, details, .. } = self else { return false };
        let violations =
            details.as_array().into_iter().flatten().filter_map(|it| it["violations"].as_array());
        [kind.as_deref(), code.as_str()].contains(&Some("insufficient_quota"))
            || violations.flatten().any(|it| it["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
    }

    pub(crate) fn delay(&self) -> Option<Duration> {
        let Self::Object { details, .. } = self else { return None };
        let delay = details.as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
        Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
    }

    /// For an error that came inside a stream, and so without a status of its own.
    fn is_lasting(&self) -> bool {
        const LASTING: [&str; 5] = ["invalid", "authentication", "permission", "billing", "not_found"];
        let Self::Object { kind, code, .. } = self else { return false };
        let words = [kind.as_deref(), code.as_str()];
        self.is_out_of_quota()
            || code.as_u64().is_some_and(|status| (400..500).contains(&status) && !Retry::suits(status))
            || words.into_iter().flatten().any(|word| LASTING.iter().any(|it| word.starts_with(it)))
    }
}

impl From<ServerError> for ModelError {
    fn from(error: ServerError) -> Self {
        let retry =
            if error.is_lasting() { Retry::Never } else { error.delay().map_or(Retry::Soon, Retry::After) };
        Self::Failed { message: error.into_message(), retry }
    }
}

/// A server's words as one short line that is safe to print inside a sentence.
fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 400;
    let words = text.split(|c: char| c.is_control() || c.is_whitespace()).filter(|word| !word.is_empty());
    let line: String = words.flat_map(|word| word.chars().chain([' '])).take(MAX_CHARACTERS).collect();
    line.trim_end_matches([' ', '.']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_in_mid_stream_is_judged_by_its_code_and_its_words() {
        for (code, message, complaint) in [
            (429, "maker/model-thinking is rate-limited upstream", None),
            (400, "Invalid signature in thinking block", Some(Complaint::Reasoning)),
            (400, "input length and `max_tokens` exceed context limit", Some(Complaint::Context)),
            (500, "the request exceeds the available context size", Some(Complaint::Context)),
        ] {
            let (message, details) = (message.to_owned(), Value::Null);
            let error =
                ModelError::from(ServerError::Object { message, kind: None, code: code.into(), details });
            assert_eq!(error.complaint(), complaint, "{error}");
        }
    }
}
