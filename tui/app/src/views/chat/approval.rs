//! A step that waits for the user's word. Its diff is in the transcript, and its question stands in for the draft.

use std::time::Duration;

use purlin_protocol::run::{Action as Step, ApprovalParams, ApprovalResponse, Decision};
use serde_json::Value;

use super::entry::Entry;
use super::transcript::Transcript;
use crate::input::Key;
use crate::overlays::{Confirm, Form, Review};
use crate::pane::{Action, Context};
use crate::text::{Row, row};
use crate::tokens::{ACCENT, DOUBTFUL, FAINT, GUTTER, PLAIN, STRONG, Status};

/// A letter that follows another this closely is part of a sentence, and no answer.
const PAUSE: Duration = Duration::from_millis(800);

/// `None` if the task has ended first.
pub(super) type Answered = Option<ApprovalResponse>;

pub(super) struct Asking {
    id: Value,
    params: ApprovalParams,
    entry: usize,
    /// Of a draft that the question broke in on, until there has been a pause.
    last_typed: Option<Duration>,
    doubtful_sites: usize,
}

impl Asking {
    pub(super) fn new(
        id: &Value,
        params: &ApprovalParams,
        last_typed: Option<Duration>,
        transcript: &mut Transcript,
        cx: &mut Context,
    ) -> Self {
        transcript.picked = None;
        transcript.push(Entry::Approval { approval: Box::new(params.approval.clone()), verdict: None });
        transcript.key(Key::Bottom);
        cx.standing.approval = Some(id.clone());
        Self {
            id: id.clone(),
            params: params.clone(),
            entry: transcript.last(|_| true).unwrap_or_default(),
            last_typed: last_typed.filter(|time| cx.now.saturating_sub(*time) < PAUSE),
            doubtful_sites: transcript
                .plan(&params.approval.plan_id)
                .map_or(0, |plan| plan.doubtful_sites().count()),
        }
    }

    pub(super) fn has_interrupted(&self) -> bool {
        self.last_typed.is_some()
    }

    /// Whether `key` belongs to the draft.
    pub(super) fn is_still_typing(&mut self, key: Key, now: Duration) -> bool {
        let is_text = matches!(key, Key::Char(_) | Key::Backspace | Key::Enter | Key::NewLine);
        self.last_typed =
            self.last_typed.filter(|time| is_text && now.saturating_sub(*time) < PAUSE).map(|_| now);
        self.last_typed.is_some()
    }

    /// Says whether `key` was for it. Enter never answers, and "always" is asked about twice.
    pub(super) fn key(&self, key: Key, transcript: &Transcript, cx: &mut Context) -> bool {
        let (id, approval) = (self.id.clone(), &self.params.approval);
        match key {
            Key::Char('y' | 'Y') => cx.act(Action::Answer(id, Decision::Allow.into())),
            Key::Char('n' | 'N') | Key::Esc => cx.act(Action::Answer(id, Decision::Deny.into())),
            Key::Char('a') if let Some(rule) = &approval.always => {
                cx.push(Confirm::new("Always allow this?", vec![row(PLAIN, rule)], move |agreed, cx| {
                    cx.actions.extend(agreed.map(|()| Action::Answer(id.clone(), Decision::Always.into())));
                }));
            }
            Key::Char('c') => {
                cx.push(Form::new("Deny, and tell the model why", Vec::new(), move |comment, cx| {
                    if comment.is_some() {
                        cx.act(Action::Answer(
                            id.clone(),
                            ApprovalResponse { comment, ..Decision::Deny.into() },
                        ));
                    }
                }))
            }
            Key::Char('r') | Key::Ctrl('g') if !self.params.files.is_empty() => {
                cx.push(Review::of_approval(id, &self.params, transcript.plan(&approval.plan_id)));
            }
            _ => return false,
        }
        true
    }

    pub(super) fn conclude(self, answer: Answered, transcript: &mut Transcript, cx: &mut Context) {
        let response = answer.unwrap_or(Decision::Unanswered.into());
        cx.standing.approval = None;
        cx.server.respond(self.id, &response);
        if let Some(Entry::Approval { verdict, .. }) = transcript.entry_mut(self.entry) {
            *verdict = Some(response);
        }
    }

    pub(super) fn rows(&self, columns: usize) -> Vec<Row> {
        let approval = &self.params.approval;
        let review = match (&approval.action, self.doubtful_sites) {
            (Step::Edit { .. }, 0) => "pick hunks".to_owned(),
            (_, sites) => format!("review {sites} doubtful"),
        };
        let keys = [
            (true, "y", "allow"),
            (true, "n", "deny"),
            (!self.params.files.is_empty(), "r", &review),
            (true, "c", "deny and say why"),
            (approval.always.is_some(), "a", "always"),
        ];
        let add = |line: Row, (_, key, does): (bool, &str, &str)| {
            line.then(ACCENT.bold(), key).then(FAINT, format!(" {does}   "))
        };
        let question = row(STRONG, format!("{}?", approval.title))
            .marked(Status::Waiting.ink(), Status::Waiting.sign(Duration::ZERO));
        let reason = approval.reason.iter().map(|reason| row(DOUBTFUL, reason).indented(GUTTER));
        let mut rows: Vec<_> =
            [question].into_iter().chain(reason).flat_map(|line| line.wrapped(columns)).collect();
        rows.push(keys.into_iter().filter(|it| it.0).fold(Row::default(), add).indented(GUTTER));
        rows
    }
}
