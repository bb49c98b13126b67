//! Asking servers which models they have.

use std::path::Path;
use std::time::Duration;

use purlin_config::{Dollars, Rates, Vendor};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::http::{Endpoint, Server, is_loopback};
use crate::{Account, Key, ModelError, ModelSpec, Models, Price, ollama};

const PATIENCE: Duration = Duration::from_secs(10);
const MAX_PAGES: usize = 200;

/// Most lists do not say what a model is for, but its name does.
#[rustfmt::skip]
const NOT_FOR_CHAT: [&str; 12] = [
    "audio", "babbage", "dall-e", "davinci", "embed", "image", "moderation", "realtime", "sora", "transcribe",
    "tts", "whisper",
];

/// A model in Ollama or LM Studio.
#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub spec: ModelSpec,
    pub calls_tools: bool,
    pub has_vision: Option<bool>,
    /// Ollama only passes its requests on to a cloud service.
    pub is_remote: bool,
    /// Of parameters.
    pub billions: Option<f64>,
    pub bytes: Option<u64>,
}

/// A model in a vendor's own list.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub spec: ModelSpec,
    pub price: Option<Price>,
}

/// One page, in Anthropic's, OpenAI's or Gemini's words.
#[derive(Deserialize)]
struct Page {
    data: Option<Vec<Entry>>,
    models: Option<Vec<GeminiEntry>>,
    has_more: Option<bool>,
    last_id: Option<String>,
    #[serde(rename = "nextPageToken")]
    next_page_token: Option<String>,
}

#[derive(Default, Deserialize)]
struct Entry {
    id: String,
    lifecycle: Option<String>,
    supported_parameters: Option<Vec<String>>,
    pricing: Option<Pricing>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GeminiEntry {
    name: Option<String>,
    supported_generation_methods: Option<Vec<String>>,
}

/// OpenRouter's: dollars for one token, negative if they vary.
#[derive(Deserialize)]
struct Pricing {
    prompt: Option<String>,
    completion: Option<String>,
    input_cache_read: Option<String>,
    input_cache_write: Option<String>,
}

impl Pricing {
    fn price(&self) -> Option<Price> {
        let rate = |text: &Option<String>| Dollars::try_from(text.as_ref()?.parse::<f64>().ok()? * 1e6).ok();
        let (cache_read, cache_write) = (rate(&self.input_cache_read), rate(&self.input_cache_write));
        Some(
            Rates { input: rate(&self.prompt)?, output: rate(&self.completion)?, cache_read, cache_write }
                .into(),
        )
    }
}

impl Page {
    fn entries(self) -> impl Iterator<Item = Entry> {
        let lacks = |list: &Option<Vec<String>>, word| {
            list.as_ref().is_some_and(|it| !it.iter().any(|it| it == word))
        };
        let gemini = self.models.filter(|_| self.data.is_none()).into_iter().flatten();
        let gemini = gemini.filter(move |it| !lacks(&it.supported_generation_methods, "generateContent"));
        let names = gemini.filter_map(|it| Some(it.name?.trim_start_matches("models/").to_owned()));
        self.data.into_iter().flatten().chain(names.map(|id| Entry { id, ..Entry::default() })).filter(
            move |it| {
                it.lifecycle.as_deref() != Some("retired")
                    && !lacks(&it.supported_parameters, "tools")
                    && !NOT_FOR_CHAT.iter().any(|word| it.id.contains(word))
            },
        )
    }
}

impl Models<'_> {
    /// `vendor` is Ollama or LM Studio.
    pub async fn installed(&self, vendor: Vendor) -> Result<Vec<Installed>, ModelError> {
        if vendor == Vendor::Ollama {
            return ollama::installed(&self.quick_server(vendor, PATIENCE).await?).await;
        }
        // LM Studio offers tools to every model, in a prompt of its own if the model's template has none.
        let describe = |Listed { spec, .. }| Installed {
            calls_tools: true,
            has_vision: None,
            is_remote: false,
            billions: billions_in(spec.model()),
            bytes: None,
            spec,
        };
        Ok(self.listed(vendor).await?.into_iter().map(describe).collect())
    }

