//! The parts that reports share. Each is empty when it has nothing to say.

use anstyle::Style;
use purlin_protocol::graph::{Coverage, Gap, Mention, References, Remark, Role, Site, Symbol, Verdict};

use super::{count, paint};
use crate::console::{DOUBTFUL, FAINT, PLACE, STRONG, plain_line};

/// Generated code can have lines of any length.
const LONGEST_EXCERPT: usize = 120;

/// A common word is mentioned everywhere, and would push the sites off the screen.
const LISTED_MENTIONS: usize = 10;
const LISTED_GAPS: usize = 25;

/// The sections that are not empty, with a blank line between them.
pub fn join(sections: impl IntoIterator<Item = String>) -> String {
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

pub fn titled(title: String, body: String) -> String {
    if body.is_empty() { body } else { format!("{title}\n{body}") }
}

pub fn place(path: &str, line: u32, column: u32) -> String {
    paint(PLACE, format!("{path}:{line}:{column}"))
}

pub fn heading(title: &str, symbol: &Symbol) -> String {
    let place = place(&symbol.path, symbol.line, symbol.column);
    format!("{}  {} {place}\n", paint(STRONG, title), paint(FAINT, &symbol.kind))
}

pub fn symbol_table(symbols: &[Symbol]) -> String {
    noted_table(symbols.iter().map(|symbol| (symbol, String::new())))
}

/// Symbols, each with a few words after it.
pub fn noted_table<'a>(rows: impl Iterator<Item = (&'a Symbol, String)>) -> String {
    let rows: Vec<_> = rows.collect();
    let name_width = widest(rows.iter().map(|(symbol, _)| &symbol.name));
    let kind_width = widest(rows.iter().map(|(symbol, _)| &symbol.kind));
    let row = |(symbol, note): &(&Symbol, String)| {
        let name = plain_line(&symbol.name);
        let kind = paint(FAINT, format!("{:kind_width$}", symbol.kind));
        let note = if note.is_empty() { String::new() } else { format!("  {}", plain_line(note)) };
        format!("  {name:name_width$}  {kind}  {}{note}\n", place(&symbol.path, symbol.line, symbol.column))
    };
    rows.iter().map(row).collect()
}

/// The last line of a list that shows only its first few.
pub fn more(total: usize, listed: usize) -> String {
    match total.saturating_sub(listed) {
        0 => String::new(),
        more => format!("  {}\n", paint(FAINT, format!("and {more} more; --json lists them all"))),
    }
}

/// The resolved sites, grouped by file.
pub fn resolved_sites(references: &References) -> String {
    let sites: Vec<_> = references.sites.iter().filter(|site| site.verdict == Verdict::Resolved).collect();
    let position = |site: &Site| format!("{}:{}", site.line, site.column);
    let position_width = widest(sites.iter().map(|site| position(site)));
    let role_width = widest(sites.iter().map(|site| role(site)));
    let mut text = String::new();
    for file in sites.chunk_by(|left, right| left.path == right.path) {
        text += &format!("{}\n", paint(PLACE.bold(), &file[0].path));
        for site in file {
            let label = format!("{:>position_width$}  {:role_width$}", position(site), role(site));
            text += &format!("  {}  {}{}\n", paint(FAINT, label), excerpt(&site.text), enclosing(site));
        }
    }
    text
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
        (Some(name), Role::Call | Role::Reference) => paint(FAINT, format!("  in {name}")),
        _ => String::new(),
    }
}

/// The sites of one doubtful verdict, each with its cause.
pub fn doubtful_sites(references: &References, verdict: Verdict, title: &str) -> String {
    let entry = |site: &Site| {
        let cause = site.explanation.as_deref().or(site.cause.as_deref()).unwrap_or_default();
        let place = place(&site.path, site.line, site.column);
        let opinion = site.second_opinion.as_ref().map(|it| format!("; {it}")).unwrap_or_default();
        format!("  {place}  {}\n    {}\n", excerpt(&site.text), paint(DOUBTFUL, format!("{cause}{opinion}")))
    };
    let entries = references.sites.iter().filter(|site| site.verdict == verdict).map(entry);
    titled(paint(DOUBTFUL.bold(), title), entries.collect())
}

pub fn mentions(mentions: &[Mention], title: &str) -> String {
    let row = |mention: &Mention| {
        format!("  {}  {}\n", place(&mention.path, mention.line, mention.column), excerpt(&mention.text))
    };
    let rows: String = mentions.iter().take(LISTED_MENTIONS).map(row).collect();
    titled(paint(STRONG, title), rows + &more(mentions.len(), LISTED_MENTIONS))
}

pub fn remarks(remarks: &[Remark], style: Style, title: &str) -> String {
    let entry = |Remark { site, message }: &Remark| {
        let doubt = site.explanation.as_ref().map(|cause| format!("; {cause}")).unwrap_or_default();
        let place = place(&site.path, site.line, site.column);
        format!("  {place}  {}\n    {}\n", excerpt(&site.text), paint(style, format!("{message}{doubt}")))
    };
    titled(paint(style.bold(), title), remarks.iter().map(entry).collect())
}

/// All that keeps a list of sites from being the whole truth.
pub fn doubts(references: &References) -> String {
    join([
        mentions(&references.mentions, "Mentions in comments and strings"),
        doubtful_sites(references, Verdict::Ambiguous, "Ambiguous"),
        doubtful_sites(references, Verdict::Unknown, "Unknown"),
        gaps(&references.coverage),
    ])
}

pub fn gap_rows(gaps: &[Gap]) -> String {
    let row = |gap: &Gap| {
        let line = gap.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("  {}  {}\n", paint(PLACE, format!("{}{line}", gap.path)), plain_line(&gap.message))
    };
    gaps.iter().take(LISTED_GAPS).map(row).collect::<String>() + &more(gaps.len(), LISTED_GAPS)
}

pub fn gaps(coverage: &Coverage) -> String {
    let no_source =
        if coverage.files == 0 { "  no source file in a supported language; check --dir\n" } else { "" };
    titled(paint(DOUBTFUL.bold(), "Not covered"), gap_rows(&coverage.gaps) + no_source)
}

/// One line that accounts for every token with the symbol's name.
pub fn tally(references: &References) -> String {
    let resolved: Vec<_> = references.sites.iter().filter(|site| site.verdict == Verdict::Resolved).collect();
    let files = resolved.chunk_by(|left, right| left.path == right.path).count();
    let mut parts = vec![format!("{} in {}", count(resolved.len(), "resolved site"), count(files, "file"))];
    for (verdict, word) in [(Verdict::Ambiguous, "ambiguous"), (Verdict::Unknown, "unknown")] {
        let number = references.count(verdict);
        parts.extend((number > 0).then(|| paint(DOUBTFUL, format!("{number} {word}"))));
    }
    if references.excluded > 0 {
        parts.push(format!("{} of the name ruled out", count(references.excluded, "other use")));
    }
    format!("{}.\n", parts.join(", "))
}

fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_EXCERPT) {
        Some((end, _)) => plain_line(&text[..end]) + "…",
        None => plain_line(text),
    }
}

/// Capped, so that one very long name does not push every other row aside.
fn widest(texts: impl Iterator<Item = impl AsRef<str>>) -> usize {
    texts.map(|text| text.as_ref().chars().count()).max().unwrap_or(0).min(48)
}
