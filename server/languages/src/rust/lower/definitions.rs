//! `macro_rules!`. The body of each rule is lowered once, where it is written, as a function whose
//! generics are its leading expressions. That gives `ready!(poll)` and its like their types.

use purlin_graph::facts::*;
use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::attributes::Preamble;
use super::{Exits, Lowerer, children, tokens};
use crate::rust::vocabulary::{flag, space};
use crate::syntax::Syntax;

/// The kind of fragment that each metavariable matches.
type Fragments<'t> = FxHashMap<&'t str, &'t str>;

impl<'t> Lowerer<'t> {
    pub(super) fn macro_definition(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let scope = self.facts.scope;
        self.enter_item_scope();
        let definition = self.declare(node.field("name")?, Kind::Macro, node, space::MACROS);
        self.facts.scope = scope;
        self.inside(definition, |this| {
            this.attributes(preamble, Some(definition));
            for rule in node.parts().into_iter().filter(|it| it.kind() == "macro_rule") {
                this.rule(rule, definition);
            }
        });
        Some(())
    }

    fn rule(&mut self, node: Node<'_>, definition: DeclarationId) -> Option<()> {
        let (matcher, body) = (node.field("left")?, node.field("right")?);
        let mut fragments = Fragments::default();
        self.matcher(matcher, &mut fragments);
        self.disguise(body, &fragments, definition);

        let tokens = tokens::inside(matcher);
        let is_expression =
            |it: &&Node<'_>| it.field("type").is_some_and(|it| self.facts.text(it).starts_with("expr"));
        let leading: Vec<_> = tokens.iter().take_while(|it| it.kind() == "," || is_expression(it)).collect();
        let rest = &tokens[leading.len()..];
        let names: Vec<_> = leading.iter().filter_map(|it| it.field("name")).collect();
        // A rule that starts with a word or a sign of its own matches no list of expressions.
        let is_typed = !names.is_empty() || rest.first().is_none_or(|it| it.kind().starts_with("token_"));
        if !self.is_whole && (!is_typed || (names.is_empty() && body.byte_range().len() > 200)) {
            return None;
        }
        let rule = self.declare_implied("", Kind::Signature, node, Namespaces::empty());
        let is_open = rest.iter().any(|it| self.facts.text(*it) != "$(,)?");
        self.facts[rule].modifiers.set(flag::OPEN_ENDED, is_open);
        self.facts[definition].parameters.extend(is_typed.then_some(rule));
        self.inside(rule, |this| {
            for name in names {
                let generic =
                    this.declare_implied(this.facts.text(name), Kind::TypeParameter, name, space::VALUES);
                this.facts[rule].generics.push(generic);
            }
            this.exits.push(Exits::default());
            let value = this.scoped(|this| {
                let inside = (body.start_byte() + 1..body.end_byte().saturating_sub(1)).into();
                if let Some(mut values) = this.as_statements(inside) {
                    return values.pop();
                }
                let lower = |this: &mut Self, call: Node<'_>| {
                    Some(this.pieces(&tokens::inside(call.child_of_kind("token_tree")?)))
                };
                this.as_macro_argument(|this| this.reparse(body.into(), "m!", ";", lower));
                None
            });
            this.exits.pop();
            this.facts[rule].value = value;
        });
        Some(())
    }

    fn matcher(&mut self, node: Node<'_>, fragments: &mut Fragments<'t>) {
        match (node.field("name"), node.field("type")) {
            (Some(name), Some(fragment)) => {
                _ = fragments.insert(self.facts.text(name), self.facts.text(fragment))
            }
            _ if node.kind() == "identifier" => self.word(node),
            _ => node.parts().into_iter().for_each(|part| self.matcher(part, fragments)),
        }
    }

    /// Rewrites a body in `code` so that it parses: a repetition happens once, and a metavariable
    /// becomes something of its kind.
    fn disguise(&mut self, node: Node<'_>, fragments: &Fragments<'t>, definition: DeclarationId) {
        let tokens = children(node);
        let is_repetition = node.kind() == "token_repetition";
        if is_repetition
            && let Some(open) = node.child_of_kind("(")
            && let Some(close) = node.child_of_kind(")")
        {
            self.code[node.start_byte()..open.end_byte()].fill(b' ');
            let separators = &mut self.code[close.start_byte()..node.end_byte()];
            separators.iter_mut().filter(|byte| !b",;".contains(byte)).for_each(|byte| *byte = b' ');
        }
        for (index, &token) in tokens.iter().enumerate() {
            if token.kind() != "metavariable" {
                if token.kind().starts_with("token_") {
                    self.disguise(token, fragments, definition);
                }
                continue;
            }
            let fragment = fragments.get(self.facts.text(token)).copied().unwrap_or_default();
            let kind_at =
                |index: Option<usize>| index.and_then(|it| tokens.get(it)).map_or("", |it| it.kind());
            let is_member =
                matches!(kind_at(index.checked_sub(1)), "." | "::" | "fn") || kind_at(Some(index + 1)) == ":";
            if is_member && matches!(fragment, "ident" | "tt") {
                self.facts[definition].modifiers |= flag::NAMES_MEMBERS;
            }
            let keywords = ["const", "enum", "fn", "mod", "static", "struct", "trait", "type"];
            if keywords.contains(&kind_at(index.checked_sub(1))) {
                self.facts[definition].modifiers |= flag::DECLARES;
            }
            let code = &mut self.code[token.byte_range()];
            match fragment {
                "vis" | "item" | "stmt" => code.fill(b' '),
                "tt" if is_repetition => code.fill(b' '),
                "block" => {
                    code.fill(b' ');
                    code[..2].copy_from_slice(b"{}");
                }
                "lifetime" => code[0] = b'\'',
                _ => code[0] = b'_',
            }
        }
    }
}
