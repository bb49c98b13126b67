//! The commands that show the project's files and its git repository.

use purlin_protocol::failure::Failure;
use purlin_protocol::files::PathParams;
use purlin_protocol::git::{GitDiffParams, GitLogParams};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;

use crate::arguments::{Browse, Git};
use crate::changes;
use crate::client::Client;
use crate::ending::Exit;
use crate::records::show;

pub async fn ask(browse: Browse, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let console = client.console;
    Ok(match browse {
        Browse::Files => {
            let report = client.call::<methods::Files>(NoParams {}).await?;
            report
                .gaps
                .iter()
                .for_each(|gap| console.warn(&format!("{} is not listed: {}", gap.path, gap.message)));
            show(&report, &report.files.join("\n"), None, console)
        }
        Browse::File { path } => {
            let report = client.call::<methods::File>(PathParams { path }).await?;
            let binary = format!("{} is binary, and has {} bytes.", report.path, report.bytes);
            let text = report.content.as_deref().unwrap_or(&binary);
            show(
                &report,
                text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text),
                None,
                console,
            )
        }
        Browse::Related { path } => {
            let report = client.call::<methods::Related>(PathParams { path }).await?;
            show(&report, &report.text, None, console)
        }
        Browse::Git(git) => ask_git(git, client).await?,
    })
}

async fn ask_git(git: Git, client: &mut Client<'_>) -> Result<Exit, Failure> {
    let console = client.console;
    Ok(match git {
        Git::Status => {
            let report = client.call::<methods::GitStatus>(NoParams {}).await?;
            show(&report, &report.text, None, console)
        }
        Git::Diff { revision, path } => changes::show_diff(
            &client.call::<methods::GitDiff>(GitDiffParams { revision, path }).await?,
            console,
        ),
        Git::Log { revision, path, limit } => {
            let report = client.call::<methods::GitLog>(GitLogParams { revision, path, limit }).await?;
            show(&report, &report.text, None, console)
        }
        Git::Branches => {
            let report = client.call::<methods::GitBranches>(NoParams {}).await?;
            show(&report, &report.text, None, console)
        }
        Git::Stash => {
            let report = client.call::<methods::GitStash>(NoParams {}).await?;
            show(&report, &report.text, None, console)
        }
        Git::Worktrees => {
            let report = client.call::<methods::GitWorktrees>(NoParams {}).await?;
            show(&report, &report.text, None, console)
        }
    })
}
