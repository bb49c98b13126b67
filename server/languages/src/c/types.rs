//! The built-in types, qualifiers, and when two types are the same.

use purlin_graph::facts::Form;
use purlin_graph::{Cause, Type};

use super::rules::Query;
use super::vocabulary::form;
use crate::fit::Fit;

/// From `bool` on they are numbers, in the order in which arithmetic prefers them.
const BUILT_IN: [&str; 20] = [
    "void",
    "nullptr",
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "char16_t",
    "wchar_t",
    "char32_t",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
    "double",
    "long double",
];

/// For keywords in any order, such as `long unsigned int`.
pub fn built_in_form(written: &str) -> Form {
    let count = |word| written.split_whitespace().filter(|it| *it == word).count();
    let sign = if count("unsigned") > 0 { "unsigned " } else { "" };
    let name = match (count("long"), count("char") > 0) {
        _ if count("auto") > 0 => return form::AUTO,
        (1, _) if count("double") > 0 => "long double".to_owned(),
        (_, true) if count("signed") > 0 => "signed char".to_owned(),
        (_, true) => format!("{sign}char"),
        _ if count("short") > 0 => format!("{sign}short"),
        (1, _) => format!("{sign}long"),
        (2.., _) => format!("{sign}long long"),
        _ if count("unsigned") > 0 => "unsigned".to_owned(),
        _ => written.trim_start_matches('_').to_lowercase(),
    };
    let position = |name: &str| BUILT_IN.iter().position(|it| *it == name);
    Form::Own(form::FIRST_BUILT_IN + position(&name).or(position("int")).unwrap_or_default() as u8)
}

pub fn built_in<'g>(name: &str) -> Type<'g> {
    match name.strip_suffix('*') {
        Some(character) => Type::compound(Form::Array, [wrapped(form::CONST, built_in(character))]),
        None => Type::compound(built_in_form(name), []),
    }
}

pub fn built_in_name(of: &Type<'_>) -> Option<&'static str> {
    let Type::Compound(Form::Own(number), _) = of else { return None };
    BUILT_IN.get(usize::from(number.checked_sub(form::FIRST_BUILT_IN)?)).copied()
}

/// Higher for the type that arithmetic yields.
pub fn number_rank(of: &Type<'_>) -> Option<usize> {
    BUILT_IN[2..].iter().position(|it| Some(*it) == built_in_name(of))
}

pub fn wrapped(form: Form, inner: Type<'_>) -> Type<'_> {
    if inner.is_unknown() && !matches!(form, Form::Pointer) { inner } else { Type::compound(form, [inner]) }
}

pub fn unreferenced<'a, 'g>(of: &'a Type<'g>) -> &'a Type<'g> {
    match of {
        Type::Compound(form::REFERENCE | form::RVALUE, parts) => parts.first().map_or(of, unreferenced),
        _ => of,
    }
}

/// Without its reference and its `const`.
pub fn plain<'a, 'g>(of: &'a Type<'g>) -> &'a Type<'g> {
    match of {
        Type::Compound(form::REFERENCE | form::RVALUE | form::CONST, parts) => {
            parts.first().map_or(of, plain)
        }
        _ => of,
    }
}

pub fn is_const(of: &Type<'_>) -> bool {
    unreferenced(of).parts(form::CONST).is_some()
}

/// What a pointer points to, or an array holds.
pub fn pointee<'a, 'g>(of: &'a Type<'g>) -> Option<&'a Type<'g>> {
    match plain(of) {
        Type::Compound(Form::Pointer | Form::Array, parts) => parts.first(),
        _ => None,
    }
}

/// As a parameter takes it: plain, and a pointer for an array or a function.
pub fn decayed<'g>(of: &Type<'g>) -> Type<'g> {
    match plain(of) {
        Type::Compound(Form::Array, parts) => Type::Compound(Form::Pointer, parts.clone()),
        function @ Type::Function(_) => Type::compound(Form::Pointer, [function.clone()]),
        other => other.clone(),
    }
}

pub fn is_dependent(of: &Type<'_>) -> bool {
    of.any(&|it| {
        matches!(it, Type::Parameter(_) | Type::Unknown(Cause::Dependent) | Type::Compound(form::AUTO, _))
    })
}

/// Whether nothing is known of what kind of type it is.
pub fn is_opaque(of: &Type<'_>) -> bool {
    matches!(
        plain(of),
        Type::Unknown(_)
            | Type::Parameter(_)
            | Type::Foreign(..)
            | Type::Compound(form::PROJECTION | form::AUTO | Form::Union, _)
    )
}

/// Why a type has no members or parts that we know of.
pub fn cause_of(of: &Type<'_>) -> Cause {
    match plain(of) {
        Type::Parameter(_) | Type::Compound(form::PROJECTION | form::AUTO, _) => Cause::Dependent,
        other => other.cause(),
    }
}

/// One type for all the builds.
pub fn either<'g>(types: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    let mut distinct: Vec<Type<'g>> = Vec::new();
    for one in types.into_iter().flat_map(|it| it.parts(Form::Union).map_or(vec![it.clone()], <[_]>::to_vec))
    {
        if !distinct.iter().any(|it| plain(it) == plain(&one) || (it.is_unknown() && one.is_unknown())) {
            distinct.push(one);
        }
    }
    match &distinct[..] {
        [] => Type::UNINFERRED,
        [only] => only.clone(),
        all if all.iter().any(|it| matches!(it, Type::Meta(_))) => {
            Type::compound(Form::Union, distinct.into_iter().map(Type::denoted)).meta()
        }
        _ => Type::compound(Form::Union, distinct),
    }
}

/// What `change` makes of a type, or of each of a union's.
pub fn for_each_build<'g>(of: &Type<'g>, change: impl Fn(&Type<'g>) -> Type<'g>) -> Type<'g> {
    plain(of).parts(Form::Union).map_or_else(|| change(of), |all| either(all.iter().map(&change)))
}

impl<'g> Query<'_, 'g> {
    pub fn same_type(self, one: &Type<'g>, other: &Type<'g>) -> Fit {
        self.unify(one, other, &[], &mut Default::default())
    }
}
