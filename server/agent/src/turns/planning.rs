//! Having the planner choose a task's context, and keeping the record of its choice.

use purlin_extensions::Primed;
use purlin_protocol::context::{Candidate, Part, Share, WhyReport};
use purlin_text::one_line;
use purlin_tools::{Activation, Family, Host, Sight};
use purlin_workspace::SearchAids;

use super::Turns;
use crate::briefing::{self, Instructions};
use crate::compaction::{tokens, tokens_of, tokens_of_tools};
use crate::planner::{self, Plan, Planner, Scope};
use crate::stop::Stop;
use crate::transcript::{Entry, Piece};
use crate::wall::Wall;

const MAX_INSTRUCTION_BYTES: usize = 64_000;
/// What the kernel and Purlin's own instructions leave of the 2,500 tokens of a greeting.
const GREETING_INSTRUCTION_BYTES: usize = 1000;
const TASK_BYTES: usize = 2000;

impl Turns<'_, '_> {
    pub(super) async fn plan(
        &mut self,
        window: u64,
        is_plan: bool,
        search: SearchAids,
        skills: Vec<Activation>,
    ) -> Result<(), Stop> {
        let task = &self.params.task;
        let scope = match self.wall {
            _ if planner::is_greeting(task) => Scope::Greeting,
            Wall::Down => Scope::Everything,
            Wall::Up | Wall::Lifting => Scope::Graph,
        };
        let mut plan = Plan::default();
        plan.shares.push(Share { part: Part::Reserve, budget: Some(window - self.room), used: 0 });
        let tools = self.prime(skills, &mut plan).await;
        self.instruct(window, is_plan, scope, &mut plan);
        self.account_for_conversation(&mut plan);

        let spent = plan.shares.iter().map(|share| share.used).sum::<u64>();
        let planner = Planner {
            workspace: self.run.workspace.clone(),
            redactor: self.run.gate.redactor().clone(),
            search,
            task: task.clone(),
            scope,
            budget: planner::budget(window, self.room.saturating_sub(spent)),
            had: planner::Had::by(&self.run.transcript, &plan),
        };
        let planning = async {
            self.run.log.catch_up(&Sight::Any).await;
            tokio::task::spawn_blocking(move || planner.fill(plan)).await.map_err(Stop::failed)
        };
        let Plan { pieces, skills, shares, candidates, warnings } =
            self.run.caller.unless_cancelled(planning).await?;
        warnings.iter().for_each(|warning| self.run.notice(warning));
        if !pieces.is_empty() || !tools.is_empty() || !skills.is_empty() {
            self.run.push(Entry::Planned { pieces, tools, skills });
        }
        let task = one_line(&self.run.redactor.redact(task), TASK_BYTES);
        let mut record = serde_json::json!(WhyReport {
            task: task.clone(),
            window,
            shares,
            candidates,
            text: String::new()
        });
        self.run.redactor.redact_json(&mut record);
        self.run.log.write(|history, run| history.set_context(run, &task, &record.to_string()));
        Ok(())
    }

