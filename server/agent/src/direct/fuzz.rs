//! Seeded fuzzing of the grammar: sentences made from requests, the same spoiled, and noise.

use purlin_workspace::ParameterChange;

use super::grammar::{Apply, Request, parse};
use super::questions::Question;
use crate::fuzzing::{Random, for_each_case};

const QUOTES: [(&str, &str); 6] =
    [("`", "`"), ("'", "'"), ("\"", "\""), ("“", "”"), ("«", "»"), ("```", "```")];
const JOINTS: [&str; 7] = [" and", ", then", ";", ". Then,", " —", ", and then please", "\n-"];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "rename ", " to ", "the ", " of ", " method", "type ", " and ", "apply", "plan ", "check with ", "remove ", "parameter ",
    " from ", "who calls ", "A", "b.c", "::", "#", "@", "(", ")", "()", "(*", "'", "`", "“", "”", "?", ".", ",", " ", "/", "é",
];

/// A sentence, as the pieces between which a word may be slipped in.
struct Sentence<'a> {
    random: &'a mut Random,
    pieces: Vec<String>,
}

impl Sentence<'_> {
    fn say(&mut self, choices: &[&str]) {
        for word in self.random.pick(choices).split_terminator(' ') {
            self.pieces.push(format!(" {}", self.random.retyped(word)).replacen(' ', self.random.space(), 1));
        }
    }

    fn join(&mut self) {
        self.pieces.push(self.random.pick(&JOINTS).to_owned());
    }

    fn quote(&mut self, text: &str) -> String {
        let (open, close) = self.random.pick(&QUOTES);
        self.pieces.push(format!(" {open}{text}{close}"));
        text.to_owned()
    }

    fn spell(&mut self, name: String) -> String {
        if self.random.chance() {
            return self.quote(&name);
        }
        self.pieces.push(format!(" {name}"));
        name
    }

    fn name(&mut self) -> String {
        let name = self.random.name();
        self.spell(name)
    }

    fn symbol(&mut self) -> String {
        let (owner, member) = (self.random.name(), self.random.name());
        match self.random.below(5) {
            0 => self.spell(member),
            1 => {
                let separator = self.random.pick(&[".", "::", "#"]);
                self.spell(format!("{owner}{separator}{member}"))
            }
            2 => self.spell(format!("{owner}.{member}(int, String)")),
            3 => self.spell(format!("src/{owner}.go:12:6")),
            _ => {
                self.say(&["the"]);
                self.spell(member.clone());
                self.say(&["method", "field", "enum variant"]);
                self.say(&["of", "on the", "in"]);
                self.pieces.push(self.random.pick(&[" struct", " class"]).to_owned());
                format!("{}.{member}", self.spell(owner))
            }
        }
    }

    fn check(&mut self) -> Option<String> {
        self.random.chance().then(|| {
            self.join();
            self.say(&["check with", "verify it using", "check the build by running"]);
            let command =
                self.random.pick(&["make", "go test ./...", "a && b | c; d", "grep -c 'x?' ü", "do not"]);
            self.quote(&command.replace('\'', ""))
        })
    }

    fn rename(&mut self, is_applied: bool) -> Request {
        self.say(if is_applied {
            &["rename", "please rename"]
        } else {
            &["plan a rename of", "preview renaming"]
        });
        let symbol = self.symbol();
        self.say(&["to", "->"]);
        let new_name = self.name();
        let apply = is_applied.then(|| {
            if self.random.chance() {
                self.join();
                self.say(&["apply", "apply the plan", "apply it"]);
            }
            let include_ambiguous = self.random.chance();
            self.say(&[if include_ambiguous { "including ambiguous edits" } else { "" }]);
            Apply { include_ambiguous, check: self.check() }
        });
        Request::Rename { symbol, new_name, apply }
    }

    fn signature(&mut self) -> Request {
        let mut change = ParameterChange::default();
        let symbol = if self.random.chance() {
            self.say(&["add a parameter", "add the parameter"]);
            self.quote("n int");
            self.say(&["to"]);
            let symbol = self.symbol();
            self.say(&["passing", "and pass"]);
            change.add.push(format!("n int={}", self.name()));
            symbol
        } else {
            self.say(&["remove the", "drop"]);
            change.remove.push(self.name());
            self.say(&["parameter from", "parameter of"]);
            self.symbol()
        };
        Request::Signature { symbol, change, apply: Apply { check: self.check(), include_ambiguous: false } }
    }

    fn change(&mut self) -> Request {
        if self.random.below(3) == 0 { self.signature() } else { self.rename(true) }
    }

    fn question(&mut self) -> Request {
        Request::Question(if self.random.chance() {
            self.say(&["who calls", "list all the callers of"]);
            Question::Callers { symbol: self.symbol() }
        } else {
            self.say(&["what breaks if i change", "show the impact of"]);
            Question::Impact { subject: self.symbol() }
        })
    }
}

