//! The catalog of one moment, and its index.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock, Weak};

use purlin_store::WordIndex;
use purlin_tools::{Definition, Registry};
use purlin_workspace::{Query, terms_of};

use super::Capabilities;
use crate::mcp::{Listing, Server, find_servers};
use crate::plugins::{Plugin, Started, find_plugins};
use crate::priming::cues;
use crate::skills::{Library, Skill};

pub(super) struct Edition {
    pub registry: Arc<Registry>,
    pub library: Library,
    pub servers: Vec<Server>,
    pub plugins: Vec<Plugin>,
    /// One for each of `servers`.
    listings: Vec<Option<Arc<Listing>>>,
    running: Vec<Weak<Started>>,
    /// Of servers and plugins.
    warnings: Vec<String>,
    /// In the order of [`Edition::entries`].
    index: OnceLock<WordIndex>,
}

#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Tool(&'a Definition),
    Skill(&'a Skill),
    Server(&'a Server, Option<&'a Listing>),
    Plugin(&'a Plugin),
}

impl Edition {
    /// `earlier` itself if nothing has changed, so that its index is kept.
    pub fn of(catalog: &Capabilities, earlier: Option<Arc<Self>>) -> Arc<Self> {
        let (workspace, running) = (&catalog.workspace, catalog.plugins.running());
        let folders = running.iter().flat_map(|it| it.skill_folders());
        let library = Library::scan(workspace, folders, earlier.as_ref().map(|it| &it.library));
        let offered =
            running.iter().flat_map(|it| it.servers()).chain(catalog.offered.lock().clone()).collect();
        let ((servers, mut warnings), (plugins, more)) =
            (find_servers(workspace, offered), find_plugins(workspace));
        warnings.extend(more);
        catalog.connections.keep_only(&servers);
        let is_the_same = |it: &Arc<Self>| {
            (&it.servers, &it.plugins, &it.warnings) == (&servers, &plugins, &warnings)
                && it.library.lists_the_same_as(&library)
                && it.is_current(catalog)
        };
        if let Some(earlier) = earlier.filter(is_the_same) {
            return earlier;
        }

        let listings: Vec<_> = servers.iter().map(|it| catalog.connections.listing(it)).collect();
        let listed = servers
            .iter()
            .zip(&listings)
            .flat_map(|(server, it)| it.iter().flat_map(|it| it.definitions(server)));
        let mut foreign: Vec<_> = running.iter().flat_map(|it| it.definitions()).chain(listed).collect();
        let mut names = HashSet::new();
        foreign.retain(|tool| names.insert(tool.name.clone()));
        let native = catalog.native();
        let registry = if foreign.is_empty() { native } else { Registry::clone(&native).and(foreign).into() };
        let running = running.iter().map(Arc::downgrade).collect();
        Self { registry, library, servers, plugins, listings, running, warnings, index: OnceLock::new() }
            .into()
    }

    /// Whether the same plugins run, and each server's lists are the ones that it has here.
    pub fn is_current(&self, catalog: &Capabilities) -> bool {
        let place = |listing: &Option<Arc<Listing>>| listing.as_ref().map(Arc::as_ptr);
        let mut listings = self.servers.iter().zip(&self.listings);
        catalog.plugins.running().iter().map(Arc::as_ptr).eq(self.running.iter().map(Weak::as_ptr))
            && listings.all(|(server, known)| place(&catalog.connections.listing(server)) == place(known))
    }

    pub fn warnings(&self) -> Vec<String> {
        [&self.warnings[..], &self.library.warnings].concat()
    }

    /// The server that a tool of this name would belong to.
    pub fn server_of(&self, tool: &str) -> Option<&Server> {
        self.servers.iter().filter(|it| tool.starts_with(&it.prefix())).max_by_key(|it| it.prefix().len())
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let (tools, skills) = (
            self.registry.definitions().iter().map(Entry::Tool),
            self.library.skills.iter().map(Entry::Skill),
        );
        let servers =
            self.servers.iter().zip(&self.listings).map(|(server, it)| Entry::Server(server, it.as_deref()));
        tools.chain(skills).chain(servers).chain(self.plugins.iter().map(Entry::Plugin))
    }

    pub fn best<'a>(&'a self, query: &Query, limit: u32) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let words = |entry| {
            let (name, text) = match entry {
                Entry::Tool(tool) => (&tool.name, format!("{} {}", tool.description, cues(tool).join(" "))),
                Entry::Skill(skill) => (&skill.name, skill.description.clone()),
                Entry::Server(server, listing) => (&server.name, server.words(listing)),
                Entry::Plugin(plugin) => (&plugin.name, format!("plugin {}", plugin.description)),
            };
            (terms_of(name), terms_of(&text))
        };
        let index = self.index.get_or_init(|| WordIndex::of(self.entries().map(words)));
        let entries: Vec<_> = self.entries().collect();
        index.best(&query.terms(), limit).into_iter().map(move |place| entries[place])
    }

    /// The name that activates a skill, which a tool may have too.
    pub fn handle(&self, skill: &Skill) -> String {
        if self.registry.find(&skill.name).is_some() {
            format!("skill:{}", skill.name)
        } else {
            skill.name.clone()
        }
    }
}
