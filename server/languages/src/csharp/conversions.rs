//! Whether two types are one, and whether a value converts to a type without a cast.
//!
//! Where a type is unknown or missing the answer is [`Fit::Maybe`], which rules nothing out.

use purlin_graph::facts::{Form, Kind, Modifiers, Operator, Shape};
use purlin_graph::*;

use super::hierarchy::{element_of, underlying};
use super::lower::integer_value;
use super::namespaces::core_name;
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

/// How far into type arguments variance is followed. Some hierarchies would lead on for ever.
const MAX_DEPTH: usize = 8;

/// Each numeric type, with those that it widens to directly.
const WIDENINGS: [(&str, &[&str]); 14] = [
    ("SByte", &["Int16"]),
    ("Byte", &["Int16", "UInt16"]),
    ("Int16", &["Int32"]),
    ("UInt16", &["Int32", "UInt32"]),
    ("Char", &["UInt16"]),
    ("Int32", &["Int64", "IntPtr"]),
    ("UInt32", &["Int64", "UInt64", "UIntPtr"]),
    ("IntPtr", &["Int64"]),
    ("UIntPtr", &["UInt64"]),
    ("Int64", &["Single", "Decimal"]),
    ("UInt64", &["Single", "Decimal"]),
    ("Single", &["Double"]),
    ("Double", &[]),
    ("Decimal", &[]),
];

pub fn is_numeric(of: &Type<'_>) -> bool {
    core_name(of).is_some_and(|name| WIDENINGS.iter().any(|it| it.0 == name))
}

pub fn widens(from: &str, to: &str) -> bool {
    WIDENINGS.iter().filter(|it| it.0 == from).flat_map(|it| it.1).any(|next| *next == to || widens(next, to))
}

pub fn is_marker(of: &Type<'_>, marker: &str) -> bool {
    matches!(of, Type::Constant(name) if name == marker)
}

fn is_object(of: &Type<'_>) -> bool {
    *of == Type::Unknown(Cause::Dynamic) || core_name(of) == Some("Object")
}

pub fn tuple_elements<'t, 'g>(of: &'t Type<'g>) -> Option<&'t [Type<'g>]> {
    Some(of.parts(Form::Tuple)?.split_last()?.1)
}

fn pairwise<'g>(ours: &[Type<'g>], theirs: &[Type<'g>], fit: impl Fn(&Type<'g>, &Type<'g>) -> Fit) -> Fit {
    if ours.len() == theirs.len() {
        Fit::all(ours.iter().zip(theirs).map(|(a, b)| fit(a, b)))
    } else {
        Fit::No
    }
}

