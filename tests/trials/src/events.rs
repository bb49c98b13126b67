//! What `purlin --events` says of a task, and whether that measures the model at all.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Event {
    Started {
        model: Option<String>,
    },
    Finished(Finished),
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
struct Finished {
    ok: bool,
    error: Option<Failure>,
    flags: Vec<String>,
    usage: Usage,
}

#[derive(Debug, Deserialize)]
struct Failure {
    message: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub model_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` is unknown, which is not free.
    pub cost_usd: Option<f64>,
}

/// Purlin's own account of a trial.
#[derive(Debug, Default)]
pub struct Account {
    /// In full, as Purlin resolved them.
    pub models: BTreeSet<String>,
    pub claimed_ok: bool,
    pub error: Option<String>,
    pub usage: Usage,
}

/// Fails for a task that ended for a reason that says nothing of the model.
pub fn read(lines: &str) -> Result<Account> {
    let mut models = BTreeSet::new();
    for line in lines.lines() {
        match serde_json::from_str(line).map_err(|error| format!("not an event ({error}): {line}"))? {
            Event::Started { model } => models.extend(model),
            Event::Finished(finished) => return conclude(models, finished),
            Event::Other => {}
        }
    }
    Err("Purlin ended without a result".into())
}

fn conclude(models: BTreeSet<String>, Finished { ok, error, flags, usage }: Finished) -> Result<Account> {
    let error = error.map(|failure| failure.message);
    // Some servers count no tokens. A flag then shows that it was the model's answer that failed.
    let has_answered =
        usage.input_tokens > 0 || usage.output_tokens > 0 || (usage.model_calls > 0 && !flags.is_empty());
    if !ok && (!has_answered || flags.iter().any(|flag| flag == "cancelled")) {
        return Err(error.unwrap_or_else(|| "the model did not answer".to_owned()).into());
    }
    Ok(Account { models, claimed_ok: ok, error, usage })
}

/// The message of a Purlin that could not start. A mistake in its arguments is no event, but has one too.
pub fn last_error(lines: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Refusal {
        error: Failure,
    }
    Some(serde_json::from_str::<Refusal>(lines.lines().last()?).ok()?.error.message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(flags: &str, input_tokens: u64) -> String {
        let usage =
            format!(r#"{{"modelCalls":1,"inputTokens":{input_tokens},"outputTokens":0,"costUsd":null}}"#);
        let error = r#"{"message":"it broke"}"#;
        format!(r#"{{"kind":"finished","ok":false,"error":{error},"flags":[{flags}],"usage":{usage}}}"#)
    }

    #[test]
    fn the_model_and_the_result_are_read_and_other_events_are_not() {
        let start = r#"{"kind":"started","model":"ollama:a"}"#;
        let account = read(&[start, r#"{"kind":"novel","x":1}"#, &failed("", 9)].join("\n")).unwrap();
        assert_eq!(account.models, BTreeSet::from(["ollama:a".to_owned()]));
        assert_eq!(
            (account.claimed_ok, account.usage.input_tokens, account.usage.cost_usd),
            (false, 9, None)
        );
    }

    #[test]
    fn a_failure_before_any_token_or_a_cancelled_task_is_no_measurement() {
        assert_eq!(read(&failed("", 0)).unwrap_err().to_string(), "it broke");
        assert!(read(&failed(r#""cancelled""#, 9)).is_err());
        assert!(read("").is_err());
    }

    #[test]
    fn a_guards_failure_counts_even_if_the_server_counts_no_tokens() {
        assert_eq!(read(&failed(r#""noChange""#, 0)).unwrap().error.unwrap(), "it broke");
    }
}
