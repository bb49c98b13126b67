//! The facts of earlier tasks, from the record and without a model, so that nothing in them is made up.

use purlin_protocol::run::Step;
use purlin_text::one_line;

use crate::transcript::{CallResult, Entry};

const QUOTED_BYTES: usize = 600;
const ITEM_BYTES: usize = 160;
const ITEMS_LISTED: usize = 15;

/// Of at most about `max_bytes`. The oldest tasks go first.
pub(crate) fn of_tasks(entries: &[Entry], steps: &[Step], max_bytes: usize) -> String {
    let tasks: Vec<_> = entries.chunk_by(|_, next| !matches!(next, Entry::Task { .. })).collect();
    let (mut accounts, mut room) = (Vec::new(), max_bytes);
    for task in tasks.iter().rev() {
        let account = words_of(task) + &deeds_of(task);
        let Some(left) = room.checked_sub(account.len()) else { break };
        accounts.insert(0, account);
        room = left;
    }
    let mut ledger =
        "[Purlin's record of the earlier tasks. Their files and outputs are no longer here: read again \
                      what you need.]\n"
            .to_owned();
    if accounts.len() < tasks.len() {
        ledger += &format!("Older tasks left out: {}.\n", tasks.len() - accounts.len());
    }
    ledger + &accounts.concat() + &list("Steps", steps.iter().map(Step::to_string)) + "[End of the record.]"
}

fn words_of(task: &[Entry]) -> String {
    let asked = task.iter().filter_map(|entry| match entry {
        Entry::Task { text } | Entry::Queued { text } => {
            Some(format!("The user said: {}\n", one_line(text, QUOTED_BYTES)))
        }
        _ => None,
    });
    let reply = task.iter().rev().find_map(|entry| match entry {
        Entry::Assistant { text, calls, .. } if calls.is_empty() => Some(one_line(text, QUOTED_BYTES)),
        _ => None,
    });
    asked.chain(reply.map(|reply| format!("- The reply, unchecked: {reply}\n"))).collect()
}

/// What was read, run and changed in one task, and how it ended.
pub(crate) fn deeds_of(task: &[Entry]) -> String {
    let results = || {
        task.iter().filter_map(|entry| if let Entry::Result(result) = entry { Some(result) } else { None })
    };
    let attached = task.iter().filter_map(|it| {
        if let Entry::Attachment { path, .. } | Entry::Image { path, .. } = it {
            Some(path.clone())
        } else {
            None
        }
    });
    let read =
        results().filter(|it| it.tool == "read_file" && it.ending.is_none()).map(|it| it.subject.clone());
    let with_ending = |CallResult { tool, subject, ending, .. }: &CallResult| {
        let subject =
            if subject.is_empty() { String::new() } else { format!(" `{}`", one_line(subject, ITEM_BYTES)) };
        Some(format!("{tool}{subject} ({})", one_line(ending.as_ref()?, ITEM_BYTES)))
    };
    let mut deeds = list("- Read", attached.chain(read))
        + &list("- Commands and failures", results().filter_map(with_ending));
    for entry in task {
        if let Entry::Ended { outcome, changed_files } = entry {
            deeds += &list("- Changed", changed_files.iter().cloned());
            deeds += &format!("- Ended: {}\n", one_line(outcome, QUOTED_BYTES));
        }
    }
    deeds
}

/// Each item once, at its last place, and only the last few. Empty when there are none.
pub(crate) fn list(label: &str, items: impl DoubleEndedIterator<Item = String>) -> String {
    let mut seen = std::collections::HashSet::new();
    let mut items: Vec<_> = items.rev().filter(|item| seen.insert(item.clone())).collect();
    if items.len() > ITEMS_LISTED {
        let more = items.drain(ITEMS_LISTED..).count();
        items.push(format!("{more} others"));
    }
    items.reverse();
    if items.is_empty() { String::new() } else { format!("{label}: {}\n", items.join("; ")) }
}
