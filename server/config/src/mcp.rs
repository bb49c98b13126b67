//! MCP servers as they are defined: in our own settings, and in the files that other tools read.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ConfigError;
use crate::file::read_jsonc;

/// Keys that mean something only to another tool are passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object with `command` or `url`")]
pub struct McpServer {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// VS Code allows a number, and `null` to unset one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
}

/// VS Code says `servers`, and the others `mcpServers`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `mcpServers`")]
struct ServersFile {
    mcp_servers: Option<BTreeMap<String, Value>>,
    servers: Option<BTreeMap<String, Value>>,
}

/// The error says what is wrong with its definition.
type Defined = Result<McpServer, String>;

/// Each server of a file by its name. A missing file has none.
pub fn read_mcp_servers(path: &Path) -> Result<Vec<(String, Defined)>, ConfigError> {
    let ServersFile { mcp_servers, servers } = read_jsonc(path)?;
    let written = [mcp_servers, servers].into_iter().flatten().flatten();
    Ok(written
        .map(|(name, value)| (name, serde_json::from_value(value).map_err(|it| it.to_string())))
        .collect())
}
