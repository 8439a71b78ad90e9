//! Calls: those that become syntax, and those whose arguments or results changed.

use itertools::Itertools;

use super::{collection::key_text, flag, result};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    eval::legacy::{Kind, Signature, signature},
    migrate::{
        code::{Code, Want},
        modern::may_be_zero,
        rewriter::Rewriter,
        shape::{Entries, Shape, Traits},
    },
    source::Span,
    syntax::{Call, Expr},
};

/// What each function of a file's content has become, since `file` now reads only UTF-8.
const OF_FILE: [(&str, &str); 7] = [
    ("base64encode", "filebase64"),
    ("base64sha256", "filebase64sha256"),
    ("base64sha512", "filebase64sha512"),
    ("md5", "filemd5"),
    ("sha1", "filesha1"),
    ("sha256", "filesha256"),
    ("sha512", "filesha512"),
];

impl Rewriter<'_> {
    pub(super) fn call(&self, call: &Call, span: Span, want: &Want) -> Code {
        let name = call.name.text.as_str();
        match (name, call.arguments.as_slice()) {
            ("list", elements) => return self.list_call(elements, self.is_spread(call, span), span, want),
            ("map", pairs) if pairs.len() % 2 == 0 => {
                return self.map_call(pairs, self.is_spread(call, span), span, want);
            }
            ("element", [list, index]) if let Some(own) = self.own_element(list, index) => return own,
            (_, [only]) => {
                if let Some((_, whole)) = OF_FILE.iter().find(|(of_text, _)| *of_text == name)
                    && let Some([path]) = only.call_of("file").map(|file| file.arguments.as_slice())
                {
                    return self.wanted(path, &Want::Path).inside(whole, Traits::STRING, self.line_break);
                }
            }
            _ => {}
        }
        let mut arguments = self.taking_characters(name == "substr", || self.arguments(call, want));
        let shape = result::shape(name, &arguments);
        let kind = signature(name).map_or(Kind::Any, |signature| signature.result);
        match (name, arguments.as_mut_slice()) {
            ("lookup", [map, key]) => {
                self.used_as_scalar(&map.shape.entry(key.literal.as_deref()));
                return Code { shape, kind, span, ..self.indexed(map.clone(), key.clone()) };
            }
            ("lookup" | "element" | "values", [collection, ..]) => {
                self.used_as_scalar(&collection.shape.member());
            }
            ("ceil" | "floor", [whole])
                if whole.kind == Kind::Integer && whole.text.starts_with("floor(") =>
            {
                return whole.clone();
            }
            ("substr", [_, _, length]) if length.literal.as_deref() == Some("0") => {
                return Code::string("", span);
            }
            ("length", [text]) if self.counts_bytes(&text.shape) => {
                // Base64 has four characters for every three bytes.
                let encoded = format!("base64encode({})", text.followed(self.line_break));
                let text = format!(r#"floor(length(replace({encoded}, "=", "")) * 3 / 4)"#);
                return Code::new(text, shape, span).of_kind(kind);
            }
            ("substr", [text, _, length]) => {
                self.check_bytes(text, span);
                // For a length of 0, 0.12 gives all the rest.
                let is_nonzero =
                    length.literal.is_some() || !may_be_zero(&self.graph.project.files.sources, call);
                if !is_nonzero && !self.estate.roots[self.root].destination.has_empty_substrings() {
                    let [whole, length] = [&*text, length].map(|it| it.followed(self.line_break));
                    *text = Code::new(
                        format!(r#"tonumber({length}) == 0 ? "" : {whole}"#),
                        text.shape.clone(),
                        text.span,
                    );
                }
            }
            ("format" | "formatlist", [format, values @ ..]) => self.keep_misprints(format, values),
            _ => {}
        }
        let is_spread = self.is_spread(call, span);
        let texts = arguments.iter().map(|argument| argument.followed(self.line_break)).collect_vec();
        let text = self.fresh([&format!("{name}("), ")"], &texts, is_spread);
        let may_all_be_empty = arguments.iter().all(|argument| argument.shape.has(Traits::EMPTY));
        let text = match name {
            // 0.12 fails where every argument is empty.
            "coalesce" if may_all_be_empty => format!("try({text}, \"\")"),
            "coalescelist" if may_all_be_empty => format!("try({text}, [])"),
            _ => text,
        };
        Code::new(text, shape, span).of_kind(kind)
    }

    fn arguments(&self, call: &Call, want: &Want) -> Vec<Code> {
        let name = call.name.text.as_str();
        let kinds = signature(name).into_iter().flat_map(Signature::kinds);
        let kinds = kinds.chain(std::iter::repeat(Kind::Any));
        let argument = |(at, (written, kind)): (usize, (&Expr, Kind))| {
            let mut code = self.wanted(written, &parameter(name, at, kind, want));
            if kind == Kind::Integer {
                code = self.whole_number(code);
            }
            if MINDS_ORDER.contains(&name) {
                self.check_order(&code);
            }
            match (name, at) {
                // An empty list fails here on 0.11 too.
                ("element", 0) if written.call_of("coalescelist").is_some() => {
                    let bare = code.text.strip_prefix("try(").and_then(|text| text.strip_suffix(", [])"));
                    Code { text: bare.unwrap_or(&code.text).into(), ..code }
                }
                ("concat" | "coalescelist", _) | ("element" | "index" | "slice", 0) | ("zipmap", 1) => {
                    self.listed(code)
                }
                ("length", _) if code.shape.has(Traits::SCALAR) && !code.shape.is_collection() => {
                    self.exact_scalar(code, Traits::empty())
                }
                ("contains" | "index", 1) => self.exact_scalar(code, Traits::empty()),
                _ => code,
            }
        };
        call.arguments.iter().zip(kinds).enumerate().map(argument).collect()
    }

    /// Whether a line ends between its arguments.
    fn is_spread(&self, call: &Call, span: Span) -> bool {
        let starts = [call.name.span.end].into_iter().chain(call.arguments.iter().map(|it| it.span.end));
        let ends = call.arguments.iter().map(|argument| argument.span.start).chain([span.end]);
        starts.zip(ends).any(|(start, end)| self.source(Span { start, end, ..span }).contains('\n'))
    }

    fn list_call(&self, elements: &[Expr], is_spread: bool, span: Span, want: &Want) -> Code {
        let codes = elements.iter().map(|it| self.store(self.wanted(it, want.member()), it)).collect_vec();
        let mut shape = Shape::list(codes.iter().fold(Shape::default(), |all, code| all.or(&code.shape)));
        shape.traits.set(Traits::EMPTY, codes.is_empty());
        let texts = codes.into_iter().map(|code| code.text).collect_vec();
        Code::new(self.fresh(["[", "]"], &texts, is_spread), shape, span)
    }

    fn map_call(&self, pairs: &[Expr], is_spread: bool, span: Span, want: &Want) -> Code {
        let mut entries = Entries::default();
        let entry = |(key, written): (&Expr, &Expr)| {
            let key = self.wanted(key, &Want::Text);
            let value = self.code(written, &Want::Keep);
            let value = if value.kind == Kind::Bool { flag(value) } else { value };
            let value = self.store(self.convert(value, want.member()), written);
            entries.add(key.literal.as_ref(), &value.shape);
            format!("{} = {}", key_text(key), value.enclosed(self.line_break))
        };
        let texts = pairs.iter().tuples().map(entry).collect_vec();
        Code::new(self.fresh(["{", "}"], &texts, is_spread), Shape::map(entries), span)
    }

    /// Whether `length` has to count the bytes of this, as 0.11 did, since it may be text that is not ASCII.
    fn counts_bytes(&self, shape: &Shape) -> bool {
        let is_text = shape.has(Traits::STRING) && !shape.has(Traits::UNKNOWN) && !shape.is_collection();
        is_text && shape.has(Traits::NON_ASCII | Traits::NOT_SHOWN) && !self.takes_characters.get()
    }

    fn check_bytes(&self, text: &Code, span: Span) {
        let message = "substr() counts bytes on 0.11, and characters on 0.12".to_owned();
        let help = "look in the plan for a piece of this text that changes";
        if text.shape.has(Traits::NON_ASCII) {
            self.warn(Rule::ByteLength, span, message + ", and this text is not ASCII", help);
        } else if text.shape.traits.contains(Traits::NOT_SHOWN | Traits::STRING) {
            let finding = Finding::new(Rule::ByteLength, Severity::Note, message).at(span).help(help);
            self.report(Finding { hinge: Some("text that is not ASCII".into()), ..finding });
        }
    }
}

const MINDS_ORDER: [&str; 8] =
    ["chunklist", "element", "index", "join", "jsonencode", "matchkeys", "slice", "zipmap"];

/// What a function makes of the argument in one place. `outer` is what is wanted of its result.
fn parameter(function: &str, at: usize, kind: Kind, outer: &Want) -> Want {
    let texts = || Want::Set(Box::new(Want::Text));
    match (function, at, kind) {
        _ if function.starts_with("file") => Want::Path,
        ("format" | "coalesce", ..) if *outer == Want::Path => Want::Path,
        ("element", 1, _) | (_, _, Kind::Integer | Kind::Float) => Want::Number,
        ("lookup", 2, _) | ("contains" | "index", 1, _) => Want::Keep,
        ("jsonencode", ..) | ("contains" | "index", 0, _) => Want::Exact,
        ("compact" | "distinct" | "sort" | "join", _, Kind::List)
        | ("zipmap", 0, _)
        | ("matchkeys", 1 | 2, _) => texts(),
        ("format" | "formatlist" | "transpose", ..) | (_, _, Kind::String) => Want::Text,
        _ => Want::Keep,
    }
}
