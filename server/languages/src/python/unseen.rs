//! The places where a name may be needed with no token to show it: strings, and libraries that look
//! for it. A rename cannot edit them, so they keep its plan from being complete.

use purlin_graph::facts::{DeclarationFact, ExpressionFact, Kind, OccurrenceFact, Shape};
use purlin_graph::{
    Binding, Declaration, Expression, Family, Gap, GapKind, Occurrence, SourceFile, word_offsets,
};

use super::family::overridable;
use super::modules::stem;
use super::rules::takes_label;
use super::typer::{Typer, class_of};
use super::vocabulary::*;

/// What the standard library calls on objects of any class. The first members of a group show that a
/// class is of that kind, and then the others count too.
const INFORMAL_PROTOCOLS: [(&str, &str); 6] = [
    (
        "read readinto readline write",
        "close closed flush isatty readable readlines seek seekable tell writelines",
    ),
    ("fileno", ""),
    ("__getitem__", "items keys"),
    ("__next__", "close send throw"),
    ("exec_module find_spec", "create_module invalidate_caches"),
    ("get_source", "get_code is_package"),
];

pub struct Unseen<'a, 'g> {
    pub typer: Typer<'a, 'g>,
    pub family: &'a Family<'g>,
    pub name: &'g str,
    /// The files that spell the name.
    pub files: &'a [&'g SourceFile],
}

