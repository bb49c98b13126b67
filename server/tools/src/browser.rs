//! A Chromium for the agent to drive, with a profile of its own, under the rules for fetching.
//!
//! [`border`] decides what it may reach, and [`tabs`] follows what it reports. [`page`] acts on a tab for the
//! [`tools`].

mod border;
mod cdp;
mod outline;
mod page;
mod remote;
mod tabs;
mod tools;

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use purlin_protocol::capabilities::Picture;
use purlin_protocol::runtime::{PageReport, TabEntry};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio::task::JoinSet;

use crate::child::{self, Complaints, Leash};
use crate::{Context, FetchRules, Redactor, ToolError};
use border::Border;
use cdp::Cdp;
use page::Page;
use tabs::Tabs;
pub(crate) use tools::tools;

/// In the order in which they are looked for.
const PROGRAMS: &[&str] =
    &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const PICTURE_TIME: Duration = Duration::from_secs(2);
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// It reads commands from descriptor 3 and answers on 4, so no port is open through which to drive it.
const WITH_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

/// Besides the usual ones for automation, these leave it no way to the network but our proxy.
const OPTIONS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--mute-audio",
    "--hide-scrollbars",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-quic",
    "--disable-sync",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--proxy-bypass-list=<-loopback>",
];

#[derive(Default)]
pub(crate) struct Browser {
    running: Mutex<Option<Arc<Chromium>>>,
    launching: tokio::sync::Mutex<()>,
}

/// What a call brings along, in case the browser has to be started for it.
struct Launch {
    command: Command,
    rules: FetchRules,
    redactor: Redactor,
}

struct Chromium {
    cdp: Cdp,
    tabs: Tabs,
    border: Arc<Border>,
    _tasks: JoinSet<()>,
    process: tokio::sync::Mutex<(Child, Leash)>,
    _profile: TempDir,
}

impl Launch {
    fn of(context: &Context) -> Result<Self, ToolError> {
        let installed = || PROGRAMS.iter().find_map(|name| context.environment().program(name));
        let configured =
            context.settings().browser.clone().map(|it| it.into_iter().map(PathBuf::from).collect());
        let words: Vec<_> = configured.or_else(|| Some(vec![installed()?])).ok_or_else(|| {
            ToolError::failed("there is no Chromium or Chrome on PATH; install one, or set `browser.command`")
        })?;
        let mut command = child::command("sh", context.root.path(), context.environment());
        command.args(["-c", WITH_PIPES]).args(words).args(OPTIONS);
        // Chromium refuses to start its sandbox for root.
        #[cfg(unix)]
        command.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        Ok(Self { command, rules: context.fetch_rules(), redactor: context.redactor() })
    }
}

impl Chromium {
    async fn start(Launch { mut command, rules, redactor }: Launch) -> io::Result<(Self, Complaints)> {
        let profile = tempfile::Builder::new().prefix("purlin-browser-").tempdir()?;
        let (border, mut tasks) = (Arc::new(Border::new(rules, redactor)), JoinSet::new());
        let proxy = tokio::net::TcpListener::bind(("127.0.0.1", 0)).await?;
        command.arg(format!("--proxy-server=socks5://{}", proxy.local_addr()?));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // It keeps crash reports and certificates outside its profile.
        command.envs(["XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, profile.path())));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, leash) = child::spawn_owning(command, Some(profile.path()))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ((cdp, events), tabs) = (Cdp::over(input, output, &mut tasks), Tabs::default());
        tasks.spawn(border.clone().serve(proxy));
        tasks.spawn(tabs.clone().follow(events, cdp.clone(), border.clone()));
        let complaints = Complaints::of(&mut child);
        Ok((
            Self { cdp, tabs, border, _tasks: tasks, process: (child, leash).into(), _profile: profile },
            complaints,
        ))
    }

    async fn set_up(&self) -> Result<(), ToolError> {
        let attach = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true});
        self.cdp.order(None, "Fetch.enable", json!({})).await?;
        self.cdp.order(None, "Browser.setDownloadBehavior", json!({"behavior": "deny"})).await?;
        self.cdp.order(None, "Target.setDiscoverTargets", json!({"discover": true})).await?;
        self.cdp.order(None, "Target.setAutoAttach", attach).await
    }

    async fn open_tab(self: &Arc<Self>) -> Result<Page, ToolError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        let created: Created =
            self.cdp.ask(None, "Target.createTarget", json!({"url": "about:blank"})).await?;
        self.tabs.switch_to(self.tabs.once_ready(&created.target_id).await?)?;
        self.page()
    }

    fn page(self: &Arc<Self>) -> Result<Page, ToolError> {
        Page::current(self.clone()).ok_or_else(nothing_is_open)
    }
}

impl Browser {
    fn running(&self) -> Option<Arc<Chromium>> {
        self.running.lock().clone().filter(|it| it.cdp.is_open())
    }

    async fn launched(&self, launch: Launch) -> Result<Arc<Chromium>, ToolError> {
        let _launching = self.launching.lock().await;
        if let Some(chromium) = self.running() {
            chromium.border.go_by(launch.rules);
            return Ok(chromium);
        }
        let unstarted = |reason| ToolError::Failed(format!("the browser did not start: {reason}"));
        let (chromium, complaints) = Chromium::start(launch).await.map_err(|it| unstarted(it.to_string()))?;
        if let Err(error) = chromium.set_up().await {
            return Err(unstarted(format!("{error}{}", complaints.last_words().await)));
        }
        Ok(self.running.lock().insert(chromium.into()).clone())
    }

    pub fn tabs(&self) -> Vec<TabEntry> {
        self.running().map(|it| it.tabs.list()).unwrap_or_default()
    }

    pub async fn report(&self) -> PageReport {
        let Some(page) = self.running().and_then(Page::current) else { return PageReport::default() };
        // A picture that is asked for while one page gives way to the next may never come.
        let picture =
            tokio::time::timeout(PICTURE_TIME, page.screenshot(false)).await.ok().and_then(Result::ok);
        let picture = picture.map(|base64| Picture { media_type: "image/png".to_owned(), base64 });
        PageReport { tabs: self.tabs(), picture, console: page.console(), network: page.network() }
    }

    /// Says whether one was running.
    pub async fn close(&self) -> bool {
        let Some(chromium) = self.running.lock().take() else { return false };
        // It writes to its profile until it has ended, which would leave a part of that behind.
        let closing = async {
            let _ = chromium.cdp.order(None, "Browser.close", json!({})).await;
            chromium.process.lock().await.0.wait().await
        };
        let _ = tokio::time::timeout(CLOSING_TIME, closing).await;
        true
    }
}

fn nothing_is_open() -> ToolError {
    ToolError::failed("no page is open; call browser_navigate first")
}
