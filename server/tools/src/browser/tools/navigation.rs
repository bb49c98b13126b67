//! Starting the browser, and choosing what it shows.

use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::browser::{Launch, nothing_is_open};
use crate::web::address_for;
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {}

impl Tool for Start {
    const NAME: &'static str = "browser_launch";
    const DESCRIPTION: &'static str = "Start the browser with an empty tab. browser_navigate does so too.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (launch, runtime) = (Launch::of(context)?, context.resources.runtime.clone());
        Ok(Effect::act([], async move {
            let chromium = runtime.browser.launched(launch).await?;
            let page = if let Ok(page) = chromium.page() { page } else { chromium.open_tab().await? };
            Ok(page.settled().await)
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Close {}

impl Tool for Close {
    const NAME: &'static str = "browser_close";
    const DESCRIPTION: &'static str = "Close the browser. Its cookies and history go with it.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let runtime = context.resources.runtime.clone();
        Ok(Effect::act([], async move {
            Ok(if runtime.browser.close().await {
                "The browser is closed."
            } else {
                "No browser was running."
            }
            .to_owned())
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Tabs {
    /// The tab for the other tools to act on.
    switch: Option<u32>,
    /// The tab to close.
    close: Option<u32>,
}

impl Tool for Tabs {
    const NAME: &'static str = "browser_tabs";
    const DESCRIPTION: &'static str = "List the browser's tabs, switch to one or close one.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let chromium = context.resources.runtime.browser.running().ok_or_else(nothing_is_open)?;
        Ok(Effect::act([], async move {
            self.switch.map(|id| chromium.tabs.switch_to(id)).transpose()?;
            if let Some(id) = self.close {
                let target = chromium.tabs.with(id, |tab| tab.target.target_id.clone())?;
                chromium.cdp.order(None, "Target.closeTarget", json!({"targetId": target})).await?;
                chromium.tabs.until(|tabs| tabs.iter().all(|tab| tab.id != id)).await;
            }
            let lines: Vec<_> = chromium.tabs.list().iter().map(ToString::to_string).collect();
            Ok(if lines.is_empty() { "No tab is open.".to_owned() } else { lines.join("\n") })
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Navigate {
    /// An http or https address, or a file's path.
    url: String,
    /// True to keep the current tab as it is.
    #[serde(default)]
    new_tab: bool,
}

impl Tool for Navigate {
    const NAME: &'static str = "browser_navigate";
    const DESCRIPTION: &'static str =
        "Open a web page or a project's HTML file in a real browser, which runs its scripts.";
    const FAMILY: Family = Family::Browser;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.url.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let url = match self.url.contains("://") {
            true => address_for(Self::NAME, &self.url)?,
            false if is_host_and_port(&self.url) => address_for(Self::NAME, &format!("http://{}", self.url))?,
            false => {
                let place = context.root.join(&context.confine(&self.url)?);
                let problem =
                    "`url` is no file of the project's, and does not begin with http:// or https://";
                Url::from_file_path(&place)
                    .ok()
                    .filter(|_| place.is_file())
                    .ok_or_else(|| ToolError::invalid(Self::NAME, problem))?
            }
        };
        let (launch, runtime) = (Launch::of(context)?, context.resources.runtime.clone());
        Ok(Effect::act((url.scheme() != "file").then(|| Need::Fetch(url.clone())), async move {
            let chromium = runtime.browser.launched(launch).await?;
            chromium.border.agree_to(&url);
            chromium.border.admit(&url).await?;
            let page = match chromium.page() {
                Ok(page) if !self.new_tab => page,
                _ => chromium.open_tab().await?,
            };
            page.navigate(&url).await?;
            Ok(page.settled().await
                + &page.bad_status().map_or(String::new(), |status| format!("\n[{status}]")))
        }))
    }
}

fn is_host_and_port(text: &str) -> bool {
    text.split('/')
        .next()
        .and_then(|it| it.rsplit_once(':'))
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}
