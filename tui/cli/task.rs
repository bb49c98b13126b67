//! Running one task: its events as they come, its approvals, and its ending.

use std::io::{self, IsTerminal};

use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::lsp_types::request::Request;
use purlin_protocol::methods;
use purlin_protocol::run::{ApprovalResponse, CancelParams, Decision, Event, Outcome, RunParams, TaskResult};

use crate::approval;
use crate::arguments::TaskOptions;
use crate::client::{Client, Incoming};
use crate::console::{Console, plain};
use crate::ending::{Exit, print_error};
use crate::render;

pub async fn run(task: String, options: TaskOptions, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let TaskOptions { yes, model, no_direct, max_turns } = options;
    let params = RunParams { task, yes, model, no_direct, max_turns, ..RunParams::default() };
    let run_id = client.call::<methods::Run>(params).await?.run_id;
    let mut transcript = Transcript { console: client.console, is_mid_line: false, last_diff: None };
    let mut is_cancelling = false;
    loop {
        let interrupted = match client.next().await? {
            Incoming::Event(params) => match params.event {
                Event::Finished(result) => return Ok(transcript.finish(&result)),
                event => {
                    transcript.show(event);
                    false
                }
            },
            Incoming::Approval { id, params } => {
                transcript.end_line();
                let asked = approval::ask(&params.approval, transcript.diff_on_screen(), client.console);
                let decision = tokio::select! {
                    decision = asked => Some(decision),
                    _ = client.interrupts.recv() => None,
                };
                if decision.is_none() {
                    // Before the answer, so that the model is not called once more to hear of a refusal.
                    cancel(client, &run_id).await?;
                }
                let response = ApprovalResponse { decision: decision.unwrap_or(Decision::Unanswered) };
                client.connection.respond(id, response).await?;
                decision.is_none()
            }
            Incoming::Interrupt if is_cancelling => {
                return Err(Failure::new(FailureKind::Cancelled, "cancelled"));
            }
            Incoming::Interrupt => cancel(client, &run_id).await.map(|()| true)?,
            Incoming::Response(_) => false,
        };
        if interrupted {
            is_cancelling = true;
            transcript.is_mid_line = false;
            client.console.narrate("\n");
        }
    }
}

async fn cancel(client: &mut Client<'_>, run_id: &str) -> Result<(), Failure> {
    let params = CancelParams { run_id: run_id.to_owned() };
    client.connection.request(methods::Cancel::METHOD, params).await.map(|_| ())
}

/// The reply and the graph's results go to standard output, unless JSON needs it. The rest is narration.
struct Transcript<'a> {
    console: &'a Console,
    is_mid_line: bool,
    last_diff: Option<String>,
}

impl Transcript<'_> {
    fn show(&mut self, event: Event) {
        match event {
            Event::Text { text } if text.is_empty() => {}
            Event::Text { text } => {
                self.answer(&plain(&text));
                self.is_mid_line = !text.ends_with('\n');
            }
            Event::Result { result } => {
                self.end_line();
                self.answer(&render::graph_result(&result));
                if let Some(plan) = result.plan() {
                    self.last_diff = Some(plan.diff.clone());
                }
            }
            Event::Notice { message } => {
                self.end_line();
                self.console.warn(&message);
            }
            step => {
                self.end_line();
                self.console.narrate(&render::step(&step));
            }
        }
    }

    fn finish(&mut self, result: &TaskResult) -> Exit {
        self.end_line();
        if result.outcome != Outcome::Misconfigured {
            self.console.narrate(&render::task_summary(result));
        }
        if self.console.is_json() {
            self.console.print_json(result);
        } else if let Some(error) = &result.error {
            print_error(&error.message, self.console);
        }
        match result.outcome {
            Outcome::Done => Exit::Done,
            Outcome::Failed => Exit::Failed,
            Outcome::Misconfigured => Exit::Usage,
            Outcome::NeedsReview => Exit::NeedsReview,
        }
    }

    fn diff_on_screen(&self) -> Option<&str> {
        self.last_diff.as_deref().filter(|_| self.console.is_json() || io::stdout().is_terminal())
    }

    fn answer(&self, text: &str) {
        if self.console.is_json() { self.console.narrate(text) } else { self.console.print(text) }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            self.answer("\n");
        }
    }
}
