//! Names after a dot: the members of a type with all that it inherits.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Namespaces, Role, Shape, Visibility};
use purlin_graph::*;

use super::hierarchy::is_partial_stub;

use super::names::{layers, scopes_around, type_arguments};

use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::call_of;

#[derive(Clone, PartialEq)]
pub struct Member<'g> {
    pub instance: Instance<'g>,
    /// The type that brings it in. For an override, that is the one that first declares it.
    pub holder: Declaration<'g>,
}

#[derive(Clone)]
pub enum Found<'g> {
    /// One symbol, some overloads, or nothing. With them, what a member that we cannot see would give, if
    /// there could be one.
    Members(Rc<[Member<'g>]>, Option<Type<'g>>),
    /// One of several types, or one that the site may be unable to see.
    Either(Vec<Instance<'g>>),
    /// Either of two that have the same members: a value and the type that is named like it, or a project's
    /// type and the outside one that it stands in for.
    Leading(Instance<'g>, Option<Instance<'g>>),
    Namespace(facts::Name),
    /// Something that has no declaration for us to read, with its type.
    Outside(Type<'g>),
    Unknown(Cause),
}

impl<'g> Found<'g> {
    pub fn of<T: Into<Instance<'g>>>(declarations: impl IntoIterator<Item = T>) -> Self {
        let member = |instance: Instance<'g>| Member { holder: instance.declaration, instance };
        Found::Members(declarations.into_iter().map(Into::into).map(member).collect(), None)
    }

    pub fn first(&self) -> Option<&Instance<'g>> {
        match self {
            Found::Members(members, _) => members.first().map(|it| &it.instance),
            _ => None,
        }
    }

    pub fn only(&self) -> Option<&Instance<'g>> {
        self.first().filter(|_| matches!(self, Found::Members(members, _) if members.len() == 1))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Found::Members(members, _) if members.is_empty())
    }

    /// Whether there is an overload to choose, be it only among extensions.
    pub fn is_functions(&self) -> bool {
        self.is_empty() || self.first().is_some_and(|it| it.declaration.kind.is_callable())
    }
}

/// What a name asks for.
#[derive(Clone, Copy)]
pub struct Sought<'g> {
    pub site: Occurrence<'g>,
    pub name: &'g str,
    pub namespaces: Namespaces,
    pub arity: usize,
    pub is_invoked: bool,
}

impl<'g> Sought<'g> {
    pub fn of(site: Occurrence<'g>) -> Self {
        let is_invoked = site.role != Role::Documentation && call_of(site).is_some();
        Self {
            site,
            name: site.name(),
            namespaces: site.namespaces,
            arity: type_arguments(site).len(),
            is_invoked,
        }
    }
}

/// Whether outside code could hand one of the project's types back out of a value of this type.
pub fn carries_ours(of: &Type<'_>) -> bool {
    of.any(&|part| match part {
        Type::Named(class) => class.declaration.file.is_in_project(),
        Type::Constant(marker) => marker == METHOD_GROUP || marker == ELEMENTS,
        Type::Unknown(_) | Type::Parameter(_) | Type::Function(_) => true,
        _ => false,
    })
}

/// What a member of unreadable types gives: some outside type, unless they were handed one of ours.
fn given_by<'g>(unseen: &[Type<'g>]) -> Option<Type<'g>> {
    let cause = unseen.iter().find(|it| it.is_unknown()).map_or(Cause::MissingDependency, Type::cause);
    unseen
        .first()
        .map(|_| if unseen.iter().any(carries_ours) { Type::Unknown(cause) } else { Type::foreign("") })
}

