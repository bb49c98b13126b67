//! What a script says.

use std::sync::{Arc, Barrier};

use serde_json::Value;

/// The answer to one chat request.
#[derive(Clone, Default)]
pub struct Turn {
    pub(super) text: String,
    pub(super) calls: Vec<(String, Value)>,
    pub(super) thought: Option<String>,
    pub(super) ending: Ending,
    pub(super) headers: String,
    pub(super) task: Option<String>,
    pub(super) meeting: Option<Arc<Barrier>>,
}

#[derive(Clone, Default)]
pub(super) enum Ending {
    #[default]
    Whole,
    OutOfTokens,
    BrokenOff,
    Stalled,
    Rejected(u16),
}

impl Turn {
    pub fn say(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// An HTTP error in place of a reply.
    pub fn reject(status: u16, message: &str) -> Self {
        Self { ending: Ending::Rejected(status), ..Self::say(message) }
    }

    pub fn and_call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls.push((tool.to_owned(), arguments));
        self
    }

    /// Ends with the finish reason `length`.
    pub fn out_of_tokens(self) -> Self {
        Self { ending: Ending::OutOfTokens, ..self }
    }

    /// Closes the connection in place of the final event.
    pub fn broken_off(self) -> Self {
        Self { ending: Ending::BrokenOff, ..self }
    }

    /// Stays silent in place of the final event, until the client hangs up.
    pub fn stalled(self) -> Self {
        Self { ending: Ending::Stalled, ..self }
    }

    /// Reasons first. In the formats that have signatures, its is `signed:` and the thought's first word.
    pub fn after_thinking(self, thought: &str) -> Self {
        Self { thought: Some(thought.to_owned()), ..self }
    }

    /// Only for a conversation whose first task starts so. Such a one takes these turns before any other.
    pub fn for_task(self, start: &str) -> Self {
        Self { task: Some(start.to_owned()), ..self }
    }

    /// Held back until all who are to meet have come. Other requests are answered meanwhile.
    pub fn after(self, meeting: &Arc<Barrier>) -> Self {
        Self { meeting: Some(meeting.clone()), ..self }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}
