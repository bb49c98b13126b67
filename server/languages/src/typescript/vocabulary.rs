//! What this language's own flags, operators and type forms mean, and where lowering keeps the parts
//! that the shared facts have no field for.
//!
//! - A class's `annotation` is what it extends, and its `supertypes` what it implements.
//! - The `receiver` of a class or an interface is its `this` type.
//! - An object literal is a nameless [`Kind::Struct`], whose `supertypes` are its spreads.
//! - A function's `value` is what it returns. A variable's `supertypes` are its later values.
//! - The first of `attributes` is an [`anchor`].

use purlin_graph::facts::{Form, Kind, Modifiers, Namespaces, Operator, ScopeKind, Shape};
use purlin_graph::{Cause, Declaration, Expression, Type};

pub const EXPORTED: Modifiers = Modifiers::own(0);
/// An export that its own file cannot name.
pub const EXPORT_ONLY: Modifiers = Modifiers::own(1);
/// It has parameters itself. A function or method without this is a variable that holds one.
pub const SIGNATURE: Modifiers = Modifiers::own(2);
/// A member that an assignment declares, on whatever its anchor is.
pub const ASSIGNED: Modifiers = Modifiers::own(3);
/// Its `supertypes` are the four operands, and its generics the `infer` names.
pub const CONDITIONAL: Modifiers = Modifiers::own(4);
/// Its generic runs over the keys, its `annotation` is the template, and its `value` the `as` clause.
pub const MAPPED: Modifiers = Modifiers::own(5);
/// The default export of `export =` and `module.exports =`, which stands for the whole module.
pub const WHOLE_MODULE: Modifiers = Modifiers::own(6);
/// The attributes of a JSX element.
pub const MARKUP: Modifiers = Modifiers::own(7);
/// A variable with neither type nor value, which is whatever it is later given.
pub const EVOLVING: Modifiers = Modifiers::own(8);
/// A parameter that is also a field, or that field.
pub const PARAMETER_PROPERTY: Modifiers = Modifiers::own(9);
/// A mapped type that takes the `?` off its members.
pub const REQUIRING: Modifiers = Modifiers::own(10);

/// What may stand before a dot in a type.
pub const MODULES: Namespaces = Namespaces::MACROS;
pub const ANY_MEANING: Namespaces = Namespaces::ORDINARY.union(MODULES);
/// Marks a name that syntax stands for: the `constructor` of `new`, the `default` of `require`.
pub const UNSPOKEN: Namespaces = Namespaces::METHODS;

/// The `unit` of a file that keeps its names to itself.
pub const MODULE_UNIT: &str = "module";
/// The name of a `declare global` block.
pub const GLOBAL_BLOCK: &str = "declare global";
/// The object whose members are the globals. Its type is a module with this path.
pub const GLOBAL_OBJECT: &str = "globalThis";
pub const CALL_SIGNATURE: &str = "()";
pub const CONSTRUCT_SIGNATURE: &str = "new()";
pub const INDEX_SIGNATURE: &str = "[]";

/// The callee of `new`, and of a JSX element.
pub const NEW: Operator = Operator::Own(0);
pub const ELEMENT: Operator = Operator::Own(1);
/// An instance of the class or constructor function that the operand is.
pub const INSTANCE: Operator = Operator::Own(2);
/// Denotes the operand's type.
pub const TYPE_OF: Operator = Operator::Own(3);
/// The operand, under another span and context.
pub const SAME: Operator = Operator::Own(4);
/// `this`, which is the operand.
pub const THIS: Operator = Operator::Own(5);
/// The `this` that context gives a function, else the second operand.
pub const CONTEXTUAL_THIS: Operator = Operator::Own(6);
/// The type that context asks of an object literal, else its own.
pub const LITERAL_THIS: Operator = Operator::Own(7);
pub const THIS_MODULE: Operator = Operator::Own(8);
pub const LIST: Operator = Operator::Own(9);
pub const SPREAD: Operator = Operator::Own(10);
pub const PROMISED: Operator = Operator::Own(11);
pub const AND: Operator = Operator::Own(12);
pub const OR: Operator = Operator::Own(13);
pub const NOT: Operator = Operator::Own(14);
pub const EQUALS: Operator = Operator::Own(15);
pub const INSTANCE_OF: Operator = Operator::Own(16);
pub const IN: Operator = Operator::Own(17);
/// The `typeof` of values, which gives a string.
pub const TYPE_NAME: Operator = Operator::Own(18);
/// The first operand, where the second is known to be true, to be false, or to be its value.
pub const WHERE_TRUE: Operator = Operator::Own(19);
pub const WHERE_FALSE: Operator = Operator::Own(20);
pub const WHERE_ASSIGNED: Operator = Operator::Own(21);
/// What `x as any` is before a dot: the first operand if that has the member in the second, else `any`.
pub const UNCAST: Operator = Operator::Own(22);

