//! Slash commands. They arrive as tasks do and answer as tasks do, so a client needs nothing more for them.

mod completion;
mod line;
mod listing;
mod project;
mod table;

use line::{Line, Order, is_name};
use purlin_config::no_such;
use purlin_protocol::checkpoints::{RestoreParams, UndoReport};
use purlin_protocol::context::WhyParams;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::memory::MemoryParams;
use purlin_protocol::run::{Event, RunParams, Step, TaskResult};
use purlin_tools::Grant;
use purlin_workspace::Direction;
use table::{BUILTINS, Builtin};

use crate::conversations::describe;
use crate::delegation::Lineage;
use crate::stop::{Stop, bare_result};
use crate::task::{SECRETS_OFF, check_length};
use crate::{Agent, Caller, Session};

/// The stored list of what was sent in this project, for a prompt's history.
const TYPED: &str = "typed";
const MAX_TYPED_BYTES: usize = 4000;

fn builtin(name: &str) -> Option<Builtin> {
    BUILTINS.iter().find(|row| row.1 == name).map(|row| row.0)
}

/// A built-in command at work.
struct Invocation<'a> {
    params: &'a RunParams,
    /// The conversation that the client is to go on with.
    session: Session,
    caller: Caller<'a>,
    reply: String,
}

impl Agent {
    pub(crate) async fn interpret(
        &self,
        mut params: RunParams,
        session: &Session,
        caller: Caller<'_>,
    ) -> TaskResult {
        let typed = params.task.trim_start_matches('\u{feff}').trim().to_owned();
        if let Err(fault) = check_length(typed.len()) {
            return bare_result(Err(Stop::misconfigured(fault)), session.id());
        }
        if params.call.is_none() {
            self.add_to_history(&typed);
        }
        let Line { name, arguments } = Line::of(&typed);
        match self.command_called(&name).map(|command| (command, line::order(command, arguments))) {
            Some((_, Order::Plan(task))) => {
                session.set_plan(true);
                params.task = task.to_owned();
            }
            Some((_, Order::WithSkill { skill, task })) => {
                params.skills.push(skill.to_owned());
                params.task = task.to_owned();
            }
            Some((_, Order::Call(call))) => params.call = Some(call),
            Some((command, Order::Invoke(arguments))) => {
                let mut call =
                    Invocation { params: &params, session: session.clone(), caller, reply: String::new() };
                let ending = self.invoke(command, arguments, &mut call).await;
                if !call.reply.is_empty() {
                    caller.host.emit(Event::Text { text: format!("{}\n", call.reply) });
                }
                let result = bare_result(ending, call.session.id());
                return TaskResult { reply: call.reply, command: Some(name), ..result };
            }
            None if is_name(&name) => match self.expand(&name, arguments) {
                Ok(task) => params.task = task.unwrap_or(typed),
                Err(failure) => return bare_result(Err(failure.into()), session.id()),
            },
            None => {}
        }
        self.carry_out(&params, session, caller, &Lineage::default())
            .await
            .unwrap_or_else(|stop| bare_result(Err(stop), session.id()))
    }

