//! Which traits a type has, and what its associated types are.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Name};
use purlin_graph::*;

use super::inference::{Inference, predicates};
use super::rules::Resolver;
use super::standard;
use super::types::*;
use super::vocabulary::{flag, form};

/// Dereferences that are tried for one receiver.
const MAX_STEPS: usize = 12;
/// Bounds that one type may gather through supertraits. Only a ring of traits has more.
const MAX_BOUNDS: usize = 64;

/// One way in which a type has a trait.
#[derive(Clone)]
pub struct Proof<'g> {
    /// The type and the trait, with whatever holes this way fills.
    pub subject: Type<'g>,
    pub bound: Instance<'g>,
    /// `None` when it is a bound, derived or assumed.
    pub block: Option<Instance<'g>>,
}

impl<'g> Resolver<'_, 'g> {
    /// What a generic, a `dyn`, an `impl` or an associated type is declared to be, supertraits included.
    pub fn bounds(self, subject: &Type<'g>) -> Rc<[Type<'g>]> {
        if !matches!(subject, Type::Parameter(_) | Type::Compound(form::BOUNDED | form::ASSOCIATED, _)) {
            return Rc::from([]);
        }
        self.binder.remember(
            &self.bound_lists,
            subject.clone(),
            |_| Rc::from([]),
            || self.elaborated(subject, self.direct_bounds(subject)).into(),
        )
    }

    fn direct_bounds(self, subject: &Type<'g>) -> Vec<Type<'g>> {
        let mut root = subject;
        while let Some([base, _]) = root.parts(form::ASSOCIATED) {
            root = base;
        }
        let (mut bounds, name): (Vec<_>, _) = match subject {
            Type::Compound(form::ASSOCIATED, parts) => {
                let Type::Named(associated) = &parts[1] else { return Vec::new() };
                let declared = associated
                    .declaration
                    .supertypes()
                    .map(|it| self.denoted(it).substitute(&associated.arguments));
                (declared.collect(), associated.declaration.name())
            }
            Type::Parameter(parameter) => {
                let owner = parameter.owner().filter(|owner| owner.receiver == Some(parameter.id));
                (owner.map(super::references::own_type).into_iter().collect(), parameter.name())
            }
            _ => return subject.parts(form::BOUNDED).unwrap_or_default().to_vec(),
        };
        // A method's `where` clause may bound the generics of its block. Here it holds in the whole block.
        if let Type::Parameter(parameter) = root
            && let Some(owner) = parameter.owner()
        {
            let members = owner.members().filter(|it| it.kind == Kind::Method && !it.file.is_stub());
            for (bounded, written) in [owner].into_iter().chain(members).flat_map(predicates) {
                if bounded.occurrence().is_some_and(|it| it.name == name)
                    && self.can_be_bounded(bounded, subject)
                {
                    bounds.extend(written.into_iter().map(|it| self.denoted(it)));
                }
            }
        }
        bounds
    }

    fn can_be_bounded(self, written: Expression<'g>, subject: &Type<'g>) -> bool {
        match (self.denoted(written).parts(form::ASSOCIATED), subject.parts(form::ASSOCIATED)) {
            (Some([ours, _]), Some([theirs, _])) => ours == theirs,
            _ => self.denoted(written) == *subject,
        }
    }

    pub fn elaborated(self, subject: &Type<'g>, direct: Vec<Type<'g>>) -> Vec<Type<'g>> {
        let mut bounds: Vec<_> = direct.iter().flat_map(variants).cloned().collect();
        let mut next = 0;
        while next < bounds.len().min(MAX_BOUNDS) {
            if let Type::Named(instance) = &mut bounds[next] {
                let of = instance.declaration;
                of.receiver().into_iter().for_each(|own| instance.arguments.set(own, subject.clone()));
                let instance = instance.clone();
                let on_self =
                    predicates(of).filter(|(it, _)| it.occurrence().is_some_and(|it| it.name == "Self"));
                for written in of.supertypes().chain(on_self.flat_map(|(_, bounds)| bounds)) {
                    bounds.push(self.denoted(written).substitute(&instance.arguments));
                }
            }
            next += 1;
        }
        bounds
    }

    pub fn proofs(self, subject: &Type<'g>, wanted: &Instance<'g>) -> Rc<[Proof<'g>]> {
        let generics =
            wanted.declaration.generics().filter_map(|it| Some((it, wanted.arguments.get(it)?.clone())));
        let wanted = Instance { declaration: wanted.declaration, arguments: generics.collect() };
        if is_too_deep(subject) || wanted.arguments.iter().any(|(_, it)| is_too_deep(it)) {
            return Rc::from([]);
        }
        let key = (subject.clone(), wanted.clone());
        self.binder.remember(&self.proof_lists, key, |_| Rc::from([]), || self.prove(subject, &wanted).into())
    }

    fn prove(self, subject: &Type<'g>, wanted: &Instance<'g>) -> Vec<Proof<'g>> {
        let given =
            |bound: &Instance<'g>| Proof { subject: subject.clone(), bound: bound.clone(), block: None };
        let of = wanted.declaration;
        if subject.is_unknown() || is_macro_argument(subject) {
            return vec![given(wanted)];
        }
        if let Some(variants) = subject.parts(form::VARIANTS) {
            return variants
                .iter()
                .map(|it| self.proofs(it, wanted))
                .find(|it| !it.is_empty())
                .map_or_else(Vec::new, |it| it.to_vec());
        }
        let target = Type::Named(wanted.clone());
        let bounds = self.bounds(subject);
        let mut proofs: Vec<Proof<'g>> = Vec::new();
        for bound in bounds.iter().filter(|it| it.declaration() == Some(of) && self.can_be_same(&target, it))
        {
            if let Type::Named(bound) = bound
                && !proofs
                    .iter()
                    .any(|it| self.can_be_same(&Type::Named(it.bound.clone()), &Type::Named(bound.clone())))
            {
                proofs.push(given(bound));
            }
        }
        if proofs.is_empty() && !standard::is_plain(subject) {
            proofs.extend(
                self.trait_blocks(subject, wanted)
                    .into_iter()
                    .filter_map(|it| self.through_block(it, subject, &target)),
            );
        }
        let is_assumed = || match subject {
            Type::Named(instance) if instance.declaration.file.is_stub() => {
                of.has(flag::COMMON) && !instance.declaration.has(flag::BARE)
            }
            Type::Named(instance) => {
                self.derives(instance.declaration, &of.name)
                    || is_marker(of)
                    || (standard::is_named(of, "Display")
                        && self.derives(instance.declaration, &Name::new("Error")))
            }
            Type::Foreign(..) => {
                of.file.is_stub() && of.name != "Deref"
                    || !of.file.is_in_project() && !standard::is_left_out(subject) && !of.file.is_stub()
            }
            Type::Parameter(_) | Type::Compound(form::BOUNDED | form::ASSOCIATED, _) => is_marker(of),
            _ => of.has(flag::COMMON),
        };
        if proofs.is_empty() && is_assumed() {
            proofs.push(given(wanted));
        }
        proofs
    }

    fn through_block(
        self,
        block: Declaration<'g>,
        subject: &Type<'g>,
        wanted: &Type<'g>,
    ) -> Option<Proof<'g>> {
        let (own, implemented) = (self.self_type(block), self.implemented(block)?);
        // A block in a macro's body may be for anything, which proves nothing.
        if peeled(&own).is_unknown() {
            return None;
        }
        let mut inference = Inference::new(self, block.generics());
        if !(inference.accepts(&own, subject)
            && inference.accepts(&implemented, wanted)
            && inference.constrain(block, true))
        {
            return None;
        }
        let Type::Named(bound) = variants(&inference.resolve(&implemented)).first()?.clone() else {
            return None;
        };
        let subject = filled(subject, &inference.resolve(&own));
        Some(Proof {
            subject,
            bound,
            block: Some(Instance { declaration: block, arguments: inference.found }),
        })
    }

    /// What an associated type, with its trait's arguments, is for `subject`.
    pub fn associated(self, subject: &Type<'g>, associated: &Instance<'g>) -> Type<'g> {
        let declaration = associated.declaration;
        let Some(owner) = declaration.owner() else { return Type::UNINFERRED };
        match subject {
            Type::Unknown(_) => return subject.clone(),
            Type::Compound(form::VARIANTS, _) => {
                return each_variant(subject, |it| self.associated(it, associated));
            }
            Type::Foreign(..) if standard::is_standard(subject) && owner.file.is_stub() => {
                return standard::plain();
            }
            _ => {}
        }
        let rigid = || {
            let arguments =
                owner.generics().filter_map(|it| Some((it, associated.arguments.get(it)?.clone())));
            let arguments = arguments.chain(owner.receiver().map(|own| (own, subject.clone()))).collect();
            Type::compound(
                form::ASSOCIATED,
                [subject.clone(), Type::Named(Instance { declaration, arguments })],
            )
        };
        let bounds = self.bounds(subject);
        let bound_to = bounds.iter().find_map(|bound| match bound {
            Type::Named(bound) => bound.arguments.get(declaration),
            _ => None,
        });
        if let Some(bound_to) = bound_to {
            let key = (subject.clone(), associated.clone());
            return self.binder.remember(
                &self.projections,
                key,
                |_| Type::UNINFERRED,
                || self.normalized(bound_to),
            );
        }
        let by_proof = |proof: &Proof<'g>| {
            let Some(block) = &proof.block else {
                return if bounds.is_empty() && !is_macro_argument(subject) {
                    Type::Unknown(subject.cause())
                } else {
                    rigid()
                };
            };
            let Some(defined) =
                block.declaration.members_named(declaration.name()).find(|it| it.kind == Kind::TypeAlias)
            else {
                return Type::UNINFERRED;
            };
            let mut arguments = block.arguments.clone();
            for (ours, theirs) in defined.generics().zip(declaration.generics()) {
                arguments.set(ours, associated.arguments.get(theirs).cloned().unwrap_or(Type::UNINFERRED));
            }
            let written = defined.annotation().map_or(Type::UNINFERRED, |it| self.denoted(it));
            self.binder.remember(
                &self.projections,
                (subject.clone(), Instance { declaration: defined, arguments: arguments.clone() }),
                Type::Unknown,
                || self.normalized(&written.substitute(&arguments)),
            )
        };
        let mut answers =
            self.proofs(subject, &associated.part(owner)).iter().map(by_proof).collect::<Vec<_>>();
        answers.dedup();
        match &answers[..] {
            [only] => only.clone(),
            // Its bounds are still being read, or only what is put in for it later will have the trait.
            [] if matches!(subject, Type::Parameter(_) | Type::Compound(form::ASSOCIATED, _)) => rigid(),
            _ => Type::Unknown(subject.cause()),
        }
    }

    /// Works out the associated types and matched fields that substitution has made known.
    pub fn normalized(self, of: &Type<'g>) -> Type<'g> {
        if !of
            .any(&|part| matches!(part, Type::Compound(form::ASSOCIATED | form::MATCHED | form::VARIANTS, _)))
        {
            return of.clone();
        }
        if is_too_deep(of) {
            return Type::Unknown(Cause::TooComplex);
        }
        let of = map_parts(of, &mut |part| self.normalized(part));
        match (of.parts(form::ASSOCIATED), of.parts(form::MATCHED)) {
            (Some([subject, Type::Named(associated)]), _) => self.associated(subject, associated),
            (_, Some([matched, Type::Named(field)])) => self.matched_field(matched, field.declaration),
            _ => of,
        }
    }

    /// The target of one dereference.
    pub fn dereferenced(self, of: &Type<'g>) -> Option<Type<'g>> {
        match of {
            Type::Compound(form::REFERENCE, parts) => parts.first().cloned(),
            Type::Named(_) | Type::Parameter(_) | Type::Compound(form::BOUNDED | form::ASSOCIATED, _)
                if !is_macro_argument(of) =>
            {
                let is_pointer = !self.proofs(of, &self.standard("Deref")?.into()).is_empty();
                is_pointer.then(|| self.standard_associated(of, "Deref", "Target"))
            }
            _ => None,
        }
    }

    /// A type, then all that it dereferences to.
    pub fn steps(self, of: &Type<'g>) -> Vec<Type<'g>> {
        let next = |step: &Type<'g>| match step {
            Type::Compound(Form::Array, element) => Some(Type::Compound(Form::Slice, element.clone())),
            _ => self.dereferenced(step),
        };
        std::iter::successors(Some(of.clone()), next).take(MAX_STEPS).collect()
    }

    /// The parameters and the result of something that is callable by its type or its bounds.
    pub fn call_shape(self, of: &Type<'g>) -> Option<Vec<Type<'g>>> {
        self.steps(of).iter().find_map(|step| {
            let bounds = self.bounds(step);
            [step].into_iter().chain(bounds.iter()).find_map(|it| Some(it.parts(form::CALLABLE)?.to_vec()))
        })
    }
}

/// A standard trait without members, which the compiler gives to types on its own.
fn is_marker(of: Declaration<'_>) -> bool {
    of.has(flag::COMMON) && of.members().next().is_none()
}
