//! Taking the comments out of a source file, and pairing each function with its own. It goes by the syntax tree
//! alone, so Purlin's graph has no say in what is asked.

use tree_sitter::{Node, Tree};

const FEWEST_WORDS: usize = 4;

pub struct Documented {
    /// That of its name, counted from 1.
    pub line: u64,
    /// The comment's first sentence, without the function's name.
    pub query: String,
}

/// The text with its lines in their places, and the functions that had a comment.
pub fn strip(text: &str, tree: &Tree) -> (Vec<u8>, Vec<Documented>) {
    let (mut bare, mut functions, mut pending) =
        (text.as_bytes().to_vec(), Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        if is_comment(node) {
            let bytes = &mut bare[node.byte_range()];
            bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            // A docstring may be all of a body.
            if node.kind() == "expression_statement" {
                bytes[0] = b'0';
            }
            continue;
        }
        let is_function = ["function", "method", "constructor"].iter().any(|kind| node.kind().contains(kind));
        if let Some(name) =
            name_of(node).filter(|_| is_function && node.child_by_field_name("body").is_some())
        {
            let comment: Vec<_> = comments_of(node).iter().map(|it| &text[it.byte_range()]).collect();
            let query = first_sentence(&comment.join("\n"), &text[name.byte_range()]);
            let line = name.start_position().row as u64 + 1;
            functions
                .extend((query.split(' ').count() >= FEWEST_WORDS).then_some(Documented { line, query }));
        }
        pending.extend(node.named_children(&mut node.walk()));
    }
    (bare, functions)
}

/// In C and C++ the name lies inside the declarators.
fn name_of<'tree>(function: Node<'tree>) -> Option<Node<'tree>> {
    let inner = |it: &Node<'tree>| it.child_by_field_name("name").or(it.child_by_field_name("declarator"));
    std::iter::successors(inner(&function), inner).last().filter(|it| !it.kind().ends_with("declarator"))
}

fn is_comment(node: Node<'_>) -> bool {
    let is_docstring = || {
        node.named_child_count() == 1
            && node.named_child(0).is_some_and(|it| {
                it.kind() == "string" && it.child(0).is_some_and(|it| it.kind() == "string_start")
            })
    };
    node.kind().ends_with("comment") || (node.kind() == "expression_statement" && is_docstring())
}

fn comments_of(function: Node<'_>) -> Vec<Node<'_>> {
    let opening = function.child_by_field_name("body").and_then(|body| body.named_child(0));
    if let Some(docstring) = opening.filter(|it| it.kind() == "expression_statement" && is_comment(*it)) {
        return vec![docstring];
    }
    let (mut below, mut comments) =
        (function.parent().filter(|it| it.kind() == "export_statement").unwrap_or(function), Vec::new());
    while let Some(above) =
        below.prev_named_sibling().filter(|it| it.end_position().row + 1 >= below.start_position().row)
        && (above.kind().ends_with("comment") || ["attribute_item", "decorator"].contains(&above.kind()))
    {
        comments.splice(..0, is_comment(above).then_some(above));
        below = above;
    }
    comments
}

fn first_sentence(comment: &str, name: &str) -> String {
    let lines = comment
        .lines()
        .map(|line| line.trim_matches(|it: char| it.is_whitespace() || "/*#!\"'".contains(it)));
    let paragraph = lines
        .skip_while(|line| line.is_empty())
        .take_while(|line| !line.is_empty() && !line.starts_with('@'));
    let paragraph = paragraph.collect::<Vec<_>>().join(" ");
    let is_the_name =
        |word: &str| word.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == name);
    let words = paragraph.split(". ").next().unwrap_or_default().split_whitespace();
    words.filter(|word| !is_the_name(word)).take(40).collect::<Vec<_>>().join(" ")
}
