//! Rewriting the parameters of each member of the family, and refusing what their bodies cannot bear.

use std::collections::BTreeMap;

use super::Planner;
use super::layout::{Added, Slot};
use super::list::{Entry, List, Piece};
use super::rewrites::render;
use crate::facts::{DeclarationFact, Kind, Meaning, Modifiers, OccurrenceFact, Role, Span};
use crate::query::references::remark_at;
use crate::{Binding, ConflictKind, Declaration, SiteRole};

impl<'g> Planner<'_, 'g> {
    pub(super) fn rewrite_declaration(&mut self, member: Declaration<'g>) {
        if !member.file.is_in_project() {
            let message = format!(
                "the parameters are those of `{}`, which is declared outside the project",
                member.qualified_name()
            );
            return self.refuse(member.file, member.span(), ConflictKind::OutsideProject, message);
        }
        match self.rewritten_parameters(member) {
            Ok((span, pieces)) => {
                if member == self.search.target {
                    let inside = render(member.file.text(), &BTreeMap::new(), &pieces);
                    let inside = inside.split_whitespace().collect::<Vec<_>>().join(" ");
                    self.signature = format!("({})", inside.trim_end_matches(','));
                }
                self.rewrites.replace(member.file, span, pieces);
            }
            Err(reason) if member == self.search.target => {
                self.refuse(member.file, member.span(), ConflictKind::Parameters, reason.to_owned());
            }
            Err(reason) => {
                let role = SiteRole::Implementation;
                self.unedited.push(remark_at(
                    Some(member),
                    member.file,
                    member.span(),
                    role,
                    reason.to_owned(),
                ));
            }
        }
    }

    fn rewritten_parameters(&mut self, member: Declaration<'g>) -> Result<(Span, Vec<Piece>), &'static str> {
        let function =
            member.signature().ok_or("it takes its value from elsewhere, which is not rewritten")?;
        let parameters: Vec<_> = function.parameters().collect();
        let start = function.extent.start;
        let anchor = if function == member { member.span() } else { Span { start, end: start } };
        let holds_all = |list: &List| parameters.iter().all(|it| list.inside.contains(it.span()));
        let Some(list) = self.list(member.file, anchor, function.extent, &[]).filter(holds_all) else {
            return Err("its parameters are not a list in parentheses");
        };
        let item_of = |it: Declaration<'g>| list.items.iter().position(|item| item.span.contains(it.span()));
        let items = parameters
            .iter()
            .map(|it| item_of(*it))
            .collect::<Option<Vec<_>>>()
            .ok_or("its parameters cannot be told apart")?;
        let receiver = function.receiver().and_then(item_of);
        // In `f(void)`, the one item says that there are none.
        let says_none = matches!(&list.items[..], [only] if &member.file.text()[only.span.range()] == "void")
            && parameters.is_empty();
        let is_mark = |index: &usize| !items.contains(index) && Some(*index) != receiver && !says_none;

        let is_nameless = !parameters.is_empty()
            && member.has(Modifiers::ABSTRACT)
            && parameters.iter().all(|it| it.occurrence.is_none());
        let mut entries: Vec<Entry> = receiver.map(|it| list.items[it].kept()).into_iter().collect();
        let (mut marks, mut has_hole) = ((0..list.items.len()).filter(is_mark).peekable(), false);
        let slots: Vec<_> = self.layout.slots_for(parameters.len()).collect();
        for (position, &slot) in slots.iter().enumerate() {
            let index = match slot {
                // A member that ignores the later arguments can ignore a new one after them too.
                Slot::New(_) if has_hole => continue,
                Slot::New(index) => {
                    entries.push((
                        vec![Piece::Text(self.spelled(&self.layout.added[index], member, is_nameless))],
                        None,
                    ));
                    continue;
                }
                Slot::Old(index) if index >= parameters.len() => {
                    has_hole = true;
                    continue;
                }
                Slot::Old(_) if has_hole => {
                    return Err("it leaves out a parameter that would come before one that it takes");
                }
                Slot::Old(index) => index,
            };
            // A mark such as Python's `*` parts the list, and no parameter may cross it.
            while let Some(mark) = marks.next_if(|mark| *mark < items[index]) {
                let is_before =
                    |it: &Slot| matches!(it, Slot::Old(it) if items.get(*it).is_some_and(|it| *it < mark));
                if slots[position..].iter().any(is_before) {
                    return Err(
                        "a parameter would cross a `*` or `/`, and calls would have to pass it differently",
                    );
                }
                let is_idle = &member.file.text()[list.items[mark].span.range()] == "/" && entries.is_empty();
                entries.extend((!is_idle).then(|| list.items[mark].kept()));
            }
            let (parameter, item) = (parameters[index], &list.items[items[index]]);
            let sharers = items.iter().filter(|it| **it == items[index]).count();
            let first = items.iter().position(|it| *it == items[index]).unwrap_or(index);
            let is_intact =
                |at: usize| (0..sharers).all(|it| slots.get(at + it) == Some(&Slot::Old(first + it)));
            match parameter.annotation() {
                _ if position.checked_sub(index - first).is_some_and(is_intact) => {
                    entries.extend((index == first).then(|| item.kept()));
                }
                // `a, b int` is taken apart.
                written => {
                    let name = [Piece::Source(parameter.span()), Piece::Text(" ".to_owned())];
                    let parts = name.into_iter().chain(written.map(|it| Piece::Source(it.span)));
                    entries.push((parts.collect(), item.remark.filter(|_| index == first)));
                }
            }
        }
        let closing = marks
            .filter(|mark| &member.file.text()[list.items[*mark].span.range()] != "*" && !entries.is_empty());
        let closing: Vec<_> = closing.map(|mark| list.items[mark].kept()).collect();
        entries.extend(closing);
        if entries.is_empty() {
            entries.extend(
                member
                    .file
                    .language()
                    .empty_parameters(member.file.path())
                    .map(|it| (vec![Piece::Text(it.to_owned())], None)),
            );
        }
        for (index, _) in parameters.iter().enumerate().filter(|(index, _)| self.layout.removes(*index)) {
            let is_shared = items.iter().filter(|it| **it == items[index]).count() > 1;
            self.removed.push((
                function,
                if is_shared { parameters[index].span() } else { list.items[items[index]].span },
            ));
        }
        Ok((list.inside, list.rewritten(member.file.text(), entries)))
    }

    fn spelled(&self, added: &Added, member: Declaration<'g>, is_nameless: bool) -> String {
        let mark = member.file.language().conventions().optional_mark;
        let lacks_body = member.signature().is_some_and(|it| it.has(Modifiers::ABSTRACT));
        // A default stands once, on the prototype.
        if !self.binder.rules(member.file).announcements(self.binder, member).is_empty() {
            return added.declaration.split('=').next().unwrap_or_default().trim_end().to_owned();
        }
        match (
            &added.annotation,
            mark.filter(|_| lacks_body && added.modifiers.contains(Modifiers::OPTIONAL)),
        ) {
            (Some(annotation), Some(mark)) => format!("{}{mark}: {annotation}", added.name),
            (None, Some(mark)) => format!("{}{mark}", added.name),
            (Some(_), None) if is_nameless && mark.is_none() => {
                added.declaration.trim_start_matches(&added.name).trim_start().to_owned()
            }
            _ => added.declaration.clone(),
        }
    }

    /// A body must not use a parameter that goes, nor the name of one that comes.
    pub(super) fn refuse_lost_names(&mut self) {
        for (function, item) in self.removed.clone() {
            let file = function.file;
            let declared = file
                .all::<DeclarationFact>()
                .filter(|it| it.occurrence.is_some() && item.contains(it.span()));
            for variable in declared {
                if variable.kind == Kind::Field && variable.owner() == function.owner() {
                    let message = format!("`{}` is also a field", variable.name);
                    self.refuse(file, variable.span(), ConflictKind::Parameters, message);
                }
                let is_use = |it: &crate::Occurrence<'g>| {
                    it.name == variable.name
                        && it.meaning == Meaning::Lexical
                        && it.role != Role::Documentation
                        && !item.contains(it.span)
                        && !self.rewrites.drops(file, it.span)
                        && self.binder.find(*it).declarations().any(|it| it == variable)
                };
                if let Some(usage) = file.all::<OccurrenceFact>().find(is_use) {
                    self.refuse(
                        file,
                        usage.span,
                        ConflictKind::Parameters,
                        format!("`{}` is still used here", variable.name),
                    );
                }
            }
        }
        for function in self.search.family.members.iter().filter_map(|it| it.signature()) {
            let first = function.parameters().chain(function.receiver()).map(|it| it.span().start).min();
            let is_taken = |it: &crate::Occurrence<'g>| {
                let is_own =
                    |it: Declaration<'g>| it.file == function.file && function.extent.contains(it.span());
                let is_gone =
                    self.removed.iter().any(|(from, item)| from.file == it.file && item.contains(it.span));
                function.extent.contains(it.span)
                    && it.span.start > function.span().start.min(first.unwrap_or(u32::MAX).saturating_sub(1))
                    && self.layout.added.iter().any(|added| it.name == added.name)
                    && it.role != Role::Documentation
                    && !is_gone
                    && !self.rewrites.drops(it.file, it.span)
                    && match it.meaning {
                        Meaning::Declares(id) => it.at(id).is_local() && it.at(id).owner() == Some(function),
                        // A body that was written ahead for the new parameter is welcome to it.
                        Meaning::Lexical => match self.binder.find(*it) {
                            Binding::Declarations(found) => found.iter().any(|found| {
                                !is_own(found.declaration)
                                    && found
                                        .declaration
                                        .namespaces
                                        .intersects(crate::facts::Namespaces::VALUES)
                            }),
                            _ => false,
                        },
                        _ => false,
                    }
            };
            if let Some(taken) = function.file.all::<OccurrenceFact>().find(is_taken) {
                let message = format!(
                    "`{}` means something else here, which the new parameter would hide or clash with",
                    taken.name
                );
                self.refuse(function.file, taken.span, ConflictKind::Capture, message);
            }
        }
    }
}
