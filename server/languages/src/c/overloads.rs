//! Which of a name's functions a call means. A candidate is dropped only when it cannot take the
//! arguments, or another is sure to take them better.

use purlin_graph::facts::{Kind, Meaning, Modifiers, Name};
use purlin_graph::*;

use super::conversions::{Rank, Value};
use super::homes::Home;
use super::includes::Among;
use super::macros::Expanding;
use super::rules::Query;
use super::templates::as_parameter;
use super::types::*;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::{call_of, with_type_arguments};

/// The declarations of one function.
type Overload<'g> = Vec<Instance<'g>>;

struct Candidate<'g> {
    overload: Overload<'g>,
    /// For the object and then each argument: the parameter's type, and how well it fits.
    ranks: Vec<(Type<'g>, Option<Rank>)>,
}

pub fn takes(function: Declaration<'_>, count: usize) -> bool {
    let is_open = function.parameters().any(|it| it.has(Modifiers::VARIADIC));
    function.parameters().filter(|it| it.is_mandatory()).count() <= count
        && (is_open || count <= function.parameters.len())
}

/// `None` if a pack or a macro's `...` stands for any number.
pub fn argument_count(call: Expression<'_>) -> Option<usize> {
    let text = |it: &facts::Argument| &call.file.text()[call.at(it.value).span.range()];
    let is_pack = |it| text(it).ends_with("...") || text(it).ends_with("__VA_ARGS__");
    (!call.arguments().iter().any(is_pack)).then_some(call.arguments().len())
}

