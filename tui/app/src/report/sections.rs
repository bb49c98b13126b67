//! The parts that several pages share. An empty part is an empty list of rows.

use purlin_protocol::graph::{Coverage, Gap, Mention, References, Remark, Role, Site, Symbol, Verdict};

use crate::text::words::count;
use crate::text::{Row, Shown, row};
use crate::tokens::{DOUBTFUL, FAINT, GUTTER, Ink, PLACE, PLAIN, STRONG};

/// Generated code can have lines of any length.
const LONGEST_EXCERPT: usize = 120;
/// So that one very long name does not push every other row aside.
const WIDEST_COLUMN: usize = 48;

/// A common word is mentioned everywhere, and would push the sites off the screen.
const PRINTED_MENTIONS: usize = 10;
const PRINTED_GAPS: usize = 25;

/// The sections that are not empty, with a blank line between them.
pub fn join(sections: impl IntoIterator<Item = Vec<Row>>) -> Vec<Row> {
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join(&Row::default())
}

pub fn titled(ink: Ink, title: &str, mut body: Vec<Row>) -> Vec<Row> {
    if !body.is_empty() {
        body.insert(0, row(ink, title));
    }
    body
}

pub fn sentence(text: String) -> Vec<Row> {
    vec![row(PLAIN, text)]
}

fn place(path: &str, line: u32, column: u32) -> Row {
    row(PLACE, format!("{path}:{line}:{column}"))
}

/// An entry of a list: a place, and what is there.
pub(crate) fn placed(path: &str, line: u32, column: u32, what: Row) -> Row {
    place(path, line, column).then(PLAIN, "  ").and(what).indented(GUTTER).at(path, line)
}

pub(crate) fn heading(title: &str, Symbol { kind, path, line, column, .. }: &Symbol) -> Vec<Row> {
    vec![row(STRONG, title).aside(kind).then(PLAIN, " ").and(place(path, *line, *column)).at(path, *line)]
}

pub fn symbol_table(symbols: &[Symbol]) -> Vec<Row> {
    noted_table(symbols.iter().map(|symbol| (symbol, String::new())))
}

/// Symbols, each with a few words after it.
pub(super) fn noted_table<'a>(entries: impl Iterator<Item = (&'a Symbol, String)>) -> Vec<Row> {
    let entries: Vec<_> = entries.collect();
    let name_width = widest(entries.iter().map(|(symbol, _)| &symbol.name));
    let kind_width = widest(entries.iter().map(|(symbol, _)| &symbol.kind));
    let line = |(Symbol { name, kind, path, line, column }, note): &(&Symbol, String)| {
        let named =
            row(PLAIN, name).padded(name_width).aside(format!("{kind:kind_width$}")).then(PLAIN, "  ");
        let note = if note.is_empty() { String::new() } else { format!("  {note}") };
        named.and(place(path, *line, *column)).then(PLAIN, note).indented(GUTTER).at(path, *line)
    };
    entries.iter().map(line).collect()
}

/// In print, only the first few, and a line that says so.
pub(super) fn cut_in_print(mut rows: Vec<Row>, printed: usize) -> Vec<Row> {
    if rows.len() > printed {
        rows[printed..].iter_mut().for_each(|row| row.shown = Shown::OnScreen);
        let mut more =
            row(FAINT, format!("and {} more; --json lists them all", rows.len() - printed)).indented(GUTTER);
        more.shown = Shown::InPrint;
        rows.push(more);
    }
    rows
}

/// The resolved sites, grouped by file.
pub(super) fn resolved_sites(references: &References) -> Vec<Row> {
    let sites: Vec<_> = references.sites.iter().filter(|site| site.verdict == Verdict::Resolved).collect();
    let position = |site: &Site| format!("{}:{}", site.line, site.column);
    let position_width = widest(sites.iter().map(|site| position(site)));
    let role_width = widest(sites.iter().map(|site| role(site)));
    let mut rows = Vec::new();
    for file in sites.chunk_by(|left, right| left.path == right.path) {
        rows.push(row(PLACE.bold(), &file[0].path));
        for site in file {
            let label = format!("{:>position_width$}  {:role_width$}  ", position(site), role(site));
            let line = excerpt(&site.text).aside(enclosing(site)).marked(FAINT, label);
            rows.push(line.indented(GUTTER).at(&site.path, site.line));
        }
    }
    rows
}

