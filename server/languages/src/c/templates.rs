//! Templates: putting arguments in, deducing them, and choosing a specialisation.
//!
//! Nothing is instantiated. What depends on a parameter stays unknown, but for a member type, which is
//! kept as a projection until the parameter is known.

use purlin_graph::facts::{Form, Kind, Modifiers};
use purlin_graph::*;

use super::includes::Among;
use super::names::Sought;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;
use crate::fit::Fit;

/// Projections that one type may lead through.
const MAX_REDUCTIONS: usize = 16;

impl<'g> Query<'_, 'g> {
    /// The arguments for a template's parameters, with the defaults of those left out.
    pub fn with_arguments(self, mut instance: Instance<'g>, given: Vec<Type<'g>>) -> Instance<'g> {
        let (mut given, is_function) = (given.into_iter(), instance.declaration.kind.is_callable());
        for generic in instance.declaration.generics() {
            let default =
                || generic.value().map(|it| self.binder.denoted(it).substitute(&instance.arguments));
            let argument = match generic.has(Modifiers::VARIADIC) {
                true => Type::compound(Form::Tuple, given.by_ref()),
                false if is_function => match given.next() {
                    Some(argument) => argument,
                    None => break,
                },
                false => given.next().or_else(default).unwrap_or(Type::UNINFERRED),
            };
            instance.arguments.set(generic, argument);
        }
        instance
    }

    /// Works out the member type that stands at the top of a type, if its class is known by now.
    pub fn reduced(self, of: Type<'g>, from: &'g SourceFile) -> Type<'g> {
        self.reduced_within(of, from, MAX_REDUCTIONS)
    }

    fn reduced_within(self, of: Type<'g>, from: &'g SourceFile, allowance: usize) -> Type<'g> {
        let Some(allowance) = allowance.checked_sub(1) else { return Type::Unknown(Cause::TooComplex) };
        let again = |it: &Type<'g>| self.reduced_within(it.clone(), from, allowance);
        match &of {
            Type::Meta(denoted) if of.any(&|it| it.parts(form::PROJECTION).is_some()) => {
                again(denoted).meta()
            }
            Type::Compound(form @ (form::CONST | form::REFERENCE | form::RVALUE), parts)
                if parts.len() == 1 =>
            {
                wrapped(*form, again(&parts[0]))
            }
            Type::Compound(form::PROJECTION, parts) => {
                let [class, Type::Constant(name)] = &parts[..] else { return of };
                let class = again(class);
                if matches!(plain(&class), Type::Parameter(_) | Type::Compound(form::PROJECTION, _)) {
                    return of;
                }
                let sought =
                    Sought { name, spaces: space::ORDINARY | space::TAGS, file: from, offset: u32::MAX };
                again(&self.type_of_binding(&self.member_of(&class, sought), None).denoted())
            }
            _ => of,
        }
    }

    /// Whether `pattern` can be `actual`, with something put in for each of `free`.
    pub fn unify(
        self,
        pattern: &Type<'g>,
        actual: &Type<'g>,
        free: &[Declaration<'g>],
        found: &mut Arguments<'g>,
    ) -> Fit {
        let all = |ours: &[Type<'g>], theirs: &[Type<'g>], found: &mut Arguments<'g>| {
            let fits = ours.iter().zip(theirs).map(|(ours, theirs)| self.unify(ours, theirs, free, found));
            let is_open = ours
                .iter()
                .chain(theirs)
                .any(|it| matches!(it, Type::Parameter(it) if it.has(Modifiers::VARIADIC)));
            Fit::all(fits).min(if is_open { Fit::Yes } else { (ours.len() == theirs.len()).into() })
        };
        match (pattern, actual) {
            (Type::Parameter(generic), _) if free.contains(generic) => {
                if found.get(*generic).is_none_or(Type::is_unknown) {
                    found.set(*generic, actual.clone());
                }
                Fit::Yes
            }
            // Those of a declaration and of its definition are alike if they stand in the same place.
            (Type::Parameter(ours), Type::Parameter(theirs)) => {
                let place = |it: &Declaration<'g>| {
                    it.owner().and_then(|owner| owner.generics().position(|other| other == *it))
                };
                let is_alike =
                    ours.name == theirs.name || (place(ours).is_some() && place(ours) == place(theirs));
                if is_alike { Fit::Yes } else { Fit::Maybe }
            }
            (Type::Foreign(ours, patterns), Type::Foreign(theirs, parts)) if ours == theirs => {
                all(patterns, parts, found)
            }
            (
                Type::Compound(ours @ (Form::Union | form::PROJECTION), patterns),
                Type::Compound(theirs, parts),
            ) if ours == theirs => all(patterns, parts, found).max(Fit::Maybe),
            (Type::Compound(form::CONST, patterns), Type::Compound(form::CONST, parts)) => {
                all(patterns, parts, found)
            }
            (Type::Compound(ours, patterns), Type::Compound(theirs, parts)) if ours == theirs => {
                all(patterns, parts, found)
            }
            (Type::Foreign(..), Type::Named(own)) | (Type::Named(own), Type::Foreign(..))
                if own.declaration.file.is_in_project() =>
            {
                Fit::No
            }
            _ if [pattern, actual].iter().any(|it| is_opaque(it) && plain(it) == *it) => Fit::Maybe,
            (Type::Named(ours), Type::Named(theirs))
                if self.is_same_entity(ours.declaration, theirs.declaration) =>
            {
                let arguments = |it: &Instance<'g>| it.type_arguments().collect::<Vec<_>>();
                all(&arguments(ours), &arguments(theirs), found)
            }
            (Type::Function(ours), Type::Function(theirs)) => {
                let parts = |it: &Signature<'g>| {
                    let parameters = self.binder.parameter_types(it);
                    [self.binder.result(&it.function)]
                        .into_iter()
                        .chain(parameters.iter().map(as_parameter))
                        .collect::<Vec<_>>()
                };
                all(&parts(ours), &parts(theirs), found)
            }
            (Type::Constant(ours), Type::Constant(theirs)) => (ours == theirs).into(),
            _ => Fit::No,
        }
    }

    /// The definitions that may hold the members of a class template's instance, and whether that is sure.
    pub fn specialised(self, instance: Instance<'g>, from: &'g SourceFile) -> (Vec<Instance<'g>>, bool) {
        let primary = instance.declaration;
        if primary.has(flag::SPECIALISED) || primary.generics().all(|it| instance.arguments.get(it).is_none())
        {
            return (vec![instance], true);
        }
        let given = instance
            .type_arguments()
            .flat_map(|it| it.parts(Form::Tuple).map_or(vec![it.clone()], <[_]>::to_vec));
        let given = Type::compound(Form::Tuple, given.map(|it| self.reduced(it, from)));
        let namesakes =
            [from, primary.file].map(|it| self.rules.declared(it, primary.name(), Among::Included));
        let (mut fitting, mut seen) = (Vec::new(), Vec::new());
        for &special in namesakes.iter().flat_map(|it| it.iter()) {
            if !special.has(flag::SPECIALISED)
                || !is_definition(special)
                || seen.contains(&special)
                || self.identity(special) != self.identity(primary)
            {
                continue;
            }
            seen.push(special);
            let written = special.attributes.iter().skip(usize::from(special.attached_to.is_some()));
            let pattern = self.with_arguments(
                primary.into(),
                written.map(|it| self.template_argument(special.at(*it), None)).collect(),
            );
            let pattern = pattern
                .type_arguments()
                .flat_map(|it| it.parts(Form::Tuple).map_or(vec![it.clone()], <[_]>::to_vec));
            let mut arguments = instance.arguments.clone();
            let fit = self.unify(
                &Type::compound(Form::Tuple, pattern),
                &given,
                &special.generics().collect::<Vec<_>>(),
                &mut arguments,
            );
            fitting.extend((fit != Fit::No).then_some((Instance { declaration: special, arguments }, fit)));
        }
        let is_sure = fitting.len() <= 1 && fitting.iter().all(|it| it.1 == Fit::Yes);
        let keeps_primary = fitting.iter().all(|it| it.1 != Fit::Yes);
        (fitting.into_iter().map(|it| it.0).chain(keeps_primary.then_some(instance)).collect(), is_sure)
    }

    /// Deduces from one argument of a call.
    pub fn deduce(
        self,
        pattern: &Type<'g>,
        argument: &Type<'g>,
        free: &[Declaration<'g>],
        found: &mut Arguments<'g>,
    ) -> Fit {
        let is_reference = unreferenced(pattern) != pattern;
        let argument = match plain(pattern) {
            Type::Parameter(_) if is_reference && !is_const(pattern) => unreferenced(argument).clone(),
            _ if is_reference => plain(argument).clone(),
            _ => decayed(argument),
        };
        // A pointer may gain a `const`, and a class may be seen as its base.
        let (pattern, argument) = match (pointee(pattern), pointee(&argument)) {
            (Some(pattern), Some(argument)) if is_const(pattern) => (plain(pattern), plain(argument)),
            (Some(pattern), Some(argument)) => (pattern, argument),
            _ => (plain(pattern), &argument),
        };
        let direct = self.unify(pattern, argument, free, found);
        let (Fit::No, Type::Named(_), Type::Named(class)) = (direct, pattern, plain(argument)) else {
            return direct;
        };
        let ancestry = self.ancestry(class);
        let bases =
            ancestry.bases.iter().map(|it| self.unify(pattern, &Type::Named(it.clone()), free, found));
        bases.max().unwrap_or(Fit::No).max(if ancestry.unseen.is_some() { Fit::Maybe } else { Fit::No })
    }

    /// The generics of a function that its explicit arguments leave open.
    pub fn open_generics(self, function: &Instance<'g>) -> Vec<Declaration<'g>> {
        let is_open = |it: &Declaration<'g>| {
            it.kind == Kind::TypeParameter
                && (function.arguments.get(*it).is_none() || it.has(Modifiers::VARIADIC))
        };
        function.declaration.generics().filter(is_open).collect()
    }
}

/// What counts of a parameter's type: no `const` at the top, and a pointer for an array.
pub fn as_parameter<'g>(written: &Type<'g>) -> Type<'g> {
    if unreferenced(written) == written { decayed(written) } else { written.clone() }
}