impl<'g> Query<'_, 'g> {
    pub fn member(self, receiver: &Type<'g>, sought: Sought<'g>) -> Found<'g> {
        let is_type = !sought.namespaces.intersects(VALUES | CONSTRUCTORS) && !sought.is_invoked;
        match receiver {
            Type::Unknown(cause) => Found::Unknown(*cause),
            Type::Module(Module::Path(namespace)) => {
                let found = self
                    .in_namespace(namespace, sought)
                    .or_else(|| self.out_of_sight([namespace.as_str()].into_iter(), sought));
                let is_ours_alone = !self.is_seen_in_part(namespace)
                    && !namespace.is_empty()
                    && sought.site.role != Role::Import;
                found.unwrap_or(match is_ours_alone {
                    true => Found::Unknown(Cause::NoSuchMember),
                    false => Found::Outside(Type::foreign(if is_type { sought.name } else { "" })),
                })
            }
            Type::Meta(class) => self.member_of_value(class, sought, is_type),
            Type::Compound(Form::Tuple, parts) => match self.tuple_element(parts, sought.name) {
                Some((field, _)) => self.tuple_field(field, sought.name),
                None => self.member_of_value(receiver, sought, is_type),
            },
            _ => self.member_of_value(receiver, sought, is_type),
        }
    }

    fn member_of_value(self, receiver: &Type<'g>, sought: Sought<'g>, is_type: bool) -> Found<'g> {
        if sought.namespaces == CONSTRUCTORS {
            return self.constructors(receiver, sought);
        }
        let found = self.members(receiver, sought);
        let class = receiver
            .declaration()
            .filter(|it| it.name == sought.name && sought.site.role == Role::Documentation);
        match found {
            Found::Members(_, Some(_)) if found.is_empty() && is_type => {
                Found::Outside(Type::foreign(sought.name))
            }
            _ if found.is_empty() && class.is_some() => Found::of(class),
            Found::Members(_, None)
                if found.is_empty() && sought.is_invoked && self.may_be_extended(receiver, sought.site) =>
            {
                Found::Members([].into(), given_by(std::slice::from_ref(receiver)))
            }
            _ if found.is_empty() && !sought.is_invoked => self.extension_property(sought).unwrap_or(found),
            _ => found,
        }
    }

    /// By code that is not installed. On one of the project's types, a call that finds nothing is more likely a fault.
    fn may_be_extended(self, receiver: &Type<'g>, site: Occurrence<'g>) -> bool {
        !receiver.declaration().is_some_and(|it| it.file.is_in_project())
            && layers(site).into_iter().filter_map(|it| it.1).any(|it| self.imports(it).is_lacking)
    }

    fn constructors(self, class: &Type<'g>, sought: Sought<'g>) -> Found<'g> {
        let Type::Named(class) = class else { return Found::Outside(Type::Unknown(class.cause())) };
        let mut all = self.declared(class.declaration, class.declaration.name());
        all.retain(|it| it.namespaces == CONSTRUCTORS);
        if all.iter().any(|it| self.is_accessible(*it, sought.site)) {
            all.retain(|it| self.is_accessible(*it, sought.site));
        }
        self.rules.keep_possible(sought.site, &mut all, |it| *it);
        let is_default = class.declaration.kind == Kind::Struct
            && call_of(sought.site).is_some_and(|it| it.arguments().is_empty())
            && all.iter().all(|it| !it.parameters.is_empty());
        if all.is_empty() || is_default {
            return Found::Outside(Type::UNINFERRED);
        }
        let members =
            all.into_iter().map(|it| Member { instance: class.part(it), holder: class.declaration });
        Found::Members(members.collect(), is_partial_stub(class.declaration).then(|| Type::foreign("")))
    }

    /// The field that names an element, and the element's type.
    pub fn tuple_element(self, parts: &[Type<'g>], name: &str) -> Option<(Declaration<'g>, Type<'g>)> {
        let (names, elements) = parts.split_last()?;
        let mut fields = names.declaration()?.members().zip(elements).zip(1..);
        fields
            .find(|((field, _), number)| field.name == name || name == format!("Item{number}"))
            .map(|((field, of), _)| (field, of.clone()))
    }

    /// An element that takes its name from its value follows that through a rename.
    fn tuple_field(self, field: Declaration<'g>, name: &str) -> Found<'g> {
        let mut value = field.value();
        while let Some(Shape::Operation(LIFT, chain)) = value.map(|it| &it.fact.shape) {
            value = field.each(chain).next();
        }
        match value.and_then(Expression::occurrence) {
            _ if field.name != name => Found::Outside(Type::UNINFERRED),
            Some(source) if field.occurrence.is_none() => self.found(source),
            _ => Found::of([field]),
        }
    }

    /// `x` in the pattern `(x: 1, _)`: an element of a tuple, or a parameter of `Deconstruct`.
    pub fn part_label(self, part: Expression<'g>, label: Occurrence<'g>) -> Found<'g> {
        let first = |of: Expression<'g>| {
            if let Shape::Operation(_, operands) = &of.fact.shape { of.each(operands).next() } else { None }
        };
        let Some(method) = first(part).and_then(first).and_then(Expression::occurrence) else {
            return Found::Unknown(Cause::Uninferred);
        };
        let whole = method.base().map_or(Type::UNINFERRED, |it| self.binder.type_of(it));
        let parameters = self
            .binder
            .bind(method)
            .declarations()
            .flat_map(Declaration::parameters)
            .filter(|it| it.name == label.name)
            .collect::<Vec<_>>();
        if parameters.is_empty() { self.member(&whole, Sought::of(label)) } else { Found::of(parameters) }
    }

    /// The types to search, each before those that it inherits from, and the bases that we cannot read.
    fn holders(self, receiver: &Type<'g>) -> (Vec<Instance<'g>>, Vec<Type<'g>>) {
        let (mut holders, mut unseen) = (Vec::new(), Vec::new());
        let roots = self.roots(receiver).into_iter().take(if matches!(receiver, Type::Compound(..)) {
            1
        } else {
            usize::MAX
        });
        for root in roots {
            let Type::Named(root) = root else {
                unseen.push(root);
                continue;
            };
            let ancestry = self.ancestry(root.declaration);
            let mut own: Vec<_> = ancestry.classes.clone();
            let mut missing = ancestry.unseen_classes.iter().collect::<Vec<_>>();
            if root.declaration.kind == Kind::Interface {
                own.extend(ancestry.interfaces.iter().cloned());
                missing.extend(&ancestry.unseen_interfaces);
            } else if let Some(stub) = ancestry.classes.iter().find(|it| is_partial_stub(it.declaration)) {
                // A stub does not repeat the members of its interfaces.
                own.extend(
                    self.ancestry(stub.declaration)
                        .interfaces
                        .iter()
                        .map(|it| it.substitute(&stub.arguments)),
                );
            }
            holders.extend(own.iter().map(|it| it.substitute(&root.arguments)));
            unseen.extend(missing.into_iter().map(|it| it.substitute(&root.arguments)));
        }
        if let (true, Type::Named(object)) =
            (holders.iter().all(|it| it.declaration.kind == Kind::Interface), self.core("Object"))
        {
            holders.push(object);
        }
        (holders, unseen)
    }

    /// Without extensions.
    pub fn members(self, receiver: &Type<'g>, sought: Sought<'g>) -> Found<'g> {
        // A header may name a nested type, so that must not wait for the bases.
        if let (Type::Named(class), true) = (receiver, !sought.namespaces.intersects(VALUES | METHODS)) {
            let nested =
                self.declared(class.declaration, sought.name).into_iter().find(|it| self.suits(*it, sought));
            if let Some(nested) = nested {
                return Found::of([class.part(self.rules.main_part(nested))]);
            }
        }
        let (holders, unseen) = self.holders(receiver);
        let (mut members, mut hidden): (Vec<Member<'g>>, Vec<Member<'g>>) = (Vec::new(), Vec::new());
        for holder in &holders {
            let mut declared = self.declared(holder.declaration, sought.name);
            if declared.is_empty()
                && members.is_empty()
                && self.rules.may_have_lost_member(holder.declaration, sought.name)
            {
                return Found::Unknown(Cause::SyntaxError);
            }
            declared.retain(|it| self.suits(*it, sought));
            self.rules.keep_possible(sought.site, &mut declared, |it| *it);
            let member = |it: Declaration<'g>| Member {
                instance: holder.part(self.rules.main_part(it)),
                holder: holder.declaration,
            };
            let (open, closed): (Vec<_>, Vec<_>) = declared
                .into_iter()
                .map(member)
                .partition(|it| self.is_accessible(it.instance.declaration, sought.site));
            hidden.extend(closed);
            let is_function = |it: &Member<'g>| it.instance.declaration.kind.is_callable();
            if members.is_empty() && open.iter().any(|it| !is_function(it)) {
                return Found::Members(open.into_iter().filter(|it| !is_function(it)).collect(), None);
            }
            let lower = members.len();
            for member in open.into_iter().filter(is_function) {
                let hides = |it: &Member<'g>| {
                    self.same_signature(&it.instance, &member.instance) == Fit::Yes
                        && (it.instance.declaration == member.instance.declaration
                            || self.is_below(it.holder, member.holder))
                };
                match members[..lower].iter().position(hides) {
                    Some(at) if members[at].instance.declaration.has(OVERRIDE) => {
                        members[at].holder = member.holder
                    }
                    Some(_) => {}
                    None => members.push(member),
                }
            }
        }
        // A use of what it may not use is still a use of that, unless something else has the name.
        let is_trespass = members.is_empty() && sought.site.base().is_some() && !sought.is_invoked;
        Found::Members(
            if is_trespass { hidden.into_iter().take(1).collect() } else { members.into() },
            given_by(&unseen),
        )
    }

    /// Whether the members of one type hide those of another. Every interface hides those of `object`.
    pub fn is_below(self, lower: Declaration<'g>, upper: Declaration<'g>) -> bool {
        lower != upper
            && lower.kind.is_type()
            && (self.inherits(lower, upper) || self.core("Object").declaration() == Some(upper))
    }

    pub fn suits(self, member: Declaration<'g>, sought: Sought<'g>) -> bool {
        let can_be_called = || {
            let of = self.binder.declared_type(member);
            !matches!(of, Type::Named(_) | Type::Compound(..)) || self.invoke_method(&of).is_some()
        };
        member.namespaces.intersects(sought.namespaces)
            && match member.kind {
                kind if kind.is_type() => member.generics.len() == sought.arity && !sought.is_invoked,
                Kind::Method => sought.arity == 0 || member.generics.len() == sought.arity,
                Kind::Field if sought.namespaces.contains(IN_PATTERN) => {
                    sought.site.base().is_some() || member.file.is_stub()
                }
                _ => !sought.is_invoked || can_be_called(),
            }
    }

    pub fn is_accessible(self, member: Declaration<'g>, site: Occurrence<'g>) -> bool {
        let Some(holder) = member.owner().filter(|_| site.role != Role::Documentation) else { return true };
        let mut around = scopes_around(site).filter_map(Scope::owner).filter(|it| it.kind.is_type());
        match member.visibility {
            Visibility::Public => true,
            Visibility::Private if member.kind.is_type() && member.has(PARTIAL) => true,
            Visibility::Private => around.any(|it| self.rules.main_part(it) == self.rules.main_part(holder)),
            Visibility::Protected => around.any(|it| {
                self.rules.main_part(it) == self.rules.main_part(holder) || self.inherits(it, holder)
            }),
            Visibility::Unit => self.rules.can_see(site.file, member),
        }
    }
}
