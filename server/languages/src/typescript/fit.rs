//! Whether a value of one type may stand for another. It looks only a little way into members, and
//! says `No` only on clear evidence.

use purlin_graph::facts::{Form, Modifiers, Visibility};
use purlin_graph::*;

use super::reduction::library_name;
use super::rules::Analysis;
use super::selection::Selection;
use super::vocabulary::*;
use crate::fit::Fit;

/// Levels of members and type arguments that are compared.
const DEPTH: usize = 2;

impl<'g> Analysis<'_, 'g> {
    pub fn fit(self, source: &Type<'g>, target: &Type<'g>) -> Fit {
        self.fit_within(source, target, DEPTH)
    }

    /// Judges by the names of members alone.
    pub fn fit_by_names(self, source: &Type<'g>, target: &Type<'g>) -> Fit {
        self.fit_within(source, target, 0)
    }

    fn fit_within(self, source: &Type<'g>, target: &Type<'g>, depth: usize) -> Fit {
        if source == target || *target == ANY || is(TOP, target) {
            return Fit::Yes;
        }
        if let (Type::Constant(_), Type::Constant(_)) = (source, target) {
            return Fit::No;
        }
        self.binder.remember(
            &self.memory.fits,
            (source.clone(), target.clone(), depth),
            |_| Fit::Maybe,
            || {
                self.nested(|| self.compare(&self.reduce(source), &self.reduce(target), depth))
                    .unwrap_or(Fit::Maybe)
            },
        )
    }

    fn compare(self, source: &Type<'g>, target: &Type<'g>, depth: usize) -> Fit {
        let fit = |source: &Type<'g>, target: &Type<'g>| self.fit_within(source, target, depth);
        let deeper = |source: &Type<'g>, target: &Type<'g>| match depth.checked_sub(1) {
            Some(depth) => self.fit_within(source, target, depth),
            None => Fit::Yes,
        };
        let is_vague = |of: &Type<'g>| {
            matches!(
                of,
                Type::Unknown(_) | Type::Foreign(..) | Type::Compound(UNSOLVED | UNTYPED | KEY_OF | REST, _)
            )
        };
        match (source, target) {
            _ if source == target || *target == ANY || is(TOP, target) || is(NEVER, source) => Fit::Yes,
            (_, Type::Compound(NEVER, _)) => Fit::No,
            _ if is_vague(source) || is_vague(target) || is(NULLISH, source) => Fit::Maybe,
            (Type::Compound(Form::Union, parts), _) => Fit::all(parts.iter().map(|part| fit(part, target))),
            (_, Type::Compound(Form::Union, parts)) if parts.contains(source) => Fit::Yes,
            (_, Type::Parameter(parameter)) => fit(source, &self.constraint(*parameter)).min(Fit::Maybe),
            (Type::Parameter(parameter), _) => match self.constraint(*parameter) {
                Type::Compound(TOP, _) => Fit::Maybe,
                bound => fit(&bound, target),
            },
            (_, Type::Compound(Form::Union, parts)) => {
                let best = parts.iter().map(|part| fit(source, part)).max().unwrap_or(Fit::No);
                let is_split = is(BOOLEAN, source) && parts.iter().any(|it| matches!(it, Type::Constant(_)));
                if is_split { best.max(Fit::Maybe) } else { best }
            }
            (_, Type::Compound(Form::Intersection, parts)) => {
                Fit::all(parts.iter().map(|part| fit(source, part)))
            }
            (Type::Compound(Form::Intersection, parts), _)
                if parts.iter().any(|it| fit(it, target) == Fit::Yes) =>
            {
                Fit::Yes
            }
            (Type::Compound(TOP, _), _) => Fit::No,
            (Type::Constant(constant), Type::Compound(form, _)) if !matches!(*form, PREDICATE) => {
                (form_of_constant(constant) == *form).into()
            }
            (Type::Compound(BOOLEAN, _) | Type::Constant(_), Type::Compound(PREDICATE, _)) => Fit::No,
            (Type::Compound(PREDICATE, _), Type::Compound(BOOLEAN | PREDICATE, _)) => Fit::Yes,
            (_, Type::Compound(OBJECT, _)) => (!is_primitive(source)).into(),
            (Type::Named(variant), _) if matches!(variant.declaration.kind, Kind::Variant | Kind::Enum) => {
                let whole = variant.declaration.owner().filter(|_| variant.declaration.kind == Kind::Variant);
                match target {
                    Type::Compound(STRING | NUMBER, _) => Fit::Maybe,
                    _ => (whole.is_some() && whole == target.declaration()).into(),
                }
            }
            (_, Type::Named(it)) if matches!(it.declaration.kind, Kind::Variant | Kind::Enum) => {
                Fit::from(is(NUMBER, &super::values::widened(source.clone()))).min(Fit::Maybe)
            }
            (Type::Compound(Form::Tuple, ours), Type::Compound(Form::Tuple, theirs))
                if !ours.iter().chain(&**theirs).any(|it| is(REST, it)) =>
            {
                let by_length =
                    if ours.len() < theirs.len() { Fit::Maybe } else { (ours.len() == theirs.len()).into() };
                by_length.min(Fit::all(ours.iter().zip(&**theirs).map(|(ours, theirs)| deeper(ours, theirs))))
            }
            (
                Type::Compound(Form::Array | Form::Tuple, _),
                Type::Compound(form @ (Form::Array | Form::Tuple), _),
            ) => deeper(&self.element(source), &self.element(target)).min(if *form == Form::Array {
                Fit::Yes
            } else {
                Fit::Maybe
            }),
            (Type::Named(_) | Type::Compound(Form::Intersection, _), Type::Compound(Form::Array, _)) => {
                self.lineage(source).iter().any(|it| is(Form::Array, it)).into()
            }
            (_, Type::Function(_) | Type::Compound(OVERLOADS, _)) => self.signatures(source).is_ok().into(),
            (Type::Meta(ours), Type::Meta(theirs)) => fit(ours, theirs),
            (_, Type::Named(wanted)) => match self.as_supertype(source, wanted.declaration) {
                Some(found) if !wanted.declaration.has(MAPPED) => {
                    // Variance is not known, so one direction is enough for doubt.
                    let either = |(ours, theirs)| match deeper(&ours, &theirs) {
                        Fit::No => deeper(&theirs, &ours).min(Fit::Maybe),
                        other => other,
                    };
                    Fit::all(found.type_arguments().zip(wanted.type_arguments()).map(either))
                }
                _ if library_name(wanted) == Some("Function") => {
                    (self.signatures(source).is_ok() || self.constructors(source).is_ok()).into()
                }
                _ => self.compare_members(source, target, &deeper),
            },
            _ => Fit::No,
        }
    }

    fn compare_members(
        self,
        source: &Type<'g>,
        target: &Type<'g>,
        deeper: &dyn Fn(&Type<'g>, &Type<'g>) -> Fit,
    ) -> Fit {
        let modifiers =
            target.declaration().filter(|it| it.has(MAPPED)).map_or(Modifiers::empty(), |it| it.modifiers);
        let names = self.member_names(target);
        let mut shared = Vec::new();
        let mut is_weak = !names.is_empty();
        let has = |name: &facts::Name| {
            let wanted = self.select(target, name);
            let is_optional = modifiers.contains(Modifiers::OPTIONAL)
                || (!modifiers.contains(REQUIRING)
                    && wanted.declarations().iter().any(|it| it.has(Modifiers::OPTIONAL)));
            is_weak &= is_optional && name != INDEX_SIGNATURE;
            let is_nominal = wanted.declarations().iter().any(|it| it.visibility != Visibility::Public);
            match name.as_str() {
                INDEX_SIGNATURE => return (!is_primitive(source) || is(STRING, source)).into(),
                CALL_SIGNATURE => return self.signatures(source).is_ok().into(),
                CONSTRUCT_SIGNATURE => return self.constructors(source).is_ok().into(),
                _ => {}
            }
            match self.select(source, name) {
                found if found.is_named() => {
                    shared.push(name.clone());
                    (!is_nominal || found.declarations() == wanted.declarations()).into()
                }
                _ if is_optional => Fit::Yes,
                Selection::Absent | Selection::Found(_) => Fit::No,
                Selection::Outside if is_primitive(source) => Fit::No,
                Selection::Outside | Selection::Unknown(_) => Fit::Maybe,
            }
        };
        let by_names = Fit::all(names.iter().map(has));
        let is_unrelated = is_weak
            && shared.is_empty()
            && (!matches!(source, Type::Named(_)) || !self.member_names(source).is_empty());
        if by_names == Fit::No || is_unrelated {
            return Fit::No;
        }
        // Methods are many, and their types tell little that their names have not.
        let is_field = |of: &Type<'g>, name: &str| {
            self.select(of, name).declarations().iter().all(|it| it.kind != Kind::Method)
        };
        let is_settled = |name: &str| {
            let values = self
                .select(source, name)
                .declarations()
                .iter()
                .filter(|it| it.annotation.is_none())
                .filter_map(|it| it.value())
                .collect::<Vec<_>>();
            !values.into_iter().any(|value| self.needs_context(value))
        };
        let fields = shared
            .iter()
            .filter(|name| (is_field(source, name) || is_field(target, name)) && is_settled(name));
        by_names.min(Fit::all(
            fields.map(|name| deeper(&self.member_type(source, name), &self.member_type(target, name))),
        ))
    }
}

pub fn is_primitive(of: &Type<'_>) -> bool {
    matches!(
        of,
        Type::Constant(_)
            | Type::Compound(STRING | NUMBER | BOOLEAN | PREDICATE | SYMBOL | BIGINT | NULLISH, _)
    )
}
