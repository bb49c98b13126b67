//! Setting a task up, and choosing its route.

use std::sync::Arc;

use purlin_models::Provider;
use purlin_protocol::run::{Event, RunParams, TaskResult};
use purlin_tools::{Bash, Gate, Host, Mode, Setup, Supervision};

use crate::evidence::Evidence;
use crate::ledger::one_line;
use crate::log::Log;
use crate::run::Run;
use crate::stop::{Stop, bare_result};
use crate::transcript::{Entry, Transcript};
use crate::turns::{self, Briefing};
use crate::{Agent, Caller, Session, direct, lock};

const TITLE_BYTES: usize = 72;
pub(crate) const BUSY: &str = "this conversation is busy with another task; wait for it or cancel it";
pub(crate) const SECRETS_OFF: &str =
    "redaction is OFF: keys and passwords go to the model as they are. `/secrets on` turns it back on";
const OVERDRIVE: &str = "OVERDRIVE: nothing is asked, and files outside the project can be read and changed. \
    Only deny rules hold";

enum Route {
    Direct(direct::Request),
    Model(Arc<dyn Provider>),
}

impl Agent {
    /// The first words of a task, which name its conversation and its checkpoint.
    pub(crate) fn title(&self, task: &str) -> String {
        let redacted = self.redactor.redact(task);
        match one_line(&redacted, TITLE_BYTES) {
            title if title == "…" => redacted[..redacted.floor_char_boundary(TITLE_BYTES)].to_owned(),
            title => title,
        }
    }

    /// An error comes only before the task has begun.
    pub(crate) async fn carry_out(
        &self,
        params: &RunParams,
        session: &Session,
        caller: Caller<'_>,
    ) -> Result<TaskResult, Stop> {
        if params.task.trim().is_empty() {
            return Err(Stop::misconfigured("the task is empty; say what you want done"));
        }
        Bash::check_settings(&self.environment).map_err(Stop::misconfigured)?;
        let settings = self.settings(caller.host)?;
        let (history, problem) = self.history();
        if let Some(problem) = problem {
            caller.host.emit(Event::notice(format!("this conversation is not being saved: {problem}")));
        }
        let mut memory = session.memory.try_lock().map_err(|_| Stop::failed(BUSY))?;
        let _claim = history.claim(session.id()).map_err(Stop::failed)?.ok_or_else(|| Stop::failed(BUSY))?;
        let transcript = Transcript::load(history, session.id()).map_err(Stop::failed)?;
        memory.begin_task(&params.task, history.reads(session.id()).map_err(Stop::failed)?.as_deref());

        let modes = lock(&session.modes).clone();
        let route = match direct::parse(&params.task).filter(|_| !params.no_direct) {
            Some(request) => Route::Direct(request),
            None => {
                let connecting = purlin_models::connect(
                    modes.model.as_deref().or(params.model.as_deref()),
                    &self.environment,
                );
                Route::Model(
                    caller.cancel.run_until_cancelled(connecting).await.ok_or_else(Stop::cancelled)??,
                )
            }
        };
        let model =
            if let Route::Model(provider) = &route { Some(provider.spec().to_string()) } else { None };
        let supervision = match params {
            RunParams { overdrive: true, .. } => Supervision::Overdrive,
            RunParams { yes: true, .. } => Supervision::Yes,
            _ => Supervision::Ask,
        };
        let is_plan = params.plan || modes.is_plan;
        let mode = Mode { supervision, is_plan, redacts: !modes.shows_secrets, diagnoses: model.is_some() };

        let (title, context_window) = (self.title(&params.task), settings.context_window);
        let log = Log::begin(caller.host, history, &self.redactor, session.id(), &title);
        let setup = Setup {
            workspace: self.workspace.clone(),
            environment: &self.environment,
            host: &log,
            cancel: caller.cancel,
            history,
            conversation: session.id(),
            title,
            settings,
            mode,
            redactor: self.redactor.clone(),
        };
        let mut run = Run {
            gate: Gate::new(setup, memory.clone()),
            log: &log,
            caller,
            workspace: &self.workspace,
            redactor: &self.redactor,
            evidence: Evidence::new(self.workspace.root().path(), &self.environment),
            transcript,
            flags: Default::default(),
            result: bare_result(Ok(()), session.id()),
        };
        log.emit(Event::Started { model });
        for (_, warning) in
            [(params.overdrive, OVERDRIVE), (modes.shows_secrets, SECRETS_OFF)].iter().filter(|it| it.0)
        {
            log.emit(Event::Notice { message: (*warning).to_owned(), loud: true });
        }
        run.push(Entry::Task { text: params.task.clone() });
        run.evidence.intent(&self.redactor.redact(&params.task)).await;

        let ending = match route {
            Route::Direct(request) => direct::carry_out(&mut run, request).await,
            Route::Model(provider) => {
                turns::converse(&mut run, provider.as_ref(), Briefing { params, is_plan, context_window })
                    .await
            }
        };
        let result = run.finish(ending).await;
        *memory = run.gate.with_memory(std::mem::take);
        Ok(result)
    }
}