fn changes_code(sentence: &str) -> bool {
    match parse(sentence) {
        // What is in parentheses after a symbol is an overload's parameters, and the graph has no such overload.
        Some(Request::Signature { symbol, .. }) => !symbol.ends_with("(but do not apply)"),
        request => matches!(request, Some(Request::Rename { apply: Some(_), .. })),
    }
}

#[test]
fn a_sentence_gives_the_request_that_it_was_made_from() {
    for_each_case(3000, |random| {
        let mut sentence = Sentence { random, pieces: Vec::new() };
        let (request, endings) = match sentence.random.below(4) {
            0 => (sentence.question(), ["", "?", ", please?"]),
            1 => (sentence.rename(false), ["", ".", "?"]),
            _ => (sentence.change(), ["", ".\r\n", ", please!"]),
        };
        let text = sentence.pieces.concat() + sentence.random.pick(&endings);
        assert_eq!(parse(&text), Some(request), "{text:?}");
    });
}

#[test]
fn a_question_a_negation_or_more_work_never_changes_code() {
    let before =
        ["do not", "don't", "never", "how do I", "should I", "can you", "fix the bug and", "if it is safe,"];
    let within = [" not", " never", " don't", " unless", " maybe", " no"];
    #[rustfmt::skip]
    let after = [
        "?", " ?", "?!", ", please?", "？", " and update the docs", ", but not yet", " (dry run)", "(but do not apply)",
        " or not", " --dry-run", ". Then commit", " in the tests", " and check with 'make'; then push", "/or not",
    ];
    for_each_case(3000, |random| {
        let mut sentence = Sentence { random, pieces: Vec::new() };
        sentence.change();
        let Sentence { random, mut pieces } = sentence;
        match random.below(3) {
            0 => pieces.insert(0, random.pick(&before).to_owned()),
            1 => pieces.insert(random.below(pieces.len() + 1), format!("{} ", random.pick(&within))),
            _ => pieces.push(random.pick(&after).to_owned()),
        }
        assert!(!changes_code(&pieces.concat()), "{:?}", pieces.concat());
    });
}

#[test]
fn whatever_is_understood_in_noise_has_only_words_of_the_sentence() {
    for_each_case(10_000, |random| {
        let [a, b, c] = [(); 3].map(|()| random.noise(PIECES, 3));
        let text = match random.below(3) {
            0 => format!("{a}rename {b} to {c}"),
            1 => format!("rename {a}A{b} to B{c}"),
            _ => a + &b + &c,
        };
        if let Some(Request::Rename { symbol, new_name, apply }) = parse(&text) {
            assert!(!symbol.is_empty() && symbol.split('.').all(|part| text.contains(part)), "{text:?}");
            assert!(text.contains(&new_name) && !new_name.is_empty(), "{text:?}");
            assert!(!new_name.contains(|it: char| it.is_whitespace() || "(?".contains(it)), "{text:?}");
            assert!(apply.is_none() || !text.trim_end().ends_with('?'), "{text:?}");
        }
    });
}

/// At this length, a pass over the rest for each piece would take hours.
#[test]
fn a_run_of_any_one_piece_is_read_in_linear_time() {
    for (opening, piece) in ["rename ", "rename A to B "]
        .into_iter()
        .flat_map(|it| ["and ", ".", "#", "(", "'", " ", "@"].map(|piece| (it, piece)))
    {
        let text = format!("{opening}{} or not", piece.repeat(200_000 / piece.len()));
        assert_eq!(parse(&text), None, "{opening}{piece}");
    }
}
