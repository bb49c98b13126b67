//! Which tokens may be a symbol's although they do not bind to it.

use super::homes::Home;
use super::includes::is_internal;
use super::macro_arguments::is_argument;
use super::macros::parameter_spelled;
use super::overloads::{argument_count, takes};
use super::rules::Query;
use super::types::{is_dependent, is_opaque};
use super::vocabulary::*;
use crate::generic_names::call_of;
use purlin_graph::facts::{Kind, Meaning, Modifiers, ScopeKind};
use purlin_graph::*;

impl<'g> Query<'_, 'g> {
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
            _ if declaration.kind == Kind::Macro || declaration.has(flag::PROVISIONAL) => true,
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
                if !name.namespaces.intersects(space::TAGS | space::SCOPES) && name.declared().is_none() =>
            {
                class.kind == Kind::Macro
                    || is_argument(name)
                    || name.file.has_syntax_errors()
                    || in_macro.is_some_and(|it| {
                        !it.has(flag::FUNCTION_LIKE)
                            && it.value().is_some_and(|it| it.span.start == name.span.start)
                    })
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
        if binding.declarations().any(|it| it == sought && !it.has(flag::PROVISIONAL)) {
            // It may also mean whatever the linker, or a template's argument, brings.
            let is_in_template =
                || name.owner().is_some_and(|it| it.lineage().any(|it| !it.generics.is_empty()));
            let is_open = |call: Expression<'g>| {
                call.arguments().iter().any(|it| is_dependent(&self.binder.type_of(call.at(it.value))))
            };
            let is_dependent =
                sought.kind == Kind::Function && is_in_template() && call_of(name).is_some_and(is_open);
            return (sought.is_local() && !is_definition(sought))
                .then_some(Cause::Undefined)
                .or(is_dependent.then_some(Cause::Dependent));
        }
        if binding.declarations().any(|it| it.has(flag::PROVISIONAL)) {
            return Some(if let Meaning::Opaque(cause) = name.meaning { cause } else { Cause::Macro });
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
