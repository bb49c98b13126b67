//! The sentences that the harness carries out with no model. docs/agent.md gives them in prose.
//!
//! A sentence is understood whole or not at all: one word left over may be "not".

use purlin_workspace::ParameterChange;

use super::cursor::Cursor;
use super::names::{argument, describes, name, new_name, symbol};
use super::questions::{Question, question};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Question(Question),
    Rename { symbol: String, new_name: String, apply: Option<Apply> },
    Signature { symbol: String, change: ParameterChange, apply: Apply },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Apply {
    pub include_ambiguous: bool,
    /// The command that verifies the result.
    pub check: Option<String>,
}

pub(crate) fn parse(task: &str) -> Option<Request> {
    let mut cursor = Cursor::new(task);
    if cursor.take(&["please"]) {
        cursor.skip_punctuation();
    }
    let request = question(&mut cursor)
        .map(Request::Question)
        .or_else(|| cursor.attempt(rename))
        .or_else(|| cursor.attempt(signature))?;
    let skip = match request {
        Request::Question(_) | Request::Rename { apply: None, .. } => Cursor::skip_question_marks,
        _ => Cursor::skip_punctuation,
    };
    skip(&mut cursor);
    cursor.take(&["please"]);
    skip(&mut cursor);
    cursor.is_at_end().then_some(request)
}

fn signature(cursor: &mut Cursor) -> Option<Request> {
    let (symbol, change) = cursor
        .attempt(addition)
        .or_else(|| cursor.attempt(removal))
        .or_else(|| cursor.attempt(reordering))?;
    cursor.attempt(apply_clause);
    Some(Request::Signature {
        symbol,
        change,
        apply: Apply { check: cursor.attempt(check_clause), ..Apply::default() },
    })
}

/// "add a parameter `retries int` to Dial, passing `3`".
fn addition(cursor: &mut Cursor) -> Option<(String, ParameterChange)> {
    cursor.expect(&["add a parameter", "add the parameter", "add parameter"])?;
    let declaration = cursor.quotation()?;
    cursor.expect(&["to"])?;
    let symbol = symbol(cursor)?;
    connective(cursor);
    cursor.expect(&["passing", "pass"])?;
    let argument = argument(cursor)?;
    Some((
        symbol,
        ParameterChange { add: vec![format!("{declaration}={argument}")], ..ParameterChange::default() },
    ))
}

/// "remove the retries parameter from Dial".
fn removal(cursor: &mut Cursor) -> Option<(String, ParameterChange)> {
    cursor.expect(&["remove", "drop"])?;
    let has_article = cursor.take(&["the"]);
    let is_named_last = cursor.take(&["parameter"]);
    (is_named_last || !describes(*cursor, has_article)).then_some(())?;
    let removed = name(cursor)?;
    (is_named_last || cursor.take(&["parameter"])).then_some(())?;
    cursor.expect(&["from", "of"])?;
    Some((
        symbol(cursor)?,
        ParameterChange { remove: vec![removed.to_owned()], ..ParameterChange::default() },
    ))
}

/// "reorder the parameters of Dial to `host, port`".
fn reordering(cursor: &mut Cursor) -> Option<(String, ParameterChange)> {
    cursor.expect(&["reorder the parameters of"])?;
    let symbol = symbol(cursor)?;
    cursor.expect(&["to", "as"])?;
    let order = cursor.quotation()?.split(',').map(|name| name.trim().to_owned()).collect();
    Some((symbol, ParameterChange { order, ..ParameterChange::default() }))
}

fn rename(cursor: &mut Cursor) -> Option<Request> {
    let is_preview = cursor.take(&["plan", "preview"]);
    if is_preview {
        cursor.take(&["a", "the", "to"]);
        cursor.expect(&["rename of", "rename from", "renaming of", "renaming", "rename"])?;
    } else {
        cursor.expect(&["rename"])?;
    }
    let symbol = symbol(cursor)?;
    cursor.expect(&["to", "->", "→"])?;
    let new_name = unqualified(new_name(cursor)?, &symbol)?.to_owned();

    let told_to_apply = cursor.attempt(apply_clause).is_some();
    let include_ambiguous = cursor.attempt(ambiguous_clause).is_some();
    let check = cursor.attempt(check_clause);
    let apply = if told_to_apply || !is_preview {
        Some(Apply { include_ambiguous, check })
    } else if include_ambiguous || check.is_some() {
        // A check of edits that were only previewed would pass for the wrong reason.
        return None;
    } else {
        None
    };
    Some(Request::Rename { symbol, new_name, apply })
}

