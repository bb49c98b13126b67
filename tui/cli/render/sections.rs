//! The parts that reports share. Each is empty when it has nothing to say.

use purlin_protocol::graph::{Coverage, Mention, References, Role, Site, Symbol, Verdict};

use super::{count, paint};
use crate::console::{DOUBTFUL, FAINT, PLACE, STRONG, plain_line};

/// Generated code can have lines of any length.
const LONGEST_EXCERPT: usize = 120;

/// A common word is mentioned everywhere, and would push the sites off the screen.
const LISTED_MENTIONS: usize = 10;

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
    let name_width = widest(symbols.iter().map(|symbol| &symbol.name));
    let kind_width = widest(symbols.iter().map(|symbol| &symbol.kind));
    let row = |symbol: &Symbol| {
        let name = plain_line(&symbol.name);
        let kind = paint(FAINT, format!("{:kind_width$}", symbol.kind));
        format!("  {name:name_width$}  {kind}  {}\n", place(&symbol.path, symbol.line, symbol.column))
    };
    symbols.iter().map(row).collect()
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
        format!("  {place}  {}\n    {}\n", excerpt(&site.text), paint(DOUBTFUL, cause))
    };
    let entries = references.sites.iter().filter(|site| site.verdict == verdict).map(entry);
    titled(paint(DOUBTFUL.bold(), title), entries.collect())
}

pub fn mentions(mentions: &[Mention], title: &str) -> String {
    let row = |mention: &Mention| {
        format!("  {}  {}\n", place(&mention.path, mention.line, mention.column), excerpt(&mention.text))
    };
    let mut rows: String = mentions.iter().take(LISTED_MENTIONS).map(row).collect();
    if mentions.len() > LISTED_MENTIONS {
        let more = mentions.len() - LISTED_MENTIONS;
        rows += &format!("  {}\n", paint(FAINT, format!("and {more} more; --json lists them all")));
    }
    titled(paint(STRONG, title), rows)
}

pub fn gaps(coverage: &Coverage) -> String {
    let rows = coverage.gaps.iter().map(|gap| {
        let line = gap.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("  {}  {}\n", paint(PLACE, format!("{}{line}", gap.path)), plain_line(&gap.message))
    });
    let no_source =
        if coverage.files == 0 { "  no source file in a supported language; check --dir\n" } else { "" };
    titled(paint(DOUBTFUL.bold(), "Not covered"), rows.collect::<String>() + no_source)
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
