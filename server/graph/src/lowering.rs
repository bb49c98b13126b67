//! The builder through which a language turns a syntax tree into facts.
//!
//! It also keeps the promise that no identifier is lost: any that the language did not record
//! becomes an occurrence that binds to nothing, with a cause.

use std::ops::{Index, IndexMut, Range};

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Node, Tree};

use crate::Cause;
use crate::facts::*;

/// The deepest syntax tree that is lowered. Lowering recurses, and must not overflow the stack.
pub const MAX_NESTING: usize = 4000;

/// How much of a file to lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only what other files can see. Outside code needs no more.
    Outline,
    Whole,
}

/// What the sweep over a tree makes of one kind of node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Identifier,
    /// A comment or a string.
    Prose,
    Other,
}

pub struct Lowering<'t> {
    text: &'t str,
    facts: Facts,
    /// Every identifier of the tree, and whether it lies in code that did not parse.
    identifiers: Vec<(Span, bool)>,
    /// The declarations so far, by scope and name.
    declared: FxHashMap<(ScopeId, Name), Vec<DeclarationId>>,
    /// Whether the tree has no error.
    is_sound: bool,
    /// The scope that new declarations and occurrences go into.
    pub scope: ScopeId,
    /// The declaration that they belong to.
    pub owner: Option<DeclarationId>,
}

impl<'t> Lowering<'t> {
    /// Sweeps the tree for identifiers, prose and errors. `classify` is given the names of node kinds.
    pub fn new(text: &'t str, tree: &Tree, classify: fn(&str) -> TokenClass) -> Result<Self, String> {
        let file = ScopeFact { kind: ScopeKind::File, parent: None, owner: None, globs: List::new() };
        let facts = Facts { scopes: vec![file], ..Facts::default() };
        let mut lowering = Self {
            text,
            facts,
            identifiers: Vec::new(),
            declared: FxHashMap::default(),
            is_sound: !tree.root_node().has_error(),
            scope: ScopeId::FILE,
            owner: None,
        };
        lowering.sweep(tree, classify)?;
        Ok(lowering)
    }

    fn sweep(&mut self, tree: &Tree, classify: fn(&str) -> TokenClass) -> Result<(), String> {
        let grammar = tree.language();
        let class_of = |id| match grammar.node_kind_for_id(id) {
            Some(kind) if grammar.node_kind_is_named(id) => classify(kind),
            _ => TokenClass::Other,
        };
        let classes: Vec<_> = (0..grammar.node_kind_count() as u16).map(class_of).collect();
        let mut cursor = tree.walk();
        let mut depth = 0;
        loop {
            let node = cursor.node();
            let span = Span::from(node);
            let is_broken = self.facts.broken.last().is_some_and(|broken| broken.contains(span));
            if !is_broken && (node.is_error() || node.is_missing()) {
                self.facts.broken.push(span);
            }
            match classes.get(usize::from(node.kind_id())) {
                Some(TokenClass::Identifier) if !span.is_empty() => self.identifiers.push((span, is_broken)),
                Some(TokenClass::Prose)
                    if self.facts.prose.last().is_none_or(|last| last.end <= span.start) =>
                {
                    self.facts.prose.push(span);
                }
                _ => {}
            }
            if cursor.goto_first_child() {
                depth += 1;
                if depth > MAX_NESTING {
                    return Err(format!("it nests deeper than {MAX_NESTING} levels"));
                }
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                depth -= 1;
            }
        }
    }

    /// For a language that reads the text itself and shows the grammar a part of it: all comments and
    /// strings, in order, and what it kept from the grammar because it does not parse.
    pub fn note_lexed(&mut self, prose: Vec<Span>, broken: impl Iterator<Item = Span>) {
        self.facts.prose = prose;
        self.facts.broken.extend(broken);
        self.facts.broken.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        self.facts.broken.dedup_by(|inner, outer| outer.contains(*inner));
    }

    pub fn is_broken(&self, token: Span) -> bool {
        let broken = &self.facts.broken;
        broken[..broken.partition_point(|it| it.start <= token.start)]
            .last()
            .is_some_and(|it| it.contains(token))
    }

    /// Says that an identifier right after this character names nothing in the code.
    pub fn dismiss_identifiers_after(&mut self, sigil: char) {
        self.identifiers.retain(|(span, _)| !self.text[..span.start as usize].ends_with(sigil));
    }

    pub fn finish(mut self) -> Facts {
        (self.scope, self.owner) = (ScopeId::FILE, None);
        let recorded: FxHashSet<_> = self.facts.occurrences.iter().map(|it| it.span).collect();
        for (span, is_broken) in std::mem::take(&mut self.identifiers) {
            if !recorded.contains(&span) {
                let cause = if is_broken { Cause::SyntaxError } else { Cause::UnsupportedSyntax };
                self.occurrence(span, Meaning::Opaque(cause), Role::Reference);
            }
        }
        let Self { mut facts, .. } = self;
        facts.by_name = NameIndex::new(&facts.declarations);
        facts.scopes.shrink_to_fit();
        facts.declarations.shrink_to_fit();
        facts.expressions.shrink_to_fit();
        facts.occurrences.shrink_to_fit();
        facts
    }

