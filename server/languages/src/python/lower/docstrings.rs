//! The names in docstrings that a rename edits: Sphinx cross-references, and documented parameters.

use purlin_graph::facts::*;
use purlin_graph::{Depth, word_offsets};
use tree_sitter::Node;
use unicode_ident::is_xid_continue;

use super::{Lowerer, string_content};

const ROLES: [&str; 8] = [":class:", ":meth:", ":func:", ":attr:", ":exc:", ":data:", ":const:", ":obj:"];

impl Lowerer<'_> {
    pub(super) fn docstring(&mut self, block: Node<'_>, function: Option<DeclarationId>) {
        let first = block.named_children(&mut block.walk()).find(|it| !it.is_extra());
        let statement = first.filter(|it| it.kind() == "expression_statement" && self.depth == Depth::Whole);
        let Some(content) = statement.and_then(|it| string_content(it.named_child(0)?)) else { return };
        let (text, start) = (self.facts.text(content), content.start_byte());
        for (tick, _) in
            text.match_indices('`').filter(|(at, _)| ROLES.iter().any(|role| text[..*at].ends_with(role)))
        {
            let inside = text[tick + 1..].split('`').next().unwrap_or_default();
            let titled = inside.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
            let (skipped, target) = titled.map_or((0, inside), |(title, target)| (title.len() + 1, target));
            let link = target.trim_start_matches(['~', '.']);
            self.link(
                link.trim_end_matches("()"),
                start + tick + 1 + skipped + target.len() - link.len(),
                function,
            );
        }
        for parameter in function.map(|it| self.facts[it].parameters.clone()).unwrap_or_default() {
            let name = self.facts[parameter].name.clone();
            for offset in
                word_offsets(text, &name).filter(|at| introduces(&text[..*at], &text[at + name.len()..]))
            {
                let token = start + offset..start + offset + name.len();
                self.facts.occurrence(token, Meaning::Declares(parameter), Role::Documentation);
            }
        }
    }

    fn link(&mut self, link: &str, mut start: usize, function: Option<DeclarationId>) {
        if !link.split('.').all(|name| !name.is_empty() && name.chars().all(is_xid_continue)) {
            return;
        }
        // A link never means a local.
        let scope = function.map_or(self.facts.scope, |function| self.facts[function].scope);
        let mut base = None;
        for name in link.split('.') {
            let token = start..start + name.len();
            let reference = match base {
                Some(base) => self.facts.member(base, token),
                None => self.facts.name(token),
            };
            if let Some(occurrence) = self.facts.occurrence_of(reference) {
                (occurrence.role, occurrence.scope) = (Role::Documentation, scope);
            }
            base = Some(reference);
            start += name.len() + 1;
        }
    }
}

/// Whether the word between these two texts heads a parameter's description, in the Sphinx, Google or NumPy style.
fn introduces(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t', '*', '\\']);
    let is_field = [":param", ":type", ":keyword"].iter().any(|field| before.ends_with(field));
    let is_typed =
        after.strip_prefix(" (").and_then(|it| it.lines().next()).is_some_and(|line| line.contains("):"));
    let has_colon = after.starts_with(':') || after.starts_with(" : ");
    (is_field && has_colon) || (before.ends_with('\n') && (has_colon || is_typed))
}
