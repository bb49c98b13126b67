//! What a compiled class declares, as chapter 4 of the JVM specification lays it out. Code is skipped.
//!
//! Every function gives `None` for bytes that are no class file.

pub const PUBLIC: u16 = 0x1;
pub const PRIVATE: u16 = 0x2;
pub const PROTECTED: u16 = 0x4;
pub const STATIC: u16 = 0x8;
pub const FINAL: u16 = 0x10;
pub const VARIADIC: u16 = 0x80;
pub const INTERFACE: u16 = 0x200;
pub const ABSTRACT: u16 = 0x400;
pub const SYNTHETIC: u16 = 0x1000;
pub const ANNOTATION: u16 = 0x2000;
pub const ENUM: u16 = 0x4000;

const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

pub struct ClassFile<'b> {
    pub flags: u16,
    /// The superclass and then the interfaces, by names such as `java/util/Map$Entry`.
    pub supertypes: Vec<&'b str>,
    /// Its type parameters and supertypes, if any of that is generic.
    pub signature: Option<&'b str>,
    pub fields: Vec<Member<'b>>,
    pub methods: Vec<Member<'b>>,
    /// The name and the flags of each member class.
    pub nested: Vec<(&'b str, u16)>,
}

pub struct Member<'b> {
    pub flags: u16,
    pub name: &'b str,
    /// The erased type.
    pub descriptor: &'b str,
    /// The generic type, if it differs.
    pub signature: Option<&'b str>,
}

#[derive(Clone, Copy)]
enum Constant<'b> {
    Text(&'b str),
    Class { name: u16 },
    Other,
}

#[derive(Clone, Copy)]
struct Reader<'p, 'b> {
    rest: &'b [u8],
    pool: &'p [Constant<'b>],
}

pub fn parse(bytes: &[u8]) -> Option<ClassFile<'_>> {
    let mut header = Reader { rest: bytes.strip_prefix(&MAGIC)?, pool: &[] };
    let _version = header.take(4)?;
    let pool = header.constants()?;
    let mut reader = Reader { rest: header.rest, pool: &pool };
    let (flags, own, superclass) = (reader.number()?, reader.class()?, reader.class()?);
    let interfaces = reader.list(|it| it.class()?)?;
    let (fields, methods) = (reader.list(Reader::member)?, reader.list(Reader::member)?);
    let attributes = reader.list(Reader::attribute)?;
    let inner_classes = find(&attributes, "InnerClasses")
        .and_then(|mut table| table.list(|it| Some((it.class()?, it.class()?, it.text()?, it.number()?))));
    let members = inner_classes.into_iter().flatten().filter(|(_, outer, ..)| *outer == own);
    Some(ClassFile {
        flags,
        supertypes: superclass.into_iter().chain(interfaces).collect(),
        signature: find(&attributes, "Signature").and_then(|mut it| it.text()?),
        fields,
        methods,
        nested: members.filter_map(|(_, _, name, flags)| Some((name?, flags))).collect(),
    })
}

fn find<'p, 'b>(attributes: &[(&str, Reader<'p, 'b>)], name: &str) -> Option<Reader<'p, 'b>> {
    attributes.iter().find(|(known, _)| *known == name).map(|(_, content)| *content)
}

impl<'b> Reader<'_, 'b> {
    fn take(&mut self, count: usize) -> Option<&'b [u8]> {
        self.rest.split_off(..count)
    }

    fn number(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    /// Entries count from 1, and the wide numbers fill two each.
    fn constants(&mut self) -> Option<Vec<Constant<'b>>> {
        let (count, mut pool) = (usize::from(self.number()?), vec![Constant::Other]);
        while pool.len() < count {
            match self.take(1)?[0] {
                1 => {
                    let length = self.number()?;
                    pool.push(
                        str::from_utf8(self.take(length.into())?).map_or(Constant::Other, Constant::Text),
                    );
                }
                7 => pool.push(Constant::Class { name: self.number()? }),
                tag => {
                    let (length, entries) = match tag {
                        8 | 16 | 19 | 20 => (2, 1),
                        15 => (3, 1),
                        3 | 4 | 9..=12 | 17 | 18 => (4, 1),
                        5 | 6 => (8, 2),
                        _ => return None,
                    };
                    self.take(length)?;
                    pool.extend(std::iter::repeat_n(Constant::Other, entries));
                }
            }
        }
        Some(pool)
    }

    fn text_at(&self, index: u16) -> Option<&'b str> {
        match self.pool.get(usize::from(index))? {
            Constant::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The inner `None` is an entry that is left out.
    fn text(&mut self) -> Option<Option<&'b str>> {
        self.number().map(|index| self.text_at(index))
    }

    fn class(&mut self) -> Option<Option<&'b str>> {
        match self.pool.get(usize::from(self.number()?))? {
            Constant::Class { name } => Some(self.text_at(*name)),
            _ => Some(None),
        }
    }

    fn attribute(&mut self) -> Option<(&'b str, Self)> {
        let name = self.text()??;
        let length = u32::from_be_bytes(self.take(4)?.try_into().ok()?);
        Some((name, Self { rest: self.take(length as usize)?, ..*self }))
    }

    fn member(&mut self) -> Option<Member<'b>> {
        let (flags, name, descriptor) = (self.number()?, self.text()?.unwrap_or_default(), self.text()??);
        let signature = find(&self.list(Self::attribute)?, "Signature").and_then(|mut it| it.text()?);
        Some(Member { flags, name, descriptor, signature })
    }
}
