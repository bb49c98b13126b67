//! SQLite databases. A statement can reach no file but the one that was named.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, ErrorCode, OpenFlags, Statement};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::files::{refuse_markers, shortened};
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Need, Redactor, Tool, ToolError, blocking};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_ROWS: usize = 200;
const ANSWER_BYTES: usize = 30_000;
const VALUE_BYTES: usize = 1000;
const MAX_VALUE_BYTES: i32 = 64 << 20;
/// How many of SQLite's steps pass between two looks at the clock.
const STEPS: i32 = 10_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Schema {
    /// The database's file, relative to the project's root.
    path: String,
}

impl Tool for Schema {
    const NAME: &'static str = "sqlite_schema";
    const DESCRIPTION: &'static str = "The tables, views, indexes and triggers of an SQLite database.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let list = |connection: &Connection| {
            let mut select = connection
                .prepare("SELECT sql || ';' FROM sqlite_schema WHERE sql NOTNULL ORDER BY tbl_name")?;
            select.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()
        };
        let statements =
            list(&open_to_read(context, &self.path)?).map_err(|error| failed(&self.path, error))?;
        Ok(Effect::Answer(if statements.is_empty() {
            "The database is empty.".to_owned()
        } else {
            statements.join("\n")
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Query {
    /// The database's file, relative to the project's root.
    path: String,
    /// Such as a SELECT.
    sql: String,
}

impl Tool for Query {
    const NAME: &'static str = "sqlite_query";
    const DESCRIPTION: &'static str =
        "Run one SQL statement that only reads an SQLite database, and get its rows.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        format!("{}: {}", self.path, self.sql)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let connection = open_to_read(context, &self.path)?;
        let mut statement = connection.prepare(&self.sql).map_err(|error| failed(&self.path, error))?;
        if !statement.readonly() {
            return Err(ToolError::failed("that statement would change the database; use sqlite_execute"));
        }
        rows(&mut statement, context.redactor).map(Effect::Answer).map_err(|error| failed(&self.path, error))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Execute {
    /// The database's file, relative to the project's root.
    path: String,
    /// With no BEGIN or COMMIT of its own.
    sql: String,
}

impl Tool for Execute {
    const NAME: &'static str = "sqlite_execute";
    const DESCRIPTION: &'static str =
        "Change or create an SQLite database with SQL statements. They all take effect, or none does.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        format!("{}: {}", self.path, self.sql)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        refuse_markers("", &self.sql)?;
        let path = context.confine(&self.path)?;
        let (file, cancel) = (context.root.join(&path), context.resources.cancel.clone());
        let need = Need::Write { title: format!("Change {path} with `{}`", self.sql), paths: vec![path] };
        let execute = move || {
            let is_new = !file.exists();
            let changes = execute(&file, &self.sql, cancel).map_err(|error| failed(&self.path, error));
            if changes.is_err() && is_new {
                let _ = std::fs::remove_file(file);
            }
            Ok(format!("Done: {} changed.", counted(changes? as usize, "row")))
        };
        Ok(Effect::act([need], async { blocking(execute).await? }))
    }
}

fn open_to_read(context: &Context, path: &str) -> Result<Connection, ToolError> {
    let file = context.root.join(&context.confine(path)?);
    if !file.is_file() {
        return Err(ToolError::Failed(format!("{path} is not a file")));
    }
    open(&file, OpenFlags::SQLITE_OPEN_READ_ONLY, context.resources.cancel.clone())
        .map_err(|error| failed(path, error))
}

/// `VACUUM INTO` attaches its target, so the one limit stops both.
fn open(file: &Path, flags: OpenFlags, cancel: CancellationToken) -> rusqlite::Result<Connection> {
    let (mut connection, started) = (Connection::open_with_flags(file, flags)?, Instant::now());
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    connection
        .progress_handler(STEPS, Some(move || cancel.is_cancelled() || started.elapsed() > TIME_LIMIT))?;
    connection.authorizer(Some(authorize))?;
    Ok(connection)
}

/// These settings hold for the whole process, and so for Purlin's own databases.
fn authorize(asked: AuthContext<'_>) -> Authorization {
    const SHARED: [&str; 4] =
        ["data_store_directory", "hard_heap_limit", "soft_heap_limit", "temp_store_directory"];
    match asked.action {
        AuthAction::Pragma { pragma_name, .. }
            if SHARED.iter().any(|it| it.eq_ignore_ascii_case(pragma_name)) =>
        {
            Authorization::Deny
        }
        _ => Authorization::Allow,
    }
}

fn execute(file: &Path, sql: &str, cancel: CancellationToken) -> rusqlite::Result<u64> {
    let mut connection =
        open(file, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE, cancel)?;
    connection.execute_batch("BEGIN")?;
    connection.authorizer(Some(|asked: AuthContext<'_>| match asked.action {
        AuthAction::Transaction { .. } => Authorization::Deny,
        _ => authorize(asked),
    }))?;
    let mut batch = Batch::new(&connection, sql);
    while let Some(mut statement) = batch.next()? {
        let mut rows = statement.raw_query();
        while rows.next()?.is_some() {}
    }
    connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
    connection.execute_batch("COMMIT")?;
    Ok(connection.total_changes())
}

/// Each value stands beside its column's name, by which a secret is known.
fn rows(statement: &mut Statement<'_>, redactor: &Redactor) -> rusqlite::Result<String> {
    let names: Vec<_> = statement.column_names().map(str::to_owned).collect();
    let (mut rows, mut text, mut count) = (statement.query([])?, String::new(), 0);
    while let Some(row) = rows.next()? {
        if count == MAX_ROWS || text.len() > ANSWER_BYTES {
            return Ok(format!("{text}[there are more rows than these {count}; use LIMIT and OFFSET]"));
        }
        let mut fields = Map::new();
        for (index, name) in names.iter().enumerate() {
            let value = match row.get_ref(index)? {
                ValueRef::Null => Value::Null,
                ValueRef::Integer(number) => number.into(),
                ValueRef::Real(number) => number.into(),
                ValueRef::Text(text) => {
                    shortened(&redactor.redact(&String::from_utf8_lossy(text)), VALUE_BYTES).into()
                }
                ValueRef::Blob(bytes) => format!("[a blob of {}]", counted(bytes.len(), "byte")).into(),
            };
            fields.insert(
                if fields.contains_key(name) { format!("{name}:{}", index + 1) } else { name.clone() },
                value,
            );
        }
        text += &format!("{}\n", Value::Object(fields));
        count += 1;
    }
    Ok(format!("{text}[{}]", counted(count, "row")))
}

fn failed(path: &str, error: rusqlite::Error) -> ToolError {
    ToolError::Failed(match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => {
            format!("the statement was stopped; it may take {TIME_LIMIT:?}")
        }
        Some(ErrorCode::AuthorizationForStatementDenied) => {
            "leave out BEGIN, COMMIT and ROLLBACK, and any PRAGMA for more than this database".to_owned()
        }
        _ => format!("{path}: {error}"),
    })
}
