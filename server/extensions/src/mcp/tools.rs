//! The tools that manage MCP servers, and that reach their resources and prompts.

use std::collections::BTreeMap;
use std::fs;

use purlin_text::{one_line, write_atomically};
use purlin_tools::{Access, Context, Definition, Effect, Family, Keeping, Need, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::definitions::installed_folder;
use super::registry::Registry;
use super::{Approach, Server};
use crate::Capabilities;
use crate::foreign::fitted;

pub(crate) const READ_RESOURCE: &str = ReadResource::NAME;
pub(crate) const GET_PROMPT: &str = GetPrompt::NAME;

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<Connect>(),
        Definition::of::<Disconnect>(),
        Definition::of::<ReadResource>(),
        Definition::of::<GetPrompt>(),
        Definition::of::<SearchRegistry>(),
        Definition::of::<Install>(),
        Definition::of::<Remove>(),
    ]
}

fn approach(name: &str, context: &Context) -> Result<(Server, Option<Need>, Approach), ToolError> {
    let catalog = context.catalog::<Capabilities>()?;
    let server = catalog.server(name)?;
    let (need, approach) = catalog.connections.approach(&server, context);
    Ok((server, need, approach))
}

fn installing(file: std::path::PathBuf, server: Server) -> Result<Effect, ToolError> {
    let text = serde_json::json!({"mcpServers": {&server.name: server.definition}});
    let (text, name) = (format!("{text:#}\n"), server.name.clone());
    let (title, shown) = (format!("Install the MCP server {name}"), format!("mcp/{name}.json"));
    let written = text.clone();
    let keeping = Keeping::new(move |_, _| {
        file.parent().map(fs::create_dir_all).transpose().map_err(ToolError::failed)?;
        write_atomically(&file, written.as_bytes(), None).map_err(ToolError::failed)?;
        Ok(format!("Installed {name}, in {}. It runs: {}", file.display(), server.runs()))
    });
    let guard = "it will start in any project without a question".to_owned();
    Ok(Effect::Keep(keeping.if_allowed(title, &shown, "", &text).guarded(guard)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Connect {
    /// The server's name.
    server: String,
}

impl Tool for Connect {
    const NAME: &'static str = "mcp_connect";
    const DESCRIPTION: &'static str =
        "Start an MCP server, and list its tools, resources and prompts as they are now.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.server.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (server, need, approach) = approach(&self.server, context)?;
        Ok(Effect::act(need, async move { Ok(approach.connect(true).await?.1.describe(&server)) }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Disconnect {
    /// The server's name.
    server: String,
}

impl Tool for Disconnect {
    const NAME: &'static str = "mcp_disconnect";
    const DESCRIPTION: &'static str = "Stop an MCP server. It starts again when one of its tools is called.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.server.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let catalog = context.catalog::<Capabilities>()?;
        let server = catalog.server(&self.server)?;
        Ok(Effect::act([], async move {
            let was_running = catalog.connections.disconnect(&server).await;
            Ok(format!("{} {}.", server.name, if was_running { "is stopped" } else { "was not running" }))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadResource {
    /// The server's name.
    server: String,
    /// The resource's address.
    uri: String,
}

impl Tool for ReadResource {
    const NAME: &'static str = "mcp_read_resource";
    const DESCRIPTION: &'static str = "Read a resource of an MCP server.";
    const FAMILY: Family = Family::Foreign;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        format!("{} {}", self.server, self.uri)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (server, need, approach) = approach(&self.server, context)?;
        Ok(Effect::act(
            need.into_iter().chain([Need::ForeignAs(server.tool_name("read_resource"), self.uri.clone())]),
            async move {
                let outcome = approach.connect(false).await?.0.read(&self.uri, approach.time_limit).await;
                Ok(outcome.map_err(|fault| approach.failed(&fault))?.into_reply(&self.server))
            },
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetPrompt {
    /// The server's name.
    server: String,
    /// The prompt's.
    name: String,
    /// By their names.
    arguments: Option<BTreeMap<String, String>>,
}

impl Tool for GetPrompt {
    const NAME: &'static str = "mcp_get_prompt";
    const DESCRIPTION: &'static str = "Get the text of an MCP server's prompt.";
    const FAMILY: Family = Family::Foreign;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        format!("{} {}", self.server, self.name)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (server, need, approach) = approach(&self.server, context)?;
        let given = self.arguments.iter().flatten();
        let consent = Need::ForeignAs(
            server.tool_name("get_prompt"),
            given.fold(self.subject(), |text, (name, value)| format!("{text} {name}={value:?}")),
        );
        Ok(Effect::act(need.into_iter().chain([consent]), async move {
            let arguments =
                self.arguments.into_iter().flatten().map(|(name, value)| (name, value.into())).collect();
            let outcome =
                approach.connect(false).await?.0.prompt(&self.name, arguments, approach.time_limit).await;
            Ok(outcome.map_err(|fault| approach.failed(&fault))?.into_reply(&self.server))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchRegistry {
    /// A part of a server's name, such as `postgres`.
    query: String,
}

impl Tool for SearchRegistry {
    const NAME: &'static str = "mcp_registry_search";
    const DESCRIPTION: &'static str = "Search the public MCP registry for servers that could be installed.";
    const FAMILY: Family = Family::Web;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.query.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let registry = Registry::of(context.settings())?;
        Ok(Effect::act([], async move {
            let found = registry.search(self.query.trim()).await?;
            let lines: Vec<_> = found
                .iter()
                .map(|it| one_line(&format!("{} {}: {}", it.name, it.version, it.description), 400))
                .collect();
            Ok(if lines.is_empty() { "No server has that in its name.".to_owned() } else { lines.join("\n") })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Install {
    /// Its whole name in the registry.
    name: String,
    /// Its name here. The default is the last part of `name`.
    alias: Option<String>,
}

impl Tool for Install {
    const NAME: &'static str = "mcp_install";
    const DESCRIPTION: &'static str =
        "Add a server from the MCP registry to the user's own. It is not started.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (registry, environment) = (Registry::of(context.settings())?, context.environment().clone());
        let name =
            fitted(self.alias.as_deref().or(self.name.rsplit('/').next()).unwrap_or_default().trim(), 64);
        let file = installed_folder(context.workspace()).join(format!("{name}.json"));
        if name.is_empty() || file.exists() || context.catalog::<Capabilities>()?.server(&name).is_ok() {
            return Err(ToolError::Failed(format!(
                "the name `{name}` is not free; remove that server, or give another `alias`"
            )));
        }
        Ok(Effect::act([], async move {
            let definition = registry
                .latest(self.name.trim())
                .await?
                .definition(|it| environment.program(it).is_some())?;
            installing(file, Server { name, source: String::new(), is_projects: false, definition })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Remove {
    /// The server's name.
    server: String,
}

impl Tool for Remove {
    const NAME: &'static str = "mcp_remove";
    const DESCRIPTION: &'static str = "Remove an MCP server that was installed from the registry.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.server.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let catalog = context.catalog::<Capabilities>()?;
        let Server { name, source, .. } = catalog.server(&self.server)?;
        let file = installed_folder(context.workspace()).join(format!("{name}.json"));
        if file.to_str() != Some(&source) {
            return Err(ToolError::Failed(format!("{name} is defined by {source}; remove it there")));
        }
        let (title, text) =
            (format!("Remove the MCP server {name}"), fs::read_to_string(&file).map_err(ToolError::failed)?);
        let (shown, text) = (format!("mcp/{name}.json"), context.without_secrets(&text));
        let keeping = Keeping::new(move |_, _| {
            fs::remove_file(file).map_err(ToolError::failed)?;
            catalog.look_again();
            Ok(format!("Removed {name}."))
        });
        Ok(Effect::Keep(
            keeping.if_allowed(title, &shown, &text, "").guarded("every project has it".to_owned()),
        ))
    }
}
