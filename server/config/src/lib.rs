//! What Purlin knows of its surroundings: environment variables, the user's folders, and settings.
//!
//! The binary reads the first two once and hands them down, so that a test can give each run a world of
//! its own. This crate never writes to the disk, and never takes settings that it cannot read for none.

mod environment;
mod file;
mod home;
mod layers;
mod mcp;
mod models;
mod settings;

pub use environment::Environment;
pub use file::{ConfigError, read_jsonc};
pub use home::{Home, HomeError};
pub use layers::{Config, PROJECT_CONFIG};
pub use mcp::{McpServer, read_mcp_servers};
pub use models::{Complexity, Dollars, Domain, ModelSettings, Profile, Rates, Vendor};
pub use settings::{
    BridgeSettings, Checkpoints, Hook, Hooks, LanguageServer, Level, Permissions, SearchProvider, Settings,
    WebSearch,
};

/// The one of `known` that `typed` is most likely a slip for.
pub fn likely<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&typed, name), name));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
