//! Names that a macro's body takes from the place of its expansion, or hides there.

use purlin_graph::facts::{Meaning, OccurrenceFact};
use purlin_graph::*;

use super::rules::Query;
use super::vocabulary::*;

fn function_around(declaration: Declaration<'_>) -> Option<Declaration<'_>> {
    declaration.lineage().filter(|it| it.kind.is_callable() && !it.is_local()).last()
}

impl<'g> Query<'_, 'g> {
    /// Whether a function invokes a macro whose body uses one of its locals without being given it.
    pub fn is_used_by_macro(self, local: Declaration<'g>) -> bool {
        self.rules.captured.get(local, || {
            function_around(local).is_some_and(|it| self.macro_spelling(it, local.name()).is_some())
        })
    }

    /// The first invocation in a function of a macro that comes to spell `word`, and not as a member.
    fn macro_spelling(self, function: Declaration<'g>, word: &str) -> Option<Occurrence<'g>> {
        let closure = self.rules.closure(function.file, false);
        let (mut words, mut next) = (vec![word], 0);
        while let Some(&word) = words.get(next) {
            next += 1;
            for &file in closure.files.iter().filter(|it| it.spells(word) && it.spells("define")) {
                for definition in self.definitions(file).iter().filter_map(|it| it.definition()) {
                    let is_free = |index: usize| {
                        index == 0
                            || !matches!(definition.body[index - 1].text, "." | "->" | "::" | "#" | "##")
                    };
                    let uses_it = definition.parameter(word).is_none()
                        && definition
                            .body
                            .iter()
                            .enumerate()
                            .any(|(index, it)| it.text == word && is_free(index));
                    words.extend(
                        (uses_it && !words.contains(&definition.name.text)).then_some(definition.name.text),
                    );
                }
            }
        }
        let mut own = function.file.all::<OccurrenceFact>().filter(|it| function.extent.contains(it.span));
        (words.len() > 1).then(|| own.find(|it| words[1..].contains(&it.name()))).flatten()
    }

    /// Binding the names again cannot find these, since a macro's body stands apart from its expansions.
    pub fn captures(self, uses: &[Occurrence<'g>], new_name: &str) -> Vec<Conflict> {
        let is_plain = |it: &&Occurrence<'g>| {
            it.meaning == Meaning::Lexical
                || it.owner().is_some_and(|owner| owner.is_local() && owner.occurrence == Some(it.id))
        };
        let (in_macros, in_code): (Vec<_>, Vec<_>) =
            uses.iter().filter(is_plain).copied().partition(|it| macro_around(*it).is_some());
        let mut functions: Vec<_> = in_code.iter().filter_map(|it| function_around(it.owner()?)).collect();
        functions.dedup();
        let mut sites: Vec<_> =
            functions.into_iter().filter_map(|it| self.macro_spelling(it, new_name)).collect();
        if let Some(first) = in_macros.first() {
            let locals = self
                .rules
                .sources
                .files_spelling(new_name, first.file)
                .into_iter()
                .flat_map(|it| it.declarations_named(new_name));
            sites.extend(
                locals
                    .filter(|it| it.is_local())
                    .filter_map(|it| self.macro_spelling(function_around(it)?, first.name())),
            );
        }
        let conflict = |site: Occurrence<'g>| Conflict {
            place: site.place(),
            kind: ConflictKind::Capture,
            message: format!("where `{}` is expanded here, `{new_name}` would mean two things", site.name),
        };
        sites.into_iter().map(conflict).collect()
    }
}
