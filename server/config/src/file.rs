//! One `config.json`, as it is written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::errors::ParseError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{BridgeSettings, Hooks, Level, ModelSettings, WebSearch, likely};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {problem}", .file.display(), .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ConfigError {
    file: PathBuf,
    line: Option<usize>,
    problem: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of settings")]
pub(crate) struct File {
    #[serde(rename = "$schema", skip_serializing)]
    pub schema: Option<String>,
    pub permissions: Permissions,
    pub hooks: Hooks,
    pub lsp: Lsp,
    pub checkpoints: Checkpoints,
    pub context_window: Option<NonZeroU32>,
    pub models: ModelSettings,
    pub search: Search,
    pub skills: Skills,
    pub web_search: WebSearch,
    pub browser: Browser,
    pub mcp: Mcp,
    pub subagents: Subagents,
    #[serde(rename = "agentBridges")]
    pub agent_bridges: BTreeMap<String, BridgeSettings>,
    /// They are read with those of the other files, and each is trusted by itself.
    #[serde(rename = "mcpServers", skip_serializing)]
    pub mcp_servers: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `model` or `max_depth`")]
pub(crate) struct Subagents {
    pub model: Option<String>,
    pub max_depth: Option<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `registry` or `timeout`")]
pub(crate) struct Mcp {
    pub registry: Option<String>,
    pub timeout: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `command`")]
pub(crate) struct Browser {
    pub command: Option<CommandLine>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `embeddings`")]
pub(crate) struct Search {
    pub embeddings: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `min_trials`")]
pub(crate) struct Skills {
    pub min_trials: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of permissions")]
pub(crate) struct Permissions {
    pub bash: Option<Level>,
    pub edit: Option<Level>,
    pub write: Option<Level>,
    pub fetch: Option<Level>,
    pub tools: Option<Level>,
    pub bash_allow: Vec<String>,
    pub bash_deny: Vec<String>,
    pub paths_deny: Vec<PathPattern>,
    pub paths_allow: Vec<Place>,
    pub fetch_allow: Vec<String>,
    pub tools_allow: Vec<String>,
    pub tools_deny: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `command` or `disabled`")]
pub(crate) struct Lsp {
    pub command: Option<CommandLine>,
    pub disabled: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with `disabled` or `max_megabytes`")]
pub(crate) struct Checkpoints {
    pub disabled: Option<bool>,
    pub max_megabytes: Option<NonZeroU32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct PathPattern(pub String);

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match globset::Glob::new(&text) {
            Ok(_) => Ok(Self(text)),
            Err(error) => Err(format!("`{text}` is not a pattern: {}", error.kind())),
        }
    }
}

/// A file, or a folder with all that is in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Place(pub String);

impl TryFrom<String> for Place {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().strip_suffix("**").unwrap_or(text.trim()) {
            place if place.is_empty() || place.contains('*') => {
                Err(format!("`{text}` is not the path of one file or folder"))
            }
            place => Ok(Self(place.to_owned())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CommandLine(pub Vec<String>);

impl TryFrom<String> for CommandLine {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words = shlex::split(&text).filter(|words| !words.is_empty());
        words.map(Self).ok_or_else(|| format!("`{text}` is not a program with its arguments"))
    }
}

/// A file that is not there, or holds only comments, sets nothing.
pub fn read_jsonc<T: DeserializeOwned + Default>(path: &Path) -> Result<T, ConfigError> {
    let error = |line, problem| ConfigError { file: path.to_owned(), line, problem };
    let text = match fs::metadata(path) {
        Err(cause) if is_absence(&cause) && !path.is_symlink() => return Ok(T::default()),
        Ok(found) if !found.is_file() || found.len() > MAX_BYTES => {
            return Err(error(None, "it must be a regular file of at most 1 MiB".to_owned()));
        }
        _ => fs::read_to_string(path).map_err(|cause| error(None, format!("cannot read it: {cause}")))?,
    };
    let text = text.trim_start_matches('\u{feff}');
    let parsed = jsonc_parser::parse_to_serde_value::<Option<T>>(text, &Default::default());
    parsed.map(Option::unwrap_or_default).map_err(|cause| {
        let (line, problem) = explain(&cause, text);
        error(Some(line), problem)
    })
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// serde puts the offending word in backticks, then those that it expected. The parser places the error
/// at the start of the object or list around that word.
fn explain(error: &ParseError, text: &str) -> (usize, String) {
    let message = error.kind().to_string();
    let mut words = message.split('`').skip(1).step_by(2);
    let Some(word) = words.next().filter(|_| !message.starts_with("missing field")) else {
        return (error.line_display(), message);
    };
    let after = &text[error.range().start..];
    let lines_down = after.find(&format!("\"{word}\"")).map_or(0, |at| after[..at].matches('\n').count());
    let line = error.line_display() + lines_down;
    let noun = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => "value",
        _ => return (line, message),
    };
    let known: Vec<_> = words.filter(|name| !name.starts_with('$')).collect();
    let advice = match likely(word, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("the {noun}s here are {}", known.join(", ")),
    };
    (line, format!("unknown {noun} `{word}`; {advice}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<File, String> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("c"), bytes).unwrap();
        read_jsonc(&folder.path().join("c")).map_err(|error| format!("{:?} {}", error.line, error.problem))
    }

    #[test]
    fn a_file_may_be_saved_as_people_save_it() {
        let untidy = "\u{feff}// mine\r\n\r\n{\"permissions\": {/* no */ \"bash\": \"deny\",},}\r\n";
        assert_eq!(read(untidy).unwrap().permissions.bash, Some(Level::Deny));
        assert_eq!(read("\n// nothing yet\n"), Ok(File::default()));
    }

    #[test]
    fn a_mistake_has_its_line_and_its_likely_cure() {
        for (body, expected) in [
            (r#""bashDeny": []"#, "Some(3) unknown key `bashDeny`; did you mean `bash_deny`?"),
            (r#""bash": "Allow""#, "Some(3) unknown value `Allow`; did you mean `allow`?"),
            (r#""colour": 1"#, "Some(3) unknown key `colour`; the keys here are bash, edit,"),
            (r#""paths_deny": ["a{"]"#, "Some(3) `a{` is not a pattern"),
            (r#""bash_deny": "rm *""#, "Some(3) invalid type: string"),
            (r#""edit": "ask", "edit": "deny""#, "Some(3) duplicate field `edit`"),
            (r#""bash" "deny""#, "Some(3) Expected colon"),
        ] {
            let error = read(format!("{{\n\"permissions\": {{\n{body}\n}}}}")).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
        assert!(read(b"\xff\xfe{\0}\0").unwrap_err().contains("UTF-8"));
    }
}
