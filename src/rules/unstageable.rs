//! Why no stages help a blocked object, and what does.

use super::origin::origin;
use crate::{
    diagnostic::Finding,
    eval::{Blocker, Phase},
    graph::Graph,
    stage::{Dependent, Tie, UnstageableReason},
    value::Reason,
};

pub(super) fn explain(
    graph: &Graph,
    finding: Finding,
    blocker: &Blocker,
    unstageable: &[UnstageableReason],
) -> Finding {
    let concerns = |unstageable: &&UnstageableReason| match unstageable {
        UnstageableReason::AlwaysUnknown { blocked, .. }
        | UnstageableReason::Marked(blocked, _)
        | UnstageableReason::Stuck(blocked) => *blocked == blocker.object,
        UnstageableReason::Module { call, .. } => *call == blocker.object,
        UnstageableReason::Output(_) | UnstageableReason::Move(_) | UnstageableReason::Order(_) => true,
    };
    let sources = &graph.project.files.sources;
    match unstageable.iter().find(concerns).filter(|_| blocker.phase != Phase::Validate) {
        None => finding,
        Some(UnstageableReason::AlwaysUnknown { route, .. }) => {
            let cause = origin(graph, route);
            let help = match route.cause.reason() {
                Some(Reason::DependsOn) => {
                    format!(
                        "to allow a stage, remove `depends_on` from {}, and refer to what it waits for in an argument",
                        cause.address
                    )
                }
                Some(Reason::NeverListed) => {
                    format!("use the count of {} in its place, or apply with -refresh=false", cause.address)
                }
                Some(Reason::Unsettled(argument)) => {
                    format!(
                        "give `{argument}` of {} a steady value, or add it to `ignore_changes`",
                        cause.address
                    )
                }
                _ => format!("pass the value in as a variable, in place of {}", cause.address),
            };
            let note = format!("no stage helps: {} is {}", cause.subject(), cause.reason);
            Finding { help: vec![help], ..finding.note(note) }
        }
        Some(UnstageableReason::Output(failure)) => {
            let (output, lacks) = (graph.address(failure.output), graph.address(failure.lacks));
            finding
                .note(format!(
                    "no stage helps: each one evaluates {output}, which also reads {lacks} ({}), and no stage can hold that yet",
                    sources.locate(failure.span)
                ))
                .help(format!("split {output} in two, or set TF_WARN_OUTPUT_ERRORS=1 for an apply that targets the cause"))
        }
        Some(&UnstageableReason::Module { output: variable, .. }) if !graph[variable].is_output() => {
            let (place, variable) = (sources.locate(graph[variable].span()), graph.address(variable));
            finding
                .note(format!(
                    "no stage helps: in one that targets the cause, OpenTofu also validates {variable} ({place}), and so expands this module"
                ))
                .help(format!("to allow a stage, take the `validation` of {variable} out until the cause is applied"))
        }
        Some(&UnstageableReason::Module { output, .. }) => {
            let (place, output) = (sources.locate(graph[output].span()), graph.address(output));
            finding
                .note(format!(
                    "no stage helps: one that targets the cause also evaluates {output} ({place}), which reads this module"
                ))
                .help(format!("to allow a stage, take {output} out until the cause is applied"))
        }
        Some(UnstageableReason::Move(pending)) => finding
            .note(format!(
                "no stage helps: the first has to hold the move of {} to {} ({}), which is blocked",
                pending.from,
                pending.to,
                sources.locate(pending.span)
            ))
            .help("apply the move in a change of its own, before the one that brings the unknown value"),
        Some(UnstageableReason::Order(dependent)) => {
            out_of_order(graph, finding, "no stage helps", dependent)
        }
        Some(&UnstageableReason::Marked(_, marks)) => super::marked_instances::after_stage(finding, marks),
        Some(UnstageableReason::Stuck(_)) => {
            finding.note("no stage helps: it stays blocked when each cause that can go first is applied")
        }
    }
}

/// `lead` says what follows from it.
pub(super) fn out_of_order(graph: &Graph, finding: Finding, lead: &str, dependent: &Dependent) -> Finding {
    let (address, with) = (dependent.address.without_key(), &dependent.with.address);
    let harm = match dependent.tie {
        Tie::GoesFirst | Tie::Follows => format!("destroy {with} while {address} still depends on it"),
        Tie::CreatesFirst => format!("replace {with} without the `create_before_destroy` of {address}"),
        Tie::Triggered => {
            format!("change {with} without replacing {address}, whose `replace_triggered_by` names it")
        }
    };
    let finding = finding.note(format!("{lead}: it would {harm}, and that cannot join the stage yet"));
    let destroy = format!("`{} destroy` with it as the -target", graph.project.release.program());
    finding.help(match dependent.tie {
        Tie::GoesFirst => {
            format!("make {address} need no stage or, if it is meant to go, first run {destroy}")
        }
        _ => format!("make {address} need no stage"),
    })
}
