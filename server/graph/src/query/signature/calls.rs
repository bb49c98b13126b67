//! Rewriting the arguments of one call.

use super::Planner;
use super::layout::Slot;
use super::list::{Entry, Item, Piece};
use crate::facts::{Argument, ExpressionFact, Kind, Meaning, Modifiers, OccurrenceFact, Role, Shape};
use crate::{Declaration, Occurrence};

/// The arguments of a call, by the parameter that each is for.
#[derive(Default)]
struct Given<'a> {
    receiver: Option<&'a Item>,
    positional: Vec<Vec<&'a Item>>,
    /// In the call's order. Those that no parameter is named for have no position.
    named: Vec<(Option<usize>, &'a Item)>,
    /// Arguments beyond the last parameter, which some languages allow.
    extra: Vec<&'a Item>,
}

impl<'g> Planner<'_, 'g> {
    /// Gives a warning, if the rewritten call deserves one, or else the reason why it cannot be rewritten.
    pub(super) fn rewrite_call(&mut self, name: Occurrence<'g>) -> Result<Option<String>, &'static str> {
        const NO_LIST: &str = "it is called here without a plain list of arguments";
        let (file, call) = (name.file, name.call().ok_or(NO_LIST)?);
        let values: Vec<_> = call.arguments().iter().map(|it| call.at(it.value).span).collect();
        let list = self
            .list(file, name.span, call.span, &values)
            .filter(|it| it.items.len() == values.len())
            .ok_or(NO_LIST)?;
        let callee = self.binder.bind_original(name).declarations().find_map(Declaration::signature);
        let callee = callee.or(self.search.target.signature()).ok_or(NO_LIST)?;
        let parameters: Vec<_> = callee.parameters().collect();
        let conventions = file.language().conventions();

        let mut given = Given { positional: vec![Vec::new(); parameters.len()], ..Given::default() };
        let mut arguments = call.arguments().iter().zip(&list.items);
        if self.binder.rules(file).passes_receiver(self.binder, call, name, callee) {
            given.receiver = arguments.next().map(|(_, item)| item);
        }
        for (position, (argument, item)) in arguments.enumerate() {
            given.add(name, &parameters, position, argument, item)?;
        }
        let is_unfilled =
            |(index, it): (usize, &Declaration<'g>)| it.is_mandatory() && given.positional[index].is_empty();
        if conventions.is_exact && parameters.iter().enumerate().any(is_unfilled) {
            return Err("one argument here stands for several");
        }

        let mut entries: Vec<Entry> = given.receiver.map(Item::kept).into_iter().collect();
        let (mut named, mut skipped): (Vec<Entry>, _) = (Vec::new(), 0);
        for slot in self.layout.slots_for(parameters.len()) {
            let (label, passed): (_, Vec<Entry>) = match slot {
                Slot::Old(index) => {
                    let items = given.positional.get(index).into_iter().flatten();
                    (parameters.get(index).map_or("", |it| it.name()), items.map(|it| it.kept()).collect())
                }
                Slot::New(index) => {
                    let added = &self.layout.added[index];
                    let value = match self.is_delegation(name, slot) {
                        true => format!("{}{}", file.language().sigil(), added.name),
                        false => added.argument.clone(),
                    };
                    let entry = (vec![Piece::Text(value.clone())], None);
                    (added.name.as_str(), (!value.is_empty()).then_some(entry).into_iter().collect())
                }
            };
            let is_variadic = match slot {
                Slot::Old(index) => parameters.get(index).is_some_and(|it| it.has(Modifiers::VARIADIC)),
                Slot::New(_) => self.layout.modifiers(slot).contains(Modifiers::VARIADIC),
            };
            match (conventions.label_mark.filter(|_| !is_variadic), conventions.skipped_argument) {
                _ if passed.is_empty() => skipped += 1,
                _ if skipped == 0 => entries.extend(passed),
                (Some(mark), _) => named.extend(passed.into_iter().map(|(value, remark)| {
                    ([vec![Piece::Text(format!("{label}{mark}"))], value].concat(), remark)
                })),
                (None, Some(filler)) => {
                    let filler = (vec![Piece::Text(filler.to_owned())], None);
                    entries.extend(std::iter::repeat_n(filler, std::mem::take(&mut skipped)).chain(passed));
                }
                (None, None) => {
                    return Err("an argument that it leaves out would come before one that it passes");
                }
            }
        }
        let is_removed = |index: &Option<usize>| index.is_some_and(|it| self.layout.removes(it));
        let kept_named = given.named.iter().filter(|(index, _)| !is_removed(index));
        entries.extend(
            given.extra.iter().map(|it| it.kept()).chain(kept_named.map(|it| it.1.kept())).chain(named),
        );

        let positional = given
            .positional
            .iter()
            .enumerate()
            .flat_map(|(index, items)| items.iter().map(move |it| (Some(index), *it)));
        let dropped: Vec<_> = positional
            .chain(given.named.iter().copied())
            .filter(|it| is_removed(&it.0))
            .map(|it| it.1)
            .collect();
        dropped.iter().for_each(|item| self.rewrites.note_dropped(file, item.span));
        self.rewrites.replace(file, list.inside, list.rewritten(file.text(), entries));
        Ok(self.warning(name, &given, &dropped))
    }

    /// A member that calls another member, or itself, passes the new parameter on.
    fn is_delegation(&self, name: Occurrence<'g>, slot: Slot) -> bool {
        let Some(caller) = name.owner().and_then(Declaration::unit) else { return false };
        let has_all = caller.signature().is_some_and(|it| it.parameters.len() >= self.layout.old.len());
        has_all
            && self.search.family.contains(caller)
            && !self.layout.modifiers(slot).contains(Modifiers::VARIADIC)
    }

    fn warning(&self, name: Occurrence<'g>, given: &Given<'_>, dropped: &[&Item]) -> Option<String> {
        let file = name.file;
        let has_call = |item: &Item| {
            file.all::<ExpressionFact>()
                .any(|it| matches!(it.shape, Shape::Call { .. }) && item.span.contains(it.span))
        };
        if dropped.iter().any(|it| has_call(it)) {
            return Some("the argument that was dropped made a call, which is no longer made".to_owned());
        }
        let is_dropped = |it: &Occurrence<'g>| dropped.iter().any(|item| item.span.contains(it.span));
        let names = || {
            file.all::<OccurrenceFact>()
                .filter(|it| it.meaning == Meaning::Lexical && it.role != Role::Documentation)
        };
        for lost in names().filter(is_dropped) {
            let variable = self.binder.find(lost).declaration();
            let Some(variable) =
                variable.filter(|it| it.kind == Kind::Alias || (it.is_local() && it.kind != Kind::Parameter))
            else {
                continue;
            };
            let mut others = names().filter(|it| it.name == lost.name && !self.rewrites.drops(file, it.span));
            if !others.any(|it| self.binder.find(it).declaration() == Some(variable)) {
                return Some(format!("`{}` is no longer used", lost.name));
            }
        }
        let old_order = self
            .layout
            .slots
            .iter()
            .filter_map(|it| if let Slot::Old(index) = it { Some(*index) } else { None });
        let kept: Vec<_> = old_order.collect();
        let calling = kept
            .iter()
            .filter(|index| given.positional.get(**index).is_some_and(|it| it.iter().any(|it| has_call(it))));
        (!kept.is_sorted() && !calling.is_sorted())
            .then(|| "the calls among its arguments now run in another order".to_owned())
    }
}

impl<'a> Given<'a> {
    fn add(
        &mut self,
        name: Occurrence<'_>,
        parameters: &[Declaration<'_>],
        position: usize,
        argument: &Argument,
        item: &'a Item,
    ) -> Result<(), &'static str> {
        if let Some(label) = argument.label {
            self.named.push((parameters.iter().position(|it| it.name == name.at(label).name), item));
            return Ok(());
        }
        let taker = parameters
            .iter()
            .enumerate()
            .find(|(index, it)| *index == position || it.has(Modifiers::VARIADIC));
        let text = &name.file.text()[item.span.range()];
        match taker {
            _ if text.starts_with("**") && name.file.language().conventions().label_mark.is_some() => {
                return Err("it spreads named arguments, which may hold any of the parameters");
            }
            Some((index, parameter)) if parameter.has(Modifiers::VARIADIC) || !argument.is_spread => {
                self.positional[index].push(item);
            }
            None if !argument.is_spread => self.extra.push(item),
            _ => return Err("it spreads a collection over the parameters"),
        }
        Ok(())
    }
}
