//! Python's answers to the binder, each handed to the module that knows.

use std::path::Path;
use std::rc::Rc;

use purlin_graph::facts::{Kind, Meaning, Modifiers, Operator, Shape};
use purlin_graph::*;

use super::project::PythonProject;
use super::typer::{Ancestry, Typer};
use super::vocabulary::*;
use super::{family, keywords, rename};
use crate::cache::Cache;

pub struct PythonRules<'g> {
    pub project: &'g PythonProject,
    pub sources: &'g Sources,
    pub imports: Cache<(&'g Path, String), Type<'g>>,
    pub ancestries: Memo<Declaration<'g>, Rc<Ancestry<'g>>>,
    pub generics: Memo<Declaration<'g>, Rc<[Declaration<'g>]>>,
    pub exports: Memo<(&'g SourceFile, String), Option<Binding<'g>>>,
    /// Whether only the calls that spell its name can reach a function.
    pub closed_functions: Memo<Declaration<'g>, bool>,
    pub subclasses: Cache<Declaration<'g>, Rc<[Declaration<'g>]>>,
}

impl<'g> PythonRules<'g> {
    pub fn new(project: &'g PythonProject, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            imports: Cache::new(),
            ancestries: Memo::default(),
            generics: Memo::default(),
            exports: Memo::default(),
            closed_functions: Memo::default(),
            subclasses: Cache::new(),
        }
    }

    pub fn typer<'a>(&'a self, binder: &'a Binder<'g>) -> Typer<'a, 'g> {
        Typer { binder, rules: self }
    }
}

impl<'g> Rules<'g> for PythonRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        self.typer(binder).look_up(scope, name)
    }

    fn import(&self, _: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> Type<'g> {
        self.module(from, specifier)
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.typer(binder).bind_member(receiver, name)
    }

    /// The only keys are the constructors that calls of classes imply.
    fn key(&self, binder: &Binder<'g>, call: Expression<'g>, _: Occurrence<'g>) -> Binding<'g> {
        self.typer(binder).bind_constructor(call)
    }

    fn label(&self, binder: &Binder<'g>, call: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.typer(binder).bind_label(call, name.name()).0
    }

    fn literal(&self, binder: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        self.typer(binder).builtin(name, [])
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.typer(binder).operate(operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.shape {
            Shape::Reference(name) => Some(self.typer(binder).type_of_name(expression.at(name))),
            Shape::Call { .. } => Some(self.typer(binder).type_of_call(expression)),
            _ => None,
        }
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        self.typer(binder).declared_type(declaration)
    }

    fn callable(&self, binder: &Binder<'g>, _: Expression<'g>, callee: &Type<'g>) -> Option<Signature<'g>> {
        self.typer(binder).signatures(callee).into_iter().next()
    }

    fn result(&self, binder: &Binder<'g>, function: Declaration<'g>) -> Type<'g> {
        self.typer(binder).result(function)
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.typer(binder).expected(expression)
    }

    /// A class's generics are not in its facts, so the typer matches types itself.
    fn align(&self, _: &Binder<'g>, _: &Type<'g>, _: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        None
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        let module = file.path().with_extension("");
        let steps = module.iter().map(|step| step.to_string_lossy().into_owned());
        vec![steps.filter(|step| step != "__init__").collect()]
    }

    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        family::twins(self.typer(binder), declaration)
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        family::of(self.typer(binder), declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        if declaration.is_local() && !takes_label(declaration) { Reach::File } else { Reach::Project }
    }

    /// Any class may inherit a constructor.
    fn implied_by(&self, declaration: Declaration<'g>) -> Option<&'g str> {
        (declaration.kind == Kind::Constructor).then_some("")
    }

    fn could_name(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        declaration: Declaration<'g>,
    ) -> bool {
        let typer = self.typer(binder);
        match occurrence.meaning {
            _ if occurrence.namespaces == MODULES => declaration.kind == Kind::Module,
            Meaning::Member(base) => typer.could_have(&binder.type_of(occurrence.at(base)), declaration),
            Meaning::Label(call) => {
                takes_label(declaration) && keywords::may_reach(typer, occurrence.at(call), declaration)
            }
            Meaning::Key(_) => declaration.kind == Kind::Constructor,
            _ => declaration.owner.is_none() || occurrence.file.has_syntax_errors(),
        }
    }

    fn doubt(&self, binder: &Binder<'g>, occurrence: Occurrence<'g>, _: Declaration<'g>) -> Option<Cause> {
        match occurrence.meaning {
            Meaning::Member(base) => {
                self.typer(binder).doubt(&binder.type_of(occurrence.at(base)), occurrence.name())
            }
            Meaning::Label(call) => self.typer(binder).bind_label(occurrence.at(call), occurrence.name()).1,
            _ => None,
        }
    }

    fn name_error(&self, _: Declaration<'g>, name: &str) -> Option<String> {
        rename::name_error(name)
    }

    fn objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        uses: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict> {
        rename::objections(self.typer(binder), family, uses, name)
    }

    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        let mut overriding = family::Overriding::default();
        renamed.iter().flat_map(|it| overriding.more(self.typer(binder), *it)).collect()
    }
}

/// Whether a keyword argument can name it: a parameter, or a field that a constructor may be made from.
pub fn takes_label(declaration: Declaration<'_>) -> bool {
    match declaration.kind {
        Kind::Parameter => {
            !declaration.modifiers.intersects(POSITIONAL_ONLY | KEYWORDS | Modifiers::VARIADIC)
                && declaration.owner().is_some_and(|function| function.receiver != Some(declaration.id))
        }
        Kind::Field => !declaration.has(ON_INSTANCE),
        _ => false,
    }
}
