//! Saving what an address holds as a new file.

use std::io::Write;
use std::time::Duration;

use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use super::request::{Response, cause, open};
use super::{FetchRules, MAX_REDIRECTS, address_for, unfetched};
use crate::files::NewFile;
use crate::files::entries::hex;
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError};

const MAX_BYTES: u64 = 1 << 30;
const SILENCE_LIMIT: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Download {
    /// The address.
    url: String,
    /// Relative to the project's root. It must not exist.
    path: String,
    /// The checksum that it must have.
    sha256: Option<String>,
}

impl Tool for Download {
    const NAME: &'static str = "download";
    const DESCRIPTION: &'static str = "Download an http or https address to a new file.";
    const FAMILY: Family = Family::Web;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.url.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (url, file) = (address_for(Self::NAME, &self.url)?, NewFile::at(&self.path, context)?);
        let (rules, cancel) = (context.fetch_rules(), context.resources.cancel.clone());
        let needs = [Need::Fetch(url.clone()), file.need(format!("Save {url} as {}", file.path))];
        Ok(Effect::act(needs, async move {
            let saving = async {
                let response = timeout(SILENCE_LIMIT, follow(url.clone(), &rules))
                    .await
                    .map_err(|_| unfetched(&url, silent()))??;
                save(response, &file, self.sha256.as_deref()).await.map_err(|reason| unfetched(&url, reason))
            };
            let (bytes, checksum) =
                cancel.run_until_cancelled(saving).await.ok_or(ToolError::Cancelled)??;
            Ok(format!("Saved {}: {}, SHA-256 {checksum}.", self.path, counted(bytes as usize, "byte")))
        }))
    }
}

fn silent() -> String {
    format!("nothing came for {SILENCE_LIMIT:?}")
}

async fn follow(mut url: Url, rules: &FetchRules) -> Result<reqwest::Response, ToolError> {
    // A site that the user has just agreed to may redirect within itself.
    let agreed = (!rules.admits(&url)).then(|| url.origin());
    for _ in 0..=MAX_REDIRECTS {
        match open(&url, &rules.addresses(&url).await?, "*/*")
            .await
            .map_err(|reason| unfetched(&url, reason))?
        {
            Response::Content(response) => return Ok(response),
            Response::Redirect(next) if agreed == Some(next.origin()) || rules.admits(&next) => url = next,
            Response::Redirect(next) => {
                return Err(unfetched(
                    &url,
                    format!("it redirects to {next}, which needs consent of its own; download that"),
                ));
            }
        }
    }
    Err(unfetched(&url, format!("it redirects more than {MAX_REDIRECTS} times")))
}

/// Returns its size and its checksum. The file appears only when it is whole.
async fn save(
    mut response: reqwest::Response,
    file: &NewFile,
    expected: Option<&str>,
) -> Result<(u64, String), String> {
    let (mut staged, announced) = (file.stage().map_err(|it| it.to_string())?, response.content_length());
    let (mut hasher, mut bytes) = (Sha256::new(), 0);
    while let Some(chunk) =
        timeout(SILENCE_LIMIT, response.chunk()).await.map_err(|_| silent())?.map_err(cause)?
    {
        bytes += chunk.len() as u64;
        if announced.unwrap_or(0).max(bytes) > MAX_BYTES {
            return Err(format!("it is over the limit of {} GiB", MAX_BYTES >> 30));
        }
        hasher.update(&chunk);
        staged.write_all(&chunk).map_err(|it| it.to_string())?;
    }
    let checksum = hex(&hasher.finalize());
    if expected.is_some_and(|expected| !expected.trim().eq_ignore_ascii_case(&checksum)) {
        return Err(format!("its checksum is {checksum}, so it was not kept"));
    }
    file.keep(staged).map_err(|it| it.to_string())?;
    Ok((bytes, checksum))
}
