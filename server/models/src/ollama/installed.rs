//! Chooses a model when the user named none.

use std::time::Duration;

use purlin_config::Environment;
use serde::{Deserialize, Serialize};

use crate::ModelError;
use crate::http::Server;

const LISTING_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Listing {
    models: Option<Vec<ListedModel>>,
}

#[derive(Deserialize)]
struct ListedModel {
    name: String,
    /// Set for a model that Ollama forwards to a cloud service.
    remote_host: Option<String>,
}

#[derive(Serialize)]
struct ShowRequest<'a> {
    model: &'a str,
}

#[derive(Deserialize)]
struct ModelDetails {
    #[serde(default)]
    capabilities: Vec<String>,
}

/// The tag of the most recently installed model that can call tools. Never a cloud model: sending code
/// elsewhere is for the user to decide.
pub(crate) async fn choose_installed_model(environment: &Environment) -> Result<String, ModelError> {
    let server = super::server(environment, "Check OLLAMA_HOST".to_owned())?;
    let server = server.with_patience_of_at_most(LISTING_PATIENCE);
    let origin = server.origin();
    let reason = match first_with_tools(&server).await {
        Ok(Some(tag)) => return Ok(tag),
        Ok(None) => format!("Ollama at {origin} has no local model that can call tools"),
        Err(ModelError::Unreachable { .. } | ModelError::Stalled { .. }) => {
            format!("no Ollama answers at {origin}")
        }
        Err(error) => format!("Ollama's models cannot be listed: {error}"),
    };
    Err(ModelError::NoModel { reason })
}

pub(crate) async fn installed_tags(environment: &Environment) -> Result<Vec<String>, ModelError> {
    let server = super::server(environment, String::new())?.with_patience_of_at_most(Duration::from_secs(1));
    let listing: Listing = server.get("api/tags").await?;
    Ok(listing.models.into_iter().flatten().map(|model| model.name).collect())
}

async fn first_with_tools(server: &Server) -> Result<Option<String>, ModelError> {
    let listing: Listing = server.get("api/tags").await?;
    // Ollama lists the newest first.
    for model in listing.models.into_iter().flatten().filter(|model| model.remote_host.is_none()) {
        match server.post::<ModelDetails>("api/show", &ShowRequest { model: &model.name }).await {
            Ok(details) if details.capabilities.iter().any(|name| name == "tools") => {
                return Ok(Some(model.name));
            }
            // One damaged model must not hide the others.
            Ok(_) | Err(ModelError::Rejected { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}