    /// Returns the tools that it has made active.
    async fn prime(&mut self, skills: Vec<Activation>, plan: &mut Plan) -> Vec<String> {
        self.look_for_skills().await;
        let earlier: Vec<_> = self.run.transcript.activated().cloned().map(Activation::Tool).collect();
        self.activate(earlier);
        let (capabilities, task) = (self.capabilities.clone(), self.params.task.clone());
        let priming = tokio::task::spawn_blocking(move || capabilities.prime(&task, &planner::query(&task)));
        let mut primed = priming.await.unwrap_or_default();
        if self.wall != Wall::Down {
            let registry = self.capabilities.native();
            let graphs = registry.definitions().iter().filter(|it| it.family == Family::Graph);
            let reason = "the graph can answer the task";
            // A skill could not be activated behind the wall.
            primed.retain(|it| it.description.is_none());
            primed.splice(
                ..0,
                graphs.map(|it| Primed {
                    name: it.name.clone(),
                    description: None,
                    reason: reason.to_owned(),
                }),
            );
        }
        for skill in &skills {
            if let Activation::Skill { name, text, .. } = skill {
                primed.retain(|it| it.name != *name);
                plan.grant(name, tokens(text.len()), "you asked for it");
                plan.skills.push(text.clone());
            }
        }
        self.activate(skills);
        let mut tools = Vec::new();
        for Primed { name, description, reason } in primed {
            if let Some(description) = description {
                let text =
                    format!("The skill {name} may suit the task; activate it to read it. {description}");
                if self.run.transcript.pieces().all(|piece| piece.text != text) {
                    plan.grant(&name, tokens(text.len()), &reason);
                    plan.pieces.push(Piece { part: Part::Capabilities, name, text });
                }
            } else if let [_] = &self.activate([Activation::Tool(name.clone())])[..] {
                let schema: Vec<_> = self.offered().into_iter().filter(|tool| tool.name == name).collect();
                plan.grant(&name, tokens_of_tools(&schema), &reason);
                tools.push(name);
            }
        }
        let texts =
            plan.pieces.iter().map(|it| &it.text).chain(&plan.skills).map(|it| tokens(it.len())).sum::<u64>();
        plan.shares.push(Share {
            part: Part::Capabilities,
            budget: None,
            used: tokens_of_tools(&self.offered()) + texts,
        });
        tools
    }

    fn instruct(&mut self, window: u64, is_plan: bool, scope: Scope, plan: &mut Plan) {
        // Later on, "thanks" may be the word to go ahead.
        let is_bare = scope == Scope::Greeting && self.run.transcript.task_start() == 0;
        // A token is over three bytes, so this is under a quarter of the window.
        let room = MAX_INSTRUCTION_BYTES.min(window as usize * 3 / 4).min(if is_bare {
            GREETING_INSTRUCTION_BYTES
        } else {
            usize::MAX
        });
        let lineage = self.run.lineage;
        let Instructions { mut message, files, faults } = briefing::instructions(
            self.run.workspace,
            self.run.gate.redactor(),
            is_plan && lineage.depth == 0,
            room,
        );
        message += lineage.advice;
        faults.iter().for_each(|fault| self.run.notice(fault));
        let own = message.len() - files.iter().map(|(_, given, _)| given).sum::<usize>();
        for (path, given, whole) in files {
            let reason = match given < whole {
                true if is_bare => "the project's instructions, cut short for a greeting",
                true => {
                    self.run.notice(format!("{path} is too long for this model to be given all of it"));
                    "the project's instructions, cut to fit their share"
                }
                false => "the project's instructions",
            };
            plan.candidates.push(named(Part::Instructions, path.as_str(), given, reason));
        }
        plan.shares.push(Share {
            part: Part::Instructions,
            budget: Some(tokens(own + room)),
            used: tokens(message.len()),
        });
        self.run.count_redactions(&message);
        self.instructions = message;
    }

    /// Compacts it first if need be, so that the planner counts on nothing that is about to go.
    fn account_for_conversation(&mut self, plan: &mut Plan) {
        self.fitted(plan.shares.iter().filter(|it| it.part == Part::Capabilities).map(|it| it.used).sum());
        let transcript = &self.run.transcript;
        for entry in &transcript.entries[transcript.task_start()..] {
            if let Entry::Attachment { path, text, .. } = entry {
                plan.candidates.push(named(
                    Part::Conversation,
                    path,
                    text.len(),
                    "the task names it, or you were looking at it",
                ));
            }
        }
        let used = tokens_of(&transcript.messages(""));
        plan.shares.push(Share { part: Part::Conversation, budget: None, used });
    }
}

fn named(part: Part, path: &str, bytes: usize, reason: &str) -> Candidate {
    let (name, path, reason) = (path.to_owned(), Some(path.to_owned()), reason.to_owned());
    Candidate { part, name, path, included: bytes > 0, tokens: tokens(bytes), score: None, reason }
}
