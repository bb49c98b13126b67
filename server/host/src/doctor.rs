//! `purlin doctor`: what is wrong with this installation, and how to mend it. It changes no setting, and no file of the project.

mod editors;

use std::fmt::Write;
use std::fs;
use std::path::Path;

pub(crate) use editors::check as check_editors;
use purlin_agent::counted;
use purlin_protocol::doctor::{Area, Check, DoctorReport, Health};
use purlin_protocol::failure::Failure;
use purlin_protocol::graph::{GapKind, IndexReport};

use crate::project::Project;

/// It may block.
pub(crate) fn check_files(project: &Project) -> Vec<Check> {
    let (agent, home) = (project.agent(), project.workspace.home());
    let mut checks = agent.check_settings();
    checks.extend([check_folder("data", home.data_folder()), check_folder("cache", home.cache_folder())]);
    checks.push(agent.check_history());
    checks
}

fn check_folder(purpose: &str, folder: &Path) -> Check {
    let written = fs::create_dir_all(folder)
        .and_then(|()| tempfile::tempfile_in(folder))
        .and_then(|mut file| std::io::Write::write_all(&mut file, b"purlin"));
    match written {
        Ok(()) => Area::Storage.ok(format!("the {purpose} is in {}", folder.display())),
        Err(error) => Area::Storage.broken(
            format!("the {purpose} folder, {}, cannot be written: {error}", folder.display()),
            "Make room, correct its permissions, or set PURLIN_HOME to another folder",
        ),
    }
}

pub(crate) fn check_graph(index: Result<IndexReport, Failure>) -> Vec<Check> {
    let index = match index {
        Ok(index) => index,
        Err(failure) => {
            let message = format!("the project cannot be indexed: {}", failure.message);
            return vec![Area::Graph.broken(message, "Mend that, and run this again")];
        }
    };
    let languages: Vec<_> = index.languages.iter().map(|it| format!("{} in {}", it.files, it.name)).collect();
    let mut checks = vec![match index.coverage.files {
        0 => Area::Graph.warning(
            "no file here is in a language that the graph knows",
            "Run from the top of your project, or name it with --dir",
        ),
        files => Area::Graph.ok(format!(
            "{} in {}: {}",
            counted(index.symbols, "symbol"),
            counted(files, "file"),
            languages.join(", ")
        )),
    }];
    for (kind, mend) in [
        (GapKind::UnreadableManifest, "Mend the manifest: imports may not resolve until then"),
        (
            GapKind::MissingDependency,
            "Install the project's toolchain and dependencies, for fewer doubtful sites",
        ),
        (
            GapKind::SyntaxError,
            "Uses near such a place are listed as doubtful. Mend it, or put the file in .ignore",
        ),
        (GapKind::Skipped, "Uses in such a file are not seen. Make it readable, or put it in .ignore"),
    ] {
        let mut gaps = index.coverage.gaps.iter().filter(|gap| gap.kind == kind);
        let Some(first) = gaps.next() else { continue };
        let line = first.line.map(|line| format!(":{line}")).unwrap_or_default();
        let others = match gaps.count() {
            0 => String::new(),
            more => format!(" (and {more} more, which `purlin index` lists)"),
        };
        checks.push(Area::Graph.warning(format!("{}{line}: {}{others}", first.path, first.message), mend));
    }
    checks
}

/// The languages' own servers, which check a task's edits. It may block.
pub(crate) fn check_servers(project: &Project) -> Vec<Check> {
    let Ok(settings) = project.agent().quiet_settings() else { return Vec::new() };
    let describe = |(language, server): (&str, Result<String, String>)| match server {
        Ok(name) => Area::Graph.ok(format!("{name} checks a task's edits in {language}")),
        Err(wanted) => Area::Graph.warning(
            format!("no language server checks a task's edits in {language}, unless your editor's does"),
            format!("Install {wanted}"),
        ),
    };
    project.checkers.survey(&settings.language_server).into_iter().map(describe).collect()
}

pub(crate) fn report(mut checks: Vec<Check>) -> DoctorReport {
    checks.sort_by_key(|check| check.area);
    let mut text = String::new();
    for area in checks.chunk_by(|a, b| a.area == b.area) {
        let _ = writeln!(text, "{:?}", area[0].area);
        for Check { health, message, mend, .. } in area {
            let _ = writeln!(text, "  {:7}  {message}", format!("{health:?}").to_lowercase());
            mend.iter().for_each(|mend| _ = writeln!(text, "           {mend}."));
        }
    }
    let count = |health| checks.iter().filter(|check| check.health == health).count();
    text += &match (count(Health::Broken), count(Health::Warning)) {
        (0, 0) => "\nAll is well.".to_owned(),
        (0, warnings) => format!("\nNothing is broken; {}.", counted(warnings, "warning")),
        (broken, warnings) => {
            format!("\n{} failed; {}.", counted(broken, "check"), counted(warnings, "warning"))
        }
    };
    DoctorReport { checks, text }
}
