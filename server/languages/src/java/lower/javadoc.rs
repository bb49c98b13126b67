//! The names in Javadoc that a rename edits: links, `@see`, `@throws` and `@param`.

use purlin_graph::Depth;
use purlin_graph::facts::*;
use tree_sitter::Node;
use unicode_ident::is_xid_continue;

use super::Lowerer;
use crate::java::vocabulary::*;

/// A place in a comment.
#[derive(Clone, Copy)]
struct Reader<'t> {
    rest: &'t str,
    /// The offset at which `rest` ends.
    end: usize,
}

impl Reader<'_> {
    fn take(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// A reference may go on after the star that starts the next line.
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() || it == '*');
    }

    fn word(&mut self) -> Option<Span> {
        let start = self.end - self.rest.len();
        self.rest = self.rest.trim_start_matches(|it| is_xid_continue(it) || it == '$');
        Some(Span::from(start..self.end - self.rest.len())).filter(|word| !word.is_empty())
    }
}

impl Lowerer<'_> {
    /// Reads the doc comment above `node`. `documented` has the parameters that it may describe.
    pub(super) fn javadoc(&mut self, node: Node<'_>, documented: Option<DeclarationId>) {
        let Some(comment) = self.doc_comment(node.start_byte()) else { return };
        let text = self.facts.text(comment);
        for (at, _) in text.match_indices('@') {
            let mut reader = Reader { rest: &text[at + 1..], end: comment.end as usize };
            let is_inline = text[..at].ends_with('{');
            let starts_line = text[..at].trim_end_matches([' ', '\t', '*']).ends_with(['\n', '/']);
            let Some(tag) = reader.word() else { continue };
            reader.skip_space();
            match self.facts.text(tag) {
                "link" | "linkplain" | "value" if is_inline => self.link(&mut reader),
                "see" | "throws" | "exception" if starts_line => self.link(&mut reader),
                "param" if starts_line => self.described_parameter(&mut reader, documented),
                _ => {}
            }
        }
    }

    fn doc_comment(&self, mut offset: usize) -> Option<Span> {
        let prose = self.facts.prose();
        let before = prose[..prose.partition_point(|span| span.end as usize <= offset)].iter().rev();
        let mut adjacent = before.take_while(|comment| {
            let between = self.facts.text(comment.end as usize..offset);
            offset = comment.start as usize;
            self.depth == Depth::Whole && between.trim_start().is_empty()
        });
        adjacent.find(|comment| self.facts.text(**comment).starts_with("/**")).copied()
    }

    fn described_parameter(&mut self, reader: &mut Reader<'_>, documented: Option<DeclarationId>) {
        let is_generic = reader.take("<");
        let (Some(token), Some(documented)) = (reader.word(), documented) else { return };
        let fact = &self.facts[documented];
        let mut list = if is_generic { &fact.generics } else { &fact.parameters }.iter().copied();
        if let Some(parameter) = list.find(|it| self.facts[*it].name == self.facts.text(token)) {
            self.facts.occurrence(token, Meaning::Declares(parameter), Role::Documentation);
        }
    }

    fn doc_name(&mut self, base: Option<ExpressionId>, token: Span, sought: Namespaces) -> ExpressionId {
        let name = match base {
            Some(base) => self.facts.member(base, token),
            None => self.facts.name(token),
        };
        // `#name` is a member, even where a parameter has that name.
        let members =
            self.class.and_then(|class| self.facts[class].members).filter(|_| !sought.contains(TYPES));
        self.facts.adjust(name, |it| {
            (it.role, it.namespaces, it.scope) = (Role::Documentation, sought, members.unwrap_or(it.scope));
        });
        name
    }

    /// A class, with the token of its last name.
    fn doc_class(&mut self, reader: &mut Reader<'_>) -> Option<(ExpressionId, Span)> {
        let mut class: Option<(ExpressionId, Span)> = None;
        while let Some(token) = reader.word() {
            if let Some(primitive) = Primitive::named(self.facts.text(token)) {
                return Some((
                    self.facts.expression(token, Shape::Compound(primitive.form(), Box::new([]))),
                    token,
                ));
            }
            let goes_on = !reader.rest.starts_with("..") && reader.take(".");
            let sought = if goes_on { TYPES | PACKAGES } else { TYPES };
            class = Some((self.doc_name(class.map(|it| it.0), token, sought), token));
        }
        class
    }

    fn link(&mut self, reader: &mut Reader<'_>) {
        let mut ahead = *reader;
        let is_bare_method = ahead.word().is_some() && ahead.take("(");
        let class = if is_bare_method { None } else { self.doc_class(reader) };
        let Some(token) = (is_bare_method || reader.take("#")).then(|| reader.word()).flatten() else {
            return;
        };
        let class_name = match class {
            Some((_, name)) => Some(self.facts.text(name)),
            None => self.class.map(|class| self.facts[class].name.as_str()),
        };
        let is_constructor = class_name == Some(self.facts.text(token));
        let base = class.map(|it| it.0);
        let has_parameters = reader.take("(");
        let member = if is_constructor {
            let qualifier = base.and_then(|it| self.facts.occurrence_of(it)).map(|it| it.meaning);
            let name = self.doc_name(None, token, TYPES);
            self.facts.adjust(name, |it| it.meaning = qualifier.unwrap_or(it.meaning));
            name
        } else {
            self.doc_name(base, token, if has_parameters { METHODS } else { VALUES | METHODS })
        };
        if has_parameters {
            let operands: Vec<_> =
                std::iter::once(member).chain(std::iter::from_fn(|| self.doc_parameter(reader))).collect();
            self.facts.enclose(token, LINK, &operands);
        }
    }

    fn doc_parameter(&mut self, reader: &mut Reader<'_>) -> Option<ExpressionId> {
        reader.skip_space();
        let (mut written, token) = self.doc_class(reader)?;
        let mut depth = 0;
        while !reader.rest.starts_with([')', '}', '/']) && (depth > 0 || !reader.take(",")) {
            if reader.take("[]") || reader.take("...") {
                written = self.facts.expression(token, Shape::Compound(Form::Array, Box::new([written])));
            } else if depth == 0 || self.doc_class(reader).is_none() {
                let mut characters = reader.rest.chars();
                let next = characters.next()?;
                depth += i32::from(next == '<') - i32::from(next == '>');
                reader.rest = characters.as_str();
            }
        }
        Some(written)
    }
}
