//! One version of one source file. It is read, skimmed and lowered only when a query gets that far.

mod content;

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use purlin_text::Document;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::facts::{
    DeclarationFact, ExpressionFact, Fact, Facts, Id, Kind, Name, Named, ScopeId, Shape, Span,
};
use crate::words::has_more_tokens;
use crate::{Declaration, Depth, Gap, GapKind, Handle, Language, Origin, Place, Scope, Symbol};
use crate::{caseless_word_offsets, word_offsets};
pub use content::Declared;
pub(crate) use content::{Content, Summary, Supply, UTF16_ADVICE};

/// Larger files are generated data, and are skipped.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;
/// So are files with more words and signs than this, since each takes some 400 bytes while the file is parsed.
const MAX_TOKENS: usize = 2_000_000;

static NO_TEXT: LazyLock<Document> = LazyLock::new(|| Document::new(""));
static NO_FACTS: LazyLock<Facts> = LazyLock::new(Facts::default);

pub struct SourceFile {
    origin: Origin,
    folder: Arc<Path>,
    name: Name,
    path: OnceLock<PathBuf>,
    /// The language's position in the graph's list, and the language.
    language: (usize, Arc<dyn Language>),
    content: Arc<Content>,
    skimmed: OnceLock<Option<FxHashSet<Name>>>,
    facts: OnceLock<Box<Result<Facts, String>>>,
}

impl SourceFile {
    pub(crate) fn new(
        origin: Origin,
        (folder, name): (Arc<Path>, Name),
        language: (usize, Arc<dyn Language>),
        content: Arc<Content>,
    ) -> Self {
        let (path, skimmed, facts) = Default::default();
        Self { origin, folder, name, path, language, content, skimmed, facts }
    }

    /// The same file without its facts, so that work on it leaves none in memory.
    pub(crate) fn unlowered(&self) -> Self {
        let place = (self.folder.clone(), self.name.clone());
        Self::new(self.origin.clone(), place, self.language.clone(), self.content.clone())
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
        self.path.get_or_init(|| self.folder.join(&*self.name))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn file_name(&self) -> &str {
        &self.name
    }

    pub(crate) fn language_index(&self) -> usize {
        self.language.0
    }

    pub(crate) fn language(&self) -> &dyn Language {
        self.language.1.as_ref()
    }

    /// In bytes. It reads no file of the project.
    pub fn length(&self) -> usize {
        self.content.length()
    }

    /// Empty when the file cannot be read.
    pub fn document(&self) -> &Document {
        self.content.document().as_deref().unwrap_or(&NO_TEXT)
    }

    pub fn text(&self) -> &str {
        self.document().text()
    }

    /// Empty when the file is skipped.
    pub fn facts(&self) -> &Facts {
        self.lowered().as_ref().unwrap_or(&NO_FACTS)
    }

    fn lowered(&self) -> &Result<Facts, String> {
        self.facts.get_or_init(|| Box::new(self.lower()))
    }

    fn lower(&self) -> Result<Facts, String> {
        if self.length() > MAX_SOURCE_BYTES {
            return Err(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20));
        }
        let document = self.content.document().as_ref().map_err(String::clone)?;
        if has_more_tokens(document.text(), MAX_TOKENS) {
            return Err(format!("it has more than {MAX_TOKENS} words and signs"));
        }
        let depth = if self.is_in_project() { Depth::Whole } else { Depth::Outline };
        let lower = || self.language().lower(self.path(), document.text(), depth);
        let Some(store) = self.content.store.as_ref().filter(|_| !self.content.is_passing()) else {
            return lower();
        };
        // Besides the text, lowering may go by the file's name, which gives its dialect.
        let key = xxh3_64(format!("{} {depth:?} {}", document.hash(), self.name).as_bytes());
        store.facts(key).and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_else(|| {
            let facts = lower();
            if let Ok(bytes) = postcard::to_allocvec(&facts) {
                store.keep_facts(&self.origin.to_string(), key, bytes);
            }
            facts
        })
    }

    pub fn has_syntax_errors(&self) -> bool {
        !self.facts().broken.is_empty()
    }

    /// In any case, if the language has names whose case does not matter.
    pub fn spells(&self, name: &str) -> bool {
        self.may_spell(name)
            && match self.language().caseless().is_empty() {
                true => word_offsets(self.text(), name).next().is_some(),
                false => caseless_word_offsets(self.text(), name).next().is_some(),
            }
    }

