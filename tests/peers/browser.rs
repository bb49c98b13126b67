//! The browser's tools, with a real Chromium on pages from loopback.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use crate::program::assert_has;
use crate::sandbox::{Sandbox, eventually};
use crate::scripted_model::{Format, ScriptedModel, Turn};
use crate::tool_user::{ToolUser, assert_nothing_runs_in, path_of, serve};

const HTML: &str = "200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n";
const SHOP: &str = r#"<title>Shop</title><h1>Teas</h1><form action="/found"><label>Search <input name="q" value="old"></label></form>
<button onclick="confirm('Sure?'); setTimeout(() => out.innerText = 'Bought', 300); console.warn('paid', {n: 1}); fetch('/missing')">Buy</button>
<p id="out"></p><p hidden>unseen</p><a href="/found?new" target="_blank">More</a>"#;

fn shop(project: &Sandbox) -> String {
    let origin = serve(|request| match path_of(request) {
        "/" => format!("{HTML}{SHOP}"),
        path if path.starts_with("/found") => format!("{HTML}<title>Found</title>at {path}"),
        _ => "404 Not Found\r\n\r\n".into(),
    });
    project.configure(json!({"permissions": {"fetch_allow": [format!("{origin}/*")]}}));
    origin
}

#[test]
fn a_page_is_read_clicked_typed_into_and_printed() {
    let project = Sandbox::new(&[]);
    let (origin, mut command) = (shop(&project), project.command());
    command.env("TMPDIR", project.home());
    let mut user = ToolUser::with(&project, command);
    user.is_refused("browser_text", json!({}), "no page is open");
    user.sees("browser_navigate", json!({"url": origin}), "Tab 1 (current): \"Shop\"");
    assert!(!user.sees("browser_text", json!({}), "Teas").contains("unseen"));
    let outline = user.sees("browser_snapshot", json!({}), "textbox \"Search\" value=\"old\"");
    let buy: u64 =
        outline.split("button \"Buy\" [ref=").nth(1).unwrap().split(']').next().unwrap().parse().unwrap();
    user.call("browser_click", json!({"ref": buy}));
    user.call("browser_wait", json!({"text": "Bought"}));
    assert_has(
        &user.call("browser_console", json!({})),
        &["confirm (dismissed): Sure?", "warning: paid {n: 1}"],
    );
    user.sees(
        "browser_evaluate",
        json!({"expression": "fetch('/missing').then((it) => ({status: it.status}))"}),
        r#"{"status":404}"#,
    );
    user.sees("browser_network", json!({}), &format!("404 GET {origin}/missing"));
    user.is_refused("browser_evaluate", json!({"expression": "nothing()"}), "ReferenceError");
    user.is_refused("browser_click", json!({"selector": "[hidden]"}), "not visible");
    user.is_refused("browser_wait", json!({"selector": "video", "seconds": 0}), "did not appear");
    user.call("browser_pdf", json!({"path": "out/shop.pdf"}));
    user.sees("pdf_text", json!({"path": "out/shop.pdf"}), "Bought");

    user.sees("browser_click", json!({"selector": "a"}), "Tab 1");
    user.call("browser_type", json!({"selector": "input", "text": "thé", "key": "enter"}));
    user.call("browser_wait", json!({"text": "at /found?q=th%C3%A9"}));
    user.sees("browser_tabs", json!({"switch": 2}), "Tab 2 (current)");
    user.call("browser_wait", json!({"text": "at /found?new"}));
    user.sees("browser_tabs", json!({"close": 2}), "Tab 1 (current)");
    eventually(|| {
        let page = user.0.call("purlin/page", json!({}));
        page["picture"]["base64"].as_str().is_some_and(|it| it.starts_with("iVBOR"))
    });

    user.call("browser_close", json!({}));
    assert!(
        project.home().read_dir().unwrap().all(|it| !it
            .unwrap()
            .file_name()
            .to_string_lossy()
            .contains("browser"))
    );
    user.call("browser_launch", json!({}));
    user.kill();
    assert_nothing_runs_in(&project);
}

