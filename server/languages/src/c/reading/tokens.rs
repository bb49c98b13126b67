//! The tokens of C and C++, as the preprocessor sees them.

use purlin_graph::facts::Span;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::directives::Directive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Keyword,
    Number,
    /// A string, a character or a header's name.
    Quoted,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub text: &'t str,
    pub start: u32,
    pub class: Class,
}

impl Token<'_> {
    pub fn span(&self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    pub fn is_word(&self) -> bool {
        self.class == Class::Word
    }

    pub fn is_type_keyword(&self) -> bool {
        self.class == Class::Keyword && is_type_keyword(self.text)
    }

    pub fn is_tag_keyword(&self) -> bool {
        self.class == Class::Keyword && matches!(self.text, "struct" | "class" | "union" | "enum")
    }

    pub fn is_specifier(&self) -> bool {
        self.class == Class::Keyword && is_specifier(self.text)
    }
}

pub fn span_of(tokens: &[Token<'_>]) -> Span {
    let (first, last) = (tokens.first().map(Token::span), tokens.last().map(Token::span));
    Span { start: first.unwrap_or_default().start, end: last.unwrap_or_default().end }
}

#[rustfmt::skip]
fn is_type_keyword(word: &str) -> bool {
    matches!(word, "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned"
        | "_Bool" | "bool" | "wchar_t" | "char8_t" | "char16_t" | "char32_t" | "auto")
}

#[rustfmt::skip]
fn is_specifier(word: &str) -> bool {
    matches!(word, "const" | "volatile" | "static" | "extern" | "inline" | "register" | "typedef" | "restrict"
        | "_Noreturn" | "_Atomic" | "virtual" | "explicit" | "friend" | "mutable" | "constexpr" | "consteval"
        | "constinit" | "typename" | "thread_local")
}

#[rustfmt::skip]
pub fn is_keyword(word: &str, is_cpp: bool) -> bool {
    match word {
        "auto" | "break" | "case" | "char" | "const" | "continue" | "default" | "do" | "double" | "else" | "enum"
        | "extern" | "float" | "for" | "goto" | "if" | "inline" | "int" | "long" | "register" | "return"
        | "short" | "signed" | "sizeof" | "static" | "struct" | "switch" | "typedef" | "union" | "unsigned"
        | "void" | "volatile" | "while" | "_Bool" | "_Noreturn" | "_Atomic" | "_Generic" | "_Alignof"
        | "asm" | "__asm__" | "__asm" => true,
        "restrict" => !is_cpp,
        "alignas" | "alignof" | "and" | "bool" | "catch" | "char8_t" | "char16_t" | "char32_t" | "class"
        | "co_await" | "co_return" | "co_yield" | "concept" | "const_cast" | "consteval" | "constexpr"
        | "constinit" | "decltype" | "delete" | "dynamic_cast" | "explicit" | "false" | "friend" | "mutable"
        | "namespace" | "new" | "noexcept" | "not" | "nullptr" | "operator" | "or" | "private" | "protected"
        | "public" | "reinterpret_cast" | "requires" | "static_assert" | "static_cast" | "template" | "this"
        | "thread_local" | "throw" | "true" | "try" | "typename" | "using" | "virtual" | "wchar_t" | "xor" => is_cpp,
        _ => false,
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$') || is_xid_continue(character)
}

#[derive(Default)]
pub struct Lexed<'t> {
    pub code: Vec<Token<'t>>,
    pub directives: Vec<Directive<'t>>,
    pub prose: Vec<Span>,
}

impl<'t> Lexed<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::from(text, 0..text.len())
    }

    /// The tokens of a part of a text, with the offsets of the whole.
    pub fn from(text: &'t str, range: std::ops::Range<usize>) -> Self {
        let (text, mut at) = (&text[..range.end], range.start);
        let (mut lexed, mut starts_line) = (Self::default(), true);
        let mut directive: Option<Directive<'t>> = None;
        while let Some(&byte) = text.as_bytes().get(at) {
            let rest = &text[at..];
            let length = match byte {
                b'\n' => {
                    lexed.directives.extend(directive.take());
                    starts_line = true;
                    1
                }
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c => 1,
                b'\\' if splice_length(rest) > 0 => splice_length(rest),
                b'/' if rest.starts_with("//") || rest.starts_with("/*") => {
                    let length = comment_length(rest);
                    lexed.prose.push(Span::from(at..at + length));
                    length
                }
                b'#' if starts_line && directive.is_none() => {
                    let span = Span::from(at..at);
                    directive = Some(Directive { span, tokens: Vec::new(), position: lexed.code.len() });
                    1
                }
                _ => {
                    let (class, length) = match directive.as_ref().map(|it| &it.tokens[..]) {
                        Some([word]) if byte == b'<' && word.text.starts_with("include") => (
                            Class::Quoted,
                            rest.find(['>', '\n'])
                                .map_or(1, |end| end + usize::from(rest[end..].starts_with('>'))),
                        ),
                        _ => token_at(rest),
                    };
                    let token = Token { text: &rest[..length], start: at as u32, class };
                    lexed.prose.extend((class == Class::Quoted).then(|| token.span()));
                    directive.as_mut().map_or(&mut lexed.code, |it| &mut it.tokens).push(token);
                    starts_line = false;
                    length
                }
            };
            at += length;
            if let Some(directive) = &mut directive {
                directive.span.end = at as u32;
            }
        }
        lexed.directives.extend(directive);
        lexed
    }

    pub fn mark_keywords(&mut self, is_cpp: bool) {
        let operands = self.directives.iter_mut().flat_map(|it| it.tokens.iter_mut().skip(2));
        for token in self.code.iter_mut().chain(operands) {
            if token.is_word() && is_keyword(token.text, is_cpp) {
                token.class = Class::Keyword;
            }
        }
    }
}

