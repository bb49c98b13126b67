//! What a code action's argument holds besides the parameters of its method.

use serde::{Deserialize, Serialize};

/// A line of text that the user has yet to give. It stands under `input`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The parameter that is to become `prefix` and the text.
    pub field: String,
    pub title: String,
    pub initial: String,
    pub prefix: String,
}
