//! The types that are written in docblocks, in the notation that phpDocumentor, PHPStan and Psalm share.

use purlin_graph::facts::*;

use super::Lowerer;
use crate::php::vocabulary::*;

/// Brackets in a comment do not count towards the limit on a syntax tree's depth.
const MAX_DEPTH: usize = 32;

/// Unlike PHP's keywords, these are classes when they have capitals.
const SCALAR_WORDS: [&str; 8] =
    ["integer", "boolean", "double", "real", "resource", "scalar", "numeric", "number"];

/// A place in a comment.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    /// The file up to the end of what may be read.
    text: &'t str,
    pub at: usize,
    depth: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(source: &'t str, span: Span) -> Self {
        Self { text: &source[..span.end as usize], at: span.start as usize, depth: 0 }
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Inside brackets, it goes on to the next line.
    pub fn skip_blanks(&mut self) {
        let blanks: &[char] = if self.depth > 0 { &[' ', '\t', '\r', '\n'] } else { &[' ', '\t'] };
        loop {
            let rest = self.rest().trim_start_matches(blanks);
            let is_margin =
                self.rest()[..self.rest().len() - rest.len()].contains('\n') && rest.starts_with('*');
            self.at = self.text.len() - rest.len() + usize::from(is_margin);
            if !is_margin {
                return;
            }
        }
    }

    /// Passes `mark` if it stands right here.
    pub fn touches(&mut self, mark: &str) -> bool {
        let is_here = self.rest().starts_with(mark);
        self.at += if is_here { mark.len() } else { 0 };
        is_here
    }

    /// Passes `mark` if only blanks stand before it.
    pub fn takes(&mut self, mark: &str) -> bool {
        let mut ahead = *self;
        ahead.skip_blanks();
        let is_next = ahead.touches(mark);
        *self = if is_next { ahead } else { *self };
        is_next
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> Option<Span> {
        let start = self.at;
        self.at = self.text.len() - self.rest().trim_start_matches(test).len();
        (self.at > start).then(|| (start..self.at).into())
    }

    pub fn word(&mut self) -> Option<Span> {
        self.take_while(is_name_character)
    }

    /// A name with its namespace.
    pub fn name(&mut self) -> Option<Span> {
        self.skip_blanks();
        let name = self.take_while(|it| is_name_character(it) || it == '\\')?;
        is_identifier(split_name(&self.text[name.range()]).1).then_some(name)
    }

    /// The name in `$name`, `&$name` or `...$name`.
    pub fn variable(&mut self) -> Option<Span> {
        let mut ahead = *self;
        let _ = (ahead.takes("&"), ahead.takes("..."));
        let name = ahead.takes("$").then(|| ahead.word()).flatten()?;
        *self = ahead;
        Some(name)
    }

    fn since(&self, start: usize) -> Span {
        (start..self.at).into()
    }
}

impl<'t> Lowerer<'t> {
    /// Reads as much of a type as is well formed.
    pub(super) fn doc_type(&mut self, cursor: &mut Cursor<'t>) -> Option<ExpressionId> {
        self.doc_compound(cursor, Form::Union)
    }

    fn doc_compound(&mut self, cursor: &mut Cursor<'t>, form: Form) -> Option<ExpressionId> {
        cursor.skip_blanks();
        let (start, mut parts) = (cursor.at, Vec::new());
        loop {
            let (part, mark) = match form {
                Form::Union => (self.doc_compound(cursor, Form::Intersection), "|"),
                _ => (self.doc_element(cursor), "&"),
            };
            parts.extend(part);
            // In `Foo &$name`, the mark belongs to the parameter.
            let is_reference = form == Form::Intersection && { *cursor }.variable().is_some();
            if part.is_none() || is_reference || !cursor.takes(mark) {
                break;
            }
        }
        match parts[..] {
            [] | [_] => parts.pop(),
            _ => Some(self.facts.expression(cursor.since(start), Shape::Compound(form, parts.into()))),
        }
    }

    fn doc_element(&mut self, cursor: &mut Cursor<'t>) -> Option<ExpressionId> {
        cursor.takes("?");
        cursor.skip_blanks();
        let start = cursor.at;
        let mut element = self.doc_atom(cursor)?;
        for _ in 0..MAX_DEPTH {
            if !cursor.touches("[]") {
                break;
            }
            let key = self.scalar_type(cursor.since(start));
            element = self.array_type(cursor.since(start), Some(key), Some(element));
        }
        Some(element)
    }

    /// Reads the items up to `close`, for a cursor that has passed the opening bracket.
    fn doc_list<T>(
        &mut self,
        cursor: &mut Cursor<'t>,
        close: &str,
        mut item: impl FnMut(&mut Self, &mut Cursor<'t>) -> Option<T>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        cursor.depth += 1;
        while cursor.depth < MAX_DEPTH {
            items.extend(item(self, cursor));
            if !cursor.takes(",") {
                break;
            }
        }
        cursor.takes(close);
        cursor.depth -= 1;
        items
    }

    fn doc_atom(&mut self, cursor: &mut Cursor<'t>) -> Option<ExpressionId> {
        let start = cursor.at;
        if cursor.touches("(") {
            return self.doc_list(cursor, ")", Self::doc_conditional).pop();
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|it| cursor.touches(it)) {
            cursor.take_while(|it| !quote.contains(it) && it != '\n');
            cursor.touches(quote);
            return Some(self.scalar_type(cursor.since(start)));
        }
        if cursor.rest().strip_prefix("$this").is_some_and(|it| !it.starts_with(is_name_character)) {
            cursor.touches("$this");
            return Some(self.late_class(cursor.since(start)));
        }
        if cursor.rest().trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit()) {
            cursor.take_while(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
            return Some(self.scalar_type(cursor.since(start)));
        }
        cursor.name()?;
        if cursor.rest().strip_prefix('-').is_some_and(|it| it.starts_with(char::is_alphabetic)) {
            cursor.take_while(|it| it.is_alphabetic() || it == '-');
        }
        self.doc_named(cursor, cursor.since(start))
    }

    /// A type, or both outcomes of `subject is Type ? Yes : No`.
    fn doc_conditional(&mut self, cursor: &mut Cursor<'t>) -> Option<ExpressionId> {
        let (start, mut ahead) = (cursor.at, *cursor);
        let subject = match ahead.variable().filter(|_| { ahead }.takes("is ")) {
            Some(parameter) => {
                *cursor = ahead;
                Some(self.documented_name(None, parameter, VARIABLES))
            }
            None => self.doc_type(cursor),
        };
        if !cursor.takes("is ") {
            return subject;
        }
        cursor.takes("not ");
        self.doc_type(cursor);
        cursor.depth += 1;
        let outcome = |mark| {
            (cursor.depth < MAX_DEPTH && cursor.takes(mark)).then(|| self.doc_conditional(cursor)).flatten()
        };
        let outcomes = ["?", ":"].into_iter().filter_map(outcome).collect();
        cursor.depth -= 1;
        Some(self.facts.expression(cursor.since(start), Shape::Compound(Form::Union, outcomes)))
    }

    fn doc_named(&mut self, cursor: &mut Cursor<'t>, name: Span) -> Option<ExpressionId> {
        let (start, word) = (name.start as usize, self.facts.text(name));
        let is_class = !word.contains('-') && !SCALAR_WORDS.contains(&word) && word != "list";
        let head = self.built_in_type(name).or_else(|| is_class.then(|| self.documented_class(name)));
        if cursor.touches("::") {
            let constant = cursor.word().filter(|_| !cursor.rest().starts_with('*'));
            cursor.take_while(|it| it == '*' || is_name_character(it));
            let value = match constant {
                Some(constant) if self.facts.text(constant) == "class" => head?,
                Some(constant) => self.documented_name(Some(head?), constant, CONSTANTS),
                None => self.facts.literal(name, MIXED),
            };
            return Some(self.facts.operation(cursor.since(start), WRITTEN, &[value]));
        }
        let last_word = word.rsplit(['-', '\\']).next().unwrap_or(word);
        if lists("callable Closure", last_word) && cursor.touches("(") {
            return Some(self.doc_signature(cursor, start));
        }
        if lists("array list object", last_word) && cursor.touches("{") {
            let shape = self.doc_shape(cursor, start);
            return Some(if last_word == "object" { self.facts.literal(name, MIXED) } else { shape });
        }
        let argument = |this: &mut Self, cursor: &mut Cursor<'t>| {
            let _ = cursor.takes("covariant ") || cursor.takes("contravariant ");
            if cursor.takes("*") { Some(this.facts.literal(name, MIXED)) } else { this.doc_type(cursor) }
        };
        let arguments = if cursor.touches("<") { self.doc_list(cursor, ">", argument) } else { Vec::new() };
        let at = cursor.since(start);
        Some(match (word, head, &arguments[..]) {
            ("class-string" | "interface-string", _, [class]) => self.facts.operation(at, WRITTEN, &[*class]),
            ("class-string" | "interface-string" | "value-of" | "key-of" | "callable-object", ..) => {
                self.facts.literal(at, MIXED)
            }
            (_, _, [key @ .., value])
                if lists("array list iterable", last_word) && !self.is_class_name(head) =>
            {
                self.array_type(at, key.first().copied(), Some(*value))
            }
            (_, Some(generic), [_, ..]) if self.is_class_name(head) => {
                self.facts.expression(at, Shape::Instantiation { generic, arguments: arguments.into() })
            }
            (_, Some(head), _) => head,
            _ if matches!(last_word, "array" | "list") => self.array_type(at, None, None),
            _ if matches!(last_word, "mixed" | "callable") => self.facts.literal(at, MIXED),
            _ => self.scalar_type(at),
        })
    }

    fn is_class_name(&self, head: Option<ExpressionId>) -> bool {
        head.is_some_and(|it| matches!(self.facts[it].shape, Shape::Reference(_)))
    }

    fn doc_shape(&mut self, cursor: &mut Cursor<'t>, start: usize) -> ExpressionId {
        let mut position = 0..;
        let entry = |this: &mut Self, cursor: &mut Cursor<'t>| {
            let mut ahead = *cursor;
            ahead.skip_blanks();
            let key = ahead.take_while(|it| is_name_character(it) || "'\"-.".contains(it));
            ahead.takes("?");
            let key = match key.filter(|_| ahead.takes(":") && !ahead.touches(":")) {
                Some(key) => {
                    *cursor = ahead;
                    this.facts.text(key).trim_matches(['\'', '"']).into()
                }
                None => Name::new(position.next()?.to_string()),
            };
            cursor.takes("...");
            let value = this.doc_type(cursor)?;
            let key = this.facts.expression(cursor.since(start), Shape::Constant(key));
            Some([key, this.facts.operation(cursor.since(start), INSTANCE, &[value])])
        };
        let entries = self.doc_list(cursor, "}", entry).concat();
        let array = self.facts.operation(cursor.since(start), KEYED, &entries);
        self.facts.operation(cursor.since(start), WRITTEN, &[array])
    }

    fn doc_signature(&mut self, cursor: &mut Cursor<'t>, start: usize) -> ExpressionId {
        let signature = self.facts.declare_implied("", Kind::Signature, cursor.since(start));
        self.facts[signature].namespaces = NOTHING;
        self.inside(signature, |this| {
            this.doc_parameters(signature, cursor);
            this.facts[signature].annotation = cursor.takes(":").then(|| this.doc_element(cursor)).flatten();
        });
        self.facts.expression(cursor.since(start), Shape::Declared(signature))
    }

    /// The parameters of a callable type or a `@method`, for a cursor that has passed the `(`.
    pub(super) fn doc_parameters(&mut self, function: DeclarationId, cursor: &mut Cursor<'t>) {
        self.facts.open(ScopeKind::Local);
        let parameter = |this: &mut Self, cursor: &mut Cursor<'t>| {
            let start = cursor.at;
            let mut written = this.doc_type(cursor);
            let is_variadic = cursor.takes("...");
            let parameter = match cursor.variable() {
                Some(name) => this.declare(name, Kind::Parameter, VARIABLES, cursor.since(start)),
                None => {
                    written.map(|_| this.facts.declare_implied("", Kind::Parameter, cursor.since(start)))?
                }
            };
            if cursor.takes("=") {
                cursor.take_while(|it| !",()\n".contains(it));
                cursor.touches("()");
                this.flag(parameter, Modifiers::OPTIONAL);
            }
            if is_variadic {
                written = Some(this.array_type(cursor.since(start), None, written));
                this.flag(parameter, Modifiers::VARIADIC);
            }
            this.annotate(parameter, None, written);
            Some(parameter)
        };
        self.facts[function].parameters = self.doc_list(cursor, ")", parameter).into();
        self.facts.close();
    }

    pub(super) fn documented_class(&mut self, name: Span) -> ExpressionId {
        let class = self.qualified_at(name, CLASSES);
        self.facts.adjust(class, |it| it.role = Role::Documentation);
        class
    }

    pub(super) fn documented_name(
        &mut self,
        base: Option<ExpressionId>,
        token: Span,
        sought: Namespaces,
    ) -> ExpressionId {
        let name = self.facts.name_in(base, token, sought);
        self.facts.adjust(name, |it| it.role = Role::Documentation);
        name
    }
}