/// A backslash that joins two lines.
fn splice_length(text: &str) -> usize {
    let after = text[1..].trim_start_matches([' ', '\t', '\r']);
    if after.starts_with('\n') { text.len() - after.len() + 1 } else { 0 }
}

fn comment_length(text: &str) -> usize {
    if let Some(inside) = text.strip_prefix("/*") {
        return inside.find("*/").map_or(text.len(), |end| end + 4);
    }
    let mut ends = memchr::memchr_iter(b'\n', text.as_bytes());
    ends.find(|end| !text[..*end].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

fn token_at(text: &str) -> (Class, usize) {
    let (bytes, first) = (text.as_bytes(), text.chars().next().unwrap_or_default());
    if matches!(first, '_' | '$') || is_xid_start(first) {
        let length = text.find(|it| !is_name_character(it)).unwrap_or(text.len());
        return match (&text[..length], bytes.get(length)) {
            ("R" | "LR" | "uR" | "UR" | "u8R", Some(b'"')) => {
                (Class::Quoted, length + raw_length(&text[length..]))
            }
            ("L" | "u" | "U" | "u8", Some(b'"' | b'\'')) => {
                (Class::Quoted, length + quoted_length(&bytes[length..]))
            }
            _ => (Class::Word, length),
        };
    }
    match bytes {
        [b'"' | b'\'', ..] => {
            // The `s` of `"text"s` is no name, but the `PRId64` of `"%"PRId64` is.
            let length = quoted_length(bytes);
            let suffix =
                bytes[length..].iter().take_while(|it| it.is_ascii_lowercase() || **it == b'_').count();
            let is_suffix = !text[length + suffix..].starts_with(is_name_character);
            (Class::Quoted, length + if is_suffix { suffix } else { 0 })
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let continues = |pair: &[u8]| match pair {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.' | b'_' | b'\''] => true,
                _ => pair[1].is_ascii_alphanumeric(),
            };
            (Class::Number, 1 + bytes.windows(2).take_while(|it| continues(it)).count())
        }
        [b'.', b'.', b'.', ..] | [b'<', b'=', b'>', ..] | [b'<', b'<', b'=', ..] => (Class::Mark, 3),
        // Each `>` is a token of its own, since `>>` may close two lists.
        [b':', b':', ..] | [b'-', b'>' | b'-', ..] | [b'+', b'+', ..] | [b'#', b'#', ..] => (Class::Mark, 2),
        [b'&', b'&', ..] | [b'|', b'|', ..] | [b'<', b'<', ..] => (Class::Mark, 2),
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'/' | b'%' | b'|' | b'^' | b'&' | b'*', b'=', ..] => {
            (Class::Mark, 2)
        }
        _ => (Class::Mark, first.len_utf8()),
    }
}

/// One that is not closed ends with its line.
fn quoted_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if bytes[at + 1..].starts_with(b"\r\n") => at += 3,
            b'\\' => at += 2,
            b'\n' => return at,
            _ if byte == bytes[0] => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn raw_length(text: &str) -> usize {
    const LONGEST_DELIMITER: usize = 16;
    let Some(open) = text.bytes().take(LONGEST_DELIMITER + 2).position(|it| it == b'(') else {
        return quoted_length(text.as_bytes());
    };
    let close = format!("){}\"", &text[1..open]);
    text[open..].find(&close).map_or(text.len(), |end| open + end + close.len())
}
