//! Lists and maps as HCL1 writes them. 0.11 splices a list into the brackets around it.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    address::Quoted,
    config,
    migrate::{
        code::{Binding, Code, Want},
        layout::{Gap, Piece},
        rewriter::Rewriter,
        shape::{Entries, Shape, Traits},
    },
    source::Span,
    syntax::{Attribute, Body, Expr, ExprKind, Name, text::is_identifier},
};

impl Rewriter<'_> {
    /// The one value of a name that may be written several times: lists join, maps merge, and
    /// otherwise the last wins.
    pub(in crate::migrate) fn merged(&self, values: &[&Expr], want: &Want) -> Code {
        let Some(&last) = values.last() else { return Code::word("null", Span::default()) };
        let alike = surviving(values);
        let bodies = alike.iter().filter_map(|value| body_of(value)).collect_vec();
        let code = match &last.kind {
            _ if alike.len() == 1 => return self.stored(last, want),
            ExprKind::Record(_) => self.record(&bodies, last.span, want, &[]),
            _ => self.list(
                &alike.iter().flat_map(|value| elements_of(value)).collect_vec(),
                last.span,
                false,
                want,
            ),
        };
        self.convert(code, want)
    }

    /// `is_whole` where the elements are all that `span` holds.
    pub(super) fn list(&self, elements: &[&Expr], span: Span, is_whole: bool, want: &Want) -> Code {
        if let Want::Map(_) = want {
            return self.bracketed_maps(elements, span, want);
        }
        let splices = !self.is_constant.get();
        let member = want.member();
        let rewrite = |element: &&Expr| {
            if !splices || is_scalar(element) {
                return self.stored(element, member);
            }
            let code = self.stored(element, &Want::Keep);
            if code.shape.is_list() == Some(false) { self.convert(code, member) } else { code }
        };
        let mut codes = elements.iter().map(rewrite).collect_vec();
        let is_spliced = |code: &Code| splices && code.shape.is_list() != Some(false);
        let mut shape = Shape::list(Shape::default());
        shape.traits.set(Traits::EMPTY, codes.iter().all(|it| is_spliced(it) && it.shape.has(Traits::EMPTY)));
        for code in &codes {
            let inner = match code.shape.is_list() {
                Some(true) if splices => code.shape.member(),
                None if splices => code.shape.leaves(),
                _ => code.shape.clone(),
            };
            let order = if splices { code.shape.traits & Traits::UNORDERED } else { Traits::empty() };
            shape.absorb(&Shape::list(inner).with(order));
        }
        let gaps = (is_whole && self.is_framed(span, '[')).then(|| self.list_gaps(elements, span));
        let inlined =
            elements.iter().zip(&codes).map(|(written, code)| match written_elements(written, code) {
                Some(inner) if splices => Some(Code::word(inner, code.span)),
                _ => (!is_spliced(code)).then(|| code.clone()),
            });
        let text = if let Some(codes) = inlined.collect::<Option<Vec<_>>>() {
            self.sequence(["[", "]"], &codes, gaps.as_deref())
        } else if codes.iter().any(|code| code.shape.is_list().is_none()) {
            format!("flatten({})", self.sequence(["[", "]"], &codes, gaps.as_deref()))
        } else if let [_] = codes.as_slice() {
            return codes.remove(0);
        } else {
            self.concatenation(codes, gaps.as_deref())
        };
        Code::new(text, shape, span)
    }

    /// 0.11 takes a list of maps for one map.
    fn bracketed_maps(&self, elements: &[&Expr], span: Span, want: &Want) -> Code {
        let bodies: Option<Vec<_>> = elements.iter().map(|element| body_of(element)).collect();
        match (bodies, elements) {
            (_, [only]) => self.stored(only, want),
            (Some(bodies), _) => self.record(&bodies, span, want, &[]),
            _ => {
                let codes = elements.iter().map(|element| self.stored(element, want)).collect_vec();
                let shape = codes.iter().fold(Shape::default(), |all, code| all.or(&code.shape));
                Code::new(self.sequence(["merge(", ")"], &codes, None), shape, span)
            }
        }
    }

    /// Before each element, and after the last.
    pub(in crate::migrate) fn list_gaps(&self, elements: &[&Expr], span: Span) -> Vec<Gap> {
        let starts = [span.start + 1].into_iter().chain(elements.iter().map(|element| element.span.end));
        let ends = elements.iter().map(|element| element.span.start).chain([span.end - 1]);
        starts.zip(ends).map(|(start, end)| self.gap(span, start, end)).collect()
    }

    /// Single elements that share a line share their brackets.
    fn concatenation(&self, mut codes: Vec<Code>, gaps: Option<&[Gap]>) -> String {
        let is_single = codes.iter().map(|code| code.shape.is_list() == Some(false)).collect_vec();
        let joins = |at: usize| {
            at > 0
                && is_single[at - 1]
                && is_single.get(at) == Some(&true)
                && gaps.is_none_or(|gaps| !gaps[at].has_break)
        };
        for (at, code) in codes.iter_mut().enumerate() {
            if is_single[at] {
                let (open, close) = (if joins(at) { "" } else { "[" }, if joins(at + 1) { "" } else { "]" });
                *code = Code::word(format!("{open}{}{close}", code.followed(self.line_break)), code.span);
            } else {
                *code = self.listed(code.clone());
            }
        }
        self.sequence(["concat(", ")"], &codes, gaps)
    }

    /// For a place that takes no set.
    pub(super) fn listed(&self, code: Code) -> Code {
        if !code.shape.has(Traits::SET) {
            return code;
        }
        code.inside("tolist", code.shape.clone().without(Traits::SET), self.line_break)
    }

    pub(in crate::migrate) fn sequence(
        &self,
        brackets: [&str; 2],
        codes: &[Code],
        gaps: Option<&[Gap]>,
    ) -> String {
        let Some([first, gaps @ ..]) = gaps else {
            let items = codes.iter().map(|code| code.followed(self.line_break)).collect_vec();
            return self.fresh(brackets, &items, items.iter().any(|item| item.contains('\n')));
        };
        let mut text = format!("{}{}", brackets[0], first.text);
        for (at, (code, gap)) in codes.iter().zip(gaps).enumerate() {
            let has_comma = at + 1 < codes.len() || (gap.has_comma && gap.has_break);
            let rest = match gap.text.split_once('\n') {
                Some((_, rest)) if code.binding == Binding::Heredoc => rest,
                _ => &gap.text,
            };
            text.extend([code.followed(self.line_break).as_str(), if has_comma { "," } else { "" }, rest]);
        }
        text + brackets[1]
    }

    /// One object of all `bodies`, with the entries of `weaker` that they lack.
    pub(in crate::migrate) fn record(
        &self,
        bodies: &[&Body],
        span: Span,
        want: &Want,
        weaker: &[(&Self, &Body)],
    ) -> Code {
        let want = match want {
            Want::List(member) | Want::Set(member) => member,
            _ => want,
        };
        let attributes = |body: &Body| body.items.iter().cloned().map(config::into_attribute).collect_vec();
        let layers = bodies.iter().map(|body| attributes(body)).collect_vec();
        let mut entries = Entries::default();
        let mut pieces = Vec::new();
        for (at, layer) in layers.iter().enumerate() {
            let values: FxHashMap<_, Vec<_>> =
                layer.iter().map(|it| (&it.name.text, &it.value)).into_group_map().into_iter().collect();
            for Attribute { name, value } in layer {
                let all = &values[&name.text];
                let is_overridden =
                    layers[at + 1..].iter().flatten().any(|later| later.name.text == name.text);
                let holds = !is_overridden && surviving(all).first().is_some_and(|it| it.span == value.span);
                let entry = holds.then(|| self.entry(name, all, want.member(), &mut entries));
                let needs_own_line = entry.as_ref().is_some_and(|(_, code)| code.binding == Binding::Heredoc);
                pieces.push(Piece {
                    span: name.span.to(value.span),
                    text: entry.map(|it| it.0),
                    needs_own_line,
                });
            }
        }
        let mut added = Vec::new();
        for (rewriter, body) in weaker.iter().rev() {
            for Attribute { name, value } in config::values((*body).clone()) {
                if !entries.named.contains_key(&name.text) {
                    added.push(rewriter.entry(&name, &[&value], want.member(), &mut entries).0);
                }
            }
        }
        let text = self.object(bodies.iter().exactly_one().ok().map(|body| body.span), pieces, added);
        Code::new(text, Shape::map(entries), span)
    }

    fn entry(&self, name: &Name, values: &[&Expr], want: &Want, entries: &mut Entries) -> (String, Code) {
        let code = self.merged(values, want);
        let key = match name.legacy_template().filter(|_| !self.is_constant.get()) {
            Some(template) => self.wanted(&template, &Want::Text),
            None => Code::string(&name.text, name.span),
        };
        entries.add(key.literal.as_ref(), &code.shape);
        let stays_quoted = self.source(name.span).starts_with('"') && key.literal.is_some();
        let key = if stays_quoted { key.text } else { key_text(key) };
        (format!("{key} = {}", code.enclosed(self.line_break)), code)
    }
}

