//! The MCP front: Purlin's tools for another agent, which passes the same gate as our own model.
//!
//! That agent has no user of ours to show the sites to, so here a result carries them.

use std::convert::Infallible;
use std::io;
use std::path::Path;
use std::sync::Arc;

use futures::TryStreamExt;
use parking_lot::Mutex;
use purlin_agent::{CancellationToken, Requester, matches_name};
use purlin_config::Environment;
use purlin_protocol::capabilities::{ToolEntry, ToolParams, ToolReport};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::Event;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::watch;

use crate::WIND_DOWN_LIMIT;
use crate::fault::{internal_fault, off_the_io_task};
use crate::framing::MAX_BODY_BYTES;
use crate::intake;
use crate::outline::Outline;
use crate::project::Project;
use crate::unattended::Unattended;

const INSTRUCTIONS: &str = "Purlin has a type-resolved graph of this project's code. Ask it for a symbol's callers and \
    impact, or for a rename's exact sites, in place of searching for the name. A symbol is `name`, `Type.member` or \
    `path:line:column`.";
/// They steer a task of Purlin's own, and there is none here.
const ONLY_IN_A_TASK: [&str; 3] = ["capability_search", "capability_activate", "update_steps"];
const MAX_LISTED: usize = 500;
const MAX_STRUCTURED_BYTES: usize = 256 << 10;
const PIPE_BYTES: usize = 64 << 10;

/// Which tools are offered, and on what terms.
#[derive(Clone, Debug, Default)]
pub struct Offering {
    /// Patterns of names. Without any, those that only read.
    pub tools: Vec<String>,
    pub is_read_only: bool,
    pub yes: bool,
    pub overdrive: bool,
}

#[derive(Clone)]
struct Front {
    project: Arc<Project>,
    offering: Arc<Offering>,
    hung_up: CancellationToken,
    /// Each call holds a receiver.
    work: watch::Sender<()>,
}

/// Serves one client until it hangs up, and then stops whatever its calls have started.
pub async fn serve(
    reader: impl AsyncRead + Unpin + Send + 'static,
    writer: impl AsyncWrite + Unpin + Send + 'static,
    folder: &Path,
    environment: Environment,
    offering: Offering,
) -> Result<(), Failure> {
    let project = Arc::new(Project::open(folder, environment)?);
    let front =
        Front { project, offering: offering.into(), hung_up: Default::default(), work: Default::default() };
    let (checked, mut feed) = tokio::io::duplex(PIPE_BYTES);
    let feeding = async {
        let mut lines = intake::lines(reader);
        while let Some(line) = lines.try_next().await? {
            feed.write_all((line + "\n").as_bytes()).await?;
        }
        feed.shutdown().await?;
        std::future::pending::<io::Result<Infallible>>().await
    };
    let serving = async {
        front.refuse_idle_patterns().await?;
        front.project.workspace.watch();
        let transport =
            AsyncRwTransport::new_server(checked, writer).with_max_line_length(MAX_BODY_BYTES as usize);
        match front.clone().serve(transport).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|_| internal_fault()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(refused(format!("the client did not speak MCP: {error}"))),
        }
    };
    let ended = tokio::select! {
        ended = serving => ended,
        Err(error) = feeding => Err(refused(format!("the connection to the client broke: {error}"))),
    };
    front.hung_up.cancel();
    let _ = tokio::time::timeout(WIND_DOWN_LIMIT, front.work.closed()).await;
    front.project.stop().await;
    ended
}

impl Front {
    /// As they are now, since a plugin or a server may have come or gone.
    async fn offered(&self) -> Result<Vec<ToolEntry>, Failure> {
        self.project.agent().start_plugins().await?;
        let (project, Offering { tools: patterns, is_read_only, .. }) =
            (self.project.clone(), &*self.offering);
        let mut tools = off_the_io_task(move || project.agent().capabilities(None)).await?.tools;
        tools.retain(|tool| {
            let is_named =
                patterns.is_empty() || patterns.iter().any(|pattern| matches_name(pattern, &tool.name));
            let may_write = !is_read_only && !patterns.is_empty();
            is_named && (tool.read_only || may_write) && !ONLY_IN_A_TASK.contains(&&*tool.name)
        });
        Ok(tools)
    }

