//! The types that JavaScript writes in doc comments.
//!
//! They are parsed by the TypeScript grammar, from a copy of the file in which each has become a
//! declaration at its own offset and all else is blank.

use purlin_graph::facts::*;
use purlin_graph::{Lowering, MAX_NESTING, word_offsets};
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::repairs::imported_types;
use super::tags::{Tag, dotted_words, is_doc, tags, word};
use super::{Frame, Lowerer};
use crate::syntax::{self, Syntax};
use crate::typescript::is_name_character;
use crate::typescript::vocabulary::*;

/// What replaces the end of a tag's name and its opening brace.
const LEAD: &str = "let _:";

const TYPED_TAGS: [&str; 18] = [
    "throws",
    "satisfies",
    "enum",
    "yields",
    "param",
    "arg",
    "argument",
    "returns",
    "return",
    "type",
    "typedef",
    "property",
    "prop",
    "this",
    "extends",
    "augments",
    "implements",
    "template",
];

pub fn parse_types(source: &str, prose: &[Span]) -> Result<Option<Tree>, String> {
    let mut copy = Vec::new();
    for tag in prose.iter().filter(|it| is_doc(source, **it)).flat_map(|comment| tags(source, *comment)) {
        let Some(braces) = tag.braces.filter(|_| TYPED_TAGS.contains(&tag.name)) else { continue };
        let inside = source.get(braces.start + 1..braces.end - 1).filter(|it| it.len() < MAX_NESTING);
        let start = (braces.start + 1).checked_sub(LEAD.len()).filter(|start| *start >= copy.len());
        if let (Some(inside), Some(start)) = (inside, start) {
            copy.resize(start, b' ');
            copy.extend(LEAD.bytes().chain(as_typescript(inside)).chain([b';']));
        }
    }
    let copy = String::from_utf8_lossy(&copy);
    let grammar = tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into();
    (!copy.is_empty()).then(|| syntax::parse(&grammar, &copy, None)).transpose()
}

/// Blanks what only JSDoc allows, and keeps every offset.
fn as_typescript(written: &str) -> Vec<u8> {
    let mut bytes = written.as_bytes().to_vec();
    let mut starts_line = false;
    for (index, byte) in bytes.iter_mut().enumerate() {
        let (before, after) = written.as_bytes().split_at(index);
        let is_noise = match *byte {
            b'*' => starts_line,
            b'!' => true,
            b'=' => index > 0 && matches!(after.get(1), None | Some(b',' | b')')),
            b'?' => written.len() > 1 && (after.len() == 1 || index == 0 || marks_nullable(before, after)),
            b'.' => after.starts_with(b".<") || (index < 3 && before.iter().all(|it| *it == b'.')),
            _ => false,
        };
        starts_line = *byte == b'\n' || (starts_line && byte.is_ascii_whitespace());
        if is_noise {
            *byte = b' ';
        }
    }
    for (range, byte) in imported_types(written) {
        bytes[range].fill(byte);
    }
    respell_functions(written, &mut bytes);
    bytes
}

/// Whether the `?` that starts `after` stands before a name where a type begins.
fn marks_nullable(before: &[u8], after: &[u8]) -> bool {
    after.get(1).is_some_and(u8::is_ascii_alphabetic)
        && before.trim_ascii_end().last().is_some_and(|it| b"(,<|:".contains(it))
}

