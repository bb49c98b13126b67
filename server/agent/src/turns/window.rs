//! Sending no more than the model needs, and no more than it can take.

use purlin_models::Message;
use purlin_tools::{Output, READ_POINTER};

use super::Turns;
use crate::compaction::{fold, tokens, tokens_of, trim};

impl Turns<'_, '_> {
    /// The texts are compared, so a pointer is never given for one that has been compacted, cut or cleared.
    /// Returns the file that is pointed to.
    pub(super) fn replace_with_pointer(&mut self, output: &mut Output) -> Option<String> {
        let known = output.whole_read.as_ref().and_then(|path| self.run.transcript.text_of(path.as_str()));
        if known == Some(&output.text) && output.text.len() > READ_POINTER.len() {
            self.run.result.savings.pointer_tokens += tokens(output.text.len() - READ_POINTER.len());
            output.text = READ_POINTER.to_owned();
            return output.whole_read.take().map(|path| path.to_string());
        }
        None
    }

    /// The conversation, made smaller first if it would not fit beside `overhead` tokens of tools. If it still
    /// seems not to, it goes all the same: we only estimate, and the server knows.
    pub(super) fn fitted(&mut self, overhead: u64) -> Vec<Message> {
        let (run, room) = (&mut *self.run, self.room.saturating_sub(overhead));
        let mut messages = run.transcript.messages(&self.instructions);
        let at_first = tokens_of(&messages);
        if at_first <= room {
            return messages;
        }
        if let Some(entry) = fold(&run.transcript, run.transcript.task_start(), &run.gate.steps(), room) {
            run.push(entry);
            messages = run.transcript.messages(&self.instructions);
        }
        // More than it must, so that the next few turns start as this one does and a prompt cache holds.
        let size = tokens_of(&messages);
        if let Some(entry) = (size > room).then(|| trim(&run.transcript, size - room * 3 / 4)).flatten() {
            run.push(entry);
            messages = run.transcript.messages(&self.instructions);
        }
        let saved = at_first.saturating_sub(tokens_of(&messages));
        if saved > 0 {
            run.gate.with_memory(|memory| memory.forget_texts(|path| run.transcript.text_of(path).is_some()));
            run.result.savings.compacted_tokens += saved;
            run.notice(format!(
                "compacted the conversation by about {saved} tokens, to fit the model's window"
            ));
        }
        messages
    }
}
