//! PURLIN.md: a project at a glance, written from the graph and the manifests.

use std::collections::{BTreeMap, BTreeSet};

use purlin_graph::{Overview, Symbol};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::findings::InitReport;
use purlin_text::{Edit, EditSet, ReadError, RelPath};

use super::Questions;
use crate::reports;

const FILE_NAME: &str = "PURLIN.md";
/// Of each list. The map is read at the start of a task, so it must stay short.
const MAX_ROWS: usize = 24;
const MAKE_TARGETS: [(&str, &str); 5] =
    [("build", "Build"), ("test", "Test"), ("check", "Check"), ("lint", "Lint"), ("fmt", "Format")];

impl Questions<'_> {
    /// The map, and the edit that writes it. An existing one is replaced only with `force`.
    pub fn project_map(&self, force: bool) -> Result<(InitReport, EditSet), Failure> {
        let path = RelPath::new(FILE_NAME);
        let existing = match self.snapshot.read(&path) {
            Err(ReadError::NotFound(_)) => None,
            Ok(_) if !force => {
                return Err(refused(
                    "PURLIN.md exists, and was left alone; `purlin init --force` replaces it",
                ));
            }
            read => Some(read.map_err(refused)?),
        };
        let overview = self.graph.overview().map_err(reports::failure)?;
        let text = self.map_text(&overview);
        let mut edits = EditSet::new();
        match &existing {
            Some(old) => {
                let everything = Edit { range: 0..old.text().len(), replacement: text.clone() };
                edits.edit(path, old, vec![everything]).map_err(refused)?;
            }
            None => edits.create(path, &text),
        }
        let coverage = self.coverage(&overview.index.coverage);
        Ok((InitReport { path: FILE_NAME.to_owned(), text, replaced: existing.is_some(), coverage }, edits))
    }

    fn map_text(&self, overview: &Overview) -> String {
        let name = self.snapshot.root().path().file_name().unwrap_or_default().to_string_lossy();
        let placed =
            |symbol: &Symbol| format!("{} in {}", code(&symbol.name), code(&symbol.place.origin.to_string()));
        let commands = overview.commands.iter().map(|it| format!("{}: {}", it.purpose, code(&it.command)));
        let most_used = overview
            .most_used
            .iter()
            .map(|(symbol, users)| format!("{}, by {users} symbols", placed(symbol)));
        let index = &overview.index;
        let languages = index.languages.iter().map(|(name, files)| format!("{name} files: {files}"));
        let counts = [
            ("Lines", index.lines),
            ("Symbols", index.symbols),
            ("Functions", overview.functions),
            ("Tests", overview.tests),
        ];
        [
            format!(
                "# {}\n\nA map of this project from `purlin init`. Add what a newcomer should know.\n",
                code(&name)
            ),
            section("Layout", layout(overview)),
            section("Commands", self.make_commands().into_iter().chain(commands).collect()),
            section("Entry points", overview.entry_points.iter().map(placed).collect()),
            section("Most used", most_used.collect()),
            section(
                "Graph",
                languages.chain(counts.map(|(what, count)| format!("{what}: {count}"))).collect(),
            ),
        ]
        .concat()
    }

    fn make_commands(&self) -> Vec<String> {
        let Ok(makefile) = self.snapshot.read(&RelPath::new("Makefile")) else { return Vec::new() };
        let rules =
            makefile.text().lines().filter(|line| !line.starts_with(['\t', '#']) && !line.contains(":="));
        let targets: Vec<_> =
            rules.filter_map(|line| line.split_once(':')).flat_map(|it| it.0.split_whitespace()).collect();
        let known = MAKE_TARGETS.iter().filter(|(target, _)| targets.contains(target));
        known.map(|(target, purpose)| format!("{purpose}: `make {target}`")).collect()
    }
}

/// The folders, as deep as the list has room for.
fn layout(overview: &Overview) -> Vec<String> {
    let at_depth = |depth: usize| {
        let mut rows: BTreeMap<&str, (usize, usize, BTreeSet<&str>)> = BTreeMap::new();
        for folder in &overview.folders {
            let end = folder.path.match_indices('/').nth(depth).map_or(folder.path.len(), |(slash, _)| slash);
            let (files, lines, languages) = rows.entry(&folder.path[..end]).or_default();
            *files += folder.files;
            *lines += folder.lines;
            languages.extend(&folder.languages);
        }
        rows
    };
    let rows =
        (1..8).map(at_depth).take_while(|rows| rows.len() <= MAX_ROWS).last().unwrap_or_else(|| at_depth(0));
    let mut rows = Vec::from_iter(rows);
    if rows.len() > MAX_ROWS {
        rows.sort_by_key(|(_, (_, lines, _))| std::cmp::Reverse(*lines));
    }
    let row = |(path, (files, lines, languages)): (&str, (usize, usize, BTreeSet<&str>))| {
        let (path, languages) =
            (if path.is_empty() { "." } else { path }, Vec::from_iter(languages).join(", "));
        let plural = if files == 1 { "" } else { "s" };
        format!("{}: {languages}, {files} file{plural}, {lines} lines", code(&format!("{path}/")))
    };
    rows.into_iter().map(row).collect()
}

fn section(title: &str, rows: Vec<String>) -> String {
    let more = (rows.len() > MAX_ROWS).then(|| format!("and {} more", rows.len() - MAX_ROWS));
    let rows: String = rows.into_iter().take(MAX_ROWS).chain(more).map(|row| format!("- {row}\n")).collect();
    format!("\n## {title}\n\n{}", if rows.is_empty() { "None found.\n" } else { &rows })
}

/// A Markdown code span, which nothing in `text` can end.
fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    match text.split(|it| it != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{fence} {text} {fence}", fence = "`".repeat(longest + 1)),
    }
}
