//! The MCP registry's API, version 0.1, and how one of its entries becomes a definition.

use std::collections::BTreeMap;

use purlin_config::{Level, McpServer, Settings};
use purlin_tools::{ToolError, json_from};
use reqwest::Url;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const OFFICIAL: &str = "https://registry.modelcontextprotocol.io";
const FOUND: &str = "20";

pub(super) struct Registry(Url);

#[derive(Deserialize)]
struct Found {
    servers: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    server: Entry,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    pub name: String,
    pub description: String,
    pub version: String,
    packages: Option<Vec<Package>>,
    remotes: Option<Vec<Transport>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    registry_type: String,
    identifier: String,
    version: Option<String>,
    transport: Transport,
    runtime_arguments: Vec<Input>,
    package_arguments: Vec<Input>,
    environment_variables: Vec<Input>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Transport {
    r#type: String,
    url: String,
    headers: Vec<Input>,
    variables: BTreeMap<String, Input>,
}

/// An argument, a variable or a header.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input {
    r#type: String,
    name: String,
    value_hint: Option<String>,
    value: Option<String>,
    default: Option<String>,
    is_required: bool,
    variables: BTreeMap<String, Input>,
}

impl Registry {
    /// Its address is the user's setting, so only a ban on all fetching holds it back.
    pub fn of(settings: &Settings) -> Result<Self, ToolError> {
        if settings.permissions.fetch == Level::Deny {
            return Err(ToolError::Denied("`permissions.fetch` is \"deny\"".to_owned()));
        }
        let url =
            Url::parse(settings.mcp_registry.as_deref().unwrap_or(OFFICIAL)).ok().filter(|it| it.has_host());
        url.map(Self).ok_or_else(|| ToolError::failed("`mcp.registry` is not an http or https address"))
    }

    async fn get<Answer: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Answer, String> {
        let mut url = self.0.clone();
        url.path_segments_mut()
            .map_err(|()| "it has no path")?
            .pop_if_empty()
            .extend(["v0.1", "servers"])
            .extend(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        json_from(|client| client.get(url)).await
    }

    /// It matches a part of a name.
    pub async fn search(&self, text: &str) -> Result<Vec<Entry>, ToolError> {
        let found =
            self.get::<Found>(&[], &[("search", text), ("version", "latest"), ("limit", FOUND)]).await;
        let found = found.map_err(|reason| {
            ToolError::Failed(format!("cannot search the registry at {}: {reason}", self.0))
        })?;
        Ok(found.servers.into_iter().map(|record| record.server).collect())
    }

    pub async fn latest(&self, name: &str) -> Result<Entry, ToolError> {
        let record = self.get::<Record>(&[name, "versions", "latest"], &[]).await;
        record.map(|it| it.server).map_err(|reason| {
            ToolError::Failed(format!(
                "cannot get {name} from the registry: {reason}. Give its whole name, as a search shows it"
            ))
        })
    }
}

impl Entry {
    /// By the first of its packages whose runner `is_installed`, else by its remote address.
    pub fn definition(&self, is_installed: impl Fn(&str) -> bool) -> Result<McpServer, ToolError> {
        let mut local = self.packages.iter().flatten().filter_map(Package::definition);
        let wanted: Vec<_> = local.clone().filter_map(|it| it.command).collect();
        let remote =
            self.remotes.iter().flatten().find(|it| it.r#type == "streamable-http").map(|remote| McpServer {
                url: Some(substituted(&remote.url, &remote.variables)),
                headers: remote
                    .headers
                    .iter()
                    .filter_map(|it| Some((it.name.clone(), it.text(&it.name)?)))
                    .collect(),
                ..McpServer::default()
            });
        match local.find(|it| it.command.as_deref().is_some_and(&is_installed)).or(remote) {
            Some(definition) => Ok(McpServer { description: Some(self.description.clone()), ..definition }),
            None if wanted.is_empty() => Err(ToolError::Failed(format!(
                "{} has no npm, PyPI or OCI package for stdio, and no Streamable HTTP address",
                self.name
            ))),
            None => Err(ToolError::Failed(format!(
                "{} needs {}, which is not on PATH",
                self.name,
                wanted.join(" or ")
            ))),
        }
    }
}

impl Package {
    fn definition(&self) -> Option<McpServer> {
        if self.transport.r#type != "stdio" || self.identifier.starts_with('-') {
            return None;
        }
        let variables = self.environment_variables.iter();
        let env: BTreeMap<_, _> =
            variables.filter_map(|it| Some((it.name.clone(), it.text(&it.name)?.into()))).collect();
        let pinned =
            self.version.as_ref().map_or(self.identifier.clone(), |it| format!("{}@{it}", self.identifier));
        let (command, mut args, package) = match self.registry_type.as_str() {
            "npm" => ("npx", vec!["--yes".to_owned()], pinned),
            "pypi" => ("uvx", Vec::new(), pinned),
            "oci" => {
                let passed = env.keys().map(|name| format!("--env={name}"));
                (
                    "docker",
                    ["run", "--interactive", "--rm"].map(str::to_owned).into_iter().chain(passed).collect(),
                    self.identifier.clone(),
                )
            }
            _ => return None,
        };
        args.extend(self.runtime_arguments.iter().flat_map(Input::words));
        args.push(package);
        args.extend(self.package_arguments.iter().flat_map(Input::words));
        Some(McpServer { command: Some(command.to_owned()), args, env, ..McpServer::default() })
    }
}

impl Input {
    /// What the user must supply comes from the variable named after `name`, so no secret is ever written down.
    fn text(&self, name: &str) -> Option<String> {
        match self.value.as_ref().or(self.default.as_ref()) {
            Some(text) => Some(substituted(text, &self.variables)),
            None => self.is_required.then(|| placeholder(name)),
        }
    }

    fn words(&self) -> Vec<String> {
        match self.text(self.value_hint.as_ref().unwrap_or(&self.name)) {
            Some(text) if self.r#type == "named" => vec![self.name.clone(), text],
            text => Vec::from_iter(text),
        }
    }
}

fn substituted(text: &str, variables: &BTreeMap<String, Input>) -> String {
    variables.iter().fold(text.to_owned(), |text, (name, input)| {
        text.replace(&format!("{{{name}}}"), &input.text(name).unwrap_or_else(|| placeholder(name)))
    })
}

fn placeholder(name: &str) -> String {
    let name =
        name.trim_start_matches('-').to_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    format!("${{{name}}}")
}
