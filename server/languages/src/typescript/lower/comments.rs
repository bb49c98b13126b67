//! The names in doc comments that a rename edits: links, parameter tags and a leading name.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::tags::{Tag, dotted_words, is_doc, tags, word};
use crate::typescript::vocabulary::*;
use crate::typescript::{is_identifier, is_name_character};

/// Plain comments that may stand between a doc comment and what it describes.
const MAX_COMMENTS: usize = 8;

impl<'t> Lowerer<'t> {
    /// The doc comment that ends right before `offset`, or before the keywords and plain comments there.
    pub(super) fn doc_before(&self, mut offset: usize, keywords: &[&str]) -> Option<Span> {
        let (source, prose) = (self.facts.source(), self.facts.prose());
        let above = &prose[..prose.partition_point(|span| span.end as usize <= offset)];
        for &comment in above.iter().rev().take(if self.is_outline { 0 } else { MAX_COMMENTS }) {
            let mut between = source[comment.end as usize..offset].split_whitespace();
            if !between.all(|it| keywords.contains(&it)) || !source[comment.range()].starts_with('/') {
                return None;
            } else if is_doc(source, comment) {
                return Some(comment);
            }
            offset = comment.start as usize;
        }
        None
    }

    /// Records the names in the comments above a statement or a member, and keeps the tags of the last.
    pub(super) fn read_doc(&mut self, node: Node<'t>) {
        let own = self.doc_before(node.start_byte(), &[]);
        self.link_comments_before(own.map_or(node.start_byte(), |it| it.start as usize));
        self.doc_links.clear();
        self.link_comments_before(node.start_byte());
        self.doc = own.map(|comment| tags(self.facts.source(), comment)).unwrap_or_default();
        // What follows `@typedef` or `@callback` describes that type, and not the code below.
        if self.doc.iter().any(|tag| matches!(tag.name, "typedef" | "callback")) {
            self.doc.clear();
        }
    }

    /// Lets the links of the latest comment see the present scope: that of what the comment describes.
    pub(super) fn adopt_links(&mut self) {
        for link in std::mem::take(&mut self.doc_links) {
            self.facts[link].scope = self.facts.scope;
        }
    }

    pub(super) fn link_comments_before(&mut self, offset: usize) {
        while let Some(&comment) =
            self.facts.prose().get(self.prose_read).filter(|it| it.end as usize <= offset)
        {
            self.prose_read += 1;
            if !self.is_outline && is_doc(self.facts.source(), comment) {
                self.link_comment(comment);
                if !self.is_javascript {
                    self.facts
                        .seal_text(comment.start as usize + "/**".len()..comment.end as usize - "*/".len());
                }
            }
        }
    }

    fn link_comment(&mut self, comment: Span) {
        let text = self.facts.text(comment);
        let dotted = |text| word(text, |it| is_name_character(it) || ".#".contains(it));
        for (start, opening) in text.match_indices("{@link") {
            let rest = text[start + opening.len()..].trim_start_matches(char::is_alphabetic).trim_start();
            self.link(dotted(rest), comment.end as usize - rest.len());
        }
        for tag in tags(self.facts.source(), comment).into_iter().filter(|tag| tag.name != "import") {
            match tag.braces.clone() {
                Some(braces) if self.parsed_types.contains(&braces.start) => {}
                Some(braces) => {
                    for (at, name) in dotted_words(self.facts.text(braces.clone())) {
                        self.link(name, braces.start + at);
                    }
                }
                None if tag.name == "see" || (tag.names_a_type() && !self.is_javascript) => {
                    self.link(
                        dotted(self.facts.text(tag.subject_start..comment.end as usize)),
                        tag.subject_start,
                    );
                }
                None => {}
            }
        }
    }

    fn link(&mut self, link: &str, start: usize) {
        self.dotted_name(link, start, ANY_MEANING, Role::Documentation);
    }

    pub(super) fn dotted_name(
        &mut self,
        text: &str,
        mut start: usize,
        meaning: Namespaces,
        role: Role,
    ) -> Option<ExpressionId> {
        let mut base = None;
        let mut names = text.split(['.', '#']).take_while(|name| is_identifier(name)).peekable();
        while let Some(name) = names.next() {
            let token = start..start + name.len();
            let meaning = if names.peek().is_some() { ANY_MEANING } else { meaning };
            let reference = match base {
                Some(base) => self.member(base, token, meaning),
                None => self.name(token, meaning),
            };
            if let (Shape::Reference(link), Role::Documentation) = (&self.facts[reference].shape, role) {
                self.doc_links.push(*link);
            }
            base = Some(self.facts.adjust(reference, |it| it.role = role));
            start += name.len() + 1;
        }
        base
    }

    pub(super) fn doc_parameter_names(&mut self, tags: &[Tag<'t>]) {
        for tag in tags.iter().filter(|tag| tag.is_parameter()) {
            let name = word(tag.subject, is_name_character);
            if self.facts.is_declared_here(name) && !name.is_empty() {
                self.link(name, tag.subject_start);
            }
        }
        self.adopt_links();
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
