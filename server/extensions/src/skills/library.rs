//! Finding the skills: the project's, then the user's, then the plugins', then those that come with Purlin.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use purlin_config::likely;
use purlin_text::{RelPath, Stamp};
use purlin_tools::ToolError;
use purlin_workspace::Workspace;

use super::{Place, Skill, header};

pub(super) const FILE: &str = "SKILL.md";
/// In a project, and in the user's home. The first skill of a name hides the others.
pub(super) const FOLDERS: [&str; 3] = [".purlin/skills", ".agents/skills", ".claude/skills"];

const BUNDLED: [&str; 4] = [
    include_str!("bundled/debug-failure.md"),
    include_str!("bundled/review-change.md"),
    include_str!("bundled/write-skill.md"),
    include_str!("bundled/write-tests.md"),
];

#[derive(Default)]
pub(crate) struct Library {
    /// Sorted by name.
    pub skills: Vec<Skill>,
    pub warnings: Vec<String>,
    /// What each file gave, so that only one that has changed is read again.
    known: HashMap<PathBuf, (Stamp, Skill)>,
}

pub fn is_in_a_skill(path: &RelPath) -> bool {
    FOLDERS.iter().any(|folder| Path::new(path.as_str()).starts_with(folder))
}

impl Library {
    pub fn scan(
        workspace: &Workspace,
        of_plugins: impl Iterator<Item = PathBuf>,
        earlier: Option<&Self>,
    ) -> Self {
        let (root, environment) = (workspace.root().path(), workspace.environment());
        let home = environment.get("HOME").or_else(|| environment.get("USERPROFILE")).map(Path::new);
        let users = home.into_iter().flat_map(|home| FOLDERS.map(|it| home.join(it)));
        let users =
            [workspace.home().config_folder().join("skills")].into_iter().chain(users).chain(of_plugins);
        let mut shelves: Vec<_> = FOLDERS.iter().map(|it| (root.join(it), true)).collect();
        users.for_each(|shelf| {
            shelves.extend(shelves.iter().all(|it| it.0 != shelf).then_some((shelf, false)))
        });

        let (mut library, mut named) = (Self::default(), BTreeMap::<String, (Skill, usize)>::new());
        let open = workspace.open_buffers();
        let is_current = |skill: &Skill| {
            skill
                .place
                .on_disk(workspace)
                .is_some_and(|(root, file, _)| !open.contains(file) && !root.denies(file))
        };
        for (number, (shelf, is_projects)) in shelves.iter().enumerate() {
            for (file, stamp) in files_on(shelf) {
                let shown = file
                    .strip_prefix(root)
                    .ok()
                    .filter(|_| *is_projects)
                    .unwrap_or(&file)
                    .display()
                    .to_string();
                let known = earlier
                    .and_then(|it| it.known.get(&file))
                    .filter(|it| it.0 == stamp && is_current(&it.1));
                let skill = known.map_or_else(|| load(workspace, &file, *is_projects), |it| Ok(it.1.clone()));
                let fault = match skill {
                    Ok(skill) => {
                        library.known.extend(is_current(&skill).then(|| (file, (stamp, skill.clone()))));
                        let (first, shelf) =
                            named.entry(skill.name.clone()).or_insert((skill.clone(), number));
                        (*shelf == number && *first != skill)
                            .then(|| format!("another there is named {}", skill.name))
                    }
                    Err(fault) => Some(fault),
                };
                library
                    .warnings
                    .extend(fault.map(|fault| format!("the skill {shown} was left out: {fault}")));
            }
        }
        for text in BUNDLED {
            let header::Header { name, description } =
                header::read(text, "").expect("a bundled skill is sound");
            named
                .entry(name.clone())
                .or_insert((Skill { name, description, place: Place::Bundled(text) }, 0));
        }
        Self { skills: named.into_values().map(|(skill, _)| skill).collect(), ..library }
    }

    pub fn lists_the_same_as(&self, other: &Self) -> bool {
        (&self.skills, &self.warnings) == (&other.skills, &other.warnings)
    }

    pub fn find(&self, name: &str) -> Result<&Skill, ToolError> {
        let wanted = name.trim().to_lowercase();
        let found = self.skills.binary_search_by(|skill| skill.name.cmp(&wanted));
        found.map(|index| &self.skills[index]).map_err(|_| {
            let broken = self.warnings.iter().find(|it| it.replace('\\', "/").contains(&format!("/{name}/")));
            let guess = likely(name, self.skills.iter().map(|skill| skill.name.as_str()));
            ToolError::Failed(match (broken, guess) {
                (Some(warning), _) => warning.clone(),
                (None, Some(guess)) => format!("there is no skill `{name}`; did you mean {guess}?"),
                (None, None) => format!("there is no skill `{name}`"),
            })
        })
    }
}

/// The SKILL.md of each folder on a shelf, in any letter case, sorted.
fn files_on(shelf: &Path) -> Vec<(PathBuf, Stamp)> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let stamped = |file: PathBuf| fs::metadata(&file).ok().map(|it| (file, Stamp::from(&it)));
    let in_folder = |folder: PathBuf| {
        let spelled_otherwise = || entries(&folder).find(|it| it.file_name().eq_ignore_ascii_case(FILE));
        stamped(folder.join(FILE)).or_else(|| stamped(spelled_otherwise()?.path()))
    };
    let mut files: Vec<_> = entries(shelf).filter_map(|entry| in_folder(entry.path())).collect();
    files.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    files
}

fn load(workspace: &Workspace, spelled: &Path, is_projects: bool) -> Result<Skill, String> {
    let root = if is_projects { workspace.root().clone() } else { workspace.root().unconfined() };
    let (confine, around) =
        (|path| root.confine(path).map_err(|it| it.to_string()), spelled.parent().unwrap_or(spelled));
    let (file, folder) = (confine(spelled)?, confine(around)?);
    let place = match is_projects {
        true => Place::Project { file, folder },
        false => Place::User { file, folder, shown: spelled.display().to_string() },
    };
    let folder_name = around.file_name().unwrap_or_default().to_string_lossy();
    let header::Header { name, description } = header::read(place.read(workspace)?.text(), &folder_name)?;
    Ok(Skill { name, description, place })
}
