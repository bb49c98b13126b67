//! The lines that stand where code has yet to be written. This goes by their words, and so serves any language.

use std::collections::HashMap;

use purlin_protocol::run::{Finding, Flag};
use purlin_text::{Document, RelPath, head};

const QUOTED_BYTES: usize = 100;

const MACROS: [&str; 2] = ["todo!(", "unimplemented!("];
const FAILING: [&str; 7] = ["throw ", "raise ", "panic", "errors.new(", "errorf(", "bail!(", "abort("];
const UNWRITTEN: [&str; 6] =
    ["not implemented", "notimplemented", "not yet implemented", "unimplemented", "\"todo", "'todo"];
/// A test of such an error, or a refusal that is there to stay.
const MEANT: [&str; 6] = ["assert", "expect", "unsupported", "not supported", "subclass", "overrid"];
const COMMENTS: [&str; 3] = ["//", "#", "/*"];
const PROMISES: [&str; 6] = [
    "todo: implement",
    "todo implement",
    "fixme: implement",
    "implement me",
    "your code here",
    "implementation goes here",
];

/// The bodies that cannot fail, once comments, strings and white space are gone.
#[rustfmt::skip]
const IDLE_BODIES: [&str; 14] = [
    "", "pass", "...", "return", "asserttrue", "assert1==1", "assert!(true)", "assert(true)", "asserttrue(true)",
    "self.asserttrue(true)", "expect(true).tobe(true)", "assert.ok(true)", "t.skip()", "t.log()",
];

/// `code` is a whole test without its comments, strings and white space.
pub(super) fn is_empty_test(code: &str) -> bool {
    let code = code.to_lowercase().replace(['"', '\'', ';'], "");
    let body = match code.trim_end_matches(')').strip_suffix('}') {
        Some(open) => open.split_once('{').map(|(_, body)| body),
        None => code.split_once("):").or_else(|| code.split_once("none:")).map(|(_, body)| body),
    };
    body.is_some_and(|body| IDLE_BODIES.contains(&body))
}

/// How often each stub stood in the changed files before, so that one which only moved does not count.
pub(super) struct Known(HashMap<String, usize>);

impl Known {
    pub fn new<'a>(before: impl Iterator<Item = &'a Document>) -> Self {
        let mut counts = HashMap::new();
        before.flat_map(stubs).for_each(|(_, line)| *counts.entry(line.to_owned()).or_default() += 1);
        Self(counts)
    }

    pub fn added(&mut self, path: &RelPath, now: &Document) -> Vec<Finding> {
        let mut is_new =
            |line: &str| self.0.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
        let added = stubs(now).filter(|(_, line)| is_new(line)).map(|(number, line)| Finding {
            flag: Flag::Stubs,
            path: path.to_string(),
            line: number,
            message: format!("a stub: {}", head(line, QUOTED_BYTES)),
        });
        added.collect()
    }
}

fn stubs(document: &Document) -> impl Iterator<Item = (u32, &str)> {
    let line = |number| document.line(number).unwrap_or_default().trim();
    // A method is meant to have no body if it is abstract, or if the file has another by its name.
    let is_for_overriding = move |number: u32| {
        (number.saturating_sub(4)..=number).map(line).any(|above| {
            let opening = above.split_inclusive('(').next().filter(|it| it.starts_with("def "));
            above.contains("abstractmethod")
                || opening.is_some_and(|it| document.text().matches(it).nth(1).is_some())
        })
    };
    let lines = (1..=document.line_count()).map(move |it| (it, line(it)));
    lines.filter(move |(at, text)| is_stub(text) && !is_for_overriding(*at))
}

fn is_stub(line: &str) -> bool {
    let line = line.to_lowercase();
    let comment = COMMENTS.iter().filter_map(|opener| line.find(opener)).min().unwrap_or(line.len());
    let (code, comment) = line.split_at(comment);
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    has(code.split('"').next().unwrap_or_default(), &MACROS)
        || (has(code, &FAILING) && has(code, &UNWRITTEN) && !has(code, &MEANT))
        || has(comment, &PROMISES)
        || (["pass", "..."].contains(&code.trim()) && comment.contains("todo"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stubs_are_told_from_code_that_speaks_of_them() {
        for line in [
            "fn a() { todo!() }",
            "panic(\"not implemented\")",
            "raise NotImplementedError",
            "throw new Error('TODO');",
            "return nil // TODO: implement this",
            "pass  # TODO",
        ] {
            assert!(is_stub(line), "{line}");
        }
        for line in [
            "except NotImplementedError:",
            "// TODO: faster",
            "let s = \"todo!()\";",
            "return NotImplemented",
        ] {
            assert!(!is_stub(line), "{line}");
        }
    }
}
