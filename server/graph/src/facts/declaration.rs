//! Declarations: everything that introduces a name, and the anonymous types and functions between them.

use serde::{Deserialize, Serialize};

use super::{DeclarationId, ExpressionId, List, Name, OccurrenceId, ScopeId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Module,
    /// Another name for what its `value` means: an import, a re-export, or a variable seen at a
    /// narrower type. Binding passes through one that keeps the name.
    Alias,
    Struct,
    Class,
    Interface,
    Trait,
    /// A block that gives members to the type in its `annotation`, for the traits in its `supertypes`.
    Implementation,
    Enum,
    /// A new type with the structure of its `annotation`.
    Type,
    /// Another name for the type in its `annotation`.
    TypeAlias,
    TypeParameter,
    /// A function type.
    Signature,
    Function,
    Method,
    Constructor,
    Macro,
    Field,
    Variant,
    Variable,
    Constant,
    Parameter,
    Label,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Kind::Module => "module",
            Kind::Alias => "import",
            Kind::Struct => "struct",
            Kind::Class => "class",
            Kind::Interface => "interface",
            Kind::Trait => "trait",
            Kind::Implementation => "implementation",
            Kind::Macro => "macro",
            Kind::Enum => "enum",
            Kind::Type | Kind::TypeAlias | Kind::Signature => "type",
            Kind::TypeParameter => "typeParameter",
            Kind::Function => "function",
            Kind::Method => "method",
            Kind::Constructor => "constructor",
            Kind::Field => "field",
            Kind::Variant => "variant",
            Kind::Variable => "variable",
            Kind::Constant => "constant",
            Kind::Parameter => "parameter",
            Kind::Label => "label",
        }
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Kind::Function | Kind::Method | Kind::Constructor)
    }

    /// Whether it declares a type with an identity of its own.
    pub fn is_type(self) -> bool {
        matches!(self, Kind::Struct | Kind::Class | Kind::Interface | Kind::Trait | Kind::Enum | Kind::Type)
    }
}

bitflags::bitflags! {
    /// A use sees only declarations that share a namespace with it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Namespaces: u8 {
        const VALUES = 1;
        const TYPES = 1 << 1;
        const LABELS = 1 << 2;
        /// For a language that keeps these apart from its other values.
        const METHODS = 1 << 3;
        const MACROS = 1 << 4;
        const ORDINARY = Self::VALUES.bits() | Self::TYPES.bits();
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Modifiers: u32 {
        /// A member without a body, for others to implement.
        const ABSTRACT = 1;
        /// A parameter that takes all remaining arguments. Its annotation is the type of the collection.
        const VARIADIC = 1 << 1;
        /// A field that is named after its type and lends that type's members to its owner.
        const EMBEDDED = 1 << 2;
        /// A function that the language's test runner calls.
        const TEST = 1 << 3;
        /// Defined in another language, which knows it by this name.
        const EXTERNAL = 1 << 4;
        /// A member of the type itself, not of its values.
        const STATIC = 1 << 5;
        const ASYNC = 1 << 6;
        const GENERATOR = 1 << 7;
        /// A parameter or member that may be left out.
        const OPTIONAL = 1 << 8;
        /// A method that is read like a field.
        const GETTER = 1 << 9;
        /// A method that is assigned to like a field.
        const SETTER = 1 << 10;
        /// It bears a decorator or an annotation by which a framework may find it.
        const DECORATED = 1 << 11;
        /// A parameter that takes all the named arguments that no other does.
        const KEYWORDS = 1 << 12;
        /// A parameter whose argument must name it.
        const KEYWORD_ONLY = 1 << 13;
        /// A prototype or a forward declaration: the definition stands elsewhere.
        const ANNOUNCED = 1 << 14;
    }
}

impl Modifiers {
    /// One of sixteen flags whose meaning only one language knows.
    pub const fn own(number: u32) -> Self {
        Self::from_bits_retain(1 << (16 + number))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    Private,
    /// Visible in its package, module or crate.
    Unit,
    Protected,
    #[default]
    Public,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeclarationFact {
    /// Empty for an anonymous type or function.
    pub name: Name,
    pub kind: Kind,
    pub namespaces: Namespaces,
    pub modifiers: Modifiers,
    pub visibility: Visibility,
    /// The token that holds the name.
    pub occurrence: Option<OccurrenceId>,
    pub extent: Span,
    pub scope: ScopeId,
    /// A local cannot be seen before this offset.
    pub visible_from: u32,
    pub owner: Option<DeclarationId>,
    /// The name of the type that it belongs to, when it is declared outside that type's body.
    pub attached_to: Option<Name>,
    pub members: Option<ScopeId>,
    pub generics: List<DeclarationId>,
    /// The parameter that stands for the value before the dot. It is not among `parameters`.
    pub receiver: Option<DeclarationId>,
    pub parameters: List<DeclarationId>,
    /// The written type: a variable's, a function's result, or what a type is defined as.
    pub annotation: Option<ExpressionId>,
    /// The initialiser, or what an alias stands for.
    pub value: Option<ExpressionId>,
    /// What a type extends, implements or includes; the bounds of a type parameter.
    pub supertypes: List<ExpressionId>,
    /// Its decorators, annotations or attributes.
    pub attributes: List<ExpressionId>,
}
