//! Zip and tar archives. Unpacking writes only plain files, only where none is, and all of them or none.

mod format;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use format::{Format, Kind, Member};
use ignore::WalkBuilder;
use purlin_text::{RelPath, Root};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::NewFile;
use super::entries::unusable;
use crate::wording::{counted, listing};
use crate::{Access, Context, Effect, Family, Need, Tool, ToolError, blocking};

const MAX_MEMBERS: usize = 20_000;
const MAX_BYTES: u64 = 2 << 30;
/// No system opens a longer path.
const MAX_NAME_BYTES: usize = 4096;
const MEMBERS_LISTED: usize = 500;
const SKIPPED_NAMED: usize = 10;

/// The archive's place and format, and what it holds.
fn survey(context: &Context, path: &str) -> Result<(PathBuf, Format, Vec<Member>), ToolError> {
    let (file, format) = (context.root.join(&context.confine(path)?), Format::of(path)?);
    let (mut members, mut bytes) = (Vec::new(), 0_u64);
    let note = |member: Member, _: &mut dyn Read| {
        bytes = bytes.saturating_add(member.bytes);
        if member.name.len() > MAX_NAME_BYTES {
            return Err(io::Error::other(format!("it has a name of over {MAX_NAME_BYTES} bytes")));
        }
        members.push(member);
        within_limits(members.len(), bytes)
    };
    format.read(&file, note).map_err(|error| unusable(path, &error))?;
    Ok((file, format, members))
}

fn within_limits(members: usize, bytes: u64) -> io::Result<()> {
    if members > MAX_MEMBERS || bytes > MAX_BYTES {
        return Err(io::Error::other(format!(
            "the limit for an archive is {MAX_MEMBERS} entries and {} GiB",
            MAX_BYTES >> 30
        )));
    }
    Ok(())
}

