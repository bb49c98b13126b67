//! The context planner: what a model is given with a task, out of a budget that is sized to its window.
//!
//! It goes into the task's own message and never into the system's: there it would outrank the user, and end
//! the prompt cache at every task. Whatever is considered is recorded, with the reason for its fate.

mod overview;
mod ranking;
mod why;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use purlin_protocol::context::{Candidate, Part, Share};
use purlin_text::RelPath;
use purlin_tools::Redactor;
use purlin_workspace::{Query, SearchAids, Workspace};

use crate::compaction::tokens;
use crate::transcript::{Entry, Piece, Transcript};

/// In hundredths of the budget, in the order in which they are filled. What one leaves goes to the source.
const SHARES: [(Part, u64); 3] = [(Part::Memory, 30), (Part::Snapshot, 15), (Part::Tree, 15)];

#[rustfmt::skip]
const GREETINGS: &[&str] = &[
    "afternoon", "bye", "cheers", "evening", "goodbye", "greetings", "hello", "hey", "hi", "hiya", "howdy", "morning",
    "thank", "thanks", "yo",
];

#[rustfmt::skip]
const SMALL_TALK: &[&str] = &[
    "a", "again", "all", "are", "can", "day", "do", "doing", "everyone", "friend", "going", "good", "great", "help", "how",
    "is", "it", "lot", "me", "meet", "much", "nice", "please", "purlin", "s", "say", "so", "there", "to", "today", "up",
    "very", "what", "who", "you",
];

/// They are in many tasks, and say nothing of where to look.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "again", "ahead", "all", "code", "continue", "describe", "explain", "file", "fix", "go", "good", "help", "let", "look",
    "make", "need", "no", "now", "ok", "okay", "project", "repo", "see", "show", "some", "sure", "tell", "want", "work", "works", "yes",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Greeting,
    /// The graph will answer it, so only notes can add anything.
    Graph,
    Everything,
}

pub(crate) fn is_greeting(task: &str) -> bool {
    let task = task.to_lowercase();
    let words: Vec<_> = task.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    words.iter().all(|word| GREETINGS.contains(word) || SMALL_TALK.contains(word))
        && (words.iter().any(|word| GREETINGS.contains(word))
            || words.contains(&"you") && words.len() > 2 && words[0] != "can")
}

/// The words of a task that say what it is about.
pub(crate) fn query(task: &str) -> Query {
    let is_noise = |word: &str| FILLER.contains(&word) || word.parse::<u8>().is_ok();
    if is_greeting(task) { Query::default() } else { Query::without(task, is_noise) }
}

/// The most tokens to send unasked. It grows slowly, since each is paid for at every turn.
pub(crate) fn budget(window: u64, free: u64) -> u64 {
    [window / 6, 1500 + window / 48, 8000, free / 2].into_iter().min().unwrap_or_default()
}

#[derive(Default)]
pub(crate) struct Plan {
    pub pieces: Vec<Piece>,
    pub skills: Vec<String>,
    pub shares: Vec<Share>,
    pub candidates: Vec<Candidate>,
    pub warnings: Vec<String>,
}

impl Plan {
    /// Records a tool or a skill, which is sent whatever the budget.
    pub fn grant(&mut self, name: &str, tokens: u64, reason: &str) {
        let (part, name, reason) = (Part::Capabilities, name.to_owned(), reason.to_owned());
        self.candidates.push(Candidate {
            part,
            name,
            included: true,
            tokens,
            reason,
            ..Candidate::default()
        });
    }

    fn pass_over(&mut self, part: Part, name: &str, reason: &str) {
        self.candidates.push(Candidate {
            part,
            name: name.to_owned(),
            reason: reason.to_owned(),
            ..Candidate::default()
        });
    }

    fn used(&self, part: Part) -> u64 {
        self.pieces.iter().filter(|piece| piece.part == part).map(|piece| tokens(piece.text.len())).sum()
    }
}

/// What the model has without the planner.
pub(crate) struct Had {
    /// The latest text under each name. An earlier one has been overruled.
    pieces: HashMap<String, String>,
    /// The files that are among its instructions.
    instructions: HashSet<String>,
    /// Paths, each with numbered lines of the file.
    quoted: Vec<(String, String)>,
    /// Those that earlier tasks read or changed.
    familiar: HashSet<String>,
}

