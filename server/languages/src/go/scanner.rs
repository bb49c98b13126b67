//! A token scanner, some hundred times quicker than the parser.
//!
//! It only decides what is worth parsing: which packages a file leads to, which names it could
//! declare, and which stretches of outside code hold nothing that other files can see.

use std::ops::Range;

use purlin_graph::facts::Name;
use purlin_graph::word_offsets;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Word,
    Quoted,
    Comment,
    Mark,
}

#[derive(Clone, Copy, Debug)]
struct Token<'t> {
    class: Class,
    text: &'t str,
    start: usize,
}

struct Scanner<'t> {
    text: &'t str,
    offset: usize,
}

impl<'t> Iterator for Scanner<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        let bytes = self.text.as_bytes();
        let start = self.offset
            + bytes[self.offset..].iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        let rest = &bytes[start..];
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let (class, length) = match rest {
            [b'/', b'/', ..] => (Class::Comment, memchr::memchr(b'\n', rest)),
            [b'/', b'*', inside @ ..] => {
                (Class::Comment, memchr::memmem::find(inside, b"*/").map(|end| end + 4))
            }
            [b'`', inside @ ..] => (Class::Quoted, memchr::memchr(b'`', inside).map(|end| end + 2)),
            [b'"' | b'\'', ..] => (Class::Quoted, quoted_length(rest)),
            [first, ..] if is_word(first) => (Class::Word, rest.iter().position(|byte| !is_word(byte))),
            _ => (Class::Mark, Some(1)),
        };
        self.offset = start + length.unwrap_or(rest.len());
        Some(Token { class, text: &self.text[start..self.offset], start })
    }
}

impl<'t> Scanner<'t> {
    fn new(text: &'t str) -> Self {
        Self { text, offset: 0 }
    }

    /// Moves past the brace that closes one just read, and gives its offset.
    fn skip_braces(&mut self) -> Option<usize> {
        let mut depth = 1;
        loop {
            let is_notable = |byte: &u8| matches!(byte, b'{' | b'}' | b'/' | b'`' | b'"' | b'\'');
            self.offset += self.text.as_bytes()[self.offset..].iter().position(is_notable)?;
            let token = self.next()?;
            match token.text {
                "{" => depth += 1,
                "}" if depth == 1 => return Some(token.start),
                "}" => depth -= 1,
                _ => {}
            }
        }
    }
}

/// A literal that is not closed ends with its line.
fn quoted_length(literal: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    let is_end = |byte: &u8| {
        let is_end = *byte == b'\n' || (!is_escaped && *byte == literal[0]);
        is_escaped = !is_escaped && *byte == b'\\';
        is_end
    };
    literal[1..].iter().position(is_end).map(|end| end + 2)
}

/// What stands before a file's first declaration.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Header<'t> {
    pub constraint: Option<&'t str>,
    pub package: &'t str,
    pub imports: Vec<&'t str>,
}

pub fn header(text: &str) -> Header<'_> {
    let mut header = Header::default();
    let mut previous = "";
    for token in Scanner::new(text) {
        match (token.class, token.text) {
            (Class::Comment, comment) => {
                if header.package.is_empty() {
                    let old_style = comment.strip_prefix("// +build ").filter(|tags| tags.trim() == "ignore");
                    header.constraint = header
                        .constraint
                        .or(comment.strip_prefix("//go:build ").or(old_style).map(str::trim));
                }
                continue;
            }
            (Class::Word, "func" | "type" | "var" | "const") => break,
            (Class::Word, name) if previous == "package" => header.package = name,
            (Class::Quoted, path) => header.imports.push(path.trim_matches(['"', '`'])),
            _ => {}
        }
        previous = token.text;
    }
    header
}

/// At least the names of a file's functions, types, variables and constants. `None` when
/// its brackets do not pair up, since only the parser can make sense of that.
pub fn declared_names(text: &str) -> Option<FxHashSet<Name>> {
    let mut names = FxHashSet::default();
    let mut scanner = Scanner::new(text);
    let (mut depth, mut is_in_group, mut previous) = (0_usize, false, "\n");
    while let Some(token) = scanner.next() {
        let follows_keyword = matches!(previous, "type" | "var" | "const");
        match (token.class, token.text) {
            (Class::Comment, comment) if !comment.contains('\n') => continue,
            (Class::Comment, _) => {
                previous = "\n";
                continue;
            }
            (Class::Mark, "{") => drop(scanner.skip_braces()?),
            (Class::Mark, "}") => return None,
            (Class::Mark, "(" | "[") => {
                is_in_group = if depth == 0 { follows_keyword } else { is_in_group };
                depth += 1;
            }
            (Class::Mark, ")" | "]") => depth = depth.checked_sub(1)?,
            (Class::Word, name) => {
                let is_declared = match depth {
                    0 => follows_keyword || matches!(previous, "func" | "," | "\n"),
                    1 => is_in_group && matches!(previous, "(" | "," | ";" | "\n"),
                    _ => false,
                };
                if is_declared {
                    names.insert(name.into());
                }
            }
            _ => {}
        }
        previous = token.text;
    }
    (depth == 0).then_some(names)
}

