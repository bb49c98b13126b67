//! Knowing, without a scan, what has changed on the disk.
//!
//! A watcher's events come late, and a question must see a write that came just before it. So the
//! watcher is sent an event of our own, and once that is back, all earlier ones are in. Any doubt is
//! answered with a scan: the watcher only ever saves time.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

const ECHO_LIMIT: Duration = Duration::from_millis(100);
/// Network and container mounts can change without any event, as can ignore files above the root.
const LONGEST_TRUST: Duration = Duration::from_secs(10);

/// Past this many, a scan is as quick.
const MAX_TOUCHED: usize = 256;

pub(crate) struct Watch {
    watcher: RecommendedWatcher,
    state: Arc<Mutex<State>>,
    /// It has no name, so nothing is left of it however the process ends.
    echo_file: File,
    echoes: mpsc::Receiver<()>,
    is_echo_late: bool,
    scanned_at: Instant,
}

#[derive(Default)]
struct State {
    /// The paths of the events that nobody has taken. `None` if some may be missing.
    touched: Option<BTreeSet<PathBuf>>,
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    /// `None` where the system's events keep no order across folders, or it has no watch to spare.
    pub(crate) fn start() -> Option<Self> {
        let (echo_file, state) = (tempfile::tempfile().ok()?, Arc::<Mutex<State>>::default());
        let echo_path = path_for_inotify(&echo_file)?;
        let (sender, echoes) = mpsc::channel();
        let (own_path, shared) = (echo_path.clone(), state.clone());
        let handler = move |event: notify::Result<Event>| match event {
            Ok(Event { kind, paths, .. }) if paths.contains(&own_path) => {
                let _ = matches!(kind, EventKind::Modify(ModifyKind::Data(_))).then(|| sender.send(()));
            }
            event => shared.lock().note(event),
        };
        // A write through a memory map shows only when the file is closed.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut watcher = RecommendedWatcher::new(handler, config).ok()?;
        watcher.watch(&echo_path, RecursiveMode::NonRecursive).ok()?;
        Some(Self { watcher, state, echo_file, echoes, is_echo_late: false, scanned_at: Instant::now() })
    }

    /// Each path in the scanned folders that anything has happened to since the last call, or since the last scan
    /// began. `None` if that is not known.
    pub(crate) fn take_touched(&mut self) -> Option<BTreeSet<PathBuf>> {
        (self.scanned_at.elapsed() < LONGEST_TRUST).then(|| self.catch_up())??;
        self.state.lock().touched.as_mut().map(std::mem::take)
    }

    fn catch_up(&mut self) -> Option<()> {
        // Echoes are all alike, so only one may be under way.
        if self.is_echo_late {
            self.echoes.try_recv().ok()?;
            self.is_echo_late = false;
        }
        self.echo_file.rewind().and_then(|()| self.echo_file.write_all(b".")).ok()?;
        self.is_echo_late = self.echoes.recv_timeout(ECHO_LIMIT).is_err();
        (!self.is_echo_late).then_some(())
    }

    pub(crate) fn begin_scan(&mut self) {
        self.scanned_at = Instant::now();
        self.state.lock().touched = Some(BTreeSet::new());
    }

    /// Follows the folders that a scan went through. A new one may have changed between the scan and its
    /// watch, so it takes one more scan to be sure.
    pub(crate) fn follow(&mut self, scanned: &HashSet<PathBuf>) -> notify::Result<()> {
        let mut state = self.state.lock();
        let folders: Vec<_> = scanned.iter().filter(|it| state.folders.insert((*it).clone())).collect();
        state.touched.take_if(|_| !folders.is_empty());
        // Adding a watch waits for the thread that runs the handler.
        drop(state);
        for folder in folders {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(_) if !folder.exists() => self.state.lock().forget(folder),
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

#[cfg(target_os = "linux")]
fn path_for_inotify(file: &File) -> Option<PathBuf> {
    Some(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into())
}

#[cfg(not(target_os = "linux"))]
fn path_for_inotify(_: &File) -> Option<PathBuf> {
    None
}

impl State {
    fn note(&mut self, event: notify::Result<Event>) {
        let event = event.ok().filter(|event| !event.need_rescan());
        self.touched = self.touched.take().zip(event.as_ref()).and_then(|(mut touched, event)| {
            touched.extend(event.paths.iter().cloned());
            // A name that is gone may have been a second name of any file, and have been written through.
            (touched.len() <= MAX_TOUCHED && !event.kind.is_remove()).then_some(touched)
        });
        match event {
            // A folder that takes the place of another needs a watch of its own.
            Some(Event {
                kind: EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)),
                paths,
                ..
            }) => {
                paths.iter().for_each(|path| self.forget(path));
            }
            Some(_) => {}
            None => self.folders.clear(),
        }
    }

    fn forget(&mut self, folder: &Path) {
        let inside = self.folders.range(folder.to_owned()..).take_while(|it| it.starts_with(folder));
        for gone in inside.cloned().collect::<Vec<_>>() {
            self.folders.remove(&gone);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// A busy machine may hold an echo back, which counts as doubt.
    fn becomes_calm(watch: &mut Watch) -> bool {
        (0..500).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            watch.take_touched() == Some(BTreeSet::new())
        })
    }

    #[test]
    fn is_calm_until_a_followed_folder_is_written_to() {
        let folder = tempfile::tempdir().unwrap();
        let mut watch = Watch::start().unwrap();
        watch.follow(&HashSet::from([folder.path().to_owned()])).unwrap();
        watch.begin_scan();
        assert!(becomes_calm(&mut watch));
        assert!(becomes_calm(&mut watch));

        std::fs::write(folder.path().join("new"), "text").unwrap();
        assert!(watch.take_touched().is_none_or(|paths| paths.contains(&folder.path().join("new"))));
    }
}
