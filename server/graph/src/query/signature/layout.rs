//! The new order of parameters, worked out from what the user asked for.

use super::ParameterChange;
use crate::facts::{DeclarationFact, Modifiers};
use crate::{Declaration, Depth};

/// A parameter of the new list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    /// The old one at this position.
    Old(usize),
    New(usize),
}

pub(super) struct Added {
    pub name: String,
    pub declaration: String,
    /// Its type as written, if it has one.
    pub annotation: Option<String>,
    /// Empty if calls are to leave it out.
    pub argument: String,
    pub modifiers: Modifiers,
}

pub(super) struct Layout<'g> {
    pub old: Vec<Declaration<'g>>,
    pub added: Vec<Added>,
    pub slots: Vec<Slot>,
}

const OPEN_ENDED: Modifiers = Modifiers::VARIADIC.union(Modifiers::KEYWORDS).union(Modifiers::KEYWORD_ONLY);

impl<'g> Layout<'g> {
    pub fn new(target: Declaration<'g>, change: &ParameterChange) -> Result<Self, String> {
        let old: Vec<_> = target.signature().into_iter().flat_map(Declaration::parameters).collect();
        let slots = (0..old.len()).map(Slot::Old).collect();
        let mut layout = Self { old, added: Vec::new(), slots };
        let unchanged = layout.slots.clone();
        for name in &change.remove {
            layout.slots.remove(layout.position(target, name)?);
        }
        for written in &change.add {
            let added = Added::read(target, written)?;
            if layout.position(target, &added.name).is_ok() {
                return Err(format!(
                    "`{}` has a parameter `{}` already",
                    target.qualified_name(),
                    added.name
                ));
            }
            // It goes last, but before what may be left out or takes the rest.
            let yielding =
                if added.modifiers.is_empty() { OPEN_ENDED | Modifiers::OPTIONAL } else { OPEN_ENDED };
            let place = layout.slots.iter().position(|it| layout.modifiers(*it).intersects(yielding));
            layout.slots.insert(place.unwrap_or(layout.slots.len()), Slot::New(layout.added.len()));
            layout.added.push(added);
        }
        let from =
            change.order.iter().map(|name| layout.position(target, name)).collect::<Result<Vec<_>, _>>()?;
        let (mut places, earlier) = (from.clone(), layout.slots.clone());
        places.sort_unstable();
        if places.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err("the order names a parameter twice".to_owned());
        }
        places.into_iter().zip(from).for_each(|(place, from)| layout.slots[place] = earlier[from]);
        if layout.slots == unchanged {
            return Err("that changes nothing: add, remove or reorder a parameter".to_owned());
        }
        layout
            .fault()
            .filter(|_| {
                Self { slots: unchanged, old: layout.old.clone(), added: Vec::new() }.fault().is_none()
            })
            .map_or(Ok(()), Err)?;
        Ok(layout)
    }

    /// A parameter without a name, or in a pattern, is known by its number.
    fn position(&self, target: Declaration<'g>, name: &str) -> Result<usize, String> {
        let name = target.file.without_sigil(name.trim());
        let numbered = name.parse::<usize>().ok().and_then(|it| it.checked_sub(1)).map(Slot::Old);
        let found = self
            .slots
            .iter()
            .position(|it| Some(*it) == numbered || (self.name(*it) == name && !name.is_empty()));
        found.ok_or_else(|| {
            let label = |slot: &Slot| match (*slot, self.name(*slot)) {
                (Slot::Old(index), "") => (index + 1).to_string(),
                (_, name) => name.to_owned(),
            };
            let names: Vec<_> = self.slots.iter().map(label).collect();
            format!("`{}` has no parameter `{name}`; it has ({})", target.qualified_name(), names.join(", "))
        })
    }

    /// Why no language would take this order.
    fn fault(&self) -> Option<String> {
        self.slots.windows(2).find_map(|pair| {
            let ([first, second], [before, after]) =
                ([0, 1].map(|it| self.name(pair[it])), [0, 1].map(|it| self.modifiers(pair[it])));
            let is_fine = match () {
                () if before.contains(Modifiers::KEYWORDS) => false,
                () if before.intersects(OPEN_ENDED) => {
                    after.intersects(Modifiers::KEYWORD_ONLY | Modifiers::KEYWORDS)
                }
                () => {
                    !before.contains(Modifiers::OPTIONAL)
                        || after.intersects(OPEN_ENDED | Modifiers::OPTIONAL)
                }
            };
            (!is_fine).then(|| {
                format!(
                    "`{second}` cannot follow `{first}`, which is optional or takes the remaining arguments"
                )
            })
        })
    }

    pub fn name(&self, slot: Slot) -> &str {
        match slot {
            Slot::Old(index) => self.old[index].name(),
            Slot::New(index) => &self.added[index].name,
        }
    }

    pub fn modifiers(&self, slot: Slot) -> Modifiers {
        match slot {
            Slot::Old(index) => self.old[index].modifiers,
            Slot::New(index) => self.added[index].modifiers,
        }
    }

    /// The slots for a member of the family, which may have more or fewer parameters than the target.
    pub fn slots_for(&self, parameters: usize) -> impl Iterator<Item = Slot> + use<'_> {
        self.slots.iter().copied().chain((self.old.len()..parameters).map(Slot::Old))
    }

    pub fn removes(&self, index: usize) -> bool {
        index < self.old.len() && !self.slots.contains(&Slot::Old(index))
    }
}

impl Added {
    /// Either side may hold `=`, so each is tried from the right, until the language reads one parameter.
    fn read(target: Declaration<'_>, written: &str) -> Result<Self, String> {
        let is_alone = |(at, _): &(usize, &str)| {
            !written[..*at].ends_with(['=', '!']) && !written[at + 1..].starts_with(['=', '>'])
        };
        let mut splits =
            written.rmatch_indices('=').filter(is_alone).map(|(at, _)| (&written[..at], &written[at + 1..]));
        let added = splits
            .find_map(|(declaration, argument)| Self::declared(target, declaration.trim(), argument.trim()));
        let language = target.file.language().name();
        let added = added.ok_or_else(|| {
            format!("`{written}` is not DECLARATION=ARGUMENT: one parameter as {language} writes it, `=`, and what calls pass")
        })?;
        if added.argument.is_empty() && added.modifiers.is_empty() {
            return Err(format!("calls need an argument for `{}`: write it after the `=`", added.name));
        }
        Ok(added)
    }

    fn declared(target: Declaration<'_>, declaration: &str, argument: &str) -> Option<Self> {
        let language = target.file.language();
        let (before, after) = language.conventions().specimen;
        let text = format!("{before}{declaration}{after}");
        let facts =
            language.lower(target.file.path(), &text, Depth::Whole).ok().filter(|it| it.broken.is_empty())?;
        let function = facts.declarations.iter().find(|it| it.kind.is_callable())?;
        let [parameter] = function.parameters[..] else { return None };
        let parameter: &DeclarationFact = &facts.declarations[parameter.index()];
        let annotation = parameter.annotation.map(|it| &text[facts.expressions[it.index()].span.range()]);
        (!parameter.name.is_empty()).then(|| Self {
            name: parameter.name.to_string(),
            declaration: declaration.to_owned(),
            annotation: annotation.map(|it| it.trim_start_matches([':', ' ']).to_owned()),
            argument: argument.to_owned(),
            modifiers: parameter.modifiers & (OPEN_ENDED | Modifiers::OPTIONAL),
        })
    }
}
