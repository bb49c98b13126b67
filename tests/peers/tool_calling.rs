//! A tool call and its result, through the `purlin` binary and a real model server. This proves the wiring,
//! not that any model is good at the job.

use std::process::Command;

use serde_json::Value;

use crate::gin::Gin;
use crate::model_servers::{MODEL, ModelServer};
use crate::program::{PURLIN, run, succeed};

/// In plan mode, since this model can plan a rename and no more.
const TASK: [&str; 4] = ["--json", "--plan", "--no-direct", "Rename ResponseWriter.Status to StatusCode"];

#[track_caller]
fn check_that_the_model_plans_the_rename(purlin: &mut Command) {
    let report: Value = serde_json::from_str(&succeed(purlin.args(TASK))).expect("the report is JSON");

    let plan = &report["results"][0];
    assert_eq!(plan["symbol"]["name"], "ResponseWriter.Status", "{report:#}");
    assert_eq!(plan["newName"], "StatusCode", "{report:#}");
    // The model says this only once the server has accepted the tool's result. Its turn ends with a line
    // feed, which llama-server passes on.
    assert_eq!(report["reply"].as_str().map(str::trim_end), Some("The plan is ready."), "{report:#}");
    assert_eq!(report["usage"]["modelCalls"], 2);
    for tokens in ["inputTokens", "outputTokens"] {
        assert!(report["usage"][tokens].as_u64() > Some(0), "{report:#}");
    }
}

/// Both servers also speak chat completions, Responses and Messages.
fn check_the_vendors_formats(gin: &Gin, server: &ModelServer) {
    let url = format!("http://{}", server.address);
    for spec in [format!("oai:{url}#{MODEL}"), format!("openai:{MODEL}"), format!("anthropic:{MODEL}")] {
        println!("With {spec}:");
        let mut purlin = gin.command(PURLIN);
        purlin.envs([("OPENAI_BASE_URL", &url), ("ANTHROPIC_BASE_URL", &url)]);
        purlin.envs([("OPENAI_API_KEY", "unused"), ("ANTHROPIC_API_KEY", "unused")]);
        check_that_the_model_plans_the_rename(purlin.args(["--model", &spec]));
    }
}

#[test]
fn a_model_installed_in_ollama_is_found_and_calls_a_tool_in_four_formats() {
    let (gin, ollama) = (Gin::copy(), ModelServer::ollama());
    check_that_the_model_plans_the_rename(gin.command(PURLIN).env("OLLAMA_HOST", ollama.address.to_string()));
    check_the_vendors_formats(&gin, &ollama);
}

#[test]
fn a_model_in_llama_server_calls_a_tool_in_three_formats_and_says_that_it_cannot_see() {
    let (gin, llama) = (Gin::copy(), ModelServer::llama());
    check_the_vendors_formats(&gin, &llama);
    check_that_it_has_no_vision(
        gin.command(PURLIN).args(["--model", &format!("oai:http://{}#{MODEL}", llama.address)]),
    );
}

fn check_that_it_has_no_vision(purlin: &mut Command) {
    let image = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&image, b"GIF89a").unwrap();
    let outcome = run(purlin.arg("--image").arg(image.path()).args(TASK));
    assert!(
        outcome.stdout.contains("has no vision") && !outcome.stderr.contains("trying again"),
        "{outcome:#?}"
    );
}

#[test]
fn what_ollama_refuses_comes_with_its_remedy() {
    let (gin, ollama) = (Gin::copy(), ModelServer::ollama());
    check_that_it_has_no_vision(gin.command(PURLIN).env("OLLAMA_HOST", ollama.address.to_string()));
    for (tag, remedy) in [("absent", "ollama pull absent"), (MODEL, "Raise OLLAMA_CONTEXT_LENGTH")] {
        let mut purlin = gin.command(PURLIN);
        purlin.env("OLLAMA_HOST", ollama.address.to_string()).env("OLLAMA_CONTEXT_LENGTH", "64");

        let outcome = run(purlin.args(["--model", &format!("ollama:{tag}")]).args(TASK));

        assert_eq!(outcome.exit_code, Some(1), "{outcome:#?}");
        assert!(outcome.stdout.contains(remedy), "{outcome:#?}");
    }
}
