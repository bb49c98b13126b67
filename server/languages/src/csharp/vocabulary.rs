//! The meanings that C# gives to the open parts of the facts.

use purlin_graph::facts::{Form, Modifiers, Namespaces, Operator};

pub const VALUES: Namespaces = Namespaces::VALUES;
pub const TYPES: Namespaces = Namespaces::TYPES;
pub const METHODS: Namespaces = Namespaces::METHODS;
pub const CONSTRUCTORS: Namespaces = Namespaces::MACROS;
pub const ANYTHING: Namespaces = VALUES.union(TYPES).union(METHODS);
/// Marks a name in a pattern, where the only values are constants.
pub const IN_PATTERN: Namespaces = Namespaces::from_bits_retain(1 << 5);
/// Marks the name of an attribute, which may leave out [`ATTRIBUTE`].
pub const IN_ATTRIBUTE: Namespaces = Namespaces::from_bits_retain(1 << 6);
/// Marks a name in documentation that can only be that of a parameter or a type parameter.
pub const IN_PARAMETER_TAG: Namespaces = Namespaces::from_bits_retain(1 << 7);

pub const ATTRIBUTE: &str = "Attribute";

// Declarations that no code can name.

/// One in each namespace's scope. It is attached to the full name, and visible from the end of the usings.
pub const NAMESPACE: &str = "<namespace>";
/// A `global using` that is no alias.
pub const GLOBAL_USING: &str = "<using>";
pub const INDEXER: &str = "this[]";
pub const IMPLICIT_CONVERSION: &str = "implicit operator";

pub const OVERRIDE: Modifiers = Modifiers::own(0);
pub const VIRTUAL: Modifiers = Modifiers::own(1);
pub const PARTIAL: Modifiers = Modifiers::own(2);
pub const SEALED: Modifiers = Modifiers::own(3);
pub const RECORD: Modifiers = Modifiers::own(4);
/// A field that is a property or an event.
pub const PROPERTY: Modifiers = Modifiers::own(5);
/// A member that implements one of the interface in its `supertypes`, and has no name of its own.
pub const EXPLICIT: Modifiers = Modifiers::own(6);
pub const REF: Modifiers = Modifiers::own(7);
/// Of a parameter, or the variance of a type parameter.
pub const OUT: Modifiers = Modifiers::own(8);
pub const IN: Modifiers = Modifiers::own(9);
pub const PASSING: Modifiers = REF.union(OUT).union(IN);
/// The constructor that a type's header declares.
pub const PRIMARY: Modifiers = Modifiers::own(10);
pub const GLOBAL: Modifiers = Modifiers::own(11);
/// A stub that lists all that a subclass inherits from it.
pub const COMPLETE: Modifiers = Modifiers::own(12);
/// A type parameter's `struct` and `class` constraints.
pub const ONLY_STRUCTS: Modifiers = Modifiers::own(13);
pub const ONLY_CLASSES: Modifiers = Modifiers::own(14);
/// A lambda that suits only a delegate with a result, or only one without. Lambdas have no constraints.
pub const GIVES_VALUE: Modifiers = Modifiers::own(13);
pub const GIVES_NOTHING: Modifiers = Modifiers::own(14);
/// `delegate { }`.
pub const TAKES_ANYTHING: Modifiers = Modifiers::own(15);

/// `T?`, before it is known whether `T` is a value type. Higher numbers are the ranks of arrays.
pub const NULLABLE: Form = Form::Own(0);

pub fn array_form(rank: usize) -> Form {
    if rank < 2 { Form::Array } else { Form::Own(u8::try_from(rank).unwrap_or(u8::MAX)) }
}

/// Their operand is the class around them.
pub const THIS: Operator = Operator::Own(0);
pub const BASE: Operator = Operator::Own(1);
/// What `global::` stands for.
pub const ROOT: Operator = Operator::Own(2);
/// A value of the type that is expected of the expression in whose slot it is.
pub const TARGET: Operator = Operator::Own(3);
pub const REF_ARGUMENT: Operator = Operator::Own(4);
pub const OUT_ARGUMENT: Operator = Operator::Own(5);
/// The receiver of `?.`, and the whole of such a chain.
pub const UNWRAP: Operator = Operator::Own(6);
pub const LIFT: Operator = Operator::Own(7);
pub const COALESCE: Operator = Operator::Own(8);
/// `[a, b]` and `{ a, b }`, which take their type from where they go.
pub const COLLECTION: Operator = Operator::Own(9);
pub const IMPLICIT_ARRAY: Operator = Operator::Own(10);
/// The elements, and then the declaration that names them.
pub const TUPLE: Operator = Operator::Own(11);
/// A query: its first source, what it selects, and the source's `Select`.
pub const QUERY: Operator = Operator::Own(12);
/// A key, then an element.
pub const GROUPING: Operator = Operator::Own(13);
/// A value of the type in the operand.
pub const VALUE_OF: Operator = Operator::Own(14);
/// Its operands are the lambda and the parameter's declaration.
pub const LAMBDA_PARAMETER: Operator = Operator::Own(15);
/// A tuple of the parts of a value. Its operands are the value's `Deconstruct`, and one for each part.
pub const DECONSTRUCT: Operator = Operator::Own(16);

/// Its operands are a query's source and the source's `Select`.
pub const RANGE_VARIABLE: Operator = Operator::Own(17);

const FIRST_SYMBOL: u16 = 32;
const SYMBOLS: [&str; 13] = ["+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "<<", ">>", ">>>"];

/// The operator for a symbol that a type can overload to give a value of any type.
pub fn symbolic(symbol: &str) -> Option<Operator> {
    SYMBOLS.iter().position(|it| *it == symbol).map(|index| Operator::Own(FIRST_SYMBOL + index as u16))
}

pub fn symbol_of(operator: Operator) -> Option<&'static str> {
    let Operator::Own(number) = operator else { return None };
    SYMBOLS.get(usize::from(number.checked_sub(FIRST_SYMBOL)?)).copied()
}

// Literals, and constant types, for the expressions that have no type of their own.

pub const NULL: &str = "null";
/// `default`, `throw`, `new()`, `out var` and a discard, which suit any type.
pub const ANY_VALUE: &str = "default";
pub const ELEMENTS: &str = "elements";
pub const METHOD_GROUP: &str = "methods";

/// The keywords for types, each with its name in `System`.
pub const BUILT_IN: [(&str, &str); 18] = [
    ("bool", "Boolean"),
    ("byte", "Byte"),
    ("char", "Char"),
    ("decimal", "Decimal"),
    ("double", "Double"),
    ("float", "Single"),
    ("int", "Int32"),
    ("long", "Int64"),
    ("nint", "IntPtr"),
    ("nuint", "UIntPtr"),
    ("object", "Object"),
    ("sbyte", "SByte"),
    ("short", "Int16"),
    ("string", "String"),
    ("uint", "UInt32"),
    ("ulong", "UInt64"),
    ("ushort", "UInt16"),
    ("void", "Void"),
];

pub fn built_in(keyword: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|it| it.0 == keyword).map(|it| it.1)
}

const KEYWORDS: &str = "abstract as base bool break byte case catch char checked class const continue decimal \
    default delegate do double else enum event explicit extern false finally fixed float for foreach goto if \
    implicit in int interface internal is lock long namespace new null object operator out override params private \
    protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw \
    true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while";

pub fn is_keyword(word: &str) -> bool {
    static SORTED: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| KEYWORDS.split(' ').collect());
    SORTED.binary_search(&word).is_ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_keyword_is_found() {
        assert!(super::KEYWORDS.split(' ').all(super::is_keyword));
    }
}
