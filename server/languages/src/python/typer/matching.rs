//! Comparing a written type with a value's: whether the value fits, and what that makes the type variables.

use std::cell::RefCell;

use purlin_graph::facts::{Form, Kind};
use purlin_graph::{Arguments, Binding, Declaration, Instance, Type};

use super::{DYNAMIC, Typer, alternatives, is_none, stub_name, union};
use crate::python::vocabulary::*;

/// How far into two types a comparison looks.
const MAX_DEPTH: usize = 6;

/// The type variables in some types, in order of appearance.
pub(super) fn variables<'g>(types: &[Type<'g>]) -> Vec<Declaration<'g>> {
    let found = RefCell::new(Vec::new());
    for each in types {
        each.any(&|part| {
            if let Type::Parameter(generic) = part
                && !found.borrow().contains(generic)
            {
                found.borrow_mut().push(*generic);
            }
            false
        });
    }
    found.into_inner()
}

impl<'g> Typer<'_, 'g> {
    pub(super) fn solve(self, pattern: &Type<'g>, actual: &Type<'g>, found: &mut Arguments<'g>) {
        self.solve_within(MAX_DEPTH, pattern, actual, found);
    }

    fn solve_within(self, depth: usize, pattern: &Type<'g>, actual: &Type<'g>, found: &mut Arguments<'g>) {
        let Some(depth) = depth.checked_sub(1) else { return };
        let open = variables(std::slice::from_ref(pattern));
        match (pattern, actual) {
            _ if open.is_empty() => {}
            (Type::Parameter(_), _) | (_, Type::Unknown(_)) => {
                for generic in open {
                    found
                        .set(generic, union(found.get(generic).cloned().into_iter().chain([actual.clone()])));
                }
            }
            (Type::Compound(Form::Union, patterns), _) => {
                // A bare variable takes only what the other parts leave.
                let (bare, shaped): (Vec<_>, Vec<_>) =
                    patterns.iter().partition(|it| matches!(it, Type::Parameter(_)));
                for part in alternatives(actual) {
                    let fitting =
                        shaped.iter().find(|it| !part.is_unknown() && self.fits_within(2, it, &part));
                    if let Some(pattern) = fitting.or(bare.first()) {
                        self.solve_within(depth, pattern, &part, found);
                    }
                }
            }
            (Type::Meta(pattern), Type::Meta(_) | Type::Foreign(..)) => {
                self.solve_within(depth, pattern, &self.as_type(actual), found)
            }
            _ => {
                for (view, _) in self.views(actual) {
                    for (pattern, actual) in self.corresponding(pattern, &view) {
                        self.solve_within(depth, &pattern, &actual, found);
                    }
                }
            }
        }
    }

    /// The parts of a pattern, each with the part of a value's type that stands in its place.
    fn corresponding(self, pattern: &Type<'g>, actual: &Type<'g>) -> Vec<(Type<'g>, Type<'g>)> {
        match (pattern, actual) {
            (_, Type::Unknown(_)) | (Type::Meta(_), Type::Meta(_)) => vec![(pattern.clone(), actual.clone())],
            (Type::Compound(ours, patterns), Type::Compound(theirs, parts)) if ours == theirs => {
                patterns.iter().cloned().zip(parts.iter().cloned()).collect()
            }
            (Type::Compound(Form::Tuple, patterns), _) => {
                patterns.iter().zip(0..).map(|(it, index)| (it.clone(), self.part(actual, index))).collect()
            }
            (Type::Compound(CALLABLE, parts), _) if !is_none(actual) => {
                let parameters =
                    matches!(parts[0], Type::Parameter(_)).then(|| (parts[0].clone(), actual.clone()));
                let result = match actual {
                    Type::Function(signature) => self.binder.result(&signature.function),
                    _ => self.call(actual, &[]),
                };
                let is_generic = matches!(actual, Type::Function(it) if variables(std::slice::from_ref(&result))
                    .iter()
                    .any(|generic| generic.owner() == Some(it.function.declaration)));
                parameters
                    .into_iter()
                    .chain([(parts[1].clone(), if is_generic { DYNAMIC } else { result })])
                    .collect()
            }
            (Type::Named(wanted), _) => match self
                .instance_of(actual)
                .and_then(|it| self.as_ancestor(&it, wanted.declaration))
            {
                Some(ancestor) => {
                    let pair = |(generic, pattern): &(_, Type<'g>)| {
                        Some((pattern.clone(), ancestor.arguments.get(*generic)?.clone()))
                    };
                    wanted.arguments.iter().filter_map(pair).collect()
                }
                None if self.is_protocol(wanted.declaration) => self.corresponding_members(wanted, actual),
                None => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn corresponding_members(self, protocol: &Instance<'g>, actual: &Type<'g>) -> Vec<(Type<'g>, Type<'g>)> {
        let pair = |member: Declaration<'g>| {
            let ours = self.attribute(&Type::Named(protocol.clone()), member.name())?;
            let theirs = self.attribute(actual, member.name())?;
            match (&ours, &theirs) {
                (Type::Function(ours), Type::Function(theirs)) => {
                    Some((self.binder.result(&ours.function), self.binder.result(&theirs.function)))
                }
                _ => Some((ours, theirs)),
            }
        };
        protocol.declaration.members().filter(|it| it.annotation.is_some()).filter_map(pair).collect()
    }

    /// Whether a value may be given where `pattern` is asked for. What is unknown may.
    pub(super) fn fits(self, pattern: &Type<'g>, actual: &Type<'g>) -> bool {
        self.fits_within(MAX_DEPTH, pattern, actual)
    }

    fn fits_within(self, depth: usize, pattern: &Type<'g>, actual: &Type<'g>) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return true };
        let fits_view =
            |view: &Type<'g>| self.views(pattern).iter().any(|(it, _)| self.fits_one(depth, it, view));
        self.views(actual).iter().all(|(view, _)| fits_view(view))
    }

    fn fits_one(self, depth: usize, pattern: &Type<'g>, actual: &Type<'g>) -> bool {
        let parts_fit = || {
            self.corresponding(pattern, actual)
                .iter()
                .all(|(ours, theirs)| self.fits_within(depth, ours, theirs))
        };
        match (pattern, actual) {
            (Type::Unknown(_), _) | (_, Type::Unknown(_)) => true,
            _ if stub_name(pattern) == Some("object") => true,
            (Type::Foreign(..), _) | (_, Type::Foreign(..)) => !is_none(pattern) && !is_none(actual),
            (_, Type::Compound(Form::Intersection, parts)) => {
                parts.iter().any(|it| self.fits_within(depth, pattern, it))
            }
            (Type::Constant(_), _) => pattern == actual,
            (Type::Meta(ours), Type::Meta(theirs)) => self.fits_within(depth, ours, theirs),
            (Type::Meta(_), _) => stub_name(actual) == Some("type"),
            (Type::Compound(Form::Tuple, ours), Type::Compound(Form::Tuple, theirs)) => {
                ours.len() == theirs.len() && parts_fit()
            }
            (Type::Compound(Form::Tuple, _), Type::Named(it)) => {
                self.derives_from_described(it.declaration, "tuple")
            }
            (
                Type::Compound(CALLABLE, _),
                Type::Meta(_) | Type::Function(_) | Type::Compound(CALLABLE, _),
            ) => true,
            (Type::Compound(CALLABLE, _), _) => self.has(actual, "__call__"),
            (Type::Named(wanted), _) => {
                let class = match actual {
                    Type::Meta(denoted) => {
                        denoted.declaration().and_then(|it| self.metaclass(it).declaration())
                    }
                    _ => self.instance_of(actual).map(|it| it.declaration),
                };
                match class {
                    Some(class) if self.derives(class, wanted.declaration) => parts_fit(),
                    _ if self.is_protocol(wanted.declaration) => self.conforms(actual, wanted.declaration),
                    Some(class) if class.file.is_stub() => {
                        class.name == "int" && stub_name(pattern) == Some("float")
                    }
                    Some(class) => self.ancestry(class).doubt.is_some() && !is_none(pattern),
                    None => false,
                }
            }
            _ => false,
        }
    }

    /// Whether a value has a member for each of a protocol's.
    pub fn conforms(self, value: &Type<'g>, protocol: Declaration<'g>) -> bool {
        let ancestry = self.ancestry(protocol);
        let members = ancestry.classes.iter().flat_map(|it| it.declaration.members());
        let mut required =
            members.filter(|it| matches!(it.kind, Kind::Method | Kind::Field) && it.name != "__slots__");
        required.all(|member| self.has(value, member.name()))
    }

    fn has(self, value: &Type<'g>, name: &str) -> bool {
        matches!(self.member(value, name), Binding::Declarations(_))
    }
}
