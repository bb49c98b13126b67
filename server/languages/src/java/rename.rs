//! Java's own reasons to refuse a rename.

use purlin_graph::facts::{Meaning, Modifiers, Namespaces, OccurrenceFact, ScopeId, ScopeKind, Visibility};
use purlin_graph::*;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::family::Meetings;
use super::hierarchy::Unseen;
use super::rules::{Query, is_per_object};
use super::vocabulary::*;
use crate::fit::Fit;

const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native \
    new null package private protected public return short static strictfp super switch synchronized this throw \
    throws transient true try void volatile while";

pub fn name_error(declaration: Declaration<'_>, name: &str) -> Option<String> {
    let is_identifier = name.starts_with(|first| matches!(first, '_' | '$') || is_xid_start(first))
        && name.chars().all(|it| it == '$' || is_xid_continue(it));
    let is_component = declaration.namespaces == VALUES | METHODS;
    let fault = match name {
        _ if !is_identifier => "is not a Java identifier",
        _ if KEYWORDS.split_whitespace().any(|keyword| keyword == name) => "is a Java keyword",
        "var" | "yield" | "record" | "sealed" | "permits" if declaration.namespaces == TYPES => {
            "cannot name a type"
        }
        "yield" if declaration.namespaces.contains(METHODS) => {
            "starts a statement, and cannot be called on its own"
        }
        "clone" | "finalize" | "getClass" | "hashCode" | "notify" | "notifyAll" | "toString" | "wait"
            if is_component =>
        {
            "is a method of `Object`, and cannot name a record's component"
        }
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

impl<'g> Query<'_, 'g> {
    pub fn objections(self, family: &Family<'g>, new_name: &str) -> Vec<Conflict> {
        let objection = |member: &Declaration<'g>| {
            let (kind, message) = match self.reservation(*member, new_name) {
                Some(message) => (ConflictKind::Reserved, message),
                None => (ConflictKind::OutsideProject, self.unseen_override(family, *member)?),
            };
            Some(Conflict { place: member.place(), kind, message })
        };
        family
            .members
            .iter()
            .filter_map(objection)
            .chain(family.members.iter().flat_map(|it| self.bare_values(*it)))
            .collect()
    }

    fn unseen_override(self, family: &Family<'g>, method: Declaration<'g>) -> Option<String> {
        let is_unexplained = method.has(OVERRIDES)
            && !family.implementations.contains(&method)
            && self.record_ties(method).is_empty()
            && self.ancestry(method.owner()?).unseen != Unseen::Nothing;
        is_unexplained.then(|| {
            format!("`{}` overrides a method of a class that is not installed", method.qualified_name())
        })
    }

    /// What the language or the run time makes of a declaration's old or new name.
    fn reservation(self, declaration: Declaration<'g>, new_name: &str) -> Option<String> {
        let name = declaration.name();
        let is_native = |it: Declaration<'g>| it.has(Modifiers::EXTERNAL);
        if declaration.kind == Kind::Constructor {
            Some("a constructor has the name of its class: rename the class".to_owned())
        } else if declaration.occurrence.is_none() {
            Some(format!("Java itself declares `{name}` in every enum"))
        } else if is_native(declaration)
            || (declaration.kind.is_type() && declaration.members().any(is_native))
        {
            Some(format!("native code is linked by the name `{name}`"))
        } else if let Some(registry) = self.service_registration(declaration) {
            Some(format!("{registry} registers `{name}` by that name"))
        } else {
            let found = |name| {
                Some(format!("{} finds `{name}` by that name at run time", self.finder(declaration, name)?))
            };
            found(name).or_else(|| found(new_name))
        }
    }

    /// What would look for this member by reflection, if it had this name.
    fn finder(self, member: Declaration<'g>, name: &str) -> Option<&'static str> {
        let class = member.owner().filter(|it| it.kind.is_type())?;
        let is_serial = match (member.kind, name, member.parameters.len()) {
            (Kind::Method, "main", 1)
                if !is_per_object(member) && member.visibility == Visibility::Public =>
            {
                return Some("the launcher");
            }
            (Kind::Method, "readObject" | "writeObject", 1) => member.visibility == Visibility::Private,
            (Kind::Method, "readResolve" | "writeReplace" | "readObjectNoData", 0) => is_per_object(member),
            (Kind::Field, "serialVersionUID" | "serialPersistentFields", _) => !is_per_object(member),
            _ => false,
        };
        (is_serial && class.kind != Kind::Enum).then_some("serialization")
    }

    fn service_registration(self, class: Declaration<'g>) -> Option<String> {
        let snapshot = self.rules.sources.snapshot();
        let binary_name = format!("{}.{}", class.file.facts().unit, class.path().join("$"));
        let names_it = |line: &str| {
            let named = line.split('#').next().unwrap_or(line).trim();
            named
                .strip_prefix(binary_name.trim_start_matches('.'))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
        };
        let mut registries = snapshot
            .paths()
            .iter()
            .filter(|it| class.kind.is_type() && it.directory().ends_with("META-INF/services"));
        let registry = registries.find(|it| {
            names_it(it.file_name()) || snapshot.read(it).is_ok_and(|it| it.text().lines().any(names_it))
        });
        registry.map(ToString::to_string)
    }

    /// `@Name(x)` needs an element named `value`.
    fn bare_values(self, element: Declaration<'g>) -> Vec<Conflict> {
        let Some(annotation) = element.owner().filter(|it| it.has(ANNOTATION) && element.name == "value")
        else {
            return Vec::new();
        };
        let files = self.rules.sources.files_spelling(annotation.name(), element.file);
        let implied = files
            .into_iter()
            .flat_map(SourceFile::all::<OccurrenceFact>)
            .filter(|it| it.span.is_empty() && it.name == "value");
        let conflict = |it: Occurrence<'g>| Conflict {
            place: it.place(),
            kind: ConflictKind::Reserved,
            message: "this annotation leaves out `value =`, which only an element of that name allows"
                .to_owned(),
        };
        implied.filter(|it| self.binder.bind(*it).declaration() == Some(element)).map(conflict).collect()
    }

    pub fn rivals(self, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        let mut meetings = Meetings::besides(renamed.iter().copied());
        renamed.iter().flat_map(|it| self.rivals_of(*it, &mut meetings)).collect()
    }

    fn rivals_of(self, declaration: Declaration<'g>, meetings: &mut Meetings<'g>) -> Vec<Declaration<'g>> {
        let (file, name) = (declaration.file, declaration.name());
        let clashes = |other: &Declaration<'g>| match other.namespaces & declaration.namespaces {
            shared if shared.is_empty() => false,
            METHODS => self.same_signature(&declaration.into(), &(*other).into()) != Fit::No,
            _ => other.kind != Kind::Alias || other.value.is_some(),
        };
        let mut rivals: Vec<_> = declaration.scope().declared(name).filter(clashes).collect();
        rivals.retain(|it| {
            it.value().and_then(Expression::occurrence).is_none_or(|name| {
                it.kind != Kind::Alias || self.binder.bind(name).declaration() != Some(declaration)
            })
        });
        if declaration.namespaces.contains(METHODS) {
            let classes = self.classes_with(declaration).into_iter();
            rivals.extend(classes.flat_map(|class| meetings.of(self, class, declaration)).map(|it| it.0));
        } else if declaration.kind.is_type() {
            let nests = |inner: Declaration<'g>, outer| inner.lineage().any(|it| it == outer);
            let classes = file.declarations_named(name).filter(|it| it.kind.is_type());
            rivals.extend(classes.filter(|it| nests(*it, declaration) || nests(declaration, *it)));
            if declaration.scope == ScopeId::FILE {
                rivals.extend(self.rules.namesakes_in_source_set(declaration));
            }
        } else if declaration.is_local() && declaration.namespaces != TYPES {
            let locals = file.declarations_named(name).filter(|it| it.is_local() && it.kind != Kind::Alias);
            rivals.extend(locals.filter(|it| sees(*it, declaration) || sees(declaration, *it)));
        }
        rivals.retain(|rival| *rival != declaration);
        rivals
    }
}

/// The pattern variable that an alias brings into scope.
fn original(alias: Declaration<'_>) -> Option<Declaration<'_>> {
    match alias.value().filter(|_| alias.kind == Kind::Alias)?.occurrence()?.meaning {
        Meaning::Declares(variable) => Some(alias.at(variable)),
        _ => None,
    }
}

/// Whether `other` is in scope where `local` is declared, within one method. Java forbids that.
fn sees<'g>(local: Declaration<'g>, other: Declaration<'g>) -> bool {
    let blocks = std::iter::successors(Some(local.scope()), |it| it.parent())
        .take_while(|it| it.kind == ScopeKind::Local);
    let shared: Namespaces = local.namespaces & other.namespaces;
    let mut visible =
        blocks.flat_map(|it| it.declared(local.name())).filter(|it| it.visible_from <= local.span().start);
    !shared.is_empty() && visible.any(|it| original(it).unwrap_or(it) == other)
}
