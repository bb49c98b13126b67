//! The namespaces, modifiers, type forms and operators that only Java knows.

use purlin_graph::Type;
use purlin_graph::facts::{Form, Modifiers, Namespaces, Operator};

pub const VALUES: Namespaces = Namespaces::VALUES;
pub const TYPES: Namespaces = Namespaces::TYPES;
pub const METHODS: Namespaces = Namespaces::METHODS;
pub const PACKAGES: Namespaces = Namespaces::from_bits_retain(1 << 6);
pub const CONSTRUCTORS: Namespaces = Namespaces::from_bits_retain(1 << 7);

pub const FINAL: Modifiers = Modifiers::own(0);
/// A method with `@Override`.
pub const OVERRIDES: Modifiers = Modifiers::own(1);
/// A class whose first supertype is its superclass.
pub const HAS_SUPERCLASS: Modifiers = Modifiers::own(2);
pub const RECORD: Modifiers = Modifiers::own(3);
pub const ANNOTATION: Modifiers = Modifiers::own(4);
/// A lambda whose body could stand for a `void` method.
pub const FITS_VOID: Modifiers = Modifiers::own(5);
/// A lambda whose body could stand for a method with a result.
pub const FITS_VALUE: Modifiers = Modifiers::own(6);
/// A stub that lists every member that a subclass inherits.
pub const COMPLETE: Modifiers = Modifiers::own(7);

/// `? extends Part`, or `?` without a part.
pub const EXTENDS: Form = Form::Own(20);
/// `? super Part`.
pub const SUPER: Form = Form::Own(21);
/// The one type that a wildcard stands for in a value: its upper bound, then any lower bound.
pub const CAPTURE: Form = Form::Own(22);
/// A type argument that nothing has decided yet, with its bound.
pub const OPEN: Form = Form::Own(23);

/// The package that holds all others.
pub const ROOT_PACKAGE: Operator = Operator::Own(0);
/// The present object of the operand class.
pub const THIS: Operator = Operator::Own(1);
/// `super` in the first operand, or `Second.super`.
pub const PARENT: Operator = Operator::Own(2);
pub const CLASS_LITERAL: Operator = Operator::Own(3);
/// An anonymous class, then the constructor call that makes it.
pub const ANONYMOUS: Operator = Operator::Own(4);
/// The method or constructor after `::`.
pub const METHOD_REFERENCE: Operator = Operator::Own(5);
/// A method in a Javadoc link, then its parameter types.
pub const LINK: Operator = Operator::Own(6);
pub const PLUS: Operator = Operator::Own(7);
/// A value of the operand's type.
pub const SAME: Operator = Operator::Own(8);

/// Numbers are in the order of widening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
    Boolean,
    Void,
    Null,
}

/// Each with its keyword and its box, in the order of the enum.
const PRIMITIVES: [(Primitive, &str, &str); 10] = [
    (Primitive::Byte, "byte", "Byte"),
    (Primitive::Short, "short", "Short"),
    (Primitive::Char, "char", "Character"),
    (Primitive::Int, "int", "Integer"),
    (Primitive::Long, "long", "Long"),
    (Primitive::Float, "float", "Float"),
    (Primitive::Double, "double", "Double"),
    (Primitive::Boolean, "boolean", "Boolean"),
    (Primitive::Void, "void", ""),
    (Primitive::Null, "null", ""),
];

impl Primitive {
    pub fn named(keyword: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|it| it.1 == keyword).map(|it| it.0)
    }

    pub fn of(subject: &Type<'_>) -> Option<Self> {
        match subject {
            Type::Compound(Form::Own(number), _) => PRIMITIVES.get(usize::from(*number)).map(|it| it.0),
            _ => None,
        }
    }

    pub fn in_box(subject: &Type<'_>) -> Option<Self> {
        let class = subject.declaration().filter(|it| it.file.facts().unit == "java.lang")?;
        PRIMITIVES.iter().find(|it| it.2 == class.name() && !it.2.is_empty()).map(|it| it.0)
    }

    pub fn box_name(self) -> Option<&'static str> {
        Some(PRIMITIVES[self as usize].2).filter(|name| !name.is_empty())
    }

    pub fn form(self) -> Form {
        Form::Own(self as u8)
    }

    pub fn as_type<'g>(self) -> Type<'g> {
        Type::compound(self.form(), [])
    }

    pub fn widens_to(self, wider: Self) -> bool {
        self == wider || (self < wider && wider <= Self::Double && wider != Self::Char)
    }
}
