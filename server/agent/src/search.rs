//! What a search needs of the agent, which are redaction and a model for embeddings, and its report.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use purlin_config::{Environment, ModelSettings, Settings};
use purlin_models::{Keys, Model, ModelError, ModelSpec, Models};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::search::{SearchParams, SearchReport, SearchResult};
use purlin_text::one_line;
use purlin_tools::{Redactor, counted};
use purlin_workspace::{Embedder, Findings, Hit, Query, Questions, SearchAids, SearchRequest};
use tokio::runtime::Handle;
use tokio::sync::OnceCell;

use crate::Agent;

const DEFAULT_RESULTS: u32 = 10;
const LINE_BYTES: usize = 160;
/// How long a task waits for one batch. It is enough for a local server to load a model.
pub(crate) const TASKS_PATIENCE: Duration = Duration::from_secs(15);

/// How long tasks go without a server that did not answer.
const RESPITE: Duration = Duration::from_secs(300);

struct Embeddings {
    name: String,
    /// A fault here fails each search's embeddings, and nothing else.
    spec: Result<ModelSpec, String>,
    access: (Environment, Arc<Keys>, ModelSettings),
    model: OnceCell<Model>,
    patience: Duration,
    timed_out: Arc<Mutex<Option<Instant>>>,
    runtime: Handle,
}

impl Embedder for Embeddings {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        let (spec, (environment, keys, settings)) = (self.spec.as_ref()?, &self.access);
        if self.timed_out.lock().is_some_and(|time| time.elapsed() < RESPITE) {
            return Err("it did not answer a short while ago".to_owned());
        }
        let connect = async || Models::new(environment, keys, settings.clone())?.connect(spec).await;
        let asking = async { self.model.get_or_try_init(connect).await?.embed(texts).await };
        match self.runtime.block_on(async { tokio::time::timeout(self.patience, asking).await }) {
            Ok(Ok(vectors)) => Ok(vectors),
            Ok(Err(ModelError::Malformed { problem })) => {
                Err(format!("its answer cannot be read: {problem}"))
            }
            Ok(Err(error)) => Err(one_line(&error.to_string(), 2 * LINE_BYTES)),
            Err(_) => {
                *self.timed_out.lock() = Some(Instant::now());
                Err(format!("it did not answer in {} s", self.patience.as_secs()))
            }
        }
    }
}

impl Agent {
    pub(crate) fn aids(&self, settings: &Settings, patience: Duration) -> SearchAids {
        let (environment, keys) = (self.environment.clone(), self.keys.met());
        // A redactor knows again what it has met, and the index must not depend on the order of the files.
        let redact = Arc::new(move |text: &str| {
            let redactor = Redactor::new(&environment);
            keys.iter().for_each(|key| redactor.remember_key(key));
            redactor.redact(text)
        });
        let Some(written) = settings.embeddings.as_deref().map(str::trim).filter(|it| !it.is_empty()) else {
            return SearchAids { redact, embedder: None };
        };
        let spec = match written.parse::<ModelSpec>() {
            Ok(spec) if spec.may_embed() => Ok(spec),
            Ok(_) => Err("embeddings come from Ollama, or from a server with OpenAI's API".to_owned()),
            Err(error) => Err(format!("in `search.embeddings`, {error}")),
        };
        let embeddings = Embeddings {
            name: self.redactor.redact(written),
            spec,
            access: (self.environment.clone(), self.keys.clone(), settings.models.clone()),
            model: OnceCell::new(),
            patience,
            timed_out: if patience <= TASKS_PATIENCE {
                self.embeddings_timed_out.clone()
            } else {
                Arc::default()
            },
            runtime: Handle::current(),
        };
        SearchAids { redact, embedder: Some(Arc::new(embeddings)) }
    }

    /// For a search of the user's own, which waits as long as the model's server may take.
    pub fn search_aids(&self) -> Result<(SearchAids, Option<String>), Failure> {
        let reading = self.read_settings()?;
        let (notice, settings) = (reading.notice_of_trust(), reading.settings);
        let notice = notice.filter(|notice| notice.contains("search.embeddings"));
        Ok((self.aids(&settings, Duration::from_secs(24 * 3600)), notice))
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
    let Findings { hits, embeddings, withheld, coverage, warnings, .. } =
        questions.search(&request, aids)?.redacted(&*aids.redact);
    let result = |hit: Hit| {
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
