//! Directives. A macro's body is parsed again as statements, or as fields; so is a macro's argument
//! that is no expression. What does not parse is left to [`super::loose`].

use purlin_graph::facts::*;
use purlin_graph::{Cause, Depth};
use tree_sitter::{Node, Point};

use super::Lowerer;
use super::declarators::Declarator;
use crate::c::reading::brackets::Brackets;
use crate::c::reading::directives::{Definition, Directive};
use crate::c::reading::tokens::{Class, Token, span_of};
use crate::c::reading::{Level, Respelling};
use crate::c::vocabulary::{flag, space};
use crate::syntax::{Syntax, parse_with};

/// Each level parses all that it holds again.
const MAX_REPARSING: usize = 8;
/// Longer bodies are generated tables. This also keeps their trees within the limit on depth.
const MAX_REPARSED_TOKENS: usize = 3000;

impl<'t> Lowerer<'t> {
    pub(super) fn preprocessor(&mut self, directives: &[Directive<'t>]) {
        let is_guarded = matches!(directives, [first, second, ..] if first.word() == "ifndef" && second.word() == "define");
        let mut conditions = -i32::from(is_guarded);
        for directive in directives {
            let operands = directive.tokens.get(1..).unwrap_or_default();
            match (directive.word(), operands) {
                ("define", _) => {
                    directive.definition().into_iter().for_each(|it| self.definition(&it, directive.span))
                }
                ("endif", _) => conditions -= 1,
                // A header that only some builds include is not missing.
                ("include" | "import", [header]) if header.class == Class::Quoted && conditions <= 0 => {
                    self.facts.expression(header.span(), Shape::Import(header.text.into()));
                }
                ("pragma", [first, rest @ ..]) if matches!(first.text, "omp" | "acc" | "weak") => {
                    self.unparsed(rest, Cause::Macro)
                }
                (
                    word
                    @ ("if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "undef" | "include"),
                    _,
                ) => {
                    conditions += i32::from(word.starts_with("if"));
                    let tested = operands.iter().take_while(|it| !it.text.starts_with("__has_"));
                    for name in tested.filter(|it| it.is_word() && it.text != "defined") {
                        self.reference(None, name.span(), space::MACROS);
                    }
                }
                _ => {}
            }
        }
    }

    fn definition(&mut self, definition: &Definition<'_, 't>, line: Span) {
        let extent =
            Span { start: line.start, end: span_of(definition.body).end.max(definition.name.span().end) };
        let id = self.declare(definition.name.span(), Kind::Macro, extent, space::MACROS);
        self.facts[id].modifiers.set(flag::FUNCTION_LIKE, definition.parameters.is_some());
        self.inside(id, |this| {
            let scope = this.facts.open(ScopeKind::Local);
            for name in definition.parameters.iter().flatten() {
                let parameter = match name.text {
                    "..." => this.facts.declare_implied("__VA_ARGS__", Kind::Parameter, name.span()),
                    _ => this.declare(name.span(), Kind::Parameter, name.span(), Namespaces::empty()),
                };
                this.facts[parameter].namespaces =
                    space::ORDINARY | space::TAGS | space::SCOPES | space::LABELS;
                this.facts[id].parameters.push(parameter);
            }
            if let Some(&last) = this.facts[id].parameters.last().filter(|_| definition.is_variadic) {
                this.facts[last].modifiers |= Modifiers::VARIADIC;
            }
            let body = pasted(this.facts.source(), definition.body);
            this.facts[id].value = this.macro_body(&body);
            // A parameter is put in wherever it is spelled, whatever the syntax makes of it there.
            this.facts.scope = scope;
            let is_plain = |index: usize| {
                let around = [index.wrapping_sub(1), index + 1]
                    .map(|it| definition.body.get(it).map_or("", |it| it.text));
                !matches!(around, ["." | "->" | "::" | "#" | "##", _] | [_, "##"])
            };
            for (index, word) in definition.body.iter().enumerate() {
                if definition.parameter(word.text).is_some() && !is_plain(index) {
                    this.reference(None, word.span(), space::ORDINARY);
                }
            }
        });
        self.regions.clear();
    }

    fn macro_body(&mut self, body: &[Token<'t>]) -> Option<ExpressionId> {
        let is_type = |it: &Token<'_>| it.class != Class::Mark || matches!(it.text, "*" | "::");
        let is_decoration = matches!(body.first()?.text, "__attribute__" | "__declspec" | "[");
        let is_plain = body.len() <= 4 && !body.iter().any(|it| it.text == ";");
        let is_idle =
            self.depth == Depth::Outline && !body.iter().any(|it| matches!(it.text, "*" | "->" | ";" | "?"));
        if is_decoration || is_plain || is_idle || (body.iter().all(is_type) && !self.declares_field(body)) {
            return Some(self.loose(body, Cause::Macro));
        }
        let parsed = self.reparse(body, |this, block| {
            let statements = block.parts();
            if let [only] = statements[..]
                && only.kind().ends_with("_specifier")
                && only.field("name").is_none()
            {
                return Some(this.written_type(only));
            }
            let is_field = |it: &Node<'_>| {
                let is_bare = |it: Node<'_>| {
                    matches!(Declarator::new(Some(it)), Declarator { function: None, value: None, .. })
                };
                let is_variable =
                    it.kind() == "declaration" && it.fields("declarator").into_iter().all(is_bare);
                (is_variable && !this.has_word(*it, "static") && !this.has_word(*it, "extern"))
                    || it.named_child_count() == 0
                    || lone_name(it).is_some()
            };
            let are_fields =
                statements.iter().all(is_field) && statements.iter().any(|it| it.kind() == "declaration");
            let scope = this.open(if are_fields { ScopeKind::Members } else { ScopeKind::Local }, block);
            if !are_fields {
                return this.block_value(block);
            }
            for statement in &statements {
                match lone_name(statement).map(|it| this.expression(it)) {
                    Some(further_fields) => this.facts[scope].globs.push(further_fields),
                    None => this.item(*statement, &[]),
                }
            }
            None
        });
        parsed.unwrap_or_else(|| Some(self.loose(body, Cause::Macro)))
    }

    /// `struct node *next`, without its semicolon.
    fn declares_field(&self, body: &[Token<'_>]) -> bool {
        matches!(body, [.., before, name] if name.is_word() && (before.text == "*" || before.is_type_keyword()))
    }

    /// What the grammar took for one word.
    pub(super) fn fragment(&mut self, tokens: &[Token<'t>]) -> ExpressionId {
        let at = Brackets::new(tokens);
        let has_statements = at
            .outermost(0..tokens.len())
            .any(|it| matches!(at.text(it), ";" | "return" | "throw" | "goto" | "if"));
        let is_block = at.text(0) == "{" && tokens.iter().any(|it| it.text == ";");
        let declares =
            self.is_in_block() && tokens.len() > 1 && tokens.last().is_some_and(Token::is_word) && {
                let before = &tokens[tokens.len() - 2];
                before.is_word() || before.is_type_keyword() || matches!(before.text, "*" | "&" | "&&" | ">")
            };
        if (has_statements || is_block || declares)
            && self.reparse(tokens, |this, block| this.items(block)).is_some()
        {
            return self.facts.expression(span_of(tokens), Shape::Opaque(Cause::Macro));
        }
        self.loose(tokens, Cause::Macro)
    }

    /// Parses tokens as the inside of a block, which `lower` is given with the file's offsets.
    fn reparse<T>(
        &mut self,
        tokens: &[Token<'t>],
        lower: impl FnOnce(&mut Self, Node<'_>) -> T,
    ) -> Option<T> {
        let span = span_of(tokens);
        (self.reparsing < MAX_REPARSING && tokens.len() <= MAX_REPARSED_TOKENS).then_some(())?;
        let mut respelling = Respelling::new(self.facts.source(), span, tokens, self.is_cpp, Depth::Whole);
        respelling.run(Level::Body).ok()?;
        let text = [b"{", &respelling.bytes[..], b"\n;}"].concat();
        let tree = parse_with(&mut self.parser, &text, None).ok()?;
        let root = tree.root_node_with_offset((span.start as usize).checked_sub(1)?, Point::default());
        let block = root.named_child(0).filter(|_| !root.has_error() && root.named_child_count() == 1)?;
        self.reparsing += 1;
        let lowered = self.with_asides(tokens, &respelling.asides, &[], |this| lower(this, block));
        self.reparsing -= 1;
        Some(lowered)
    }
}

fn lone_name<'n>(statement: &Node<'n>) -> Option<Node<'n>> {
    statement
        .named_child(0)
        .filter(|it| it.kind() == "identifier" && statement.kind() == "expression_statement")
}

/// The body with each `a##b` and `#a` as one word.
fn pasted<'t>(text: &'t str, body: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut tokens: Vec<Token<'t>> = Vec::new();
    for (index, &token) in body.iter().enumerate() {
        let before = body.get(index.wrapping_sub(1)).map_or("", |it| it.text);
        let joins = matches!(before, "#" | "##") || (token.text == "##" && before != ",");
        match tokens.last_mut().filter(|_| joins) {
            Some(last) => {
                (last.text, last.class) = (&text[last.start as usize..token.span().end as usize], Class::Word)
            }
            None => tokens.push(token),
        }
    }
    tokens
}
