//! Items: functions, types, traits, implementations and modules.

use purlin_graph::facts::*;
use tree_sitter::Node;

use super::attributes::Preamble;
use super::patterns::Binds;
use super::{Exits, Lowerer};
use crate::rust::vocabulary::{flag, form, operator, space};
use crate::syntax::Syntax;

impl Lowerer<'_> {
    /// Lowers `node` if it is an item, and says whether it was.
    pub(super) fn item(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> bool {
        let lower: fn(&mut Self, Node<'_>, &Preamble<'_>) -> Option<()> = match node.kind() {
            "function_item" | "function_signature_item" => Self::function,
            "struct_item" | "union_item" | "enum_item" => Self::data_type,
            "type_item" | "associated_type" => Self::type_alias,
            "const_item" | "static_item" => Self::global,
            "trait_item" => Self::trait_item,
            "impl_item" => Self::implementation,
            "mod_item" => Self::module,
            "foreign_mod_item" => Self::foreign_block,
            "use_declaration" => Self::import,
            "extern_crate_declaration" => Self::extern_crate,
            "macro_definition" => Self::macro_definition,
            _ => return false,
        };
        // The body of a macro may use the variables around its definition.
        let outer = (self.facts.scope, std::mem::replace(&mut self.marks, Namespaces::empty()));
        if node.kind() != "macro_definition" {
            self.enter_item_scope();
        }
        self.far_reaching +=
            usize::from(matches!(node.kind(), "impl_item" | "macro_definition" | "mod_item"));
        lower(self, node, preamble);
        (self.facts.scope, self.marks) = outer;
        true
    }

    /// A block with items is looked into as a module is.
    pub(super) fn enter_item_scope(&mut self) {
        self.facts.scope = self.item_scope;
        if self.facts[self.item_scope].kind == ScopeKind::Local {
            self.facts[self.item_scope].kind = ScopeKind::Members;
        }
    }

    /// The trait or implementation whose body this is.
    fn container(&self) -> Option<&DeclarationFact> {
        let owner = &self.facts[self.facts.owner?];
        let is_container = matches!(owner.kind, Kind::Trait | Kind::Implementation);
        (is_container && owner.members == Some(self.facts.scope)).then_some(owner)
    }

    fn named_item(&mut self, node: Node<'_>, kind: Kind, within: Namespaces) -> Option<DeclarationId> {
        let container = self.container();
        let is_of_trait = container.is_some_and(|it| it.kind == Kind::Trait || !it.supertypes.is_empty());
        let item = self.declare(node.field("name")?, kind, node, within);
        let visibility = self.visibility(node.child_of_kind("visibility_modifier"));
        self.facts[item].visibility = if is_of_trait { Visibility::Public } else { visibility };
        Some(item)
    }

    /// `pub(super)` counts as protected, and `pub(in path)` as visible in the crate.
    pub(super) fn visibility(&mut self, modifier: Option<Node<'_>>) -> Visibility {
        let Some(modifier) = modifier else { return Visibility::Private };
        match modifier.named_child(0).map(|path| (path, path.kind())) {
            None => Visibility::Public,
            Some((_, "self")) => Visibility::Private,
            Some((_, "super")) => Visibility::Protected,
            Some((_, "crate")) => Visibility::Unit,
            Some((path, _)) => {
                self.path(path, space::TYPES);
                Visibility::Unit
            }
        }
    }

    fn function(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let parameters = node.field("parameters")?;
        let is_receiver = |it: Node<'_>| {
            it.kind() == "self_parameter" || it.field("pattern").is_some_and(|it| it.kind() == "self")
        };
        let has_receiver = parameters.parts().into_iter().any(is_receiver);
        let kind = if has_receiver || self.container().is_some() { Kind::Method } else { Kind::Function };
        let within = if has_receiver { space::VALUES | space::METHODS } else { space::VALUES };
        let function = self.named_item(node, kind, within)?;
        let body = node.field("body");
        let modifiers = &mut self.facts[function].modifiers;
        modifiers.set(Modifiers::ABSTRACT, body.is_none());
        modifiers.set(Modifiers::STATIC, kind == Kind::Method && !has_receiver);
        modifiers.set(
            Modifiers::ASYNC,
            node.child_of_kind("function_modifiers").is_some_and(|it| it.has_token("async")),
        );
        self.inside(function, |this| {
            this.attributes(preamble, Some(function));
            this.generics(node, function);
            let annotation = node.field("return_type").map(|it| this.written_type(it));
            this.facts[function].annotation = annotation;
            for (preamble, parameter) in this.with_preambles(parameters) {
                this.attributes(&preamble, None);
                if is_receiver(parameter) {
                    this.facts[function].receiver = Some(this.receiver(parameter));
                } else if parameter.kind() != "variadic_parameter" {
                    let written = this.written_type(parameter.field("type").unwrap_or(parameter));
                    let declared = this.parameter(parameter, Some(written), None);
                    this.facts[function].parameters.push(declared);
                }
            }
            if let Some(body) = body.filter(|_| this.is_whole) {
                this.exits.push(Exits { annotation, values: Vec::new() });
                let far_reaching = this.far_reaching;
                let value = this.block(body);
                if this.far_reaching == far_reaching && !this.is_in_macro_definition() {
                    this.facts.seal(body);
                }
                this.facts[value].context = annotation.map_or(Context::None, Context::Annotated);
                this.exits.pop();
            }
        });
        Some(())
    }

    fn is_in_macro_definition(&self) -> bool {
        let mut owners = std::iter::successors(self.facts.owner, |owner| self.facts[*owner].owner);
        owners.any(|owner| self.facts[owner].kind == Kind::Macro)
    }

    fn receiver(&mut self, node: Node<'_>) -> DeclarationId {
        node.child_of_kind("lifetime").into_iter().for_each(|lifetime| self.label(lifetime));
        let mut annotation = match node.field("type") {
            Some(written) => self.written_type(written),
            None => self.implied("Self", node.start_byte(), Meaning::Lexical, space::TYPES),
        };
        if node.has_token("&") {
            annotation = self.facts.expression(node, Shape::Compound(form::REFERENCE, [annotation].into()));
        }
        let receiver = self.declare_implied("self", Kind::Parameter, node, space::VALUES);
        self.facts[receiver].annotation = Some(annotation);
        receiver
    }

    /// A parameter of a function or a closure, with the variables of its pattern.
    pub(super) fn parameter(
        &mut self,
        node: Node<'_>,
        annotation: Option<ExpressionId>,
        given: Option<ExpressionId>,
    ) -> DeclarationId {
        let pattern = if node.kind() == "parameter" { node.field("pattern") } else { given.map(|_| node) };
        let name = pattern.filter(|it| it.kind() == "identifier");
        let parameter = match name {
            Some(name) => self.declare(name, Kind::Parameter, node, space::VALUES),
            None => self.declare_implied("", Kind::Parameter, node, Namespaces::empty()),
        };
        let operands: Vec<_> = annotation.into_iter().chain(given).collect();
        let value = match (annotation, given) {
            (None, Some(given)) => given,
            _ => self.facts.operation(node, operator::ASCRIBED, &operands),
        };
        (self.facts[parameter].annotation, self.facts[parameter].value) = (annotation, Some(value));
        if let (Some(pattern), None) = (pattern, name) {
            self.pattern(pattern, value, Binds::Parameters);
        }
        parameter
    }

    fn declare_self(&mut self, node: Node<'_>, meaning: ExpressionId) {
        let alias = self.declare_implied("Self", Kind::TypeAlias, node, Namespaces::ORDINARY);
        self.facts[alias].annotation = Some(meaning);
    }

    /// A type with its own generics as arguments.
    fn own_type(&mut self, node: Node<'_>, declaration: DeclarationId) -> ExpressionId {
        self.facts.expression(node, Shape::Declared(declaration))
    }

    fn data_type(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let is_enum = node.kind() == "enum_item";
        let body = node.field("body");
        let is_value = body.is_none_or(|it| it.kind() == "ordered_field_declaration_list");
        let within = if is_value { Namespaces::ORDINARY } else { space::TYPES };
        let item = self.named_item(node, if is_enum { Kind::Enum } else { Kind::Struct }, within)?;
        self.inside(item, |this| {
            let own = this.own_type(node, item);
            this.declare_self(node, own);
            this.generics(node, item);
            this.attributes(preamble, Some(item));
            this.open_members();
            match body {
                Some(body) if is_enum => {
                    for (preamble, variant) in this.with_preambles(body) {
                        this.variant(variant, &preamble);
                    }
                }
                Some(body) => this.fields(body, item),
                None => {}
            }
        });
        self.projections(node, preamble);
        Some(())
    }

    fn variant(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let variant = self.declare(node.field("name")?, Kind::Variant, node, Namespaces::ORDINARY);
        self.inside(variant, |this| {
            this.attributes(preamble, Some(variant));
            if let Some(discriminant) = node.field("value").filter(|_| this.is_whole) {
                this.expression(discriminant);
            }
            this.open_members();
            node.field("body").into_iter().for_each(|body| this.fields(body, variant));
        });
        Some(())
    }

    fn fields(&mut self, body: Node<'_>, owner: DeclarationId) {
        let is_tuple = body.kind() == "ordered_field_declaration_list";
        self.facts[owner].modifiers.set(flag::TUPLE, is_tuple);
        let mut modifier = None;
        for (preamble, node) in self.with_preambles(body) {
            let field = match node.field("name") {
                _ if node.kind() == "visibility_modifier" => {
                    self.attributes(&preamble, None);
                    modifier = Some(node);
                    continue;
                }
                _ if is_tuple => {
                    let position = self.facts[owner].parameters.len().to_string();
                    let field = self.declare_implied(&position, Kind::Field, node, space::FIELDS);
                    self.facts[owner].parameters.push(field);
                    field
                }
                Some(name) => self.declare(name, Kind::Field, node, space::FIELDS),
                None => continue,
            };
            if self.facts[owner].kind != Kind::Variant {
                self.facts[field].visibility =
                    self.visibility(modifier.take().or(node.child_of_kind("visibility_modifier")));
            }
            self.facts.owner = Some(field);
            self.attributes(&preamble, Some(field));
            let written = if is_tuple { Some(node) } else { node.field("type") };
            self.facts[field].annotation = written.map(|it| self.written_type(it));
            self.facts.owner = Some(owner);
        }
    }

    fn type_alias(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let alias = self.named_item(node, Kind::TypeAlias, space::TYPES)?;
        self.inside(alias, |this| {
            this.attributes(preamble, Some(alias));
            this.generics(node, alias);
            this.facts[alias].supertypes = this.bounds(node.field("bounds")).into();
            this.facts[alias].annotation = node.field("type").map(|it| this.written_type(it));
        });
        Some(())
    }

    fn global(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let is_static = node.kind() == "static_item";
        let item =
            self.named_item(node, if is_static { Kind::Variable } else { Kind::Constant }, space::VALUES)?;
        self.inside(item, |this| {
            this.attributes(preamble, Some(item));
            let written = this.written_type(node.field("type")?);
            // The macros for thread and task locals wrap the written type in a key.
            this.facts[item].annotation = Some(match this.macro_name {
                name if is_static && name.ends_with("thread_local") => {
                    this.facts.operation(node, operator::THREAD_LOCAL, &[written])
                }
                name if is_static && name.ends_with("_local") => this.unknown(node),
                _ => written,
            });
            let value = this.expression(node.field("value").filter(|_| this.is_whole)?);
            this.facts[value].context = Context::Annotated(written);
            Some(())
        })
    }

    fn trait_item(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let item = self.named_item(node, Kind::Trait, space::TYPES)?;
        self.inside(item, |this| {
            this.facts[item].receiver =
                Some(this.declare_implied("Self", Kind::TypeParameter, node, space::TYPES));
            this.attributes(preamble, Some(item));
            this.generics(node, item);
            this.facts[item].supertypes = this.bounds(node.field("bounds")).into();
            this.open_members();
            this.statements(node.field("body")?);
            Some(())
        })
    }

    fn implementation(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let written = node.field("type")?;
        let block = self.declare_implied("", Kind::Implementation, node, Namespaces::empty());
        let mut head = written;
        while let Some(inner) = head.field("type").or(head.field("trait")).or(head.field("name")) {
            head = inner;
        }
        if head.child_count() == 0 {
            self.facts[block].attached_to = Some(self.facts.text(self.token(head)).into());
        }
        self.inside(block, |this| {
            this.generics(node, block);
            let own = this.written_type(written);
            this.facts[block].annotation = Some(own);
            this.declare_self(node, own);
            this.attributes(preamble, Some(block));
            let implemented = node.field("trait").map(|it| this.written_type(it));
            this.facts[block].supertypes.extend(implemented.filter(|_| !node.has_token("!")));
            this.open_members();
            this.statements(node.field("body")?);
            Some(())
        })
    }

    fn module(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        let module = self.named_item(node, Kind::Module, space::TYPES)?;
        self.attributes(preamble, Some(module));
        let body = node.field("body")?;
        self.inside(module, |this| {
            this.open_members();
            this.statements(body);
        });
        Some(())
    }

    fn foreign_block(&mut self, node: Node<'_>, preamble: &Preamble<'_>) -> Option<()> {
        self.attributes(preamble, None);
        for (mut preamble, item) in self.with_preambles(node.field("body")?) {
            preamble.is_foreign = true;
            self.item(item, &preamble);
        }
        Some(())
    }
}
