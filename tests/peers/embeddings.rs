//! Search with the real MiniLM, through Ollama's own API and through OpenAI's.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model_servers::ModelServer;
use crate::program::{PURLIN, isolated, succeed};

fn check_that_meaning_is_found(spec: &str, server: &ModelServer) {
    let folder = TempDir::new().unwrap();
    let (project, home) = (folder.path().join("project"), folder.path().join("purlin"));
    [&project, &home].iter().for_each(|it| fs::create_dir(it).unwrap());
    // Each of these marks is a token, so the last file is past what the model takes.
    let files = [
        ("a.py", "def bake_bread(flour, yeast):\n    return oven.heat(flour + yeast)\n".to_owned()),
        ("b.py", "def refuel_car(tank, petrol):\n    tank.pour(petrol)\n".to_owned()),
        ("c.py", "def send_email(address, letter):\n    smtp.post(address, letter)\n".to_owned()),
        ("d.txt", "x".to_owned() + &"{[(;".repeat(300)),
    ];
    files.iter().for_each(|(name, text)| fs::write(project.join(name), text).unwrap());
    let search = || {
        let mut purlin = isolated(PURLIN, folder.path());
        purlin.current_dir(&project).env("OLLAMA_HOST", server.address.to_string());
        serde_json::from_str::<Value>(&succeed(purlin.args([
            "--json",
            "search",
            "put gasoline into a vehicle",
        ])))
        .unwrap()
    };
    assert_eq!(search()["results"], json!([]));
    fs::write(home.join("config.json"), json!({"search": {"embeddings": spec}}).to_string()).unwrap();
    let report = search();
    assert_eq!(
        (&report["results"][0]["name"], &report["warnings"]),
        (&json!("refuel_car"), &json!([])),
        "{report:#}"
    );
}

#[test]
fn ollama_embeds() {
    let server = ModelServer::ollama_with_embeddings();
    check_that_meaning_is_found("ollama:minilm", &server);
    check_that_meaning_is_found(&format!("oai:http://{}#minilm", server.address), &server);
}

#[test]
fn llama_server_embeds() {
    let server = ModelServer::llama_with_embeddings();
    check_that_meaning_is_found(&format!("oai:http://{}#minilm", server.address), &server);
}
