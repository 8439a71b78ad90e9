//! Puts rewritten items back between the comments and blank lines that they stood between.

use itertools::Itertools;

use super::rewriter::Rewriter;
use crate::source::Span;

/// An item of a body or of an object.
pub(super) struct Piece {
    pub(super) span: Span,
    /// `None` where it is dropped.
    pub(super) text: Option<String>,
    /// It cannot share a line with the braces around it.
    pub(super) needs_own_line: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Frame {
    File,
    Block,
    Object,
}

/// What lies between two items.
pub(super) struct Gap {
    /// Without commas.
    pub(super) text: String,
    pub(super) has_comma: bool,
    /// A line ends in it, outside any comment.
    pub(super) has_break: bool,
}

impl Rewriter<'_> {
    pub(super) fn gap(&self, within: Span, start: u32, end: u32) -> Gap {
        let mut gap = Gap { text: String::new(), has_comma: false, has_break: false };
        let mut at = start;
        let last = Span { start: end, end, ..within };
        for &comment in self.comments_in(Span { start, end, ..within }).iter().chain([&last]) {
            let space = self.source(Span { start: at, end: comment.start, ..within });
            gap.has_comma |= space.contains(',');
            gap.has_break |= space.contains('\n');
            gap.text.extend(space.chars().filter(|it| it.is_whitespace()));
            gap.text += self.source(comment);
            at = comment.end;
        }
        gap
    }

    pub(super) fn comments_in(&self, span: Span) -> &[Span] {
        let first = self.comments.partition_point(|comment| comment.start < span.start);
        let rest = &self.comments[first..];
        &rest[..rest.partition_point(|comment| comment.end <= span.end && comment.file == span.file)]
    }

    /// Whether `span` is native text in these brackets, whose layout can be kept.
    pub(super) fn is_framed(&self, span: Span, open: char) -> bool {
        !self.was_json && self.source(span).starts_with(open)
    }

    /// The pieces in the layout of `span`, and then `added`, each on a line of its own.
    pub(super) fn lay_out(&self, frame: Frame, span: Span, pieces: Vec<Piece>, added: &[String]) -> String {
        let inset = u32::from(frame != Frame::File);
        let starts = [span.start + inset].into_iter().chain(pieces.iter().map(|piece| piece.span.end));
        let ends = pieces.iter().map(|piece| piece.span.start).chain([span.end.saturating_sub(inset)]);
        let mut gaps = starts.zip(ends).map(|(start, end)| self.gap(span, start, end)).collect_vec();
        let pieces = pieces.into_iter().map(|piece| self.with_its_comments(piece)).collect_vec();
        let is_spread = !added.is_empty()
            || pieces.iter().any(|piece| piece.needs_own_line)
            || match frame {
                Frame::File => true,
                Frame::Block => pieces.len() > 1 || gaps.iter().any(|gap| gap.has_break),
                Frame::Object => false,
            };
        let mut text = String::from(if frame == Frame::File { "" } else { "{" });
        text += &gaps.remove(0).text;
        let last = pieces.iter().rposition(|piece| piece.text.is_some());
        for (at, (piece, gap)) in pieces.into_iter().zip(gaps).enumerate() {
            let Some(written) = piece.text else {
                self.close_up(&mut text, &gap.text, last.is_none_or(|last| at > last));
                continue;
            };
            if is_spread {
                self.start_line(&mut text);
            }
            text += &written;
            let has_comma = if gap.has_break { gap.has_comma } else { !is_spread && Some(at) != last };
            if frame == Frame::Object && has_comma && !piece.needs_own_line {
                text.push(',');
            }
            text += &gap.text;
        }
        for line in added {
            self.start_line(&mut text);
            text += line;
        }
        if frame != Frame::File {
            if is_spread {
                self.start_line(&mut text);
            }
            text.push('}');
        }
        text
    }

    /// In the layout of `braces`, where the entries come from one pair of them.
    pub(super) fn object(&self, braces: Option<Span>, pieces: Vec<Piece>, added: Vec<String>) -> String {
        if let Some(span) = braces.filter(|&span| self.is_framed(span, '{')) {
            return self.lay_out(Frame::Object, span, pieces, &added);
        }
        self.fresh(["{", "}"], &pieces.into_iter().filter_map(|it| it.text).chain(added).collect_vec(), true)
    }

    /// Items that have no layout of their own, between brackets.
    pub(super) fn fresh(&self, [open, close]: [&str; 2], items: &[String], is_spread: bool) -> String {
        let line_break = self.line_break;
        if is_spread && !items.is_empty() && !self.stays_json {
            let end = if open == "{" { "" } else { "," };
            let lines = items.iter().map(|item| format!("{item}{end}{line_break}")).join("");
            format!("{open}{line_break}{lines}{close}")
        } else if open == "{" && !items.is_empty() {
            format!("{{ {} }}", items.join(", "))
        } else {
            format!("{open}{}{close}", items.join(", "))
        }
    }

    /// A comment that found no place in the new text goes above it.
    fn with_its_comments(&self, piece: Piece) -> Piece {
        let text = piece.text.as_deref().unwrap_or_default();
        let mut rest = text;
        let mut is_lost = |comment: &&str| rest.split_once(*comment).map(|(_, after)| rest = after).is_none();
        let comments = self.comments_in(piece.span).iter().map(|&comment| self.source(comment));
        let lost = comments.filter(&mut is_lost).collect_vec();
        if lost.is_empty() {
            return piece;
        }
        let lines = lost.into_iter().chain(piece.text.as_deref()).join(self.line_break);
        // What follows a dropped item on its line must not become part of a comment.
        let follows = self.source(Span { start: piece.span.end, end: piece.span.end + 1, ..piece.span });
        let end =
            if piece.text.is_none() && !follows.starts_with(['\r', '\n']) { self.line_break } else { "" };
        Piece { text: Some(lines + end), needs_own_line: true, ..piece }
    }

    fn start_line(&self, text: &mut String) {
        let kept = text.trim_end_matches([' ', '\t']);
        if !kept.is_empty() && !kept.ends_with('\n') {
            *text += self.line_break;
        }
    }

    /// Takes out the line of a dropped item, and a blank line that only set it apart.
    fn close_up(&self, text: &mut String, after: &str, is_last: bool) {
        let before = text.trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let Some(rest) =
            after.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n').filter(|_| starts_line)
        else {
            return *text += after;
        };
        let above = before.strip_suffix(self.line_break).unwrap_or(before);
        let is_set_apart = above.ends_with('\n');
        let is_first = matches!(above, "" | "{");
        match rest.strip_prefix(self.line_break) {
            Some(further) if is_set_apart || is_first => *text = format!("{before}{further}"),
            None if is_set_apart && is_last && rest.trim().is_empty() => *text = format!("{above}{rest}"),
            _ => *text = format!("{before}{rest}"),
        }
    }
}
