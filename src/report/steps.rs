//! From stages to the commands that run them.

use itertools::Itertools;

use super::{Call, Invocation, Word, words::listed};
use crate::{
    rules::{Analysis, Outcome},
    stage::{Purpose, Stage},
};

/// One line of what to run.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Each runs if the one before it worked.
    pub(crate) calls: Vec<Call>,
    pub(crate) remark: Option<String>,
    /// Present for an apply. The plain one has no targets.
    pub(crate) stage: Option<Stage>,
}

impl Step {
    pub(crate) fn new(call: Call, remark: Option<String>) -> Self {
        Self { calls: vec![call], remark, stage: None }
    }

    pub(crate) fn posix(&self) -> String {
        self.calls.iter().map(Call::posix).join(" && ")
    }
}

impl Invocation<'_> {
    /// Empty where no commands get through.
    pub(crate) fn steps(&self, analysis: &Analysis) -> Vec<Step> {
        let Some(stages) = &analysis.stages else { return Vec::new() };
        let needs_edit = analysis.outcome == Outcome::NeedsEdit;
        let edit = needs_edit.then(|| Step::new(self.tfstage(&["fix", "--write"]), None));
        let applies = stages.iter().enumerate().map(|(at, stage)| self.apply(stage, at + 1, needs_edit));
        let last = match &analysis.unnamed {
            Some(cause) => {
                let remark = if stages.is_empty() {
                    format!(
                        "first apply {cause} with a -target for each key of its module, which only Terraform can work out"
                    )
                } else {
                    format!("the next stage needs {cause}, whose module keys are known only by then")
                };
                Step::new(self.plan_again(), Some(remark))
            }
            None => self.apply(&Stage::PLAIN, stages.len() + 1, needs_edit),
        };
        edit.into_iter().chain(applies).chain([last]).collect()
    }

    /// `number` counts the stages from 1.
    pub(crate) fn apply(&self, stage: &Stage, number: usize, follows_edit: bool) -> Step {
        let arguments = || self.variables().chain(targets(stage));
        let mut calls = if self.saved_plans {
            let file = format!("stage-{number}.tfplan");
            let out = Word::Flag("-out", file.clone());
            vec![
                self.terraform(["plan".into()].into_iter().chain(arguments()).chain([out])),
                self.terraform(["apply".into(), Word::Text(file)]),
            ]
        } else {
            vec![self.terraform(["apply".into()].into_iter().chain(arguments()))]
        };
        let mut remarks = purposes(stage);
        match &stage.failing_output {
            Some(output) if self.project.release.is_legacy() => {
                for call in &mut calls {
                    call.environment.push(("TF_WARN_OUTPUT_ERRORS", "1".into()));
                }
                remarks.push(format!("{output} cannot be worked out yet"));
            }
            Some(output) => {
                calls.iter_mut().rev().take(1).for_each(|apply| apply.ends_in_error = true);
                remarks
                    .push(format!("makes its changes, and then fails on {output}, which no stage can avoid"));
            }
            None => {}
        }
        if !stage.required {
            remarks.push(if follows_edit { "optional after the edit" } else { "only a precaution" }.into());
        }
        Step { calls, remark: (!remarks.is_empty()).then(|| remarks.join("; ")), stage: Some(stage.clone()) }
    }
}

pub(super) fn targets(stage: &Stage) -> impl Iterator<Item = Word> {
    stage.targets.iter().map(|target| Word::Flag("-target", target.address.to_string()))
}

/// Why the stage has each of its targets.
fn purposes(stage: &Stage) -> Vec<String> {
    let attributes = stage.targets.iter().flat_map(|target| match &target.purpose {
        Purpose::Cause(attributes) => attributes.as_slice(),
        _ => &[],
    });
    let attributes = attributes.unique().map(|name| format!(".{name}")).collect_vec();
    let known = (!attributes.is_empty()).then(|| format!("makes {} known", listed(attributes, 4)));
    let others = stage.targets.iter().filter_map(|target| {
        let address = &target.address;
        Some(match &target.purpose {
            Purpose::Cause(attributes) if attributes.is_empty() => {
                "applies what the next plan waits for".into()
            }
            Purpose::Cause(_) => return None,
            Purpose::Read => "a first stage reads only the data sources that it names".into(),
            Purpose::Output(output) => format!("{output} also reads {address}"),
            Purpose::Race => format!("0.11 reads an instance of {address} without waiting for it"),
            Purpose::Remainder => format!("the other targets pull in only a part of {address}"),
            Purpose::FillState => {
                format!("{address} fills the empty state, so that the next refresh sees more")
            }
            Purpose::Move => "the first stage has to hold each pending move".into(),
        })
    });
    known.into_iter().chain(others.unique().take(3)).collect()
}
