//! Vectors for texts, from Ollama or from a server with OpenAI's API.

use purlin_config::Vendor;
use serde::{Deserialize, Serialize};

use crate::{Model, ModelError, ModelSpec};

/// No tokenizer makes more than 512 tokens of this, which is all that the smallest models take.
const SAFE_BYTES: usize = 500;

#[derive(Serialize)]
struct Question<'a> {
    model: &'a str,
    input: &'a [&'a str],
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "embeddings")]
enum Answer {
    Ollama { embeddings: Vec<Vec<f32>> },
    OpenAi { data: Vec<Item> },
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl ModelSpec {
    pub fn may_embed(&self) -> bool {
        !matches!(self.vendor(), Some(Vendor::Anthropic | Vendor::Gemini))
    }
}

impl Model {
    /// One vector for each text. Ollama cuts a text that is too long, and others refuse it: they get its start.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError> {
        let cut_to =
            |bytes| texts.iter().map(|text| &text[..text.floor_char_boundary(bytes)]).collect::<Vec<_>>();
        match self.embed_whole(&cut_to(usize::MAX)).await {
            Err(ModelError::Rejected { status: 400 | 413 | 500, .. })
                if texts.iter().any(|it| it.len() > SAFE_BYTES) =>
            {
                self.embed_whole(&cut_to(SAFE_BYTES)).await
            }
            outcome => outcome,
        }
    }

    async fn embed_whole(&self, input: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let path = if self.spec.vendor() == Some(Vendor::Ollama) { "api/embed" } else { "embeddings" };
        let vectors = match self.server.post(path, &Question { model: self.spec.model(), input }).await? {
            Answer::Ollama { embeddings } => embeddings,
            Answer::OpenAi { mut data } => {
                data.sort_by_key(|item| item.index);
                data.into_iter().map(|item| item.embedding).collect()
            }
        };
        if vectors.len() != input.len()
            || vectors.iter().any(|it| it.is_empty() || it.len() != vectors[0].len())
        {
            return Err(ModelError::malformed("it does not have one vector of one length for each text"));
        }
        Ok(vectors)
    }
}
