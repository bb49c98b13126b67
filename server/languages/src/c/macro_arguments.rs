//! Names that are given to a macro. What its body does with the parameter says what the name is: a value,
//! a member, a tag, something to declare, or only letters.

use super::includes::Among;
use super::macros::{Expanding, Frame, MAX_DEPTH, parameter_spelled};
use super::members::merged;
use super::names::Sought;
use super::reading::brackets::Brackets;
use super::reading::directives::Definition;
use super::reading::tokens::{Lexed, Token};
use super::rules::Query;
use super::vocabulary::*;
use crate::generic_names::call_of;
use purlin_graph::facts::{Context, Kind, Meaning, OccurrenceFact, ScopeKind};
use purlin_graph::*;

/// What a macro does with one of its arguments.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    is_plain: bool,
    is_tag: bool,
    is_member: bool,
    is_declared: bool,
    is_pasted: bool,
}

impl std::ops::BitOrAssign for Uses {
    fn bitor_assign(&mut self, other: Self) {
        self.is_plain |= other.is_plain;
        self.is_tag |= other.is_tag;
        self.is_member |= other.is_member;
        self.is_declared |= other.is_declared;
        self.is_pasted |= other.is_pasted;
    }
}

/// The call that a name is an argument of, or starts an argument of as `name(...)`, and the position.
fn argument_place(name: Occurrence<'_>) -> Option<(Expression<'_>, usize)> {
    match call_of(name).or(name.expression())?.context {
        Context::Argument { call, index } if name.meaning == Meaning::Lexical => {
            Some((name.at(call), index as usize))
        }
        _ => None,
    }
}

/// Whether a name is an argument, of which a macro may make anything.
pub fn is_argument(name: Occurrence<'_>) -> bool {
    argument_place(name).is_some()
}

