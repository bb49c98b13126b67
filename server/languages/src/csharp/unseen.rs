//! Uses that no name in C# code shows: by a base that is not installed, by reflection, and in markup.
//! They cannot be edited, so they keep a plan from being complete.

use purlin_graph::facts::{Context, ExpressionFact, Kind, Modifiers, Shape, Visibility};
use purlin_graph::*;

use super::calls::callee_of;
use super::family::is_contract;
use super::has_extension;
use super::names::name_of;
use super::rules::Query;
use super::vocabulary::*;

/// The methods of reflection, and the attributes of test runners, that find a member by a string.
const FINDERS: &str = "GetEvent GetField GetMember GetMethod GetNestedType GetProperty GetDeclaredField GetDeclaredMethod \
    GetDeclaredProperty GetRuntimeField GetRuntimeMethod GetRuntimeProperty InvokeMember DynamicData MemberData \
    TestCaseSource ValueSource";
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
        let members: Vec<_> =
            family.members.iter().copied().filter(|it| it.file.is_in_project() && it.is_listed()).collect();
        let Some(first) = members.first() else { return Vec::new() };
        let is_shown = |it: &Declaration<'g>| {
            it.visibility != Visibility::Private || it.owner().is_some_and(|it| it.has(PARTIAL))
        };
        let mut gaps = self.reflection(first.name(), &members);
        if members.iter().any(is_shown) {
            gaps.extend(self.markup(first.name()));
        }
        gaps
    }

    fn reflection(self, name: &str, members: &[Declaration<'g>]) -> Vec<Gap> {
        let string = format!("\"{name}\"");
        let holders: Vec<_> = members.iter().filter_map(|it| it.owner()).map(Declaration::name).collect();
        let files = Sources::lower_where(self.rules.sources.project_files(), |file| {
            has_extension(file.file_name(), &["cs"])
                && file.may_spell(name)
                && holders.iter().any(|it| file.spells(it))
                && file.text().contains(&string)
        });
        let finds_it = |value: &Expression<'g>| match (&value.shape, value.context) {
            (Shape::Literal(_), Context::Argument { call, .. })
                if value.file.text()[value.span.range()] == string =>
            {
                let finder = callee_of(value.at(call)).and_then(name_of);
                finder.is_some_and(|finder| {
                    FINDERS.split(' ').any(|it| it == &value.file.text()[finder.span.range()])
                })
            }
            _ => false,
        };
        let strings = files.into_iter().flat_map(SourceFile::all::<ExpressionFact>).filter(finds_it);
        strings
            .filter_map(|it| {
                it.file.gap(
                    GapKind::UnseenUse,
                    Some(it.span),
                    format!("reflection may find `{name}` by this string"),
                )
            })
            .collect()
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
