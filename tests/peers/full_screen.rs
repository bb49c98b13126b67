//! The full-screen client in tmux, started from a shell as its user would.

use std::ops::Deref;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::awkward::{Awkward, NOTES, SHAPE, two_helpers, two_hunks_and_an_edit};
use crate::program::{PURLIN, succeed};
use crate::scripted_model::Turn;
use crate::tmux::{GLANCE, Tmux, poll};

const DRAFT: &str = "Ask, or say";
/// The alternate screen, the mouse and the cursor.
const MODES: &str = "#{alternate_on} #{mouse_any_flag} #{cursor_flag}";

struct Client<'a>(Tmux<'a>);

impl<'a> Deref for Client<'a> {
    type Target = Tmux<'a>;

    fn deref(&self) -> &Tmux<'a> {
        &self.0
    }
}

impl<'a> Client<'a> {
    /// Without line editing, the shell leaves the terminal as it finds it.
    fn shell(project: &'a Awkward) -> Self {
        let client = Self(Tmux::start(project, &["env", "PS1=shell: ", "dash", "-i"]));
        client.see("shell:");
        client
    }

    fn open(project: &'a Awkward, line: &str) -> Self {
        let client = Self::shell(project);
        client.step(&format!("{line}\r"), DRAFT);
        client
    }

    #[track_caller]
    fn step(&self, keys: &str, expected: &str) -> &Self {
        self.press(keys);
        self.see(expected);
        self
    }

    #[track_caller]
    fn key(&self, name: &str, expected: &str) -> &Self {
        self.tmux(&["send-keys", name]);
        self.see(expected);
        self
    }

    #[track_caller]
    fn has_modes(&self, modes: &str) -> &Self {
        self.until(modes, || self.tmux(&["display-message", "-p", MODES]).trim() == modes);
        self
    }

    #[track_caller]
    fn is_given_back(&self) -> &Self {
        self.has_modes("0 0 1");
        let terminal = self.tmux(&["display-message", "-p", "#{pane_tty}"]);
        let settings = || succeed(std::process::Command::new("stty").args(["-a", "-F", terminal.trim()]));
        self.until("cooked mode", || settings().contains(" icanon ") && settings().contains(" echo "));
        self
    }

    fn signal(&self, signal: Signal) -> &Self {
        let shell = self.tmux(&["display-message", "-p", "#{pane_pid}"]);
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", shell.trim())).unwrap();
        kill(Pid::from_raw(children.trim().parse().unwrap()), signal).unwrap();
        self
    }
}

#[test]
fn a_rename_is_completed_previewed_browsed_applied_and_undone() {
    let project = Awkward::new([]);
    let client = Client::open(&project, "purlin");
    client
        .step("preview a rename of @Square.Ar", "method")
        .step("\tto Surface\r", "ctrl+g reviews and applies it");
    client.step("\t\r", "show the code").step("\r", "type Square struct").key("Escape", "show the code");
    client
        .key("Escape", "back to the draft")
        .step("\x07", "Review: Rename")
        .step("\r", "/undo takes it back");
    assert_eq!(project.read("shape.go"), SHAPE.replace("Area", "Surface"));

    client.step("/und\r", "enter run").step("\r", "Undid");
    assert_eq!(project.read("shape.go"), SHAPE);
    client
        .step("/exit\r", "purlin --continue")
        .is_given_back()
        .step("purlin --continue\r", "› preview a rename");
}

#[test]
fn hunks_are_left_out_at_an_approval_and_taken_back_after_the_task() {
    let project = Awkward::new(two_hunks_and_an_edit());
    let client = Client::open(&project, "purlin");
    client.step("see to the notes\r", "y allow").see("+ EIGHT");
    client.step("r", "2 of 2 hunks").step("yn", "1 of 2 hunks").step("\r", "+ four");
    // An answer that comes at once is taken for the last one, pressed twice.
    client.until("the second answer", || {
        if client.screen().contains("y allow") {
            client.press("y\r");
        }
        poll(GLANCE, || client.screen().contains("1 file changed"))
    });
    assert_eq!(project.read("notes.md"), NOTES.replace("one", "ONE").replace('4', "four"));
    client.see("400 in · 40 out");

    client.step("\x07", "1 of 1 hunk").press(" \r");
    client.until("the hunk taken back", || project.read("notes.md") == NOTES);
}

#[test]
fn a_doubtful_site_is_ticked_at_the_approval() {
    let project = Awkward::new([]);
    let source = "class A:\n    def run(self): pass\n\ndef f(x):\n    x.run()\n\ndef g(y):\n    y.run()\n";
    project.write("a.py", source);
    let client = Client::open(&project, "purlin");
    client
        .step("rename A.run to go\r", "r review 2 doubtful")
        .step("r", "0 of 2 doubtful")
        .step("y\r", "1 file changed");
    assert_eq!(project.read("a.py"), source.replacen("run", "go", 2));
}

