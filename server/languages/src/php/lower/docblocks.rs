//! The tags of docblocks: the types that they give, the members that they declare, and their links.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::doc_types::Cursor;
use crate::php::vocabulary::*;

const LINK_TAGS: &str = "see link uses used-by covers coversDefaultClass";
/// PHPUnit calls the methods that these name.
const METHOD_TAGS: &str = "dataProvider depends";
const CLASS_TAGS: &str =
    "throws mixin expectedException require-extends require-implements self-out this-out";

/// What a docblock says. Of two tags for one thing, PHPStan's or Psalm's comes first.
#[derive(Default)]
pub struct Doc {
    /// The types of `@param` and `@var`, by the variable's name. That is empty if it is not written.
    pub variables: Vec<(Name, ExpressionId)>,
    pub result: Option<ExpressionId>,
    pub generics: Vec<DeclarationId>,
    /// The supertypes that it gives type arguments.
    pub heritage: Vec<ExpressionId>,
    pub modifiers: Modifiers,
}

impl Doc {
    pub fn type_of(&self, variable: &str) -> Option<ExpressionId> {
        self.variables.iter().find(|(name, _)| name == variable).map(|(_, written)| *written)
    }

    /// The type of a `@var` for this variable, or for none in particular.
    pub fn declared_type(&self, variable: &str) -> Option<ExpressionId> {
        self.type_of(variable).or_else(|| self.type_of(""))
    }
}

impl<'t> Lowerer<'t> {
    /// The docblock before a declaration, or between its attributes and `head`.
    pub(super) fn docblock_of(&self, node: Node<'_>, head: Option<Node<'_>>) -> Option<Span> {
        let (prose, source) = (self.facts.prose(), self.facts.source());
        let limit = head.unwrap_or(node).start_byte();
        let mut reached = node.start_byte();
        for span in prose[..prose.partition_point(|it| it.end as usize <= limit)].iter().rev() {
            let (text, range) = (self.facts.text(*span), span.range());
            let is_inside = range.start >= node.start_byte();
            let is_right_before = || {
                source.get(range.end..reached).is_some_and(|it| it.trim().is_empty())
                    && text.starts_with(['/', '#'])
            };
            if !is_inside && !is_right_before() {
                return None;
            }
            if text.starts_with("/**") {
                return Some(*span);
            }
            reached = reached.min(range.start);
        }
        None
    }

    /// Lowers the docblocks inside `span` that belong to nothing, for the sake of the classes that they name.
    pub(super) fn stray_docblocks(&mut self, span: Span) {
        let prose = self.facts.prose();
        let inside = prose[prose.partition_point(|it| it.start < span.start)..]
            .iter()
            .take_while(|it| it.end <= span.end);
        let stray =
            inside.filter(|it| self.facts.text(**it).starts_with("/**") && !self.docblocks.contains(it));
        for comment in stray.copied().collect::<Vec<_>>() {
            self.within(None, self.namespace.scope, |this| {
                this.outer_scope = this.facts.open(ScopeKind::Local);
                this.docblock(Some(comment));
            });
        }
    }

    /// Lowers a comment's tags, unless that has been done. Templates go into [`Lowerer::outer_scope`].
    pub(super) fn docblock(&mut self, comment: Option<Span>) -> Doc {
        let mut doc = Doc::default();
        let Some(comment) = comment.filter(|it| self.docblocks.insert(*it)) else { return doc };
        let text = self.facts.text(comment).trim_end_matches("*/");
        let start = comment.start as usize;
        let mut tags = Vec::new();
        for (at, _) in text.match_indices('@') {
            let before = text[..at].trim_end_matches([' ', '\t']);
            let mut cursor = Cursor::new(self.facts.source(), (start + at + 1..start + text.len()).into());
            let tag = cursor.take_while(|it| is_name_character(it) || it == '-' || it == '\\');
            let is_inline = !before.ends_with(['*', '\n']);
            if !text[..at].ends_with(is_name_character) {
                tags.extend(tag.map(|tag| (tag, cursor, is_inline)));
            }
        }
        let plain = |tag: &'t str| ["phpstan-", "psalm-", "phan-"].iter().find_map(|it| tag.strip_prefix(it));
        tags.sort_by_key(|(tag, ..)| plain(self.facts.text(*tag)).is_none());
        for (tag, cursor, is_inline) in tags {
            let name = self.facts.text(tag);
            let name = plain(name).unwrap_or(name);
            if name.starts_with(|it: char| it.is_uppercase() || it == '\\') && !lists("inheritdoc todo", name)
            {
                // An annotation in Doctrine's style is a class.
                if is_identifier(split_name(name).1) {
                    self.documented_class(tag);
                    doc.modifiers |= Modifiers::DECORATED;
                }
            } else if lists(LINK_TAGS, name) {
                self.link(cursor);
            } else if !is_inline || name == "var" {
                self.tag(name, cursor, &mut doc);
            }
        }
        doc
    }

