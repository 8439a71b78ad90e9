//! The new name and value of an argument, by the body that it stands in.

use super::{Context, meta::provider_address};
use crate::{
    address::{Mode, ObjectId},
    diagnostic::{Finding, Rule, Severity},
    migrate::{
        code::{Binding, Code, Want},
        names,
        rewriter::Rewriter,
        shape::Traits,
    },
    release::Constraint,
    syntax::{Expr, ExprKind, Name},
    value::Type,
};

/// `try` came with this release.
pub(in crate::migrate) const LEAST_RELEASE: &str = ">= 0.12.20";

impl Rewriter<'_> {
    /// `values` are all those of this name in the body. `None` where the argument goes.
    pub(super) fn argument(&self, context: Context, name: &Name, values: &[&Expr]) -> Option<(String, Code)> {
        use Context::{
            Call, Connection, Lifecycle, Locals, Output, Provider, Provisioner, Resource, Settings, Values,
            Variable,
        };
        // Of a repeated meta-argument, 0.11 reads the first.
        let first = *values.first()?;
        let word = name.text.as_str();
        let code = match (context, word) {
            (Values, _) => return Some(self.assignment(name, values)),
            (Locals, _) => {
                return Some((names::local(self.config(), word).into(), self.merged(values, &Want::Keep)));
            }
            (Settings, "required_version") => Code::string(LEAST_RELEASE, first.span),
            (Variable(Some(variable)), "type") => self.type_constraint(variable, first.span),
            (Variable(Some(variable)), "default") => {
                self.check_command_line(variable);
                self.variable_value(variable, values)
            }
            (Variable(_) | Output, "description") => self.description(first),
            (Output, "value") => self.output_value(values),
            (Output, "sensitive") | (Lifecycle(_), "create_before_destroy" | "prevent_destroy") => {
                self.switch(first)
            }
            (Output | Resource(_), "depends_on") => self.dependencies(values),
            (Resource(_), "count") => self.count(first),
            (Resource(_), "provider") => {
                Code::word(provider_address(first.as_str().filter(|it| !it.is_empty())?), first.span)
            }
            (Resource(_), "environment") if self.owner_is("terraform_remote_state") => {
                return Some(("workspace".into(), self.merged(values, &Want::Text)));
            }
            (Lifecycle(schema), "ignore_changes") => self.ignored(values, schema)?,
            (Provisioner(_), "when" | "on_failure") => Code::word(first.as_str()?.as_str(), first.span),
            (Provisioner(_), "source" | "script") => self.merged(values, &Want::Path),
            (Provider(..), "alias") => Code::string(&names::plain(first.as_str()?), first.span),
            (Provider(provider, _), "version") => {
                self.check_provider_version(provider, first);
                self.stored(first, &Want::Text)
            }
            (Call(call), "source") => self.module_source(call, first),
            (Call(_), "version") => self.stored(first, &Want::Exact),
            (Call(_), "providers") => self.passed_providers(first),
            (Call(call), _) => return Some(self.module_argument(call, word, values)),
            (Connection(_), "agent" | "https" | "insecure" | "use_ntlm") => self.merged(values, &Want::Bool),
            _ => self.provider_argument(context, word, values),
        };
        Some((names::plain(word).into(), code))
    }

    pub(super) fn owner_is(&self, kind: &str) -> bool {
        self.owner.get().and_then(|owner| self.graph[owner].resource()).is_some_and(|it| it.name.kind == kind)
    }

    fn provider_argument(&self, context: Context, name: &str, values: &[&Expr]) -> Code {
        let spec = context.schema().and_then(|schema| schema.field(name));
        let want = match spec {
            // The settings of a backend keep their types.
            Some(_) if self.owner_is("terraform_remote_state") && name == "config" => {
                Want::Map(Box::new(Want::Keep))
            }
            Some(spec) => Want::of_type(&spec.ty),
            None if name == "tags" && values.iter().all(|it| matches!(it.kind, ExprKind::Record(_))) => {
                Want::Text
            }
            None => Want::Keep,
        };
        let mut code = self.merged(values, &want);
        if spec.is_some_and(|spec| spec.accepts_scalar) && code.shape.is_list() != Some(true) {
            let list = format!("[{}]", code.followed(self.line_break));
            let text = if code.shape.is_list().is_none() { format!("flatten({list})") } else { list };
            code = Code::word(text, code.span);
        }
        // 0.11 gave a provider false for an empty string, which 0.12 refuses.
        if spec.is_some_and(|spec| spec.ty == Type::Bool) && code.shape.has(Traits::BLANK) {
            let text = format!(
                "{} == \"\" ? false : {}",
                code.operand(Binding::Comparison),
                code.operand(Binding::Or)
            );
            code = Code { text, binding: Binding::Conditional, ..code };
        }
        let is_stored = !matches!(context, Context::Provisioner(_) | Context::Connection(_))
            && self.owner.get().is_some_and(|owner| self.graph[owner].is(Mode::Managed));
        if is_stored && code.shape.all_traits().contains(Traits::MOVED_PATH) {
            let message =
                "this holds the path.module of a called module, which 0.11 put under .terraform/modules";
            let help = "the plan will show the path changing to the module's own folder; apply that, or ignore_changes";
            self.warn(Rule::ChangedValue, code.span, message, help);
        }
        code
    }

    /// A description is in no plan, so its last spaces need no keeping.
    fn description(&self, value: &Expr) -> Code {
        let (Some(text), true) = (value.as_str(), self.source(value.span).starts_with("<<")) else {
            return self.constantly(|| self.stored(value, &Want::Text));
        };
        let whole_lines = format!("{}\n", text.trim_end_matches([' ', '\t']).trim_end_matches('\n'));
        let trimmed = Expr { kind: ExprKind::String(whole_lines.into()), span: value.span };
        self.prose(&trimmed)
    }

    /// A root's outputs end here, and those of a called module are converted where they are used.
    pub(in crate::migrate) fn output_value(&self, values: &[&Expr]) -> Code {
        let code = self.merged(values, &Want::Keep);
        if !self.is_root() {
            return code;
        }
        self.check_order(&code);
        // An output is the one place where 0.11 leaves a bare boolean as it is.
        let mut is_computed = false;
        for value in values {
            value.visit(&mut |inner| is_computed |= inner.lone_interpolation().is_some());
        }
        if self.flow.demands.outputs && code.shape.all_traits().intersects(Traits::NUMBER | Traits::BOOL) {
            self.convert(code, &Want::Exact)
        } else if is_computed && code.shape.all_traits().contains(Traits::FLAG) {
            self.convert(code, &Want::Text)
        } else {
            code
        }
    }

    fn switch(&self, value: &Expr) -> Code {
        let code = self.stored(value, &Want::Bool);
        code.literal.as_ref().and_then(|text| text.parse().ok()).map_or(code, |it| Code::bool(it, value.span))
    }

    fn count(&self, value: &Expr) -> Code {
        let code = self.stored(value, &Want::Number);
        if code.shape.has(Traits::VOLATILE) {
            let message =
                "this count comes from timestamp() or uuid(), which 0.12 does not know at plan time";
            self.warn(Rule::UnknownCount, value.span, message, "make the count from a variable instead");
        }
        code.literal
            .as_ref()
            .and_then(|text| text.parse().ok())
            .map_or(code, |it| Code::integer(it, value.span))
    }

    /// The module that a call leads to, if it is one that this run may rewrite.
    fn local_child(&self, call: Option<ObjectId>) -> Option<usize> {
        self.graph.child_of(call?).filter(|&child| !self.graph.project.modules[child].downloaded)
    }

    fn module_source(&self, call: Option<ObjectId>, value: &Expr) -> Code {
        let source = value.as_str().map_or("", |text| text.as_str());
        let is_path = matches!(source.split('/').next(), Some("." | ".." | ""));
        if !is_path && self.local_child(call).is_none() {
            let name = call.map(|call| self.graph[call].name()).unwrap_or_default();
            let message = format!("{name} comes from {source}, and has to be upgraded at its source");
            let help =
                "move the call to a release of the module that is written for 0.12, with the same addresses";
            let finding = Finding::new(Rule::RemoteModule, Severity::Warning, message).at(value.span);
            self.report(
                finding.note("its arguments are compared, and what it makes of them is not").help(help),
            );
            return self.constantly(|| self.stored(value, &Want::Text));
        }
        // 0.11 drops a query from a path, and needs no dot to know one.
        let path = source.split('?').next().unwrap_or_default();
        let (start, end) =
            (if is_path { "" } else { "./" }, if matches!(path, "." | "..") { "/" } else { "" });
        Code::string(&format!("{start}{path}{end}"), value.span)
    }

    fn module_argument(&self, call: Option<ObjectId>, name: &str, values: &[&Expr]) -> (String, Code) {
        let child =
            call.and_then(|call| self.graph.child_of(call)).map(|child| self.estate.config(self.root, child));
        let renamed = child.map_or_else(|| names::plain(name), |child| names::variable(child, name));
        let variable =
            child.and_then(|child| child.variables.iter().find(|it| it.name == name || it.name == *renamed));
        let code =
            variable.map_or_else(|| self.merged(values, &Want::Keep), |it| self.variable_value(it, values));
        (if self.local_child(call).is_some() { renamed.into() } else { names::plain(name).into() }, code)
    }

    fn check_provider_version(&self, provider: &str, value: &Expr) {
        let facts = self.graph.project.provider(self.module, provider).map(|it| it.facts);
        let newest = value.as_str().and_then(|text| Constraint::newest(&[Constraint::parse(text)?]));
        if let Some([major, minor]) = facts.and_then(|it| it.first_for_0_12)
            && newest.is_some_and(|it| it.0 < [major, minor, 0])
        {
            let message =
                format!("0.12 needs {provider} {major}.{minor} or later, which this version rules out");
            let help =
                "raise it and apply on 0.11 first, so that the provider's own changes come apart from these";
            self.warn(Rule::ProviderVersion, value.span, message, help);
        }
    }
}