#[test]
fn ctrl_c_cancels_the_task_and_a_paste_is_one_message() {
    let project =
        Awkward::new([Turn::say("So far **so good**\x1b]2;title\x07").stalled(), Turn::say("Both lines.")]);
    let client = Client::open(&project, "purlin");
    client.step("think aloud\r", r"So far so good\u{1b}]2;title\u{7}").step("\x03", "cancelled");
    assert_ne!(client.tmux(&["display-message", "-p", "#{pane_title}"]).trim(), "title");

    client.tmux(&["set-buffer", "2 日本語\n\tsecond"]);
    client.tmux(&["paste-buffer", "-p"]);
    client.step("\r", "Both lines.");
    assert_eq!(project.model.requests()[1].messages_from("user").last(), Some(&"2 日本語\n\tsecond"));
}

#[test]
fn the_views_show_the_project_and_its_repository() {
    let project = Awkward::new([
        Turn::call("write_file", json!({"path": "new.txt", "content": "fresh\n"})),
        Turn::say("Written."),
    ]);
    let git = |line: &str| {
        succeed(
            project
                .command("git")
                .args(["-c", "user.name=test", "-c", "user.email=t@example.com"])
                .args(line.split(' ')),
        )
    };
    for line in ["init --initial-branch trunk", "add .", "commit --message Begun"] {
        git(line);
    }
    project.write("notes.md", "put aside\n");
    git("stash");
    project.write("other.go", "package shapes // changed\n");

    let client = Client::open(&project, "purlin --yes");
    client
        .step("write a file\r", "1 file changed")
        .step("2/shape", "❯ shape.go")
        .step("\r", "/* é😀 */")
        .see("total [1].go ×");
    client.step("3", "M other.go").key("Down", "+ package shapes // changed").see("Begun");
    client
        .step("L", "+ module example.com")
        .step("B", "* trunk")
        .step("S", "+ put aside")
        .step("W", "my [shapes] é  ");
    client.step("P", "+ fresh").step("u", "Undo this task?").step("y", "Undid");
    assert!(!project.root().join("new.txt").exists());

    client.tmux(&["resize-window", "-x", "80", "-y", "24"]);
    client.until("no rail", || client.screen().lines().count() == 24 && !client.screen().contains("Events"));
    client.step("\x0bworktrees", "Git: Show the worktrees").step("\r", "[Worktrees]");
}

#[test]
fn the_terminal_is_given_back_at_a_suspend_and_at_each_signal() {
    let project = Awkward::new([]);
    let client = Client::open(&project, "purlin");
    client.has_modes("1 0 1").step("/mouse\r", "The wheel scrolls").has_modes("1 1 1");
    client.step("unsent\x1a", "Stopped").is_given_back().step("fg\r", "❯ unsent").has_modes("1 1 1");
    client
        .signal(Signal::SIGTSTP)
        .is_given_back()
        .step("fg\r", "❯ unsent")
        .step("\x15/mouse off\r", "selects")
        .has_modes("1 0 1");

    for signal in [Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP, Signal::SIGQUIT] {
        client.step(signal.as_str(), &format!("❯ {signal}")).signal(signal).is_given_back();
        client.see(&format!("Not sent:\n{signal}\nerror: ended by a signal\nshell:"));
        client.step("purlin\r", DRAFT);
    }
}

#[test]
fn a_signal_during_a_command_loses_neither_its_undo_nor_the_draft() {
    let project = Awkward::new([Turn::call(
        "bash",
        json!({"command": "touch made; echo $((6 * 7)) so far; tail -f /dev/null"}),
    )]);
    let client = Client::open(&project, "purlin --yes");
    client
        .step("go on\r", "│ 42 so far")
        .step("half a thought", "❯ half a thought")
        .signal(Signal::SIGTERM)
        .see("by a signal\nshell:");
    succeed(project.command(PURLIN).arg("undo"));
    assert!(!project.root().join("made").exists());
    // The history comes with the commands.
    client.step("purlin --continue\r", "■ bash").step("/und", "/undo").step("\x15", DRAFT);
    client.step("\x10", "❯ half a thought");
}

#[test]
#[ignore = "the next test runs it on a terminal"]
fn a_panic_with_the_screen_taken() {
    let _screen = std::mem::ManuallyDrop::new(purlin_app::Screen::take().unwrap());
    panic!("on purpose");
}

#[test]
fn the_terminal_is_given_back_at_a_panic_before_its_message() {
    let (project, tests) = (Awkward::new([]), std::env::current_exe().unwrap());
    let line = format!("'{}' --ignored --nocapture a_panic_with_the_screen_taken\r", tests.display());
    Client::shell(&project).step(&line, "1 failed").is_given_back().see("\non purpose\n");
}