    /// The servers that may have local models. LM Studio's port is tried only if there is a sign of it.
    pub fn local_vendors(&self) -> Vec<Vendor> {
        let home = self.environment.get("HOME").or(self.environment.get("USERPROFILE"));
        let has_lm_studio = self.stated_url(Vendor::LmStudio).is_some()
            || home.is_some_and(|home| Path::new(home).join(".lmstudio").is_dir());
        [Vendor::Ollama].into_iter().chain(has_lm_studio.then_some(Vendor::LmStudio)).collect()
    }

    /// Every page of the vendor's list, less the models that are known not to do an agent's work.
    pub async fn listed(&self, vendor: Vendor) -> Result<Vec<Listed>, ModelError> {
        let server = self.quick_server(vendor, PATIENCE).await?;
        let (size, cursor_name) = match vendor {
            Vendor::Anthropic => (Some(("limit", "1000")), "after_id"),
            Vendor::Gemini => (Some(("pageSize", "1000")), "pageToken"),
            _ => (None, "after"),
        };
        let (mut listed, mut cursor) = (Vec::new(), None::<String>);
        for _ in 0..MAX_PAGES {
            let query: Vec<_> =
                size.into_iter().chain(cursor.as_deref().map(|it| (cursor_name, it))).collect();
            let mut page: Page = server.get("models", &query).await?;
            let last = page.last_id.take().filter(|_| page.has_more == Some(true));
            cursor = last.or(page.next_page_token.take()).filter(|it| !it.is_empty());
            listed.extend(page.entries().filter_map(|Entry { id, pricing, .. }| {
                let spec = format!("{vendor}:{id}").parse().ok()?;
                Some(Listed { price: self.price(&spec).or_else(|| pricing?.price()), spec })
            }));
            if cursor.is_none() {
                return Ok(listed);
            }
        }
        Err(ModelError::malformed(format!("its list of models has more than {MAX_PAGES} pages")))
    }

    /// Like [`Self::price`], but OpenRouter is asked, since it has too many models for any table.
    pub async fn look_up_price(&self, spec: &ModelSpec) -> Option<Price> {
        if self.price(spec).is_some() || self.seller(spec) != Some(Vendor::OpenRouter) {
            return self.price(spec);
        }
        let listed = self.listed(Vendor::OpenRouter).await.ok()?;
        listed.into_iter().find(|it| it.spec.model() == spec.model())?.price
    }

    /// Makes one request that costs nothing, with `key`, to the server that it is for.
    pub async fn try_key(&self, vendor: Vendor, key: &Key) -> Result<(), ModelError> {
        let endpoint = self.keyless_endpoint(vendor)?;
        let key = endpoint.account.is_some().then(|| key.clone());
        let server = Server::new(Endpoint { key, patience: PATIENCE, ..endpoint })?;
        // OpenRouter shows its list to anyone.
        let path = if vendor == Vendor::OpenRouter { "key" } else { "models" };
        server.get::<IgnoredAny>(path, &[]).await.map(drop)
    }

    /// Why `spec` could not be asked now, as far as can be told for free.
    pub async fn obstacle(&self, spec: &ModelSpec) -> Option<String> {
        match spec {
            ModelSpec::Named { vendor: vendor @ (Vendor::Ollama | Vendor::LmStudio), .. } => {
                match self.installed(*vendor).await {
                    Ok(all) => {
                        (!all.iter().any(|it| it.spec.is(spec))).then(|| "it is not installed".to_owned())
                    }
                    Err(error) => Some(error.summary()),
                }
            }
            ModelSpec::Named { vendor, .. } => {
                self.keys.find(&Account::Vendor(*vendor)).await.err().map(|error| error.summary())
            }
            ModelSpec::Compatible { base_url, .. } if is_loopback(base_url) => {
                let addresses = base_url.socket_addrs(|| None).unwrap_or_default();
                let connection = tokio::net::TcpStream::connect(&addresses[..]).await;
                connection.err().map(|_| "its server is not running".to_owned())
            }
            ModelSpec::Compatible { .. } => None,
        }
    }
}

/// The number of parameters in "30.5B", "135M" or "qwen3-coder:30b-a3b".
pub(crate) fn billions_in(text: &str) -> Option<f64> {
    text.to_lowercase().split([':', '-', '_', '/']).find_map(|word| {
        let mut units = [('m', 1e-3), ('b', 1.0), ('t', 1e3)].into_iter();
        units.find_map(|(unit, factor)| Some(word.strip_suffix(unit)?.parse::<f64>().ok()? * factor))
    })
}
