//! Simple names: through the classes around them, then imports, the package and `java.lang`.

use purlin_graph::facts::{Context, Kind, Name, Namespaces, ScopeId, ScopeKind, Visibility};
use purlin_graph::*;

use super::hierarchy::Unseen;
use super::members::Found;
use super::rules::{Query, is_per_object};
use super::vocabulary::*;

/// Where the qualified names of libraries start, for when the library is not installed.
const ROOT_PACKAGES: [&str; 11] =
    ["java", "javax", "jakarta", "jdk", "sun", "com", "org", "net", "io", "android", "lombok"];

/// For a name that we find no declaration of, only its spelling tells a class from a variable.
fn looks_like_class(name: Occurrence<'_>) -> bool {
    let is_camel_case = name.name.starts_with(char::is_uppercase) && name.name.contains(char::is_lowercase);
    name.namespaces.contains(TYPES) && (is_camel_case || !name.namespaces.contains(VALUES))
}

impl<'g> Query<'_, 'g> {
    /// Goes on from the first scope that is no block. A variable in any scope wins over a type.
    pub fn look_up(self, scope: Scope<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let mut unseen = Unseen::Nothing;
        let mut sought = [VALUES, METHODS, TYPES].into_iter().filter(|it| name.namespaces.contains(*it));
        if let Some(binding) = sought.find_map(|sought| self.in_scopes(scope, name, sought, &mut unseen)) {
            return binding;
        }
        match unseen {
            _ if name.namespaces.is_empty() || self.starts_package(name) => Binding::Foreign,
            Unseen::Unknown(cause) => Binding::Unknown(cause),
            Unseen::Foreign | Unseen::Stubbed if !name.file.has_syntax_errors() => Binding::Foreign,
            _ => Binding::Unknown(Cause::Undefined),
        }
    }

    fn in_scopes(
        self,
        from: Scope<'g>,
        name: Occurrence<'g>,
        sought: Namespaces,
        unseen: &mut Unseen,
    ) -> Option<Binding<'g>> {
        let mut passed = Unseen::Nothing;
        for scope in std::iter::successors(Some(from), |scope| scope.parent()) {
            let class = scope.owner().filter(|_| scope.kind == ScopeKind::Members);
            let generic = class.and_then(|class| class.generics().find(|it| it.name == name.name));
            let mut found = match class {
                _ if sought == TYPES && generic.is_some() => return Binding::to(generic),
                Some(class) => self.members_of(&self.this(class), name.name(), sought),
                None => {
                    let declared =
                        Binder::visible_in(scope, name).filter(|it| it.namespaces.intersects(sought));
                    let is_import =
                        |it: &Declaration<'g>| it.kind == Kind::Alias && scope.kind == ScopeKind::File;
                    Found::all(declared.filter(|it| !is_import(it)).map(Instance::from).collect())
                }
            };
            if !found.members.is_empty() {
                // An inner class may inherit a method of this name from a class that we cannot read.
                found.is_doubtful = sought == METHODS && passed != Unseen::Nothing;
                return Some(self.settle(found, name, sought));
            }
            passed = passed.max(found.unseen);
        }
        // A class that we cannot read is no reason to think that a missing type is its member.
        if !looks_like_class(name) {
            *unseen = passed.max(*unseen);
        }
        self.imported(name, sought, unseen)
    }

    fn imported(self, name: Occurrence<'g>, sought: Namespaces, unseen: &mut Unseen) -> Option<Binding<'g>> {
        let file = name.file;
        let imports = || file.declared_in(ScopeId::FILE, name.name()).filter(|it| it.kind == Kind::Alias);
        if sought == TYPES {
            let classes = imports().filter_map(|import| import.value()?.occurrence());
            let mut bindings: Vec<_> = classes.map(|class| self.binder.find(class)).collect();
            bindings.dedup();
            if bindings.len() > 1 {
                return Some(Binding::Unknown(Cause::SeveralCandidates));
            }
            if let Some(binding) = bindings.pop() {
                return Some(binding);
            }
        }
        let single = self.static_members(imports().filter_map(Declaration::annotation), name, sought);
        if !single.members.is_empty() {
            return Some(self.settle(single, name, sought));
        }
        if single.unseen != Unseen::Nothing && !looks_like_class(name) {
            return Some(single.unseen.binding());
        }
        if let Some(class) =
            (sought == TYPES).then(|| self.rules.class(file, &file.facts().unit, name.name())).flatten()
        {
            return Some(class);
        }
        let top = file.top_scope()?;
        let globs = top.each(&top.fact.globs).filter(|glob| sought == TYPES || glob.context != Context::None);
        let (packages, classes): (Vec<_>, Vec<_>) =
            globs.partition(|glob| matches!(self.binder.type_of(*glob), Type::Module(_)));
        let mut found = self.static_members(classes.into_iter(), name, sought);
        if sought == TYPES {
            let packages = packages.into_iter().filter_map(|glob| match self.binder.type_of(glob) {
                Type::Module(Module::Path(package)) => Some(package),
                _ => None,
            });
            for package in packages.chain(["java.lang".into()]) {
                match self.rules.class(file, &package, name.name()) {
                    Some(Binding::Declarations(classes)) => {
                        found.add(
                            classes.into_iter().filter(|it| it.declaration.visibility == Visibility::Public),
                        );
                    }
                    Some(doubtful) => return Some(doubtful),
                    None if self.is_fully_known(file, &package) => {}
                    None => found.unseen = found.unseen.max(Unseen::Foreign),
                }
            }
        }
        if (sought == TYPES) == looks_like_class(name) {
            *unseen = single.unseen.max(found.unseen).max(*unseen);
        }
        (!found.members.is_empty()).then(|| self.settle(found, name, sought))
    }

    /// The stub of `java.lang` names all of its classes that code commonly uses.
    fn is_fully_known(self, from: &'g SourceFile, package: &str) -> bool {
        package == "java.lang"
            || self.rules.is_project_package(from, package)
            || self.rules.project.libraries.has_package(package)
    }

    fn static_members(
        self,
        classes: impl Iterator<Item = Expression<'g>>,
        name: Occurrence<'g>,
        sought: Namespaces,
    ) -> Found<'g> {
        let mut all = Found::all(Vec::new());
        for class in classes {
            let found = self.members_of(&self.binder.denoted(class), name.name(), sought);
            let is_imported = |it: &Instance<'g>| {
                (sought == TYPES || !is_per_object(it.declaration))
                    && it.declaration.visibility != Visibility::Private
                    && self.is_accessible(it.declaration, name)
            };
            all.unseen = all.unseen.max(found.unseen);
            all.add(found.members.into_iter().filter(is_imported));
        }
        all
    }

    /// The last name of a static import, as `usage` needs it.
    pub fn static_import(self, usage: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let imports = name.file.declared_in(ScopeId::FILE, name.name()).filter(|it| it.extent == name.span);
        let Some(class) = imports.filter_map(Declaration::annotation).next() else {
            return Binding::Unknown(Cause::Undefined);
        };
        let mut all = Found::all(Vec::new());
        for sought in [VALUES, METHODS, TYPES] {
            let found = self.static_members([class].into_iter(), name, sought);
            all.unseen = all.unseen.max(found.unseen);
            all.add(found.members);
        }
        let is_imported = |used: Declaration<'g>| all.members.iter().any(|it| it.declaration == used);
        match usage
            .occurrence()
            .filter(|_| usage != class && all.members.len() > 1)
            .map(|it| self.binder.find(it))
        {
            Some(used) if used.declarations().any(is_imported) || matches!(used, Binding::Unknown(_)) => used,
            // The use means something else, and needs none of the overloads.
            Some(_) => Binding::Foreign,
            None => Binding::to(all.members).unwrap_or_else(|| all.unseen.binding()),
        }
    }

    /// `case NAME`: a constant of the selector's enum, which need not be in scope.
    pub fn case_label(self, selector: Expression<'g>, name: Occurrence<'g>) -> Binding<'g> {
        let subject = self.binder.type_of(selector);
        match self.bounds(&subject).first() {
            Some(Type::Named(class)) if class.declaration.kind == Kind::Enum => self.member(&subject, name),
            Some(Type::Foreign(..)) => Binding::Foreign,
            Some(Type::Unknown(cause)) => Binding::Unknown(*cause),
            _ => self.binder.look_up(name),
        }
    }

    pub fn looks_like_package(self, name: Occurrence<'g>) -> bool {
        name.namespaces == PACKAGES
            || (name.namespaces.contains(PACKAGES)
                && (!name.name.starts_with(char::is_uppercase) || self.rules.project.has_folder(name.name())))
    }

    /// In an expression, an undeclared name is a package only if we know of one that starts so.
    fn starts_package(self, name: Occurrence<'g>) -> bool {
        self.looks_like_package(name)
            && (!name.namespaces.contains(VALUES)
                || ROOT_PACKAGES.contains(&name.name())
                || self.rules.project.has_folder(name.name())
                || name.file.facts().unit.split('.').next() == Some(name.name()))
    }

    /// The type of a name that has no declaration: a package, a foreign class, or an array's length.
    pub fn type_of_unbound(self, name: Occurrence<'g>) -> Option<Type<'g>> {
        if self.binder.find(name) != Binding::Foreign {
            return None;
        }
        let qualified = |qualifier: &Name| match qualifier.is_empty() {
            true => name.name.clone(),
            false => format!("{qualifier}.{}", name.name).into(),
        };
        let is_class = looks_like_class(name);
        match name.base().map(|base| self.binder.type_of(base)) {
            Some(Type::Module(Module::Path(package))) => Some(match self.looks_like_package(name) {
                true => Type::Module(Module::Path(qualified(&package))),
                false => Type::foreign(qualified(&package)).meta(),
            }),
            Some(Type::Meta(outer)) => match &*outer {
                Type::Foreign(outer, _) => is_class.then(|| Type::foreign(qualified(outer)).meta()),
                _ => is_class.then(|| Type::foreign(name.name()).meta()),
            },
            Some(value) => {
                (name.name == "length" && self.element(&value).is_some()).then(|| Primitive::Int.as_type())
            }
            None => match name.file.declared_in(ScopeId::FILE, name.name()).find_map(Declaration::value) {
                Some(import) if name.namespaces.contains(TYPES) => Some(self.binder.type_of(import)),
                _ if self.starts_package(name) => Some(Type::Module(Module::Path(name.name.clone()))),
                _ => is_class.then(|| Type::foreign(name.name()).meta()),
            },
        }
    }
}
