//! Uses that no token shows: names that a macro pastes together,
//! that the language or a library calls, and that stand in files which the graph does not read.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Span};
use purlin_graph::*;
use rustc_hash::FxHashSet;

use super::homes::Home;
use super::includes::PASTES;
use super::reading::brackets::Brackets;
use super::reading::directives::{Definition, Directive, definitions_in};
use super::reading::tokens::{Lexed, Token};
use super::rules::Query;
use super::vocabulary::*;

/// Members that `for`, `co_await` and the standard library's templates use by name.
const PROTOCOL: &str = "begin end cbegin cend rbegin rend lock unlock try_lock lock_shared unlock_shared swap \
    push_back push_front allocate deallocate rebind value_type difference_type iterator_category pointer reference \
    is_transparent result_type promise_type await_ready await_suspend await_resume get_return_object \
    initial_suspend final_suspend return_void return_value yield_value unhandled_exception";

/// Functions that they find in the namespace of an argument.
const FOUND_BY_ARGUMENTS: &str = "begin end swap make_error_code make_error_condition hash_value PrintTo";

/// Files that a build includes, assembles, generates C from, or gives to the linker.
const UNREAD: &str = "inc def in y yy l ll s S asm m mm cu cuh i map sym exp ld lds rc cppm ixx";

/// Macros that one search for a pasted name may pass through.
const MAX_PASTING_MACROS: usize = 200;

/// A part of a name that is pasted together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece<'g> {
    Text(&'g str),
    Argument(usize),
}

/// Whether some arguments would make the pieces spell `name`.
fn may_spell(pieces: &[Piece<'_>], name: &str) -> bool {
    let mut texts = pieces.split(|it| matches!(it, Piece::Argument(_))).map(|run| {
        run.iter().map(|it| if let Piece::Text(text) = it { text } else { "" }).collect::<String>()
    });
    let (Some(rest), last) = (texts.next().and_then(|it| name.strip_prefix(&it)), texts.next_back()) else {
        return false;
    };
    let Some(last) = last else { return rest.is_empty() };
    let middle = rest.strip_suffix(&last);
    middle.and_then(|middle| texts.try_fold(middle, |rest, text| Some(rest.split_once(&text)?.1))).is_some()
}

fn pieces<'g>(tokens: &[Token<'g>], around: Option<&Definition<'_, 'g>>) -> Vec<Piece<'g>> {
    let piece = |it: &Token<'g>| {
        around.and_then(|around| around.parameter(it.text)).map_or(Piece::Text(it.text), Piece::Argument)
    };
    tokens.iter().filter(|it| it.text != "##").map(piece).collect()
}

