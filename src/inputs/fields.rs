//! The fields that a module expects of elements whose type is `any`.

use smol_str::SmolStr;

use super::{Blockage, trial::Trial};
use crate::{
    syntax::{ExprKind, Step},
    value::Type,
};

/// An object with each field that is read from an element on the way from the input to `blocks`.
/// `None` where none is, since then nothing shows that the elements are objects.
pub(super) fn expected(trial: &Trial, blocks: &[Blockage]) -> Option<Type> {
    let graph = trial.context.graph;
    let above = graph.ancestors(blocks.iter().map(|block| block.object), |_, _| true);
    let mut names: Vec<SmolStr> = Vec::new();
    for object in graph.descendants([trial.input]).iter().filter(|&object| above.contains(object)) {
        graph[object].visit(&mut |expr| match &expr.kind {
            ExprKind::Call(call) if call.name.text == "lookup" => {
                names.extend(call.arguments.get(1).and_then(|key| key.as_str()).cloned());
            }
            ExprKind::Reference(reference) => {
                // What names no object is the symbol of a loop.
                let steps = match graph.resolve(graph.scope_of(object), reference) {
                    Ok((_, steps)) if matches!(reference.root.as_str(), "each" | "var" | "local") => steps,
                    Ok(_) => &[],
                    Err(_) => reference.steps.as_slice(),
                };
                names.extend(steps.iter().filter_map(Step::attribute).cloned());
            }
            _ => {}
        });
    }
    (!names.is_empty()).then(|| Type::object(names.into_iter().map(|name| (name, Type::Any))))
}
