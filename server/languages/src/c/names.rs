//! Looking a name up: in blocks, classes and namespaces, from the inside out.

use std::rc::Rc;

use purlin_graph::facts::{Form, Kind, Meaning, Name, Namespaces, ScopeFact, ScopeKind};
use purlin_graph::*;

use super::homes::Home;
use super::includes::{Among, USES_NAMESPACES};
use super::macros::Expanding;
use super::rules::Query;
use super::vocabulary::*;

/// A name, and the place from which it is seen.
#[derive(Clone, Copy)]
pub struct Sought<'n, 'g> {
    pub name: &'n str,
    pub spaces: Namespaces,
    pub file: &'g SourceFile,
    pub offset: u32,
}

impl<'g> From<Occurrence<'g>> for Sought<'g, 'g> {
    fn from(name: Occurrence<'g>) -> Self {
        Self { name: name.name(), spaces: name.namespaces, file: name.file, offset: name.span.start }
    }
}

impl<'g> Sought<'_, 'g> {
    /// Whether a declaration is of the right sort. A typedef or a using-declaration cannot see itself.
    pub fn admits(&self, declaration: Declaration<'g>) -> bool {
        let is_itself = matches!(declaration.kind, Kind::TypeAlias | Kind::Alias)
            && declaration.file == self.file
            && (declaration.extent.start..declaration.visible_from).contains(&self.offset);
        declaration.namespaces.intersects(self.spaces) && !is_itself
    }
}

/// A namespace, then those around it.
fn outward(namespace: &str) -> impl Iterator<Item = &str> {
    let around = namespace.rmatch_indices("::").map(|(at, _)| &namespace[..at]);
    [namespace].into_iter().chain(around).chain((!namespace.is_empty()).then_some(""))
}

fn is_in_std(namespace: &str) -> bool {
    namespace == "std" || namespace.starts_with("std::")
}

