//! What a search needs of the agent, which are redaction and a model for embeddings, and its report.

use std::sync::Arc;
use std::time::Duration;

use purlin_config::Settings;
use purlin_models::{Model, ModelError, ModelSpec};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::search::{SearchParams, SearchReport, SearchResult};
use purlin_text::{Document, one_line};
use purlin_tools::{Redactor, counted};
use purlin_workspace::{Embedder, Findings, Hit, Query, Questions, SearchAids, SearchRequest};
use tokio::runtime::Handle;

use crate::Agent;

const DEFAULT_RESULTS: u32 = 10;
const LINE_BYTES: usize = 160;
/// How long a task waits for one batch. It is enough for a local server to load a model.
pub(crate) const TASKS_PATIENCE: Duration = Duration::from_secs(15);

struct Embeddings {
    name: String,
    /// One that cannot be reached fails each search's embeddings, and nothing else.
    model: Result<Model, String>,
    patience: Duration,
    runtime: Handle,
}

impl Embedder for Embeddings {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        let model = self.model.as_ref()?;
        match self.runtime.block_on(async { tokio::time::timeout(self.patience, model.embed(texts)).await }) {
            Ok(Ok(vectors)) => Ok(vectors),
            Ok(Err(ModelError::Malformed { problem })) => {
                Err(format!("its answer cannot be read: {problem}"))
            }
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err(format!("it did not answer in {} s", self.patience.as_secs())),
        }
    }
}

impl Agent {
    pub(crate) async fn aids(&self, settings: &Settings, patience: Duration) -> SearchAids {
        let environment = self.environment.clone();
        // A redactor knows again what it has met, and the index must not depend on the order of the files.
        let redact = Arc::new(move |text: &str| Redactor::new(&environment).redact(text));
        let Some(written) = settings.embeddings.as_deref().map(str::trim).filter(|it| !it.is_empty()) else {
            return SearchAids { redact, embedder: None };
        };
        let connecting = async {
            let spec: ModelSpec =
                written.parse().map_err(|error| format!("in `search.embeddings`, {error}"))?;
            if !spec.may_embed() {
                return Err("embeddings come from Ollama, or from a server with OpenAI's API".to_owned());
            }
            let models = self.providers(settings.models.clone()).map_err(|error| error.to_string())?;
            models.connect(&spec).await.map_err(|error| error.to_string())
        };
        let (name, model) = (self.redactor.redact(written), connecting.await);
        SearchAids {
            redact,
            embedder: Some(Arc::new(Embeddings { name, model, patience, runtime: Handle::current() })),
        }
    }

    /// For a search of the user's own, which waits as long as the model's server may take.
    pub async fn search_aids(&self) -> Result<(SearchAids, Option<String>), Failure> {
        let (settings, notice) = self.read_settings()?;
        let notice = notice.filter(|notice| notice.contains("search.embeddings"));
        Ok((self.aids(&settings, Duration::from_secs(24 * 3600)).await, notice))
    }
}

/// It blocks.
pub fn search(
    questions: &Questions<'_>,
    params: &SearchParams,
    aids: &SearchAids,
) -> Result<SearchReport, Failure> {
    let request = SearchRequest {
        text: &params.query,
        query: Query::new(&params.query),
        under: questions
            .snapshot()
            .root()
            .confine(params.path.as_deref().unwrap_or_default())
            .map_err(refused)?,
        limit: params.limit.unwrap_or(DEFAULT_RESULTS),
        patience: None,
    };
    let Findings { hits, embeddings, withheld, coverage, warnings, .. } = questions.search(&request, aids)?;
    let result = |hit: Hit| {
        let hit = Hit { document: Document::new((aids.redact)(hit.document.text())).into(), ..hit };
        let focus = hit.focus(&request.query);
        SearchResult {
            path: hit.path.to_string(),
            line: hit.lines.0,
            end_line: hit.lines.1,
            text: one_line(hit.document.line(focus).unwrap_or_default().trim(), LINE_BYTES),
            name: Some(hit.name).filter(|name| !name.is_empty()),
            focus,
        }
    };
    let results: Vec<_> = hits.into_iter().map(result).collect();
    let mut text = format!("{} in {}", counted(results.len(), "result"), counted(coverage.files, "file"));
    text.extend((withheld > 0).then(|| format!(", without {withheld} that may hold credentials")));
    for SearchResult { path, line, name, text: excerpt, .. } in &results {
        text += &format!(
            "\n{path}:{line}:1: {}{excerpt}",
            name.as_ref().map(|it| format!("{it}: ")).unwrap_or_default()
        );
    }
    Ok(SearchReport { results, embeddings, withheld, coverage, warnings, text })
}
