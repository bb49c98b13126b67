//! Macros. None is expanded into text: its body was lowered once, and is evaluated with the arguments of
//! one invocation at a time.

use std::cell::Cell;
use std::rc::Rc;

use purlin_graph::facts::{Context, Kind, Meaning, Modifiers, OccurrenceFact, ScopeKind};
use purlin_graph::*;

use super::includes::Among;
use super::members::merged;
use super::names::Sought;
use super::reading::directives::Definition;
use super::reading::tokens::{Brackets, Lexed, Token};
use super::rules::Query;
use super::typing::{call_of, declared_by};
use super::vocabulary::*;

/// Expressions that one expansion may evaluate, with those nested in it.
const MAX_STEPS: usize = 2000;
const MAX_DEPTH: usize = 24;
/// Past these, a name in a macro's body is left unknown.
const MAX_EXPANSIONS: usize = 4000;
const MAX_INVOKING_FILES: usize = 64;

pub type Expanding<'f, 'g> = Option<&'f Frame<'f, 'g>>;

/// One invocation of a macro, which may stand in the body of another.
pub struct Frame<'f, 'g> {
    pub definition: Declaration<'g>,
    site: Occurrence<'g>,
    outer: Expanding<'f, 'g>,
    steps: Cell<usize>,
}

impl<'f, 'g> Frame<'f, 'g> {
    fn new(definition: Declaration<'g>, site: Occurrence<'g>, outer: Expanding<'f, 'g>) -> Self {
        Self { definition, site, outer, steps: Cell::new(0) }
    }

    fn chain(&self) -> impl Iterator<Item = &Frame<'f, 'g>> {
        std::iter::successors(Some(self), |it| it.outer)
    }

    /// The invocation that began it all.
    pub fn outermost(&self) -> Occurrence<'g> {
        self.chain().last().map_or(self.site, |it| it.site)
    }

    pub fn take_step(&self) -> bool {
        let steps = self.chain().last().map_or(&self.steps, |it| &it.steps);
        steps.replace(steps.get() + 1) < MAX_STEPS
    }

    fn argument(&self, parameter: Declaration<'g>) -> Option<Expression<'g>> {
        let (call, index) =
            (call_of(self.site)?, self.definition.parameters().position(|it| it == parameter)?);
        let arguments = call.arguments().get(index..)?;
        let last = if parameter.has(Modifiers::VARIADIC) { arguments.last() } else { arguments.first() };
        last.map(|it| call.at(it.value))
    }
}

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