impl<'g> Query<'_, 'g> {
    /// What a name means where it stands, or where its macro is expanded. Of overloads, a call means one.
    pub fn resolve(self, name: Occurrence<'g>, expanding: Expanding<'_, 'g>) -> Binding<'g> {
        let (found, object) = match name.meaning {
            Meaning::Lexical => (self.lexical(name, expanding), None),
            Meaning::Member(base) => {
                let object = self.type_of(name.at(base), expanding);
                (self.member_in_expansion(&object, name, expanding), Some(object))
            }
            _ => return self.binder.find(name),
        };
        self.choose(name, found, object.as_ref(), expanding)
    }

    fn lexical(self, name: Occurrence<'g>, expanding: Expanding<'_, 'g>) -> Binding<'g> {
        let plainly = |sought| match (self.look_up(name.scope(), sought), expanding) {
            (found, Some(frame))
                if !found.declarations().any(|it| it.lineage().last() == macro_around(name)) =>
            {
                let site = frame.outermost();
                self.look_up(site.scope(), Sought { file: site.file, offset: site.span.start, ..sought })
            }
            (found, _) => found,
        };
        match self.as_macro_argument(name, expanding, &plainly).unwrap_or_else(|| plainly(name.into())) {
            Binding::Unknown(Cause::Undefined) if macro_around(name).is_some() => {
                Binding::Unknown(Cause::Macro)
            }
            found => found,
        }
    }

    pub fn look_up(self, from: Scope<'g>, sought: Sought<'_, 'g>) -> Binding<'g> {
        // The namespaces to search once the blocks and classes are passed, and those that blocks use.
        let (mut namespace, mut used, mut cause) = (None, Vec::new(), Cause::Undefined);
        let mut in_class = |class: Declaration<'g>| match self
            .in_class(class.into(), Sought { spaces: sought.spaces | space::UNQUALIFIED, ..sought })
        {
            Binding::Unknown(Cause::NoSuchMember) => None,
            Binding::Unknown(why) => {
                cause = why;
                None
            }
            Binding::Foreign => {
                cause = Cause::MissingDependency;
                None
            }
            found => Some(found),
        };
        let mut is_astray = false;
        let is_cpp = sought.spaces.intersects(space::TAGS | space::SCOPES) && !is_plain_c(sought.file);
        for scope in std::iter::successors(Some(from), |it| it.parent()) {
            let found = match (scope.kind, scope.owner()) {
                (ScopeKind::Local, _) => {
                    used.extend(self.used_in(scope));
                    let is_visible =
                        |it: &Declaration<'g>| sought.admits(*it) && it.visible_from <= sought.offset;
                    self.without_aliases(
                        scope.declared(sought.name).filter(is_visible).map(Into::into).collect(),
                    )
                }
                (ScopeKind::Members, Some(owner)) if owner.kind.is_type() => {
                    is_cpp.then(|| in_class(owner)).flatten()
                }
                (ScopeKind::Members, None) => {
                    // A class that builds declare differently lends the members of each.
                    let lender = scope
                        .each(&scope.fact.globs)
                        .map(|it| self.binder.denoted(it))
                        .find(|it| it.parts(Form::Union).is_some());
                    if let Some(found) =
                        lender.map(|it| self.member_of(&it, sought)).filter(|it| !it.instances().is_empty())
                    {
                        return found;
                    }
                    let homes = self.borrowed(scope);
                    is_astray |= homes.is_empty();
                    homes.into_iter().find_map(|home| match home {
                        Home::Class(class) => in_class(class),
                        Home::Namespace(path) => namespace.replace(path).and(None),
                        Home::Block => None,
                    })
                }
                _ => None,
            };
            let found = found.or_else(|| self.in_used_enums(scope, sought));
            let is_inner = scope.kind == ScopeKind::Local || scope.owner().is_some_and(is_class);
            if let Some(found) =
                found.or_else(|| unparsed_in(scope, sought.name).filter(|_| is_inner).map(Binding::Unknown))
            {
                return found;
            }
        }
        let namespace = namespace.unwrap_or_else(|| self.namespace_of(from));
        let among = |among, sought| {
            let in_each = |path: &str| {
                // What a block uses appears in the nearest namespace that holds both.
                let here = used.iter().filter(|it| {
                    outward(it).find(|it| outward(&namespace).any(|own| own == *it)) == Some(path)
                });
                self.in_namespaces(here.cloned().chain([path.into()]).collect(), sought, among)
            };
            outward(&namespace).find_map(in_each)
        };
        // A header that shows no sign of C++ may still name a class without `struct`.
        let as_tag = Sought { spaces: space::TAGS, ..sought };
        let may_be_tag = sought.spaces.contains(space::ORDINARY) && !is_cpp && is_header(sought.file);
        let found = Among::ALL
            .into_iter()
            .find_map(|it| among(it, sought).or_else(|| may_be_tag.then(|| among(it, as_tag)).flatten()));
        let found = found.or_else(|| is_cpp.then(|| self.in_namespaces_of_macros(sought)).flatten());
        found.unwrap_or(Binding::Unknown(if is_astray { Cause::MissingDependency } else { cause }))
    }

    fn in_used_enums(self, scope: Scope<'g>, sought: Sought<'_, 'g>) -> Option<Binding<'g>> {
        let is_enum = |it: &Expression<'g>| {
            it.span.end < sought.offset
                && it.file.text()[..it.span.start as usize].trim_end().ends_with(" enum")
        };
        let mut members = scope
            .each(&scope.fact.globs)
            .filter(is_enum)
            .map(|it| self.member_of(&self.binder.type_of(it), sought));
        members.find(|it| it.declaration().is_some_and(|it| it.kind == Kind::Variant))
    }

    /// Code may stand in a namespace that a macro opened, and that another file opens in plain words.
    fn in_namespaces_of_macros(self, sought: Sought<'_, 'g>) -> Option<Binding<'g>> {
        let is_inside = |it: &Declaration<'g>| match self.home(*it) {
            Home::Namespace(path) => {
                sought.admits(*it) && path.split("::").all(|it| self.is_opened_by_macro(it, sought.file))
            }
            _ => false,
        };
        let declared = self.rules.declared(sought.file, sought.name, Among::Included);
        self.without_aliases(declared.iter().copied().filter(is_inside).map(Into::into).collect())
    }

    /// The class or namespace whose names a definition outside it sees, and those around that.
    fn borrowed(self, scope: Scope<'g>) -> Vec<Home<'g>> {
        let Some(&lender) = scope.globs.first() else { return Vec::new() };
        let first = self.home_named_by(scope.at(lender));
        // The body of a test stands where it is written, whatever its fixture.
        if scope.at(lender).context != facts::Context::None {
            let own = Home::Namespace(self.namespace_of(scope));
            return first.into_iter().filter(|it| matches!(it, Home::Class(_))).chain([own]).collect();
        }
        let around =
            |home: &Home<'g>| if let Home::Class(class) = home { Some(self.home(*class)) } else { None };
        std::iter::successors(first, around).take(MAX_NESTING).collect()
    }

    /// `A::name`, where `A` is a namespace.
    pub fn in_namespace(self, path: &Name, sought: Sought<'_, 'g>) -> Binding<'g> {
        let places: &[_] = if is_in_std(path) { &[Among::Included, Among::Installed] } else { &Among::ALL };
        let found = places.iter().find_map(|among| self.in_namespaces(vec![path.clone()], sought, *among));
        let (around, own) = path.rsplit_once("::").unwrap_or(("", path));
        if found.is_none() && !path.is_empty() && self.is_opened_by_macro(own, sought.file) {
            return self.in_namespace(&around.into(), sought);
        }
        found.unwrap_or(if is_in_std(path) {
            Binding::Foreign
        } else {
            Binding::Unknown(Cause::NoSuchMember)
        })
    }

    /// Searches some namespaces, and all that they use.
    fn in_namespaces(
        self,
        mut paths: Vec<Name>,
        sought: Sought<'_, 'g>,
        among: Among,
    ) -> Option<Binding<'g>> {
        let is_standard = paths.iter().all(|it| is_in_std(it)) && among == Among::Installed;
        let declared =
            if is_standard { Rc::default() } else { self.rules.declared(sought.file, sought.name, among) };
        if declared.is_empty() && among != Among::Installed {
            return None;
        }
        let is_in = |it: &Declaration<'g>, paths: &[Name]| {
            sought.admits(*it) && matches!(self.home(*it), Home::Namespace(path) if paths.contains(&path))
        };
        // The name of a used namespace is itself looked up, which must not ask for the directives again.
        let is_settled = sought.spaces.contains(space::SCOPES) && declared.iter().any(|it| is_in(it, &paths));
        let mut next = 0;
        while let Some(path) = paths.get(next).filter(|_| !is_settled).cloned() {
            next += 1;
            let directives = self.directives(sought.file);
            let here = directives.iter().filter(|it| self.namespace_of(**it) == path);
            let fresh: Vec<_> =
                here.flat_map(|it| self.used_in(*it)).filter(|it| !paths.contains(it)).collect();
            paths.extend(fresh);
        }
        let standard = self
            .rules
            .stubs(sought.name, true)
            .filter(|_| among == Among::Installed && paths.iter().any(|it| is_in_std(it)));
        let all = declared
            .iter()
            .copied()
            .chain(standard.into_iter().flat_map(|it| it.declarations_named(sought.name)));
        let mut found: Vec<_> = all.filter(|it| is_in(it, &paths)).collect();
        if found.iter().any(|it| !it.file.is_stub()) {
            found.retain(|it| !it.file.is_stub());
        }
        self.without_aliases(found.into_iter().map(Into::into).collect())
    }

    /// The scopes of namespaces that have using-directives, in a file and in what it includes.
    fn directives(self, file: &'g SourceFile) -> Rc<[Scope<'g>]> {
        self.rules.directives.get(file, || {
            let closure = self.rules.closure(file, false);
            let files = closure.files.iter().filter(|it| self.rules.notes(it).contains(&USES_NAMESPACES));
            let is_namespace = |it: &Scope<'g>| {
                it.kind == ScopeKind::File || it.owner().is_some_and(|it| it.kind == Kind::Module)
            };
            files
                .flat_map(|it| it.all::<ScopeFact>())
                .filter(|it| !it.globs.is_empty() && is_namespace(it))
                .collect()
        })
    }

    fn used_in(self, scope: Scope<'g>) -> impl Iterator<Item = Name> {
        scope.each(&scope.fact.globs).filter_map(move |it| match self.binder.type_of(it) {
            Type::Module(Module::Path(path)) => Some(path),
            _ => None,
        })
    }

    /// What some declarations of one scope stand for. Any other name hides a tag.
    pub fn without_aliases(self, mut found: Vec<Instance<'g>>) -> Option<Binding<'g>> {
        let is_tag = |it: &Instance<'g>| it.declaration.kind.is_type();
        if found.iter().any(|it| !is_tag(it) && !matches!(it.declaration.kind, Kind::Alias | Kind::Macro)) {
            found.retain(|it| !is_tag(it));
        }
        let (mut meant, mut unseen) = (Vec::new(), None);
        for instance in found {
            let alias = Some(instance.declaration).filter(|it| it.kind == Kind::Alias);
            let further = match alias.and_then(|it| it.value()?.occurrence()) {
                Some(target) => self.binder.find(target),
                None => Binding::Declarations(vec![instance.clone()]),
            };
            let inherit = |it: &Instance<'g>| {
                if alias.is_some() { it.substitute(&instance.arguments) } else { it.clone() }
            };
            let fresh: Vec<_> =
                further.instances().iter().map(inherit).filter(|it| !meant.contains(it)).collect();
            meant.extend(fresh);
            unseen = unseen.or(further.instances().is_empty().then_some(further));
        }
        Binding::to(meant).or(unseen)
    }
}
