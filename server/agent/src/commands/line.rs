//! What a line that starts with a slash asks for, by its words alone.

use purlin_protocol::run::ToolCall;
use serde_json::{Value, json};

use super::table::Builtin;

/// The arguments that are taken in any letter case.
const SWITCHES: [&str; 3] = ["on", "off", "forget"];

pub(super) struct Line<'a> {
    /// In lower case. It is empty if there is no slash.
    pub name: String,
    pub arguments: &'a str,
}

#[derive(Debug, PartialEq)]
pub(super) enum Order<'a> {
    Plan(&'a str),
    WithSkill {
        skill: &'a str,
        task: &'a str,
    },
    /// It runs as a task, so that it can be watched and cancelled.
    Call(ToolCall),
    /// With these arguments, which may be wrong.
    Invoke(&'a str),
}

impl<'a> Line<'a> {
    pub fn of(typed: &'a str) -> Self {
        let (word, arguments) = first_word(typed);
        Self { name: word.strip_prefix('/').unwrap_or_default().to_lowercase(), arguments }
    }
}

pub(super) fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_".contains(it))
}

/// With the rest.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub(super) fn order(command: Builtin, arguments: &str) -> Order<'_> {
    let (first, rest) = first_word(arguments);
    let switch = SWITCHES.into_iter().find(|it| it.eq_ignore_ascii_case(arguments));
    match (command, first.to_lowercase().as_str(), rest) {
        (Builtin::Plan, "" | "on" | "off", "") => Order::Invoke(switch.unwrap_or_default()),
        (Builtin::Plan, ..) => Order::Plan(arguments),
        (Builtin::Secrets | Builtin::Trust | Builtin::Permissions, ..) => {
            Order::Invoke(switch.unwrap_or(arguments))
        }
        (Builtin::Skill | Builtin::Bridge, _, "") | (Builtin::RunPlan, "", _) => Order::Invoke(arguments),
        (Builtin::Skill, ..) => Order::WithSkill { skill: first, task: rest },
        (Builtin::Automations, "", _) => call("automation_list", []),
        (Builtin::Automations, ..) => call("automation_list", [("name", json!(arguments))]),
        (Builtin::Bridge, "auto", _) => call("agent_route", [("task", json!(rest))]),
        (Builtin::Bridge, ..) => call("bridge_run", [("bridge", json!(first)), ("task", json!(rest))]),
        (Builtin::RunPlan, "resume", "") => call("plan_resume", []),
        (Builtin::RunPlan, "resume", _) if let Ok(id) = rest.parse::<u32>() => {
            call("plan_resume", [("id", json!(id))])
        }
        (Builtin::RunPlan, ..) => call("plan_run", [("path", json!(path_in(arguments)))]),
        (Builtin::Worktrees, "", _) => call("worktree_list", []),
        (Builtin::Worktrees, verb @ ("review" | "integrate" | "discard"), name) if !name.is_empty() => {
            call(&format!("worktree_{verb}"), [("name", json!(name))])
        }
        (Builtin::Why, ..) => Order::Invoke(path_in(arguments)),
        _ => Order::Invoke(arguments),
    }
}

fn call<const N: usize>(tool: &str, arguments: [(&str, Value); N]) -> Order<'static> {
    let arguments = arguments.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    Order::Call(ToolCall { name: tool.to_owned(), arguments })
}

/// Without the mark and the quotes that completing a path puts around it.
fn path_in(arguments: &str) -> &str {
    let path = arguments.strip_prefix('@').unwrap_or(arguments);
    ['"', '\'', '`'].into_iter().find_map(|it| path.strip_prefix(it)?.strip_suffix(it)).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::super::builtin;
    use super::super::table::BUILTINS;
    use super::*;
    use crate::fuzzing::{Random, for_each_case};

    fn read(typed: &str) -> Order<'_> {
        let Line { name, arguments } = Line::of(typed);
        order(builtin(&name).unwrap(), arguments)
    }

    #[test]
    fn a_switch_in_capitals_is_no_task() {
        assert_eq!(read("/plan OFF"), Order::Invoke("off"));
        assert_eq!(read("/plan off the top"), Order::Plan("off the top"));
    }

    #[test]
    fn a_path_may_be_marked_and_quoted() {
        assert_eq!(read("/runplan @\"my plan.json\""), call("plan_run", [("path", json!("my plan.json"))]));
    }

    #[test]
    fn any_text_reaches_its_command_whole_in_any_spacing_and_case() {
        for_each_case(2000, |random| {
            let (text, word) =
                (format!("x{}y", random.noise(&["\n", " ", "off", "\"", "@", "/"], 8)), random.name());
            let (opening, expected) = match random.below(6) {
                0 => ("/plan", Order::Plan(&text)),
                1 => ("/bridge auto", call("agent_route", [("task", json!(text))])),
                2 => ("/runplan", call("plan_run", [("path", json!(text))])),
                3 => ("/worktrees discard", call("worktree_discard", [("name", json!(text))])),
                4 => ("/memory", Order::Invoke(&text)),
                _ => ("/skill", Order::WithSkill { skill: &word, task: &text }),
            };
            let named = if opening == "/skill" { format!("{word}{}", random.space()) } else { String::new() };
            let typed =
                format!("{}{}{named}{text}{}", random.retyped(opening), random.space(), random.space());
            assert_eq!(read(&typed), expected, "{typed:?}");
        });
    }

    #[test]
    fn no_arguments_make_a_command_another_or_an_empty_task() {
        let pieces =
            ["on", "off", "resume", "auto", "review", "discard", "7", " ", " ", "\n", "@", "\"", "/undo"];
        for_each_case(5000, |random: &mut Random| {
            let (command, name, ..) = random.pick(&BUILTINS);
            let typed = format!("/{name} {}", random.noise(&pieces, 5));
            match read(&typed) {
                Order::Plan(task) | Order::WithSkill { task, .. } => {
                    assert!(matches!(command, Builtin::Plan | Builtin::Skill), "{typed:?}");
                    assert!(!task.is_empty() && typed.trim_end().ends_with(task), "{typed:?}");
                }
                Order::Call(ToolCall { name: tool, .. }) => {
                    let own = match command {
                        Builtin::Automations => &["automation_list"][..],
                        Builtin::Bridge => &["agent_route", "bridge_run"],
                        Builtin::RunPlan => &["plan_run", "plan_resume"],
                        Builtin::Worktrees => &["worktree_list", "worktree_review", "worktree_discard"],
                        _ => &[],
                    };
                    assert!(own.contains(&tool.as_str()), "{typed:?}");
                }
                Order::Invoke(arguments) => assert!(typed.contains(arguments), "{typed:?}"),
            }
        });
    }
}
