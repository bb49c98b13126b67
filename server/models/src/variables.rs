//! The numeric environment variables that tune requests.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use purlin_config::Environment;

use crate::ModelError;

/// Generous, because a model on a CPU reads a long prompt for minutes.
const PATIENCE_SECONDS: u32 = 600;
const RETRIES: u32 = 4;

/// How long a server may stay silent.
pub(crate) fn patience(environment: &Environment) -> Result<Duration, ModelError> {
    let seconds = number(environment, "PURLIN_MODEL_TIMEOUT", "a positive whole number of seconds")?;
    Ok(Duration::from_secs(seconds.map_or(PATIENCE_SECONDS, NonZeroU32::get).into()))
}

/// Ollama's own default holds little more than the tool definitions. It lowers ours to what a model supports.
pub(crate) fn ollama_context_length(environment: &Environment) -> Result<u32, ModelError> {
    let tokens = number(environment, "OLLAMA_CONTEXT_LENGTH", "a positive whole number of tokens")?;
    Ok(tokens.map_or(32_768, NonZeroU32::get))
}

/// How often a request that failed is sent again.
pub(crate) fn retries(environment: &Environment) -> Result<u32, ModelError> {
    Ok(number(environment, "PURLIN_MODEL_RETRIES", "a whole number")?.unwrap_or(RETRIES))
}

fn number<Number: FromStr>(
    environment: &Environment,
    name: &'static str,
    expected: &'static str,
) -> Result<Option<Number>, ModelError> {
    let parsed = environment.get(name).map(|text| text.trim().parse());
    parsed.transpose().map_err(|_| ModelError::InvalidVariable { name: name.to_owned(), expected })
}