pub(super) fn key_text(key: Code) -> String {
    match key.literal.as_deref() {
        // The first would start a loop, and the others look like values.
        Some(word @ ("for" | "null" | "true" | "false")) => Quoted(word).to_string(),
        Some(word) if is_identifier(word) => word.into(),
        Some(text) => Quoted(text).to_string(),
        None if key.binding == Binding::Term && key.text.starts_with('"') => key.text,
        None => format!("({})", key.text),
    }
}

/// Those among the values of one name that have a say.
pub(in crate::migrate) fn surviving<'v, 'e>(values: &'v [&'e Expr]) -> &'v [&'e Expr] {
    let Some(last) = values.last() else { return values };
    let joins = |value: &&&Expr| {
        matches!(
            (&value.kind, &last.kind),
            (ExprKind::List(_), ExprKind::List(_)) | (ExprKind::Record(_), ExprKind::Record(_))
        )
    };
    &values[values.len() - values.iter().rev().take_while(joins).count().max(1)..]
}

pub(in crate::migrate) fn body_of(value: &Expr) -> Option<&Body> {
    match &value.kind {
        ExprKind::Record(body) => Some(body),
        _ => None,
    }
}

/// Anything but a list counts as its own one element.
pub(in crate::migrate) fn elements_of(value: &Expr) -> &[Expr] {
    match &value.kind {
        ExprKind::List(elements) => elements,
        _ => std::slice::from_ref(value),
    }
}

/// What stands between the brackets of a list that is spelled out on one line.
fn written_elements<'c>(written: &Expr, code: &'c Code) -> Option<&'c str> {
    let is_spelled = matches!(written.kind, ExprKind::List(_)) || written.call_of("list").is_some();
    let inner = code.text.strip_prefix('[')?.strip_suffix(']')?.trim();
    (is_spelled && !inner.is_empty() && !code.text.contains('\n') && !inner.starts_with("for "))
        .then_some(inner)
}

/// Whether its syntax shows that it is no list.
fn is_scalar(element: &Expr) -> bool {
    element.lone_interpolation().is_none() && !matches!(element.kind, ExprKind::List(_))
}
