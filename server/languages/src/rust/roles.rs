//! The parts that Rust's items play.

use purlin_graph::facts::{ExpressionFact, Modifiers, Shape, Visibility};
use purlin_graph::*;

use super::family::holder;
use super::rules::RustRules;
use super::types::{peeled, variants};
use super::vocabulary::{flag, operator, space};

impl<'g> Roles<'g> for RustRules<'g> {
    fn holder(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Option<Declaration<'g>> {
        let is_block = |it: &Declaration<'g>| it.kind == Kind::Implementation;
        match member.lineage().take(2).find(is_block) {
            Some(block) => variants(peeled(&self.with(binder).self_type(block))).first()?.declaration(),
            None => member.owner().filter(|it| it.kind.is_type() || it.kind == Kind::Variant),
        }
    }

    /// The trait of a block. A trait's own bounds ask for blocks of their own.
    fn ancestors(&self, binder: &Binder<'g>, of: Declaration<'g>) -> Ancestors<'g> {
        let implemented = self.with(binder).implemented(of).filter(|_| of.kind == Kind::Implementation);
        let types: Vec<_> = implemented.iter().flat_map(variants).filter_map(Type::declaration).collect();
        Ancestors { has_unseen: implemented.is_some() && types.is_empty(), types }
    }

    fn overridden(&self, binder: &Binder<'g>, member: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.with(binder).declared_by_trait(member)
    }

    fn must_override(&self, member: Declaration<'g>) -> bool {
        holder(member).is_some_and(|it| it.kind == Kind::Implementation && !it.supertypes.is_empty())
    }

    fn is_required(&self, _: &Binder<'g>, member: Declaration<'g>) -> bool {
        holder(member).is_some_and(|it| it.kind == Kind::Trait)
            && match member.kind {
                Kind::Constant => member.value.is_none(),
                Kind::TypeAlias | Kind::TypeParameter => member.annotation.is_none() && member.is_listed(),
                _ => member.has(Modifiers::ABSTRACT),
            }
    }

    fn is_concrete(&self, _: &Binder<'g>, of: Declaration<'g>) -> bool {
        of.kind == Kind::Implementation
    }

    fn provides(&self, _: &Binder<'g>, of: Declaration<'g>, required: Declaration<'g>) -> Option<bool> {
        let is_among_members = |it: Expression<'g>| {
            matches!(it.shape, Shape::Operation(operator::MACRO, _))
                && of.extent.contains(it.span)
                && !of.members().any(|member| member.extent.contains(it.span))
        };
        let is_provided = of.members_named(required.name()).next().is_some();
        (is_provided || !of.file.all::<ExpressionFact>().any(is_among_members)).then_some(is_provided)
    }

    fn exposure(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Exposure {
        let is_library = || {
            let root = self.crate_root(declaration.scope()).file;
            self.package(root).is_none_or(|it| it.library() == root.path() || !it.has_target(root.path()))
                && root.file_name() != "main.rs"
        };
        if declaration.name == "main" && declaration.owner.is_none() && !is_library() {
            Exposure::Start
        } else if self.must_override(declaration) {
            // Operators, `?` and `drop` call an outside trait without naming it.
            let is_ours = self.overridden(binder, declaration).iter().any(|it| it.file.is_in_project());
            if is_ours { Exposure::Internal } else { Exposure::Implicit }
        } else if declaration.has(flag::EXPORTED)
            || (declaration.visibility == Visibility::Public
                && is_library()
                && !self.is_test_code(declaration))
        {
            Exposure::Public
        } else {
            Exposure::Internal
        }
    }

    fn may_be_built_in(&self, site: Occurrence<'g>) -> bool {
        site.namespaces == space::MACROS
    }

    fn is_test_file(&self, file: &'g SourceFile) -> bool {
        let mut loaders = std::iter::successors(self.loader(file), |it| self.loader(it.file)).take(32);
        file.origin().to_string().split('/').any(|it| matches!(it, "tests" | "benches"))
            || loaders.any(|it| it.lineage().any(|it| it.has(flag::FOR_TESTS)))
    }

    fn is_test_code(&self, declaration: Declaration<'g>) -> bool {
        declaration.lineage().any(|it| it.has(flag::FOR_TESTS)) || self.is_test_file(declaration.file)
    }

    fn passes_receiver(
        &self,
        _: &Binder<'g>,
        _: Expression<'g>,
        name: Occurrence<'g>,
        method: Declaration<'g>,
    ) -> bool {
        method.receiver.is_some() && !name.namespaces.contains(space::METHODS)
    }
}
