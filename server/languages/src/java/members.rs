//! The members of a type: inherited, hidden and overridden, and who may see them.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Namespaces, Shape, Visibility};
use purlin_graph::*;

use super::hierarchy::{Unseen, is_raw, own_instance, seen_from};
use super::rules::{Query, is_per_object};
use super::subtyping::is_same_foreign;
use super::vocabulary::*;
use crate::fit::Fit;

/// The members with one name, before an overload is chosen.
pub struct Found<'g> {
    pub members: Vec<Instance<'g>>,
    pub unseen: Unseen,
    /// Whether something that we cannot see could hide them all.
    pub is_doubtful: bool,
}

impl<'g> Found<'g> {
    pub fn all(members: Vec<Instance<'g>>) -> Self {
        Self { members, unseen: Unseen::Nothing, is_doubtful: false }
    }

    pub fn add(&mut self, more: impl IntoIterator<Item = Instance<'g>>) {
        for member in more {
            if self.members.iter().all(|it| it.declaration != member.declaration) {
                self.members.push(member);
            }
        }
    }
}

pub fn declared<'g>(class: &Instance<'g>, name: &str, sought: Namespaces) -> Vec<Instance<'g>> {
    let members = class.declaration.members_named(name).filter(|it| it.namespaces.intersects(sought));
    members.map(|it| if is_per_object(it) { class.part(it) } else { it.into() }).collect()
}

pub fn same_package(one: Declaration<'_>, other: Declaration<'_>) -> bool {
    one.file.facts().unit == other.file.facts().unit
}

fn is_inherited_by(member: Declaration<'_>, class: Declaration<'_>) -> bool {
    let is_of_interface =
        member.kind == Kind::Method && member.owner().is_some_and(|it| it.kind == Kind::Interface);
    match member.visibility {
        Visibility::Private => false,
        Visibility::Unit => same_package(member, class),
        _ => is_per_object(member) || !is_of_interface,
    }
}

/// Whether a constructor's type arguments are to be inferred: `new Box<>()`, or `Box::new`.
pub fn is_diamond(name: Occurrence<'_>) -> bool {
    name.namespaces == CONSTRUCTORS
        && name.base().is_some_and(|class| match &class.shape {
            Shape::Instantiation { arguments, .. } => arguments.is_empty(),
            Shape::Reference(_) => super::functions::reference_of(name).is_some(),
            _ => false,
        })
}

