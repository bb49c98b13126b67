//! Finding the skills: the project's, then the user's, then the plugins', then those that come with Purlin.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use purlin_config::no_such;
use purlin_text::{Document, RelPath, Stamp, split_header};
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
        let home = environment.user_home().map(Path::new);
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
                    .to_string_lossy()
                    .replace(MAIN_SEPARATOR, "/");
                let skill = stamp.and_then(|stamp| {
                    let known = earlier.and_then(|it| it.known.get(&file));
                    match known.filter(|it| it.0 == stamp && is_current(&it.1)) {
                        Some(known) => Ok(known.clone()),
                        None => Ok((stamp, load(workspace, &file, *is_projects)?)),
                    }
                });
                let fault = match skill {
                    Ok((stamp, skill)) => {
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

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.skills.iter().map(|skill| skill.name.as_str())
    }

    /// The error is for one that was left out.
    pub fn look_up(&self, name: &str) -> Result<Option<&Skill>, ToolError> {
        let wanted = name.trim().to_lowercase();
        if let Ok(index) = self.skills.binary_search_by(|skill| skill.name.cmp(&wanted)) {
            return Ok(Some(&self.skills[index]));
        }
        let broken = self.warnings.iter().find(|it| it.replace('\\', "/").contains(&format!("/{name}/")));
        broken.map_or(Ok(None), |warning| Err(ToolError::failed(warning)))
    }

    pub fn find(&self, name: &str) -> Result<&Skill, ToolError> {
        let unknown = || no_such("skill", name, self.names(), "`purlin skills` lists them");
        self.look_up(name)?.ok_or_else(|| ToolError::Failed(unknown()))
    }
}

/// The SKILL.md of each folder on a shelf, in any letter case, sorted. With it is whatever looks meant as one.
fn files_on(shelf: &Path) -> Vec<(PathBuf, Result<Stamp, String>)> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let stamp = |path: &Path| match (fs::metadata(path), path.read_link()) {
        (Ok(found), _) => Ok(Stamp::from(&found)),
        (_, Ok(target)) => Err(format!("it is a link to {}, which does not exist", target.display())),
        (Err(error), _) => Err(format!("it cannot be read: {error}")),
    };
    let skill_in = |entry: PathBuf| {
        if let Ok(found) = stamp(&entry.join(FILE)) {
            return Some((entry.join(FILE), Ok(found)));
        }
        let similar = entries(&entry).filter(|it| name(it).starts_with("skill") && name(it).contains(".md"));
        let (file, found) = match similar.min_by_key(|it| (name(it).len(), it.clone())) {
            Some(file) if name(&file).eq_ignore_ascii_case(FILE) => (file.clone(), stamp(&file)),
            Some(file) => (file, Err(format!("its name must be {FILE}"))),
            None if name(&entry).ends_with(".md")
                && !name(&entry).starts_with(['.', '_'])
                && opens_with_header(&entry) =>
            {
                (entry, Err(format!("it must be the {FILE} of a folder of its own")))
            }
            None => (entry.clone(), Err(stamp(&entry).err()?)),
        };
        Some((file, found))
    };
    let mut files: Vec<_> = entries(shelf).filter_map(skill_in).collect();
    files.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    files
}

/// As a README does not.
fn opens_with_header(file: &Path) -> bool {
    let is_small = fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() <= super::MAX_BYTES as u64);
    is_small && fs::read(file).is_ok_and(|it| split_header(Document::from_bytes(it).text()).is_some())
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
