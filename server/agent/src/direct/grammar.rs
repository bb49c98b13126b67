//! The sentences that the harness carries out with no model. docs/agent.md gives them in prose.
//!
//! A sentence is understood whole or not at all: one word left over may be "not".

use super::cursor::Cursor;
use crate::wording::{is_file_name, is_pronoun};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Callers { symbol: String },
    Rename { symbol: String, new_name: String, apply: Option<Apply> },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Apply {
    pub include_ambiguous: bool,
    /// The command that verifies the result.
    pub check: Option<String>,
}

/// Words that say what sort of thing a name is. They help the reader; the graph finds the symbol by name.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "type alias", "type parameter", "enum variant", "enum member", "struct field", "struct type",
    "interface method", "interface type", "member function", "local variable", "static method",
    "alias", "attribute", "class", "const", "constant", "enum", "field", "fn", "func", "function",
    "interface", "macro", "member", "method", "module", "namespace", "package", "parameter", "property",
    "record", "struct", "symbol", "trait", "type", "union", "var", "variable", "variant",
];

pub(crate) fn parse(task: &str) -> Option<Request> {
    let mut cursor = Cursor::new(task);
    if cursor.take(&["please"]) {
        cursor.skip_punctuation();
    }
    let request = cursor.attempt(callers).or_else(|| cursor.attempt(rename))?;
    cursor.skip_punctuation();
    cursor.take(&["please"]);
    cursor.skip_punctuation();
    cursor.is_at_end().then_some(request)
}

fn callers(cursor: &mut Cursor) -> Option<Request> {
    if !cursor.take(&["who calls", "what calls"]) {
        cursor.take(&["find", "list", "show me", "show"]);
        cursor.take(&["all"]);
        cursor.take(&["the"]);
        cursor.expect(&["callers of"])?;
    }
    Some(Request::Callers { symbol: symbol(cursor)? })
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
    let new_name = unqualified(name(cursor)?, &symbol)?.to_owned();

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
    symbol.strip_prefix(owner).is_some_and(|old| !old.contains(is_separator)).then_some(member)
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

/// `Type.member`, or the same in words: "the member method of the Type interface".
fn symbol(cursor: &mut Cursor) -> Option<String> {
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
        let name = name(ahead)?;
        ahead.expect(KINDS).map(|()| name)
    };
    let kind_then_name = |ahead: &mut Cursor<'a>| {
        ahead.expect(KINDS)?;
        name(ahead)
    };
    let plain = |ahead: &mut Cursor<'a>| {
        let name = name(ahead)?;
        // "the project" and "the tests" are English; "the ResponseWriter" is a name.
        (!has_article || !name.chars().all(char::is_lowercase)).then_some(name)
    };
    // Where both words could be kinds, the name is the capitalised one ("the type Record"), else the first.
    let mut ahead = *cursor;
    let opens_with_capital = ahead.bare_name().is_some_and(|first| first.starts_with(char::is_uppercase));
    cursor
        .attempt(|ahead| kind_then_name(ahead).filter(|name| !opens_with_capital && !KINDS.contains(name)))
        .or_else(|| cursor.attempt(name_then_kind))
        .or_else(|| cursor.attempt(plain))
}

fn name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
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
    fn questions_about_callers() {
        for sentence in ["who calls T.m?", "Who calls the m method of T", "list all the callers of `T.m`."] {
            assert_eq!(parse(sentence), Some(Request::Callers { symbol: "T.m".into() }), "{sentence}");
        }
    }

    #[test]
    fn anything_else_is_left_to_the_model() {
        for sentence in [
            "",
            "rename",
            "rename A to",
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
            "verify the JWT signature",
            "who calls A and why?",
            "who calls this?",
        ] {
            assert_eq!(parse(sentence), None, "{sentence}");
        }
    }
}
