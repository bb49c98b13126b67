//! Macros. None is expanded into text: its body was lowered once, and is evaluated with the arguments of
//! one invocation at a time.

use std::cell::Cell;
use std::rc::Rc;

use purlin_graph::facts::{Kind, Modifiers, OccurrenceFact};
use purlin_graph::*;

use super::includes::Among;
use super::members::merged;
use super::names::Sought;
use super::rules::Query;
use super::vocabulary::*;
use crate::generic_names::call_of;

/// Expressions that one expansion may evaluate, with those nested in it.
const MAX_STEPS: usize = 2000;
pub const MAX_DEPTH: usize = 24;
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
    pub fn new(definition: Declaration<'g>, site: Occurrence<'g>, outer: Expanding<'f, 'g>) -> Self {
        Self { definition, site, outer, steps: Cell::new(0) }
    }

    pub fn chain(&self) -> impl Iterator<Item = &Frame<'f, 'g>> {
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
                    && it.declared().is_none()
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
