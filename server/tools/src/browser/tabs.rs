//! The browser's tabs, each with its console and its requests, as its events tell of them.

use std::collections::VecDeque;
use std::sync::Arc;

use purlin_protocol::runtime::TabEntry;
use purlin_text::head;
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::border::Border;
use super::cdp::{Cdp, Message, TIME_LIMIT};
use super::page::{HEIGHT, WIDTH};
use super::remote::{Remote, Thrown, printed};
use crate::ToolError;

const KEPT_LINES: usize = 200;
const LINE_BYTES: usize = 2000;
const MAX_TABS: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Tabs(watch::Sender<State>);

#[derive(Default)]
struct State {
    tabs: Vec<Tab>,
    opened: u32,
    current: u32,
    /// The latest addresses that the border has turned away, each with the reason.
    refusals: VecDeque<(String, String)>,
}

#[derive(Clone, Default)]
pub(super) struct Tab {
    pub id: u32,
    pub session: String,
    pub target: Target,
    pub console: VecDeque<String>,
    pub requests: VecDeque<Exchange>,
    pub is_loading: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Target {
    pub target_id: String,
    #[serde(rename = "type")]
    kind: String,
    pub url: String,
    title: String,
}

#[derive(Clone)]
pub(super) struct Exchange {
    id: String,
    request: Request,
    outcome: Option<String>,
}

#[derive(Clone, Deserialize)]
struct Request {
    method: String,
    url: String,
}

#[derive(Deserialize)]
struct Response {
    status: u16,
}

#[derive(Deserialize)]
struct Logged {
    level: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
enum Event {
    #[serde(rename = "Target.attachedToTarget")]
    Attached { session_id: String, target_info: Target },
    #[serde(rename = "Target.targetInfoChanged")]
    Changed { target_info: Target },
    #[serde(rename = "Target.targetDestroyed")]
    Destroyed { target_id: String },
    #[serde(rename = "Fetch.requestPaused")]
    Paused { request_id: String, request: Request },
    #[serde(rename = "Page.frameStartedLoading")]
    Loading { frame_id: String },
    #[serde(rename = "Page.frameStoppedLoading")]
    Loaded { frame_id: String },
    #[serde(rename = "Page.javascriptDialogOpening")]
    Dialog { r#type: String, message: String },
    #[serde(rename = "Runtime.consoleAPICalled")]
    Printed { r#type: String, args: Vec<Remote> },
    #[serde(rename = "Runtime.exceptionThrown")]
    Threw { exception_details: Thrown },
    #[serde(rename = "Log.entryAdded")]
    Logged { entry: Logged },
    #[serde(rename = "Network.requestWillBeSent")]
    Sent { request_id: String, request: Request, redirect_response: Option<Response> },
    #[serde(rename = "Network.responseReceived")]
    Answered { request_id: String, response: Response },
    #[serde(rename = "Network.loadingFailed")]
    Failed { request_id: String, error_text: String },
}

impl Tabs {
    pub async fn follow(self, mut events: mpsc::Receiver<Message>, cdp: Cdp, border: Arc<Border>) {
        let mut judgements = JoinSet::new();
        while let Some(Message { session_id, method, params, .. }) = events.recv().await {
            while judgements.try_join_next().is_some() {}
            let message = Value::from_iter([("method", method.into()), ("params", params)]);
            match Event::deserialize(message) {
                Ok(Event::Paused { request_id, request }) => {
                    judgements.spawn(self.clone().judge(
                        request_id,
                        request.url,
                        cdp.clone(),
                        border.clone(),
                    ));
                }
                Ok(event) => self.0.send_modify(|state| state.take_in(session_id.as_deref(), event, &cdp)),
                Err(_) => {}
            }
        }
    }

    async fn judge(self, id: String, url: String, cdp: Cdp, border: Arc<Border>) {
        let admitting = async { border.admit(&Url::parse(&url).map_err(ToolError::failed)?).await };
        match admitting.await {
            Ok(()) => cdp.tell(None, "Fetch.continueRequest", json!({"requestId": id})),
            Err(reason) => {
                self.0.send_modify(|state| keep(&mut state.refusals, (clipped(&url), reason.to_string())));
                cdp.tell(
                    None,
                    "Fetch.failRequest",
                    json!({"requestId": id, "errorReason": "BlockedByClient"}),
                );
            }
        }
    }

    pub fn list(&self) -> Vec<TabEntry> {
        let state = self.0.borrow();
        let entry = |Tab { id, target, .. }: &Tab| TabEntry {
            id: *id,
            url: clipped(&target.url),
            title: clipped(&target.title),
            current: *id == state.current,
        };
        state.tabs.iter().map(entry).collect()
    }

    pub fn current(&self) -> u32 {
        self.0.borrow().current
    }

    pub fn with<T>(&self, id: u32, look: impl FnOnce(&Tab) -> T) -> Result<T, ToolError> {
        let found = self.0.borrow().tabs.iter().find(|tab| tab.id == id).map(look);
        found.ok_or_else(|| ToolError::Failed(format!("there is no tab {id}")))
    }

    pub fn switch_to(&self, id: u32) -> Result<(), ToolError> {
        self.with(id, |_| ())?;
        self.0.send_modify(|state| state.current = id);
        Ok(())
    }

    pub fn rename(&self, id: u32, title: String) {
        self.0.send_modify(|state| {
            state
                .tabs
                .iter_mut()
                .filter(|tab| tab.id == id)
                .for_each(|tab| tab.target.title.clone_from(&title))
        });
    }

    pub fn latest_refusal(&self) -> Option<String> {
        self.0.borrow().refusals.back().map(|(_, reason)| reason.clone())
    }

    /// Says whether that came about in time.
    pub async fn until(&self, holds: impl Fn(&[Tab]) -> bool) -> bool {
        tokio::time::timeout(TIME_LIMIT, self.0.subscribe().wait_for(|state| holds(&state.tabs)))
            .await
            .is_ok()
    }

    pub async fn once_ready(&self, target: &str) -> Result<u32, ToolError> {
        let id_in = |tabs: &[Tab]| tabs.iter().find(|tab| tab.target.target_id == target).map(|tab| tab.id);
        self.until(|tabs| id_in(tabs).is_some() || tabs.len() >= MAX_TABS).await;
        id_in(&self.0.borrow().tabs)
            .ok_or_else(|| ToolError::Failed(format!("no tab opened; there can be {MAX_TABS}")))
    }
}

impl State {
    fn take_in(&mut self, session: Option<&str>, event: Event, cdp: &Cdp) {
        match event {
            Event::Attached { session_id, target_info } => self.attach(session_id, target_info, cdp),
            Event::Changed { target_info } => {
                if let Some(tab) =
                    self.tabs.iter_mut().find(|it| it.target.target_id == target_info.target_id)
                {
                    tab.target = target_info;
                }
            }
            Event::Destroyed { target_id } => {
                self.tabs.retain(|tab| tab.target.target_id != target_id);
                if self.tabs.iter().all(|tab| tab.id != self.current) {
                    self.current = self.tabs.last().map_or(0, |tab| tab.id);
                }
            }
            event => {
                if let Some(tab) = self.tabs.iter_mut().find(|tab| Some(&*tab.session) == session) {
                    tab.take_in(event, &self.refusals, cdp);
                }
            }
        }
    }

    /// A new target waits for us, so nothing that it does at its start is missed.
    fn attach(&mut self, session: String, target: Target, cdp: &Cdp) {
        let tell = |method, params| cdp.tell(Some(&session), method, params);
        if target.kind == "page" && self.tabs.len() >= MAX_TABS {
            cdp.tell(None, "Target.closeTarget", json!({"targetId": target.target_id}));
        } else if target.kind == "page" {
            ["Page.enable", "Runtime.enable", "Network.enable", "Log.enable"]
                .into_iter()
                .for_each(|it| tell(it, json!({})));
            let screen = json!({"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": false});
            tell("Emulation.setDeviceMetricsOverride", screen);
            self.opened += 1;
            self.tabs.push(Tab { id: self.opened, session: session.clone(), target, ..Tab::default() });
        }
        tell("Runtime.runIfWaitingForDebugger", json!({}));
    }
}

impl Tab {
    fn take_in(&mut self, event: Event, refusals: &VecDeque<(String, String)>, cdp: &Cdp) {
        match event {
            Event::Loading { frame_id } if frame_id == self.target.target_id => self.is_loading = true,
            Event::Loaded { frame_id } if frame_id == self.target.target_id => self.is_loading = false,
            Event::Dialog { r#type, message } => {
                let accept = matches!(&*r#type, "alert" | "beforeunload");
                cdp.tell(Some(&self.session), "Page.handleJavaScriptDialog", json!({"accept": accept}));
                self.print(&format!("{type} ({})", if accept { "accepted" } else { "dismissed" }), &message);
            }
            Event::Printed { r#type, args } => self.print(&r#type, &printed(&args)),
            Event::Threw { exception_details } => self.print("uncaught", &exception_details.to_string()),
            Event::Logged { entry } => self.print(&entry.level, &entry.text),
            Event::Sent { request_id, request, redirect_response } => {
                if let Some(response) = redirect_response {
                    self.conclude(&request_id, |_| response.status.to_string());
                }
                let request = Request { url: clipped(&request.url), ..request };
                if !request.url.starts_with("data:") {
                    keep(&mut self.requests, Exchange { id: request_id, request, outcome: None });
                }
            }
            Event::Answered { request_id, response } => {
                self.conclude(&request_id, |_| response.status.to_string())
            }
            Event::Failed { request_id, error_text } => self.conclude(&request_id, |url| {
                let refusal =
                    refusals.iter().rev().find(|it| it.0 == url && error_text.contains("BLOCKED_BY_CLIENT"));
                refusal.map_or(error_text, |(_, reason)| reason.clone())
            }),
            _ => {}
        }
    }

    fn print(&mut self, kind: &str, text: &str) {
        keep(&mut self.console, format!("{kind}: {}", clipped(text)));
    }

    fn conclude(&mut self, id: &str, outcome: impl FnOnce(&str) -> String) {
        if let Some(exchange) =
            self.requests.iter_mut().rfind(|it| it.id == id).filter(|it| it.outcome.is_none())
        {
            exchange.outcome = Some(outcome(&exchange.request.url));
        }
    }
}

impl Exchange {
    pub fn is_for(&self, url: &str) -> bool {
        self.request.url == url
    }
}

impl std::fmt::Display for Exchange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Request { method, url } = &self.request;
        match self.outcome.as_deref().unwrap_or("…") {
            status if status.len() <= 3 => write!(formatter, "{status} {method} {url}"),
            fault => write!(formatter, "failed {method} {url} ({fault})"),
        }
    }
}

fn clipped(text: &str) -> String {
    match head(text, LINE_BYTES) {
        "" => text[..text.floor_char_boundary(LINE_BYTES)].to_owned(),
        start => start.to_owned(),
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T) {
    latest.drain(..(latest.len() + 1).saturating_sub(KEPT_LINES));
    latest.push_back(item);
}
