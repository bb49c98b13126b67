//! PHP's answers to the binder, each handed to the module that knows.

use std::rc::Rc;

use purlin_graph::facts::{Context, Kind, Name, Operator, ScopeId};
use purlin_graph::*;
use purlin_text::RelPath;
use rustc_hash::FxHashMap;

use super::catalog::php_files;
use super::hierarchy::{Ancestry, class_of};
use super::project::PhpProject;
use super::types::{DYNAMIC, nothing};
use super::vocabulary::*;
use crate::cache::Cache;

type Declarations<'g> = Rc<[Declaration<'g>]>;

/// All that a file declares outside its functions, by its class's scope and its name in lower case.
type Outline<'g> = FxHashMap<(Option<ScopeId>, Name), Vec<Declaration<'g>>>;

pub struct PhpRules<'g> {
    pub project: &'g PhpProject,
    pub sources: &'g Sources,
    pub outlines: Cache<&'g SourceFile, Rc<Outline<'g>>>,
    /// Classes, functions and constants, by their full name and their namespaces.
    pub globals: Cache<(String, u8), Declarations<'g>>,
    pub ancestries: Memo<Declaration<'g>, Rc<Ancestry<'g>>>,
    /// For a class and a member's name, the descendants that matter to that member.
    pub heirs: Memo<(Declaration<'g>, Name), Declarations<'g>>,
    /// For a class and a member's name, the descendants that may override or assign it, if they are few.
    pub overriders: Memo<(Declaration<'g>, Name), Option<Declarations<'g>>>,
    /// For a member, the classes that have or inherit one of its family.
    pub holders: Memo<Declaration<'g>, Declarations<'g>>,
}

/// The rules together with the binder that asks, which nearly every step needs.
#[derive(Clone, Copy)]
pub struct Query<'a, 'g> {
    pub rules: &'a PhpRules<'g>,
    pub binder: &'a Binder<'g>,
}

impl<'g> PhpRules<'g> {
    pub fn new(project: &'g PhpProject, sources: &'g Sources) -> Self {
        let (ancestries, heirs, overriders, holders) = Default::default();
        Self {
            project,
            sources,
            outlines: Cache::new(),
            globals: Cache::new(),
            ancestries,
            heirs,
            overriders,
            holders,
        }
    }

    pub fn with<'a>(&'a self, binder: &'a Binder<'g>) -> Query<'a, 'g> {
        Query { rules: self, binder }
    }

    /// Whether another file may name a parameter in a call, which is all that can use one from there.
    fn may_be_label(&self, parameter: Declaration<'g>) -> bool {
        let name = parameter.name();
        let has_label = |text: &str| {
            word_offsets(text, name).any(|start| {
                let after = text[start + name.len()..].trim_start();
                after.starts_with(':') && !after.starts_with("::") && !text[..start].ends_with(['$', '>'])
            })
        };
        php_files(self.sources).any(|it| it != parameter.file && it.may_spell(name) && has_label(it.text()))
    }
}

impl<'g> Rules<'g> for PhpRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        self.with(binder).look_up(scope, name)
    }

    fn import(&self, _: &Binder<'g>, _: &'g SourceFile, class: &str) -> Type<'g> {
        match self.is_available(class) {
            true => Type::Module(Module::Path(split_name(class).0.into())),
            false => Type::foreign(class),
        }
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        match receiver {
            Type::Module(Module::Path(namespace)) => self.in_namespace(namespace, name),
            _ => self.with(binder).search(receiver, name).binding(),
        }
    }

    fn label(&self, binder: &Binder<'g>, call: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).label(call, name)
    }

    fn literal(&self, _: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        match name.strip_prefix(NAMESPACE) {
            Some(namespace) => Type::Module(Module::Path(namespace.into())),
            None if name == SCALAR => nothing(),
            None => DYNAMIC,
        }
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.with(binder).operate(operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).special_type(expression)
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        self.with(binder).declared_type(declaration)
    }

    fn callable(&self, binder: &Binder<'g>, _: Expression<'g>, callee: &Type<'g>) -> Option<Signature<'g>> {
        self.with(binder).signatures(callee).into_iter().find_map(Result::ok)
    }

    fn result(&self, binder: &Binder<'g>, function: Declaration<'g>) -> Type<'g> {
        self.with(binder).result(function)
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        matches!(expression.context, Context::Argument { .. })
            .then(|| binder.ordinary_expected(expression))?
    }

    fn default_argument(&self, binder: &Binder<'g>, generic: Declaration<'g>) -> Option<Type<'g>> {
        generic.supertypes().next().map(|bound| binder.denoted(bound))
    }

    fn align(
        &self,
        binder: &Binder<'g>,
        pattern: &Type<'g>,
        actual: &Type<'g>,
    ) -> Option<(Type<'g>, Type<'g>)> {
        self.with(binder).align(pattern, actual)
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        let namespaces = file.declarations_named(NAMESPACE).map(|it| super::names::namespace_of(it.scope()));
        namespaces.map(|it| it.split('\\').map(str::to_owned).collect()).collect()
    }

    fn twins(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.twins_of(declaration)
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.with(binder).family(declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        let is_confined = match declaration.kind {
            Kind::Alias => class_of(declaration).is_none(),
            Kind::Parameter => !self.may_be_label(declaration),
            Kind::TypeAlias => false,
            _ => declaration.is_local() && !declaration.has(GLOBAL),
        };
        if is_confined { Reach::File } else { Reach::Project }
    }

    /// A class that has descendants lends them its constructor, under names of their own.
    fn implied_by(&self, declaration: Declaration<'g>) -> Option<&'g str> {
        let class = class_of(declaration).filter(|_| declaration.kind == Kind::Constructor)?;
        let is_inherited = !self.catalog().descending(class.name()).is_empty();
        Some(if is_inherited { "" } else { class.name() })
    }

    fn could_name(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        declaration: Declaration<'g>,
    ) -> bool {
        self.with(binder).could_name(occurrence, declaration)
    }

    fn doubt(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        sought: Declaration<'g>,
    ) -> Option<Cause> {
        self.with(binder).doubt(occurrence, sought)
    }

    fn name_error(&self, declaration: Declaration<'g>, name: &str) -> Option<String> {
        super::rename::name_error(declaration, name)
    }

    fn objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        uses: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict> {
        self.with(binder).objections(family, uses, name)
    }

    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        self.with(binder).rivals(renamed)
    }

    fn moved_file(&self, declaration: Declaration<'g>, name: &str) -> Option<(RelPath, RelPath)> {
        let may_move = declaration.kind.is_type()
            && declaration.name != name
            && self.name_error(declaration, name).is_none();
        may_move.then(|| self.move_of(declaration, name))?
    }
}
