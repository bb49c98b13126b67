//! Uses that no name in the code shows: reflection by a string, and the methods that Lombok generates.
//! They cannot be edited, so they keep a plan from being complete.

use purlin_graph::facts::{Context, ExpressionFact, Shape};
use purlin_graph::*;

use super::inference::called_name;
use super::rules::Query;

const FIELD_FINDERS: [&str; 6] =
    ["getField", "getDeclaredField", "newUpdater", "findVarHandle", "findStaticVarHandle", "findGetter"];
const METHOD_FINDERS: [&str; 4] = ["getMethod", "getDeclaredMethod", "findVirtual", "findStatic"];
/// Those of Lombok's annotations that name methods after fields.
const GENERATORS: [&str; 7] = ["Builder", "Data", "Getter", "Setter", "SuperBuilder", "Value", "With"];

impl<'g> Query<'_, 'g> {
    pub fn unseen_uses(self, member: Declaration<'g>) -> Vec<Gap> {
        let finders = match member.kind {
            _ if !member.file.is_in_project() => return Vec::new(),
            Kind::Field => &FIELD_FINDERS[..],
            Kind::Method => &METHOD_FINDERS[..],
            _ => return Vec::new(),
        };
        let (name, class) = (member.name(), member.owner().map_or("", Declaration::name));
        let string = format!("\"{name}\"");
        let files = Sources::lower_where(self.rules.sources.project_files(), |file| {
            file.file_name().ends_with(".java")
                && file.text().contains(&string)
                && (file == member.file || file.spells(class))
        });
        let finds_it = |value: &Expression<'g>| match (&value.shape, value.context) {
            (Shape::Literal(_), Context::Argument { call, .. }) => {
                value.file.text()[value.span.range()] == string
                    && called_name(value.at(call)).is_some_and(|finder| finders.contains(&finder.name()))
            }
            _ => false,
        };
        let strings = files.into_iter().flat_map(SourceFile::all::<ExpressionFact>).filter(finds_it);
        let gap = |string: Expression<'g>| {
            let message = format!("reflection may find `{name}` by this string");
            string.file.gap(GapKind::UnseenUse, Some(string.span), message)
        };
        strings.filter_map(gap).chain(generated_accessors(member)).collect()
    }
}

fn generated_accessors(field: Declaration<'_>) -> Option<Gap> {
    let file = field.file;
    let class = &file.text()[field.owner()?.extent.range()];
    let is_generated = field.kind == Kind::Field
        && file.spells("lombok")
        && GENERATORS
            .iter()
            .any(|name| word_offsets(class, name).any(|at| class[..at].ends_with(['@', '.'])));
    let message = format!("Lombok may name methods after `{}`, and their calls are not renamed", field.name);
    file.gap(GapKind::UnseenUse, Some(field.span()), message).filter(|_| is_generated)
}
