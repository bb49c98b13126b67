//! The namespaces, flags, type forms and operators that only Rust knows, shared by lowering and binding.

/// Namespaces, and marks that an occurrence carries beside them.
pub mod space {
    use purlin_graph::facts::Namespaces;

    pub const VALUES: Namespaces = Namespaces::VALUES;
    pub const TYPES: Namespaces = Namespaces::TYPES;
    pub const MACROS: Namespaces = Namespaces::MACROS;
    /// What may follow a dot and be called.
    pub const METHODS: Namespaces = Namespaces::METHODS;
    /// Loop labels and lifetimes.
    pub const LABELS: Namespaces = Namespaces::LABELS;
    pub const FIELDS: Namespaces = Namespaces::from_bits_retain(1 << 5);
    /// All that one `use` can import.
    pub const ITEMS: Namespaces = Namespaces::ORDINARY.union(MACROS);
    /// Marks a name among a macro's arguments: the macro may use it in another namespace.
    pub const UNSURE: Namespaces = Namespaces::from_bits_retain(1 << 6);
    /// Marks a type whose missing arguments are inferred, not defaulted.
    pub const INFERRED: Namespaces = Namespaces::from_bits_retain(1 << 7);
    pub const QUALIFIER: Namespaces = TYPES.union(INFERRED);
}

pub mod flag {
    use purlin_graph::facts::Modifiers;

    /// A macro with `#[macro_export]`.
    pub const EXPORTED: Modifiers = Modifiers::own(0);
    /// A macro that may use an identifier that it is given as the name of a member.
    pub const NAMES_MEMBERS: Modifiers = Modifiers::own(1);
    /// A field with `#[pin]`.
    pub const PINNED: Modifiers = Modifiers::own(2);
    /// An item with `#[cfg]`.
    pub const CONDITIONAL: Modifiers = Modifiers::own(3);
    /// In the stub, a trait that nearly every standard type has, so that no `impl` is written out.
    pub const COMMON: Modifiers = Modifiers::own(4);
    /// In the stub, a type without the common traits.
    pub const BARE: Modifiers = Modifiers::own(5);
    /// A macro rule that takes more after its leading expressions.
    pub const OPEN_ENDED: Modifiers = Modifiers::own(6);
    /// A struct or variant that is built by a call.
    pub const TUPLE: Modifiers = Modifiers::own(7);
    /// An `extern crate`.
    pub const CRATE: Modifiers = Modifiers::own(8);
    /// An `extern crate` with `#[macro_use]`.
    pub const MACRO_USE: Modifiers = Modifiers::own(9);
    /// A macro that declares an item under an identifier that it is given.
    pub const DECLARES: Modifiers = Modifiers::own(10);
    /// An identifier given to a macro among items. It is in no namespace: it is a declaration only if
    /// nothing else has its name. The macro is its attribute.
    pub const GIVEN_TO_MACRO: Modifiers = Modifiers::own(11);
    /// An item with `#[cfg(test)]`.
    pub const FOR_TESTS: Modifiers = Modifiers::own(12);
}

pub mod form {
    use purlin_graph::facts::Form;

    /// Shared or mutable: members do not depend on which.
    pub const REFERENCE: Form = Form::Pointer;
    /// `dyn` or `impl`, with its bounds.
    pub const BOUNDED: Form = Form::Intersection;
    /// What one expression is in different builds.
    pub const VARIANTS: Form = Form::Union;
    pub const RAW_POINTER: Form = Form::Own(0);
    pub const NEVER: Form = Form::Own(1);
    /// A function pointer or an `Fn` bound: its parameters, then its result.
    pub const CALLABLE: Form = Form::Own(2);
    /// A type, then one of its associated types.
    pub const ASSOCIATED: Form = Form::Own(3);
    /// `<Type as Trait>`.
    pub const QUALIFIED: Form = Form::Own(4);
    /// A macro's argument, then the field that a pattern takes from it.
    pub const MATCHED: Form = Form::Own(5);
    /// What `project()` makes of a pinned struct or enum.
    pub const PROJECTED: Form = Form::Own(6);
    /// An expectation only: whatever gives this type under `?`.
    pub const TRIED: Form = Form::Own(7);
}

pub mod operator {
    use purlin_graph::facts::Operator;

    /// A type, then its bounds. An item keeps these among its attributes.
    pub const PREDICATE: Operator = Operator::Own(0);
    /// `Name = Type` among a trait's arguments.
    pub const BINDING: Operator = Operator::Own(1);
    pub const TRY: Operator = Operator::Own(2);
    pub const ASYNC: Operator = Operator::Own(3);
    pub const TUPLE: Operator = Operator::Own(4);
    pub const ARRAY: Operator = Operator::Own(5);
    pub const RANGE: Operator = Operator::Own(6);
    /// The macro's name, then its arguments.
    pub const MACRO: Operator = Operator::Own(7);
    /// A matched value, then the key of the field that the pattern takes.
    pub const FIELD: Operator = Operator::Own(8);
    /// One element of a matched slice.
    pub const ELEMENT: Operator = Operator::Own(9);
    /// A matched tuple, then a constant: how many elements follow the one that the pattern takes.
    pub const FROM_END: Operator = Operator::Own(10);
    /// The name of an operator's trait as a constant, then its operands.
    pub const OVERLOADED: Operator = Operator::Own(11);
    /// A closure, then the position of its parameter as a constant.
    pub const PARAMETER: Operator = Operator::Own(12);
    pub const PIN: Operator = Operator::Own(13);
    pub const THREAD_LOCAL: Operator = Operator::Own(14);
    /// A written type, then the value that fills its `_` holes.
    pub const ASCRIBED: Operator = Operator::Own(15);
    pub const NEVER: Operator = Operator::Own(16);
}

/// The name of the alias that stands for a glob import.
pub const GLOB: &str = "*";
