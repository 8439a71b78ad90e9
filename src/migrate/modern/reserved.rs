//! The names that a variable can no longer have.

use super::{Change, Visit, document::Field, warning};
use crate::{
    diagnostic::{Edit, Rule},
    graph::Kind,
    syntax::Item,
};

pub(super) fn rewrite(visit: &mut Visit) {
    let (graph, target) = (visit.graph, visit.target);
    let mut edits = Vec::new();
    for variable in visit.config.variables.iter().filter(|it| target.reserves_variable(&it.name)) {
        if visit.home.is_root {
            let message = format!("{} reserves the name of var.{}", target.series(), variable.name);
            let help = "rename it, here and wherever it is given a value";
            visit.report(warning(Rule::Renamed, message).at(variable.span).help(help));
            continue;
        }
        let new = new_name(&variable.name);
        for document in &visit.documents {
            let labels = document.blocks("variable").filter_map(|it| it.labels.first());
            edits.extend(
                labels
                    .filter(|it| it.text == variable.name)
                    .map(|it| Edit::replace(it.span, format!("\"{new}\""))),
            );
            document.tree.body.visit_values(&mut |value| {
                value.visit_references(&mut |it, _| {
                    let name = it
                        .steps
                        .first()
                        .filter(|step| it.root == "var" && step.attribute() == Some(&variable.name));
                    edits.extend(name.map(|it| Edit::replace(it.span, format!(".{new}"))));
                });
            });
        }
    }
    // The caller's side, where the module is not left as it is.
    for object in graph.objects_of(visit.home.module) {
        let Kind::Call(call, Some(child)) = graph[object].kind else { continue };
        let is_renamed = !graph.project.modules[child].downloaded
            && !visit.round.estate.folder_of(visit.home.root, child).is_root;
        let Some(document) = visit.document(call.span).filter(|_| is_renamed) else { continue };
        let blocks = document.tree.body.items.iter().filter_map(|item| match item {
            Item::Block(it) if it.kind.text == "module" && it.labels.first()?.text == call.name => Some(it),
            _ => None,
        });
        let arguments =
            blocks.flat_map(|it| Field::all_in(&it.body)).filter(|it| target.reserves_variable(it.name));
        let is_declared = |name: &str| {
            graph.project.modules[child]
                .config
                .variables
                .iter()
                .any(|it| it.name == name || it.name == new_name(name))
        };
        edits.extend(
            arguments
                .filter(|it| is_declared(it.name))
                .map(|it| Edit::replace(it.key, document.key(&new_name(it.name)))),
        );
    }
    visit.need(Change::Name, edits);
}

fn new_name(name: &str) -> String {
    format!("{name}_value")
}
