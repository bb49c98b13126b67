//! Environment variables as a value.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// An immutable set of environment variables, cheap to clone.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment {
    variables: Arc<BTreeMap<String, String>>,
}

impl Environment {
    /// The variables of this process, less those that are not Unicode.
    pub fn from_process() -> Self {
        Self::from_pairs(
            std::env::vars_os()
                .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?))),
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

    /// Every variable, empty ones too, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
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
