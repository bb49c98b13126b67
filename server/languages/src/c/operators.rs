//! What operators yield, on pointers, on numbers and on classes that overload them.

use purlin_graph::facts::{Form, Operator, Shape};
use purlin_graph::*;

use super::macros::Expanding;
use super::names::Sought;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;

/// Classes whose `operator->` leads to the next.
const MAX_ARROWS: usize = 8;

impl<'g> Query<'_, 'g> {
    pub fn operate(
        self,
        operator: Operator,
        operands: &[Expression<'g>],
        expanding: Expanding<'_, 'g>,
    ) -> Type<'g> {
        let Some(&first) = operands.first() else {
            return if operator == operator::GLOBAL {
                Type::Module(Module::Path("".into()))
            } else {
                Type::UNINFERRED
            };
        };
        let operand =
            |index: usize| operands.get(index).map_or(Type::UNINFERRED, |it| self.type_of(*it, expanding));
        let from = expanding.map_or(first.file, |it| it.outermost().file);
        let each = |change: &dyn Fn(&Type<'g>) -> Type<'g>| for_each_build(&operand(0), change);
        match operator {
            operator::SAME => operand(0),
            operator::THIS => {
                let Shape::Declared(around) = first.shape else { return Type::UNINFERRED };
                let around = expanding.and_then(|it| it.outermost().owner()).unwrap_or(first.at(around));
                wrapped(Form::Pointer, self.class_around(around).unwrap_or(Type::Unknown(Cause::Macro)))
            }
            operator::TYPE_OF => match operand(0) {
                written @ Type::Meta(_) => written,
                value => value.meta(),
            },
            operator::NEW => wrapped(Form::Pointer, operand(0).denoted()),
            operator::ARROW => each(&|it| self.arrow(it, from)),
            Operator::AddressOf => each(&|it| wrapped(Form::Pointer, unreferenced(it).clone())),
            Operator::Dereference => each(&|it| self.target(it, "operator*", from)),
            Operator::Index => each(&|it| self.target(it, "operator[]", from)),
            Operator::Iterate(_) => each(&|range| match pointee(range) {
                Some(element) => element.clone(),
                None => for_each_build(&self.result_of_operator(range, "begin", from), |it| {
                    self.target(it, "operator*", from)
                }),
            }),
            Operator::Part(position) => each(&|it| self.entry(it, position.into(), from)),
            Operator::Either => {
                let is_telling = |it: &Type<'g>| {
                    !it.is_unknown()
                        && built_in_name(plain(it)).is_none_or(|it| !matches!(it, "nullptr" | "int" | "void"))
                };
                let first = operand(0);
                if is_telling(&first) || operands.len() == 1 {
                    return first;
                }
                Some(operand(1)).filter(|it| is_telling(it) || !first.is_unknown()).unwrap_or(first)
            }
            _ => self.arithmetic(operator, &operand(0), operands.get(1).map(|_| operand(1)), from),
        }
    }

    fn arithmetic(
        self,
        operator: Operator,
        left: &Type<'g>,
        right: Option<Type<'g>>,
        from: &'g SourceFile,
    ) -> Type<'g> {
        let right = right.unwrap_or_else(|| built_in("int"));
        let is_class = |it: &Type<'g>| plain(it).declaration().is_some_and(is_class);
        match (pointee(left), pointee(&right)) {
            // `(T) *p` and `(T) -1` are casts that the grammar could not tell from arithmetic.
            _ if matches!(left, Type::Meta(_)) => left.clone().denoted(),
            _ if operator == operator::SHIFT && is_class(left) => {
                match self.result_of_operator(left, "operator<<", from) {
                    Type::Unknown(_) => Type::UNINFERRED,
                    result => result,
                }
            }
            _ if is_class(left) => self.result_of_operator(
                left,
                if operator == operator::MINUS { "operator-" } else { "operator+" },
                from,
            ),
            _ if is_class(&right) && plain(&right).declaration().is_some_and(|it| it.file.is_stub()) => {
                plain(&right).clone()
            }
            _ if is_class(&right) => Type::UNINFERRED,
            (Some(_), Some(_)) => built_in("long"),
            (Some(_), None) => decayed(left),
            (None, Some(_)) if operator != operator::MINUS => decayed(&right),
            _ if is_opaque(left) => plain(left).clone(),
            _ if is_opaque(&right) && operator != operator::SHIFT => plain(&right).clone(),
            _ => {
                let counted = [left, if operator == operator::SHIFT { left } else { &right }];
                counted
                    .into_iter()
                    .map(plain)
                    .chain([&built_in("int")])
                    .max_by_key(|it| number_rank(it))
                    .cloned()
                    .unwrap_or(Type::UNINFERRED)
            }
        }
    }

    /// What `*` or `[]` yields.
    fn target(self, of: &Type<'g>, overload: &str, from: &'g SourceFile) -> Type<'g> {
        match (pointee(of), plain(of)) {
            (Some(target), Type::Compound(Form::Array, _)) if is_const(of) && !is_const(target) => {
                wrapped(form::CONST, target.clone())
            }
            (Some(target), _) => target.clone(),
            (None, function @ Type::Function(_)) => function.clone(),
            (None, _) => self.result_of_operator(of, overload, from),
        }
    }

    fn arrow(self, of: &Type<'g>, from: &'g SourceFile) -> Type<'g> {
        let mut pointer = of.clone();
        for _ in 0..MAX_ARROWS {
            match pointee(&pointer) {
                Some(target) => return target.clone(),
                None if pointer.is_unknown() => return pointer,
                None => pointer = self.result_of_operator(&pointer, "operator->", from),
            }
        }
        Type::Unknown(Cause::TooComplex)
    }

    /// What a member that the syntax calls returns, if its overloads agree or the object's `const` chooses.
    pub fn result_of_operator(self, object: &Type<'g>, name: &str, from: &'g SourceFile) -> Type<'g> {
        let binding =
            self.member_of(object, Sought { name, spaces: space::ORDINARY, file: from, offset: u32::MAX });
        let mut overloads: Vec<_> =
            binding.instances().iter().filter(|it| it.declaration.kind.is_callable()).collect();
        if name == "operator*" {
            overloads.retain(|it| it.declaration.parameters.is_empty());
        }
        overloads.sort_by_key(|it| it.declaration.has(flag::CONST) != is_const(object));
        match binding {
            Binding::Unknown(Cause::NoSuchMember) => Type::UNINFERRED,
            Binding::Unknown(cause) => Type::Unknown(cause),
            Binding::Foreign => Type::Unknown(Cause::MissingDependency),
            _ => either(overloads.into_iter().map(|it| self.reduced(self.binder.result(it), from))),
        }
    }
}
