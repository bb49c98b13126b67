//! What a task's own words say about the context that it needs.

const MAX_TERMS: usize = 16;

#[rustfmt::skip]
const ASKING: &[&str] = &[
    "are", "describe", "did", "does", "explain", "find", "give", "how", "is", "list", "locate", "show", "summarise",
    "summarize", "tell", "trace", "walk", "what", "what's", "when", "where", "where's", "which", "who", "why",
];

#[rustfmt::skip]
const CHANGING: &[&str] = &[
    "add", "change", "correct", "create", "delete", "edit", "extract", "fix", "implement", "improve", "make", "mend",
    "modify", "move", "refactor", "remove", "rename", "reorder", "repair", "replace", "rewrite", "update", "write",
];

const POLITE: &[&str] = &["please", "can", "could", "would", "you", "just", "now", "also"];

#[rustfmt::skip]
const FILLER: &[&str] = &[
    "about", "after", "all", "and", "any", "before", "bug", "but", "called", "calls", "class", "code", "file", "for",
    "from", "function", "has", "have", "instead", "into", "its", "method", "not", "should", "than", "that", "the",
    "their", "them", "then", "there", "this", "too", "use", "used", "was", "were", "will", "with", "work", "works",
];

/// Whether the task is a change or a fix. Only a task that opens as a question, and has no clause that
/// orders a change, is not: a window too many costs less than a second call.
pub fn is_change(task: &str) -> bool {
    let clauses = clauses(task);
    !clauses.first().is_some_and(|it| ASKING.contains(&it[0].as_str()))
        || clauses.iter().any(|it| is_verb_of_change(&it[0]))
}

/// The words of each clause in lower case, from the first that is not mere politeness. None is empty.
pub fn clauses(task: &str) -> Vec<Vec<String>> {
    let task = task.to_lowercase().replace(" and ", ",").replace(" then ", ",").replace(". ", ",");
    let words = |clause: &str| {
        clause
            .split_whitespace()
            .skip_while(|word| POLITE.contains(word))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    task.split([',', ';', ':', '?', '!', '\n']).map(words).filter(|words| !words.is_empty()).collect()
}

pub fn is_verb_of_change(word: &str) -> bool {
    CHANGING.contains(&word)
}

/// What the task quotes, then its names, then its other words.
pub(super) fn terms(task: &str) -> Vec<String> {
    let quoted = ['`', '"'].into_iter().flat_map(|quote| task.split(quote).skip(1).step_by(2));
    let is_in_name = |it: char| it.is_alphanumeric() || "_$.:#".contains(it);
    let words = task.split(|it| !is_in_name(it)).map(|word| word.trim_matches(['.', ':', '#']));
    let is_telling = |word: &&str| {
        let lowercase = word.to_lowercase();
        word.len() > 2 && ![ASKING, CHANGING, POLITE, FILLER].iter().any(|it| it.contains(&&*lowercase))
    };
    let is_name = |word: &&str| word.chars().skip(1).any(|it| !it.is_lowercase());
    let (names, plain): (Vec<_>, Vec<_>) = words.filter(is_telling).partition(is_name);
    let mut terms: Vec<String> = Vec::new();
    for term in quoted.chain(names).chain(plain) {
        if terms.len() < MAX_TERMS && !terms.iter().any(|known| known == term) {
            terms.push(term.to_owned());
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pure_question_is_no_change() {
        for task in
            ["How does Store.Get work?", "Can you explain where we add users", "which update is last?"]
        {
            assert!(!is_change(task), "{task}");
        }
        for task in
            ["Store.Get panics", "Why does Get fail? Please fix it.", "find the leak and mend it", "yes"]
        {
            assert!(is_change(task), "{task}");
        }
    }

    #[test]
    fn quotations_and_names_come_before_words() {
        let found = terms("Fix the retry in Client.do_get: it says \"no such host\".");
        assert_eq!(found[..3], ["no such host", "Client.do_get", "retry"]);
    }
}
