//! PHP's own reasons to refuse a rename, and the file that moves with a class.

use purlin_graph::facts::{DeclarationFact, Kind, Modifiers, Role};
use purlin_graph::{Conflict, ConflictKind, Declaration, Family, Occurrence};
use purlin_text::RelPath;
use rustc_hash::FxHashSet;

use super::family::{Meeting, is_precedence};
use super::hierarchy::class_of;
use super::names::{is_global, namespace_of};
use super::rules::{PhpRules, Query};
use super::stubs;
use super::vocabulary::*;

const KEYWORDS: &str = "abstract and array as break callable case catch class clone const continue declare \
    default die do echo else elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit \
    extends final finally fn for foreach function global goto if implements include include_once instanceof \
    insteadof interface isset list match namespace new or print private protected public readonly require \
    require_once return static switch throw trait try unset use var while xor yield __halt_compiler \
    __CLASS__ __DIR__ __FILE__ __FUNCTION__ __LINE__ __METHOD__ __NAMESPACE__ __TRAIT__";
const TYPE_WORDS: &str = "bool false float int iterable mixed never null object parent self string true void";

const MAGIC_METHODS: &str = "__construct __destruct __call __callStatic __get __set __isset __unset __sleep \
    __wakeup __serialize __unserialize __toString __invoke __set_state __clone __debugInfo";
const TEST_HOOKS: &str =
    "setUp tearDown setUpBeforeClass tearDownAfterClass assertPreConditions assertPostConditions";
/// Besides those that start with `stream_` or `dir_`.
const STREAM_WRAPPER_METHODS: &str = "mkdir rename rmdir unlink url_stat";