impl<'g> Query<'_, 'g> {
    pub fn definitions(self, file: &'g SourceFile) -> Rc<[Directive<'g>]> {
        self.rules.definitions.get(file, || definitions_in(file.text()).into())
    }

    pub fn unseen_uses(self, members: &[Declaration<'g>]) -> Vec<Gap> {
        let Some(&first) = members.first() else { return Vec::new() };
        let name = first.name();
        let mut gaps = Vec::new();
        for &member in members.iter().filter(|it| {
            first.kind != Kind::Struct && first.kind != Kind::Class || it.kind != Kind::Constructor
        }) {
            let reason = self.unseen_user(member);
            gaps.extend(reason.and_then(|it| member.file.gap(GapKind::UnseenUse, Some(member.span()), it)));
        }
        gaps.truncate(1);
        if !first.is_local() {
            gaps.extend(self.pastings(name));
            let snapshot = self.rules.sources.snapshot();
            let is_unread = |extension| UNREAD.split_whitespace().any(|it| it == extension);
            for path in snapshot
                .paths()
                .iter()
                .filter(|it| it.file_name().rsplit_once('.').is_some_and(|it| is_unread(it.1)))
            {
                let line = snapshot
                    .read(path)
                    .ok()
                    .and_then(|it| Some(it.line_at(word_offsets(it.text(), name).next()?)));
                let message = format!("this file spells `{name}`, and the graph does not read its kind");
                gaps.extend(line.map(|_| Gap {
                    kind: GapKind::UnseenUse,
                    path: path.clone(),
                    line,
                    message,
                }));
            }
        }
        gaps
    }

    fn unseen_user(self, member: Declaration<'g>) -> Option<String> {
        let (name, home) = (member.name(), self.home(member));
        let is_made_by_macro =
            member.lineage().skip(1).any(|it| it.kind == Kind::Macro && it.members.is_none())
                && member.kind != Kind::Parameter
                && (member.kind != Kind::Variable
                    || member.scope().parent().and_then(Scope::parent).is_some_and(|it| it.parent.is_none()));
        match home {
            _ if member.has(flag::PROVISIONAL) => Some(format!(
                "`{name}` stands in a macro or in code that does not parse, so its uses cannot be told"
            )),
            _ if is_made_by_macro => {
                Some(format!("a macro declares `{name}`, and the code around its expansions may use it"))
            }
            _ if member.kind == Kind::Constructor => {
                Some("a constructor also runs where its class is not named".to_owned())
            }
            _ if is_operator(member) => {
                Some(format!("`{name}` is used by its symbol, and those uses are not followed"))
            }
            _ if self.is_called_by_protocol(member) && !member.is_local() => {
                Some(format!("C++ or a library may use `{name}` by that name"))
            }
            Home::Namespace(_)
                if ["alias", "ifunc", "weakref"]
                    .iter()
                    .any(|it| member.file.text().contains(&format!("{it}(\"{name}\")"))) =>
            {
                Some(format!("an attribute names `{name}` in a string"))
            }
            Home::Class(class)
                if member.kind == Kind::Method
                    && self.overridden(member).is_empty()
                    && !member.has(facts::Modifiers::STATIC) =>
            {
                self.ancestry(&class.into()).unseen?;
                Some(format!("this class inherits from one that cannot be read, which may declare `{name}`"))
            }
            _ => None,
        }
    }

    /// The invocations of macros in which `##` makes this name.
    fn pastings(self, name: &'g str) -> Vec<Gap> {
        let mut pending: Vec<(&'g str, Vec<Piece<'g>>)> = Vec::new();
        let mut gaps = Vec::new();
        let mut report = |file: &SourceFile, span: Span, by: &str| {
            gaps.extend(file.gap(
                GapKind::UnseenUse,
                Some(span),
                format!("`{by}` pastes `{name}` together here"),
            ));
        };
        for &file in self.rules.project_files().iter().filter(|it| self.rules.notes(it).contains(&PASTES)) {
            for definition in self.definitions(file).iter().filter_map(|it| it.definition()) {
                let runs = definition
                    .body
                    .chunk_by(|a, b| a.text == "##" || b.text == "##")
                    .filter(|it| it.len() > 1);
                for made in runs.map(|it| pieces(it, Some(&definition))).filter(|it| may_spell(it, name)) {
                    pending.push((definition.name.text, made));
                }
            }
        }
        let mut seen = FxHashSet::default();
        while let Some((by, made)) = pending.pop().filter(|_| seen.len() < MAX_PASTING_MACROS) {
            if !seen.insert((by, made.clone())) {
                continue;
            }
            for &file in self.rules.project_files().iter().filter(|it| it.spells(by)) {
                let directives = self.definitions(file);
                let definitions: Vec<_> = directives.iter().filter_map(|it| it.definition()).collect();
                let is_in_code = |at: &usize| !directives.iter().any(|it| it.span.range().contains(at));
                let calls: Vec<_> = word_offsets(file.text(), by)
                    .filter(is_in_code)
                    .map(|at| call_at(file.text(), at))
                    .collect();
                for (tokens, around) in definitions
                    .iter()
                    .map(|it| (it.body, Some(it)))
                    .chain(calls.iter().map(|it| (&it[..], None)))
                {
                    for (site, made) in
                        invocations(tokens, by, &made, around).into_iter().filter(|it| may_spell(&it.1, name))
                    {
                        let is_one_word = made.len() == 1;
                        match around.filter(|_| made.iter().any(|it| matches!(it, Piece::Argument(_)))) {
                            _ if is_one_word => {}
                            Some(around) => pending.push((around.name.text, made)),
                            None => report(file, site, by),
                        }
                    }
                }
            }
        }
        gaps
    }

    /// Whether C++ or its library may use a function or a member by this name.
    pub fn is_called_by_protocol(self, member: Declaration<'g>) -> bool {
        let is_written = |phrase: &str| self.rules.project_files().iter().any(|it| it.spells(phrase));
        match member.name() {
            _ if is_plain_c(member.file) || member.kind == Kind::Field => false,
            "get" => is_written("tuple_size"),
            name @ ("size" | "empty" | "data") => {
                self.is_member(member) && is_written(&format!("std::{name}"))
            }
            name => if self.is_member(member) { PROTOCOL } else { FOUND_BY_ARGUMENTS }
                .split_whitespace()
                .any(|it| it == name),
        }
    }

    /// Whether a macro such as `LIB_BEGIN_NAMESPACE` opens a namespace of this name. What is declared
    /// after it seems to lie outside that namespace.
    pub fn is_opened_by_macro(self, name: &str, from: &'g SourceFile) -> bool {
        self.rules.opened.get((from, name.into()), || {
            let opens = |tokens: &[Token<'g>]| {
                tokens.windows(3).any(|it| [it[0].text, it[1].text, it[2].text] == ["namespace", name, "{"])
                    && tokens.last().is_some_and(|it| it.text != "}")
            };
            let closure = self.rules.closure(from, false);
            let mut files = closure.files.iter().filter(|it| it.spells(name) && it.spells("namespace"));
            name != "std" && files.any(|it| self.definitions(it).iter().any(|it| opens(&it.tokens)))
        })
    }
}

/// Each call of a macro among some tokens, with its arguments put into the pieces.
fn invocations<'g>(
    tokens: &[Token<'g>],
    name: &str,
    made: &[Piece<'g>],
    around: Option<&Definition<'_, 'g>>,
) -> Vec<(Span, Vec<Piece<'g>>)> {
    if !tokens.iter().any(|it| it.text == name) {
        return Vec::new();
    }
    let at = Brackets::new(tokens);
    let with_arguments = |index: usize| {
        let arguments = at.split(at.inside(index + 1), false);
        let given = |piece: &Piece<'g>| match piece {
            Piece::Argument(position) => {
                arguments.get(*position).map_or(Vec::new(), |it| pieces(&tokens[it.clone()], around))
            }
            text => vec![*text],
        };
        (tokens[index].span(), made.iter().flat_map(given).collect())
    };
    (0..tokens.len()).filter(|it| at.text(*it) == name && at.opens(it + 1, "(")).map(with_arguments).collect()
}

/// The tokens from a macro's name to the end of its arguments.
fn call_at(text: &str, start: usize) -> Vec<Token<'_>> {
    const LONGEST: usize = 2000;
    let mut depth = 0;
    let length = text[start..].bytes().take(LONGEST).position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth <= 0
    });
    Lexed::from(text, start..length.map_or(start, |it| start + it + 1)).code
}
