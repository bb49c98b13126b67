//! Reports about files as plain text for people. The first line of each sums it up, since an editor shows only
//! that as a message.

pub(crate) use purlin_agent::reports::git;
use purlin_agent::reports::{counted, left_out, listing};
use purlin_protocol::checkpoints::ChangesReport;
use purlin_protocol::files::{FileReport, FilesReport, Link, RelatedReport};
use purlin_protocol::graph::Gap;

pub(crate) fn files(FilesReport { files, gaps }: &FilesReport) -> String {
    let places = files.iter().map(|path| format!("{path}:1:1:"));
    listing(counted(files.len(), "file"), places.chain(gaps.iter().map(gap)))
}

pub(crate) fn file(FileReport { path, bytes, content }: &FileReport) -> String {
    let kind = if content.is_some() { "" } else { ", binary" };
    listing(format!("{path}: {}{kind}", counted(*bytes as usize, "byte")), content.clone())
}

pub(crate) fn related(report: &RelatedReport) -> String {
    let RelatedReport { path, in_graph, symbols, uses, used_by, coverage, .. } = report;
    let gaps = coverage.gaps.iter().map(gap);
    if !in_graph {
        return listing(format!("{path} is not in the graph"), gaps);
    }
    let summary = format!(
        "{path} declares {}, uses {} and is used by {}",
        counted(symbols.len(), "symbol"),
        counted(uses.len(), "file"),
        used_by.len()
    );
    let link = |Link { path, line, count }: &Link, verb| {
        format!("{path}:{line}:1: {verb} {}", counted(*count, "site"))
    };
    let symbols =
        symbols.iter().map(|it| format!("{path}:{}:{}: {} {}", it.line, it.column, it.kind, it.name));
    let uses = uses.iter().map(|it| link(it, "used by it at"));
    let used_by = used_by.iter().map(|it| link(it, "uses it at"));
    listing(summary, symbols.chain(uses).chain(used_by).chain(gaps))
}

pub(crate) fn changes(
    ChangesReport { checkpoint, title, files, reverted, not_shown }: &ChangesReport,
) -> String {
    let hunks = files.iter().flat_map(|file| {
        file.hunks.iter().map(|hunk| {
            let state = if reverted.contains(&hunk.id) { ", taken back" } else { "" };
            format!("{}:{}:1: hunk {}{state}\n{}", file.path, hunk.new_line, hunk.id, hunk.diff)
        })
    });
    let summary = format!(
        "\"{title}\", checkpoint {checkpoint}, changed {}",
        counted(files.len() + not_shown.len(), "file")
    );
    listing(summary, hunks.chain(not_shown.iter().map(left_out)))
}

fn gap(Gap { path, line, message, .. }: &Gap) -> String {
    format!("{path}:{}:1: not covered: {message}", line.unwrap_or(1))
}
