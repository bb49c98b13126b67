//! Functions, methods, constructors and lambdas, with their parameters.

use purlin_graph::facts::*;
use purlin_graph::{Cause, word_offsets};
use tree_sitter::Node;

use super::Lowerer;
use super::classes::extent_with;
use super::declarations::{Shared, last_qualifier};
use super::declarators::{Declarator, DeclaredName};
use super::types::operator_name;
use crate::c::reading::tokens::{Token, is_name_character};
use crate::c::vocabulary::{flag, form, space};
use crate::syntax::Syntax;

impl<'t> Lowerer<'t> {
    pub(super) fn function(
        &mut self,
        shared: &mut Shared<'_, '_>,
        declarator: &Declarator<'_>,
    ) -> Option<DeclarationId> {
        let (node, name, list) = (shared.node, declarator.name.as_ref()?, declarator.function?);
        let extent = extent_with(shared.templates, node);
        let id = self.declare_function(shared, name, extent);
        let modifiers = self.function_modifiers(node, declarator, list, extent);
        self.facts[id].modifiers |= modifiers;
        // Without a framework, a test is a program.
        let is_test =
            self.is_test_file && self.facts[id].kind == Kind::Function && self.facts[id].name == "main";
        self.facts[id].modifiers.set(Modifiers::TEST, is_test && !modifiers.contains(Modifiers::ANNOUNCED));
        if modifiers.intersects(flag::VIRTUAL) && self.is_in_class() {
            self.facts.owner.into_iter().for_each(|class| {
                self.facts[class].kind = match self.facts[class].kind {
                    Kind::Struct => Kind::Class,
                    kind => kind,
                }
            });
        }
        self.inside(id, |this| {
            this.declare_generics(id, shared.templates, Some(name));
            let specified = this.shared_type(shared);
            this.attach(id, name, extent);
            let specified = specified.or_else(|| this.specified(name.own));
            this.facts[id].annotation = specified.map(|it| this.wrap(it.1, declarator));
            this.class_of_destructor(id, name);
            let around = this.facts.scope;
            this.open(ScopeKind::Local, list.start_byte()..node.end_byte());
            this.parameters(id, list);
            this.old_style_parameters(node);
            this.documented_parameters(id);
            let body = node.field("body").or_else(|| node.child_of_kind("try_statement"));
            let initialisers = [Some(node), body]
                .into_iter()
                .flatten()
                .find_map(|it| it.child_of_kind("field_initializer_list"));
            initialisers
                .map(Syntax::parts)
                .into_iter()
                .flatten()
                .for_each(|it| this.member_initialiser(it, around));
            body.into_iter().for_each(|body| this.body(id, body));
        });
        Some(id)
    }

    fn declare_function(
        &mut self,
        shared: &Shared<'_, '_>,
        name: &DeclaredName<'_>,
        extent: Span,
    ) -> DeclarationId {
        let is_member = (self.is_in_class() && !shared.is_friend) || !name.qualifiers.is_empty();
        let class = last_qualifier(name).map(|it| self.facts.text(it)).or_else(|| {
            let class = self.facts[self.facts.owner?].occurrence?;
            Some(self.facts.text(self.facts[class].span))
        });
        let is_constructor =
            is_member && shared.node.field("type").is_none() && class == Some(self.facts.text(name.own));
        let (kind, spaces) = match is_member {
            _ if is_constructor => (Kind::Constructor, space::CONSTRUCTORS),
            true => (Kind::Method, space::ORDINARY),
            false => (Kind::Function, space::ORDINARY),
        };
        // `operator const char*` ends where its parameters begin.
        let lists = std::iter::successors(name.own.field("declarator"), |it| {
            it.field("declarator").or(it.named_child(0))
        });
        let end = lists
            .filter_map(|it| it.field("parameters"))
            .next()
            .map_or(name.own.end_byte(), |it| it.start_byte());
        let around = self.facts.scope;
        if shared.is_friend {
            self.facts.scope = self.scope_around_classes();
        }
        let id = self.declare(name.own.start_byte()..end, kind, extent, spaces);
        self.facts.scope = around;
        // What follows the `~` is the class's token.
        if let Some(token) = self.facts[id].occurrence.filter(|_| name.own.kind() == "destructor_name") {
            self.facts[token].span.end = self.facts[token].span.start + 1;
        }
        if let (Some(token), true) = (self.facts[id].occurrence, name.own.kind().starts_with("operator")) {
            let spelling = operator_name(&self.facts[id].name);
            (self.facts[id].name, self.facts[token].name) = (spelling.clone(), spelling);
            self.facts[id].modifiers.set(flag::CONVERTS, name.own.kind() == "operator_cast");
        }
        id
    }

