//! `tfstage eval`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use itertools::Itertools;

use super::{
    Error, Status, output,
    shared::{Shared, StateFlags},
    view,
};
use crate::{
    address::{Key, ModuleInstance},
    diagnostic::nearest,
    eval::{Console, EvalContext, FirstRun, Walk},
    graph::Graph,
    load::Project,
    report::{self, answer::Answer, listed},
    rules,
    source::Span,
    syntax::{Expr, ExprKind, Parsed, StepKind, legacy, modern},
};

/// Show what is known of a value at plan time, and why not the rest
///
/// Like `terraform console`, but offline, and with each unknown part in its place. Sensitive values
/// are never shown. Exits 1 where the expression or the configuration is invalid.
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage eval local.inventory
  tfstage eval output.subnet_ids envs/prod
  tfstage eval 'length(var.subnets)' --module 'app[\"blue\"]'
  tfstage eval 'aws_instance.node[*].public_ip' --format json")]
pub(super) struct Arguments {
    /// An expression, in which output.NAME is an output. On 0.11 it is bare, or "${…}"
    #[arg(value_name = "EXPR")]
    expression: String,
    /// The root module
    #[arg(default_value = ".", value_name = "DIR")]
    folder: PathBuf,
    /// The module whose names the expression uses: app, or module.app[0].module.db [default: the root]
    #[arg(long, value_name = "ADDRESS", value_parser = module_address)]
    module: Option<ModuleInstance>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    state: StateFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// The value, then a comment for each cause
    Text,
    /// One object
    Json,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Error> {
    let loaded = arguments.shared.load(&arguments.folder, arguments.state.source())?;
    let project = &loaded.project;
    let graph = Graph::new(project);
    let status = view::tell_faults(project, &rules::analyse(project));
    if !view::can_be_walked(&graph) {
        return Ok(status);
    }
    let mut context = EvalContext::new(&graph);
    let texts = context.show_values();
    let first = FirstRun::new(&context);
    let console = console(&first.run.plan, &arguments.module.clone().unwrap_or_default())?;
    let value = parse(project, &arguments.expression).map_err(Some).and_then(|expr| {
        crate::eval::evaluate_bare(&expr, &console)
            .map_err(|fault| rules::of_expression(&context, &fault).map(Box::new))
    });
    match value.map(|value| Answer::new(&graph, &texts, &value)) {
        Ok(answer) => match arguments.format {
            Format::Text => output::exact(&answer.text()),
            Format::Json => output::exact(&answer.json()),
        }
        .map(|()| status),
        Err(None) => Err(Error::Unevaluated),
        Err(Some(finding)) => {
            output::aside(&report::findings::text(&project.files.sources, &[*finding], false));
            Ok(Status::Failed)
        }
    }
}

fn parse(project: &Project, text: &str) -> Parsed<Expr> {
    let file = project.files.sources.add("<expression>", text.into());
    let place = |range| Span::new(file, range);
    // What a shell leaves of "${…}" has no quotes.
    let is_template = text.trim_start().starts_with("${");
    match (project.release.is_legacy(), is_template) {
        (true, true) => legacy::parse_template(text, place(0..text.len()), &place),
        (true, false) => legacy::parse_expression(text, file),
        (false, true) => modern::parse_template(text, place(0..text.len()), &place),
        (false, false) => modern::parse_expression(text, &place),
    }
}

fn console<'w>(walk: &'w Walk<'w>, wanted: &ModuleInstance) -> Result<Console<'w>, Error> {
    let named = Console::all(walk).filter(|console| console.is_named_by(wanted));
    named.exactly_one().map_err(|several| {
        let several = several.map(|console| console.address().name()).collect_vec();
        let all = Console::all(walk).skip(1).map(|console| console.address().name()).collect_vec();
        let advice = match nearest(&wanted.name(), all.iter().map(String::as_str)) {
            _ if !several.is_empty() => format!("has several instances: {}", listed(several, 5)),
            Some(near) => format!("has no instance here; did you mean {near}?"),
            None if all.is_empty() => "has no instance here, and no installed module has".into(),
            None => format!("has no instance here, unlike {}", listed(all, 5)),
        };
        Error::Module(wanted.name(), advice)
    })
}

/// Each `module.` may be left out.
fn module_address(text: &str) -> Result<ModuleInstance, &'static str> {
    const WRONG: &str = "write a module's address, such as app, module.app[0] or app[\"blue\"].db";
    let parsed = modern::parse_expression(text, &|_| Span::default()).map_err(|_| WRONG)?;
    let ExprKind::Reference(reference) = parsed.kind else { return Err(WRONG) };
    let mut steps = vec![(reference.root, Key::None)];
    for step in reference.steps {
        match (&step.kind, steps.last_mut()) {
            (StepKind::Attribute(name), _) => steps.push((name.clone(), Key::None)),
            (StepKind::FullSplat, _) => {}
            (_, Some((_, key))) => *key = step.literal_key().ok_or(WRONG)?,
            _ => return Err(WRONG),
        }
    }
    let calls = steps.into_iter().batching(|steps| match steps.next()? {
        (word, Key::None) if word == "module" => steps.next().or(Some((word, Key::None))),
        call => Some(call),
    });
    Ok(calls.collect())
}
