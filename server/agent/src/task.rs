//! Setting a task up, and choosing its route.

use purlin_protocol::run::{Event, RunParams, TaskResult};
use purlin_text::one_line;
use purlin_tools::{Bash, Call, Gate, Host, Mode, Supervision};

use crate::delegation::{Delegation, Lineage};
use crate::evidence::Evidence;
use crate::log::Log;
use crate::models::{Chosen, Needs, kind_of};
use crate::run::Run;
use crate::stop::{Stop, bare_result};
use crate::transcript::{Entry, Transcript};
use crate::turns::{self, Briefing};
use crate::{Agent, Caller, Session, direct, images};

/// Some 300,000 tokens.
const MAX_TASK_BYTES: usize = 1 << 20;
const TITLE_BYTES: usize = 72;
pub(crate) const BUSY: &str = "this conversation is busy with another task; wait for it or cancel it";
pub(crate) const SECRETS_OFF: &str =
    "redaction is OFF: keys and passwords go to the model as they are. `/secrets on` turns it back on";
const OVERDRIVE: &str = "OVERDRIVE: nothing is asked, and files outside the project can be read and changed. \
    Only deny rules hold";

enum Route {
    Direct(direct::Request),
    /// One tool, which the user or their schedule has named.
    Call(Call),
    Model(Box<Chosen>),
}

pub(crate) fn check_length(bytes: usize) -> Result<(), String> {
    if bytes <= MAX_TASK_BYTES {
        return Ok(());
    }
    Err(format!(
        "the task has {bytes} bytes, and the limit is {} MiB; put the long part in a file, and name that",
        MAX_TASK_BYTES >> 20
    ))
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
        lineage: &Lineage,
    ) -> Result<TaskResult, Stop> {
        if params.task.trim().is_empty() {
            return Err(Stop::misconfigured("the task is empty; say what you want done"));
        }
        check_length(params.task.len()).map_err(Stop::misconfigured)?;
        if params.max_cost.is_some_and(|dollars| dollars < 0.0) {
            return Err(Stop::misconfigured("the cost limit must be 0 or more"));
        }
        Bash::check_settings(&self.environment).map_err(Stop::misconfigured)?;
        let is_helper = lineage.depth > 0;
        let settings =
            lineage.bound(if is_helper { self.quiet_settings()? } else { self.settings(caller.host)? });
        let (history, problem) = self.history();
        if let Some(problem) = problem {
            caller.host.emit(Event::notice(format!("this conversation is not being saved: {problem}")));
        }
        let mut memory = session.memory.try_lock().map_err(|_| Stop::failed(BUSY))?;
        let _claim = history.claim(session.id()).map_err(Stop::failed)?.ok_or_else(|| Stop::failed(BUSY))?;
        let transcript = Transcript::load(history, session.id()).map_err(Stop::failed)?;
        memory.begin_task(&params.task, history.reads(session.id()).map_err(Stop::failed)?.as_deref());

        let modes = session.modes.lock().clone();
        let given_images = images::given(self.workspace.root(), &params.images)?;
        let kind = kind_of(&params.task);
        if !is_helper {
            let notices = caller.unless_cancelled(async { Ok(self.start_plugins().await?) }).await?;
            notices.into_iter().for_each(|notice| caller.host.emit(Event::notice(notice)));
        }
        let skills = self.open_skills(params.skills.clone()).await?;
        let needs_model = params.no_direct || !given_images.is_empty() || !skills.is_empty();
        let route = match direct::parse(&params.task).filter(|_| !needs_model) {
            _ if let Some(call) = &params.call => {
                Route::Call(self.validate(&call.name, &serde_json::json!(call.arguments).to_string())?)
            }
            Some(request) => Route::Direct(request),
            None => {
                let models = self.providers(settings.models.clone())?;
                let choosing = self.model_for(Needs { kind, params }, &models, session, caller);
                Route::Model(caller.unless_cancelled(choosing).await?.into())
            }
        };
        let model =
            if let Route::Model(chosen) = &route { Some(chosen.model.spec.to_string()) } else { None };
        let supervision = Supervision::of(params.yes, params.overdrive);
        let is_plan = params.plan || modes.is_plan;
        // What a schedule calls is held to all that a model is.
        let has_model = model.is_some() || lineage.parent.is_some();
        let mode = Mode { supervision, is_plan, redacts: !modes.shows_secrets, has_model };

        let (title, context_window) = (self.title(&params.task), settings.context_window);
        let log = Log::begin(self, caller.host, session.id(), &title);
        if let Some((conversation, parent)) = &lineage.parent {
            log.write(|history, run| history.set_parent(run, conversation, *parent));
        }
        let own =
            RunParams { model: model.clone().or(modes.model).or(params.model.clone()), ..params.clone() };
        let delegation =
            Delegation::new(self, (&log, caller.cancel), own, lineage, (session.id(), log.run()));
        let setup = delegation.setup(title, settings, mode);
        let search = setup.search.clone();
        let mut run = Run {
            gate: Gate::new(setup, memory.clone()),
            log: &log,
            caller,
            workspace: &self.workspace,
            redactor: &self.redactor,
            evidence: Evidence::new(self.workspace.root().path(), &self.environment).unless(is_helper),
            lineage,
            transcript,
            flags: Default::default(),
            is_checked: false,
            result: TaskResult { model: model.clone(), ..bare_result(Ok(()), session.id()) },
        };
        log.emit(Event::Started { model });
        for (_, warning) in
            [(params.overdrive, OVERDRIVE), (modes.shows_secrets, SECRETS_OFF)].iter().filter(|it| it.0)
        {
            log.emit(Event::Notice { message: (*warning).to_owned(), loud: true });
        }
        run.push(Entry::Task { text: params.task.clone() });
        lineage.background.iter().for_each(|text| run.push(Entry::Harness { text: text.trim().to_owned() }));
        given_images.into_iter().for_each(|image| run.push(image));
        run.evidence.intent(&self.redactor.redact(&params.task)).await;

        let ending = match route {
            Route::Direct(request) => direct::carry_out(&mut run, request).await,
            Route::Call(call) => direct::call(&mut run, call).await,
            Route::Model(chosen) => {
                let Chosen { model, written, reason } = *chosen;
                run.result.model_reason = reason;
                let capabilities = &self.capabilities;
                let briefing = Briefing { params, is_plan, context_window, capabilities, search, skills };
                let ending = turns::converse(&mut run, &model, briefing).await;
                written
                    .iter()
                    .filter(|_| run.transcript.has_answer() && lineage.parent.is_none())
                    .for_each(|it| self.remember_choice(it));
                ending
            }
        };
        let result = run.finish(ending).await;
        if let Some(has_passed) = run.verdict(&result).filter(|_| result.model.is_some()) {
            log.write(|history, run| history.set_verdict(run, &kind.domain.to_string(), has_passed));
        }
        *memory = run.gate.with_memory(std::mem::take);
        let helpers = std::mem::take(&mut *delegation.ended.lock());
        Ok(TaskResult {
            helpers,
            usage: if is_helper { result.usage } else { *lineage.spent.lock() },
            ..result
        })
    }
}
