//! The uses of a name that no token of code shows: strings that PHP calls or looks up, names that are put
//! together at run time, and ancestors that cannot be read. A rename edits none of them, and is not complete.

use purlin_graph::facts::{Context, ExpressionFact, Kind, Modifiers, Shape, Span, Visibility};
use purlin_graph::{Declaration, Expression, Family, Gap, GapKind, SourceFile, word_offsets};

use super::catalog::php_files;
use super::hierarchy::class_of;
use super::members::callee_name;
use super::names::{full_name, has_name, is_global};
use super::rules::{PhpRules, Query};
use super::types::alternatives;
use super::vocabulary::*;

/// The functions, methods and classes of PHP, PHPUnit and Mockery that take the name of a member.
const METHOD_TAKERS: &str = "method_exists ReflectionMethod getMethod hasMethod method onlyMethods \
    setMethods addMethods createPartialMock createConfiguredMock shouldReceive shouldNotReceive allows \
    expects DataProviderExternal DependsExternal CoversMethod";
const PROPERTY_TAKERS: &str = "property_exists ReflectionProperty getProperty hasProperty array_column \
    getStaticPropertyValue setStaticPropertyValue";
const CONSTANT_TAKERS: &str = "ReflectionClassConstant getConstant hasConstant getCase hasCase";

