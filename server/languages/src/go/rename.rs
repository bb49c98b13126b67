//! Go's own reasons to refuse a rename.

use purlin_graph::facts::{Kind, Modifiers, Namespaces, Role, ScopeKind, Shape};
use purlin_graph::*;
use rustc_hash::FxHashSet;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::family::Embedding;
use super::lower::TAGGED;
use super::packages::{files_of, imports_of, is_test, same_package};
use super::rules::GoRules;
use super::structure::without_pointer;
use super::{is_exported, stubs};

const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";

pub fn name_error(name: &str) -> Option<String> {
    let is_identifier = name.starts_with(|first| first == '_' || is_xid_start(first))
        && name.chars().all(|it| it == '_' || (is_xid_continue(it) && it.is_alphanumeric()));
    let fault = match name {
        _ if !is_identifier => "is not a Go identifier",
        _ if KEYWORDS.split_whitespace().any(|keyword| keyword == name) => "is a Go keyword",
        "_" => "is the blank identifier, which nothing can refer to",
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

impl<'g> GoRules<'g> {
    pub fn rename_objections(
        &self,
        binder: &Binder<'g>,
        family: &Family<'g>,
        uses: &[Occurrence<'g>],
        name: &str,
    ) -> Vec<Conflict> {
        let reserved = family.members.iter().filter_map(|member| {
            let message = self.reservation(binder, *member, name)?;
            Some(Conflict { place: member.place(), kind: ConflictKind::Reserved, message })
        });
        let mut conflicts: Vec<_> = reserved.collect();
        // Renamed, the second of two `:=` would be an assignment, and no rival would be left to find.
        for local in family.members.iter().filter(|member| member.is_local()) {
            let taken = local.scope().declared(name).filter(|it| it.namespaces.intersects(local.namespaces));
            conflicts.extend(taken.map(|rival| Conflict::collision(rival, rival.place())));
        }
        if let Some(target) = family.members.first().filter(|it| is_exported(it.name()) && !is_exported(name))
        {
            let elsewhere = uses
                .iter()
                .filter(|it| it.role != Role::Documentation && !same_package(it.file, target.file));
            conflicts.extend(elsewhere.map(|occurrence| Conflict {
                place: occurrence.place(),
                kind: ConflictKind::LostVisibility,
                message: format!(
                    "`{name}` is not exported, and package {} uses it here",
                    occurrence.file.facts().unit
                ),
            }));
            conflicts.extend(self.unspelled_uses(binder, *target, name));
        }
        conflicts
    }

    /// What needs a field to be exported without naming it: an encoder, and other packages' unkeyed literals.
    fn unspelled_uses(&self, binder: &Binder<'g>, field: Declaration<'g>, name: &str) -> Vec<Conflict> {
        let conflict = |place, reason| Conflict {
            place,
            kind: ConflictKind::LostVisibility,
            message: format!("`{name}` is not exported, {reason}"),
        };
        let holder = field.owner().filter(|holder| field.kind == Kind::Field && !holder.name.is_empty());
        let files = holder.map(|holder| self.files_naming(holder)).unwrap_or_default();
        let elsewhere = files.into_iter().filter(|file| !same_package(file, field.file));
        let is_unkeyed = |literal: &Expression<'g>| {
            matches!(&literal.shape, Shape::Record { entries, .. } if entries.iter().any(|it| it.key.is_none()))
                && without_pointer(&binder.type_of(*literal)).declaration() == holder
        };
        let literals = elsewhere.flat_map(SourceFile::all).filter(is_unkeyed);
        let tagged =
            field.has(TAGGED).then(|| conflict(field.place(), "so whatever reads its tag would skip it"));
        literals
            .map(|it| conflict(it.file.place(it.span), "and this literal sets it"))
            .chain(tagged)
            .collect()
    }

    /// `go vet`, and so `go test`, requires an example to be named after something that exists.
    pub fn example_named_after(&self, declaration: Declaration<'g>) -> Option<Gap> {
        if declaration.has(Modifiers::TEST) && declaration.name.starts_with("Example") {
            let message = "`go test` fails unless an example is named after something that exists".to_owned();
            return declaration.file.gap(GapKind::UnseenUse, Some(declaration.span()), message);
        }
        let is_documented = declaration.file.is_in_project()
            && is_exported(declaration.name())
            && !declaration.is_inside_function();
        let stem = format!("Example{}", declaration.path().join("_"));
        let tests = files_of(self.sources.folder(declaration.file.folder()).filter(|_| is_documented)?);
        let mut declared =
            tests.filter(|file| is_test(file) && file.text().contains(&stem)).flat_map(SourceFile::all);
        let example = declared.find(|it: &Declaration<'g>| {
            it.has(Modifiers::TEST)
                && it.name.strip_prefix(&stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        })?;
        let message =
            format!("`{}` is named after it, and `go test` fails unless that is renamed too", example.name);
        example.file.gap(GapKind::UnseenUse, Some(example.span()), message)
    }

    /// What the toolchain or the run time makes of a declaration's old or new name.
    fn reservation(
        &self,
        binder: &Binder<'g>,
        declaration: Declaration<'g>,
        new_name: &str,
    ) -> Option<String> {
        let (name, file) = (declaration.name(), declaration.file);
        let is_top_level = declaration.scope().kind == ScopeKind::File && declaration.kind != Kind::Method;
        let is_special =
            |name| is_top_level && (name == "init" || (name == "main" && file.facts().unit == "main"));
        let is_linked = |line: &str| {
            let directive = line.strip_prefix("//go:linkname ").or(line.strip_prefix("//export "));
            directive.is_some_and(|rest| rest.split_whitespace().next() == Some(name))
        };
        if declaration.kind == Kind::Module {
            Some(
                "a package is renamed by moving its folder and its imports, which a rename does not do"
                    .to_owned(),
            )
        } else if name == "_" {
            Some("the blank identifier names nothing".to_owned())
        } else if let Some(special) = [name, new_name].into_iter().find(|name| is_special(*name)) {
            Some(format!("Go calls `{special}` by that name when a program starts"))
        } else if is_top_level && file.text().lines().any(is_linked) {
            Some(format!("a directive in this file gives the linker the name `{name}`"))
        } else if declaration.has(Modifiers::EXTERNAL) {
            Some(format!("`{name}` has no body here: assembly or the linker supplies one by that name"))
        } else {
            let finder = self.found_at_run_time(binder, declaration)?;
            Some(format!(
                "package {finder} finds `{name}` by that name at run time, and would silently stop calling it"
            ))
        }
    }

    /// The package that looks for this method with a type assertion of its own.
    fn found_at_run_time(&self, binder: &Binder<'g>, method: Declaration<'g>) -> Option<String> {
        let is_concrete = method.kind == Kind::Method && !method.has(Modifiers::ABSTRACT);
        let mut known =
            stubs::run_time(self.sources).filter(|_| is_concrete)?.declarations_named(method.name());
        let sought = known.find(|it| {
            it.kind == Kind::Method && self.same_signature(binder, &method.into(), &(*it).into())
        })?;
        Some(sought.owner()?.name().replace('_', "/"))
    }

    pub fn rivals_of(&self, binder: &Binder<'g>, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        let embedding = Embedding::new(self, binder);
        let (mut rivals, mut asked) = (Vec::new(), FxHashSet::default());
        for &declaration in renamed {
            let file = declaration.file;
            let found = match declaration.kind {
                Kind::Field | Kind::Method => {
                    // A type gives the same answer for all the methods of one file.
                    let is_new =
                        |it: &Type<'g>| declaration.kind == Kind::Field || asked.insert((it.clone(), file));
                    let carriers = embedding.carriers(declaration).into_iter().filter(is_new);
                    carriers.flat_map(|it| self.member_rivals(binder, &it, declaration)).collect()
                }
                _ if declaration.is_local() => Vec::new(),
                _ => self.package_rivals(binder, declaration),
            };
            rivals.extend(found.into_iter().filter(|rival| self.can_share_a_build(rival.file, file)));
        }
        rivals
    }

    /// An import belongs to its file, and clashes with the whole package.
    fn package_rivals(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let (file, name) = (declaration.file, declaration.name());
        let package = self.sources.folder(file.folder()).into_iter().flat_map(files_of);
        let files = package.filter(|it| {
            *it == file || (declaration.kind != Kind::Alias && it.spells(name) && same_package(it, file))
        });
        let imports = files.flat_map(imports_of).filter(|import| import.name == name);
        let own = self.in_package(file, name, Namespaces::ORDINARY);
        imports.chain(own).chain(self.dot_import_rivals(binder, declaration)).collect()
    }

    /// A dot import puts a package's names beside those of the package that imports it.
    fn dot_import_rivals(&self, binder: &Binder<'g>, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        let Some(name) = declaration.occurrence().filter(|it| is_exported(it.name())) else {
            return Vec::new();
        };
        let (project, sources, folder) = (self.project, self.sources, declaration.file.folder());
        let meets_it = |file: &SourceFile| {
            let is_ours =
                |path| project.resolve(sources, file.folder(), path).is_some_and(|it| it.path() == folder);
            file.headnotes()
                .into_iter()
                .filter_map(super::dot_import)
                .any(|path| file.folder() == folder || is_ours(path))
        };
        let mut rivals = Vec::new();
        for scope in
            Sources::lower_where(self.project_files(), meets_it).into_iter().filter_map(SourceFile::top_scope)
        {
            let modules =
                scope.each(&scope.fact.globs).map(|module| binder.member(&binder.type_of(module), name));
            let mut beside: Vec<_> =
                modules.flat_map(|found| found.declarations().collect::<Vec<_>>()).collect();
            beside.extend(self.in_package(scope.file, name.name(), Namespaces::ORDINARY));
            if beside.contains(&declaration) {
                rivals.extend(beside);
            }
        }
        rivals
    }

    /// A type has one member of a name. Hiding a promoted method, or being hidden as one, could take
    /// an interface away from a type with no selector to show it.
    fn member_rivals(
        &self,
        binder: &Binder<'g>,
        carrier: &Type<'g>,
        member: Declaration<'g>,
    ) -> Vec<Declaration<'g>> {
        let mut rivals = Vec::new();
        for holder in self.levels(binder, carrier, member.name(), member.file).flat_map(|it| it.found) {
            let namesakes = || holder.iter().map(|it| it.declaration);
            let is_ours = namesakes().any(|it| it == member);
            rivals.extend(
                namesakes().filter(|it| is_ours || it.kind == Kind::Method || member.kind == Kind::Method),
            );
        }
        rivals
    }
}
