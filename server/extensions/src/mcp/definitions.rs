//! Finding the servers that are defined. Nothing is started.

use std::path::{Path, PathBuf};

use purlin_config::{McpServer, PROJECT_CONFIG, read_mcp_servers};
use purlin_store::History;
use purlin_text::one_line;
use purlin_workspace::Workspace;

use super::Listing;
use crate::foreign::{fitted, with_prefix};
use crate::trust::{Claim, digest};

const PROJECT_FILES: [&str; 4] = [PROJECT_CONFIG, ".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json"];
/// Under the user's home.
const USER_FILES: [&str; 4] = [
    ".cursor/mcp.json",
    ".config/Code/User/mcp.json",
    "Library/Application Support/Code/User/mcp.json",
    "AppData/Roaming/Code/User/mcp.json",
];
/// It leaves a tool's own name about half of the whole.
const MAX_NAME_BYTES: usize = 28;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Server {
    pub name: String,
    pub source: String,
    pub is_projects: bool,
    pub definition: McpServer,
}

/// Where those from the registry go, a file for each.
pub(super) fn installed_folder(workspace: &Workspace) -> PathBuf {
    workspace.home().config_folder().join("mcp")
}

/// Sorted by name, and then the warnings. The first definition of a name hides the others: the user's own come
/// first, so that a project cannot take over the name of a server that their rules allow.
pub(crate) fn find_servers(workspace: &Workspace, offered: Vec<Server>) -> (Vec<Server>, Vec<String>) {
    let (root, environment) = (workspace.root().path(), workspace.environment());
    let installed = std::fs::read_dir(installed_folder(workspace)).into_iter().flatten().flatten();
    let mut users: Vec<_> =
        installed.map(|it| it.path()).filter(|it| it.extension().is_some_and(|it| it == "json")).collect();
    users.sort();
    users.insert(0, workspace.home().config_folder().join("config.json"));
    let home = environment.user_home().map(Path::new);
    users.extend(home.into_iter().flat_map(|home| USER_FILES.map(|it| home.join(it))));
    let files = users.iter().map(|it| (it.clone(), it.display().to_string(), false));
    let files = files.chain(PROJECT_FILES.map(|it| (root.join(it), it.to_owned(), true)));

    let (mut servers, mut warnings) = (Vec::new(), Vec::new());
    for (file, source, is_projects) in files {
        let defined = read_mcp_servers(&file)
            .inspect_err(|error| warnings.push(format!("no MCP server was read from {error}")));
        for (name, definition) in defined.unwrap_or_default() {
            match definition.and_then(checked) {
                Ok(definition) => {
                    servers.push(Server { name, source: source.clone(), is_projects, definition })
                }
                Err(fault) => {
                    warnings.push(format!("the MCP server {name} of {source} was left out: {fault}"))
                }
            }
        }
    }
    servers.extend(offered);
    servers.sort_by_cached_key(Server::prefix);
    servers.dedup_by_key(|it| it.prefix());
    servers.retain(|it| !it.definition.disabled);
    (servers, warnings)
}

fn checked(definition: McpServer) -> Result<McpServer, String> {
    let transport = definition.transport.as_deref().map(str::to_lowercase);
    let fault = match (&definition.command, &definition.url, transport.as_deref()) {
        _ if definition.disabled => return Ok(definition),
        (_, _, Some("sse")) => "the SSE transport is not spoken; use the server's Streamable HTTP address",
        _ if definition.env_file.is_some() => "`envFile` is not read; name its variables in `env`",
        (Some(_), Some(_), _) => "it has both `command` and `url`",
        (Some(text), ..) | (_, Some(text), _) if text.trim().is_empty() => "its `command` or `url` is empty",
        (None, None, _) => "it has neither `command` nor `url`",
        _ => return Ok(definition),
    };
    Err(fault.to_owned())
}

impl Server {
    pub fn prefix(&self) -> String {
        format!("mcp__{}__", fitted(&self.name, MAX_NAME_BYTES))
    }

    pub fn tool_name(&self, tool: &str) -> String {
        with_prefix(&self.prefix(), tool)
    }

    pub fn claim(&self) -> Claim {
        let definition = serde_json::json!([self.name, self.definition]);
        Claim { subject: format!("MCP server {}", self.name), digest: digest(definition.to_string()) }
    }

    pub fn is_trusted(&self, history: &History) -> bool {
        !self.is_projects || self.claim().is_trusted(history)
    }

    /// All that the user needs to judge it by. A variable can make any program run another.
    pub fn runs(&self) -> String {
        let McpServer { command, args, env, cwd, url, headers, .. } = &self.definition;
        let quoted = |word: &str| shlex::try_quote(word).map_or(format!("{word:?}"), Into::into);
        let mut parts = Vec::from_iter(cwd.iter().map(|folder| format!("cd {} &&", quoted(folder))));
        parts.extend(env.iter().map(|(name, value)| format!("{name}={value}")));
        parts.extend(command.iter().chain(args).map(|word| quoted(word)).chain(url.clone()));
        parts.extend(headers.iter().map(|(name, value)| format!("[{name}: {value}]")));
        parts.join(" ")
    }

    pub fn description(&self, listing: Option<&Listing>) -> String {
        let own = self.definition.description.as_ref().or(listing.and_then(|it| it.instructions.as_ref()));
        own.and_then(|text| text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#')))
            .map(|it| one_line(it, 300))
            .unwrap_or_default()
    }

    /// What it is found by besides its name. Its package's name often says the most.
    pub fn words(&self, listing: Option<&Listing>) -> String {
        let McpServer { command, args, url, .. } = &self.definition;
        let named = command.iter().chain(args).chain(url).map(String::as_str);
        format!("mcp server {} {}", self.description(listing), named.collect::<Vec<_>>().join(" "))
    }
}
