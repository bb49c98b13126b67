//! The search behind references, impact and rename: every token that spells one of a symbol's
//! names gets exactly one verdict.

use std::collections::BTreeMap;

use crate::facts::{DeclarationFact, Kind, Meaning, OccurrenceFact, Role, Span};
use crate::{
    Binder, Binding, Cause, Declaration, Family, Folder, Occurrence, QueryError, Reach, SiteRole, SourceFile,
    Sources, Verdict, word_offsets,
};

pub(super) struct Token<'g> {
    pub file: &'g SourceFile,
    pub span: Span,
    pub verdict: Verdict,
    /// The token's meanings that earned the verdict. None for a word in code that did not parse.
    pub meanings: Vec<Occurrence<'g>>,
    /// Whether the token also means something else, which a rename must keep.
    pub is_shared: bool,
    /// Whether it spells a name that an import gave the symbol, which a rename leaves alone.
    pub is_alias: bool,
}

pub(super) struct Search<'g> {
    pub target: Declaration<'g>,
    pub family: Family<'g>,
    pub tokens: Vec<Token<'g>>,
    pub mentions: Vec<(&'g SourceFile, Span)>,
    /// The files within reach, and those of them that spell a name.
    pub searched: Vec<&'g SourceFile>,
    pub read: Vec<&'g SourceFile>,
}

impl<'g> Search<'g> {
    pub fn run(binder: &Binder<'g>, target: Declaration<'g>) -> Result<Self, QueryError> {
        let family = binder.rules(target.file).family(binder, target);
        let searched = files_in_reach(binder, &family.members);
        let mut search =
            Self { target, family, tokens: Vec::new(), mentions: Vec::new(), searched, read: Vec::new() };
        let mut names = vec![target];
        let mut next = 0;
        while let Some(&named) = names.get(next) {
            let files = if next == 0 { search.searched.clone() } else { files_in_reach(binder, &[named]) };
            next += 1;
            for alias in search.scan(binder, named, files)? {
                if !names.contains(&alias) {
                    names.push(alias);
                }
            }
        }
        search.tokens.sort_by_key(|token| (token.file.origin(), token.span, strength(token.verdict)));
        search.tokens.dedup_by_key(|token| (token.file, token.span));
        search.mentions.sort_by_key(|(file, span)| (file.origin(), *span));
        search.read.sort_by_key(|file| file.origin());
        search.read.dedup();
        Ok(search)
    }

