//! One file's share of the reverse index.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{DeclarationFact, Kind, Meaning, Modifiers, Name, OccurrenceFact, Role};
use crate::{Binder, Binding, Declaration, Exposure, Occurrence, Origin, SourceFile, Symbol};

/// A declaration by its numbers, which outlive its facts. Without one, a file's top-level code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub file: u32,
    pub declaration: Option<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Used {
    Symbol(Key),
    Name(Name),
}

pub(crate) struct Node {
    pub symbol: Symbol,
    pub name: Name,
    pub key: Key,
    pub(super) holder: Option<Key>,
    pub exposure: Exposure,
    pub is_test: bool,
    pub is_test_code: bool,
    pub is_abstract: bool,
    /// Whether its definition stands elsewhere.
    pub is_announced: bool,
    pub(super) is_optional: bool,
    /// For a type, whether others can implement it without saying so.
    pub(super) is_structural: bool,
    /// For a type, whether it takes members from another.
    pub(super) has_bases: bool,
    /// Where parameters must match one for one, their number.
    pub(super) arity: Option<u16>,
}

#[derive(Default)]
pub(super) struct Survey {
    pub nodes: Vec<Node>,
    pub uses: Vec<(Key, Used)>,
    /// A member, then one that overrides it. A prototype, then its definition.
    pub overrides: Vec<(Key, Key)>,
    /// A public symbol, then a type that it hands out.
    pub gives: Vec<(Key, Key)>,
}

struct Surveyor<'a, 'g> {
    binder: &'a Binder<'g>,
    numbers: &'a FxHashMap<&'a Origin, u32>,
    top: Key,
    survey: Survey,
    uses: FxHashSet<(Key, Used)>,
}

impl Survey {
    pub fn of<'g>(binder: &Binder<'g>, file: &'g SourceFile, numbers: &FxHashMap<&Origin, u32>) -> Self {
        // The coverage wants it later, when the facts are gone.
        file.summary();
        let top = Key { file: numbers[file.origin()], declaration: None };
        let mut surveyor =
            Surveyor { binder, numbers, top, survey: Self::default(), uses: FxHashSet::default() };
        surveyor.add_file(file);
        file.all::<DeclarationFact>()
            .filter(|it| it.unit() == Some(*it))
            .for_each(|it| surveyor.add_symbol(it));
        file.all::<OccurrenceFact>().filter(|it| is_use(*it)).for_each(|it| surveyor.add_use(it));
        Self { uses: surveyor.uses.into_iter().collect(), ..surveyor.survey }
    }
}

fn is_use(occurrence: Occurrence<'_>) -> bool {
    match (occurrence.role, occurrence.meaning) {
        (_, Meaning::Declares(_)) | (Role::Import, _) => false,
        (Role::Documentation, meaning) => matches!(meaning, Meaning::Key(_)),
        _ => true,
    }
}

