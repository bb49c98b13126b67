//! The pages of a search, and of the catalog.

use purlin_protocol::capabilities::{ExtensionEntry, Risk, SkillEntry, ToolEntry};
use purlin_protocol::search::SearchReport;
use serde_json::Value;

use super::delegation::{card, cards};
use super::sections::gap_rows;
use crate::text::{Row, row, rows};
use crate::tokens::{BAD, DOUBTFUL, FAINT, GOOD, GUTTER, PLACE, PLAIN, STRONG};

pub fn search(report: &SearchReport) -> Vec<Row> {
    let mut rows = Vec::new();
    for it in &report.results {
        let place = row(PLACE, format!("{}:{}-{}", it.path, it.line, it.end_line));
        rows.push(it.name.iter().fold(place, |place, name| place.then(STRONG, format!("  {name}"))));
        rows.push(row(PLAIN, &it.text).indented(GUTTER));
    }
    rows.extend(gap_rows(&report.coverage.gaps));
    rows.extend(report.text.lines().next().map(|summary| row(FAINT, summary)));
    rows
}

pub fn tools(tools: &[ToolEntry]) -> Vec<Row> {
    listing(
        tools.iter().map(|tool| (&*tool.name, labels(tool), &*tool.description)).collect(),
        "No tool matches.",
    )
}

pub fn skills(skills: &[SkillEntry]) -> Vec<Row> {
    let entries = skills
        .iter()
        .map(|it| (&*it.name, row(FAINT, format!("{:7}", it.origin.to_string())), &*it.description));
    listing(entries.collect(), "No skill matches.")
}

pub fn extensions(entries: &[ExtensionEntry], if_empty: &str) -> Vec<Row> {
    cards(entries, extension, if_empty)
}

/// One MCP server or plugin.
pub(crate) fn extension(entry: &ExtensionEntry) -> Vec<Row> {
    let facts = [
        ("about", &*entry.description),
        ("from", &entry.source),
        ("runs", &entry.runs),
        ("tools", &entry.tools.join(", ")),
    ];
    let fault = entry.fault.iter().flat_map(|fault| rows(DOUBTFUL, fault)).map(|line| line.indented(GUTTER));
    card(&entry.name, standing(entry), &facts).into_iter().chain(fault).collect()
}

pub(crate) fn standing(entry: &ExtensionEntry) -> Row {
    match entry {
        ExtensionEntry { running: true, .. } => row(GOOD, "running"),
        ExtensionEntry { fault: Some(_), .. } => row(BAD, "failed"),
        ExtensionEntry { trusted: false, source, .. } if source.starts_with('.') => {
            row(DOUBTFUL, "not trusted")
        }
        ExtensionEntry { trusted: false, .. } => row(FAINT, "deactivated"),
        _ => row(FAINT, "stopped"),
    }
}

/// One tool, with its arguments.
pub fn tool(tool: &ToolEntry) -> Vec<Row> {
    let mut rows =
        vec![row(STRONG, format!("{}  ", tool.name)).and(labels(tool)), row(PLAIN, &tool.description)];
    let required = tool.parameters["required"].as_array().map_or(&[][..], Vec::as_slice);
    for (name, schema) in tool.parameters["properties"].as_object().into_iter().flatten() {
        let text = |field: &str| schema.get(field).and_then(Value::as_str).unwrap_or_default();
        let optional = if required.iter().any(|it| it == name) { "" } else { ", optional" };
        let line = row(PLACE, name).then(FAINT, format!(" {}{optional}  ", text("type")));
        rows.push(line.then(PLAIN, text("description")).indented(GUTTER));
    }
    rows
}

/// Of one width for every tool.
pub(crate) fn labels(tool: &ToolEntry) -> Row {
    let ink = match tool.risk {
        Risk::Low => FAINT,
        Risk::Medium => DOUBTFUL,
        Risk::High => BAD,
    };
    row(FAINT, if tool.kernel { "kernel    " } else { "on demand " })
        .then(
            if tool.read_only { FAINT } else { PLAIN },
            if tool.read_only { " reads  " } else { " writes " },
        )
        .then(ink, format!(" {:11}", format!("{} risk", tool.risk)))
}

fn listing(entries: Vec<(&str, Row, &str)>, if_empty: &str) -> Vec<Row> {
    let width = entries.iter().map(|(name, ..)| row(PLAIN, name).width()).max().unwrap_or(0);
    let line = |(name, labels, description): (&str, Row, &str)| {
        let name = row(STRONG, name);
        let gap = " ".repeat(width + 2 - name.width());
        let sentence = description.split_inclusive(". ").next().unwrap_or_default().trim_end();
        name.then(PLAIN, gap).and(labels).then(PLAIN, format!("  {sentence}"))
    };
    if entries.is_empty() { vec![row(FAINT, if_empty)] } else { entries.into_iter().map(line).collect() }
}
