//! `tfstage explain`

use clap::Args;

use super::{Error, Status, output};
use crate::{
    diagnostic::{Rule, nearest},
    report::{explanation, listed},
};

/// Say what a finding means, with an example and the ways out
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage explain
  tfstage explain unknown-for-each")]
pub(super) struct Arguments {
    /// The name in a finding's brackets [default: list them all]
    #[arg(value_parser = rule)]
    rule: Option<Rule>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    output::styled(&arguments.rule.map_or_else(explanation::list, explanation::of)).map(|()| Status::Clean)
}

fn rule(name: &str) -> Result<Rule, String> {
    crate::rules::all().find(|rule| rule.name() == name).ok_or_else(|| {
        let names = || crate::rules::all().map(Rule::name);
        let spelled = name.to_lowercase().replace('_', "-");
        let mut near: Vec<&str> = names().filter(|it| spelled.len() > 3 && it.contains(&spelled)).collect();
        if near.is_empty() {
            near.extend(nearest(&spelled, names()));
        }
        match near.as_slice() {
            [] => "there is no such rule; `tfstage explain` lists them".into(),
            [only] => format!("there is no such rule; did you mean {only}?"),
            _ => format!("there is no such rule, but there are {}", listed(near, usize::MAX)),
        }
    })
}