impl<'g> Query<'_, 'g> {
    /// `files` are those that spell the family's name.
    pub fn unseen_uses(self, family: &Family<'g>, files: &[&'g SourceFile]) -> Vec<Gap> {
        let Some(&first) = family.members.first() else { return Vec::new() };
        let name = first.name();
        let mut gaps = Vec::new();
        let mut note = |file: &SourceFile, span: Span, message: String| {
            gaps.extend(file.gap(GapKind::UnseenUse, Some(span), message));
        };
        // A parameter's name matters in other files only as the key of an array that is spread.
        let keys = [format!("'{name}'"), format!("\"{name}\"")];
        let may_spread = |it: &&'g SourceFile| {
            it.may_spell(name) && it.text().contains("...") && keys.iter().any(|key| it.text().contains(key))
        };
        let callers =
            (first.kind == Kind::Parameter).then(|| php_files(self.rules.sources).filter(may_spread));
        let searched = files.iter().copied().chain(callers.into_iter().flatten());
        for string in searched.flat_map(|it| it.all::<ExpressionFact>()) {
            let Shape::Constant(text) = &string.shape else { continue };
            // In `Class::member`, either part may be the name.
            let text = if first.kind.is_type() { text.split("::").next().unwrap_or_default() } else { text };
            let ending = text.len().checked_sub(name.len()).and_then(|start| text.get(start..));
            if ending.is_some_and(|it| it.eq_ignore_ascii_case(name))
                && !string.span.is_empty()
                && family.members.iter().any(|it| self.is_named_by(*it, string, text))
            {
                note(string.file, string.span, format!("this string may name `{name}`, and is not edited"));
            }
        }
        for file in files.iter().filter(|it| it.file_name().ends_with(".blade.php") && !first.is_local()) {
            let is_code = |start: &usize| {
                let (before, after) = (&file.text()[..*start], &file.text()[start + name.len()..]);
                let is_member = ["->", "::", "::$"].iter().any(|it| before.ends_with(it));
                if class_of(first).is_some() {
                    is_member
                } else {
                    !is_member && (after.starts_with('(') || after.starts_with("::"))
                }
            };
            for start in word_offsets(file.text(), name).filter(is_code).take(1) {
                note(
                    file,
                    (start..start).into(),
                    format!("this template may use `{name}`, and is not edited"),
                );
            }
        }
        for &member in family.members.iter().filter(|it| it.file.is_in_project()) {
            let function = member.owner().filter(|it| member.is_local() && it.kind.is_callable());
            if let Some(function) =
                function.filter(|it| it.has(READS_BY_NAME) && member.namespaces == VARIABLES)
            {
                note(
                    member.file,
                    function.span(),
                    "this function reaches its variables by their names".to_owned(),
                );
            }
            for (class, reason) in
                class_of(member).into_iter().flat_map(|it| self.hidden_ties(family, member, it))
            {
                note(class.file, class.span(), reason);
            }
            if self.rules.autoloaded_path(member, name).is_some() {
                for (file, span) in self.rules.mentions_of_file(member) {
                    note(file, span, format!("this names the file of `{name}`, which moves with it"));
                }
            }
        }
        gaps.sort();
        gaps.dedup();
        gaps
    }

    fn hidden_ties(
        self,
        family: &Family<'g>,
        member: Declaration<'g>,
        class: Declaration<'g>,
    ) -> Vec<(Declaration<'g>, String)> {
        let (name, mut ties) = (member.name(), Vec::new());
        let flag = match member.kind {
            Kind::Method => Some(CALLS_BY_NAME),
            Kind::Field => Some(READS_BY_NAME),
            _ => None,
        };
        let is_private = member.visibility == Visibility::Private;
        for ancestor in self.ancestry(class).classes.iter().map(|it| it.declaration) {
            let sees_it = !is_private || ancestor == class || ancestor.kind == Kind::Trait;
            if sees_it && flag.is_some_and(|it| ancestor.has(it)) {
                ties.push((
                    ancestor,
                    format!("this class finds its members by names, and may find `{name}`"),
                ));
            }
        }
        let may_override = !is_private
            && !member.has(Modifiers::TEST)
            && !matches!(member.kind, Kind::Constructor | Kind::Variant)
            && family.members.iter().all(|it| it.file.is_in_project());
        let heirs = if may_override { self.classes_with(member, class) } else { Vec::new() };
        ties.extend(heirs.into_iter().find(|it| self.ancestry(*it).is_open()).map(|it| {
            (it, format!("this class inherits from code that cannot be read, which may have a `{name}` too"))
        }));
        ties
    }

    fn is_named_by(self, declaration: Declaration<'g>, string: Expression<'g>, text: &str) -> bool {
        let is_key = matches!(string.context, Context::Key(_));
        let is_taken_by = |takers| taker(string).is_some_and(|it| lists(takers, it));
        let Some(class) = class_of(declaration) else {
            let is_inside = || {
                declaration.owner().is_none_or(|it| it.file == string.file && it.extent.contains(string.span))
            };
            if !is_global(declaration) {
                if is_key && declaration.name == text && self.is_spread_into(declaration, string.file) {
                    return true;
                }
                return declaration.name == text
                    && is_inside()
                    && (is_taken_by("compact") || (is_key && declaration.has(GLOBAL)));
            }
            // The string in `define` or `defined` is edited, and a bare word with no capital is no class.
            let is_edited = declaration.kind == Kind::Constant && !text.contains('\\');
            // A namespace may be joined to it, as in `__NAMESPACE__ . '\Name'`.
            let is_ending = text.starts_with('\\') && full_name(declaration).ends_with(text);
            let (name, text) = (full_name(declaration), text.trim_start_matches('\\'));
            let is_word = !name.contains('\\') && (is_key || name != text);
            return (is_ending || name.eq_ignore_ascii_case(text)) && !is_edited && !is_word;
        };
        if let Some((holder, name)) = text.split_once("::").or_else(|| text.split_once('@')) {
            return has_name(declaration, name, declaration.namespaces) && self.may_hold(declaration, holder);
        }
        let may_follow_arrow = || {
            let is_visible = declaration.visibility == Visibility::Public;
            is_visible && !is_key && ["->$", "->{$"].iter().any(|it| string.file.text().contains(it))
        };
        has_name(declaration, text, declaration.namespaces)
            && match declaration.kind {
                Kind::Field | Kind::Method if may_follow_arrow() => true,
                Kind::Field => is_taken_by(PROPERTY_TAKERS) || is_returned_by(string, class, "__sleep"),
                Kind::Constant | Kind::Variant => is_taken_by(CONSTANT_TAKERS),
                _ => is_taken_by(METHOD_TAKERS) || self.is_callable_array(declaration, class, string),
            }
    }

    /// Whether a file spreads an array into a call of the parameter's function. Its keys then name arguments.
    fn is_spread_into(self, parameter: Declaration<'g>, file: &'g SourceFile) -> bool {
        let Some(function) = parameter.owner().filter(|_| parameter.kind == Kind::Parameter) else {
            return false;
        };
        let spreads = |call: &Expression<'g>| call.arguments().iter().any(|it| it.is_spread);
        let callees = file.all::<ExpressionFact>().filter(spreads).filter_map(callee_name);
        callees.map(|it| self.binder.bind(it)).any(|it| it.declarations().any(|it| it == function))
    }

    /// Whether the class that a string names may have this member.
    fn may_hold(self, member: Declaration<'g>, class: &str) -> bool {
        let (namespace, name) = split_name(class.trim_start_matches('\\'));
        let named = self.rules.globals_named(namespace, name, CLASSES);
        let may_be_relative = named.is_empty() && namespace.is_empty();
        may_be_relative
            || named.iter().any(|it| class_of(member).is_some_and(|class| self.derives(*it, class)))
    }

    /// `[$object, 'method']`, or a table of a class's own public methods for a framework to call.
    fn is_callable_array(
        self,
        method: Declaration<'g>,
        class: Declaration<'g>,
        string: Expression<'g>,
    ) -> bool {
        let Context::Slot { parent, index } = string.context else { return false };
        if method.visibility == Visibility::Public
            && class.file == string.file
            && class.extent.contains(string.span)
        {
            return true;
        }
        let (Shape::Operation(KEYED, entries), 1) = (&string.at(parent).fact.shape, index) else {
            return false;
        };
        let [_, holder, _, _] = entries[..] else { return false };
        if let Shape::Constant(name) = &string.at(holder).shape {
            return (name.contains('\\') || name.starts_with(char::is_uppercase))
                && self.may_hold(method, name);
        }
        let objects = alternatives(&self.instance_of(&self.binder.type_of(string.at(holder))));
        objects.iter().any(|object| {
            self.bound_of(object)
                .declaration()
                .is_none_or(|it| self.derives(it, class) || self.derives(class, it))
        })
    }
}

