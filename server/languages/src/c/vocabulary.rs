//! The terms that lowering writes into facts and the rules read back.

use purlin_graph::facts::{Kind, Meaning, Modifiers};
use purlin_graph::{Cause, Declaration, Expression, Occurrence, Scope, SourceFile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    C,
    Cpp,
    /// A `.h` file, which may be in either dialect.
    Header,
    CppHeader,
}

impl FileKind {
    pub fn of(file_name: &str) -> Option<Self> {
        let extension = file_name.rsplit_once('.')?.1;
        let is_among = |all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(extension));
        match extension {
            "c" => Some(Self::C),
            "h" | "H" => Some(Self::Header),
            _ if is_among(&["c", "cc", "cpp", "cxx", "c++"]) => Some(Self::Cpp),
            _ => {
                is_among(&["hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp", "tcc"]).then_some(Self::CppHeader)
            }
        }
    }
}

pub fn is_header(file: &SourceFile) -> bool {
    matches!(FileKind::of(file.file_name()), Some(FileKind::Header | FileKind::CppHeader))
}

pub fn is_plain_c(file: &SourceFile) -> bool {
    file.file_name().ends_with(".c")
}

pub mod space {
    use purlin_graph::facts::Namespaces;

    /// Variables, functions, enumerators and typedef names.
    pub const ORDINARY: Namespaces = Namespaces::VALUES;
    /// What follows `struct`, `class`, `union` or `enum`.
    pub const TAGS: Namespaces = Namespaces::TYPES;
    pub const LABELS: Namespaces = Namespaces::LABELS;
    pub const CONSTRUCTORS: Namespaces = Namespaces::METHODS;
    pub const MACROS: Namespaces = Namespaces::MACROS;
    /// What may stand before `::`.
    pub const SCOPES: Namespaces = Namespaces::from_bits_retain(1 << 5);
    /// On a use: it follows `.` or `->`, or is a designator.
    pub const OF_OBJECT: Namespaces = Namespaces::from_bits_retain(1 << 6);
    /// On a search: the name stands alone, and so is not sought in a base that depends on a template.
    pub const UNQUALIFIED: Namespaces = Namespaces::from_bits_retain(1 << 7);
}

pub mod flag {
    use purlin_graph::facts::Modifiers;

    pub const VIRTUAL: Modifiers = Modifiers::own(0);
    pub const OVERRIDE: Modifiers = Modifiers::own(1);
    pub const CONST: Modifiers = Modifiers::own(2);
    /// A method for temporaries only.
    pub const RVALUE: Modifiers = Modifiers::own(3);
    /// A namespace or an enum whose members are also those of the scope around it.
    pub const TRANSPARENT: Modifiers = Modifiers::own(4);
    /// It has internal linkage.
    pub const INTERNAL: Modifiers = Modifiers::own(5);
    /// A specialisation of a template. Its arguments follow its qualifier in `attributes`.
    pub const SPECIALISED: Modifiers = Modifiers::own(6);
    pub const FUNCTION_LIKE: Modifiers = Modifiers::own(7);
    pub const EXPLICIT: Modifiers = Modifiers::own(8);
    /// A template that may drop out of an overload set.
    pub const CONSTRAINED: Modifiers = Modifiers::own(9);
    /// A conversion operator.
    pub const CONVERTS: Modifiers = Modifiers::own(10);
    /// It has C linkage, whatever namespace it stands in.
    pub const EXTERN_C: Modifiers = Modifiers::own(11);
    /// The body after a macro such as `TEST(a, b)`. Its `attributes` hold the macro's first argument.
    pub const AFTER_MACRO: Modifiers = Modifiers::own(12);
    /// A word that may be declared where it stands: by a macro, or in code that was not parsed. Nothing
    /// binds to it but its own token, so that it can be selected and its possible uses listed.
    pub const PROVISIONAL: Modifiers = Modifiers::own(13);
}

pub mod form {
    use purlin_graph::facts::Form;

