//! Knowing, without a scan, that the disk is as it was.
//!
//! A watcher's events come late, and a question must see a write that came just before it. So the
//! watcher is sent an event of our own, and once that is back, all earlier ones are in. Any doubt is
//! answered with a scan: the watcher only ever saves time.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher, WatcherKind,
};
use tempfile::TempDir;

use crate::lock;

const ECHO_LIMIT: Duration = Duration::from_millis(100);
/// Network and container mounts can change without any event, as can ignore files above the root.
const LONGEST_TRUST: Duration = Duration::from_secs(10);

pub(crate) struct Watch {
    watcher: RecommendedWatcher,
    state: Arc<Mutex<State>>,
    echo_folder: TempDir,
    echoes: mpsc::Receiver<PathBuf>,
    echoes_sent: u64,
    scanned_at: Instant,
}

#[derive(Default)]
struct State {
    is_calm: bool,
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    /// `None` where the system's events keep no order across folders, or it has no watch to spare.
    pub(crate) fn start() -> Option<Self> {
        (RecommendedWatcher::kind() == WatcherKind::Inotify).then_some(())?;
        let (echo_folder, state) = (TempDir::with_prefix("purlin-").ok()?, Arc::<Mutex<State>>::default());
        let (sender, echoes) = mpsc::channel();
        let (own_folder, shared) = (echo_folder.path().to_owned(), state.clone());
        let handler = move |event: notify::Result<Event>| match event {
            Ok(Event { kind, mut paths, .. })
                if paths.first().is_some_and(|it| it.starts_with(&own_folder)) =>
            {
                let _ = kind.is_create().then(|| sender.send(paths.swap_remove(0)));
            }
            event => lock(&shared).note(event),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(handler, config).ok()?;
        watcher.watch(echo_folder.path(), RecursiveMode::NonRecursive).ok()?;
        Some(Self { watcher, state, echo_folder, echoes, echoes_sent: 0, scanned_at: Instant::now() })
    }

    /// Whether nothing has happened in the scanned folders since the last scan began.
    pub(crate) fn is_calm(&mut self) -> bool {
        self.scanned_at.elapsed() < LONGEST_TRUST && self.catch_up().is_some() && lock(&self.state).is_calm
    }

    fn catch_up(&mut self) -> Option<()> {
        self.echoes_sent += 1;
        let echo = self.echo_folder.path().join(self.echoes_sent.to_string());
        fs::File::create(&echo).and_then(|_| fs::remove_file(&echo)).ok()?;
        while self.echoes.recv_timeout(ECHO_LIMIT).ok()? != echo {}
        Some(())
    }

    pub(crate) fn begin_scan(&mut self) {
        self.scanned_at = Instant::now();
        lock(&self.state).is_calm = true;
    }

    /// Follows the folders that a scan went through. A new one may have changed between the scan and its
    /// watch, so it takes one more scan to be sure.
    pub(crate) fn follow(&mut self, scanned: &HashSet<PathBuf>) -> notify::Result<()> {
        let mut state = lock(&self.state);
        let folders: Vec<_> = scanned.iter().filter(|it| state.folders.insert((*it).clone())).collect();
        state.is_calm &= folders.is_empty();
        // Adding a watch waits for the thread that runs the handler.
        drop(state);
        for folder in folders {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(_) if !folder.exists() => lock(&self.state).forget(folder),
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

impl State {
    fn note(&mut self, event: notify::Result<Event>) {
        self.is_calm = false;
        match event.ok().filter(|event| !event.need_rescan()) {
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
