//! From a selector to the one symbol that it means. Never a guess: several matches, or none, is an
//! error that lists candidates.

use crate::facts::{DeclarationFact, Kind, Meaning, Modifiers, OccurrenceFact, Span};
use crate::{
    Binder, Binding, Declaration, Graph, Occurrence, QueryError, Selector, SourceFile, Sources, Symbol,
    Target,
};

const MAX_SUGGESTIONS: usize = 10;
/// How alike two names must be, out of 1, for one to be suggested for the other.
const SUGGESTION_LIKENESS: f64 = 0.6;

impl Graph {
    pub fn find(&self, selector: &Selector) -> Result<Target, QueryError> {
        self.query(|binder| {
            let occurrence = match selector {
                Selector::Name { path, parameters, .. } => {
                    by_name(binder, selector, path, parameters.as_deref())?
                }
                Selector::Position { path, position } => {
                    let file = self.source_file(path)?;
                    by_place(selector, file, file.document().offset(*position), position.line)?
                }
                Selector::Offset { path, offset } => {
                    let file = self.source_file(path)?;
                    let position = file.document().position(*offset);
                    let for_people = Selector::Position { path: path.clone(), position };
                    by_place(&for_people, file, Some(*offset), position.line)?
                }
            };
            let symbol = declaration_at(binder, occurrence)?.symbol();
            Ok(Target { symbol, token: occurrence.place(), occurrence: occurrence.id })
        })
    }

    /// The symbols that a word of prose may mean. Unlike [`Self::find`] it takes no local for a name, and
    /// does not read the whole project for suggestions.
    pub fn meanings(&self, selector: &Selector) -> Result<Vec<Symbol>, QueryError> {
        let Selector::Name { path, parameters, .. } = selector else {
            return self.find(selector).map(|target| vec![target.symbol]);
        };
        self.query(|binder| {
            let named = all_named(binder, path, parameters.as_deref()).into_iter();
            Ok(named.filter(|it| it.is_listed()).map(Declaration::symbol).collect())
        })
    }
}

impl Target {
    pub(super) fn declaration<'g>(&self, binder: &Binder<'g>) -> Result<Declaration<'g>, QueryError> {
        let file = self.token.origin.in_project().and_then(|path| binder.sources().project_file(path));
        let occurrence = file.and_then(|file| file.all::<OccurrenceFact>().nth(self.occurrence.index()));
        let stale = || QueryError::NoMatch { selector: self.token.to_string(), candidates: Vec::new() };
        declaration_at(
            binder,
            occurrence.filter(|it| it.span.range() == self.token.range()).ok_or_else(stale)?,
        )
    }
}

fn declaration_at<'g>(
    binder: &Binder<'g>,
    occurrence: Occurrence<'g>,
) -> Result<Declaration<'g>, QueryError> {
    let unresolved = |cause| QueryError::Unresolved { place: occurrence.place(), cause };
    match binder.bind(occurrence) {
        Binding::Declarations(instances) => Ok(instances[0].declaration),
        Binding::Candidates(instances) => Err(QueryError::SeveralMatches {
            selector: occurrence.place().to_string(),
            candidates: instances.iter().map(|instance| instance.declaration.symbol()).collect(),
        }),
        Binding::Foreign => Err(unresolved(crate::Cause::MissingDependency)),
        Binding::Unknown(cause) => Err(unresolved(cause)),
    }
}

/// A cursor just after a name is on that name, as in editors. Of two meanings, the first lowered wins.
fn by_place<'g>(
    selector: &Selector,
    file: &'g SourceFile,
    offset: Option<usize>,
    line: u32,
) -> Result<Occurrence<'g>, QueryError> {
    let tokens = || file.all::<OccurrenceFact>().filter(|occurrence| !occurrence.span.is_empty());
    let at = |offset: usize| {
        let inside = tokens().find(|token| token.span.range().contains(&offset));
        inside.or_else(|| tokens().find(|token| token.span.end as usize == offset))
    };
    offset.and_then(at).ok_or_else(|| {
        let line = Span::from(file.document().line_range(line).unwrap_or_default());
        let on_line =
            file.all::<DeclarationFact>().filter(|it| is_selectable(*it) && line.contains(it.span()));
        let candidates = on_line.take(MAX_SUGGESTIONS).map(Declaration::symbol).collect();
        QueryError::NoMatch { selector: selector.to_string(), candidates }
    })
}

