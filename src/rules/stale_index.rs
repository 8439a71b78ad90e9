//! A resource that has lost its `count`, and that the refresh of 0.12 still takes for a list.

use crate::{
    address::{Address, Key, Mode, ObjectId},
    diagnostic::{Finding, Rule},
    graph::{EdgeKind, Graph, Referent},
    syntax::ExprKind,
};

/// Each with the instance whose move cures it. With more than one instance, no move does.
pub(super) fn find(graph: &Graph) -> Vec<(Finding, Option<Address>)> {
    let project = graph.project;
    if !project.release.refresh_keeps_stale_index() {
        return Vec::new();
    }
    let finding = |object: ObjectId| {
        let name = &graph[object]
            .resource()
            .filter(|it| it.name.mode == Mode::Managed && !graph[object].is_repeated())?
            .name;
        let module = graph.module_path(graph[object].module);
        let stored = project.state.resources.get(&(module.clone(), name.clone()))?;
        stored.get(&Key::Index(0))?;
        let mut reads_attribute = false;
        for (reader, _) in graph.dependents(object).filter(|(_, edge)| edge.kind == EdgeKind::Reference) {
            graph[reader].visit(&mut |expr| {
                reads_attribute |= matches!(&expr.kind, ExprKind::Reference(it)
                    if matches!(graph.resolve(graph.scope_of(reader), it), Ok((Referent::Resource(other), [step, ..]))
                        if other == object && step.attribute().is_some()));
            });
        }
        let address = graph.address(object);
        let message = format!(
            "{address} has lost its count, and the refresh of 0.12 fails on each attribute that is read of it"
        );
        let finding = Finding::error(Rule::StaleIndex, graph[object].span(), message).about(address);
        reads_attribute.then(|| match stored.len() {
            1 => (
                finding.note("the state still holds it under the index 0"),
                Some(Address::instance(&module, name, &Key::Index(0))),
            ),
            _ => (finding.help("first apply it with `count = 1`, and then take that out"), None),
        })
    };
    graph.ids().filter_map(finding).collect()
}
