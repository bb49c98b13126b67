//! The commands about plans, worktrees, bridges and automations.
//!
//! What starts helpers is a task of one call, under the task options. For the rest, asking is consent.

use purlin_app::report::delegation as pages;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::methods;
use purlin_protocol::run::{RunParams, ToolCall};
use purlin_protocol::runtime::{RuntimeParams, RuntimeReport};
use serde_json::{Value, json};

use crate::arguments::{Automations, Bridges, Delegation, Draft, Plan, TaskOptions, Worktree, Worktrees};
use crate::client::Client;
use crate::ending::Exit;
use crate::knowledge::{call, draw, idle_catalog};
use crate::task;

pub async fn ask(
    command: Delegation,
    options: TaskOptions,
    client: &mut Client<'_>,
) -> Result<Exit, Failure> {
    let (title, name, arguments) = match command {
        Delegation::Plan { action: Plan::Run { file, parallel } } => {
            let path = std::path::absolute(&file).map_err(usage)?;
            (
                format!("Run the plan {}", file.display()),
                "plan_run",
                json!({"path": path.to_string_lossy(), "parallel": parallel.limit}),
            )
        }
        Delegation::Plan { action: Plan::Resume { id, parallel } } => {
            ("Go on with a plan".to_owned(), "plan_resume", json!({"id": id, "parallel": parallel.limit}))
        }
        Delegation::Bridges { action: Some(Bridges::Run { bridge, task }) } => match bridge.as_str() {
            "auto" => (format!("Hand over: {task}"), "agent_route", json!({"task": task})),
            _ => (format!("Hand to {bridge}: {task}"), "bridge_run", json!({"bridge": bridge, "task": task})),
        },
        Delegation::Plan { action: Plan::List } => {
            return call("plan_list", json!({}), false, &options, client).await;
        }
        Delegation::Plan { action: Plan::Worktree(action) }
        | Delegation::Worktrees { action: Some(Worktrees::Worktree(action)) } => {
            let (tool, name) = match action {
                Worktree::Review { name } => ("worktree_review", name),
                Worktree::Integrate { name } => ("worktree_integrate", name),
                Worktree::Discard { name } => ("worktree_discard", name),
            };
            return call(tool, json!({"name": name}), true, &options, client).await;
        }
        Delegation::Worktrees { .. } => {
            let worktrees = runtime(client).await?.worktrees;
            return Ok(draw(
                &json!({"worktrees": worktrees}),
                &pages::worktrees(&worktrees),
                &[],
                client.console,
            ));
        }
        Delegation::Bridges { .. } => {
            let bridges = idle_catalog(client).await?.bridges;
            return Ok(draw(&json!({"bridges": bridges}), &pages::bridges(&bridges), &[], client.console));
        }
        Delegation::Automations { action } => {
            return automations(action.unwrap_or(Automations::List), options, client).await;
        }
    };
    let call =
        ToolCall { name: name.to_owned(), arguments: arguments.as_object().cloned().unwrap_or_default() };
    task::run_once(RunParams { task: title, call: Some(call), ..RunParams::default() }, options, client).await
}

async fn automations(
    action: Automations,
    mut options: TaskOptions,
    client: &mut Client<'_>,
) -> Result<Exit, Failure> {
    let (tool, arguments) = match action {
        Automations::List if client.console.is_json() => {
            return Ok(draw(
                &json!({"automations": runtime(client).await?.automations}),
                &[],
                &[],
                client.console,
            ));
        }
        Automations::History { name } if client.console.is_json() => {
            let found = runtime(client).await?.automations.into_iter().find(|it| it.name == name);
            return Ok(draw(
                &found.ok_or_else(|| refused(format!("there is no automation `{name}`")))?,
                &[],
                &[],
                client.console,
            ));
        }
        Automations::List => ("automation_list", json!({})),
        Automations::History { name } => ("automation_list", json!({"name": name})),
        Automations::Create(draft) => ("automation_create", granted(&draft, &mut options)?),
        Automations::Edit(draft) => ("automation_edit", granted(&draft, &mut options)?),
        Automations::Pause { name } => ("automation_pause", json!({"name": name})),
        Automations::Resume { name } => ("automation_resume", json!({"name": name})),
        Automations::Run { name } => ("automation_run", json!({"name": name})),
        Automations::Delete { name } => ("automation_delete", json!({"name": name})),
    };
    call(tool, arguments, true, &options, client).await
}

/// The task options are for its runs, and not for this command.
fn granted(draft: &Draft, options: &mut TaskOptions) -> Result<Value, Failure> {
    if options.overdrive {
        return Err(usage(
            "an automation cannot have --overdrive; list the places that it needs in `paths_allow`",
        ));
    }
    let mut arguments = json!(draft);
    (arguments["yes"], arguments["plan"]) = (options.yes.into(), std::mem::take(&mut options.plan).into());
    (arguments["max_cost"], arguments["max_turns"]) = (options.max_cost.into(), options.max_turns.into());
    arguments["model"] = options.model.clone().into();
    Ok(arguments)
}

async fn runtime(client: &mut Client<'_>) -> Result<RuntimeReport, Failure> {
    client.call::<methods::Runtime>(RuntimeParams::default()).await
}
