//! Valid TypeScript that the grammar does not know.
//!
//! The parser is given a copy in which such syntax is respelled at the same offsets. Names are still
//! read from the file itself.

use std::ops::Range;

use purlin_graph::word_offsets;
use tree_sitter::{Language, Node, Tree};

use crate::syntax;
use crate::typescript::is_name_character;

/// The bytes of a text to overwrite, and with what.
type Patches = Vec<(Range<usize>, u8)>;

/// These lose nothing where they are not needed, so they are made at once: a failed parse is a slow one.
const HARMLESS: [fn(&str) -> Patches; 5] =
    [missing_semicolons, imported_types, variance, type_only_globs, escaped_backticks];
const LAST_RESORTS: [fn(&str) -> Patches; 2] = [modifiers, parameters_named_as_types];

pub fn parse(grammar: &Language, text: &str) -> Result<Tree, String> {
    let parse = |bytes: &[u8]| syntax::parse(grammar, &String::from_utf8_lossy(bytes), None);
    let mut bytes = text.as_bytes().to_vec();
    HARMLESS.iter().flat_map(|repair| repair(text)).for_each(|(range, byte)| bytes[range].fill(byte));
    let mut tree = parse(&bytes)?;
    if tree.root_node().has_error() && bytes != text.as_bytes() {
        let plain = parse(text.as_bytes())?;
        if damage(plain.root_node()) <= damage(tree.root_node()) {
            (tree, bytes) = (plain, text.as_bytes().to_vec());
        }
    }
    for repair in HARMLESS.iter().chain(&LAST_RESORTS) {
        let Some(start) = first_broken_statement(&tree) else { break };
        let mut copy = bytes.clone();
        for (range, byte) in repair(text.get(start..).unwrap_or_default()) {
            copy[start..][range].fill(byte);
        }
        if copy != bytes {
            let mended = parse(&copy)?;
            if damage(mended.root_node()) < damage(tree.root_node()) {
                (tree, bytes) = (mended, copy);
            }
        }
    }
    Ok(tree)
}

/// An error may cut a statement short, so all that follows the first is suspect.
fn first_broken_statement(tree: &Tree) -> Option<usize> {
    let root = tree.root_node();
    let first = root.children(&mut root.walk()).find(Node::has_error).filter(|_| !root.is_error());
    root.has_error().then(|| first.map_or(0, |it| it.start_byte()))
}

/// How much did not parse.
fn damage(root: Node<'_>) -> usize {
    let (mut pending, mut total) = (vec![root], 0);
    while let Some(node) = pending.pop() {
        if node.is_error() || node.is_missing() {
            total += node.byte_range().len() + 1;
        } else {
            pending.extend(node.children(&mut node.walk()).filter(Node::has_error));
        }
    }
    total
}

/// A member that starts its line with `<T>` or `in` is taken to continue the one above.
fn missing_semicolons(text: &str) -> Patches {
    let (mut patches, mut offset, mut follows_member) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let after_operator = code.strip_prefix("instanceof").or(code.strip_prefix("in"));
        let is_markup = code.ends_with('>') && !code.contains("):");
        let starts_member = (code.starts_with('<') && !is_markup)
            || after_operator.is_some_and(|rest| rest.starts_with([':', '?', '(', '<']));
        if starts_member && follows_member && line.starts_with([' ', '\t']) {
            patches.push((offset..offset + 1, b';'));
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            let code = code.split(" //").next().unwrap_or(code).trim_end();
            follows_member = !code.ends_with("=>")
                && code.ends_with(|last| is_name_character(last) || ">)]}\"'".contains(last));
        }
        offset += line.len();
    }
    patches
}

/// `import("...").Name` takes no arguments and no `[]`, as a dotted name would.
pub fn imported_types(text: &str) -> Patches {
    let as_name = |start: usize| {
        let specifier = imported_specifier(&text[start..])?;
        let end = start + "import(\"\")".len() + specifier.len();
        let member = text.get(end..)?.strip_prefix('.')?;
        let is_call = member.trim_start_matches(is_name_character).starts_with('(');
        (!is_call).then_some((start..end, b'_'))
    };
    word_offsets(text, "import").filter_map(as_name).collect()
}

/// What the `import("...")` at the start of a text names.
pub fn imported_specifier(text: &str) -> Option<&str> {
    let quoted = text.strip_prefix("import(")?.strip_prefix(['"', '\''])?;
    let end = quoted.find(['"', '\'', '\n'])?;
    quoted[end + 1..].starts_with(')').then(|| &quoted[..end])
}

/// `<in out T>`.
fn variance(text: &str) -> Patches {
    let words = ["in out", "in", "out"].into_iter();
    let marks = words.flat_map(|word| word_offsets(text, word).map(move |start| start..start + word.len()));
    let is_variance = |mark: &Range<usize>| {
        let name = text[mark.end..].strip_prefix(' ');
        text[..mark.start].trim_end().ends_with(['<', ','])
            && name.is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    marks.filter(is_variance).map(|mark| (mark, b' ')).collect()
}

/// `export type * from`.
fn type_only_globs(text: &str) -> Patches {
    let keyword = |(start, _)| (start + "export ".len()..start + "export type".len(), b' ');
    text.match_indices("export type *").map(keyword).collect()
}

/// A template literal type may hold no escape.
fn escaped_backticks(text: &str) -> Patches {
    let is_escape =
        |start: &usize| text[..*start].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 0;
    let starts = memchr::memmem::find_iter(text.as_bytes(), "\\`").filter(is_escape);
    starts.map(|start| (start..start + 2, b'_')).collect()
}

/// `accessor` beside other modifiers, `override` after `abstract`, and a member named `abstract`.
fn modifiers(text: &str) -> Patches {
    let after = |word: &'static str| word_offsets(text, word).map(move |start| start..start + word.len());
    let is_modifier = |word: &Range<usize>| {
        let name = text[word.end..].strip_prefix(' ');
        name.is_some_and(|name| name.starts_with(|first| first == '#' || is_name_character(first)))
    };
    let blanked = after("accessor").chain(after("override")).filter(is_modifier).map(|word| (word, b' '));
    let names = after("abstract").filter(|word| text[word.end..].starts_with([':', '?']));
    blanked.chain(names.map(|word| (word, b'_'))).collect()
}

/// In `(any) => void`, the word is the name of a parameter.
fn parameters_named_as_types(text: &str) -> Patches {
    let lists = ["(any) =>", "(string) =>", "(number) =>", "(boolean) =>", "(object) =>"].into_iter();
    lists.flat_map(|list| text.match_indices(list)).map(|(start, _)| (start + 1..start + 2, b'_')).collect()
}