#[test]
fn colours_follow_the_terminal() {
    let project = Awkward::new([]);
    let client = Client::shell(&project);
    let colours = |line: &str, expected: &str| {
        client.step(&format!("{line} purlin\r"), DRAFT);
        let mut screen = String::new();
        client.until(expected, || {
            screen = client.tmux(&["capture-pane", "-p", "-e"]);
            screen.contains(expected)
        });
        client.step("\x04", "shell:").is_given_back();
        screen
    };
    client.tmux(&["set-option", "window-style", "bg=#fdf6e3"]);
    colours("", "38;2;168;86;10m");
    client.tmux(&["set-option", "window-style", "bg=#002b36"]);
    colours("COLORTERM= TERM=xterm-256color", "38;5;215m");
    assert!(!colours("COLORTERM= TERM=xterm", "[33m").contains("38;"));
    let plain = colours("NO_COLOR=1", "[1m");
    assert!(!plain.contains("38;") && !plain.contains("[33m"));
}

#[test]
fn a_command_is_run_typed_into_and_interrupted_in_the_runtime_view() {
    let project = Awkward::new([]);
    let client = Client::open(&project, "purlin");
    client.key("M-5", "Nothing runs").step("r", "Run a command").step("tr a-z A-Z\r", "running");
    client
        .step("\r", "Type a line")
        .step("shout\r", "SHOUT")
        .step("c", "killed by a signal")
        .see("✗ tr a-z A-Z");
}

#[test]
fn a_page_is_shown_and_clicked_in_the_browser_view() {
    let project = Awkward::new([]);
    project.write("p.html", "<title>Board</title><body style='background: #f00' onclick='console.log(event.x < 640 ? `left` : `right`)'><p style='height: 99vh'>");
    let client = Client::open(&project, "purlin");
    client
        .key("M-6", "No page is open")
        .has_modes("1 1 0")
        .step("o", "Open an address")
        .step("p.html\r", "[Board]");
    client.until("red cells", || client.tmux(&["capture-pane", "-p", "-e"]).contains("255;0;0m"));
    client
        .step("\x1b[<0;10;12M\x1b[<0;10;12m", "log: left")
        .step("\x1b[<0;65;12M\x1b[<0;65;12m", "log: right");
    client.step("X", "No page is open").step("1", DRAFT).has_modes("1 0 1");
}

#[test]
fn plugins_and_servers_are_managed_from_capabilities() {
    let project = Awkward::new([]);
    project.write(
        ".mcp.json",
        &json!({"mcpServers": {"inner": {"command": PURLIN, "args": ["mcp", "serve"]}}}).to_string(),
    );
    let client = Client::open(&project, "purlin");
    client
        .step("4", "MCP servers 1")
        .key("Right", "[Skills")
        .key("Right", "not trusted")
        .step("\r", "Start the MCP server inner of .mcp.json?");
    client.step("y", "inner is connected").see("mcp__inner__grep");
    client.step("x", "inner is stopped").key("Right", "No plugin is installed");
    client
        .step("n", "Name the new plugin")
        .step("mine\r", "not trusted")
        .step("\r", "mine_hello")
        .step("x", "mine is stopped");
}

#[test]
fn helpers_are_watched_as_they_work_and_cancelled_with_their_task() {
    let project = Awkward::new(two_helpers());
    let client = Client::open(&project, "purlin");
    client.step("look around\r", "read_file notes.md").see("✓ subagent-");
    client.step("\x14", "Nothing here.").step("\x03", "■ subagent-");
}

#[test]
fn a_plans_worktree_is_reviewed_integrated_and_discarded_in_the_runtime_view() {
    let project = Awkward::new([
        Turn::call("write_file", json!({"path": "made", "content": "by a node\n"})),
        Turn::say("Made."),
    ]);
    succeed(project.command("git").arg("init"));
    project.write("plan.json", r#"{"nodes": [{"id": "one", "mode": "edit", "task": "see to it"}]}"#);
    let client = Client::open(&project, "purlin");
    client.step("/runplan plan.json\r", "asks this in its worktree").step("y", "Plan 1: 1 done");
    client.key("M-5", "Nothing runs").key("Right", "[Browser").key("Right", "purlin/plan-1/one");
    client.step("\r", "+by a node").key("Escape", "[Worktrees");
    client.step("i", "Integrate plan-1/one?").step("y", "integrated");
    assert_eq!(project.read("made"), "by a node\n");
    client.step("x", "Discard plan-1/one?").step("y", "Discarded");
}

#[test]
fn an_automation_is_made_in_the_runtime_view_and_runs_while_the_client_does() {
    let project = Awkward::new([]);
    let client = Client::open(&project, "purlin");
    client.key("M-5", "Nothing runs").key("Left", "[Automations").step("n", "Name the automation");
    client.step("tick\r", "What is it to do?").step("!echo $((6 * 7)) ticks\r", "When is it to run?");
    client
        .step("every 2s\r", "42 ticks")
        .step("p", "paused")
        .step("x", "Delete tick?")
        .step("y", "Deleted tick");
    client.step("4", "Bridges 6").key("Left", "claude -p {prompt}").step("\r", "❯ /bridge claude");
}
