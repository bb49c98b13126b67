//! Go's answers to the binder, each handed to the module that knows.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use purlin_graph::facts::{Context, Form, Kind, Meaning, Operator, ScopeKind, Shape};
use purlin_graph::*;

use super::family::Importers;
use super::is_exported;
use super::packages::same_package;
use super::project::GoProject;
use crate::cache::Cache;

pub struct GoRules<'g> {
    pub project: &'g GoProject,
    pub sources: &'g Sources,
    pub imports: Cache<(&'g Path, String), Type<'g>>,
    /// What a folder's files declare at their top level under a name, whatever their package.
    pub top_level: Cache<(&'g Path, &'g str), Rc<[Declaration<'g>]>>,
    /// Likewise their methods.
    pub methods: Cache<(&'g Path, &'g str), Rc<[Declaration<'g>]>>,
    /// Whether two build constraints can hold at once.
    pub shared_builds: Cache<(&'g str, &'g str), bool>,
    pub importers: OnceCell<Importers<'g>>,
    pub is_reading_ahead: AtomicBool,
}

impl<'g> GoRules<'g> {
    pub fn new(project: &'g GoProject, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            imports: Cache::new(),
            top_level: Cache::new(),
            methods: Cache::new(),
            shared_builds: Cache::new(),
            importers: OnceCell::new(),
            is_reading_ahead: AtomicBool::new(false),
        }
    }
}

impl<'g> Rules<'g> for GoRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        (scope.kind == ScopeKind::File).then(|| self.global(binder, scope, name))
    }

    fn import(&self, _: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> Type<'g> {
        self.package(from.folder(), specifier)
    }

    fn missing_whole(&self, specifier: &str) -> Option<&'static str> {
        let is_of_the_toolchain = !self.project.has_toolchain() && super::project::is_standard(specifier);
        is_of_the_toolchain.then_some("Go's standard library (no `go` on PATH, and no GOROOT)")
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        match receiver {
            Type::Module(module) => self.exported(module, name),
            Type::Meta(denoted) => self.select(binder, denoted, name.name(), name.file),
            _ => self.select(binder, receiver, name.name(), name.file),
        }
    }

    fn key(&self, binder: &Binder<'g>, record: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.record_key(binder, record, name)
    }

    fn literal(&self, binder: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        self.builtin_type(binder, name)
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.operate(binder, operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.shape {
            Shape::Reference(name) => self.special_reference(binder, expression.at(name)),
            Shape::Call { callee, .. } => self.special_call(binder, expression, expression.at(callee)),
            _ => None,
        }
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        if declaration.name == "nil" && self.is_builtin(declaration) {
            return Some(Type::UNINFERRED);
        }
        // A receiver's name for a generic stands for the generic of its type.
        declaration.value().filter(|_| declaration.kind == Kind::TypeParameter).map(|it| binder.type_of(it))
    }

    fn callable(&self, binder: &Binder<'g>, _: Expression<'g>, callee: &Type<'g>) -> Option<Signature<'g>> {
        match self.core(binder, callee) {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        match expression.context {
            Context::Slot { parent, index } => self.slot_type(binder, expression.at(parent), index as usize),
            Context::Key(record) => self.key_type(binder, &binder.type_of(expression.at(record))),
            _ => binder.ordinary_expected(expression),
        }
    }

    fn default_argument(&self, binder: &Binder<'g>, generic: Declaration<'g>) -> Option<Type<'g>> {
        Some(self.core(binder, &Type::Parameter(generic))).filter(|core| core.parts(Form::Pointer).is_some())
    }

    fn align(
        &self,
        binder: &Binder<'g>,
        pattern: &Type<'g>,
        actual: &Type<'g>,
    ) -> Option<(Type<'g>, Type<'g>)> {
        self.align_types(binder, pattern, actual)
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        vec![vec![file.facts().unit.to_string()], self.project.import_path(self.sources, file.folder())]
    }

    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.variants(binder, declaration)
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.family_of(binder, declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        if declaration.is_local() || declaration.kind == Kind::Alias {
            Reach::File
        } else if is_exported(declaration.name()) {
            Reach::Project
        } else {
            Reach::Folder(declaration.file.folder().to_owned())
        }
    }

    fn could_name(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        declaration: Declaration<'g>,
    ) -> bool {
        let is_member = matches!(declaration.kind, Kind::Field | Kind::Method);
        let is_undefined = |name: Occurrence<'g>| {
            name.meaning == Meaning::Lexical && binder.bind(name).instances().is_empty()
        };
        (is_exported(declaration.name()) || same_package(occurrence.file, declaration.file))
            && match occurrence.meaning {
                // A package that is not imported yet looks like a variable that is not declared.
                Meaning::Member(base) if !is_member => {
                    !declaration.is_local() && occurrence.at(base).occurrence().is_some_and(is_undefined)
                }
                Meaning::Key(_) if declaration.kind != Kind::Field => {
                    binder.look_up(occurrence).declarations().any(|found| found == declaration)
                }
                Meaning::Lexical => !is_member || occurrence.file.has_syntax_errors(),
                _ => true,
            }
    }

    fn name_error(&self, _: Declaration<'g>, name: &str) -> Option<String> {
        super::rename::name_error(name)
    }

    fn objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        uses: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict> {
        self.rename_objections(binder, family, uses, name)
    }

    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        self.rivals_of(binder, renamed)
    }
}
