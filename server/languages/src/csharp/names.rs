//! Names on their own: through blocks, the types around, and then each namespace with its usings.

use purlin_graph::facts::{
    Context, EditForm, Kind, Meaning, Modifiers, Name, Role, ScopeId, ScopeKind, Shape, Visibility,
};
use purlin_graph::*;

use super::index::TYPE;
use super::members::{Found, Member, Sought};
use super::namespaces::{joined, namespace_marker, namespace_of, outward, path_of};
use super::rules::Query;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::{call_of, name_of, with_type_arguments};

/// A namespace around some code, and the scope whose usings come right after it.
pub type Layer<'g> = (&'g str, Option<Scope<'g>>);

pub fn scopes_around(name: Occurrence<'_>) -> impl Iterator<Item = Scope<'_>> {
    std::iter::successors(Some(name.scope()), |it| it.parent())
}

/// From the inside out. A using directive does not see those beside it.
pub fn layers<'g>(name: Occurrence<'g>) -> Vec<Layer<'g>> {
    let markers: Vec<_> =
        scopes_around(name).filter(|it| it.owner.is_none()).filter_map(namespace_marker).collect();
    let usings = |path| {
        markers
            .iter()
            .find(|it| path_of(**it) == path && it.visible_from <= name.span.start)
            .map(|it| it.scope())
    };
    outward(markers.first().map_or("", |it| path_of(*it))).map(|path| (path, usings(path))).collect()
}

pub fn type_arguments<'g>(name: Occurrence<'g>) -> Vec<Expression<'g>> {
    match with_type_arguments(name).map(|it| &it.fact.shape) {
        Some(Shape::Instantiation { arguments, .. }) => name.each(arguments).collect(),
        _ => Vec::new(),
    }
}

