//! The answers of C and C++ to the binder, each handed to the module that knows.

use std::cell::OnceCell;
use std::rc::Rc;

use purlin_graph::facts::{Meaning, Name, Operator};
use purlin_graph::*;

use super::homes::Home;
use super::includes::{Among, Closure, is_standard};
use super::macro_arguments::Uses;
use super::macros::parameter_spelled;
use super::members::Ancestry;
use super::project::CProject;
use super::reading::directives::Directive;
use super::types::{built_in, plain, pointee};
use super::vocabulary::*;
use crate::cache::Cache;
use crate::fit::Fit;

type Files<'g> = Rc<[&'g SourceFile]>;
type Several<'g> = Rc<[Declaration<'g>]>;

pub struct CRules<'g> {
    pub project: &'g CProject,
    pub sources: &'g Sources,
    pub files: OnceCell<Vec<&'g SourceFile>>,
    pub notes: Cache<&'g SourceFile, Rc<[&'g str]>>,
    pub definitions: Cache<&'g SourceFile, Rc<[Directive<'g>]>>,
    /// By the file, and by whether headers outside the project count.
    pub included: Cache<(&'g SourceFile, bool), Files<'g>>,
    pub closures: Cache<(&'g SourceFile, bool), Rc<Closure<'g>>>,
    pub declarers: Cache<(&'g SourceFile, Name), bool>,
    pub declaring: Cache<Name, Files<'g>>,
    pub declared: Cache<(&'g SourceFile, Name, Among), Several<'g>>,
    pub namesakes: Cache<&'g str, Several<'g>>,
    /// Whether some file that spells a name includes both of two headers.
    pub companions: Cache<(&'g SourceFile, &'g SourceFile, &'g str), bool>,
    pub namespaces: Cache<Scope<'g>, Name>,
    pub directives: Cache<&'g SourceFile, Rc<[Scope<'g>]>>,
    pub invocations: Cache<Declaration<'g>, Option<Rc<[Occurrence<'g>]>>>,
    pub opened: Cache<(&'g SourceFile, Name), bool>,
    pub captured: Cache<Declaration<'g>, bool>,
    pub identities: Memo<Declaration<'g>, Name>,
    pub ancestries: Memo<Instance<'g>, Ancestry<'g>>,
    pub overridden: Memo<Declaration<'g>, Rc<[(Declaration<'g>, Fit)]>>,
    pub lenders: Memo<Declaration<'g>, Rc<[Option<Declaration<'g>>]>>,
    pub uses: Memo<(Declaration<'g>, usize), Uses>,
}

/// The rules together with the binder that asks, which nearly every step needs.
#[derive(Clone, Copy)]
pub struct Query<'a, 'g> {
    pub rules: &'a CRules<'g>,
    pub binder: &'a Binder<'g>,
}

impl<'g> CRules<'g> {
    pub fn new(project: &'g CProject, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            files: OnceCell::new(),
            notes: Cache::new(),
            definitions: Cache::new(),
            included: Cache::new(),
            closures: Cache::new(),
            declarers: Cache::new(),
            declaring: Cache::new(),
            declared: Cache::new(),
            namesakes: Cache::new(),
            companions: Cache::new(),
            namespaces: Cache::new(),
            directives: Cache::new(),
            invocations: Cache::new(),
            opened: Cache::new(),
            captured: Cache::new(),
            identities: Memo::default(),
            ancestries: Memo::default(),
            overridden: Memo::default(),
            lenders: Memo::default(),
            uses: Memo::default(),
        }
    }

    pub fn with<'a>(&'a self, binder: &'a Binder<'g>) -> Query<'a, 'g> {
        Query { rules: self, binder }
    }
}