/// The name of what a string is passed to, alone or in an array.
fn taker(string: Expression<'_>) -> Option<&str> {
    let mut around = std::iter::successors(Some(string), |it| match it.context {
        Context::Slot { parent, .. } => Some(it.at(parent)),
        _ => None,
    });
    let call = around.find_map(|it| {
        if let Context::Argument { call, .. } = it.context { Some(it.at(call)) } else { None }
    });
    let callee = callee_name(call?)?;
    Some(if callee.name == CONSTRUCTOR { callee.base()?.occurrence()?.name() } else { callee.name() })
}

fn is_returned_by(string: Expression<'_>, class: Declaration<'_>, method: &str) -> bool {
    class.file == string.file && class.members_named(method).any(|it| it.extent.contains(string.span))
}

impl<'g> PhpRules<'g> {
    /// Where the code, or an entry of `composer.json`, spells the name of a class's file.
    pub fn mentions_of_file(&self, class: Declaration<'g>) -> Vec<(&'g SourceFile, Span)> {
        let file_name = class.file.file_name();
        let is_path = |it: &Expression<'g>| match &it.shape {
            Shape::Constant(text) => text.rsplit(['/', '\\']).next() == Some(file_name),
            _ => false,
        };
        let files = php_files(self.sources).filter(|it| it.spells(file_name));
        let mut mentions: Vec<_> = files
            .flat_map(|it| it.all::<ExpressionFact>())
            .filter(is_path)
            .map(|it| (it.file, it.span))
            .collect();
        let own = &self.project.own;
        let is_listed = own.files.iter().chain(&own.class_map).any(|it| it == class.file.path());
        mentions.extend(is_listed.then(|| (class.file, class.span())));
        mentions
    }
}
