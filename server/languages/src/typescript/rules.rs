//! This language's answers to the binder, each handed to the module that knows.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use purlin_graph::facts::{Modifiers, Name, Operator, ScopeKind, Shape, Visibility};
use purlin_graph::*;

use super::overloads::Overload;
use super::project::ScriptProject;
use super::selection::Selection;
use super::specifiers::Destination;
use super::vocabulary::*;
use crate::cache::Cache;
use crate::fit::Fit;

/// Types that may be in the middle of being worked out. Only one that expands for ever has more.
const MAX_NESTED_TYPES: usize = 96;

pub struct ScriptRules<'g> {
    pub project: &'g ScriptProject,
    pub sources: &'g Sources,
    pub memory: Memory<'g>,
    pub globals: Cache<Name, Rc<[Declaration<'g>]>>,
    pub spellers: Cache<&'g str, Rc<[&'g SourceFile]>>,
    /// Whether a file may export names that it does not spell.
    pub barrels: Cache<&'g SourceFile, bool>,
    /// Whether a file declares any member by assigning to it.
    pub assigners: Cache<&'g SourceFile, bool>,
    nested_types: Cell<usize>,
}

#[derive(Default)]
pub struct Memory<'g> {
    pub imports: Memo<(&'g Path, Name), Type<'g>>,
    pub exports: Memo<(Scope<'g>, Name), Selection<'g>>,
    pub twins: Memo<Declaration<'g>, Rc<[Declaration<'g>]>>,
    pub meanings: Memo<(Occurrence<'g>, u8), Type<'g>>,
    pub reductions: Memo<Type<'g>, Type<'g>>,
    pub selections: Memo<(Type<'g>, Name), Selection<'g>>,
    pub fits: Memo<(Type<'g>, Type<'g>, usize), Fit>,
    pub overloads: Memo<Expression<'g>, Result<Overload<'g>, Type<'g>>>,
    pub solutions: Memo<(Expression<'g>, Option<usize>), Arguments<'g>>,
    pub needs_context: Memo<Expression<'g>, bool>,
    pub names: Memo<Type<'g>, Rc<[Name]>>,
    pub lineages: Memo<Type<'g>, Vec<Type<'g>>>,
}

/// The rules together with the binder that they call back. Every module here adds its questions to it.
#[derive(Clone, Copy)]
pub struct Analysis<'a, 'g> {
    pub rules: &'a ScriptRules<'g>,
    pub memory: &'a Memory<'g>,
    pub binder: &'a Binder<'g>,
}

impl Analysis<'_, '_> {
    /// `None` when types nest too deeply to go on.
    pub fn nested<T>(self, compute: impl FnOnce() -> T) -> Option<T> {
        let depth = self.rules.nested_types.get();
        (depth < MAX_NESTED_TYPES).then(|| {
            self.rules.nested_types.set(depth + 1);
            let result = compute();
            self.rules.nested_types.set(depth);
            result
        })
    }
}

impl<'g> ScriptRules<'g> {
    pub fn new(project: &'g ScriptProject, sources: &'g Sources) -> Self {
        Self {
            project,
            sources,
            memory: Memory::default(),
            globals: Cache::new(),
            spellers: Cache::new(),
            barrels: Cache::new(),
            assigners: Cache::new(),
            nested_types: Cell::new(0),
        }
    }

    pub fn with<'a>(&'a self, binder: &'a Binder<'g>) -> Analysis<'a, 'g> {
        Analysis { rules: self, memory: &self.memory, binder }
    }
}

impl<'g> Rules<'g> for ScriptRules<'g> {
    fn look_up(&self, binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        self.with(binder).look_up(scope, name)
    }

    fn import(&self, binder: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> Type<'g> {
        self.with(binder).module(from, specifier)
    }

    /// Without parsing what an import does lead to.
    fn is_missing(&self, binder: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> bool {
        matches!(self.project.destination(self.sources, from.folder(), specifier), Destination::NotInstalled)
            && matches!(self.import(binder, from, specifier), Type::Foreign(..))
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g> {
        self.with(binder).select_named(receiver, name).binding()
    }

    fn key(&self, binder: &Binder<'g>, string: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let analysis = self.with(binder);
        analysis
            .keyed_by(string)
            .map_or(Binding::Foreign, |object| analysis.select(&object, name.name()).binding())
    }

    fn literal(&self, binder: &Binder<'g>, _: Expression<'g>, name: &str) -> Type<'g> {
        match name {
            "string" => plain(STRING),
            "number" => plain(NUMBER),
            "boolean" => plain(BOOLEAN),
            "undefined" => plain(NULLISH),
            _ => self.with(binder).global_type(name, []),
        }
    }

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g> {
        self.with(binder).operate(operator, operands)
    }

    fn special_type(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).special_type(expression)
    }

    fn special_declared_type(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Option<Type<'g>> {
        self.with(binder).special_declared_type(declaration)
    }

    fn callable(&self, binder: &Binder<'g>, call: Expression<'g>, _: &Type<'g>) -> Option<Signature<'g>> {
        Some(self.with(binder).overload(call).ok()?.function?.into())
    }

    fn result(&self, binder: &Binder<'g>, function: Declaration<'g>) -> Type<'g> {
        self.with(binder).result(function)
    }

    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>> {
        self.with(binder).expected(expression)
    }

    /// Inference here weighs unions and results, which pairs of parts cannot express.
    fn align(&self, _: &Binder<'g>, _: &Type<'g>, _: &Type<'g>) -> Option<(Type<'g>, Type<'g>)> {
        None
    }

    fn unit_paths(&self, _: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>> {
        let folder = file.origin().in_project().map_or("", |path| path.directory());
        let folders: Vec<_> = folder.split('/').map(str::to_owned).collect();
        vec![[folders.clone(), vec![stem(file).to_owned()]].concat(), folders]
    }

    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        self.with(binder).same_symbol(declaration)
    }

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g> {
        self.with(binder).family(declaration)
    }

    fn reach(&self, _: &Binder<'g>, declaration: Declaration<'g>) -> Reach {
        let is_hidden = declaration.visibility == Visibility::Private && declaration.name.starts_with('#');
        // Even a local may be exported by CommonJS, under its own name.
        let is_exportable = || {
            let mut namesakes = declaration.file.declarations_named(declaration.name());
            namesakes.any(|it| {
                it.kind == Kind::Alias && (it.has(EXPORT_ONLY) || it.scope().kind == ScopeKind::Members)
            })
        };
        if is_hidden || (declaration.is_local() && !is_exportable()) { Reach::File } else { Reach::Project }
    }

    fn implied_by(&self, declaration: Declaration<'g>) -> Option<&'g str> {
        if declaration.kind == Kind::Constructor {
            // A subclass without a constructor need not spell this class's name where it is made.
            return Some("new");
        }
        let stem = stem(declaration.file);
        let is_entry =
            stem == "index" || self.project.packages.iter().any(|(_, it)| it.has_entry_named(stem));
        let is_default = declaration.name == "default" && declaration.has(EXPORTED);
        is_default.then_some(if is_entry { "" } else { stem })
    }

    fn could_name(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        declaration: Declaration<'g>,
    ) -> bool {
        let is_unspoken = occurrence.namespaces.contains(UNSPOKEN);
        if is_unspoken || declaration.kind == Kind::Constructor {
            return is_unspoken && declaration.kind == Kind::Constructor;
        }
        let is_top_level = !declaration.is_local() && !is_member(declaration);
        let is_imported = binder.find(occurrence).declaration().is_some_and(|it| it.kind == Kind::Alias);
        match occurrence.base() {
            None if is_imported => is_top_level || is_member(declaration),
            None => occurrence.file.has_syntax_errors(),
            Some(_) if is_member(declaration) => {
                occurrence.namespaces.contains(facts::Namespaces::VALUES) || declaration.kind == Kind::Variant
            }
            Some(base) => is_top_level && could_be_module(binder, base, declaration),
        }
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
}

/// The word by which imports name a file.
pub fn stem(file: &SourceFile) -> &str {
    file.file_name().split('.').next().unwrap_or_default()
}

/// Whether a value of unknown type could be the module that exports `declaration`. CommonJS exports
/// are plain members. An ES module gets into a value only by an import that was not followed.
fn could_be_module<'g>(binder: &Binder<'g>, base: Expression<'g>, declaration: Declaration<'g>) -> bool {
    let mut namesakes = declaration.file.declarations_named(declaration.name());
    let is_exported = namesakes.any(|it| it.has(EXPORTED) || it.kind == Kind::Alias);
    let is_from_import = |base: Expression<'g>| {
        let is_alias = |name| binder.find(name).declaration().is_some_and(|it| it.kind == Kind::Alias);
        matches!(base.shape, Shape::Import(_)) || base.occurrence().is_some_and(is_alias)
    };
    is_exported
        && declaration.kind != Kind::Alias
        && !declaration.has(Modifiers::TEST)
        && (declaration.has(EXPORT_ONLY)
            || is_from_import(unnarrowed(base))
            || matches!(binder.type_of(base), Type::Unknown(cause) if cause != Cause::Dynamic))
}
