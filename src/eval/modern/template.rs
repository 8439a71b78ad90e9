//! String templates.

use std::ops::Range;

use smol_str::SmolStr;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    Elements, EvalResult, Evaluator, caught,
    refine::{followed_by, not_null},
};
use crate::{
    eval::EvalError,
    syntax::{Expr, Loop, Part, text::normalized},
    value::{Contents, Marks, Opaque, Refinements, Trace, Type, Value},
};

#[derive(Default)]
struct Printed {
    /// All the text that we know, the sensitive too.
    text: String,
    /// The values that cannot be shown, each with what it takes up of `text`.
    holes: Vec<(Range<usize>, Value)>,
}

impl Printed {
    /// `value` is a string.
    fn push(&mut self, value: Value) {
        let start = self.text.len();
        self.text.push_str(value.unmarked().0.as_str().map_or("", SmolStr::as_str));
        if value.as_str().is_none() {
            self.holes.push((start..self.text.len(), value));
        }
    }

    fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.holes.iter().map(|(_, value)| value)
    }

    /// Where the first value comes of which `test` holds.
    fn find(&self, test: impl Fn(&Value) -> bool) -> Option<usize> {
        self.holes.iter().find(|(_, value)| test(value)).map(|(range, _)| range.start)
    }

    /// The text that may be shown, with the values between.
    fn pieces(&self) -> impl Iterator<Item = Value> {
        let starts = [0].into_iter().chain(self.holes.iter().map(|(range, _)| range.end));
        let ends = self.holes.iter().map(|(range, _)| range.start).chain([self.text.len()]);
        let texts = starts.zip(ends).map(|(start, end)| self.text[start..end].into());
        itertools::interleave(texts, self.values().cloned())
    }
}

impl Evaluator<'_> {
    pub(super) fn string(&mut self, parts: &[Part]) -> EvalResult {
        let printed = &mut Printed::default();
        // Terraform's prefix ends before the first part, not the first value, that is unknown.
        let (mut known, mut holes) = (0, Some(0));
        for part in parts {
            self.print(std::slice::from_ref(part), printed)?;
            holes = holes.filter(|&seen| printed.values().skip(seen).all(Value::is_wholly_known));
            if holes.is_some() {
                (known, holes) = (printed.text.len(), Some(printed.holes.len()));
            }
        }
        let value = self.assemble(printed, known);
        self.scope.texts().inspect(|texts| texts.note(&value, printed.pieces()));
        Ok(value.marked(printed.values().map(Value::marks).collect::<Marks>()))
    }

    /// Terraform knows the first `known` bytes of the text.
    fn assemble(&self, printed: &Printed, known: usize) -> Value {
        let text = printed.text.as_str();
        let Some(first_hole) = printed.find(|value| !value.is_concrete()) else {
            return normalized(text).into();
        };
        let prefix = safe_prefix(&text[..first_hole.min(known)]);
        // Text after an opaque value is no prefix that we know, but it does show that the string is not empty.
        let refinements = |has_text: bool| Refinements {
            prefix: prefix.into(),
            ..not_null((has_text && prefix.is_empty()).then_some((1.0, f64::INFINITY)))
        };
        match Trace::join(printed.values().filter_map(Value::trace)) {
            Some(trace) => {
                self.refined(Type::String, trace, refinements(!safe_prefix(&text[..known]).is_empty()))
            }
            None => Opaque::derived(Type::String, printed.values()).map_or(Value::NULL, |opaque| {
                Opaque { refinements: refinements(!text.is_empty()), ..opaque }.into()
            }),
        }
    }

    fn print(&mut self, parts: &[Part], printed: &mut Printed) -> EvalResult<()> {
        for part in parts {
            let span = match part {
                Part::Text(text, span) => {
                    printed.text.push_str(text);
                    *span
                }
                Part::Interpolation(expr, span) => {
                    let given = self.value(expr)?;
                    let text = match given.unmarked().0 {
                        Value::Unknown(unknown) if unknown.ty != Type::String => {
                            Value::unknown(Type::String, unknown.trace.clone())
                        }
                        _ => {
                            self.required(&given, &Type::String, "the value to put in the text", expr.span)?
                        }
                    };
                    printed.push(text.marked(given.marks()));
                    *span
                }
                Part::If { condition, then, otherwise } => {
                    self.print_choice(condition, [then, otherwise], printed)?;
                    condition.span
                }
                Part::For { head, body } => {
                    self.print_loop(head, body, printed)?;
                    head.collection.span
                }
            };
            if printed.text.len() > Contents::MAX_SIZE {
                return Err(EvalError::too_large(span));
            }
        }
        Ok(())
    }

    fn print_choice(
        &mut self,
        condition: &Expr,
        [then, otherwise]: [&[Part]; 2],
        printed: &mut Printed,
    ) -> EvalResult<()> {
        let given = self.value(condition)?;
        let marks = given.marks().when(self.release.conditional_keeps_every_mark());
        match self.required(&given, &Type::Bool, "this condition", condition.span)? {
            Value::Bool(test) if !marks.any() => self.print(if test { then } else { otherwise }, printed)?,
            test => {
                let first = self.branch(&test, true, |this| this.string(then));
                let second = self.branch(&test, false, |this| this.string(otherwise));
                printed.push(self.choose(&test, [first, second], &Type::String)?.marked(marks));
            }
        }
        Ok(())
    }

    fn print_loop(&mut self, head: &Loop, body: &[Part], printed: &mut Printed) -> EvalResult<()> {
        let (elements, marks) = self.elements(head)?;
        let once = |this: &mut Self, pair| this.round(head, pair, |this| this.string(body));
        let whole = match elements {
            Elements::Known(pairs) => {
                let mut apart = Printed::default();
                let target = if marks.any() { &mut apart } else { &mut *printed };
                pairs
                    .into_iter()
                    .try_for_each(|pair| self.round(head, pair, |this| this.print(body, target)))?;
                if !marks.any() {
                    return Ok(());
                }
                self.assemble(&apart, 0)
            }
            Elements::Opaque(collection, pair) => {
                let text = caught(once(self, pair))?.inspect_err(|_| self.may_fail_by(&collection)).ok();
                let whole = match text.as_ref().and_then(Value::trace) {
                    Some(trace) => Value::unknown(Type::String, trace.and(&collection.has_some())),
                    None => collection.like(Type::String).into(),
                };
                whole.marked(text.map(|text| text.marks()).unwrap_or_default())
            }
            Elements::Unknown(trace, pair) => {
                let later = self.look_ahead(|this| once(this, pair)).and_then(|text| text.trace());
                Value::unknown(Type::String, followed_by(&trace, later))
            }
        };
        printed.push(whole.marked(marks));
        Ok(())
    }
}

/// As much of `text` as Terraform keeps of a prefix: no last character that the next could combine with.
pub(super) fn safe_prefix(text: &str) -> &str {
    const MAX_LENGTH: usize = 128;
    let text = &text[..text.floor_char_boundary(MAX_LENGTH)];
    let stands_alone = |c: char| matches!(c, ' ' | '\t') || (c.is_ascii_punctuation() && !"<=>`".contains(c));
    match text.grapheme_indices(true).next_back() {
        Some((at, last)) if !last.chars().all(stands_alone) => &text[..at],
        _ => text,
    }
}
