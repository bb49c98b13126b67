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

/// More than a declaration has. They are a list of macros without semicolons.
const MAX_PARTS: usize = 32;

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
            self.template_parameters(start + 2..after - 1);
            start = self.after_constraint(after);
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
        if let Some(first) = parts.first().filter(|it| {
            parts.len() > MAX_PARTS
                || (level == Level::Body && it.tokens.start == start && self.is_statement_macro(it))
        }) {
            self.invocation(first.tokens.clone(), level);
            return first.tokens.end;
        }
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
        // The grammar takes `T &name(*p);` for nothing.
        if level == Level::Body
            && is_reference
            && self.at.opens(stop, "(")
            && self.at.text(self.at.after(stop)) == ";"
            && self.at.split(self.at.inside(stop), true).len() == 1
        {
            self.write(stop, "=");
            self.write(self.at.after(stop) - 1, "");
        }
        match level {
            Level::Body if !is_declaration => {
                self.up_to_semicolon(parts.last().map_or(stop, |it| it.tokens.start), end)
            }
            _ => self.after_name(stop, end, level),
        }
    }

    /// Whether the first words of a statement are a macro that another statement follows.
    fn is_statement_macro(&self, first: &Part) -> bool {
        let next = first.tokens.end;
        let declares =
            matches!(self.at.text(next + 1), ";" | "=" | "," | "[") || self.at.is(next + 1, Token::is_word);
        let is_macro = first.sort == Sort::Call
            || (first.tokens.len() == 1
                && looks_like_macro(self.at.before(next).rsplit('_').next().unwrap_or_default())
                && first.sort != Sort::Type);
        is_macro
            && self.at.is(next, |it| it.class != Class::Mark)
            && (self.starts_line(next)
                || (first.sort == Sort::Call && !declares && self.at.is(next, Token::is_word)))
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
        while index < end && parts.len() <= MAX_PARTS {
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
                    let is_single = next == index + 1 && level != Level::Class(token.text);
                    let wraps_parameters = self.at.text(next) == "("
                        && self.at.text(next + 1) == "("
                        && parts.len() > 1
                        && level != Level::Body;
                    let is_capitals = is_single && (looks_like_macro(token.text) || wraps_parameters);
                    let may_be_macro = is_capitals || (is_single && parts.is_empty());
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

    pub(super) fn attribute(&mut self, start: usize, end: usize) -> usize {
        self.set_aside(start..end, Reason::Decoration);
        end
    }

    /// Whether the brackets at `open` are a macro's, after which the declaration goes on.
    fn is_leading_call(&self, open: usize, end: usize, earlier: &[Part], level: Level<'t>) -> bool {
        let after = self.at.after(open);
        let has_type = earlier.iter().any(|it| matches!(it.sort, Sort::Type | Sort::Name));
        self.at.opens(open, "(")
            && match self.at.tokens.get(after).filter(|_| after < end) {
                None => !has_type && (self.at.text(after) == "}" || level == Level::Namespace),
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
    pub(super) fn after_name_at(&mut self, start: usize) -> usize {
        let mut index = start;
        while matches!(self.at.text(index), "::" | "~") || (self.is_cpp && self.at.text(index) == "template")
        {
            index += 1;
        }
        if self.is_cpp && self.at.text(index) == "operator" {
            return self.after_operator(index);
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

    /// The index at which the parameters of `operator()` or `operator T<U(V)>` begin.
    pub(super) fn after_operator(&self, keyword: usize) -> usize {
        let symbol = keyword + 2 + usize::from(matches!(self.at.text(keyword + 1), "(" | "["));
        let next = |it: &usize| Some(self.at.after_angle(*it).unwrap_or(self.at.after(*it)));
        let mut rest = std::iter::successors(Some(symbol), next).take(32);
        rest.find(|it| matches!(self.at.text(*it), "(" | ";" | ")")).unwrap_or(keyword + 1)
    }

    fn after_qualified(&mut self, index: usize) -> usize {
        let mut after = index;
        if self.at.text(index) == "::" {
            self.nested(|this| after = this.after_name_at(index));
        }
        after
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
            let is_constructor = level == Level::Class(own)
                || words.iter().rev().skip(1).any(|it| it.is_word() && it.text == own);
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
}