fn callee_of(call: Expression<'_>) -> Option<Occurrence<'_>> {
    let facts::Shape::Call { callee, .. } = call.shape else { return None };
    call.at(callee).occurrence().filter(|it| it.meaning == Meaning::Lexical)
}

impl<'g> Query<'_, 'g> {
    /// What a name means that is given to a macro, unless that is what it would mean anywhere else.
    pub fn as_macro_argument(
        self,
        name: Occurrence<'g>,
        expanding: Expanding<'_, 'g>,
        look_up: &dyn Fn(Sought<'g, 'g>) -> Binding<'g>,
    ) -> Option<Binding<'g>> {
        let (call, index) = argument_place(name).filter(|_| parameter_spelled(name).is_none())?;
        let callee = callee_of(call)?;
        // Reading the installed headers for every `memcpy(a, b, n)` would not be worth it.
        let may_be_installed =
            looks_like_macro(callee.name()) || matches!(look_up(name.into()), Binding::Unknown(_));
        let macros = self.macros_named(
            callee.name(),
            name.file,
            if may_be_installed { &Among::ALL } else { &[Among::Included] },
        );
        let mut uses = Uses::default();
        macros.iter().for_each(|it| uses |= self.uses(*it, index));
        let only = |is_fit: &dyn Fn(Declaration<'g>) -> bool| {
            Some(look_up(name.into()))
                .filter(|it| it.declaration().is_some_and(is_fit))
                .or(Some(Binding::Unknown(Cause::Macro)))
        };
        let is_type = |it: Declaration<'g>| names_type(it) || matches!(it.kind, Kind::Module | Kind::Macro);
        let scope = name.scope();
        let is_in_class = scope.kind == ScopeKind::Members
            && call.context == Context::None
            && scope.owner().is_some_and(is_class);
        let is_head =
            name.owner().is_some_and(|it| it.has(flag::AFTER_MACRO)) && scope.kind != ScopeKind::Local;
        match uses {
            Uses { is_declared: true, .. } => Some(Binding::Unknown(Cause::Macro)),
            Uses { is_member: true, .. } => {
                let meanings = macros.iter().map(|it| self.as_member(*it, callee, index, expanding));
                let known: Vec<_> = meanings.filter(|it| !matches!(it, Binding::Unknown(_))).collect();
                Some(if known.is_empty() { Binding::Unknown(Cause::Macro) } else { merged(known) })
            }
            Uses { is_tag: true, .. } => Some(look_up(Sought { spaces: space::TAGS, ..name.into() })),
            Uses { is_plain: true, is_pasted: true, .. } => only(&is_type),
            // It only becomes a string, or a part of some other name.
            Uses { is_plain: false, .. } if !macros.is_empty() && call_of(name).is_none() => {
                Some(Binding::Foreign)
            }
            Uses { is_plain: false, .. } if !macros.is_empty() => Some(Binding::Unknown(Cause::Macro)),
            _ if is_in_class => only(&|it| is_type(it) || self.is_member(it)),
            _ if is_head && macros.is_empty() => Some(Binding::Unknown(Cause::Macro)),
            _ => None,
        }
    }

    /// The member that an argument names, in a macro such as `container_of(pointer, type, member)`.
    fn as_member(
        self,
        definition: Declaration<'g>,
        site: Occurrence<'g>,
        index: usize,
        outer: Expanding<'_, 'g>,
    ) -> Binding<'g> {
        let frame = Frame::new(definition, site, outer);
        let Some(parameter) =
            definition.parameters().nth(index).filter(|_| frame.chain().count() <= MAX_DEPTH)
        else {
            return Binding::Unknown(Cause::Macro);
        };
        let spellings = definition
            .file
            .all::<OccurrenceFact>()
            .filter(|it| it.name == parameter.name && definition.extent.contains(it.span));
        let meaning = |name: Occurrence<'g>| match (name.meaning, argument_place(name)) {
            (Meaning::Member(_), _) => Some(self.resolve(name, Some(&frame))),
            (_, Some((call, index))) if frame.take_step() => {
                let callee = callee_of(call)?;
                let macros =
                    self.macros_named(callee.name(), frame.outermost().file, &Among::ALL).into_iter();
                Some(merged(
                    macros
                        .filter(|it| self.uses(*it, index).is_member)
                        .map(|it| self.as_member(it, callee, index, Some(&frame))),
                ))
            }
            _ => None,
        };
        let found = spellings.filter_map(meaning).find(|it| !matches!(it, Binding::Unknown(_)));
        found.unwrap_or(Binding::Unknown(Cause::Macro))
    }

    fn uses(self, definition: Declaration<'g>, index: usize) -> Uses {
        self.binder.remember(
            &self.rules.uses,
            (definition, index),
            |_| Uses::default(),
            || {
                let mut lexed = Lexed::from(definition.file.text(), definition.extent.range());
                lexed.mark_keywords(!is_plain_c(definition.file));
                let written = lexed.directives.first().and_then(|it| it.definition());
                written
                    .and_then(|it| self.uses_in(&it, index, definition.file))
                    .unwrap_or(Uses { is_plain: true, ..Uses::default() })
            },
        )
    }

    /// `None` if the argument is not used at all, as in the builds where an assertion is empty.
    fn uses_in(self, definition: &Definition<'_, '_>, index: usize, from: &'g SourceFile) -> Option<Uses> {
        let last = definition.parameters.as_ref()?.len().checked_sub(1)?;
        let (parameter, at) =
            (if definition.is_variadic { index.min(last) } else { index }, Brackets::new(definition.body));
        let spellings: Vec<_> =
            (0..at.tokens.len()).filter(|it| definition.parameter(at.text(*it)) == Some(parameter)).collect();
        let mut uses = Uses::default();
        for &word in &spellings {
            let (before, after) = (at.before(word), at.text(word + 1));
            let follows_type = at.is(word.wrapping_sub(1), |it| it.is_word() || it.is_type_keyword())
                || (matches!(before, "*" | "&") && at.is(word.wrapping_sub(2), Token::is_type_keyword));
            match (before, after) {
                ("#", _) => {}
                ("##", _) if at.before(word - 1) == "," => uses.is_plain = true,
                ("##", _) if matches!(at.text(word.wrapping_sub(3)), "." | "->") => uses.is_declared = true,
                ("##", _) | (_, "##") => uses.is_pasted = true,
                ("." | "->" | "::", _) => uses.is_member = true,
                ("struct" | "class" | "union" | "enum" | "namespace", "{" | ":") => uses.is_declared = true,
                ("struct" | "union" | "enum", _) => uses.is_tag = true,
                (_, "(" | "=" | "[" | ";" | "," | ")" | "")
                    if follows_type && (matches!(after, "(" | "=" | "[") || !looks_like_macro(before)) =>
                {
                    uses.is_declared = true
                }
                _ => {
                    uses |= self
                        .forwarded(&at, word, index - parameter, from)
                        .unwrap_or(Uses { is_plain: true, ..Uses::default() })
                }
            }
        }
        (!spellings.is_empty()).then_some(uses)
    }

    /// What another macro does with a word that is all of one of its arguments.
    fn forwarded(
        self,
        at: &Brackets<'_, '_>,
        word: usize,
        further: usize,
        from: &'g SourceFile,
    ) -> Option<Uses> {
        (matches!(at.before(word), "(" | ",") && matches!(at.text(word + 1), ")" | ",")).then_some(())?;
        let open = (1..word).rev().find(|it| at.text(*it) == "(" && at.after(*it) > word)?;
        let index = at.split(at.inside(open), false).iter().position(|it| *it == (word..word + 1))?;
        if matches!(at.before(open), "offsetof" | "__builtin_offsetof") && index == 1 {
            return Some(Uses { is_member: true, ..Uses::default() });
        }
        let places: &[_] = if looks_like_macro(at.before(open)) { &Among::ALL } else { &[Among::Included] };
        let macros =
            at.is(open - 1, Token::is_word).then(|| self.macros_named(at.before(open), from, places))?;
        let mut uses = Uses::default();
        macros.iter().for_each(|it| uses |= self.uses(*it, index + further));
        (!macros.is_empty()).then_some(uses)
    }
}
