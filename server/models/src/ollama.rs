//! Looking after Ollama's models: which are installed, what they can do, and downloading more.

pub(crate) mod address;

use std::collections::HashMap;

use futures::{StreamExt, stream};
use purlin_config::{Environment, Vendor};
use serde::{Deserialize, Serialize};

use crate::error::ServerError;
use crate::http::Server;
use crate::listing::billions_in;
use crate::stream::Decoder;
use crate::{Installed, ModelError, ModelSpec, Models, Sink};

const QUESTIONS_AT_ONCE: usize = 4;

#[derive(Serialize)]
struct Named<'a> {
    model: &'a str,
}

#[derive(Deserialize)]
struct Tags {
    models: Option<Vec<Tag>>,
}

#[derive(Deserialize)]
struct Tag {
    name: String,
    size: Option<u64>,
    details: Option<Details>,
    /// Set for a model that Ollama forwards to a cloud service.
    remote_host: Option<String>,
}

#[derive(Deserialize)]
struct Details {
    parameter_size: Option<String>,
}

#[derive(Deserialize)]
struct Shown {
    #[serde(default)]
    capabilities: Vec<String>,
}

/// Ollama's own way to install it on this platform, as a line for the user's shell.
pub fn install_command(environment: &Environment) -> &'static str {
    if cfg!(windows) {
        "winget install Ollama.Ollama"
    } else if cfg!(target_os = "macos") && environment.program("brew").is_some() {
        "brew install ollama"
    } else {
        "curl -fsSL https://ollama.com/install.sh | sh"
    }
}

pub(crate) fn is_cloud_tag(tag: &str) -> bool {
    tag.rsplit_once(':').is_some_and(|(_, variant)| variant == "cloud" || variant.ends_with("-cloud"))
}

pub(crate) async fn capabilities(server: &Server, model: &str) -> Result<Vec<String>, ModelError> {
    server.post::<Shown>("api/show", &Named { model }).await.map(|shown| shown.capabilities)
}

/// The newest first, as Ollama lists them.
pub(crate) async fn installed(server: &Server) -> Result<Vec<Installed>, ModelError> {
    let tags: Tags = server.get("api/tags", &[]).await?;
    let describe = |tag: Tag| async move {
        // One damaged model must not hide the others.
        let capabilities = capabilities(server, &tag.name).await.unwrap_or_default();
        let can = |what: &str| capabilities.iter().any(|it| it == what);
        let size = tag.details.and_then(|details| details.parameter_size);
        Installed {
            calls_tools: can("tools"),
            has_vision: Some(can("vision")),
            is_remote: tag.remote_host.is_some()
                || is_cloud_tag(&tag.name)
                || server.endpoint.account.is_some(),
            billions: size.as_deref().and_then(billions_in).or_else(|| billions_in(&tag.name)),
            bytes: tag.size,
            spec: ModelSpec::new(Vendor::Ollama, tag.name),
        }
    };
    Ok(stream::iter(tags.models.unwrap_or_default())
        .map(describe)
        .buffered(QUESTIONS_AT_ONCE)
        .collect()
        .await)
}

impl Models<'_> {
    /// Has Ollama download a model, and reports the bytes done and their total. Dropping the future stops
    /// it, and Ollama goes on from there the next time.
    pub async fn download(
        &self,
        tag: &str,
        on_progress: impl FnMut(u64, u64) + Send,
    ) -> Result<(), ModelError> {
        let server = Server::new(self.endpoint(Vendor::Ollama).await?)?;
        let decoder = Download { layers: HashMap::new(), on_progress };
        let outcome =
            server.stream(server.url("api/pull", &[]), &Named { model: tag }, decoder, &mut |_| {}).await;
        outcome.map_err(|error| match error {
            ModelError::Failed { message, .. } | ModelError::Rejected { message, .. } => {
                ModelError::Download { tag: tag.to_owned(), message }
            }
            ModelError::Cut => {
                ModelError::Download { tag: tag.to_owned(), message: "it broke off".to_owned() }
            }
            other => other,
        })
    }
}

struct Download<Report> {
    /// The bytes done and the total, by digest.
    layers: HashMap<String, (u64, u64)>,
    on_progress: Report,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Progress {
    error: Option<ServerError>,
    status: String,
    digest: String,
    completed: u64,
    total: u64,
}

impl<Report: FnMut(u64, u64)> Decoder for Download<Report> {
    type Output = ();

    fn line(&mut self, line: &str, _: &mut Sink<'_>) -> Result<Option<()>, ModelError> {
        if line.trim().is_empty() {
            return Ok(None);
        }
        let progress: Progress = serde_json::from_str(line).map_err(ModelError::malformed)?;
        if let Some(error) = progress.error {
            return Err(error.into());
        }
        if progress.total > 0 {
            self.layers.insert(progress.digest, (progress.completed.min(progress.total), progress.total));
            let sum = |of: fn(&(u64, u64)) -> u64| self.layers.values().map(of).fold(0, u64::saturating_add);
            (self.on_progress)(sum(|layer| layer.0), sum(|layer| layer.1));
        }
        Ok((progress.status == "success").then_some(()))
    }
}