/// `function(A, B):R` has no room to become an arrow, so it becomes `Function<A, B>&R`.
fn respell_functions(written: &str, bytes: &mut [u8]) {
    for start in word_offsets(written, "function") {
        let Some(list) = written[start + "function".len()..].trim_start().strip_prefix('(') else { continue };
        let open = written.len() - list.len() - 1;
        let mut depth = 1;
        let closes = |it: char| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            depth == 0
        };
        let Some(length) = list.find(closes) else { continue };
        let close = open + 1 + length;
        bytes[start] = b'F';
        (bytes[open], bytes[close]) =
            if list[..length].trim().is_empty() { (b' ', b' ') } else { (b'<', b'>') };
        if let Some(rest) = after_receiver_label(list) {
            bytes[open + 1..written.len() - rest.len()].fill(b' ');
        }
        let last = list[..length].rsplit(',').next().unwrap_or_default().trim_start();
        if last.starts_with("...") && !last.contains([']', ')', '}']) {
            bytes[close - last.len()..][.."...".len()].fill(b' ');
        }
        if let Some(result) = written[close + 1..].trim_start().strip_prefix(':') {
            bytes[written.len() - result.len() - 1] = b'&';
        }
    }
}

/// What follows the `this:` that may open the parameters of `function(...)`.
fn after_receiver_label(parameters: &str) -> Option<&str> {
    parameters.trim_start().strip_prefix("this")?.trim_start().strip_prefix(':')
}

pub fn types_by_offset(tree: &Tree) -> FxHashMap<usize, Node<'_>> {
    let sound = tree.root_node().parts().into_iter().filter(|it| !it.has_error());
    sound
        .filter_map(|it| Some((it.start_byte() + LEAD.len() - 1, it.named_child(0)?.field("type")?)))
        .collect()
}

impl<'t> Lowerer<'t> {
    fn doc_type(&mut self, tag: &Tag<'t>) -> Option<ExpressionId> {
        if tag.braces.is_none() && tag.names_a_type() && self.is_javascript {
            return self.dotted_name(tag.subject, tag.subject_start, Namespaces::TYPES, Role::Reference);
        }
        let braces = tag.braces.clone().filter(|_| self.is_javascript)?;
        Some(match self.doc_types.remove(&braces.start) {
            Some(node) => self.written_type(node),
            None => self.any(braces),
        })
    }

    /// A function type in the form that [`respell_functions`] gave it.
    pub(super) fn doc_function(&mut self, node: Node<'t>) -> Option<ExpressionId> {
        let rest = self.facts.text(node).strip_prefix("function").filter(|_| self.is_javascript)?;
        let (head, result) = match (node.kind(), &node.parts()[..]) {
            ("intersection_type", &[head, result]) => (head, Some(result)),
            ("generic_type", _) => (node, None),
            _ => return None,
        };
        let mut has_receiver = after_receiver_label(rest.trim_start().strip_prefix('(')?).is_some();
        let (function, expression) = self.nameless(Kind::Signature, node);
        self.facts[function].modifiers.insert(SIGNATURE | Modifiers::ABSTRACT);
        self.inside(function, |this| {
            this.facts.open(ScopeKind::Local);
            for written in head.listed("type_arguments") {
                let parameter = this.facts.declare_implied("", Kind::Parameter, written);
                let mut annotation = this.written_type(written);
                if this.facts.source()[..written.start_byte()].ends_with("...") {
                    this.facts[parameter].modifiers.insert(Modifiers::VARIADIC);
                    annotation = this.compound(written, Form::Array, &[annotation]);
                }
                this.facts[parameter].annotation = Some(annotation);
                match std::mem::take(&mut has_receiver) {
                    true => this.facts[function].receiver = Some(parameter),
                    false => this.facts[function].parameters.push(parameter),
                }
            }
            this.facts[function].annotation = result.map(|it| this.written_type(it));
        });
        Some(expression)
    }

    /// Lowers the types that no declaration took, so that a rename still finds their names.
    pub(super) fn remaining_doc_types(&mut self) {
        let mut remaining: Vec<_> = self.doc_types.drain().collect();
        remaining.sort_by_key(|(offset, _)| *offset);
        for (_, node) in remaining {
            self.written_type(node);
        }
    }

