//! Why there is no reply, and what the user can do about it.

/// Text that a server wrote is stripped of control characters and bounded before it gets here.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("{spec:?} is not a model: {problem}. Write ollama:TAG or oai:URL#MODEL")]
    InvalidSpec { spec: String, problem: &'static str },

    #[error("{name} is not valid: expected {expected}")]
    InvalidVariable { name: &'static str, expected: &'static str },

    #[error(
        "this task needs a model, and {reason}. Install Ollama (https://ollama.com) and run \
         `ollama pull qwen3`, or name an OpenAI-compatible server with `--model oai:URL#MODEL`"
    )]
    NoModel { reason: String },

    #[error("cannot reach {server}: {cause}. {advice}")]
    Unreachable { server: String, cause: String, advice: &'static str },

    #[error("{server} answered {status}: {message}. {advice}")]
    Rejected { server: String, status: u16, message: String, advice: String },

    #[error("the model server failed in mid-reply: {message}. Try again, or look at the server's log")]
    Failed { message: String },

    #[error("the model's reply broke off before its end. Try again, or look at the server's log")]
    Cut,

    #[error(
        "the model server sent nothing for {seconds} s. Try a smaller model, or raise PURLIN_MODEL_TIMEOUT"
    )]
    Stalled { seconds: u64 },

    #[error("cannot read the model server's reply: {problem}. Check that its address is that of a chat API")]
    Malformed { problem: String },
}

impl ModelError {
    /// Whether the fault lies in the command line or the set-up rather than in a request.
    pub fn is_configuration(&self) -> bool {
        matches!(self, Self::InvalidSpec { .. } | Self::InvalidVariable { .. } | Self::NoModel { .. })
    }

    /// Whether the server says that the conversation is too long for the model.
    pub fn is_context_exceeded(&self) -> bool {
        matches!(self, Self::Rejected { message, .. } | Self::Failed { message } if exceeds_context(message))
    }

    pub(crate) fn malformed(problem: impl ToString) -> Self {
        Self::Malformed { problem: excerpt(&problem.to_string()) }
    }
}

pub(crate) fn exceeds_context(message: &str) -> bool {
    ["context length", "context size", "context window"].iter().any(|words| message.contains(words))
}

/// The `error` member of a response: a string from Ollama, an object from most others.
#[derive(serde::Deserialize)]
#[serde(untagged)]
pub(crate) enum ServerError {
    Text(String),
    Object { message: String },
    Unrecognised(serde_json::Value),
}

impl ServerError {
    pub(crate) fn into_message(self) -> String {
        match self {
            Self::Text(message) | Self::Object { message } => message,
            Self::Unrecognised(value) => value.to_string(),
        }
    }
}

impl From<ServerError> for ModelError {
    fn from(error: ServerError) -> Self {
        Self::Failed { message: excerpt(&error.into_message()) }
    }
}

/// A server's words as one short line that is safe to print inside a sentence.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 400;
    let words = text.split(|c: char| c.is_control() || c.is_whitespace()).filter(|word| !word.is_empty());
    let line: String = words.flat_map(|word| word.chars().chain([' '])).take(MAX_CHARACTERS).collect();
    line.trim_end_matches([' ', '.']).to_owned()
}
