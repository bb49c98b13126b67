//! Reading the JSON that people write: settings, plans, manifests and the MCP files of other tools.

mod fault;
mod tree;

use std::path::{Path, PathBuf};
use std::{fs, io};

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{ParseOptions, ParseStringErrorKind};
use serde::de::DeserializeOwned;

const MAX_BYTES: u64 = 1 << 20;
const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {problem}", .file.display(), .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ConfigError {
    pub(crate) file: PathBuf,
    pub(crate) line: Option<usize>,
    pub(crate) problem: String,
}

/// A file that is not there, or holds only comments, sets nothing.
pub fn read_jsonc<T: DeserializeOwned + Default>(path: &Path) -> Result<T, ConfigError> {
    let error = |line, problem| ConfigError { file: path.to_owned(), line, problem };
    let bytes = bytes_of(path).map_err(|problem| error(None, problem))?;
    parse(&bytes).map_err(|(offset, problem)| error(Some(line_at(&bytes, offset)), problem))
}

/// For what users have stored, which must still open if a released Purlin took it. The second part is then what
/// [`read_jsonc`] has against it.
pub(crate) fn read_as_released<T: DeserializeOwned + Default>(
    path: &Path,
) -> Result<(T, Option<ConfigError>), ConfigError> {
    read_jsonc(path).map(|read| (read, None)).or_else(|doubt| {
        let text = bytes_of(path).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let loosely = |text: String| {
            jsonc_parser::parse_to_serde_value::<Option<T>>(
                text.trim_start_matches('\u{feff}'),
                &Default::default(),
            )
            .ok()
        };
        text.and_then(loosely).map(|read| (read.unwrap_or_default(), Some(doubt.clone()))).ok_or(doubt)
    })
}

