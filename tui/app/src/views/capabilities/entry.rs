//! One thing in the catalog: its tab, its line and its details.

use purlin_protocol::capabilities::{CapabilitiesReport, ExtensionEntry, SkillEntry, ToolEntry, Uses};
use purlin_protocol::delegation::BridgeEntry;

use super::manage;
use crate::report::{delegation, knowledge};
use crate::text::{Row, row, rows};
use crate::tokens::{FAINT, PLAIN};

const NAME_COLUMNS: usize = 20;

#[derive(Clone)]
pub(super) enum Entry {
    Tool(ToolEntry),
    Skill(SkillEntry),
    Server(ExtensionEntry),
    Plugin(ExtensionEntry),
    Bridge(BridgeEntry),
}

impl Entry {
    pub(super) fn all(
        CapabilitiesReport { tools, skills, servers, plugins, bridges, .. }: CapabilitiesReport,
    ) -> Vec<Self> {
        let mut all: Vec<_> = tools.into_iter().map(Self::Tool).collect();
        all.extend(skills.into_iter().map(Self::Skill));
        all.extend(servers.into_iter().map(Self::Server));
        all.extend(plugins.into_iter().map(Self::Plugin));
        all.extend(bridges.into_iter().map(Self::Bridge));
        all
    }

    /// Its name, its description, and how much it has been used.
    pub(super) fn facts(&self) -> (&str, &str, Uses) {
        match self {
            Self::Tool(it) => (&it.name, &it.description, it.usage),
            Self::Skill(it) => (&it.name, &it.description, it.usage),
            Self::Server(it) | Self::Plugin(it) => (&it.name, &it.description, Uses::default()),
            Self::Bridge(it) => (&it.name, &it.description, Uses::default()),
        }
    }

    pub(super) fn tab(&self) -> usize {
        match self {
            Self::Tool(_) => 0,
            Self::Skill(_) => 1,
            Self::Server(_) => manage::SERVERS,
            Self::Plugin(_) => manage::PLUGINS,
            Self::Bridge(_) => manage::BRIDGES,
        }
    }

    pub(super) fn line(&self, columns: usize) -> Row {
        let (name, description, _) = self.facts();
        let line =
            row(PLAIN, format!("{name:NAME_COLUMNS$}")).aside(description.lines().next().unwrap_or_default());
        match self {
            Self::Tool(it) => line.against(knowledge::labels(it), columns),
            Self::Skill(it) => line.against(row(FAINT, it.origin.to_string()), columns),
            Self::Server(it) | Self::Plugin(it) => line.before(knowledge::standing(it), columns),
            Self::Bridge(it) => line.before(delegation::bridge_state(it), columns),
        }
    }

    /// A skill's stand in until its text has come.
    pub(super) fn details(&self) -> Vec<Row> {
        match self {
            Self::Tool(it) => knowledge::tool(it),
            Self::Skill(it) => rows(PLAIN, &it.description),
            Self::Server(it) | Self::Plugin(it) => knowledge::extension(it),
            Self::Bridge(it) => delegation::bridge(it),
        }
    }
}
