//! Variables: their type constraints, and the values that they are given.

use itertools::Itertools;

use super::dynamic::Made;
use crate::{
    config::Variable,
    diagnostic::{Finding, Rule},
    eval::legacy::Kind,
    migrate::{
        code::{Code, Want},
        expression::body_of,
        flow::Holder,
        names,
        rewriter::Rewriter,
        shape::{Shape, Traits},
    },
    source::Span,
    syntax::{Body, Expr, ExprKind, Name},
};

impl Rewriter<'_> {
    /// "list" and "map" say nothing of their members, so only what we see of those can.
    pub(super) fn type_constraint(&self, variable: &Variable, span: Span) -> Code {
        let text = match kind(variable) {
            Kind::List if self.holds_strings(variable) => "list(string)",
            Kind::Map if self.holds_strings(variable) => "map(string)",
            // `list(any)` would refuse members that differ, or convert them to one type.
            Kind::List | Kind::Map => "any",
            _ => "string",
        };
        Code::word(text, span)
    }

    fn given(&self, variable: &Variable) -> Shape {
        self.flow.shape(&(
            self.estate.folder(self.root, self.module),
            Holder::Variable,
            variable.name.clone(),
        ))
    }

    fn holds_strings(&self, variable: &Variable) -> bool {
        let member = self.given(variable).member();
        let is_used_so = self.origin(variable.span).is_some_and(|it| self.flow.demands.flat.contains(&it));
        !member.is_collection() && (is_used_so || member.has(Traits::SCALAR))
    }

    /// What a reference gives: what we see passed, and what others may pass.
    pub(in crate::migrate) fn variable_shape(&self, variable: &Variable) -> Shape {
        let (given, missing) = (self.given(variable), Traits::NOT_SHOWN | Traits::EMPTY);
        let is_typed = variable.ty.is_some();
        let outside = if self.is_root() { missing | Traits::SETTABLE } else { missing };
        let mut shape = match kind(variable) {
            Kind::List => Shape { elements: Some(Box::new(given.member())), ..Shape::default() },
            Kind::Map => {
                Shape { entries: given.entries.clone().or(Some(Box::default())), ..Shape::default() }
            }
            Kind::Any if given.is_nothing() => return Shape::unknown(),
            Kind::Any => return given,
            _ if is_typed => return given.scalar().stringified().with(outside),
            _ => return given.scalar().with(outside | Traits::LOOSE),
        };
        let (is_flat, is_unseen) = (self.holds_strings(variable), given.member().is_nothing());
        shape.change_members(&|member| match member {
            _ if member.is_nothing() && !is_unseen => member,
            _ if is_flat && is_typed => member.stringified().with(missing),
            _ if is_flat => member.scalar().with(missing),
            _ if member.is_collection() => member.with(Traits::NOT_SHOWN),
            _ => {
                let mut member = member.or(&Shape::unknown());
                member.inputs.extend(self.origin(variable.span));
                member
            }
        });
        let kept = if is_flat && is_typed { Traits::UNORDERED } else { Traits::UNORDERED | Traits::SET };
        shape.with(missing | (given.traits & kept))
    }

    /// A default, an argument of a call, or a line of a variable file.
    pub(in crate::migrate) fn variable_value(&self, variable: &Variable, values: &[&Expr]) -> Code {
        let want = match kind(variable) {
            Kind::List => Want::Set(Box::new(Want::Keep)),
            Kind::Map => Want::Map(Box::new(Want::Keep)),
            _ => Want::Keep,
        };
        self.merged(values, &want)
    }

    pub(in crate::migrate) fn constant_shape(&self, variable: &Variable, value: &Expr) -> Shape {
        self.constantly(|| self.variable_value(variable, &[value])).shape
    }

    /// Without a type, 0.12 takes what `-var` and `TF_VAR_` give for a plain string.
    pub(super) fn missing_type(&self, variable: &Variable, body: &Body) -> Option<Made> {
        let is_collection = variable.ty.is_none() && matches!(kind(variable), Kind::List | Kind::Map);
        let has_default = variable.default.as_ref().is_some_and(|it| body.span.contains(it.span));
        (is_collection && has_default && self.is_root()).then(|| Made::Argument("type".into(), "any".into()))
    }

    /// The maps that this run is given for a variable of the root, if one of them is in no file.
    fn given_outside(&self, variable: &Variable) -> Option<&[Expr]> {
        let given = self.graph.project.variables.get(&variable.name)?;
        let is_outside = given.iter().any(|layer| self.origin(layer.span).is_none());
        (self.module == 0 && kind(variable) == Kind::Map && is_outside).then_some(given)
    }

    /// The default that each use has to merge the variable over, since its one value cannot be rewritten.
    pub(in crate::migrate) fn default_to_merge(&self, variable: &Variable) -> Option<String> {
        let ([_], Some(default)) = (self.given_outside(variable)?, &variable.default) else { return None };
        let is_used = body_of(default).is_some_and(|body| !body.items.is_empty());
        let inline = Rewriter { stays_json: true, ..self.for_copy_from(default.span) };
        (is_used && !self.graph.project.files.is_private(default.span.file))
            .then(|| inline.variable_value(variable, &[default]).text)
    }

    /// A `--var` or a `TF_VAR_` is in no file that we could rewrite.
    pub(super) fn check_command_line(&self, variable: &Variable) {
        let Some(given) = self.given_outside(variable) else { return };
        let has_default = variable.default.as_ref().and_then(body_of).is_some_and(|it| !it.items.is_empty());
        if given.len() > 1 || (has_default && self.default_to_merge(variable).is_none()) {
            let sources = &self.graph.project.files.sources;
            let places = given.iter().map(|it| sources.file(it.span.file).path.display()).join(", ");
            let message =
                format!("0.12 merges no maps, and takes only the last of var.{}: {places}", variable.name);
            self.warn(Rule::ChangedValue, variable.span, message, "pass the map with all its keys");
        }
    }

    /// A line of a variable file.
    pub(super) fn assignment(&self, name: &Name, values: &[&Expr]) -> (String, Code) {
        let renamed = names::variable(self.config(), &name.text);
        let variable = self.config().variables.iter().find(|it| it.name == name.text || it.name == *renamed);
        let code = match (variable, values) {
            (Some(variable), _) => self.constantly(|| self.over_weaker_maps(variable, values)),
            (None, [settings]) if name.text == "terragrunt" => {
                let message = "the Terragrunt for 0.12 reads its settings from terragrunt.hcl";
                self.warn(Rule::RemovedFeature, name.span, message, "move them there");
                self.merged(&[settings], &Want::Keep)
            }
            (None, _) => self.constantly(|| self.merged(values, &Want::Keep)),
        };
        (renamed.into(), code)
    }

    /// 0.11 merges a map over the default and over those of weaker files, and 0.12 replaces them.
    fn over_weaker_maps(&self, variable: &Variable, values: &[&Expr]) -> Code {
        let bodies: Option<Vec<_>> = values.iter().map(|value| body_of(value)).collect();
        let (Some(bodies), Kind::Map, [.., last]) = (bodies, kind(variable), values) else {
            return self.variable_value(variable, values);
        };
        let layers = self.graph.project.variables.get(&variable.name).map_or(&[][..], Vec::as_slice);
        let own = layers.iter().position(|layer| layer.span.file == last.span.file).unwrap_or(0);
        // What comes from the environment may be a secret, and has no place in a file.
        let weaker = layers[..own].iter().filter(|layer| self.origin(layer.span).is_some());
        let weaker = variable.default.iter().chain(weaker).filter_map(body_of).collect_vec();
        self.check_copies(variable, &bodies, &weaker, last.span);
        let rewriters = weaker.iter().map(|body| self.for_copy_from(body.span)).collect_vec();
        self.record(&bodies, last.span, &Want::Keep, &rewriters.iter().zip(weaker).collect_vec())
    }

    /// No entry goes into a file that more people can read than its own.
    fn check_copies(&self, variable: &Variable, own: &[&Body], weaker: &[&Body], span: Span) {
        let files = &self.graph.project.files;
        let mut keys: Vec<_> = own.iter().flat_map(|body| &body.items).map(|it| &it.name().text).collect();
        for body in weaker.iter().rev() {
            let before = keys.len();
            let added =
                body.items.iter().map(|it| &it.name().text).filter(|it| !keys.contains(it)).collect_vec();
            keys.extend(added);
            if keys.len() > before && !files.may_copy(body.span.file, span.file) {
                let message = format!(
                    "this folder is left as it is, since 0.11 merges var.{} over entries of {}, which may be secrets",
                    variable.name,
                    files.sources.file(body.span.file).path.display()
                );
                let finding =
                    Finding::error(Rule::SecretFile, span, message).note("0.12 takes only the last map");
                self.report(
                    finding
                        .help("keep the whole map in one file, or give the secrets a variable of their own"),
                );
            }
        }
    }

    /// For constants of another file that are written into this one.
    fn for_copy_from(&self, span: Span) -> Rewriter<'_> {
        let other = Rewriter::new(self.estate, self.flow, self.root, self.module, span.file);
        other.is_constant.set(true);
        Rewriter { line_break: self.line_break, was_json: true, stays_json: self.stays_json, ..other }
    }
}

/// As either release declares it.
fn kind(variable: &Variable) -> Kind {
    let declared = variable.ty.as_ref().and_then(|ty| match &ty.kind {
        ExprKind::String(name) => Some(name),
        ExprKind::Reference(name) => Some(&name.root),
        ExprKind::Call(call) => Some(&call.name.text),
        _ => None,
    });
    match (declared.map(smol_str::SmolStr::as_str), variable.default.as_ref().map(|default| &default.kind)) {
        (Some("list" | "set" | "tuple"), _) | (None | Some("" | "any"), Some(ExprKind::List(_))) => {
            Kind::List
        }
        (Some("map" | "object"), _)
        | (None | Some("" | "any"), Some(ExprKind::Record(_) | ExprKind::Object(_))) => Kind::Map,
        (Some("any"), _) => Kind::Any,
        _ => Kind::String,
    }
}