/// Whether a type could embed `name`, or be defined as it, judging by what stands around each use.
pub fn may_build_on(text: &str, name: &str) -> bool {
    word_offsets(text, name).any(|start| {
        let before = text[..start].rsplit(['\n', ';', '{']).next().unwrap_or_default();
        let after = text[start + name.len()..].trim_start_matches([' ', '\t']);
        let ends_type =
            after.is_empty() || after.starts_with(['\r', '\n', ';', '}', '[', '/', '`', '"', '|']);
        ends_type && !before.contains(":=") && !before.trim_start().starts_with("//")
    })
}

/// Whether `name` could stand between a receiver and its parameters, however the code is laid out.
pub fn may_declare_method(text: &str, name: &str) -> bool {
    word_offsets(text, name).any(|start| {
        text[..start].trim_end().ends_with([')', '/'])
            && text[start + name.len()..].trim_start().starts_with(['(', '/'])
    })
}

/// Whether formatted code could declare `name` as a method, also of an interface, or else as a field.
pub fn may_declare_member(text: &str, name: &str, is_method: bool) -> bool {
    word_offsets(text, name).any(|start| {
        let before = text[..start].trim_end_matches([' ', '\t']);
        let is_called = text[start + name.len()..].starts_with('(');
        is_called == is_method && before.ends_with(['\n', ';', '{', if is_method { ')' } else { ',' }])
    })
}

/// The file without its line comments and the insides of its function bodies and literals.
pub fn outline_ranges(text: &str) -> Option<Vec<Range<usize>>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut scanner = Scanner::new(text);
    let (mut kept_from, mut previous) = (0, "\n");
    while let Some(token) = scanner.next() {
        let dropped = match token.text {
            "{" if !matches!(previous, "struct" | "interface") => token.start + 1..scanner.skip_braces()?,
            comment if comment.starts_with("//") && previous == "\n" => {
                scanner.next();
                token.start..scanner.offset
            }
            text => {
                previous = text;
                continue;
            }
        };
        previous = if token.class == Class::Comment { "\n" } else { "}" };
        if kept_from < dropped.start {
            ranges.push(kept_from..dropped.start);
        }
        kept_from = dropped.end;
    }
    ranges.push(kept_from..text.len());
    Some(ranges)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "//go:build linux\r\n\r\n// \"doc\"\npackage p\nimport (\n\t\"a/b\" // \"no\"\n\tc `d`\n)\n\
        // Doc {\ntype (\n\tT struct{ field U }\n\tV = W\n)\nvar x, y = X{'}'}, \"\\\"{\"\n\
        func (t *T) Method(arg A) R { if z { `}` } }\nfunc F[P any]() {}\n";

    #[test]
    fn the_header_ends_at_the_first_declaration() {
        assert_eq!(
            header(FILE),
            Header { constraint: Some("linux"), package: "p", imports: vec!["a/b", "d"] }
        );
    }

    #[test]
    fn declared_names_leave_out_uses_and_bodies() {
        let names = declared_names(FILE).unwrap();
        for name in ["T", "V", "x", "y", "F"] {
            assert!(names.contains(name), "{name}");
        }
        for name in ["U", "W", "X", "A", "R", "P", "z", "arg", "field", "Method"] {
            assert!(!names.contains(name), "{name}");
        }
        assert_eq!(declared_names("func f() { if x {\nfunc g() {}"), None);
    }

    #[test]
    fn a_method_stands_between_brackets() {
        assert!(may_declare_method(FILE, "Method") && may_declare_method("func (T) /**/ M () {}", "M"));
        assert!(!may_declare_method(FILE, "F") && !may_declare_method("func f() { g().M() }", "M"));
    }

    #[test]
    fn an_outline_keeps_type_bodies_alone() {
        let outline: String = outline_ranges(FILE).unwrap().into_iter().map(|range| &FILE[range]).collect();
        assert!(outline.contains("T struct{ field U }") && outline.contains("X{}, \"\\\"{\""), "{outline}");
        assert!(outline.contains("R {}\nfunc F") && !outline.contains("Doc"), "{outline}");
    }
}
