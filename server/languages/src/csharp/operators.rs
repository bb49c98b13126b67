//! What operators, loops, queries and deconstructions give.

use purlin_graph::facts::{Form, Kind, Modifiers, Operator};
use purlin_graph::*;

use super::conversions::{is_marker, is_numeric, tuple_elements, widens};
use super::hierarchy::{element_of, underlying};
use super::members::carries_ours;
use super::namespaces::core_name;
use super::overloads::{Attempt, Given};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

/// What arithmetic turns smaller numbers into, narrowest first.
const PROMOTIONS: [&str; 9] =
    ["Int32", "UInt32", "IntPtr", "UIntPtr", "Int64", "UInt64", "Single", "Double", "Decimal"];

impl<'g> Query<'_, 'g> {
    pub fn operate(self, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        let operand =
            |index: usize| operands.get(index).map_or(Type::UNINFERRED, |it| self.binder.type_of(*it));
        let all = || operands.iter().map(|it| self.binder.type_of(*it));
        let value_of = |of: Type<'g>| if matches!(of, Type::Meta(_)) { of.denoted() } else { of };
        match operator {
            THIS => operand(0).denoted(),
            BASE => self.base_class(&operand(0).denoted()),
            ROOT => Type::Module(Module::Path("".into())),
            REF_ARGUMENT | OUT_ARGUMENT => operand(0),
            VALUE_OF => value_of(operand(0)),
            UNWRAP => underlying(&operand(0)),
            LIFT => self.nullable(operand(0)),
            COLLECTION => Type::Constant(ELEMENTS.into()),
            IMPLICIT_ARRAY => Type::compound(Form::Array, [operand(0)]),
            TUPLE => Type::compound(Form::Tuple, all().map(value_of)),
            GROUPING => self.core_generic("Linq.IGrouping", &[operand(0), operand(1)]),
            QUERY => self.query_result(&operand(0), operand(1), operands.get(2).copied()),
            RANGE_VARIABLE => {
                let selected = || {
                    self.parameter_types(&self.invoke_method(
                        &self.selection(*operands.get(1)?, Type::UNINFERRED)?.slots.pop()?.1,
                    )?)
                    .pop()
                };
                self.element(&operand(0)).or_else(selected).unwrap_or(Type::Unknown(operand(0).cause()))
            }
            COALESCE => self.either(vec![underlying(&operand(0)), operand(1)]),
            Operator::Either => self.either(all().collect()),
            Operator::Await => operand(0),
            Operator::Slice => element_of(&operand(0))
                .map_or(Type::UNINFERRED, |it| self.core_generic("Span", std::slice::from_ref(it))),
            Operator::AddressOf => Type::compound(Form::Pointer, [operand(0)]),
            Operator::Dereference => {
                operand(0).parts(Form::Pointer).and_then(<[_]>::first).cloned().unwrap_or(Type::UNINFERRED)
            }
            Operator::Iterate(_) => self.iterated(&operand(0), operands.get(1).copied()),
            Operator::Part(index) => match operand(0) {
                Type::Compound(_, parts) => {
                    parts.get(usize::from(index)).cloned().unwrap_or(Type::UNINFERRED)
                }
                other => Type::Unknown(other.cause()),
            },
            DECONSTRUCT => operands
                .first()
                .and_then(|it| self.deconstructed(it.occurrence()?))
                .unwrap_or(Type::UNINFERRED),
            LAMBDA_PARAMETER => operands
                .first()
                .zip(operands.get(1))
                .and_then(|it| self.lambda_parameter(*it.0, *it.1))
                .unwrap_or(Type::UNINFERRED),
            _ => symbol_of(operator).map_or(Type::UNINFERRED, |symbol| self.arithmetic(symbol, operands)),
        }
    }

    fn base_class(self, of: &Type<'g>) -> Type<'g> {
        let Some(class) = of.declaration() else { return Type::Unknown(of.cause()) };
        let ancestry = self.ancestry(class);
        let base = ancestry.classes.get(1).map(|it| Type::Named(it.clone()));
        let is_unseen = base.as_ref().is_none_or(|it| core_name(it) == Some("Object"));
        ancestry.unseen_classes.first().filter(|_| is_unseen).cloned().or(base).unwrap_or(Type::UNINFERRED)
    }

    /// Values without a type of their own take that of the others.
    fn either(self, mut types: Vec<Type<'g>>) -> Type<'g> {
        if let [only] = &types[..] {
            return only.clone();
        }
        let has_null = types.iter().any(|it| is_marker(it, NULL));
        types.retain(|it| !matches!(it, Type::Constant(_) | Type::Function(_)));
        match types.iter().find(|it| it.is_unknown()) {
            Some(unknown) => unknown.clone(),
            None if types.is_empty() => Type::Constant(ANY_VALUE.into()),
            None => self
                .common_type(&types)
                .map_or(Type::UNINFERRED, |it| if has_null { self.nullable(it) } else { it }),
        }
    }

    /// `current` is what the enumerator that a `foreach` asks for holds.
    fn iterated(self, source: &Type<'g>, current: Option<Expression<'g>>) -> Type<'g> {
        let is_ours = source.declaration().is_some_and(|it| !it.file.is_stub());
        let by_pattern = || current.map(|it| self.binder.type_of(it));
        let own =
            is_ours.then(by_pattern).flatten().filter(|it| !it.is_unknown() && *it != Type::foreign(""));
        own.or_else(|| self.element(source)).or_else(by_pattern).unwrap_or(Type::Unknown(source.cause()))
    }

    /// A query over something other than a sequence gives whatever that type's own methods do.
    fn query_result(self, source: &Type<'g>, element: Type<'g>, select: Option<Expression<'g>>) -> Type<'g> {
        let queryable = self.core_generic("Linq.IQueryable", std::slice::from_ref(&element));
        match source {
            _ if queryable.declaration().is_some_and(|it| !self.as_ancestor(source, it).is_empty()) => {
                queryable
            }
            Type::Named(_)
                if self.element(source).is_none()
                    && !source.declaration().is_some_and(|it| it.file.is_stub()) =>
            {
                let selector = self.core_generic("Func", &[Type::UNINFERRED, element]);
                select
                    .and_then(|it| self.selection(it, selector))
                    .map_or(Type::UNINFERRED, |it| self.binder.result(&it.member.instance))
            }
            _ => self.core_generic("Collections.Generic.IEnumerable", &[element]),
        }
    }

    /// The `Select` that takes this selector, if there is just one.
    fn selection(self, select: Expression<'g>, selector: Type<'g>) -> Option<Attempt<'g>> {
        let mut choice =
            self.choose(select.occurrence()?, &[Given::typed(selector, Modifiers::empty())], 0, &[]);
        choice.pop().filter(|_| choice.is_empty())
    }

    /// The types of the parts, in a compound of no particular form.
    fn deconstructed(self, method: Occurrence<'g>) -> Option<Type<'g>> {
        let whole = self.binder.type_of(method.base()?);
        if let Some(elements) = tuple_elements(&underlying(&whole)) {
            return Some(Type::compound(Form::Slice, elements.iter().cloned()));
        }
        let positional = || {
            let Type::Named(record) = &whole else { return None };
            let mut constructors = self.declared(record.declaration, record.declaration.name()).into_iter();
            constructors.find(|it| it.has(PRIMARY)).map(|it| record.part(it))
        };
        let function = match self.binder.bind(method) {
            Binding::Declarations(found)
                if found.first()?.declaration.file.is_in_project() || positional().is_none() =>
            {
                found.into_iter().next()
            }
            _ => positional(),
        };
        Some(function.map_or(Type::Unknown(whole.cause()), |it| {
            Type::compound(Form::Slice, self.parameter_types(&it))
        }))
    }

    fn arithmetic(self, symbol: &str, operands: &[Expression<'g>]) -> Type<'g> {
        let types: Vec<_> = operands.iter().map(|it| self.binder.type_of(*it)).collect();
        let plain: Vec<_> = types.iter().map(underlying).collect();
        let result = self
            .declared_operator(symbol, operands, &plain)
            .unwrap_or_else(|| self.built_in_operator(symbol, operands, &plain));
        if plain == types { result } else { self.nullable(result) }
    }

    fn declared_operator(
        self,
        symbol: &str,
        operands: &[Expression<'g>],
        types: &[Type<'g>],
    ) -> Option<Type<'g>> {
        if types.iter().all(|it| is_numeric(it) || matches!(core_name(it), Some("String" | "Boolean"))) {
            return None;
        }
        let rated = |operator: Instance<'g>| {
            let parameters = Some(self.parameter_types(&operator)).filter(|it| it.len() == types.len())?;
            let sides = || operands.iter().zip(types).zip(&parameters);
            let fit =
                Fit::all(sides().map(|((value, of), to)| self.assigns(of, to).max(self.fits(*value, to))));
            let exact = sides().filter(|((_, of), to)| self.same_type(of, to) == Fit::Yes).count();
            (fit != Fit::No).then(|| ((fit, exact), self.binder.result(&operator)))
        };
        let rated: Vec<_> =
            self.operators(types, &format!("operator {symbol}")).into_iter().filter_map(rated).collect();
        let best = rated.iter().max_by_key(|it| it.0)?;
        Some(if rated.iter().all(|it| it.0 < best.0 || it.1 == best.1) {
            best.1.clone()
        } else {
            Type::Unknown(Cause::SeveralCandidates)
        })
    }

    fn built_in_operator(self, symbol: &str, operands: &[Expression<'g>], types: &[Type<'g>]) -> Type<'g> {
        let is_kind = |of: &&Type<'g>, kind| of.declaration().is_some_and(|it| it.kind == kind);
        let counted =
            if matches!(symbol, "<<" | ">>" | ">>>") { &types[..types.len().min(1)] } else { types };
        let keeps_type = |it: &&Type<'g>| {
            is_kind(it, Kind::Enum) || is_kind(it, Kind::Type) || it.parts(Form::Pointer).is_some()
        };
        if symbol == "+" && types.iter().any(|it| core_name(it) == Some("String")) {
            self.core("String")
        } else if symbol == "!" || counted.iter().any(|it| core_name(it) == Some("Boolean")) {
            self.core("Boolean")
        } else if let Some(kept) = counted.iter().find(keeps_type) {
            let is_distance =
                symbol == "-" && !is_kind(&kept, Kind::Type) && types.iter().all(|it| it == kept);
            if is_distance { Type::foreign("") } else { kept.clone() }
        } else if counted.iter().all(is_numeric) {
            let takes = |wide: &&&'g str| {
                let holds = |of: &Type<'g>| core_name(of).is_some_and(|it| it == **wide || widens(it, wide));
                let is_named = counted.iter().any(|it| core_name(it) == Some(**wide));
                (is_named || !wide.ends_with("Ptr"))
                    && counted.iter().zip(operands).all(|(of, it)| {
                        holds(of) || (is_named && self.value_fits(*it, &self.core(wide)) != Fit::No)
                    })
            };
            PROMOTIONS.iter().find(takes).map_or(Type::UNINFERRED, |it| self.core(it))
        } else if counted.iter().any(carries_ours) {
            Type::Unknown(counted.iter().find(|it| it.is_unknown()).map_or(Cause::Uninferred, Type::cause))
        } else {
            Type::foreign("")
        }
    }
}
