//! Environment variables as a value.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

const PROVIDER_KEYS: [&str; 9] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "LMSTUDIO_API_KEY",
    "OLLAMA_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "PURLIN_OAI_API_KEY",
];

/// An immutable set of environment variables, cheap to clone.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment {
    variables: Arc<BTreeMap<String, String>>,
}

impl Environment {
    /// The variables of this process, less those that are not Unicode.
    pub fn from_process() -> Self {
        // To Windows a name's case means nothing, and it writes `Path`.
        let spelled = |name: String| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        Self::from_pairs(
            std::env::vars_os().filter_map(|(name, value)| {
                Some((spelled(name.into_string().ok()?), value.into_string().ok()?))
            }),
        )
    }

    /// When a name repeats, its last value wins.
    pub fn from_pairs<Name, Value>(pairs: impl IntoIterator<Item = (Name, Value)>) -> Self
    where
        Name: Into<String>,
        Value: Into<String>,
    {
        let variables = pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { variables: Arc::new(variables) }
    }

    /// A variable's value. An empty one counts as unset, since `NAME= command` is how people switch one off.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn user_home(&self) -> Option<&str> {
        self.get("HOME").or_else(|| self.get("USERPROFILE"))
    }

    /// Every variable, empty ones too, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// What a program that Purlin starts is given: everything but the model providers' keys.
    pub fn for_children(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(|(name, _)| !PROVIDER_KEYS.contains(name))
    }

    /// Where `name` is installed. A relative entry of `PATH` does not count: it may lead into a cloned project.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let folders = std::env::split_paths(self.get("PATH")?).filter(|folder| folder.is_absolute());
        which::which_in_global(name, std::env::join_paths(folders).ok()).ok()?.next()
    }

    pub fn provider_keys(&self) -> impl Iterator<Item = &str> {
        PROVIDER_KEYS.iter().filter_map(|name| self.get(name))
    }
}

/// Shows names only: the values include API keys.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.variables.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_variable_reads_as_unset_but_is_still_passed_on() {
        let environment = Environment::from_pairs([("EMPTY", ""), ("SET", "1")]);
        assert_eq!((environment.get("EMPTY"), environment.get("SET")), (None, Some("1")));
        assert_eq!(environment.iter().collect::<Vec<_>>(), [("EMPTY", ""), ("SET", "1")]);
    }

    #[test]
    fn debug_output_hides_values() {
        let environment = Environment::from_pairs([("OPENAI_API_KEY", "secret")]);
        assert_eq!(format!("{environment:?}"), r#"{"OPENAI_API_KEY"}"#);
    }
}
