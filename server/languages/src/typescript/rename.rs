//! This language's own reasons to refuse a rename.

use purlin_graph::facts::{Context, Role, Shape};
use purlin_graph::*;
use rustc_hash::FxHashSet;

use super::is_identifier;
use super::rules::Analysis;
use super::selection::{is_catch_all, is_universal};
use super::vocabulary::*;
use crate::fit::Fit;

const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof undefined var void while with yield";

const BUILT_IN_TYPES: [&str; 9] =
    ["any", "bigint", "boolean", "never", "number", "object", "string", "symbol", "unknown"];

/// The members that the run time finds by name, and what looks for each.
const FOUND_BY_NAME: [(&str, &str); 6] = [
    ("constructor", "`new`"),
    ("prototype", "`new`"),
    ("then", "`await`"),
    ("toJSON", "`JSON.stringify`"),
    ("toString", "conversion to a string"),
    ("valueOf", "conversion to a primitive"),
];

pub fn name_error(declaration: Declaration<'_>, name: &str) -> Option<String> {
    let is_type = declaration.namespaces.contains(facts::Namespaces::TYPES);
    let is_variable = !is_member(declaration) || declaration.has(PARAMETER_PROPERTY);
    let fault = match (declaration.name.starts_with('#'), name.strip_prefix('#')) {
        (true, None) => "must start with `#`, as the private name does",
        (true, Some(rest)) if is_identifier(rest) => return None,
        _ if !is_identifier(name) => "is not an identifier",
        _ if is_variable && is_reserved(name) => "is a reserved word",
        _ if is_variable && is_type && BUILT_IN_TYPES.contains(&name) => "is a built-in type",
        _ => return None,
    };
    Some(format!("`{name}` {fault}"))
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split_whitespace().any(|word| word == name)
}

impl<'g> Analysis<'_, 'g> {
    pub fn objections(self, family: &Family<'g>, uses: &[Occurrence<'g>], name: &str) -> Vec<Conflict> {
        let reserved = family.members.iter().filter_map(|member| {
            Some(Conflict {
                place: member.place(),
                kind: ConflictKind::Reserved,
                message: self.reservation(*member, name)?,
            })
        });
        let is_tag = |it: &&Occurrence<'g>| {
            it.base().is_none()
                && it.role == Role::Call
                && it.file.text()[..it.span.start as usize].ends_with('<')
                && it.expression().is_some_and(|it| it.context == Context::None)
        };
        let tags =
            uses.iter().filter(is_tag).filter(|_| name.starts_with(|first: char| first.is_ascii_lowercase()));
        let lowered = tags.map(|tag| Conflict {
            place: tag.place(),
            kind: ConflictKind::Capture,
            message: format!("in lower case, `<{name}>` would be an element of the host, not this component"),
        });
        // Renamed, a second `var` or `function` would merge with the first, and leave no rival to find.
        let variables = family.members.iter().filter(|it| !is_member(**it));
        let taken = variables.flat_map(|it| it.scope().declared(name).filter(|rival| clashes(*rival, *it)));
        reserved.chain(lowered).chain(taken.map(|rival| Conflict::collision(rival, rival.place()))).collect()
    }

    fn reservation(self, member: Declaration<'g>, new_name: &str) -> Option<String> {
        let name = member.name();
        let (holder, _) = self.holder(member)?;
        let finder = FOUND_BY_NAME.iter().find(|(found, _)| [name, new_name].contains(found));
        if let Some((found, finder)) = finder.filter(|it| member.kind.is_callable() || it.1 == "`new`") {
            return Some(format!("{finder} finds `{found}` by that name at run time"));
        }
        if member.occurrence.is_none() {
            return Some(format!("JSX passes what stands between these tags as `{name}`"));
        }
        let wanted = self.select(&self.expected_of_literal(holder)?, name);
        if holder.has(MARKUP) && wanted.declarations().is_empty() && matches!(name, "key" | "ref") {
            return Some(format!("JSX gives the attribute `{name}` a meaning of its own"));
        }
        let context = self.expected_of_literal(holder)?;
        let is_listed = wanted.declarations().iter().any(|it| is_catch_all(*it))
            && self.fit(&string_constant(new_name), &Type::compound(KEY_OF, [context])) == Fit::No;
        is_listed.then(|| {
            format!("the type of this literal lists its keys as strings, and `{new_name}` is not one")
        })
    }

    pub fn rivals(self, renamed: &[Declaration<'g>]) -> Vec<Declaration<'g>> {
        let members: FxHashSet<_> = renamed.iter().copied().filter(|it| is_member(*it)).collect();
        let overrides_one = |it: &Declaration<'g>| {
            self.overridden(*it).iter().any(|above| above != it && members.contains(above))
        };
        let namesakes = members.iter().next().map(|it| self.namesakes(*it)).unwrap_or_default();
        let below = namesakes.into_iter().filter(|it| can_be_rival(*it) && overrides_one(it));
        renamed.iter().flat_map(|it| self.rivals_beside_and_above(*it)).chain(below).collect()
    }

    fn rivals_beside_and_above(self, declaration: Declaration<'g>) -> Vec<Declaration<'g>> {
        if !is_member(declaration) {
            let neighbours =
                declaration.scope().declared(declaration.name()).chain(self.twins(declaration).to_vec());
            return neighbours.filter(|it| *it != declaration && clashes(*it, declaration)).collect();
        }
        let mut rivals = [self.same_symbol(declaration), self.overridden(declaration)].concat();
        rivals.retain(|it| *it != declaration && can_be_rival(*it));
        rivals
    }
}

/// Whether two declarations of one scope cannot have one name. An import or export that keeps the
/// name is the symbol itself, and binding it again tells whether it still is.
fn clashes(one: Declaration<'_>, other: Declaration<'_>) -> bool {
    let is_own_export = |it: Declaration<'_>| {
        it.has(EXPORT_ONLY) && it.value().is_some_and(|value| matches!(value.shape, Shape::Reference(_)))
    };
    let share_a_scope = one.has(EXPORT_ONLY) == other.has(EXPORT_ONLY);
    let are_both_exported =
        one.has(EXPORTED) && other.has(EXPORTED) && !is_own_export(one) && !is_own_export(other);
    one.namespaces.intersects(other.namespaces) && (share_a_scope || are_both_exported)
}

fn can_be_rival(member: Declaration<'_>) -> bool {
    !is_catch_all(member) && (!is_universal(member) || member.kind.is_callable())
}
