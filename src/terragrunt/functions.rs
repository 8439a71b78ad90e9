//! Terragrunt's own functions. What needs a program or an account gives an unseen value.

use std::path::Path;

use smol_str::SmolStr;

use super::{
    FILE_NAME, config_path,
    evaluation::{Evaluation, Fault, FileScope, attributes},
    unseen,
};
use crate::{
    diagnostic::Rule,
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, is_impure, modern},
    load,
    release::Release,
    source::Span,
    value::{ListKind, MapKind, Opaque, Type, Value},
};

const NEED_VARS: &[&str] = &["apply", "console", "destroy", "import", "plan", "push", "refresh"];
const NEED_INPUT: &[&str] = &["apply", "import", "init", "plan", "refresh"];
const NEED_LOCKING: &[&str] = &["apply", "destroy", "import", "plan", "refresh", "taint", "untaint"];
const NEED_PARALLELISM: &[&str] = &["apply", "plan", "destroy"];

impl FileScope<'_> {
    /// `None` for a function of Terraform's.
    pub(super) fn function(&self, name: &str, arguments: &[Value], span: Span) -> Option<EvalResult> {
        let hidden = |ty| Ok(unseen(ty, format!("the result of {name}()")));
        let commands = |all: &[&str]| Ok(Value::list(ListKind::List, all.iter().map(|&it| it.into())));
        let run = self.evaluation.run;
        Some(match name {
            "run_cmd" | "sops_decrypt_file" | "get_working_dir" => hidden(Type::String),
            _ if name.starts_with("get_aws_") || is_impure(name) => hidden(Type::String),
            "get_terraform_cli_args" | "get_default_retryable_errors" | "mark_glob_as_read" => {
                hidden(Type::list(Type::String))
            }
            "constraint_check" => hidden(Type::Bool),
            "deep_merge" => hidden(Type::Any),
            "get_terraform_commands_that_need_vars" => commands(NEED_VARS),
            "get_terraform_commands_that_need_input" => commands(NEED_INPUT),
            "get_terraform_commands_that_need_locking" => commands(NEED_LOCKING),
            "get_terraform_commands_that_need_parallelism" => commands(NEED_PARALLELISM),
            "file" | "read_terragrunt_config" | "read_tfvars_file"
                if let [Value::String(path)] = arguments
                    && let base = if name == "file" {
                        self.document.folder()
                    } else {
                        self.evaluation.own.folder()
                    }
                    && let Some(fault) = self.withheld(&base.join(path.as_str()), span) =>
            {
                Err(fault)
            }
            // It starts where Terragrunt was started, and each of our commands starts in the unit.
            "abspath" if let [Value::String(path)] = arguments => {
                Ok(text(&path_clean::clean(run.unit.join(path.as_str()))))
            }
            "get_terraform_command" => Ok("apply".into()),
            "get_terragrunt_source_cli_flag" => Ok(run.variable("TG_SOURCE").unwrap_or_default().into()),
            "get_platform" => Ok(std::env::consts::OS.replace("macos", "darwin").into()),
            "get_terragrunt_dir" => Ok(text(self.evaluation.own.folder())),
            "get_original_terragrunt_dir" => Ok(text(run.unit)),
            "get_repo_root" | "get_path_from_repo_root" | "get_path_to_repo_root" => {
                self.in_repository(name, span)
            }
            "find_in_parent_folders"
            | "get_env"
            | "get_parent_terragrunt_dir"
            | "mark_as_read"
            | "path_relative_from_include"
            | "path_relative_to_include"
            | "read_terragrunt_config"
            | "read_tfvars_file" => match arguments.first().map(|it| it.unmarked().0) {
                Some(Value::Opaque(first)) => Ok(Opaque::like(first, Type::Any).into()),
                first => self.of_text(name, first.and_then(Value::as_str), arguments.get(1), span),
            },
            _ => return None,
        })
    }

    /// The functions that take a text, and perhaps a fallback.
    fn of_text(
        &self,
        name: &str,
        first: Option<&SmolStr>,
        fallback: Option<&Value>,
        span: Span,
    ) -> EvalResult {
        let (run, folder) = (self.evaluation.run, self.evaluation.own.folder());
        let fail = |why: String| EvalError::invalid(span, format!("{name}(): {why}"));
        match (name, first) {
            ("find_in_parent_folders", _) => {
                let wanted = first.filter(|it| !it.is_empty()).map_or(FILE_NAME, SmolStr::as_str);
                let found = folder.ancestors().skip(1).map(|it| it.join(wanted)).find(|it| it.exists());
                let found = found.map(|it| text(&path_clean::clean(it))).or(fallback.cloned());
                let withheld =
                    || folder.ancestors().skip(1).find_map(|it| self.withheld(&it.join(wanted), span));
                found.ok_or_else(|| {
                    withheld().unwrap_or_else(|| fail(format!("no folder above the unit has {wanted}")))
                })
            }
            ("get_parent_terragrunt_dir", _) => Ok(text(self.parent(first))),
            ("path_relative_to_include", _) => Ok(relative(folder, self.parent(first))),
            ("path_relative_from_include", _) => Ok(relative(self.parent(first), folder)),
            (_, None) => Err(fail("it takes a string".into())),
            ("get_env", Some(variable)) => {
                Ok((run.variable(variable).map(Value::from).or(fallback.cloned()))
                    .unwrap_or_else(|| unseen(Type::String, format!("the environment variable {variable}"))))
            }
            ("read_tfvars_file", Some(path)) => self.variable_file(&folder.join(path.as_str()), span),
            ("read_terragrunt_config", Some(path)) => match (config_path(folder, path), fallback) {
                (path, Some(fallback)) if !path.exists() => Ok(fallback.clone()),
                (path, _) if path.extension().is_some_and(|it| it == "json") && path.exists() => {
                    Ok(unseen(Type::Any, "a Terragrunt file in JSON"))
                }
                (path, _) => run.nested(span, || self.other_config(&path, span)),
            },
            (_, Some(path)) => Ok(path.clone().into()),
        }
    }

    /// For a file that is absent, and that Git would not have brought here.
    fn withheld(&self, path: &Path, span: Span) -> Option<EvalError> {
        let name =
            path.file_name().filter(|_| !path.exists() && load::is_ignored(&path_clean::clean(path)))?;
        let message =
            format!("{} is missing, and Git ignores it: put your own copy in its place", name.display());
        Some(self.evaluation.run.fault((Rule::SecretFile, Fault::Objection), span, message))
    }

    /// The folder of the included file: this one, or else the one with that label.
    fn parent(&self, label: Option<&SmolStr>) -> &Path {
        let mut included = self.evaluation.included.iter();
        let named =
            included.find(|it| it.include.as_ref().is_some_and(|(own, ..)| label.is_none_or(|it| it == own)));
        named.filter(|_| self.document.include.is_none()).unwrap_or(self.document).folder()
    }

    fn in_repository(&self, name: &str, span: Span) -> EvalResult {
        let folder = self.evaluation.own.folder();
        let top = load::nearest_file(folder, ".git");
        let top = top.as_deref().and_then(Path::parent);
        let top =
            top.ok_or_else(|| EvalError::invalid(span, format!("{name}(): this is in no Git repository")))?;
        Ok(match name {
            "get_repo_root" => text(top),
            "get_path_from_repo_root" => relative(folder, top),
            _ => relative(top, folder),
        })
    }

    /// Its first fault is that of the call, which `try` may catch.
    fn other_config(&self, path: &Path, span: Span) -> EvalResult {
        let fault = |it: &crate::diagnostic::Finding| {
            let kind = if it.rule == Rule::Limit { EvalErrorKind::Limit } else { EvalErrorKind::Invalid };
            EvalError::new(it.span.unwrap_or(span), kind(it.message.clone()))
        };
        let mut other = Evaluation::new(self.evaluation.run, path, Some(span)).map_err(|it| fault(&it))?;
        let value = other.config().as_value(other.scope(&other.own));
        let findings = other.findings.take();
        self.evaluation.run.dependencies.borrow_mut().extend(other.dependencies.take().into_iter().flatten());
        match findings.iter().find(|it| !self.evaluation.run.is_objection(it) || self.is_attempted(span)) {
            Some(first) => return Err(fault(first)),
            None => self.evaluation.findings.borrow_mut().extend(findings),
        }
        Ok(value)
    }

    /// As JSON.
    fn variable_file(&self, path: &Path, span: Span) -> EvalResult {
        let files = self.files();
        let file = files.add(path).map_err(|cause| EvalError::invalid(span, cause.to_string()))?;
        if files.is_encrypted(file) {
            return Ok(unseen(Type::String, "an encrypted file"));
        }
        if files.is_json(file, Release::V1) {
            return Ok(files.sources.file(file).text.clone().into());
        }
        let tree = files.parse_values(file, Release::V1);
        let tree = tree.map_err(|it| EvalError::invalid(it.span.unwrap_or(span), "this does not parse"))?;
        let values =
            attributes(&tree.body).map(|it| Ok((it.name.text.clone(), modern::evaluate(&it.value, self)?)));
        json(&Value::map(MapKind::Object, values.collect::<EvalResult<Vec<_>>>()?), self, span)
    }
}

pub(super) fn json(value: &Value, scope: &dyn Scope, span: Span) -> EvalResult {
    let name = crate::syntax::Name { text: SmolStr::new_static("jsonencode"), span };
    modern::functions::call(&name, vec![value.clone()], span, scope)
}

fn text(path: &Path) -> Value {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

fn relative(path: &Path, base: &Path) -> Value {
    text(&path_clean::clean(pathdiff::diff_paths(path, base).unwrap_or_default()))
}