fn left_out(names: &[String], why: &str) -> String {
    match names.len() {
        0 => String::new(),
        count => format!(" Left out {count} {why}: {}.", names[..count.min(SKIPPED_NAMED)].join(", ")),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArchiveList {
    /// Relative to the project's root.
    path: String,
}

impl Tool for ArchiveList {
    const NAME: &'static str = "archive_list";
    const DESCRIPTION: &'static str = "List the files in a zip, tar or tar.gz archive.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (.., members) = survey(context, &self.path)?;
        let files: Vec<_> = members.iter().filter(|it| it.kind != Kind::Folder).collect();
        let line = |member: &&Member| match member.kind {
            Kind::File => format!("{}  {}", member.name, counted(member.bytes as usize, "byte")),
            _ => format!("{}  a link or a special file", member.name),
        };
        let more = if files.len() > MEMBERS_LISTED { ", of which these are the first" } else { "" };
        Ok(Effect::Answer(listing(
            counted(files.len(), "file") + more,
            files.iter().take(MEMBERS_LISTED).map(line),
        )))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArchiveExtract {
    /// Relative to the project's root.
    path: String,
    /// The folder to unpack it in, which need not exist.
    to: String,
}

impl Tool for ArchiveExtract {
    const NAME: &'static str = "archive_extract";
    const DESCRIPTION: &'static str = "Unpack a zip, tar or tar.gz archive. No file is overwritten.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        format!("{} to {}", self.path, self.to)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let ((file, format, members), folder) = (survey(context, &self.path)?, context.confine(&self.to)?);
        let (mut paths, mut targets, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for Member { name, kind, .. } in members {
            if !Path::new(&name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
            {
                return Err(ToolError::Failed(format!(
                    "{} holds {name:?}, which leads out of its folder; nothing was unpacked",
                    self.path
                )));
            }
            let path = context.confine(&format!("./{folder}/{name}"))?;
            let place = context.root.join(&path);
            if kind == Kind::File && place.exists() {
                return Err(ToolError::Failed(format!(
                    "{path} exists already, so nothing was unpacked; choose another folder"
                )));
            }
            skipped.extend((kind == Kind::Other).then_some(name));
            paths.extend((kind != Kind::Other && !place.exists()).then_some(path));
            targets.push(place);
        }
        let (files, cancel) = (counted(paths.len(), "item"), context.resources.cancel.clone());
        let need =
            Need::Write { title: format!("Unpack {files} from {} into {}", self.path, self.to), paths };
        let answer =
            format!("Unpacked {files} into {}.{}", self.to, left_out(&skipped, "links or special files"));
        let unpacking =
            move || unpack(format, &file, targets, &cancel).map_err(|error| unusable(&self.path, &error));
        Ok(Effect::act([need], async { blocking(unpacking).await?.map(|()| answer) }))
    }
}

/// `targets` has a place for each member, in order.
fn unpack(
    format: Format,
    archive: &Path,
    targets: Vec<PathBuf>,
    cancel: &CancellationToken,
) -> io::Result<()> {
    let (mut targets, mut made, mut bytes) = (targets.into_iter(), Vec::new(), 0);
    let unpacked = format.read(archive, |member, content| {
        let target = targets.next().filter(|_| !cancel.is_cancelled()).ok_or(io::ErrorKind::Interrupted)?;
        let folders = target.ancestors().skip(usize::from(member.kind != Kind::Folder));
        for folder in folders.take_while(|it| !it.exists()).collect::<Vec<_>>().into_iter().rev() {
            fs::create_dir(folder)?;
            made.push(folder.to_owned());
        }
        if member.kind == Kind::File {
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                if member.is_executable { 0o777 } else { 0o666 },
            );
            let mut file = options.write(true).create_new(true).open(&target)?;
            made.push(target);
            // An archive may understate its sizes.
            bytes += io::copy(&mut content.take(MAX_BYTES + 1 - bytes), &mut file)?;
        }
        within_limits(0, bytes)
    });
    for place in made.iter().rev().filter(|_| unpacked.is_err()) {
        let _ = fs::remove_file(place).or_else(|_| fs::remove_dir(place));
    }
    unpacked
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArchiveCreate {
    /// The archive, whose name's ending gives its format.
    path: String,
    /// The files and folders to pack.
    sources: Vec<String>,
}

impl Tool for ArchiveCreate {
    const NAME: &'static str = "archive_create";
    const DESCRIPTION: &'static str = "Pack files and folders into a new zip, tar or tar.gz archive.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (archive, format) = (NewFile::at(&self.path, context)?, Format::of(&self.path)?);
        let mut load = Load::default();
        for source in &self.sources {
            load.gather(context.root, &context.confine(source)?).map_err(|error| unusable(source, &error))?;
        }
        let Load { members, files, skipped, .. } = load;
        if members.is_empty() {
            return Err(ToolError::failed("there is nothing to pack"));
        }
        let (count, path) = (counted(files, "file"), &archive.path);
        let answer = format!(
            "Packed {count} into {path}.{}",
            left_out(&skipped, "that are denied, links or git's own")
        );
        let need = archive.need(format!("Pack {count} into {path}"));
        let packing = move || {
            let mut staged = archive.stage()?;
            format.write(staged.as_file_mut(), &members)?;
            archive.keep(staged)
        };
        Ok(Effect::act([need], async move {
            blocking(packing).await?.map(|()| answer).map_err(|error| unusable(&self.path, &error))
        }))
    }
}

/// What is to be packed.
#[derive(Default)]
struct Load {
    /// The files and the empty folders, each by its name in the archive.
    members: BTreeMap<String, PathBuf>,
    files: usize,
    bytes: u64,
    skipped: Vec<String>,
}

impl Load {
    /// A name is from the root, or from the source's own name if that is outside.
    fn gather(&mut self, root: &Root, source: &RelPath) -> io::Result<()> {
        let place = root.join(source);
        let start = if source.is_outside() { source.file_name() } else { source.as_str() };
        place.metadata()?;
        let walk = WalkBuilder::new(&place)
            .standard_filters(false)
            .filter_entry(|it| {
                it.path().parent().and_then(Path::file_name).is_none_or(|folder| folder != ".git")
            })
            .build();
        for entry in walk {
            let entry = entry.map_err(io::Error::other)?;
            let below = entry.path().strip_prefix(&place).map_err(io::Error::other)?;
            let name = below.iter().fold(start.to_owned(), |name, part| format!("{name}/{}", part.display()));
            let (name, found) =
                (RelPath::new(&name).to_string(), entry.metadata().map_err(io::Error::other)?);
            let is_folder = found.is_dir() && entry.file_name() != ".git";
            if is_folder && (name.is_empty() || entry.path().read_dir()?.next().is_some()) {
                continue;
            }
            if !(found.is_file() || is_folder) || root.confine(entry.path()).is_err() {
                self.skipped.push(name);
            } else if self.members.insert(name, entry.into_path()).is_none() && found.is_file() {
                (self.files, self.bytes) = (self.files + 1, self.bytes + found.len());
            }
            within_limits(self.members.len(), self.bytes)?;
        }
        Ok(())
    }
}
