//! Lists in braces, which take their types from what they initialise.

use super::rules::Query;
use super::types::*;
use super::vocabulary::is_class;
use crate::generic_names::name_of;
use purlin_graph::facts::{Context, Form, Kind, Modifiers, Shape};
use purlin_graph::*;

impl<'g> Query<'_, 'g> {
    /// The type that a list in braces initialises.
    pub fn expected(self, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.context {
            Context::Slot { parent, index } => {
                let whole = self.binder.type_of(expression.at(parent));
                // Numbers may fill an inner array or struct without its braces, and then positions shift.
                let Shape::Record { entries, .. } = &expression.at(parent).fact.shape else { return None };
                let lacks_braces = |(position, entry): (usize, &facts::Entry)| {
                    let is_number = matches!(&expression.at(entry.value).shape, Shape::Literal(name) if !name.ends_with('*'));
                    is_number && {
                        let filled = self.entry(&whole, position, expression.file);
                        plain(&filled).parts(Form::Array).is_some()
                            || plain(&filled).declaration().is_some_and(is_class)
                    }
                };
                if pointee(&whole).is_none()
                    && entries.iter().take(index as usize).enumerate().any(lacks_braces)
                {
                    return Some(Type::UNINFERRED);
                }
                Some(for_each_build(&whole, |whole| self.entry(whole, index as usize, expression.file)))
            }
            Context::Argument { call, index } => {
                let Shape::Call { callee, .. } = expression.at(call).shape else { return None };
                let binding = self.binder.find(name_of(expression.at(callee))?);
                let functions = binding.instances().iter().filter(|it| it.declaration.kind.is_callable());
                let parameter = |it: &Instance<'g>| {
                    Some(
                        self.binder
                            .type_of_instance(&it.part(it.declaration.parameters().nth(index as usize)?)),
                    )
                };
                Some(either(functions.filter_map(parameter)))
            }
            _ => self.binder.ordinary_expected(expression),
        }
    }

    /// The type of the entry at a position of an array, a container or a struct.
    pub fn entry(self, whole: &Type<'g>, position: usize, from: &'g SourceFile) -> Type<'g> {
        let class = match plain(whole) {
            Type::Compound(Form::Array, parts) => return parts.first().cloned().unwrap_or(Type::UNINFERRED),
            Type::Named(class) => self.completed(class, from),
            other => return Type::Unknown(cause_of(other)),
        };
        let definition = class.declaration;
        if definition.file.is_stub() && definition.name == "tuple" {
            let all = class.type_arguments().next().unwrap_or(Type::UNINFERRED);
            return all
                .parts(Form::Tuple)
                .and_then(|it| it.get(position))
                .cloned()
                .unwrap_or(Type::UNINFERRED);
        }
        let element = definition.members_named("value_type").next().filter(|_| definition.file.is_stub());
        let is_plain = definition.supertypes.is_empty()
            && definition.members.is_some_and(|it| definition.at(it).globs.is_empty());
        let mut fields =
            definition.members().filter(|it| it.kind == Kind::Field && !it.has(Modifiers::STATIC));
        match (element, fields.nth(position).filter(|_| is_plain)) {
            (Some(element), _) => self.binder.type_of_instance(&class.part(element)).denoted(),
            (None, Some(field)) => self.binder.type_of_instance(&class.part(field)),
            (None, None) => Type::UNINFERRED,
        }
    }
}