    /// Judges the tokens in `files` that spell the name of `named`: the target, or an alias of it.
    /// Gives the further aliases that they make.
    fn scan(
        &mut self,
        binder: &Binder<'g>,
        named: Declaration<'g>,
        files: Vec<&'g SourceFile>,
    ) -> Result<Vec<Declaration<'g>>, QueryError> {
        let is_alias = named != self.target;
        let mut aliases = Vec::new();
        for file in Sources::lower_where(files, may_use(binder, named)) {
            binder.graph().check_cancelled()?;
            self.read.push(file);
            let mut spans: BTreeMap<Span, Vec<(Occurrence<'g>, Verdict)>> = BTreeMap::new();
            // A file cannot always tell which class it constructs, and then leaves the name empty.
            let is_nameless_call = |it: Occurrence<'g>| {
                named.kind == Kind::Constructor && it.role == Role::Call && it.name.is_empty()
            };
            for occurrence in
                file.all::<OccurrenceFact>().filter(|it| it.is_named_like(named) || is_nameless_call(*it))
            {
                let verdict = self.judge(binder, occurrence, named);
                let is_resolved = verdict == Verdict::Resolved;
                aliases.extend(is_resolved.then(|| alias_made_by(occurrence)).flatten());
                if !occurrence.span.is_empty() && (is_resolved || occurrence.role != Role::Documentation) {
                    spans.entry(occurrence.span).or_default().push((occurrence, verdict));
                }
            }
            if !is_alias {
                self.scan_text(file, &spans);
            }
            self.tokens.extend(spans.into_iter().filter_map(|(span, judged)| {
                let verdict =
                    judged.iter().map(|(_, verdict)| *verdict).min_by_key(|verdict| strength(*verdict))?;
                let meanings: Vec<_> = judged.iter().filter(|it| it.1 == verdict).map(|it| it.0).collect();
                Some(Token {
                    file,
                    span,
                    verdict,
                    is_shared: meanings.len() < judged.len(),
                    meanings,
                    is_alias,
                })
            }));
        }
        Ok(aliases)
    }

    /// Accounts for the words that are no occurrence: mentions, and the wreckage of a syntax error.
    fn scan_text<T>(&mut self, file: &'g SourceFile, occurrences: &BTreeMap<Span, T>) {
        let name = self.target.name();
        let lies_in = |spans: &[Span], word: Span| {
            let after = spans.partition_point(|span| span.start <= word.start);
            spans[..after].last().is_some_and(|span| span.contains(word))
        };
        let words = word_offsets(file.text(), name).map(|start| Span::from(start..start + name.len()));
        for span in words.filter(|word| !occurrences.contains_key(word)) {
            if lies_in(&file.facts().prose, span) {
                self.mentions.push((file, span));
            } else if lies_in(&file.facts().broken, span) {
                let verdict = Verdict::Unknown(Cause::SyntaxError);
                self.tokens.push(Token {
                    file,
                    span,
                    verdict,
                    meanings: Vec::new(),
                    is_shared: false,
                    is_alias: false,
                });
            }
        }
    }

    fn judge(&self, binder: &Binder<'g>, occurrence: Occurrence<'g>, named: Declaration<'g>) -> Verdict {
        let is_ours = |declaration| declaration == named || self.family.contains(declaration);
        let binding = binder.bind(occurrence);
        let ours = binding.declarations().filter(|declaration| is_ours(*declaration)).count();
        let rules = binder.rules(occurrence.file);
        let unknown_unless_ruled_out = |cause| {
            let sought = if named == self.target { &self.family.members[..] } else { &[named] };
            let could_be_ours = matches!(occurrence.meaning, Meaning::Opaque(_))
                || sought.iter().any(|declaration| rules.could_name(binder, occurrence, *declaration));
            if could_be_ours { Verdict::Unknown(cause) } else { Verdict::Excluded }
        };
        match binding {
            Binding::Unknown(cause) => unknown_unless_ruled_out(cause),
            Binding::Declarations(all) if ours == all.len() => Verdict::Resolved,
            Binding::Candidates(all) if ours == all.len() && ours > 1 => Verdict::Resolved,
            _ if ours > 0 => Verdict::Ambiguous(Cause::SeveralCandidates),
            _ if binding.declarations().any(|it| self.family.doubtful.contains(&it)) => {
                Verdict::Ambiguous(Cause::ShapeOnly)
            }
            _ => rules.doubt(binder, occurrence, named).map_or(Verdict::Excluded, unknown_unless_ruled_out),
        }
    }

    pub fn sites(&self) -> impl Iterator<Item = &Token<'g>> {
        self.tokens.iter().filter(|token| token.verdict != Verdict::Excluded)
    }

    pub fn role(&self, token: &Token<'g>) -> SiteRole {
        let Some(occurrence) = token.meanings.first() else { return SiteRole::Reference };
        match (occurrence.role, occurrence.meaning) {
            (Role::Declaration, Meaning::Declares(id))
                if self.family.implementations.contains(&occurrence.at(id)) =>
            {
                SiteRole::Implementation
            }
            (Role::Declaration, _) if token.is_alias => SiteRole::Import,
            (Role::Declaration, _) => SiteRole::Declaration,
            (Role::Call, _) => SiteRole::Call,
            (Role::Import, _) => SiteRole::Import,
            (Role::Reference | Role::Documentation | Role::Implied, _) => SiteRole::Reference,
        }
    }
}

/// A test of whether a file could name a declaration, which parses nothing.
pub(super) fn may_use<'g>(
    binder: &Binder<'g>,
    named: Declaration<'g>,
) -> impl Fn(&SourceFile) -> bool + Sync + use<'g> {
    let hint = binder.rules(named.file).implied_by(named);
    move |file| {
        file.spells(named.name())
            || (named.kind == Kind::Constructor && file.spells("super"))
            || hint.is_some_and(|word| word.is_empty() || file == named.file || file.spells(word))
    }
}

/// Lower is stronger.
fn strength(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Resolved => 0,
        Verdict::Ambiguous(_) => 1,
        Verdict::Unknown(_) => 2,
        Verdict::Excluded => 3,
    }
}

/// The alias with another name that an import of this occurrence declares.
pub(super) fn alias_made_by(import: Occurrence<'_>) -> Option<Declaration<'_>> {
    let expression = import.expression.filter(|_| import.role == Role::Import)?;
    let mut aliases = import.file.all::<DeclarationFact>().filter(|it| it.kind == Kind::Alias);
    aliases.find(|alias| alias.value == Some(expression) && alias.name != import.name)
}

/// The project files that could use any of these declarations.
fn files_in_reach<'g>(binder: &Binder<'g>, declarations: &[Declaration<'g>]) -> Vec<&'g SourceFile> {
    let Some(language) = declarations.first().map(|it| it.file.language_index()) else { return Vec::new() };
    let sources = binder.sources();
    let mut files = Vec::new();
    for declaration in declarations {
        match binder.rules(declaration.file).reach(binder, *declaration) {
            Reach::File => files.push(declaration.file),
            Reach::Folder(folder) => {
                files.extend(sources.folder(&folder).into_iter().flat_map(Folder::files))
            }
            Reach::Project => {
                return sources.project_files().filter(|it| it.language_index() == language).collect();
            }
        }
    }
    files.retain(|file| file.is_in_project() && file.language_index() == language);
    files.sort_by_key(|file| file.origin());
    files.dedup();
    files
}
