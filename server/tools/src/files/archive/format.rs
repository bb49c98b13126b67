//! Reading and writing each kind of archive in the same terms.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use purlin_text::Stamp;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::ToolError;

/// A tar file's long names and attributes are read into memory, whatever size they claim.
const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Zip,
    Tar,
    GzippedTar,
}

pub(super) struct Member {
    pub name: String,
    pub kind: Kind,
    pub bytes: u64,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has the bit"))]
    pub is_executable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    Folder,
    Other,
}

impl Kind {
    fn of(is_file: bool, is_folder: bool) -> Self {
        match (is_file, is_folder) {
            (_, true) => Self::Folder,
            (true, _) => Self::File,
            _ => Self::Other,
        }
    }
}

impl Format {
    pub fn of(path: &str) -> Result<Self, ToolError> {
        match path.to_ascii_lowercase().rsplit('.').collect::<Vec<_>>()[..] {
            ["zip" | "jar" | "whl", _, ..] => Ok(Self::Zip),
            ["tar", _, ..] => Ok(Self::Tar),
            ["gz", "tar", _, ..] | ["tgz" | "crate", _, ..] => Ok(Self::GzippedTar),
            _ => Err(ToolError::Failed(format!("{path} does not end in .zip, .tar, .tar.gz or .tgz"))),
        }
    }

    /// Gives each member in turn, with its content.
    pub fn read(
        self,
        archive: &Path,
        mut take: impl FnMut(Member, &mut dyn Read) -> io::Result<()>,
    ) -> io::Result<()> {
        if !archive.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = BufReader::new(File::open(archive)?);
        let stream: Box<dyn Read> = match self {
            Self::Tar => Box::new(file),
            Self::GzippedTar => Box::new(MultiGzDecoder::new(file)),
            Self::Zip => {
                let mut zip = ZipArchive::new(file)?;
                return (0..zip.len()).try_for_each(|index| {
                    let mut entry = zip.by_index(index)?;
                    let (name, kind) =
                        (entry.name()?.into_owned(), Kind::of(entry.is_file(), entry.is_dir()));
                    let is_executable = entry.unix_mode().is_some_and(is_executable);
                    take(Member { name, kind, bytes: entry.size(), is_executable }, &mut entry)
                });
            }
        };
        let left = Cell::new(MAX_HEADER_BYTES);
        for entry in tar::Archive::new(Rationed { stream, left: &left }).entries()? {
            let mut entry = entry?;
            let (kind, is_executable) =
                (entry.header().entry_type(), entry.header().mode().is_ok_and(is_executable));
            if !kind.is_pax_global_extensions() {
                left.set(entry.size().saturating_add(MAX_HEADER_BYTES));
                let (name, kind) =
                    (entry.path()?.display().to_string(), Kind::of(kind.is_file(), kind.is_dir()));
                take(Member { name, kind, bytes: entry.size(), is_executable }, &mut entry)?;
            }
        }
        Ok(())
    }

    /// `files` has each one's name in the archive, and its place.
    pub fn write(self, archive: &mut File, files: &BTreeMap<String, PathBuf>) -> io::Result<()> {
        match self {
            Self::Tar => write_tar(archive, files).map(drop),
            Self::GzippedTar => {
                write_tar(GzEncoder::new(archive, Compression::default()), files)?.finish().map(drop)
            }
            Self::Zip => {
                let mut zip = ZipWriter::new(archive);
                for (name, place) in files {
                    let found = place.metadata()?;
                    let options = SimpleFileOptions::default().unix_permissions(Stamp::from(&found).mode);
                    if found.is_dir() {
                        zip.add_directory(name, options)?;
                    } else {
                        zip.start_file(name, options)?;
                        io::copy(&mut File::open(place)?, &mut zip)?;
                    }
                }
                Ok(zip.finish().map(drop)?)
            }
        }
    }
}

struct Rationed<'a> {
    stream: Box<dyn Read>,
    left: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let excess = || io::Error::other(format!("it has a header of over {} MiB", MAX_HEADER_BYTES >> 20));
        self.left.set(self.left.get().checked_sub(length as u64).ok_or_else(excess)?);
        Ok(length)
    }
}

fn write_tar<Sink: Write>(sink: Sink, files: &BTreeMap<String, PathBuf>) -> io::Result<Sink> {
    let mut tar = tar::Builder::new(sink);
    tar.sparse(false);
    files.iter().try_for_each(|(name, place)| tar.append_path_with_name(place, name))?;
    tar.into_inner()
}

fn is_executable(mode: u32) -> bool {
    mode & 0o100 != 0
}
