//! Expressions and written types, in one table.
//!
//! Syntax cannot tell them apart (`a[i](x)` is a call or a conversion), so a type is an expression
//! that turns out to denote one.

use serde::{Deserialize, Serialize};

use super::{DeclarationId, ExpressionId, Name, OccurrenceId, Span};
use crate::Cause;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExpressionFact {
    pub shape: Shape,
    pub context: Context,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// Syntax that was not understood. Its parts are still lowered.
    Opaque(Cause),
    /// A value of the built-in type with this name.
    Literal(Name),
    /// This very string or number, for a language whose types can tell one from another.
    Constant(Name),
    /// A name or a member.
    Reference(OccurrenceId),
    /// The module that an import's specifier leads to.
    Import(Name),
    /// An anonymous function or type, where it is written.
    Declared(DeclarationId),
    /// A type made of other types.
    Compound(Form, Box<[ExpressionId]>),
    /// A generic with its arguments.
    Instantiation {
        generic: ExpressionId,
        arguments: Box<[ExpressionId]>,
    },
    Call {
        callee: ExpressionId,
        arguments: Box<[Argument]>,
    },
    /// A literal with entries. Without an annotation it takes its type from its context.
    Record {
        annotation: Option<ExpressionId>,
        entries: Box<[Entry]>,
    },
    /// A value asserted to have a type.
    Cast {
        value: ExpressionId,
        annotation: ExpressionId,
    },
    /// What an operator yields is for each language to say.
    Operation(Operator, Box<[ExpressionId]>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub value: ExpressionId,
    /// The parameter's name, when the call gives it.
    pub label: Option<OccurrenceId>,
    /// A collection that stands for all remaining arguments.
    pub is_spread: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub key: Option<ExpressionId>,
    pub value: ExpressionId,
}

/// The type constructors that languages build in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Pointer,
    Slice,
    Array,
    /// Key, then value.
    Map,
    Channel,
    Tuple,
    Union,
    Intersection,
    /// One that only its language knows.
    Own(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// The first operand, subscripted by the others.
    Index,
    /// A stretch of a collection.
    Slice,
    AddressOf,
    Dereference,
    /// A value taken from a channel.
    Receive,
    /// The loop variable at this position, for a loop over the operand.
    Iterate(u16),
    /// The value at this position among the several that the operand yields.
    Part(u16),
    /// Combines its operands into a value of their type.
    Arithmetic,
    Await,
    /// Any one of its operands: a conditional's branches, a function's returns.
    Either,
    /// One that only its language knows.
    Own(u16),
}

/// Where an expression's value goes. This gives lambdas and literals their types, and marks the
/// places where one type is converted to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Context {
    #[default]
    None,
    Callee(ExpressionId),
    Argument {
        call: ExpressionId,
        index: u32,
    },
    /// Into something whose type is written here.
    Annotated(ExpressionId),
    /// Into, or compared with, this value.
    Like(ExpressionId),
    /// Into a part of this record or operation: the language says which.
    Slot {
        parent: ExpressionId,
        index: u32,
    },
    /// The key of an entry of this record.
    Key(ExpressionId),
    /// Out of a function: as its whole result, or as one of several.
    Returned {
        function: DeclarationId,
        index: Option<u16>,
    },
}
