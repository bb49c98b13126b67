//! The names in doc comments that a rename edits: links, parameter tags and a leading name.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::tags::{Tag, is_doc, tags, word};
use crate::typescript::vocabulary::*;
use crate::typescript::{is_identifier, is_name_character};

impl<'t> Lowerer<'t> {
    /// The doc comment that ends right before `offset`, or before the keywords there.
    pub(super) fn doc_before(&self, offset: usize, keywords: &[&str]) -> Option<Span> {
        let (source, prose) = (self.facts.source(), self.facts.prose());
        let comment = *prose[..prose.partition_point(|span| span.end as usize <= offset)].last()?;
        let mut between = source[comment.end as usize..offset].split_whitespace();
        (!self.is_outline && is_doc(source, comment) && between.all(|it| keywords.contains(&it)))
            .then_some(comment)
    }

    /// Records the links in the comment above a statement or a member, and keeps its tags.
    pub(super) fn read_doc(&mut self, node: Node<'t>) {
        self.doc.clear();
        let Some(comment) = self.doc_before(node.start_byte(), &[]) else { return };
        let text = self.facts.text(comment);
        for (start, opening) in text.match_indices("{@link") {
            let rest = text[start + opening.len()..].trim_start_matches(char::is_alphabetic).trim_start();
            self.link(
                word(rest, |it| is_name_character(it) || ".#".contains(it)),
                comment.end as usize - rest.len(),
            );
        }
        self.doc = tags(self.facts.source(), comment);
        // What follows `@typedef` or `@callback` describes that type, and not the code below.
        let own = self.doc.iter().position(|tag| matches!(tag.name, "typedef" | "callback"));
        if own.is_some() {
            self.doc.clear();
        }
    }

    fn link(&mut self, link: &str, mut start: usize) {
        let mut base = None;
        for name in link.split(['.', '#']).take_while(|name| is_identifier(name)) {
            let token = start..start + name.len();
            let reference = match base {
                Some(base) => self.member(base, token, ANY_MEANING),
                None => self.name(token, ANY_MEANING),
            };
            base = Some(self.adjust(reference, |it| it.role = Role::Documentation));
            start += name.len() + 1;
        }
    }

    pub(super) fn doc_parameter_names(&mut self, tags: &[Tag<'t>]) {
        for tag in tags.iter().filter(|tag| tag.is_parameter()) {
            let name = word(tag.subject, is_name_character);
            if !name.is_empty() && self.facts.is_declared_here(name) {
                self.link(name, tag.subject_start);
            }
        }
    }

    /// Records the declaration's name if its doc comment starts with it.
    pub(super) fn leading_name(&mut self, declaration: DeclarationId, node: Node<'t>) {
        let Some(comment) = self.doc_before(node.start_byte(), &["export", "default", "declare"]) else {
            return;
        };
        let text =
            self.facts.text(comment).trim_start_matches(|it: char| it.is_whitespace() || "/*".contains(it));
        let name = word(text, is_name_character);
        if !name.is_empty() && self.facts[declaration].name == name {
            let start = comment.end as usize - text.len();
            let meaning = Meaning::Declares(declaration);
            let token = self.facts.occurrence(start..start + name.len(), meaning, Role::Documentation);
            self.facts[token].owner = Some(declaration);
        }
    }
}