fn role(site: &Site) -> &'static str {
    match site.role {
        Role::Declaration => "declaration",
        Role::Implementation => "implementation",
        Role::Call => "call",
        Role::Reference => "reference",
        Role::Import => "import",
    }
}

fn enclosing(site: &Site) -> String {
    match (&site.enclosing, site.role) {
        (Some(name), Role::Call | Role::Reference) => format!("in {name}"),
        _ => String::new(),
    }
}

fn explained(site: &Site, ink: Ink, explanation: String) -> [Row; 2] {
    [
        placed(&site.path, site.line, site.column, excerpt(&site.text)),
        row(ink, explanation).indented(2 * GUTTER),
    ]
}

/// The site, and under it its cause.
pub(crate) fn doubtful_site(site: &Site) -> [Row; 2] {
    let cause = site.explanation.as_deref().or(site.cause.as_deref()).unwrap_or_default();
    let opinion = site.second_opinion.as_ref().map(|it| format!("; {it}")).unwrap_or_default();
    explained(site, DOUBTFUL, format!("{cause}{opinion}"))
}

pub(crate) fn mentions(mentions: &[Mention], title: &str) -> Vec<Row> {
    let rows = mentions.iter().map(|it| placed(&it.path, it.line, it.column, excerpt(&it.text)));
    titled(STRONG, title, cut_in_print(rows.collect(), PRINTED_MENTIONS))
}

pub(super) fn remarks(remarks: &[Remark], ink: Ink, title: &str) -> Vec<Row> {
    let entry = |Remark { site, message }: &Remark| {
        let doubt = site.explanation.as_ref().map(|cause| format!("; {cause}")).unwrap_or_default();
        explained(site, ink, format!("{message}{doubt}"))
    };
    titled(ink.bold(), title, remarks.iter().flat_map(entry).collect())
}

/// All that keeps a list of sites from being the whole truth.
pub(super) fn doubts(references: &References) -> Vec<Row> {
    let doubtful = |verdict, title| {
        let sites = references.sites.iter().filter(|site| site.verdict == verdict);
        titled(DOUBTFUL.bold(), title, sites.flat_map(doubtful_site).collect())
    };
    join([
        mentions(&references.mentions, "Mentions in comments and strings"),
        doubtful(Verdict::Ambiguous, "Ambiguous"),
        doubtful(Verdict::Unknown, "Unknown"),
        gaps(&references.coverage),
    ])
}

pub(crate) fn gap_rows(gaps: &[Gap]) -> Vec<Row> {
    let entry = |Gap { path, line, message, .. }: &Gap| {
        let place = row(PLACE, line.map_or(path.clone(), |line| format!("{path}:{line}")));
        place.then(PLAIN, format!("  {message}")).indented(GUTTER).at(path, line.unwrap_or(1))
    };
    cut_in_print(gaps.iter().map(entry).collect(), PRINTED_GAPS)
}

pub fn gaps(coverage: &Coverage) -> Vec<Row> {
    let mut rows = gap_rows(&coverage.gaps);
    let no_source = || row(PLAIN, "no source file in a supported language; check --dir").indented(GUTTER);
    rows.extend((coverage.files == 0).then(no_source));
    titled(DOUBTFUL.bold(), "Not covered", rows)
}

/// One line that accounts for every token with the symbol's name.
pub(crate) fn tally(references: &References) -> Row {
    let resolved: Vec<_> = references.sites.iter().filter(|site| site.verdict == Verdict::Resolved).collect();
    let files = resolved.chunk_by(|left, right| left.path == right.path).count();
    let mut line =
        row(PLAIN, format!("{} in {}", count(resolved.len(), "resolved site"), count(files, "file")));
    for (verdict, word) in [(Verdict::Ambiguous, "ambiguous"), (Verdict::Unknown, "unknown")] {
        if let number @ 1.. = references.count(verdict) {
            line = line.then(PLAIN, ", ").then(DOUBTFUL, format!("{number} {word}"));
        }
    }
    if references.excluded > 0 {
        line.push(PLAIN, format!(", {} of the name ruled out", count(references.excluded, "other use")));
    }
    line.then(PLAIN, ".")
}

fn excerpt(text: &str) -> Row {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => row(PLAIN, &text[..end]).then(PLAIN, "…"),
        None => row(PLAIN, text),
    }
}

fn widest(texts: impl Iterator<Item = impl AsRef<str>>) -> usize {
    texts.map(|text| row(PLAIN, text).width()).max().unwrap_or(0).min(WIDEST_COLUMN)
}
