//! Having the kernel keep a command from writing, as a second line behind plan mode's list.

use std::io;

use tempfile::TempDir;

/// Under it, a process can write only to `/dev/null` and to a scratch folder of its own.
pub(crate) struct ReadOnly {
    #[cfg(target_os = "linux")]
    rules: landlock::RulesetCreated,
    pub scratch: TempDir,
}

#[cfg(target_os = "linux")]
impl ReadOnly {
    /// The error says why the system cannot do it.
    pub fn new() -> Result<Self, String> {
        use landlock::{
            ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
            path_beneath_rules,
        };
        let scratch = TempDir::with_prefix("purlin-").map_err(|error| error.to_string())?;
        // The third version added truncation, which older kernels then leave open.
        let writing = AccessFs::from_write(ABI::V3);
        let build = || -> Result<_, RulesetError> {
            Ruleset::default()
                .set_compatibility(CompatLevel::HardRequirement)
                .handle_access(AccessFs::from_write(ABI::V1))?
                .set_compatibility(CompatLevel::BestEffort)
                .handle_access(writing)?
                .create()?
                .add_rules(path_beneath_rules([scratch.path(), "/dev/null".as_ref()], writing))
        };
        let rules = build().map_err(|_| "this kernel has no Landlock, or has it switched off")?;
        Ok(Self { rules, scratch })
    }

    /// Landlock binds the thread that asks for it, and all that the thread starts. So that is a new one.
    pub fn confine<T: Send>(&self, start: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        let (rules, runtime) = (self.rules.try_clone()?, tokio::runtime::Handle::current());
        let confined = || {
            rules.restrict_self().map_err(io::Error::other)?;
            let _inside = runtime.enter();
            start()
        };
        std::thread::scope(|scope| scope.spawn(confined).join())
            .unwrap_or_else(|_| Err(io::ErrorKind::Other.into()))
    }
}

#[cfg(not(target_os = "linux"))]
impl ReadOnly {
    pub fn new() -> Result<Self, String> {
        Err("Landlock is for Linux only".to_owned())
    }

    pub fn confine<T: Send>(&self, start: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        start()
    }
}
