//! What operators and patterns yield, and what a context expects.

use purlin_graph::facts::{Context, Form, Operator, Shape};
use purlin_graph::*;

use super::rules::Resolver;
use super::standard;
use super::types::*;
use super::vocabulary::{form, operator};

fn text_of(constant: Expression<'_>) -> &str {
    match &constant.fact.shape {
        Shape::Constant(text) => text,
        _ => "",
    }
}

/// A pattern that looks through a reference binds references.
fn borrowed_like<'g>(matched: &Type<'g>, part: Type<'g>) -> Type<'g> {
    if matched.parts(form::REFERENCE).is_some() && !part.is_unknown() { reference(part) } else { part }
}

/// The part of a type that shows none: plain if that is plain, else unknown for its reason.
fn hidden_part<'g>(of: &Type<'g>) -> Type<'g> {
    if standard::is_plain(peeled(of)) { standard::plain() } else { Type::Unknown(peeled(of).cause()) }
}

impl<'g> Resolver<'_, 'g> {
    pub fn literal(self, name: &str) -> Type<'g> {
        match name {
            "&str" => reference(self.literal("str")),
            "&[u8]" => reference(Type::compound(Form::Array, [self.literal("u8")])),
            _ => self.standard_type(name, []),
        }
    }

    pub fn operate(self, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let of = |index: usize| operands.get(index).map_or(Type::UNINFERRED, |it| self.binder.type_of(*it));
        match (operator, operands) {
            (operator::NEVER, _) => never(),
            (operator::TUPLE, _) => Type::compound(Form::Tuple, (0..operands.len()).map(of)),
            (operator::ARRAY, []) => Type::compound(Form::Array, [Type::UNINFERRED]),
            (operator::ARRAY, _) => Type::compound(Form::Array, [self.either(operands)]),
            (operator::RANGE, _) => self.standard_type("Range", [of(operands.len().saturating_sub(1))]),
            (operator::ASYNC, _) => self.future(of(0)),
            (operator::PIN, _) => self.standard_type("Pin", [reference(of(0))]),
            (operator::THREAD_LOCAL, [written]) => {
                self.standard_type("LocalKey", [self.denoted(*written)]).meta()
            }
            (operator::MACRO, _) => self.type_of_macro(operands),
            (operator::ASCRIBED, [written, ..]) => {
                let written = self.denoted(*written);
                if has_holes(&written) { filled(&written, &of(1)) } else { written }
            }
            (operator::PARAMETER, [closure, position]) => {
                self.closure_parameter(*closure, text_of(*position))
            }
            (operator::FIELD, [_, key]) => match key.occurrence().map(|key| self.binder.find(key)) {
                Some(Binding::Declarations(fields)) => {
                    united(fields.iter().map(|field| self.matched_field(&of(0), field.declaration)))
                }
                Some(Binding::Foreign) if standard::is_standard(&of(0)) => standard::plain(),
                Some(Binding::Unknown(cause)) => Type::Unknown(cause),
                _ => Type::Unknown(Cause::MissingDependency),
            },
            (operator::OVERLOADED, [name, ..]) => self.overloaded(text_of(*name), &of(1), || of(2)),
            (Operator::Either, _) => self.either(operands),
            (Operator::AddressOf, _) => reference(of(0)),
            _ => each_variant(&of(0), |first| self.operate_on(operator, first, operands)),
        }
    }

    fn operate_on(self, operator: Operator, first: &Type<'g>, operands: &[Expression<'g>]) -> Type<'g> {
        let part = match (operator, operands) {
            (operator::TRY, _) => self.tried(first),
            (Operator::Await, _) => Some(self.standard_associated(first, "IntoFuture", "Output")),
            (Operator::Iterate(_), _) => Some(self.standard_associated(first, "IntoIterator", "Item")),
            (Operator::Dereference, _) => match first.parts(form::RAW_POINTER) {
                Some(parts) => parts.first().cloned(),
                None => self.dereferenced(first),
            },
            (Operator::Index, [_, index]) => self.indexed(first, &self.binder.type_of(*index)),
            (Operator::Part(index), [_, key]) => {
                let in_tuple = self
                    .steps(first)
                    .iter()
                    .find_map(|step| step.parts(Form::Tuple)?.get(usize::from(index)).cloned());
                in_tuple.or_else(|| Some(self.binder.type_of(*key)))
            }
            (Operator::Part(index), _) => peeled(first)
                .parts(Form::Tuple)
                .and_then(|parts| Some(borrowed_like(first, parts.get(usize::from(index))?.clone()))),
            (operator::FROM_END, [_, following]) => peeled(first).parts(Form::Tuple).and_then(|parts| {
                Some(borrowed_like(first, parts.iter().rev().nth(text_of(*following).parse().ok()?)?.clone()))
            }),
            (operator::ELEMENT, _) => self
                .steps(first)
                .iter()
                .find_map(|step| Some(borrowed_like(first, step.parts(Form::Slice)?.first()?.clone()))),
            _ => None,
        };
        part.unwrap_or_else(|| hidden_part(first))
    }

    /// In `&value as *const _`, the value fills the hole.
    pub fn cast(self, value: Expression<'g>, written: Expression<'g>) -> Type<'g> {
        let target = self.denoted(written);
        match has_holes(&target).then(|| self.binder.type_of(value)) {
            Some(Type::Compound(form::REFERENCE, parts)) => {
                filled(&target, &Type::Compound(form::RAW_POINTER, parts))
            }
            _ => target,
        }
    }

    /// The branches agree, so each may fill the holes of those before it.
    fn either(self, branches: &[Expression<'g>]) -> Type<'g> {
        let mut agreed = never();
        for branch in branches {
            let of = self.binder.type_of(*branch);
            agreed =
                if is_never(&agreed) || (standard::is_plain(&agreed) && !of.is_unknown() && !is_never(&of)) {
                    of
                } else {
                    filled(&agreed, &of)
                };
            if !is_never(&agreed) && !has_holes(&agreed) && !standard::is_plain(&agreed) {
                break;
            }
        }
        agreed
    }

    fn tried(self, of: &Type<'g>) -> Option<Type<'g>> {
        let Type::Named(instance) = of else { return None };
        let inner = argument(instance, 0);
        match instance.declaration.name() {
            "Result" | "Option" => Some(inner),
            "ControlFlow" => Some(argument(instance, 1)),
            "Poll" => {
                let ready = match &inner {
                    Type::Named(option) if option.declaration.name == "Option" => self.standard_type(
                        "Option",
                        [self.tried(&argument(option, 0)).unwrap_or(Type::UNINFERRED)],
                    ),
                    _ => self.tried(&inner).unwrap_or_else(|| hidden_part(&inner)),
                };
                Some(self.standard_type("Poll", [ready]))
            }
            _ => None,
        }
    }

    fn indexed(self, collection: &Type<'g>, index: &Type<'g>) -> Option<Type<'g>> {
        let is_range =
            index.declaration().is_some_and(|it| it.file.is_stub() && it.name.starts_with("Range"));
        let Type::Named(wanted) = self.standard_type("Index", [index.clone()]) else { return None };
        let output = wanted.declaration.members_named("Output").next()?;
        self.steps(collection).iter().find_map(|step| match step {
            Type::Compound(Form::Slice, _) if is_range => Some(step.clone()),
            Type::Compound(Form::Slice, element) => element.first().cloned(),
            Type::Compound(form::REFERENCE, _) => None,
            _ => {
                (!self.proofs(step, &wanted).is_empty()).then(|| self.associated(step, &wanted.part(output)))
            }
        })
    }

    fn overloaded(self, name: &str, left: &Type<'g>, right: impl FnOnce() -> Type<'g>) -> Type<'g> {
        match peeled(left) {
            Type::Named(instance)
                if instance.declaration.file.is_stub() && instance.arguments.iter().next().is_none() =>
            {
                let right = right();
                // A number times a project's type is that type's business.
                if right.is_unknown() || standard::is_standard(&right) {
                    peeled(left).clone()
                } else {
                    Type::UNINFERRED
                }
            }
            _ => match self.standard_type(name, (!matches!(name, "Not" | "Neg")).then(right)) {
                Type::Named(wanted) => {
                    let output = wanted.declaration.members_named("Output").next();
                    output.map_or(Type::UNINFERRED, |output| self.associated(left, &wanted.part(output)))
                }
                _ => Type::UNINFERRED,
            },
        }
    }

    /// The type of a field that a pattern takes out of a value.
    pub fn matched_field(self, matched: &Type<'g>, field: Declaration<'g>) -> Type<'g> {
        if is_macro_argument(peeled(matched)) {
            return Type::compound(form::MATCHED, [matched.clone(), Type::named(field)]);
        }
        let Some(owner) = field.lineage().find(|it| it.kind.is_type()) else { return Type::UNINFERRED };
        each_variant(peeled(matched), |value| {
            let view = value.parts(form::PROJECTED).and_then(<[_]>::first);
            let mut instance = match view.unwrap_or(peeled(value)) {
                Type::Named(instance) if instance.declaration == owner => instance.part(field),
                other => Instance {
                    declaration: field,
                    arguments: owner.generics().map(|it| (it, hidden_part(other))).collect(),
                },
            };
            view.into_iter().for_each(|view| instance.arguments.set(field, view.clone()));
            borrowed_like(matched, self.type_of_field(&instance))
        })
    }

    fn closure_parameter(self, closure: Expression<'g>, position: &str) -> Type<'g> {
        let expected = self.binder.expected(closure).unwrap_or(Type::UNINFERRED);
        let parameter =
            self.call_shape(&expected).and_then(|parts| parts.into_iter().nth(position.parse().ok()?));
        parameter
            .or_else(|| self.passed_to(closure, position.parse().ok()?))
            .unwrap_or(Type::Unknown(expected.cause()))
    }

    pub fn expectation(self, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.context {
            Context::Annotated(written) => Some(self.denoted(expression.at(written))),
            Context::Like(other) => Some(self.binder.type_of(expression.at(other))),
            Context::Argument { call, index } => self.expected_argument(expression.at(call), index as usize),
            Context::Slot { parent, index } => self.expected_in(expression.at(parent), index as usize),
            _ => None,
        }
    }

    fn expected_in(self, parent: Expression<'g>, index: usize) -> Option<Type<'g>> {
        let outer = || self.binder.expected(parent);
        match &parent.fact.shape {
            Shape::Record { entries, .. } => {
                let key = parent.at(entries.get(index)?.key?).occurrence()?;
                let mut field = self.binder.find(key).instances().first()?.clone();
                let generics = field.declaration.lineage().find(|it| it.kind.is_type())?.generics();
                let outer = if let Context::Annotated(_) = parent.context { outer() } else { None };
                for generic in generics {
                    let known = field.arguments.get(generic).cloned().unwrap_or(Type::UNINFERRED);
                    let asked = match &outer {
                        Some(Type::Named(outer)) => outer.arguments.get(generic),
                        _ => None,
                    };
                    field.arguments.set(generic, asked.map_or(known.clone(), |asked| filled(&known, asked)));
                }
                Some(self.type_of_field(&field))
            }
            Shape::Operation(Operator::Either, _) => outer(),
            Shape::Operation(Operator::AddressOf, _) => outer().map(|it| peeled(&it).clone()),
            Shape::Operation(operator::TRY, _) => Some(Type::compound(form::TRIED, [outer()?])),
            Shape::Operation(operator::TUPLE, _) => outer()?.parts(Form::Tuple)?.get(index).cloned(),
            Shape::Operation(operator::ARRAY, _) => match outer()? {
                Type::Compound(Form::Array | Form::Slice, element) => element.first().cloned(),
                _ => None,
            },
            _ => None,
        }
    }
}