    async fn refuse_idle_patterns(&self) -> Result<(), Failure> {
        let offered = self.offered().await?;
        match self
            .offering
            .tools
            .iter()
            .find(|pattern| !offered.iter().any(|tool| matches_name(pattern, &tool.name)))
        {
            Some(idle) => {
                let kind = if self.offering.is_read_only { "read-only tool" } else { "tool" };
                Err(usage(format!(
                    "`{idle}` matches no {kind} that can be offered; `purlin tools` lists them"
                )))
            }
            None => Ok(()),
        }
    }

    async fn call(&self, name: String, arguments: Value, cancel: CancellationToken) -> CallToolResult {
        let Offering { yes, overdrive, is_read_only: plan, .. } = *self.offering;
        let notices = Mutex::new(Vec::new());
        let hear = |event| {
            if let Event::Notice { message, .. } = event {
                notices.lock().push(format!("Note: {message}"));
            }
        };
        let (params, host) = (
            ToolParams { name, arguments, yes, overdrive, plan },
            Unattended { project: &self.project, hear },
        );
        let mut result = match self.project.agent().call_tool(params, Requester::Agent, &host, &cancel).await
        {
            Ok(report) => self.result_of(report),
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(failure.message)]),
        };
        result.content.extend(notices.lock().drain(..).map(ContentBlock::text));
        result
    }

    fn result_of(&self, mut report: ToolReport) -> CallToolResult {
        let (agent, pictures) = (self.project.agent(), std::mem::take(&mut report.pictures));
        let mut lines: Vec<_> = report.results.iter().flat_map(Outline::places).collect();
        if lines.len() > MAX_LISTED {
            let more = lines.split_off(MAX_LISTED).len();
            lines.push(format!("[and {more} more; `purlin --json` gives them all]"));
        }
        let list = agent.without_secrets(lines.join("\n").into());
        let texts =
            [&report.result, list.as_str().unwrap_or_default()].into_iter().filter(|it| !it.is_empty());
        let pictures = pictures.into_iter().map(|it| ContentBlock::image(it.base64, it.media_type));
        let content = texts.map(ContentBlock::text).chain(pictures).collect();
        let mut result = if report.failure.is_some() {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        let structured = (!report.results.is_empty()).then(|| json!(report));
        result.structured_content = structured
            .filter(|it| it.to_string().len() <= MAX_STRUCTURED_BYTES)
            .map(|it| agent.without_secrets(it));
        result
    }
}

impl ServerHandler for Front {
    fn get_info(&self) -> ServerConfig {
        let mut about = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        about.server_info = Implementation::new("purlin", env!("CARGO_PKG_VERSION"));
        about.instructions = Some(INSTRUCTIONS.to_owned());
        about
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: ToolEntry| {
            let schema = tool.parameters.as_object().cloned().unwrap_or_default();
            Tool::new(tool.name, tool.description, schema)
                .with_annotations(ToolAnnotations::new().read_only(tool.read_only))
        };
        Ok(ListToolsResult::with_all_items(
            self.offered().await.map_err(to_error)?.into_iter().map(describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, arguments) = (request.name.into_owned(), request.arguments.unwrap_or_default().into());
        if !self.offered().await.map_err(to_error)?.iter().any(|tool| tool.name == name) {
            let message = format!("{name} is not offered; `purlin mcp serve --tools` chooses which are");
            return Err(ErrorData::invalid_params(message, None));
        }
        // A call that is cancelled still goes on until what it has changed is recorded.
        let (front, unfinished, cancel) = (self.clone(), self.work.subscribe(), self.hung_up.child_token());
        let _stop_when_dropped = cancel.clone().drop_guard();
        let calling = tokio::spawn(async move { (front.call(name, arguments, cancel).await, unfinished).0 });
        let result =
            context.ct.run_until_cancelled(calling).await.ok_or_else(|| to_error(refused("cancelled")))?;
        result.map(Into::into).map_err(|_| to_error(internal_fault()))
    }
}

fn to_error(failure: Failure) -> ErrorData {
    ErrorData::internal_error(failure.message, None)
}
