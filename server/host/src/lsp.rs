//! The language server front.
//!
//! A message travels from [`transport`] through [`server`] and [`folders`] to a project's
//! [`session::Session`], whose methods are spread over the other modules by subject. Everything sent back goes through [`editor::Editor`].

mod actions;
mod annotations;
mod approvals;
mod arguments;
mod browsing;
mod commands;
mod completion;
mod desk;
mod diagnostics;
mod documents;
mod editor;
mod failure;
mod folders;
pub mod framing;
mod hierarchy;
mod knowledge;
mod landing;
mod methods;
mod plans;
mod progress;
mod records;
mod runs;
mod saving;
mod server;
mod session;
mod standalone;
mod transport;
mod workspace_edit;

pub(crate) use documents::from_lsp;
use purlin_config::Environment;
use tokio::io::{AsyncRead, AsyncWrite};

/// Serves one client until it sends `exit` or hangs up. By the time this returns, its tasks have been
/// stopped and no edit is half made.
pub async fn serve(
    reader: impl AsyncRead + Unpin + Send,
    writer: impl AsyncWrite + Unpin + Send,
    environment: Environment,
) {
    let (link, outgoing) = transport::Link::new();
    let (mut service, socket) = server::Server::service(link.clone(), environment);
    transport::carry(reader, writer, &mut service, socket, &link, outgoing).await;
    service.inner().finish().await;
}
