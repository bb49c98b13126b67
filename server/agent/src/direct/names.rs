//! How a sentence names a symbol.

use super::cursor::{Cursor, QUESTION_MARKS};
use crate::wording::{is_file_name, is_pronoun};

/// Words that say what sort of thing a name is. They help the reader; the graph finds the symbol by name.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "type alias", "type parameter", "enum variant", "enum member", "struct field", "struct type",
    "interface method", "interface type", "member function", "local variable", "static method",
    "alias", "attribute", "class", "const", "constant", "enum", "field", "fn", "func", "function",
    "interface", "macro", "member", "method", "module", "namespace", "package", "parameter", "property",
    "record", "struct", "symbol", "trait", "type", "union", "var", "variable", "variant",
];

/// Before a kind, these describe a thing and name none: "the last parameter".
const ADJECTIVES: &[&str] = &["unused", "first", "second", "third", "last", "extra"];
/// So do these, in the place of "the": "a parameter".
const DETERMINERS: &[&str] = &["a", "an", "any", "each", "every", "no", "one", "some"];

/// These say what a name should be like, and leave the choice to whoever does the task.
#[rustfmt::skip]
const WISHES: &[&str] = &[
    "anything", "nothing", "something", "whatever", "what", "lowercase", "uppercase", "camelcase", "pascalcase",
    "snake_case", "snakecase", "kebab-case", "screaming_snake_case",
];

/// Whether the next word, unquoted, only describes the kind that follows it.
pub(super) fn describes(mut cursor: Cursor, has_article: bool) -> bool {
    let word = cursor.bare_name().unwrap_or_default();
    ADJECTIVES.contains(&word) || (!has_article && DETERMINERS.contains(&word))
}

/// A name or a value that is to be written into the code, as it is written.
fn chosen<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let is_a_wish = { *cursor }.take(WISHES);
    let is_given = !is_a_wish && name(&mut { *cursor }).is_some();
    let written = cursor.quotation().or_else(|| cursor.bare_name())?;
    let is_one_word = !written.contains(char::is_whitespace) && !written.contains(QUESTION_MARKS);
    (is_given && is_one_word).then_some(written)
}

/// It has no parameters, so words in parentheses are an aside.
pub(super) fn new_name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let name = cursor.attempt(chosen)?;
    Some(name.strip_suffix("()").unwrap_or(name)).filter(|name| !name.contains('('))
}

pub(super) fn argument<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.quotation().or_else(|| cursor.attempt(chosen))
}

/// `Type.member`, or the same in words: "the member method of the Type interface".
pub(super) fn symbol(cursor: &mut Cursor) -> Option<String> {
    let member = described_name(cursor)?;
    let owner = cursor.attempt(|ahead| {
        ahead.expect(&["of", "on", "in"])?;
        described_name(ahead)
    });
    Some(owner.map_or_else(|| member.to_owned(), |owner| format!("{owner}.{member}")))
}

/// "X", "[the] X method" or "[the] method X".
fn described_name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let has_article = cursor.take(&["the"]);
    let name_then_kind = |ahead: &mut Cursor<'a>| {
        (!describes(*ahead, has_article)).then_some(())?;
        let name = marked_name(ahead)?;
        ahead.expect(KINDS).map(|()| name)
    };
    let kind_then_name = |ahead: &mut Cursor<'a>| {
        ahead.expect(KINDS)?;
        marked_name(ahead)
    };
    let plain = |ahead: &mut Cursor<'a>| {
        let is_marked = { *ahead }.take_mark();
        let name = marked_name(ahead)?;
        // "the project" and "the tests" are English; "the ResponseWriter" is a name.
        (!has_article || is_marked || !name.chars().all(char::is_lowercase)).then_some(name)
    };
    // Where both words could be kinds, the name is the capitalised one ("the type Record"), else the first.
    let mut ahead = *cursor;
    let opens_with_capital = ahead.bare_name().is_some_and(|first| first.starts_with(char::is_uppercase));
    cursor
        .attempt(|ahead| kind_then_name(ahead).filter(|name| !opens_with_capital && !KINDS.contains(name)))
        .or_else(|| cursor.attempt(name_then_kind))
        .or_else(|| cursor.attempt(plain))
}

/// A name with or without its `@`. A marked one may be a place in a file whose path has spaces.
fn marked_name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.attempt(|ahead| {
        if !ahead.take_mark() {
            return name(ahead)
                .map(|name| name.strip_prefix('@').unwrap_or(name))
                .filter(|it| !it.is_empty());
        }
        name(ahead).or_else(|| ahead.quotation().filter(|place| place.contains(':')))
    })
}

/// A file's path, with or without its `@`.
pub(super) fn file<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.attempt(|ahead| {
        ahead.take_mark();
        ahead.quotation().or_else(|| ahead.bare_name()).filter(|it| is_file_name(it))
    })
}

pub(super) fn name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.attempt(|ahead| {
        let is_prose =
            |word: &&str| is_pronoun(word) || ["to", "of", "on", "in", "and", "then"].contains(word);
        let name = ahead.quotation().or_else(|| ahead.bare_name().filter(|word| !is_prose(word)))?;
        let name = name.strip_suffix("()").unwrap_or(name);
        // A receiver may come in parentheses of its own: `(*Store).Get`.
        let before_parameters = name.strip_prefix("(*").unwrap_or(name).split('(').next()?;
        let is_one_word = !before_parameters.is_empty() && !before_parameters.contains(char::is_whitespace);
        (is_one_word && !is_file_name(name)).then_some(name)
    })
}
