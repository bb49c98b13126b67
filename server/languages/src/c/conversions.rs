//! How well an argument fits a parameter, by the ranks that choose among overloads.

use purlin_graph::facts::{Form, Kind, Operator, Shape};
use purlin_graph::*;

use super::macros::Expanding;
use super::rules::Query;
use super::types::*;
use super::vocabulary::*;
use crate::fit::Fit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    No,
    /// It goes to `...`.
    Ellipsis,
    /// By a constructor or a conversion operator.
    User,
    ToBool,
    ToVoidPointer,
    Conversion,
    /// To a base class. The nearer it is, the higher the number.
    ToBase(u8),
    Promotion,
    /// The same type. The number says how well its `const` and its kind of reference fit.
    Exact(u8),
}

pub struct Value<'g> {
    pub of: Type<'g>,
    is_lvalue: bool,
    is_zero: bool,
}

impl<'g> Query<'_, 'g> {
    pub fn value(self, argument: Expression<'g>, expanding: Expanding<'_, 'g>) -> Value<'g> {
        let of = match argument.shape {
            // Its type would be that of the parameter.
            Shape::Record { annotation: None, .. } => Type::UNINFERRED,
            _ => self.type_of(argument, expanding),
        };
        let has_place = match &argument.fact.shape {
            Shape::Reference(_) => plain(&of).declaration().is_none_or(|it| it.kind != Kind::Enum),
            Shape::Operation(operator, _) => {
                matches!(*operator, Operator::Index | Operator::Dereference | operator::SAME)
            }
            _ => false,
        };
        let is_zero = &argument.file.text()[argument.span.range()] == "0";
        Value { is_lvalue: has_place || of.parts(form::REFERENCE).is_some(), is_zero, of }
    }

    /// `None` if that cannot be told. The parameter may mention the function's `free` generics.
    pub fn rank(self, parameter: &Type<'g>, value: &Value<'g>, free: &[Declaration<'g>]) -> Option<Rank> {
        if is_opaque(&value.of) {
            return (self.same_type(plain(parameter), plain(&value.of)) == Fit::Yes)
                .then(|| self.exact(parameter, value));
        }
        if parameter.any(&|it| matches!(it, Type::Parameter(it) if free.contains(it))) {
            return match self.deduce(parameter, &value.of, free, &mut Arguments::default()) {
                Fit::Yes if matches!(plain(parameter), Type::Parameter(_)) && !is_const(parameter) => {
                    Some(Rank::Exact(BEST))
                }
                Fit::Yes => Some(self.exact(parameter, value)),
                Fit::Maybe => None,
                Fit::No => Some(Rank::No),
            };
        }
        match self.standard(parameter, value)? {
            Rank::No if parameter.parts(form::REFERENCE).is_none() || is_const(parameter) => {
                self.by_user(plain(parameter), value)
            }
            rank => Some(rank),
        }
    }

    fn exact(self, parameter: &Type<'g>, value: &Value<'g>) -> Rank {
        let gains_const = |to: &Type<'g>, from: &Type<'g>| is_const(to) && !is_const(from);
        let qualifies_pointee =
            pointee(parameter).zip(pointee(&value.of)).is_some_and(|(to, from)| gains_const(to, from));
        let is_second_best = match parameter {
            Type::Compound(form::RVALUE, _) if value.is_lvalue || is_const(&value.of) => return Rank::No,
            Type::Compound(form::REFERENCE, _)
                if !is_const(parameter) && (!value.is_lvalue || is_const(&value.of)) =>
            {
                return Rank::No;
            }
            Type::Compound(form::REFERENCE, _) => !value.is_lvalue || gains_const(parameter, &value.of),
            _ => false,
        };
        Rank::Exact(BEST - u8::from(is_second_best) - 2 * u8::from(qualifies_pointee))
    }

    fn standard(self, parameter: &Type<'g>, value: &Value<'g>) -> Option<Rank> {
        let (to, from) = (decayed(parameter), decayed(&value.of));
        let is_enum = |it: &Type<'g>| {
            it.declaration().is_some_and(|it| it.kind == Kind::Enum && it.has(flag::TRANSPARENT))
        };
        let (to_name, from_name) = (built_in_name(&to), built_in_name(&from));
        let may_be_temporary = parameter.parts(form::REFERENCE).is_none() || is_const(parameter);
        let rank = match (pointee(&to), pointee(&from)) {
            _ if self.same_type(&to, &from) == Fit::Yes => return Some(self.exact(parameter, value)),
            _ if is_opaque(&to) || matches!(from, Type::Meta(_)) => return None,
            (Some(to), Some(from)) if is_const(from) && !is_const(to) && !is_opaque(to) => Rank::No,
            (Some(to), Some(from)) => match self.same_type(plain(to), plain(from)) {
                Fit::Yes => self.exact(parameter, value),
                _ if built_in_name(plain(to)) == Some("void") => Rank::ToVoidPointer,
                Fit::Maybe => return None,
                Fit::No => self.to_base(plain(to), plain(from))?,
            },
            (Some(_), None) if value.is_zero || from_name == Some("nullptr") => Rank::Conversion,
            (None, Some(_)) if to_name == Some("bool") => Rank::ToBool,
            _ if number_rank(&to).is_some() && (number_rank(&from).is_some() || is_enum(&from)) => {
                let is_narrow = is_enum(&from) || number_rank(&from) < number_rank(&to);
                let promotes = (to_name == Some("int") && is_narrow)
                    || (to_name, from_name) == (Some("double"), Some("float"));
                if promotes { Rank::Promotion } else { Rank::Conversion }
            }
            _ if self.same_type(&to, &from) == Fit::Maybe => return None,
            _ if self.exact(parameter, value) == Rank::No => Rank::No,
            _ => return self.to_base(&to, &from),
        };
        Some(if may_be_temporary { rank } else { Rank::No })
    }

    fn to_base(self, to: &Type<'g>, from: &Type<'g>) -> Option<Rank> {
        let (Type::Named(_), Type::Named(class)) = (to, from) else { return Some(Rank::No) };
        let ancestry = self.ancestry(class);
        let distance =
            ancestry.bases.iter().position(|it| self.same_type(to, &Type::Named(it.clone())) != Fit::No);
        match distance {
            Some(distance) => Some(Rank::ToBase(u8::MAX.saturating_sub(distance as u8))),
            None => ancestry.unseen.is_none().then_some(Rank::No),
        }
    }

    fn by_user(self, to: &Type<'g>, value: &Value<'g>) -> Option<Rank> {
        let mut ways: Vec<Option<Rank>> = Vec::new();
        if let Type::Named(class) = to {
            let class = self.completed(class, class.declaration.file);
            let constructors = class
                .declaration
                .members_named(class.declaration.name())
                .filter(|it| !it.has(flag::EXPLICIT));
            for constructor in constructors.filter(|it| it.parameters().skip(1).all(|it| !it.is_mandatory()))
            {
                let Some(first) = constructor.parameters().next() else {
                    // It inherits constructors.
                    ways.extend((constructor.kind == Kind::Alias).then_some(None));
                    continue;
                };
                let parameter = self.binder.type_of_instance(&class.part(first));
                let free: Vec<_> = constructor.generics().collect();
                ways.push(match free.is_empty() {
                    true => self.standard(&parameter, value),
                    false => self
                        .rank(&parameter, value, &free)
                        .filter(|it| *it == Rank::No || !constructor.has(flag::CONSTRAINED)),
                });
            }
            ways.extend((!is_definition(class.declaration)).then_some(None));
        }
        if let Type::Named(class) = plain(&value.of) {
            let classes =
                [self.completed(class, class.declaration.file)].into_iter().chain(self.ancestry(class).bases);
            for class in classes {
                for operator in
                    class.declaration.members().filter(|it| it.has(flag::CONVERTS) && !it.has(flag::EXPLICIT))
                {
                    let converted = Value {
                        of: self.binder.result(&class.part(operator)),
                        is_lvalue: false,
                        is_zero: false,
                    };
                    ways.push(self.standard(to, &converted).filter(|_| !is_opaque(&converted.of)));
                }
            }
        }
        // A lambda may become a pointer to a function.
        let is_lambda = matches!(plain(&value.of), Type::Function(_)) && to.parts(Form::Pointer).is_some();
        match ways.iter().flatten().any(|it| *it != Rank::No) {
            true => Some(Rank::User),
            false => (!ways.contains(&None) && !is_lambda).then_some(Rank::No),
        }
    }
}

const BEST: u8 = 3;
