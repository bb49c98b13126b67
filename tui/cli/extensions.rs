//! The commands about MCP servers and plugins. Asking for a change is consent to it, as with `--apply`.

use std::path::Path;

use purlin_app::report::knowledge::extensions;
use purlin_protocol::failure::{Failure, usage};
use serde_json::json;

use crate::arguments::{Extensions, Mcp, Plugins, TaskOptions};
use crate::client::Client;
use crate::ending::Exit;
use crate::knowledge::{call, catalog, draw, idle_catalog};

pub async fn ask(
    command: Extensions,
    options: &TaskOptions,
    client: &mut Client<'_>,
) -> Result<Exit, Failure> {
    let (tool, arguments) = match command {
        Extensions::Mcp { action } => match action.unwrap_or(Mcp::List) {
            Mcp::List => return list("servers", "MCP server", client).await,
            Mcp::Connect { server } => ("mcp_connect", json!({"server": server})),
            Mcp::Search { query } => ("mcp_registry_search", json!({"query": query})),
            Mcp::Install { name, alias } => ("mcp_install", json!({"name": name, "alias": alias})),
            Mcp::Remove { server } => ("mcp_remove", json!({"server": server})),
            Mcp::Serve { .. } => return Err(usage("`mcp serve` is a server, and no request to one")),
        },
        Extensions::Plugins { action } => match action.unwrap_or(Plugins::List) {
            Plugins::List => return list("plugins", "plugin", client).await,
            Plugins::Install { source, kind } => {
                ("plugin_install", json!({"source": from_here(source), "kind": kind}))
            }
            Plugins::Scaffold { name } => ("plugin_scaffold", json!({"name": name})),
            Plugins::Activate { name } => ("plugin_activate", json!({"name": name})),
            Plugins::Deactivate { name } => ("plugin_deactivate", json!({"name": name})),
            Plugins::Remove { name } => ("plugin_remove", json!({"name": name})),
        },
    };
    call(tool, arguments, true, options, client).await
}

async fn list(field: &str, noun: &str, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let mut report =
        if field == "servers" { catalog(&[], client).await? } else { idle_catalog(client).await? };
    let entries = if field == "servers" { report.servers } else { report.plugins };
    report.warnings.retain(|warning| {
        warning.starts_with(&format!("the {noun} ")) || warning.starts_with(&format!("no {noun} "))
    });
    let rows = extensions(&entries, &format!("There is no {noun}."));
    Ok(draw(&json!({field: entries, "warnings": report.warnings}), &rows, &report.warnings, client.console))
}

/// A path is from where the command was typed, which `--dir` may make another place than the project.
fn from_here(source: String) -> String {
    let place = Some(Path::new(&source))
        .filter(|_| source.contains(['/', '.']))
        .and_then(|it| it.canonicalize().ok());
    place.map_or(source, |place| place.display().to_string())
}
