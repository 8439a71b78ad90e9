//! Counts that fail the first plan on 0.12. A state of 0.11 does not list a resource with no
//! instances, and 0.12 takes such a resource for unknown while it refreshes.

use rustc_hash::FxHashMap;

use crate::{
    address::{Mode, ObjectId},
    config::Repetition,
    diagnostic::{Finding, Rule, Severity},
    eval::{Place, Run, Walk, World, legacy},
    graph::{Kind, Referent},
    syntax::{Expr, ExprKind},
    value::Value,
};

pub(super) fn find<'w>(world: &'w World<'w>) -> Vec<Finding> {
    let graph = world.graph;
    let run = Run::settled(world);
    // With an empty state, refresh looks at no managed resource.
    if !graph.ids().any(|object| run.plan.has_instances(object) || graph.is_uninstalled(object)) {
        return Vec::new();
    }
    let mut search = Search { walk: &run.plan, causes: FxHashMap::default() };
    let mut findings = Vec::new();
    for object in graph.in_order(&graph.ids().collect()) {
        let count = graph[object].repetition().and_then(Repetition::expr);
        let cause = match graph[object].kind {
            Kind::Variable(_, Some(argument)) => search.cause(object, &argument.value),
            Kind::Local(local) => search.cause(object, &local.value),
            Kind::Output(output) => search.cause(object, &output.value),
            // A data source waits for what it reads.
            Kind::Resource(resource) if resource.name.mode == Mode::Data => {
                let mut cause = count.and_then(|count| search.cause(object, count));
                resource
                    .body
                    .visit_values(&mut |value| cause = cause.or_else(|| search.cause(object, value)));
                cause.filter(|_| {
                    run.plan.has_instances(object)
                        || count.is_some_and(|it| search.cause(object, it).is_some())
                })
            }
            Kind::Resource(_) => {
                if let Some((count, absent)) =
                    count.and_then(|count| Some((count, search.cause(object, count)?)))
                {
                    findings.push(finding(&graph.address(object), count, &graph.address(absent)));
                }
                (count.is_some() && is_absent(&run.plan, object)).then_some(object)
            }
            _ => None,
        };
        search.causes.extend(cause.map(|cause| (object, cause)));
    }
    findings
}

fn is_absent(walk: &Walk, resource: ObjectId) -> bool {
    let Some(count) = walk.world.graph[resource].repetition().and_then(Repetition::expr) else {
        return false;
    };
    walk.places(resource).next().is_some_and(|place| match place.evaluate(count) {
        Ok(Value::Opaque(_)) => walk.world.project.state.has_resources() && !walk.world.is_stored(resource),
        Ok(count) => legacy::as_variable(&count).as_str().is_some_and(|count| count == "0"),
        Err(_) => false,
    })
}

fn finding(address: &str, count: &Expr, absent: &str) -> Finding {
    let message = format!("the first plan on 0.12 fails here, since the count of {address} reads {absent}");
    Finding::new(Rule::AbsentFromState, Severity::Warning, message)
        .at(count.span)
        .about(address)
        .note(format!("{absent} has no instances, so a state of 0.11 does not list it, and 0.12 takes it for unknown"))
        .help("the code is right: one `terraform apply -refresh=false`, which changes nothing, lists it for good")
}

struct Search<'a> {
    walk: &'a Walk<'a>,
    /// For each object that is unknown in that refresh, a resource that makes it so.
    causes: FxHashMap<ObjectId, ObjectId>,
}

impl Search<'_> {
    fn cause(&self, object: ObjectId, expr: &Expr) -> Option<ObjectId> {
        let graph = self.walk.world.graph;
        let place = self.walk.places(object).next()?;
        let place = if matches!(graph[object].kind, Kind::Variable(..)) { place.in_caller() } else { place };
        let (mut cause, mut untaken) = (None, Vec::<&Expr>::new());
        expr.visit(&mut |inner| match &inner.kind {
            _ if untaken.iter().any(|branch| branch.span.contains(inner.span)) => {}
            // Unlike 0.11, 0.12 minds no unknown in the branch that it does not take.
            ExprKind::Conditional(operands) => {
                untaken.extend(truth(place, &operands[0]).map(|holds| &operands[if holds { 2 } else { 1 }]));
            }
            ExprKind::Reference(reference) => {
                if let Ok((
                    Referent::Value(read) | Referent::Resource(read) | Referent::Output { output: read, .. },
                    _,
                )) = graph.resolve(graph.scope_of(object), reference)
                {
                    cause = cause.or_else(|| self.causes.get(&read).copied());
                }
            }
            _ => {}
        });
        cause
    }
}

fn truth(place: Place, condition: &Expr) -> Option<bool> {
    match legacy::as_variable(&legacy::evaluate_bare(condition, &place).ok()?)
        .as_str()?
        .to_lowercase()
        .as_str()
    {
        "1" | "t" | "true" => Some(true),
        "0" | "f" | "false" => Some(false),
        _ => None,
    }
}
