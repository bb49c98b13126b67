//! The list of models, and the questions that setting one up may need.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer to `purlin/models`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ModelsReport {
    /// What a task would use: a spec, or `auto`. `null` if there is no model.
    pub current: Option<String>,
    pub models: Vec<ModelEntry>,
    /// Why some are missing.
    pub problems: Vec<String>,
    /// The same as a numbered list, for people.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelEntry {
    pub number: usize,
    pub spec: String,
    /// Its short name.
    pub name: Option<String>,
    pub group: ModelGroup,
    /// Whether it needs neither a download nor a key first.
    pub ready: bool,
    pub size_bytes: Option<u64>,
    /// `null` when it is not known.
    pub price: Option<TokenPrice>,
    /// Its result in the agent benchmark, if that has been run on this machine.
    pub measured: Option<Measurement>,
    /// All that is known of it, in a few words.
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ModelGroup {
    Installed,
    Download,
    Shortlist,
    /// From a vendor's own list.
    Vendor,
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TokenPrice {
    pub input: f64,
    pub output: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Measurement {
    pub passed: u32,
    pub trials: u32,
}

/// The parameters of `purlin/ask`, a request from the server to the client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AskParams {
    pub run_id: String,
    /// One line, without a question mark or a colon.
    pub title: String,
    #[serde(flatten)]
    pub question: Question,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Question {
    /// The answer is a number from the list, or any spec.
    Model { list: ModelsReport },
    /// The answer is one of the options.
    Choice { options: Vec<String> },
    /// Open `url`, where a key is made, and hide what is typed.
    Key { url: Option<String> },
    /// The answer is [`YES`].
    Confirm,
    /// Show `command`, and on consent run it where the user can type to it. The answer is [`YES`] if it
    /// succeeded.
    Command { command: String },
}

pub const YES: &str = "yes";

/// It has no `Debug`, since the answer may be a key.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct AskResponse {
    /// `null` if the user declined.
    pub answer: Option<String>,
}
