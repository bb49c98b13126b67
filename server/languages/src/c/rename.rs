//! The reasons of C and C++ to refuse a rename.

use purlin_graph::facts::Kind;
use purlin_graph::*;

use super::homes::Home;
use super::includes::{Among, is_internal};
use super::reading::tokens::{is_keyword, is_name_character};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;

pub const ENTRY_POINTS: [&str; 7] =
    ["main", "wmain", "WinMain", "wWinMain", "DllMain", "_start", "LLVMFuzzerTestOneInput"];

pub fn name_error(declaration: Declaration<'_>, name: &str) -> Option<String> {
    let is_identifier =
        name.starts_with(|first: char| !first.is_numeric()) && name.chars().all(is_name_character);
    let fault = match name {
        _ if !is_identifier => "is not an identifier",
        _ if is_keyword(name, false) => "is a keyword",
        // Any header may come to be included from C++.
        _ if is_keyword(name, true) && !is_plain_c(declaration.file) => "is a keyword of C++",
        "bool" | "true" | "false" | "nullptr" | "typeof" | "constexpr" | "alignas" | "alignof"
        | "static_assert" | "thread_local" => "is a keyword since C23",
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

impl<'g> Query<'_, 'g> {
    pub fn objections(self, family: &Family<'g>, new_name: &str) -> Vec<Conflict> {
        let objection = |&member: &Declaration<'g>| {
            let name = member.name();
            let is_global = |name| {
                member.kind == Kind::Function
                    && ENTRY_POINTS.contains(&name)
                    && self.home(member) == Home::Namespace("".into())
            };
            let (kind, message) = match member.kind {
                Kind::Constructor if !family.members.iter().any(|it| is_class(*it)) => (
                    ConflictKind::Reserved,
                    "a constructor has the name of its class: rename the class".to_owned(),
                ),
                _ if name.starts_with('~') => (
                    ConflictKind::Reserved,
                    "a destructor has the name of its class: rename the class".to_owned(),
                ),
                _ if !name.chars().all(is_name_character) || member.has(flag::CONVERTS) => {
                    (ConflictKind::Reserved, format!("C++ gives `{name}` its name"))
                }
                _ if member.has(flag::AFTER_MACRO) => {
                    (ConflictKind::Reserved, format!("a macro makes `{name}` from its arguments"))
                }
                _ if is_global(name) || is_global(new_name) => {
                    (ConflictKind::Reserved, "a program starts at the function of that name".to_owned())
                }
                Kind::Macro if self.rules.project.defined.iter().any(|it| it == name) => {
                    (ConflictKind::OutsideProject, format!("the build defines `{name}` too"))
                }
                Kind::Macro if self.is_tested_outside(member) => {
                    (ConflictKind::OutsideProject, format!("headers outside the project use `{name}`"))
                }
                Kind::Method if member.has(flag::OVERRIDE) && self.overridden(member).is_empty() => (
                    ConflictKind::OutsideProject,
                    format!("`{}` overrides a method that cannot be found", member.qualified_name()),
                ),
                Kind::Module if name == "std" => {
                    (ConflictKind::OutsideProject, "`std` is the standard library's".to_owned())
                }
                _ => return None,
            };
            Some(Conflict { place: member.place(), kind, message })
        };
        family.members.iter().filter_map(objection).collect()
    }

    /// Like `_GNU_SOURCE` and `NDEBUG`.
    pub fn is_tested_outside(self, definition: Declaration<'g>) -> bool {
        let name = definition.name();
        let is_tested = |file: &SourceFile| {
            word_offsets(file.text(), name).any(|at| {
                let line = file.text()[..at].rsplit('\n').next().unwrap_or_default();
                line.trim_start().starts_with('#') && line.contains("if")
            })
        };
        name == "NDEBUG"
            || (name.starts_with('_') && name.ends_with("_SOURCE"))
            || self
                .rules
                .closure(definition.file, true)
                .files
                .iter()
                .any(|it| !it.is_in_project() && is_tested(it))
    }

    pub fn rivals(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (file, name, home) = (declaration.file, declaration.name(), self.home(declaration));
        // A macro replaces the name wherever it stands.
        let mut rivals = self.macros_named(
            name,
            file,
            if declaration.is_local() { &[Among::Included] } else { &Among::ALL },
        );
        rivals.retain(|it| {
            !it.has(flag::FUNCTION_LIKE) || declaration.kind.is_callable() || declaration.kind == Kind::Macro
        });
        let clashes =
            |other: &Declaration<'g>| match (declaration.kind.is_callable(), other.kind.is_callable()) {
                (true, true) => self.same_signature(&declaration.into(), &(*other).into()) != Fit::No,
                _ if other.kind == Kind::Alias => false,
                _ if declaration.kind.is_type() != other.kind.is_type() => {
                    !is_plain_c(file) && declaration.namespaces.intersects(other.namespaces)
                }
                _ => (declaration.kind == Kind::Label) == (other.kind == Kind::Label),
            };
        if home == Home::Block {
            rivals.extend(declaration.scope().declared(name).filter(clashes));
            // Nothing may hide a template's parameter.
            let around = std::iter::successors(declaration.scope().parent(), |it| it.parent());
            rivals
                .extend(around.flat_map(|it| it.declared(name)).filter(|it| it.kind == Kind::TypeParameter));
        } else {
            let is_linked =
                |it: Declaration<'g>| matches!(it.kind, Kind::Function | Kind::Variable) && !is_internal(it);
            let meets = |it: Declaration<'g>| {
                (is_linked(declaration) && is_linked(it)) || self.are_seen_together(declaration, it)
            };
            let is_replaced = |it: Declaration<'g>| {
                declaration.kind == Kind::Macro
                    && (!declaration.has(flag::FUNCTION_LIKE) || it.kind.is_callable())
                    && self.sees(it.file, file)
            };
            let has_place =
                |it: &Declaration<'g>| self.identity(*it) == self.identity(declaration) && clashes(it);
            rivals.extend(
                self.namesakes(declaration)
                    .iter()
                    .filter(|it| is_replaced(**it) || (has_place(it) && meets(**it))),
            );
            let users = if is_linked(declaration) {
                self.rules.sources.files_spelling(name, file)
            } else {
                vec![file]
            };
            for user in users {
                rivals.extend(
                    self.rules.declared(user, name, Among::Installed).iter().filter(|it| has_place(it)),
                );
            }
        }
        if let (Home::Class(class), false) = (home, is_plain_c(file) || declaration.kind == Kind::Constructor)
        {
            rivals.extend((class.name == name && class.kind == Kind::Class).then_some(class));
            rivals.extend(self.overridden(declaration).iter().map(|it| it.0));
            rivals.extend(
                self.namesakes(declaration)
                    .iter()
                    .filter(|it| self.overridden(**it).iter().any(|it| it.0 == declaration)),
            );
        }
        rivals.retain(|it| *it != declaration && !it.has(flag::PROVISIONAL));
        rivals
    }
}
