//! The numeric environment variables that tune requests.

use std::num::NonZeroU32;
use std::time::Duration;

use purlin_config::Environment;

use crate::ModelError;

/// How long a server may stay silent. Generous, because a model on a CPU reads a long prompt for minutes.
pub(crate) fn patience(environment: &Environment) -> Result<Duration, ModelError> {
    let seconds = positive_number(environment, "PURLIN_MODEL_TIMEOUT", "a positive whole number of seconds")?;
    Ok(Duration::from_secs(seconds.unwrap_or(600).into()))
}

/// Ollama's own default holds little more than the tool definitions. It lowers ours to what a model supports.
pub(crate) fn ollama_context_length(environment: &Environment) -> Result<u32, ModelError> {
    let tokens = positive_number(environment, "OLLAMA_CONTEXT_LENGTH", "a positive whole number of tokens")?;
    Ok(tokens.unwrap_or(32_768))
}

fn positive_number(
    environment: &Environment,
    name: &'static str,
    expected: &'static str,
) -> Result<Option<u32>, ModelError> {
    let parsed = environment.get(name).map(|text| text.trim().parse().map(NonZeroU32::get));
    parsed.transpose().map_err(|_| ModelError::InvalidVariable { name, expected })
}
