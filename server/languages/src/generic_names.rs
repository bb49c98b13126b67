//! Names with type arguments, and their calls, as C++ and C# lower them.

use purlin_graph::facts::{Context, Shape};
use purlin_graph::{Expression, Occurrence};

/// The last name of an expression, before any type arguments.
pub fn name_of(expression: Expression<'_>) -> Option<Occurrence<'_>> {
    match expression.shape {
        Shape::Instantiation { generic, .. } => expression.at(generic).occurrence(),
        _ => expression.occurrence(),
    }
}

/// A name with its type arguments, if it has any.
pub fn with_type_arguments(name: Occurrence<'_>) -> Option<Expression<'_>> {
    let own = name.expression()?;
    match own.context {
        Context::Slot { parent, .. } if matches!(own.at(parent).shape, Shape::Instantiation { .. }) => {
            Some(own.at(parent))
        }
        _ => Some(own),
    }
}

pub fn call_of(name: Occurrence<'_>) -> Option<Expression<'_>> {
    match with_type_arguments(name)?.context {
        Context::Callee(call) => Some(name.at(call)),
        _ => None,
    }
}
