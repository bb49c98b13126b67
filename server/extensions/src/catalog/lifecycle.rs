//! What the agent does for the servers and plugins: trusts them, starts them, keeps them informed and stops them.

use std::time::Duration;

use purlin_config::McpServer;
use purlin_store::History;
use serde_json::Value;

use super::Capabilities;
use crate::mcp::Server;
use crate::trust;

impl Capabilities {
    /// Trusts the project's servers and plugins as they are now, or none of them. Returns a line for each.
    pub fn trust(&self, is_trusted: bool, history: &History) -> Result<Vec<String>, String> {
        let (edition, mut claims, mut lines) = (self.latest(), Vec::new(), Vec::new());
        for server in edition.servers.iter().filter(|it| is_trusted && it.is_projects) {
            lines.push(format!("the MCP server {} of {}: {}", server.name, server.source, server.runs()));
            claims.push(server.claim());
        }
        for plugin in edition.plugins.iter().filter(|it| is_trusted && it.is_projects) {
            lines.push(format!("the plugin {}", plugin.source()));
            claims.push(plugin.claim().map_err(|error| format!("cannot read {}: {error}", plugin.source()))?);
        }
        trust::trust_only(&claims, history).map_err(|error| error.to_string())?;
        Ok(lines)
    }

    /// Adds a server that the user has set up in their editor, for as long as this process runs.
    pub fn offer_server(&self, name: String, definition: McpServer) {
        let mut offered = self.offered.lock();
        offered.retain(|it| it.name != name);
        offered.push(Server { name, source: "the editor".to_owned(), is_projects: false, definition });
    }

    /// Starts each trusted plugin once. Returns a notice for each that has failed since the last time.
    pub async fn start_plugins(&self, history: &History, time_limit: Duration) -> Vec<String> {
        self.plugins.start_trusted(|| self.native(), history, time_limit).await
    }

    /// Those that are there and do not run.
    pub fn idle_plugins(&self) -> Vec<String> {
        let names = self.latest().plugins.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        names.into_iter().filter(|name| self.plugins.find_running(name).is_none()).collect()
    }

    /// `event` is made only if a plugin runs.
    pub fn tell_plugins(&self, event: impl FnOnce() -> Value) {
        self.plugins.tell(event);
    }

    pub async fn stop(&self) {
        tokio::join!(self.plugins.stop_all(), self.connections.stop());
    }
}
