//! The server in this process, at the other end of a pipe.

use purlin_app::connection::Connection;
use purlin_host::Environment;
use purlin_host::framing::{self, Frame};
use tokio::io::BufReader;
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::JoinHandle;

const PIPE_BYTES: usize = 256 * 1024;

/// Once the connection has been dropped, the server stops its tasks, leaves no edit half made, and ends.
pub fn start() -> (Connection, JoinHandle<()>) {
    let (mut to_server, server_input) = tokio::io::duplex(PIPE_BYTES);
    let (server_output, from_server) = tokio::io::duplex(PIPE_BYTES);
    let server = tokio::spawn(purlin_host::serve(server_input, server_output, Environment::from_process()));
    let ((outgoing, mut to_send), (received, incoming)) = (unbounded_channel(), unbounded_channel());
    tokio::spawn(async move {
        while let Some(message) = to_send.recv().await
            && framing::write(&mut to_server, &message).await.is_ok()
        {}
    });
    tokio::spawn(async move {
        let mut reader = BufReader::new(from_server);
        while let Ok(Frame::Body(body)) = framing::read(&mut reader).await
            && let Ok(message) = serde_json::from_slice(&body)
            && received.send(message).is_ok()
        {}
    });
    (Connection::new(outgoing, incoming), server)
}
