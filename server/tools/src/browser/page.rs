//! Looking at one tab, and acting on it as a person would: with the mouse and the keyboard.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Url;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Chromium;
use super::outline::Tree;
use super::remote::{Remote, Thrown};
use super::tabs::Tab;
use crate::ToolError;

pub(super) const WIDTH: u32 = 1280;
pub(super) const HEIGHT: u32 = 800;
/// Vision models take no taller picture.
const MAX_HEIGHT: f64 = 7680.0;
/// What an action sets off has begun by then.
const REACTION_TIME: Duration = Duration::from_millis(100);

/// Functions that run in the page, with an element as `this`.
pub(super) const TEXT_OF: &str = include_str!("scripts/text_of.js");
const FILL: &str = include_str!("scripts/fill.js");
const CHECK_CLICK: &str = include_str!("scripts/check_click.js");

/// Each key that has a name, with its Windows key code, by which Chromium edits and scrolls.
#[rustfmt::skip]
const KEYS: [(&str, u8); 13] = [
    ("Enter", 13), ("Tab", 9), ("Escape", 27), ("Backspace", 8), ("Delete", 46), ("ArrowLeft", 37), ("ArrowUp", 38),
    ("ArrowRight", 39), ("ArrowDown", 40), ("PageUp", 33), ("PageDown", 34), ("Home", 36), ("End", 35),
];

pub(super) struct Page {
    chromium: Arc<Chromium>,
    id: u32,
    session: String,
}

pub(super) enum Element {
    /// From the page's outline.
    Numbered(u64),
    Selected(String),
}

/// What the methods that we call answer with. Each fills in its own few fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    result: Remote,
    object: Remote,
    exception_details: Option<Thrown>,
    error_text: Option<String>,
    data: String,
    quads: Vec<[f64; 8]>,
}