impl<'g> Query<'_, 'g> {
    pub fn same_type(self, one: &Type<'g>, other: &Type<'g>) -> Fit {
        let each = |ours, theirs| pairwise(ours, theirs, |a, b| self.same_type(a, b));
        match (one, other) {
            _ if is_object(one) && is_object(other) => Fit::Yes,
            (Type::Unknown(_), _) | (_, Type::Unknown(_)) => Fit::Maybe,
            (Type::Foreign(name, _), known) | (known, Type::Foreign(name, _)) if name.is_empty() => {
                Fit::from(!super::members::carries_ours(known)).min(Fit::Maybe)
            }
            (Type::Foreign(ours, first), Type::Foreign(theirs, second)) if ours == theirs => {
                each(first, second)
            }
            (Type::Named(ours), Type::Named(theirs)) => self.same_instance(ours, theirs),
            (Type::Compound(ours, first), Type::Compound(theirs, second)) if ours == theirs => {
                each(tuple_elements(one).unwrap_or(first), tuple_elements(other).unwrap_or(second))
            }
            _ => Fit::from(one == other),
        }
    }

    pub fn same_instance(self, ours: &Instance<'g>, theirs: &Instance<'g>) -> Fit {
        let (one, other) = (ours.declaration, theirs.declaration);
        if !self.rules.is_same_class(one, other) {
            return Fit::from(is_same_anonymous_type(one, other));
        }
        let pairs = self.arguments_of(ours).into_iter().zip(self.arguments_of(theirs));
        Fit::all(pairs.map(|(a, b)| self.same_type(&a.1, &b.1)))
    }

    /// By their generics and parameters. For two members without any, it is `Yes`.
    pub fn same_signature(self, one: &Instance<'g>, other: &Instance<'g>) -> Fit {
        let (ours, theirs) = (one.declaration, other.declaration);
        let all = |it: Declaration<'g>| it.receiver().into_iter().chain(it.parameters());
        if ours.generics.len() != theirs.generics.len() || all(ours).count() != all(theirs).count() {
            return Fit::No;
        }
        let renamed = with_generics_of(other, ours);
        Fit::all(all(ours).zip(all(theirs)).map(|(a, b)| {
            let types = (
                self.binder.declared_type(a).substitute(&one.arguments),
                self.binder.declared_type(b).substitute(&renamed),
            );
            Fit::from(a.modifiers.intersects(PASSING) == b.modifiers.intersects(PASSING))
                .min(self.same_type(&types.0, &types.1))
        }))
    }

    /// By the language's own conversions.
    pub fn converts(self, from: &Type<'g>, to: &Type<'g>) -> Fit {
        let is_nullable = core_name(to) == Some("Nullable");
        let (plain_from, plain_to) =
            if is_nullable { (underlying(from), underlying(to)) } else { (from.clone(), to.clone()) };
        match (core_name(&plain_from), core_name(&plain_to)) {
            _ if is_marker(from, ANY_VALUE) => Fit::Yes,
            _ if is_marker(from, NULL) => match self.is_value_type(to) {
                Some(is_value) => Fit::from(is_nullable || !is_value),
                None => Fit::Maybe,
            },
            (Some("Void"), _) => Fit::No,
            (Some(narrow), Some(wide)) if widens(narrow, wide) => Fit::Yes,
            _ => match tuple_elements(&plain_from).zip(tuple_elements(&plain_to)) {
                Some((ours, theirs)) => pairwise(ours, theirs, |a, b| self.assigns(a, b)),
                None => self.is_subtype(
                    &if is_nullable || self.is_value_type(to) == Some(true) {
                        plain_from
                    } else {
                        underlying(from)
                    },
                    &plain_to,
                    0,
                ),
            },
        }
    }

    /// By identity, as a reference, or by boxing.
    pub fn is_subtype(self, from: &Type<'g>, to: &Type<'g>, depth: usize) -> Fit {
        let same = self.same_type(from, to);
        match (from, to) {
            _ if same == Fit::Yes => Fit::Yes,
            (Type::Compound(Form::Pointer, _), Type::Compound(Form::Pointer, target))
                if target.first().and_then(core_name) == Some("Void") =>
            {
                Fit::Yes
            }
            _ if is_object(to) => Fit::from(from.parts(Form::Pointer).is_none()),
            (Type::Unknown(_), _) | (_, Type::Unknown(_)) => Fit::Maybe,
            _ if depth > MAX_DEPTH => Fit::Maybe,
            (Type::Compound(ours, first), Type::Compound(theirs, second))
                if ours == theirs && element_of(from).is_some() =>
            {
                pairwise(first, second, |a, b| self.varies(a, b, depth))
            }
            (Type::Parameter(generic), Type::Parameter(_)) => self
                .constraints(*generic)
                .iter()
                .map(|it| self.is_subtype(it, to, depth + 1))
                .max()
                .unwrap_or(Fit::No),
            (_, Type::Named(target)) => {
                let versions = self.as_ancestor(from, target.declaration);
                let best = versions.iter().map(|it| self.arguments_vary(it, target, depth)).max();
                same.max(best.unwrap_or_else(|| self.through_unseen(from, to)))
            }
            (_, Type::Foreign(..)) => same.max(self.through_unseen(from, to)),
            _ => same,
        }
    }

    /// Whether a base that we cannot read is, or may inherit from, the target.
    fn through_unseen(self, from: &Type<'g>, to: &Type<'g>) -> Fit {
        let is_closed = to.declaration().is_some_and(|it| {
            it.file.is_in_project() || it.has(SEALED) || !matches!(it.kind, Kind::Class | Kind::Interface)
        });
        let mut unseen = Vec::new();
        for root in self.roots(from) {
            match root {
                Type::Named(class) => {
                    let ancestry = self.ancestry(class.declaration);
                    let all = ancestry.unseen_classes.iter().chain(&ancestry.unseen_interfaces);
                    unseen.extend(all.map(|it| it.substitute(&class.arguments)));
                }
                other => unseen.push(other),
            }
        }
        let fit = |base: &Type<'g>| match (base, to) {
            (Type::Unknown(_), _) => {
                Fit::from(to.declaration().is_none_or(|it| !it.has(SEALED))).min(Fit::Maybe)
            }
            _ if is_closed => Fit::No,
            // A stub names its base class.
            (Type::Named(_), Type::Named(target)) if target.declaration.kind == Kind::Class => Fit::No,
            _ => self.same_type(base, to).max(Fit::Maybe),
        };
        unseen.iter().map(fit).max().unwrap_or(Fit::No)
    }

    fn arguments_vary(self, ours: &Instance<'g>, theirs: &Instance<'g>, depth: usize) -> Fit {
        let pairs = self.arguments_of(ours).into_iter().zip(self.arguments_of(theirs));
        Fit::all(pairs.map(|((_, from), (generic, to))| match generic.modifiers & PASSING {
            OUT => self.varies(&from, &to, depth),
            IN => self.varies(&to, &from, depth),
            _ => self.same_type(&from, &to),
        }))
    }

    fn varies(self, from: &Type<'g>, to: &Type<'g>, depth: usize) -> Fit {
        if self.is_value_type(from) == Some(true) {
            self.same_type(from, to)
        } else {
            self.is_subtype(from, to, depth + 1)
        }
    }

    /// Also by an implicit operator.
    pub fn assigns(self, from: &Type<'g>, to: &Type<'g>) -> Fit {
        self.with_operators(from, to, &|it| self.converts(from, it))
    }

    /// `reaches` says whether the value converts to a type by the language's own conversions.
    fn with_operators(self, from: &Type<'g>, to: &Type<'g>, reaches: &dyn Fn(&Type<'g>) -> Fit) -> Fit {
        let mut best = reaches(to);
        if best == Fit::Yes || (is_numeric(from) && is_numeric(to)) {
            return best;
        }
        let is_interface = |it: &Type<'g>| it.declaration().is_some_and(|it| it.kind == Kind::Interface);
        if is_interface(from) || is_interface(to) {
            return best;
        }
        let is_lifted =
            underlying(from) != *from && self.converts(&Type::Constant(NULL.into()), to) == Fit::Yes;
        for operator in self.operators(&[underlying(from), underlying(to)], IMPLICIT_CONVERSION) {
            let Some(source) = self.binder.parameter_types(&operator.clone().into()).pop() else { continue };
            let taken = if is_lifted {
                reaches(&source).max(self.converts(&underlying(from), &source))
            } else {
                reaches(&source)
            };
            if taken != Fit::No {
                best = best.max(taken.min(self.converts(&self.binder.result(&operator), to)));
            }
        }
        // A type that we cannot read may have an operator, but none that speaks of ours.
        let may_have_one = |unread: &Type<'g>, other: &Type<'g>| {
            matches!(underlying(unread), Type::Foreign(..))
                && !other.declaration().is_some_and(|it| it.file.is_in_project())
                && !matches!(other, Type::Parameter(_))
        };
        if may_have_one(from, to) || may_have_one(to, from) { best.max(Fit::Maybe) } else { best }
    }

    /// Those that these types and their base classes declare.
    pub fn operators(self, types: &[Type<'g>], name: &str) -> Vec<Instance<'g>> {
        let mut found: Vec<Instance<'g>> = Vec::new();
        for root in types.iter().filter(|it| !matches!(it, Type::Compound(..))).flat_map(|it| self.roots(it))
        {
            let Type::Named(root) = root else { continue };
            // The framework's own types have many interfaces, and none inherits an operator.
            let classes = match root.declaration.kind {
                Kind::Struct | Kind::Enum => vec![self.own_instance(root.declaration)],
                _ => self.ancestry(root.declaration).classes.clone(),
            };
            for class in classes {
                for operator in self
                    .declared(class.declaration, name)
                    .into_iter()
                    .map(|it| class.substitute(&root.arguments).part(it))
                {
                    found.extend((!found.contains(&operator)).then_some(operator));
                }
            }
        }
        found
    }

    /// For a value whose own form allows more than its type does. Functions are not for here.
    pub fn value_fits(self, value: Expression<'g>, to: &Type<'g>) -> Fit {
        let from = self.binder.type_of(value);
        match &value.fact.shape {
            Shape::Operation(COLLECTION, elements) => match self.collected(to) {
                Some(element) => Fit::all(value.each(elements).map(|it| self.fits(it, &element))),
                None => Fit::from(self.is_value_type(to).is_none()).min(Fit::Maybe),
            },
            Shape::Operation(Operator::Either, branches)
                if branches.len() > 1 && matches!(from, Type::Unknown(_) | Type::Constant(_)) =>
            {
                Fit::all(value.each(branches).map(|it| self.fits(it, to)))
            }
            _ if value.file.text()[value.span.range()].starts_with("$\"")
                && matches!(core_name(to), Some("FormattableString" | "IFormattable")) =>
            {
                Fit::Yes
            }
            _ => self.with_operators(&from, to, &|it| {
                self.converts(&from, it).max(self.constant_fits(value, &from, it))
            }),
        }
    }

    /// A constant converts to a narrower integer if it is small enough, and zero to any enum.
    fn constant_fits(self, value: Expression<'g>, from: &Type<'g>, to: &Type<'g>) -> Fit {
        let to = underlying(to);
        let range = match (core_name(from), core_name(&to)) {
            (Some("Int32"), _) if to.declaration().is_some_and(|it| it.kind == Kind::Enum) => 0..=0,
            (Some("Int32"), Some("SByte")) => i128::from(i8::MIN)..=i128::from(i8::MAX),
            (Some("Int32"), Some("Byte")) => 0..=i128::from(u8::MAX),
            (Some("Int32"), Some("Int16")) => i128::from(i16::MIN)..=i128::from(i16::MAX),
            (Some("Int32"), Some("UInt16")) => 0..=i128::from(u16::MAX),
            (Some("Int32"), Some("UInt32" | "UIntPtr")) | (Some("Int32" | "Int64"), Some("UInt64")) => {
                0..=i128::MAX
            }
            _ => return Fit::No,
        };
        match integer_value(&value.file.text()[value.span.range()]) {
            Some(number) => Fit::from(range.contains(&number)),
            None => Fit::from(self.may_be_constant(value)).min(Fit::Maybe),
        }
    }

    fn may_be_constant(self, value: Expression<'g>) -> bool {
        match &value.fact.shape {
            Shape::Literal(_) => true,
            Shape::Cast { value: inner, .. } => self.may_be_constant(value.at(*inner)),
            Shape::Operation(operator, operands) => {
                symbol_of(*operator).is_some() && value.each(operands).all(|it| self.may_be_constant(it))
            }
            Shape::Reference(name) => {
                self.found(value.at(*name)).first().map(|it| it.declaration).is_some_and(|it| {
                    it.kind == Kind::Constant
                        || (!it.file.is_in_project() && it.has(Modifiers::STATIC) && !it.has(PROPERTY))
                })
            }
            _ => false,
        }
    }

    /// The type of the elements that a collection expression must have to become this.
    pub fn collected(self, collection: &Type<'g>) -> Option<Type<'g>> {
        let collection = underlying(collection);
        let is_collection = match &collection {
            Type::Named(_) => core_name(&collection) != Some("String"),
            other => element_of(other).is_some(),
        };
        is_collection.then(|| self.element(&collection)).flatten()
    }
}

/// The arguments of `member`, with the generics of `method` standing for its own.
pub fn with_generics_of<'g>(member: &Instance<'g>, method: Declaration<'g>) -> Arguments<'g> {
    let mut arguments = member.arguments.clone();
    member
        .declaration
        .generics()
        .zip(method.generics())
        .for_each(|(own, other)| arguments.set(own, Type::Parameter(other)));
    arguments
}

/// Two `new { }` with the same names are one type, as far as their names tell.
pub fn is_same_anonymous_type<'g>(one: Declaration<'g>, other: Declaration<'g>) -> bool {
    [one, other].iter().all(|it| it.name.is_empty() && it.kind == Kind::Class)
        && one.members().map(Declaration::name).eq(other.members().map(Declaration::name))
}
