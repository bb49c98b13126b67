//! What written types denote. They are ordinary expressions, and `typing`'s forms are classes in our stub.

use purlin_graph::facts::{Form, Kind, Shape};
use purlin_graph::{Expression, Instance, Type};

use super::matching::variables;
use super::{DYNAMIC, Typer, is_none, stub_name, union};
use crate::python::vocabulary::*;

impl<'g> Typer<'_, 'g> {
    pub(super) fn annotated(self, written: Expression<'g>) -> Type<'g> {
        self.as_type(&self.binder.type_of(written))
    }

    /// The type that a value denotes.
    pub(super) fn as_type(self, value: &Type<'g>) -> Type<'g> {
        match value {
            Type::Meta(denoted) => match stub_name(denoted) {
                Some("Any" | "Final" | "ClassVar") => DYNAMIC,
                Some("NoReturn" | "Never") => union([]),
                Some("Callable") => Type::compound(CALLABLE, [DYNAMIC, DYNAMIC]),
                _ => Type::clone(denoted),
            },
            Type::Compound(Form::Union, parts) => union(parts.iter().map(|part| self.as_type(part))),
            Type::Compound(PARAMETER_LIST, _) | Type::Foreign(..) | Type::Unknown(_) => value.clone(),
            _ if is_none(value) => value.clone(),
            _ => DYNAMIC,
        }
    }

    /// The type that `generic[written]` denotes, where `generic` denotes `denoted`.
    pub(super) fn specialise(
        self,
        generic: Expression<'g>,
        denoted: &Type<'g>,
        written: &[Expression<'g>],
    ) -> Type<'g> {
        let arguments = || written.iter().map(|it| self.annotated(*it));
        let first = || arguments().next().unwrap_or(DYNAMIC);
        let is_ellipsis =
            |it: &Expression<'g>| matches!(&it.shape, Shape::Literal(name) if name == "ellipsis");
        let bare = match denoted {
            Type::Named(instance) if instance.arguments.iter().next().is_none() => instance.declaration,
            _ => {
                let alias = generic.occurrence().and_then(|it| self.binder.bind_original(it).declaration());
                let generics = match alias.filter(|it| it.kind == Kind::TypeAlias) {
                    Some(alias) => alias.generics().collect(),
                    None => variables(std::slice::from_ref(denoted)),
                };
                return denoted.substitute(&generics.into_iter().zip(arguments()).collect());
            }
        };
        match stub_name(denoted).unwrap_or_default() {
            "Union" => union(arguments()),
            "Optional" => union([first(), self.builtin("NoneType", [])]),
            "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired" | "ReadOnly" | "InitVar"
            | "Unpack" => first(),
            "Literal" => {
                union(written.iter().map(|it| constant(*it).unwrap_or_else(|| self.literal_member(*it))))
            }
            "type" => first().meta(),
            "TypeGuard" => Type::compound(TYPE_GUARD, [first()]),
            "TypeIs" => Type::compound(TYPE_IS, [first()]),
            "Concatenate" => arguments().next_back().unwrap_or(DYNAMIC),
            "Callable" => Type::compound(CALLABLE, [first(), arguments().nth(1).unwrap_or(DYNAMIC)]),
            "tuple" if !written.last().is_some_and(is_ellipsis) => Type::compound(Form::Tuple, arguments()),
            _ => {
                let arguments = self.generics(bare).iter().copied().zip(arguments()).collect();
                Type::Named(Instance { declaration: bare, arguments })
            }
        }
    }

    fn literal_member(self, written: Expression<'g>) -> Type<'g> {
        match self.binder.type_of(written) {
            Type::Meta(nested) => Type::clone(&nested),
            value => value,
        }
    }
}

/// The very string, truth value or integer that an expression is.
pub(super) fn constant(value: Expression<'_>) -> Option<Type<'_>> {
    let Shape::Literal(class) = &value.shape else { return None };
    let text = &value.file.text()[value.span.range()];
    match class.as_str() {
        "bool" if matches!(text, "True" | "False") => Some(Type::Constant(text.into())),
        "int" => Some(Type::Constant(text.into())),
        "str" if text.starts_with(['"', '\'']) => {
            Some(Type::Constant(format!("\"{}", text.trim_matches(['"', '\''])).into()))
        }
        _ => None,
    }
}