    pub fn source(&self) -> &'t str {
        self.text
    }

    pub fn text(&self, span: impl Into<Span>) -> &'t str {
        self.text.get(span.into().range()).unwrap_or_default()
    }

    /// For what the file says of itself: its unit and its build condition.
    pub fn file(&mut self) -> &mut Facts {
        &mut self.facts
    }

    /// The comments and strings of the file, in order.
    pub fn prose(&self) -> &[Span] {
        &self.facts.prose
    }

    /// Says that the file would mean the same to the rest of the code with nothing between these brackets.
    pub fn seal(&mut self, body: Node<'_>) {
        self.seal_text(body.start_byte() + 1..body.end_byte().saturating_sub(1));
    }

    /// The same of any text.
    pub fn seal_text(&mut self, text: Range<usize>) {
        self.add_sealed(Sealed { span: text.into(), is_value: false });
    }

    /// The same of an expression, with any other in its place.
    pub fn seal_value(&mut self, value: Node<'_>) {
        self.add_sealed(Sealed { span: value.into(), is_value: true });
    }

    fn add_sealed(&mut self, sealed: Sealed) {
        // Recovery from an error anywhere in the tree may go otherwise in a shorter text.
        if self.is_sound && sealed.span.start < sealed.span.end {
            self.facts.sealed.push(sealed);
        }
    }

    fn push<T: Fact>(&mut self, fact: T) -> Id<T> {
        let table = T::table_mut(&mut self.facts);
        table.push(fact);
        Id::new(table.len() - 1)
    }

    /// Enters a new scope. A scope of members becomes that of the current owner.
    pub fn open(&mut self, kind: ScopeKind) -> ScopeId {
        self.scope =
            self.push(ScopeFact { kind, parent: Some(self.scope), owner: self.owner, globs: List::new() });
        if let (ScopeKind::Members, Some(owner)) = (kind, self.owner) {
            self[owner].members = Some(self.scope);
        }
        self.scope
    }

    pub fn close(&mut self) {
        self.scope = self[self.scope].parent.unwrap_or(ScopeId::FILE);
    }

    /// Declares the name in `token`.
    pub fn declare(&mut self, token: impl Into<Span>, kind: Kind, extent: impl Into<Span>) -> DeclarationId {
        let token = token.into();
        let declaration = self.declare_implied(self.text(token), kind, extent);
        let occurrence = self.occurrence(token, Meaning::Declares(declaration), Role::Declaration);
        self[occurrence].owner = Some(declaration);
        self[declaration].occurrence = Some(occurrence);
        declaration
    }

    /// Declares something that no token names. An anonymous declaration has an empty name.
    pub fn declare_implied(&mut self, name: &str, kind: Kind, extent: impl Into<Span>) -> DeclarationId {
        let id = DeclarationId::new(self.facts.declarations.len());
        self.declared.entry((self.scope, name.into())).or_default().push(id);
        self.push(DeclarationFact {
            name: name.into(),
            kind,
            namespaces: Namespaces::ORDINARY,
            modifiers: Modifiers::empty(),
            visibility: Visibility::default(),
            occurrence: None,
            extent: extent.into(),
            scope: self.scope,
            visible_from: 0,
            owner: self.owner,
            attached_to: None,
            members: None,
            generics: List::new(),
            receiver: None,
            parameters: List::new(),
            annotation: None,
            value: None,
            supertypes: List::new(),
            attributes: List::new(),
        })
    }

    /// What a scope has declared under this name so far.
    pub fn declared_in(&self, scope: ScopeId, name: &str) -> &[DeclarationId] {
        self.declared.get(&(scope, name.into())).map_or(&[], Vec::as_slice)
    }

    /// Whether the present scope has a value or a type of this name.
    pub fn is_declared_here(&self, name: &str) -> bool {
        self.declared_in(self.scope, name)
            .iter()
            .any(|id| self[*id].namespaces.intersects(Namespaces::ORDINARY))
    }

    pub fn occurrence(&mut self, token: impl Into<Span>, meaning: Meaning, role: Role) -> OccurrenceId {
        let span = token.into();
        self.push(OccurrenceFact {
            name: self.text(span).into(),
            span,
            meaning,
            role,
            form: EditForm::Replace,
            namespaces: Namespaces::ORDINARY,
            scope: self.scope,
            owner: self.owner,
            expression: None,
        })
    }

    /// Adds an expression, and tells its callee, arguments and entries where they stand.
    pub fn expression(&mut self, span: impl Into<Span>, shape: Shape) -> ExpressionId {
        let id = ExpressionId::new(self.facts.expressions.len());
        match &shape {
            Shape::Reference(occurrence) => self[*occurrence].expression = Some(id),
            Shape::Call { callee, arguments } => {
                self[*callee].context = Context::Callee(id);
                self.mark_as_called(*callee);
                for (argument, index) in arguments.iter().zip(0..) {
                    self[argument.value].context = Context::Argument { call: id, index };
                    if let Some(label) = argument.label {
                        self[label].meaning = Meaning::Label(id);
                    }
                }
            }
            Shape::Record { entries, .. } => {
                for (entry, index) in entries.iter().zip(0..) {
                    self[entry.value].context = Context::Slot { parent: id, index };
                    if let Some(key) = entry.key {
                        self[key].context = Context::Key(id);
                    }
                }
            }
            _ => {}
        }
        self.push(ExpressionFact { shape, context: Context::None, span: span.into() })
    }

    fn mark_as_called(&mut self, callee: ExpressionId) {
        match self[callee].shape {
            Shape::Reference(occurrence) => self[occurrence].role = Role::Call,
            Shape::Instantiation { generic, .. } => self.mark_as_called(generic),
            _ => {}
        }
    }

    /// A name to be looked up in the scopes around it.
    pub fn name(&mut self, token: impl Into<Span>) -> ExpressionId {
        self.reference(token.into(), Meaning::Lexical)
    }

    /// A name that the syntax implies at `offset`, but that no token spells.
    pub fn implied_name(&mut self, name: &str, offset: usize) -> ExpressionId {
        let occurrence = self.occurrence(offset..offset, Meaning::Lexical, Role::Reference);
        self[occurrence].name = name.into();
        self.expression(offset..offset, Shape::Reference(occurrence))
    }

    pub fn member(&mut self, base: ExpressionId, token: impl Into<Span>) -> ExpressionId {
        let member = self.reference(token.into(), Meaning::Member(base));
        self[member].span.start = self[base].span.start;
        member
    }

    /// A name on its own or as a member of `base`, which is sought in these namespaces.
    pub fn name_in(
        &mut self,
        base: Option<ExpressionId>,
        token: impl Into<Span>,
        sought: Namespaces,
    ) -> ExpressionId {
        let name = match base {
            Some(base) => self.member(base, token),
            None => self.name(token),
        };
        self.adjust(name, |occurrence| occurrence.namespaces = sought)
    }

    fn reference(&mut self, token: Span, meaning: Meaning) -> ExpressionId {
        let occurrence = self.occurrence(token, meaning, Role::Reference);
        self.expression(token, Shape::Reference(occurrence))
    }

    pub fn operation(
        &mut self,
        span: impl Into<Span>,
        operator: Operator,
        of: &[ExpressionId],
    ) -> ExpressionId {
        self.expression(span, Shape::Operation(operator, of.into()))
    }

    /// An operation that passes what is expected of it on to its operands.
    pub fn enclose(
        &mut self,
        span: impl Into<Span>,
        operator: Operator,
        operands: &[ExpressionId],
    ) -> ExpressionId {
        let parent = self.operation(span, operator, operands);
        self.place_in(parent, operands)
    }

    /// Tells expressions which part of `parent` they are, and returns it.
    pub fn place_in(&mut self, parent: ExpressionId, parts: &[ExpressionId]) -> ExpressionId {
        for (&part, index) in parts.iter().zip(0..) {
            self[part].context = Context::Slot { parent, index };
        }
        parent
    }

    /// A value of the built-in type with this name.
    pub fn literal(&mut self, span: impl Into<Span>, name: &str) -> ExpressionId {
        self.expression(span, Shape::Literal(name.into()))
    }

    pub fn constant(&mut self, span: impl Into<Span>, value: impl Into<Name>) -> ExpressionId {
        self.expression(span, Shape::Constant(value.into()))
    }

    /// Stands for a node that is not understood, or for a part that it lacks.
    pub fn opaque(&mut self, node: Node<'_>) -> ExpressionId {
        let cause = if node.has_error() { Cause::SyntaxError } else { Cause::UnsupportedSyntax };
        self.expression(node, Shape::Opaque(cause))
    }

    /// Changes the occurrence that an expression is, if it is one, and returns the expression.
    pub fn adjust(
        &mut self,
        reference: ExpressionId,
        change: impl FnOnce(&mut OccurrenceFact),
    ) -> ExpressionId {
        if let Some(occurrence) = self.occurrence_of(reference) {
            change(occurrence);
        }
        reference
    }

    /// The occurrence that an expression is, if it is a name or a member.
    pub fn occurrence_of(&mut self, expression: ExpressionId) -> Option<&mut OccurrenceFact> {
        match self[expression].shape {
            Shape::Reference(occurrence) => Some(&mut self[occurrence]),
            _ => None,
        }
    }
}

impl<T: Fact> Index<Id<T>> for Lowering<'_> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &T::table(&self.facts)[id.index()]
    }
}

impl<T: Fact> IndexMut<Id<T>> for Lowering<'_> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut T::table_mut(&mut self.facts)[id.index()]
    }
}
