//! What assignments and tests leave of a value's type.

use purlin_graph::facts::{Form, Kind, Shape};
use purlin_graph::{Declaration, Expression, Type};

use super::{Typer, alternatives, has_unknown, is_none, stub_name, union};
use crate::python::vocabulary::*;

impl<'g> Typer<'_, 'g> {
    /// The type of an assignment's target, if an annotation gives it one.
    pub(super) fn written_type(self, target: Expression<'g>) -> Option<Type<'g>> {
        let is_written = match (target.occurrence(), &target.shape) {
            (Some(name), _) => match name.base() {
                Some(base) => self.assignment_rule(&self.binder.type_of(base), name.name()).0,
                None => self
                    .binder
                    .find(name)
                    .declarations()
                    .any(|it| it.annotation.is_some() && it.kind != Kind::Class),
            },
            (_, Shape::Operation(NARROWED, operands)) => return self.written_type(target.at(operands[0])),
            (_, shape) => matches!(shape, Shape::Declared(_)),
        };
        is_written.then(|| self.binder.type_of(target))
    }

    pub(super) fn assigned(self, target: Expression<'g>, value: Expression<'g>) -> Type<'g> {
        let attribute =
            target.occurrence().and_then(|name| Some((self.binder.type_of(name.base()?), name.name())));
        if attribute.is_some_and(|(receiver, name)| self.assignment_rule(&receiver, name).1) {
            return self.binder.type_of(target);
        }
        let value = self.binder.type_of(value);
        let Some(written) = self.written_type(target) else { return value };
        let declared = alternatives(&written);
        let narrow = |part: Type<'g>| match part {
            Type::Unknown(_) | Type::Function(_) => written.clone(),
            // The annotation knows the items of `[]`, and the keys of a dictionary that is a `TypedDict`.
            Type::Named(_) | Type::Compound(..)
                if has_unknown(&part)
                    || stub_name(&part).is_some_and(|it| matches!(it, "list" | "dict" | "set")) =>
            {
                let same = declared
                    .iter()
                    .find(|it| it.declaration().is_some() && it.declaration() == part.declaration());
                let fitting = || declared.iter().find(|it| !it.is_unknown() && self.fits(it, &part));
                let is_ours = part.declaration().is_some_and(|it| !it.file.is_stub());
                same.or_else(|| fitting().filter(|_| !is_ours)).cloned().unwrap_or(if is_ours {
                    part
                } else {
                    written.clone()
                })
            }
            _ if !self.fits(&written, &part) => written.clone(),
            _ => part,
        };
        union(alternatives(&value).into_iter().map(narrow))
    }

    /// The instances of a class, or of a tuple or union of classes.
    pub(super) fn instances(self, classes: &Type<'g>) -> Type<'g> {
        union(alternatives(classes).iter().map(|classes| match classes {
            Type::Compound(Form::Tuple, parts) => union(parts.iter().map(|it| self.instances(it))),
            Type::Named(tuple) if stub_name(classes) == Some("tuple") => {
                union(tuple.type_arguments().map(|it| self.as_type(&it)))
            }
            _ => self.as_type(classes),
        }))
    }

    /// What is left of `value` when it is one of `wanted`.
    pub(super) fn intersect(self, value: &Type<'g>, wanted: &Type<'g>) -> Type<'g> {
        let (parts, classes) = (alternatives(value), alternatives(wanted));
        let pairs = || classes.iter().flat_map(|class| parts.iter().map(move |part| (part, class)));
        let related = pairs().filter_map(|(part, class)| match part {
            _ if is_none(part) && !is_none(class) => None,
            Type::Unknown(_) | Type::Foreign(..) => Some(class.clone()),
            _ if class.is_unknown() => Some(union([part.clone(), class.clone()])),
            _ if self.is_instance(part, class) => Some(part.clone()),
            _ if self
                .views(part)
                .iter()
                .any(|(view, _)| view.is_unknown() || self.is_instance(class, view)) =>
            {
                Some(self.with_arguments_of(class, part))
            }
            _ => None,
        });
        let related: Vec<_> = related.collect();
        if !related.is_empty() {
            return union(related);
        }
        // Unrelated classes meet in a subclass of both.
        let both = |(part, class): (&Type<'g>, &Type<'g>)| match stub_name(part) {
            Some(_) => class.clone(),
            None => Type::compound(Form::Intersection, [class.clone(), part.clone()]),
        };
        if parts.is_empty() { wanted.clone() } else { union(pairs().map(both)) }
    }

    /// `list` for a `Sequence[Item]` is a `list[Item]`.
    fn with_arguments_of(self, class: &Type<'g>, wider: &Type<'g>) -> Type<'g> {
        let (Type::Named(narrow), Type::Named(wide)) = (class, wider) else { return class.clone() };
        let own = self.own_instance(narrow.declaration);
        let ancestor =
            self.as_ancestor(&own, wide.declaration).filter(|_| narrow.arguments.iter().next().is_none());
        let mut narrow = narrow.clone();
        if let Some(ancestor) = ancestor {
            self.solve(&Type::Named(ancestor), wider, &mut narrow.arguments);
        }
        Type::Named(narrow)
    }

    pub(super) fn subtract(self, value: &Type<'g>, unwanted: &Type<'g>) -> Type<'g> {
        let classes = alternatives(unwanted);
        union(
            alternatives(value)
                .into_iter()
                .filter(|part| !classes.iter().any(|class| self.is_instance(part, class))),
        )
    }

    /// Whether every value of one type is surely an instance of a class.
    fn is_instance(self, value: &Type<'g>, class: &Type<'g>) -> bool {
        let is_one = |view: &Type<'g>| match (view, class) {
            (Type::Compound(Form::Intersection, parts), _) => {
                parts.iter().any(|it| self.is_instance(it, class))
            }
            (Type::Meta(ours), Type::Meta(theirs)) => self.is_instance(ours, theirs),
            (Type::Meta(_), _) => matches!(stub_name(class), Some("type" | "object")),
            (Type::Foreign(ours, _), Type::Foreign(theirs, _)) => ours == theirs,
            _ => self.instance_of(class).is_some_and(|class| {
                let class = class.declaration;
                self.instance_of(view).is_some_and(|it| self.derives(it.declaration, class))
                    || (self.is_protocol(class) && self.conforms(view, class))
            }),
        };
        self.views(value).iter().all(|(view, _)| is_one(view))
    }

    /// After a call on the value came out true or false.
    pub(super) fn guarded(self, value: Type<'g>, call: Expression<'g>, outcome: bool) -> Type<'g> {
        let callee = self.callee(call);
        let is_guard = |function: Declaration<'g>| {
            function
                .annotation()
                .is_some_and(|it| matches!(self.annotated(it), Type::Compound(TYPE_GUARD | TYPE_IS, _)))
        };
        if !matches!(&callee, Type::Function(signature) if is_guard(signature.function.declaration)) {
            return value;
        }
        match (self.binder.type_of(call), outcome) {
            (Type::Compound(TYPE_GUARD, wanted), true) => wanted[0].clone(),
            (Type::Compound(TYPE_IS, wanted), true) => self.intersect(&value, &wanted[0]),
            (Type::Compound(TYPE_IS, unwanted), false) => self.subtract(&value, &unwanted[0]),
            _ => value,
        }
    }
}
