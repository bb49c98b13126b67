//! Whether the editors on this machine would start Purlin. Each is asked, since only it knows its settings.

use std::path::Path;
use std::time::Duration;

use futures::future::join_all;
use purlin_agent::child;
use purlin_config::Environment;
use purlin_protocol::doctor::{Area, Check};
use purlin_text::one_line;

const COMPLAINT_BYTES: usize = 200;
const PATIENCE: Duration = Duration::from_secs(20);
const VERSION: &str = env!("CARGO_PKG_VERSION");
const NEOVIM_PROBE: &str = "lua io.stdout:write('\\nrecent ', vim.fn.has('nvim-0.11'), '\\nplugin ', vim.fn.exists(':Purlin'), '\\n')";

#[derive(Clone, Copy)]
enum Editor {
    VsCode,
    Neovim,
    Helix,
}

const PROGRAMS: [(&str, Editor); 7] = [
    ("code", Editor::VsCode),
    ("code-insiders", Editor::VsCode),
    ("codium", Editor::VsCode),
    ("code-server", Editor::VsCode),
    ("nvim", Editor::Neovim),
    ("hx", Editor::Helix),
    ("helix", Editor::Helix),
];

pub(crate) async fn check(root: &Path, environment: &Environment) -> Vec<Check> {
    let installed =
        PROGRAMS.iter().filter_map(|&(name, editor)| Some((name, editor, environment.program(name)?)));
    let asking = installed.map(|(name, editor, program)| async move {
        // Away from the project, whose own editor settings nobody has trusted.
        let mut command = child::command(program, root.ancestors().last().unwrap_or(root), environment);
        command.args(editor.question());
        match child::output(command, PATIENCE).await {
            Ok(answer) => editor.judge(name, &answer),
            Err(error) => Area::Editors.warning(
                one_line(&error, COMPLAINT_BYTES),
                format!("Start {name} yourself, to see what it says"),
            ),
        }
    });
    let mut checks = vec![check_path(environment)];
    checks.extend(join_all(asking).await);
    if checks.len() == 1 {
        checks.push(Area::Editors.ok("none of VS Code, Neovim and Helix is on PATH"));
    }
    checks
}

fn check_path(environment: &Environment) -> Check {
    let own = std::env::current_exe().and_then(|it| it.canonicalize()).unwrap_or_default();
    let folder = own.parent().unwrap_or(&own).display();
    match environment.program("purlin") {
        Some(found) if found.canonicalize().is_ok_and(|it| it == own) => {
            Area::Editors.ok(format!("they start {}, which is Purlin {VERSION}", found.display()))
        }
        Some(other) => Area::Editors.warning(
            format!("they would start {}, which is not this program", other.display()),
            format!("Delete that one, or put {folder} before it on PATH"),
        ),
        None => Area::Editors.warning("they would not find `purlin`", format!("Put {folder} on PATH")),
    }
}

impl Editor {
    fn question(self) -> &'static [&'static str] {
        match self {
            Self::VsCode => &["--list-extensions", "--show-versions"],
            Self::Neovim => &["--headless", "-i", "NONE", "-c", NEOVIM_PROBE, "-c", "qall!"],
            Self::Helix => &["--health", "go"],
        }
    }

    fn judge(self, name: &str, answer: &str) -> Check {
        let after = |label| answer.lines().find_map(|line| line.trim().strip_prefix(label));
        let install =
            format!("Run `{name} --install-extension purlin.vsix`, which is in Purlin's release archive");
        let lacks = |what: &str, mend: &str| Area::Editors.warning(format!("{name} {what}"), mend);
        match self {
            Self::VsCode => match after("purlin.purlin@") {
                Some(VERSION) => Area::Editors.ok(format!("{name} has the extension")),
                Some(other) => {
                    lacks(&format!("has version {other} of the extension, not {VERSION}"), &install)
                }
                None => lacks("does not have the extension", &install),
            },
            Self::Neovim => match (after("recent "), after("plugin ")) {
                (Some("0"), _) => lacks("is too old for the plugin", "Install Neovim 0.11 or later"),
                (_, Some("2")) => Area::Editors.ok(format!("{name} loads the plugin")),
                _ => lacks(
                    "does not load the plugin when it starts",
                    "Add the folder editors/nvim, of Purlin's checkout or release archive, to 'runtimepath'",
                ),
            },
            Self::Helix if answer.contains("purlin") => {
                Area::Editors.ok(format!("{name} lists Purlin as a server"))
            }
            Self::Helix => lacks("does not list Purlin as a server", "Run `purlin helix --write`"),
        }
    }
}
