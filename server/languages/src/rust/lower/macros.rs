//! Macro calls. Their arguments are parsed again as items, statements or expressions; what parses as
//! none of these is left to [`super::tokens`].

use purlin_graph::MAX_NESTING;
use purlin_graph::facts::*;
use tree_sitter::{Node, Point};

use super::{Lowerer, tokens};
use crate::rust::vocabulary::{flag, operator, space};
use crate::syntax::{Syntax, parse_with};

/// Each level parses all that it holds again.
const MAX_MACRO_DEPTH: usize = 24;

/// Which argument of a standard macro is its format string. All its arguments are plain expressions.
fn format_position(name: &str) -> Option<usize> {
    match name.trim_start_matches("debug_").trim_start_matches("prop_") {
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" | "panic" | "unreachable"
        | "todo" | "unimplemented" => Some(0),
        "assert" | "write" | "writeln" => Some(1),
        "assert_eq" | "assert_ne" => Some(2),
        "vec" | "dbg" | "concat" | "env" | "include_str" | "include_bytes" | "json" => Some(usize::MAX),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// Parses `span` between a prefix and a suffix, and gives `lower` the one expression or block that
    /// they make, with the file's offsets. `None` if it does not parse.
    pub(super) fn reparse<T>(
        &mut self,
        span: Span,
        prefix: &str,
        suffix: &str,
        lower: impl FnOnce(&mut Self, Node<'_>) -> T,
    ) -> Option<T> {
        let offset =
            (span.start as usize).checked_sub(prefix.len()).filter(|_| self.macro_depth < MAX_MACRO_DEPTH)?;
        let text = [prefix.as_bytes(), self.code.get(span.range())?, b"\n", suffix.as_bytes()].concat();
        let tree = parse_with(&mut self.parser, &text, None).ok()?;
        let root = tree.root_node_with_offset(offset, Point::default());
        if root.has_error() || root.named_child_count() != 1 || nests_too_deeply(root) {
            return None;
        }
        let node = root.named_child(0)?.named_child(0)?;
        self.macro_depth += 1;
        let lowered = lower(self, node);
        self.macro_depth -= 1;
        Some(lowered)
    }

    pub(super) fn as_macro_argument<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.marks, space::UNSURE);
        let lowered = lower(self);
        self.marks = outer;
        lowered
    }

    /// As a statement, a macro may declare things in the scope around it.
    pub(super) fn invocation(&mut self, node: Node<'_>, is_statement: bool) -> ExpressionId {
        let (Some(path), Some(tree)) = (node.field("macro"), node.child_of_kind("token_tree")) else {
            return self.facts.opaque(node);
        };
        let callee = self.path(path, space::MACROS);
        self.facts.adjust(callee, |occurrence| occurrence.namespaces = space::MACROS);
        let name = self.facts.text(path.field("name").unwrap_or(path));
        let outer = (std::mem::replace(&mut self.macro_name, name), self.marks);
        if format_position(name).is_none() {
            self.marks = space::UNSURE;
        }
        let arguments = match name {
            "cfg" | "stringify" => {
                self.words(&[tree]);
                Vec::new()
            }
            _ if is_statement => self.arguments(tree, Some(callee)),
            _ => self.scoped(|this| this.arguments(tree, Some(callee))),
        };
        (self.macro_name, self.marks) = outer;
        if is_statement && self.is_among_items() {
            self.possible_declarations(tree, callee);
        }
        if is_statement && matches!(name, "pin" | "pin_mut") {
            self.pin(tree, &arguments);
        }
        let operands: Vec<_> = [callee].into_iter().chain(arguments).collect();
        self.facts.operation(node, operator::MACRO, &operands)
    }

    fn possible_declarations(&mut self, tree: Node<'_>, callee: ExpressionId) {
        let tokens = tokens::inside(tree);
        let kind_at = |index: Option<usize>| index.and_then(|it| tokens.get(it)).map_or("", |it| it.kind());
        for (index, &token) in tokens.iter().enumerate().filter(|(_, it)| it.kind() == "identifier") {
            let name = self.facts.text(token);
            let is_alone = matches!(kind_at(index.checked_sub(1)), "" | "," | ";" | "pub" | "token_tree")
                && !matches!(kind_at(Some(index + 1)), "::" | "!" | ".");
            if is_alone && !self.facts.is_declared_here(name) {
                let kind = if name.starts_with(char::is_uppercase) { Kind::Variable } else { Kind::Function };
                let given = self.declare_implied(name, kind, token, Namespaces::empty());
                let reference = self.reference(token, Meaning::Lexical, Namespaces::ORDINARY);
                let Shape::Reference(occurrence) = self.facts[reference].shape else { continue };
                let fact = &mut self.facts[given];
                (fact.occurrence, fact.modifiers) = (Some(occurrence), flag::GIVEN_TO_MACRO);
                fact.attributes.push(callee);
            }
        }
    }

    /// `pin!(a, b);` shadows each variable with its pinned self.
    fn pin(&mut self, tree: Node<'_>, arguments: &[ExpressionId]) {
        let tokens = tokens::inside(tree);
        for (piece, &argument) in tokens.split(|it| it.kind() == ",").zip(arguments) {
            if let [name] = piece {
                let pinned = self.facts.operation(*name, operator::PIN, &[argument]);
                self.rebind(*name, pinned, false);
            }
        }
    }

    /// Lowers what a token tree holds, and gives the values of its arguments.
    pub(super) fn arguments(&mut self, tree: Node<'_>, callee: Option<ExpressionId>) -> Vec<ExpressionId> {
        let tokens = tokens::inside(tree);
        let Some(span) = tokens::span_of(&tokens) else { return Vec::new() };
        let is_braced = tree.has_token("{");
        let has = |kind: &str| tokens.iter().any(|it| it.kind() == kind);
        if self.macro_name.ends_with("matches")
            && let Some(value) = self.matches(&tokens)
        {
            return vec![value];
        }
        if !has("=>") {
            let is_name = tokens.len() == 1;
            if is_braced
                && !is_name
                && let Some(values) = self.as_statements(span)
            {
                return values;
            }
            if self.is_whole || self.marks.is_empty() || self.macro_depth > 0 {
                let listed = self.reparse(span, "[", "];", |this, list| this.list(list, callee));
                if let Some(values) = listed {
                    return values;
                }
            }
            if !is_braced
                && !is_name
                && let Some(values) = self.as_statements(span)
            {
                return values;
            }
        }
        self.macro_depth += 1;
        let values = if self.macro_depth < MAX_MACRO_DEPTH { self.pieces(&tokens) } else { Vec::new() };
        self.macro_depth -= 1;
        values
    }

    pub(super) fn as_statements(&mut self, span: Span) -> Option<Vec<ExpressionId>> {
        let lower = |this: &mut Self, block: Node<'_>| this.statements(block).into_iter().collect();
        let may_lack_semicolon = !self.facts.text(span).ends_with(';');
        self.reparse(span, "{", "}", lower)
            .or_else(|| may_lack_semicolon.then(|| self.reparse(span, "{", ";}", lower))?)
    }

    /// Expressions between commas, among which may be a format string and its named arguments.
    fn list(&mut self, list: Node<'_>, callee: Option<ExpressionId>) -> Vec<ExpressionId> {
        let nodes = self.with_preambles(list);
        let is_string = |node: Node<'_>| node.kind().ends_with("string_literal");
        let position =
            format_position(self.macro_name).or_else(|| nodes.iter().position(|it| is_string(it.1)));
        let format = position.filter(|_| callee.is_some()).and_then(|it| nodes.get(it)).map(|it| it.1);
        let format = format.filter(|it| is_string(*it));
        let (mut values, mut named) = (Vec::new(), Vec::new());
        for (preamble, node) in &nodes {
            self.attributes(preamble, None);
            let name = node
                .field("left")
                .filter(|it| node.kind() == "assignment_expression" && it.kind() == "identifier");
            match name {
                Some(name) if format.is_some_and(|it| it.start_byte() < name.start_byte()) => {
                    named.push((name, self.field_expression(*node, "right")));
                }
                _ => values.push(self.expression(*node)),
            }
            if let Some(callee) = callee.filter(|_| node.kind() == "identifier" && !self.marks.is_empty()) {
                self.reference(*node, Meaning::Key(callee), space::FIELDS | space::METHODS | space::VALUES);
            }
        }
        if let Some(format) = format {
            self.scoped(|this| {
                for (name, value) in named {
                    let argument = this.declare(name, Kind::Variable, name, space::VALUES);
                    this.facts[argument].value = Some(value);
                }
                this.format_string(format);
            });
        }
        values
    }

    pub(super) fn format_string(&mut self, string: Node<'_>) {
        for capture in self.captures(string) {
            let reference = self.reference(capture, Meaning::Lexical, space::VALUES);
            self.facts.adjust(reference, |occurrence| occurrence.namespaces = space::VALUES);
        }
    }

    /// A value, a pattern with its guard, and perhaps a message.
    fn matches(&mut self, tokens: &[Node<'_>]) -> Option<ExpressionId> {
        let commas = || (0..tokens.len()).filter(|index| tokens[*index].kind() == ",");
        let (comma, value) =
            commas().take(4).find_map(|comma| Some((comma, self.as_expression(&tokens[..comma])?)))?;
        let ends = commas().filter(|end| *end > comma).take(4).chain([tokens.len()]);
        for end in ends {
            if self.scoped(|this| this.as_pattern(&tokens[comma + 1..end], value)).is_some() {
                self.pieces(&tokens[end..]);
                return Some(value);
            }
        }
        self.pieces(&tokens[comma..]);
        Some(value)
    }

    pub(super) fn as_expression(&mut self, tokens: &[Node<'_>]) -> Option<ExpressionId> {
        self.reparse(tokens::span_of(tokens)?, "(", ");", |this, node| this.expression(node))
    }

    pub(super) fn as_type(&mut self, tokens: &[Node<'_>]) -> Option<ExpressionId> {
        self.reparse(tokens::span_of(tokens)?, "0 as ", ";", |this, cast| {
            Some(this.written_type(cast.field("type")?))
        })?
    }

    /// Declares the pattern's variables in the present scope.
    pub(super) fn as_pattern(&mut self, tokens: &[Node<'_>], matched: ExpressionId) -> Option<()> {
        self.reparse(tokens::span_of(tokens)?, "match 0{", "=>0}", |this, node| {
            let pattern = node.field("body")?.parts().first()?.field("pattern")?;
            this.guarded_pattern(pattern, matched);
            Some(())
        })?
    }
}

fn nests_too_deeply(root: Node<'_>) -> bool {
    let limit = MAX_NESTING / 8;
    let mut open = vec![(root, 0)];
    while let Some((node, depth)) = open.pop() {
        if depth > limit {
            return true;
        }
        if depth + node.descendant_count() > limit {
            open.extend(node.children(&mut node.walk()).map(|child| (child, depth + 1)));
        }
    }
    false
}
