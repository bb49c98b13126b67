//! Operators, most of which are calls of special methods.

use purlin_graph::facts::{Form, Kind, Operator, Shape};
use purlin_graph::{Cause, Declaration, Expression, Type};

use super::annotations::constant;
use super::calls::Given;
use super::{DYNAMIC, Typer, alternatives, distribute, is_never, is_none, stub_name, union};
use crate::python::vocabulary::*;

impl<'g> Typer<'_, 'g> {
    pub fn operate(self, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let of = |operand: &Expression<'g>| self.binder.type_of(*operand);
        match (operator, operands) {
            (Operator::Either, []) => Type::UNINFERRED,
            // What a value adds to itself, round a loop or a recursion, is left out.
            (Operator::Either, _) => {
                let mut types: Vec<_> = operands.iter().map(of).collect();
                types.retain(|it| *it != Type::Unknown(Cause::Cycle));
                if types.is_empty() { Type::Unknown(Cause::Cycle) } else { union(types) }
            }
            (NARROWED, [plain, known]) => match (of(known), plain.occurrence()) {
                (known, _) if is_never(&known) || known == Type::Unknown(Cause::Cycle) => of(plain),
                // A call in between may have given the attribute another value.
                (known, Some(name)) if is_none(&known) && name.base().is_some() => of(plain),
                (known, _) => known,
            },
            (ASSIGNED, [target, value]) => self.assigned(*target, *value),
            (INSTANCE_OF, [value, classes]) => self.intersect(&of(value), &self.instances(&of(classes))),
            (NOT_INSTANCE_OF, [value, classes]) => self.subtract(&of(value), &self.instances(&of(classes))),
            (SUBCLASS_OF, [class, classes]) => {
                self.intersect(&self.as_type(&of(class)), &self.instances(&of(classes))).meta()
            }
            (NOT_NONE, [value]) => union(alternatives(&of(value)).into_iter().filter(|it| !is_none(it))),
            (PASSED | FAILED, [value, call]) => self.guarded(of(value), *call, operator == PASSED),
            (INSTANCE, [classes]) => self.instances(&of(classes)),
            (SUPER, [class]) => match self.as_type(&of(class)).declaration() {
                Some(class) => Type::compound(ANCESTORS, [Type::Named(self.own_instance(class))]),
                None => Type::UNINFERRED,
            },
            (TUPLE, _) => Type::compound(Form::Tuple, operands.iter().map(of)),
            (TYPE_LIST, _) => Type::compound(PARAMETER_LIST, operands.iter().map(|it| self.annotated(*it))),
            (COLLECTION, [class, items @ ..]) => self.builtin(text_of(*class), items.iter().map(of)),
            (FROM_CONTEXT, [lambda, parameter]) => {
                self.lambda_parameter(*lambda, *parameter).unwrap_or(DYNAMIC)
            }
            (BINARY, [left, right, method]) => self.binary(&of(left), *right, text_of(*method)),
            (SPECIAL_CALL, [value, method]) => self.special(&of(value), text_of(*method), &[]),
            (Operator::Await, [value]) => self.awaited(&of(value)),
            (Operator::Iterate(_), [items]) => self.item(&of(items)),
            (ASYNC_ITERATE, [items]) => {
                self.awaited(&self.special(&self.special(&of(items), "__aiter__", &[]), "__anext__", &[]))
            }
            (Operator::Part(index), [whole]) => self.part(&of(whole), index.into()),
            (Operator::Index | Operator::Slice, [base, keys @ ..]) => self.subscript(*base, keys),
            _ => Type::UNINFERRED,
        }
    }

    /// Calls a method that Python looks for on the value's class.
    fn special(self, value: &Type<'g>, method: &str, arguments: &[Given<'g>]) -> Type<'g> {
        distribute(value, |part| Some(self.call(&self.attribute(part, method)?, arguments)))
    }

    fn item(self, items: &Type<'g>) -> Type<'g> {
        distribute(items, |part| match (part, self.attribute(part, "__iter__")) {
            (Type::Compound(Form::Tuple, parts), _) => Some(union(parts.iter().cloned())),
            (_, Some(method)) => Some(self.special(&self.call(&method, &[]), "__next__", &[])),
            _ => {
                Some(self.call(&self.attribute(part, "__getitem__")?, &[Given::of(self.builtin("int", []))]))
            }
        })
    }

    pub(super) fn part(self, whole: &Type<'g>, index: usize) -> Type<'g> {
        distribute(whole, |whole| match self.items(whole) {
            Some(items) => items.get(index).cloned(),
            None => (!is_none(whole)).then(|| self.item(whole)),
        })
    }

    /// The items of a tuple of known length, named or not.
    pub(super) fn items(self, tuple: &Type<'g>) -> Option<Vec<Type<'g>>> {
        let Type::Named(instance) = tuple else { return tuple.parts(Form::Tuple).map(<[_]>::to_vec) };
        let ancestors = self
            .derives_from_described(instance.declaration, "NamedTuple")
            .then(|| self.ancestors(instance))?;
        let class = ancestors.windows(2).find(|pair| pair[1].declaration.name == "NamedTuple")?[0].clone();
        let fields =
            class.declaration.members().filter(|it| it.kind == Kind::Field && it.annotation.is_some());
        Some(fields.map(|field| self.binder.type_of_instance(&class.part(field))).collect())
    }

    fn awaited(self, value: &Type<'g>) -> Type<'g> {
        distribute(&self.special(value, "__await__", &[]), |generator| match generator {
            Type::Named(instance) if stub_name(generator) == Some("Generator") => {
                instance.arguments.get(instance.declaration.generics().last()?).cloned()
            }
            _ => Some(Type::UNINFERRED),
        })
    }

    fn subscript(self, base: Expression<'g>, keys: &[Expression<'g>]) -> Type<'g> {
        let value = self.binder.type_of(base);
        if let Type::Meta(denoted) = &value {
            let is_enum = denoted
                .declaration()
                .is_some_and(|it| !it.file.is_stub() && it.generics.is_empty() && self.is_enum(it));
            return if is_enum { Type::clone(denoted) } else { self.specialise(base, denoted, keys).meta() };
        }
        let key = match keys {
            [only] => Given::written(*only),
            _ => Given::of(DYNAMIC),
        };
        let text = keys.first().map_or("", |it| &it.file.text()[it.span.range()]);
        distribute(&value, |part| {
            if let (Ok(index), Some(items)) = (text.parse::<isize>(), self.items(part)) {
                return items
                    .get(usize::try_from(index).ok().or(items.len().checked_add_signed(index))?)
                    .cloned();
            }
            match (part, keys.first().and_then(|it| constant(*it))) {
                (Type::Foreign(name, _), _) if name.starts_with(char::is_uppercase) => {
                    Some(Type::Unknown(Cause::MissingDependency))
                }
                (Type::Meta(denoted), _) => Some(self.specialise(base, denoted, keys).meta()),
                (Type::Named(it), Some(Type::Constant(key)))
                    if self.derives_from_described(it.declaration, "TypedDict") =>
                {
                    self.attribute(part, key.trim_start_matches('"'))
                }
                _ => Some(self.call(&self.attribute(part, "__getitem__")?, std::slice::from_ref(&key))),
            }
        })
    }

    /// A class with a subscripted base is none, and may be subscripted in that very base.
    fn is_enum(self, class: Declaration<'g>) -> bool {
        class.supertypes().all(|it| it.occurrence().is_some()) && self.derives_from_described(class, "Enum")
    }

    fn binary(self, left: &Type<'g>, right: Expression<'g>, method: &str) -> Type<'g> {
        let is_type = |it: &Type<'g>| matches!(it, Type::Meta(_) | Type::Foreign(..)) || is_none(it);
        if method == "or" {
            let right = self.binder.type_of(right);
            let is_written_union = (is_type(left) && (is_type(&right) || right.is_unknown()))
                || (left.is_unknown() && is_type(&right));
            if is_written_union {
                return union([self.as_type(left), self.as_type(&right)]).meta();
            }
        }
        distribute(left, |left| {
            let reflected = || {
                let method = self.attribute(&self.binder.type_of(right), &format!("__r{method}__"))?;
                Some(self.call(&method, &[Given::of(left.clone())]))
            };
            // A number or a string gives way to an operand of a project's class.
            let gives_way = stub_name(left).is_some_and(|it| matches!(it, "int" | "float" | "str"))
                && method != "mod"
                && self
                    .binder
                    .type_of(right)
                    .declaration()
                    .is_some_and(|it| !it.file.is_stub() || method == "mul");
            let direct = || {
                Some(self.call(&self.attribute(left, &format!("__{method}__"))?, &[Given::written(right)]))
            };
            gives_way.then(reflected).flatten().or_else(direct).or_else(reflected)
        })
    }

    fn lambda_parameter(self, lambda: Expression<'g>, parameter: Expression<'g>) -> Option<Type<'g>> {
        let (Shape::Declared(function), Shape::Declared(parameter)) = (&lambda.shape, &parameter.shape)
        else {
            return None;
        };
        let index = lambda.at(*function).parameters.iter().position(|it| it == parameter)?;
        alternatives(&self.binder.expected(lambda)?).iter().find_map(|wanted| match wanted.parts(CALLABLE) {
            Some(parts) => parts[0].parts(PARAMETER_LIST)?.get(index).cloned(),
            None => self.binder.parameter_types(self.signatures(wanted).first()?).get(index).cloned(),
        })
    }
}

fn text_of(constant: Expression<'_>) -> &str {
    match &constant.fact.shape {
        Shape::Constant(text) => text,
        _ => "",
    }
}
