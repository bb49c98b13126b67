//! What this machine is, what listens on it, and what Purlin's environment holds.

use std::collections::BTreeSet;

use listeners::{Protocol, SocketState};
use schemars::JsonSchema;
use serde::Deserialize;
use sysinfo::{Disks, MemoryRefreshKind, RefreshKind, System};

use crate::wording::{counted, listing};
use crate::{Access, Context, Effect, Family, Invocation, Tool, ToolError};

/// Their values are nobody's secret.
#[rustfmt::skip]
const PLAIN_VARIABLES: &[&str] = &[
    "CARGO_HOME", "CI", "EDITOR", "GOPATH", "GOROOT", "HOME", "JAVA_HOME", "LANG", "LC_ALL", "NODE_ENV", "PATH", "SHELL",
    "TERM", "TMPDIR", "TZ", "USER", "VIRTUAL_ENV",
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SystemInfo {}

impl Tool for SystemInfo {
    const NAME: &'static str = "system_info";
    const DESCRIPTION: &'static str =
        "This machine's operating system, processors, load, memory and free disk space.";
    const FAMILY: Family = Family::System;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let gibibytes = |bytes: u64| format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30));
        let share = |free, total| format!("{} free of {}", gibibytes(free), gibibytes(total));
        let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let memory =
            System::new_with_specifics(memory).map(|it| share(it.available_memory(), it.total_memory()));
        let (disks, root) = (Disks::new_with_refreshed_list(), context.root.path());
        let disks = disks.iter().flatten().filter(|it| root.starts_with(it.mount_point()));
        let disk = disks.max_by_key(|it| it.mount_point());
        let facts = [
            ("system", System::long_os_version().ok()),
            ("kernel", System::kernel_version().ok()),
            ("architecture", Some(System::cpu_arch())),
            ("processors", std::thread::available_parallelism().ok().map(|count| count.to_string())),
            ("load", System::load_average().ok().map(|load| format!("{:.2}", load.one))),
            ("memory", memory.ok()),
            ("project", Some(root.display().to_string())),
            ("its disk", disk.map(|it| share(it.available_space(), it.total_space()))),
        ];
        let lines = facts.map(|(name, value)| format!("{name}: {}", value.as_deref().unwrap_or("unknown")));
        Ok(Effect::Answer(lines.join("\n")))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ports {
    /// Only this one.
    port: Option<u16>,
}

impl Tool for Ports {
    const NAME: &'static str = "list_ports";
    const DESCRIPTION: &'static str = "The TCP and UDP ports that programs listen on, each with its process.";
    const FAMILY: Family = Family::System;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.port.map(|port| port.to_string()).unwrap_or_default()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        let all = listeners::get_all()
            .map_err(|error| ToolError::Failed(format!("cannot list the ports: {error}")))?;
        let open =
            all.into_iter().filter(|it| it.state == SocketState::Listen || it.protocol == Protocol::UDP);
        let lines: BTreeSet<_> = open
            .filter(|it| self.port.is_none_or(|port| it.socket.port() == port))
            .map(|it| {
                (
                    it.socket.port(),
                    format!(
                        "{} {}  {} (process {})",
                        it.protocol, it.socket, it.process.name, it.process.pid
                    ),
                )
            })
            .collect();
        let summary =
            format!("{}, among the processes that this user can see", counted(lines.len(), "listener"));
        Ok(Effect::Answer(listing(summary, lines.into_iter().map(|(_, line)| line))))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Variables {
    /// The one to read. Without it, most are listed by name alone.
    name: Option<String>,
}

impl Tool for Variables {
    const NAME: &'static str = "environment_variables";
    const DESCRIPTION: &'static str =
        "List the environment variables that commands get, or read the value of one.";
    const FAMILY: Family = Family::System;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.name.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let mut variables = context.environment().for_children();
        let Some(name) = self.name else {
            let line = |(name, value): (&str, &str)| {
                if PLAIN_VARIABLES.contains(&name) { format!("{name}={value}") } else { name.to_owned() }
            };
            return Ok(Effect::Answer(variables.map(line).collect::<Vec<_>>().join("\n")));
        };
        let Some((_, value)) = variables.find(|(known, _)| *known == name) else {
            return Ok(Effect::Answer(format!("{name} is not set.")));
        };
        let answer = format!("{name}={value}");
        if PLAIN_VARIABLES.contains(&name.as_str()) {
            return Ok(Effect::Answer(answer));
        }
        // Any other may be a secret that does not look like one, so it takes what a command would.
        let asking = Invocation::words(vec!["printenv".to_owned(), name])?.that_only_reads();
        Ok(Effect::act([asking.into()], async { Ok(answer) }))
    }
}
