//! Python and Node cells, which share their variables as those of a notebook do.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::process::Stdio;

use purlin_config::Environment;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::sync::Mutex;

use crate::child::{self, Leash};
use crate::shell::{self, NOBODY_IS_TYPING, Tail};
use crate::{Access, Context, Definition, Effect, Family, Invocation, Reply, Tool, ToolError};

const MAX_CODE_BYTES: usize = 1 << 20;

struct Language {
    /// The program, and its option that takes code. The rules for commands see a cell after these.
    command: [&'static str; 2],
    options: &'static [&'static str],
    kernel: &'static str,
    slot: fn(&Kernels) -> &Mutex<Option<Kernel>>,
}

/// The project stays off the path until the kernel has its imports, since it may have a `json.py` of its own.
const PYTHON: Language = Language {
    command: ["python3", "-c"],
    options: &["-u", "-B"],
    kernel: concat!("import sys; sys.path[:] = filter(None, sys.path)\n", include_str!("cells/kernel.py")),
    slot: |kernels| &kernels.python,
};
const NODE: Language = Language {
    command: ["node", "-e"],
    options: &[],
    kernel: include_str!("cells/kernel.cjs"),
    slot: |kernels| &kernels.node,
};

pub(crate) fn tools() -> Vec<Definition> {
    vec![Definition::of::<PythonCell>(), Definition::of::<NodeCell>()]
}

#[derive(Default)]
pub(crate) struct Kernels {
    python: Mutex<Option<Kernel>>,
    node: Mutex<Option<Kernel>>,
}

struct Kernel {
    input: ChildStdin,
    output: ChildStdout,
    /// It ends each cell's output, followed by `+` or `-`.
    marker: String,
    _process: (Child, Leash),
}

impl Kernel {
    fn start(language: &Language, folder: &Path, environment: &Environment) -> io::Result<Self> {
        let (marker, [program, option]) =
            (format!("end-{:x}", RandomState::new().hash_one(0)), language.command);
        let mut command = child::command("bash", folder, environment);
        command.args(["-c", r#"exec "$0" "$@" 2>&1"#, program]).args(language.options);
        command.args([option, language.kernel, &marker]).envs(NOBODY_IS_TYPING);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, leash) = child::spawn(command)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { input, output, marker, _process: (child, leash) })
    }

    /// Says whether the cell ran without an exception.
    async fn run(&mut self, code: &str, printed: &mut Tail) -> io::Result<bool> {
        self.input.write_all((serde_json::to_string(code)? + "\n").as_bytes()).await?;
        let (marker, mut pending) = (self.marker.as_bytes(), Vec::new());
        loop {
            let mut chunk = [0; 8192];
            let length = self.output.read(&mut chunk).await?;
            pending.extend(&chunk[..length]);
            if let Some(end) = pending.windows(marker.len() + 1).position(|it| it.starts_with(marker)) {
                printed.push(&pending[..end]);
                return Ok(pending[end + marker.len()] == b'+');
            }
            let may_begin_it = |start: &usize| length > 0 && marker.starts_with(&pending[*start..]);
            let held = (pending.len().saturating_sub(marker.len())..pending.len()).find(may_begin_it);
            printed.push(pending.drain(..held.unwrap_or(pending.len())).as_slice());
            if length == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

fn cell(
    tool: &str,
    language: &'static Language,
    code: String,
    restart: bool,
    context: &Context,
) -> Result<Effect, ToolError> {
    if code.len() > MAX_CODE_BYTES {
        return Err(ToolError::invalid(tool, "`code` is over 1 MiB; write it to a file"));
    }
    let [program, option] = language.command;
    let invocation = Invocation::words([program, option, &code].map(str::to_owned).into())?
        .titled(format!("Run a cell in {program}"));
    let (runtime, environment) = (context.resources.runtime.clone(), context.environment().clone());
    let (folder, redactor) = (context.root.path().to_owned(), context.redactor.clone());
    let time_limit = shell::timeout(&environment)?;
    Ok(Effect::act([invocation.into()], async move {
        // The kernel is out of its slot while it works, so that a cancellation ends it.
        let mut slot = (language.slot)(&runtime.kernels).lock().await;
        let mut kernel = match slot.take().filter(|_| !restart) {
            Some(kernel) => kernel,
            None => Kernel::start(language, &folder, &environment)
                .map_err(|error| ToolError::Failed(format!("cannot run {program}: {error}")))?,
        };
        let mut printed = Tail::default();
        let failure = match tokio::time::timeout(time_limit, kernel.run(&code, &mut printed)).await {
            Ok(Ok(has_passed)) => {
                *slot = Some(kernel);
                (!has_passed).then(|| "the cell raised an exception".to_owned())
            }
            Ok(Err(_)) => Some(format!("{program} ended, and its variables are gone")),
            Err(_) => {
                Some(format!("the cell took over {time_limit:?} and was stopped; its variables are gone"))
            }
        };
        let text =
            format!("{}\n[{}]", printed.text(&redactor).trim_end(), failure.as_deref().unwrap_or("done"));
        Ok(Reply { failure, ..Reply::from(text.trim_start_matches('\n').to_owned()) })
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PythonCell {
    /// The cell.
    code: String,
    /// True to forget the earlier cells first.
    #[serde(default)]
    restart: bool,
}

impl Tool for PythonCell {
    const NAME: &'static str = "python_cell";
    const DESCRIPTION: &'static str = "Run Python code, and get what it prints and its last expression. \
        Variables are kept from cell to cell.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Change;
    const PROGRAMS: &'static [&'static str] = &["python3"];

    fn subject(&self) -> String {
        self.code.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        cell(Self::NAME, &PYTHON, self.code, self.restart, context)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NodeCell {
    /// The cell.
    code: String,
    /// True to forget the earlier cells first.
    #[serde(default)]
    restart: bool,
}

impl Tool for NodeCell {
    const NAME: &'static str = "node_cell";
    const DESCRIPTION: &'static str = "Run JavaScript in Node, with `require` and no `import`, and get what it prints and its last \
        expression. Variables are kept from cell to cell.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Change;
    const PROGRAMS: &'static [&'static str] = &["node"];

    fn subject(&self) -> String {
        self.code.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        cell(Self::NAME, &NODE, self.code, self.restart, context)
    }
}
