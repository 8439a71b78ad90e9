//! How a call gets the values that the plan was made for, without showing a secret.

use std::path::Path;

use itertools::Itertools;

use super::{Audience, Check, Command, Invocation, Pattern, Setting, Source, Word};
use crate::{
    load::{self, Inherited, Supplier, VariableSource},
    secret::Secrecy,
};

/// What is given the variables.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Reader {
    Plan,
    Apply,
    /// A `state` command, which needs them only to reach the state.
    State,
    Tfstage,
    /// A comment, which gets nothing from the environment of this shell.
    Atlantis,
}

#[derive(Default)]
pub(super) struct Values {
    pub(super) flags: Vec<Word>,
    pub(super) environment: Vec<(String, Setting)>,
    /// What has to hold before the call.
    pub(super) requirements: Vec<Command>,
}

impl Invocation<'_> {
    pub(super) fn values(&self, reader: Reader) -> Values {
        let (var, var_file) =
            if reader == Reader::Tfstage { ("--var", "--var-file") } else { ("-var", "-var-file") };
        let mut values = Values::default();
        if self.audience == Audience::Program {
            let flag = |source: &VariableSource| match source {
                VariableSource::Assignment(text) => Word::Flag(var, text.clone()),
                VariableSource::File(path) => Word::Flag(var_file, self.seen_from_root(path, false)),
            };
            return Values { flags: self.request.variables.iter().map(flag).collect(), ..values };
        }
        for variable in &self.project.modules[0].config.variables {
            let name = variable.name.as_str();
            let holder = format!("TF_VAR_{}", self.request.former_names.get(name).unwrap_or(&variable.name));
            let Some(value) = self.project.environment.get(&holder) else { continue };
            // A remote run of the `remote` backend would pass over the environment, and refuses a flag.
            let needs_flag =
                reader == Reader::Atlantis || (reader != Reader::Tfstage && self.backend() == "remote");
            if self.secrets.of(name, value) == Secrecy::Public {
                values.flags.push(Word::Flag(var, format!("{name}={value}")));
            } else if needs_flag {
                values.flags.push(Word::Secret(var, name.into()));
            } else if value.is_empty() && is_shell_name(name) {
                values.environment.push((format!("TF_VAR_{name}"), Setting::Text(String::new())));
            } else if is_shell_name(name) {
                values.environment.push((format!("TF_VAR_{name}"), Setting::Required(holder)));
            } else {
                values.requirements.push(requirement(holder, Pattern::Regex("^".into()), name));
            }
        }
        // Repeating only some of them would change which one wins.
        let leaves_inherited = self.hidden_inherited().next().is_some() && self.inherits_all(reader);
        if leaves_inherited {
            values.requirements.extend(
                self.hidden_inherited().filter(|(it, _)| reader.reads(it.supplier)).map(|(it, name)| {
                    requirement(it.supplier.name().into(), Pattern::Text(format!("{name}=")), name)
                }),
            );
        }
        for source in &self.request.variables {
            let supplier =
                self.request.inherited.iter().find(|it| it.variables.contains(source)).map(|it| it.supplier);
            let is_left = match supplier {
                Some(Supplier::Atlantis) => reader == Reader::Atlantis,
                Some(_) => leaves_inherited,
                None => false,
            };
            values.flags.extend((!is_left).then(|| match source {
                VariableSource::Assignment(text) => self.assignment(var, text, supplier.is_some()),
                VariableSource::File(path) if reader == Reader::Tfstage => {
                    Word::Flag(var_file, path.display().to_string())
                }
                VariableSource::File(path) => {
                    Word::Flag(var_file, self.seen_from_root(path, reader == Reader::Atlantis))
                }
            }));
        }
        values
    }

    /// Whether `TF_CLI_ARGS_plan` holds a value that we cannot print, and that only a saved plan brings to an apply.
    pub(super) fn needs_saved_plans(&self) -> bool {
        self.audience != Audience::Program
            && self.hidden_inherited().next().is_some()
            && !self.inherits_all(Reader::Apply)
            && self.inherits_all(Reader::Plan)
    }

    /// The variables that `TF_CLI_ARGS` and its like set, and whose values may be secrets.
    fn hidden_inherited(&self) -> impl Iterator<Item = (&Inherited, &str)> {
        let from_shell = self.request.inherited.iter().filter(|it| it.supplier != Supplier::Atlantis);
        from_shell.flat_map(move |inherited| {
            inherited.variables.iter().filter_map(move |source| {
                let VariableSource::Assignment(text) = source else { return None };
                let (name, value) = text.split_once('=')?;
                (self.secrets.of(name.trim(), value) != Secrecy::Public).then_some((inherited, name))
            })
        })
    }

    /// Whether `reader` gets from the environment every variable that the plan took from there.
    fn inherits_all(&self, reader: Reader) -> bool {
        let all = || self.request.inherited.iter().filter(|it| it.supplier != Supplier::Atlantis);
        let is_read = |source| all().any(|it| reader.reads(it.supplier) && it.variables.contains(source));
        all().flat_map(|it| &it.variables).all(is_read)
    }

    /// The name of a secret whose holder in this shell has another value than the one that was planned with.
    pub(super) fn secret_that_differs(&self) -> Option<String> {
        let typed = self
            .request
            .variables
            .iter()
            .rev()
            .filter(|it| self.request.inherited.iter().all(|own| !own.variables.contains(it)));
        let typed = typed.filter_map(|it| {
            if let VariableSource::Assignment(text) = it { text.split_once('=') } else { None }
        });
        let differs = |(name, value): &(&str, &str)| {
            self.audience == Audience::Operator
                && load::environment_variable(&format!("TF_VAR_{name}"))
                    .is_some_and(|it| !it.is_empty() && it != *value)
                && self.secrets.of(name, value) == Secrecy::Secret
        };
        typed.unique_by(|(name, _)| *name).find(differs).map(|(name, _)| name.into())
    }

    /// A value that the user typed is repeated to that user, unless it looks like a secret.
    fn assignment(&self, flag: &'static str, text: &str, is_inherited: bool) -> Word {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        match self.secrets.of(name.trim(), value) {
            Secrecy::Public => Word::Flag(flag, text.into()),
            Secrecy::Unknown if self.audience == Audience::Operator && !is_inherited => {
                Word::Flag(flag, text.into())
            }
            _ => Word::Secret(flag, name.trim().into()),
        }
    }

    /// `is_elsewhere` where the command runs on another machine, which has only the repository.
    pub(super) fn seen_from_root(&self, path: &Path, is_elsewhere: bool) -> String {
        let real = || Some(load::real_path(path.parent()?).ok()?.join(path.file_name()?));
        // Terraform then runs in a cache.
        if self.project.files.working.is_some() && !is_elsewhere {
            return real().as_deref().unwrap_or(path).display().to_string();
        }
        let moved = || pathdiff::diff_paths(real()?, &self.project.files.root);
        let stays = if path.is_absolute() { !is_elsewhere } else { self.folder().is_none() };
        (if stays { None } else { moved() }).as_deref().unwrap_or(path).display().to_string()
    }
}

impl Reader {
    fn reads(self, supplier: Supplier) -> bool {
        match (self, supplier) {
            (Self::Atlantis, _) | (_, Supplier::Atlantis) => false,
            (Self::Tfstage, _) | (_, Supplier::AllArguments) => true,
            _ => matches!(
                (self, supplier),
                (Self::Plan, Supplier::PlanArguments) | (Self::Apply, Supplier::ApplyArguments)
            ),
        }
    }
}

fn requirement(holder: String, pattern: Pattern, variable: &str) -> Command {
    let complaint = format!("{holder} has to set var.{variable}, as it did for the plan");
    Command::Require(Check { source: Source::Variable(holder), pattern, is_expected: true }, complaint)
}

pub(super) fn is_shell_name(name: &str) -> bool {
    !name.starts_with(|it: char| it.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}
