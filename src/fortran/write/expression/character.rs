//! Strings. One of constant length is a structure around its characters, so it is copied and mapped like a number.

use super::reference::Reference;
use super::writer::Expressions;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::read::Attribute;
use crate::fortran::resolve::{Ty, Value, ValueKind};
use crate::fortran::write::bindings::Binding;
use crate::fortran::write::cxx::{Index, Place, Precedence, Text};
use crate::source::quote;

/// The characters of a scalar string.
#[derive(Clone)]
pub struct Chars {
    /// A C++ array or pointer, and where they start in it.
    array: String,
    offset: Index,
    length: Index,
    /// The length is at most this.
    room: Index,
}

impl Chars {
    fn new(array: String, length: Index) -> Self {
        Self { array, offset: 0.into(), room: length.clone(), length }
    }

    fn at(&self, position: &Index) -> Text {
        Text::primary(format!("{}[{}]", self.array, self.offset.plus(position)))
    }

    pub fn start(&self) -> Text {
        self.at(&0.into()).prefixed("&")
    }

    pub fn length(&self) -> &Index {
        &self.length
    }

    /// As the library's functions take it.
    fn operands(&self) -> String {
        format!("{}, {}", self.start(), self.length)
    }

    fn measured(&self, function: &str) -> Index {
        Index::count(Text::library(function, &[self.operands()]).text, true)
    }

    fn rest(&self, skipped: &Index) -> Self {
        Self { offset: self.offset.plus(skipped), length: self.length.minus(skipped), ..self.clone() }
    }

    /// `operator` is Fortran's.
    pub fn compared(&self, operator: &str, other: &Self) -> Text {
        let order = Text::library("compare", &[self.operands(), other.operands()]);
        order.binary(if operator == "/=" { "!=" } else { operator }, &Text::primary("0"))
    }
}

/// Whether it is a string that no object of its own type holds.
pub fn is_derived(value: &Value) -> bool {
    use ValueKind::*;
    value.ty.is_character()
        && matches!(
            *value.kind,
            Text(_)
                | Substring(..)
                | Convert(_)
                | Binary(..)
                | Intrinsic("trim" | "repeat" | "adjustl" | "adjustr" | "char" | "achar", ..)
        )
}

pub fn chars(writer: &mut Expressions, value: &Value, at: &[Index]) -> Result<Chars> {
    let is_open = match writer.bindings.computed_place(value) {
        Some(Place { text, length: Some(length), .. }) => return Ok(Chars::new(text, length)),
        computed => computed.is_none(),
    };
    match &*value.kind {
        _ if !value.ty.is_character() => return Err(invalid(value.span, "a string is needed here")),
        _ if is_open && is_derived(value) => return derived_chars(writer, value, at),
        ValueKind::Paren(inner) if is_open => return chars(writer, inner, at),
        ValueKind::Inlined(arguments, body) if is_open => {
            arguments.iter().try_for_each(|argument| writer.stored(argument).map(drop))?;
            return chars(writer, body, at);
        }
        _ if is_open && value.rank == 0 && value.symbol().is_some() => match writer.whole(value, &[])? {
            Binding::Value(inner) => return chars(writer, &inner, at),
            Binding::Place(Place { text, length: Some(length), .. }) => return Ok(Chars::new(text, length)),
            _ => {}
        },
        _ => {}
    }
    let mut object = writer.element(value, at)?;
    if is_open && value.root().is_none() {
        writer.nest.is_in_order = true;
        object = writer.named("text", value.ty, &object, value.span)?.element(&[]);
    }
    chars_of(writer, &object, value)
}

fn chars_of(writer: &Expressions, object: &Text, value: &Value) -> Result<Chars> {
    let (length, _) = writer.resolver.layout(value.ty, value.span)?;
    Ok(Chars::new(format!("{}.text", object.within(Precedence::Postfix)), (length as i64).into()))
}