/// `New` for both `New` and `Owner.New`. Under another owner it would be a move, not a rename.
fn unqualified<'a>(new_name: &'a str, symbol: &str) -> Option<&'a str> {
    let is_separator = |c| matches!(c, '.' | ':' | '/');
    let Some(separator) = new_name.rfind(is_separator) else { return Some(new_name) };
    let (owner, member) = new_name.split_at(separator + 1);
    let has_that_owner = symbol.strip_prefix(owner).is_some_and(|old| !old.contains(is_separator));
    (has_that_owner && !member.is_empty()).then_some(member)
}

/// What may stand between two clauses.
fn connective(cursor: &mut Cursor) {
    cursor.skip_punctuation();
    while cursor.take(&["and", "then", "afterwards", "after that", "finally", "please"]) {
        cursor.skip_punctuation();
    }
}

fn apply_clause(cursor: &mut Cursor) -> Option<()> {
    connective(cursor);
    cursor.expect(&["apply"])?;
    cursor.take(&["the rename plan", "the plan", "the rename", "the edits", "the changes", "it"]);
    Some(())
}

fn ambiguous_clause(cursor: &mut Cursor) -> Option<()> {
    cursor.skip_punctuation();
    cursor.expect(&["including"])?;
    cursor.take(&["the", "any", "all"]);
    cursor.expect(&["ambiguous edits", "ambiguous sites", "ambiguous ones"])
}

