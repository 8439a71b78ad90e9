//! The spellings of 0.11 that 0.12 only warned of, and the layout that `fmt` asks for.

use super::{
    Change, Visit,
    document::{Document, Field, is_term},
};
use crate::{
    diagnostic::Edit,
    migrate::tidy::tidy_for,
    source::Span,
    syntax::{Block, Body, Expr, ExprKind, Item, modern},
};

pub(super) fn rewrite(visit: &mut Visit) {
    let (mut needed, mut offered) = (Vec::new(), Vec::new());
    for document in &visit.documents {
        for item in &document.tree.body.items {
            let Item::Block(block) = item else { continue };
            needed.extend(quoted_type(document, block).into_iter().chain(wildcard(document, block)));
            if !document.is_json {
                offered.extend(references(block).into_iter().filter_map(unquoted));
            }
        }
    }
    for edit in needed {
        visit.need(Change::Quotes, vec![edit]);
    }
    for edit in offered {
        visit.offer(&[Change::Quotes], vec![edit], None);
    }
}

/// `list(string)`, which Terraform's error suggests, would change a list of numbers.
fn quoted_type(document: &Document, block: &Block) -> Option<Edit> {
    let ty = block.body.attribute("type").filter(|_| block.kind.text == "variable" && !document.is_json)?;
    let name = ty.as_str()?;
    Some(Edit::replace(
        ty.span,
        if matches!(&**name, "list" | "map") { format!("{name}(any)") } else { name.to_string() },
    ))
}

fn wildcard(document: &Document, block: &Block) -> Option<Edit> {
    let ignored = block.body.blocks("lifecycle").next()?.body.attribute("ignore_changes")?;
    elements(ignored).iter().find(|it| it.as_str().is_some_and(|it| it == "*"))?;
    let word = if document.is_json { "\"all\"" } else { "all" };
    let comments = document.comments_in(ignored.span);
    Some(Edit::replace(
        ignored.span,
        if comments.is_empty() { word.into() } else { format!("{word} {}", comments.join("\n")) },
    ))
}

fn elements(list: &Expr) -> &[Expr] {
    if let ExprKind::List(elements) = &list.kind { elements } else { &[] }
}

/// The places in a block that take a reference or a keyword.
fn references(block: &Block) -> Vec<&Expr> {
    let (kind, body) = (block.kind.text.as_str(), &block.body);
    if !matches!(kind, "resource" | "data" | "output" | "module") {
        return Vec::new();
    }
    let mut found = body.attribute("depends_on").into_iter().flat_map(elements).collect::<Vec<_>>();
    if kind == "module" {
        if let Some(ExprKind::Object(entries)) = body.attribute("providers").map(|it| &it.kind) {
            found.extend(entries.iter().flat_map(|(key, value)| [key, value]));
        }
        return found;
    }
    found.extend(body.attribute("provider"));
    found.extend(
        body.blocks("lifecycle").filter_map(|it| it.body.attribute("ignore_changes")).flat_map(elements),
    );
    found.extend(
        body.blocks("provisioner")
            .flat_map(|it| ["when", "on_failure"].map(|name| it.body.attribute(name)))
            .flatten(),
    );
    found
}

fn unquoted(expr: &Expr) -> Option<Edit> {
    // A bare key of an object is a string too.
    let text = expr.as_str().filter(|it| it.len() < expr.span.range().len())?;
    // The provider `null` has the name of a keyword.
    let parsed = modern::parse_expression(&format!("_{text}"), &|_| expr.span).ok()?;
    let is_name = text.starts_with(|it: char| it.is_alphabetic() || it == '_');
    (is_name && matches!(parsed.kind, ExprKind::Reference(_)))
        .then(|| Edit::replace(expr.span, text.as_str()))
}

/// All that `fmt` of the target would change. No value depends on it.
pub(super) fn lay_out(visit: &mut Visit) {
    if visit.origin.code.has_lock_file() {
        return;
    }
    let mut all = Vec::new();
    for document in visit.documents.iter().filter(|it| !it.is_json) {
        let mut edits = Vec::new();
        as_formatted(document, &document.tree.body, &mut edits);
        let tidied = tidy_for(document.text, visit.target);
        if edits.is_empty() && tidied != document.text {
            edits.push(Edit::replace(Span::new(document.file, 0..document.text.len()), tidied));
        }
        all.push(edits);
    }
    for edits in all {
        visit.offer(&[Change::Layout], edits, None);
    }
}

fn as_formatted(document: &Document, body: &Body, edits: &mut Vec<Edit>) {
    for Field { value, .. } in Field::all_in(body) {
        let written = &document.text[value.span.range()];
        let inside = written.strip_prefix("\"${").and_then(|it| it.strip_suffix("}\""));
        if let Some((inner, inside)) = value.lone_interpolation().zip(inside) {
            let inside = inside.trim_matches('~');
            let is_plain = inside.trim() == &document.text[inner.span.range()]
                && (!inside.trim().contains('\n') || (is_term(inner) && !inside.trim().starts_with("<<")));
            edits.push(Edit::replace(
                value.span,
                if is_plain { inside.trim().into() } else { format!("({inside})") },
            ));
        }
    }
    for item in &body.items {
        let Item::Block(block) = item else { continue };
        let bare = block.labels.iter().filter(|it| !document.text[it.span.range()].starts_with('"'));
        edits.extend(bare.map(|it| Edit::replace(it.span, format!("\"{}\"", it.text))));
        let ty = block.body.attribute("type").filter(|_| block.kind.text == "variable");
        let ty = ty.filter(|it| matches!(&document.text[it.span.range()], "list" | "map"));
        edits.extend(ty.map(|it| Edit::after(it.span, "(any)")));
        as_formatted(document, &block.body, edits);
    }
}
