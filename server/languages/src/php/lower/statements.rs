//! Statements, and the flow through them.

use purlin_graph::Depth;
use purlin_graph::facts::*;
use tree_sitter::Node;

use super::Lowerer;
use super::conditions::Outcomes;
use super::flow::{Exits, Flow};
use crate::php::vocabulary::*;
use crate::syntax::Syntax;

fn is_declaration(kind: &str) -> bool {
    matches!(
        kind,
        "class_declaration"
            | "interface_declaration"
            | "trait_declaration"
            | "enum_declaration"
            | "function_definition"
            | "const_declaration"
    )
}

impl<'t> Lowerer<'t> {
    pub(super) fn statements(&mut self, block: Node<'t>) {
        let children: Vec<_> = block.named_children(&mut block.walk()).collect();
        self.statement_list(&children);
    }

    /// The statements of a file, or of a namespace in braces.
    pub(super) fn namespace_body(&mut self, block: Node<'t>) {
        let children: Vec<_> = block.named_children(&mut block.walk()).collect();
        for stretch in children.chunk_by(|_, next| next.kind() != "namespace_definition") {
            self.statement_list(stretch);
            if let Some((first, last)) = stretch.first().zip(stretch.last())
                && self.depth == Depth::Whole
            {
                self.stray_docblocks((first.start_byte()..last.end_byte()).into());
            }
        }
    }

    fn statement_list(&mut self, nodes: &[Node<'t>]) {
        for (index, &node) in nodes.iter().enumerate() {
            if node.kind() == "comment" {
                self.comment(node, &nodes[index..]);
                continue;
            }
            self.statement(node);
            self.body.hints.clear();
            if self.body.function.is_none() && self.class.is_none() {
                while let Some(declaration) = self.postponed.pop() {
                    self.declaration(declaration);
                }
            }
        }
    }

    /// A `@var` says what a variable is from here on, and what the next statement assigns to it.
    fn comment(&mut self, node: Node<'_>, later: &[Node<'_>]) {
        let text = self.facts.text(node);
        if !(text.starts_with("/*") && (text.contains("@var") || text.contains("-var "))) {
            return;
        }
        let next = later.iter().find(|it| it.kind() != "comment").copied();
        let is_taken =
            |it: Node<'_>| is_declaration(it.kind()) && self.docblock_of(it, None) == Some(node.into());
        if next.is_some_and(is_taken) {
            return;
        }
        for (name, written) in self.docblock(Some(node.into())).variables.into_iter().rev() {
            let assigned =
                || self.path(next?.named_child(0).filter(|it| it.kind() == "assignment_expression")?);
            let path =
                if name.is_empty() { assigned().map(Name::new) } else { Some(format!("${name}").into()) };
            let Some(path) = path else { continue };
            let value = self.facts.operation(node, INSTANCE, &[written]);
            self.body.flow.assign(&path, value);
            self.body.hints.insert(path, value);
        }
    }

    /// What belongs to the whole program, wherever it is written.
    fn declaration(&mut self, node: Node<'t>) {
        self.within(None, self.namespace.scope, |this| match node.kind() {
            "function_definition" => this.named_function(node),
            "const_declaration" => this.constants(node),
            "argument" => this.defined_constant(node),
            _ => _ = this.class(node),
        });
    }

    pub(super) fn postpone(&mut self, declaration: Node<'t>) {
        self.postponed.push(declaration);
        self.effects += 1;
    }

    fn statement(&mut self, node: Node<'t>) {
        match node.kind() {
            "function_definition" | "const_declaration" if self.is_torn_off(node) => {}
            kind if is_declaration(kind) => self.postpone(node),
            "namespace_definition" if self.body.function.is_none() => self.namespace_definition(node),
            "namespace_use_declaration" => self.import(node),
            "compound_statement" | "colon_block" | "declare_statement" => self.statements(node),
            "if_statement" => self.if_statement(node),
            "while_statement" | "do_statement" | "for_statement" => self.conditional_loop(node),
            "foreach_statement" => self.foreach(node),
            "switch_statement" => self.switch(node),
            "try_statement" => self.try_statement(node),
            "break_statement" | "continue_statement" => self.jump(node),
            "return_statement" | "exit_statement" => {
                let values: Vec<_> = node.parts().into_iter().map(|it| self.value(it)).collect();
                self.body.returned.extend(values.into_iter().filter(|_| node.kind() == "return_statement"));
                self.body.flow.is_unreachable = true;
            }
            "goto_statement" | "named_label_statement" => self.label(node),
            "global_declaration" => {
                node.parts().into_iter().for_each(|it| self.lasting_variable(it, None, GLOBAL))
            }
            "function_static_declaration" => {
                for variable in node.parts() {
                    let initial = variable.field("value").map(|it| self.value(it));
                    if let Some(name) = variable.field("name") {
                        self.lasting_variable(name, initial, Modifiers::STATIC);
                    }
                }
            }
            "expression_statement" | "echo_statement" | "unset_statement" => {
                node.parts().into_iter().for_each(|it| _ = self.value(it));
            }
            // Whole declarations can be trusted among the wreckage, and nothing else can.
            "ERROR" => {
                let is_whole =
                    |it: &Node<'_>| it.kind().starts_with("namespace_") || is_declaration(it.kind());
                let is_in_class = node.has_token("class") || node.has_token("trait");
                let wanted =
                    |it: &Node<'_>| is_whole(it) && !(is_in_class && it.kind() == "const_declaration");
                node.parts().into_iter().filter(wanted).for_each(|it| self.statement(it));
            }
            _ => {}
        }
    }

