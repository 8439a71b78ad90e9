//! The blocks and attributes of one file as values, and the merge of an included file.

use smol_str::SmolStr;

use super::evaluation::{Evaluation, FileScope, Merge, attributes};
use crate::{
    source::{Sources, Span},
    syntax::{Block, Body},
    value::{ListKind, Map, MapKind, Opaque, Type, Value},
};

/// A block with its arguments evaluated, or an attribute that stands for one.
#[derive(Clone)]
pub(super) struct Section {
    pub(super) label: SmolStr,
    pub(super) span: Span,
    /// An object, or else unseen.
    pub(super) arguments: Value,
}

impl Section {
    pub(super) fn of(scope: FileScope, block: &Block) -> Self {
        let arguments = attributes(&block.body).map(|it| (it.name.text.clone(), scope.value(&it.value)));
        Self {
            label: block.labels.first().map(|it| it.text.clone()).unwrap_or_default(),
            span: block.kind.span.to(block.body.span),
            arguments: Value::map(MapKind::Object, arguments),
        }
    }

    /// Its first line.
    pub(super) fn header(&self, sources: &Sources) -> Span {
        let length = sources.text(self.span).lines().next().map_or(0, str::len);
        Span { end: self.span.start + length as u32, ..self.span }
    }

    /// `None` where it is not set.
    pub(super) fn get(&self, name: &str) -> Option<Value> {
        match &self.arguments {
            Value::Map(arguments) => arguments.get(name).filter(|it| !matches!(it, Value::Null(_))).cloned(),
            unseen => Opaque::derived(Type::Any, [unseen]).map(Value::from),
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<SmolStr> {
        self.get(name)?.as_str().cloned()
    }

    pub(super) fn is(&self, name: &str, flag: bool) -> bool {
        self.get(name)
            .is_some_and(|it| it == flag.into() || it.as_str().is_some_and(|it| *it == flag.to_string()))
    }

    /// A list that is unseen stands as one element.
    pub(super) fn list(&self, name: &str) -> Vec<Value> {
        match self.get(name) {
            Some(Value::List(list)) => list.to_vec(),
            other => other.into_iter().collect(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Config {
    pub(super) inputs: Option<Value>,
    pub(super) source: Option<(Value, Span)>,
    pub(super) extra_arguments: Vec<Section>,
    pub(super) generate: Vec<Section>,
    pub(super) remote_state: Option<Section>,
    pub(super) exclude: Option<Section>,
    /// The patterns of `exclude_from_copy` and `include_in_copy`.
    pub(super) left_out: Vec<String>,
    pub(super) taken_in: Vec<String>,
    /// The `dependencies` blocks.
    pub(super) paths: Vec<Section>,
    /// Of [`SETTINGS`].
    pub(super) settings: Vec<(SmolStr, Value)>,
}

const SETTINGS: [&str; 6] = [
    "download_dir",
    "iam_role",
    "prevent_destroy",
    "skip",
    "terraform_binary",
    "terraform_version_constraint",
];

impl Config {
    /// Of one file. Hooks are not evaluated.
    pub(super) fn of(scope: FileScope) -> Self {
        let body = &scope.document.tree.body;
        let sections =
            |body: &Body, kind| body.blocks(kind).map(|it| Section::of(scope, it)).collect::<Vec<_>>();
        let attribute = |name| body.attribute(name).map(|it| (scope.value(it), it.span));
        let section = |label: &str, (arguments, span)| Section { label: label.into(), span, arguments };
        let mut generate = sections(body, "generate");
        match attribute("generate") {
            Some((Value::Map(all), span)) => {
                generate.extend(all.iter().map(|(label, it)| section(label, (it.clone(), span))));
            }
            Some((Value::Null(_), _)) | None => {}
            Some(unseen) => generate.push(section("", unseen)),
        }
        let source = body.blocks("terraform").find_map(|it| it.body.attribute("source"));
        let is_set = |(value, _): &(Value, Span)| !matches!(value, Value::Null(_));
        let patterns = |name| match body
            .blocks("terraform")
            .find_map(|it| it.body.attribute(name))
            .map(|it| scope.value(it))
        {
            Some(Value::List(all)) => all.iter().filter_map(Value::as_str).map(SmolStr::to_string).collect(),
            _ => Vec::new(),
        };
        Self {
            left_out: patterns("exclude_from_copy"),
            taken_in: patterns("include_in_copy"),
            inputs: attribute("inputs").filter(is_set).map(|(value, _)| value),
            source: source.map(|it| (scope.value(it), it.span)).filter(is_set),
            extra_arguments: body
                .blocks("terraform")
                .flat_map(|it| sections(&it.body, "extra_arguments"))
                .collect(),
            generate,
            remote_state: (sections(body, "remote_state").pop())
                .or_else(|| attribute("remote_state").filter(is_set).map(|it| section("", it))),
            exclude: sections(body, "exclude").pop(),
            paths: sections(body, "dependencies"),
            settings: SETTINGS
                .into_iter()
                .filter_map(|name| Some((name.into(), attribute(name)?.0)))
                .collect(),
        }
    }

    /// `self` is the included file, over which `own` wins.
    fn merged(self, own: Self, merge: Merge) -> Self {
        let inputs = match (self.inputs, own.inputs) {
            (Some(parent), Some(own)) => Some(merged(&parent, &own, merge)),
            (parent, own) => own.or(parent),
        };
        Self {
            inputs,
            source: own.source.or(self.source),
            extra_arguments: by_label(self.extra_arguments, own.extra_arguments, Merge::Shallow),
            generate: by_label(self.generate, own.generate, Merge::Shallow),
            remote_state: own.remote_state.or(self.remote_state),
            exclude: own.exclude.or(self.exclude),
            left_out: [self.left_out, own.left_out].concat(),
            taken_in: [self.taken_in, own.taken_in].concat(),
            paths: [self.paths, own.paths].concat(),
            settings: [self.settings, own.settings].concat(),
        }
    }

    pub(super) fn setting(&self, name: &str) -> Option<&Value> {
        self.settings.iter().rfind(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// As `read_terragrunt_config` and an exposed `include` give it.
    pub(super) fn as_value(&self, scope: FileScope) -> Value {
        let object = |entries: Vec<(SmolStr, Value)>| Value::map(MapKind::Object, entries);
        let labelled =
            |all: &[Section]| object(all.iter().map(|it| (it.label.clone(), it.arguments.clone())).collect());
        let source = self.source.clone().map_or(Value::NULL, |(source, _)| source);
        let terraform =
            vec![("source".into(), source), ("extra_arguments".into(), labelled(&self.extra_arguments))];
        let paths = Value::list(ListKind::List, self.paths.iter().flat_map(|it| it.list("paths")));
        let parts = [
            ("locals", Some(scope.locals())),
            ("inputs", self.inputs.clone()),
            ("terraform", Some(object(terraform))),
            ("generate", Some(labelled(&self.generate))),
            ("remote_state", self.remote_state.as_ref().map(|it| it.arguments.clone())),
            ("dependencies", Some(object(vec![("paths".into(), paths)]))),
            ("dependency", Some(scope.evaluation.all_dependencies())),
        ];
        let parts = parts.into_iter().filter_map(|(name, it)| Some((name.into(), it?)));
        object(parts.chain(self.settings.iter().cloned()).collect())
    }
}

impl Evaluation<'_> {
    /// With every include merged, of which a later one beats an earlier one.
    pub(super) fn config(&self) -> Config {
        for locals in self.documents().flat_map(|it| it.tree.body.blocks("locals")) {
            locals.body.visit_values(&mut |value| {
                value.visit_references(&mut |reference, span| {
                    if reference.root == "dependency" {
                        self.first_fault::<()>(
                            span,
                            "`locals` cannot read a dependency, even inside try(): read it in `inputs`",
                        );
                    }
                });
            });
        }
        // Terragrunt fails on a local that nothing reads too.
        self.documents().for_each(|it| drop(self.scope(it).locals()));
        self.read_dependencies();
        self.merged_includes().fold(Config::of(self.scope(&self.own)), |own, (scope, merge)| {
            Config::of(scope).merged(own, merge)
        })
    }

    /// The strongest first.
    pub(super) fn merged_includes(&self) -> impl Iterator<Item = (FileScope<'_>, Merge)> {
        let all = self.included.iter().rev().filter_map(|it| Some((self.scope(it), it.include.as_ref()?.1)));
        all.filter(|(_, merge)| *merge != Merge::None)
    }
}

/// A block of `own` takes the place of the parent's with the same label.
pub(super) fn by_label(mut parent: Vec<Section>, own: Vec<Section>, merge: Merge) -> Vec<Section> {
    for mut section in own {
        match parent.iter_mut().find(|it| it.label == section.label) {
            Some(same) => {
                if merge == Merge::Deep {
                    section.arguments = merged(&same.arguments, &section.arguments, merge);
                }
                *same = section;
            }
            None => parent.push(section),
        }
    }
    parent
}

pub(super) fn merged(parent: &Value, own: &Value, merge: Merge) -> Value {
    match (parent, own) {
        (Value::Map(parent), Value::Map(own)) => {
            let entry = |(key, value): (&SmolStr, &Value)| {
                let above = parent.get(key).filter(|_| merge == Merge::Deep);
                (key.clone(), above.map_or_else(|| value.clone(), |it| merged(it, value, merge)))
            };
            let kept = parent.iter().filter(|(key, _)| !own.contains_key(key));
            let kept = kept.map(|(key, value)| (key.clone(), value.clone()));
            Value::Map(Map::new(MapKind::Object, kept.chain(own.iter().map(entry))))
        }
        (Value::List(parent), Value::List(own)) => {
            Value::list(ListKind::Tuple, parent.iter().chain(own.iter()).cloned())
        }
        (Value::Opaque(unseen), Value::List(_) | Value::Map(_)) | (_, Value::Opaque(unseen)) => {
            unseen.like(Type::Any).into()
        }
        _ => own.clone(),
    }
}
