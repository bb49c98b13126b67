//! Macro arguments in a syntax of the macro's own. They are cut at their punctuation into pieces that
//! may parse; in the rest, paths and members are told by the tokens around them.

use purlin_graph::Cause;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, children};
use crate::rust::vocabulary::space;
use crate::syntax::Syntax;

/// The tokens between the delimiters of a token tree.
pub(super) fn inside(tree: Node<'_>) -> Vec<Node<'_>> {
    let tokens: Vec<_> = children(tree).into_iter().filter(|it| !it.is_extra()).collect();
    tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default().to_vec()
}

pub(super) fn span_of(tokens: &[Node<'_>]) -> Option<Span> {
    Some((tokens.first()?.start_byte()..tokens.last()?.end_byte()).into())
}

fn is_block(token: Node<'_>) -> bool {
    token.kind() == "token_tree" && token.child(0).is_some_and(|it| it.kind() == "{")
}

fn position(tokens: &[Node<'_>], kinds: &[&str]) -> Option<usize> {
    tokens.iter().position(|it| kinds.contains(&it.kind()))
}

impl Lowerer<'_> {
    pub(super) fn pieces(&mut self, mut tokens: &[Node<'_>]) -> Vec<ExpressionId> {
        let mut values = Vec::new();
        let mut has_format = false;
        while !tokens.is_empty() {
            let mut end = position(tokens, &[",", ";", "=>"]).unwrap_or(tokens.len());
            // An arm may have a precondition: `pattern = future, if ready => handler`.
            if tokens.get(end + 1).is_some_and(|it| it.kind() == "if") && tokens[end].kind() == "," {
                end += 1 + position(&tokens[end + 1..], &[",", ";", "=>"]).unwrap_or(tokens.len() - end - 1);
            }
            let (head, rest) = tokens.split_at(end);
            tokens = match rest {
                [arrow, rest @ ..] if arrow.kind() == "=>" => {
                    let is_whole_body = rest.first().is_some_and(|it| is_block(*it));
                    let length =
                        if is_whole_body { 1 } else { position(rest, &[",", ";"]).unwrap_or(rest.len()) };
                    self.arm(head, &rest[..length]);
                    &rest[length..]
                }
                _ => {
                    if let [string] = head
                        && string.kind().ends_with("string_literal")
                        && self.macro_name != "json"
                        && !std::mem::replace(&mut has_format, true)
                    {
                        self.format_string(*string);
                    }
                    values.extend(self.piece(head));
                    rest.get(1..).unwrap_or_default()
                }
            };
        }
        values
    }

    /// `head => body`. A head such as `pattern = future` binds what the future gives, as in `select!`.
    fn arm(&mut self, head: &[Node<'_>], body: &[Node<'_>]) {
        let Some((equals, span)) = position(head, &["="]).zip(span_of(head)) else {
            self.piece(head);
            self.piece(body);
            return;
        };
        let (future, condition) = head[equals + 1..]
            .split_at(position(&head[equals + 1..], &[","]).unwrap_or(head.len() - equals - 1));
        let future = self.piece(future).unwrap_or_else(|| self.unknown(span));
        self.piece(condition.get(2..).unwrap_or_default());
        let output = self.facts.operation(span, Operator::Await, &[future]);
        self.scoped(|this| {
            if this.as_pattern(&head[..equals], output).is_none() {
                this.loose(&head[..equals], None);
            }
            this.piece(body);
        });
    }

    pub(super) fn piece(&mut self, tokens: &[Node<'_>]) -> Option<ExpressionId> {
        let span = span_of(tokens)?;
        match tokens {
            [only] if only.kind() == "identifier" => return self.loose(tokens, None),
            // The items in the braces of `cfg_if!` and its like belong to the scope around the call.
            [only] if is_block(*only) && self.is_among_items() => return self.loose(tokens, None),
            // The sigils of a logged field.
            [sigil, rest @ ..]
                if matches!(sigil.kind(), "%" | "?") && rest.first().is_some_and(|it| it.is_named()) =>
            {
                return self.piece(rest);
            }
            _ => {}
        }
        if !self.is_whole && self.is_among_items() {
            return self.loose(tokens, None);
        }
        if let Some(value) = self.as_expression(tokens) {
            return Some(value);
        }
        if self.as_statements(span).is_none() && self.as_type(tokens).is_none() {
            let is_declaration = position(tokens, &["struct", "enum"]).is_some();
            if position(tokens, &[":", "="]).is_some() && !is_declaration {
                for part in tokens.split(|it| matches!(it.kind(), ":" | "=")) {
                    self.piece(part);
                }
            } else {
                self.loose(tokens, None);
            }
        }
        Some(self.unknown(span))
    }

    pub(super) fn is_among_items(&self) -> bool {
        self.exits.is_empty()
    }

    /// `value` is what stands before the tokens.
    pub(super) fn loose(
        &mut self,
        tokens: &[Node<'_>],
        mut value: Option<ExpressionId>,
    ) -> Option<ExpressionId> {
        let kind_at = |index: Option<usize>| index.and_then(|it| tokens.get(it)).map_or("", |it| it.kind());
        let mut declared = None;
        for (index, &token) in tokens.iter().enumerate() {
            let (before, after) = (kind_at(index.checked_sub(1)), kind_at(Some(index + 1)));
            let is_called =
                tokens.get(index + 1).is_some_and(|it| it.kind() == "token_tree" && it.has_token("("));
            value = match (token.kind(), before) {
                ("." | "::", _) => value,
                ("token_tree", _) => {
                    match declared.take().filter(|_| is_block(token)) {
                        Some(owner) => self.loose_members(token, owner),
                        None => _ = self.arguments(token, None),
                    }
                    None
                }
                ("identifier", "'") => {
                    self.word(token);
                    None
                }
                ("identifier", "struct" | "enum") => {
                    let scope = self.facts.scope;
                    self.enter_item_scope();
                    declared = Some(self.declare(token, Kind::Struct, token, Namespaces::ORDINARY));
                    self.facts.scope = scope;
                    None
                }
                ("identifier", ".") => {
                    let base = value.unwrap_or_else(|| self.facts.opaque(token));
                    let within = if is_called || after == "::" { space::METHODS } else { space::FIELDS };
                    Some(self.reference(token, Meaning::Member(base), within))
                }
                ("identifier" | "self" | "super" | "crate", _) => {
                    let within = match after {
                        "::" => space::QUALIFIER,
                        "!" => space::MACROS,
                        _ => Namespaces::ORDINARY,
                    };
                    if before == "::" {
                        let base = value.unwrap_or_else(|| self.facts.opaque(token));
                        Some(self.reference(token, Meaning::Member(base), within))
                    } else {
                        let name = self.reference(token, Meaning::Lexical, within);
                        if !matches!(after, "::" | "!" | ".") {
                            self.possible_member(token);
                        }
                        Some(name)
                    }
                }
                _ => None,
            };
        }
        value
    }

    fn possible_member(&mut self, token: Node<'_>) {
        let base = self.facts.expression(token, Shape::Opaque(Cause::UnsupportedSyntax));
        self.reference(token, Meaning::Member(base), space::FIELDS | space::METHODS);
    }

    /// The braces after `struct Name` in a syntax such as that of `bitflags!`: each `const` is a member.
    fn loose_members(&mut self, tree: Node<'_>, owner: DeclarationId) {
        let tokens = inside(tree);
        self.inside(owner, |this| {
            let own = this.facts.expression(tree, Shape::Declared(owner));
            let alias = this.declare_implied("Self", Kind::TypeAlias, tree, space::TYPES);
            this.facts[alias].annotation = Some(own);
            this.open_members();
            for piece in tokens.split(|it| it.kind() == ";") {
                match position(piece, &["const"]).map(|at| piece.split_at(at)) {
                    Some((attributes, [_, name, equals, value @ ..])) if equals.kind() == "=" => {
                        this.words(attributes);
                        let constant = this.declare(*name, Kind::Constant, *name, space::VALUES);
                        this.facts[constant].annotation = Some(own);
                        this.scoped(|this| this.piece(value));
                    }
                    _ => _ = this.scoped(|this| this.pieces(piece)),
                }
            }
        });
    }
}