    pub const CONST: Form = Form::Own(0);
    pub const REFERENCE: Form = Form::Own(1);
    pub const RVALUE: Form = Form::Own(2);
    /// A member type of something dependent: that, then the member's name.
    pub const PROJECTION: Form = Form::Own(3);
    /// `auto`, before an initialiser is put in.
    pub const AUTO: Form = Form::Own(4);
    /// Those from here on are the built-in types.
    pub const FIRST_BUILT_IN: u8 = 16;
}

pub mod operator {
    use purlin_graph::facts::Operator;

    /// What `->` leads to.
    pub const ARROW: Operator = Operator::Own(0);
    /// Its operand is the declaration that it stands in.
    pub const THIS: Operator = Operator::Own(1);
    /// The global namespace, before a leading `::`.
    pub const GLOBAL: Operator = Operator::Own(2);
    pub const TYPE_OF: Operator = Operator::Own(3);
    /// Its operand is the call of the constructor, or the type.
    pub const NEW: Operator = Operator::Own(4);
    /// The value of its one operand: an assignment's target, or the end of a comma list.
    pub const SAME: Operator = Operator::Own(5);
    /// `<<` or `>>`.
    pub const SHIFT: Operator = Operator::Own(6);
    pub const MINUS: Operator = Operator::Own(7);
}

/// In capitals, or reserved to the implementation: how people mark a macro.
pub fn looks_like_macro(word: &str) -> bool {
    word.starts_with("__") || (word.len() > 1 && !word.contains(char::is_lowercase))
}

/// The `A::B` before the name of something that is defined outside its class or namespace.
pub fn qualifier(declaration: Declaration<'_>) -> Option<Expression<'_>> {
    declaration.attached_to.as_ref().and(declaration.attributes.first()).map(|it| declaration.at(*it))
}

pub fn is_class(declaration: Declaration<'_>) -> bool {
    matches!(declaration.kind, Kind::Struct | Kind::Class)
}

pub fn names_type(declaration: Declaration<'_>) -> bool {
    declaration.kind.is_type() || matches!(declaration.kind, Kind::TypeAlias | Kind::TypeParameter)
}

pub fn is_definition(declaration: Declaration<'_>) -> bool {
    !declaration.has(Modifiers::ANNOUNCED)
}

/// The macro whose definition a token stands in.
pub fn macro_around(occurrence: Occurrence<'_>) -> Option<Declaration<'_>> {
    occurrence.owner()?.lineage().last().filter(|it| it.kind == Kind::Macro && it.span() != occurrence.span)
}

/// `test_a.c`, `a_test.cc`, `a_unittest.cc` or `ATest.cpp`.
pub fn is_test_name(file_name: &str) -> bool {
    let stem = file_name.split('.').next().unwrap_or_default();
    let mut words = stem.split(['_', '-']);
    words.any(|it| matches!(it, "test" | "tests" | "unittest"))
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
}

/// What a token may declare. See [`flag::PROVISIONAL`].
pub fn provisional(token: Occurrence<'_>) -> Option<Declaration<'_>> {
    token
        .file
        .declarations_named(token.name())
        .find(|it| it.has(flag::PROVISIONAL) && it.occurrence == Some(token.id))
}

/// Why a scope may declare a name although no declaration of it was parsed.
pub fn unparsed_in(scope: Scope<'_>, name: &str) -> Option<Cause> {
    scope.declared(name).filter(|it| it.has(flag::PROVISIONAL)).find_map(|it| {
        match it.occurrence()?.meaning {
            Meaning::Opaque(cause @ (Cause::SyntaxError | Cause::BuildVariants)) => Some(cause),
            _ => None,
        }
    })
}

pub fn is_operator(function: Declaration<'_>) -> bool {
    let symbol = function.name.strip_prefix("operator").unwrap_or("_");
    function.has(flag::CONVERTS)
        || matches!(symbol, "new" | "delete")
        || symbol.contains(|it: char| it.is_ascii_punctuation() && it != '_')
}