    pub(super) fn doc_type_of(&mut self, tags: &[Tag<'t>], names: &[&str]) -> Option<ExpressionId> {
        self.doc_type(tags.iter().find(|tag| names.contains(&tag.name))?)
    }

    /// Takes the `@type` of the present statement or member.
    pub(super) fn doc_annotation(&mut self) -> Option<ExpressionId> {
        let tag = self.doc.remove(self.doc.iter().position(|tag| tag.name == "type")?);
        self.doc_type(&tag)
    }

    /// The `@type` right before a parenthesis or a parameter.
    pub(super) fn inline_type(&mut self, offset: usize) -> Option<ExpressionId> {
        let comment = self.doc_before(offset, &[]).filter(|_| self.is_javascript)?;
        let tags = tags(self.facts.source(), comment);
        let is_const = |tag: &Tag<'t>| tag.braces.clone().is_some_and(|it| self.facts.text(it) == "{const}");
        if tags.iter().any(is_const) { None } else { self.doc_type_of(&tags, &["type"]) }
    }

    pub(super) fn doc_generics(&mut self, owner: DeclarationId, tags: &[Tag<'t>]) {
        let is_javascript = self.is_javascript;
        for tag in tags.iter().filter(|tag| is_javascript && tag.name == "template") {
            let (mut start, mut bound) = (tag.subject_start, self.doc_type(tag));
            loop {
                let rest = &self.facts.source()[start..];
                let name = word(rest, is_name_character);
                if name.is_empty() {
                    break;
                }
                let generic =
                    self.declare(start..start + name.len(), Kind::TypeParameter, start..start + name.len());
                self.facts[generic].supertypes.extend(bound.take());
                self.facts[owner].generics.push(generic);
                let Some(next) = rest[name.len()..].strip_prefix(',') else { break };
                start += rest.len() - next.trim_start().len();
            }
        }
    }

    /// A parameter's tag is found by its name or, for a pattern, by its position.
    pub(super) fn doc_parameter_type(
        &mut self,
        tags: &[Tag<'t>],
        parameter: DeclarationId,
        position: usize,
    ) -> Option<ExpressionId> {
        if let Some(inline) = self.inline_type(self.facts[parameter].extent.start as usize) {
            return Some(inline);
        }
        let mut whole = tags.iter().filter(|tag| tag.is_parameter() && !tag.subject.contains('.'));
        let tag = match self.facts[parameter].name.as_str() {
            "" => whole.nth(position)?,
            name => whole.find(|tag| tag.subject == name)?,
        };
        let element = self.described(tag, tags)?;
        let is_list = self.facts[parameter].modifiers.contains(Modifiers::VARIADIC)
            && self.facts.text(tag.braces.clone()?).starts_with("{...");
        Some(if is_list { self.compound(tag.last_name(), Form::Array, &[element]) } else { element })
    }

    /// The type of a tag's subject, which later tags may spell out as `subject.member`.
    fn described(&mut self, tag: &Tag<'t>, tags: &[Tag<'t>]) -> Option<ExpressionId> {
        let is_part =
            |it: &&Tag<'t>| it.subject.rsplit_once('.').is_some_and(|(whole, _)| whole == tag.subject);
        let parts: Vec<_> = tags.iter().filter(|it| it.name == tag.name).filter(is_part).collect();
        if parts.is_empty() || !self.is_javascript {
            self.doc_type(tag)
        } else {
            Some(self.doc_object(tag, &parts, tags))
        }
    }

    fn doc_object(&mut self, tag: &Tag<'t>, members: &[&Tag<'t>], tags: &[Tag<'t>]) -> ExpressionId {
        let (object, expression) = self.nameless(Kind::Interface, tag.last_name());
        self.inside(object, |this| {
            this.facts.open(ScopeKind::Members);
            for member in members {
                let field = this.declare(member.last_name(), Kind::Field, member.last_name());
                let has_equals = member.braces.clone().is_some_and(|it| this.facts.text(it).ends_with("=}"));
                this.facts[field].modifiers.set(Modifiers::OPTIONAL, member.is_optional || has_equals);
                this.facts[field].annotation = this.described(member, tags);
            }
        });
        expression
    }

    /// The types that `@typedef` and `@callback` declare, anywhere in the file.
    pub(super) fn doc_declarations(&mut self) {
        let source = self.facts.source();
        let is_declaring =
            |tag: &Tag<'t>| matches!(tag.name, "typedef" | "callback") && !tag.subject.is_empty();
        for comment in doc_comments(&self.facts, self.is_javascript) {
            let all = tags(source, comment);
            for import in all.iter().filter(|tag| tag.name == "import") {
                self.doc_import(import, comment);
            }
            for group in all.chunk_by(|_, next| !is_declaring(next)).filter(|group| is_declaring(&group[0])) {
                let alias = self.declare(group[0].last_name(), Kind::TypeAlias, comment);
                self.facts[alias].modifiers.insert(EXPORTED);
                self.inside(alias, |this| {
                    this.facts.open(ScopeKind::Local);
                    this.doc_generics(alias, &all);
                    this.facts[alias].annotation = this.defined_type(group);
                });
            }
        }
    }

    /// `@import { A, B as C } from "..."`, `@import A from "..."` and `@import * as A from "..."`.
    fn doc_import(&mut self, tag: &Tag<'t>, comment: Span) -> Option<()> {
        let start = tag.braces.as_ref().map_or(tag.subject_start, |braces| braces.start);
        let (clause, rest) = self.facts.text(start..comment.end as usize).split_once(" from ")?;
        let module = self.facts.expression(comment, Shape::Import(rest.split(['"', '\'']).nth(1)?.into()));
        let words: Vec<_> = dotted_words(clause)
            .map(|(at, it)| (it, Span::from(start + at..start + at + it.len())))
            .collect();
        let mut rest = &words[..];
        while let Some((&(word, token), later)) = rest.split_first() {
            let is_named = tag.braces.is_some() || clause[..token.start as usize - start].contains('{');
            let (value, name, later) = match later {
                [(_, name), later @ ..] if word == "as" => (module, Some(*name), later),
                [("as", _), (_, name), later @ ..] => {
                    (self.member(module, token, ANY_MEANING), Some(*name), later)
                }
                _ if is_named => (self.member(module, token, ANY_MEANING), None, later),
                _ => (self.default_of(module, token, ANY_MEANING), Some(token), later),
            };
            self.alias(name, value, token);
            rest = later;
        }
        Some(())
    }

    fn defined_type(&mut self, group: &[Tag<'t>]) -> Option<ExpressionId> {
        let direct = || group.iter().filter(|tag| !tag.subject.is_empty() && !tag.subject.contains('.'));
        if group[0].name == "typedef" {
            let members: Vec<_> = direct().filter(|tag| matches!(tag.name, "property" | "prop")).collect();
            return match members.is_empty() {
                true => self.doc_type(&group[0]),
                false => Some(self.doc_object(&group[0], &members, group)),
            };
        }
        let (function, expression) = self.nameless(Kind::Signature, group[0].last_name());
        self.facts[function].modifiers.insert(SIGNATURE | Modifiers::ABSTRACT);
        self.inside(function, |this| {
            let variables = this.facts.open(ScopeKind::Local);
            let frame = Frame { function: Some(function), variables, results: Vec::new() };
            let outer = std::mem::replace(&mut this.frame, frame);
            for tag in direct().filter(|tag| tag.is_parameter()) {
                let parameter = this.declare(tag.last_name(), Kind::Parameter, tag.last_name());
                this.facts[parameter].modifiers.set(Modifiers::OPTIONAL, tag.is_optional);
                this.facts[parameter].annotation = this.described(tag, group);
                this.facts[function].parameters.push(parameter);
            }
            this.facts[function].annotation = this.doc_type_of(group, &["returns", "return"]);
            this.frame = outer;
        });
        Some(expression)
    }
}

fn doc_comments(facts: &Lowering<'_>, is_javascript: bool) -> Vec<Span> {
    facts.prose().iter().copied().filter(|it| is_javascript && is_doc(facts.source(), *it)).collect()
}