impl<'g> Query<'_, 'g> {
    pub fn member(self, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let is_type = matches!(receiver, Type::Meta(_));
        let subject = match receiver {
            Type::Module(Module::Path(package)) => return self.in_package(package, name),
            Type::Meta(denoted) => denoted,
            value => value,
        };
        if name.namespaces == CONSTRUCTORS {
            let found = self.constructors(subject, name);
            return if found.members.is_empty() { Binding::Foreign } else { self.choose(found, name) };
        }
        if matches!(name.name(), "length" | "clone") && self.element(subject).is_some() {
            return Binding::Foreign;
        }
        let mut unseen = Unseen::Nothing;
        for sought in [VALUES, METHODS, TYPES].into_iter().filter(|it| name.namespaces.contains(*it)) {
            if sought == TYPES && !is_type && name.namespaces != TYPES {
                break;
            }
            let found = self.members_of(subject, name.name(), sought);
            if !found.members.is_empty() {
                return self.settle(found, name, sought);
            }
            unseen = unseen.max(found.unseen);
        }
        unseen.binding()
    }

    fn in_package(self, package: &str, name: Occurrence<'g>) -> Binding<'g> {
        let may_be_class = name.namespaces.contains(TYPES) && !package.is_empty();
        match may_be_class.then(|| self.rules.class(name.file, package, name.name())).flatten() {
            Some(class) => class,
            None if self.looks_like_package(name) => Binding::Foreign,
            // A class that is missing from one of our own packages is generated, and may extend ours.
            None if !may_be_class || self.rules.is_project_package(name.file, package) => {
                Binding::Unknown(Cause::Undefined)
            }
            None => Binding::Foreign,
        }
    }

    pub fn settle(self, found: Found<'g>, name: Occurrence<'g>, sought: Namespaces) -> Binding<'g> {
        match found.members.len() {
            _ if sought == METHODS => self.choose(found, name),
            1 => Binding::Declarations(found.members),
            _ => Binding::Candidates(found.members),
        }
    }

    pub fn constructors(self, class: &Type<'g>, name: Occurrence<'g>) -> Found<'g> {
        let Type::Named(class) = class else { return Found::all(Vec::new()) };
        let mut class = class.clone();
        if is_diamond(name) && is_raw(class.declaration, &class.arguments) {
            for generic in class.declaration.generics() {
                class.arguments.set(generic, Type::Parameter(generic));
            }
        }
        let mut constructors = declared(&class, class.declaration.name(), CONSTRUCTORS);
        // A record's own canonical constructor replaces the implied one, which comes last.
        if let Some((implied, written)) = constructors.split_last()
            && implied.declaration.occurrence.is_none()
            && written.iter().any(|it| self.same_signature(it, implied) == Fit::Yes)
        {
            constructors.pop();
        }
        Found::all(constructors)
    }

    pub fn members_of(self, subject: &Type<'g>, name: &'g str, sought: Namespaces) -> Found<'g> {
        let mut found = Found::all(Vec::new());
        for bound in self.bounds(subject) {
            let class = match bound {
                Type::Compound(Form::Array, _) => self.core("Object"),
                other => other,
            };
            let Type::Named(class) = class else {
                found.unseen = found.unseen.max(Unseen::of(&class));
                continue;
            };
            let members = self.class_members(class.declaration, name, sought);
            if members.is_empty() || sought == METHODS {
                found.unseen = found.unseen.max(self.ancestry(class.declaration).unseen);
            }
            if members.is_empty() {
                continue;
            }
            let class = self.capture(&class);
            for member in members.iter() {
                let member = if is_per_object(member.declaration) {
                    seen_from(&class, member)
                } else {
                    member.clone()
                };
                let rival = found.members.iter().position(|it| {
                    it.declaration.owner() != member.declaration.owner()
                        && !members.iter().any(|own| own.declaration == it.declaration)
                        && (sought != METHODS || self.same_signature(it, &member) == Fit::Yes)
                });
                let owners =
                    |at: usize| member.declaration.owner().zip(found.members[at].declaration.owner());
                match rival {
                    Some(at) if owners(at).is_some_and(|(own, other)| self.inherits(own, other)) => {
                        found.members[at] = member
                    }
                    Some(_) => {}
                    None => found.add([member]),
                }
            }
        }
        found
    }

    /// In terms of the class's own type parameters, without what is hidden or overridden.
    pub fn class_members(
        self,
        class: Declaration<'g>,
        name: &'g str,
        sought: Namespaces,
    ) -> Rc<[Instance<'g>]> {
        let mut members = declared(&own_instance(class), name, sought);
        if sought != METHODS && !members.is_empty() {
            return members.into();
        }
        self.binder.remember(
            &self.rules.members,
            (class, name, sought.bits()),
            |_| Rc::new([]),
            || {
                if members
                    .iter()
                    .any(|it| it.declaration.kind == Kind::Method && it.declaration.parameters.is_empty())
                {
                    members.retain(|it| it.declaration.kind != Kind::Field);
                }
                for ancestor in self.ancestry(class).classes.iter().filter(|it| it.declaration != class) {
                    let mut inherited = declared(ancestor, name, sought);
                    inherited.retain(|member| {
                        let hides =
                            |nearer| sought != METHODS || self.same_signature(nearer, member) == Fit::Yes;
                        is_inherited_by(member.declaration, class) && !members.iter().any(hides)
                    });
                    members.extend(inherited);
                }
                members.into()
            },
        )
    }

    pub fn is_accessible(self, member: Declaration<'g>, from: Occurrence<'g>) -> bool {
        let is_in_package = member.file.facts().unit == from.file.facts().unit;
        match member.visibility {
            Visibility::Public => true,
            Visibility::Private => member.file == from.file,
            Visibility::Unit => is_in_package,
            Visibility::Protected => {
                let mut around =
                    from.owner().into_iter().flat_map(Declaration::lineage).filter(|it| it.kind.is_type());
                is_in_package
                    || member.kind == Kind::Constructor
                    || around.any(|class| member.owner().is_some_and(|owner| self.inherits(class, owner)))
            }
        }
    }

    /// The members of a raw type are erased.
    pub fn member_type(self, member: &Instance<'g>, declared: Type<'g>) -> Type<'g> {
        let owner = member.declaration.owner().filter(|_| is_per_object(member.declaration));
        match owner.is_some_and(|class| is_raw(class, &member.arguments)) {
            true => self.erasure(&declared),
            false => declared.substitute(&member.arguments),
        }
    }

    pub fn parameter_types(self, method: &Instance<'g>) -> Vec<Type<'g>> {
        method
            .declaration
            .parameters()
            .map(|it| self.member_type(method, self.binder.declared_type(it)))
            .collect()
    }

    pub fn result_type(self, method: &Instance<'g>) -> Type<'g> {
        let declared = method.declaration.annotation().map_or(Type::UNINFERRED, |it| self.binder.denoted(it));
        self.member_type(method, declared)
    }

    pub fn erased_parameters(self, method: &Instance<'g>) -> Vec<Type<'g>> {
        // A method's own type parameter may be bounded by one of its class.
        let bounded = |generic: Declaration<'g>| {
            let bound = generic.supertypes().next()?;
            Some((generic, self.binder.denoted(bound).substitute(&method.arguments)))
        };
        let own = method.declaration.generics().filter_map(bounded).collect();
        self.parameter_types(method).iter().map(|it| self.erasure(&it.substitute(&own))).collect()
    }

    /// Whether one method would override or clash with the other, as members of one class.
    pub fn same_signature(self, one: &Instance<'g>, other: &Instance<'g>) -> Fit {
        if one.declaration.parameters.len() != other.declaration.parameters.len() {
            return Fit::No;
        }
        let written = |parameter: Declaration<'g>| {
            let text = parameter.annotation().map_or("", |it| &it.file.text()[it.span.range()]);
            text.split('<').next().unwrap_or(text)
        };
        let types = self.erased_parameters(one).into_iter().zip(self.erased_parameters(other));
        let parameters = one.declaration.parameters().zip(other.declaration.parameters());
        let each =
            types.zip(parameters).map(|((ours, theirs), (our, their))| match same_erasure(&ours, &theirs) {
                Fit::Maybe if written(our) == written(their) => Fit::Yes,
                Fit::Maybe
                    if !(is_variable(self.binder.declared_type(our))
                        || is_variable(self.binder.declared_type(their))) =>
                {
                    // Java has no aliases, so two types with different simple names differ.
                    let simple = |text: &'g str| {
                        text.rsplit('.').find(|it| !it.is_empty()).map(|it| it.trim_end_matches("[]"))
                    };
                    if simple(written(our)) == simple(written(their)) { Fit::Maybe } else { Fit::No }
                }
                fit => fit,
            });
        Fit::all(each)
    }
}

fn is_variable(subject: Type<'_>) -> bool {
    subject.any(&|part| matches!(part, Type::Parameter(_)))
}

pub fn same_erasure<'g>(one: &Type<'g>, other: &Type<'g>) -> Fit {
    match (one, other) {
        (Type::Unknown(_), _) | (_, Type::Unknown(_)) => Fit::Maybe,
        (Type::Foreign(one, _), Type::Foreign(other, _)) => is_same_foreign(one, other).into(),
        (Type::Compound(Form::Array, one), Type::Compound(Form::Array, other)) => one
            .iter()
            .zip(other.iter())
            .map(|(one, other)| same_erasure(one, other))
            .min()
            .unwrap_or(Fit::Maybe),
        _ => (one == other).into(),
    }
}
