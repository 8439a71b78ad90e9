//! HCL1's heredocs.

use std::ops::Range;

use super::{
    cursor::{Cursor, is_digit, is_letter},
    decoded::{Decoded, Decoder},
};
use crate::{diagnostic::Finding, syntax::Parsed};

/// Reads from `<<` to the end of the closing marker.
pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Parsed<Decoded<'a>> {
    let start = cursor.at;
    cursor.at += 2;
    let has_dash = cursor.eat(b'-');
    let marker_start = cursor.at;
    cursor.skip_chars(|character| is_letter(character) || is_digit(character));
    let marker = cursor.since(marker_start);
    let opening = start..cursor.at;
    if marker.is_empty() && !has_dash {
        return Err(cursor.expected("a marker such as `EOF` after `<<`").into());
    }
    cursor.eat(b'\r');
    if !cursor.eat(b'\n') {
        let error = cursor.expected("a line break after the heredoc's marker");
        return Err(error.help("a marker is made of letters, digits and `_`, and ends its line").into());
    }

    let body = *cursor;
    // Any line that ends with the marker closes it, but after `<<-` something has to come before.
    let closes =
        |line: &str| line.strip_suffix(marker).is_some_and(|before| !(has_dash && before.is_empty()));
    let Some((last_start, last)) = lines(body).find(|(_, line)| closes(line)) else {
        return Err(unclosed(body, opening, marker).into());
    };
    cursor.at = last_start + last.len();
    let mut end = cursor.at - marker.len();
    let earlier_lines = || lines(body).take_while(|&(start, _)| start < last_start);

    let mut indent = if has_dash { body.slice(last_start..end) } else { "" };
    if has_dash && earlier_lines().all(|(_, line)| line.starts_with(indent)) {
        end = last_start;
    } else if has_dash {
        // One line with less indent, even an empty one, leaves all the lines as they are.
        let mut kept = indent.chars();
        kept.next_back();
        end = last_start + kept.as_str().trim_end_matches([' ', '\t']).len();
        indent = "";
    }

    let mut decoder = Decoder::new(body);
    for (start, line) in earlier_lines() {
        if !indent.is_empty() {
            decoder.replace(start..start + indent.len(), "");
        }
        let line_break = start + line.len()..start + line.len() + 2;
        if body.slice(line_break.clone()) == "\r\n" {
            decoder.replace(line_break, "\n");
        }
    }
    Ok(decoder.finish(end))
}

/// Each line that has a line break, without it, and where the line starts.
fn lines(body: Cursor<'_>) -> impl Iterator<Item = (usize, &str)> {
    let mut next_start = body.at;
    body.rest().split_inclusive('\n').filter_map(move |line| {
        let start = next_start;
        next_start += line.len();
        let line = line.strip_suffix('\n')?;
        Some((start, line.strip_suffix('\r').unwrap_or(line)))
    })
}

fn unclosed(body: Cursor, opening: Range<usize>, marker: &str) -> Finding {
    let near_miss = lines(body).find(|(_, line)| line.trim() == marker);
    let help = match near_miss {
        Some((_, line)) if line == marker => {
            format!("after `<<-`, 0.11 needs the closing `{marker}` to be indented")
        }
        Some(_) => format!("remove the spaces after the closing `{marker}`"),
        None if body.rest().ends_with(marker) => format!("add a line break after the closing `{marker}`"),
        None => format!("end the text with a line that holds only `{marker}`"),
    };
    body.error(opening, format!("expected `{marker}` to close this heredoc")).help(help)
}
