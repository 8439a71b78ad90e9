//! `dependency` blocks: where each leads, which outputs it gives, and where a mock would be stored.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
};

use super::{
    config::{Section, by_label, merged},
    config_path,
    evaluation::{Evaluation, Fault, FileScope, Merge, name_of},
    unseen,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    estate::without_nulls,
    eval::{EvalError, EvalResult},
    load::{self, WorkingFolder},
    source::Span,
    syntax::Step,
    value::{Map, MapKind, Type, Value},
};

/// What another root will give when this one is applied.
#[derive(Clone, Debug)]
pub(crate) enum Outputs {
    /// One that is declared, and that its state will lack, is null.
    Known(Map),
    /// It is applied first, and we cannot tell what it gives.
    Unseen,
    /// We cannot tell whether it has been applied.
    Unread,
    /// Its state has none, and nothing applies it first.
    NotApplied,
    /// It is applied first, and has none even then.
    Undeclared,
}

/// Gives those of the unit in a folder.
pub(crate) type Upstream<'a> = &'a dyn Fn(&Path) -> Outputs;

pub(super) struct Dependency {
    pub(super) section: Section,
    /// `None` where it is disabled, or its path is unseen.
    pub(super) folder: Option<PathBuf>,
    /// `None` where its mocks are meant.
    found: Option<Outputs>,
    outputs: Value,
    is_read: Cell<bool>,
}

impl Dependency {
    fn new(evaluation: &Evaluation, section: Section) -> Self {
        let path = section.text("config_path").filter(|_| !section.is("enabled", false));
        let folder = path.and_then(|it| evaluation.unit_at(&it, section.span));
        let is_skipped = section.is("enabled", false) || section.is("skip_outputs", true);
        let is_sure =
            ["enabled", "skip_outputs"].iter().filter_map(|it| section.get(it)).all(|it| it.is_concrete());
        let found = folder.as_deref().filter(|_| is_sure).map_or(Outputs::Unseen, evaluation.run.upstream);
        let mocks = section.get("mock_outputs").unwrap_or_else(|| Value::map(MapKind::Object, []));
        let outputs = match (&found, Self::strategy(&section)) {
            _ if is_skipped => mocks,
            (Outputs::Known(known), Merge::None) => Value::Map(without_nulls(known)),
            (Outputs::Known(known), merge) => merged(&mocks, &Value::Map(without_nulls(known)), merge),
            _ => unseen(Type::Any, format!("the outputs of dependency.{}", section.label)),
        };
        Self { section, folder, found: (!is_skipped).then_some(found), outputs, is_read: false.into() }
    }

    /// The unit whose state Terragrunt reads for it.
    pub(super) fn read_folder(&self) -> Option<PathBuf> {
        self.found.as_ref().and(self.folder.clone())
    }

    fn mocks_apply(section: &Section) -> bool {
        let commands = section.list("mock_outputs_allowed_terraform_commands");
        section.get("mock_outputs").is_some()
            && (commands.is_empty() || commands.iter().any(|it| it.as_str().is_none_or(|it| it == "apply")))
    }

    /// How mocks fill the gaps of real outputs in an apply.
    fn strategy(section: &Section) -> Merge {
        match section.text("mock_outputs_merge_strategy_with_state").as_deref() {
            _ if !Self::mocks_apply(section) => Merge::None,
            Some("shallow") => Merge::Shallow,
            Some("deep_map_only") => Merge::Deep,
            None if section.is("mock_outputs_merge_with_state", true) => Merge::Shallow,
            _ => Merge::None,
        }
    }

    fn as_value(&self) -> Value {
        self.is_read.set(true);
        let inputs = unseen(Type::Any, format!("the inputs of dependency.{}", self.section.label));
        let own = [("outputs".into(), self.outputs.clone()), ("inputs".into(), inputs)];
        merged(&self.section.arguments, &Value::map(MapKind::Object, own), Merge::Shallow)
    }

