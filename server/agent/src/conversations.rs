//! Listing, showing and compacting stored conversations.

use purlin_protocol::conversations::{
    AuditEntry, SessionReport, SessionSummary, SessionsReport, Speaker, StoredMessage,
};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::{Savings, Step, Usage};
use purlin_store::{AuditRow, ConversationRow, Spending};
use purlin_text::one_line;
use purlin_tools::{Host, counted};

use crate::compaction::{fold, tokens_of};
use crate::log::Log;
use crate::task::BUSY;
use crate::transcript::{Entry, Transcript};
use crate::{Agent, Session, ago};

const SHOWN_RESULT_BYTES: usize = 100;

impl Agent {
    pub fn sessions(&self) -> Result<SessionsReport, Failure> {
        let sessions: Vec<_> =
            self.stored()?.conversations().map_err(refused)?.into_iter().map(summary).collect();
        let lines: Vec<_> =
            sessions.iter().zip(1..).map(|(it, number)| format!("{number:>3}  {}", describe(it))).collect();
        let text = if lines.is_empty() {
            "This project has no conversations yet.".to_owned()
        } else {
            lines.join("\n")
        };
        Ok(SessionsReport { sessions, text })
    }

    /// By its id, its name, or its number in the list.
    pub(crate) fn find_session(&self, key: &str) -> Result<SessionSummary, Failure> {
        let sessions = self.sessions()?.sessions;
        let named = sessions.iter().find(|it| it.id == key || it.name.as_deref() == Some(key));
        let found = named.or_else(|| sessions.get(key.parse::<usize>().ok()?.checked_sub(1)?));
        found
            .cloned()
            .ok_or_else(|| usage(format!("there is no conversation `{key}`; `sessions` lists them")))
    }

    pub fn show_session(&self, key: &str) -> Result<SessionReport, Failure> {
        let history = self.stored()?;
        // A helper's is not listed, and can be read by its id.
        let by_id = history.conversations_with(Some(key)).map_err(refused)?.pop().map(summary);
        let session = by_id.map_or_else(|| self.find_session(key), Ok)?;
        let entries = Transcript::load(history, &session.id).map_err(refused)?.entries;
        let (mut messages, mut text) = (Vec::<StoredMessage>::new(), describe(&session));
        for entry in entries {
            let ending = if let Entry::Result(result) = &entry { result.ending.clone() } else { None };
            let (role, shown, full) = match entry {
                Entry::Ended { outcome, .. } => {
                    messages.last_mut().into_iter().for_each(|last| last.outcome = Some(outcome.clone()));
                    continue;
                }
                Entry::Task { text } | Entry::Queued { text } => (Speaker::User, format!("\n> {text}"), text),
                Entry::Assistant { text, .. } if !text.is_empty() => (Speaker::Assistant, text.clone(), text),
                Entry::Harness { text } => (Speaker::Harness, format!("Purlin: {text}"), text),
                Entry::Attachment { path, text, .. } => (Speaker::Tool, format!("• attached {path}"), text),
                Entry::Image { path, .. } => {
                    (Speaker::Tool, format!("• attached {path}"), format!("[image {path}]"))
                }
                Entry::Result(it) => (
                    Speaker::Tool,
                    one_line(&format!("• {} {}", it.tool, it.subject), SHOWN_RESULT_BYTES),
                    it.text,
                ),
                _ => continue,
            };
            text = text + "\n" + shown.trim_end();
            let title = shown.strip_prefix("• ").filter(|_| role == Speaker::Tool).map(str::to_owned);
            messages.push(StoredMessage { role, text: full, title, ending, outcome: None });
        }
        let entry =
            |AuditRow { at, action, subject, outcome }| AuditEntry { time: at, action, subject, outcome };
        let audit = history.audit_log(Some(&session.id)).map_err(refused)?.into_iter().map(entry).collect();
        let (usage, savings) = self.spending(&session.id)?;
        Ok(SessionReport { steps: self.steps(&session.id)?, session, messages, usage, savings, audit, text })
    }

    pub(crate) fn steps(&self, conversation: &str) -> Result<Vec<Step>, Failure> {
        let stored = self.history().0.steps(conversation).map_err(refused)?;
        stored.map_or(Ok(Vec::new()), |steps| serde_json::from_str(&steps).map_err(refused))
    }

    pub(crate) fn spending(&self, conversation: &str) -> Result<(Usage, Savings), Failure> {
        let Spending {
            model_calls,
            input_tokens,
            output_tokens,
            cached_tokens,
            cost_usd,
            pointer_tokens,
            compacted_tokens,
        } = self.history().0.spending(conversation).map_err(refused)?;
        Ok((
            Usage { input_tokens, output_tokens, cached_tokens, cost_usd, model_calls },
            Savings { pointer_tokens, compacted_tokens },
        ))
    }

    pub(crate) fn describe_savings(&self, conversation: &str) -> Result<String, Failure> {
        let (usage, Savings { pointer_tokens, compacted_tokens }) = self.spending(conversation)?;
        Ok(format!(
            "This conversation sent {} tokens in {}.\nSaved, by estimate, at each call since:\n  \
             {pointer_tokens} tokens by pointers for repeated reads\n  {compacted_tokens} tokens by compaction",
            usage.input_tokens,
            counted(usage.model_calls as usize, "model call"),
        ))
    }

    /// Folds every task so far into the ledger.
    pub(crate) fn compact(&self, session: &Session, host: &dyn Host) -> Result<String, Failure> {
        let (history, id) = (&self.history().0, session.id());
        let mut memory = session.memory.try_lock().map_err(|_| refused(BUSY))?;
        let _claim = history.claim(id).map_err(refused)?.ok_or_else(|| refused(BUSY))?;
        let mut transcript = Transcript::load(history, id).map_err(refused)?;
        let before = tokens_of(&transcript.messages(""));
        let Some(entry) = fold(&transcript, transcript.entries.len(), &self.steps(id)?, u64::from(u32::MAX))
        else {
            return Ok("There is nothing to compact.".to_owned());
        };
        let log = Log::begin(self, host, id, "");
        log.add(&entry);
        transcript.entries.push(entry);
        let after = tokens_of(&transcript.messages(""));
        let spent = Spending {
            compacted_tokens: before.saturating_sub(after),
            cost_usd: Some(0.0),
            ..Spending::default()
        };
        log.write(|history, run| history.set_spending(run, spent, Some("done")));
        memory.begin_task("", history.reads(id).map_err(refused)?.as_deref());
        memory.forget_texts(|_| false);
        log.write(|history, _| history.set_reads(id, &memory.reads()));
        Ok(format!(
            "Compacted the conversation from about {before} tokens to {after}. All of it is still stored."
        ))
    }
}

pub(crate) fn describe(SessionSummary { title, name, time, tasks, .. }: &SessionSummary) -> String {
    let name = name.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
    format!("{name}{title}  ({}, {})", counted(*tasks as usize, "task"), ago(*time))
}

fn summary(ConversationRow { id, title, name, updated, runs }: ConversationRow) -> SessionSummary {
    SessionSummary { id, title, name, time: updated, tasks: runs }
}
