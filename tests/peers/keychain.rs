//! Keys in a real gnome-keyring, on a message bus of the test's own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::program::{Outcome, PURLIN, isolated, missing, run, succeed};
use crate::scripted_model::{BAD_KEY, ScriptedModel, Turn};
use crate::terminal::Terminal;

const KEY: &str = "a-plain-looking-key";
/// It knows of no service to start, so nothing outlives the test.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:path=SOCKET</listen>
    <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
    </busconfig>"#;

struct Desktop {
    folder: TempDir,
    daemons: Vec<Child>,
    model: ScriptedModel,
}

impl Desktop {
    fn start(script: Vec<Turn>) -> Self {
        let mut desktop = Self {
            folder: TempDir::new().unwrap(),
            daemons: Vec::new(),
            model: ScriptedModel::start(script),
        };
        let folder = desktop.folder.path().to_owned();
        fs::create_dir(folder.join("project")).unwrap();
        fs::write(folder.join("bus.conf"), BUS.replace("SOCKET", folder.join("bus").to_str().unwrap()))
            .unwrap();
        let mut bus = desktop.command("dbus-daemon");
        let _ = desktop.spawn(bus.arg("--config-file=../bus.conf").args(["--nofork", "--print-address"]));
        let mut monitor = desktop.command("dbus-monitor");
        let mut names = desktop.spawn(monitor.arg("member=NameOwnerChanged"));
        let mut keyring = desktop.command("gnome-keyring-daemon");
        keyring.args(["--foreground", "--unlock", "--components=secrets"]).stdin(desktop.input("password"));
        desktop.daemons.push(keyring.spawn().unwrap_or_else(|_| missing(&keyring)));
        assert!(names.any(|line| line.contains("org.freedesktop.secrets")));
        desktop
    }

    /// Returns once it has printed a line, with those that follow.
    fn spawn(&mut self, command: &mut Command) -> impl Iterator<Item = String> + use<> {
        let Ok(mut daemon) = command.stdout(Stdio::piped()).spawn() else { missing(command) };
        let mut lines = BufReader::new(daemon.stdout.take().unwrap()).lines().map_while(Result::ok);
        self.daemons.push(daemon);
        // The monitor gives up its name once it is listening.
        assert!(
            lines.any(|line| line.starts_with("unix:") || line.contains("NameLost")),
            "{command:?} ended"
        );
        lines
    }

    fn command(&self, program: &str) -> Command {
        let (folder, mut command) = (self.folder.path(), isolated(program, self.folder.path()));
        command
            .current_dir(folder.join("project"))
            .env_remove("PURLIN_KEYCHAIN")
            .envs(self.model.addresses());
        // `xdg-open` then opens no page.
        command.env("XDG_RUNTIME_DIR", folder).env("BROWSER", "true");
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", folder.join("bus").display()));
        command
    }

    fn input(&self, text: &str) -> File {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        File::open(file).unwrap()
    }

    fn log_in(&self, provider: &str, key: &str) -> Outcome {
        run(self.command(PURLIN).args(["login", provider]).stdin(self.input(&format!("{key}\r\n"))))
    }

    /// As another program finds it.
    fn stored(&self, account: &str) -> String {
        run(self.command("secret-tool").args(["lookup", "service", "purlin", "username", account])).stdout
    }

    fn credentials_of(&self, purlin: &mut Command, spec: &str) -> String {
        succeed(purlin.args(["--model", spec, "look at it"]));
        self.model.requests().pop().unwrap().credentials.unwrap()
    }

    fn has_on_disk(&self, text: &str) -> bool {
        run(self.command("grep").args(["-r", text]).arg("../purlin")).exit_code != Some(1)
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            let _ = daemon.kill().and_then(|()| daemon.wait());
        }
    }
}

#[test]
fn a_key_is_kept_in_the_keychain_alone_from_login_to_logout() {
    let desktop = Desktop::start(vec![Turn::say(&format!("Your key is {KEY}.")); 3]);
    let purlin = || desktop.command(PURLIN);
    assert!(succeed(purlin().arg("doctor").env("PATH", "")).contains("`purlin login` can keep a key"));

    assert_eq!(
        (desktop.log_in("anthropic", BAD_KEY).exit_code, desktop.stored("anthropic")),
        (Some(1), String::new())
    );
    assert_eq!(
        (desktop.log_in("Anthropic", KEY).exit_code, desktop.stored("anthropic")),
        (Some(0), KEY.to_owned())
    );
    assert_eq!(desktop.credentials_of(&mut purlin(), "sonnet"), format!("x-api-key: {KEY}"));
    assert!(!desktop.has_on_disk(KEY));
    assert_eq!(
        desktop.credentials_of(purlin().env("ANTHROPIC_API_KEY", "first"), "sonnet"),
        "x-api-key: first"
    );

    let server = format!("http://{}/v1", desktop.model.host());
    assert_eq!(desktop.log_in(&server, "its-own").exit_code, Some(0));
    assert_eq!(
        desktop.credentials_of(&mut purlin(), &format!("oai:{server}#m")),
        "authorization: Bearer its-own"
    );

    assert!(succeed(purlin().args(["logout", "anthropic"])).contains("gone from the keychain"));
    assert!(succeed(purlin().args(["logout", "anthropic"])).contains("has no key"));
    assert_eq!(run(purlin().args(["--model", "sonnet", "look at it"])).exit_code, Some(2));
}

#[test]
fn a_key_typed_for_a_task_is_stored_only_on_a_yes() {
    let desktop = Desktop::start(vec![Turn::say("Seen."); 2]);
    for (answer, stored) in [("\n", ""), ("y\n", KEY)] {
        let mut terminal = Terminal::start(desktop.command(PURLIN).args(["--model", "gpt", "look at it"]));
        terminal.wait_for("Paste your key for OpenAI").press(&format!("{KEY}\n"));
        terminal.wait_for("Keep it in the keychain").press(answer).wait_for("Seen.");
        assert_eq!((terminal.exit_code(), desktop.stored("openai")), (Some(0), stored.to_owned()));
    }
}
