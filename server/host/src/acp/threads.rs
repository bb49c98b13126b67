//! A client's sessions. Each is a thread in its chat, and one of a project's conversations here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agent_client_protocol::v1::schema::{
    FileSystemCapabilities, ListSessionsRequest, ListSessionsResponse, LoadSessionRequest,
    LoadSessionResponse, McpServer, NewSessionRequest, NewSessionResponse, SessionId, SessionInfo,
    SessionMode, SessionModeState, SessionNotification, SessionUpdate, SetSessionModeRequest,
    SetSessionModeResponse,
};
use parking_lot::Mutex;
use purlin_agent::{Agent, CancellationToken, Session};
use purlin_config::Environment;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::RunParams;
use purlin_text::RelPath;
use tokio::sync::watch;

use super::turn::Turn;
use super::{Connection, Responder, to_error, updates};
use crate::WIND_DOWN_LIMIT;
use crate::fault::off_the_io_task;
use crate::project::Project;

const ASK: &str = "ask";
const PLAN: &str = "plan";
const YES: &str = "yes";
const MODES: [(&str, &str, &str); 3] = [
    (ASK, "Ask", "Ask before each edit and command"),
    (PLAN, "Plan", "Look and plan, and change nothing"),
    (YES, "Allow all", "Ask nothing; deny rules still hold"),
];

pub(super) struct Threads {
    environment: Environment,
    defaults: RunParams,
    file_methods: Mutex<FileSystemCapabilities>,
    projects: Mutex<HashMap<PathBuf, Arc<Project>>>,
    threads: Mutex<HashMap<SessionId, Arc<Thread>>>,
    /// Each turn holds a receiver.
    work: watch::Sender<()>,
}

pub(super) struct Thread {
    pub id: SessionId,
    pub client: Connection,
    pub file_methods: FileSystemCapabilities,
    pub project: Arc<Project>,
    /// The root as the client spelled it.
    pub folder: PathBuf,
    pub state: Mutex<State>,
    /// A hash of the text that the editor last gave for each file while the disk had the same.
    pub saved_texts: Mutex<HashMap<RelPath, u64>>,
}

pub(super) struct State {
    /// `/clear` and `/resume` put another in its place.
    pub conversation: Session,
    /// All but the task itself.
    pub options: RunParams,
    /// It stops the turn that is under way.
    pub running: Option<CancellationToken>,
    /// For the next turn to say.
    pub notices: Vec<String>,
}

impl Threads {
    pub fn new(environment: Environment, defaults: RunParams) -> Self {
        let (file_methods, projects, threads, work) = Default::default();
        Self { environment, defaults, file_methods, projects, threads, work }
    }

    pub fn set_file_methods(&self, methods: FileSystemCapabilities) {
        *self.file_methods.lock() = methods;
    }

    /// It may block.
    fn project(&self, folder: &Path) -> Result<Arc<Project>, Failure> {
        if !folder.is_absolute() {
            return Err(usage(format!("`cwd` must be an absolute path, and {} is not", folder.display())));
        }
        let mut projects = self.projects.lock();
        if let Some(project) = projects.get(folder) {
            return Ok(project.clone());
        }
        let project = Arc::new(Project::open(folder, self.environment.clone())?);
        Ok(projects.entry(folder.to_owned()).or_insert(project).clone())
    }

    /// It may block.
    fn open(
        &self,
        folder: PathBuf,
        id: Option<&str>,
        servers: &[McpServer],
        client: Connection,
    ) -> Result<Arc<Thread>, Failure> {
        let project = self.project(&folder)?;
        let conversation = project.agent().session(id)?;
        let id = SessionId::new(conversation.id());
        let open = || {
            conversation.set_plan(self.defaults.plan);
            let notices = servers.iter().filter_map(|server| offer(server, project.agent()).err()).collect();
            let options = RunParams { plan: false, ..self.defaults.clone() };
            let state = Mutex::new(State { conversation, options, running: None, notices });
            let file_methods = self.file_methods.lock().clone();
            Arc::new(Thread {
                id: id.clone(),
                client,
                file_methods,
                project,
                folder,
                state,
                saved_texts: Mutex::default(),
            })
        };
        Ok(self.threads.lock().entry(id.clone()).or_insert_with(open).clone())
    }

    /// The commands follow the answer, since a client drops updates for a session that it has not heard of.
    pub async fn start(
        self: Arc<Self>,
        request: NewSessionRequest,
        responder: Responder<NewSessionResponse>,
        client: Connection,
    ) {
        let opening = off_the_io_task(move || {
            let thread = self.open(request.cwd, None, &request.mcp_servers, client)?;
            Ok((updates::commands(thread.project.agent().commands()), thread))
        });
        match opening.await {
            Ok((commands, thread)) => {
                let _ = responder.respond(NewSessionResponse::new(thread.id.clone()).modes(thread.modes()));
                thread.send(commands);
            }
            Err(failure) => _ = responder.respond_with_error(to_error(failure)),
        }
    }