    /// Adds what stands against an apply.
    pub(super) fn judge(&self, working: &mut WorkingFolder) {
        let (Some(found), Some(folder)) = (&self.found, &self.folder) else { return };
        let (name, section) = (load::from_working_folder(folder).display().to_string(), &self.section);
        let is_mocked = Self::mocks_apply(section);
        if is_mocked && !self.is_read.get() {
            return;
        }
        // A plan that is saved with mocks keeps them, whichever commands they are allowed for.
        working.awaited.extend(section.get("mock_outputs").map(|_| folder.clone()));
        let result = if is_mocked { "an apply would store its mocks" } else { "Terragrunt refuses an apply" };
        let finding = |severity, message: String| {
            let header = working.sources.text(section.span).lines().next().map_or(0, str::len);
            let span = Span { end: section.span.start + header as u32, ..section.span };
            Finding::new(Rule::MissingOutput, severity, message)
                .at(span)
                .about(format!("dependency.{}", section.label))
        };
        match found {
            Outputs::Known(_) | Outputs::Unseen => {}
            Outputs::Unread => {
                let message = format!("tfstage cannot see whether {name} has outputs yet; if not, {result}");
                let help = "`tfstage apply` reads its state first, and `plan --recursive` applies it first";
                let finding = finding(Severity::Warning, message).help(help);
                working.findings.push(finding);
            }
            Outputs::NotApplied => {
                let finding = finding(Severity::Error, format!("{name} has no outputs yet, so {result}"));
                working.objections.push(finding.help(format!("apply {name} first")));
            }
            Outputs::Undeclared => {
                let finding = finding(Severity::Error, format!("{name} has no outputs, so {result}"));
                let finding = finding.help("for the order alone, set `skip_outputs = true`");
                if is_mocked { &mut working.objections } else { &mut working.findings }.push(finding);
            }
        }
    }
}

impl Evaluation<'_> {
    pub(super) fn read_dependencies(&self) {
        let sections = |scope: FileScope| {
            scope.document.tree.body.blocks("dependency").map(|it| Section::of(scope, it)).collect::<Vec<_>>()
        };
        let own = sections(self.scope(&self.own));
        let all =
            self.merged_includes().fold(own, |own, (scope, merge)| by_label(sections(scope), own, merge));
        let all = all.into_iter().map(|it| Dependency::new(self, it)).collect();
        self.dependencies.get_or_init(|| all);
    }

    pub(super) fn all_dependencies(&self) -> Value {
        let Some(all) = self.dependencies.get() else { return unseen(Type::Any, "a dependency") };
        Value::map(MapKind::Object, all.iter().map(|it| (it.section.label.clone(), it.as_value())))
    }

    /// The folder of the unit that `path` names.
    pub(super) fn unit_at(&self, path: &str, span: Span) -> Option<PathBuf> {
        let file = config_path(self.own.folder(), path);
        let folder = file.parent().filter(|_| file.is_file()).and_then(|it| load::real_path(it).ok());
        folder.or_else(|| self.first_fault(span, &format!("there is no unit at {path}")))
    }
}

impl FileScope<'_> {
    pub(super) fn dependency<'s>(&self, steps: &'s [Step], span: Span) -> EvalResult<(Value, &'s [Step])> {
        let name_at = |at: usize| steps.get(at).and_then(name_of);
        let (Some(all), Some(label)) = (self.evaluation.dependencies.get(), name_at(0)) else {
            return Ok((self.evaluation.all_dependencies(), steps));
        };
        let Some(dependency) = all.iter().find(|it| it.section.label == label) else {
            let is_its_own = self
                .document
                .tree
                .body
                .blocks("dependency")
                .flat_map(|it| &it.labels)
                .any(|it| it.text == label);
            return if is_its_own {
                Ok((unseen(Type::Any, format!("dependency.{label}")), &[]))
            } else {
                Err(EvalError::invalid(span, format!("there is no dependency \"{label}\"")))
            };
        };
        if let (Some(Outputs::Known(known)), Some("outputs"), Some(name)) =
            (&dependency.found, name_at(1).as_deref(), name_at(2))
            && known.get(&name).is_none_or(|it| matches!(it, Value::Null(_)))
        {
            let is_mocked = matches!(&dependency.outputs, Value::Map(it) if it.contains_key(&name));
            let (why, fault) = match known.get(&name) {
                _ if is_mocked => (", so its mock would be stored", Fault::Objection),
                Some(_) => (", since it is null or not applied yet", Fault::Objection),
                None => ("", Fault::Invalid),
            };
            if !(is_mocked && self.is_attempted(span)) {
                let message = format!("dependency.{label} has no output `{name}`{why}");
                return Err(self.evaluation.run.fault((Rule::MissingOutput, fault), span, message));
            }
        }
        Ok((dependency.as_value(), &steps[1..]))
    }

    /// Whether it lies in an argument of `try` or `can`.
    pub(super) fn is_attempted(&self, span: Span) -> bool {
        let mut is_inside = false;
        self.document.tree.body.visit_values(&mut |value| {
            value.visit(&mut |it| {
                is_inside |= it.span.contains(span) && it.call_of("try").or(it.call_of("can")).is_some();
            });
        });
        is_inside
    }
}