impl<'g> Unseen<'_, 'g> {
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for &member in &self.family.members {
            let need = self.need_of(member);
            gaps.extend(need.and_then(|it| member.file.gap(GapKind::UnseenUse, Some(member.span()), it)));
        }
        let message =
            format!("`{}` may be looked up by this string, which a rename does not edit", self.name);
        for file in self.files {
            let reflected = reflections(file, self.name).filter(|it| self.may_be_ours(*it)).map(|it| it.span);
            let strings = file.all::<ExpressionFact>().filter(|it| self.is_named_by(*it)).map(|it| it.span);
            let gap = |span| file.gap(GapKind::UnseenUse, Some(span), message.clone());
            gaps.extend(reflected.chain(strings).filter_map(gap));
        }
        gaps.extend(self.entry_points());
        gaps
    }

    fn any_member(&self, test: impl Fn(Declaration<'g>) -> bool) -> bool {
        self.family.members.iter().copied().any(test)
    }

    /// Why code that we cannot read may need a member to keep its name.
    fn need_of(&self, member: Declaration<'g>) -> Option<String> {
        let (name, (_, class)) = (self.name, overridable(member)?);
        let ancestry = self.typer.ancestry(class);
        let has =
            |name| ancestry.classes.iter().any(|it| it.declaration.members_named(name).next().is_some());
        let is_part = |(telling, others): &(&'static str, &'static str)| {
            telling.split(' ').chain(others.split(' ')).any(|it| it == name) && telling.split(' ').any(has)
        };
        if ancestry.doubt.is_some() {
            Some(format!("`{}` has a base class that cannot be read, which may need `{name}`", class.name))
        } else if member.kind == Kind::Method && INFORMAL_PROTOCOLS.iter().any(is_part) {
            Some(format!("the standard library calls `{name}` on any object that it is given"))
        } else {
            None
        }
    }

    /// Whether the object that `getattr` or its like is given may have one of the members.
    fn may_be_ours(&self, usage: Occurrence<'g>) -> bool {
        let Some(receiver) = usage.base().map(|base| self.typer.binder.type_of(base)) else { return false };
        let named = self.typer.member_named(&receiver, self.name);
        match named {
            Binding::Declarations(_) => named.declarations().any(|it| self.family.contains(it)),
            _ => self.any_member(|member| self.typer.could_have(&receiver, member)),
        }
    }

    fn is_named_by(&self, string: Expression<'g>) -> bool {
        if !matches!(&string.shape, Shape::Literal(class) if class == "str") {
            return false;
        }
        let written = &string.file.text()[string.span.range()];
        let (prefix, _) = written.split_once(['"', '\'']).unwrap_or_default();
        let text = written[prefix.len()..].trim_matches(['"', '\'']);
        word_offsets(text, self.name).any(|offset| {
            let (before, after) = (&text[..offset], &text[offset + self.name.len()..]);
            let is_field = !prefix.contains(['f', 'F']) && after.starts_with(['}', '!', ':', '.', '[']);
            match before.rsplit_once('{').map(|(_, path)| path).filter(|_| is_field) {
                _ if text == self.name => self.is_key(string),
                Some(path) if path.ends_with('.') && is_dotted(path) => {
                    self.any_member(|it| class_of(it).is_some())
                }
                Some("") => self.fills_template(string),
                _ if before.ends_with("%(") => self.fills_template(string),
                _ => is_dotted(text) && self.is_step_after(before),
            }
        })
    }

    /// Whether a string that is just the name may reach an attribute or a parameter.
    fn is_key(&self, string: Expression<'g>) -> bool {
        let file = string.file;
        let is_typed_key = |member| {
            class_of(member).is_some_and(|class| self.typer.derives_from_described(class, "TypedDict"))
        };
        let is_export = || {
            let mut names = file.all::<OccurrenceFact>();
            names.any(|it| !it.span.is_empty() && string.span.contains(it.span))
        };
        let is_spread = || file.all::<ExpressionFact>().any(|call| self.spreads_into_ours(call, string));
        let is_in_dictionary =
            |it: Declaration<'g>| it.file == file && it.kind == Kind::Field && file.spells("__dict__");
        !is_export()
            && (self.any_member(is_typed_key)
                || self.any_member(is_in_dictionary)
                || reflections(file, "").any(|it| self.may_be_ours(it))
                || (self.any_member(takes_label) && is_spread()))
    }

    /// Whether a call with `**keywords` may hand the string to one of the parameters.
    fn spreads_into_ours(&self, call: Expression<'g>, string: Expression<'g>) -> bool {
        let mut spread = call.arguments().iter().filter(|it| it.is_spread).map(|it| call.at(it.value).span);
        let is_nearby = || function_around(call).is_some_and(|it| it.extent.contains(string.span));
        spread.any(|value| call.file.text()[..value.start as usize].ends_with("**"))
            && match self.typer.bind_label(call, self.name).0 {
                Binding::Unknown(_) => is_nearby(),
                binding => binding.declarations().any(|it| self.family.contains(it)),
            }
    }

    /// Whether a template's field may be filled from `locals()` or an object's dictionary.
    fn fills_template(&self, string: Expression<'g>) -> bool {
        let text = string.file.text();
        let around = function_around(string).map_or(text, |it| &text[it.extent.range()]);
        self.any_member(|it| it.file == string.file)
            && ["locals()", "globals()", "vars(", "__dict__"].iter().any(|it| around.contains(it))
    }

    /// Whether the name may follow this start of a path such as `package.module.name` or `module:name`.
    fn is_step_after(&self, path: &str) -> bool {
        let Some(step) = path.strip_suffix(['.', ':']).and_then(|it| it.rsplit(['.', ':']).next()) else {
            return false;
        };
        let is_module = |file: &&SourceFile| match stem(file) {
            "__init__" => file.folder().ends_with(step),
            stem => stem == step,
        };
        self.any_member(|member| match class_of(member) {
            Some(class) => class.name == step,
            None => member.owner.is_none() && self.files.iter().any(is_module),
        })
    }

    /// The scripts and plugins that packaging files give as `module:name`.
    fn entry_points(&self) -> Vec<Gap> {
        let snapshot = self.typer.rules.sources.snapshot();
        let is_manifest = |name| matches!(name, "pyproject.toml" | "setup.cfg" | "setup.py");
        let mut gaps = Vec::new();
        for path in snapshot.paths().iter().filter(|path| is_manifest(path.file_name())) {
            let Ok(document) = snapshot.read(path) else { continue };
            for offset in word_offsets(document.text(), self.name) {
                let before = &document.text()[..offset];
                let start = before.rsplit(['"', '\'', ' ', '=', '\n']).next().unwrap_or_default();
                if start.contains(':') && self.is_step_after(start) {
                    gaps.push(Gap {
                        kind: GapKind::UnseenUse,
                        path: path.clone(),
                        line: Some(document.line_at(offset)),
                        message: format!(
                            "this entry point names `{}`, and a rename does not edit it",
                            self.name
                        ),
                    });
                }
            }
        }
        gaps
    }
}

/// The attributes of this name that a file asks for at run time. The empty name is a computed one.
pub fn reflections<'g>(file: &'g SourceFile, name: &'g str) -> impl Iterator<Item = Occurrence<'g>> {
    file.all::<OccurrenceFact>().filter(move |it| it.namespaces.contains(REFLECTED) && it.name == name)
}

fn is_dotted(text: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '.' | ':'))
}

/// The outermost one.
fn function_around(value: Expression<'_>) -> Option<Declaration<'_>> {
    value.file.all::<DeclarationFact>().find(|it| it.kind.is_callable() && it.extent.contains(value.span))
}
