//! From the parser's tree to our types.
//!
//! The parser's own way would take a list for an object, with its items as the keys' values in their order, and
//! of a key that is there twice the last. It also places a fault only at the object around it.

use std::collections::HashSet;
use std::slice;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess,
    Unexpected, Visitor,
};

use super::fault::Fault;
use crate::slips::is_nearly;

type Names = &'static [&'static str];

pub(super) fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Fault> {
    T::deserialize(Node(value)).map_err(|fault| fault.at(value.start()))
}

#[derive(Clone, Copy)]
struct Node<'a>(&'a Value<'a>);

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Value::NullKeyword(_) => visitor.visit_unit(),
            Value::BooleanLit(literal) => visitor.visit_bool(literal.value),
            Value::StringLit(literal) => visitor.visit_str(&literal.value),
            Value::NumberLit(literal) => match (literal.value.parse(), literal.value.parse()) {
                (Ok(whole), _) => visitor.visit_i64(whole),
                (_, Ok(number)) if f64::is_finite(number) => visitor.visit_f64(number),
                _ => Err(Fault::custom(format!("{} is not a finite decimal number", literal.value))),
            },
            Value::Array(list) => visitor.visit_seq(Items(list.elements.iter())),
            Value::Object(object) => visitor.visit_map(Entries::of(&object.properties, None)),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if matches!(self.0, Value::NullKeyword(_)) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        keys: Names,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.0 {
            Value::Object(object) => visitor.visit_map(Entries::of(&object.properties, Some(keys))),
            Value::Array(_) => Err(Fault::invalid_type(Unexpected::Seq, &visitor)),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        values: Names,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let found = match self.0 {
            Value::StringLit(literal) => return visitor.visit_enum((&*literal.value).into_deserializer()),
            Value::BooleanLit(literal) => Unexpected::Bool(literal.value),
            Value::NumberLit(literal) => Unexpected::Float(literal.value.parse().unwrap_or_default()),
            Value::Array(_) => Unexpected::Seq,
            Value::Object(_) => Unexpected::Map,
            Value::NullKeyword(_) => Unexpected::Unit,
        };
        Err(Fault::invalid_type(found, &format!("one of {}", values.join(", ")).as_str()))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct newtype_struct seq tuple tuple_struct map identifier
    }
}

struct Items<'a>(slice::Iter<'a, Value<'a>>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Fault> {
        let Some(item) = self.0.next() else { return Ok(None) };
        seed.deserialize(Node(item)).map(Some).map_err(|fault| fault.at(item.start()).in_a_list())
    }
}

struct Entries<'a> {
    rest: slice::Iter<'a, ObjectProp<'a>>,
    /// Those that mean something here. `None` if any may.
    keys: Option<Names>,
    seen: HashSet<&'a str>,
}

impl<'a> Entries<'a> {
    fn of(entries: &'a [ObjectProp<'a>], keys: Option<Names>) -> Self {
        Self { rest: entries.iter(), keys, seen: HashSet::new() }
    }

    /// Where other tools' keys are passed over, one that is nearly ours is still a mistake.
    fn admit(&mut self, key: &'a str) -> Result<(), Fault> {
        match self.keys.filter(|keys| !keys.contains(&key)) {
            Some(keys) if keys.iter().any(|ours| is_nearly(key, ours)) => {
                Err(Fault::unknown_field(key, keys))
            }
            None if !self.seen.insert(key) => Err(Fault::twice(key)),
            _ => Ok(()),
        }
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        let Some(entry) = self.rest.as_slice().first() else { return Ok(None) };
        let key = entry.name.as_str();
        let read = self.admit(key).and_then(|()| seed.deserialize(key.into_deserializer()));
        read.map(Some).map_err(|fault| fault.at(entry.start()))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let ObjectProp { name, value, .. } =
            self.rest.next().ok_or_else(|| Fault::custom("a value has no key"))?;
        seed.deserialize(Node(value)).map_err(|fault| fault.at(value.start()).under(name.as_str()))
    }
}
