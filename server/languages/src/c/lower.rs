//! Lowering C and C++: the syntax tree first, then the tokens that the grammar was not shown.

mod classes;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod loose;
mod preprocessor;
mod statements;
mod types;

use std::cmp::Reverse;

use purlin_graph::facts::*;
use purlin_graph::{Cause, Depth, Lowering, TokenClass};
use rustc_hash::FxHashMap;
use tree_sitter::Parser;

use super::reading::tokens::{Token, is_keyword, span_of};
use super::reading::{Aside, Reading, Reason};
use super::types::built_in_form;
use super::vocabulary::{flag, space};

/// A stretch of the text, with the scope and the owner of what stands in it.
type Region = (Span, ScopeId, Option<DeclarationId>);

struct Lowerer<'t> {
    facts: Lowering<'t>,
    parser: Parser,
    is_cpp: bool,
    is_test_file: bool,
    depth: Depth,
    /// For each offset, whether a word that starts there has been lowered.
    is_lowered: Vec<bool>,
    regions: Vec<Region>,
    /// What the grammar takes for one word, by where it starts.
    glued: FxHashMap<u32, Vec<Token<'t>>>,
    /// The macros that head a function, by where its body starts.
    heads: FxHashMap<u32, Vec<Token<'t>>>,
    /// The token and the statement of the latest using-declaration of each name.
    usings: FxHashMap<&'t str, (Span, Span)>,
    /// Where the directives start.
    directives: Vec<u32>,
    /// The parts that are being parsed again, one inside another.
    reparsing: usize,
    function: Option<DeclarationId>,
    visibility: Visibility,
    is_extern_c: bool,
}

pub fn file(reading: Reading<'_>) -> Result<Facts, String> {
    let Reading {
        is_test_file,
        text,
        is_cpp,
        depth,
        parser,
        tree,
        code,
        asides,
        left_out,
        directives,
        prose,
    } = reading;
    let mut facts = Lowering::new(text, &tree, |_| TokenClass::Other)?;
    let broken = asides.iter().filter(|it| it.reason == Reason::Broken);
    facts.note_lexed(prose, broken.map(|it| span_of(&code[it.tokens.clone()])));
    let mut lowerer = Lowerer {
        facts,
        parser,
        is_cpp,
        is_test_file,
        depth,
        is_lowered: vec![false; text.len() + 1],
        regions: Vec::new(),
        glued: FxHashMap::default(),
        heads: FxHashMap::default(),
        directives: directives.iter().map(|it| it.span.start).collect(),
        usings: FxHashMap::default(),
        reparsing: 0,
        function: None,
        visibility: Visibility::Public,
        is_extern_c: false,
    };
    lowerer.with_asides(&code, &asides, &left_out, |this| this.items(tree.root_node()));
    lowerer.preprocessor(&directives);
    Ok(lowerer.facts.finish())
}