/// One declaration for each symbol.
fn all_named<'g>(
    binder: &Binder<'g>,
    path: &[String],
    parameters: Option<&[String]>,
) -> Vec<Declaration<'g>> {
    let name = path.last().map_or("", String::as_str);
    let fits = |declaration: &Declaration<'g>| {
        is_selectable(*declaration)
            && has_path(binder, *declaration, path)
            && parameters.is_none_or(|parameters| has_parameters(*declaration, parameters))
    };
    let in_file = |file: &'g SourceFile| {
        let bare = file.without_sigil(name);
        let is_variable = |kind| matches!(kind, Kind::Field | Kind::Variable | Kind::Parameter);
        file.declarations_named(bare).filter(move |it| bare == name || is_variable(it.kind))
    };
    let files = Sources::lower_where(binder.sources().project_files(), |file| file.spells(name));
    let mut matches: Vec<_> = files.into_iter().flat_map(in_file).filter(fits).collect();
    // What a file shows to others comes first. Only without that is a name a local, or a field that
    // is named after its type.
    let rank = |it: &Declaration<'g>| (it.is_local() || it.is_inside_function(), it.has(Modifiers::EMBEDDED));
    let best = matches.iter().map(rank).min();
    matches.retain(|declaration| Some(rank(declaration)) == best);

    // Of one symbol's declarations the first is kept, and that should be its definition.
    matches.sort_by_key(|it| (it.kind == Kind::Constructor, it.has(Modifiers::ANNOUNCED)));

    let mut symbols: Vec<Declaration<'g>> = Vec::new();
    for declaration in matches {
        if !binder
            .rules(declaration.file)
            .twins(binder, declaration)
            .iter()
            .any(|twin| symbols.contains(twin))
        {
            symbols.push(declaration);
        }
    }
    symbols
}

fn by_name<'g>(
    binder: &Binder<'g>,
    selector: &Selector,
    path: &[String],
    parameters: Option<&[String]>,
) -> Result<Occurrence<'g>, QueryError> {
    let (mut symbols, selector) = (all_named(binder, path, parameters), selector.to_string());
    // People write `name()` for any function.
    if symbols.is_empty() && parameters.is_some_and(<[_]>::is_empty) {
        symbols = all_named(binder, path, None);
    }
    match (symbols.first().and_then(|only| only.occurrence()), symbols.len()) {
        (Some(occurrence), 1) => Ok(occurrence),
        (None, _) => Err(QueryError::NoMatch { selector, candidates: suggestions(binder, path) }),
        _ => Err(QueryError::SeveralMatches {
            selector,
            candidates: symbols.into_iter().map(|it| it.symbol()).collect(),
        }),
    }
}

fn is_selectable(declaration: Declaration<'_>) -> bool {
    declaration.kind != Kind::Alias
        && declaration.occurrence().is_some_and(|name| matches!(name.meaning, Meaning::Declares(_)))
}

/// Whether `wanted` is the end of the declaration's full path, its unit included.
fn has_path<'g>(binder: &Binder<'g>, declaration: Declaration<'g>, wanted: &[String]) -> bool {
    let mut own = declaration.path();
    // Where an enumeration is a set of typed constants, people still speak of them as its members.
    let written_type = declaration.annotation().and_then(|it| it.occurrence()).map(|it| it.name());
    if declaration.kind == Kind::Constant
        && own.len() == 1
        && wanted.iter().rev().nth(1).map(String::as_str) == written_type
    {
        own.splice(0..0, written_type);
    }
    let (unit, owners) = wanted.split_at(wanted.len().saturating_sub(own.len()));
    let is_unit = |unit_path: &Vec<String>| unit_path.ends_with(unit);
    own.iter()
        .rev()
        .zip(owners.iter().rev())
        .all(|(own, wanted)| *own == declaration.file.without_sigil(wanted))
        && (unit.is_empty()
            || binder.rules(declaration.file).unit_paths(binder, declaration.file).iter().any(is_unit))
}

/// A type may be given as it is written, or without its package and its arguments.
fn has_parameters(declaration: Declaration<'_>, wanted: &[String]) -> bool {
    let fits = |(parameter, wanted): (Declaration<'_>, &String)| {
        let written = parameter.annotation().map_or("", |it| &parameter.file.text()[it.span.range()]);
        let written: String = written.split_whitespace().collect();
        written == *wanted || bare_type(&written) == bare_type(wanted)
    };
    declaration.kind.is_callable()
        && declaration.parameters.len() == wanted.len()
        && declaration.parameters().zip(wanted).all(fits)
}

fn bare_type(written: &str) -> String {
    let written = written.replace("...", "[]");
    let (name, after) = written
        .split_once('<')
        .map_or((&*written, ""), |(name, rest)| (name, rest.rsplit_once('>').map_or("", |(_, after)| after)));
    format!("{}{after}", name.rsplit(['.', ':']).next().unwrap_or(name))
}

/// The symbols with the most similar names, those of the wanted owner first.
fn suggestions(binder: &Binder<'_>, wanted: &[String]) -> Vec<Symbol> {
    let wanted: Vec<_> = wanted.iter().rev().take(2).map(|name| name.to_lowercase()).collect();
    let likeness = |declaration: Declaration<'_>| {
        let path = declaration.path();
        let pairs = path.iter().rev().zip(&wanted);
        let scores: Vec<_> = pairs
            .map(|(own, wanted)| strsim::normalized_damerau_levenshtein(&own.to_lowercase(), wanted))
            .collect();
        let is_near =
            scores.first()? >= &SUGGESTION_LIKENESS || declaration.name.to_lowercase().contains(&wanted[0]);
        is_near.then(|| scores.iter().sum::<f64>())
    };
    let graph = binder.graph();
    let files = Sources::lower_where(graph.sources().project_files(), |_| graph.check_cancelled().is_ok());
    let listed = files.into_iter().flat_map(SourceFile::listed);
    let mut near: Vec<_> =
        listed.filter_map(|declaration| Some((likeness(declaration)?, declaration))).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().take(MAX_SUGGESTIONS).map(|(_, declaration)| declaration.symbol()).collect()
}
