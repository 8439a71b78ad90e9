//! The arguments that Terraform gets although no command line has them.

use std::path::{Path, PathBuf};

use super::{LoadError, environment::Environment};

/// Flags with which a run does something else than a plain plan would.
const OTHER_MODES: [&str; 9] = [
    "destroy",
    "exclude",
    "exclude-file",
    "invoke",
    "refresh-only",
    "replace",
    "state-out",
    "target",
    "target-file",
];

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum VariableSource {
    /// The text of a `--var`: `name=value`.
    Assignment(String),
    /// Relative to the working directory.
    File(PathBuf),
}

#[derive(Clone, Debug)]
pub(crate) struct Inherited {
    pub(crate) supplier: Supplier,
    pub(crate) variables: Vec<VariableSource>,
    /// The file of `-state`.
    pub(crate) state: Option<PathBuf>,
    /// The first flag with which the run does something else than a plain plan.
    pub(crate) other_mode: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Supplier {
    PlanArguments,
    ApplyArguments,
    AllArguments,
    Atlantis,
}

impl Supplier {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PlanArguments => "TF_CLI_ARGS_plan",
            Self::ApplyArguments => "TF_CLI_ARGS_apply",
            Self::AllArguments => "TF_CLI_ARGS",
            Self::Atlantis => "atlantis.yaml",
        }
    }
}

/// What `TF_CLI_ARGS` and its like give to a plan or an apply in `root`, weakest first.
pub(crate) fn inherited_arguments(root: &Path) -> Result<Vec<Inherited>, LoadError> {
    let (environment, mut all) = (Environment::current(), Vec::new());
    for supplier in [Supplier::PlanArguments, Supplier::ApplyArguments, Supplier::AllArguments] {
        if let Some(text) = environment.get(supplier.name()) {
            let words = shlex::split(text).ok_or(LoadError::UnclosedQuote(supplier.name()))?;
            all.push(Inherited::new(supplier, &words, root));
        }
    }
    Ok(all)
}

impl Inherited {
    /// Terraform counts the paths among `words` from `root`.
    pub(crate) fn new(supplier: Supplier, words: &[String], root: &Path) -> Self {
        let mut inherited = Self { supplier, variables: Vec::new(), state: None, other_mode: None };
        let path = |text: &str| if root == Path::new(".") { text.into() } else { root.join(text) };
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')) else { continue };
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.or_else(|| words.next());
            match name {
                "var" => inherited.variables.extend(value().map(|it| VariableSource::Assignment(it.into()))),
                "var-file" => inherited.variables.extend(value().map(|it| VariableSource::File(path(it)))),
                "state" => inherited.state = value().map(path),
                _ if attached == Some("false") => {}
                _ => {
                    inherited.other_mode =
                        inherited.other_mode.or(OTHER_MODES.into_iter().find(|it| *it == name));
                }
            }
        }
        inherited
    }
}
