//! The `purlin` binary: a command line that is one more client of Purlin's language server.
//!
//! It starts the server in this process and speaks the same `purlin/*` methods as an editor, so it can do
//! nothing that an editor cannot. It never reads or writes the project itself.

mod approval;
mod arguments;
mod browse;
mod changes;
mod client;
mod console;
mod delegation;
mod doctor;
mod ending;
mod extensions;
mod full_screen;
mod helix;
mod help;
mod keyboard;
mod knowledge;
mod lines;
mod progress;
mod prompt;
mod questions;
mod records;
mod render;
mod server;
mod setup;
mod subfolder;
mod task;
mod transcript;

use std::process::ExitCode;

use purlin_host::{Environment, Offering};
use purlin_protocol::failure::{Failure, FailureKind, usage};
use purlin_protocol::params::InitializationOptions;
use purlin_protocol::run::RunParams;
use tokio::io::{BufReader, DuplexStream};
use tokio::runtime::Builder;

use crate::arguments::{Arguments, Command, Extensions, Knowledge, Mcp, Parsed, Request, Setup};
use crate::client::{Client, Interrupts};
use crate::console::Console;
use crate::ending::Exit;

/// On Linux it replaces `malloc` too, which tree-sitter calls for every node.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const INPUT_BUFFER_BYTES: usize = 64 * 1024;

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let console = Console::new(arguments::asks_for_json(&words));
    let ended = match arguments::parse(words) {
        Parsed::Arguments(arguments) => run(*arguments, &console),
        Parsed::Help(text) => {
            console.print(&text);
            Ok(Exit::Done)
        }
        Parsed::Invalid(message) => Err(usage(message)),
    };
    ending::conclude(ended, &console).into()
}

fn run(arguments: Arguments, console: &Console) -> Result<Exit, Failure> {
    let is_full_screen = full_screen::is_wanted(&arguments, console);
    // With a thread of its own, the server never holds up a frame.
    let runtime = if is_full_screen { Builder::new_multi_thread() } else { Builder::new_current_thread() }
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(|error| Failure::new(FailureKind::Internal, format!("cannot start: {error}")))?;
    let ended = runtime.block_on(dispatch(arguments, is_full_screen, console));
    // Freeing a large graph, or waiting for more of an editor's input, would only delay the exit.
    std::mem::forget(runtime);
    ended
}

/// Standard input, which a signal ends as a hang-up would, so that tasks and their commands are stopped.
fn editors_input() -> Result<DuplexStream, Failure> {
    let mut interrupts = Interrupts::listen().map_err(|error| Failure::new(FailureKind::Internal, error))?;
    let (input, mut feed) = tokio::io::duplex(INPUT_BUFFER_BYTES);
    tokio::spawn(async move {
        let mut stdin = BufReader::with_capacity(INPUT_BUFFER_BYTES, tokio::io::stdin());
        tokio::select! {
            _ = tokio::io::copy_buf(&mut stdin, &mut feed) => {}
            () = interrupts.recv() => {}
        }
    });
    Ok(input)
}

async fn dispatch(arguments: Arguments, is_full_screen: bool, console: &Console) -> Result<Exit, Failure> {
    let Arguments { command, directory, task_options, .. } = arguments;
    let (is_named, directory) = (directory.is_some(), directory.unwrap_or_else(|| ".".into()));
    let unusable = |error| {
        let message = format!("cannot use {} as the project: {error}", directory.display());
        usage(message)
    };
    match command {
        Some(Command::Helix { write }) => return helix::set_up(write, &Environment::from_process(), console),
        Some(Command::Completions { shell }) => return Ok(help::print(help::completions(shell), console)),
        Some(Command::Licenses) => return Ok(help::print(purlin_app::grammar_licenses(), console)),
        Some(Command::Man) => return Ok(help::print(help::manual_page(), console)),
        Some(server @ (Command::Lsp { .. } | Command::Acp)) => {
            // A server's root is its working folder unless the editor names one.
            std::env::set_current_dir(&directory).map_err(unusable)?;
            let (input, output, environment) =
                (editors_input()?, tokio::io::stdout(), Environment::from_process());
            match server {
                Command::Acp => {
                    purlin_host::serve_acp(input, output, environment, task_options.run_params()).await?
                }
                _ => purlin_host::serve(input, output, environment).await,
            }
            return Ok(Exit::Done);
        }
        Some(Command::Request(Request::Extensions(Extensions::Mcp {
            action: Some(Mcp::Serve { read_only, tools }),
        }))) => {
            let tools = tools.iter().map(|pattern| pattern.trim().to_owned()).collect();
            let (yes, overdrive) = (task_options.yes, task_options.overdrive);
            let offering = Offering { tools, is_read_only: read_only || task_options.plan, yes, overdrive };
            purlin_host::serve_mcp(
                editors_input()?,
                tokio::io::stdout(),
                &directory,
                Environment::from_process(),
                offering,
            )
            .await?;
            return Ok(Exit::Done);
        }
        Some(Command::Daemon) => {
            let mut interrupts =
                Interrupts::listen().map_err(|error| Failure::new(FailureKind::Internal, error))?;
            let say = |line: &str| console.narrate(&format!("{}\n", console::plain(line)));
            purlin_host::serve_automations(Environment::from_process(), interrupts.recv(), say).await?;
            return Ok(Exit::Done);
        }
        Some(Command::Request(_)) | None => {}
    }
    let root = directory.canonicalize().map_err(unusable)?;
    let warning = if is_named { None } else { subfolder::warning(&root) };
    if is_full_screen {
        return full_screen::run(&root, task_options, warning, console).await;
    }
    warning.iter().for_each(|warning| console.warn(warning));
    let prompts = keyboard::is_attended()
        || matches!(command, Some(Command::Request(Request::Setup(Setup::Login { .. }))));
    let mut client =
        Client::start(&root, InitializationOptions { prompts, ..Default::default() }, console).await?;
    // What these start gets the chance to end in good order. After the others, waiting would only cost time.
    let starts_programs = matches!(
        command,
        None | Some(Command::Request(
            Request::Run { .. }
                | Request::Extensions(_)
                | Request::Delegation(_)
                | Request::Knowledge(
                    Knowledge::Tool { .. } | Knowledge::Tools { .. } | Knowledge::Skills { .. }
                )
        ))
    );
    let ended = match command {
        Some(Command::Request(Request::Run { task })) => {
            task::run_once(RunParams { task, ..RunParams::default() }, task_options, &mut client).await
        }
        Some(Command::Request(Request::Question(question))) => questions::ask(question, &mut client).await,
        Some(Command::Request(Request::Browse(browse))) => browse::ask(browse, &mut client).await,
        Some(Command::Request(Request::Knowledge(knowledge))) => {
            knowledge::ask(knowledge, &task_options, &mut client).await
        }
        Some(Command::Request(Request::Extensions(command))) => {
            extensions::ask(command, &task_options, &mut client).await
        }
        Some(Command::Request(Request::Delegation(command))) => {
            delegation::ask(command, task_options, &mut client).await
        }
        Some(Command::Request(Request::Record(record))) => {
            records::ask(record, &task_options, &mut client).await
        }
        Some(Command::Request(Request::Setup(setup))) => setup::run(setup, task_options, &mut client).await,
        _ => lines::converse(task_options, &mut client).await,
    };
    if ended.is_err() || starts_programs {
        client.stop().await;
    }
    ended
}
