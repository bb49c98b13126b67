//! One version of one source file. It is read, skimmed and lowered only when a query gets that far.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use purlin_text::Document;
use rustc_hash::FxHashSet;

use crate::facts::{DeclarationFact, Fact, Facts, Id, Name, ScopeId, Span};
use crate::{Declaration, Depth, Gap, GapKind, Handle, Language, Origin, Place, Scope, word_offsets};

/// Larger files are generated data, and are skipped.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

type Read = Result<Arc<Document>, String>;

static NO_TEXT: LazyLock<Document> = LazyLock::new(|| Document::new(""));
static NO_FACTS: LazyLock<Facts> = LazyLock::new(Facts::default);

pub struct SourceFile {
    origin: Origin,
    path: PathBuf,
    /// The language's position in the graph's list, and the language.
    language: (usize, Arc<dyn Language>),
    document: LazyLock<Read, Box<dyn FnOnce() -> Read + Send>>,
    skimmed: OnceLock<Option<FxHashSet<Name>>>,
    facts: OnceLock<Result<Facts, String>>,
}

impl SourceFile {
    pub(crate) fn new(
        origin: Origin,
        path: PathBuf,
        language: (usize, Arc<dyn Language>),
        read: impl FnOnce() -> Read + Send + 'static,
    ) -> Self {
        let document = LazyLock::new(Box::new(read) as Box<_>);
        Self { origin, path, language, document, skimmed: OnceLock::new(), facts: OnceLock::new() }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn is_in_project(&self) -> bool {
        self.origin.in_project().is_some()
    }

    /// A stub is partial: a member that it lacks may still exist.
    pub fn is_stub(&self) -> bool {
        matches!(self.origin, Origin::Stub(_))
    }

    /// Absolute, except for a stub's.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn file_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub(crate) fn language_index(&self) -> usize {
        self.language.0
    }

    /// Empty when the file cannot be read.
    pub fn document(&self) -> &Document {
        self.document.as_deref().unwrap_or(&NO_TEXT)
    }

    pub fn text(&self) -> &str {
        self.document().text()
    }

    /// Empty when the file is skipped.
    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| self.lower()).as_ref().unwrap_or(&NO_FACTS)
    }

    fn lower(&self) -> Result<Facts, String> {
        let text = self.document.as_ref().map_err(String::clone)?.text();
        if text.len() > MAX_SOURCE_BYTES {
            return Err(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20));
        }
        let depth = if self.is_in_project() { Depth::Whole } else { Depth::Outline };
        self.language.1.lower(&self.path, text, depth)
    }

    pub fn has_syntax_errors(&self) -> bool {
        !self.facts().broken.is_empty()
    }

    pub fn spells(&self, name: &str) -> bool {
        word_offsets(self.text(), name).next().is_some()
    }

    /// Whether another file could find `name` declared here. Answers without parsing.
    pub fn may_declare(&self, name: &str) -> bool {
        if self.facts.get().is_some() {
            return self.declarations_named(name).next().is_some();
        }
        if self.skimmed.get().is_none() && !self.spells(name) {
            return false;
        }
        match self.skimmed.get_or_init(|| self.language.1.skim(self.text())) {
            Some(names) => names.contains(name),
            None => self.spells(name),
        }
    }

    pub fn at<T: Fact>(&self, id: Id<T>) -> Handle<'_, T> {
        Handle::new(self, id, &T::table(self.facts())[id.index()])
    }

    /// Every declaration, expression, occurrence or scope of the file.
    pub fn all<T: Fact>(&self) -> impl Iterator<Item = Handle<'_, T>> {
        T::table(self.facts()).iter().enumerate().map(|(index, fact)| Handle::new(self, Id::new(index), fact))
    }

    /// `None` when the file is skipped.
    pub fn top_scope(&self) -> Option<Scope<'_>> {
        self.all().next()
    }

    /// In any scope.
    pub fn declarations_named(&self, name: &str) -> Declarations<'_> {
        self.declarations_where(|declaration| declaration.name.as_str().cmp(name))
    }

    /// In source order.
    pub fn declared_in(&self, scope: ScopeId, name: &str) -> Declarations<'_> {
        let wanted = (name, scope.index());
        self.declarations_where(|it| (it.name.as_str(), it.scope.index()).cmp(&wanted))
    }

    fn declarations_where(&self, order: impl Fn(&DeclarationFact) -> std::cmp::Ordering) -> Declarations<'_> {
        let Facts { by_name, declarations, .. } = self.facts();
        let rest = &by_name[by_name.partition_point(|id| order(&declarations[id.index()]).is_lt())..];
        let length = rest.partition_point(|id| order(&declarations[id.index()]).is_eq());
        Declarations { file: self, ids: rest[..length].iter() }
    }

    pub fn place(&self, span: Span) -> Place {
        let position = self.document().position(span.start as usize);
        Place {
            origin: self.origin.clone(),
            line: position.line,
            column: position.column,
            start: span.start as usize,
            end: span.end as usize,
        }
    }

    /// A gap at a place in this file. Only project files have gaps.
    pub fn gap(&self, kind: GapKind, span: Option<Span>, message: String) -> Option<Gap> {
        let line = span.map(|span| self.place(span).line);
        Some(Gap { kind, path: self.origin.in_project()?.clone(), line, message })
    }

    pub(crate) fn is_unreadable(&self) -> bool {
        self.document.is_err()
    }

    /// Why the file has no facts, if it has none.
    pub(crate) fn skip_reason(&self) -> Option<&str> {
        self.facts.get_or_init(|| self.lower()).as_ref().err().map(String::as_str)
    }
}

/// Some of one file's declarations.
pub struct Declarations<'g> {
    file: &'g SourceFile,
    ids: std::slice::Iter<'g, Id<DeclarationFact>>,
}

impl<'g> Iterator for Declarations<'g> {
    type Item = Declaration<'g>;

    fn next(&mut self) -> Option<Self::Item> {
        self.ids.next().map(|&id| self.file.at(id))
    }
}

/// A graph holds each file once, so a file is its address.
impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for SourceFile {}

impl std::hash::Hash for SourceFile {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.origin)
    }
}
