//! The sentences that ask the graph something and change no code.

use super::cursor::Cursor;
use super::names::{file, name, symbol};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Callers { symbol: String },
    Impact { subject: String },
    MissingImplementations { symbol: String },
    DeadCode,
    TestGaps { only_changes: bool },
    Verify { base: Option<String> },
    Init,
}

const CHANGES: &[&str] =
    &["my changes", "my change", "my diff", "the current diff", "the diff", "the changes", "this change"];

pub(super) fn question(cursor: &mut Cursor) -> Option<Question> {
    let forms: [fn(&mut Cursor) -> Option<Question>; 7] =
        [callers, impact, missing_implementations, dead_code, test_gaps, verify, init];
    forms.into_iter().find_map(|form| cursor.attempt(form))
}

/// "[show me] [all] [the]" and one of `things`.
fn asks_for(cursor: &mut Cursor, things: &[&str]) -> Option<()> {
    cursor.attempt(|ahead| {
        ahead.take(&[
            "find",
            "list",
            "show me",
            "show",
            "what is",
            "what's",
            "what are",
            "is there",
            "are there",
        ]);
        ahead.take(&["all", "any"]);
        ahead.take(&["the"]);
        ahead.expect(things)
    })
}

fn callers(cursor: &mut Cursor) -> Option<Question> {
    cursor.expect(&["who calls", "what calls"]).or_else(|| asks_for(cursor, &["callers of"]))?;
    Some(Question::Callers { symbol: symbol(cursor)? })
}

fn impact(cursor: &mut Cursor) -> Option<Question> {
    let openings =
        ["what breaks if i change", "what depends on", "which tests cover", "which tests should i run for"];
    cursor
        .expect(&openings)
        .or_else(|| asks_for(cursor, &["impact of changing", "impact of", "change impact of"]))?;
    Some(Question::Impact { subject: file(cursor).map(str::to_owned).or_else(|| symbol(cursor))? })
}

fn missing_implementations(cursor: &mut Cursor) -> Option<Question> {
    let in_types = |ahead: &mut Cursor| {
        ahead.expect(&["which types", "which classes", "what types"])?;
        ahead.expect(&["do not implement", "don't implement", "are missing", "lack"])
    };
    cursor
        .attempt(in_types)
        .or_else(|| asks_for(cursor, &["missing implementations of", "missing impls of"]))?;
    Some(Question::MissingImplementations { symbol: symbol(cursor)? })
}

fn dead_code(cursor: &mut Cursor) -> Option<Question> {
    asks_for(cursor, &["dead code", "unused code", "unreachable code"])?;
    cursor.take(&["in this project", "in the project"]);
    Some(Question::DeadCode)
}

fn test_gaps(cursor: &mut Cursor) -> Option<Question> {
    let openings = ["which functions have no tests", "which functions are untested", "what is untested"];
    cursor
        .expect(&openings)
        .or_else(|| asks_for(cursor, &["test gaps", "untested functions", "untested code"]))?;
    cursor.take(&["in this project", "in the project"]);
    let only_changes =
        cursor.attempt(|ahead| ahead.expect(&["in"]).and_then(|()| ahead.expect(CHANGES))).is_some();
    Some(Question::TestGaps { only_changes })
}

fn verify(cursor: &mut Cursor) -> Option<Question> {
    let is_order = cursor.take(&["verify"]);
    (is_order || cursor.take(&["is", "are"])).then_some(())?;
    cursor.expect(CHANGES)?;
    (is_order || cursor.take(&["complete"])).then_some(())?;
    let base = if cursor.take(&["against", "since"]) { Some(name(cursor)?.to_owned()) } else { None };
    Some(Question::Verify { base })
}

fn init(cursor: &mut Cursor) -> Option<Question> {
    cursor.expect(&["create", "write", "generate"])?;
    cursor.take(&["a", "the"]);
    cursor.expect(&["PURLIN.md"]).map(|()| Question::Init)
}

#[cfg(test)]
mod tests {
    use super::super::grammar::{Request, parse};
    use super::*;

    #[test]
    fn each_question_has_its_phrases() {
        let name = || "T.m".to_owned();
        for (sentence, question) in [
            ("who calls T.m?", Question::Callers { symbol: name() }),
            ("Who calls the m method of T", Question::Callers { symbol: name() }),
            ("list all the callers of `T.m`.", Question::Callers { symbol: name() }),
            ("What breaks if I change T.m?", Question::Impact { subject: name() }),
            ("show the impact of changing src/a.go", Question::Impact { subject: "src/a.go".into() }),
            ("who calls @T.m?", Question::Callers { symbol: name() }),
            ("who calls the @m method of `@T`", Question::Callers { symbol: name() }),
            ("who calls @\"a b.go:3:6\"", Question::Callers { symbol: "a b.go:3:6".into() }),
            ("what depends on @\"a b.go\"?", Question::Impact { subject: "a b.go".into() }),
            ("which types don't implement T.m", Question::MissingImplementations { symbol: name() }),
            ("Is there any dead code?", Question::DeadCode),
            ("find test gaps in my changes", Question::TestGaps { only_changes: true }),
            ("which functions have no tests?", Question::TestGaps { only_changes: false }),
            ("is my change complete?", Question::Verify { base: None }),
            ("verify the diff against origin/main.", Question::Verify { base: Some("origin/main".into()) }),
            ("create PURLIN.md", Question::Init),
        ] {
            assert_eq!(parse(sentence), Some(Request::Question(question)), "{sentence}");
        }
    }

    #[test]
    fn a_word_more_goes_to_the_model() {
        for sentence in [
            "delete dead code",
            "find dead code and remove it",
            "is my change good?",
            "find dead code in api/",
        ] {
            assert_eq!(parse(sentence), None, "{sentence}");
        }
    }
}
