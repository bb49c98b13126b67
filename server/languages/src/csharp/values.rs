//! The types of names and written types, and the type that a place asks of a value.

use purlin_graph::facts::{Context, Form, Kind, Modifiers, Operator, Shape};
use purlin_graph::*;

use super::conversions::tuple_elements;
use super::hierarchy::{element_of, underlying};
use super::members::{Found, Sought, carries_ours};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

impl<'g> Query<'_, 'g> {
    pub fn special_type(self, expression: Expression<'g>) -> Option<Type<'g>> {
        let denoted = |id| self.binder.denoted(expression.at(id));
        Some(match &expression.fact.shape {
            Shape::Reference(name) => self.type_of_name(expression.at(*name)),
            Shape::Call { .. } => self.type_of_call(expression),
            Shape::Constant(name) => self.core(name).meta(),
            Shape::Compound(NULLABLE, inner) => self.nullable(denoted(*inner.first()?)).meta(),
            Shape::Instantiation { generic, arguments } => match self.binder.type_of(expression.at(*generic))
            {
                group @ Type::Constant(_) => group,
                _ => self
                    .binder
                    .instantiate(expression.at(*generic), arguments.iter().copied().map(denoted).collect()),
            },
            Shape::Operation(TARGET, _) => {
                let Context::Slot { parent, .. } = expression.context else { return None };
                self.binder.expected(expression.at(parent)).unwrap_or(Type::UNINFERRED)
            }
            _ => return None,
        })
    }

    pub fn type_of_instance(self, instance: &Instance<'g>) -> Type<'g> {
        match instance.declaration.kind {
            kind if kind.is_type() => Type::Named(instance.clone()).meta(),
            _ => self.binder.declared_type(instance.declaration).substitute(&instance.arguments),
        }
    }

    fn type_of_name(self, name: Occurrence<'g>) -> Type<'g> {
        let receiver = name.base().map(|it| self.binder.type_of(it));
        if let Some((_, element)) =
            receiver.as_ref().and_then(|it| self.tuple_element(it.parts(Form::Tuple)?, name.name()))
        {
            return element;
        }
        let found = self.found(name);
        match found {
            Found::Members(_, unseen) if found.is_empty() => {
                match self.extensions(Sought::of(name)).is_empty() {
                    true => unseen.unwrap_or(Type::Unknown(Cause::NoSuchMember)),
                    false => unseen.unwrap_or(Type::Constant(METHOD_GROUP.into())),
                }
            }
            Found::Members(..) if found.is_functions() => Type::Constant(METHOD_GROUP.into()),
            Found::Members(members, _) => {
                let types: Vec<_> = members.iter().map(|it| self.type_of_instance(&it.instance)).collect();
                self.one_type(&types, Cause::BuildVariants).unwrap_or(Type::UNINFERRED)
            }
            Found::Leading(value, _) => self.type_of_instance(&value),
            Found::Either(_) => Type::Unknown(Cause::SeveralCandidates),
            Found::Namespace(path) => Type::Module(Module::Path(path)),
            Found::Outside(of) => of,
            Found::Unknown(cause) => Type::Unknown(cause),
        }
    }

    /// The type of a value that has one of these. If they differ, it may still be known to be none of ours.
    pub fn one_type(self, types: &[Type<'g>], cause: Cause) -> Option<Type<'g>> {
        let first = types.first()?;
        Some(match types.iter().all(|it| it == first || self.same_type(it, first) == Fit::Yes) {
            true => first.clone(),
            false if !types.iter().any(carries_ours) => Type::foreign(""),
            false => Type::Unknown(types.iter().find(|it| it.is_unknown()).map_or(cause, Type::cause)),
        })
    }

    /// What a loop over a value of this type gives, by its interfaces or its being an array or a span.
    pub fn element(self, of: &Type<'g>) -> Option<Type<'g>> {
        if let Some(element) = element_of(of) {
            return Some(element.clone());
        }
        if let (Type::Named(span), Some("Span" | "ReadOnlySpan")) = (of, super::namespaces::core_name(of)) {
            return span.type_arguments().next();
        }
        let version = |path, arguments: &[Type<'g>]| {
            self.as_ancestor(of, self.core_generic(path, arguments).declaration()?).into_iter().next()
        };
        let generic = ["Collections.Generic.IEnumerable", "Collections.Generic.IAsyncEnumerable"].into_iter();
        match generic.filter_map(|it| version(it, &[Type::UNINFERRED])).next() {
            Some(sequence) => sequence.type_arguments().next(),
            None => version("Collections.IEnumerable", &[]).map(|_| self.core("Object")),
        }
    }

    pub fn expected(self, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.context {
            Context::Annotated(_) | Context::Like(_) => self.binder.ordinary_expected(expression),
            Context::Argument { call, index } => {
                self.asked_of_argument(expression.at(call), index as usize, usize::MAX, Some)
            }
            Context::Returned { function, index } => {
                let function = expression.at(function);
                let written = function.annotation().map(|it| self.binder.denoted(it));
                let lambda = || {
                    self.of_delegate(expression.at(*function.attributes.first()?), |it| {
                        Some(self.binder.result(&it))
                    })
                };
                match written.or_else(lambda)? {
                    Type::Named(sequence) if index.is_some() => sequence.type_arguments().next(),
                    task if function.has(Modifiers::ASYNC) && function.kind != Kind::Field => {
                        Some(self.task_result(task))
                    }
                    result => Some(result),
                }
            }
            Context::Slot { parent, index } => {
                let parent = expression.at(parent);
                let Shape::Operation(operator, operands) = &parent.fact.shape else { return None };
                let outer = || self.binder.expected(parent);
                match *operator {
                    COALESCE if index > 0 => Some(underlying(&self.binder.type_of(parent.at(operands[0])))),
                    Operator::Either | COALESCE => outer().or_else(|| Some(self.binder.type_of(parent))),
                    // The inner braces of `{ { 1 }, { 2 } }` make the rows of one array.
                    COLLECTION => match outer()? {
                        grid @ Type::Compound(Form::Own(_), _)
                            if matches!(expression.shape, Shape::Operation(COLLECTION, _)) =>
                        {
                            Some(grid)
                        }
                        other => Some(self.collected(&other).unwrap_or(Type::Unknown(other.cause()))),
                    },
                    TUPLE => tuple_elements(&underlying(&outer()?))?.get(index as usize).cloned(),
                    _ => None,
                }
            }
            Context::None | Context::Callee(_) | Context::Key(_) => None,
        }
    }
}
