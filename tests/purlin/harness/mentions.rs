//! What an `@` in a task means, to a model and on the direct route.

use serde_json::json;

use super::{assert_has, done, run};
use crate::sandbox::Sandbox;

const STORE: &str = "\
class Store:
    def get(self):
        return 'from the store'

    def put(self, item):
        return 'into the store'

class Cache:
    def get(self):
        return 'from the cache'
";

fn project() -> Sandbox {
    Sandbox::new(&[
        ("my store.py", STORE),
        ("to do", "buy milk\n"),
        ("keys.py", "def unlock(): return 'hidden'\n"),
    ])
}

/// What the model is sent, and what the user is told.
fn sent(project: &Sandbox, task: &str) -> (String, String) {
    let (finished, requests) = run(project, &[task], [done()]);
    (requests[0].tasks()[0].to_owned(), finished.exits_with(0).stderr)
}

#[test]
fn a_symbol_brings_its_declaration_and_no_more() {
    for task in ["explain @Store.get.", "explain (@\"my store.py:2:9\")"] {
        let (message, _) = sent(&project(), task);
        assert_has(&message, "return 'from the store'");
        assert_has(&message, "is the method Store.get, at line 2]");
        assert!(!message.contains("into the store"), "{message}");
    }
    assert_has(sent(&project(), "read @\"to do\"").0, "buy milk");
}

#[test]
fn what_is_no_symbol_is_denied_or_may_be_several_brings_nothing() {
    let project = project();
    project.configure(json!({"permissions": {"paths_deny": ["keys.py"]}}));
    let task = "ask @nobody or me@put about @item, @unlock and @get";
    let (message, told) = sent(&project, task);
    assert_eq!(message, task);
    assert_has(told, "@get was not attached, since 2 symbols have that name");
}

#[test]
fn the_direct_route_takes_a_mark_before_a_symbol_or_a_file() {
    let project = project();
    for task in ["who calls @put?", "what depends on @\"my store.py\"", "rename @Store.get to fetch"] {
        assert_eq!(project.run(&["--json", "--yes", task]).exits_with(0).json()["usage"]["modelCalls"], 0);
    }
    assert_eq!(project.read("my store.py"), STORE.replacen("get", "fetch", 1));
}