impl<'g> Query<'_, 'g> {
    pub fn choose(
        self,
        name: Occurrence<'g>,
        found: Binding<'g>,
        object: Option<&Type<'g>>,
        expanding: Expanding<'_, 'g>,
    ) -> Binding<'g> {
        let call = match (call_of(name), &found) {
            _ if is_plain_c(name.file) => return found,
            (Some(call), _) => call,
            (None, Binding::Declarations(all)) if all.iter().all(|it| it.declaration.kind.is_callable()) => {
                let is_one = all[1..].iter().all(|it| self.same_signature(&all[0], it) == Fit::Yes);
                return if is_one { found } else { Binding::Candidates(all.clone()) };
            }
            (None, _) => return found,
        };
        let mut functions = found.instances().to_vec();
        let is_free = |it: &Instance<'g>| it.declaration.kind == Kind::Function && !it.declaration.is_local();
        if name.meaning == Meaning::Lexical && functions.iter().all(is_free) {
            functions.extend(self.by_arguments(name, call, &functions, expanding));
        }
        if functions.is_empty() || !functions.iter().all(|it| it.declaration.kind.is_callable()) {
            return found;
        }
        // Outside templates and macros, a call sees only the functions that were declared before it.
        let is_late = |it: &Instance<'g>| {
            is_free(it) && it.declaration.file == name.file && it.declaration.span().start > name.span.start
        };
        let waits = name.owner().is_some_and(|it| {
            it.lineage().any(|it| it.kind == Kind::Macro || it.kind.is_type() || !it.generics.is_empty())
        });
        if !waits && !functions.iter().all(is_late) {
            functions.retain(|it| !is_late(it));
        }
        let object = object.filter(|_| name.namespaces.contains(space::OF_OBJECT)).cloned();
        let object =
            object.or_else(|| self.class_around(expanding.map_or(name, |it| it.outermost()).owner()?));
        let is_instantiated = with_type_arguments(name) != name.expression();
        if is_instantiated && functions.iter().any(|it| !it.declaration.generics.is_empty()) {
            functions.retain(|it| !it.declaration.generics.is_empty());
        }
        match (self.best(functions, call, object.as_ref(), expanding), found) {
            (Binding::Declarations(chosen), Binding::Candidates(_)) => Binding::Candidates(chosen),
            (chosen, _) => chosen,
        }
    }

    /// The constructor that a class's name stands for in a call, if it declares one that fits.
    pub fn constructor(self, name: Occurrence<'g>, class: &Binding<'g>) -> Option<Binding<'g>> {
        class.declaration().filter(|it| is_class(*it) && it.name == name.name)?;
        let (call, made) = (call_of(name)?, self.binder.denoted(with_type_arguments(name)?));
        let Type::Named(made) = plain(&made) else { return None };
        let (definitions, true) = self.specialised(self.completed(made, name.file), name.file) else {
            return None;
        };
        let made = definitions.first()?;
        let declared = made.declaration.members_named(name.name()).filter(|it| it.kind == Kind::Constructor);
        let fitting: Vec<_> = declared
            .filter(|it| argument_count(call).is_none_or(|count| takes(*it, count)))
            .map(|it| made.part(it))
            .collect();
        let copied = call
            .arguments()
            .first()
            .filter(|_| call.arguments().len() == 1)
            .map(|it| self.binder.type_of(call.at(it.value)));
        let is_copy = copied.is_some_and(|it| plain(&it).declaration() == Some(made.declaration));
        (!fitting.is_empty() && !is_copy).then(|| self.best(fitting, call, None, None))
    }

    /// The functions that argument-dependent lookup adds.
    fn by_arguments(
        self,
        name: Occurrence<'g>,
        call: Expression<'g>,
        known: &[Instance<'g>],
        expanding: Expanding<'_, 'g>,
    ) -> Vec<Instance<'g>> {
        let file = expanding.map_or(name.file, |it| it.outermost().file);
        let is_further = |it: &Declaration<'g>| {
            it.kind == Kind::Function
                && it.namespaces.contains(space::ORDINARY)
                && !known.iter().any(|known| known.declaration == *it)
        };
        let further: Vec<_> = self
            .rules
            .declared(file, name.name(), Among::Included)
            .iter()
            .copied()
            .filter(is_further)
            .collect();
        if further.is_empty() {
            return Vec::new();
        }
        let namespaces = std::cell::RefCell::new(Vec::<Name>::new());
        for argument in call.arguments() {
            self.type_of(call.at(argument.value), expanding).any(&|part| {
                if let Type::Named(class) = part {
                    let classes = [class.clone()].into_iter().chain(self.ancestry(class).bases);
                    namespaces
                        .borrow_mut()
                        .extend(classes.map(|it| self.namespace_of(it.declaration.scope())));
                }
                false
            });
        }
        let is_associated = |it: &Declaration<'g>| matches!(self.home(*it), Home::Namespace(path) if namespaces.borrow().contains(&path));
        further.into_iter().filter(is_associated).map(Into::into).collect()
    }

    fn best(
        self,
        functions: Vec<Instance<'g>>,
        call: Expression<'g>,
        object: Option<&Type<'g>>,
        expanding: Expanding<'_, 'g>,
    ) -> Binding<'g> {
        let mut overloads: Vec<Overload<'g>> = Vec::new();
        for function in functions {
            let is_same = |other: &Instance<'g>| self.same_signature(other, &function) == Fit::Yes;
            match overloads.iter_mut().find(|it| is_same(&it[0])) {
                // A method hides the one of its base that a using-declaration brought in.
                Some(overload)
                    if overload[0].declaration.kind == Kind::Method
                        && overload[0].declaration.owner() != function.declaration.owner() =>
                {
                    if function
                        .declaration
                        .owner()
                        .zip(overload[0].declaration.owner())
                        .is_some_and(|(own, other)| self.derives(own, other))
                    {
                        *overload = vec![function];
                    }
                }
                Some(overload) => overload.push(function),
                None => overloads.push(vec![function]),
            }
        }
        let count = argument_count(call);
        let fits = |overload: &Overload<'g>| {
            count.is_none_or(|count| overload.iter().any(|it| takes(it.declaration, count)))
        };
        if overloads.iter().any(fits) {
            overloads.retain(fits);
        }
        if overloads.len() > 1 && count.is_some() {
            let values: Vec<_> =
                call.arguments().iter().map(|it| self.value(call.at(it.value), expanding)).collect();
            let mut candidates: Vec<_> =
                overloads.iter().map(|it| self.candidate(it, call, object, &values, expanding)).collect();
            candidates.retain(|it| it.ranks.iter().all(|it| it.1 != Some(Rank::No)));
            let unbeaten =
                candidates.iter().filter(|it| !candidates.iter().any(|other| self.beats(other, it)));
            let unbeaten: Vec<_> = unbeaten.map(|it| it.overload.clone()).collect();
            if !unbeaten.is_empty() {
                overloads = unbeaten;
            }
        }
        if overloads.len() == 1 {
            Binding::Declarations(overloads.concat())
        } else {
            Binding::Candidates(overloads.concat())
        }
    }

    fn candidate(
        self,
        overload: &Overload<'g>,
        call: Expression<'g>,
        object: Option<&Type<'g>>,
        values: &[Value<'g>],
        expanding: Expanding<'_, 'g>,
    ) -> Candidate<'g> {
        let function = self.with_explicit_arguments(call, &overload[0], expanding);
        let (declaration, free) = (function.declaration, self.open_generics(&function));
        let takes_object = declaration.kind == Kind::Method && !declaration.has(Modifiers::STATIC);
        let of_object = match (object.filter(|_| takes_object).map(is_const), declaration.has(flag::CONST)) {
            _ if declaration.has(flag::RVALUE) => None,
            (Some(true), false) => Some(Rank::No),
            (Some(false), true) => Some(Rank::Exact(0)),
            _ => Some(Rank::Exact(1)),
        };
        let parameters: Vec<_> = declaration.parameters().collect();
        let rank = |(index, value): (usize, &Value<'g>)| match parameters
            .get(index)
            .or(parameters.last())
            .filter(|it| it.annotation.is_some())
        {
            Some(parameter) => {
                let written =
                    self.reduced(self.binder.type_of_instance(&function.part(*parameter)), call.file);
                let rank = self.rank(&written, value, &free);
                (written, rank)
            }
            None => (built_in("void"), Some(Rank::Ellipsis)),
        };
        let ranks = [(Type::UNINFERRED, of_object)].into_iter().chain(values.iter().enumerate().map(rank));
        Candidate { overload: overload.clone(), ranks: ranks.collect() }
    }

    fn beats(self, one: &Candidate<'g>, other: &Candidate<'g>) -> bool {
        let (ours, theirs) = (one.overload[0].declaration, other.overload[0].declaration);
        if ours == theirs || ours.has(flag::CONSTRAINED) {
            return false;
        }
        let mut is_better = false;
        for (index, ((own_type, own), (other_type, rank))) in one.ranks.iter().zip(&other.ranks).enumerate() {
            match (own, rank) {
                (Some(own), Some(rank)) if own >= rank => is_better |= own > rank,
                (None, None) if index > 0 && self.same_type(own_type, other_type) == Fit::Yes => {}
                // Whatever the other makes of this argument, it cannot do better.
                (Some(Rank::Exact(_)), None) if ours.generics.is_empty() && index > 0 => is_better = true,
                _ => return false,
            }
        }
        let detail = |candidate: &Candidate<'g>| {
            let is_bare = |it: &Type<'g>| matches!(plain(it), Type::Parameter(_));
            let has_pack =
                candidate.overload[0].declaration.parameters().any(|it| it.has(Modifiers::VARIADIC));
            (
                candidate.overload[0].declaration.generics.is_empty(),
                candidate.ranks.iter().filter(|it| !is_bare(&it.0)).count(),
                !has_pack,
            )
        };
        is_better || detail(one) > detail(other)
    }

    /// Whether two functions take the same parameters, and so are one or override each other.
    pub fn same_signature(self, one: &Instance<'g>, other: &Instance<'g>) -> Fit {
        let (ours, theirs) = (one.declaration, other.declaration);
        if is_plain_c(ours.file) || is_plain_c(theirs.file) {
            return Fit::Yes;
        }
        let form = |it: Declaration<'g>| {
            (it.parameters.len(), it.modifiers & (flag::CONST | flag::RVALUE), it.generics.len())
        };
        if form(ours) != form(theirs) {
            return Fit::No;
        }
        let written = |it: Declaration<'g>| {
            let text = it.file.text()[it.extent.range()].split('=').next().unwrap_or_default();
            let name = word_offsets(text, it.name()).last().map_or(0..0, |at| at..at + it.name.len());
            [&text[..name.start], &text[name.end..]].concat().split_whitespace().collect::<String>()
        };
        let are_siblings = ours.scope() == theirs.scope()
            && is_definition(ours) == is_definition(theirs)
            && (is_definition(ours) || ours.kind != Kind::Function);
        let fit = |(own, theirs): (Declaration<'g>, Declaration<'g>)| {
            let of = |function: &Instance<'g>, it: Declaration<'g>| {
                as_parameter(&self.reduced(self.binder.type_of_instance(&function.part(it)), it.file))
            };
            match self.same_type(&of(one, own), &of(other, theirs)) {
                Fit::Maybe if written(own) == written(theirs) => Fit::Yes,
                // Our stubs tell fewer types apart than the library does.
                Fit::Yes if are_siblings && written(own) != written(theirs) => Fit::Maybe,
                fit => fit,
            }
        };
        let fit = Fit::all(ours.parameters().zip(theirs.parameters()).map(fit));
        // Templates can differ in their constraints alone.
        let are_alternatives =
            ours.has(flag::CONSTRAINED) && ours != theirs && is_definition(ours) && is_definition(theirs);
        if are_alternatives { fit.min(Fit::Maybe) } else { fit }
    }

    pub fn derives(self, class: Declaration<'g>, base: Declaration<'g>) -> bool {
        self.ancestry(&class.into()).bases.iter().any(|it| it.declaration == base)
    }
}
