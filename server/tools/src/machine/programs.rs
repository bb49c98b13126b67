//! Tools that wrap another program. Each is a row of [`table::WRAPPERS`], from which its schema and its arguments come.
//!
//! No shell reads the arguments, and none can be taken for an option: a value is joined to its option's name, or
//! is refused if it starts with a dash, or stands where its program has stopped reading options.

mod table;

use purlin_text::RelPath;
use serde::de::Error as _;
use serde_json::{Map, Value, json};

use crate::{Access, Call, Context, Definition, Effect, Family, Invocation, ToolError};

struct Wrapper {
    name: &'static str,
    description: &'static str,
    /// The first that is installed is run.
    programs: &'static [&'static str],
    access: Access,
    line: &'static [Part],
}

enum Part {
    Fixed(&'static [&'static str]),
    Required(Parameter),
    Optional(Parameter),
}

struct Parameter {
    name: &'static str,
    kind: Kind,
    /// The words that stand for each value, which takes the place of `{}`.
    spelling: &'static [&'static str],
    description: &'static str,
}

#[derive(Clone, Copy)]
enum Kind {
    Switch,
    Number,
    /// One of these, which stands for its words.
    Choice(&'static [(&'static str, &'static [&'static str])]),
    /// A name of something, with no character that a program might read as more.
    Name,
    /// Anything. It is only for where it cannot be taken for an option.
    Text,
    /// Like `Text`, but not one of a client's own commands, some of which start a shell.
    Sql,
    /// Within the task's bounds.
    Path,
    /// The same from the top, and with no `:` or `,`, which would end it early in a mount.
    Mount,
    /// A `Path`, or `HOST:PATH`.
    Place,
    List(&'static Kind),
}

pub(super) fn tools() -> impl Iterator<Item = Definition> {
    table::WRAPPERS.iter().map(|wrapper| {
        let family = if wrapper.programs == table::GIT { Family::Git } else { Family::Programs };
        let label = (wrapper.name.to_owned(), wrapper.description.to_owned());
        let mut tool =
            Definition::new(label, (family, wrapper.access), wrapper.schema(), |json| wrapper.read(json));
        tool.programs = wrapper.programs;
        tool
    })
}

impl Wrapper {
    /// Each with whether it is required.
    fn parameters(&self) -> impl Iterator<Item = (&Parameter, bool)> {
        self.line.iter().filter_map(|part| match part {
            Part::Fixed(_) => None,
            Part::Required(parameter) => Some((parameter, true)),
            Part::Optional(parameter) => Some((parameter, false)),
        })
    }

    fn schema(&self) -> Value {
        let property = |(Parameter { name, kind, description, .. }, _): (&Parameter, bool)| {
            let mut schema = kind.schema();
            schema["description"] = (*description).into();
            ((*name).to_owned(), schema)
        };
        let properties: Map<_, _> = self.parameters().map(property).collect();
        let required: Vec<_> = self.parameters().filter(|it| it.1).map(|it| it.0.name).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }

    fn read(&'static self, json: &str) -> serde_json::Result<Call> {
        let mut given: Map<String, Value> = serde_json::from_str(json)?;
        given.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|all| !all.is_empty()));
        if let Some(name) = given.keys().find(|name| self.parameters().all(|it| it.0.name != *name)) {
            return Err(serde_json::Error::custom(format!("unknown field `{name}`")));
        }
        if let Some((missing, _)) =
            self.parameters().find(|(it, is_required)| *is_required && !given.contains_key(it.name))
        {
            return Err(serde_json::Error::missing_field(missing.name));
        }
        let subject: Vec<_> = self.parameters().filter_map(|(it, _)| given.get(it.name)?.as_str()).collect();
        Ok(Call::new(self.name, self.access, subject.join(" "), move |context| self.prepare(&given, context)))
    }

    fn prepare(&self, given: &Map<String, Value>, context: &Context) -> Result<Effect, ToolError> {
        let installed = self.programs.iter().find(|name| context.environment().program(name).is_some());
        let mut words = vec![(*installed.unwrap_or(&self.programs[0])).to_owned()];
        for part in self.line {
            match part {
                Part::Fixed(fixed) => words.extend(fixed.iter().map(|word| (*word).to_owned())),
                Part::Required(parameter) | Part::Optional(parameter) => {
                    let Some(value) = given.get(parameter.name) else { continue };
                    for text in
                        parameter.kind.texts(value, context).map_err(|fault| fault.about(self, parameter))?
                    {
                        words.extend(parameter.spelling.iter().map(|word| word.replace("{}", &text)));
                    }
                }
            }
        }
        let invocation = Invocation::words(words)?;
        Ok(Effect::Commands(vec![if self.access.is_read_only() {
            invocation.that_only_reads()
        } else {
            invocation
        }]))
    }
}

enum Fault {
    /// What the value must be.
    Expected(String),
    Refused(ToolError),
}

