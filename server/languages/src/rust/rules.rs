//! Rust's answers to the binder, each handed to the module that knows.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use purlin_graph::facts::{Context, Form, Kind, Meaning, Name, Operator, Shape};
use purlin_graph::*;
use purlin_text::RelPath;

use super::family::{holder, is_in_macro_body};
use super::implementations::Blocks;
use super::modules::body_of;
use super::names::Found;
use super::project::{Package, RustProject};
use super::references::own_type;
use super::traits::Proof;
use super::vocabulary::{flag, space};
use crate::cache::Cache;

/// A package's files are known by the first of them.
type Neighbourhood<'g> = Option<&'g SourceFile>;

pub struct RustRules<'g> {
    pub project: &'g RustProject,
    pub sources: &'g Sources,
    pub packages: Cache<&'g Path, Option<Arc<Package>>>,
    pub file_lists: Cache<Option<PathBuf>, Rc<[&'g SourceFile]>>,
    /// Whether a file is the root of a crate.
    pub targets: Cache<&'g SourceFile, bool>,
    pub loaders: Cache<&'g SourceFile, Option<Declaration<'g>>>,
    pub crates: Cache<(&'g Path, Name), Option<Type<'g>>>,
    pub macros: Cache<(Neighbourhood<'g>, &'g str), Vec<Declaration<'g>>>,
    pub form_blocks: Cache<Form, Vec<Declaration<'g>>>,
    /// By a name and the bits of the namespaces that it is sought in.
    pub found: Memo<(Occurrence<'g>, u8), Found<'g>>,
    pub type_blocks: Memo<Declaration<'g>, Blocks<'g>>,
    pub trait_blocks: Memo<(Declaration<'g>, Neighbourhood<'g>), Blocks<'g>>,
    pub trait_lists: Memo<Scope<'g>, Rc<[Declaration<'g>]>>,
    pub bound_lists: Memo<Type<'g>, Rc<[Type<'g>]>>,
    pub proof_lists: Memo<(Type<'g>, Instance<'g>), Rc<[Proof<'g>]>>,
    pub projections: Memo<(Type<'g>, Instance<'g>), Type<'g>>,
    pub selections: Memo<(Type<'g>, Occurrence<'g>), Binding<'g>>,
}

/// The rules together with the binder that they answer, which most of them need.
#[derive(Clone, Copy)]
pub struct Resolver<'a, 'g> {
    rules: &'a RustRules<'g>,
    pub binder: &'a Binder<'g>,
}

impl<'g> Deref for Resolver<'_, 'g> {
    type Target = RustRules<'g>;

    fn deref(&self) -> &Self::Target {
        self.rules
    }
}

impl<'g> RustRules<'g> {
    pub fn new(project: &'g RustProject, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            packages: Cache::new(),
            file_lists: Cache::new(),
            targets: Cache::new(),
            loaders: Cache::new(),
            crates: Cache::new(),
            macros: Cache::new(),
            form_blocks: Cache::new(),
            found: Memo::default(),
            type_blocks: Memo::default(),
            trait_blocks: Memo::default(),
            trait_lists: Memo::default(),
            bound_lists: Memo::default(),
            proof_lists: Memo::default(),
            projections: Memo::default(),
            selections: Memo::default(),
        }
    }

    pub fn with<'a>(&'a self, binder: &'a Binder<'g>) -> Resolver<'a, 'g> {
        Resolver { rules: self, binder }
    }
}

