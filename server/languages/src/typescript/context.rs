//! What the place of a value asks of it. This types callbacks, literals and string keys.

use purlin_graph::facts::{Context, Form, Modifiers, Operator, Shape};
use purlin_graph::*;

use super::calls::prefer;
use super::reduction::library_name;
use super::rules::Analysis;
use super::selection::Selection;
use super::vocabulary::*;
use crate::fit::Fit;

impl<'g> Analysis<'_, 'g> {
    pub fn expected(self, value: Expression<'g>) -> Option<Type<'g>> {
        match value.context {
            Context::Annotated(annotation) => Some(self.denoted(value.at(annotation))),
            Context::Like(other) => Some(self.binder.type_of(unnarrowed(value.at(other)))),
            Context::Argument { call, index } => self.expected_argument(value.at(call), index as usize),
            Context::Slot { parent, index } => self.expected_part(value.at(parent), index as usize),
            Context::Returned { function, .. } => match value.at(function) {
                literal if is_literal(literal) => self.binder.expected(anchor(literal)?),
                function if function.has(SIGNATURE) => self.expected_result(function),
                field if field.has(ASSIGNED) => self.written_elsewhere(field),
                field => self.expected_member(field),
            },
            Context::None | Context::Callee(_) | Context::Key(_) => None,
        }
    }

    /// The type that another assignment to the same member, or a base class, writes for it.
    fn written_elsewhere(self, member: Declaration<'g>) -> Option<Type<'g>> {
        let namesakes = [self.same_symbol(member), self.overridden(member)].concat();
        Some(self.denoted(namesakes.iter().filter(|it| !it.has(SIGNATURE)).find_map(|it| it.annotation())?))
    }

    fn expected_argument(self, call: Expression<'g>, index: usize) -> Option<Type<'g>> {
        let overload = match self.overload(call) {
            Ok(overload) => overload,
            Err(Type::Compound(UNTYPED, _) | Type::Foreign(..)) => {
                return Some(Type::Unknown(Cause::MissingDependency));
            }
            Err(Type::Named(_)) => return Some(ANY),
            Err(callee) => return Some(Type::Unknown(callee.cause())),
        };
        let pattern = overload.parameter(self, index)?;
        let solution = self.solution(call, &overload, Some(index));
        let wanted = pattern.substitute(&solution);
        Some(match pattern {
            _ if call.arguments().get(index)?.is_spread => array_of(wanted),
            Type::Parameter(generic)
                if overload.generics.contains(&generic) && !generic.supertypes.is_empty() =>
            {
                let wanted = if wanted.is_unknown() { plain(TOP) } else { wanted };
                let outer = overload.function.map(|it| it.arguments).unwrap_or_default();
                intersection([wanted, self.constraint(generic).substitute(&outer).substitute(&solution)])
            }
            _ => wanted,
        })
    }

    fn expected_part(self, parent: Expression<'g>, index: usize) -> Option<Type<'g>> {
        let Shape::Operation(operator, operands) = &parent.fact.shape else { return None };
        let whole = || self.binder.expected(parent);
        match *operator {
            Operator::Either | SPREAD => whole(),
            AND => whole().filter(|_| index == 1),
            OR => whole().or_else(|| (index == 1).then(|| self.binder.type_of(parent.at(operands[0])))),
            Operator::Await => whole().map(|it| self.or_promised(it)),
            LIST if matches!(parent.at(operands[index]).shape, Shape::Operation(SPREAD, _)) => whole(),
            LIST => {
                let whole = self.apparent(&whole()?);
                let elements = alternatives(&whole).iter().filter_map(|list| match list {
                    Type::Named(it) if library_name(it).is_none() => None,
                    Type::Compound(UNSOLVED | TOP | STRING, _) | Type::Constant(_) => None,
                    _ => self
                        .element_at(list, index)
                        .filter(|it| !it.is_unknown() || !matches!(list, Type::Named(_))),
                });
                Some(union(elements)).filter(|it| !is(NEVER, it))
            }
            _ => None,
        }
    }

    fn or_promised(self, value: Type<'g>) -> Type<'g> {
        union([self.global_type("Promise", [value.clone()]), value])
    }

    fn expected_result(self, function: Declaration<'g>) -> Option<Type<'g>> {
        let result = match function.annotation() {
            Some(written) => self.denoted(written),
            None if function.has(Modifiers::GETTER) => return self.expected_member(function),
            None => match self.signature_by_context(function)? {
                Ok(signature) => self.binder.result(&signature),
                Err(unknown) => unknown,
            },
        };
        Some(match function.modifiers {
            it if it.contains(Modifiers::GENERATOR) => self.element(&result),
            it if it.contains(Modifiers::ASYNC) => self.or_promised(self.awaited(&result)),
            _ => result,
        })
    }

    /// The type asked of an object literal, without the members of a union that its constants rule out.
    pub fn expected_of_literal(self, literal: Declaration<'g>) -> Option<Type<'g>> {
        let wanted = self.apparent(&self.binder.expected(anchor(literal).filter(|_| is_literal(literal))?)?);
        let mut options = alternatives(&wanted).to_vec();
        for member in literal.members() {
            let Some(value) = member.value().filter(|_| options.len() > 1) else { continue };
            if !matches!(unnarrowed(value).shape, Shape::Constant(_) | Shape::Reference(_)) {
                continue;
            }
            let given = self.reduce(&self.binder.type_of(value));
            if matches!(&given, Type::Constant(_))
                || given.declaration().is_some_and(|it| it.kind == Kind::Variant)
            {
                prefer(&mut options, |it| self.fit(&given, &self.member_type(it, member.name())) != Fit::No);
            }
        }
        Some(union(options))
    }

    fn expected_member(self, member: Declaration<'g>) -> Option<Type<'g>> {
        let wanted = self.expected_of_literal(member.owner()?)?;
        match self.select(&wanted, member.name()) {
            _ if is(UNSOLVED, &wanted) => None,
            Selection::Absent => None,
            _ => Some(self.member_type(&wanted, member.name())),
        }
    }

    /// The signature that a function expression is asked to have, or the unknown type asked of it.
    pub fn signature_by_context(self, function: Declaration<'g>) -> Option<Result<Instance<'g>, Type<'g>>> {
        let wanted = self.binder.expected(anchor(function).filter(|_| function.kind == Kind::Function)?)?;
        match self.signatures(&wanted) {
            Ok(mut overloads) => {
                let takes_all = |it: &Instance<'g>| {
                    it.declaration.parameters.len() >= function.parameters.len()
                        || it.declaration.parameters().any(|it| it.has(Modifiers::VARIADIC))
                };
                prefer(&mut overloads, |it| it.function.as_ref().is_some_and(takes_all));
                overloads.into_iter().next()?.function.map(Ok)
            }
            Err(unknown @ (Type::Unknown(_) | Type::Foreign(..))) => {
                Some(Err(Type::Unknown(unknown.cause())))
            }
            Err(_) => None,
        }
    }

    pub fn parameter_by_context(self, parameter: Declaration<'g>) -> Option<Type<'g>> {
        let function = parameter.owner()?;
        let position = function.parameters.iter().position(|it| *it == parameter.id)?;
        if function.has(Modifiers::SETTER) {
            let getter = function.scope().declared(function.name()).find(|it| it.has(Modifiers::GETTER))?;
            return Some(self.binder.result(&getter.into()));
        }
        match self.signature_by_context(function)? {
            Ok(signature) if parameter.has(Modifiers::VARIADIC) => {
                Some(self.parameters_from(&signature, position))
            }
            Ok(signature) => self.parameter_at(&signature, position),
            Err(unknown) => Some(unknown).filter(|it| *it != ANY),
        }
    }

    /// The object type that a string is a key of, by where it stands.
    pub fn keyed_by(self, string: Expression<'g>) -> Option<Type<'g>> {
        if let Context::Returned { function: mapped, .. } = string.context
            && string.at(mapped).has(MAPPED)
        {
            return self.indexed_by_key(string.at(mapped));
        }
        let of_expected = || self.owner_of_keys(&self.binder.expected(string)?);
        let Context::Slot { parent, index } = string.context else { return of_expected() };
        let (parent, index) = (string.at(parent), index as usize);
        match &parent.fact.shape {
            Shape::Operation(TYPE_OF, _) | Shape::Compound(Form::Union, _) => self.keyed_by(parent),
            Shape::Operation(IN, sides) if index == 0 => Some(self.binder.type_of(parent.at(sides[1]))),
            Shape::Operation(EQUALS, sides) => {
                self.owner_of_keys(&self.binder.type_of(unnarrowed(parent.at(sides[1 - index]))))
            }
            Shape::Compound(INDEXED, parts) if index == 1 => Some(self.denoted(parent.at(parts[0]))),
            Shape::Instantiation { arguments, .. } => {
                let Type::Named(generic) = self.denoted(parent) else { return None };
                let first = self.denoted(parent.at(arguments[0]));
                match library_name(&generic) {
                    Some("Omit") if index == 1 => Some(first),
                    Some("Exclude" | "Extract") if index == 1 => self.owner_of_keys(&first),
                    _ => self
                        .owner_of_bound(generic.declaration.generics().nth(index)?)
                        .map(|it| it.substitute(&generic.arguments)),
                }
            }
            _ => of_expected(),
        }
    }
}