fn bytes_of(path: &Path) -> Result<Vec<u8>, String> {
    let is_absence = |kind| matches!(kind, io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
    match fs::metadata(path) {
        Err(cause) if is_absence(cause.kind()) => match path.read_link() {
            Ok(target) => Err(format!("it is a link to {}, which does not exist", target.display())),
            Err(_) => Ok(Vec::new()),
        },
        Ok(found) if !found.is_file() => Err("it is not a regular file".to_owned()),
        Ok(found) if found.len() > MAX_BYTES => {
            Err(format!("it has {} bytes, and the limit is {} MiB", found.len(), MAX_BYTES >> 20))
        }
        _ => fs::read(path).map_err(|cause| format!("cannot read it: {cause}")),
    }
}

/// The error has the offset of the fault.
fn parse<T: DeserializeOwned + Default>(bytes: &[u8]) -> Result<T, (usize, String)> {
    let undecodable = |offset| (offset, "it is not UTF-8 text; save it as that".to_owned());
    let text = str::from_utf8(bytes).map_err(|error| undecodable(error.valid_up_to()))?;
    text.find('\0').map(undecodable).map_or(Ok(()), Err)?;
    let text = text.trim_start_matches('\u{feff}');
    let skipped = bytes.len() - text.len();
    // JSON5 would take `C:\Users` for `C:Users`.
    let options = ParseOptions { allow_extended_string_escapes: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options)
        .map_err(|error| (skipped + error.range().start, explain(&error, text)))?;
    let read = parsed.value.map(|value| tree::read::<Option<T>>(&value)).transpose();
    let read = read.map_err(|fault| (skipped + fault.offset(), fault.to_string()))?;
    Ok(read.flatten().unwrap_or_default())
}

fn explain(error: &ParseError, text: &str) -> String {
    let rest = text.get(error.range().start..).unwrap_or_default();
    match error.kind() {
        ParseErrorKind::NestingDepthExceeded => "its lists and objects are nested too deeply".to_owned(),
        ParseErrorKind::String(ParseStringErrorKind::InvalidEscape) => {
            "a backslash in a text must be written twice".to_owned()
        }
        kind if rest.lines().next().is_some_and(|line| line.contains(CURLY_QUOTES)) => {
            format!("{kind}; JSON takes straight quotes, and this line has curly ones")
        }
        kind if rest.starts_with('#') => format!("{kind}; a comment starts with //"),
        kind if rest.starts_with("```") => format!("{kind}; take out the lines of backticks"),
        kind => kind.to_string(),
    }
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    let ends_a_line =
        |at: &usize| matches!(bytes[*at..], [b'\n' | b'\r', ..]) && !bytes[*at..].starts_with(b"\r\n");
    (0..offset.min(bytes.len())).filter(ends_a_line).count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::file::File;

    fn read(text: &str) -> Result<File, String> {
        parse(text.as_bytes()).map_err(|(at, problem)| format!("{} {problem}", line_at(text.as_bytes(), at)))
    }

    #[test]
    fn a_file_may_be_saved_as_people_save_it() {
        let untidy = "\u{feff}// mine\r\n\r\n{\"permissions\": {/* no */ bash: 'deny',},}\r\n";
        assert_eq!(read(untidy).unwrap().permissions.bash, Some(Level::Deny));
        assert_eq!(read("\n// nothing yet\n"), Ok(File::default()));
    }

    #[test]
    fn a_mistake_has_its_line_and_its_likely_cure() {
        for (section, body, expected) in [
            ("permissions", r#""bashDeny": []"#, "unknown key `bashDeny`; did you mean `bash_deny`?"),
            ("permissions", r#""bash": "Allow""#, "unknown value `Allow`; did you mean `allow`?"),
            ("permissions", r#""bash": true"#, "`bash` must be one of allow, ask, deny, and is true"),
            ("permissions", r#""colour": 1"#, "unknown key `colour`; the keys here are bash, edit,"),
            ("permissions", r#""paths_deny": ["a{"]"#, "`a{` is not a pattern"),
            ("permissions", r#""bash_deny": "rm *""#, "`bash_deny` must be a list, and is a text"),
            ("permissions", r#""bash_deny": [1]"#, "each of `bash_deny` must be a text, and is 1"),
            ("permissions", r#""edit": "ask", "edit": "deny""#, "the key `edit` is there twice"),
            ("permissions", r#""paths_deny": ["C:\Users"]"#, "a backslash in a text must be written twice"),
            ("permissions", r#""bash" "deny""#, "Expected colon"),
            ("permissions", "“bash”: “deny”", "Unexpected token; JSON takes straight quotes"),
            ("permissions", "```json", "Unexpected token; take out the lines of backticks"),
            ("permissions", "# mine", "Unexpected token; a comment starts with //"),
            ("hooks", r#""post_task": [{"match": "a"}]"#, "the key `run` is missing"),
            (
                "hooks",
                r#""post_task": [["a", "b"]]"#,
                "each of `post_task` must be an object with `run`, and is a list",
            ),
            ("mcp", r#""timeout": 0"#, "`timeout` must be a whole number from 1 to 4294967295, and is 0"),
            ("models", r#""urls": {"olama": ""}"#, "unknown value `olama`; did you mean `ollama`?"),
            ("models", r#""prices": {"a": {"input": "1"}}"#, "`input` must be a number, and is a text"),
            ("agentBridges", r#""a": {}, "a": {}"#, "the key `a` is there twice"),
        ] {
            for ending in ["\n", "\r\n", "\r"] {
                let text = format!("\u{feff}{{\n\"{section}\": {{\n{body}\n}}}}").replace('\n', ending);
                let error = read(&text).unwrap_err();
                assert!(error.starts_with(&format!("3 {expected}")), "{error}");
            }
        }
    }

    #[test]
    fn a_list_never_fills_an_objects_keys_in_their_order() {
        let error = read(r#"{"permissions": ["allow"]}"#).unwrap_err();
        assert_eq!(error, "1 `permissions` must be an object of permissions, and is a list");
    }
}