impl<'g> Rules<'g> for RustRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, _: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        self.with(binder).resolve(name, name.namespaces).map(Found::binding)
    }

    fn import(&self, binder: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> Type<'g> {
        self.with(binder)
            .crate_named(from, specifier)
            .filter(|_| specifier != "proc_macro")
            .unwrap_or(Type::UNINFERRED)
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let resolver = self.with(binder);
        resolver
            .resolve(name, name.namespaces)
            .map_or_else(|| resolver.select(receiver, name), Found::binding)
    }

    fn key(&self, binder: &Binder<'g>, record: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).key(record, name)
    }

    fn literal(&self, binder: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        self.with(binder).literal(name)
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.with(binder).operate(operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        let resolver = self.with(binder);
        Some(match &expression.fact.shape {
            Shape::Reference(name) => resolver.type_of_path(expression.at(*name), &[]),
            Shape::Instantiation { generic, arguments } => {
                let arguments: Vec<_> = expression.each(arguments).collect();
                resolver.type_of_path(expression.at(*generic).occurrence()?, &arguments)
            }
            Shape::Call { callee, .. } => resolver.type_of_call(expression, expression.at(*callee)),
            Shape::Record { annotation, entries } => {
                resolver.type_of_record(expression, expression.at((*annotation)?), entries)
            }
            Shape::Compound(form, parts) => {
                Type::compound(*form, expression.each(parts).map(|it| resolver.denoted(it))).meta()
            }
            Shape::Cast { value, annotation } => {
                resolver.cast(expression.at(*value), expression.at(*annotation))
            }
            Shape::Declared(declaration) if expression.at(*declaration).kind.is_type() => {
                own_type(expression.at(*declaration)).meta()
            }
            _ => return None,
        })
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        let resolver = self.with(binder);
        match (declaration.kind, declaration.annotation()) {
            (Kind::Alias, rebound) => rebound.map(|value| binder.type_of(value)),
            (Kind::Variable | Kind::Parameter, _) if declaration.value.is_some() => {
                Some(resolver.type_of_local(declaration))
            }
            (Kind::Variable | Kind::Parameter | Kind::Constant, Some(written)) => {
                Some(resolver.denoted(written))
            }
            _ => None,
        }
    }

    fn callable(&self, _: &Binder<'g>, _: Expression<'g>, callee: &Type<'g>) -> Option<Signature<'g>> {
        match callee {
            Type::Function(signature) => Some(signature.clone()),
            _ => None,
        }
    }

    fn result(&self, binder: &Binder<'g>, function: Declaration<'g>) -> Type<'g> {
        self.with(binder).result_of(function)
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).expectation(expression)
    }

    fn align(&self, _: &Binder<'g>, _: &Type<'g>, _: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        None
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        let path = self.module_path(file);
        let from_crate = ["crate".to_owned()].into_iter().chain(path.iter().skip(1).cloned()).collect();
        vec![path, from_crate]
    }

    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.with(binder).twins(declaration)
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.with(binder).family(declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        if declaration.is_local() { Reach::File } else { Reach::Project }
    }

    fn could_name(&self, _: &Binder<'g>, occurrence: Occurrence<'g>, declaration: Declaration<'g>) -> bool {
        let is_member =
            matches!(declaration.kind, Kind::Field | Kind::Method) || holder(declaration).is_some();
        let is_dotted = occurrence.namespaces.intersects(space::FIELDS | space::METHODS);
        let is_in_macro = occurrence.owner().is_some_and(|it| it.kind == Kind::Macro || is_in_macro_body(it));
        let within =
            if declaration.has(flag::GIVEN_TO_MACRO) { space::ITEMS } else { declaration.namespaces };
        let shares_namespace = occurrence.namespaces.intersects(within)
            || (occurrence.namespaces.contains(space::UNSURE)
                && !is_dotted
                && declaration.kind != Kind::Field);
        let has_form = match occurrence.meaning {
            Meaning::Lexical if declaration.is_local() => {
                occurrence.file.has_syntax_errors() || is_in_macro && declaration.kind == Kind::TypeParameter
            }
            Meaning::Lexical => !is_member,
            _ => !declaration.is_local(),
        };
        // A macro's body is used elsewhere, and what it declares is declared elsewhere.
        let is_visible = || {
            is_in_macro
                || is_in_macro_body(declaration)
                || !is_member
                || body_of(declaration.scope()).is_none()
                || self.is_visible(declaration, occurrence.scope())
        };
        shares_namespace
            && has_form
            && (is_in_macro || takes_arguments(occurrence, declaration))
            && is_visible()
    }

    /// A method that is given to a macro outside any `impl` may land on any type, as a mock's does.
    fn doubt(&self, _: &Binder<'g>, occurrence: Occurrence<'g>, sought: Declaration<'g>) -> Option<Cause> {
        let is_homeless = sought.receiver.is_some() && holder(sought).is_none() && !is_in_macro_body(sought);
        (is_homeless && occurrence.base().is_some()).then_some(Cause::UnsupportedSyntax)
    }

    fn name_error(&self, _: Declaration<'g>, name: &str) -> Option<String> {
        super::rename::name_error(name)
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

    fn moved_file(&self, declaration: Declaration<'g>, name: &str) -> Option<(RelPath, RelPath)> {
        self.moved(declaration, name)
    }
}

/// Whether a method call has as many arguments as the method has parameters. Anything else passes.
fn takes_arguments(occurrence: Occurrence<'_>, method: Declaration<'_>) -> bool {
    match occurrence.expression().map(|it| it.context) {
        Some(Context::Callee(call))
            if occurrence.namespaces.contains(space::METHODS) && !is_in_macro_body(method) =>
        {
            occurrence.at(call).arguments().len() == method.parameters.len()
                || occurrence.file.has_syntax_errors()
        }
        _ => true,
    }
}
