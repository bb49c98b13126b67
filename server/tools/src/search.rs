//! Finding files by name, by a pattern and by their words. Each way sees unsaved edits and leaves out ignored files.

use std::time::Duration;

use globset::Glob;
use purlin_text::{Document, RelPath, Root};
use purlin_workspace::{Query, SearchRequest, snapshot_of_disk};
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::{Masked, numbered_lines, shortened};
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Sight, Tool, ToolError};

const FILES_LISTED: usize = 400;
const MATCHES_LISTED: usize = 100;
const MATCH_BYTES: usize = 240;
const CHUNKS_LISTED: u32 = 8;
/// Of each, around the line that matches best.
const LINES_QUOTED: u32 = 5;
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListFiles {
    /// Only under this folder.
    path: Option<String>,
    /// Only paths that match this pattern, such as *_test.go.
    glob: Option<String>,
}

impl Tool for ListFiles {
    const NAME: &'static str = "list_files";
    const DESCRIPTION: &'static str = "List the project's files at any depth, without the ignored ones.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.glob.as_deref().or(self.path.as_deref()).unwrap_or(".").to_owned()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let paths = select(context, self.path.as_deref(), self.glob.as_deref())?;
        let mut listing: String = paths.iter().take(FILES_LISTED).map(|path| format!("{path}\n")).collect();
        if paths.is_empty() {
            listing += "No files.";
        } else if paths.len() > FILES_LISTED {
            listing += &format!("[{FILES_LISTED} of {} files; narrow it with path or glob]", paths.len());
        }
        Ok(Effect::Answer(listing))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grep {
    /// A regular expression, matched against each line.
    pattern: String,
    /// Only in this file or folder.
    path: Option<String>,
    /// Only in paths that match this pattern, such as *.go.
    glob: Option<String>,
    /// Match letters of either case.
    ignore_case: Option<bool>,
}

impl Tool for Grep {
    const NAME: &'static str = "grep";
    const DESCRIPTION: &'static str = "Search the text of the project's files. \
        For the uses of a symbol, change_impact is exact and this is not.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.pattern.clone()
    }

    fn sight(&self) -> Sight {
        Sight::Graph
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let pattern = RegexBuilder::new(&self.pattern)
            .case_insensitive(self.ignore_case.unwrap_or(false))
            .build()
            .map_err(|error| ToolError::invalid(Self::NAME, error.to_string()))?;
        let paths = select(context, self.path.as_deref(), self.glob.as_deref())?;
        let has_match =
            |it: &Document| (1..=it.line_count()).filter_map(|at| it.line(at)).any(|it| pattern.is_match(it));
        let (mut lines, mut unread) = (Vec::new(), Vec::new());
        for path in &paths {
            let is_listed = context.snapshot().contains(path);
            match if is_listed {
                context.snapshot().read(path)
            } else {
                context.workspace.read(context.root, path)
            } {
                Ok(document) if document.is_binary() || !has_match(&document) => {}
                Ok(document) => {
                    let document = Masked::new(document, context.redactor).shown;
                    let numbered =
                        (1..=document.line_count()).filter_map(|at| Some((at, document.line(at)?)));
                    let found = numbered.filter(|(_, line)| pattern.is_match(line));
                    let shown =
                        found.map(|(at, line)| format!("{path}:{at}:{}", shortened(line, MATCH_BYTES)));
                    lines.extend(shown.take(MATCHES_LISTED + 1 - lines.len()));
                }
                Err(error) => unread.push(error),
            }
            if lines.len() > MATCHES_LISTED {
                lines[MATCHES_LISTED] =
                    "[there are more matches; narrow the pattern, path or glob]".to_owned();
                break;
            }
        }
        if lines.is_empty() {
            lines.push(format!("No matches in {}.", counted(paths.len() - unread.len(), "file")));
        }
        if let Some(first) = unread.first() {
            lines
                .push(format!("[{} not searched, the first because {first}]", counted(unread.len(), "file")));
        }
        Ok(Effect::Answer(lines.join("\n")))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Search {
    /// Plain words or names.
    query: String,
    /// Only in this file or folder.
    path: Option<String>,
}

impl Tool for Search {
    const NAME: &'static str = "search";
    const DESCRIPTION: &'static str =
        "Find the code and docs that best match a description, when you know no exact name or text.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.query.clone()
    }

    fn sight(&self) -> Sight {
        Sight::Graph
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let request = SearchRequest {
            text: &self.query,
            query: Query::new(&self.query),
            under: context.workspace.root().confine(self.path.unwrap_or_default())?,
            limit: CHUNKS_LISTED,
            patience: Some(PATIENCE),
        };
        let found = context.workspace.questions().search(&request, &context.resources.search)?;
        let found = found.redacted(|text| context.redactor.redact(text));
        let mut answer = String::new();
        for hit in &found.hits {
            let (first, last) = hit.lines;
            let start = hit.focus(&request.query).saturating_sub(1).max(first);
            let quoted = numbered_lines(&hit.document, (start, last.min(start + LINES_QUOTED - 1)));
            answer += format!("{}:{first}-{last} {}", hit.path, hit.name).trim_end();
            answer.extend(quoted.lines().map(|line| format!("\n{}", shortened(line, MATCH_BYTES))));
            answer += "\n\n";
        }
        if found.hits.is_empty() {
            answer += &format!("No matches in {}.\n", counted(found.coverage.files, "file"));
        }
        if let [first, ..] = &found.coverage.gaps[..] {
            let files = counted(found.coverage.gaps.len(), "file");
            answer += &format!("[{files} not searched, such as {}: {}]\n", first.path, first.message);
        }
        answer.extend(found.warnings.iter().map(|warning| format!("[{warning}]\n")));
        context.traces.notices = found.warnings;
        Ok(Effect::Answer(answer.trim_end().to_owned()))
    }
}

/// The project's files at or under `path` that match `glob`. An ignored file is found if `path` names it.
fn select(context: &Context, path: Option<&str>, glob: Option<&str>) -> Result<Vec<RelPath>, ToolError> {
    let scope = context.confine(path.unwrap_or_default())?;
    let place = context.root.join(&scope);
    if context.workspace.buffer(&scope).is_some() || place.is_file() {
        return Ok(vec![scope]);
    }
    let glob = glob.filter(|glob| !glob.is_empty()).map(Glob::new).transpose();
    let matcher =
        glob.map_err(|error| ToolError::Failed(error.to_string()))?.map(|glob| glob.compile_matcher());
    let prefix = if scope.as_str().is_empty() { String::new() } else { format!("{scope}/") };
    let is_selected = |path: &&RelPath| {
        let Some(below) = path.as_str().strip_prefix(&prefix) else { return false };
        let spellings = [path.as_str(), below, path.file_name()];
        matcher.as_ref().is_none_or(|matcher| spellings.iter().any(|spelling| matcher.is_match(spelling)))
    };
    let outside = Root::new(&place).ok().filter(|_| scope.is_outside()).map(|folder| {
        let found = snapshot_of_disk(folder);
        let paths = found.paths().iter().map(|path| RelPath::new(&format!("{prefix}{path}")));
        paths.filter(|path| context.root.resolve(path).is_ok()).collect::<Vec<_>>()
    });
    let all = outside.as_deref().unwrap_or_else(|| context.snapshot().paths());
    let selected: Vec<RelPath> = all.iter().filter(is_selected).cloned().collect();
    if selected.is_empty() && !place.is_dir() {
        return Err(ToolError::Failed(format!("{scope} does not exist")));
    }
    Ok(selected)
}
