//! The catalog as a model meets it: a few lines to choose from, and then what each name brings.

use purlin_config::no_such;
use purlin_text::one_line;
use purlin_tools::{Activation, Catalog, Context, Loading, ToolError};
use purlin_workspace::Query;

use super::edition::{Edition, Entry};
use super::{Capabilities, DESCRIPTION_BYTES};
use crate::mcp::Server;
use crate::mcp::tools::{GET_PROMPT, READ_RESOURCE};
use crate::plugins;
use crate::priming::{KERNEL, with_companions};

const DESCRIBED: u32 = 8;

impl Catalog for Capabilities {
    fn describe(&self, query: &str) -> Vec<String> {
        let edition = self.as_last_seen();
        let line = |entry| {
            let (name, kind, description) = match entry {
                Entry::Tool(tool) => {
                    let effect = if tool.is_read_only() { "reads" } else { "writes" };
                    let kernel = if KERNEL.contains(&&*tool.name) { ", always active" } else { "" };
                    (
                        tool.name.clone(),
                        format!("tool, {effect}, {} risk{kernel}", tool.risk()),
                        tool.description.clone(),
                    )
                }
                Entry::Skill(skill) => (edition.handle(skill), "skill".to_owned(), skill.description.clone()),
                Entry::Server(server, listing) => {
                    let kind = "MCP server; activate it to see its tools".to_owned();
                    (format!("mcp:{}", server.name), kind, server.description(listing))
                }
                Entry::Plugin(plugin) => {
                    let kind = "plugin; activate it to see its tools".to_owned();
                    (format!("plugin:{}", plugin.name), kind, plugin.description.clone())
                }
            };
            format!("{name} ({kind}): {}", one_line(&description, DESCRIPTION_BYTES))
        };
        edition.best(&Query::new(query), DESCRIBED).map(line).collect()
    }

    fn activate(&self, name: &str, context: &Context) -> Result<Loading, ToolError> {
        self.native().refuse_if_uninstalled(name)?;
        let tool =
            || Vec::from_iter(with_companions(name).map(|name| Activation::Tool(name.to_owned()))).into();
        let edition = if self.native().knows(name) { return Ok(tool()) } else { self.latest() };
        match name.split_once(':') {
            Some(("mcp", server)) => Ok(self.open_server(&self.server(server)?, None, context)),
            Some(("plugin", plugin)) => plugins::tools::loading(self.plugin(plugin)?, false, context),
            _ if let Some(server) = edition.server_of(name) => {
                Ok(self.open_server(server, Some(name.to_owned()), context))
            }
            _ if edition.registry.find(name).is_some() => Ok(tool()),
            _ => match self.read_skill(&edition, name) {
                Err(_) if let Ok(server) = self.server(name) => Ok(self.open_server(&server, None, context)),
                Err(_) if let Ok(plugin) = self.plugin(name) => {
                    plugins::tools::loading(plugin, false, context)
                }
                skill => Ok(vec![skill?].into()),
            },
        }
    }
}

impl Capabilities {
    /// For one of its tools, or else to say what it has.
    fn open_server(&self, server: &Server, tool: Option<String>, context: &Context) -> Loading {
        let ((need, approach), server) = (self.connections.approach(server, context), server.clone());
        let work = async move {
            let (_, listing) = approach.connect(tool.is_none()).await?;
            if let Some(tool) = tool {
                approach.find(&listing, &tool)?;
                return Ok(vec![Activation::Tool(tool)]);
            }
            let advice = "Activate the tools that you need, by these names.";
            let mut found = vec![Activation::Reference(format!("{}\n{advice}", listing.describe(&server)))];
            found.extend((!listing.resources.is_empty()).then(|| Activation::Tool(READ_RESOURCE.to_owned())));
            found.extend((!listing.prompts.is_empty()).then(|| Activation::Tool(GET_PROMPT.to_owned())));
            Ok(found)
        };
        Loading { needs: Vec::from_iter(need), work: Box::pin(work) }
    }

    fn read_skill(&self, edition: &Edition, name: &str) -> Result<Activation, ToolError> {
        let wanted = name.strip_prefix("skill:").unwrap_or(name);
        let (skill, file) =
            wanted.split_once('/').map_or((wanted, None), |(skill, file)| (skill, Some(file)));
        let skill = edition.library.look_up(skill)?.ok_or_else(|| {
            let tools = edition.registry.definitions().iter().map(|tool| &*tool.name);
            let known = tools.chain(edition.library.names());
            ToolError::Failed(no_such("tool or skill", name, known, "capability_search finds them"))
        })?;
        Ok(match file {
            Some(file) => Activation::Reference(skill.reference(&self.workspace, file)?),
            None => skill.activate(&self.workspace, &*skill.read(&self.workspace)?),
        })
    }
}