impl Had {
    pub fn by(transcript: &Transcript, plan: &Plan) -> Self {
        let familiar: HashSet<_> = transcript.entries[..transcript.task_start()]
            .iter()
            .flat_map(|entry| match entry {
                Entry::Attachment { path, .. } => std::slice::from_ref(path),
                Entry::Result(result) => result.whole_read.as_slice(),
                Entry::Ended { changed_files, .. } => changed_files,
                _ => &[],
            })
            .cloned()
            .collect();
        let instructions = plan.candidates.iter().filter(|it| it.included && it.part == Part::Instructions);
        Self {
            pieces: transcript.pieces().map(|it| (it.name.clone(), it.text.clone())).collect(),
            instructions: instructions.filter_map(|it| it.path.clone()).collect(),
            quoted: transcript.quoted().map(|(path, text)| (path.to_owned(), text.to_owned())).collect(),
            familiar,
        }
    }

    fn would_repeat(&self, path: &RelPath, lines: &str) -> Option<String> {
        let is_quoted = self.quoted.iter().any(|(file, text)| file == path.as_str() && text.contains(lines));
        (is_quoted || self.instructions.contains(path.as_str()))
            .then(|| "the model has these lines already".to_owned())
    }
}

pub(crate) struct Planner {
    pub workspace: Arc<Workspace>,
    pub redactor: Redactor,
    pub search: SearchAids,
    pub task: String,
    pub scope: Scope,
    pub budget: u64,
    pub had: Had,
}

impl Planner {
    /// It blocks.
    pub fn fill(&self, mut plan: Plan) -> Plan {
        let (query, mut left, mut changed) = (query(&self.task), self.budget, HashSet::new());
        for (part, hundredths) in SHARES.into_iter().chain([(Part::Source, 0)]) {
            let budget = if part == Part::Source { left } else { self.budget * hundredths / 100 };
            let mut share = Portion { plan: &mut plan, had: &self.had, part, budget };
            match (self.scope, part) {
                (Scope::Greeting, _) => share.plan.pass_over(part, "everything", "the task is a greeting"),
                (_, Part::Source) if query.is_empty() => {
                    share.plan.pass_over(part, "everything", "the task has no word to search for")
                }
                (_, Part::Memory) => self.recall(&query, &mut share),
                (Scope::Graph, _) => {
                    share.plan.pass_over(part, "everything", "the graph can answer the task")
                }
                (_, Part::Snapshot) => changed = self.describe_workspace(&mut share),
                (_, Part::Tree) => self.draw_tree(&mut share),
                _ => self.retrieve(&query, &changed, &mut share),
            }
            let used = plan.used(part);
            plan.shares.push(Share { part, budget: Some(budget), used });
            left -= used;
        }
        plan
    }
}

/// One part's share of the budget, as it is filled.
struct Portion<'a> {
    plan: &'a mut Plan,
    had: &'a Had,
    part: Part,
    budget: u64,
}

impl Portion<'_> {
    fn left(&self) -> u64 {
        self.budget - self.plan.used(self.part)
    }

    /// Takes `text` unless the candidate has an `obstacle`, the model has it already, or it does not fit.
    fn offer(&mut self, candidate: Candidate, text: String, obstacle: Option<String>) {
        let (part, size) = (self.part, tokens(text.len()));
        let obstacle = obstacle.or_else(|| match self.left() {
            _ if self.had.pieces.get(&candidate.name) == Some(&text) => {
                Some("the conversation has it already".to_owned())
            }
            left => (size > left).then(|| format!("it takes {size} tokens, and the budget had {left} left")),
        });
        let included = obstacle.is_none();
        self.plan.pieces.extend(included.then(|| Piece { part, name: candidate.name.clone(), text }));
        self.plan.candidates.push(Candidate {
            part,
            included,
            tokens: size,
            reason: obstacle.unwrap_or(candidate.reason),
            ..candidate
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greeting_asks_for_nothing() {
        for task in [
            "hi",
            "Hello there!",
            "Hello, can you help me?",
            "good morning, Purlin",
            "thanks a lot",
            "who are you?",
            "What can you do?",
        ] {
            assert!(is_greeting(task), "{task}");
        }
        for task in ["hi, fix the build", "yes", "do it", "can you do it", "hello.go", "你好吗 parse"] {
            assert!(!is_greeting(task), "{task}");
        }
    }
}
