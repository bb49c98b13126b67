//! The chat's dialogs: what the server asks on the way to a model, and the choice of a conversation.

use purlin_protocol::conversations::SessionSummary;
use purlin_protocol::methods;
use purlin_protocol::models::{AskParams, AskResponse, ModelEntry, ModelGroup, ModelsReport, Question, YES};
use purlin_protocol::params::NoParams;
use serde_json::Value;

use crate::overlays::{Choice, Confirm, Form, Picker};
use crate::pane::{Action, Context, Demand};
use crate::text::words::{age, count, dotted};
use crate::text::{row, rows};
use crate::tokens::{FAINT, PLACE, PLAIN};

pub(super) fn ask(id: Value, AskParams { title, question, .. }: &AskParams, cx: &mut Context) {
    let answer = {
        let id = id.clone();
        move |answer: Option<String>, cx: &mut Context| {
            cx.standing.has_question = false;
            cx.server.respond(id.clone(), AskResponse { answer });
        }
    };
    cx.standing.has_question = true;
    let asked = row(PLAIN, format!("{title}?"));
    match question {
        Question::Model { list } => {
            let problems = list.problems.iter().map(|problem| row(FAINT, problem)).collect();
            // A number is consent to a download, which the list has announced.
            let choices = models(list).into_iter().map(|(it, number)| Choice {
                value: number.map_or(it.value.clone(), |it| it.to_string()),
                ..it
            });
            cx.push(
                Picker::new(title, choices.collect(), answer).with_notes(problems).or_any_text(|spec| spec),
            );
        }
        Question::Choice { options } => {
            let choice = |option: &String| Choice {
                label: option.clone(),
                note: String::new(),
                value: option.clone(),
            };
            cx.push(
                Picker::new(title, options.iter().map(choice).collect(), answer).or_any_text(|text| text),
            );
        }
        Question::Key { url } => {
            cx.actions.extend(url.clone().map(Demand::OpenPage).map(Action::Demand));
            let notes = url.iter().map(|url| row(FAINT, "Keys are made at ").then(PLACE, url)).collect();
            cx.push(Form::new(title, notes, answer).masked());
        }
        Question::Confirm => {
            cx.push(Confirm::new("Confirm", vec![asked], move |agreed, cx| {
                answer(agreed.map(|()| YES.to_owned()), cx)
            }));
        }
        Question::Command { command } => {
            let (notes, command) =
                ([vec![asked], rows(PLACE, &format!("$ {command}"))].concat(), command.clone());
            cx.push(Confirm::new("Confirm", notes, move |agreed, cx| match agreed {
                Some(()) => {
                    cx.standing.has_question = false;
                    cx.demand(Demand::Shell(id.clone(), command.clone()));
                }
                None => answer(None, cx),
            }));
        }
    }
}

/// The installed models, then the short names, then the rest. Each comes with its number in the server's list.
pub(super) fn models(list: &ModelsReport) -> Vec<(Choice<String>, Option<usize>)> {
    let choice = |entry: &ModelEntry| {
        // A spec is long, and matters less than the price and whether a key is needed.
        let (kind, spec) = match entry.group {
            ModelGroup::Installed => (Some("installed"), None),
            ModelGroup::Download => (Some("to download"), None),
            ModelGroup::Shortlist => (None, Some(entry.spec.as_str())),
            ModelGroup::Vendor => (None, None),
        };
        let in_use = (list.current.as_ref() == Some(&entry.spec)).then_some("in use");
        let note = dotted([in_use, kind, Some(entry.note.as_str()), spec]);
        let name = entry.name.clone().unwrap_or_else(|| entry.spec.clone());
        (Choice { label: name.clone(), note, value: name }, Some(entry.number))
    };
    let of = |group| list.models.iter().filter(move |entry| entry.group == group).map(choice);
    let auto = Choice {
        label: "auto".to_owned(),
        note: "choose for each task".to_owned(),
        value: "auto".to_owned(),
    };
    let named = of(ModelGroup::Installed).chain(of(ModelGroup::Shortlist)).chain([(auto, None)]);
    named.chain(of(ModelGroup::Download)).chain(of(ModelGroup::Vendor)).collect()
}

pub(super) fn sessions(cx: &Context) -> Picker<String> {
    let now = cx.now;
    let choice = move |SessionSummary { id, title, name, time, tasks }| Choice {
        label: name.map_or(title.clone(), |name| format!("[{name}] {title}")),
        note: format!("{} · {}", count(tasks as usize, "task"), age(time, now)),
        value: id,
    };
    let list = cx.server.ask::<methods::Sessions>(NoParams {});
    let resume = |id: Option<String>, cx: &mut Context| {
        cx.actions.extend(id.map(|id| Action::Send(format!("/resume {id}"))))
    };
    Picker::new("Go on with a conversation", Vec::new(), resume)
        .with_more(list.map(move |list| list.sessions.into_iter().map(choice).collect()))
}

pub(super) fn leaving() -> Confirm {
    let notes = vec![row(PLAIN, "The task is being cancelled. Leave Purlin meanwhile?")];
    Confirm::new("Leave", notes, |agreed, cx| {
        cx.actions.extend(agreed.map(|()| Action::Demand(Demand::Leave)))
    })
}
