//! What "always" adds: a rule of the user's for one project, as narrow as will still be of use.

use std::fmt;

use purlin_store::{History, StoreError};
use serde::{Deserialize, Serialize};

use crate::shell::Word;

const LIST: &str = "grants";

/// Builds, tests and questions, whose arguments change from one call to the next.
#[rustfmt::skip]
const ROUTINE: &[&str] = &[
    "cargo build", "cargo check", "cargo clippy", "cargo test", "git diff", "git log", "git show", "git status",
    "go build", "go test", "go vet", "ls", "npm test", "pytest", "python -m pytest", "python3 -m pytest",
];

/// Stored as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Grant {
    /// These words and no others. A `*` among them is no wildcard of ours.
    Command(Vec<String>),
    CommandStartingWith(Vec<String>),
    File(String),
    Site(String),
    Tool(String),
}

impl Grant {
    pub fn load(history: &History) -> Result<Vec<Self>, StoreError> {
        Ok(history.list(LIST)?.iter().filter_map(|item| serde_json::from_str(item).ok()).collect())
    }

    pub(crate) fn keep(&self, history: &History) -> Result<(), StoreError> {
        history.add_to_list(LIST, &serde_json::to_string(self).unwrap_or_default())
    }

    pub fn forget_all(history: &History) -> Result<(), StoreError> {
        history.set_list(LIST, &[])
    }

    pub(super) fn for_command(words: &[Word]) -> Self {
        let words = texts(words);
        let mut routine = ROUTINE.iter().map(|it| it.split(' ').map(str::to_owned).collect::<Vec<_>>());
        routine.find(|start| words.starts_with(start)).map_or(Self::Command(words), Self::CommandStartingWith)
    }

    pub(super) fn allows(&self, words: &[Word]) -> bool {
        match self {
            Self::Command(exact) => texts(words) == *exact,
            Self::CommandStartingWith(start) => texts(words).starts_with(start),
            Self::File(_) | Self::Site(_) | Self::Tool(_) => false,
        }
    }
}

fn texts(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| word.text.clone()).collect()
}

impl fmt::Display for Grant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(words) => write!(formatter, "exactly `{}`", words.join(" ")),
            Self::CommandStartingWith(words) => write!(formatter, "`{} *`", words.join(" ")),
            Self::File(path) => write!(formatter, "changes to {path}"),
            Self::Site(origin) => write!(formatter, "fetching from {origin}"),
            Self::Tool(name) => write!(formatter, "every call of {name}"),
        }
    }
}
