//! Patterns and deconstructions, which declare variables for the parts of a value.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, operands};
use crate::csharp::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn pattern(&mut self, node: Node<'_>, subject: ExpressionId) {
        match node.kind() {
            "declaration_pattern" | "var_pattern" | "recursive_pattern" | "declaration_expression" => {
                self.matched(node, subject);
            }
            "type_pattern"
            | "constant_pattern"
            | "parenthesized_pattern"
            | "negated_pattern"
            | "or_pattern"
            | "slice_pattern"
            | "parenthesized_expression" => node.parts().into_iter().for_each(|it| self.pattern(it, subject)),
            "and_pattern" => {
                let mut narrowed = subject;
                for side in node.parts() {
                    narrowed = self.narrowing(side, narrowed);
                }
            }
            "list_pattern" => {
                let element = self.facts.operation(node, Operator::Iterate(0), &[subject]);
                for inner in node.parts() {
                    match inner.kind() {
                        "identifier" => self.designation(inner, None, subject),
                        "slice_pattern" => self.pattern(inner, subject),
                        _ => self.pattern(inner, element),
                    }
                }
            }
            "tuple_expression" => self.positional_patterns(node, subject),
            // The grammar takes `Point(1, 2)` for a call, and a pattern can call nothing but `nameof`.
            "invocation_expression"
                if node.field("function").is_some_and(|it| may_name_a_type(self.facts.text(it))) =>
            {
                let written = self.type_field(node, "function");
                let value = self.facts.operation(node, VALUE_OF, &[written]);
                node.field("arguments").into_iter().for_each(|it| self.positional_patterns(it, value));
            }
            "discard" => {}
            "identifier" if self.facts.text(node) == "_" => self.designation(node, None, subject),
            "identifier"
            | "generic_name"
            | "qualified_name"
            | "member_access_expression"
            | "alias_qualified_name" => {
                self.dotted(node, VALUES | TYPES | IN_PATTERN);
            }
            "when_clause" | "relational_pattern" => self.anything(node),
            kind if kind.ends_with("_type") => drop(self.written_type(node)),
            _ => self.statement(node),
        }
    }

    /// Gives the subject as the right side of an `and` sees it.
    fn narrowing(&mut self, node: Node<'_>, subject: ExpressionId) -> ExpressionId {
        let only = node.parts().pop().filter(|_| matches!(node.kind(), "type_pattern" | "constant_pattern"));
        match only.filter(|it| {
            matches!(it.kind(), "identifier" | "generic_name" | "qualified_name" | "member_access_expression")
        }) {
            Some(name) => {
                let written = self.dotted(name, VALUES | TYPES | IN_PATTERN);
                self.facts.operation(node, VALUE_OF, &[written])
            }
            None if matches!(node.kind(), "declaration_pattern" | "recursive_pattern") => {
                self.matched(node, subject)
            }
            None => {
                self.pattern(node, subject);
                subject
            }
        }
    }

    /// Gives the value that a pattern with a type, parts or a name has matched.
    fn matched(&mut self, node: Node<'_>, subject: ExpressionId) -> ExpressionId {
        let written = self.type_unless_inferred(node);
        let value = match written {
            Some(written) => self.facts.operation(node, VALUE_OF, &[written]),
            None if node.kind() == "recursive_pattern" => self.facts.operation(node, UNWRAP, &[subject]),
            None => subject,
        };
        for inner in node.parts().into_iter().filter(|it| Some(*it) != node.field("type")) {
            match inner.kind() {
                "positional_pattern_clause" => self.positional_patterns(inner, value),
                "property_pattern_clause" => {
                    inner.parts().into_iter().for_each(|it| self.property_pattern(it, value))
                }
                "identifier" | "parenthesized_variable_designation" => {
                    self.designation(inner, written, value)
                }
                _ => self.pattern(inner, value),
            }
        }
        value
    }

    fn property_pattern(&mut self, node: Node<'_>, subject: ExpressionId) {
        if let [path, pattern] = node.parts()[..] {
            let member = self.member_path(path, subject);
            self.pattern(pattern, member);
        }
    }

    /// `A.B` in `{ A.B: 1 }`.
    fn member_path(&mut self, path: Node<'_>, subject: ExpressionId) -> ExpressionId {
        let (base, name) = match path.field("expression").zip(path.field("name")) {
            Some((before, name)) => (self.member_path(before, subject), name),
            None => (subject, path),
        };
        let base = self.facts.operation(path, UNWRAP, &[base]);
        self.name(Some(base), name, VALUES)
    }

    fn positional_patterns(&mut self, list: Node<'_>, subject: ExpressionId) {
        for (element, value) in self.deconstruct(list, subject) {
            let mut parts = element.parts();
            parts.pop().into_iter().for_each(|it| self.pattern(it, value));
            for label in parts.into_iter().filter(|it| it.kind() == "identifier") {
                let name = self.name(None, label, VALUES);
                self.adjust_last_name(name, |it| it.meaning = Meaning::Key(value));
            }
        }
    }

    /// Each element of a list, with the part of `whole` that goes to it.
    fn deconstruct<'n>(&mut self, list: Node<'n>, whole: ExpressionId) -> Vec<(Node<'n>, ExpressionId)> {
        let elements = list.parts();
        let mut operands = vec![self.implied_member(whole, "Deconstruct", list.start_byte(), METHODS)];
        operands.extend(elements.iter().map(|it| self.facts.literal(*it, ANY_VALUE)));
        let parts = self.facts.enclose(list, DECONSTRUCT, &operands);
        elements
            .into_iter()
            .zip(0..)
            .map(|(it, index)| (it, self.facts.operation(it, Operator::Part(index), &[parts])))
            .collect()
    }

    /// A new variable, or several in parentheses.
    pub(super) fn designation(&mut self, node: Node<'_>, written: Option<ExpressionId>, value: ExpressionId) {
        match node.kind() {
            "parenthesized_variable_designation" => {
                for (inner, part) in self.deconstruct(node, value) {
                    self.designation(inner, None, part);
                }
            }
            "identifier" if self.facts.text(node) == "_" => drop(self.name(None, node, Namespaces::empty())),
            "identifier" => {
                let variable = self.declare(node, Kind::Variable, VALUES, node);
                (self.facts[variable].annotation, self.facts[variable].value) = (written, Some(value));
            }
            _ => {}
        }
    }

    /// The left side of a deconstructing assignment, in which new variables and old ones may mix.
    pub(super) fn assign_parts(&mut self, target: Node<'_>, value: ExpressionId) {
        match target.kind() {
            "declaration_expression" => drop(self.matched(target, value)),
            "tuple_expression" => {
                for (element, part) in self.deconstruct(target, value) {
                    operands(element).pop().into_iter().for_each(|it| self.assign_parts(it, part));
                }
            }
            _ => drop(self.value(target)),
        }
    }
}

/// The grammar may also take what follows a pattern, as in `is A && b.C()`, for a part of it.
fn may_name_a_type(callee: &str) -> bool {
    callee != "nameof" && !callee.contains(['&', '|', '=', '(', '!'])
}
