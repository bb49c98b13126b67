//! Guessing at what a mistyped name was meant to be, and the one way of saying so.

/// Comparing two texts takes the product of their lengths.
const MAX_TYPED_BYTES: usize = 256;

/// The one of `known` that `typed` is most likely a slip for.
pub fn likely<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = (typed.len() <= MAX_TYPED_BYTES).then(|| typed.to_lowercase())?;
    let score = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    let scored = known.into_iter().filter(|it| it.len() <= 2 * MAX_TYPED_BYTES).map(|it| (score(it), it));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    likely(typed, known).map(|name| format!("did you mean `{name}`?"))
}

/// "there is no KIND `typed`", and then a guess, or else `advice`.
pub fn no_such<'a>(
    kind: &str,
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
    advice: &str,
) -> String {
    format!("there is no {kind} `{typed}`; {}", did_you_mean(typed, known).as_deref().unwrap_or(advice))
}

/// Whether `typed` is `name` but for letter case and one keystroke.
pub(crate) fn is_nearly(typed: &str, name: &str) -> bool {
    typed.len().abs_diff(name.len()) <= 1
        && strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase()) <= 1
}
