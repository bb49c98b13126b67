//! A step that waits for the user's word. Its diff is in the transcript, and its question above the draft.
//!
//! The user may be typing, and nothing that they type may answer it. So a letter is an answer only if the draft is
//! empty, or Tab has left it, and no other letter follows.

use std::time::Duration;

use purlin_protocol::run::{Action as Step, ApprovalParams, ApprovalResponse, Decision};
use serde_json::Value;

use super::entry::Entry;
use super::transcript::Transcript;
use crate::canvas::Canvas;
use crate::input::{Key, NEXT_LETTER};
use crate::overlays::{Confirm, Form, Review};
use crate::pane::{Action, Context};
use crate::text::{Row, diff, row};
use crate::tokens::{ACCENT, DOUBTFUL, FAINT, GUTTER, PLAIN, STRONG, Status};

/// `None` if the task has ended first.
pub(super) type Answered = Option<ApprovalResponse>;

pub(super) struct Asking {
    id: Value,
    params: ApprovalParams,
    pub entry: usize,
    doubtful_sites: usize,
    /// Keys are ignored until then, so that one answer pressed twice is not two.
    deaf_until: Duration,
    /// Tab has left the draft.
    has_focus: bool,
    /// An answer, or the first letter of a word, and when it was pressed.
    pending: Option<(char, Duration)>,
}

pub(super) enum Heard {
    Used,
    /// The key is for the draft, after this letter.
    Typing(Option<char>),
}