pub const STRING: Form = Form::Own(0);
pub const NUMBER: Form = Form::Own(1);
pub const BOOLEAN: Form = Form::Own(2);
pub const SYMBOL: Form = Form::Own(3);
pub const BIGINT: Form = Form::Own(4);
/// `null`, `undefined` and `void`.
pub const NULLISH: Form = Form::Own(5);
pub const NEVER: Form = Form::Own(6);
/// `unknown`, which every value fits.
pub const TOP: Form = Form::Own(7);
/// `object`.
pub const OBJECT: Form = Form::Own(8);
/// A generic that nothing has been inferred for yet.
pub const UNSOLVED: Form = Form::Own(9);
/// Data or untyped code outside the graph, such as a JSON file.
pub const UNTYPED: Form = Form::Own(10);
pub const KEY_OF: Form = Form::Own(11);
/// An object type, then a key.
pub const INDEXED: Form = Form::Own(12);
/// `...T` in a tuple.
pub const REST: Form = Form::Own(13);
/// `x is T`: the type, then the position of `x` or `this`.
pub const PREDICATE: Form = Form::Own(14);
pub const OVERLOADS: Form = Form::Own(15);

pub const ANY: Type<'static> = Type::Unknown(Cause::Dynamic);

pub fn plain<'g>(form: Form) -> Type<'g> {
    Type::compound(form, [])
}

pub fn is(form: Form, of: &Type<'_>) -> bool {
    of.parts(form).is_some()
}

pub fn array_of(element: Type<'_>) -> Type<'_> {
    Type::compound(Form::Array, [element])
}

/// A string constant starts with a quote, which tells it from a number or a boolean.
pub fn string_constant<'g>(text: &str) -> Type<'g> {
    Type::Constant(format!("\"{text}").into())
}

/// The name of the member that a constant is the key of.
pub fn key_text(constant: &str) -> &str {
    constant.strip_prefix('"').unwrap_or(constant)
}

pub fn form_of_constant(constant: &str) -> Form {
    match constant {
        "true" | "false" => BOOLEAN,
        _ if constant.starts_with('"') => STRING,
        _ => NUMBER,
    }
}

/// The name of a member that is assigned under a constant, if `made`, its value, makes a symbol. A class
/// and its base often have two symbols of one name, which their descriptions tell apart.
pub fn symbol_member_name(constant: &str, made: &str) -> Option<String> {
    made.starts_with("Symbol(").then(|| format!("[{constant} = {made}]"))
}

/// The members of a union; any other type is its own one member.
pub fn alternatives<'a, 'g>(of: &'a Type<'g>) -> &'a [Type<'g>] {
    of.parts(Form::Union).unwrap_or(std::slice::from_ref(of))
}

/// One unknown member makes the union unknown, unless it is only the union itself again.
pub fn union<'g>(members: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    let mut kept: Vec<Type<'g>> = Vec::new();
    let mut when_empty = plain(NEVER);
    for member in members {
        for part in alternatives(&member) {
            match part {
                Type::Unknown(Cause::Cycle) => when_empty = part.clone(),
                Type::Unknown(_) => return part.clone(),
                Type::Compound(NULLISH, _) if is(NEVER, &when_empty) => when_empty = part.clone(),
                Type::Compound(NULLISH | NEVER, _) => {}
                _ if kept.contains(part) => {}
                _ => kept.push(part.clone()),
            }
        }
    }
    if kept.len() > 1 { Type::compound(Form::Union, kept) } else { kept.pop().unwrap_or(when_empty) }
}

pub fn intersection<'g>(members: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    let mut kept: Vec<Type<'g>> = Vec::new();
    for member in members {
        for part in member.parts(Form::Intersection).unwrap_or(std::slice::from_ref(&member)) {
            if !is(TOP, part) && !kept.contains(part) {
                kept.push(part.clone());
            }
        }
    }
    if kept.len() > 1 { Type::compound(Form::Intersection, kept) } else { kept.pop().unwrap_or(plain(TOP)) }
}

/// The expression that a nameless function or literal is, or that an assigned member is put on.
pub fn anchor(declaration: Declaration<'_>) -> Option<Expression<'_>> {
    declaration.attributes.first().map(|id| declaration.at(*id))
}

pub fn is_literal(declaration: Declaration<'_>) -> bool {
    declaration.kind == Kind::Struct
}

/// Whether it belongs to an object, and not to a scope or a module.
pub fn is_member(declaration: Declaration<'_>) -> bool {
    declaration.has(ASSIGNED)
        || (declaration.scope().kind == ScopeKind::Members
            && declaration.scope().owner().is_some_and(|owner| owner.kind != Kind::Module))
}

/// An expression without what is known of it at this point of the code.
pub fn unnarrowed(mut expression: Expression<'_>) -> Expression<'_> {
    while let Shape::Operation(WHERE_TRUE | WHERE_FALSE | WHERE_ASSIGNED, operands) = &expression.fact.shape {
        expression = expression.at(operands[0]);
    }
    expression
}