impl<'g> Rules<'g> for CRules<'g> {
    fn special_binding(&self, binder: &Binder<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        let query = self.with(binder);
        match name.meaning {
            Meaning::Member(_) if parameter_spelled(name).is_some() => Binding::to(parameter_spelled(name)),
            Meaning::Lexical | Meaning::Member(_) => Some(match query.resolve(name, None) {
                unknown @ Binding::Unknown(_) => query
                    .in_every_expansion(name)
                    .or_else(|| Binding::to(provisional(name)))
                    .unwrap_or(unknown),
                Binding::Foreign if provisional(name).is_some_and(|it| query.is_member(it)) => {
                    Binding::to(provisional(name))?
                }
                found => query.constructor(name, &found).unwrap_or(found),
            }),
            Meaning::Opaque(_) => Binding::to(provisional(name)),
            _ => None,
        }
    }

    /// A using-declaration, for the sake of one use of its name.
    fn key(&self, binder: &Binder<'g>, usage: Expression<'g>, token: Occurrence<'g>) -> Binding<'g> {
        let aliases = token
            .file
            .declarations_named(token.name())
            .filter(|it| it.kind == Kind::Alias && it.extent.contains(token.span));
        let imported = aliases.filter_map(|it| it.value()?.occurrence()).map(|it| binder.find(it)).next();
        let used = usage.occurrence().map(|it| self.with(binder).resolve(it, None));
        let is_needed = |used: &Binding<'g>| {
            imported.as_ref().is_some_and(|all| all.declarations().any(|it| used.declaration() == Some(it)))
        };
        used.filter(is_needed).or(imported).unwrap_or(Binding::Foreign)
    }

    fn import(&self, _: &Binder<'g>, from: &'g SourceFile, header: &str) -> Type<'g> {
        self.headers(from, header, true)
            .first()
            .map_or_else(|| Type::foreign(header), |it| Type::Module(Module::File(it)))
    }

    fn is_missing(&self, _: &Binder<'g>, from: &'g SourceFile, header: &str) -> bool {
        let is_source = FileKind::of(header.trim_end_matches(['"', '>'])).is_some();
        is_source && !is_standard(header) && self.headers(from, header, true).is_empty()
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).member_of(receiver, name.into())
    }

    fn literal(&self, _: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        built_in(name)
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.with(binder).operate(operator, operands, None)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        Some(self.with(binder).evaluate(expression, None))
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        self.with(binder).special_declared_type(declaration)
    }

    fn callable(&self, _: &Binder<'g>, _: Expression<'g>, callee: &Type<'g>) -> Option<Signature<'g>> {
        match plain(pointee(callee).unwrap_or(callee)) {
            Type::Function(signature) => Some(signature.clone()),
            _ => None,
        }
    }

    fn result(&self, binder: &Binder<'g>, function: Declaration<'g>) -> Type<'g> {
        self.with(binder).type_of_variable(function, None)
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).expected(expression)
    }

    fn align(&self, _: &Binder<'g>, _: &Type<'g>, _: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        None
    }

    /// A file's name tells `static` twins apart: `parser.next`.
    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        let path = file.origin().to_string();
        vec![path.rsplit_once('.').map_or(&*path, |it| it.0).split('/').map(str::to_owned).collect()]
    }

    /// A bare class name means the class, and not its constructors.
    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let query = self.with(binder);
        let mut twins = query.redeclarations(declaration);
        if let (Kind::Constructor, Home::Class(class)) = (declaration.kind, query.home(declaration)) {
            twins.extend([vec![class], query.redeclarations(class)].concat());
        }
        twins
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.with(binder).family(declaration)
    }

    fn reach(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        let query = self.with(binder);
        let is_own = declaration.is_local()
            && query.home(declaration) == Home::Block
            && !query.is_used_by_macro(declaration);
        if is_own { Reach::File } else { Reach::Project }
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
        [self.with(binder).objections(family, name), self.with(binder).captures(uses, name)].concat()
    }

    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        renamed.iter().flat_map(|it| self.with(binder).rivals(*it)).collect()
    }
}
