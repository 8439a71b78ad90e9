//! The settings of backends, in a `backend` block, in `terraform_remote_state`, and as `init` was given them.

use itertools::Itertools;
use serde_json::{Map, Value as Json};
use smol_str::SmolStr;

use super::{
    Change, Visit,
    document::{Document, Entry, Field, Literal, is_term},
    warning,
};
use crate::{
    address::Quoted,
    diagnostic::{Edit, Rule},
    eval::{EvalContext, Run},
    load::{LoadError, Project},
    release::Release,
    source::Span,
    syntax::{Expr, ExprKind, Item, Part},
    value::Value,
};

/// What becomes of a setting.
#[derive(Clone, Copy)]
enum Fate {
    Dropped,
    Renamed(&'static str),
    /// It becomes a list of one, with this name.
    Listed(&'static str),
    /// It moves into an object, under this key.
    Nested(&'static str, &'static str),
    /// No setting does what it did.
    Lost,
}

fn fate(backend: &str, name: &str, target: Release) -> Option<Fate> {
    use Fate::{Dropped, Listed, Lost, Nested, Renamed};
    Some(match (backend, name) {
        ("azure" | "azurerm", "arm_client_id") => Renamed("client_id"),
        ("azure" | "azurerm", "arm_client_secret") => Renamed("client_secret"),
        ("azure" | "azurerm", "arm_subscription_id") => Renamed("subscription_id"),
        ("azure" | "azurerm", "arm_tenant_id") => Renamed("tenant_id"),
        ("gcs", "path") => Lost,
        ("gcs", "project" | "region") | ("s3", "skip_get_ec2_platforms") => Dropped,
        ("s3", "lock_table") => Renamed("dynamodb_table"),
        ("s3", "skip_requesting_account_id") if !target.nests_s3_settings() => Dropped,
        ("s3", _) if !target.nests_s3_settings() => return None,
        ("s3", "force_path_style") => Renamed("use_path_style"),
        ("s3", "shared_credentials_file") => Listed("shared_credentials_files"),
        ("s3", "endpoint") => Nested("endpoints", "s3"),
        ("s3", "dynamodb_endpoint") => Nested("endpoints", "dynamodb"),
        ("s3", "iam_endpoint") => Nested("endpoints", "iam"),
        ("s3", "sts_endpoint") => Nested("endpoints", "sts"),
        ("s3", "role_arn") => Nested("assume_role", "role_arn"),
        ("s3", "session_name") => Nested("assume_role", "session_name"),
        ("s3", "external_id") => Nested("assume_role", "external_id"),
        ("s3", "assume_role_policy") => Nested("assume_role", "policy"),
        ("s3", "assume_role_policy_arns") => Nested("assume_role", "policy_arns"),
        ("s3", "assume_role_tags") => Nested("assume_role", "tags"),
        ("s3", "assume_role_transitive_tag_keys") => Nested("assume_role", "transitive_tag_keys"),
        ("s3", "assume_role_duration_seconds") => Nested("assume_role", "duration"),
        _ => return None,
    })
}

/// The text of a nested setting, where that has another form too.
fn respelled(object: &str, key: &str, text: &str) -> Option<String> {
    match (object, key) {
        ("endpoints", _) if !text.is_empty() && !text.contains("://") => Some(format!("https://{text}")),
        (_, "duration") => Some(format!("{text}s")),
        _ => None,
    }
}

pub(super) fn rewrite(visit: &mut Visit) {
    let documents = std::mem::take(&mut visit.documents);
    for document in &documents {
        // Terraform passes over that of a called module.
        let blocks = document
            .blocks("terraform")
            .filter(|_| visit.home.is_root)
            .flat_map(|it| it.body.blocks("backend"));
        for (block, kind) in blocks.filter_map(|it| Some((it, it.labels.first()?))).collect_vec() {
            settings(visit, document, (&kind.text, kind.span), &Field::all_in(&block.body));
        }
        for block in document
            .blocks("data")
            .filter(|it| it.labels.first().is_some_and(|it| it.text == "terraform_remote_state"))
        {
            let Some((kind, written)) =
                block.body.attribute("backend").and_then(|it| Some((it.as_str()?, it.span)))
            else {
                continue;
            };
            settings(
                visit,
                document,
                (kind, written),
                &block.body.attribute("config").map(Field::all_of).unwrap_or_default(),
            );
        }
    }
    visit.documents = documents;
    computed_settings(visit);
}

/// A `config` that is worked out has no one place to edit, and other code may read its parts.
fn computed_settings(visit: &mut Visit) {
    let graph = visit.graph;
    let computed = graph.objects_of(visit.home.module).filter_map(|object| {
        let body = &graph[object].resource().filter(|it| it.name.kind == "terraform_remote_state")?.body;
        let config = body.attribute("config").filter(|it| Field::all_of(it).is_empty())?;
        Some((object, body.attribute("backend")?.as_str()?, config.span))
    });
    let computed = computed.collect_vec();
    if computed.is_empty() {
        return;
    }
    let context = EvalContext::new(graph);
    let plan = Run::settled(&context).plan;
    for (object, kind, span) in computed {
        let configs = plan.instance_arguments(object).filter_map(|it| match it.get("config")?.unmarked().0 {
            Value::Map(config) => Some(config.keys().cloned().collect_vec()),
            _ => None,
        });
        for name in configs.flatten().unique() {
            let help = match fate(kind, &name, visit.target) {
                // These still work.
                None
                | Some(Fate::Nested("endpoints", _) | Fate::Listed(_) | Fate::Renamed("use_path_style")) => {
                    continue;
                }
                Some(Fate::Renamed(new)) => format!("rename it to `{new}`"),
                Some(Fate::Nested(object, key)) => format!("give it as `{key}` in an object `{object}`"),
                Some(Fate::Dropped | Fate::Lost) => "take it out".into(),
            };
            let message =
                format!("the `{kind}` backend of {} no longer takes `{name}`", visit.target.series());
            visit.report(warning(Rule::RemovedFeature, message).at(span).help(help));
        }
    }
}

fn settings(visit: &mut Visit, document: &Document, (kind, written): (&str, Span), fields: &[Field]) {
    let target = visit.target;
    if !target.has_backend(kind) {
        let finding = warning(Rule::RemovedFeature, format!("{} has no `{kind}` backend", target.series()));
        return visit.report(
            finding
                .at(written)
                .help("first move the state to another backend, with `init` on the old release"),
        );
    }
    if kind == "azure" {
        visit.need(Change::Backend, vec![Edit::replace(written, "\"azurerm\"")]);
    }
    let is_set = |name: &str| fields.iter().any(|it| it.name == name);
    let mut nested = Vec::new();
    for field in fields {
        let edits = match fate(kind, field.name, target) {
            None => continue,
            Some(Fate::Dropped) => vec![document.remove(field.span())],
            Some(Fate::Renamed(name)) if is_set(name) => vec![document.remove(field.span())],
            Some(Fate::Renamed(name)) => vec![Edit::replace(field.key, document.key(name))],
            Some(Fate::Listed(name)) if !is_set(name) => {
                let value = field.value.span;
                vec![
                    Edit::replace(field.key, document.key(name)),
                    Edit::before(value, "["),
                    Edit::after(value, "]"),
                ]
            }
            Some(Fate::Nested(object, key)) if !is_set(object) => {
                nested.push((object, (key, field)));
                continue;
            }
            Some(_) => {
                let message =
                    format!("the `{kind}` backend of {} no longer takes `{}`", target.series(), field.name);
                let help = "set the backend up without it on the old release, and check that it finds the same state";
                visit.report(warning(Rule::RemovedFeature, message).at(field.key).help(help));
                continue;
            }
        };
        visit.need(Change::Backend, edits);
    }
    for (object, members) in nested.into_iter().into_group_map().into_iter().sorted_by_key(|it| it.0) {
        let entry = |(key, field): &(&str, &Field)| {
            let written = &document.text[field.value.span.range()];
            let constant =
                field.value.as_str().map(SmolStr::as_str).or(written.parse::<u32>().ok().map(|_| written));
            let value = match constant.and_then(|it| respelled(object, key, it)) {
                Some(text) => Literal::Text(text),
                None if *key == "duration" && !document.is_json => {
                    Literal::Written(format!("\"${{{written}}}s\""))
                }
                None => Literal::Written(written.into()),
            };
            let after = Span { start: field.value.span.end, ..document.with_comment(field.span()) };
            Entry { comments: document.comments_in(after), ..Entry::new(key, value) }
        };
        let value = Literal::Object(members.iter().map(entry).collect());
        // An empty role meant none, and is now refused.
        let role = members.iter().find(|(key, _)| *key == "role_arn").map(|(_, it)| it.value);
        let value = match role.map(|it| (it, &document.text[it.span.range()])) {
            Some((role, _)) if role.as_str().is_some_and(SmolStr::is_empty) => {
                Literal::Written("null".into())
            }
            Some((role, text)) if role.as_str().is_none() && !is_filled(role) && !document.is_json => {
                let text = if is_term(role) { text.into() } else { format!("({text})") };
                Literal::Written(format!(
                    "{text} == null || {text} == \"\" ? null : {}",
                    document.literal(&value)
                ))
            }
            _ => value,
        };
        let whole = document.entry(&Entry::new(object, value));
        let mut spans = members.iter().map(|(_, field)| document.with_comment(field.span()));
        let first = spans.next().map(|it| Edit::replace(it, whole));
        visit.need(Change::Backend, first.into_iter().chain(spans.map(|it| document.cut(it))).collect());
    }
}

fn is_filled(value: &Expr) -> bool {
    matches!(&value.kind, ExprKind::Template(parts) if parts.iter().any(|it| matches!(it, Part::Text(..))))
}

/// What `init` was given beside the code, as a file for `-backend-config` of the release that reads `project`.
///
/// It may hold secrets.
pub(crate) fn backend_config(project: &Project) -> Result<String, LoadError> {
    let Some((kind, body)) = &project.modules[0].config.terraform.backend else { return Ok(String::new()) };
    let record = project.backend_record()?;
    let mut settings = Map::new();
    for (name, value) in record["config"].as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()) {
        match fate(&kind.text, name, project.release) {
            None | Some(Fate::Lost) => _ = settings.insert(name.clone(), value.clone()),
            Some(Fate::Dropped) => {}
            Some(Fate::Renamed(name)) => _ = settings.entry(name).or_insert(value.clone()),
            Some(Fate::Listed(name)) => _ = settings.entry(name).or_insert(vec![value.clone()].into()),
            Some(Fate::Nested(object, key)) => {
                let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
                let object_value = settings.entry(object).or_insert(Map::new().into());
                if let Some(entries) = object_value.as_object_mut() {
                    entries.insert(
                        key.into(),
                        respelled(object, key, &text).map_or_else(|| value.clone(), Into::into),
                    );
                }
            }
        }
    }
    // An object that is given replaces the whole of that in the code.
    let is_in_code = |name: &str, value: &Json| {
        body.items.iter().filter(|it| it.name().text == name).any(|item| match (item, value) {
            (Item::Attribute(it), Json::Object(given)) => {
                let own = Field::all_of(&it.value);
                given.iter().all(|(key, value)| value.is_null() || own.iter().any(|it| it.name == key))
            }
            (Item::Attribute(it), Json::String(given)) => it.value.as_str().is_none_or(|it| it == given),
            _ => true,
        })
    };
    let line = |(name, value): (&String, &Json)| match value.get(0).unwrap_or(value) {
        Json::Object(entries) if name == "workspaces" => {
            format!("{name} {{\n{}\n}}\n", fields(entries).join("\n"))
        }
        _ => format!("{name} = {}\n", literal(value)),
    };
    Ok(settings.iter().filter(|(name, value)| !is_in_code(name, value)).map(line).collect())
}

fn fields(entries: &Map<String, Json>) -> Vec<String> {
    let key = |it: &String| {
        if crate::syntax::text::is_identifier(it) { it.clone() } else { Quoted(it).to_string() }
    };
    entries
        .iter()
        .filter(|(_, it)| !it.is_null())
        .map(|(name, it)| format!("{} = {}", key(name), literal(it)))
        .collect()
}

fn literal(value: &Json) -> String {
    match value {
        Json::String(text) => Quoted(text).to_string(),
        Json::Array(elements) => format!("[{}]", elements.iter().map(literal).join(", ")),
        Json::Object(entries) => format!("{{ {} }}", fields(entries).join(", ")),
        _ => value.to_string(),
    }
}