/// The parameter of the macro around a token that it spells.
pub fn parameter_spelled(name: Occurrence<'_>) -> Option<Declaration<'_>> {
    macro_around(name)?.parameters().find(|it| it.name == name.name)
}

impl<'g> Query<'_, 'g> {
    pub fn macros_named(self, name: &str, from: &'g SourceFile, places: &[Among]) -> Vec<Declaration<'g>> {
        let among = |among: &Among| {
            let mut found: Vec<_> = self
                .rules
                .declared(from, name, *among)
                .iter()
                .copied()
                .filter(|it| it.kind == Kind::Macro)
                .collect();
            if found.iter().any(|it| !it.file.is_stub()) {
                found.retain(|it| !it.file.is_stub());
            }
            Some(found).filter(|it| !it.is_empty())
        };
        places.iter().find_map(among).unwrap_or_default()
    }

    /// The type of what a macro stands for at one site.
    pub fn expand(
        self,
        definition: Declaration<'g>,
        site: Occurrence<'g>,
        outer: Expanding<'_, 'g>,
    ) -> Type<'g> {
        let frame = Frame::new(definition, site, outer);
        let is_endless =
            frame.chain().skip(1).any(|it| it.definition == definition) || frame.chain().count() > MAX_DEPTH;
        match definition.value().filter(|_| !is_endless).map(|body| self.type_of(body, Some(&frame))) {
            None | Some(Type::Unknown(Cause::Uninferred | Cause::UnsupportedSyntax)) => {
                Type::Unknown(Cause::Macro)
            }
            Some(found) => found,
        }
    }

    pub fn type_of_argument(self, frame: &Frame<'_, 'g>, parameter: Declaration<'g>) -> Type<'g> {
        frame.argument(parameter).map_or(Type::Unknown(Cause::Macro), |it| self.type_of(it, frame.outer))
    }

    /// A member, whose name may be a parameter of the macro around it or a macro itself.
    pub fn member_in_expansion(
        self,
        object: &Type<'g>,
        name: Occurrence<'g>,
        expanding: Expanding<'_, 'g>,
    ) -> Binding<'g> {
        let (mut spelled, mut frame) = (name, expanding);
        while let Some(parameter) = parameter_spelled(spelled) {
            let Some((given, outer)) =
                frame.and_then(|it| Some((it.argument(parameter)?.occurrence()?, it.outer)))
            else {
                return Binding::Unknown(Cause::Macro);
            };
            (spelled, frame) = (given, outer);
        }
        let file = expanding.map_or(name.file, |it| it.outermost().file);
        match self.member_of(object, Sought { name: spelled.name(), file, ..name.into() }) {
            Binding::Unknown(cause @ (Cause::NoSuchMember | Cause::Macro)) => {
                let macros = self.macros_named(spelled.name(), file, &[Among::Included]);
                Binding::to(
                    macros.into_iter().filter(|it| !it.has(flag::FUNCTION_LIKE) || call_of(name).is_some()),
                )
                .unwrap_or(Binding::Unknown(cause))
            }
            found => found,
        }
    }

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
                Some(merged(macros.iter().map(|it| self.as_member(*it, callee, index, expanding))))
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
                    if follows_type && !(after == ";" && looks_like_macro(before)) =>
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

    /// What a name in a macro's body means in all of the project's expansions.
    pub fn in_every_expansion(self, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let (mut found, mut allowance) = (Vec::new(), MAX_EXPANSIONS);
        self.explore(name, macro_around(name)?, &mut Vec::new(), &mut found, &mut allowance)?;
        let first = found.first()?.declarations().collect::<Vec<_>>();
        let agree = found.iter().all(|it| it.declarations().eq(first.iter().copied()));
        match merged(found) {
            Binding::Declarations(all) if !agree => Some(Binding::Candidates(all)),
            binding => Some(binding),
        }
    }

    /// `chain` holds the invocations from the name's macro outward. It grows only while that is needed.
    fn explore(
        self,
        name: Occurrence<'g>,
        outermost: Declaration<'g>,
        chain: &mut Vec<(Declaration<'g>, Occurrence<'g>)>,
        found: &mut Vec<Binding<'g>>,
        allowance: &mut usize,
    ) -> Option<()> {
        for &site in self.invocations(outermost)?.iter() {
            *allowance = allowance.checked_sub(1)?;
            chain.push((outermost, site));
            match (self.in_chain(name, chain, None), macro_around(site)) {
                (Binding::Unknown(_), Some(outer)) if chain.iter().any(|it| it.0 == outer) => {}
                (Binding::Unknown(_), Some(outer)) if chain.len() < MAX_DEPTH => {
                    self.explore(name, outer, chain, found, allowance)?
                }
                (Binding::Unknown(_), _) => return None,
                (binding, _) => found.extend((!found.contains(&binding)).then_some(binding)),
            }
            chain.pop();
        }
        Some(())
    }

    fn in_chain(
        self,
        name: Occurrence<'g>,
        chain: &[(Declaration<'g>, Occurrence<'g>)],
        outer: Expanding<'_, 'g>,
    ) -> Binding<'g> {
        match chain.split_last() {
            Some((&(definition, site), inner)) => {
                self.in_chain(name, inner, Some(&Frame::new(definition, site, outer)))
            }
            None => self.resolve(name, outer),
        }
    }

    /// `None` if they are too many.
    fn invocations(self, definition: Declaration<'g>) -> Option<Rc<[Occurrence<'g>]>> {
        self.rules.invocations.get(definition, || {
            let name = definition.name();
            let files = self.rules.project_files().iter().copied().filter(|it| it.spells(name));
            let files: Vec<_> = files.take(MAX_INVOKING_FILES + 1).collect();
            (files.len() <= MAX_INVOKING_FILES).then_some(())?;
            let is_invocation = |it: &Occurrence<'g>| {
                it.name == name
                    && it.namespaces != space::MACROS
                    && declared_by(*it).is_none()
                    && (!definition.has(flag::FUNCTION_LIKE) || call_of(*it).is_some())
                    && self
                        .macros_named(name, it.file, &[Among::Included, Among::Project])
                        .contains(&definition)
            };
            let all =
                Sources::lower_where(files, |_| true).into_iter().flat_map(SourceFile::all::<OccurrenceFact>);
            Some(all.filter(is_invocation).collect())
        })
    }
}
