//! What a language must tell the graph.
//!
//! A [`Language`] lives as long as the program and sees one file at a time. Its [`Project`] lives
//! until a manifest or the list of files changes, and never holds anything read from a project source
//! file. Its [`Rules`] live for one query and may remember anything.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use purlin_text::RelPath;
use rustc_hash::FxHashSet;
use tree_sitter::Tree;

use crate::facts::{Facts, Name, Namespaces, Operator};
use crate::{
    Binder, Binding, Cause, Conflict, Declaration, Depth, Expression, Family, Gap, Occurrence,
    ProjectCommand, Roles, Scope, Signature, SourceFile, Sources, Symbol, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    Source,
    /// A file that the project model is built from.
    Manifest,
}

pub trait Language: Send + Sync {
    fn name(&self) -> &'static str;

    /// What the file at a `/`-separated path from the root is to this language. A copy of a
    /// dependency inside the project is nothing, and is then loaded as outside code. Outside code
    /// is asked about by its file name alone.
    fn role(&self, path: &str) -> Option<FileRole>;

    /// Fails, with the reason, only for a file past a limit. Broken code still gives facts.
    fn lower(&self, path: &Path, text: &str, depth: Depth) -> Result<Facts, String>;

    /// At least every name that other files can look up in `text`, if that is far quicker to find
    /// than the facts are. It saves parsing the files that only use a name.
    fn skim(&self, _text: &str) -> Option<FxHashSet<Name>> {
        None
    }

    /// A few lines about `text` that the rules want of every file, such as what it imports. They are
    /// stored, so that asking for them reads nothing.
    fn headnotes<'t>(&self, _text: &'t str) -> Vec<&'t str> {
        Vec::new()
    }

    /// The namespaces in which the case of ASCII letters does not tell two names apart.
    fn caseless(&self) -> Namespaces {
        Namespaces::empty()
    }

    /// What is written before the name of a variable, and is no part of it.
    fn sigil(&self) -> &'static str {
        ""
    }

    /// The syntax tree, for an edit that must know where brackets and commas stand.
    fn parse(&self, path: &Path, text: &str) -> Result<Tree, String>;

    /// What stands in a list of no parameters in this file, if anything must.
    fn empty_parameters(&self, _path: &Path) -> Option<&'static str> {
        None
    }

    fn conventions(&self) -> &'static Conventions;

    /// The shell commands that run these tests from the root. None if no runner is known.
    fn test_commands(&self, sources: &Sources, tests: &[&Symbol]) -> Vec<String>;

    /// How the project that has this manifest is built and tested, from the root.
    fn project_commands(&self, sources: &Sources, manifest: &RelPath) -> Vec<ProjectCommand>;

    /// Reads the manifests. Other threads wait for this, so it must not hand work to the thread pool.
    fn project(&self, sources: &Sources) -> Arc<dyn Project>;
}

/// How a language writes parameters and arguments.
pub struct Conventions {
    /// The text before and after the one parameter of a function, which makes a whole file.
    pub specimen: (&'static str, &'static str),
    /// What stands between a parameter's name and its argument, where calls may name them.
    pub label_mark: Option<&'static str>,
    /// What a call passes to skip an optional parameter.
    pub skipped_argument: Option<&'static str>,
    /// What follows an optional parameter's name where there is no body to give it a default.
    pub optional_mark: Option<&'static str>,
    /// Whether calls and overrides must match a function's parameters one for one.
    pub is_exact: bool,
    /// Whether a literal must give every field of its type, and a match name every variant.
    pub is_exhaustive: bool,
}

pub trait Project: Send + Sync {
    fn rules<'g>(&'g self, sources: &'g Sources) -> Box<dyn Rules<'g> + 'g>;

    /// The manifests that could not be understood.
    fn gaps(&self) -> Vec<Gap>;
}

/// Where the uses of a declaration can be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    File,
    /// The files directly in this folder.
    Folder(PathBuf),
    Project,
}

/// The decisions that differ between languages. The binder calls these, and they call it back.
pub trait Rules<'g>: Roles<'g> {
    // Names.

    /// Looks a name up in one scope, on the way out from its use. `None` goes on to the next scope.
    /// Called for every scope but plain blocks, whose own declarations the binder has tried.
    fn look_up(&self, _binder: &Binder<'g>, scope: Scope<'g>, name: Occurrence<'g>) -> Option<Binding<'g>> {
        Binding::to(Binder::visible_in(scope, name))
    }

    /// The binding of an occurrence for which the binder's own rule would be wrong.
    fn special_binding(&self, _binder: &Binder<'g>, _occurrence: Occurrence<'g>) -> Option<Binding<'g>> {
        None
    }

