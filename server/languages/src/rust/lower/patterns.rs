//! Patterns. Each variable gets, as its value, the way from the matched value down to it.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, children};
use crate::rust::vocabulary::{operator, space};
use crate::syntax::Syntax;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binds {
    Parameters,
    Variables,
    /// Variables, in a pattern that may fail, where a capitalised name is a constant or a variant.
    Refutably,
}

impl Lowerer<'_> {
    pub(super) fn pattern(&mut self, node: Node<'_>, matched: ExpressionId, binds: Binds) {
        match node.kind() {
            "identifier" if binds == Binds::Refutably && self.is_capitalised(node) => {
                self.path(node, space::VALUES);
            }
            "identifier" => _ = self.variable(node, matched, binds),
            "scoped_identifier" | "generic_pattern" => _ = self.path(node, space::VALUES),
            "range_pattern" => {
                for end in node.parts() {
                    self.expression(end);
                }
            }
            "const_block" | "macro_invocation" => _ = self.expression(node),
            "ref_pattern" => self.parts(node, Operator::AddressOf, matched, binds),
            "reference_pattern" => self.parts(node, Operator::Dereference, matched, binds),
            "mut_pattern" | "or_pattern" | "captured_pattern" => {
                node.parts().into_iter().for_each(|part| self.pattern(part, matched, binds));
            }
            "slice_pattern" => {
                let element = self.facts.operation(node, operator::ELEMENT, &[matched]);
                for part in node.parts() {
                    let is_rest = part.kind() == "captured_pattern" && self.facts.text(part).ends_with("..");
                    self.pattern(part, if is_rest { matched } else { element }, binds);
                }
            }
            "tuple_pattern" if !node.has_token(",") => {
                node.parts().into_iter().for_each(|part| self.pattern(part, matched, binds));
            }
            "tuple_pattern" | "tuple_struct_pattern" => self.positional(node, matched, binds),
            "struct_pattern" => self.struct_pattern(node, matched, binds),
            _ => {}
        }
    }

    fn is_capitalised(&self, name: Node<'_>) -> bool {
        self.facts.text(name).trim_start_matches('_').starts_with(char::is_uppercase)
    }

    fn parts(&mut self, node: Node<'_>, operator: Operator, matched: ExpressionId, binds: Binds) {
        let value = self.facts.operation(node, operator, &[matched]);
        node.parts().into_iter().for_each(|part| self.pattern(part, value, binds));
    }

    fn variable(&mut self, name: Node<'_>, value: ExpressionId, binds: Binds) -> Option<OccurrenceId> {
        let span = self.token(name);
        // The alternatives of an or-pattern bind one variable.
        let earlier = self.facts.declared_in(self.facts.scope, self.facts.text(span));
        if let Some(&earlier) = earlier.iter().find(|it| self.facts[**it].kind == Kind::Variable) {
            return Some(self.facts.occurrence(span, Meaning::Declares(earlier), Role::Declaration));
        }
        let kind = if binds == Binds::Parameters { Kind::Parameter } else { Kind::Variable };
        let variable = self.declare(name, kind, name, space::VALUES);
        self.facts[variable].value = Some(value);
        self.facts[variable].occurrence
    }

    fn positional(&mut self, node: Node<'_>, matched: ExpressionId, binds: Binds) {
        let written = node.field("type");
        let path = written.map(|path| self.path(path, space::VALUES));
        let is_element =
            |it: &Node<'_>| Some(*it) != written && !it.is_extra() && (it.is_named() || it.kind() == "_");
        let elements: Vec<_> = children(node).into_iter().filter(is_element).collect();
        let rest = elements.iter().position(|it| it.kind() == "remaining_field_pattern");
        for (index, &element) in elements.iter().enumerate() {
            let value = match (path, rest.is_some_and(|rest| rest < index)) {
                (None, false) => self.facts.operation(element, Operator::Part(index as u16), &[matched]),
                (None, true) => {
                    let following = self.facts.constant(element, (elements.len() - index - 1).to_string());
                    self.facts.operation(element, operator::FROM_END, &[matched, following])
                }
                (Some(path), false) => {
                    let key = self.implied(
                        &index.to_string(),
                        element.start_byte(),
                        Meaning::Key(path),
                        space::FIELDS,
                    );
                    self.facts.operation(element, operator::FIELD, &[matched, key])
                }
                (Some(_), true) => self.unknown(element),
            };
            self.pattern(element, value, binds);
        }
    }

    fn struct_pattern(&mut self, node: Node<'_>, matched: ExpressionId, binds: Binds) {
        let Some(path) = node.field("type").map(|path| self.path(path, space::QUALIFIER)) else { return };
        for field in node.parts().into_iter().filter(|it| it.kind() == "field_pattern") {
            let Some(name) = field.field("name") else { continue };
            // A cursor on a shorthand means the variable, so that is lowered first.
            let variable = field.field("pattern").is_none().then(|| self.variable(name, matched, binds));
            let key = self.reference(name, Meaning::Key(path), space::FIELDS);
            let mut value = self.facts.operation(field, operator::FIELD, &[matched, key]);
            if let Some(pattern) = field.field("pattern") {
                self.pattern(pattern, value, binds);
                continue;
            }
            if field.has_token("ref") {
                value = self.facts.operation(field, Operator::AddressOf, &[value]);
            }
            let (at, separator) = (field.start_byte() as u32, Separator::Colon);
            self.facts.adjust(key, |key| key.form = EditForm::Prefix { at, separator });
            if let Some(variable) = variable.flatten() {
                if let Meaning::Declares(declared) = self.facts[variable].meaning {
                    self.facts[declared].value = Some(value);
                }
                self.facts[variable].form = match field.start_byte() == name.start_byte() {
                    true => EditForm::Suffix { separator },
                    false => EditForm::Hoist { to: at, separator },
                };
            }
        }
    }

    /// Whether a variable or a parameter of this name is in scope.
    pub(super) fn is_local(&self, name: &str) -> bool {
        let scopes = std::iter::successors(Some(self.facts.scope), |scope| self.facts[*scope].parent);
        let mut locals = scopes.filter(|scope| self.facts[*scope].kind == ScopeKind::Local);
        locals.any(|scope| {
            self.facts.declared_in(scope, name).iter().any(|it| self.facts[*it].namespaces == space::VALUES)
        })
    }

    /// Makes the variable that `name` spells stand for `value` from here on, as the same symbol.
    pub(super) fn rebind(&mut self, name: Node<'_>, value: ExpressionId, is_declaration: bool) {
        let text = self.facts.text(self.token(name));
        let earlier = self.implied(text, name.start_byte(), Meaning::Lexical, space::VALUES);
        self.facts.open(ScopeKind::Local);
        let alias = match is_declaration {
            true => self.declare(name, Kind::Alias, name, space::VALUES),
            false => self.declare_implied(text, Kind::Alias, name, space::VALUES),
        };
        (self.facts[alias].value, self.facts[alias].annotation) = (Some(earlier), Some(value));
    }
}
