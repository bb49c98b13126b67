//! What only a misbehaving handler can show. The rest of the transport is tested through the binary.

use std::sync::Barrier;

use serde_json::json;
use tokio::io::{DuplexStream, ReadHalf, WriteHalf};
use tower_lsp::jsonrpc;
use tower_lsp::lsp_types::{InitializeParams, InitializeResult};

use super::*;
use crate::fault::off_the_io_task;

struct Faulty {
    meeting: Arc<Barrier>,
}

#[tower_lsp::async_trait]
impl LanguageServer for Faulty {
    async fn initialize(&self, _: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        Ok(InitializeResult::default())
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        Ok(())
    }
}

impl Screen for Faulty {
    fn screen(&self, request: Request) -> Option<Request> {
        Some(request)
    }
}

impl Faulty {
    async fn panic_in_request(&self) -> jsonrpc::Result<()> {
        panic!("on purpose")
    }

    async fn panic_in_notification(&self) {
        panic!("on purpose")
    }

    async fn panic_in_query(&self) -> jsonrpc::Result<()> {
        off_the_io_task(|| panic!("on purpose")).await.map_err(to_rpc_error)
    }

    async fn block_until_another_does(&self) -> jsonrpc::Result<bool> {
        let meeting = self.meeting.clone();
        off_the_io_task(move || Ok(meeting.wait().is_leader())).await.map_err(to_rpc_error)
    }
}

struct Client {
    reader: BufReader<ReadHalf<DuplexStream>>,
    writer: WriteHalf<DuplexStream>,
}

impl Client {
    async fn connect() -> Self {
        let (ours, theirs) = tokio::io::duplex(4096);
        let (mut service, socket) = LspService::build(|_| Faulty { meeting: Arc::new(Barrier::new(2)) })
            .custom_method("request", Faulty::panic_in_request)
            .custom_method("notification", Faulty::panic_in_notification)
            .custom_method("query", Faulty::panic_in_query)
            .custom_method("block", Faulty::block_until_another_does)
            .finish();
        tokio::spawn(async move {
            let ((reader, writer), (link, outgoing)) = (tokio::io::split(theirs), Link::new());
            carry(reader, writer, &mut service, socket, &link, outgoing).await;
        });
        let (reader, writer) = tokio::io::split(ours);
        let mut client = Self { reader: BufReader::new(reader), writer };
        client.send(Request::build("initialize").id(0).params(json!({"capabilities": {}})).finish()).await;
        client.receive().await;
        client
    }

    async fn send(&mut self, request: Request) {
        framing::write(&mut self.writer, &request).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        let Frame::Body(body) = framing::read(&mut self.reader).await.unwrap() else { panic!("no reply") };
        serde_json::from_slice(&body).unwrap()
    }
}

#[tokio::test]
async fn a_panic_ends_one_message() {
    let mut client = Client::connect().await;
    client.send(Request::build("notification").finish()).await;
    for method in ["request", "query"] {
        client.send(Request::build(method).id(method).finish()).await;
        let reply = client.receive().await;
        assert_eq!((&reply["id"], &reply["error"]["data"]["kind"]), (&json!(method), &json!("internal")));
    }
    client.send(Request::build("shutdown").id(1).finish()).await;
    assert_eq!(client.receive().await, json!({"jsonrpc": "2.0", "id": 1, "result": null}));
}

#[tokio::test]
async fn a_blocked_query_holds_up_no_other_message() {
    let mut client = Client::connect().await;
    client.send(Request::build("block").id(1).finish()).await;
    client.send(Request::build("block").id(2).finish()).await;
    let (first, second) = (client.receive().await, client.receive().await);
    assert_ne!(first["result"].as_bool().unwrap(), second["result"].as_bool().unwrap());
}