    fn class_of_destructor(&mut self, id: DeclarationId, name: &DeclaredName<'_>) {
        if let Some(class) = name.own.named_child(0).filter(|_| name.own.kind() == "destructor_name") {
            let qualifier = self.facts[id].attributes.first().copied();
            self.qualifier(qualifier, class);
        }
    }

    fn function_modifiers(
        &self,
        node: Node<'_>,
        declarator: &Declarator<'_>,
        list: Node<'_>,
        extent: Span,
    ) -> Modifiers {
        let head = self.facts.text(extent.start as usize..list.end_byte());
        // The grammar was not shown the attributes before it, so they lie outside its extent.
        let before =
            self.facts.source()[..extent.start as usize].rsplit([';', '}', '/']).next().unwrap_or_default();
        let before = before.trim_end().rsplit('\n').next().filter(|it| !it.starts_with('#'));
        let has_attribute = |name: &str| {
            [head].iter().chain(&before).any(|it| {
                (it.contains("__attribute") || it.contains("[[")) && word_offsets(it, name).next().is_some()
            })
        };
        // A weak definition gives way to another, as a prototype does.
        let is_weak =
            has_attribute("weak") || before.iter().any(|it| it.contains("__weak") || it.contains("WEAK"));
        let is_pure = node.child_of_kind("pure_virtual_clause").is_some()
            || declarator.value.is_some_and(|it| self.facts.text(it) == "0");
        let overrides = list.child_of_kind("virtual_specifier").is_some();
        let is_defined = node.kind() == "function_definition" || declarator.value.is_some();
        let conditions = [
            (Modifiers::ABSTRACT, is_pure),
            (Modifiers::ANNOUNCED, is_pure || is_weak || !is_defined),
            (flag::VIRTUAL, overrides || self.has_word(node, "virtual")),
            (flag::OVERRIDE, overrides),
            (flag::CONST, self.has_word(list, "const")),
            (flag::RVALUE, self.has_word(list, "&&")),
            (flag::EXPLICIT, node.child_of_kind("explicit_function_specifier").is_some()),
            (
                flag::CONSTRAINED,
                ["enable_if", "EnableIf", "ENABLE_IF", "requires", "decltype"]
                    .iter()
                    .any(|it| head.contains(it)),
            ),
            (Modifiers::DECORATED, ["constructor", "destructor", "used"].iter().any(|it| has_attribute(it))),
        ];
        let own = conditions.into_iter().filter(|it| it.1).map(|it| it.0);
        own.fold(self.linkage(self.has_word(node, "static")), Modifiers::union)
    }

    /// Lowers a parameter list and what follows it, in the present scope.
    pub(super) fn parameters(&mut self, function: DeclarationId, declarator: Node<'_>) {
        let Some(list) = declarator.field("parameters") else { return };
        for node in list.children(&mut list.walk()) {
            let parameter = match node.kind() {
                "..." | "variadic_parameter" => {
                    let id = self.facts.declare_implied("", Kind::Parameter, node);
                    self.facts[id].modifiers = Modifiers::VARIADIC;
                    id
                }
                "identifier" => self.declare(node, Kind::Parameter, node, space::ORDINARY),
                kind if kind.ends_with("parameter_declaration") && self.facts.text(node) != "void" => {
                    self.parameter(node)
                }
                _ => continue,
            };
            self.facts[function].parameters.push(parameter);
        }
        for part in declarator.parts().into_iter().filter(|it| it.start_byte() >= list.end_byte()) {
            match part.kind() {
                "trailing_return_type" => self.facts[function].annotation = Some(self.written_type(part)),
                _ => _ = self.expressions(part),
            }
        }
    }

