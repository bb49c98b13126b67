//! The reasons of C and C++ to refuse a rename, and which doubtful tokens could be a symbol's.

use purlin_graph::facts::{Kind, Meaning, Modifiers, ScopeKind};
use purlin_graph::*;

use super::includes::{Among, is_internal};
use super::macros::{is_argument, parameter_spelled};
use super::names::Home;
use super::overloads::{argument_count, takes};
use super::reading::tokens::{is_keyword, is_name_character};
use super::rules::Query;
use super::types::{Fit, is_dependent, is_opaque};
use super::typing::{call_of, declared_by};
use super::vocabulary::*;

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
            rivals
                .extend(self.rules.declared(file, name, Among::Installed).iter().filter(|it| has_place(it)));
        }
        if let (Home::Class(class), false) = (home, is_plain_c(file) || declaration.kind == Kind::Constructor)
        {
            rivals.extend((class.name == name && class.kind == Kind::Class).then_some(class));
            rivals.extend(self.overridden(declaration).into_iter().map(|it| it.0));
            rivals.extend(
                self.namesakes(declaration)
                    .iter()
                    .filter(|it| self.overridden(**it).iter().any(|it| it.0 == declaration)),
            );
        }
        rivals.retain(|it| *it != declaration);
        rivals
    }

    pub fn could_name(self, name: Occurrence<'g>, declaration: Declaration<'g>) -> bool {
        let (home, in_macro) = (self.home(declaration), macro_around(name));
        let is_of_object = name.namespaces.contains(space::OF_OBJECT);
        let count = call_of(name)
            .and_then(argument_count)
            .filter(|_| in_macro.is_none() && !name.file.has_syntax_errors());
        let is_misfit = declaration.kind == Kind::Method
            && declaration.attached_to.is_none()
            && count.is_some_and(|it| !takes(declaration, it));
        match (name.meaning, &home) {
            _ if declaration.kind == Kind::Macro => true,
            _ if parameter_spelled(name).is_some() || name.namespaces == space::MACROS => false,
            // Its declaration in the class knows the defaults.
            _ if declaration.attached_to.is_some() && matches!(home, Home::Class(_)) => false,
            (Meaning::Member(base), Home::Class(_))
                if matches!(self.binder.type_of(name.at(base)), Type::Module(_)) =>
            {
                false
            }
            (Meaning::Member(_), Home::Class(_)) => !is_misfit && (!is_of_object || !names_type(declaration)),
            (Meaning::Member(base), Home::Namespace(_)) => {
                !is_of_object && !is_dependent(&self.binder.type_of(name.at(base)))
            }
            (Meaning::Member(_), Home::Block) => false,
            (_, Home::Block) if in_macro.is_some() && in_macro != declaration.lineage().last() => {
                self.is_used_by_macro(declaration)
            }
            (_, Home::Block) => {
                name.file == declaration.file
                    && declaration.lineage().skip(1).any(|it| it.extent.contains(name.span))
            }
            // In C, only a macro can make a field of a name that stands alone.
            (_, Home::Class(class))
                if !name.namespaces.intersects(space::TAGS | space::SCOPES)
                    && declared_by(name).is_none() =>
            {
                class.kind == Kind::Macro
                    || is_argument(name)
                    || name.file.has_syntax_errors()
                    || in_macro.is_some_and(|it| !it.has(flag::FUNCTION_LIKE))
            }
            // Every class around an undefined name was read, but an unknown macro may make a member of it.
            (_, Home::Class(_)) => {
                let is_undefined = self.binder.find(name) == Binding::Unknown(Cause::Undefined);
                !is_undefined || is_argument(name) || name.file.has_syntax_errors()
            }
            (_, Home::Namespace(_)) => {
                let is_private =
                    is_internal(declaration) && !is_header(declaration.file) && !is_header(name.file);
                !is_private || self.sees(name.file, declaration.file)
            }
        }
    }

    pub fn doubt(self, name: Occurrence<'g>, sought: Declaration<'g>) -> Option<Cause> {
        let binding = self.binder.find(name);
        if binding.declarations().any(|it| it == sought) {
            return None;
        }
        if let Some(definition) = macro_around(name) {
            let is_own = |it: Declaration<'g>| it.lineage().skip(1).last() == Some(definition);
            let is_free = match name.meaning {
                Meaning::Declares(id) => {
                    !sought.is_local()
                        && name.at(id).kind != Kind::Parameter
                        && (name.at(id).kind.is_callable()
                            || name.at(id).kind.is_type()
                            || name.at(id).has(Modifiers::ANNOUNCED))
                }
                Meaning::Lexical if is_plain_c(sought.file) && self.is_member(sought) => false,
                Meaning::Lexical
                    if is_argument(name) && binding.declarations().any(|it| it.kind == Kind::Field) =>
                {
                    false
                }
                Meaning::Lexical => {
                    !binding.declarations().any(is_own)
                        && binding != Binding::Foreign
                        && (sought.kind != Kind::Field || name.namespaces.contains(space::TAGS))
                }
                _ => false,
            };
            let is_overload = binding
                .declarations()
                .any(|it| self.identity(it) == self.identity(sought) && self.sees(name.file, sought.file));
            if is_free && !is_overload && sought.kind != Kind::Macro {
                return Some(Cause::Macro);
            }
        }
        let found = binding.declarations().next()?;
        // The arguments may bring in functions of their own namespaces.
        let call = call_of(name).filter(|_| name.meaning == Meaning::Lexical && !is_plain_c(name.file))?;
        (found.kind == Kind::Function
            && sought.kind == Kind::Function
            && name.scope().kind != ScopeKind::File)
            .then_some(())?;
        argument_count(call)
            .is_none_or(|count| count <= sought.parameters.len() || takes(sought, count))
            .then_some(())?;
        let was_considered =
            self.identity(found) == self.identity(sought) && self.sees(name.file, sought.file);
        let types = call.arguments().iter().map(|it| self.binder.type_of(call.at(it.value)));
        let cause = |it: Type<'g>| match is_dependent(&it) {
            true => Some(Cause::Dependent),
            false => (is_opaque(&it) && !is_internal(sought) && self.sees(name.file, sought.file))
                .then_some(Cause::Uninferred),
        };
        types.filter_map(cause).next().filter(|_| !was_considered)
    }
}
