//! `a ? b : c`, whose results each release converts to one type in its own way.

use crate::{
    eval::legacy::Kind,
    migrate::{
        code::{Binding, Code, Want},
        rewriter::Rewriter,
        shape::Traits,
    },
    source::Span,
    syntax::Expr,
};

impl Rewriter<'_> {
    pub(super) fn conditional(&self, written: &[Expr; 3], span: Span, want: &Want) -> Code {
        let condition = self.wanted(&written[0], &Want::Bool);
        let hint = if matches!(want, Want::Path | Want::Bool | Want::Number) { want } else { &Want::Keep };
        let results = [&written[1], &written[2]].map(|result| self.code(result, hint));
        let kind =
            results.iter().map(|result| result.kind).find(|kind| !matches!(kind, Kind::String | Kind::Any));
        let kind = kind.unwrap_or(Kind::String);
        let is_flag = |result: &Code| result.shape.is_pure_flag();
        let is_digit = |result: &Code| matches!(result.literal.as_deref(), Some("0" | "1"));
        // `a ? var.on : 0` is as much a flag as `var.on`, and most often ends as a condition.
        let stays_flag = (kind, want) == (Kind::Integer, &Want::Keep)
            && results.iter().any(is_flag)
            && results.iter().all(|result| is_flag(result) || is_digit(result));
        let mut results = results.map(|result| match (kind, want) {
            _ if stays_flag && !is_flag(&result) => super::flag(self.convert(result, &Want::Bool)),
            _ if stays_flag => result,
            (Kind::List | Kind::Map, _) => result,
            (_, Want::Bool) => self.convert(result, want),
            (Kind::Integer | Kind::Float, _) => self.convert(result, &Want::Number),
            // A string was "1" or "true", and came out as "true".
            (Kind::Bool, _) if result.literal.is_none() && result.shape.is_pure_flag() => {
                Code { shape: result.shape.without(Traits::FLAG).with(Traits::BOOL), ..result }
            }
            (Kind::Bool, _) => self.as_bool(result),
            (_, Want::Text | Want::Number) => self.convert(result, want),
            _ => result,
        });
        let either = |traits| results.iter().any(|result| result.shape.has(traits));
        // 0.12 finds no common type for these two.
        if either(Traits::NUMBER) && either(Traits::BOOL | Traits::FLAG) {
            results = results.map(|result| self.exact_scalar(result, Traits::empty()));
        }
        let [then, otherwise] = &results;
        let mut shape =
            then.shape.clone().or(&otherwise.shape).with(condition.shape.traits & Traits::VOLATILE);
        if !matches!(kind, Kind::List | Kind::Map) {
            self.used_as_scalar(&shape);
            let is_string = results.iter().any(|result| result.shape.is_only(Traits::STRING));
            shape = if is_string { shape.stringified() } else { shape.scalar() };
            let is_spelled =
                shape.has(Traits::SPELLED) || shape.traits.contains(Traits::FLAG | Traits::STRING);
            shape.traits.set(Traits::SPELLED, is_spelled);
        }
        let text = [
            condition.operand(Binding::Or),
            self.between(&written[0], &written[1], "?"),
            nested(then, &written[1]),
            self.between(&written[1], &written[2], ":"),
            nested(otherwise, &written[2]),
        ];
        let is_broken = text[1].contains('\n')
            || text[3].contains('\n')
            || [&condition, then, otherwise].iter().any(|code| code.is_broken);
        Code { is_broken, ..Code::new(text.concat(), shape, span).of_kind(kind).bound(Binding::Conditional) }
    }
}

/// A conditional that was not written bare in this place gets parentheses, for the reader.
fn nested(result: &Code, written: &Expr) -> String {
    let was_bare = matches!(written.kind, crate::syntax::ExprKind::Conditional(_));
    result.operand(if was_bare { Binding::Conditional } else { Binding::Or })
}
