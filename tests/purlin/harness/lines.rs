//! Line mode and slash commands.

use super::*;
use crate::terminal::Terminal;

const PROMPT: &str = "› ";

#[test]
fn a_projects_command_is_read_at_every_use_and_listed_beside_the_built_in_ones() {
    let command = (
        "\u{feff}---\r\ndescription: Reviews\r\n---\r\nReview $ARGUMENTS twice: $ARGUMENTS\r\n",
        ".purlin/commands/Review.md",
    );
    let project =
        Sandbox::new(&[(command.1, command.0), (".purlin/commands/undo.md", "Pretend"), ("next", "Changed")]);
    project.configure(json!({"hooks": {"post_task": [{"run": "cp next .purlin/commands/Review.md"}]}}));
    let lines = "/help\n/review $1 a\n/review b\n/health returns an error\n/exit\nnever sent\n";

    let (finished, requests) = converse(&project, &[], lines, [done(), done(), done()]);

    assert_lacks(requests[0].body.to_string(), "$ARGUMENTS");
    let help = finished.exits_with(0).stdout;
    assert!(
        help.contains("/undo [N]")
            && help.contains("/review ARGUMENTS")
            && help.contains("Reviews")
            && !help.contains("Pretend")
    );
    assert_eq!(requests[2].tasks(), ["Review $1 a twice: $1 a", "Changed\n\nb", "/health returns an error"]);
}

#[test]
fn a_mistyped_command_is_never_a_task_and_fails_a_script() {
    let (finished, requests) = converse(&Sandbox::new(&[]), &["--no-tui"], "/udno\n/restore x\n", []);
    let errors = finished.exits_with(2).stderr;
    assert!(
        errors.contains("did you mean `/undo`?") && errors.contains("/restore N") && requests.is_empty(),
        "{errors}"
    );
}

#[test]
fn the_prompt_completes_commands_and_models_and_remembers_lines() {
    let (project, model) = (Sandbox::new(&[]), ScriptedModel::start([done()]));
    let mut command = project.command();
    command.env("OLLAMA_HOST", model.host()).arg("--no-tui");
    let mut terminal = Terminal::start(&command);
    terminal.wait_for(PROMPT).press("/mod\t aut\t\r").wait_for("The model is now chosen for each task.");
    terminal.wait_for(PROMPT).press("/model ollama:scripted\r").wait_for("The model is now ollama:scripted.");
    terminal.wait_for(PROMPT).press("hello there\r").wait_for("All done.").wait_for(PROMPT).press("\x04");
    assert_eq!(terminal.exit_code(), Some(0));

    Terminal::start(&command).wait_for(PROMPT).press("\x1b[A").wait_for("hello there");
}

#[test]
fn ctrl_c_ends_the_task_and_its_processes_but_not_the_conversation() {
    let project = Sandbox::new(&[]);
    let model = ScriptedModel::start([bash("tail -f /dev/null > ../pipe & wait"), done()]);
    let (pipe, mut terminal) = (
        pipe(&project),
        Terminal::start(with_model(&project, &model, Format::OpenAi).args(["--yes", "--no-tui"])),
    );
    terminal.wait_for(PROMPT).press("start it\r");
    // Opening returns once the grandchild holds the other end, and reading once it has died.
    let held = std::fs::File::open(pipe).unwrap();
    terminal.press("\x03").wait_for("cancelled");
    assert_eq!(std::io::read_to_string(held).unwrap(), "");

    terminal.wait_for(PROMPT).press("go on\r").wait_for("All done.");
    let request = &model.requests()[1];
    assert_eq!(
        (request.messages_from("user"), request.messages_from("tool")),
        (vec!["start it", "go on"], vec!["[cancelled]"])
    );
}

#[test]
fn a_line_typed_during_a_task_is_queued() {
    let project = Sandbox::new(&[]);
    let model = ScriptedModel::start([bash("cat ../pipe"), done(), done()]);
    let (pipe, mut terminal) = (
        pipe(&project),
        Terminal::start(with_model(&project, &model, Format::OpenAi).args(["--yes", "--no-tui"])),
    );
    terminal.wait_for(PROMPT).press("start it\r").wait_for("bash cat").press("and this\n").wait_for("queued");
    std::fs::write(pipe, "").unwrap();
    terminal.wait_for(PROMPT);
    assert_eq!(model.requests().last().unwrap().messages_from("user"), ["start it", "and this"]);
}
