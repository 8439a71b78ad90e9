//! What `template_file` renders. Its language follows the template provider and not Terraform:
//! HIL up to 1.x, and that of 0.12 from 2.0 on, which 0.12 needs.

use super::{Root, rewriter::Rewriter};
use crate::{
    config::Resource,
    diagnostic::Rule,
    provider::ProviderAddr,
    source::{FileId, Span},
    syntax::{Expr, ExprKind, Part, legacy, modern},
};

const FIRST_WITH_LATER_LANGUAGE: [u32; 3] = [2, 0, 0];

/// Whether a root renders its templates with HIL, if its pins or its plugins say.
pub(super) fn renders_with_hil(root: &Root) -> Option<bool> {
    let provider = root.graph.project.providers.get(&ProviderAddr::parse("template"))?;
    Some(provider.pinned?.0 < FIRST_WITH_LATER_LANGUAGE)
}

impl Rewriter<'_> {
    /// The file that a resource renders, the place of its path and its new text, where it has to change.
    pub(super) fn template(
        &self,
        resource: &Resource,
        with_hil: Option<bool>,
    ) -> Option<(FileId, Span, String)> {
        let argument = resource.body.attribute("template")?;
        let files = &self.graph.project.files;
        let (file, text) = match argument.as_str() {
            _ if with_hil == Some(false) => return None,
            Some(text) => (None, text.as_str()),
            None => {
                let Some(file) = self.path_read_by(argument).and_then(|path| files.add_named(&path)) else {
                    if with_hil == Some(true) {
                        let message = "this template is written for release 1.x of its provider, and tfstage cannot find it";
                        self.warn(
                            Rule::ChangedValue,
                            argument.span,
                            message,
                            "look at each $$, %{, division and == in it",
                        );
                    }
                    return None;
                };
                (Some(file), files.sources.file(file).text.as_str())
            }
        };
        let place = |range| file.map_or(argument.span, |file| Span::new(file, range));
        let old = legacy::parse_template(text, place(0..text.len()), &place).ok()?;
        let new = self.bare_template(&old);
        let without_spaces = |text: &str| text.split_whitespace().collect::<String>();
        if without_spaces(&new) == without_spaces(text) {
            return None;
        }
        let needs_hil = || modern::parse_template(text, old.span, &place).is_err();
        if let Some(file) = file.filter(|_| with_hil == Some(true) || needs_hil()) {
            return Some((file, argument.call_of("file")?.arguments.first()?.span, new));
        }
        let message =
            "this template means one thing to release 1.x of the template provider, and another to 2.x";
        let help = match file {
            Some(_) => {
                "nothing changes if you run 2.x; otherwise pin the provider to 1.x, and migrate rewrites the file"
            }
            None => "nothing changes if you run 2.x; otherwise look at each $$, %{, division and == in it",
        };
        self.warn(Rule::ChangedValue, argument.span, message, help);
        None
    }

    /// The path in `"${file("…")}"`, if nothing but the folder of a module goes into it.
    fn path_read_by(&self, argument: &Expr) -> Option<String> {
        let [path] = argument.call_of("file")?.arguments.as_slice() else { return None };
        let ExprKind::Template(parts) = &path.kind else { return path.as_str().map(ToString::to_string) };
        let modules = &self.graph.project.modules;
        let text = |part: &Part| match part {
            Part::Text(text, _) => Some(text.to_string()),
            Part::Interpolation(inner, _) => match self.source(inner.span) {
                "path.module" => Some(modules[self.module].path.to_string()),
                "path.root" | "path.cwd" => Some(modules[0].path.to_string()),
                _ => None,
            },
            _ => None,
        };
        parts.iter().map(text).collect()
    }
}