    pub(super) fn parameter(&mut self, node: Node<'_>) -> DeclarationId {
        let declarator = Declarator::new(node.field("declarator")).without_function();
        let id = match declarator.name.as_ref().filter(|it| !self.facts.text(it.own).trim().is_empty()) {
            Some(name) => self.declare(name.own, Kind::Parameter, node, space::ORDINARY),
            None => self.facts.declare_implied("", Kind::Parameter, node),
        };
        let annotation = self.specified(node).map(|it| self.wrap(it.1, &declarator));
        let value = node.field("default_value").map(|it| self.expression(it));
        let fact = &mut self.facts[id];
        (fact.annotation, fact.value) = (annotation, value);
        fact.modifiers.set(Modifiers::OPTIONAL, value.is_some());
        fact.modifiers.set(Modifiers::VARIADIC, declarator.is_pack);
        id
    }

    /// `int f(a) char *a; {`: each is declared a second time, with its type.
    fn old_style_parameters(&mut self, definition: Node<'_>) {
        for node in definition.parts().into_iter().filter(|it| it.kind() == "declaration") {
            self.declaration(Shared::new(node, &[]));
        }
    }

    /// `@param name` in the comments before a function.
    fn documented_parameters(&mut self, function: DeclarationId) {
        let (text, prose) = (self.facts.source(), self.facts.prose());
        let mut end = self.facts[function].extent.start as usize;
        let mut names = Vec::new();
        for comment in prose[..prose.partition_point(|it| (it.start as usize) < end)].iter().rev() {
            let between = text.get(comment.end as usize..end).unwrap_or(";");
            if between.len() > 200 || between.contains([';', '{', '}']) {
                break;
            }
            end = comment.start as usize;
            let tags = word_offsets(&text[comment.range()], "param").map(|it| end + it);
            for tag in tags.filter(|it| text[..*it].ends_with(['@', '\\'])) {
                let rest = &text[tag + "param".len()..comment.end as usize];
                let rest = rest
                    .strip_prefix('[')
                    .and_then(|it| it.split_once(']'))
                    .map_or(rest, |it| it.1)
                    .trim_start();
                let start = comment.end as usize - rest.len();
                names.push(start..start + rest.find(|it| !is_name_character(it)).unwrap_or(rest.len()));
            }
        }
        for name in names {
            if let Some(&parameter) = self
                .facts
                .declared_in(self.facts.scope, &text[name.clone()])
                .first()
                .filter(|_| !name.is_empty())
            {
                self.facts.occurrence(name, Meaning::Declares(parameter), Role::Documentation);
            }
        }
    }

    /// In `: size(size)`, the first name is looked up as if there were no parameters.
    fn member_initialiser(&mut self, node: Node<'_>, around: ScopeId) {
        let [name, list] = node.parts()[..] else { return };
        let own = std::mem::replace(&mut self.facts.scope, around);
        let member = self.name(None, name, self.plain());
        self.facts.scope = own;
        if list.kind() == "initializer_list" {
            let value = self.expression(list);
            self.facts[value].context = Context::Like(member);
            return;
        }
        let arguments = self.expressions(list);
        self.call(node, member, arguments);
        let field = self.facts.occurrence_of(member).filter(|it| !it.name.starts_with(char::is_uppercase));
        field.into_iter().for_each(|it| it.role = Role::Reference);
    }