pub fn name_error(declaration: Declaration<'_>, name: &str) -> Option<String> {
    let fault = match declaration.kind {
        _ if !is_identifier(name) => "is not a PHP identifier",
        Kind::Variable | Kind::Parameter if name == "this" || is_superglobal(name) => {
            "is one of PHP's own variables"
        }
        Kind::Field if declaration.has(PROMOTED) && (name == "this" || is_superglobal(name)) => {
            "is one of PHP's own variables"
        }
        Kind::Constant | Kind::Variant if name.eq_ignore_ascii_case("class") => "is a PHP keyword",
        // A member or a variable may be called anything else.
        _ if class_of(declaration).is_some() || declaration.namespaces == VARIABLES => return None,
        _ if lists(KEYWORDS, name) => "is a PHP keyword",
        _ if declaration.namespaces == CLASSES && lists(TYPE_WORDS, name) => {
            "is reserved for a type of PHP's own"
        }
        Kind::Constant if lists("true false null", name) => "is one of PHP's own constants",
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

/// Whether PHP or PHPUnit calls a method by its name alone.
pub fn is_hook(method: Declaration<'_>) -> bool {
    let Some(class) = class_of(method).filter(|_| method.kind.is_callable()) else { return false };
    let name = method.name();
    let is_stream_method =
        name.starts_with("stream_") || name.starts_with("dir_") || lists(STREAM_WRAPPER_METHODS, name);
    lists(MAGIC_METHODS, name)
        || (is_stream_method && class.members_named("stream_open").next().is_some())
        || (lists(TEST_HOOKS, name) && has_tests(class))
}

fn has_tests(class: Declaration<'_>) -> bool {
    class.members().any(|it| it.has(Modifiers::TEST))
}

impl<'g> Query<'_, 'g> {
    pub fn objections(self, family: &Family<'g>, uses: &[Occurrence<'g>], name: &str) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for &member in &family.members {
            let mut refuse =
                |kind, message| conflicts.push(Conflict { place: member.place(), kind, message });
            if let Some(message) = self.reservation(family, member, name) {
                refuse(ConflictKind::Reserved, message);
            }
            let is_taken = is_global(member)
                && namespace_of(member.scope()).is_empty()
                && stubs::is_built_in(name, member.namespaces);
            if is_taken {
                refuse(
                    ConflictKind::Collision,
                    format!("PHP has a {} `{name}` of its own", member.kind.as_str()),
                );
            }
            // Renamed, two variables of one function would be one, and no rival would be left to find.
            let taken = member
                .scope()
                .declared(name)
                .filter(|it| member.is_local() && it.namespaces == member.namespaces);
            conflicts.extend(taken.map(|rival| Conflict::collision(rival, rival.place())));
        }
        for import in uses.iter().filter(|it| it.role == Role::Import) {
            let aliases = import.file.all::<DeclarationFact>();
            let mut aliases = aliases.filter(|it| it.kind == Kind::Alias && it.value == import.expression);
            conflicts.extend(aliases.find(|it| it.has(PREFIX)).map(|_| Conflict {
                place: import.place(),
                kind: ConflictKind::Capture,
                message: format!("this also imports the namespace `{}`, which keeps its name", import.name),
            }));
        }
        conflicts
    }

    /// What PHP or PHPUnit makes of a declaration's old or new name.
    fn reservation(
        self,
        family: &Family<'g>,
        declaration: Declaration<'g>,
        new_name: &str,
    ) -> Option<String> {
        let name = declaration.name();
        let is_only_documented = family.members.iter().all(|it| it.has(VIRTUAL))
            && class_of(declaration).is_some_and(|it| self.has_magic(it, declaration.namespaces));
        let loses_test = match declaration.kind {
            Kind::Method => {
                declaration.has(Modifiers::TEST) && name.starts_with("test") && !new_name.starts_with("test")
            }
            Kind::Class => {
                name.ends_with("Test")
                    && !new_name.ends_with("Test")
                    && !declaration.has(Modifiers::ABSTRACT)
                    && self.ancestry(declaration).classes.iter().any(|it| has_tests(it.declaration))
            }
            _ => false,
        };
        Some(match () {
            () if is_hook(declaration) => format!("`{name}` is called by its name alone"),
            () if declaration.kind == Kind::Method && lists(MAGIC_METHODS, new_name) => {
                format!("PHP would take `{new_name}` for a magic method")
            }
            () if is_only_documented => {
                format!("only a comment declares `{name}`, and a magic method finds it by that name")
            }
            () if loses_test => format!("PHPUnit would silently skip a test called `{new_name}`"),
            () => return None,
        })
    }

    pub fn rivals(self, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        let mut met = FxHashSet::default();
        renamed.iter().flat_map(|it| self.rivals_of(*it, &mut met)).collect()
    }

    fn rivals_of(
        self,
        declaration: Declaration<'g>,
        met: &mut FxHashSet<Meeting<'g>>,
    ) -> Vec<Declaration<'g>> {
        if is_precedence(declaration) {
            return Vec::new();
        }
        let (name, sought) = (declaration.name(), declaration.namespaces);
        let mut rivals = self.rules.named_in(declaration.scope(), name, sought);
        if let Some(class) = class_of(declaration) {
            // Even a private member must not take the name of one that is inherited.
            let mut classes = self.classes_with(declaration, class);
            classes.retain(|it| met.insert(Meeting::new(*it, declaration)));
            rivals.extend(classes.iter().flat_map(|it| self.meeting_in(*it, declaration)));
            let below = classes.into_iter().filter(|_| declaration.kind != Kind::Constructor);
            rivals.extend(below.flat_map(|it| self.rules.own_members(it, name, sought)));
        } else if is_global(declaration) {
            rivals.extend(self.rules.globals_named(namespace_of(declaration.scope()), name, sought).iter());
        }
        // An import of the very declaration is no rival of it.
        let stands_for =
            |it: Declaration<'g>| it.occurrence().and_then(|it| self.binder.bind(it).declaration());
        let is_import = |it: &Declaration<'g>| it.kind == Kind::Alias || declaration.kind == Kind::Alias;
        rivals.retain(|it| {
            *it != declaration
                && !is_precedence(*it)
                && !(is_import(it) && stands_for(*it) == stands_for(declaration))
        });
        rivals
    }
}

impl<'g> PhpRules<'g> {
    /// Without an autoloading rule, a file with the name of its class moves unless something names it.
    pub fn move_of(&self, class: Declaration<'g>, name: &str) -> Option<(RelPath, RelPath)> {
        let path = class.file.origin().in_project()?;
        if self.twins_of(class).first() != Some(&class) {
            return None;
        }
        if let Some(autoloaded) = self.autoloaded_path(class, name) {
            let inside = autoloaded.strip_prefix(self.sources.root()).ok()?.to_str()?;
            return Some((path.clone(), RelPath::new(inside)));
        }
        let extension =
            path.file_name().strip_prefix(class.name()).filter(|it| it.eq_ignore_ascii_case(".php"))?;
        let moved = RelPath::new(&format!("./{}/{name}{extension}", path.directory()));
        self.mentions_of_file(class).is_empty().then(|| (path.clone(), moved))
    }
}
