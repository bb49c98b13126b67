//! The text that names a model: `VENDOR:MODEL`, `oai:URL#MODEL`, or a short name.

use std::fmt;
use std::str::FromStr;

use purlin_config::{Vendor, likely};
use reqwest::Url;

use crate::catalog::SHORT_NAMES;
use crate::listing::billions_in;
use crate::{ModelError, vendor};

const AUTO: &str = "auto";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSpec {
    Named { vendor: Vendor, model: String },
    Compatible { base_url: Url, model: String },
}

/// What may follow `--model`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Auto,
    Model(ModelSpec),
}

impl ModelSpec {
    pub fn new(vendor: Vendor, model: impl Into<String>) -> Self {
        Self::Named { vendor, model: model.into() }
    }

    pub fn vendor(&self) -> Option<Vendor> {
        if let Self::Named { vendor, .. } = self { Some(*vendor) } else { None }
    }

    /// The name that its server knows it by.
    pub fn model(&self) -> &str {
        let (Self::Named { model, .. } | Self::Compatible { model, .. }) = self;
        model
    }

    /// Ollama takes `name` and `name:latest`, in either case, for one model.
    pub fn is(&self, other: &Self) -> bool {
        let tag = |spec: &Self| spec.model().trim_end_matches(":latest").to_lowercase();
        self == other
            || ([self, other].map(Self::vendor) == [Some(Vendor::Ollama); 2] && tag(self) == tag(other))
    }
}

impl FromStr for ModelSpec {
    type Err = ModelError;

    fn from_str(spec: &str) -> Result<Self, ModelError> {
        parse(spec.trim())
            .map_err(|problem| ModelError::InvalidSpec { spec: without_password(spec), problem })
    }
}

impl FromStr for Choice {
    type Err = ModelError;

    fn from_str(text: &str) -> Result<Self, ModelError> {
        if text.trim().eq_ignore_ascii_case(AUTO) { Ok(Self::Auto) } else { text.parse().map(Self::Model) }
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named { vendor, model } => write!(formatter, "{vendor}:{model}"),
            Self::Compatible { base_url, model } => write!(formatter, "oai:{base_url}#{model}"),
        }
    }
}

fn parse(spec: &str) -> Result<ModelSpec, String> {
    if spec.contains(char::is_control) {
        return Err("it holds a control character".to_owned());
    }
    let short = |name: &str| {
        let row = SHORT_NAMES.iter().find(|(short, ..)| short.eq_ignore_ascii_case(name));
        row.map(|(_, vendor, model)| ModelSpec::new(*vendor, *model))
    };
    let Some((provider, model)) = spec.split_once(':') else {
        return short(spec).ok_or_else(|| unknown(spec));
    };
    if provider.eq_ignore_ascii_case("oai") {
        let (url, model) = model
            .split_once('#')
            .filter(|it| !it.1.is_empty())
            .ok_or("the model's name is missing; write oai:URL#MODEL")?;
        return Ok(ModelSpec::Compatible { base_url: parse_base_url(url)?, model: model.to_owned() });
    }
    let vendor = vendor::named(provider).ok_or_else(|| unknown(spec))?;
    let model = model.trim_start();
    let model = model.strip_prefix("models/").filter(|_| vendor == Vendor::Gemini).unwrap_or(model);
    match vendor {
        _ if model.is_empty() => Err("the model's name is missing after the colon".to_owned()),
        // The name becomes a part of the URL's path.
        Vendor::Gemini if model.contains(['/', '\\']) => Err("a Gemini model's name has no slash".to_owned()),
        _ => {
            Ok(short(model).filter(|it| it.vendor() == Some(vendor)).unwrap_or(ModelSpec::new(vendor, model)))
        }
    }
}

