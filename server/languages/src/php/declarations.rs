//! The types of properties, parameters and results. Where the code and its docblock leave one open, it is
//! that of the member that is overridden, or else is inferred from what is assigned or returned.

use purlin_graph::facts::{Form, Kind, Modifiers, Visibility};
use purlin_graph::{Declaration, Instance, Type};

use super::hierarchy::class_of;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;

impl<'g> Query<'_, 'g> {
    /// A protected property holds only what the classes above and below its object's put into it.
    pub fn type_of_member(self, member: &Instance<'g>) -> Type<'g> {
        let (declared, property) = (self.binder.type_of_instance(member), member.declaration);
        let is_inferred = property.kind == Kind::Field
            && property.visibility == Visibility::Protected
            && property.file.is_in_project()
            && is_vague(&declared);
        let assigned = || {
            let object = member.arguments.get(class_of(property)?.receiver()?)?;
            let class = self.bound_of(object).declaration().filter(|it| it.kind != Kind::Trait)?;
            let (ancestry, below) = (self.ancestry(class), self.overriders(class, property.name())?);
            let classes = ancestry.classes.iter().map(|it| it.declaration).chain(below.iter().copied());
            let mut places: Vec<_> = classes.flat_map(|it| it.members_named(property.name())).collect();
            places.retain(|it| matches!(it.kind, Kind::Field | Kind::Variable));
            let is_seen = |it: &Declaration<'g>| it.file.is_in_project() && !it.has(Modifiers::DECORATED);
            let values = places.iter().filter_map(|it| it.value()).map(|it| self.binder.type_of(it));
            (!ancestry.has_unseen && places.iter().all(is_seen)).then(|| union(values))
        };
        match is_inferred.then(assigned).flatten().filter(|it| !it.is_unknown() && *it != nothing()) {
            Some(assigned) => self
                .inferred(property.annotation().map(|it| self.binder.denoted(it)), assigned, true)
                .substitute(&member.arguments),
            None => declared,
        }
    }

    pub fn declared_type(self, declaration: Declaration<'g>) -> Option<Type<'g>> {
        let written = declaration.annotation().map(|it| self.binder.denoted(it));
        let given = || declaration.value().map(|it| self.binder.type_of(it));
        match declaration.kind {
            Kind::Variable => Some(DYNAMIC),
            Kind::Parameter | Kind::Field | Kind::Constant
                if written.as_ref().is_some_and(|it| !is_vague(it)) =>
            {
                written
            }
            Kind::Parameter => {
                let passed = given().or_else(|| self.inherited_parameter(declaration));
                let fallback =
                    if declaration.has(Modifiers::VARIADIC) { array(nothing(), DYNAMIC) } else { DYNAMIC };
                Some(self.refined(written.unwrap_or(fallback), passed.unwrap_or(DYNAMIC)))
            }
            Kind::Field => {
                let inherited = self.inherited(declaration).map(|it| self.binder.type_of_instance(&it));
                if let Some(inherited) = inherited.as_ref().filter(|it| !is_vague(it)) {
                    return Some(self.refined(written.unwrap_or(DYNAMIC), inherited.clone()));
                }
                let is_closed =
                    declaration.visibility == Visibility::Private && !declaration.has(Modifiers::DECORATED);
                Some(self.inferred(written, union(given().into_iter().chain(inherited)), is_closed))
            }
            Kind::Constant => given().or(written),
            _ => None,
        }
    }

    /// What is known of a vaguely written type from the values that it is given. Unless it `is_closed`,
    /// other code may give it others.
    fn inferred(self, written: Option<Type<'g>>, given: Type<'g>, is_closed: bool) -> Type<'g> {
        let has_class = written.iter().flat_map(alternatives).any(|it| it.declaration().is_some());
        match written {
            Some(written) if has_class || given.is_unknown() || given == nothing() => written,
            _ if is_closed && given != nothing() => given,
            written => union([given, written.unwrap_or(DYNAMIC)]),
        }
    }

    /// The nearest member that this one overrides, as its own class sees it.
    fn inherited(self, member: Declaration<'g>) -> Option<Instance<'g>> {
        let class = class_of(member).filter(|_| member.kind != Kind::Constructor)?;
        let late = Type::Parameter(class.receiver()?);
        let ancestry = self.ancestry(class);
        let mut above = ancestry
            .classes
            .iter()
            .skip(1)
            .flat_map(|it| self.members(it, &late, member.name(), member.namespaces, false));
        let is_typed = |it: Declaration<'g>| {
            it.annotation.is_some()
                || it.kind == Kind::Field
                || it.parameters().any(|it| it.annotation.is_some())
        };
        above.find(|it| it.declaration.visibility != Visibility::Private && is_typed(it.declaration))
    }

    fn inherited_parameter(self, parameter: Declaration<'g>) -> Option<Type<'g>> {
        let method = parameter.owner()?;
        let above = self.inherited(method)?;
        let theirs =
            above.declaration.parameters().nth(method.parameters().position(|it| it == parameter)?)?;
        Some(self.binder.declared_type(theirs).substitute(&above.arguments))
    }

    pub fn result(self, function: Declaration<'g>) -> Type<'g> {
        let mut written = function.annotation().map(|it| self.binder.denoted(it));
        let is_precise = |written: &Option<Type<'g>>| written.as_ref().is_some_and(|it| !is_vague(it));
        if !is_precise(&written)
            && let Some(above) = self.inherited(function).filter(|it| it.declaration.annotation.is_some())
        {
            // A generic of the ancestor that the class gives no argument says nothing.
            let inherited = self.binder.result(&above);
            let ancestor = class_of(above.declaration);
            if !inherited.any(&|it| matches!(it, Type::Parameter(generic) if generic.owner() == ancestor)) {
                written = Some(self.refined(written.unwrap_or(DYNAMIC), inherited));
            }
        }
        let Some(returned) = function.value().filter(|_| !is_precise(&written)) else {
            return written.unwrap_or(DYNAMIC);
        };
        let (returned, class) = (self.binder.type_of(returned), class_of(function));
        let is_last_word = |class: Declaration<'g>| {
            let overrides =
                |it: &Declaration<'g>| !self.rules.own_members(*it, function.name(), FUNCTIONS).is_empty();
            class.receiver().map(Type::Parameter).as_ref() == Some(&returned)
                || self.overriders(class, function.name()).is_some_and(|below| !below.iter().any(overrides))
        };
        let is_closed = function.visibility == Visibility::Private
            || returned == nothing()
            || class.is_none_or(is_last_word);
        self.inferred(written, returned, is_closed)
    }

    /// The type of something of which PHP checks that it is `written`, and that is said to be `claimed`.
    pub fn refined(self, written: Type<'g>, claimed: Type<'g>) -> Type<'g> {
        let (checked, claims) = (alternatives(&written), alternatives(&claimed));
        if written.is_unknown() {
            return claimed;
        }
        let may_be_within = |claim: &Type<'g>, part: &Type<'g>| match (claim, part) {
            (_, Type::Unknown(_)) => true,
            (Type::Named(claim), Type::Named(part)) => {
                self.derives(claim.declaration, part.declaration)
                    || self.ancestry(claim.declaration).has_unseen
            }
            (Type::Named(_) | Type::Foreign(..), Type::Foreign(..)) => true,
            (Type::Parameter(generic), Type::Named(_)) => !generic.supertypes.is_empty(),
            (
                Type::Compound(Form::Intersection, _) | Type::Function(_),
                Type::Named(_) | Type::Foreign(..),
            ) => true,
            (Type::Compound(Form::Map | SHAPE, _) | Type::Named(_), Type::Compound(Form::Map, _)) => true,
            _ => false,
        };
        let is_unexplained = |part: &&Type<'g>| !claims.iter().any(|claim| may_be_within(claim, part));
        // A claim that cannot hold, such as a misspelt class, takes nothing from what PHP checks.
        let is_kept = |claim: &&Type<'g>| match claim {
            Type::Unknown(_) => checked.iter().any(Type::is_unknown),
            Type::Named(class) => !checked
                .iter()
                .filter_map(Type::declaration)
                .any(|it| it != class.declaration && self.derives(it, class.declaration)),
            _ => true,
        };
        union(claims.iter().filter(is_kept).chain(checked.iter().filter(is_unexplained)).cloned())
    }
}