    pub async fn load(
        self: Arc<Self>,
        request: LoadSessionRequest,
        client: Connection,
    ) -> Result<LoadSessionResponse, Failure> {
        off_the_io_task(move || {
            let id = request.session_id.to_string();
            let stored = self.project(&request.cwd)?.agent().show_session(&id)?;
            let thread = self.open(request.cwd, Some(&id), &request.mcp_servers, client)?;
            updates::replay(stored).for_each(|update| thread.send(update));
            thread.send(updates::commands(thread.project.agent().commands()));
            Ok(LoadSessionResponse::new().modes(thread.modes()))
        })
        .await
    }

    /// Without a folder, those of the projects that are open and of the working folder.
    pub async fn list(
        self: Arc<Self>,
        request: ListSessionsRequest,
    ) -> Result<ListSessionsResponse, Failure> {
        off_the_io_task(move || {
            let mut folders: Vec<_> = match request.cwd {
                Some(folder) => vec![folder],
                None => self.projects.lock().keys().cloned().chain(std::env::current_dir()).collect(),
            };
            folders.sort();
            folders.dedup();
            let mut sessions = Vec::new();
            for folder in folders {
                let stored = self.project(&folder)?.agent().sessions()?.sessions.into_iter();
                sessions.extend(
                    stored.map(|it| SessionInfo::new(it.id, &folder).title(it.name.unwrap_or(it.title))),
                );
            }
            Ok(ListSessionsResponse::new(sessions))
        })
        .await
    }

    fn find(&self, id: &SessionId) -> Result<Arc<Thread>, Failure> {
        self.threads
            .lock()
            .get(id)
            .cloned()
            .ok_or_else(|| usage(format!("the session {id} is not open; load it first")))
    }

    pub fn set_mode(&self, request: &SetSessionModeRequest) -> Result<SetSessionModeResponse, Failure> {
        let (thread, mode) = (self.find(&request.session_id)?, request.mode_id.to_string());
        if MODES.iter().all(|(id, ..)| *id != mode) {
            return Err(usage(format!("there is no mode `{mode}`; the modes are {ASK}, {PLAN} and {YES}")));
        }
        let is_stricter = mode != thread.mode() && (mode == PLAN || thread.mode() == YES);
        let mut state = thread.state.lock();
        // A task keeps the rights that it began with.
        if let Some(running) = state.running.as_ref().filter(|_| is_stricter) {
            running.cancel();
            thread.send(updates::aside("Stopped", "the task began in a mode that allows more"));
        }
        state.conversation.set_plan(mode == PLAN);
        state.options.yes = mode == YES;
        state.options.overdrive = mode == YES && self.defaults.overdrive;
        Ok(SetSessionModeResponse::new())
    }

    /// Done before the next message is read, so that a cancel which follows at once finds the turn.
    pub fn begin_turn(&self, id: &SessionId) -> Result<Turn, Failure> {
        let (thread, cancel) = (self.find(id)?, CancellationToken::new());
        let mut state = thread.state.lock();
        if state.running.is_some() {
            return Err(refused("a task is under way here; wait for it or cancel it"));
        }
        state.running = Some(cancel.clone());
        Ok(Turn::new(thread.clone(), cancel, self.work.subscribe()))
    }

    pub fn cancel(&self, id: &SessionId) {
        self.find(id).iter().for_each(|thread| thread.cancel());
    }

    pub async fn finish(&self) {
        self.threads.lock().values().for_each(|thread| thread.cancel());
        let _ = tokio::time::timeout(WIND_DOWN_LIMIT, self.work.closed()).await;
        let projects: Vec<_> = self.projects.lock().values().cloned().collect();
        futures::future::join_all(projects.iter().map(|project| project.stop())).await;
    }
}

impl Thread {
    /// It fails only once the client has gone, and then there is nobody to tell.
    pub fn send(&self, update: SessionUpdate) {
        let _ = self.client.send_notification(SessionNotification::new(self.id.clone(), update));
    }

    pub fn mode(&self) -> &'static str {
        match &*self.state.lock() {
            state if state.conversation.is_plan() => PLAN,
            State { options, .. } if options.yes || options.overdrive => YES,
            _ => ASK,
        }
    }

    fn modes(&self) -> SessionModeState {
        let mode = |(id, name, text): (&'static str, &str, &str)| {
            SessionMode::new(id, name).description(text.to_owned())
        };
        SessionModeState::new(self.mode(), MODES.map(mode).into())
    }

    pub fn cancel(&self) {
        self.state.lock().running.iter().for_each(CancellationToken::cancel);
    }
}

/// The error is a notice.
fn offer(server: &McpServer, agent: &Agent) -> Result<(), String> {
    let mut definition = purlin_config::McpServer::default();
    let name = match server {
        McpServer::Stdio(server) => {
            (definition.command, definition.args) = (Some(server.command.display().to_string()), server.args.clone());
            definition.env = server.env.iter().map(|it| (it.name.clone(), it.value.as_str().into())).collect();
            &server.name
        }
        McpServer::Http(server) => {
            definition.url = Some(server.url.clone());
            definition.headers = server.headers.iter().map(|it| (it.name.clone(), it.value.clone())).collect();
            &server.name
        }
        _ => return Err("the editor offered an MCP server that is neither a program nor Streamable HTTP, and it is not used".to_owned()),
    };
    agent.offer_server(name.clone(), definition);
    Ok(())
}
