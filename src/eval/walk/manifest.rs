//! A manifest whose provider asks the cluster about its kind while it is planned.

use smol_str::SmolStr;

use super::{
    InstanceScope, Phase, Walk,
    instance::{Instance, Status},
};
use crate::{
    address::ObjectId,
    config::Resource,
    eval::{Blocker, Sink},
    provider::Facts,
    source::Span,
    value::{Certainty, MissingInput, Trace, Value},
};

/// An instance that needs a custom kind, or may supply one.
#[derive(Clone)]
pub(super) struct Manifest {
    pub(super) object: ObjectId,
    span: Span,
    exists: Certainty,
    role: Role,
}

#[derive(Clone)]
enum Role {
    Needs {
        kind: Kind,
        provider: Option<ObjectId>,
        cluster_is_new: bool,
    },
    /// A definition that is yet to be created.
    Defines {
        kind: Kind,
        provider: Option<ObjectId>,
        change: Trace,
    },
    /// A release, or a manifest that we cannot read, with a pending change.
    MayDefine {
        change: Trace,
        is_new: bool,
    },
}

/// A group, and a kind in it.
type Kind = (SmolStr, SmolStr);

impl InstanceScope<'_> {
    pub(super) fn note_manifest(&self, resource: &Resource, instance: &Instance) {
        let facts = self.graph().provider_of(self.object).map(|it| it.facts);
        let is_involved =
            |it: &&Facts| self.walk.phase == Phase::Plan && it.installs_kinds(&resource.name.kind);
        let Some(facts) = facts.filter(is_involved) else { return };
        let span = resource.body.attribute("manifest").map_or(resource.span, |manifest| manifest.span);
        let manifest = instance
            .arguments
            .get("manifest")
            .filter(|_| facts.manifest.as_deref() == Some(&resource.name.kind));
        let at = |path: &[&str]| {
            path.iter().try_fold(manifest?.unmarked().0, |value, key| match value {
                Value::Map(map) => Some(map.get(key)?.unmarked().0),
                other => Some(other).filter(|other| matches!(other, Value::Unknown(_))),
            })
        };
        let unknowns = [at(&["apiVersion"]), at(&["kind"])].into_iter().flatten().filter_map(Value::trace);
        if let Some(trace) = Trace::join(unknowns) {
            self.obstruct(Sink::Manifest, span, trace, &Certainty::Certain);
        }
        let text = |path: &[&str]| at(path)?.as_str().cloned();
        let served = self.served_by();
        let provider = served.map(|(block, ..)| block);
        let created = instance.awaited("");
        let role = match (text(&["apiVersion"]), text(&["kind"]), created) {
            (_, Some(kind), Some(change)) if kind == "CustomResourceDefinition" => {
                match text(&["spec", "group"]).zip(text(&["spec", "names", "kind"])) {
                    Some(kind) => Role::Defines { kind, provider, change },
                    None => Role::MayDefine { change, is_new: true },
                }
            }
            (Some(version), Some(kind), _) => {
                match version
                    .split_once('/')
                    .filter(|(group, _)| !facts.built_in_groups.iter().any(|it| it == group))
                {
                    Some((group, _)) => {
                        let cluster_is_new = served.is_some_and(|(.., settings)| settings.contents().unknown);
                        Role::Needs { kind: (group.into(), kind), provider, cluster_is_new }
                    }
                    None => return,
                }
            }
            (.., Some(change)) => Role::MayDefine { change, is_new: true },
            _ if matches!(&instance.status, Status::Stored { updated, .. } if !updated.is_empty()) => {
                Role::MayDefine { change: instance.cause("", crate::value::Reason::Updated), is_new: false }
            }
            _ => return,
        };
        let exists = self.exists.after_earlier_stages();
        self.note(|notes| notes.manifests.push(Manifest { object: self.object, span, exists, role }));
    }
}

/// The manifests whose kind only this apply will install. A definition counts with no dependency.
pub(super) fn unserved_kinds(walk: &Walk, manifests: &[Manifest]) -> Vec<Blocker> {
    let blocker = |user: &Manifest| {
        let Role::Needs { kind, provider, cluster_is_new } = &user.role else { return None };
        let defined = manifests.iter().find_map(|other| match &other.role {
            Role::Defines { kind: defined, provider: on, change } if defined == kind && on == provider => {
                Some((change.clone(), other.exists.clone()))
            }
            _ => None,
        });
        let (trace, certainty) = defined.or_else(|| {
            let upstream = walk.context.graph.pulled_in([user.object]);
            let installers = manifests
                .iter()
                .filter(|other| other.object != user.object && upstream.contains(other.object));
            let installers: Vec<(&Trace, bool)> = installers
                .filter_map(|other| match &other.role {
                    Role::MayDefine { change, is_new } => {
                        Some((change, *is_new && other.exists.is_certain()))
                    }
                    _ => None,
                })
                .collect();
            // On a cluster that exists, the definition may be there already.
            let is_certain = *cluster_is_new && installers.iter().any(|(_, is_new)| *is_new);
            let trace = Trace::join(installers.into_iter().map(|(change, _)| change.clone()))?;
            Some((trace, (!is_certain).then_some(&MissingInput::Provider(user.object)).into()))
        })?;
        Some(Blocker {
            object: user.object,
            phase: walk.phase,
            sink: Sink::CustomResource,
            span: user.span,
            trace,
            certainty: user.exists.and(&certainty),
        })
    };
    manifests.iter().filter_map(blocker).collect()
}
