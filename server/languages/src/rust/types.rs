//! Plain operations on Rust's types.

use purlin_graph::*;

use super::vocabulary::form;

/// Types that nest deeper come from a rule that feeds on its own result.
const MAX_TYPE_DEPTH: usize = 16;

pub fn reference(to: Type<'_>) -> Type<'_> {
    Type::compound(form::REFERENCE, [to])
}

pub fn never<'g>() -> Type<'g> {
    Type::compound(form::NEVER, [])
}

pub fn is_never(of: &Type<'_>) -> bool {
    of.parts(form::NEVER).is_some()
}

/// Without its references.
pub fn peeled<'t, 'g>(mut of: &'t Type<'g>) -> &'t Type<'g> {
    while let Some([inner]) = of.parts(form::REFERENCE) {
        of = inner;
    }
    of
}

/// What a type is in each build.
pub fn variants<'t, 'g>(of: &'t Type<'g>) -> &'t [Type<'g>] {
    of.parts(form::VARIANTS).unwrap_or(std::slice::from_ref(of))
}

/// One type for what several builds have. Builds that we cannot follow are left out.
pub fn united<'g>(types: impl IntoIterator<Item = Type<'g>>) -> Type<'g> {
    let mut all: Vec<Type<'g>> = Vec::new();
    for of in types {
        for variant in variants(&of) {
            if !all.contains(variant) {
                all.push(variant.clone());
            }
        }
    }
    if all.iter().any(|it| !it.is_unknown()) {
        all.retain(|it| !it.is_unknown());
    } else {
        all.truncate(1);
    }
    if all.len() > 1 { Type::compound(form::VARIANTS, all) } else { all.pop().unwrap_or(Type::UNINFERRED) }
}

/// Applies `change` to what a type is in each build.
pub fn each_variant<'g>(of: &Type<'g>, change: impl FnMut(&Type<'g>) -> Type<'g>) -> Type<'g> {
    united(variants(of).iter().map(change))
}

pub fn has_holes(of: &Type<'_>) -> bool {
    of.any(&Type::is_unknown)
}

/// A type with each of its direct parts changed.
pub fn map_parts<'g>(of: &Type<'g>, change: &mut impl FnMut(&Type<'g>) -> Type<'g>) -> Type<'g> {
    match of {
        Type::Named(Instance { declaration, arguments }) => {
            let arguments =
                arguments.iter().map(|(parameter, argument)| (*parameter, change(argument))).collect();
            Type::Named(Instance { declaration: *declaration, arguments })
        }
        Type::Compound(form::VARIANTS, parts) => united(parts.iter().map(change)),
        Type::Compound(form, parts) => Type::compound(*form, parts.iter().map(change)),
        Type::Foreign(name, parts) => Type::Foreign(name.clone(), parts.iter().map(change).collect()),
        Type::Meta(denoted) => change(denoted).meta(),
        _ => of.clone(),
    }
}

pub fn replaced<'g>(of: &Type<'g>, old: &Type<'g>, new: &Type<'g>) -> Type<'g> {
    if of == old { new.clone() } else { map_parts(of, &mut |part| replaced(part, old, new)) }
}

pub fn is_too_deep(of: &Type<'_>) -> bool {
    fn passes(of: &Type<'_>, limit: usize) -> bool {
        match of {
            _ if limit == 0 => true,
            Type::Named(instance) => instance.arguments.iter().any(|(_, it)| passes(it, limit - 1)),
            Type::Compound(_, parts) | Type::Foreign(_, parts) => {
                parts.iter().any(|it| passes(it, limit - 1))
            }
            _ => false,
        }
    }
    passes(of, MAX_TYPE_DEPTH)
}

/// `known`, with its holes filled from the same places in `other`.
pub fn filled<'g>(known: &Type<'g>, other: &Type<'g>) -> Type<'g> {
    match (known, other) {
        (Type::Unknown(_), Type::Unknown(Cause::Uninferred)) => known.clone(),
        (Type::Unknown(_), _) if !is_never(other) => other.clone(),
        (Type::Named(ours), Type::Named(theirs)) if ours.declaration == theirs.declaration => {
            let fill = |(parameter, argument): &(Declaration<'g>, Type<'g>)| {
                (
                    *parameter,
                    theirs.arguments.get(*parameter).map_or(argument.clone(), |it| filled(argument, it)),
                )
            };
            Type::Named(Instance {
                declaration: ours.declaration,
                arguments: ours.arguments.iter().map(fill).collect(),
            })
        }
        (Type::Compound(form, ours), Type::Compound(other, theirs))
            if form == other && ours.len() == theirs.len() =>
        {
            Type::compound(*form, ours.iter().zip(theirs.iter()).map(|(ours, theirs)| filled(ours, theirs)))
        }
        _ => known.clone(),
    }
}

/// The argument for a generic of a type or a trait, by position.
pub fn argument<'g>(instance: &Instance<'g>, index: usize) -> Type<'g> {
    let generic = instance.declaration.generics().nth(index);
    generic.and_then(|it| instance.arguments.get(it)).cloned().unwrap_or(Type::UNINFERRED)
}

/// Whether a type stands for whatever a macro is given, which is known only at its calls.
pub fn is_macro_argument(of: &Type<'_>) -> bool {
    match of {
        Type::Parameter(parameter) => parameter.name.starts_with('$'),
        Type::Compound(form::MATCHED | form::ASSOCIATED, parts) => {
            parts.first().is_some_and(is_macro_argument)
        }
        _ => false,
    }
}
