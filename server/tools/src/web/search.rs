//! Searching the web, through the provider that the user has chosen.

use purlin_config::{SearchProvider, WebSearch as Setting};
use purlin_text::one_line;
use reqwest::Client;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{address_for, json_from};
use crate::wording::{counted, listing};
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError};

const RESULTS: usize = 8;
const EXCERPT_BYTES: usize = 500;

/// Brave puts its results under `web`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Page {
    web: Option<Box<Page>>,
    results: Vec<Hit>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hit {
    title: String,
    url: String,
    #[serde(alias = "description")]
    content: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WebSearch {
    /// What to look for.
    query: String,
}

impl Tool for WebSearch {
    const NAME: &'static str = "web_search";
    const DESCRIPTION: &'static str = "Search the web, and get titles, addresses and excerpts.";
    const FAMILY: Family = Family::Web;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.query.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let Setting { provider: Some(provider), url } = context.settings().web_search.clone() else {
            return Err(ToolError::failed(
                "no search provider is set; `web_search.provider` takes brave, searxng or tavily",
            ));
        };
        let (usual, path, variable) = match provider {
            SearchProvider::Brave => {
                (Some("https://api.search.brave.com"), "res/v1/web/search", Some("BRAVE_API_KEY"))
            }
            SearchProvider::Searxng => (None, "search", None),
            SearchProvider::Tavily => (Some("https://api.tavily.com"), "search", Some("TAVILY_API_KEY")),
        };
        let base = url
            .as_deref()
            .or(usual)
            .ok_or_else(|| ToolError::failed("set `web_search.url` to your SearXNG server"))?;
        let key = variable.map(|name| {
            context.environment().get(name).ok_or_else(|| ToolError::Failed(format!("{name} is not set")))
        });
        let key = key.transpose()?.unwrap_or_default().to_owned();
        let endpoint = address_for(Self::NAME, &format!("{}/{path}", base.trim_end_matches('/')))?;
        // The user is shown the query, since that is what leaves the machine.
        let mut url = endpoint.clone();
        url.query_pairs_mut().append_pair("q", &self.query);
        let need = Need::Fetch(url.clone());
        let request = move |client: Client| match provider {
            SearchProvider::Brave => {
                client.get(format!("{url}&count={RESULTS}")).header("X-Subscription-Token", key)
            }
            SearchProvider::Searxng => client.get(format!("{url}&format=json")),
            SearchProvider::Tavily => client
                .post(endpoint)
                .bearer_auth(key)
                .json(&json!({"query": self.query, "max_results": RESULTS})),
        };
        Ok(Effect::act([need], async {
            let page: Page = json_from(request)
                .await
                .map_err(|reason| ToolError::Failed(format!("the search provider failed: {reason}")))?;
            let hits: Vec<_> =
                page.web.map_or(page.results, |web| web.results).into_iter().take(RESULTS).collect();
            let entry = |hit: &Hit| {
                format!(
                    "{}\n  {}\n  {}",
                    hit.title,
                    hit.url,
                    one_line(hit.content.as_deref().unwrap_or_default(), EXCERPT_BYTES)
                )
            };
            Ok(listing(counted(hits.len(), "result"), hits.iter().map(entry)))
        }))
    }
}
