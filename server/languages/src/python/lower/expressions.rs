//! Expressions.

use purlin_graph::Cause;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::{Lowerer, string_content};
use crate::python::vocabulary::*;
use crate::syntax::Syntax;

impl Lowerer<'_> {
    pub(super) fn expressions(&mut self, nodes: &[Node<'_>]) -> Vec<ExpressionId> {
        nodes.iter().map(|node| self.expression(*node)).collect()
    }

    pub(super) fn expression(&mut self, node: Node<'_>) -> ExpressionId {
        if node.kind() == "identifier" {
            let name = self.facts.name(node);
            let outer = self.outer_scope(self.facts.text(node));
            if let Some(occurrence) = self.facts.occurrence_of(name) {
                occurrence.scope = outer.unwrap_or(occurrence.scope);
                if self.is_type && self.is_deferred {
                    occurrence.namespaces = Namespaces::TYPES;
                    return name;
                }
            }
            return self.narrowed(node, name);
        }
        let parts = node.parts();
        match (node.kind(), &parts[..]) {
            ("ERROR", _) => self.facts.opaque(node),
            ("attribute" | "member_type", &[object, name]) => {
                let base = self.expression(object);
                let member = self.facts.member(base, name);
                self.narrowed(node, member)
            }
            ("attribute", _) => self.facts.opaque(node),
            ("call", &[callee, arguments]) => self.call(node, callee, arguments),
            ("subscript", [generic, arguments @ ..]) => self.subscript(node, *generic, arguments),
            ("generic_type", &[generic, arguments]) => self.subscript(node, generic, &arguments.parts()),
            ("type" | "parenthesized_expression" | "list_splat" | "unary_operator", &[inner]) => {
                self.expression(inner)
            }
            ("assignment", _) => self.assignment(node),
            ("augmented_assignment", _) => self.augmented_assignment(node),
            ("named_expression", &[name, value]) => self.named_expression(node, name, value),
            ("lambda", _) => self.lambda(node),
            ("await", &[inner]) => {
                let awaited = self.expression(inner);
                self.facts.operation(node, Operator::Await, &[awaited])
            }
            ("yield", _) => self.yielded(node, parts.first().copied()),
            ("binary_operator" | "union_type", &[left, right]) => {
                let (left, right) = (self.expression(left), self.expression(right));
                self.arithmetic(node, left, right)
            }
            ("not_operator", [_]) | ("boolean_operator" | "comparison_operator", [_, _]) => {
                let outcomes = self.condition(node);
                self.body.flow = self.join(node, vec![outcomes.if_true, outcomes.if_false]);
                outcomes.value
            }
            ("conditional_expression", &[first, test, second]) => self.conditional(node, first, test, second),
            ("string" | "concatenated_string", _) => self.string(node),
            ("integer", _) => self.facts.literal(node, "int"),
            ("float", _) => self.facts.literal(node, "float"),
            ("true" | "false", _) => self.facts.literal(node, "bool"),
            ("none", _) => self.facts.literal(node, "NoneType"),
            ("ellipsis", _) => self.facts.literal(node, "ellipsis"),
            ("tuple" | "expression_list" | "pattern_list", _) => self.tuple(node, &parts),
            ("list", _) if self.is_type => {
                let types = self.expressions(&parts);
                self.facts.operation(node, TYPE_LIST, &types)
            }
            (class @ ("list" | "set"), _) => self.sequence(node, class, &parts),
            ("dictionary", _) => self.dictionary(node, &parts),
            ("list_comprehension", [body, clauses @ ..]) => self.comprehension(node, "list", *body, clauses),
            ("set_comprehension", [body, clauses @ ..]) => self.comprehension(node, "set", *body, clauses),
            ("dictionary_comprehension", [body, clauses @ ..]) => {
                self.comprehension(node, "dict", *body, clauses)
            }
            ("generator_expression", [body, clauses @ ..]) => {
                self.comprehension(node, "Generator", *body, clauses)
            }
            (kind, _) => {
                // Beside an error, a lone name may be the remains of an attribute or a keyword.
                let is_broken = parts.iter().any(Node::is_error);
                for part in parts.iter().filter(|part| !is_broken || part.kind() != "identifier") {
                    self.expression(*part);
                }
                match kind {
                    "slice" => self.facts.literal(node, "slice"),
                    "comparison_operator" => self.facts.literal(node, "bool"),
                    _ => self.facts.opaque(node),
                }
            }
        }
    }

    fn string(&mut self, node: Node<'_>) -> ExpressionId {
        if let Some(quoted) = self.is_type.then(|| self.quoted_type(node)).flatten() {
            return quoted;
        }
        self.interpolations(node);
        let prefix = self.facts.text(node).split(['"', '\'']).next().unwrap_or_default();
        self.facts.literal(node, if prefix.contains(['b', 'B']) { "bytes" } else { "str" })
    }

    fn interpolations(&mut self, node: Node<'_>) {
        let value = node.field("expression");
        for part in node.parts() {
            match part.kind() {
                _ if Some(part) == value => drop(self.read_as(false, part)),
                "string" | "interpolation" | "format_specifier" | "format_expression" => {
                    self.interpolations(part)
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, node: Node<'_>, function: Node<'_>, list: Node<'_>) -> ExpressionId {
        let callee = self.read_as(false, function);
        self.mark_as_called(callee);
        let name = self.last_name(function);
        let written = if list.kind() == "argument_list" { list.parts() } else { vec![list] };
        let is_typing = function
            .field("object")
            .is_none_or(|it| matches!(self.facts.text(it), "typing" | "t" | "typing_extensions"));
        let type_position = match name {
            "cast" if is_typing => Some(0),
            "NewType" | "assert_type" => Some(1),
            _ => None,
        };
        let arguments: Box<[_]> = written
            .iter()
            .enumerate()
            .map(|(index, it)| self.argument(*it, Some(index) == type_position))
            .collect();
        if let Some(&first) = written.first() {
            self.first_argument(node, function, first);
        }
        if self.facts.text(function) == "super" {
            let around =
                self.body.method.map(|(class, _)| self.facts.expression(node, Shape::Declared(class)));
            if let Some(class) = arguments.first().map(|it| it.value).or(around) {
                return self.facts.operation(node, SUPER, &[class]);
            }
        }
        self.reflection(function, &written, &arguments);
        let call = self.facts.expression(node, Shape::Call { callee, arguments });
        if name == "cls" || name.trim_start_matches('_').starts_with(char::is_uppercase) {
            let token = function.field("attribute").unwrap_or(function);
            if token.kind() == "identifier" {
                let constructor = self.facts.occurrence(token, Meaning::Key(call), Role::Call);
                self.facts[constructor].name = "__init__".into();
            }
        }
        call
    }

    /// The attributes that a call asks for by strings. They have no token, so the strings stay mentions,
    /// but a rename learns what it cannot follow.
    fn reflection(&mut self, function: Node<'_>, written: &[Node<'_>], arguments: &[Argument]) {
        let is_patch = function.field("object").is_some_and(|it| self.last_name(it) == "patch");
        let (object, names) = match (self.last_name(function), written) {
            ("getattr" | "setattr" | "hasattr" | "delattr", [_, name, ..]) => {
                (arguments[0].value, vec![*name])
            }
            ("object", [_, name, ..]) if is_patch => (arguments[0].value, vec![*name]),
            ("attrgetter" | "methodcaller", _) => {
                (self.facts.expression(function, Shape::Opaque(Cause::Dynamic)), written.to_vec())
            }
            _ => return,
        };
        for name in names {
            for step in string_content(name).map_or("", |it| self.facts.text(it)).split('.') {
                self.implied_member(object, step, name.start_byte());
            }
        }
    }

    /// The calls whose first argument spells names in strings.
    fn first_argument(&mut self, call: Node<'_>, function: Node<'_>, first: Node<'_>) {
        match (self.last_name(function), function.field("object")) {
            ("append" | "extend" | "remove", Some(list)) => self.listed_names(self.facts.text(list), first),
            ("NewType" | "NamedTuple" | "TypedDict" | "namedtuple" | "Enum", _) => {
                if let Some(target) = call.parent().and_then(|it| it.field("left")) {
                    self.repeated_name(first, self.facts.text(target));
                }
            }
            _ => {}
        }
    }

    pub(super) fn argument(&mut self, node: Node<'_>, is_type: bool) -> Argument {
        let (label, value) = match node.kind() {
            "keyword_argument" => (node.field("name"), node.field("value").unwrap_or(node)),
            "dictionary_splat" => (None, node.named_child(0).unwrap_or(node)),
            _ => (None, node),
        };
        let unplaced = Meaning::Opaque(Cause::UnsupportedSyntax);
        Argument {
            label: label.map(|label| self.facts.occurrence(label, unplaced, Role::Reference)),
            value: self.read_as(is_type, value),
            is_spread: self.facts.text(node).starts_with('*'),
        }
    }

    pub(super) fn mark_as_called(&mut self, callee: ExpressionId) {
        let plain = match &self.facts[callee].shape {
            Shape::Operation(NARROWED, operands) => operands[0],
            _ => callee,
        };
        if let Some(occurrence) = self.facts.occurrence_of(plain) {
            occurrence.role = Role::Call;
        }
    }

    pub(super) fn implied_member(&mut self, base: ExpressionId, name: &str, offset: usize) -> ExpressionId {
        let member = self.facts.implied_name(name, offset);
        if let Some(occurrence) = self.facts.occurrence_of(member) {
            (occurrence.meaning, occurrence.namespaces) =
                (Meaning::Member(base), Namespaces::ORDINARY | REFLECTED);
        }
        member
    }

    pub(super) fn special_call(
        &mut self,
        at: Node<'_>,
        receiver: ExpressionId,
        method: &str,
    ) -> ExpressionId {
        let method = self.facts.constant(at, method);
        self.facts.operation(at, SPECIAL_CALL, &[receiver, method])
    }

    pub(super) fn arithmetic(
        &mut self,
        node: Node<'_>,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionId {
        let method = match node.field("operator").map_or("|", |it| it.kind().trim_end_matches('=')) {
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            "@" => "matmul",
            "/" => "truediv",
            "//" => "floordiv",
            "%" => "mod",
            "**" => "pow",
            "&" => "and",
            "^" => "xor",
            "<<" => "lshift",
            ">>" => "rshift",
            _ => "or",
        };
        self.binary(node, left, right, method)
    }

    pub(super) fn binary(
        &mut self,
        at: Node<'_>,
        left: ExpressionId,
        right: ExpressionId,
        method: &str,
    ) -> ExpressionId {
        let method = self.facts.constant(at, method);
        self.facts.operation(at, BINARY, &[left, right, method])
    }

    /// `name := value` binds in the body around any comprehensions.
    fn named_expression(&mut self, node: Node<'_>, name: Node<'_>, value: Node<'_>) -> ExpressionId {
        let value = self.expression(value);
        let scope = self.facts.scope;
        if self.facts[scope].owner == self.facts[self.body.scope].owner {
            self.facts.scope = self.body.scope;
        }
        self.assign(name, value, node);
        self.facts.scope = scope;
        value
    }

    fn yielded(&mut self, node: Node<'_>, value: Option<Node<'_>>) -> ExpressionId {
        let value = match value {
            Some(items) if node.has_token("from") => self.item_of(node, items),
            Some(value) => self.expression(value),
            None => self.facts.literal(node, "NoneType"),
        };
        self.body.yields.push(value);
        self.facts.expression(node, Shape::Opaque(Cause::Dynamic))
    }

    fn conditional(
        &mut self,
        node: Node<'_>,
        first: Node<'_>,
        test: Node<'_>,
        second: Node<'_>,
    ) -> ExpressionId {
        let outcomes = self.condition(test);
        self.switch_to(outcomes.if_true);
        let first = self.expression(first);
        let after_first = self.switch_to(outcomes.if_false);
        let second = self.expression(second);
        self.body.flow = self.join(node, vec![after_first, self.body.flow.clone()]);
        self.either(node, &[first, second])
    }

    pub(super) fn collection(&mut self, at: Node<'_>, class: &str, items: &[ExpressionId]) -> ExpressionId {
        let operands = [&[self.facts.constant(at, class)], items].concat();
        self.facts.operation(at, COLLECTION, &operands)
    }

    pub(super) fn tuple(&mut self, node: Node<'_>, parts: &[Node<'_>]) -> ExpressionId {
        if parts.iter().any(|part| self.facts.text(*part).starts_with('*')) {
            return self.sequence(node, "tuple", parts);
        }
        let items = self.expressions(parts);
        self.facts.operation(node, TUPLE, &items)
    }

    fn sequence(&mut self, node: Node<'_>, class: &str, parts: &[Node<'_>]) -> ExpressionId {
        let item = |part: &Node<'_>| match self.facts.text(*part).starts_with('*') {
            true => self.item_of(node, *part),
            false => self.expression(*part),
        };
        let items: Vec<_> = parts.iter().map(item).collect();
        let item = self.either(node, &items);
        self.collection(node, class, &[item])
    }

    fn dictionary(&mut self, node: Node<'_>, entries: &[Node<'_>]) -> ExpressionId {
        let (keys, values): (Vec<_>, Vec<_>) = entries.iter().map(|entry| self.entry(*entry)).unzip();
        let items = [self.either(node, &keys), self.either(node, &values)];
        self.collection(node, "dict", &items)
    }

    fn entry(&mut self, node: Node<'_>) -> (ExpressionId, ExpressionId) {
        if let (Some(key), Some(value)) = (node.field("key"), node.field("value")) {
            return (self.expression(key), self.expression(value));
        }
        let other = self.expression(node.named_child(0).filter(|_| !node.is_error()).unwrap_or(node));
        let key = self.facts.operation(node, Operator::Iterate(0), &[other]);
        (key, self.facts.operation(node, Operator::Index, &[other, key]))
    }

    fn comprehension(
        &mut self,
        node: Node<'_>,
        class: &str,
        body: Node<'_>,
        clauses: &[Node<'_>],
    ) -> ExpressionId {
        let (flow, scope) = (self.body.flow.clone(), self.facts.scope);
        for &clause in clauses {
            if let (Some(target), Some(items)) = (clause.field("left"), clause.field("right")) {
                // The first collection is evaluated outside.
                let item = self.item_of(clause, items);
                if self.facts.scope == scope {
                    self.facts.open(ScopeKind::Local);
                }
                self.assign(target, item, target);
            } else if let Some(test) = clause.named_child(0).filter(|_| clause.kind() == "if_clause") {
                self.body.flow = self.condition(test).if_true;
            }
        }
        let items = if class == "dict" {
            <[_; 2]>::from(self.entry(body)).to_vec()
        } else {
            vec![self.expression(body)]
        };
        (self.body.flow, self.facts.scope) = (flow, scope);
        self.collection(node, class, &items)
    }
}
