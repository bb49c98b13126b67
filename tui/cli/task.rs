//! Running one task: its events as they come, its approvals, and its ending.

use std::collections::VecDeque;

use purlin_protocol::failure::{Failure, FailureKind};
use purlin_protocol::lsp_types::request::Request;
use purlin_protocol::methods;
use purlin_protocol::models::AskResponse;
use purlin_protocol::run::{
    ApprovalResponse, CancelParams, Decision, Event, Outcome, QueueParams, RunParams, TaskResult, ToolCall,
};

use crate::arguments::TaskOptions;
use crate::client::{Client, Incoming};
use crate::ending::Exit;
use crate::transcript::Transcript;
use crate::{approval, keyboard, records, setup};

/// One conversation, and the options of each of its tasks.
pub struct Conversation {
    pub options: TaskOptions,
    pub id: Option<String>,
    /// What was typed during a task and not read by it, oldest first.
    pub pending: VecDeque<String>,
    pub takes_typing: bool,
}

/// Of `wanted`, only the task and its call count.
pub async fn run_once(
    wanted: RunParams,
    options: TaskOptions,
    client: &mut Client<'_>,
) -> Result<Exit, Failure> {
    let id = records::chosen_session(&options, client).await?;
    let mut conversation = Conversation { options, id, pending: VecDeque::new(), takes_typing: false };
    conversation.run_with(wanted.task, wanted.call, client).await.map(|result| exit_for(&result))
}

pub fn exit_for(result: &TaskResult) -> Exit {
    match result.outcome {
        Outcome::Done => Exit::Done,
        Outcome::Failed => Exit::Failed,
        Outcome::Misconfigured => Exit::Usage,
        Outcome::NeedsReview => Exit::NeedsReview,
    }
}

impl Conversation {
    pub async fn run(&mut self, task: String, client: &mut Client<'_>) -> Result<TaskResult, Failure> {
        self.run_with(task, None, client).await
    }

    async fn run_with(
        &mut self,
        task: String,
        call: Option<ToolCall>,
        client: &mut Client<'_>,
    ) -> Result<TaskResult, Failure> {
        let params = RunParams { task, call, session_id: self.id.clone(), ..self.options.run_params() };
        let run_id = client.call::<methods::Run>(params).await?.run_id;
        client.hears_typing = self.takes_typing && cfg!(unix) && keyboard::is_attended();
        let result = self.follow(&run_id, client).await;
        client.hears_typing = false;
        let result = result?;
        self.id = Some(result.session_id.clone());
        // They are in the conversation now, or would stop every later task as they stopped this one.
        if result.command.is_none() {
            self.options.images.clear();
            self.options.skills.clear();
        }
        Ok(result)
    }

    async fn follow(&mut self, run_id: &str, client: &mut Client<'_>) -> Result<TaskResult, Failure> {
        let console = client.console;
        let mut transcript = Transcript::new(console);
        // The messages that the server has not yet said it took, by the ids of their requests.
        let (mut is_cancelling, mut offered) = (false, Vec::new());
        loop {
            let interrupted = match client.next().await? {
                Incoming::Event(params) => {
                    if self.options.events {
                        console.print_json(&params);
                    }
                    let Event::Finished(result) = params.event else {
                        transcript.show(params.event);
                        continue;
                    };
                    transcript.finish(&result, !self.options.events);
                    self.pending.extend(
                        result.unread.iter().cloned().chain(offered.into_iter().map(|(_, text)| text)),
                    );
                    return Ok(*result);
                }
                Incoming::Approval { id, params } => {
                    transcript.end_line();
                    let asked = approval::ask(&params.approval, transcript.diff_on_screen(), console);
                    let decision = tokio::select! {
                        decision = asked => Some(decision),
                        () = client.interrupts.recv() => None,
                    };
                    if decision.is_none() {
                        // Before the answer, so that the model is not called once more to hear of a refusal.
                        cancel(client, run_id);
                    }
                    let response = ApprovalResponse::from(decision.unwrap_or(Decision::Unanswered));
                    client.connection.outbox.respond(id, response);
                    decision.is_none()
                }
                Incoming::Question { id, params } => {
                    transcript.end_line();
                    let answer = tokio::select! {
                        answer = setup::answer(&params, console) => Some(answer),
                        () = client.interrupts.recv() => None,
                    };
                    let is_interrupted = answer.is_none();
                    if is_interrupted {
                        cancel(client, run_id);
                    }
                    client.connection.outbox.respond(id, AskResponse { answer: answer.flatten() });
                    is_interrupted
                }
                Incoming::Typed(text) if text.trim().is_empty() => false,
                Incoming::Typed(text) if text.starts_with('/') => {
                    console.warn("that will run when this task ends");
                    self.pending.push_back(text);
                    false
                }
                Incoming::Typed(text) => {
                    console.warn("queued for the model's next turn");
                    let params = QueueParams { run_id: run_id.to_owned(), text: text.clone() };
                    offered.push((client.connection.outbox.request(methods::Queue::METHOD, params), text));
                    false
                }
                Incoming::Interrupt if is_cancelling => {
                    return Err(Failure::new(FailureKind::Cancelled, "cancelled"));
                }
                Incoming::Interrupt => {
                    cancel(client, run_id);
                    true
                }
                Incoming::Response(response) => {
                    let id = response.id.clone();
                    if response.into_result().is_ok() {
                        offered.retain(|(request, _)| id != Some((*request).into()));
                    }
                    false
                }
            };
            if interrupted {
                is_cancelling = true;
                transcript.interrupt();
            }
        }
    }
}

fn cancel(client: &mut Client<'_>, run_id: &str) {
    let params = CancelParams { run_id: run_id.to_owned() };
    client.connection.outbox.request(methods::Cancel::METHOD, params);
}