fn check_clause(cursor: &mut Cursor) -> Option<String> {
    connective(cursor);
    cursor.expect(&["verify", "check"])?;
    cursor.take(&["it", "the result", "the build"]);
    cursor.expect(&["with", "using", "by running"])?;
    cursor.skip_punctuation();
    cursor.quotation().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_rename(sentences: &[&str], symbol: &str, apply: impl Fn() -> Option<Apply>) {
        for sentence in sentences {
            let expected = Request::Rename { symbol: symbol.into(), new_name: "Code".into(), apply: apply() };
            assert_eq!(parse(sentence), Some(expected), "{sentence}");
        }
    }

    fn checked_with(command: &str, include_ambiguous: bool) -> Option<Apply> {
        Some(Apply { include_ambiguous, check: Some(command.into()) })
    }

    #[test]
    fn an_imperative_rename_applies() {
        let sentences = [
            "rename Writer.Status to Code",
            "\u{feff}  Please, RENAME `Writer.Status()` to “Code”!\r\n",
            "Rename Writer.Status to Writer.Code.",
            "rename the Status method of the Writer interface to Code",
            "rename the Status field of Writer to Code, please",
            "rename the 'Status' property on the \"Writer\" class to Code",
            "rename the Status enum variant of the Writer to Code",
            "rename method Status in trait Writer to Code and apply",
            "rename the method Writer.Status -> Code; apply the plan.",
        ];
        check_rename(&sentences, "Writer.Status", || Some(Apply::default()));
    }

    #[test]
    fn every_form_of_symbol_passes_through() {
        for symbol in ["a::B::c", "B#c", "B.c(int, String)", "src/a.go:3:14", "größe", "Type.Method", "field"]
        {
            check_rename(&[&format!("rename {symbol} to Code")], symbol, || Some(Apply::default()));
        }
    }

    #[test]
    fn a_name_may_be_spelled_like_a_kind() {
        let sentences =
            ["rename the Record type to Code", "rename the type Record to Code", "rename Record to Code"];
        check_rename(&sentences, "Record", || Some(Apply::default()));
        check_rename(&["rename the Type field of Field to Code"], "Field.Type", || Some(Apply::default()));
        check_rename(&["rename the type field of Node to Code"], "Node.type", || Some(Apply::default()));
    }

    #[test]
    fn a_check_follows_in_any_punctuation_and_quotes() {
        let sentences = [
            "Rename A to Code and check with 'go build ./...'",
            "rename A to Code, apply the plan, then verify with \"go build ./...\".",
            "Rename A to Code. Apply. Verify with: `go build ./...`",
            "rename A to Code—apply it; and then check it with ‘go build ./...’",
            "rename A to Code\n- apply\n- verify with ```go build ./...```",
            "rename A to Code (then verify by running «go build ./...»)",
        ];
        check_rename(&sentences, "A", || checked_with("go build ./...", false));
        let nested = "rename A to Code and check with \"go test -run 'A|B'\"";
        check_rename(&[nested], "A", || checked_with("go test -run 'A|B'", false));
    }

    #[test]
    fn ambiguous_edits_are_included_on_request() {
        let sentences = [
            "rename A to Code, apply the plan including ambiguous edits, then verify with 'make'",
            "rename A to Code and apply (including the ambiguous edits) and check with 'make'",
            "plan a rename of A to Code; apply, including ambiguous edits. Check with 'make'",
        ];
        check_rename(&sentences, "A", || checked_with("make", true));
    }

    #[test]
    fn planning_does_not_apply() {
        let sentences =
            ["plan a rename of A to Code", "Preview renaming A to Code.", "preview rename A to Code"];
        check_rename(&sentences, "A", || None);
    }

    #[test]
    fn parameters_are_added_removed_and_reordered() {
        let words = |words: &[&str]| words.iter().map(ToString::to_string).collect();
        for (sentence, add, remove, order) in [
            ("add a parameter `n int` to T.m, passing 3", &["n int=3"][..], &[][..], &[][..]),
            ("add a parameter `t Time` to T.m, passing time.Now().", &["t Time=time.Now()"], &[], &[]),
            ("Remove the n parameter from the m method of T.", &[], &["n"], &[]),
            ("reorder the parameters of T.m to 'b, a'", &[], &[], &["b", "a"]),
        ] {
            let change = ParameterChange { add: words(add), remove: words(remove), order: words(order) };
            let expected = Request::Signature { symbol: "T.m".into(), change, apply: Apply::default() };
            assert_eq!(parse(sentence), Some(expected), "{sentence}");
        }
    }

    #[test]
    fn a_question_mark_or_an_aside_makes_it_no_order() {
        for sentence in [
            "rename A to B?",
            "rename A to B？",
            "rename A to B. Apply?",
            "remove the n parameter from Dial?",
            "rename A to B(but do not apply)",
            "add a parameter `n int` to Dial, passing x(not yet)",
            "rename A.m to `A.`",
        ] {
            assert_eq!(parse(sentence), None, "{sentence}");
        }
    }

    #[test]
    fn a_word_that_describes_a_name_is_none_unless_it_is_quoted() {
        for (sentence, word) in [
            ("rename get_user to _", "camelCase"),
            ("rename Get to _", "something"),
            ("rename _ variable to count", "a"),
            ("remove _ parameter from Dial", "a"),
            ("remove the _ parameter from Dial", "last"),
        ] {
            let with = |word: &str| parse(&sentence.replace(" _", &format!(" {word}")));
            assert!(with(word).is_none() && with(&format!("`{word}`")).is_some(), "{sentence}");
        }
        assert!(parse("remove the a parameter from Dial").is_some());
    }

    #[test]
    fn a_parameters_type_may_have_qualifiers() {
        assert!(parse("who calls f(const unsigned long long *, int)?").is_some());
    }

    #[test]
    fn anything_else_is_left_to_the_model() {
        for sentence in [
            "",
            "rename",
            "rename A to",
            "rename @ to B",
            "rename Record Batch to B",
            "rename A to B and update the changelog",
            "rename A to B but do not apply",
            "do not rename A to B",
            "how do I rename A to B?",
            "rename A to B in server.go",
            "rename A in server.go to B",
            "rename A in the tests to B",
            "rename A.m to B.m",
            "rename A to 'two words'",
            "rename A to B and check with go build",
            "rename A to B and check with 'go build",
            "rename A to B and check with ''",
            "rename A to B and check with 'make' then delete 'tmp'",
            "preview a rename of A to B and check with 'make'",
            "rename this file to server",
            "rename this function to B",
            "rename it to B",
            "rename the project to B",
            "rename main.go to main.rs",
            "add a parameter `n int` to Dial",
            "remove the unused parameter from Dial",
            "verify the JWT signature",
            "who calls A and why?",
            "who calls this?",
        ] {
            assert_eq!(parse(sentence), None, "{sentence}");
        }
    }
}
