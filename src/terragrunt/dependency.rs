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

const KEEP_MOCKS_OUT: &str = "leave `apply` out of `mock_outputs_allowed_terraform_commands`";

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
            _ if section.is("enabled", false) || (is_skipped && Self::mocks_apply(&section)) => mocks,
            _ if is_skipped => Value::map(MapKind::Object, []),
            (Outputs::Known(known), merge) => filled(&Value::Map(without_nulls(known)), &mocks, merge),
            _ => unseen(Type::Any, format!("the outputs of dependency.{}", section.label)),
        };
        Self { section, folder, found: (!is_skipped).then_some(found), outputs, is_read: false.into() }
    }

    /// The unit whose state Terragrunt reads for it.
    pub(super) fn read_folder(&self) -> Option<PathBuf> {
        self.found.as_ref().and(self.folder.clone())
    }

    pub(super) fn is_mocked(&self) -> bool {
        Self::mocks_apply(&self.section)
    }

    /// Whether a mock fills a gap within what these steps lead to from its outputs.
    fn holds_mock(&self, steps: &[Step]) -> bool {
        let Some(Outputs::Known(known)) = &self.found else { return false };
        let mut pair = (self.outputs.clone(), Value::Map(without_nulls(known)));
        for name in steps.iter().map_while(name_of) {
            let (Value::Map(all), Value::Map(real)) = &pair else { return false };
            match (all.get(&name), real.get(&name)) {
                (Some(all), Some(real)) => pair = (all.clone(), real.clone()),
                (mock, _) => return mock.is_some(),
            }
        }
        has_more(&pair.0, &pair.1)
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
        let (Some(found), section, is_mocked) = (&self.found, &self.section, self.is_mocked()) else {
            return;
        };
        let span = section.header(&working.sources);
        let finding = |severity, message: String| {
            Finding::new(Rule::MissingOutput, severity, message)
                .at(span)
                .about(format!("dependency.{}", section.label))
        };
        let Some(folder) = &self.folder else {
            if section.get("config_path").is_some_and(|it| !it.is_concrete()) {
                let is_harmful = is_mocked && self.is_read.get();
                let result =
                    if is_harmful { "an apply may store its mocks" } else { "the order may be wrong" };
                let finding = finding(
                    Severity::Warning,
                    format!("tfstage cannot see which unit this names, so {result}"),
                );
                if is_harmful {
                    working.objections.push(finding.help(KEEP_MOCKS_OUT));
                } else {
                    working.findings.push(finding);
                }
            }
            return;
        };
        let name = load::from_working_folder(folder).display().to_string();
        if is_mocked && !self.is_read.get() {
            return;
        }
        // A plan that is saved with mocks keeps them, whichever commands they are allowed for.
        working.awaited.extend(section.get("mock_outputs").map(|_| folder.clone()));
        let result = if is_mocked { "an apply would store its mocks" } else { "Terragrunt refuses an apply" };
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
            return if is_its_own || self.evaluation.run.lacks_include.get() {
                Ok((unseen(Type::Any, format!("dependency.{label}")), &[]))
            } else {
                Err(EvalError::invalid(span, format!("there is no dependency \"{label}\"")))
            };
        };
        if name_at(1).as_deref() == Some("outputs") {
            self.check_outputs(dependency, &steps[2..], span)?;
        }
        Ok((dependency.as_value(), &steps[1..]))
    }

    /// `steps` lead on from its outputs.
    fn check_outputs(&self, dependency: &Dependency, steps: &[Step], span: Span) -> EvalResult<()> {
        let (label, name) = (&dependency.section.label, steps.first().and_then(name_of));
        let fail =
            |fault, message| Err(self.evaluation.run.fault((Rule::MissingOutput, fault), span, message));
        if dependency.holds_mock(steps) {
            let Some(name) = name.filter(|_| !self.is_attempted(span)) else {
                let message = format!(
                    "mocks fill gaps in the outputs of dependency.{label}, so an apply may store one"
                );
                self.evaluation.object(
                    Finding::new(Rule::MissingOutput, Severity::Warning, message)
                        .at(span)
                        .help(KEEP_MOCKS_OUT),
                );
                return Ok(());
            };
            let is_partial = matches!(&dependency.found, Some(Outputs::Known(it)) if without_nulls(it).contains_key(&name));
            let lack = if is_partial { "lacks a part of the" } else { "has no" };
            return fail(
                Fault::Objection,
                format!("dependency.{label} {lack} output `{name}`, so its mock would be stored"),
            );
        }
        let Some(name) = name else { return Ok(()) };
        let lacks = |why| format!("dependency.{label} has no output `{name}`{why}");
        match &dependency.found {
            Some(Outputs::Known(known)) => match known.get(&name) {
                Some(Value::Null(_)) => {
                    fail(Fault::Objection, lacks(", since it is null or not applied yet"))
                }
                None => fail(Fault::Invalid, lacks("")),
                Some(_) => Ok(()),
            },
            None if matches!(&dependency.outputs, Value::Map(it) if it.is_empty())
                && dependency.folder.is_some() =>
            {
                fail(Fault::Objection, lacks(", since its outputs are skipped and an apply gets no mock"))
            }
            _ => Ok(()),
        }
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

/// `real` with its gaps filled. Only maps merge.
fn filled(real: &Value, mocks: &Value, merge: Merge) -> Value {
    let (Value::Map(own), Value::Map(mocks), Merge::Shallow | Merge::Deep) = (real, mocks, merge) else {
        return real.clone();
    };
    let inner = if merge == Merge::Deep { merge } else { Merge::None };
    let kept =
        own.iter().map(|(key, it)| (key.clone(), filled(it, mocks.get(key).unwrap_or(&Value::NULL), inner)));
    let added =
        mocks.iter().filter(|(key, _)| !own.contains_key(key)).map(|(key, it)| (key.clone(), it.clone()));
    Value::map(MapKind::Object, kept.chain(added))
}

fn has_more(filled: &Value, real: &Value) -> bool {
    matches!((filled, real), (Value::Map(filled), Value::Map(real))
        if filled.iter().any(|(key, it)| real.get(key).is_none_or(|real| has_more(it, real))))
}
