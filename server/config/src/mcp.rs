//! MCP servers as they are defined: in our own settings, and in the files that other tools read.

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::jsonc::read_as_released;
use crate::{ConfigError, read_jsonc};

/// In one file. Each is looked at before every request to a model.
const MAX_SERVERS: usize = 500;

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
    mcp_servers: Option<BTreeMap<String, Written>>,
    servers: Option<BTreeMap<String, Written>>,
}

/// The error says what is wrong with its definition.
type Defined = Result<McpServer, String>;

/// One that is broken costs the others nothing.
struct Written(Defined);

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(McpServer::deserialize(deserializer).map_err(|fault| fault.to_string())))
    }
}

/// Each server of a file by its name. A missing file has none.
pub fn read_mcp_servers(path: &Path) -> Result<Vec<(String, Defined)>, ConfigError> {
    let refusal = |problem| Err(ConfigError { file: path.to_owned(), line: None, problem });
    // Any doubt about Purlin's own settings is said with the rest of them.
    let is_own = path.ends_with("config.json");
    let ServersFile { mcp_servers, servers } =
        if is_own { read_as_released(path)?.0 } else { read_jsonc(path)? };
    if mcp_servers.is_none() && servers.is_none() && !is_own {
        let mut keys = read_jsonc::<BTreeMap<String, IgnoredAny>>(path)?.into_keys();
        if let Some(key) =
            keys.find(|key| !["$schema", "inputs", "mcpServers", "servers"].contains(&key.as_str()))
        {
            return refusal(format!("it has `{key}`, and no `mcpServers` with the servers in it"));
        }
    }
    let written = [mcp_servers, servers].into_iter().flatten().flatten();
    let all: Vec<_> = written.map(|(name, Written(server))| (name, server)).collect();
    if all.len() > MAX_SERVERS {
        return refusal(format!("it has {} servers, and the limit is {MAX_SERVERS}", all.len()));
    }
    Ok(all)
}