    fn tag(&mut self, name: &str, mut cursor: Cursor<'t>, doc: &mut Doc) -> Option<()> {
        let cursor = &mut cursor;
        match name {
            "param" | "var" | "param-out" | "assert" | "assert-if-true" | "assert-if-false" => {
                let _ = (cursor.takes("!"), cursor.takes("="));
                let early = { *cursor }.variable().filter(|it| self.facts.text(*it) != "this");
                let early = early.and_then(|_| cursor.variable());
                // After `@param $name` comes prose, and after `@var $name` a type.
                let written = (early.is_none() || name == "var").then(|| self.doc_type(cursor)).flatten();
                let variable = early.or_else(|| cursor.variable());
                let named = variable.map(|it| self.documented_variable(it)).unwrap_or_default();
                doc.variables
                    .extend(written.filter(|_| matches!(name, "param" | "var")).map(|it| (named, it)));
            }
            "return" => doc.result = doc.result.or(self.doc_type(cursor)),
            "template" | "template-covariant" | "template-contravariant" => self.template(cursor, doc)?,
            "extends"
            | "implements"
            | "use"
            | "template-extends"
            | "template-implements"
            | "template-use" => {
                doc.heritage.extend(self.doc_type(cursor));
            }
            "type" => self.type_alias(cursor)?,
            "import-type" => self.imported_type(cursor)?,
            "method" => self.virtual_method(cursor)?,
            "property" | "property-read" | "property-write" => self.virtual_property(cursor)?,
            "test" => doc.modifiers |= Modifiers::TEST,

            "complete" => doc.modifiers |= COMPLETE,
            "before" | "after" | "beforeClass" | "afterClass" | "required" => {
                doc.modifiers |= Modifiers::DECORATED
            }
            _ if lists(METHOD_TAGS, name) => {
                let _ = cursor.takes("clone ") || cursor.takes("shallowClone ");
                let first = cursor.name()?;
                match cursor.touches("::") {
                    true => {
                        let class = self.documented_class(first);
                        self.called_by_name(class, cursor.word()?);
                    }
                    false => {
                        let class = self.late_class(first);
                        self.called_by_name(class, first);
                    }
                }
            }
            _ if lists(CLASS_TAGS, name) => _ = self.doc_type(cursor),
            _ => {}
        }
        Some(())
    }

    /// A method's name in a comment or a string, by which a framework calls it.
    pub(super) fn called_by_name(&mut self, class: ExpressionId, token: Span) {
        let name = self.documented_name(None, token, FUNCTIONS);
        self.facts.adjust(name, |it| it.meaning = Meaning::Key(class));
    }

    /// The name in `@param` or `@var`, which is a property's in the body of a class.
    fn documented_variable(&mut self, token: Span) -> Name {
        let is_property = self.facts[self.facts.scope].kind == ScopeKind::Members;
        let class = is_property.then(|| self.late_class(token));
        self.documented_name(class, token, VARIABLES);
        self.facts.text(token).into()
    }

    fn link(&mut self, mut cursor: Cursor<'t>) -> Option<()> {
        let mut class = None;
        if cursor.takes("$this->") || cursor.takes("::") {
            class = Some(self.late_class(cursor.at..cursor.at));
        } else if let Some(property) = cursor.variable() {
            let class = self.late_class(property);
            self.documented_name(Some(class), property, VARIABLES);
            return Some(());
        }
        let first = cursor.name()?;
        if class.is_none() && cursor.touches("::") {
            let class = self.documented_class(first);
            let sought = if cursor.touches("$") { VARIABLES } else { FUNCTIONS | CONSTANTS | VARIABLES };
            let member = cursor.word()?;
            self.documented_name(Some(class), member, if cursor.touches("(") { FUNCTIONS } else { sought });
        } else if class.is_some() {
            self.documented_name(
                class,
                first,
                if cursor.touches("(") { FUNCTIONS } else { FUNCTIONS | VARIABLES },
            );
        } else if !cursor.rest().starts_with([':', '/', '-']) {
            let sought = if cursor.touches("(") { FUNCTIONS } else { CLASSES | FUNCTIONS | CONSTANTS };
            let name = self.qualified_at(first, sought);
            self.facts.adjust(name, |it| it.role = Role::Documentation);
        }
        Some(())
    }

