//! Assignments, which in JavaScript also declare: members of `this`, of prototypes and of functions.

use purlin_graph::Lowering;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::patterns::Target;
use super::{Lowerer, This, first_part, is_function, key_span};
use crate::syntax::Syntax;
use crate::typescript::vocabulary::*;

impl<'t> Lowerer<'t> {
    pub(super) fn assignment(&mut self, node: Node<'t>) -> ExpressionId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.facts.opaque(node);
        };
        let value = if let Some(value) = self.assigned_export(node, left, right) {
            value
        } else if let Some(value) = self.assigned_member(node, left, right) {
            value
        } else if let Some(value) = self.assigned_under_symbol(node, left, right) {
            value
        } else if matches!(left.kind(), "object_pattern" | "array_pattern") {
            let value = self.expression(right);
            self.pattern(left, value, Target::Assign);
            value
        } else {
            let is_keyed_method = left.kind() == "subscript_expression" && is_function(right);
            let holder = left.field("object").filter(|_| is_keyed_method).and_then(|it| self.holder(it));
            let value = match holder {
                Some((holder, _)) => {
                    let this = This { value: Some(holder), holder: Some(holder), ..This::default() };
                    self.value_of_member(right, this)
                }
                None => self.expression(right),
            };
            self.assign(left, value);
            value
        };
        self.facts.operation(node, SAME, &[value])
    }

    pub(super) fn assign(&mut self, left: Node<'t>, value: ExpressionId) {
        let target = self.reference(left);
        let path = self.facts.text(left);
        let variable = self.declared_so_far(path).filter(|it| self.facts[*it].modifiers.contains(EVOLVING));
        match variable {
            Some(variable) => self.add_later_value(variable, value),
            None => self.facts[value].context = Context::Like(target),
        }
        self.note_assignment(path, Some(value));
    }

    fn assigned_member(&mut self, node: Node<'t>, left: Node<'t>, right: Node<'t>) -> Option<ExpressionId> {
        let (object, name) = (left.field("object")?, left.field("property")?);
        if name.kind() != "property_identifier" {
            return None;
        }
        let is_on_export = object.field("object").is_some_and(|it| self.is_exports(it)) && is_function(right);
        let (holder, owner_name) = match object.field("property").filter(|_| is_on_export) {
            Some(export) => (self.reference(object), Some(self.facts.text(export))),
            None => self.holder(object)?,
        };
        let member = self.put_on(holder, owner_name, |facts| facts.declare(name, Kind::Field, node));
        let this = This { value: Some(holder), holder: Some(holder), ..This::default() };
        let value = self.assigned_value(member, right, this);
        self.note_assignment(self.facts.text(left), None);
        Some(value)
    }

    /// `this[key] = value` declares a member too, if the key is a symbol that this file makes.
    fn assigned_under_symbol(
        &mut self,
        node: Node<'t>,
        left: Node<'t>,
        right: Node<'t>,
    ) -> Option<ExpressionId> {
        let key = left.field("index").filter(|it| it.kind() == "identifier" && !is_function(right))?;
        let (holder, _) = self.holder(left.field("object").filter(|it| it.kind() == "this")?)?;
        let symbol = &self.facts[self.declared_so_far(self.facts.text(key))?];
        let made = self.facts[symbol.value.filter(|_| symbol.kind == Kind::Constant)?].span;
        let name = symbol_member_name(&symbol.name, self.facts.text(made))?;
        self.expression(key);
        let member = self.put_on(holder, None, |facts| facts.declare_implied(&name, Kind::Field, node));
        let value = self.assigned_value(member, right, self.this);
        self.note_assignment(self.facts.text(left), None);
        Some(value)
    }

    /// The value of a declaration that an assignment makes.
    pub(super) fn assigned_value(
        &mut self,
        member: DeclarationId,
        node: Node<'t>,
        this: This,
    ) -> ExpressionId {
        if is_function(node) {
            let is_member = self.facts[member].modifiers.contains(ASSIGNED);
            self.facts[member].kind = if is_member { Kind::Method } else { Kind::Function };
        }
        // Calls in any other value belong to the function that assigns it.
        let owner = self.facts.owner.filter(|_| !is_function(node)).unwrap_or(member);
        self.inside(owner, |lowerer| {
            let annotation = lowerer.doc_annotation();
            let value = lowerer.value_of_member(node, this);
            if let Some(annotation) = annotation {
                lowerer.facts[value].context = Context::Annotated(annotation);
            } else if lowerer.facts[member].modifiers.contains(ASSIGNED)
                && matches!(node.kind(), "new_expression" | "call_expression" | "identifier")
            {
                lowerer.facts[value].context = Context::Returned { function: member, index: None };
            }
            (lowerer.facts[member].annotation, lowerer.facts[member].value) = (annotation, Some(value));
            value
        })
    }

    /// The object that an assignment to a member of `object` declares that member on, with its name.
    fn holder(&mut self, object: Node<'t>) -> Option<(ExpressionId, Option<&'t str>)> {
        if object.kind() == "this" {
            return self.this.holder.filter(|_| self.is_javascript).map(|holder| (holder, None));
        }
        let is_prototype = object.field("property").is_some_and(|it| self.facts.text(it) == "prototype");
        let named = if is_prototype && self.is_javascript { object.field("object")? } else { object };
        let name = self.facts.text(named);
        if named.kind() != "identifier" || !self.takes_members(name) {
            return None;
        }
        Some((self.reference(object), Some(name)))
    }

    /// Whether a name stands for a function, class or literal that this file makes and does not type.
    fn takes_members(&self, name: &str) -> bool {
        let Some(declaration) = self.declared_so_far(name).map(|id| &self.facts[id]) else {
            return self.hoisted.contains(name);
        };
        if declaration.modifiers.contains(SIGNATURE) {
            return true;
        }
        let mut value = declaration.value.map(|id| &self.facts[id].shape);
        while let Some(Shape::Operation(SAME, operand)) = value {
            value = Some(&self.facts[operand[0]].shape);
        }
        match declaration.kind {
            Kind::Class => self.is_javascript,
            Kind::Function => declaration.annotation.is_none(),
            Kind::Variable | Kind::Constant => {
                self.is_javascript
                    && declaration.annotation.is_none()
                    && matches!(value, Some(Shape::Declared(_)))
            }
            _ => false,
        }
    }

    fn put_on(
        &mut self,
        holder: ExpressionId,
        owner_name: Option<&str>,
        declare: impl FnOnce(&mut Lowering<'t>) -> DeclarationId,
    ) -> DeclarationId {
        // A member of `this` is known by its class, and not by the method that assigns it.
        let owner = |id: &DeclarationId| self.facts[*id].owner;
        let is_type = |id: &DeclarationId| {
            let fact = &self.facts[*id];
            fact.attached_to.is_some()
                || (!fact.name.is_empty() && fact.kind == Kind::Function)
                || fact.kind.is_type()
        };
        let around =
            std::iter::successors(self.facts.owner, owner).find(is_type).filter(|_| owner_name.is_none());
        let (owner, attached_to) = match around.map(|id| (id, &self.facts[id])) {
            Some((_, method)) if method.attached_to.is_some() => (method.owner, method.attached_to.clone()),
            Some((holder, _)) => (Some(holder), None),
            None => (self.facts.owner, owner_name.map(Name::from)),
        };
        let here = std::mem::replace(&mut self.facts.scope, ScopeId::FILE);
        let member = declare(&mut self.facts);
        (self.facts.scope, self.earliest_changed) = (here, 0);
        let fact = &mut self.facts[member];
        fact.namespaces = Namespaces::empty();
        fact.modifiers.insert(ASSIGNED);
        (fact.owner, fact.attached_to) = (owner, attached_to);
        fact.attributes.push(holder);
        member
    }

    /// `Object.create(prototype)` makes a literal with all that the prototype has, and
    /// `Object.defineProperty` a member.
    pub(super) fn derived_object(&mut self, call: Node<'t>) -> Option<ExpressionId> {
        let callee = call.field("function").filter(|_| self.is_javascript)?;
        match (self.facts.text(callee), &call.field("arguments")?.parts()[..]) {
            ("Object.create", &[prototype]) if prototype.kind() != "null" => {
                self.expression(callee);
                let prototype = self.expression(prototype);
                let (literal, expression) = self.nameless(Kind::Struct, call);
                self.facts[literal].supertypes.push(prototype);
                Some(expression)
            }
            ("Object.defineProperty", &[object, key, descriptor]) if key.kind() == "string" => {
                let (holder, owner_name) = self.holder(object)?;
                let callee = self.expression(callee);
                self.put_on(holder, owner_name, |facts| facts.declare(key_span(key), Kind::Field, call));
                let arguments = [holder, self.facts.literal(key, "string"), self.expression(descriptor)];
                Some(self.call_with(call, callee, &arguments))
            }
            _ => None,
        }
    }

    /// A variable that starts as `[]` holds whatever is pushed to it.
    pub(super) fn pushed(&mut self, node: Node<'t>, call: ExpressionId) -> Option<()> {
        let callee = node.field("function")?;
        callee.field("property").filter(|it| matches!(self.facts.text(*it), "push" | "unshift"))?;
        let list = self.declared_so_far(self.facts.text(callee.field("object")?))?;
        let first_value = self.facts[list].value.filter(|_| self.facts[list].annotation.is_none())?;
        let Shape::Call { arguments, .. } = &self.facts[call].shape else { return None };
        let items: Vec<_> = arguments.iter().map(|it| it.value).collect();
        if matches!(&self.facts[first_value].shape, Shape::Operation(LIST, items) if items.is_empty()) {
            let later = self.facts.operation(node, LIST, &items);
            self.add_later_value(list, later);
        }
        Some(())
    }

    /// Records the calls that make one constructor function extend another.
    pub(super) fn inheritance(&mut self, node: Node<'t>, call: ExpressionId) {
        let Shape::Call { arguments, .. } = &self.facts[call].shape else { return };
        let (&[derived, base], Some(callee)) = (&arguments[..], node.field("function")) else { return };
        let written = node.field("arguments").and_then(first_part).map_or("", |it| self.facts.text(it));
        let (derived, base) = match self.facts.text(callee.field("property").unwrap_or(callee)) {
            "inherits" => (derived.value, self.facts.operation(node, INSTANCE, &[base.value])),
            "setPrototypeOf" if written.ends_with(".prototype") => {
                match self.facts.occurrence_of(derived.value).map(|it| it.meaning) {
                    Some(Meaning::Member(function)) => (function, base.value),
                    _ => return,
                }
            }
            _ => return,
        };
        let prototype = self.facts.declare_implied("prototype", Kind::Field, node);
        let fact = &mut self.facts[prototype];
        (fact.namespaces, fact.value) = (Namespaces::empty(), Some(base));
        fact.modifiers.insert(ASSIGNED);
        fact.attributes.push(derived);
        self.earliest_changed = 0;
    }
}
