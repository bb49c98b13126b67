//! The `models` section of the settings: where providers are, what models cost, and which to route among.
//!
//! Names of models stay text here. The crate that knows the providers reads them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `urls`, `prices` or `profiles`")]
pub struct ModelSettings {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub urls: BTreeMap<Vendor, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub prices: BTreeMap<String, Rates>,
    pub profiles: Vec<Profile>,
}

impl ModelSettings {
    /// A list of profiles replaces the other: a project that names its models means those alone.
    pub(crate) fn under(mut self, project: &Self) -> Self {
        self.urls.extend(project.urls.clone());
        self.prices.extend(project.prices.clone());
        if !project.profiles.is_empty() {
            self.profiles.clone_from(&project.profiles);
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Vendor {
    Ollama,
    LmStudio,
    Anthropic,
    OpenAi,
    Gemini,
    OpenRouter,
}

/// Dollars for a million tokens. Cached tokens without a rate of their own cost as much as other input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `input` and `output`")]
pub struct Rates {
    pub input: Dollars,
    pub output: Dollars,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<Dollars>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<Dollars>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Dollars(pub f64);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        let is_valid = amount.is_finite() && amount >= 0.0;
        is_valid.then_some(Self(amount)).ok_or("an amount of dollars must be a number, 0 or more")
    }
}

/// A model that the router may choose, and what it is good for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `model`")]
pub struct Profile {
    pub model: String,
    /// The hardest tasks that it suits.
    #[serde(default)]
    pub complexity: Complexity,
    /// Empty for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub domains: Vec<Domain>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Complexity {
    Simple,
    #[default]
    Moderate,
    Hard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    Graph,
    Debugging,
    Testing,
    Refactoring,
    Frontend,
    Docs,
    Question,
    General,
}

// Each is shown as it is written in the settings.

impl fmt::Display for Vendor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Complexity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
