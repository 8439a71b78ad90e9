//! YAML in Terraform's layout, to the byte, since a hash of it may decide a replacement.

use crate::{
    eval::stop::{OpResult, Stop, allow_size},
    value::Value,
};

const WIDTH: usize = 80;
const MAX_KEY_LENGTH: usize = 128;

pub(super) fn document(value: &Value) -> OpResult {
    let mut writer = Writer::default();
    writer.node(value, Lead::Top, 0)?;
    writer.start_line(0);
    if matches!(value, Value::Null(_) | Value::Bool(_) | Value::Number(_)) {
        writer.put("...\n");
    }
    Ok(writer.text.into())
}

/// What comes before a node on its line.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    Top,
    Dash,
    Key,
}

#[derive(Default)]
struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    /// `outer` is the indent of the collection around it.
    fn node(&mut self, value: &Value, place: Lead, outer: usize) -> OpResult<()> {
        allow_size(self.text.len())?;
        let inner = if place == Lead::Top { 0 } else { outer + 2 };
        match value {
            Value::Resource(resource) => return self.node(&resource.expand(), place, outer),
            Value::List(list) if !list.is_empty() => {
                let indent = if place == Lead::Key { outer } else { inner };
                for (at, element) in list.iter().enumerate() {
                    self.start_item(at, place, indent);
                    self.put("-");
                    self.node(element, Lead::Dash, indent)?;
                }
            }
            Value::Map(map) if !map.is_empty() => {
                for (at, (key, element)) in map.iter().enumerate() {
                    if key.len() > MAX_KEY_LENGTH || key.contains(['\n', '\r']) {
                        return Err(Stop::Opaque);
                    }
                    self.start_item(at, place, inner);
                    self.quoted(key, None)?;
                    self.put(":");
                    self.node(element, Lead::Key, inner)?;
                }
            }
            _ => {
                self.put(if place == Lead::Top { "" } else { " " });
                self.scalar(value, outer + 2)?;
            }
        }
        Ok(())
    }

    fn scalar(&mut self, value: &Value, indent: usize) -> OpResult<()> {
        match value {
            Value::Null(_) => self.put("null"),
            Value::Bool(flag) => self.put(&flag.to_string()),
            Value::Number(number) if number.as_float().is_finite() => self.put(&number.to_string()),
            Value::List(_) => self.put("[]"),
            Value::Map(_) => self.put("{}"),
            Value::String(text) if fits_a_block(text) => self.block(text, indent)?,
            Value::String(text) => self.quoted(text, Some(indent))?,
            _ => return Err(Stop::Opaque),
        }
        Ok(())
    }

    fn block(&mut self, text: &str, indent: usize) -> OpResult<()> {
        self.put(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.put(match text.strip_suffix('\n') {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
            Some(_) => "",
        });
        self.put("\n");
        for line in text.split_inclusive('\n') {
            allow_size(self.text.len())?;
            self.start_line(if line == "\n" { 0 } else { indent });
            self.put(line);
        }
        Ok(())
    }

    /// A long string is folded at a space, unless it is a key and so has no `indent`.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> OpResult<()> {
        self.put("\"");
        let mut previous = None;
        let mut rest = text.chars().peekable();
        while let Some(c) = rest.next() {
            let may_fold =
                c == ' ' && previous.is_some_and(|previous| previous != ' ') && self.column > WIDTH;
            match (indent, rest.peek()) {
                (Some(indent), Some(&next)) if may_fold => {
                    allow_size(self.text.len())?;
                    self.start_line(indent);
                    self.put(if next == ' ' { "\\" } else { "" });
                }
                _ => self.put(&escaped(c)?),
            }
            previous = Some(c);
        }
        self.put("\"");
        Ok(())
    }

    /// The first item of a collection shares the line of a dash.
    fn start_item(&mut self, at: usize, place: Lead, indent: usize) {
        if at == 0 && place == Lead::Dash { self.put(" ") } else { self.start_line(indent) }
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.put("\n");
        }
        self.put(&" ".repeat(indent));
    }

    /// `text` has a line break only at its end, if at all.
    fn put(&mut self, text: &str) {
        self.text.push_str(text);
        self.column = if text.ends_with('\n') { 0 } else { self.column + text.chars().count() };
    }
}

fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && text.chars().all(|c| c == '\n' || is_printable(c))
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{fffd}') && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn escaped(c: char) -> OpResult<String> {
    const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\";
    const LETTERS: &str = "0abtnvfre\"\\";
    Ok(match (c, NAMED.find(c).and_then(|at| LETTERS.get(at..=at))) {
        (_, Some(letter)) => format!("\\{letter}"),
        // YAML takes these for line breaks, or for a mark of the encoding.
        ('\u{85}' | '\u{2028}' | '\u{2029}' | '\u{feff}', _) => return Err(Stop::Opaque),
        _ if is_printable(c) => c.to_string(),
        (..='\u{ff}', _) => format!("\\x{:02X}", u32::from(c)),
        (..='\u{ffff}', _) => format!("\\u{:04X}", u32::from(c)),
        _ => format!("\\U{:08X}", u32::from(c)),
    })
}