impl<'g> Surveyor<'_, 'g> {
    fn key(&self, declaration: Declaration<'g>) -> Option<Key> {
        let file = *self.numbers.get(declaration.file.origin())?;
        Some(Key { file, declaration: Some(declaration.id.index() as u32) })
    }

    fn add_file(&mut self, file: &'g SourceFile) {
        self.survey.nodes.push(Node {
            symbol: file.symbol(),
            name: Name::default(),
            key: self.top,
            holder: None,
            exposure: Exposure::Registered,
            is_test: false,
            is_test_code: self.binder.rules(file).is_test_file(file),
            is_abstract: false,
            is_announced: false,
            is_optional: false,
            is_structural: false,
            has_bases: false,
            arity: None,
        });
    }

    fn add_symbol(&mut self, declaration: Declaration<'g>) {
        let (binder, rules) = (self.binder, self.binder.rules(declaration.file));
        let Some(key) = self.key(declaration) else { return };
        let holder = rules.holder(binder, declaration).filter(|it| it.file.is_in_project());
        let overridden = if declaration.owner.is_some() || holder.is_some() {
            rules.overridden(binder, declaration)
        } else {
            Vec::new()
        };
        let mut exposure = rules.exposure(binder, declaration);
        if exposure == Exposure::Public || declaration.kind.is_type() {
            self.add_gifts(key, declaration);
        }
        // Nothing names the type of a literal, so its members live as long as what holds it.
        let is_of_nameless = holder.is_some_and(|it| it.name.is_empty());
        let is_data =
            matches!(declaration.kind, Kind::Field | Kind::Variant | Kind::Constructor | Kind::TypeParameter);
        let is_called_from_outside = overridden.iter().any(|it| !it.file.is_in_project());
        if declaration.modifiers.intersects(Modifiers::DECORATED | Modifiers::EXTERNAL | Modifiers::TEST) {
            exposure = if exposure == Exposure::Start { exposure } else { Exposure::Registered };
        } else if is_called_from_outside || (exposure == Exposure::Internal && (is_data || is_of_nameless)) {
            exposure = Exposure::Implicit;
        }
        let announcements = rules.announcements(binder, declaration);
        let bases: Vec<_> = overridden.iter().chain(&announcements).filter_map(|it| self.key(*it)).collect();
        self.survey.overrides.extend(bases.into_iter().map(|base| (base, key)));
        let is_type = declaration.kind.is_type();
        let is_exact = declaration.file.language().conventions().is_exact;
        self.survey.nodes.push(Node {
            symbol: declaration.symbol(),
            name: declaration.name.clone(),
            key,
            holder: holder.and_then(Declaration::unit).and_then(|it| self.key(it)),
            exposure,
            is_test: declaration.has(Modifiers::TEST),
            is_test_code: declaration.has(Modifiers::TEST) || rules.is_test_code(declaration),
            is_abstract: declaration.has(Modifiers::ABSTRACT),
            is_announced: declaration.has(Modifiers::ANNOUNCED),
            is_optional: declaration.has(Modifiers::OPTIONAL),
            is_structural: is_type && rules.is_structural(binder, declaration),
            has_bases: is_type
                && (declaration.annotation.is_some()
                    || !declaration.supertypes.is_empty()
                    || declaration.members().any(|it| it.has(Modifiers::EMBEDDED))),
            arity: is_exact.then_some(declaration.parameters.len() as u16),
        });
    }

    /// The project's types that a symbol's value, result or ancestors show to whoever can use it.
    fn add_gifts(&mut self, key: Key, declaration: Declaration<'g>) {
        let binder = self.binder;
        let given = RefCell::new(Vec::new());
        if declaration.kind.is_type() {
            *given.borrow_mut() = binder.rules(declaration.file).ancestors(binder, declaration).types;
        } else {
            let shown = match declaration.signature() {
                Some(function) => binder.result(&function.into()),
                None if declaration.kind == Kind::TypeAlias => {
                    declaration.annotation().map_or(crate::Type::UNINFERRED, |it| binder.type_of(it))
                }
                None => binder.declared_type(declaration),
            };
            shown.any(&|part| {
                given.borrow_mut().extend(part.declaration());
                false
            });
        }
        let given: Vec<_> = given.into_inner().into_iter().filter_map(|it| self.key(it)).collect();
        self.survey.gives.extend(given.into_iter().map(|it| (key, it)));
    }

    fn add_use(&mut self, occurrence: Occurrence<'g>) {
        let (binder, rules) = (self.binder, self.binder.rules(occurrence.file));
        let block =
            occurrence.owner().filter(|it| it.kind == Kind::Implementation && !it.is_inside_function());
        let unit = match block {
            Some(block) => rules.holder(binder, block),
            None => occurrence.owner().and_then(Declaration::unit),
        };
        let user = unit.and_then(|it| self.key(it)).unwrap_or(self.top);
        // An initialiser that makes a call runs whether or not its variable is ever read.
        let is_variable = unit.is_some_and(|it| matches!(it.kind, Kind::Variable | Kind::Constant));
        if is_variable && occurrence.role == Role::Call && occurrence.owner() == unit {
            self.uses.insert((self.top, Used::Symbol(user)));
        }
        let binding = binder.bind_original(occurrence);
        let is_open = match &binding {
            Binding::Unknown(_) => occurrence.role != Role::Documentation,
            Binding::Foreign => false,
            found => {
                found.declarations().next().is_some_and(|it| rules.doubt(binder, occurrence, it).is_some())
            }
        };
        if is_open {
            self.uses.insert((user, Used::Name(occurrence.name.clone())));
        }
        for used in binding.declarations().filter(|it| !it.is_local()) {
            let used = used.unit().filter(|it| *it == used).and_then(|it| self.key(it));
            self.uses.extend(used.filter(|it| *it != user).map(|it| (user, Used::Symbol(it))));
        }
    }
}
