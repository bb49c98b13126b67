//! The lines that stand where code has yet to be written. This goes by their words, and so serves any language.

use std::collections::HashMap;

use purlin_protocol::run::{Finding, Flag};
use purlin_text::{Document, RelPath, head};

const QUOTED_BYTES: usize = 100;

const MACROS: [&str; 2] = ["todo!(", "unimplemented!("];
const FAILING: [&str; 7] = ["throw ", "raise ", "panic", "errors.new(", "errorf(", "bail!(", "abort("];
const UNWRITTEN: [&str; 6] =
    ["not implemented", "notimplemented", "not yet implemented", "unimplemented", "\"todo", "'todo"];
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

/// Those that `now` has more of than `before`, so that one which only moved does not count.
pub(super) fn added(path: &RelPath, before: Option<&Document>, now: &Document) -> Vec<Finding> {
    let mut known: HashMap<&str, usize> = HashMap::new();
    for (_, line) in before.into_iter().flat_map(stubs) {
        *known.entry(line).or_default() += 1;
    }
    let mut is_new =
        |line| known.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    let added = stubs(now).filter(|(_, line)| is_new(*line)).map(|(number, line)| Finding {
        flag: Flag::Stubs,
        path: path.to_string(),
        line: number,
        message: format!("a stub: {}", head(line, QUOTED_BYTES)),
    });
    added.collect()
}

fn stubs(document: &Document) -> impl Iterator<Item = (u32, &str)> {
    let line = |number| document.line(number).unwrap_or_default().trim();
    // An abstract method is meant to have no body.
    let is_abstract =
        move |number: u32| (number.saturating_sub(4)..number).any(|it| line(it).contains("abstractmethod"));
    (1..=document.line_count())
        .map(move |it| (it, line(it)))
        .filter(move |(at, text)| is_stub(text) && !is_abstract(*at))
}

fn is_stub(line: &str) -> bool {
    let line = line.to_lowercase();
    let comment = COMMENTS.iter().filter_map(|opener| line.find(opener)).min().unwrap_or(line.len());
    let (code, comment) = line.split_at(comment);
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    has(code.split('"').next().unwrap_or_default(), &MACROS)
        || (has(code, &FAILING)
            && has(code, &UNWRITTEN)
            && !code.contains("assert")
            && !code.contains("expect"))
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
