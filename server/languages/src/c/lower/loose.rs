//! Tokens that the grammar was not shown. They are read as types, and as names with the members, calls
//! and subscripts after them. A word that they seem to declare is unknown wherever they use it.

use std::ops::Range;

use purlin_graph::Cause;
use purlin_graph::facts::*;
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::expressions::{number_type, quoted_type};
use crate::c::reading::brackets::Brackets;
use crate::c::reading::tokens::{Class, Token, span_of};
use crate::c::types::built_in_form;
use crate::c::vocabulary::{form, looks_like_macro, operator, space};

/// Words in deeper brackets than this are unknown.
const MAX_DEPTH: usize = 64;

struct Loose<'l, 'a, 't> {
    lowerer: &'l mut Lowerer<'t>,
    at: Brackets<'a, 't>,
    declared: FxHashSet<&'t str>,
    cause: Cause,
    depth: usize,
}

impl<'t> Lowerer<'t> {
    fn with_loose<T>(
        &mut self,
        tokens: &[Token<'t>],
        cause: Cause,
        lower: impl FnOnce(&mut Loose<'_, '_, 't>) -> T,
    ) -> T {
        let at = Brackets::new(tokens);
        let declared = (1..tokens.len()).filter(|it| is_declarator(&at, *it)).map(|it| at.text(it)).collect();
        let lowered = lower(&mut Loose { lowerer: self, at, declared, cause, depth: 0 });
        self.unparsed(tokens, cause);
        lowered
    }

    /// Makes all the words unknown that have not been lowered.
    pub(super) fn unparsed(&mut self, tokens: &[Token<'t>], cause: Cause) {
        let mut at = None;
        for (index, word) in tokens.iter().enumerate() {
            if self.is_pending(word) {
                let token = self.unknown(word.span(), cause);
                if is_declarator(at.get_or_insert_with(|| Brackets::new(tokens)), index) {
                    self.may_declare(token);
                }
            }
        }
    }

    /// The type or the expression that the tokens are, or else an opaque one.
    pub(super) fn loose(&mut self, tokens: &[Token<'t>], cause: Cause) -> ExpressionId {
        self.with_loose(tokens, cause, |it| it.whole(0..tokens.len()))
    }

    /// The items of a list in brackets.
    pub(super) fn loose_arguments(&mut self, tokens: &[Token<'t>], cause: Cause) -> Vec<ExpressionId> {
        self.with_loose(tokens, cause, |it| {
            it.declared.clear();
            it.list(it.at.inside(0))
        })
    }

    /// An attribute's own name is no symbol's, but its arguments may be.
    pub(super) fn decoration(&mut self, tokens: &[Token<'t>]) {
        self.with_loose(tokens, Cause::Macro, |it| it.decoration(0..tokens.len()));
    }
}

fn is_attribute(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute" | "__declspec" | "[")
}

/// Whether the word at `index` follows a type.
fn is_declarator(at: &Brackets<'_, '_>, index: usize) -> bool {
    let stars = (0..index).rev().take(8).take_while(|it| matches!(at.text(*it), "*" | "&" | "const")).count();
    let Some(before) = index.checked_sub(stars + 1) else { return false };
    let starts_item =
        matches!(at.before(before), "" | ";" | "{" | "}" | "struct" | "const" | "static" | "::");
    let follows_type = at.is(before, Token::is_type_keyword)
        || (at.text(before) == "using" && at.text(index + 1) == "=")
        || (at.is(before, Token::is_tag_keyword) && matches!(at.text(index + 1), "{" | ":"))
        || (stars == 0 && at.is(before, |it| it.is_word() && !looks_like_macro(it.text)))
        || (stars > 0 && at.is(before, Token::is_word) && starts_item && !at.text(index + 1).is_empty());
    follows_type
        && at.is(index, |it| it.is_word() && !looks_like_macro(it.text))
        && at.text(index + 1) != "::"
}

impl<'t> Loose<'_, '_, 't> {
    fn span(&self, range: Range<usize>) -> Span {
        span_of(self.at.tokens.get(range).unwrap_or_default())
    }

    fn decoration(&mut self, range: Range<usize>) {
        let names_depth = match self.at.text(range.start) {
            "[" => 0,
            "__declspec" => 1,
            "__attribute__" | "__attribute" => 2,
            _ => {
                self.whole(range);
                return;
            }
        };
        let (mut index, mut depth) = (range.start, 0);
        while index < range.end {
            match self.at.text(index) {
                "(" if depth == names_depth => {
                    self.list(self.at.inside(index));
                    index = self.at.after(index) - 1;
                }
                "(" => depth += 1,
                _ => self.lowerer.is_lowered[self.at.tokens[index].start as usize] = true,
            }
            index += 1;
        }
    }

    fn list(&mut self, range: Range<usize>) -> Vec<ExpressionId> {
        self.at.split(range, self.lowerer.is_cpp).into_iter().map(|it| self.whole(it)).collect()
    }

    fn whole(&mut self, range: Range<usize>) -> ExpressionId {
        let mut only = None;
        self.depth += 1;
        if self.depth <= MAX_DEPTH && self.is_type(range.clone()) {
            only = self.written_type(range.clone());
        } else if self.depth <= MAX_DEPTH {
            let mut index = range.start;
            while index < range.end {
                let (operand, next) = self.operand(index, range.end, index == range.start);
                only = operand.filter(|_| index == range.start && next >= range.end);
                index = next;
            }
        }
        self.depth -= 1;
        only.unwrap_or_else(|| self.lowerer.facts.expression(self.span(range), Shape::Opaque(self.cause)))
    }

    /// Whether the tokens are words and stars, and more than a name.
    fn is_type(&self, range: Range<usize>) -> bool {
        let (mut index, mut words, mut has_evidence, mut has_star) = (range.start, 0, false, false);
        while index < range.end {
            let token = self.at.tokens[index];
            match token.text {
                "*" | "&" | "&&" if index > range.start => (has_star, has_evidence) = (true, true),
                "::" => words -= i32::from(words > 0),
                word if is_attribute(word) && word != "[" => {
                    (index, has_evidence) = (self.at.after(index + 1) - 1, true)
                }
                _ if token.is_type_keyword() || token.is_specifier() || token.is_tag_keyword() => {
                    has_evidence = true
                }
                _ if token.is_word() && !has_star && !self.declared.contains(token.text) => {
                    words += 1;
                    index = self.at.after_angle(index + 1).map_or(index, |after| after - 1);
                }
                _ => return false,
            }
            index += 1;
        }
        has_evidence || words > 1
    }

    fn written_type(&mut self, range: Range<usize>) -> Option<ExpressionId> {
        let span = self.span(range.clone());
        let tokens = &self.at.tokens[range.clone()];
        let keywords: Vec<_> =
            self.at.outermost(range.clone()).filter(|it| self.at.is(*it, Token::is_type_keyword)).collect();
        let mut names = Vec::new();
        let mut index = range.start;
        let (mut stars, mut is_const) = (Vec::new(), false);
        while index < range.end {
            let word = self.at.text(index);
            if is_attribute(word) {
                self.decoration(index..self.at.after(index + 1).min(range.end));
                index = self.at.after(index + 1);
            } else if word == "::" || self.at.is(index, Token::is_word) {
                let is_tag = self.at.is(index.wrapping_sub(1), Token::is_tag_keyword);
                let (name, next) =
                    self.name(None, index, if is_tag { space::TAGS } else { self.lowerer.plain() });
                names.push((name, looks_like_macro(word)));
                index = next;
            } else {
                is_const |= word == "const" && stars.is_empty();
                stars.extend(match word {
                    "*" => Some(Form::Pointer),
                    "&" => Some(form::REFERENCE),
                    "&&" => Some(form::RVALUE),
                    _ => None,
                });
                index += 1;
            }
        }
        let named = names.iter().find(|it| !it.1).or(names.last()).map(|it| it.0);
        let specified = match named {
            _ if !keywords.is_empty()
                && (names.iter().all(|it| it.1) || !tokens.iter().any(|it| it.text == "<")) =>
            {
                let words: Vec<_> = keywords.iter().map(|it| self.at.text(*it)).collect();
                self.lowerer.compound(span, built_in_form(&words.join(" ")), &[])
            }
            named => named?,
        };
        let layers = is_const.then_some(form::CONST).into_iter().chain(stars);
        Some(layers.fold(specified, |inner, form| self.lowerer.compound(span, form, &[inner])))
    }

    /// A name with its qualifiers and template arguments, and the index after it.
    fn name(
        &mut self,
        mut base: Option<ExpressionId>,
        start: usize,
        spaces: Namespaces,
    ) -> (ExpressionId, usize) {
        let mut index = start;
        if self.at.text(index) == "::" {
            base = Some(self.lowerer.facts.operation(self.span(index..index + 1), operator::GLOBAL, &[]));
            index += 1;
        }
        loop {
            index += usize::from(self.at.text(index) == "template");
            let Some(&token) = self.at.tokens.get(index).filter(|it| it.is_word()) else {
                let span = self.span(start..index);
                return (
                    self.lowerer.facts.expression(span, Shape::Opaque(self.cause)),
                    index.max(start + 1),
                );
            };
            let arguments = self.at.after_angle(index + 1).filter(|_| self.lowerer.is_cpp);
            let after = arguments.unwrap_or(index + 1);
            let goes_on = self.at.text(after) == "::" && self.at.text(after + 1) != "*";
            let own = if goes_on {
                space::SCOPES | space::MACROS
            } else if index == start {
                spaces
            } else {
                spaces - space::OF_OBJECT
            };
            let mut name = match self.declared.contains(token.text) && base.is_none() {
                true => self.lowerer.facts.expression(token.span(), Shape::Opaque(self.cause)),
                false => self.lowerer.reference(base, token.span(), own),
            };
            if arguments.is_some() {
                let arguments = self.list(index + 2..after - 1);
                name = self.lowerer.instantiation(self.span(start..after), name, arguments);
            }
            if !goes_on {
                return (name, after);
            }
            (base, index) = (Some(name), after + 1);
        }
    }

    /// What starts at `start`, if that is an operand, and the index after it.
    fn operand(&mut self, start: usize, end: usize, leads: bool) -> (Option<ExpressionId>, usize) {
        let (token, after) = (self.at.tokens[start], self.at.after(start));
        let (first, next) = match token.text {
            "*" | "&" if leads && start + 1 < end => {
                let (operand, next) = self.operand(start + 1, end, false);
                let operator = if token.text == "*" { Operator::Dereference } else { Operator::AddressOf };
                return (
                    operand.map(|it| self.lowerer.facts.operation(self.span(start..next), operator, &[it])),
                    next,
                );
            }
            "(" if after < end && self.is_type(self.at.inside(start)) && self.depth < MAX_DEPTH => {
                let annotation = self.whole(self.at.inside(start));
                self.depth += 1;
                let (value, next) = self.operand(after, end, true);
                self.depth -= 1;
                let cast = Shape::Cast { value: value.unwrap_or(annotation), annotation };
                return (Some(self.lowerer.facts.expression(self.span(start..next), cast)), next);
            }
            "(" => (self.whole(self.at.inside(start)), after),
            "[" | "{" => {
                self.whole(self.at.inside(start));
                return (None, after);
            }
            // A designator, or a member of something that was not understood.
            "." | "->" => (self.lowerer.facts.expression(token.span(), Shape::Opaque(self.cause)), start),
            "offsetof" | "__builtin_offsetof" if self.at.opens(after, "(") => return self.offset_of(start),
            "this" if token.class == Class::Keyword => (self.lowerer.this(token.span()), after),
            "true" | "false" | "nullptr" if token.class == Class::Keyword => (
                self.lowerer
                    .facts
                    .literal(token.span(), if token.text == "nullptr" { "nullptr" } else { "bool" }),
                after,
            ),
            word if is_attribute(word) => {
                self.decoration(start..self.at.after(after).min(end));
                return (None, self.at.after(after));
            }
            _ if token.class == Class::Number => {
                (self.lowerer.facts.literal(token.span(), number_type(token.text)), after)
            }
            quoted if token.class == Class::Quoted => {
                (self.lowerer.facts.literal(token.span(), &quoted_type(quoted)), after)
            }
            word if token.is_word() || word == "::" => {
                let is_tag = self.at.is(start.wrapping_sub(1), Token::is_tag_keyword);
                let spaces =
                    if self.at.before(start) == "goto" { space::LABELS } else { self.lowerer.plain() };
                self.name(None, start, if is_tag { space::TAGS } else { spaces })
            }
            _ => return (None, after),
        };
        let (whole, next) = self.suffixes(first, start, next, end);
        (Some(whole), next.max(start + 1))
    }

    fn suffixes(
        &mut self,
        mut operand: ExpressionId,
        start: usize,
        mut index: usize,
        end: usize,
    ) -> (ExpressionId, usize) {
        while index < end {
            let (after, span) = (self.at.after(index), self.span(start..self.at.after(index)));
            (operand, index) = match self.at.text(index) {
                mark @ ("." | "->") if self.at.is(index + 1, Token::is_word) => {
                    if mark == "->" {
                        operand = self.lowerer.facts.operation(span, operator::ARROW, &[operand]);
                    }
                    self.name(Some(operand), index + 1, space::ORDINARY | space::OF_OBJECT)
                }
                "(" => {
                    let arguments = self.list(self.at.inside(index));
                    match matches!(self.at.text(start), "typeof" | "__typeof__" | "__typeof" | "_Atomic") {
                        true => (self.lowerer.facts.operation(span, operator::TYPE_OF, &arguments), after),
                        false => (self.lowerer.call(span, operand, arguments), after),
                    }
                }
                "[" => {
                    self.whole(self.at.inside(index));
                    (self.lowerer.facts.operation(span, Operator::Index, &[operand]), after)
                }
                _ => break,
            };
        }
        (operand, index)
    }

    /// In `offsetof(struct s, a.b)`, the second argument is a path from the first.
    fn offset_of(&mut self, start: usize) -> (Option<ExpressionId>, usize) {
        let after = self.at.after(start + 1);
        self.lowerer.is_lowered[self.at.tokens[start].start as usize] = true;
        if let [class, path] = &self.at.split(self.at.inside(start + 1), self.lowerer.is_cpp)[..] {
            let annotation = self.whole(class.clone());
            let object = self
                .lowerer
                .facts
                .expression(self.span(class.clone()), Shape::Cast { value: annotation, annotation });
            let (first, next) = self.name(Some(object), path.start, space::ORDINARY | space::OF_OBJECT);
            self.suffixes(first, path.start, next, path.end);
        }
        (Some(self.lowerer.facts.literal(self.span(start..after), "unsigned long")), after)
    }
}
