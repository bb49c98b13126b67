//! The extension methods and properties that a name after a dot can see.

use purlin_graph::facts::Modifiers;
use purlin_graph::*;

use super::index::{EXTENSION, EXTENSION_BLOCK, FEATURE};
use super::members::{Found, Member, Sought};
use super::names::layers;
use super::namespaces::namespace_of;
use super::rules::Query;
use super::vocabulary::*;

impl<'g> Query<'_, 'g> {
    /// The extensions of this name in sight, nearest first, in groups that are tried together.
    pub fn extensions(self, sought: Sought<'g>) -> Vec<Vec<Member<'g>>> {
        let (rules, site) = (self.rules, sought.site);
        let Some(receiver) =
            site.base().map(|it| self.binder.type_of(it)).filter(|_| site.file.is_in_project())
        else {
            return Vec::new();
        };
        let files = rules
            .index()
            .files(EXTENSION, sought.name)
            .iter()
            .chain(rules.index().files(FEATURE, EXTENSION_BLOCK));
        let declared =
            files.flat_map(|file| file.declarations_named(sought.name)).filter(|it| it.receiver.is_some());
        let mut ours: Vec<_> =
            declared.filter(|it| it.owner().is_some_and(|class| rules.can_see(site.file, class))).collect();
        rules.keep_possible(site, &mut ours, |it| *it);
        let in_namespace = |namespace: &str| -> Vec<Declaration<'g>> {
            let libraries = &rules.project.libraries;
            let stubbed = (!libraries.has_framework())
                .then(|| super::stubs::namespace(rules.sources, namespace))
                .flatten();
            let classes = libraries
                .extenders(namespace, sought.name)
                .iter()
                .flat_map(|it| rules.outside_types(namespace, it));
            let outside = classes
                .flat_map(|it| it.members_named(sought.name))
                .chain(stubbed.into_iter().flat_map(|it| it.declarations_named(sought.name)));
            ours.iter()
                .copied()
                .filter(|it| it.owner().and_then(namespace_of) == Some(namespace))
                .chain(outside)
                .collect()
        };
        let mut groups = Vec::new();
        for (namespace, usings) in layers(site) {
            groups.push(in_namespace(namespace));
            if let Some(imports) = usings.map(|it| self.imports(it)) {
                let of_classes =
                    imports.classes.iter().flat_map(|it| self.declared(it.declaration, sought.name));
                groups.push(
                    imports.namespaces.iter().flat_map(|it| in_namespace(it)).chain(of_classes).collect(),
                );
            }
        }
        let is_on_type = matches!(receiver, Type::Meta(_));
        let is_usable = |it: &Declaration<'g>| {
            it.receiver.is_some()
                && takes_receiver(*it) != is_on_type
                && self.suits(*it, sought)
                && self.is_accessible(*it, site)
        };
        let members = |group: Vec<Declaration<'g>>| {
            let mut members: Vec<Member<'g>> = Vec::new();
            for member in
                group.into_iter().filter(is_usable).map(|it| Member { instance: it.into(), holder: it })
            {
                members.extend((!members.contains(&member)).then_some(member));
            }
            members
        };
        groups.into_iter().map(members).filter(|it| !it.is_empty()).collect()
    }

    pub fn extension_property(self, sought: Sought<'g>) -> Option<Found<'g>> {
        if !sought.site.file.is_in_project() || self.rules.index().files(FEATURE, EXTENSION_BLOCK).is_empty()
        {
            return None;
        }
        let choice = self.choose_extension(Sought { namespaces: VALUES, ..sought }, &[], 0, &[]);
        (!choice.is_empty()).then(|| Found::of(choice.into_iter().map(|it| it.member.instance)))
    }
}

/// Whether a call through its class passes the receiver first. A static member of an extension block takes none.
pub fn takes_receiver(method: Declaration<'_>) -> bool {
    method.receiver().is_some_and(|it| it.owner() == Some(method) || !method.has(Modifiers::STATIC))
}