impl Asking {
    pub(super) fn new(
        id: &Value,
        params: &ApprovalParams,
        last_answer: Duration,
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
            doubtful_sites: transcript
                .plan(&params.approval.plan_id)
                .map_or(0, |plan| plan.doubtful_sites().count()),
            deaf_until: last_answer + NEXT_LETTER,
            has_focus: false,
            pending: None,
        }
    }

    /// Each with what it does.
    fn answers(&self) -> impl Iterator<Item = (char, String)> {
        let review = match self.doubtful_sites {
            0 => "pick hunks".to_owned(),
            sites => format!("review {sites} doubtful"),
        };
        let answers = [
            Some(('y', "allow".to_owned())),
            Some(('n', "deny".to_owned())),
            (!self.params.files.is_empty()).then_some(('r', review)),
            Some(('c', "deny and say why".to_owned())),
            self.params.approval.always.as_ref().map(|_| ('a', "always".to_owned())),
        ];
        answers.into_iter().flatten()
    }

    pub(super) fn listens(&self, has_draft: bool) -> bool {
        self.has_focus || !has_draft
    }

    pub(super) fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// A Tab that the draft has no use for.
    pub(super) fn take_focus(&mut self) {
        self.has_focus = true;
    }

    pub(super) fn key(
        &mut self,
        key: Key,
        has_draft: bool,
        transcript: &Transcript,
        cx: &mut Context,
    ) -> Heard {
        let is_answer = |letter: char| self.answers().any(|answer| answer.0 == letter.to_ascii_lowercase());
        match (self.pending, key) {
            _ if !self.listens(has_draft) => return Heard::Typing(None),
            (Some((first, _)), Key::Char(next)) if next == first => self.pending = Some((first, cx.now)),
            (Some((letter, _)), Key::Enter) => self.answer(letter, transcript, cx),
            (Some(_), Key::Esc | Key::Backspace) => self.pending = None,
            (None, Key::Char(letter)) if is_answer(letter) && cx.now < self.deaf_until => {
                cx.flash("This is another question")
            }
            (None, Key::Char(letter)) if is_answer(letter) => self.pending = Some((letter, cx.now)),
            (None, Key::Ctrl('g')) if is_answer('r') => self.answer('r', transcript, cx),
            (None, Key::Esc | Key::Tab) if has_draft => self.has_focus = false,
            (None, Key::Enter | Key::Tab) => {}
            (_, Key::Char(_) | Key::Backspace) => {
                self.has_focus = false;
                return Heard::Typing(self.pending.take().map(|pending| pending.0));
            }
            _ => return Heard::Typing(None),
        }
        Heard::Used
    }

    pub(super) fn update(&mut self, transcript: &Transcript, cx: &mut Context) {
        if let Some((letter, _)) = self.pending.filter(|(_, pressed)| cx.now >= *pressed + NEXT_LETTER) {
            self.answer(letter, transcript, cx);
        }
    }

    fn answer(&mut self, letter: char, transcript: &Transcript, cx: &mut Context) {
        let (id, approval) = (self.id.clone(), &self.params.approval);
        (self.pending, cx.last_letter) = (None, Duration::ZERO);
        match letter.to_ascii_lowercase() {
            'y' => cx.act(Action::Answer(id, Decision::Allow.into())),
            'n' => cx.act(Action::Answer(id, Decision::Deny.into())),
            'r' => cx.push(Review::of_approval(id, &self.params, transcript.plan(&approval.plan_id))),
            'a' => {
                let rule = approval.always.iter().map(|rule| row(PLAIN, rule)).collect();
                cx.push(Confirm::new("Always allow this?", rule, move |agreed, cx| {
                    cx.actions.extend(agreed.map(|()| Action::Answer(id.clone(), Decision::Always.into())));
                }));
            }
            _ => cx.push(Form::new("Deny, and tell the model why", Vec::new(), move |comment, cx| {
                if comment.is_some() {
                    cx.act(Action::Answer(id.clone(), ApprovalResponse { comment, ..Decision::Deny.into() }));
                }
            })),
        }
    }

    pub(super) fn conclude(self, answer: Answered, transcript: &mut Transcript, cx: &mut Context) {
        let response = answer.unwrap_or(Decision::Unanswered.into());
        cx.standing.approval = None;
        // Whoever scrolled up to read the change now wants to see what comes of it.
        if response.decision != Decision::Unanswered {
            transcript.key(Key::Bottom);
        }
        cx.server.respond(self.id, &response);
        if let Some(Entry::Approval { verdict, .. }) = transcript.entry_mut(self.entry) {
            *verdict = Some(response);
        }
    }

    /// The question, why it is asked, and its keys. All that it is about is in the transcript.
    pub(super) fn rows(&self, canvas: &mut Canvas, columns: usize, has_draft: bool) -> Vec<Row> {
        let approval = &self.params.approval;
        let question = match &approval.action {
            Step::Edit { diff, .. } => {
                row(STRONG, format!("{}?", approval.title)).then(PLAIN, "  ").and(diff::tally(diff))
            }
            Step::Command { .. } => row(STRONG, "Run this command?"),
            Step::Fetch { .. } => row(STRONG, "Fetch this page?"),
        };
        let mut rows = vec![canvas.signed(Status::Waiting, question)];
        let reason = approval.reason.iter().map(|reason| row(DOUBTFUL, reason).indented(GUTTER));
        rows.extend(reason.flat_map(|reason| reason.wrapped(columns)));
        let add = |line: Row, (letter, does): (char, String)| {
            let is_pressed = self.pending.is_some_and(|pending| pending.0.eq_ignore_ascii_case(&letter));
            line.then(ACCENT.bold(), letter.to_string())
                .then(if is_pressed { ACCENT.bold() } else { FAINT }, format!(" {does}   "))
        };
        let keys = match self.listens(has_draft) {
            true => self.answers().fold(Row::default(), add),
            false => {
                row(ACCENT.bold(), "tab").then(FAINT, " to answer; until then your keys go to the draft")
            }
        };
        rows.push(keys.indented(GUTTER));
        self.pending.iter().for_each(|(_, pressed)| {
            canvas.draw_again_after((*pressed + NEXT_LETTER).saturating_sub(canvas.now))
        });
        rows
    }
}
