//! What Purlin knows of its surroundings: environment variables, the user's folders, and settings.
//!
//! The binary reads the first two once and hands them down, so that a test can give each run a world of
//! its own. This crate never writes to the disk, and never takes settings that it cannot read for none.

mod environment;
mod file;
mod home;
mod jsonc;
mod layers;
mod mcp;
mod models;
mod settings;
mod slips;

pub use environment::Environment;
pub use home::{Home, HomeError};
pub use jsonc::{ConfigError, read_jsonc};
pub use layers::{Config, MAX_SUBAGENT_DEPTH, PROJECT_CONFIG};
pub use mcp::{McpServer, read_mcp_servers};
pub use models::{Complexity, Dollars, Domain, ModelSettings, Profile, Rates, Vendor};
pub use settings::{
    BridgeSettings, Checkpoints, Hook, Hooks, LanguageServer, Level, Permissions, SearchProvider, Settings,
    WebSearch,
};
pub use slips::{did_you_mean, likely, no_such};
