//! The names in comments that a rename edits: a doc comment's leading name, and doc links.

use purlin_graph::facts::*;
use tree_sitter::Node;
use unicode_ident::is_xid_continue;

use super::Lowerer;
use crate::go::is_exported;

impl Lowerer<'_> {
    /// Records the declaration's name if the comment just above `node` starts with it.
    pub(super) fn leading_name(&mut self, declaration: DeclarationId, node: Node<'_>) {
        let Some(comment) = self.first_comment_above(node.start_byte()) else { return };
        let text = self.facts.text(comment)[2..].trim_start();
        let after_article = ["A ", "An ", "The "].iter().filter_map(|article| text.strip_prefix(article));
        let name = &self.facts[declaration].name;
        let starts_with_name =
            |rest: &&str| rest.strip_prefix(name.as_str()).is_some_and(|it| !it.starts_with(is_xid_continue));
        if let Some(rest) = after_article.chain([text]).find(starts_with_name) {
            let start = comment.end as usize - rest.len();
            let token = self.facts.occurrence(
                start..start + name.len(),
                Meaning::Declares(declaration),
                Role::Documentation,
            );
            self.facts[token].owner = Some(declaration);
        }
    }

    /// The first of the comments that have lines of their own right above `offset`, directives aside.
    fn first_comment_above(&self, mut offset: usize) -> Option<Span> {
        let (source, prose) = (self.facts.source(), self.facts.prose());
        let mut first = None;
        for &comment in prose[..prose.partition_point(|span| span.end as usize <= offset)].iter().rev() {
            let (before, text) = (&source[..comment.start as usize], self.facts.text(comment));
            let between = source[comment.end as usize..offset].trim_matches([' ', '\t', '\r']);
            let starts_line = before.is_empty() || before.trim_end_matches([' ', '\t']).ends_with('\n');
            if between != "\n" || !starts_line || !text.starts_with('/') {
                break;
            }
            if !text.starts_with("//go:") && !text.starts_with("//nolint") {
                first = Some(comment);
            }
            offset = comment.start as usize;
        }
        first
    }

    /// `[Name]`, `[*Type.Member]`, `[package.Name]` and `[import/path.Name]`, outside function bodies.
    pub(super) fn doc_links(&mut self) {
        for comment in self.facts.prose().to_vec() {
            let body = self.bodies[..self.bodies.partition_point(|body| body.start <= comment.start)].last();
            let text = self.facts.text(comment);
            if !text.starts_with('/') || body.is_some_and(|body| body.contains(comment)) {
                continue;
            }
            for (open, _) in text.match_indices('[') {
                let inside = text[open + 1..].trim_start_matches('*');
                let length =
                    inside.find(|it| !is_xid_continue(it) && !"./-".contains(it)).unwrap_or(inside.len());
                let is_link = !text[..open].ends_with(is_xid_continue)
                    && inside[length..]
                        .strip_prefix(']')
                        .is_some_and(|after| !after.starts_with(is_xid_continue));
                if is_link {
                    self.doc_link(&inside[..length], comment.end as usize - inside.len());
                }
            }
        }
    }

    fn doc_link(&mut self, link: &str, start: usize) {
        if !link.rsplit('.').next().is_some_and(is_exported) {
            return;
        }
        let path_length = link.rfind('/').and_then(|slash| Some(slash + link[slash..].find('.')?));
        // The path stays a mention of whatever it spells, and a link to nothing is no missing import.
        let mut base = path_length.map(|length| self.facts.implied_name(&link[..length], start));
        if let Some(path) = base.and_then(|path| self.facts.occurrence_of(path)) {
            path.role = Role::Documentation;
        }
        let mut offset = path_length.map_or(0, |length| length + 1);
        for name in link[offset..].split('.') {
            let token = start + offset..start + offset + name.len();
            let reference = match base {
                Some(base) => self.facts.member(base, token),
                None => self.facts.name(token),
            };
            if let Some(occurrence) = self.facts.occurrence_of(reference) {
                occurrence.role = Role::Documentation;
            }
            base = Some(reference);
            offset += name.len() + 1;
        }
    }
}
