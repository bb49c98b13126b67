//! The names in XML documentation: each `cref`, and the `name` of a parameter or a type parameter.

use purlin_graph::facts::*;
use purlin_graph::{Cause, word_offsets};
use tree_sitter::Node;

use super::Lowerer;
use crate::csharp::scanner;
use crate::csharp::vocabulary::*;

const MAX_LINK_TOKENS: usize = 200;

/// What is left to read of a `cref`.
struct Link<'t> {
    tokens: std::iter::Peekable<std::vec::IntoIter<(usize, &'t str)>>,
    /// The names in the braces of its own path, which stand for type parameters.
    placeholders: Vec<&'t str>,
}

impl Link<'_> {
    fn eat(&mut self, mark: &str) -> bool {
        self.tokens.next_if(|it| it.1 == mark).is_some()
    }
}

impl<'t> Lowerer<'t> {
    /// The comments before a declaration. A link does not see its parameters, so it has a scope of its own.
    pub(super) fn documentation(&mut self, node: Node<'_>, links: ScopeId, parameters: ScopeId) {
        let mut end = node.start_byte();
        let mut index = self.facts.prose().partition_point(|it| (it.start as usize) < end);
        while let Some(&comment) = index.checked_sub(1).and_then(|it| self.facts.prose().get(it)) {
            let mut between = self.facts.text((comment.end as usize).min(end)..end).lines().map(str::trim);
            if !between.all(|it| it.is_empty() || it.starts_with('#')) {
                return;
            }
            if ["///", "/**"].iter().any(|it| self.facts.text(comment).trim_start().starts_with(it)) {
                self.comment(comment, links, parameters);
            }
            (end, index) = (comment.start as usize, index - 1);
        }
    }

    fn comment(&mut self, comment: Span, links: ScopeId, parameters: ScopeId) {
        let text = self.facts.text(comment);
        let values = |attribute: &'static str| {
            word_offsets(text, attribute).filter_map(move |at| {
                let quoted = text[at + attribute.len()..].trim_start().strip_prefix('=')?.trim_start();
                let quote = quoted.chars().next().filter(|it| matches!(it, '"' | '\''))?;
                let start = comment.start as usize + text.len() - quoted.len() + 1;
                let tag = &text[text[..at].rfind('<')? + 1..at];
                Some((tag.trim(), start, quoted[1..].split_once(quote)?.0))
            })
        };
        for (tag, start, name) in values("name") {
            let sought = match tag {
                "param" | "paramref" => VALUES,
                "typeparam" | "typeparamref" => TYPES,
                _ => continue,
            };
            let start = start + name.len() - name.trim_start().len();
            let name =
                self.in_scope(parameters, |this| this.name(None, start..start + name.trim().len(), sought));
            self.adjust_last_name(name, |it| {
                (it.role, it.namespaces) = (Role::Documentation, sought | IN_PARAMETER_TAG)
            });
        }
        for (_, start, target) in values("cref") {
            self.in_scope(links, |this| this.link(start, target));
        }
    }

    fn link(&mut self, start: usize, target: &'t str) {
        let mut tokens: Vec<_> =
            scanner::tokens(target).map(|it| (start + it.0, it.1)).take(MAX_LINK_TOKENS).collect();
        // `&lt;` and `&gt;` are as good as braces.
        while let Some(at) =
            tokens.windows(3).position(|it| matches!(it, [(_, "&"), (_, "lt" | "gt"), (_, ";")]))
        {
            let brace = (tokens[at].0, if tokens[at + 1].1 == "lt" { "{" } else { "}" });
            tokens.splice(at..at + 3, [brace]);
        }
        // `T:Shop.Order` and `global::Shop.Order` start from the root.
        let prefix = tokens.iter().skip(1).take_while(|it| it.1 == ":").count();
        let root = (prefix > 0).then(|| self.facts.operation(start..start, ROOT, &[]));
        tokens.drain(..if prefix > 0 { prefix + 1 } else { 0 });
        let mut link = Link { tokens: tokens.into_iter().peekable(), placeholders: Vec::new() };
        let callee = self.linked_path(&mut link, root, ANYTHING);
        if !link.eat("(") && !link.eat("[") {
            return;
        }
        let mut arguments = Vec::new();
        while link.tokens.peek().is_some_and(|it| scanner::is_word(it.1)) {
            let operator = if link.eat("ref") {
                REF_ARGUMENT
            } else if link.eat("out") {
                OUT_ARGUMENT
            } else {
                Operator::Either
            };
            link.eat("in");
            let Some(written) = self.linked_type(&mut link) else { return };
            let span = self.facts[written].span;
            let value = self.facts.operation(span, VALUE_OF, &[written]);
            arguments.push(Argument {
                value: self.facts.operation(span, operator, &[value]),
                label: None,
                is_spread: false,
            });
            link.eat(",");
        }
        callee.map(|callee| self.call_with(start..start, callee, arguments));
    }

    fn linked_path(
        &mut self,
        link: &mut Link<'t>,
        mut path: Option<ExpressionId>,
        sought: Namespaces,
    ) -> Option<ExpressionId> {
        loop {
            let (start, word) = link.tokens.next_if(|it| scanner::is_word(it.1))?;
            let span = start..start + word.len();
            let is_last = link.tokens.peek().is_none_or(|it| it.1 != ".");
            let mut name = match built_in(word) {
                Some(name) => self.built_in_type(span.clone(), name),
                None if link.placeholders.contains(&word) => {
                    self.facts.expression(span.clone(), Shape::Opaque(Cause::Uninferred))
                }
                None => self.name(path, span.clone(), if is_last { sought } else { TYPES }),
            };
            self.adjust_last_name(name, |it| it.role = Role::Documentation);
            if link.eat("{") {
                let mut arguments = Vec::new();
                while arguments.is_empty() || link.eat(",") {
                    link.placeholders.extend(link.tokens.peek().map(|it| it.1).filter(|_| sought != TYPES));
                    arguments.push(self.linked_type(link)?);
                }
                link.eat("}");
                name = self.instantiation(name, span.end, arguments);
            }
            path = Some(name);
            if !link.eat(".") {
                return path;
            }
        }
    }

    fn linked_type(&mut self, link: &mut Link<'t>) -> Option<ExpressionId> {
        let mut written = self.linked_path(link, None, TYPES)?;
        while let Some((_, mark)) = link.tokens.next_if(|it| matches!(it.1, "?" | "*" | "[")) {
            let form = match mark {
                "?" => NULLABLE,
                "*" => Form::Pointer,
                _ => {
                    let commas = std::iter::from_fn(|| link.eat(",").then_some(())).count();
                    link.eat("]");
                    array_form(commas + 1)
                }
            };
            written = self.compound(self.facts[written].span, form, &[written]);
        }
        Some(written)
    }
}
