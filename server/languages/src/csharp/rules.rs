//! C#'s answers to the binder, each handed to the module that knows.

use std::cell::OnceCell;
use std::rc::Rc;

use purlin_graph::facts::{Kind, Meaning, Name, Operator, Shape};
use purlin_graph::*;

use super::directives::Directives;
use super::hierarchy::Ancestry;
use super::index::Index;
use super::members::Found;
use super::namespaces::{Imports, namespaces_of};
use super::overloads::Choice;
use super::project::Solution;
use super::vocabulary::*;
use crate::cache::Cache;

pub struct CSharpRules<'g> {
    pub project: &'g Solution,
    pub sources: &'g Sources,
    index: OnceCell<Index<'g>>,
    pub directives: Cache<&'g SourceFile, Rc<Directives<'g>>>,
    pub core_types: Cache<(&'g str, usize), Option<Declaration<'g>>>,
    pub parts: Cache<Declaration<'g>, Rc<[Declaration<'g>]>>,
    /// Whether a namespace exists for the files of one home.
    pub namespaces: Cache<(Option<usize>, Name), bool>,
    pub imports: Memo<Scope<'g>, Rc<Imports<'g>>>,
    pub ancestries: Memo<Declaration<'g>, Rc<Ancestry<'g>>>,
    pub found: Memo<Occurrence<'g>, Found<'g>>,
    pub choices: Memo<(Occurrence<'g>, usize), Rc<Choice<'g>>>,
    pub subtypes: Cache<Declaration<'g>, Rc<[Declaration<'g>]>>,
    pub ties: Cache<(Declaration<'g>, &'g str), Rc<[[Declaration<'g>; 2]]>>,
}

/// The rules together with the binder that asks, which nearly every step needs.
#[derive(Clone, Copy)]
pub struct Query<'a, 'g> {
    pub rules: &'a CSharpRules<'g>,
    pub binder: &'a Binder<'g>,
}

impl<'g> CSharpRules<'g> {
    pub fn new(project: &'g Solution, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            index: OnceCell::new(),
            directives: Cache::new(),
            core_types: Cache::new(),
            parts: Cache::new(),
            namespaces: Cache::new(),
            imports: Memo::default(),
            ancestries: Memo::default(),
            found: Memo::default(),
            choices: Memo::default(),
            subtypes: Cache::new(),
            ties: Cache::new(),
        }
    }

    pub fn with<'a>(&'a self, binder: &'a Binder<'g>) -> Query<'a, 'g> {
        Query { rules: self, binder }
    }

    pub fn index(&self) -> &Index<'g> {
        self.index.get_or_init(|| Index::new(self.sources))
    }
}

impl<'g> Rules<'g> for CSharpRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, _: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        Some(self.with(binder).bind(name))
    }

    fn import(&self, _: &Binder<'g>, from: &'g SourceFile, namespace: &str) -> Type<'g> {
        self.namespace_from(from, namespace)
            .map_or(Type::foreign(namespace), |it| Type::Module(Module::Path(it)))
    }

    fn member(&self, binder: &Binder<'g>, _: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).bind(name)
    }

    fn key(&self, binder: &Binder<'g>, _: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).bind(name)
    }

    fn label(&self, binder: &Binder<'g>, call: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).label(call, name)
    }

    fn literal(&self, binder: &Binder<'g>, at: Expression<'g>, _: &str) -> Type<'g> {
        match &at.fact.shape {
            Shape::Literal(name) if name != NULL && name != ANY_VALUE => self.with(binder).core(name),
            Shape::Literal(marker) => Type::Constant(marker.clone()),
            _ => Type::UNINFERRED,
        }
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.with(binder).operate(operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).special_type(expression)
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        match declaration.kind {
            Kind::Alias => declaration.annotation().map(|it| binder.type_of(it)),
            Kind::TypeParameter => Some(Type::Parameter(self.main_generic(declaration)).meta()),
            kind if kind.is_type() => Some(Type::Named(self.with(binder).own_instance(declaration)).meta()),
            _ => None,
        }
    }

    /// [`Query::type_of_call`] needs the name that is called, which a type does not give.
    fn callable(&self, _: &Binder<'g>, _: Expression<'g>, _: &Type<'g>) -> Option<Signature<'g>> {
        None
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).expected(expression)
    }

    fn align(&self, _: &Binder<'g>, _: &Type<'g>, _: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        None
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        namespaces_of(file).map(|path| path.split('.').map(str::to_owned).collect()).collect()
    }

    /// A bare class name means the class, and not its constructors.
    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let owner = declaration.owner().filter(|_| declaration.kind == Kind::Constructor);
        let parts = owner.map(|it| self.parts(it).to_vec()).unwrap_or_default();
        [parts, self.with(binder).twins(declaration)].concat()
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.with(binder).family(declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        if self.is_kept_in_its_file(declaration) { Reach::File } else { Reach::Project }
    }

    fn implied_by(&self, declaration: Declaration<'g>) -> Option<&'g str> {
        match (declaration.kind, declaration.name()) {
            (Kind::Constructor, _) | (Kind::Method, "Deconstruct") => Some(""),
            (Kind::Class, name) => name.strip_suffix(ATTRIBUTE).filter(|it| !it.is_empty()),
            (Kind::Method, "GetEnumerator" | "GetAsyncEnumerator" | "MoveNext" | "MoveNextAsync")
            | (Kind::Field, "Current") => Some("foreach"),
            (Kind::Method, "GetAwaiter" | "GetResult") | (Kind::Field, "IsCompleted") => Some("await"),
            (
                Kind::Method,
                "Select" | "SelectMany" | "Where" | "Join" | "GroupJoin" | "GroupBy" | "OrderBy",
            ) => Some("from"),
            (Kind::Method, "Add") => declaration.receiver.map_or(Some("new"), |_| Some("")),
            _ => None,
        }
    }

    fn could_name(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        declaration: Declaration<'g>,
    ) -> bool {
        let is_parameter = declaration.kind == Kind::Parameter || super::family::is_positional(declaration);
        match occurrence.meaning {
            Meaning::Label(_) => is_parameter,
            _ => self.with(binder).could_name(occurrence, declaration),
        }
    }

    fn name_error(&self, declaration: Declaration<'g>, name: &str) -> Option<String> {
        super::rename::name_error(declaration, name)
    }

    fn objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        _: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict> {
        self.with(binder).objections(family, name)
    }

    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        renamed.iter().flat_map(|it| self.with(binder).rivals(*it)).collect()
    }
}
