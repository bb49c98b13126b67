//! What `purlin doctor` says of real editors, before and after its advice is taken.

use std::env;
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::program::{PURLIN, assert_has, isolated, succeed};

#[test]
fn its_advice_sets_up_each_editor() {
    let home = TempDir::new().unwrap();
    let own = Path::new(PURLIN).parent().unwrap().to_owned();
    let code_server = env::var("CODE_SERVER").unwrap();
    let wrapper = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/doctor");
    let path = env::join_paths(
        [own, wrapper.into(), Path::new(&code_server).join("bin")]
            .into_iter()
            .chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let run = |program, arguments: &[&str]| {
        let mut command = isolated(program, home.path());
        succeed(
            command
                .current_dir(home.path())
                .env("PATH", &path)
                .env("CODE_SERVER", &code_server)
                .args(arguments),
        )
    };
    let advice =
        ["code-server --install-extension purlin.vsix", "'runtimepath'", "Run `purlin helix --write`"];
    assert_has(&run(PURLIN, &["doctor"]), &advice);

    run("code-server", &["--install-extension", &env::var("PURLIN_VSIX").unwrap()]);
    let (settings, plugin) =
        (home.path().join(".config/nvim"), concat!(env!("CARGO_MANIFEST_DIR"), "/editors/nvim"));
    fs::create_dir_all(&settings).unwrap();
    fs::write(settings.join("init.lua"), format!("vim.opt.runtimepath:append([[{plugin}]])")).unwrap();
    run(PURLIN, &["helix", "--write"]);
    let found =
        ["which is Purlin", "code-server has the extension", "nvim loads the plugin", "hx lists Purlin"];
    assert_has(&run(PURLIN, &["doctor"]), &found);
}
