//! What is wrong with a value, in the words of whoever wrote it and not of Rust's types.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use crate::did_you_mean;

#[derive(Debug)]
pub(super) struct Fault {
    offset: Option<usize>,
    problem: String,
    /// What `problem` is said of, if it is no whole sentence.
    subject: Option<Subject>,
}

#[derive(Debug, Default)]
struct Subject {
    key: Option<String>,
    is_item: bool,
}

impl Fault {
    pub fn offset(&self) -> usize {
        self.offset.unwrap_or_default()
    }

    /// The innermost place holds.
    pub fn at(self, offset: usize) -> Self {
        Self { offset: self.offset.or(Some(offset)), ..self }
    }

    pub fn under(mut self, key: &str) -> Self {
        if let Some(subject @ Subject { key: None, .. }) = &mut self.subject {
            subject.key = Some(key.to_owned());
        }
        self
    }

    pub fn in_a_list(mut self) -> Self {
        if let Some(subject @ Subject { key: None, .. }) = &mut self.subject {
            subject.is_item = true;
        }
        self
    }

    pub fn twice(key: &str) -> Self {
        de::Error::custom(format!("the key `{key}` is there twice"))
    }

    fn unknown(noun: &str, word: &str, known: &[&str]) -> Self {
        let known: Vec<_> = known.iter().copied().filter(|name| !name.starts_with('$')).collect();
        let advice = did_you_mean(word, known.iter().copied())
            .unwrap_or_else(|| format!("the {noun}s here are {}", known.join(", ")));
        de::Error::custom(format!("unknown {noun} `{word}`; {advice}"))
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self { offset: None, problem: problem.to_string(), subject: None }
    }

    /// A text is not quoted, since it may be a secret.
    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(value) => value.to_string(),
            Unexpected::Unsigned(number) => number.to_string(),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Float(number) => format!("{number:?}"),
            Unexpected::Str(_) => "a text".to_owned(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "an object".to_owned(),
            _ => "null".to_owned(),
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "a boolean" => "true or false",
            "a map" => "an object",
            "a nonzero u32" => "a whole number from 1 to 4294967295",
            "a sequence" => "a list",
            "a string" => "a text",
            "f64" => "a number",
            "u8" => "a whole number from 0 to 255",
            own => own,
        };
        Self {
            subject: Some(Subject::default()),
            ..Self::custom(format!("must be {expected}, and is {found}"))
        }
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("value", value, known)
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("key", key, known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is missing"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(Subject { key: Some(key), is_item: true }) => write!(formatter, "each of `{key}` ")?,
            Some(Subject { key: Some(key), .. }) => write!(formatter, "`{key}` ")?,
            Some(_) => formatter.write_str("it ")?,
            None => {}
        }
        formatter.write_str(&self.problem)
    }
}

impl std::error::Error for Fault {}
