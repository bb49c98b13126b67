//! What a tool is: its arguments, and a function from them to an [`Effect`].

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Context, Effect, Sight, ToolError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Files,
    Search,
    Shell,
    Graph,
    Web,
    Steps,
    Memory,
    Capabilities,
    Skills,
    Git,
    /// They start programs, or have a running one do something.
    Programs,
    /// They tell of this machine, or of what Purlin has done on it.
    System,
    Browser,
    /// An MCP server's or a plugin's, of which we know only what it says.
    Foreign,
    /// They hand work to a helper, or to a schedule.
    Delegation,
}

/// The most that a tool's calls may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Such calls may run side by side.
    Read,
    /// It changes only what later calls see, such as which plan is the latest.
    Note,
    /// It changes what Purlin keeps, and none of the user's files.
    Keep,
    Change,
}

impl Access {
    /// Whether it leaves everything as it was once the conversation is over.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Read | Self::Note)
    }
}

/// Implemented by a tool's arguments, whose field comments the model reads as the schema's descriptions.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const FAMILY: Family;
    const ACCESS: Access;
    /// It is offered only where one of these is installed, if there are any.
    const PROGRAMS: &'static [&'static str] = &[];
    /// The words in a task that call for it, besides its name and those in the catalog's own table.
    const CUES: &'static [&'static str] = &[];

    /// What the call is about, in a few words for the user.
    fn subject(&self) -> String;

    fn sight(&self) -> Sight {
        if Self::FAMILY == Family::Graph { Sight::Graph } else { Sight::Any }
    }

    /// Works out what the call would do. It may block, and changes nothing but the context.
    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError>;
}

type Prepare = Box<dyn FnOnce(&mut Context) -> Result<Effect, ToolError> + Send>;

/// A call whose arguments are known to be valid.
pub struct Call {
    pub(crate) name: String,
    pub(crate) access: Access,
    pub(crate) subject: String,
    pub(crate) sight: Sight,
    pub(crate) prepare: Prepare,
}

impl Call {
    /// Of a tool that is not known until Purlin runs. `prepare` is as a [`Tool`]'s.
    pub fn new(
        name: &str,
        access: Access,
        subject: String,
        prepare: impl FnOnce(&mut Context) -> Result<Effect, ToolError> + Send + 'static,
    ) -> Self {
        Self { name: name.to_owned(), access, subject, sight: Sight::Any, prepare: Box::new(prepare) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn subject(&self) -> &str {
        &self.subject
    }
}

impl<Arguments: Tool> From<Arguments> for Call {
    fn from(arguments: Arguments) -> Self {
        Self {
            name: Arguments::NAME.to_owned(),
            access: Arguments::ACCESS,
            subject: arguments.subject(),
            sight: arguments.sight(),
            prepare: Box::new(|context| arguments.prepare(context)),
        }
    }
}
