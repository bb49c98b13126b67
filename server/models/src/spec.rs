//! The text that names a model: `ollama:TAG` or `oai:URL#MODEL`.

use std::fmt;
use std::str::FromStr;

use reqwest::Url;

use crate::ModelError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSpec {
    Ollama { tag: String },
    OpenAiCompatible { base_url: Url, model: String },
}

impl FromStr for ModelSpec {
    type Err = ModelError;

    fn from_str(spec: &str) -> Result<Self, ModelError> {
        parse(spec.trim())
            .map_err(|problem| ModelError::InvalidSpec { spec: without_password(spec), problem })
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ollama { tag } => write!(formatter, "ollama:{tag}"),
            Self::OpenAiCompatible { base_url, model } => write!(formatter, "oai:{base_url}#{model}"),
        }
    }
}

fn parse(spec: &str) -> Result<ModelSpec, &'static str> {
    if spec.contains(char::is_control) {
        return Err("it holds a control character");
    }
    match spec.split_once(':') {
        Some(("ollama", "")) => Err("the tag is missing"),
        Some(("ollama", tag)) => Ok(ModelSpec::Ollama { tag: tag.to_owned() }),
        Some(("oai", rest)) => match rest.split_once('#') {
            None | Some((_, "")) => Err("the model's name is missing"),
            Some((url, model)) => {
                Ok(ModelSpec::OpenAiCompatible { base_url: parse_base_url(url)?, model: model.to_owned() })
            }
        },
        _ => Err("it starts with no known provider"),
    }
}

/// Accepts a bare server, a base URL or the chat endpoint itself, since manuals give all three.
fn parse_base_url(text: &str) -> Result<Url, &'static str> {
    let mut url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("its URL is not a valid http:// or https:// address")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("its URL holds credentials, which belong in PURLIN_OAI_API_KEY");
    }
    let path = match url.path().trim_end_matches('/') {
        "" => "/v1",
        path => path.strip_suffix("/chat/completions").unwrap_or(path),
    }
    .to_owned();
    url.set_path(&path);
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
            ("qwen3:8b", "no known provider"),
            ("", "no known provider"),
            ("ollama:", "tag is missing"),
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
