//! Images that are given, and images that are named.

use super::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n!";
const PNG_BASE64: &str = "iVBORw0KGgoh";

fn with_pictures() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("docs/Shot.PNG", PNG);
    sandbox.write("../really a jpeg.png", b"\xff\xd8\xff");
    sandbox
}

#[test]
fn every_format_takes_images_and_keeps_them_for_the_conversation() {
    for (spec, first, second) in [
        ("ollama:vision", r#""images":["/9j/","#, PNG_BASE64),
        ("openrouter:m", r#""image_url":{"url":"data:image/jpeg;base64,/9j/"}"#, "data:image/png"),
        ("gpt", r#""image_url":"data:image/jpeg;base64,/9j/""#, "data:image/png"),
        ("sonnet", r#"{"type":"base64","media_type":"image/jpeg","data":"/9j/"}"#, "image/png"),
        ("gemini", r#""inlineData":{"mimeType":"image/jpeg","data":"/9j/"}"#, "image/png"),
    ] {
        let (sandbox, model) = (with_pictures(), ScriptedModel::start([done(), done()]));
        let arguments = ["--model", spec, "--image", "../really a jpeg.png"];
        tell(keyed(&sandbox, &model).args(arguments), "is it like Shot.PNG?").exits_with(0);
        ask(keyed(&sandbox, &model).args(["--model", spec, "--continue"])).exits_with(0);
        model
            .requests()
            .iter()
            .for_each(|request| [first, second].iter().for_each(|it| assert_has(sent(request), it)));
    }
}

#[test]
fn an_image_that_cannot_be_sent_stops_the_task_before_any_call() {
    let (sandbox, model) = (with_pictures(), ScriptedModel::start([done()]));
    sandbox.configure(json!({"permissions": {"paths_deny": ["private/**"]}}));
    sandbox.write("private/a.png", PNG);
    sandbox.write("text.png", "words");
    sandbox.write("huge.png", [PNG, &vec![0; 8 << 20]].concat());
    for (path, problem) in [
        ("absent.png", "cannot read the image"),
        ("text.png", "not a PNG, JPEG, GIF or WebP"),
        ("huge.png", "larger than 8 MB"),
        ("private/a.png", "denied"),
        ("docs", "not a file"),
        ("docs/Shot.PNG", "ollama:scripted has no vision"),
    ] {
        check_error(ask(purlin(&sandbox, &model, Format::Ollama).args(["--image", path])), 2, problem);
    }
    assert!(model.requests().is_empty());
}

#[test]
fn a_named_image_that_cannot_be_sent_is_only_mentioned() {
    let (sandbox, model) =
        (with_pictures(), ScriptedModel::start([done(), Turn::reject(500, "no image input"), done()]));
    let task = "is docs/Shot.PNG like `../really a jpeg.png`?";

    let notices = tell(&mut purlin(&sandbox, &model, Format::Ollama), task).exits_with(0).stderr;
    assert!(
        notices.contains("has no vision, so it goes on without") && notices.contains("outside the project")
    );
    assert_has(
        tell(&mut purlin(&sandbox, &model, Format::OpenAi), task).exits_with(0).stderr,
        "refused an image",
    );

    let has_image = |request| sent(request).contains(PNG_BASE64);
    assert_eq!(model.requests().iter().map(has_image).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn an_image_that_the_server_refused_does_not_spoil_the_conversation() {
    let (sandbox, model) =
        (with_pictures(), ScriptedModel::start([Turn::reject(400, "image exceeds 5 MB"), done()]));
    let finished = ask(purlin(&sandbox, &model, Format::Anthropic).args(["--image", "docs/Shot.PNG"]));
    check_error(finished, 1, "cannot take this image");
    ask(purlin(&sandbox, &model, Format::Anthropic).arg("--continue")).exits_with(0);
    assert!(!sent(&model.requests()[1]).contains(PNG_BASE64));
}

#[test]
fn a_request_takes_the_latest_images_that_fit_together() {
    let (sandbox, model) = (with_pictures(), ScriptedModel::start([done(), done()]));
    sandbox.write("large.png", [PNG, &vec![0; 7 << 20]].concat());
    let give = |count: usize, more: &[&str]| {
        let images = ["--image", "large.png"].repeat(count);
        ask(keyed(&sandbox, &model).args(["--model", "gpt"]).args(more).args(images))
    };
    check_error(give(7, &[]), 2, "48 MiB together");
    give(1, &[]).exits_with(0);
    give(6, &["--continue"]).exits_with(0);
    let last = sent(&model.requests()[1]);
    assert_eq!((last.matches("data:image/png").count(), last.matches(" left_out/>").count()), (6, 1));
}
