//! The words for where an unknown starts, and for what we were not shown.

use itertools::Itertools;

use crate::{
    address::Mode,
    diagnostic::{Finding, Label, Origin, Severity},
    graph::Graph,
    value::{Cause, MissingInput, Reason, Route},
};

/// One for each attribute, however many instances have it.
pub(crate) fn origins(graph: &Graph, routes: &[Route]) -> Vec<Origin> {
    let distinct = routes.iter().unique_by(|route| match &route.cause {
        Cause::Attribute { object, name, .. } => (Some(*object), name, None),
        Cause::Function { name, span } => (None, name, Some(*span)),
    });
    distinct.map(|route| origin(graph, route)).collect()
}

pub(crate) fn origin(graph: &Graph, route: &Route) -> Origin {
    let hops = route.hops.iter().dedup_by(|first, second| first.object == second.object);
    let path = hops.map(|hop| Label { span: hop.span, text: graph.address(hop.object) }).collect();
    let (address, attribute, span) = match &route.cause {
        Cause::Attribute { object, name, .. } => {
            (graph.address(*object), (!name.is_empty()).then(|| name.to_string()), graph[*object].span())
        }
        Cause::Function { name, span } => (format!("{name}()"), None, *span),
    };
    Origin { address, attribute, reason: reason(graph, route), span, path }
}

/// Completes "… is".
pub(super) fn reason(graph: &Graph, route: &Route) -> String {
    let Cause::Attribute { object, module, name, reason, .. } = &route.cause else {
        return "unknown in every plan".into();
    };
    let is_new = graph[*object].resource().is_some_and(|resource| {
        let stored = graph.project.state.resources.contains_key(&(module.clone(), resource.name.clone()));
        resource.name.mode == Mode::Managed && !stored
    });
    match reason {
        Reason::Created if name.is_empty() => "yet to be created".into(),
        Reason::Updated if name.is_empty() => "about to change".into(),
        Reason::Tainted
            if graph.project.options.replace.iter().any(|it| graph.named(it) == Some(*object)) =>
        {
            if name.is_empty() {
                "about to be replaced, as --replace asks"
            } else {
                "unknown until it is replaced, as --replace asks"
            }
            .into()
        }
        Reason::Tainted if name.is_empty() => "tainted, and about to be replaced".into(),
        Reason::Replaced(argument) if route.certainty.hinge() == Some(&MissingInput::Provider(*object)) => {
            if name.is_empty() {
                format!("about to change, since `{argument}` does")
            } else {
                format!("unknown if the change to `{argument}` replaces it")
            }
        }
        Reason::Replaced(argument) if name.is_empty() => {
            format!("about to be replaced, since `{argument}` changes")
        }
        Reason::Validating | Reason::AbsentAtRefresh if is_new => "unknown until it is created".into(),
        Reason::Created => "unknown until it is created".into(),
        Reason::Updated => "unknown until it is updated".into(),
        Reason::Tainted => "unknown until the tainted object is replaced".into(),
        Reason::Replaced(argument) => format!("unknown until it is replaced, since `{argument}` changes"),
        Reason::Unsettled(argument) => {
            format!("unknown in every plan, since `{argument}` replaces it each time")
        }
        Reason::Validating => "unknown while Terraform validates".into(),
        Reason::AbsentAtRefresh | Reason::Unlisted => "unknown at refresh, until the state lists it".into(),
        Reason::Unindexed => "unknown at refresh, until the state gives its instance an index".into(),
        Reason::NeverListed => "unknown at every refresh, since it has no instances".into(),
        Reason::StaleCount => "not read, since refresh took its count for another".into(),
        Reason::DependsOn => "unknown in every plan, since `depends_on` defers the read".into(),
        Reason::Untargeted => "not read, since no target names it".into(),
        Reason::NotInstalled => "perhaps unknown until the module is applied".into(),
    }
}

/// Makes `finding` a warning that says what it hinges on, and how to settle that.
pub(super) fn in_doubt(graph: &Graph, finding: Finding, missing: &MissingInput) -> Finding {
    let (hinge, help) = hinge(graph, missing);
    let mut finding = Finding { severity: Severity::Warning, hinge: Some(hinge), ..finding };
    finding.help.push(help);
    if matches!(missing, MissingInput::Module(_)) {
        // The warning that it is not installed says all that there is to do.
        (finding.severity, finding.is_echo) = (Severity::Note, true);
    }
    finding
}

/// What completes "this hinges on …", and how to settle that.
pub(crate) fn hinge(graph: &Graph, missing: &MissingInput) -> (String, String) {
    match missing {
        MissingInput::Variable(name) => (
            format!("var.{name}, which has no value"),
            format!("to settle it, pass --var {name}=… or --var-file"),
        ),
        MissingInput::Module(call) => (
            format!("{}, which is not installed", graph.address(*call)),
            format!("to settle it, run `{} init`", graph.project.program()),
        ),
        MissingInput::DataSource(source) => {
            (format!("the answer of {}", graph.address(*source)), "only a real plan can settle it".into())
        }
        MissingInput::Function(name) => (
            format!("the result of {name}(), which tfstage cannot work out"),
            "only a real plan can settle it".into(),
        ),
        MissingInput::Provider(object) => {
            let provider = match graph[*object].resource() {
                Some(resource) => format!("what the provider does with {}", resource.name.kind),
                None => format!("what {} falls back on", graph.address(*object)),
            };
            (provider, "only a real plan can settle it".into())
        }
        MissingInput::Applied => {
            ("what an earlier stage makes".into(), "to settle it, plan again after that stage".into())
        }
        MissingInput::Unseen(what) => {
            (format!("{what}, which tfstage is not shown"), "only a real plan can settle it".into())
        }
        MissingInput::Undeclared => ("a name that is not declared".into(), "declare it".into()),
        MissingInput::Secret => ("a sensitive value".into(), "only a real plan can settle it".into()),
    }
}