impl<'g> Query<'_, 'g> {
    /// What a name may mean, before any choice between overloads.
    pub fn found(self, name: Occurrence<'g>) -> Found<'g> {
        self.binder.remember(&self.rules.found, name, Found::Unknown, || match name.meaning {
            Meaning::Opaque(cause) => Found::Unknown(cause),
            _ if name.namespaces.is_empty() => Found::Outside(Type::UNINFERRED),
            _ if name.namespaces.contains(IN_ATTRIBUTE) => self.attribute(name),
            Meaning::Key(part) if name.expression != Some(part) => self.part_label(name.at(part), name),
            Meaning::Member(_) => self.search(Sought::of(name)),
            _ => self.value_or_its_type(name, self.search(Sought::of(name))),
        })
    }

    fn search(self, sought: Sought<'g>) -> Found<'g> {
        match sought.site.base() {
            Some(base) => self.member(&self.binder.type_of(base), sought),
            None => self.lexical(sought),
        }
    }

    /// Both meanings of the token, with the ending and without, bind to the one class.
    fn attribute(self, name: Occurrence<'g>) -> Found<'g> {
        let whole = name.expression().and_then(Expression::occurrence).unwrap_or(name);
        let with_ending = (whole.form == EditForm::Shorten).then(|| self.search(Sought::of(whole)));
        let written = whole.name().get(..whole.span.range().len()).unwrap_or_default();
        let plain = || self.search(Sought { name: written, ..Sought::of(whole) });
        match with_ending {
            Some(found @ (Found::Members(..) | Found::Either(_))) if !found.is_empty() => found,
            Some(unseen) => {
                let plain = plain();
                let class = plain.first().map(|it| self.type_of_instance(it).denoted());
                let base = self.core("Attribute");
                if class.is_none_or(|it| self.converts(&it, &base) != Fit::No) { plain } else { unseen }
            }
            None => plain(),
        }
    }

    fn lexical(self, sought: Sought<'g>) -> Found<'g> {
        let site = sought.site;
        // What a member that we cannot see would give, if a type around could have one.
        let mut unseen = None;
        // The compiler leads no link to an inherited member, but its author may have meant one.
        let mut inherited = None;
        for scope in scopes_around(site) {
            if scope.kind == ScopeKind::Local {
                let mut locals: Vec<_> = scope
                    .declared(sought.name)
                    .filter(|it| it.namespaces.intersects(sought.namespaces))
                    .collect();
                self.rules.keep_possible(site, &mut locals, |it| *it);
                if !locals.is_empty() {
                    return Found::of(locals);
                }
            } else if let Some(class) = scope.owner() {
                let is_passed_over = site.role == Role::Documentation
                    && !self.declared(class, sought.name).into_iter().any(|it| self.suits(it, sought));
                match self.in_class(class, sought) {
                    Found::Members(members, more) if members.is_empty() => unseen = more.or(unseen),
                    found if is_passed_over && !site.namespaces.contains(IN_PARAMETER_TAG) => {
                        inherited = inherited.or(Some(found))
                    }
                    found => return found,
                }
            }
        }
        if site.namespaces.contains(IN_PARAMETER_TAG) {
            return Found::Unknown(Cause::Undefined);
        }
        self.in_namespaces(sought).or(inherited).unwrap_or_else(|| self.undeclared(sought, unseen))
    }

    /// A primary constructor's parameter comes before a member in an initialiser, and after one elsewhere.
    fn in_class(self, class: Declaration<'g>, sought: Sought<'g>) -> Found<'g> {
        let site = sought.site;
        let primary = self
            .declared(class, class.name())
            .into_iter()
            .filter(|it| it.has(PRIMARY) && sought.namespaces.contains(VALUES));
        let parameters: Vec<_> =
            primary.flat_map(Declaration::parameters).filter(|it| it.name == sought.name).collect();
        let is_in_initialiser = || {
            let mut around = site.owner().into_iter().flat_map(Declaration::lineage);
            around.any(|it| {
                it.kind == Kind::Field && it.value().is_some_and(|value| value.span.contains(site.span))
            })
        };
        if site.namespaces.contains(IN_PARAMETER_TAG) {
            return Found::of(parameters);
        }
        let found = self.members(&Type::Named(self.own_instance(class)), sought);
        if !parameters.is_empty() && (found.is_empty() || is_in_initialiser()) {
            Found::of(parameters)
        } else {
            found
        }
    }

    /// A type that some builds lack does not hide those further out.
    fn in_namespaces(self, sought: Sought<'g>) -> Option<Found<'g>> {
        let mut some_builds: Vec<Instance<'g>> = Vec::new();
        for (namespace, usings) in layers(sought.site) {
            let own = std::iter::once_with(|| self.in_namespace(namespace, sought));
            let aliases = usings.into_iter().map(|it| self.alias(it, sought));
            for found in
                own.chain(aliases).chain(usings.into_iter().map(|it| self.imported(it, sought))).flatten()
            {
                let only = found.only().filter(|it| it.declaration.namespaces == TYPES);
                let may_lack = |it: &Instance<'g>| {
                    self.rules.parts(it.declaration).iter().all(|it| self.rules.may_lack(sought.site, *it))
                };
                match only {
                    Some(class) if may_lack(class) => some_builds.push(class.clone()),
                    _ if some_builds.is_empty() => return Some(found),
                    Some(class) if class.declaration.file.is_in_project() => {
                        some_builds.push(class.clone());
                        return self.one_of(sought, some_builds);
                    }
                    _ => return self.one_of(sought, some_builds),
                }
            }
        }
        self.one_of(sought, some_builds)
    }

    fn one_of(self, sought: Sought<'g>, mut types: Vec<Instance<'g>>) -> Option<Found<'g>> {
        self.rules.keep_possible(sought.site, &mut types, |it| it.declaration);
        match &types[..] {
            [] => None,
            [first, rest @ ..] if rest.iter().all(|it| it == first) => Some(Found::of([first.clone()])),
            _ => Some(Found::Either(types)),
        }
    }

    pub fn in_namespace(self, namespace: &str, sought: Sought<'g>) -> Option<Found<'g>> {
        if !sought.namespaces.contains(TYPES) || sought.is_invoked {
            return None;
        }
        let types = self.types_in(namespace, sought);
        if types.is_empty() && self.rules.may_have_lost_type(sought.site.file, namespace, sought.name) {
            return Some(Found::Unknown(Cause::SyntaxError));
        }
        let path = || {
            Some(joined(namespace, sought.name))
                .filter(|it| sought.arity == 0 && self.rules.has_namespace(sought.site.file, it))
        };
        self.one_of(sought, types).or_else(|| path().map(Found::Namespace))
    }

    fn types_in(self, namespace: &str, sought: Sought<'g>) -> Vec<Instance<'g>> {
        let types = self.rules.types(sought.site.file, namespace, sought.name, Some(sought.arity));
        types.into_iter().map(Instance::from).collect()
    }

    fn alias(self, scope: Scope<'g>, sought: Sought<'g>) -> Option<Found<'g>> {
        if !sought.namespaces.contains(TYPES) || sought.arity > 0 || sought.is_invoked {
            return None;
        }
        let mut aliases = self.rules.aliases(scope, sought.name);
        self.rules.keep_possible(sought.site, &mut aliases, |it| *it);
        if !aliases.is_empty() {
            return Some(Found::of(aliases));
        }
        let mut listed = self.rules.project.units_of(scope.file).flat_map(|it| &it.manifest.usings);
        let using =
            listed.find(|it| scope.id == ScopeId::FILE && it.alias.as_deref() == Some(sought.name))?;
        Some(Found::Outside(self.listed_target(scope.file, &using.target)))
    }

    fn imported(self, scope: Scope<'g>, sought: Sought<'g>) -> Option<Found<'g>> {
        let imports = self.imports(scope);
        let mut members: Vec<Member<'g>> = Vec::new();
        for class in &imports.classes {
            let is_imported = |it: &Declaration<'g>| {
                (it.kind.is_type() || it.has(Modifiers::STATIC)) && it.receiver.is_none()
            };
            let declared = self.declared(class.declaration, sought.name).into_iter();
            for member in declared.filter(|it| {
                is_imported(it) && self.suits(*it, sought) && self.is_accessible(*it, sought.site)
            }) {
                if members.iter().all(|it| it.instance.declaration != member) {
                    members.push(Member { instance: class.part(member), holder: class.declaration });
                }
            }
        }
        if !members.is_empty() {
            return Some(Found::Members(members.into(), None));
        }
        let namespaces =
            imports.namespaces.iter().filter(|_| sought.namespaces.contains(TYPES) && !sought.is_invoked);
        let types = namespaces.clone().flat_map(|it| self.types_in(it, sought));
        let (ours, outside): (Vec<_>, Vec<_>) = types.partition(|it| it.declaration.file.is_in_project());
        // No build has both, so the project's is a stand-in, or the other came with a later framework.
        let is_stand_in = |it: Declaration<'g>| {
            self.rules.may_lack(sought.site, it)
                || imports.conditional.iter().any(|path| namespace_of(it) == Some(path))
        };
        let has_lost_it = |it: &Name| self.rules.may_have_lost_type(sought.site.file, it, sought.name);
        match (&ours[..], outside.first()) {
            ([], _) if namespaces.clone().any(has_lost_it) => Some(Found::Unknown(Cause::SyntaxError)),
            ([], _) => self.one_of(sought, outside),
            ([only], Some(other)) if is_stand_in(only.declaration) => {
                Some(Found::Leading(only.clone(), Some(other.clone())))
            }
            _ => self.one_of(sought, ours),
        }
    }

    /// For a name that nothing in sight declares.
    fn undeclared(self, sought: Sought<'g>, unseen: Option<Type<'g>>) -> Found<'g> {
        let (site, name) = (sought.site, sought.name);
        let (mut namespaces, mut is_open) = (Vec::<Name>::new(), !site.file.is_in_project());
        for (namespace, usings) in layers(site) {
            namespaces.push(namespace.into());
            is_open |= self.is_seen_in_part(namespace) || (usings.is_none() && namespace.is_empty());
            if let Some(imports) = usings.map(|it| self.imports(it)) {
                namespaces.extend(imports.namespaces.iter().cloned());
                is_open |= imports.is_open;
            }
        }
        is_open |= site.role == Role::Import || self.is_seen_in_part(name);
        if let Some(found) = self.out_of_sight(namespaces.iter().map(Name::as_str), sought) {
            return found;
        }
        let is_value = sought.namespaces.contains(VALUES) || sought.is_invoked;
        let classes = || scopes_around(site).filter_map(Scope::owner);
        let property = classes().find(|it| it.has(PROPERTY)).and_then(Declaration::annotation);
        match (name, unseen.filter(|_| is_value)) {
            ("dynamic", _) => Found::Outside(Type::Unknown(Cause::Dynamic)),
            ("_", _) => Found::Outside(Type::Constant(ANY_VALUE.into())),
            ("field", None) if property.is_some() => {
                Found::Outside(property.map_or(Type::UNINFERRED, |it| self.binder.denoted(it)))
            }
            (_, Some(given)) => Found::Members([].into(), Some(given)),
            // A generator may add members of any type to a partial class.
            _ if is_value && classes().any(|it| it.has(PARTIAL)) && is_open => {
                Found::Outside(Type::Unknown(Cause::MissingDependency))
            }
            _ if !is_open || (is_value && !name.starts_with(char::is_uppercase)) => {
                Found::Unknown(Cause::Undefined)
            }
            _ if sought.is_invoked => Found::Members([].into(), Some(Type::foreign(""))),
            _ => Found::Outside(Type::foreign(if is_value { "" } else { name })),
        }
    }

    /// The project's types that the name would mean if the project files told all, or if their own file parsed.
    pub fn out_of_sight<'n>(
        self,
        namespaces: impl Iterator<Item = &'n str>,
        sought: Sought<'g>,
    ) -> Option<Found<'g>> {
        if !sought.site.file.is_in_project() || !sought.namespaces.contains(TYPES) || sought.is_invoked {
            return None;
        }
        let types = namespaces.flat_map(|it| self.rules.project_types(it, sought.name));
        let types: Vec<_> = types
            .filter(|it| it.generics.len() == sought.arity && it.visibility != Visibility::Private)
            .map(Instance::from)
            .collect();
        // A missing brace may also put a type inside another, or leave only its constructor.
        let is_lost = |file: &&SourceFile| {
            file.has_syntax_errors()
                && !file.declarations_named(sought.name).any(|it| it.kind.is_type() && it.owner().is_none())
        };
        match types.is_empty() {
            true => self
                .rules
                .index()
                .files(TYPE, sought.name)
                .iter()
                .any(is_lost)
                .then_some(Found::Unknown(Cause::SyntaxError)),
            false => Some(Found::Either(types)),
        }
    }

    /// Before a dot, a value named like its own type stands for that type if the member is static.
    fn value_or_its_type(self, name: Occurrence<'g>, found: Found<'g>) -> Found<'g> {
        let member = match name.expression().map(|it| it.context) {
            Some(Context::Key(member)) => name_of(name.at(member)),
            _ => None,
        };
        let value = found.first().filter(|it| it.declaration.namespaces == VALUES);
        let Some((member, value)) = member.zip(value) else { return found };
        let written =
            value.declaration.annotation().map(|it| it.file.text()[it.span.range()].trim_end_matches('?'));
        if written.map_or(!name.name.starts_with(char::is_uppercase), |it| !it.ends_with(name.name())) {
            return found;
        }
        let class = self.lexical(Sought { namespaces: TYPES, ..Sought::of(name) });
        let of_value = self.type_of_instance(value);
        let is_own_type = match &class {
            Found::Outside(_) => matches!(of_value, Type::Foreign(..)),
            _ => class.first().is_some_and(|it| {
                self.type_of_instance(it).denoted().declaration() == of_value.declaration()
            }),
        };
        let Found::Members(members, unseen) = self.members(&of_value, Sought::of(member)) else {
            return found;
        };
        let is_static = |it: &Declaration<'g>| it.kind.is_type() || it.has(Modifiers::STATIC);
        let call = call_of(member);
        let fitting = members
            .iter()
            .map(|it| it.instance.declaration)
            .filter(|it| call.is_none_or(|call| super::overloads::takes(*it, call)));
        let (statics, others): (Vec<_>, Vec<_>) = fitting.partition(is_static);
        match (is_own_type, statics.is_empty(), others.is_empty()) {
            (true, false, true) => class,
            (true, false, false) => Found::Leading(value.clone(), class.first().cloned()),
            (true, true, true)
                if unseen.is_some()
                    && class.first().is_none_or(|it| !it.declaration.file.is_in_project()) =>
            {
                Found::Leading(value.clone(), None)
            }
            _ => found,
        }
    }
}
