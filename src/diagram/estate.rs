//! The roots of an estate, each after those that it reads.

use rustc_hash::FxHashMap;

use super::{Arrow, Diagram, Member, Node, Part};
use crate::{
    diagnostic::{Rule, Severity},
    source::{Sources, Span},
};

pub(crate) struct Root<'a> {
    pub(crate) path: &'a str,
    pub(crate) after: &'a [String],
    pub(crate) level: usize,
    pub(crate) applies: usize,
    pub(crate) blocked: Option<(Severity, Rule)>,
}

impl Diagram {
    /// `roots` are in running order, and each level stands as a stage.
    pub(crate) fn of_estate(roots: &[Root], sources: &Sources) -> Self {
        let node = |root: &Root| {
            let name = if root.applies > 1 {
                format!("{} ({} stages)", root.path, root.applies)
            } else {
                root.path.into()
            };
            let span = Span::new(sources.add(root.path, String::new()), 0..0);
            let member = Member { module: String::new(), name, span, object: None };
            Node {
                stage: root.level,
                part: Part { blocked: root.blocked, ..Part::default() },
                members: vec![member],
            }
        };
        let places: &FxHashMap<_, _> = &roots.iter().map(|it| it.path).zip(0..).collect();
        let arrows = roots.iter().zip(0..).flat_map(|(root, to)| {
            root.after
                .iter()
                .filter_map(move |it| Some(Arrow { from: *places.get(it.as_str())?, to, carries: false }))
        });
        Self { nodes: roots.iter().map(node).collect(), arrows: arrows.collect() }
    }
}