fn derived_chars(writer: &mut Expressions, value: &Value, at: &[Index]) -> Result<Chars> {
    let operands = value.children();
    match &*value.kind {
        ValueKind::Text(text) if text.is_ascii() => Ok(Chars::new(quote(text), (text.len() as i64).into())),
        ValueKind::Substring(string, [first, last]) => {
            let whole = chars(writer, string, at)?;
            let mut position = |given: &Option<Value>, usual: Index| match given {
                Some(given) if given.any(&|part| matches!(*part.kind, ValueKind::Call(..))) => {
                    Ok(Index::named(writer.stored(given)?.text, true))
                }
                Some(given) => writer.index(given, &[]),
                None => Ok(usual),
            };
            let (first, last) = (position(first, 1.into())?, position(last, whole.length.clone())?);
            let length = Index::trips(&first, &last, &1.into()).clamped();
            let room = if length.constant().is_some() { length.clone() } else { whole.room.clone() };
            Ok(Chars { length, room, ..whole.rest(&first.minus(&1.into())) })
        }
        ValueKind::Convert(inner) => {
            let (source, (length, _)) = (chars(writer, inner, at)?, writer.resolver.layout(value.ty, value.span)?);
            let length = Index::from(length as i64);
            Ok(if source.length.constant() >= length.constant() {
                Chars { length, ..source }
            } else {
                padded(writer, &source, length)
            })
        }
        ValueKind::Binary(_, left, right) => {
            let (left, right) = (chars(writer, left, at)?, chars(writer, right, at)?);
            let (left, right) = (with_stored_length(writer, left), with_stored_length(writer, right));
            let joined =
                Chars { length: left.length.plus(&right.length), ..buffer(writer, left.room.plus(&right.room)) };
            copy_chars(writer, &Chars { length: left.length.clone(), ..joined.clone() }, &left);
            copy_chars(writer, &joined.rest(&left.length), &right);
            Ok(joined)
        }
        ValueKind::Intrinsic("char" | "achar", ..) => {
            let (code, buffer) = (writer.element(operands[0], at)?, buffer(writer, 1.into()));
            writer.line(format!("{} = {};", buffer.at(&0.into()), code.prefixed("(char)")));
            Ok(buffer)
        }
        ValueKind::Intrinsic("repeat", ..) => {
            let (string, copies) = (chars(writer, operands[0], at)?, writer.index(operands[1], &[])?.clamped());
            let (string, copies) = (with_stored_length(writer, string), stored_count(writer, copies));
            let all = Chars { length: string.length.times(&copies), ..buffer(writer, string.room.times(&copies)) };
            each_char(writer, &all.length, |position| {
                format!("{} = {};", all.at(position), string.at(&position.operation("%", &string.length)))
            });
            Ok(all)
        }
        ValueKind::Intrinsic(name, ..) => {
            let string = chars(writer, operands[0], at)?;
            if *name == "trim" {
                return Ok(Chars { length: string.measured("len_trim"), ..string });
            }
            let string = with_stored_length(writer, string);
            let moved = Chars { length: string.length.clone(), ..buffer(writer, string.room.clone()) };
            if *name == "adjustl" {
                let blanks = stored_count(writer, string.measured("leading_blanks"));
                copy_chars(writer, &moved, &string.rest(&blanks));
            } else {
                let blanks = string.length.minus(&stored_count(writer, string.measured("len_trim")));
                each_char(writer, &blanks, |position| format!("{} = ' ';", moved.at(position)));
                copy_chars(writer, &moved.rest(&blanks), &string);
            }
            Ok(moved)
        }
        _ => Err(unsupported(value.span, "a string that is not ASCII")),
    }
}

fn stored_count(writer: &mut Expressions, count: Index) -> Index {
    if count.constant().is_some() {
        return count;
    }
    let name = writer.body.fresh("length");
    writer.nest.is_in_order = true;
    writer.body.declare(format!("const long {name} = {count};"));
    Index::count(name, true)
}

/// With a length that is not worked out again for each character.
fn with_stored_length(writer: &mut Expressions, chars: Chars) -> Chars {
    Chars { length: stored_count(writer, chars.length), ..chars }
}

/// It has room for a terminator too.
fn buffer(writer: &mut Expressions, length: Index) -> Chars {
    let name = writer.body.fresh("text");
    writer.nest.is_in_order = true;
    writer.body.declare(format!("char {name}[{}];", length.plus(&1.into())));
    Chars::new(name, length)
}

fn padded(writer: &mut Expressions, source: &Chars, length: Index) -> Chars {
    let (source, buffer) = (with_stored_length(writer, source.clone()), buffer(writer, length));
    copy_chars(writer, &buffer, &source);
    buffer
}

