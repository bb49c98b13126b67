//! `match` statements.

use purlin_graph::Cause;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use crate::python::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn match_statement(&mut self, node: Node<'_>) {
        let subjects = node.fields("subject");
        let (subject, path) = match subjects[..] {
            [only] => (self.expression(only), self.path(only)),
            _ => (self.tuple(node, &subjects), None),
        };
        let start = self.body.flow.clone();
        let mut ends = vec![start.clone()];
        for case in node.field("body").map(|body| body.fields("alternative")).unwrap_or_default() {
            self.switch_to(start.clone());
            let patterns: Vec<_> =
                case.parts().into_iter().filter(|it| it.kind() == "case_pattern").collect();
            let matched = match patterns[..] {
                [only] => self.pattern(only, subject),
                _ => self.sequence_pattern(&patterns, subject),
            };
            if let Some(path) = path {
                self.body.flow.narrow(path, Some(matched));
            }
            if let Some(guard) = case.field("guard").and_then(|guard| guard.named_child(0)) {
                self.body.flow = self.condition(guard).if_true;
            }
            self.block(case.field("consequence"));
            ends.push(self.body.flow.clone());
        }
        self.body.flow = self.join(node, ends);
    }

    /// Binds the pattern's names, and gives the subject as it is when it matches.
    fn pattern(&mut self, node: Node<'_>, subject: ExpressionId) -> ExpressionId {
        let parts = node.parts();
        match (node.kind(), &parts[..]) {
            ("case_pattern", &[inner]) => return self.pattern(inner, subject),
            ("as_pattern", &[inner, name]) => {
                let matched = self.pattern(inner, subject);
                self.assign(name, matched, name);
                return matched;
            }
            ("union_pattern", _) => {
                let matched: Vec<_> = parts.iter().map(|part| self.pattern(*part, subject)).collect();
                return self.either(node, &matched);
            }
            ("class_pattern", [class, arguments @ ..]) => {
                return self.class_pattern(*class, arguments, subject);
            }
            ("list_pattern" | "tuple_pattern", _) => return self.sequence_pattern(&parts, subject),
            ("dotted_name", &[name]) => self.assign(name, subject, name),
            ("dotted_name", _) => drop(self.dotted(node)),
            ("splat_pattern", &[name]) => {
                let rest = self.collection(node, "list", &[subject]);
                self.assign(name, rest, name);
            }
            ("dict_pattern", _) => {
                let value = self.facts.operation(node, Operator::Index, &[subject]);
                for part in parts {
                    self.pattern(part, value);
                }
            }
            _ => {}
        }
        subject
    }

    fn sequence_pattern(&mut self, parts: &[Node<'_>], subject: ExpressionId) -> ExpressionId {
        let mut is_counted = true;
        for (part, index) in parts.iter().zip(0..=u16::MAX) {
            is_counted &= !self.facts.text(*part).starts_with('*');
            let operator = if is_counted { Operator::Part(index) } else { Operator::Iterate(0) };
            let item = self.facts.operation(*part, operator, &[subject]);
            self.pattern(*part, item);
        }
        subject
    }

    fn class_pattern(
        &mut self,
        name: Node<'_>,
        arguments: &[Node<'_>],
        subject: ExpressionId,
    ) -> ExpressionId {
        let class = self.dotted(name);
        let matched = self.facts.operation(name, INSTANCE_OF, &[subject, class]);
        for &argument in arguments {
            let keyword = argument.named_child(0).filter(|it| it.kind() == "keyword_pattern");
            match keyword.map(Syntax::parts).as_deref() {
                Some([attribute, patterns @ ..]) => {
                    let value = self.facts.member(matched, *attribute);
                    for pattern in patterns {
                        self.pattern(*pattern, value);
                    }
                }
                _ => {
                    let value = self.facts.expression(argument, Shape::Opaque(Cause::Uninferred));
                    self.pattern(argument, value);
                }
            }
        }
        matched
    }

    fn dotted(&mut self, node: Node<'_>) -> ExpressionId {
        let parts = node.parts();
        let Some((first, rest)) = parts.split_first() else { return self.facts.opaque(node) };
        let first = self.expression(*first);
        rest.iter().fold(first, |base, name| self.facts.member(base, *name))
    }
}