    pub fn add_to_history(&self, line: &str) {
        // Somebody will paste a key after `/login`.
        let is_login = line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("/login"));
        if (1..=MAX_TYPED_BYTES).contains(&line.len()) && !is_login {
            // A task says so if the store cannot be written.
            let _ = self.history().0.add_to_list(TYPED, &self.redactor.redact(line));
        }
    }

    /// Why each of the project's commands that cannot be read cannot be.
    pub(crate) fn faulty_commands(&self) -> Vec<String> {
        let fault = |(_, path): (_, _)| project::expand(&self.workspace, &path, "").err();
        project::files(&self.workspace).into_iter().filter_map(fault).map(|it| it.message).collect()
    }

    fn command_called(&self, name: &str) -> Option<Builtin> {
        let is_the_projects = || project::files(&self.workspace).iter().any(|(own, _)| own == name);
        builtin(name).filter(|command| !command.yields() || !is_the_projects())
    }

    /// `None` for a sentence that only starts with a slash, as "/health returns 500" does.
    fn expand(&self, name: &str, arguments: &str) -> Result<Option<String>, Failure> {
        if let Some((_, path)) = project::files(&self.workspace).iter().find(|(known, _)| known == name) {
            self.workspace.configure().map_err(usage)?;
            return project::expand(&self.workspace, path, arguments).map(Some);
        }
        if arguments.contains(char::is_whitespace) {
            return Ok(None);
        }
        let known: Vec<_> = self.all_commands().iter().map(|command| format!("/{}", command.name)).collect();
        Err(usage(no_such(
            "command",
            &format!("/{name}"),
            known.iter().map(String::as_str),
            "/help lists them",
        )))
    }

    async fn invoke(&self, command: Builtin, arguments: &str, call: &mut Invocation<'_>) -> Result<(), Stop> {
        let (session, caller, host) = (call.session.clone(), call.caller, call.caller.host);
        let number = || arguments.parse::<u32>().map_err(|_| misuse(command));
        let given = (!arguments.is_empty()).then(|| arguments.to_owned());
        call.reply = match (command, arguments) {
            (Builtin::Help, _) => self.help(),
            (Builtin::Exit, _) => String::new(),
            (Builtin::Mouse, _) => "/mouse works only in the full-screen terminal client.".to_owned(),
            (Builtin::Plan, _) => {
                session.set_plan(arguments != "off");
                if arguments == "off" {
                    "Plan mode is off."
                } else {
                    "Plan mode is on: nothing is changed until /plan off."
                }
                .to_owned()
            }
            (Builtin::Undo | Builtin::Redo, _) => {
                let direction = if command == Builtin::Undo { Direction::Undo } else { Direction::Redo };
                let id = (!arguments.is_empty()).then(number).transpose()?;
                return call.report(self.reverse(direction, id, host).await?);
            }
            (Builtin::Restore, _) => {
                let params = RestoreParams { checkpoint: number()?, yes: false };
                return call.report(self.restore(params, host).await?);
            }
            (Builtin::Checkpoints, "") => self.checkpoints()?.text,
            (Builtin::Sessions | Builtin::Resume, "") => self.sessions()?.text,
            (Builtin::Resume, _) => self.resume(arguments, call)?,
            (Builtin::Clear, "") => {
                call.switch_to(self.sessions.start());
                "This is a new conversation. /sessions lists the earlier ones.".to_owned()
            }
            (Builtin::Compact, "") => self.compact(&session, host)?,
            (Builtin::Steps, "") => match &self.steps(session.id())?[..] {
                [] => "The model has listed no steps.".to_owned(),
                steps => steps.iter().map(Step::to_string).collect::<Vec<_>>().join("\n"),
            },
            (Builtin::Savings, "") => self.describe_savings(session.id())?,
            (Builtin::Why, _) => {
                self.why(WhyParams { session_id: Some(session.id().to_owned()), path: given })?.text
            }
            (Builtin::Memory, _) => {
                self.memory(MemoryParams { query: given, ..MemoryParams::default() })?.text
            }
            (Builtin::Skill, "") => self.describe_skills()?,
            (Builtin::Skill, _) => self.skill(arguments)?.text,
            (Builtin::Model, _) => {
                caller.unless_cancelled(self.choose_model(arguments, call.params, &session, caller)).await?
            }
            (Builtin::Cost, "") => self.describe_cost(session.id())?,
            (Builtin::Login, _) => caller.unless_cancelled(self.log_in(arguments, caller)).await?,
            (Builtin::Logout, _) => caller.unless_cancelled(self.log_out(arguments, caller)).await?,
            (Builtin::Secrets, "" | "on" | "off") => self.switch_redaction(arguments, call),
            (Builtin::Permissions, "") => self.describe_permissions(host)?,
            (Builtin::Permissions, "forget") => {
                Grant::forget_all(self.stored()?).map_err(refused)?;
                "What you had always allowed in this project will be asked about again.".to_owned()
            }
            (Builtin::Trust, "" | "off") => self.trust(arguments.is_empty())?.text,
            _ => return Err(misuse(command).into()),
        };
        Ok(())
    }

    fn resume(&self, arguments: &str, call: &mut Invocation) -> Result<String, Failure> {
        let naming =
            Some(line::first_word(arguments)).filter(|(verb, name)| *verb == "name" && !name.is_empty());
        let Some((_, name)) = naming else {
            let found = self.find_session(arguments)?;
            call.switch_to(self.sessions.open(found.id.clone()));
            return Ok(format!("Resumed: {}", describe(&found)));
        };
        if name.parse::<usize>().is_ok() {
            return Err(usage(
                "a number would be taken for a place in the list; choose a name with a letter in it",
            ));
        }
        self.stored()?.set_name(call.session.id(), &self.title(name)).map_err(refused)?;
        Ok(format!("This conversation is now called {name}."))
    }

    fn switch_redaction(&self, setting: &str, call: &Invocation) -> String {
        let mut modes = call.session.modes.lock();
        if !setting.is_empty() {
            modes.shows_secrets = setting == "off";
            self.audit(Some(call.session.id()), "secrets", setting, "done");
        }
        if modes.shows_secrets {
            call.caller.host.emit(Event::Notice { message: SECRETS_OFF.to_owned(), loud: true });
        }
        format!("Redaction is {}.", if modes.shows_secrets { "off" } else { "on" })
    }
}

impl Invocation<'_> {
    /// The modes go along: it would be a bad surprise if `/clear` ended plan mode.
    fn switch_to(&mut self, session: Session) {
        let modes = self.session.modes.lock().clone();
        *session.modes.lock() = modes;
        self.session = session;
    }

    fn report(&mut self, report: UndoReport) -> Result<(), Stop> {
        self.reply.clone_from(&report.text);
        report.failure().map_or(Ok(()), |failure| Err(Stop::failed(failure)))
    }
}

fn misuse(command: Builtin) -> Failure {
    let (_, name, arguments, _) = BUILTINS.into_iter().find(|row| row.0 == command).unwrap_or(BUILTINS[0]);
    usage(format!("write it as: /{name} {arguments}").trim_end())
}
