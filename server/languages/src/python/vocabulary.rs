//! The operators, forms and modifiers that only Python has: what its lowering and its typer agree on.

use purlin_graph::facts::{Form, Modifiers, Namespaces, Operator};

/// A name or attribute, then what is known to reach it there.
pub const NARROWED: Operator = Operator::Own(0);
/// A target, then the value that it was given.
pub const ASSIGNED: Operator = Operator::Own(1);
/// A value, then the classes that it is an instance of.
pub const INSTANCE_OF: Operator = Operator::Own(2);
pub const NOT_INSTANCE_OF: Operator = Operator::Own(3);
/// A class, then the classes that it derives from.
pub const SUBCLASS_OF: Operator = Operator::Own(4);
pub const NOT_NONE: Operator = Operator::Own(5);
/// A value, then a call on it that came out true. The function may be a type guard.
pub const PASSED: Operator = Operator::Own(6);
pub const FAILED: Operator = Operator::Own(7);
/// Left, right, and the stem of the method's name as a constant: `add` for `+`.
pub const BINARY: Operator = Operator::Own(8);
/// A value, then the name of a method to call on it as a constant.
pub const SPECIAL_CALL: Operator = Operator::Own(9);
pub const ASYNC_ITERATE: Operator = Operator::Own(10);
/// A built-in class's name as a constant, then a value for each of its generics.
pub const COLLECTION: Operator = Operator::Own(11);
pub const TUPLE: Operator = Operator::Own(12);
/// The parameter types of `Callable[[...], R]`.
pub const TYPE_LIST: Operator = Operator::Own(13);
/// The class whose ancestors `super()` searches.
pub const SUPER: Operator = Operator::Own(14);
/// An instance of the class, or of one of the classes, in the operand.
pub const INSTANCE: Operator = Operator::Own(15);
/// What a lambda's context gives the parameter in the operand: the lambda, then the parameter.
pub const FROM_CONTEXT: Operator = Operator::Own(16);

/// Parameters, then the result. The first is a [`PARAMETER_LIST`], a function to take them from, or unknown.
pub const CALLABLE: Form = Form::Own(0);
pub const PARAMETER_LIST: Form = Form::Own(1);
/// `super()` in the class of its one part.
pub const ANCESTORS: Form = Form::Own(2);
pub const TYPE_GUARD: Form = Form::Own(3);
pub const TYPE_IS: Form = Form::Own(4);

/// An attribute that only methods assign, through `self`.
pub const ON_INSTANCE: Modifiers = Modifiers::own(0);
pub const CLASS_METHOD: Modifiers = Modifiers::own(1);
pub const OVERLOAD: Modifiers = Modifiers::own(2);
/// `**keywords`.
pub const KEYWORDS: Modifiers = Modifiers::KEYWORDS;
pub const KEYWORD_ONLY: Modifiers = Modifiers::KEYWORD_ONLY;
pub const POSITIONAL_ONLY: Modifiers = Modifiers::own(5);
/// Declared in an `except` clause or away from type checkers, so that another declaration says more.
pub const FALLBACK: Modifiers = Modifiers::own(6);
/// A class whose constructor is made from its fields.
pub const DATA_CLASS: Modifiers = Modifiers::own(7);
/// A function that pytest passes to every parameter of the same name.
pub const FIXTURE: Modifiers = Modifiers::own(8);

/// The steps of an import's path, which mean modules even where a package has another use for the name.
pub const MODULES: Namespaces = Namespaces::LABELS;
/// Marks the entries of `__all__`.
pub const EXPORTS: Namespaces = Namespaces::MACROS;
/// Marks the attributes that are named at run time, as by `getattr`.
pub const REFLECTED: Namespaces = Namespaces::METHODS;