    /// What an import's specifier leads to: a [`Type::Foreign`] if that is not installed.
    fn import(&self, binder: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> Type<'g>;

    /// Whether an import leads to nothing that is installed.
    fn is_missing(&self, binder: &Binder<'g>, from: &'g SourceFile, specifier: &str) -> bool {
        matches!(self.import(binder, from, specifier), Type::Foreign(..))
    }

    /// What has to be installed for a missing import, if that is more than what it names.
    fn missing_whole(&self, _specifier: &str) -> Option<&'static str> {
        None
    }

    fn member(&self, binder: &Binder<'g>, receiver: &Type<'g>, name: Occurrence<'g>) -> Binding<'g>;

    fn key(&self, binder: &Binder<'g>, record: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        binder.member(&binder.type_of(record), name)
    }

    fn label(&self, binder: &Binder<'g>, call: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        binder.parameter_named(call, name)
    }

    // Types.

    /// The type of a literal of the built-in type with this name.
    fn literal(&self, binder: &Binder<'g>, at: Expression<'g>, name: &str) -> Type<'g>;

    fn operation(&self, binder: &Binder<'g>, operator: Operator, operands: &[Expression<'g>]) -> Type<'g>;

    /// The type of an expression for which the binder's own rule would be wrong.
    fn special_type(&self, _binder: &Binder<'g>, _expression: Expression<'g>) -> Option<Type<'g>> {
        None
    }

    /// The type of a declaration for which the binder's own rule would be wrong.
    fn special_declared_type(&self, _binder: &Binder<'g>, _declaration: Declaration<'g>) -> Option<Type<'g>> {
        None
    }

    /// What runs when `call` calls a value of type `callee`.
    fn callable(&self, binder: &Binder<'g>, call: Expression<'g>, callee: &Type<'g>)
    -> Option<Signature<'g>>;

    /// What a function returns, before its type arguments are put in.
    fn result(&self, binder: &Binder<'g>, function: Declaration<'g>) -> Type<'g> {
        function.annotation().map_or(Type::UNINFERRED, |result| binder.denoted(result))
    }

    /// The type that an expression's context asks of it.
    fn expected(&self, binder: &Binder<'g>, expression: Expression<'g>) -> Option<Type<'g>>;

    /// What a generic stands for when a call's arguments do not say, in terms of the other generics.
    fn default_argument(&self, _binder: &Binder<'g>, _generic: Declaration<'g>) -> Option<Type<'g>> {
        None
    }

    /// Restates two types that differ at the top in the same terms, so that inference can match
    /// their parts: a subtype as its supertype, a named collection as its structure.
    fn align(
        &self,
        binder: &Binder<'g>,
        pattern: &Type<'g>,
        actual: &Type<'g>,
    ) -> Option<(Type<'g>, Type<'g>)>;

    // Symbols.

    /// The names that may stand before a symbol of this file in a selector, outermost first.
    fn unit_paths(&self, binder: &Binder<'g>, file: &'g SourceFile) -> Vec<Vec<String>>;

    /// The other declarations of the same symbol: its overload signatures, parts or build variants.
    fn twins(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>>;

    fn family(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Family<'g>;

    fn reach(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Reach;

    /// A word that a file must spell to use `declaration` without spelling its name: the class of a
    /// constructor, the file of a default export. An empty word stands for any file.
    fn implied_by(&self, _declaration: Declaration<'g>) -> Option<&'g str> {
        None
    }

    /// Whether an occurrence that did not bind could still name `declaration`, judging by its form
    /// and place alone. `false` excludes it, so it needs positive evidence.
    fn could_name(
        &self,
        binder: &Binder<'g>,
        occurrence: Occurrence<'g>,
        declaration: Declaration<'g>,
    ) -> bool;

    /// Why an occurrence may name more than its binding says: its receiver is of a known type only
    /// some of the time, or the type that has `sought` is not known. It is then a use of what it binds
    /// to, and is not excluded from the rest.
    fn doubt(
        &self,
        _binder: &Binder<'g>,
        _occurrence: Occurrence<'g>,
        _sought: Declaration<'g>,
    ) -> Option<Cause> {
        None
    }

    // Renaming.

    /// Why `name` cannot be the name of `declaration`, if it cannot.
    fn name_error(&self, declaration: Declaration<'g>, name: &str) -> Option<String>;

    /// The reasons to refuse that binding the names again would miss, or would explain badly.
    fn objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        uses: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict>;

    /// The declarations of the same name that cannot stand beside one of these, or that it would
    /// override or hide. Asked of the renamed code, and of all at once, since a family's members meet the same classes.
    fn rivals(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>>;

    /// The file that must move when a declaration gets this name, and where to.
    fn moved_file(&self, _declaration: Declaration<'g>, _name: &str) -> Option<(RelPath, RelPath)> {
        None
    }
}
