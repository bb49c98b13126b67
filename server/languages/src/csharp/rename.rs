//! C#'s own reasons to refuse a rename.

use purlin_graph::facts::{Kind, Modifiers, ScopeKind, Visibility};
use purlin_graph::*;

use super::family::can_be_tied;
use super::namespaces::{joined, namespace_of};
use super::project::Nearness;
use super::rules::Query;
use super::scanner;
use super::vocabulary::*;
use crate::fit::Fit;
use crate::generic_names::call_of;

/// A type of such a name would change what code that uses the word means, or is forbidden outright.
const NO_TYPE_NAMES: [&str; 10] =
    ["dynamic", "extension", "file", "nint", "nuint", "record", "required", "scoped", "unmanaged", "var"];

pub fn name_error(declaration: Declaration<'_>, name: &str) -> Option<String> {
    let fault = match name {
        _ if !scanner::is_word(name) || scanner::word_length(name) < name.len() => "is not a C# identifier",
        _ if is_keyword(name) => "is a C# keyword",
        _ if declaration.namespaces == TYPES && NO_TYPE_NAMES.contains(&name) => "cannot name a type",
        "await" | "nameof" => "means something of its own in expressions",
        "_" if declaration.is_local() => "discards a value",
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

pub fn is_entry_point(method: Declaration<'_>, name: &str) -> bool {
    name == "Main"
        && method.kind == Kind::Method
        && method.has(Modifiers::STATIC)
        && method.parameters.len() <= 1
}

/// Projects declare such types to use newer syntax on an older framework.
pub fn is_known_to_the_compiler(class: Declaration<'_>) -> bool {
    matches!(namespace_of(class), Some("System.Runtime.CompilerServices" | "System.Diagnostics.CodeAnalysis"))
}

impl<'g> Query<'_, 'g> {
    pub fn objections(self, family: &Family<'g>, new_name: &str) -> Vec<Conflict> {
        let objection = |member: &Declaration<'g>| {
            let (kind, message) =
                (self.reservation(*member, new_name).map(|it| (ConflictKind::Reserved, it)))
                    .or_else(|| Some((ConflictKind::OutsideProject, self.outside_tie(family, *member)?)))
                    .or_else(|| Some((ConflictKind::Collision, self.taken_namespace(*member, new_name)?)))?;
            Some(Conflict { place: member.place(), kind, message })
        };
        family.members.iter().filter_map(objection).collect()
    }

    fn outside_tie(self, family: &Family<'g>, member: Declaration<'g>) -> Option<String> {
        let name = member.qualified_name();
        if member.modifiers.intersects(OVERRIDE | EXPLICIT) && !family.implementations.contains(&member) {
            let ancestry = self.ancestry(member.owner()?);
            let is_open = !ancestry.unseen_classes.is_empty() || !ancestry.unseen_interfaces.is_empty();
            return is_open.then(|| {
                format!("`{name}` overrides or implements a member of a type that is not installed")
            });
        }
        let class = member.lineage().last().filter(|it| {
            it.kind.is_type() && member.is_listed() && member.visibility != Visibility::Private
        })?;
        self.is_stand_in(class).then(|| {
            format!("in some builds `{name}` is the framework's, for which the project has a stand-in")
        })
    }

    /// Whether a type is there for the builds whose framework lacks the one of that name.
    fn is_stand_in(self, class: Declaration<'g>) -> bool {
        let is_outside = |namespace: &str| {
            self.rules
                .outside_types(namespace, class.name())
                .iter()
                .any(|it| self.rules.is_same_class(*it, class))
        };
        let imported =
            class.file.top_scope().map(|it| self.imports(it).namespaces.clone()).unwrap_or_default();
        let is_imported_for_it = |namespace: &str| {
            self.rules.sources.project_files().any(|it| it.spells(class.name()) && it.spells(namespace))
        };
        let is_in_framework =
            namespace_of(class).is_some_and(|it| self.is_seen_in_part(it) && it.starts_with("System"));
        self.rules.parts(class).iter().all(|it| self.rules.is_conditional(*it))
            && (is_in_framework
                || self
                    .rules
                    .project
                    .libraries
                    .namespaces_with(class.name())
                    .any(|it| is_outside(it) && is_imported_for_it(it))
                || ["System", "System.Linq"]
                    .into_iter()
                    .chain(imported.iter().map(|it| it.as_str()))
                    .any(is_outside))
    }

    fn taken_namespace(self, class: Declaration<'g>, new_name: &str) -> Option<String> {
        let path = joined(
            namespace_of(class).filter(|_| class.kind.is_type() && class.generics.is_empty())?,
            new_name,
        );
        let is_taken = self
            .rules
            .index()
            .files_in(&path)
            .iter()
            .any(|it| self.rules.project.nearness(class.file, it) == Nearness::Together);
        is_taken.then(|| format!("the name is taken by the namespace `{path}`"))
    }

    /// What the language, the run time or the build makes of a declaration's old or new name.
    fn reservation(self, declaration: Declaration<'g>, new_name: &str) -> Option<String> {
        let name = declaration.name();
        let extent = &declaration.file.text()[declaration.extent.range()];
        let is_generated =
            declaration.kind == Kind::Method && declaration.has(PARTIAL) && extent.contains("LibraryImport");
        let is_native = declaration.has(Modifiers::EXTERNAL) || is_generated;
        if declaration.kind == Kind::Constructor {
            Some("a constructor has the name of its class: rename the class".to_owned())
        } else if declaration.occurrence.is_none() {
            Some(format!("C# itself declares `{name}` here"))
        } else if is_entry_point(declaration, name) || is_entry_point(declaration, new_name) {
            Some("a program starts at a static method named `Main`".to_owned())
        } else if is_native && !extent.contains("EntryPoint") {
            Some(format!("native code is linked by the name `{name}`"))
        } else if is_known_to_the_compiler(declaration) {
            Some(format!("the compiler finds `{name}` by that name"))
        } else if let Some(syntax) = self.pattern_use(declaration) {
            Some(format!("{syntax} finds `{name}` by that name"))
        } else {
            self.project_setting(declaration).map(|project| format!("{project} names `{name}`"))
        }
    }

    /// The syntax that calls such a member by its name, where the facts have no use for that.
    pub fn pattern_use(self, member: Declaration<'g>) -> Option<&'static str> {
        let class =
            member.owner().filter(|it| it.kind.is_type() && member.visibility != Visibility::Private)?;
        let header = &class.file.text()[class.extent.start as usize..class.span().start as usize];
        match (member.kind, member.name(), member.parameters.len()) {
            (Kind::Method, "Dispose", 0) if word_offsets(header, "ref").next().is_some() => {
                Some("a `using` statement")
            }
            (Kind::Method, "DisposeAsync", 0) => Some("an `await using` statement"),
            (Kind::Method, "GetPinnableReference", 0) => Some("a `fixed` statement"),
            (Kind::Method, "ThenBy" | "ThenByDescending" | "OrderByDescending", 1)
                if !member.generics.is_empty() =>
            {
                Some("a query")
            }
            (Kind::Method, "Slice", 2) | (Kind::Field, "Length" | "Count", 0)
                if self.is_indexed_from_the_end(class) =>
            {
                Some("an index from the end, or a range,")
            }
            (Kind::Method, "PrintMembers", 1) if class.has(RECORD) => Some("a record's `ToString`"),
            _ => None,
        }
    }

    /// Whether some code gives a value of this type an `Index` or a `Range` in brackets.
    fn is_indexed_from_the_end(self, class: Declaration<'g>) -> bool {
        let may_index = |file: &SourceFile| {
            super::has_extension(file.file_name(), &["cs"])
                && ["[^", "..]", "[.."].iter().any(|it| file.text().contains(it))
        };
        let is_use = |site: Occurrence<'g>| {
            let argument = call_of(site).and_then(|it| self.arguments(it).pop());
            argument.is_some_and(|it| matches!(super::namespaces::core_name(&it.of), Some("Index" | "Range")))
                && site.base().is_some_and(|it| {
                    !self.as_ancestor(&self.binder.type_of(it), self.rules.main_part(class)).is_empty()
                })
        };
        let files = || Sources::lower_where(self.rules.sources.project_files(), may_index).into_iter();
        !self.declared(class, INDEXER).is_empty()
            && files()
                .flat_map(SourceFile::all::<facts::OccurrenceFact>)
                .filter(|it| it.name == INDEXER)
                .any(is_use)
    }

    /// The project file that has a type's name as its start-up object or in a `Using`.
    fn project_setting(self, class: Declaration<'g>) -> Option<String> {
        let path = joined(namespace_of(class).filter(|_| class.kind.is_type())?, class.name());
        let mut units = self.rules.project.units().iter();
        let unit = units.find(|it| {
            it.manifest.property("StartupObject") == path
                || it.manifest.usings.iter().any(|it| it.target == path)
        })?;
        Some(unit.path.file_name()?.display().to_string())
    }

    pub fn rivals(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (name, owner) = (declaration.name(), declaration.owner());
        let mut rivals = match owner {
            _ if declaration.is_local() => self.local_rivals(declaration),
            Some(class) => self.member_rivals(declaration, class),
            None => {
                let mut types = self.rules.project_types(namespace_of(declaration).unwrap_or_default(), name);
                types.retain(|it| {
                    it.generics.len() == declaration.generics.len()
                        && self.rules.project.nearness(declaration.file, it.file) == Nearness::Together
                });
                types
                    .into_iter()
                    .chain(
                        declaration
                            .scope()
                            .declared(name)
                            .filter(|it| it.kind == Kind::Alias && !is_alias_of(self, *it, declaration)),
                    )
                    .collect()
            }
        };
        if declaration.kind.is_type() {
            let inside = self
                .declared(declaration, name)
                .into_iter()
                .filter(|it| it.kind != Kind::Constructor && !it.has(EXPLICIT));
            rivals.extend(
                inside
                    .filter(|_| declaration.kind != Kind::Enum)
                    .chain(declaration.generics().filter(|it| it.name == name)),
            );
        }
        rivals.retain(|it| *it != declaration && self.rules.can_meet(*it, declaration));
        rivals
    }

    /// A local may not have the name of one in a block around it or inside it, within one function.
    fn local_rivals(self, local: Declaration<'g>) -> Vec<Declaration<'g>> {
        let encloses = |outer: Declaration<'g>, inner: Declaration<'g>| {
            let mut blocks = std::iter::successors(Some(inner.scope()), |it| it.parent())
                .take_while(|it| it.kind == ScopeKind::Local);
            blocks.any(|it| it == outer.scope())
        };
        let is_rival = |it: &Declaration<'g>| {
            let is_label = [it, &local].map(|it| it.kind == Kind::Label);
            it.is_local()
                && it.owner == local.owner
                && is_label[0] == is_label[1]
                && (encloses(*it, local) || encloses(local, *it))
        };
        let class = local.owner().filter(|it| it.kind.is_type() && local.kind == Kind::TypeParameter);
        let members = class.into_iter().flat_map(|it| {
            self.declared(it, local.name()).into_iter().chain(Some(it).filter(|it| it.name == local.name))
        });
        local.file.declarations_named(local.name()).filter(is_rival).chain(members).collect()
    }

    /// Those beside it, the type itself, and those above or below that it would hide or be hidden by.
    fn member_rivals(self, member: Declaration<'g>, class: Declaration<'g>) -> Vec<Declaration<'g>> {
        if member.has(EXPLICIT) || member.kind == Kind::Constructor {
            return Vec::new();
        }
        let clashes =
            |ours: &Instance<'g>, theirs: &Instance<'g>| match (member.kind, theirs.declaration.kind) {
                _ if theirs.declaration.has(EXPLICIT) || theirs.declaration.kind == Kind::Constructor => {
                    false
                }
                (Kind::Method, Kind::Method) => self.same_signature(ours, theirs) != Fit::No,
                (one, other) if one.is_type() && other.is_type() => {
                    member.generics.len() == theirs.declaration.generics.len()
                }
                _ => true,
            };
        let mut rivals: Vec<_> = self
            .declared(class, member.name())
            .into_iter()
            .filter(|it| clashes(&member.into(), &(*it).into()))
            .collect();
        rivals.extend(
            std::iter::once(class)
                .filter(|it| it.kind != Kind::Enum)
                .chain(class.generics())
                .filter(|it| it.name == member.name),
        );
        for below in if can_be_tied(member) { self.types_with(member) } else { Vec::new() } {
            let ancestry = self.ancestry(below);
            let Some(ours) = ancestry.all().find(|it| it.declaration == self.rules.main_part(class)) else {
                continue;
            };
            let related = ancestry.all().filter(|it| {
                it.declaration == below
                    || below == ours.declaration
                        && (it.declaration.kind == Kind::Interface) == (class.kind == Kind::Interface)
            });
            for holder in related {
                let visible = self
                    .declared(holder.declaration, member.name())
                    .into_iter()
                    .filter(|it| it.visibility != Visibility::Private);
                rivals.extend(visible.filter(|it| clashes(&ours.part(member), &holder.part(*it))));
            }
            rivals.extend(self.ties(below, member.name()).iter().filter(|it| it.contains(&member)).flatten());
        }
        rivals
    }
}

fn is_alias_of<'g>(query: Query<'_, 'g>, alias: Declaration<'g>, class: Declaration<'g>) -> bool {
    query.binder.declared_type(alias).denoted().declaration() == Some(query.rules.main_part(class))
}
