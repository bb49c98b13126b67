//! `web_fetch`, against a server on loopback. Names are tested with an injected resolver, in `purlin-tools`.

use std::sync::Barrier;

use super::*;

/// Returns its origin. `/pair` is answered only once two requests for it are waiting.
fn site() -> String {
    let pair = Barrier::new(2);
    serve(move |request| match path_of(request) {
        "/page" => {
            "200 OK\r\nContent-Type: text/html\r\n\r\n<script>no()</script><h1>A &amp; B</h1><p>text".into()
        }
        "/huge" => format!("200 OK\r\n\r\n{}", "word ".repeat(1_000_000)),
        "/image" => "200 OK\r\nContent-Type: image/png\r\n\r\n".into(),
        "/away" => "302 Found\r\nLocation: http://127.0.0.1:0/\r\n\r\n".into(),
        path if path.starts_with("/pair") => (pair.wait(), format!("200 OK\r\n\r\n{path}")).1,
        _ => "404 Not Found\r\n\r\n".into(),
    })
}

fn fetch(url: String) -> Turn {
    Turn::call("web_fetch", json!({"url": url}))
}

/// What each call got.
fn fetched(project: &Sandbox, options: &[&str], calls: impl IntoIterator<Item = Turn>) -> Vec<String> {
    act(project, options, [activate(&["web_fetch"])].into_iter().chain(calls)).1.split_off(1)
}

fn listing(origin: &str) -> Sandbox {
    let project = Sandbox::new(&[]);
    project.configure(json!({"permissions": {"fetch_allow": [format!("{origin}/*")]}}));
    project
}

#[test]
fn a_listed_page_comes_as_text_within_the_limits() {
    let origin = site();
    let calls = ["page", "huge", "image", "missing", "away"].map(|path| fetch(format!("{origin}/{path}")));
    let results =
        fetched(&listing(&origin), &["--yes"], calls.into_iter().chain([fetch("file:///a".into())]));
    assert_eq!(results[0], "# A & B\n\ntext\n");
    assert_each_has(
        &results[1..],
        &["over the limit of 2 MB", "not text", "404", "private address", "not an http"],
    );
}

#[test]
fn a_fetch_is_asked_about_and_a_private_address_is_refused_whatever_the_answer() {
    let url = format!("{}/page", site());
    assert_has(&fetched(&Sandbox::new(&[]), &[], [fetch(url.clone())])[0], "not approved");
    assert_has(&fetched(&Sandbox::new(&[]), &["--overdrive"], [fetch(url)])[0], "private address");
}

#[test]
fn reads_of_one_turn_run_side_by_side_and_answer_in_order() {
    let origin = site();
    let both =
        fetch(format!("{origin}/pair1")).and_call("web_fetch", json!({"url": format!("{origin}/pair2")}));
    assert_eq!(fetched(&listing(&origin), &[], [both]), ["/pair1", "/pair2"]);
}
