//! Macros in declarations. The words before a declarator hold one type and one name, so any more are
//! macros, and their spelling says which.

use std::ops::Range;

use super::respelling::{Level, Reason, Respelling};
use super::tokens::{Class, Token};
use crate::c::vocabulary::looks_like_macro;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// A type that its keyword proves to be one.
    Type,
    Name,
    /// A name that is spelled like a macro.
    Capitals,
    /// A macro with arguments.
    Call,
    Pointer,
}

struct Part {
    tokens: Range<usize>,
    sort: Sort,
}

/// Parts of the names that people give to macros for linkage and attributes.
const DECORATIONS: &str = "API EXPORT EXTERN CALL INLINE ATTR DECL UNUSED PUBLIC STATIC CONST DEPRECATED \
    NODISCARD NORETURN BEGIN END FUNC FAR __";

fn is_decoration(word: &str) -> bool {
    DECORATIONS.split_whitespace().any(|it| word.contains(it))
}

impl<'t> Respelling<'_, 't> {
    /// Walks one item, and gives the index after it.
    pub(super) fn declaration_or_expression(&mut self, start: usize, end: usize, level: Level<'t>) -> usize {
        let mut start = start;
        while let Some(after) = self.at.after_angle(start + 1).filter(|_| self.at.text(start) == "template") {
            self.expression(start + 2..after - 1);
            start = after;
        }
        if self.is_cpp && self.at.text(start) == "extern" && self.at.text(start + 1) == "template" {
            self.write(start, "");
            start += 1;
        }
        if self.is_cpp && self.at.text(start) == "template" {
            // An explicit instantiation reads well as a specialisation that is only announced.
            self.write(start, "");
            start += 1;
        }
        let (parts, stop) = self.parts(start, end, level);
        let is_macro = |it: &Part| matches!(it.sort, Sort::Capitals | Sort::Call);
        let starts_anew = stop >= end
            || self
                .at
                .is(stop, |it| it.class == Class::Keyword && !matches!(it.text, "asm" | "__asm__" | "__asm"));
        if starts_anew && level != Level::Parameter && !parts.is_empty() && parts.iter().all(is_macro) {
            parts.into_iter().for_each(|it| self.invocation(it.tokens, level));
            return stop;
        }
        if let Some(next) = self.lone_macro(&parts, start, stop, level) {
            return next;
        }
        // In `int (name)(void)` and `int (*name)[2]`, every word before the bracket is of the type.
        let is_wrapped = self.at.opens(stop, "(") && matches!(self.at.text(self.at.after(stop)), "(" | "[");
        let is_nameless =
            is_wrapped || parts.last().is_none_or(|it| matches!(it.sort, Sort::Pointer | Sort::Type));
        let is_declaration = parts.len() > 1 || parts.first().is_some_and(|it| it.sort == Sort::Type);
        let stop = self.drop_surplus(&parts, is_nameless, stop, level);
        if is_wrapped && (is_declaration || level != Level::Body) {
            self.wrapped_declarator(stop);
            return self.after_name(self.at.after(stop), end, level);
        }
        let is_reference =
            matches!(parts[..], [_, .., ref mark, _] if self.at.text(mark.tokens.start) == "&");
        if level == Level::Body
            && is_reference
            && self.at.opens(stop, "(")
            && self.at.text(self.at.after(stop)) == ";"
            && self.at.split(self.at.inside(stop), true).len() == 1
            && self.at.before(start) != "="
            && parts[0].sort != Sort::Call
        {
            self.write(stop, "=");
            self.write(self.at.after(stop) - 1, "");
        }
        match level {
            Level::Body if !is_declaration => {
                self.to_semicolon(parts.last().map_or(stop, |it| it.tokens.start), end)
            }
            _ => self.after_name(stop, end, level),
        }
    }

    fn invocation(&mut self, tokens: Range<usize>, level: Level<'t>) {
        let (last, next) = (tokens.end - 1, self.at.text(tokens.end));
        self.set_aside(tokens, Reason::Invocation);
        if level == Level::Body && !matches!(next, "{" | ";") {
            self.write(last, ";");
        }
    }

    /// The words up to the declarator's brackets or the initialiser, and the index after them.
    fn parts(&mut self, start: usize, end: usize, level: Level<'t>) -> (Vec<Part>, usize) {
        let (mut parts, mut index): (Vec<Part>, _) = (Vec::new(), start);
        while index < end {
            let token = self.at.tokens[index];
            let (sort, next) = match token.text {
                "*" | "&" | "&&" if !parts.is_empty() => (Some(Sort::Pointer), index + 1),
                "..." if !parts.is_empty() => (None, index + 1),
                "[" if self.at.text(index + 1) == "[" => (None, self.attribute(index, self.at.after(index))),
                "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas"
                    if self.at.opens(index + 1, "(") =>
                {
                    (None, self.attribute(index, self.at.after(index + 1)))
                }
                "decltype" => (Some(Sort::Type), self.after_qualified(self.at.after(index + 1))),
                "typeof" | "__typeof__" | "__typeof" | "_Atomic" if self.at.opens(index + 1, "(") => {
                    self.set_aside(index..self.at.after(index + 1), Reason::Glued);
                    (Some(Sort::Type), self.at.after(index + 1))
                }
                _ if token.is_word()
                    && !parts.is_empty()
                    && self.at.text(index + 1) == "::"
                    && self.at.text(index + 2) == "*" =>
                {
                    self.member_pointers(index..index + 1);
                    (None, index + 2)
                }
                _ if token.is_specifier() => (None, index + 1),
                _ if token.is_type_keyword() => (Some(Sort::Type), index + 1),
                _ if token.is_tag_keyword() => (Some(Sort::Type), self.tagged_type(index, end)),
                _ if token.is_word() || (self.is_cpp && matches!(token.text, "::" | "~" | "operator")) => {
                    let next = self.after_name_at(index).min(end);
                    let is_capitals = next == index + 1
                        && looks_like_macro(token.text)
                        && level != Level::Class(token.text);
                    let may_be_macro =
                        is_capitals || (next == index + 1 && level == Level::Body && parts.is_empty());
                    match is_capitals {
                        _ if may_be_macro && self.is_leading_call(next, end, &parts, level) => {
                            (Some(Sort::Call), self.at.after(next))
                        }
                        true => (Some(Sort::Capitals), next),
                        false => (Some(Sort::Name), next),
                    }
                }
                _ => break,
            };
            parts.extend(sort.map(|sort| Part { tokens: index..next, sort }));
            index = next;
        }
        (parts, index.min(end))
    }

    fn attribute(&mut self, start: usize, end: usize) -> usize {
        self.set_aside(start..end, Reason::Decoration);
        end
    }

    /// Whether the brackets at `open` are a macro's, after which the declaration goes on.
    fn is_leading_call(&self, open: usize, end: usize, earlier: &[Part], level: Level<'t>) -> bool {
        let after = self.at.after(open);
        let has_type = earlier.iter().any(|it| matches!(it.sort, Sort::Type | Sort::Name));
        self.at.opens(open, "(")
            && match self.at.tokens.get(after).filter(|_| after < end) {
                None => !has_type && self.at.text(after) == "}" || (!has_type && level == Level::Namespace),
                Some(next) if has_type => {
                    let names_function = self.at.text(after + 1) == "(" && !looks_like_macro(next.text);
                    next.is_type_keyword()
                        || (next.is_word() && (names_function || self.at.text(after + 1) == "::"))
                }
                Some(next) if next.text == "*" => level != Level::Body || self.is_declarator_next(after),
                Some(next) if next.class == Class::Keyword => !matches!(next.text, "and" | "or" | "noexcept"),
                Some(next) => {
                    next.is_word() || (level != Level::Body && matches!(next.text, "~" | "::" | "[" | "&"))
                }
            }
    }

    fn is_declarator_next(&self, star: usize) -> bool {
        self.at.is(star + 1, Token::is_word) && matches!(self.at.text(star + 2), ";" | "=" | ",")
    }

    /// The index after a name with its qualifiers and template arguments.
    fn after_name_at(&mut self, start: usize) -> usize {
        let mut index = start;
        while matches!(self.at.text(index), "::" | "~") || (self.is_cpp && self.at.text(index) == "template")
        {
            index += 1;
        }
        if self.is_cpp && self.at.text(index) == "operator" {
            let mut rest = self.at.outermost(index + 2..self.at.tokens.len()).take(32);
            return rest.find(|it| matches!(self.at.text(*it), "(" | ";")).unwrap_or(index + 1);
        }
        if !self.at.is(index, Token::is_word) {
            return index.max(start + 1);
        }
        let after = self.at.after_angle(index + 1).filter(|_| self.is_cpp);
        after.into_iter().for_each(|after| self.expression(index + 2..after - 1));
        // In `API ::std::string`, the colons start another name.
        let is_apart = looks_like_macro(self.at.text(index))
            && self.at.is(index + 1, |it| it.start > self.at.tokens[index].span().end);
        if is_apart && after.is_none() { index + 1 } else { self.after_qualified(after.unwrap_or(index + 1)) }
    }

    fn after_qualified(&mut self, index: usize) -> usize {
        let mut after = index;
        if self.at.text(index) == "::" {
            self.nested(|this| after = this.after_name_at(index));
        }
        after
    }

    /// Walks `struct API name : base { ... }`, and gives the index after it.
    fn tagged_type(&mut self, keyword: usize, end: usize) -> usize {
        let is_enum = self.at.text(keyword) == "enum";
        let first = keyword + 1 + usize::from(self.at.is(keyword + 1, Token::is_tag_keyword));
        let (mut names, mut index): (Vec<Range<usize>>, _) = (Vec::new(), first);
        while index < end && self.at.text(index) != "final" {
            let next = match self.at.text(index) {
                "[" if self.at.text(index + 1) == "[" => self.at.after(index),
                word if (looks_like_macro(word) || word == "alignas") && self.at.opens(index + 1, "(") => {
                    self.at.after(index + 1)
                }
                word if word == "::" || self.at.is(index, Token::is_word) => self.after_name_at(index),
                _ => break,
            };
            names.push(index..next);
            index = next;
        }
        let is_call = |it: &Range<usize>| matches!(self.at.before(it.end), ")" | "]");
        let is_plain =
            |it: &Range<usize>| !is_call(it) && (it.len() > 1 || !looks_like_macro(self.at.text(it.start)));
        let has_body = matches!(self.at.text(index), "{" | "final")
            || (self.at.text(index) == ":" && !self.at.is(index + 1, |it| it.class == Class::Number));
        let is_announced = self.at.text(index) == ";" && self.at.text(keyword) == "class";
        if !(has_body || is_announced) || names.iter().filter(|it| is_plain(it)).count() > 1 {
            let name = names.iter().position(|it| !is_call(it)).unwrap_or(names.len());
            names[..name].iter().for_each(|it| self.set_aside(it.clone(), Reason::Decoration));
            return names.get(name).map_or(index, |it| it.end);
        }
        let name = names.iter().rfind(|it| is_plain(it)).or(names.iter().rfind(|it| !is_call(it))).cloned();
        for other in names.into_iter().filter(|it| Some(it) != name.as_ref()) {
            self.set_aside(other, Reason::Decoration);
        }
        let open =
            self.at.outermost(index..end).find(|it| matches!(self.at.text(*it), "{" | ";")).unwrap_or(end);
        self.expression(index..open);
        if !self.at.opens(open, "{") {
            return open;
        }
        if is_enum {
            self.enumerators(open);
            return self.at.after(open);
        }
        let own =
            name.and_then(|name| name.clone().rfind(|it| *it == name.start || self.at.before(*it) == "::"));
        self.block(open, Level::Class(own.map_or("", |it| self.at.text(it))))
    }

    fn enumerators(&mut self, open: usize) {
        for Range { mut start, end } in self.at.split(self.at.inside(open), self.is_cpp) {
            while start < end && self.at.opens(start + 1, "(") {
                self.set_aside(start..self.at.after(start + 1), Reason::Invocation);
                start = self.at.after(start + 1);
                if start == end && self.at.text(end) == "," {
                    self.write(end, "");
                }
            }
            let value = self.at.outermost(start..end).find(|it| self.at.text(*it) == "=").unwrap_or(end);
            self.set_aside(start + 1..value, Reason::Decoration);
            self.expression(value..end);
        }
    }

    /// `NAME(...)` or `NAME` with no type before it, outside a function or before a block.
    fn lone_macro(&mut self, parts: &[Part], start: usize, stop: usize, level: Level<'t>) -> Option<usize> {
        let (last, earlier) = parts.split_last()?;
        let (name, has_arguments) = (last.tokens.start, self.at.opens(stop, "("));
        let after = if has_arguments { self.at.after(stop) } else { stop };
        let is_lone = last.tokens.len() == 1
            && matches!(last.sort, Sort::Name | Sort::Capitals)
            && level != Level::Class(self.at.text(name))
            && earlier.iter().all(|it| it.sort == Sort::Call && self.at.text(name) != "main")
            && (earlier.is_empty() || last.sort == Sort::Capitals)
            && self.at.before(start) != ">"
            && self.at.text(start) != "friend";
        let reason = match (level, self.at.text(after)) {
            _ if !is_lone => return None,
            (Level::Body, "{") if has_arguments || !self.is_cpp || last.sort == Sort::Capitals => {
                Reason::Invocation
            }
            (Level::Namespace, "{") if self.is_cpp || last.sort == Sort::Capitals => Reason::Head,
            (Level::Namespace | Level::Class(_), ";") => Reason::Invocation,
            _ => return None,
        };
        earlier.iter().for_each(|it| self.set_aside(it.tokens.clone(), Reason::Invocation));
        self.blank(start..after + usize::from(self.at.text(after) == ";"));
        self.set_aside(name..after, reason);
        Some(after)
    }

    /// Blanks all words but the type and the name. Gives the index at which the declarator goes on.
    fn drop_surplus(&mut self, parts: &[Part], is_nameless: bool, stop: usize, level: Level<'t>) -> usize {
        let text = |index: usize| self.at.text(parts[index].tokens.start);
        let is_word = |index: &usize| matches!(parts[*index].sort, Sort::Name | Sort::Capitals);
        let may_be_type = |index: &usize| match parts[*index].sort {
            Sort::Capitals => !is_decoration(text(*index)),
            sort => sort != Sort::Pointer,
        };
        let last_of_type = parts.iter().rposition(|it| matches!(it.sort, Sort::Type | Sort::Pointer));
        let later = last_of_type.map_or(0, |it| it + 1)..parts.len();
        let is_special = |index: &usize| {
            let own = self.at.before(parts[*index].tokens.end);
            let words = &self.at.tokens[parts[*index].tokens.clone()];
            let is_conversion = words.windows(2).any(|it| {
                it[0].text == "operator"
                    && it[1].class != Class::Mark
                    && !matches!(it[1].text, "new" | "delete")
            });
            let is_constructor =
                level == Level::Class(own) || words.iter().rev().skip(1).any(|it| it.text == own);
            is_conversion
                || words.iter().any(|it| it.text == "~")
                || (is_constructor && self.at.text(stop) == "(")
        };
        let typed =
            |index: &usize| parts[*index].sort == Sort::Name && (0..*index).any(|it| may_be_type(&it));
        let name =
            later.clone().rfind(typed).or_else(|| later.clone().rfind(is_word)).filter(|_| !is_nameless);
        let before = 0..parts.iter().position(|it| it.sort == Sort::Pointer).or(name).unwrap_or(parts.len());
        let of_sort = |sort| before.clone().rfind(|it| parts[*it].sort == sort && may_be_type(it));
        let written = match name {
            _ if parts.iter().any(|it| it.sort == Sort::Type) => None,
            Some(name) if name + 1 == parts.len() && is_special(&name) => None,
            _ => [Sort::Name, Sort::Capitals, Sort::Call]
                .into_iter()
                .find_map(of_sort)
                .or(before.clone().last()),
        };
        let mut stop = stop;
        for (index, part) in parts.iter().enumerate() {
            let mut tokens = part.tokens.clone();
            if Some(index) == written && part.sort == Sort::Call {
                self.set_aside(tokens, Reason::Glued);
            } else if !matches!(part.sort, Sort::Type | Sort::Pointer)
                && ![name, written].contains(&Some(index))
            {
                if tokens.end == stop && self.at.opens(stop, "(") && !is_nameless {
                    // `name OF((int))` holds the parameters for compilers that know prototypes.
                    if self.at.text(stop + 1) == "(" && self.at.after(stop + 1) + 1 == self.at.after(stop) {
                        self.write(self.at.after(stop) - 1, "");
                        self.write(stop, "");
                        stop += 1;
                    } else {
                        stop = self.at.after(stop);
                        tokens.end = stop;
                    }
                }
                let leads = parts[..index].iter().all(|it| matches!(it.sort, Sort::Capitals | Sort::Call));
                self.set_aside(tokens, if leads { Reason::Invocation } else { Reason::Decoration });
            }
        }
        stop
    }

    /// `(CALL *name)`.
    fn wrapped_declarator(&mut self, open: usize) {
        let inside = self.at.inside(open);
        if self.at.is(inside.start, Token::is_word)
            && (self.at.text(open + 2) == "*" || self.at.is(open + 2, Token::is_word))
        {
            self.set_aside(inside.start..inside.start + 1, Reason::Decoration);
        }
        self.member_pointers(inside);
    }

    /// Walks from a declarator's name to the end of the item.
    fn after_name(&mut self, start: usize, end: usize, level: Level<'t>) -> usize {
        let (mut index, mut is_function) = (start, false);
        while index < end {
            let token = self.at.tokens[index];
            index = match token.text {
                "(" if level == Level::Body || is_function => {
                    self.expression(self.at.inside(index));
                    is_function = true;
                    self.at.after(index)
                }
                "(" => {
                    self.parameters(index);
                    is_function = true;
                    self.at.after(index)
                }
                "[" if self.at.text(index + 1) == "[" => self.attribute(index, self.at.after(index)),
                "[" => {
                    self.expression(self.at.inside(index));
                    self.at.after(index)
                }
                "=" if level == Level::Namespace && self.at.text(index + 1) == "delete" => {
                    self.write(index + 1, "0");
                    index + 2
                }
                "{" if is_function => return self.block(index, Level::Body),
                ":" | "->" | "requires" | "try" if is_function => return self.to_body(index, end),
                "asm" | "__asm__" | "__asm" => self.attribute(index, self.at.after(index + 1).min(end)),
                ")" | "const" | "volatile" | "&" | "&&" | "noexcept" | "throw" | "override" | "final" => {
                    index + 1
                }
                word if token.is_word() && looks_like_macro(word) && !self.starts_declaration(index) => {
                    let after =
                        if self.at.opens(index + 1, "(") { self.at.after(index + 1) } else { index + 1 };
                    self.attribute(index, after)
                }
                // Parameters that are declared after the list, or a macro without its semicolon.
                _ if is_function && matches!(token.class, Class::Word | Class::Keyword) => return index,
                _ => break,
            };
        }
        self.to_semicolon(index, end)
    }

    fn starts_declaration(&self, index: usize) -> bool {
        !self.is_cpp
            && (self.at.text(index + 1) == "*"
                || self.at.is(index + 1, |it| it.is_word() && !looks_like_macro(it.text)))
    }

    fn parameters(&mut self, open: usize) {
        for parameter in self.at.split(self.at.inside(open), self.is_cpp) {
            self.nested(|this| {
                _ = this.declaration_or_expression(parameter.start, parameter.end, Level::Parameter)
            });
            // The grammar takes no list as a default.
            let default = self
                .at
                .outermost(parameter.clone())
                .find(|it| self.at.text(*it) == "{" && self.at.before(*it) == "=");
            default.into_iter().for_each(|start| self.set_aside(start..parameter.end, Reason::Glued));
        }
    }

    /// Passes a trailing result or the initialisers of a constructor.
    fn to_body(&mut self, start: usize, end: usize) -> usize {
        let has_initialisers = self.at.text(start) == ":";
        let is_end = |it: &usize| match self.at.text(*it) {
            "{" => !has_initialisers || matches!(self.at.before(*it), ")" | "}" | "..."),
            mark => mark == ";",
        };
        let last = self.at.outermost(start..end).find(is_end).unwrap_or(end);
        self.expression(start..last);
        let mut after = if self.at.opens(last, "{") { self.block(last, Level::Body) } else { last + 1 };
        while self.at.text(start) == "try" && self.at.text(after) == "catch" {
            after = self.block(self.at.after(after + 1).min(end - 1), Level::Body);
        }
        after
    }

    fn to_semicolon(&mut self, start: usize, end: usize) -> usize {
        let last = self.at.outermost(start..end).find(|it| self.at.text(*it) == ";").unwrap_or(end);
        self.expression(start..last);
        last + 1
    }
}