    fn branch(&mut self, node: Node<'t>) {
        self.body.hints.clear();
        node.fields("body").into_iter().for_each(|it| self.statement(it));
    }

    fn if_statement(&mut self, node: Node<'t>) {
        let mut flows = Vec::new();
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let Outcomes { holds, mut fails } = self.condition(clause.field("condition"));
            fails.is_unreachable |= clause.kind() == "else_clause";
            self.body.flow = holds;
            self.branch(clause);
            flows.push(self.switch_to(fails));
        }
        flows.push(std::mem::take(&mut self.body.flow));
        self.body.flow = self.join(node, flows);
    }

    fn conditional_loop(&mut self, node: Node<'t>) {
        node.field("initialize").into_iter().for_each(|it| _ = self.value(it));
        self.enter_loop(node);
        if node.kind() == "do_statement" {
            self.branch(node);
            self.gather_continues(node);
        }
        let Outcomes { holds, fails } = self.condition(node.field("condition"));
        self.body.flow = holds;
        if node.kind() != "do_statement" {
            self.branch(node);
            self.gather_continues(node);
        }
        node.field("update").into_iter().for_each(|it| _ = self.value(it));
        self.leave_loop(node, fails);
    }

    fn foreach(&mut self, node: Node<'t>) {
        let [subject, target, ..] = node.parts()[..] else { return };
        let collection = self.value(subject);
        self.enter_loop(node);
        let finished = self.body.flow.clone();
        let targets = if target.kind() == "pair" { target.parts() } else { vec![target] };
        for (target, operator) in targets.into_iter().rev().zip([VALUES, KEYS]).rev() {
            let value = self.facts.operation(target, operator, &[collection]);
            self.assign(target, value);
        }
        self.branch(node);
        self.gather_continues(node);
        self.leave_loop(node, finished);
    }

    fn switch(&mut self, node: Node<'t>) {
        let has_conditions = self.subject(node);
        self.body.exits.push(Exits::default());
        let (mut fallen, mut has_default) = (None::<Flow>, false);
        for case in node.listed("body") {
            let label = case.field("value");
            has_default |= label.is_none();
            let taken =
                label.map(|it| self.case(it, has_conditions)).unwrap_or_else(|| self.body.flow.clone());
            let entered = self.join(case, fallen.into_iter().chain([taken]).collect());
            let untaken = self.switch_to(entered);
            let body: Vec<_> =
                case.named_children(&mut case.walk()).filter(|it| Some(*it) != label).collect();
            self.statement_list(&body);
            fallen = Some(self.switch_to(untaken));
        }
        let Exits { mut breaks, continues, .. } = self.body.exits.pop().unwrap_or_default();
        breaks.extend(continues.into_iter().chain(fallen));
        breaks.extend((!has_default).then(|| self.body.flow.clone()));
        self.body.flow = self.join(node, breaks);
    }

    fn jump(&mut self, node: Node<'_>) {
        let levels = node.named_child(0).and_then(|it| self.facts.text(it).parse().ok()).unwrap_or(1);
        let flow = self.body.flow.clone();
        if let Some(exits) = self.body.exits.iter_mut().rev().nth(usize::saturating_sub(levels, 1)) {
            if node.kind() == "break_statement" { &mut exits.breaks } else { &mut exits.continues }
                .push(flow);
        }
        self.body.flow.is_unreachable = true;
    }

    fn label(&mut self, node: Node<'_>) {
        let Some(name) = node.named_child(0) else { return };
        if node.kind() == "goto_statement" {
            self.facts.name_in(None, name, Namespaces::LABELS);
        } else {
            self.declare(name, Kind::Label, Namespaces::LABELS, node);
            self.body.flow.is_unreachable = false;
        }
    }

    fn try_statement(&mut self, node: Node<'t>) {
        let before = self.body.flow.clone();
        self.branch(node);
        let mut interrupted = self.body.flow.clone();
        interrupted.is_unreachable = before.is_unreachable;
        let thrown = self.join(node, vec![before, interrupted]);
        let mut flows = vec![std::mem::take(&mut self.body.flow)];
        for clause in node.parts().into_iter().filter(|it| it.kind() == "catch_clause") {
            self.body.flow = thrown.clone();
            let caught = clause.field("type").map(|it| self.written_type(it));
            if let Some(name) = clause.field("name") {
                let value = self.facts.operation(name, INSTANCE, caught.as_slice());
                self.assign(name, value);
            }
            self.branch(clause);
            flows.push(std::mem::take(&mut self.body.flow));
        }
        self.body.flow = self.join(node, flows);
        if let Some(clause) = node.part("finally_clause") {
            let is_unreachable = std::mem::take(&mut self.body.flow.is_unreachable);
            self.branch(clause);
            self.body.flow.is_unreachable |= is_unreachable;
        }
    }
}
