//! Fields, methods and associated items, in the order in which the compiler tries them.

use purlin_graph::facts::{Kind, Namespaces};
use purlin_graph::*;

use super::inference::Inference;
use super::rules::Resolver;
use super::standard;
use super::types::*;
use super::vocabulary::{flag, form, space};

impl<'g> Resolver<'_, 'g> {
    pub fn select(self, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        if !name.namespaces.intersects(space::FIELDS | space::METHODS) {
            return joined(
                variants(receiver).iter().map(|it| self.associated_item(&it.clone().denoted(), name)),
            );
        }
        let steps = self.steps(receiver);
        if let Some(united) = steps.iter().find(|step| step.parts(form::VARIANTS).is_some()) {
            // The builds may differ in a part of the receiver, or only in what it dereferences to.
            let is_part = receiver.any(&|part| part == united);
            let in_build = |variant: &Type<'g>| {
                if is_part { replaced(receiver, united, variant) } else { variant.clone() }
            };
            if is_part || !name.namespaces.contains(space::METHODS) || self.method(&steps, name).is_none() {
                let key = (receiver.clone(), name);
                return self.binder.remember(&self.selections, key, Binding::Unknown, || {
                    joined(variants(united).iter().map(|variant| self.select(&in_build(variant), name)))
                });
            }
        }
        let found = if name.namespaces.contains(space::METHODS) {
            self.method(&steps, name)
        } else {
            self.field(&steps, name)
        };
        found.unwrap_or_else(|| self.not_found(&steps, name))
    }

    fn field(self, steps: &[Type<'g>], name: Occurrence<'g>) -> Option<Binding<'g>> {
        let in_step = |step: &Type<'g>| {
            let view = step.parts(form::PROJECTED).and_then(<[_]>::first);
            let Type::Named(instance) = view.unwrap_or(step) else { return None };
            let fields = instance.declaration.members_named(name.name()).filter(|it| it.kind == Kind::Field);
            let fields = fields.map(|field| {
                let mut field = instance.part(field);
                view.into_iter().for_each(|view| field.arguments.set(field.declaration, view.clone()));
                field
            });
            Binding::to(fields)
        };
        let found: Vec<_> = steps.iter().filter_map(in_step).collect();
        let is_visible = |it: &&Binding<'g>| {
            found.len() > 1 && it.declarations().any(|it| self.is_visible(it, name.scope()))
        };
        found.iter().find(is_visible).or(found.first()).cloned()
    }

    fn method(self, steps: &[Type<'g>], name: Occurrence<'g>) -> Option<Binding<'g>> {
        let is_open = |step: &Type<'g>| step.is_unknown() || is_macro_argument(step);
        if steps.first().is_none_or(|receiver| is_open(peeled(receiver))) {
            return None;
        }
        let has_open_end = steps.last().is_some_and(is_open);
        let mut own: Vec<_> =
            steps.iter().filter(|it| !is_open(it)).flat_map(|step| self.own_items(step, name)).collect();
        if own.len() > 1 || steps.iter().filter(|it| it.parts(form::REFERENCE).is_none()).count() > 1 {
            own.retain(|it| self.is_visible(it.declaration, name.scope()));
        }
        let mut traits = None;
        for step in steps.iter().take_while(|step| !is_open(peeled(step))) {
            for adjusted in self.adjustments(step) {
                let takes = |method: &&Instance<'g>| self.can_be_same(&self.receiver_type(method), &adjusted);
                if let Some(found) = self.among(own.iter().filter(takes).cloned().collect()) {
                    return Some(found);
                }
                let traits = traits.get_or_insert_with(|| self.traits_with(name));
                // What lies behind a pointer to an unknown type may have a method that comes first.
                let is_trusted = |of: &&Declaration<'g>| {
                    !has_open_end
                        || of.has(flag::COMMON)
                        || ["AsRef", "AsMut"].iter().any(|it| standard::is_named(**of, it))
                };
                let found =
                    traits.iter().filter(is_trusted).filter_map(|of| self.trait_method(*of, &adjusted, name));
                if let Some(found) = self.among_traits(found.collect(), peeled(step), name) {
                    return Some(found);
                }
            }
        }
        None
    }

    fn receiver_type(self, method: &Instance<'g>) -> Type<'g> {
        let written = method.declaration.receiver().and_then(Declaration::annotation);
        written.map_or(Type::UNINFERRED, |it| self.denoted(it).substitute(&method.arguments))
    }

    fn trait_method(
        self,
        of: Declaration<'g>,
        receiver: &Type<'g>,
        name: Occurrence<'g>,
    ) -> Option<Instance<'g>> {
        let (own, method) = (of.receiver()?, named(of, name).next()?);
        let mut inference = Inference::new(self, [own]);
        let subject = inference
            .accepts(&self.receiver_type(&method.into()), receiver)
            .then(|| inference.resolve(&Type::Parameter(own)))?;
        // Of a type that we cannot read, we cannot tell whether it has the trait.
        let is_unreadable = peeled(&subject).is_unknown()
            || (of.file.is_stub()
                && !of.has(flag::COMMON)
                && is_optional(of)
                && matches!(peeled(&subject), Type::Foreign(..)));
        if is_unreadable { None } else { self.trait_item(&of.into(), &subject, name) }
    }

    /// A trait's member as `subject` has it: from its one `impl` if that defines it, else from the trait.
    fn trait_item(self, of: &Instance<'g>, subject: &Type<'g>, name: Occurrence<'g>) -> Option<Instance<'g>> {
        let proofs = self.proofs(subject, of);
        let mut item = of.part(named(of.declaration, name).next()?);
        match &proofs[..] {
            [] => return None,
            [only] => {
                let defined = only
                    .block
                    .as_ref()
                    .and_then(|block| Some(block.part(named(block.declaration, name).next()?)));
                if defined.is_some() {
                    return defined;
                }
                item.arguments = only.bound.arguments.clone();
            }
            _ => {}
        }
        item.arguments.set(of.declaration.receiver()?, subject.clone());
        Some(item)
    }

    /// What a type has without any trait in scope: by its inherent blocks, and by its bounds.
    fn own_items(self, of: &Type<'g>, name: Occurrence<'g>) -> Vec<Instance<'g>> {
        let mut items = Vec::new();
        let mut unmet = Vec::new();
        for block in self.inherent_blocks(of).into_iter().filter(|block| named(*block, name).next().is_some())
        {
            let mut inference = Inference::new(self, block.generics());
            if inference.accepts(&self.self_type(block), of) {
                let list =
                    if inference.constrain(block, !block.file.is_stub()) { &mut items } else { &mut unmet };
                list.extend(
                    named(block, name)
                        .map(|declaration| Instance { declaration, arguments: inference.found.clone() }),
                );
            }
        }
        if items.is_empty() {
            items = unmet;
        }
        for bound in self.bounds(of).iter() {
            if let Type::Named(bound) = bound {
                let new: Vec<_> = named(bound.declaration, name)
                    .filter(|it| !items.iter().any(|known| known.declaration == *it))
                    .collect();
                items.extend(new.into_iter().map(|it| bound.part(it)));
            }
        }
        items
    }

    /// Several inherent items of one type are the variants of different builds.
    fn among(self, items: Vec<Instance<'g>>) -> Option<Binding<'g>> {
        let first = items.first()?.declaration;
        if items.iter().all(|it| it.declaration == first || self.are_twins(first, it.declaration)) {
            return Some(Binding::Declarations(items));
        }
        Some(Binding::Candidates(items))
    }

    pub fn are_twins(self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        let Some((ours, theirs)) = one.owner().zip(other.owner()) else { return false };
        let is_inherent =
            |block: Declaration<'g>| block.kind == Kind::Implementation && block.supertypes.is_empty();
        let overlap = |one: Declaration<'g>, other| {
            Inference::new(self, one.generics()).accepts(&self.self_type(one), &self.self_type(other))
        };
        let is_known = |block| !self.self_type(block).is_unknown();
        ours == theirs
            || (is_inherent(ours)
                && is_inherent(theirs)
                && is_known(ours)
                && is_known(theirs)
                && (overlap(ours, theirs) || overlap(theirs, ours)))
    }

    fn among_traits(
        self,
        items: Vec<Instance<'g>>,
        subject: &Type<'g>,
        name: Occurrence<'g>,
    ) -> Option<Binding<'g>> {
        let first = items.first()?.declaration;
        // An `impl` for a type that we cannot read often passes the call on to that type's own method.
        let is_partial =
            matches!(subject, Type::Foreign(..)) || subject.declaration().is_some_and(|it| it.file.is_stub());
        if is_partial
            && first.file.is_in_project()
            && name.owner().is_some_and(|owner| owner.lineage().any(|it| it == first))
        {
            return Some(Binding::Foreign);
        }
        Some(if items.len() > 1 { Binding::Candidates(items) } else { Binding::Declarations(items) })
    }

    fn not_found(self, steps: &[Type<'g>], name: Occurrence<'g>) -> Binding<'g> {
        let Some(last) = steps.last() else { return Binding::Unknown(Cause::NoSuchMember) };
        if last.is_unknown() || is_macro_argument(last) {
            return Binding::Unknown(last.cause());
        }
        let is_ours = |step: &Type<'g>| {
            step.declaration().is_some_and(|it| it.file.is_in_project())
                || step.parts(form::PROJECTED).is_some()
        };
        // The `impl` may be one that a macro makes.
        let traits = if name.namespaces.intersects(space::METHODS | Namespaces::ORDINARY) {
            self.traits_with(name)
        } else {
            Vec::new()
        };
        let offered: Vec<_> = traits
            .into_iter()
            .filter(|it| it.file.is_in_project())
            .flat_map(|of| named(of, name))
            .map(Instance::from)
            .collect();
        if !offered.is_empty() {
            return Binding::Candidates(offered);
        }
        let hides_ours = |step: &Type<'g>| match step {
            Type::Foreign(_, arguments) => {
                arguments.iter().any(|it| !standard::is_standard(it))
                    && name.namespaces.intersects(space::METHODS | space::FIELDS)
            }
            _ => false,
        };
        let has_lost_bound = |step: &Type<'g>| {
            let bounds = self.bounds(step);
            bounds.iter().any(Type::is_unknown)
                || (matches!(step, Type::Parameter(_) | Type::Compound(form::ASSOCIATED, _))
                    && bounds.is_empty())
        };
        match last {
            _ if steps.iter().any(|step| is_ours(step) || has_lost_bound(step)) => {
                Binding::Unknown(Cause::NoSuchMember)
            }
            _ if hides_ours(last) => Binding::Unknown(Cause::MissingDependency),
            Type::Meta(_) | Type::Module(_) | Type::Function(_) => Binding::Unknown(Cause::NoSuchMember),
            _ => Binding::Foreign,
        }
    }

    /// `Type::name`, `Trait::name` and `<Type as Trait>::name`.
    fn associated_item(self, of: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let found = match of {
            Type::Unknown(cause) => return Binding::Unknown(*cause),
            Type::Compound(form::QUALIFIED, parts) => match &parts[..] {
                [subject, Type::Named(bound)] => {
                    let mut general = bound.clone();
                    bound
                        .declaration
                        .receiver()
                        .into_iter()
                        .for_each(|own| general.arguments.set(own, subject.clone()));
                    let item = self
                        .trait_item(bound, subject, name)
                        .or_else(|| Some(general.part(named(bound.declaration, name).next()?)));
                    Some(Binding::to(item).unwrap_or(if bound.declaration.file.is_in_project() {
                        Binding::Unknown(Cause::NoSuchMember)
                    } else {
                        Binding::Foreign
                    }))
                }
                [_, Type::Foreign(..)] => Some(Binding::Foreign),
                _ => Some(Binding::Unknown(Cause::Undefined)),
            },
            Type::Named(instance) if instance.declaration.kind == Kind::Trait => {
                self.through_trait(instance, name)
            }
            _ => self.through_type(of, name),
        };
        found.unwrap_or_else(|| self.not_found(std::slice::from_ref(of), name))
    }

    fn through_type(self, of: &Type<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        if let Type::Named(instance) = of
            && let Some(variants) = Binding::to(named(instance.declaration, name).map(|it| instance.part(it)))
        {
            return Some(variants);
        }
        if name.namespaces & Namespaces::ORDINARY == space::TYPES
            && let Some(associated) = self.associated_type(of, name)
        {
            return Some(associated);
        }
        self.among(self.own_items(of, name)).or_else(|| {
            let items =
                self.traits_with(name).into_iter().filter_map(|it| self.trait_item(&it.into(), of, name));
            self.among_traits(items.collect(), of, name)
        })
    }

    /// `Self::Name` in an `impl` means its trait's. `T::Name` may stand in the very bounds that give it,
    /// so those are read without their arguments first.
    fn associated_type(self, of: &Type<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let is_self = name.base()?.occurrence()?.name == "Self";
        let block = name.owner()?.lineage().find(|it| it.kind == Kind::Implementation).filter(|_| is_self);
        if let Some(block) = block {
            let own = Binding::to(named(block, name));
            return own.or_else(|| {
                let bounds = self.elaborated(of, vec![self.implemented(block)?]);
                Binding::to(bounds.iter().find_map(|bound| match bound {
                    Type::Named(bound) => Some(bound.part(named(bound.declaration, name).next()?)),
                    _ => None,
                }))
            });
        }
        let Type::Parameter(parameter) = of else { return None };
        let owner = parameter.owner()?;
        let mut own = named(owner, name).filter(|_| owner.receiver == Some(parameter.id));
        let arguments = owner.generics().chain([*parameter]).map(|it| (it, Type::Parameter(it))).collect();
        Binding::to(own.next().map(|declaration| Instance { declaration, arguments }))
    }

    /// Called as `Trait::method(value)`, the first argument picks the `impl`, which inference sees to.
    fn through_trait(self, of: &Instance<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let bounds = self.elaborated(&Type::UNINFERRED, vec![Type::Named(of.clone())]);
        let item = bounds.iter().find_map(|bound| match bound {
            Type::Named(bound) => Some(bound.part(named(bound.declaration, name).next()?)),
            _ => None,
        });
        Binding::to(item).or_else(|| {
            self.among(self.own_items(&Type::compound(form::BOUNDED, [Type::Named(of.clone())]), name))
        })
    }

    /// The name before `:` in a literal or a pattern, before `=` among a trait's arguments, or given
    /// to a macro that may use it as a member.
    pub fn key(self, path: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        if let Some(callee) = path.occurrence().filter(|it| it.namespaces == space::MACROS) {
            let names_members =
                self.originals(callee).instances.iter().any(|it| it.declaration.has(flag::NAMES_MEMBERS));
            return if names_members { Binding::Unknown(Cause::UnsupportedSyntax) } else { Binding::Foreign };
        }
        let shapes = match self.shapes(path) {
            Ok(shapes) => shapes,
            Err(binding) => return binding,
        };
        joined(shapes.iter().map(|shape| {
            let found = match shape.declaration.kind {
                Kind::Trait => self.through_trait(shape, name),
                _ => Binding::to(named(shape.declaration, name).map(|field| shape.part(field))),
            };
            let is_partial = shape.declaration.file.is_stub();
            found.unwrap_or(if is_partial { Binding::Foreign } else { Binding::Unknown(Cause::NoSuchMember) })
        }))
    }
}

