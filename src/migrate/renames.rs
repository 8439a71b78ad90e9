//! What a new name means outside the code: in the state, and for those who set a variable.

use std::iter;

use itertools::Itertools;
use smol_str::SmolStr;

use super::names;
use crate::{
    address::{Key, Mode, ModuleInstance, ObjectId},
    graph::{Graph, Kind},
    load::Project,
    state::State,
};

/// The innermost first, so that each names its modules as the state still does.
pub(super) fn moves(graph: &Graph) -> Vec<[String; 2]> {
    let renamed = |object: ObjectId| {
        let loaded = &graph.project.modules[graph[object].module];
        let name = match graph[object].kind {
            _ if loaded.downloaded => return None,
            Kind::Resource(it) if it.name.mode == Mode::Managed => {
                names::resource(&loaded.config, Mode::Managed, &it.name.kind, &it.name.name).to_string()
            }
            Kind::Call(call, _) => format!("module.{}", names::call(&loaded.config, &call.name)),
            _ => return None,
        };
        (name != graph[object].name())
            .then(|| [graph.address(object), format!("{}{name}", graph.module_path(graph[object].module))])
    };
    graph.ids().filter_map(renamed).collect_vec().into_iter().rev().collect()
}

/// The old and the new name of each root variable that gets one.
pub(super) fn variables(graph: &Graph) -> Vec<[SmolStr; 2]> {
    let root = &graph.project.modules[0].config;
    let pairs = root.variables.iter().map(|it| [it.name.clone(), names::variable(root, &it.name).into()]);
    pairs.filter(|[old, new]| old != new).collect()
}

/// The address of an object in the rewrite.
pub(crate) fn new_address(graph: &Graph, object: ObjectId) -> String {
    let module = graph[object].module;
    let config = &graph.project.modules[module].config;
    let name = match graph[object].kind {
        Kind::Resource(it) => names::resource(config, it.name.mode, &it.name.kind, &it.name.name).to_string(),
        Kind::Call(call, _) | Kind::WholeModule(call) => {
            format!("module.{}", names::call(config, &call.name))
        }
        Kind::Variable(it, _) => format!("var.{}", names::variable(config, &it.name)),
        Kind::Local(it) => format!("local.{}", names::local(config, &it.name.text)),
        Kind::Output(it) => format!("output.{}", names::output(config, &it.name)),
        Kind::Provider(_) | Kind::Import(_) => graph[object].name(),
    };
    format!("{}{name}", new_path(graph.project, module))
}

fn new_path(Project { modules, .. }: &Project, module: usize) -> ModuleInstance {
    let callers = iter::successors(modules[module].caller, |&(caller, _)| modules[caller].caller);
    let steps = callers.map(|(caller, call)| {
        let config = &modules[caller].config;
        (names::call(config, &config.calls[call].name).into(), Key::None)
    });
    steps.collect_vec().into_iter().rev().collect()
}

/// What the original finds in the state, under the names of the rewrite.
pub(crate) fn moved_state(graph: &Graph) -> State {
    let Project { state, modules, .. } = graph.project;
    let entries = graph.ids().filter_map(|object| {
        let (module, name) = (graph[object].module, &graph[object].resource()?.name);
        let instances = state.resources.get(&(graph.module_path(module), name.clone()))?;
        let name = names::resource(&modules[module].config, name.mode, &name.kind, &name.name);
        Some(((new_path(graph.project, module), name), instances.clone()))
    });
    State {
        written_by: state.written_by.clone(),
        by_opentofu: state.by_opentofu,
        lineage: state.lineage.clone(),
        serial: state.serial,
        format: state.format.clone(),
        resources: entries.collect(),
        ..State::default()
    }
}