impl Fault {
    fn about(self, wrapper: &Wrapper, parameter: &Parameter) -> ToolError {
        match self {
            Self::Expected(what) => {
                ToolError::invalid(wrapper.name, format!("`{}` must be {what}", parameter.name))
            }
            Self::Refused(error) => error,
        }
    }
}

impl Kind {
    fn schema(self) -> Value {
        match self {
            Self::Switch => json!({"type": "boolean"}),
            Self::Number => json!({"type": "integer", "minimum": 0}),
            Self::Choice(all) => {
                json!({"type": "string", "enum": all.iter().map(|it| it.0).collect::<Vec<_>>()})
            }
            Self::List(item) => json!({"type": "array", "items": item.schema()}),
            _ => json!({"type": "string"}),
        }
    }

    fn texts(self, value: &Value, context: &Context) -> Result<Vec<String>, Fault> {
        let expected = |what: &str| Err(Fault::Expected(what.to_owned()));
        let confined = |path: &str| context.confine(path).map_err(Fault::Refused);
        // The slash at the end tells rsync to take a folder's content.
        let local = |path: &str| {
            Ok(vec![format!("./{}{}", confined(path)?, if path.ends_with('/') { "/" } else { "" })])
        };
        match (self, value) {
            (Self::Switch, Value::Bool(is_on)) => Ok(Vec::from_iter(is_on.then(String::new))),
            (Self::Switch, _) => expected("true or false"),
            (Self::Number, _) => {
                value.as_u64().map_or(expected("a whole number"), |it| Ok(vec![it.to_string()]))
            }
            (Self::Choice(all), _) => match all.iter().find(|(name, _)| value == name) {
                Some((_, words)) => Ok(words.iter().map(|word| (*word).to_owned()).collect()),
                None => {
                    expected(&format!("one of {}", all.iter().map(|it| it.0).collect::<Vec<_>>().join(", ")))
                }
            },
            (Self::List(item), Value::Array(all)) => {
                Ok(all.iter().map(|it| item.texts(it, context)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            (Self::List(_), _) => expected("a list"),
            (Self::Name, Value::String(text)) if !is_name(text) => {
                expected("a name of letters, digits and ._-/:@~^+=, that does not start with a dash")
            }
            (Self::Sql, Value::String(text)) if text.trim_start().starts_with('\\') => {
                expected("SQL, and not a command of the client's")
            }
            (Self::Name | Self::Text | Self::Sql, Value::String(text)) => Ok(vec![text.clone()]),
            (Self::Path, Value::String(path)) => local(path),
            (Self::Mount, Value::String(path)) => {
                match context.root.join(&confined(path)?).display().to_string() {
                    place if place.contains([':', ',']) => expected("a folder with no : or , in its path"),
                    place => Ok(vec![place]),
                }
            }
            (Self::Place, Value::String(place)) => match place
                .split_once(':')
                .filter(|(host, _)| !host.contains('/'))
            {
                Some((host, path)) if is_name(host) && !path.starts_with(':') && !path.starts_with("//") => {
                    Ok(vec![place.clone()])
                }
                Some(_) => expected("a path, or HOST:PATH"),
                None => refuse_denied_within(&confined(place)?, context).and_then(|()| local(place)),
            },
            _ => expected("a string"),
        }
    }
}

/// A program that copies a folder would take a denied file out from under its rule.
fn refuse_denied_within(folder: &RelPath, context: &Context) -> Result<(), Fault> {
    let place = context.root.join(folder);
    let mut walk = ignore::WalkBuilder::new(&place);
    let inside = walk
        .standard_filters(false)
        .build()
        .flatten()
        .filter_map(|it| Some(it.path().strip_prefix(&place).ok()?.to_owned()));
    match inside
        .map(|path| RelPath::new(&format!("./{folder}/{}", path.display())))
        .find(|path| context.root.denies(path))
    {
        Some(path) => Err(Fault::Refused(ToolError::Denied(format!(
            "`paths_deny` covers {path}, which is in that folder"
        )))),
        None => Ok(()),
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && text.chars().all(|it| it.is_alphanumeric() || "._-/:@~^+=,".contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_text_never_stands_where_it_could_be_an_option() {
        for wrapper in table::WRAPPERS {
            let mut reads_options = true;
            for part in wrapper.line {
                match part {
                    Part::Fixed(words) => reads_options &= !words.contains(&"--"),
                    Part::Required(it) | Part::Optional(it) => {
                        let is_free =
                            matches!(it.kind, Kind::Text | Kind::Sql | Kind::List(Kind::Text | Kind::Sql));
                        let is_joined =
                            matches!(it.spelling, [word] if word.starts_with("--") && word.contains('='));
                        assert!(!is_free || is_joined || !reads_options, "{}.{}", wrapper.name, it.name);
                    }
                }
            }
        }
    }
}