pub fn duplicate(writer: &mut Expressions, source: Chars) -> Chars {
    let source = with_stored_length(writer, source);
    let copy = Chars { length: source.length.clone(), ..buffer(writer, source.room.clone()) };
    copy_chars(writer, &copy, &source);
    copy
}

/// A loop rather than a library call, so that the plan sees what is written.
fn each_char(writer: &mut Expressions, count: &Index, statement: impl Fn(&Index) -> String) {
    if count.constant() == Some(1) {
        return writer.line(statement(&0.into()));
    }
    let counter = writer.position();
    writer.count_to(&counter, count, false, &statement(&counter));
}

/// Cuts or pads.
fn copy_chars(writer: &mut Expressions, target: &Chars, source: &Chars) {
    let is_enough = source.length.minus(&target.length).constant().is_some_and(|spare| spare >= 0);
    each_char(writer, &target.length, |position| {
        let is_inside = position.text().binary("<", &source.length.text());
        let character =
            if is_enough { source.at(position) } else { is_inside.choose(&source.at(position), &Text::primary("' '")) };
        format!("{} = {character};", target.at(position))
    });
}

pub fn as_object(writer: &mut Expressions, value: &Value, at: &[Index]) -> Result<Text> {
    let source = chars(writer, value, at)?;
    writer.nest.is_in_order = true;
    let object = writer.temporary("text", value.ty, &[], value.span)?.element(&[]);
    let target = chars_of(writer, &object, value)?;
    copy_chars(writer, &target, &source);
    Ok(object)
}

/// Assigns one element, character by character.
pub fn copy_string(writer: &mut Expressions, target: &Value, value: &Value, at: &[Index]) -> Result<()> {
    if target.ty == Ty::Character(None) && writer.resolver.symbol_has(target, Attribute::Allocatable) {
        return Err(unsupported(target.span, "an assignment that may change the length of a string")
            .help("assign to `name(:)`, which keeps the length"));
    }
    let source = chars(writer, value, at)?;
    let source = if writer.conflicts(target, value, false) {
        duplicate(writer, source)
    } else {
        with_stored_length(writer, source)
    };
    let mut range = target.children().into_iter().skip(1).filter(|_| is_derived(target));
    range.try_for_each(|position| writer.prepare(position, Some(target)))?;
    let target = chars(writer, target, at)?;
    copy_chars(writer, &target, &source);
    Ok(())
}

/// A copy of a string whose length is not a constant.
pub fn stored_string(writer: &mut Expressions, value: &Value) -> Result<Place> {
    let source = chars(writer, value, &[])?;
    let Chars { array, length, .. } = duplicate(writer, source);
    Ok(Place { length: Some(length), ..Place::scalar(array) })
}

/// A copy that ends as `printf` needs it.
pub fn terminated(writer: &mut Expressions, value: &Value, at: &[Index]) -> Result<Text> {
    let source = chars(writer, value, at)?;
    let copy = duplicate(writer, source);
    writer.line(format!("{} = 0;", copy.at(&copy.length)));
    Ok(Text::primary(copy.array))
}

/// The elemental intrinsics that take strings and give numbers or truth values.
pub fn string_function(writer: &mut Expressions, Reference { value, name, at, .. }: Reference) -> Result<Text> {
    let arguments = &value.children()[..];
    let first = chars(writer, arguments[0], at)?;
    let text = match (name, arguments) {
        ("len_trim", _) => first.measured(name).text(),
        ("ichar" | "iachar", _) => first.at(&0.into()).prefixed("(unsigned char)"),
        ("lge" | "lgt" | "lle" | "llt", [_, second]) => {
            let sign = if name.starts_with("lg") { ">" } else { "<" };
            let operator = format!("{sign}{}", if name.ends_with('e') { "=" } else { "" });
            return Ok(first.compared(&operator, &chars(writer, second, at)?));
        }
        ("index" | "scan" | "verify", [_, second, back @ ..]) => {
            let back = back.first().map_or(Ok(Text::primary("false")), |back| writer.element(back, at))?;
            Text::library(name, &[first.operands(), chars(writer, second, at)?.operands(), back.text])
        }
        _ => return Err(unsupported(value.span, format_args!("`{name}` of strings"))),
    };
    writer.cast(&text, value.ty, value.span)
}
