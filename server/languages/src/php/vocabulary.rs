//! PHP's own namespaces, flags, operators and forms, which lowering writes and the rules read.

use purlin_graph::facts::{Form, Modifiers, Namespaces, Operator};

/// Variables, parameters and properties.
pub const VARIABLES: Namespaces = Namespaces::VALUES;
pub const CLASSES: Namespaces = Namespaces::TYPES;
/// Functions and methods.
pub const FUNCTIONS: Namespaces = Namespaces::METHODS;
/// Constants and the cases of enums.
pub const CONSTANTS: Namespaces = Namespaces::MACROS;
/// For a word that names no declaration: a keyword, or a part of a namespace's name.
pub const NOTHING: Namespaces = Namespaces::empty();
pub const CASELESS: Namespaces = CLASSES.union(FUNCTIONS);

pub const CONSTRUCTOR: &str = "__construct";
/// The declaration whose value is the name of its scope's namespace.
pub const NAMESPACE: &str = "\\";

/// A class that has a parent, which is then its first supertype.
pub const EXTENDS: Modifiers = Modifiers::own(0);
/// A member that only a `@method` or `@property` tag declares.
pub const VIRTUAL: Modifiers = Modifiers::own(1);
/// A variable outside every function, or one that is named in a `global` statement.
pub const GLOBAL: Modifiers = Modifiers::own(2);
/// A class that calls its own methods by names that it works out.
pub const CALLS_BY_NAME: Modifiers = Modifiers::own(3);
/// A class that does so with its properties, or a function with its variables.
pub const READS_BY_NAME: Modifiers = Modifiers::own(4);
/// An import that starts a longer name, and so stands for a namespace.
pub const PREFIX: Modifiers = Modifiers::own(5);
/// It bears `#[Override]`.
pub const OVERRIDES: Modifiers = Modifiers::own(6);
/// A class of our stubs that lists all its members.
pub const COMPLETE: Modifiers = Modifiers::own(7);
/// A constructor's parameter that is also a property, or that property.
pub const PROMOTED: Modifiers = Modifiers::own(8);

/// A literal that has no members. One that starts with `\` is a namespace.
pub const SCALAR: &str = "scalar";
/// A literal of which nothing is known.
pub const MIXED: &str = "mixed";

/// The type of a value, as a written type.
pub const WRITTEN: Operator = Operator::Own(0);
/// A value of the written type.
pub const INSTANCE: Operator = Operator::Own(1);
/// The type in the code, then the one in the docblock.
pub const REFINED: Operator = Operator::Own(2);
/// A property or an element as it is declared, then what was last put into it.
pub const STORED: Operator = Operator::Own(3);
/// A value, then a class that it is an instance of.
pub const NARROWED: Operator = Operator::Own(4);
/// A value, then a class that it is no instance of.
pub const EXCLUDED: Operator = Operator::Own(5);
/// The class, then the call of its constructor.
pub const NEW: Operator = Operator::Own(6);
/// The parent of the class.
pub const PARENT: Operator = Operator::Own(7);
/// An array with keys like the first operand and values like the second.
pub const ARRAY: Operator = Operator::Own(8);
/// An array whose operands are, by turns, a constant key and its value.
pub const KEYED: Operator = Operator::Own(9);
/// A closure, then the parameter of it to which its caller passes a value.
pub const PASSED: Operator = Operator::Own(10);

pub const KEYS: Operator = Operator::Iterate(0);
pub const VALUES: Operator = Operator::Iterate(1);

/// An array shape: by turns, a constant key and the type of its value.
pub const SHAPE: Form = Form::Own(0);

/// The namespace of a full name, and its last part.
pub fn split_name(name: &str) -> (&str, &str) {
    name.rsplit_once('\\').unwrap_or(("", name))
}

pub fn join_name(namespace: &str, name: &str) -> String {
    if namespace.is_empty() || name.is_empty() {
        [namespace, name].concat()
    } else {
        format!("{namespace}\\{name}")
    }
}

/// PHP takes every character beyond ASCII for a letter.
pub fn is_name_character(character: char) -> bool {
    character == '_' || character.is_ascii_alphanumeric() || !character.is_ascii()
}

pub fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit()) && word.chars().all(is_name_character)
}

/// Whether a list of words with spaces between them has this one, in any case.
pub fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether every scope has a variable of this name.
pub fn is_superglobal(name: &str) -> bool {
    matches!(
        name,
        "GLOBALS" | "_SERVER" | "_GET" | "_POST" | "_FILES" | "_COOKIE" | "_SESSION" | "_REQUEST" | "_ENV"
    )
}
