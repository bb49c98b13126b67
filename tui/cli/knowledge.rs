//! The commands about search, context, notes, tools and skills.

use std::io;

use purlin_app::report::{self, knowledge};
use purlin_app::text::Row;
use purlin_protocol::capabilities::{CapabilitiesParams, CapabilitiesReport, SkillParams, ToolParams};
use purlin_protocol::context::WhyParams;
use purlin_protocol::conversations::SessionParams;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::memory::{ChangeMemoryParams, MemoryAction, MemoryParams, RememberParams};
use purlin_protocol::methods;
use purlin_protocol::search::SearchParams;
use serde::Serialize;
use serde_json::{Value, json};

use crate::arguments::{Knowledge, Memory, Skills, TaskOptions};
use crate::client::Client;
use crate::console::Console;
use crate::ending::{Envelope, Exit};
use crate::records::{chosen_session, show};
use crate::render;

pub async fn ask(
    command: Knowledge,
    options: &TaskOptions,
    client: &mut Client<'_>,
) -> Result<Exit, Failure> {
    let console = client.console;
    match command {
        Knowledge::Search { words, path, limit } => {
            let report =
                client.call::<methods::Search>(SearchParams { query: words.join(" "), path, limit }).await?;
            Ok(draw(&report, &knowledge::search(&report), &report.warnings, console))
        }
        Knowledge::Why { path } => {
            let session_id = chosen_session(options, client).await?;
            let report = client.call::<methods::Why>(WhyParams { session_id, path }).await?;
            Ok(show(&report, &report.text, None, console))
        }
        Knowledge::Memory { action } => {
            memory(action.unwrap_or(Memory::List { deleted: false }), client).await
        }
        Knowledge::Skills { action } => {
            skills(action.unwrap_or(Skills::List { words: Vec::new() }), options, client).await
        }
        Knowledge::Tools { words } => {
            let mut tools = catalog(&words, client).await?.tools;
            let named = tools.iter().position(|tool| words == [tool.name.as_str()]);
            let rows = named.map_or_else(|| knowledge::tools(&tools), |index| knowledge::tool(&tools[index]));
            if let Some(index) = named {
                tools = vec![tools.swap_remove(index)];
            }
            Ok(draw(&json!({"tools": tools}), &rows, &[], console))
        }
        Knowledge::Tool { name, args } => call(&name, args, options.yes, options, client).await,
    }
}

async fn memory(action: Memory, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let (all, change) =
        (MemoryParams::default(), |action, note| ChangeMemoryParams { action, note: Some(note) });
    let report = match action {
        Memory::List { deleted } => client.call::<methods::Memory>(MemoryParams { deleted, ..all }).await,
        Memory::Search { words } => {
            client.call::<methods::Memory>(MemoryParams { query: Some(words.join(" ")), ..all }).await
        }
        Memory::Show { note } => {
            client.call::<methods::Memory>(MemoryParams { note: Some(note), ..all }).await
        }
        Memory::Save { title, text, sources, global } => {
            client
                .call::<methods::Remember>(RememberParams { title, text: or_input(text)?, sources, global })
                .await
        }
        Memory::Refresh { note } => {
            client.call::<methods::ChangeMemory>(change(MemoryAction::Refresh, note)).await
        }
        Memory::Delete { note, purge } => {
            let action = if purge { MemoryAction::Purge } else { MemoryAction::Delete };
            client.call::<methods::ChangeMemory>(change(action, note)).await
        }
        Memory::Restore { note } => {
            client.call::<methods::ChangeMemory>(change(MemoryAction::Restore, note)).await
        }
        Memory::Tidy => {
            client
                .call::<methods::ChangeMemory>(ChangeMemoryParams { action: MemoryAction::Tidy, note: None })
                .await
        }
    }?;
    Ok(show(&report, &report.text, None, client.console))
}

/// Asking for a change is consent to it, as with `--apply`.
async fn skills(action: Skills, options: &TaskOptions, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let (tool, arguments) = match action {
        Skills::List { words } => {
            let CapabilitiesReport { skills, warnings, .. } = catalog(&words, client).await?;
            let report = json!({"skills": skills, "warnings": warnings});
            return Ok(draw(&report, &knowledge::skills(&skills), &warnings, client.console));
        }
        Skills::Show { name } => {
            let report = client.call::<methods::Skill>(SkillParams { name }).await?;
            return Ok(show(&report, &report.text, None, client.console));
        }
        Skills::Create { name, description, body } => {
            ("skill_create", json!({"name": name, "description": description, "body": or_input(body)?}))
        }
        Skills::Improve { name, text } => ("skill_improve", json!({"skill": name, "text": or_input(text)?})),
        Skills::Evaluate { name, version, sessions, scores, task } => {
            let mut arguments = json!({"skill": name, "candidate": version, "task": task});
            for (side, index) in [("baseline", 0), ("candidate", 1)] {
                arguments[format!("{side}_score")] = json!(scores.get(index));
                if let Some(session) = sessions.get(index).cloned() {
                    let found = client.call::<methods::Session>(SessionParams { session }).await?;
                    arguments[format!("{side}_session")] = found.session.id.into();
                }
            }
            ("skill_evaluate", arguments)
        }
        Skills::Promote { name, version } => {
            ("skill_promote_validated", json!({"skill": name, "candidate": version}))
        }
    };
    call(tool, arguments, true, options, client).await
}

pub async fn catalog(words: &[String], client: &mut Client<'_>) -> Result<CapabilitiesReport, Failure> {
    let params = CapabilitiesParams { query: Some(words.join(" ")), no_start: false };
    client.call::<methods::Capabilities>(params).await
}

/// For a list that no plugin can add to.
pub async fn idle_catalog(client: &mut Client<'_>) -> Result<CapabilitiesReport, Failure> {
    client.call::<methods::Capabilities>(CapabilitiesParams { query: None, no_start: true }).await
}

pub async fn call(
    name: &str,
    arguments: Value,
    yes: bool,
    options: &TaskOptions,
    client: &mut Client<'_>,
) -> Result<Exit, Failure> {
    let params = ToolParams {
        name: name.to_owned(),
        arguments,
        yes,
        overdrive: options.overdrive,
        plan: options.plan,
    };
    let (report, console) = (client.call::<methods::Tool>(params).await?, client.console);
    if !console.is_json() {
        // What the user would be shown beside a model's answer.
        report
            .results
            .iter()
            .for_each(|result| console.narrate(&render::page(&report::graph_result(result))));
    }
    let failure = report.failure.as_ref().map(refused);
    Ok(show(&report, report.result.trim_end(), failure, console))
}

pub fn draw(report: &impl Serialize, rows: &[Row], warnings: &[String], console: &Console) -> Exit {
    warnings.iter().for_each(|warning| console.warn(warning));
    if console.is_json() {
        console.print_json(&Envelope::new(report, None));
    } else {
        console.print(&render::page(rows));
    }
    Exit::Done
}

fn or_input(text: String) -> Result<String, Failure> {
    let unreadable = |error| usage(format!("cannot read standard input: {error}"));
    let text = if text == "-" { io::read_to_string(io::stdin()).map_err(unreadable)? } else { text };
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