impl Page {
    pub fn current(chromium: Arc<Chromium>) -> Option<Self> {
        let id = chromium.tabs.current();
        let session = chromium.tabs.with(id, |tab| tab.session.clone()).ok()?;
        Some(Self { chromium, id, session })
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, ToolError> {
        self.chromium.cdp.ask(Some(&self.session), method, params).await
    }

    async fn call(&self, method: &str, params: Value) -> Result<Answer, ToolError> {
        match self.ask(method, params).await? {
            Answer { exception_details: Some(thrown), .. } => {
                Err(ToolError::Failed(format!("in the page: {thrown}")))
            }
            answer => Ok(answer),
        }
    }

    fn of_tab<T: Default>(&self, look: impl FnOnce(&Tab) -> T) -> T {
        self.chromium.tabs.with(self.id, look).unwrap_or_default()
    }

    pub fn console(&self) -> Vec<String> {
        self.of_tab(|tab| tab.console.iter().cloned().collect())
    }

    pub fn network(&self) -> Vec<String> {
        self.of_tab(|tab| tab.requests.iter().map(ToString::to_string).collect())
    }

    pub async fn navigate(&self, url: &Url) -> Result<(), ToolError> {
        let Some(fault) = self.call("Page.navigate", json!({"url": url.as_str()})).await?.error_text else {
            return Ok(());
        };
        let reason = match fault.as_str() {
            "net::ERR_BLOCKED_BY_CLIENT" => self.chromium.tabs.latest_refusal().unwrap_or(fault),
            "net::ERR_SOCKS_CONNECTION_FAILED" => "nothing answers there".to_owned(),
            _ => fault,
        };
        Err(ToolError::Failed(format!("cannot open {url}: {reason}")))
    }

    /// The status of the page's own request, if that was an error.
    pub fn bad_status(&self) -> Option<String> {
        self.of_tab(|tab| tab.requests.iter().rfind(|it| it.is_for(&tab.target.url)).map(ToString::to_string))
            .filter(|it| it.starts_with(['4', '5']))
    }

    /// Waits for any load that an action has set off, and then lists the tabs.
    pub async fn settled(&self) -> String {
        tokio::time::sleep(REACTION_TIME).await;
        let tabs = &self.chromium.tabs;
        let has_loaded = tabs.until(|tabs| !tabs.iter().any(|tab| tab.id == self.id && tab.is_loading)).await;
        // A title that a script sets is announced late, or never.
        if has_loaded && let Ok(title) = self.evaluate("document.title").await {
            tabs.rename(self.id, title.to_string());
        }
        let lines = tabs.list().into_iter().map(|tab| tab.to_string());
        lines.chain((!has_loaded).then(|| "[it is still loading]".to_owned())).collect::<Vec<_>>().join("\n")
    }

    pub async fn evaluate(&self, expression: &str) -> Result<Remote, ToolError> {
        let params = json!({"expression": expression, "replMode": true, "awaitPromise": true});
        let value = self.call("Runtime.evaluate", params).await?.result;
        match &value.object_id {
            Some(object)
                if value.r#type == "object"
                    && value.subtype.as_deref().is_none_or(|it| matches!(it, "array" | "promise")) =>
            {
                self.apply(object, "function () { return this; }", &[]).await
            }
            _ => Ok(value),
        }
    }

    async fn apply(&self, object: &str, function: &str, arguments: &[Value]) -> Result<Remote, ToolError> {
        let mut params =
            json!({"objectId": object, "functionDeclaration": expression(function), "returnByValue": true});
        params["arguments"] = arguments.iter().map(|value| json!({"value": value})).collect();
        params["awaitPromise"] = true.into();
        Ok(self.call("Runtime.callFunctionOn", params).await?.result)
    }

    async fn find(&self, element: &Element) -> Result<String, ToolError> {
        match element {
            Element::Numbered(id) => {
                let found = self.call("DOM.resolveNode", json!({"backendNodeId": id})).await.ok();
                let gone = || {
                    ToolError::Failed(format!("the page has no ref {id} now; take a new browser_snapshot"))
                };
                found.and_then(|it| it.object.object_id).ok_or_else(gone)
            }
            Element::Selected(selector) => {
                let found = self.evaluate(&format!("document.querySelector({})", json!(selector))).await?;
                found
                    .object_id
                    .ok_or_else(|| ToolError::Failed(format!("nothing on the page matches {selector}")))
            }
        }
    }

    pub async fn text(&self, selector: Option<String>) -> Result<String, ToolError> {
        let object = self.find(&Element::Selected(selector.unwrap_or_else(|| ":root".to_owned()))).await?;
        Ok(self.apply(&object, TEXT_OF, &[]).await?.to_string())
    }

    pub async fn outline(&self) -> Result<String, ToolError> {
        let (mut text, top) = (String::new(), self.ask::<Value>("Page.getFrameTree", json!({})).await?);
        let mut frames = vec![&top["frameTree"]];
        while let Some(frame) = frames.pop() {
            let tree = self
                .ask::<Tree>("Accessibility.getFullAXTree", json!({"frameId": frame["frame"]["id"]}))
                .await;
            text +=
                &if text.is_empty() { tree?.lines() } else { tree.map(|it| it.lines()).unwrap_or_default() };
            frames.extend(frame["childFrames"].as_array().into_iter().flatten().rev());
        }
        Ok(text)
    }

    /// Scrolls it into view.
    pub async fn middle_of(&self, element: &Element) -> Result<(f64, f64), ToolError> {
        let id = self.find(element).await?;
        let object = json!({"objectId": id});
        let unseen = || ToolError::failed("that element is not visible");
        self.call("DOM.scrollIntoViewIfNeeded", object.clone()).await.map_err(|_| unseen())?;
        self.apply(&id, CHECK_CLICK, &[]).await?;
        let quads = self.call("DOM.getContentQuads", object).await?.quads;
        let [left, top, _, _, right, bottom, ..] = quads.first().ok_or_else(unseen)?;
        Ok(((left + right) / 2.0, (top + bottom) / 2.0))
    }

    pub async fn click(&self, (x, y): (f64, f64)) -> Result<(), ToolError> {
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y})).await?;
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    pub async fn scroll(&self, pixels: i32) -> Result<(), ToolError> {
        let event =
            json!({"type": "mouseWheel", "x": WIDTH / 2, "y": HEIGHT / 2, "deltaX": 0, "deltaY": pixels});
        self.call("Input.dispatchMouseEvent", event).await.map(drop)
    }

    /// Puts `text` in place of what a field holds, or picks that option of a list.
    pub async fn fill(&self, element: &Element, text: Option<&str>) -> Result<(), ToolError> {
        let object = self.find(element).await?;
        let is_filled = self.apply(&object, FILL, &[text.into()]).await?.value == Some(true.into());
        self.call("DOM.focus", json!({"objectId": object})).await?;
        if let Some(text) = text.filter(|_| !is_filled) {
            self.insert(text).await?;
        }
        Ok(())
    }

    pub async fn insert(&self, text: &str) -> Result<(), ToolError> {
        self.call("Input.insertText", json!({"text": text})).await.map(drop)
    }

    pub async fn press(&self, (key, code): (&str, u8)) -> Result<(), ToolError> {
        for (kind, text) in [("keyDown", if key == "Enter" { "\r" } else { "" }), ("keyUp", "")] {
            let event =
                json!({"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }

    /// Says whether `condition` came true in time. It may throw while one page gives way to the next.
    pub async fn wait_until(&self, condition: &str, patience: Duration) -> Result<bool, ToolError> {
        let started = Instant::now();
        loop {
            let holds = self.evaluate(condition).await.map(|it| it.value == Some(true.into()));
            if matches!(holds, Ok(true)) || started.elapsed() >= patience {
                return holds;
            }
            tokio::time::sleep(REACTION_TIME).await;
        }
    }

    /// A PNG in base64.
    pub async fn screenshot(&self, is_whole: bool) -> Result<String, ToolError> {
        self.call("Page.bringToFront", json!({})).await?;
        let mut params = json!({"format": "png"});
        if is_whole {
            let height = self
                .evaluate("document.documentElement.scrollHeight")
                .await?
                .value
                .and_then(|it| it.as_f64());
            let height = height.unwrap_or(0.0).clamp(HEIGHT.into(), MAX_HEIGHT);
            params["clip"] = json!({"x": 0, "y": 0, "width": WIDTH, "height": height, "scale": 1});
            params["captureBeyondViewport"] = true.into();
        }
        Ok(self.call("Page.captureScreenshot", params).await?.data)
    }

    /// In base64.
    pub async fn pdf(&self) -> Result<String, ToolError> {
        Ok(self.call("Page.printToPDF", json!({"printBackground": true})).await?.data)
    }
}

/// A script's one function, without the `;` that makes it a statement.
pub(super) fn expression(script: &str) -> &str {
    script.trim_end().trim_end_matches(';')
}

pub(super) fn key_named(name: &str) -> Result<(&'static str, u8), String> {
    let found = KEYS.into_iter().find(|(key, _)| key.eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| format!("`key` is one of {}", KEYS.map(|(key, _)| key).join(", ")))
}
