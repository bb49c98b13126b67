//! Uses that no name in C# code shows: by a base that is not installed, by the syntax, by reflection, and
//! in markup. They cannot be edited, so they keep a plan from being complete.

use purlin_graph::facts::{
    Context, ExpressionFact, Kind, Modifiers, OccurrenceFact, Role, Shape, Visibility,
};
use purlin_graph::*;

use super::calls::callee_of;
use super::family::is_contract;
use super::has_extension;
use super::rules::Query;
use super::vocabulary::*;
use crate::generic_names::name_of;

/// The methods of reflection, and the attributes of test runners, that find a member by a string.
const FINDERS: &str = "GetEvent GetField GetMember GetMethod GetNestedType GetProperty GetDeclaredField GetDeclaredMethod \
    GetDeclaredProperty GetRuntimeField GetRuntimeMethod GetRuntimeProperty InvokeMember DynamicData MemberData \
    TestCaseSource ValueSource";
/// The methods of `Enum` that find one of its constants by a string.
const CONSTANT_FINDERS: &str = "GetField GetMember IsDefined Parse TryParse";
/// The attributes by which the compiler finds a parameter of the same method.
const PARAMETER_FINDERS: &str = "CallerArgumentExpression InterpolatedStringHandlerArgument NotNullIfNotNull";
const MARKUP: [&str; 7] = ["razor", "cshtml", "xaml", "axaml", "aspx", "ascx", "master"];

impl<'g> Query<'_, 'g> {
    /// If `class` could tie a member to one that we cannot see.
    pub fn unseen_tie(self, class: Declaration<'g>, member: Declaration<'g>) -> Option<Gap> {
        let ancestry = self.ancestry(class);
        let is_of_interface = member.owner()?.kind == Kind::Interface;
        let may_be_tied = if is_of_interface {
            let is_listed = ancestry
                .listed
                .iter()
                .any(|it| member.owner().map(|it| self.rules.main_part(it)) == Some(it.declaration));
            let is_provided = || self.ties(class, member.name()).iter().any(|it| it[1] == member);
            is_contract(member) && is_listed && !ancestry.unseen_classes.is_empty() && !is_provided()
        } else {
            let inherited =
                ancestry.classes.get(1).map_or(0, |it| self.ancestry(it.declaration).unseen_interfaces.len());
            member.visibility == Visibility::Public
                && !member.has(Modifiers::STATIC)
                && ancestry.unseen_interfaces.len() > inherited
        };
        let message = || {
            format!("this type inherits from code that is not installed, which may declare `{}`", member.name)
        };
        may_be_tied.then(|| class.file.gap(GapKind::UnseenUse, Some(class.span()), message())).flatten()
    }

    pub fn unseen_uses(self, family: &Family<'g>) -> Vec<Gap> {
        let own = || family.members.iter().copied().filter(|it| it.file.is_in_project());
        let members: Vec<_> = own().filter(|it| it.is_listed()).collect();
        let Some(first) = members.first() else {
            return own().filter(|it| it.kind == Kind::Parameter).flat_map(in_attributes).collect();
        };
        let is_shown = |it: &Declaration<'g>| {
            it.visibility != Visibility::Private || it.owner().is_some_and(|it| it.has(PARTIAL))
        };
        let finders = if first.kind == Kind::Variant { CONSTANT_FINDERS } else { FINDERS };
        let mut gaps = self.reflection(first.name(), &members, finders);
        if first.kind == Kind::Method {
            gaps.extend(self.implied_calls(*first, family));
        }
        if members.iter().any(is_shown) {
            gaps.extend(self.markup(first.name()));
        }
        gaps
    }

    fn reflection(self, name: &str, members: &[Declaration<'g>], finders: &str) -> Vec<Gap> {
        let string = format!("\"{name}\"");
        let holders: Vec<_> = members.iter().filter_map(|it| it.owner()).map(Declaration::name).collect();
        let files = Sources::lower_where(self.rules.sources.project_files(), |file| {
            has_extension(file.file_name(), &["cs"])
                && file.may_spell(name)
                && holders.iter().any(|it| file.spells(it))
                && file.text().contains(&string)
        });
        let gap = |it: Expression<'g>| {
            it.file.gap(
                GapKind::UnseenUse,
                Some(it.span),
                format!("reflection may find `{name}` by this string"),
            )
        };
        files.into_iter().flat_map(|it| strings_given_to(finders, it, &string)).filter_map(gap).collect()
    }

    /// The first in each file. They have no arguments that a change of signature could rewrite.
    fn implied_calls(self, method: Declaration<'g>, family: &Family<'g>) -> Vec<Gap> {
        let name = method.name();
        if let Some(syntax) = self.pattern_use(method) {
            let message = format!("{syntax} may call `{name}` without spelling it");
            return method.file.gap(GapKind::UnseenUse, Some(method.span()), message).into_iter().collect();
        }
        let Some(word) = self.rules.implied_by(method) else { return Vec::new() };
        let files = Sources::lower_where(self.rules.sources.project_files(), |file| {
            has_extension(file.file_name(), &["cs"]) && (word.is_empty() || file.spells(word))
        });
        let is_call = |it: &Occurrence<'g>| {
            it.role == Role::Implied
                && it.name == name
                && self.binder.bind(*it).declarations().any(|it| family.contains(it))
        };
        let gap = |it: Occurrence<'g>| {
            it.file.gap(GapKind::UnseenUse, Some(it.span), format!("this calls `{name}` without spelling it"))
        };
        files.into_iter().filter_map(|it| it.all::<OccurrenceFact>().find(is_call)).filter_map(gap).collect()
    }

    fn markup(self, name: &str) -> Vec<Gap> {
        let snapshot = self.rules.sources.snapshot();
        let gap = |path: &purlin_text::RelPath| {
            let document = snapshot.read(path).ok()?;
            let line = Some(document.line_at(word_offsets(document.text(), name).next()?));
            let message = format!("this markup spells `{name}`, and is not read as code");
            Some(Gap { kind: GapKind::UnseenUse, path: path.clone(), line, message })
        };
        snapshot.paths().iter().filter(|it| has_extension(it.as_str(), &MARKUP)).filter_map(gap).collect()
    }
}

/// Where a file passes this string, quotes and all, to a method or an attribute of one of these names.
fn strings_given_to<'g>(finders: &str, file: &'g SourceFile, string: &str) -> Vec<Expression<'g>> {
    let is_given = |value: &Expression<'g>| match (&value.shape, value.context) {
        (Shape::Literal(_), Context::Argument { call, .. }) if file.text()[value.span.range()] == *string => {
            let finder = callee_of(value.at(call)).and_then(name_of);
            finder.is_some_and(|finder| finders.split(' ').any(|it| it == &file.text()[finder.span.range()]))
        }
        _ => false,
    };
    if file.text().contains(string) {
        file.all::<ExpressionFact>().filter(is_given).collect()
    } else {
        Vec::new()
    }
}

fn in_attributes(parameter: Declaration<'_>) -> Vec<Gap> {
    let (name, file) = (parameter.name(), parameter.file);
    let strings = strings_given_to(PARAMETER_FINDERS, file, &format!("\"{name}\"")).into_iter();
    let message = || format!("the compiler finds `{name}` by this string");
    strings
        .filter(|string| parameter.owner().is_some_and(|it| it.extent.contains(string.span)))
        .filter_map(|it| file.gap(GapKind::UnseenUse, Some(it.span), message()))
        .collect()
}