/// `spec` has no provider, or a wrong one.
fn unknown(spec: &str) -> String {
    if spec.eq_ignore_ascii_case(AUTO) {
        return "it stands for a choice among models, and one model is needed here".to_owned();
    }
    let (names, providers) = (SHORT_NAMES.map(|(name, ..)| name), vendor::ALL.map(|it| format!("{it}:")));
    let known = names.into_iter().chain([AUTO]).chain(providers.iter().map(String::as_str));
    let first_word = spec.split(':').next().unwrap_or_default();
    let guess = match provider_of(spec) {
        Some(vendor) => Some(format!("{vendor}:{spec}")),
        None => likely(first_word, known).map(str::to_owned),
    };
    let guess = guess.map(|it| format!(" (did you mean `{it}`?)")).unwrap_or_default();
    format!(
        "it starts with no known provider{guess}. Write ollama:TAG, oai:URL#MODEL, a model after {} or one of {}. \
         `purlin models` lists them",
        providers[1..].join(" "),
        names.join(", ")
    )
}

/// The provider that a model's bare name suggests, as it would be copied from that provider's own pages.
fn provider_of(name: &str) -> Option<Vendor> {
    let starts = |family: &str| {
        name.strip_prefix(family).is_some_and(|rest| rest.contains(|it: char| it.is_ascii_digit()))
    };
    match name.split_once(':') {
        Some((_, tag)) if tag == "latest" || billions_in(tag).is_some() => Some(Vendor::Ollama),
        None if starts("claude-") => Some(Vendor::Anthropic),
        None if starts("gpt-") => Some(Vendor::OpenAi),
        None if starts("gemini-") => Some(Vendor::Gemini),
        _ => None,
    }
}

/// Accepts a bare server, a base URL or the chat endpoint itself, since manuals give all three.
pub(crate) fn parse_base_url(text: &str) -> Result<Url, &'static str> {
    let mut url = parse_url(text)?;
    let path = match url.path().trim_end_matches('/') {
        "" => "/v1",
        path => path.strip_suffix("/chat/completions").unwrap_or(path),
    }
    .to_owned();
    url.set_path(&path);
    Ok(url)
}

pub(crate) fn parse_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("its URL is not a valid http:// or https:// address")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("its URL holds credentials, which belong in PURLIN_OAI_API_KEY");
    }
    Ok(url)
}

fn without_password(spec: &str) -> String {
    match spec.split_once("//").and_then(|(start, rest)| Some((start, rest.rsplit_once('@')?.1))) {
        Some((start, end)) => format!("{start}//***@{end}"),
        None => spec.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specs_are_normalised() {
        for (written, normal) in [
            ("ollama:qwen3:8b", "ollama:qwen3:8b"),
            ("Sonnet", "anthropic:claude-sonnet-5-6"),
            ("OpenAI:gpt-mini", "openai:gpt-6-luna"),
            ("ollama:sonnet", "ollama:sonnet"),
            ("gemini:models/g", "gemini:g"),
            ("openrouter:a/b:free", "openrouter:a/b:free"),
            (" ollama:team/model:Q4\r\n", "ollama:team/model:Q4"),
            ("oai:http://localhost:8080#m", "oai:http://localhost:8080/v1#m"),
            ("oai:http://localhost:8080/v1/#m", "oai:http://localhost:8080/v1#m"),
            ("oai:https://a.test/api/v1/chat/completions#x/y:z", "oai:https://a.test/api/v1#x/y:z"),
        ] {
            assert_eq!(written.parse::<ModelSpec>().unwrap().to_string(), normal);
        }
    }

    #[test]
    fn a_bad_spec_is_told_what_it_lacks() {
        for (written, problem) in [
            ("qwen3:8b", "did you mean `ollama:qwen3:8b`?"),
            ("claude-opus-5-5", "did you mean `anthropic:claude-opus-5-5`?"),
            ("gpt-mimi", "did you mean `gpt-mini`?"),
            ("auto", "one model is needed here"),
            ("", "no known provider"),
            ("ollama:", "name is missing"),
            ("sonet", "did you mean `sonnet`?"),
            ("antropic:x", "did you mean `anthropic:`?"),
            ("gemini:../files", "no slash"),
            ("ollama:a\u{1b}b", "control character"),
            ("oai:http://localhost/v1", "name is missing"),
            ("oai:localhost:8080#m", "http://"),
            ("oai:http://me:hunter2@localhost#m", "PURLIN_OAI_API_KEY"),
        ] {
            let message = written.parse::<ModelSpec>().unwrap_err().to_string();
            assert!(message.contains(problem), "{message}");
            assert!(!message.contains("hunter2") && !message.contains('\u{1b}'), "{message}");
        }
    }
}
