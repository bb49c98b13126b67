//! Source code in the theme's tones, a line at a time, so that a long or growing text is never read twice.

use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::{Row, row};
use crate::tokens::{BAD, COMMENT, FUNCTION, GOOD, Ink, KEYWORD, NUMBER, PLAIN, STRING, STRONG, TYPE};

/// A grammar can take seconds over a minified line.
const LONGEST_LINE: usize = 1000;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first that fits a scope counts.
static INKS: LazyLock<Vec<(Scope, Ink)>> = LazyLock::new(|| {
    let inks = [
        ("comment", COMMENT),
        ("string", STRING),
        ("constant.character", STRING),
        ("constant", NUMBER),
        ("keyword.operator.word", KEYWORD),
        ("keyword.operator", PLAIN),
        ("keyword", KEYWORD),
        ("storage", KEYWORD),
        ("variable.language", KEYWORD),
        ("entity.name.tag", KEYWORD),
        ("entity.name.function", FUNCTION),
        ("variable.function", FUNCTION),
        ("support.function", FUNCTION),
        ("support.macro", FUNCTION),
        ("entity.other.attribute-name", FUNCTION),
        ("markup.heading", STRONG),
        ("entity.name.section", STRONG),
        ("entity", TYPE),
        ("support.type", TYPE),
        ("support.class", TYPE),
        ("markup.inserted", GOOD),
        ("markup.deleted", BAD),
        ("markup.raw.inline", STRING),
    ];
    inks.into_iter().filter_map(|(name, ink)| Some((Scope::new(name).ok()?, ink))).collect()
});

/// Leaves the text plain if its language is not known.
#[derive(Clone, Default)]
pub(crate) struct Highlighter(Option<(ParseState, ScopeStack)>);

impl Highlighter {
    /// `name` is a language's, as after a Markdown fence, or a file's.
    pub(crate) fn new(name: &str) -> Self {
        let find = |token: &str| GRAMMARS.find_syntax_by_token(token);
        let grammar = Some(name).filter(|it| !it.is_empty()).and_then(|name| {
            find(name).or_else(|| find(name.rsplit_once('.')?.1)).or_else(|| find(alias(name)?))
        });
        Self(grammar.map(|grammar| (ParseState::new(grammar), ScopeStack::new())))
    }

    pub(crate) fn line(&mut self, line: &str) -> Row {
        self.paint(line).unwrap_or_else(|| row(PLAIN, line))
    }

    fn paint(&mut self, line: &str) -> Option<Row> {
        let (parser, scopes) = self.0.as_mut().filter(|_| line.len() <= LONGEST_LINE)?;
        let (mut painted, mut start) = (Row::default(), 0);
        for (offset, operation) in parser.parse_line(&format!("{line}\n"), &GRAMMARS).ok()? {
            let end = offset.clamp(start, line.len());
            painted.push(ink(scopes), line.get(start..end)?);
            scopes.apply(&operation).ok()?;
            start = end;
        }
        Some(painted.then(ink(scopes), &line[start..]))
    }
}

fn alias(name: &str) -> Option<&'static str> {
    Some(match name {
        "shell" | "console" => "sh",
        "golang" => "go",
        "csharp" => "cs",
        "jsx" => "tsx",
        _ => return None,
    })
}

fn ink(scopes: &ScopeStack) -> Ink {
    let of = |scope: &Scope| INKS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    scopes.as_slice().iter().rev().find_map(of).map_or(PLAIN, |it| it.1)
}

/// A text whose first lines have been highlighted.
#[derive(Default)]
pub(crate) struct Listing {
    name: String,
    highlighter: Highlighter,
    /// The text of `rows`.
    done: String,
    rows: Vec<Row>,
}

impl Listing {
    /// The rows of `text`. Whole lines that it had last time are not highlighted again.
    pub(crate) fn of(&mut self, name: &str, text: &str) -> Vec<Row> {
        if self.name != name || !text.starts_with(&self.done) {
            *self = Self { name: name.to_owned(), highlighter: Highlighter::new(name), ..Self::default() };
        }
        // A reply may stop anywhere in its last line, even where a line feed has been added to it.
        let last = text.trim_end_matches('\n').rfind('\n').map_or(0, |end| end + 1).max(self.done.len());
        let whole = &text[self.done.len()..last];
        self.rows.extend(whole.lines().map(|line| self.highlighter.line(line)));
        self.done += whole;
        let mut highlighter = self.highlighter.clone();
        self.rows.iter().cloned().chain(text[last..].lines().map(|line| highlighter.line(line))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_of_the_graph_is_highlighted_by_its_name_and_by_its_files() {
        for name in
            ["go", "a.go", "rust", "a.rs", "Python", "a.py", "java", "typescript", "a.tsx", "js", "a.jsx"]
        {
            let line = Highlighter::new(name).line("return \"é\";");
            assert!(line.pieces().any(|it| it.ink == STRING && it.text() == "\"é\""), "{name}: {line:?}");
        }
    }

    #[test]
    fn a_text_that_grows_looks_as_if_it_had_come_whole() {
        let text = "/* a\n b */\n\nfunc f() { return `x\ny` }\n";
        let mut growing = Listing::default();
        for end in 1..=text.len() {
            assert_eq!(growing.of("go", &text[..end]), Listing::default().of("go", &text[..end]));
        }
    }
}