    /// A text in which all the spellings that may be one name in this file are the same.
    pub(crate) fn folded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.language().caseless().is_empty() { text.into() } else { text.to_ascii_lowercase().into() }
    }

    /// A name as people may give it, without the mark that its language puts before variables.
    pub(crate) fn without_sigil<'t>(&self, name: &'t str) -> &'t str {
        name.strip_prefix(self.language().sigil()).unwrap_or(name)
    }

    /// `false` is certain, and may be known without reading the file.
    pub fn may_spell(&self, name: &str) -> bool {
        if self.content.store.as_ref().is_some_and(|store| store.is_established())
            && !self.content.is_passing()
        {
            self.take_glance();
        }
        self.content.glance().is_none_or(|glance| glance.may_spell(&self.folded(name)))
    }

    /// What [`Language::headnotes`] says of the file, which may be known without reading it.
    pub fn headnotes(&self) -> Vec<&str> {
        match self.content.glance() {
            Some(glance) => glance.headnotes.lines().collect(),
            None => {
                let read = || self.language().headnotes(self.text()).join("\n").into();
                self.content.headnotes.get_or_init(read).lines().collect()
            }
        }
    }

    fn take_glance(&self) {
        self.content.take_glance(|text| (self.folded(text), self.language().headnotes(text).join("\n")));
    }

    /// Has everything about the file stored, and keeps none of its facts in memory that were not there.
    pub(crate) fn index(&self) -> &Summary {
        self.take_glance();
        if self.content.has_summary() {
            self.content.settle_summary();
        }
        self.content.summary(true, || match self.facts.get() {
            Some(_) => self.summarise(),
            None => self.unlowered().summarise(),
        })
    }

    pub(crate) fn summary(&self) -> &Summary {
        self.content.summary(false, || self.summarise())
    }

    fn summarise(&self) -> Summary {
        let line = |span| self.place(span).line;
        let import = |it: Handle<'_, ExpressionFact>| match &it.shape {
            Shape::Import(specifier) => Some((specifier.clone(), line(it.span))),
            _ => None,
        };
        Summary {
            lines: self.document().line_count(),
            symbols: self.listed().count(),
            skip_reason: self.skip_reason().map(str::to_owned),
            broken_at: self.facts().broken.first().copied().map(line),
            imports: self.all().filter_map(import).collect(),
        }
    }

    /// The declarations that belong in a list of symbols.
    pub fn listed(&self) -> impl Iterator<Item = Declaration<'_>> {
        self.all::<DeclarationFact>().filter(|declaration| declaration.is_listed())
    }

    /// The names of [`Self::listed`]. It keeps no facts in memory that were not there.
    pub(crate) fn declared(&self) -> &[Declared] {
        let describe = |it: Declaration<'_>| {
            let Place { line, column, .. } = it.place();
            Declared { name: it.qualified_name().into(), kind: it.kind, line, column }
        };
        self.content.declared.get_or_init(|| match self.facts.get() {
            Some(_) => self.listed().map(describe).collect(),
            None => self.unlowered().listed().map(describe).collect(),
        })
    }

    /// Whether [`Self::declared`] would cost nothing.
    pub(crate) fn is_on_the_roster(&self) -> bool {
        self.content.declared.get().is_some()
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
        Declarations { file: self, named: self.facts().by_name.anywhere(name).iter() }
    }

    /// In source order.
    pub fn declared_in(&self, scope: ScopeId, name: &str) -> Declarations<'_> {
        Declarations { file: self, named: self.facts().by_name.within(scope, name).iter() }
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

    /// The file as a whole.
    pub(crate) fn symbol(&self) -> Symbol {
        Symbol {
            name: self.origin.to_string(),
            kind: Kind::Module,
            place: self.place(Span::default()),
            extent: 0..self.text().len(),
            end_line: self.document().line_count(),
        }
    }

    /// A gap at a place in this file. Only project files have gaps.
    pub fn gap(&self, kind: GapKind, span: Option<Span>, message: String) -> Option<Gap> {
        let line = span.map(|span| self.place(span).line);
        Some(Gap { kind, path: self.origin.in_project()?.clone(), line, message })
    }

    pub(crate) fn is_unreadable(&self) -> bool {
        self.content.is_unreadable()
    }

    /// Why the file has no facts, if it has none.
    pub(crate) fn skip_reason(&self) -> Option<&str> {
        self.lowered().as_ref().err().map(String::as_str)
    }
}

/// Some of one file's declarations.
pub struct Declarations<'g> {
    file: &'g SourceFile,
    named: std::slice::Iter<'g, Named>,
}

impl<'g> Iterator for Declarations<'g> {
    type Item = Declaration<'g>;

    fn next(&mut self) -> Option<Self::Item> {
        self.named.next().map(|it| self.file.at(it.id))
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
