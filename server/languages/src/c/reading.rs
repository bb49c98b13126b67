//! From a file's text to a syntax tree, without a preprocessor.
//!
//! The grammars know nothing of macros, so they are given a copy of the text in which directives and
//! such macros as would break the syntax are blanked or glued into one word, at the same offsets. What
//! was taken out is listed, and lowered from its tokens.

pub mod brackets;
pub mod directives;
mod heads;
mod operands;
mod recovery;
mod respelling;
mod tags;
mod tails;
pub mod tokens;
mod words;

use std::path::Path;

use purlin_graph::Depth;
use purlin_graph::facts::{Name, Span};
use rustc_hash::FxHashSet;
use tree_sitter::{Parser, Tree};

use super::vocabulary::{FileKind, is_test_name, looks_like_macro};
use brackets::Brackets;
use directives::Directive;
pub use respelling::{Aside, Level, Reason, Respelling};
use tokens::{Lexed, Token};

pub struct Reading<'t> {
    pub is_test_file: bool,
    pub text: &'t str,
    pub is_cpp: bool,
    pub depth: Depth,
    pub parser: Parser,
    pub tree: Tree,
    /// The tokens outside directives and left-out branches.
    pub code: Vec<Token<'t>>,
    pub asides: Vec<Aside>,
    /// The branches of conditionals that cannot stand beside the others.
    pub left_out: Vec<Vec<Token<'t>>>,
    pub directives: Vec<Directive<'t>>,
    pub prose: Vec<Span>,
}

impl<'t> Reading<'t> {
    pub fn new(path: &Path, text: &'t str, depth: Depth) -> Result<Self, String> {
        let kind = path.file_name().and_then(|it| FileKind::of(it.to_str()?));
        let mut lexed = Lexed::new(text);
        let is_cpp = match kind {
            Some(FileKind::C) => false,
            Some(FileKind::Header) => shows_cpp(&lexed),
            _ => true,
        };
        lexed.mark_keywords(is_cpp);
        let Lexed { code, directives, prose } = lexed;
        let (code, left_out) = directives::choose_branches(code, &directives);

        let mut respelling = Respelling::new(text, Span::from(0..text.len()), &code, is_cpp, depth);
        directives.iter().for_each(|it| respelling.fill(it.span, b' '));
        left_out.iter().flatten().for_each(|it| respelling.fill(it.span(), b' '));
        respelling.run(Level::Namespace)?;

        let grammar = if is_cpp { tree_sitter_cpp::LANGUAGE } else { tree_sitter_c::LANGUAGE };
        let mut parser = crate::syntax::parser(&grammar.into())?;
        let tree = respelling.parse(&mut parser)?;
        let asides = respelling.asides;
        let is_test_file = path.file_name().is_some_and(|it| is_test_name(&it.to_string_lossy()));
        Ok(Self {
            is_test_file,
            text,
            is_cpp,
            depth,
            parser,
            tree,
            code,
            asides,
            left_out,
            directives,
            prose,
        })
    }
}

/// Whether a header has anything that C does not.
fn shows_cpp(lexed: &Lexed<'_>) -> bool {
    let is_evidence = |run: &[Token<'_>]| match (run[0].text, run[1].text, run[2].text) {
        ("::", ..) | ("template", "<", _) | ("public" | "private" | "protected", ":", _) => true,
        ("namespace", "{", _) | ("operator", _, "(") | (")", "const" | "noexcept" | "override", _) => true,
        ("namespace" | "class" | "virtual" | "using" | "constexpr" | "typename", ..) => run[1].is_word(),
        ("struct", _, ":") | ("const" | "(" | ",", _, "&&" | "&") if run[3].text == ")" => true,
        ("struct", _, ":") | ("const", _, "&") | ("~", _, "(") if run[1].is_word() => {
            run[0].text != "~" || run[3].text == ")"
        }
        ("int" | "char" | "bool" | "double" | "float" | "long", "&", _) => true,
        _ => false,
    };
    let mut definitions = lexed.directives.iter().map(|it| &it.tokens[..]);
    lexed.code.windows(4).any(is_evidence)
        || definitions.any(|tokens| match tokens {
            [word, header] if word.text == "include" => {
                header.text.starts_with('<') && !header.text.contains('.')
            }
            _ => tokens.iter().any(|it| it.text == "::"),
        })
}

/// The words that could be declared outside a text's functions, judging by the tokens on either side.
pub fn skim(text: &str) -> FxHashSet<Name> {
    let Lexed { code, directives, .. } = Lexed::new(text);
    let (code, _) = directives::choose_branches(code, &directives);
    let may_declare = |index: usize| {
        let before = index.checked_sub(1).map_or("", |it| code[it].text);
        let Some(after) = code.get(index + 1) else { return true };
        match after.text {
            _ if matches!(before, "." | "->" | "return" | "=" | "!") => false,
            _ if matches!(before, "struct" | "class" | "union" | "enum" | "namespace") => true,
            "::" => before == "::",
            "<" => before == "::" || code[..index].last().is_some_and(Token::is_word),
            "(" | ")" | ";" | "," | "=" | "[" | "{" | "}" | ":" | "final" | "asm" => true,
            word => {
                after.is_word()
                    && (looks_like_macro(word) || code.get(index + 2).is_some_and(|it| it.text == "("))
            }
        }
    };
    let words =
        outside_bodies(&code).filter(|it| code[*it].is_word() && may_declare(*it)).map(|it| code[it].text);
    let macros = directives.iter().filter_map(|it| Some(it.definition()?.name.text));
    words.chain(macros).collect::<FxHashSet<_>>().into_iter().map(Name::new).collect()
}

/// A brace after a parenthesis opens a function's body, unless the head has a keyword for a scope.
fn outside_bodies(code: &[Token<'_>]) -> impl Iterator<Item = usize> {
    let (at, mut has_scope, mut next) = (Brackets::new(code), false, 0);
    std::iter::from_fn(move || {
        let index = next;
        let word = code.get(index)?.text;
        let is_body =
            word == "{" && !has_scope && matches!(at.before(index), ")" | "const" | "override" | "noexcept");
        has_scope = !matches!(word, ";" | "{" | "}")
            && (has_scope || matches!(word, "struct" | "class" | "union" | "enum" | "namespace"));
        next = if is_body { at.after(index) } else { index + 1 };
        Some(index)
    })
}
