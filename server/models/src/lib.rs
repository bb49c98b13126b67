//! Language models in one shape for every provider, with their keys, prices and routing.
//!
//! [`Models`] knows where each provider is, and turns a [`ModelSpec`] into a [`Model`] to talk to. No wire
//! format is understood outside this crate, a stream that broke off is never returned as a reply, and a
//! vendor's key is never sent to anyone but that vendor. It never asks the user anything.

pub mod catalog;
mod conversation;
mod directory;
mod embeddings;
mod error;
mod http;
mod image;
mod keychain;
mod keys;
mod listing;
mod model;
mod ollama;
mod price;
mod recovery;
mod replay;
mod retry;
pub mod routing;
mod spec;
mod stream;
mod variables;
mod vendor;
mod wire;

pub use conversation::{
    Delta, FinishReason, Message, Native, Reply, Request, Sink, ToolCall, ToolDefinition, Usage,
};
pub use directory::Models;
pub use error::ModelError;
pub use image::Image;
pub use keychain::Keychain;
pub use keys::{Account, Key, KeySource, Keys};
pub use listing::{Installed, Listed};
pub use model::Model;
pub use ollama::install_command;
pub use price::Price;
pub use spec::{Choice, ModelSpec};
pub use vendor::HOSTED;