impl<'t> Lowerer<'t> {
    /// Lowers a tree, and then every word of `code` that it did not hold, in the scope where that stands.
    fn with_asides<T>(
        &mut self,
        code: &[Token<'t>],
        asides: &[Aside],
        left_out: &[Vec<Token<'t>>],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        for Aside { tokens, reason } in asides {
            match (reason, code.get(tokens.end)) {
                (Reason::Glued, _) => {
                    self.glued.insert(code[tokens.start].start, code[tokens.clone()].to_vec())
                }
                (Reason::Head, Some(brace)) => self.heads.insert(brace.start, code[tokens.clone()].to_vec()),
                _ => None,
            };
        }
        let (outer, around) = (std::mem::take(&mut self.regions), (self.facts.scope, self.facts.owner));
        let lowered = lower(self);
        let mut regions = std::mem::replace(&mut self.regions, outer);
        regions.sort_by_key(|(span, ..)| (span.start, Reverse(span.end)));

        let mut pieces: Vec<_> =
            asides.iter().map(|it| (&code[it.tokens.clone()], Some(it.reason))).collect();
        pieces.extend(left_out.iter().map(|it| (&it[..], None)));
        pieces.retain(|(tokens, reason)| {
            !tokens.is_empty() && (self.depth == Depth::Whole || *reason == Some(Reason::Invocation))
        });
        pieces.sort_by_key(|(tokens, _)| (tokens[0].start, Reverse(tokens.len())));
        let mut places = Places::new(&regions, around);
        for (tokens, reason) in pieces {
            (self.facts.scope, self.facts.owner) = places.at(tokens[0].start);
            self.aside(tokens, reason);
        }
        let mut places = Places::new(&regions, around);
        for word in code.iter().filter(|_| self.depth == Depth::Whole).collect::<Vec<_>>() {
            if self.is_pending(word) && !(self.is_cpp && matches!(word.text, "override" | "final")) {
                (self.facts.scope, self.facts.owner) = places.at(word.start);
                let is_broken = self.facts.is_broken(word.span());
                self.unknown(
                    word.span(),
                    if is_broken { Cause::SyntaxError } else { Cause::UnsupportedSyntax },
                );
            }
        }
        (self.facts.scope, self.facts.owner) = around;
        lowered
    }

    /// Without a reason, the tokens are a branch that was left out.
    fn aside(&mut self, tokens: &[Token<'t>], reason: Option<Reason>) {
        match reason {
            _ if !tokens.iter().any(|it| self.is_pending(it)) => {}
            Some(Reason::Broken) => self.unparsed(tokens, Cause::SyntaxError),
            None => _ = self.loose(tokens, Cause::BuildVariants),
            Some(Reason::Invocation) => {
                let (invocation, scope) = (self.loose(tokens, Cause::Macro), self.facts.scope);
                self.may_declare_arguments(invocation);
                if self.is_in_class() {
                    self.facts[scope].globs.push(invocation);
                }
            }
            Some(_) => self.decoration(tokens),
        }
    }

    fn is_pending(&self, token: &Token<'_>) -> bool {
        token.is_word() && !self.is_lowered[token.start as usize]
    }

    /// Whether declarations here are members of a class, or of any that a macro is expanded in.
    fn is_in_class(&self) -> bool {
        let scope = &self.facts[self.facts.scope];
        scope.kind == ScopeKind::Members && scope.owner.is_some_and(|it| self.facts[it].kind != Kind::Module)
    }

    fn is_in_block(&self) -> bool {
        self.facts[self.facts.scope].kind == ScopeKind::Local
    }

    /// Lowers what belongs to a declaration. Scopes that `lower` opens end with it.
    fn inside<T>(&mut self, owner: DeclarationId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let around = (self.facts.scope, self.facts.owner.replace(owner));
        self.regions.push((self.facts[owner].extent, self.facts.scope, Some(owner)));
        let lowered = lower(self);
        (self.facts.scope, self.facts.owner) = around;
        lowered
    }

    fn open(&mut self, kind: ScopeKind, span: impl Into<Span>) -> ScopeId {
        let scope = self.facts.open(kind);
        self.regions.push((span.into(), scope, self.facts.owner));
        scope
    }

    fn scoped<T>(&mut self, span: impl Into<Span>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let around = self.facts.scope;
        self.open(ScopeKind::Local, span);
        let lowered = lower(self);
        self.facts.scope = around;
        lowered
    }

    /// Enters a scope that has the names of a class or a namespace, which is declared elsewhere.
    fn borrow_scope(&mut self, of: ExpressionId, span: Span) {
        let owner = self.facts.owner.take();
        let scope = self.facts.open(ScopeKind::Members);
        self.facts.owner = owner;
        self.facts[scope].globs.push(of);
        self.regions.push((span, scope, owner));
    }

    /// The nearest scope that is no class's. C's tags and a class's friends go there.
    fn scope_around_classes(&self) -> ScopeId {
        let mut scopes = std::iter::successors(Some(self.facts.scope), |it| self.facts[*it].parent);
        let is_of_class = |scope: &ScopeId| {
            let ScopeFact { kind, owner, .. } = &self.facts[*scope];
            match owner.map(|it| self.facts[it].kind) {
                Some(owner) => owner.is_type() || (owner == Kind::Macro && *kind == ScopeKind::Members),
                None => *kind == ScopeKind::Members,
            }
        };
        scopes.find(|it| !is_of_class(it)).unwrap_or(ScopeId::FILE)
    }

    fn declare(
        &mut self,
        token: impl Into<Span>,
        kind: Kind,
        extent: impl Into<Span>,
        spaces: Namespaces,
    ) -> DeclarationId {
        let token = token.into();
        self.is_lowered[token.start as usize] = true;
        let id = self.facts.declare(token, kind, extent);
        let visibility = if self.is_in_class() { self.visibility } else { Visibility::Public };
        let fact = &mut self.facts[id];
        (fact.namespaces, fact.visible_from, fact.visibility) = (spaces, token.start, visibility);
        id
    }

    /// What a name that stands alone can be.
    fn plain(&self) -> Namespaces {
        space::ORDINARY | space::MACROS | if self.is_cpp { space::TAGS } else { Namespaces::empty() }
    }

    /// A name in the scopes around it, or among the members of `base`.
    fn reference(
        &mut self,
        base: Option<ExpressionId>,
        token: impl Into<Span>,
        spaces: Namespaces,
    ) -> ExpressionId {
        let token = token.into();
        if let Some(tokens) = self.glued.remove(&token.start) {
            return self.fragment(&tokens);
        }
        if token.is_empty() || self.facts.is_broken(token) {
            return self.facts.expression(token, Shape::Opaque(Cause::SyntaxError));
        }
        self.is_lowered[token.start as usize] = true;
        let reference = match base {
            _ if self.facts.text(token).contains('#') => {
                return self.facts.expression(token, Shape::Opaque(Cause::Macro));
            }
            _ if is_keyword(self.facts.text(token), self.is_cpp) => {
                return self.compound(token, built_in_form(self.facts.text(token)), &[]);
            }
            Some(base) => self.facts.member(base, token),
            None => self.facts.name(token),
        };
        if base.is_none() {
            self.note_use_of_using(token, reference);
        }
        if let Some(occurrence) = self.facts.occurrence_of(reference) {
            occurrence.namespaces = spaces;
            if occurrence.name.contains(char::is_whitespace) {
                occurrence.name = types::operator_name(&occurrence.name);
            }
        }
        reference
    }

    fn unknown(&mut self, token: Span, cause: Cause) -> OccurrenceId {
        self.is_lowered[token.start as usize] = true;
        self.facts.occurrence(token, Meaning::Opaque(cause), Role::Reference)
    }

    fn may_declare(&mut self, token: OccurrenceId) {
        let OccurrenceFact { name, span, .. } = self.facts[token].clone();
        let id = self.facts.declare_implied(&name, Kind::Variable, span);
        let fact = &mut self.facts[id];
        (fact.occurrence, fact.namespaces, fact.modifiers) =
            (Some(token), Namespaces::empty(), flag::PROVISIONAL);
    }

    fn may_declare_arguments(&mut self, invocation: ExpressionId) {
        let Shape::Call { arguments, .. } = self.facts[invocation].shape.clone() else { return };
        for argument in arguments {
            if let Shape::Reference(name) = self.facts[argument.value].shape
                && self.facts[name].meaning == Meaning::Lexical
            {
                self.may_declare(name);
            }
        }
    }

    fn call(
        &mut self,
        span: impl Into<Span>,
        callee: ExpressionId,
        values: Vec<ExpressionId>,
    ) -> ExpressionId {
        let arguments = values.into_iter().map(|value| Argument { value, label: None, is_spread: false });
        self.facts.expression(span, Shape::Call { callee, arguments: arguments.collect() })
    }

    fn instantiation(
        &mut self,
        span: impl Into<Span>,
        generic: ExpressionId,
        arguments: Vec<ExpressionId>,
    ) -> ExpressionId {
        let parent =
            self.facts.expression(span, Shape::Instantiation { generic, arguments: arguments.into() });
        self.facts[generic].context = Context::Slot { parent, index: 0 };
        parent
    }

    fn compound(&mut self, span: impl Into<Span>, form: Form, of: &[ExpressionId]) -> ExpressionId {
        self.facts.expression(span, Shape::Compound(form, of.into()))
    }
}

/// Finds the innermost region around each of some offsets, which must come in order.
struct Places<'a> {
    later: &'a [Region],
    open: Vec<Region>,
    around: (ScopeId, Option<DeclarationId>),
}

impl<'a> Places<'a> {
    fn new(regions: &'a [Region], around: (ScopeId, Option<DeclarationId>)) -> Self {
        Self { later: regions, open: Vec::new(), around }
    }

    fn at(&mut self, offset: u32) -> (ScopeId, Option<DeclarationId>) {
        let (begun, later) = self.later.split_at(self.later.partition_point(|it| it.0.start <= offset));
        self.open.extend(begun);
        self.later = later;
        while self.open.pop_if(|it| it.0.end <= offset).is_some() {}
        self.open.last().map_or(self.around, |it| (it.1, it.2))
    }
}
