//! Meta-arguments that name something, with quotes or without.

use smol_str::SmolStr;

use super::{Decoder, Dependency};
use crate::{
    address::{Address, Key, Mode, ProviderName, ResourceName},
    source::Span,
    syntax::{Expr, ExprKind, Reference, Step, StepKind, modern},
};

impl Decoder<'_> {
    pub(super) fn dependencies(&mut self, list: Option<Expr>) -> Vec<Dependency> {
        let Some(list) = list else { return Vec::new() };
        let ExprKind::List(entries) = list.kind else {
            self.refuse(list.span, "`depends_on` must be a list in brackets");
            return Vec::new();
        };
        entries.into_iter().filter_map(|entry| self.required_dependency(entry)).collect()
    }

    pub(super) fn required_dependency(&mut self, entry: Expr) -> Option<Dependency> {
        let span = entry.span;
        let dependency = self.dependency(entry);
        if dependency.is_none() {
            self.refuse(
                span,
                "this must be the plain name of a resource or a module, with nothing to evaluate",
            );
        }
        dependency
    }

    pub(super) fn dependency(&self, entry: Expr) -> Option<Dependency> {
        let span = entry.span;
        let reference = match entry.kind {
            ExprKind::String(text) if self.release.quotes_references() => {
                let mut names = text.split('.').map(SmolStr::from);
                let root = names.next()?;
                Reference {
                    root,
                    steps: names.map(|name| Step { kind: StepKind::Attribute(name), span }).collect(),
                }
            }
            _ if self.release.quotes_references() => return None,
            _ => reference(entry)?,
        };
        Some(Dependency { reference, span })
    }

    /// `aws.west`. The key after an OpenTofu provider with `for_each` is dropped.
    pub(super) fn provider_name(&mut self, name: Expr) -> Option<ProviderName> {
        let span = name.span;
        let found = if self.release.quotes_references() {
            self.literal_text(&name).map(|text| match text.split_once('.') {
                Some((name, alias)) => ProviderName { name: name.into(), alias: Some(alias.into()) },
                None => ProviderName { name: text, alias: None },
            })
        } else {
            reference(name).map(|Reference { root, steps }| ProviderName {
                name: root,
                alias: steps.first().and_then(Step::attribute).cloned(),
            })
        };
        if found.is_none() {
            self.refuse(span, "this must name a provider, such as `aws` or `aws.west`");
        }
        found
    }

    /// A string that is never evaluated, so that 0.11 takes even `"${var.x}"` as plain text.
    pub(super) fn literal_text(&self, value: &Expr) -> Option<SmolStr> {
        match &value.kind {
            ExprKind::String(text) => Some(text.clone()),
            ExprKind::Template(_) | ExprKind::Integer(_) => {
                Some(self.sources.text(value.span).trim_matches('"').into())
            }
            _ => None,
        }
    }
}

/// A reference of the later language, which JSON and code from before 0.12 put in quotes.
pub(super) fn reference(value: Expr) -> Option<Reference> {
    let span = value.span;
    match value.kind {
        ExprKind::Reference(reference) => Some(reference),
        // `null` is also the name of a provider.
        ExprKind::Null => Some(Reference { root: "null".into(), steps: Vec::new() }),
        ExprKind::Traversal(base, steps) if matches!(base.kind, ExprKind::Null) => {
            Some(Reference { root: "null".into(), steps })
        }
        ExprKind::Parentheses(inner) => reference(*inner),
        ExprKind::Template(_) => reference(value.lone_interpolation()?.clone()),
        ExprKind::String(text) => {
            let bare = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).unwrap_or(&text);
            match modern::parse_expression(bare, &|_| span).ok()?.kind {
                ExprKind::String(_) | ExprKind::Template(_) => None,
                kind => reference(Expr { kind, span }),
            }
        }
        _ => None,
    }
}

/// The elements of a list, or else the value alone.
pub(super) fn into_elements(value: Expr) -> Vec<Expr> {
    match value.kind {
        ExprKind::List(elements) => elements,
        _ => vec![value],
    }
}

pub(crate) fn parse_address(text: &str) -> Option<Address> {
    address(Expr { kind: ExprKind::String(text.into()), span: Span::default() })
}

/// Reads `module.a["k"].aws_vpc.main[0]`, or the part of it that names a module.
pub(super) fn address(value: Expr) -> Option<Address> {
    let Reference { root, steps } = reference(value)?;
    let mut names = vec![(root, Key::None)];
    for step in steps {
        match step.kind {
            StepKind::Attribute(name) => names.push((name, Key::None)),
            _ => names.last_mut().filter(|(_, key)| *key == Key::None)?.1 = step.literal_key()?,
        }
    }
    let mut module = Vec::new();
    let mut rest = names.as_slice();
    while let [(word, Key::None), call, after @ ..] = rest
        && word == "module"
    {
        module.push(call.clone());
        rest = after;
    }
    let (mode, rest) = match rest {
        [(word, Key::None), rest @ ..] if word == "data" => (Mode::Data, rest),
        [(word, Key::None), rest @ ..] if word == "resource" && rest.len() == 2 => (Mode::Managed, rest),
        _ => (Mode::Managed, rest),
    };
    let resource = match rest {
        [] if mode == Mode::Managed => None,
        [(kind, Key::None), (name, key)] => {
            Some((ResourceName { mode, kind: kind.clone(), name: name.clone() }, key.clone()))
        }
        _ => return None,
    };
    Some(Address { module: module.into_iter().collect(), resource })
}