#[test]
fn a_page_reaches_only_what_the_rules_allow() {
    let reached = Arc::new(Mutex::new(Vec::new()));
    let log = reached.clone();
    let other = serve(move |request| (log.lock().push(request.to_owned()), HTML.to_owned()).1);
    let socket = other.replace("http", "ws");
    let page = format!(
        "{HTML}<img src='{other}/img'><iframe src='{other}/frame'></iframe><script>
         const worker = new Worker(URL.createObjectURL(new Blob([`fetch('{other}/worker').finally(() => postMessage(0))`])));
         Promise.allSettled([fetch('{other}/fetch'), new Promise((end) => new WebSocket('{socket}').onclose = end),
           new Promise((end) => worker.onmessage = end)]).then(() => document.body.append('tried'))</script>"
    );
    let away = format!("302 Found\r\nLocation: {other}/redirected\r\n\r\n");
    let origin = serve(move |request| if path_of(request) == "/away" { away.clone() } else { page.clone() });
    let project = Sandbox::new(&[
        ("page.html", "<script src='open.js'></script><script src='secret.js'></script><body>"),
        ("open.js", "seen = 'open'"),
        ("secret.js", "seen = 'secret'"),
    ]);
    project.configure(
        json!({"permissions": {"fetch_allow": [format!("{origin}/*")], "paths_deny": ["secret.js"]}}),
    );
    let mut user = ToolUser::of(&project);
    user.call("browser_navigate", json!({"url": origin}));
    user.call("browser_wait", json!({"text": "tried"}));
    user.sees("browser_network", json!({}), "private address");
    user.is_refused("browser_navigate", json!({"url": other}), "private address");
    user.is_refused("browser_navigate", json!({"url": format!("{origin}/away")}), "private address");
    user.is_refused("browser_navigate", json!({"url": "chrome://version"}), "not an http");
    user.is_refused(
        "browser_navigate",
        json!({"url": format!("file://{}/config.json", project.home().display())}),
        "outside the project",
    );
    user.call("browser_navigate", json!({"url": "page.html"}));
    assert_eq!(user.call("browser_evaluate", json!({"expression": "seen"})), "open");
    assert_eq!(*reached.lock(), [""; 0]);
}

#[test]
fn a_screenshot_reaches_the_model_and_a_click_needs_consent() {
    let project = Sandbox::new(&[]);
    let model = ScriptedModel::start([
        Turn::call("browser_navigate", json!({"url": shop(&project)})),
        Turn::call("browser_click", json!({"selector": "button"})),
        Turn::call("capability_activate", json!({"names": ["browser_screenshot"]})),
        Turn::call("browser_screenshot", json!({"full_page": true})),
        Turn::say("It sells tea."),
    ]);
    project
        .command()
        .args(["--model", &model.spec(Format::OpenAi), "Look at the shop in a browser"])
        .output()
        .unwrap();
    assert_has(
        &model.requests()[4].body.to_string(),
        &["not approved: Call browser_click", "data:image/png;base64,iVBOR"],
    );
    assert_nothing_runs_in(&project);
}

#[test]
fn fields_frames_and_covered_buttons_are_met_as_a_person_would() {
    let project = Sandbox::new(&[(".env", "A=1"), ("notes.txt", "DB_PASSWORD=Zq81hunter2Zq81x")]);
    let origin = serve(|request| {
        match path_of(request) {
        "/frame" => format!("{HTML}<button onclick='this.innerText = `Pressed`'>Inner</button>"),
        "/" => format!(
            "{HTML}<select><option>One<option>Two</select><input type=date><input id=fixed readonly><iframe src=/frame></iframe>
             <button id=off disabled>a</button><button id=under style='position: fixed; bottom: 0'>b</button>
             <div id=veil style='position: fixed; bottom: 0; width: 100%; height: 50px'></div><p id=host></p>
             <script>host.attachShadow({{mode: 'open'}}).innerHTML = '<b>In the shade</b>'</script>"
        ),
        _ => "404 Not Found\r\n\r\nno".into(),
    }
    });
    project.configure(json!({"permissions": {"fetch_allow": [format!("{origin}/*")]}}));
    let mut user = ToolUser::of(&project);
    user.sees("browser_navigate", json!({"url": format!("{origin}/gone")}), "[404 GET");
    user.call("browser_navigate", json!({"url": origin.trim_start_matches("http://")}));
    user.call("browser_type", json!({"selector": "select", "text": "Two"}));
    user.call("browser_type", json!({"selector": "[type=date]", "text": "2031-02-03"}));
    let outline = user.call("browser_snapshot", json!({}));
    assert_has(&outline, &["value=\"Two\"", "2031-02-03"]);
    user.is_refused("browser_type", json!({"selector": "select", "text": "Six"}), "its options are One, Two");
    user.is_refused("browser_type", json!({"selector": "#fixed", "text": "x"}), "read-only");
    user.is_refused("browser_click", json!({"selector": "#off"}), "disabled");
    user.is_refused("browser_click", json!({"selector": "#under"}), "covered by <div id=\"veil\">");

    let inner: u64 =
        outline.split("button \"Inner\" [ref=").nth(1).unwrap().split(']').next().unwrap().parse().unwrap();
    user.call("browser_click", json!({"ref": inner}));
    user.call("browser_wait", json!({"text": "Pressed"}));
    user.sees("browser_text", json!({}), "In the shade");
    for file in [".env", "notes.txt"] {
        user.is_refused("browser_navigate", json!({"url": file}), "may hold secrets");
    }
}
