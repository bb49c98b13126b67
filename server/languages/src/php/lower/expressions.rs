//! Expressions, but for calls, assignments and conditions.

use purlin_graph::Cause;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::conditions::operator_of;
use super::{Lowerer, start_of};
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

/// A longer string is neither a key that is worth following nor a name.
const MAX_CONSTANT_BYTES: usize = 200;
/// A larger array is a table, whose keys are not told apart.
const MAX_KEYS: usize = 16;

impl<'t> Lowerer<'t> {
    pub(super) fn value(&mut self, node: Node<'t>) -> ExpressionId {
        match node.kind() {
            "name" | "function_call_expression" if self.is_torn_off(node) => self.torn_off(node),
            "variable_name" => self.variable(node, false),
            "name" if is_magic_constant(self.facts.text(node)) => {
                self.dismiss(node);
                let is_class = self.facts.text(node).eq_ignore_ascii_case("__CLASS__");
                let class = is_class.then(|| self.relative_class("self", node.into())).flatten();
                class.unwrap_or_else(|| self.facts.literal(node, SCALAR))
            }
            "name" | "qualified_name" | "relative_name" => self.qualified(node, CONSTANTS),
            "integer" => self.facts.constant(node, self.facts.text(node)),
            "float" | "boolean" | "null" | "nowdoc" => self.facts.literal(node, SCALAR),
            "string" | "encapsed_string" | "heredoc" | "shell_command_expression" => self.string(node),
            "dynamic_variable_name" => {
                if let Some(function) = self.body.function {
                    self.flag(function, READS_BY_NAME);
                }
                self.operands(node);
                self.facts.literal(node, MIXED)
            }
            "member_access_expression"
            | "nullsafe_member_access_expression"
            | "scoped_property_access_expression" => {
                let property = self.member(node, VARIABLES);
                self.tracked(node, property)
            }
            "class_constant_access_expression" => self.class_constant(node),
            "function_call_expression" => self.function_call(node),
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                self.method_call(node)
            }
            "object_creation_expression" => self.creation(node),
            "subscript_expression" => {
                let operand = |(index, part)| if index == 0 { self.value(part) } else { self.key(part) };
                let operands: Vec<_> = node.parts().into_iter().enumerate().map(operand).collect();
                let element = self.facts.operation(node, Operator::Index, &operands);
                self.tracked(node, element)
            }
            "assignment_expression"
            | "reference_assignment_expression"
            | "augmented_assignment_expression" => self.assignment(node),
            "anonymous_function" => self.closure(node),
            "arrow_function" => self.arrow_function(node),
            "array_creation_expression" => self.array(node, &node.parts()),
            "conditional_expression" => self.conditional(node),
            "match_expression" => self.match_expression(node),
            "binary_expression" | "unary_op_expression" if Self::is_test(node) => self.test(node),
            "binary_expression" if matches!(operator_of(node), "??" | "+") => {
                let is_unreachable = self.body.flow.is_unreachable;
                let operands = self.operands(node);
                self.body.flow.is_unreachable = is_unreachable;
                self.either(node, &operands)
            }
            "binary_expression" if operator_of(node) == "|>" => {
                self.operands(node);
                self.facts.literal(node, MIXED)
            }
            "binary_expression"
            | "unary_op_expression"
            | "update_expression"
            | "print_intrinsic"
            | "sequence_expression" => {
                self.operands(node);
                self.facts.literal(node, SCALAR)
            }
            "parenthesized_expression"
            | "clone_expression"
            | "error_suppression_expression"
            | "argument"
            | "arguments" => {
                let operands = self.operands(node);
                self.either(node, &operands[..operands.len().min(1)])
            }
            "by_ref" => {
                let Some(shared) = node.named_child(0) else { return self.facts.opaque(node) };
                let value = self.argument_value(shared, true);
                self.loosen(shared);
                value
            }
            "cast_expression" => self.cast(node),
            "throw_expression" => {
                self.operands(node);
                self.body.flow.is_unreachable = true;
                self.facts.literal(node, SCALAR)
            }
            "yield_expression" => {
                let parts = node.parts();
                let yielded = match parts[..] {
                    [source] if source.kind() != "array_element_initializer" => self.value(source),
                    _ => self.array(node, &parts),
                };
                self.body.yielded.push(yielded);
                self.facts.literal(node, MIXED)
            }
            kind if kind.starts_with("include_") || kind.starts_with("require_") => {
                self.operands(node);
                self.facts.literal(node, MIXED)
            }
            _ => self.facts.opaque(node),
        }
    }

    fn torn_off(&mut self, node: Node<'_>) -> ExpressionId {
        let name = node.field("function").unwrap_or(node);
        if name.kind() == "name" {
            self.facts.occurrence(name, Meaning::Opaque(Cause::SyntaxError), Role::Reference);
        }
        self.facts.expression(node, Shape::Opaque(Cause::SyntaxError))
    }

    /// A value that may be passed by reference, and so be given one.
    pub(super) fn argument_value(&mut self, node: Node<'t>, may_be_set: bool) -> ExpressionId {
        if node.kind() == "variable_name" { self.variable(node, may_be_set) } else { self.value(node) }
    }

    /// A string that is used as a key calls nothing.
    pub(super) fn key(&mut self, node: Node<'t>) -> ExpressionId {
        let key = self.value(node);
        self.facts[key].context = Context::Key(key);
        key
    }

    fn operands(&mut self, node: Node<'t>) -> Vec<ExpressionId> {
        node.parts().into_iter().map(|it| self.value(it)).collect()
    }

    fn cast(&mut self, node: Node<'t>) -> ExpressionId {
        let value = node.field("value").map(|it| self.value(it));
        match node.field("type").map_or("", |it| self.facts.text(it)) {
            word if word.eq_ignore_ascii_case("array") => {
                let parts = [self.facts.literal(node, SCALAR), self.facts.literal(node, MIXED)];
                let anything = self.facts.operation(node, ARRAY, &parts);
                self.either(node, &value.into_iter().chain([anything]).collect::<Vec<_>>())
            }
            word if word.eq_ignore_ascii_case("object") => self.facts.literal(node, MIXED),
            _ => self.facts.literal(node, SCALAR),
        }
    }

    /// The inside of a string in which nothing is interpolated.
    pub(super) fn plain_string(&self, node: Node<'_>) -> Option<Span> {
        let is_plain = matches!(node.kind(), "string" | "encapsed_string")
            && (2..MAX_CONSTANT_BYTES).contains(&node.byte_range().len())
            && self.facts.text(node).starts_with(['\'', '"'])
            && !node.has_error()
            && node.parts().iter().all(|it| matches!(it.kind(), "string_content" | "escape_sequence"));
        is_plain.then(|| (node.start_byte() + 1..node.end_byte() - 1).into())
    }

    fn string(&mut self, node: Node<'t>) -> ExpressionId {
        if let Some(inside) = self.plain_string(node) {
            return self.facts.constant(node, self.facts.text(inside).replace("\\\\", "\\"));
        }
        for piece in node.field("value").unwrap_or(node).parts() {
            self.interpolation(piece);
        }
        self.facts.literal(node, SCALAR)
    }

    fn interpolation(&mut self, piece: Node<'t>) {
        match (piece.kind(), &piece.parts()[..]) {
            ("string_content" | "escape_sequence" | "heredoc_start" | "heredoc_end", _) => {}
            // `${name}` and `${name[0]}` are variables, and in `"$array[key]"` the key is a string.
            ("dynamic_variable_name", [name]) if name.kind() == "name" => {
                _ = self.facts.name_in(None, *name, VARIABLES)
            }
            ("dynamic_variable_name", [element])
                if element.named_child(0).is_some_and(|it| it.kind() == "name")
                    && element.kind() == "subscript_expression" =>
            {
                for (index, part) in element.parts().into_iter().enumerate() {
                    if index == 0 {
                        self.facts.name_in(None, part, VARIABLES)
                    } else {
                        self.value(part)
                    };
                }
            }
            ("subscript_expression", [array, key])
                if key.kind() == "name" && !self.facts.source()[..piece.start_byte()].ends_with('{') =>
            {
                self.value(*array);
                self.dismiss(*key);
            }
            _ => _ = self.value(piece),
        }
    }

    fn array(&mut self, node: Node<'_>, elements: &[Node<'t>]) -> ExpressionId {
        let mut entries = Vec::new();
        let mut is_keyed = elements.len() <= MAX_KEYS;
        let mut position = 0..;
        for &element in elements.iter().filter(|it| !it.is_error()) {
            let entry = match element.parts()[..] {
                [spread] if spread.kind() == "variadic_unpacking" => {
                    let source = self.operands(spread);
                    [KEYS, VALUES].map(|operator| self.facts.operation(spread, operator, &source))
                }
                [value] => {
                    let key = position.next().unwrap_or(0).to_string();
                    [self.facts.constant(start_of(value), key), self.value(value)]
                }
                [key, value] => [self.key(key), self.value(value)],
                _ => continue,
            };
            is_keyed &= matches!(self.facts[entry[0]].shape, Shape::Constant(_));
            entries.push(entry);
        }
        let array = if is_keyed {
            self.facts.operation(node, KEYED, &entries.concat())
        } else {
            let parts =
                [0, 1].map(|side| self.either(node, &entries.iter().map(|it| it[side]).collect::<Vec<_>>()));
            self.facts.operation(node, ARRAY, &parts)
        };
        for ([_, value], index) in entries.into_iter().zip(0..) {
            self.facts[value].context = Context::Slot { parent: array, index };
        }
        array
    }

    /// What stands where a class is wanted: its name, or a value.
    pub(super) fn class_operand(&mut self, node: Node<'t>) -> ExpressionId {
        match node.kind() {
            "name" | "qualified_name" | "relative_name" | "relative_scope" => self.qualified(node, CLASSES),
            _ => self.value(node),
        }
    }

    fn class_constant(&mut self, node: Node<'t>) -> ExpressionId {
        let [class, name] = node.parts()[..] else { return self.facts.opaque(node) };
        let class = self.class_operand(class);
        match self.facts.text(name) {
            word if word.eq_ignore_ascii_case("class") => {
                self.dismiss(name);
                let instance = self.facts.operation(node, INSTANCE, &[class]);
                self.facts.operation(node, WRITTEN, &[instance])
            }
            word if is_identifier(word) => self.facts.name_in(Some(class), name, CONSTANTS),
            _ => {
                self.dismiss(name);
                self.operands(name);
                self.facts.literal(node, MIXED)
            }
        }
    }

    /// The property or method of an access or a call.
    pub(super) fn member(&mut self, node: Node<'t>, sought: Namespaces) -> ExpressionId {
        let (Some(holder), Some(name)) = (node.field("object").or(node.field("scope")), node.field("name"))
        else {
            return self.facts.opaque(node);
        };
        let is_static = node.field("object").is_none();
        let base = if is_static { self.class_operand(holder) } else { self.value(holder) };
        let token = match name.kind() {
            "name" => Some(name),
            "variable_name" if is_static && sought == VARIABLES => name.named_child(0),
            _ => None,
        };
        if let Some(token) = token {
            let member = self.facts.name_in(Some(base), token, sought);
            self.facts[member].span.start = node.start_byte() as u32;
            return member;
        }
        // `$object->{'name'}` is as good as written out.
        if let Some(inside) = self.plain_string(name).filter(|it| is_identifier(self.facts.text(*it))) {
            return self.facts.name_in(Some(base), inside, sought);
        }
        self.value(name);
        if let Some(class) =
            self.class.as_ref().filter(|_| lists("$this self static", self.facts.text(holder)))
        {
            self.flag(class.declaration, if sought == FUNCTIONS { CALLS_BY_NAME } else { READS_BY_NAME });
        }
        self.facts.literal(node, MIXED)
    }
}

fn is_magic_constant(name: &str) -> bool {
    name.starts_with("__")
        && lists("__LINE__ __FILE__ __DIR__ __FUNCTION__ __CLASS__ __TRAIT__ __METHOD__ __NAMESPACE__", name)
}