/// Whether only some types have a standard trait, unlike `Into` or `Borrow`.
fn is_optional(of: Declaration<'_>) -> bool {
    !["Into", "TryInto", "Borrow", "ToOwned", "AsRef"].contains(&of.name())
}

fn named<'g>(owner: Declaration<'g>, name: Occurrence<'g>) -> impl Iterator<Item = Declaration<'g>> {
    owner.members_named(name.name()).filter(move |it| it.namespaces.intersects(name.namespaces))
}

/// One binding for those of several builds. A build that lacks the member does not compile this use.
fn joined<'g>(bindings: impl Iterator<Item = Binding<'g>>) -> Binding<'g> {
    let bindings: Vec<_> = bindings.collect();
    let mut instances: Vec<Instance<'g>> = Vec::new();
    for instance in bindings.iter().flat_map(Binding::instances) {
        if !instances.contains(instance) {
            instances.push(instance.clone());
        }
    }
    if instances.is_empty() {
        let unknown = bindings.iter().find(|it| matches!(it, Binding::Unknown(_)));
        unknown.cloned().unwrap_or(Binding::Foreign)
    } else if bindings.iter().any(|it| matches!(it, Binding::Candidates(_))) {
        Binding::Candidates(instances)
    } else {
        Binding::Declarations(instances)
    }
}