    fn body(&mut self, function: DeclarationId, body: Node<'_>) {
        let around = self.function.replace(function);
        match body.kind() {
            "compound_statement" => self.items(body),
            _ => self.statement(body),
        }
        self.function = around;
        let next =
            self.directives.get(self.directives.partition_point(|it| (*it as usize) < body.start_byte()));
        let has_directive = next.is_some_and(|it| (*it as usize) < body.end_byte());
        if body.kind() == "compound_statement"
            && !has_directive
            && !self.is_deduced(function)
            && self.reparsing == 0
        {
            self.facts.seal(body);
        }
    }

    /// Whether a function's result is that of its first `return`.
    pub(super) fn is_deduced(&self, function: DeclarationId) -> bool {
        let mut layers =
            std::iter::successors(self.facts[function].annotation, |it| match &self.facts[*it].shape {
                Shape::Compound(_, parts) => parts.first().copied(),
                _ => None,
            });
        layers.any(|it| matches!(self.facts[it].shape, Shape::Compound(form::AUTO, _)))
    }

    pub(super) fn lambda(&mut self, node: Node<'_>) -> ExpressionId {
        let captures = node.listed("captures");
        let mut fresh = Vec::new();
        for capture in captures {
            match (capture.field("left"), capture.field("right")) {
                (Some(name), Some(value)) => fresh.push((name, self.expression(value))),
                _ => _ = self.expression(capture),
            }
        }
        let id = self.facts.declare_implied("", Kind::Function, node);
        self.inside(id, |this| {
            this.open(ScopeKind::Local, node);
            this.facts[id].generics =
                this.template_parameters(node.field("template_parameters").as_slice()).into();
            for (name, value) in fresh {
                let variable = this.declare(name, Kind::Variable, name, space::ORDINARY);
                (this.facts[variable].value, this.facts[variable].visible_from) =
                    (Some(value), this.facts[value].span.end);
            }
            this.facts[id].annotation =
                Some(this.compound(node.start_byte()..node.start_byte(), form::AUTO, &[]));
            node.field("declarator").into_iter().for_each(|it| this.parameters(id, it));
            node.field("body").into_iter().for_each(|it| this.body(id, it));
        });
        self.facts.expression(node, Shape::Declared(id))
    }

    /// `TEST(Suite, Name) { ... }`. It is known by the macro's arguments.
    pub(super) fn function_after_macro(&mut self, head: &[Token<'t>], body: Node<'_>) {
        let extent = Span { start: head[0].start, end: body.end_byte() as u32 };
        let words = head.iter().skip(1).filter(|it| !matches!(it.text, "(" | ")" | ","));
        let name: Vec<_> =
            words.take(2).take_while(|it| !it.text.starts_with("\"[")).map(|it| it.text).collect();
        let name = if name.is_empty() { head[0].text.to_owned() } else { name.join(".") };
        let id = self.facts.declare_implied(&name, Kind::Function, extent);
        let is_test =
            ["TEST", "SCENARIO", "BENCHMARK"].iter().any(|it| head[0].text.to_uppercase().contains(it));
        // No word is its own, so it is selected by the bracket after the macro's name.
        let bracket = head.get(1).map_or(Span { start: extent.start, end: extent.start }, Token::span);
        let token = self.facts.occurrence(bracket, Meaning::Declares(id), Role::Declaration);
        self.facts[token].name = name.into();
        let fact = &mut self.facts[id];
        (fact.namespaces, fact.occurrence) = (Namespaces::empty(), Some(token));
        fact.modifiers =
            flag::AFTER_MACRO | flag::INTERNAL | if is_test { Modifiers::TEST } else { Modifiers::DECORATED };
        self.inside(id, |this| {
            let invocation = this.loose(head, Cause::Macro);
            this.may_declare_arguments(invocation);
            if let Shape::Call { arguments, .. } = &this.facts[invocation].shape
                && let Some(fixture) = arguments.first().map(|it| it.value).filter(|_| this.is_cpp)
            {
                this.facts[id].attributes.push(fixture);
                this.borrow_scope(fixture, body.into());
            }
            this.open(ScopeKind::Local, body);
            this.body(id, body);
        });
    }
}