    /// Declares a name for a type, unless a tag for another tool has.
    fn declare_type(&mut self, name: Span, kind: Kind) -> Option<DeclarationId> {
        if !self.facts.declared_in(self.outer_scope, self.facts.text(name)).is_empty() {
            self.documented_class(name);
            return None;
        }
        Some(self.within(self.facts.owner, self.outer_scope, |this| this.declare(name, kind, CLASSES, name)))
    }

    fn template(&mut self, cursor: &mut Cursor<'t>, doc: &mut Doc) -> Option<()> {
        let generic = self.declare_type(cursor.name()?, Kind::TypeParameter);
        let bound = (cursor.takes("of ") || cursor.takes("as ")).then(|| self.doc_type(cursor)).flatten();
        if cursor.takes("=") {
            self.doc_type(cursor);
        }
        self.facts[generic?].supertypes.extend(bound);
        doc.generics.extend(generic);
        Some(())
    }

    fn type_alias(&mut self, cursor: &mut Cursor<'t>) -> Option<()> {
        // Without a tool's prefix, `@type` is an old way to describe the keys of an array.
        let is_prefixed = self.facts.source()[..cursor.at].ends_with("-type");
        let alias = self.declare_type(cursor.name().filter(|_| is_prefixed)?, Kind::TypeAlias);
        cursor.takes("=");
        let written = self.doc_type(cursor);
        self.facts[alias?].annotation = written;
        Some(())
    }

    fn imported_type(&mut self, cursor: &mut Cursor<'t>) -> Option<()> {
        let name = cursor.name().filter(|_| cursor.takes("from "))?;
        let class = self.documented_class(cursor.name()?);
        let original = self.documented_name(Some(class), name, CLASSES);
        let own_name = self.facts.text(if cursor.takes("as ") { cursor.name()? } else { name });
        let alias = self.within(self.facts.owner, self.outer_scope, |this| {
            this.facts.declare_implied(own_name, Kind::Alias, name)
        });
        (self.facts[alias].namespaces, self.facts[alias].value) = (CLASSES, Some(original));
        Some(())
    }

    fn declare_virtual(&mut self, name: Span, kind: Kind, namespaces: Namespaces) -> Option<DeclarationId> {
        let class = self.class.as_ref()?.declaration;
        if self.facts.owner != Some(class) || self.facts[self.facts.scope].kind != ScopeKind::Members {
            return None;
        }
        let member = self.declare(name, kind, namespaces, name);
        self.flag(member, VIRTUAL);
        Some(member)
    }

    fn virtual_property(&mut self, cursor: &mut Cursor<'t>) -> Option<()> {
        let written = self.doc_type(cursor);
        let property = self.declare_virtual(cursor.variable()?, Kind::Field, VARIABLES)?;
        self.annotate(property, None, written);
        Some(())
    }

    /// `@method [static] [Type] name(parameters) [: Type]`.
    fn virtual_method(&mut self, cursor: &mut Cursor<'t>) -> Option<()> {
        let is_at_name = |mut ahead: Cursor<'t>| ahead.name().is_some() && ahead.takes("(");
        let mut ahead = *cursor;
        // A `static` right before the name is the result.
        let is_static = ahead.takes("static ") && !is_at_name(ahead);
        *cursor = if is_static { ahead } else { *cursor };
        let result = if is_at_name(*cursor) { None } else { self.doc_type(cursor) };
        let name = cursor.name().filter(|_| cursor.takes("("))?;
        let method = self.declare_virtual(name, Kind::Method, FUNCTIONS)?;
        self.facts[method].modifiers.set(Modifiers::STATIC, is_static);
        self.inside(method, |this| {
            this.doc_parameters(method, cursor);
            let result = result.or_else(|| cursor.takes(":").then(|| this.doc_type(cursor)).flatten());
            this.annotate(method, None, result);
        });
        self.facts[method].extent.end = cursor.at as u32;
        Some(())
    }
}
