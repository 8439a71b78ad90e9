//! One `required_providers` block for each module, with the source, the version and the aliases of each provider.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use smol_str::SmolStr;

use super::{
    Change, Visit,
    document::{Document, Entry, Field, Literal, add_setting},
    note, warning,
};
use crate::{
    address::ProviderName,
    config::Module,
    diagnostic::{Edit, Finding, Rule},
    load::Project,
    provider::{self, ProviderAddr},
    release::{Constraint, Release, Version},
    source::Span,
    syntax::Block,
};

const TERRAFORM_REGISTRY: &str = "registry.terraform.io/";

/// An entry of `required_providers`.
#[derive(Clone, Default, PartialEq)]
struct Requirement {
    source: Option<String>,
    versions: Vec<String>,
    aliases: Vec<String>,
    comments: Vec<String>,
}

/// What there is to do in one module.
#[derive(Default)]
struct Work {
    wanted: BTreeMap<SmolStr, Requirement>,
    edits: Vec<Edit>,
    kinds: BTreeSet<Change>,
    findings: Vec<Finding>,
    /// Why the target refuses the module as it is.
    obstacle: Option<String>,
}

pub(super) fn rewrite(visit: &mut Visit) {
    let Work { edits, kinds, findings, obstacle, .. } = Work::of(visit);
    for it in findings {
        visit.report(it);
    }
    if let Some(it) = obstacle {
        visit.obstruct(it);
    }
    visit.offer(&kinds.into_iter().collect_vec(), edits, None);
}

impl Work {
    fn of(visit: &Visit) -> Self {
        let blocks = |is_override: bool| {
            let documents = visit.documents.iter().filter(move |it| it.is_override == is_override);
            let settings = documents.flat_map(|it| it.blocks("terraform").map(move |block| (it, block)));
            settings.flat_map(|(it, outer)| {
                outer.body.blocks("required_providers").map(move |block| (it, outer, block))
            })
        };
        let mut work = Self::default();
        let mut own = blocks(false);
        let home = own.next().map(|(document, _, block)| (document, block));
        let present = home.iter().flat_map(|(document, block)| entries(document, block)).collect_vec();
        work.wanted.extend(present.iter().map(|(field, it)| (field.name.into(), it.clone())));
        for (document, outer, block) in own {
            work.merge(document, outer, block);
        }
        work.take_provider_blocks(visit, home.map(|(it, _)| it));
        work.complete(visit);
        // An entry of an override file replaces the whole of the other.
        for (document, _, block) in blocks(true) {
            for (field, entry) in entries(document, block).filter(|(_, it)| it.source.is_none()) {
                let source = work.wanted.get(field.name).and_then(|it| it.source.clone());
                let whole = source.is_some().then(|| Requirement { source, ..entry }.literal());
                work.edits.extend(whole.map(|it| Edit::replace(field.value.span, document.literal(&it))));
            }
        }
        work.write(visit, home, &present);
        work
    }

    /// Takes in a second block, which 0.12 allowed.
    fn merge(&mut self, document: &Document, outer: &Block, block: &Block) {
        let mut comments = document.comments_in(block.body.span);
        for (field, entry) in entries(document, block) {
            let wanted = self.wanted.entry(field.name.into()).or_default();
            wanted.source = wanted.source.take().or(entry.source);
            wanted.versions.extend(entry.versions);
            wanted.aliases.extend(entry.aliases);
            wanted.comments.append(&mut comments);
        }
        let whole = |it: &Block| it.kind.span.to(it.body.span);
        let is_alone = outer.body.items.len() == 1 && !document.is_json;
        let is_bare = document.comments_in(outer.body.span) == document.comments_in(block.body.span);
        let span = whole(if is_alone && is_bare { outer } else { block });
        self.edits.push(if comments.is_empty() { document.cut(span) } else { document.remove(span) });
        self.obstacle = Some("a module may have only one `required_providers` block".into());
    }

    /// Moves the version out of each, and drops those that only stand for what the caller passes.
    fn take_provider_blocks(&mut self, visit: &Visit, home: Option<&Document>) {
        for document in visit.documents.iter().filter(|it| !it.is_override) {
            for block in document.blocks("provider") {
                let Some(label) =
                    block.labels.first().filter(|it| it.text != "terraform" || !document.is_json)
                else {
                    continue;
                };
                let alias = block.body.attribute("alias").and_then(|it| it.as_str().cloned());
                let name = ProviderName { name: label.text.clone(), alias };
                let version = Field::named(&block.body, "version").filter(|it| it.value.as_str().is_some());
                let is_empty =
                    block.body.items.iter().all(|it| matches!(&*it.name().text, "alias" | "version"));
                let filled = visit.calls().map(|call| {
                    call.is_some_and(|it| it.providers.iter().flatten().any(|(inner, _)| *inner == name))
                });
                let filled = filled.collect_vec();
                let is_proxy = is_empty && filled.iter().all(|it| *it);
                if is_empty && version.is_some() && filled.contains(&true) {
                    self.obstacle =
                        Some("a provider block with only a `version` cannot be filled by the caller".into());
                }
                // The other folders that link to the file would lose the version.
                if document.is_linked
                    && !home.is_some_and(|it| it.is_linked)
                    && visit.documents.iter().any(|it| !it.is_linked)
                {
                    let message =
                        "`version` stays in this provider block, since other folders link to its file";
                    let help = "move it into a `required_providers` block in the same file";
                    self.findings.extend(
                        version.map(|it| note(Rule::ProviderVersion, message).at(it.span()).help(help)),
                    );
                    continue;
                }
                let whole = block.kind.span.to(block.body.span);
                let is_needless = is_empty
                    && version.is_some()
                    && name.alias.is_none()
                    && visit.calls().all(|it| it.is_none());
                let is_dropped = (is_proxy || is_needless) && !document.is_json;
                let taken = if is_dropped { Some(whole) } else { version.map(|it| it.span()) };
                if let Some(span) = taken.map(|it| document.with_comment(it)) {
                    self.edits.push(document.cut(span));
                    self.kinds.extend(is_proxy.then_some(Change::Proxy));
                    if name.name != "terraform" {
                        let wanted = self.wanted.entry(name.name.clone()).or_default();
                        wanted
                            .versions
                            .extend(version.and_then(|it| it.value.as_str()).map(ToString::to_string));
                        wanted.comments.extend(document.comments_in(span));
                        wanted.aliases.extend((is_dropped && name.alias.is_some()).then(|| name.to_string()));
                    }
                }
                if is_empty
                    && !is_proxy
                    && visit.calls().any(|it| it.is_some())
                    && !visit.origin.code.has_lock_file()
                {
                    let message = format!(
                        "{} warns of this empty block, which has to stay: a caller passes no `{name}`",
                        visit.target.series()
                    );
                    let help = "without it, what uses it would take the caller's provider configuration";
                    self.findings.push(note(Rule::KeptQuirk, message).at(label.span).help(help));
                }
            }
        }
    }

    /// Gives each provider that the module names its source, and each of a root the version in use.
    fn complete(&mut self, visit: &Visit) {
        let old = visit.origin.release;
        let passed = visit
            .calls()
            .flatten()
            .flat_map(|it| it.providers.iter().flatten())
            .map(|(inner, _)| &inner.name);
        let passed = passed.cloned().collect::<BTreeSet<_>>();
        for (name, span) in names_in(visit.config).into_iter().unique_by(|(name, _)| *name) {
            let source = source_of(visit.project, name, old);
            if old.predates_provider_sources() {
                self.wanted.entry(name.clone()).or_default();
            }
            let is_declared = self.wanted.get(name).is_some_and(|it| it.source.is_some());
            match source {
                None if !is_declared => {
                    let message = format!(
                        "nothing tells where the provider `{name}` comes from, and {} would look for hashicorp/{name}",
                        visit.target.series()
                    );
                    let help = "give it a `source` in `required_providers`";
                    self.findings.push(warning(Rule::ProviderVersion, message).at(span).help(help));
                }
                Some(source) if !is_declared && !source.starts_with("hashicorp/") => {
                    self.obstacle = Some(format!("it does not say that the provider `{name}` is {source}"));
                }
                _ => {}
            }
        }
        self.wanted.extend(
            passed
                .into_iter()
                .filter(|it| !self.wanted.contains_key(it))
                .map(|it| (it, Requirement::default()))
                .collect_vec(),
        );
        let root = visit.uses().find(|(_, module)| *module == 0).map(|(root, _)| visit.round.project(root));
        if let Some(project) = root.filter(|it| it.lock_file().is_none() && !old.has_lock_file()) {
            self.pin(visit, project);
        }
        for (name, wanted) in &mut self.wanted {
            let source = wanted.source.take().or_else(|| source_of(visit.project, name, old));
            wanted.source = source.map(|it| as_target_names(&it, visit.target));
            wanted.versions = wanted.versions.iter().unique().cloned().collect();
        }
        self.wanted.retain(|_, it| *it != Requirement::default());
    }

    /// With no bound, `init` would take the newest release, which may not read what the old one stored.
    fn pin(&mut self, visit: &Visit, project: &Project) {
        let old = visit.origin.release;
        let modules = project.modules.iter().enumerate();
        let named = modules
            .flat_map(|(at, it)| names_in(&it.config).into_iter().map(move |(name, span)| (at, name, span)));
        for (module, name, span) in named.unique_by(|(_, name, _)| *name) {
            let Some(provider) = project.provider(module, name) else { continue };
            let is_here = std::ptr::eq(project, visit.project);
            let place = |finding: Finding| if is_here { finding.at(span) } else { finding };
            let Some(version) = provider.pinned.filter(|_| provider.is_locked) else {
                let is_bounded = provider.pinned.is_some_and(|it| !it.is_open_ended());
                let message = format!(
                    "nothing tells which version of the provider `{name}` is in use, so `init` would take the newest"
                );
                let help = format!(
                    "run `terraform init` on {} first, or give the provider the version in use",
                    old.series()
                );
                self.findings
                    .extend((!is_bounded).then(|| place(warning(Rule::ProviderVersion, message).help(help))));
                continue;
            };
            if let Some([major, minor]) = provider.facts.first_for_0_12.filter(|&it| !provider.is_since(it)) {
                let message =
                    format!("version {version} of the provider `{name}` runs only on Terraform 0.11");
                let help = format!("move to version {major}.{minor} or later while still on 0.11");
                self.findings.push(place(warning(Rule::ProviderVersion, message).help(help)));
                continue;
            }
            let address = ProviderAddr::named(&project.modules[module].config, name, project.release);
            let is_another = project.modules[0].config.terraform.required_providers.iter().any(|it| {
                it.name == *name
                    && it.source.as_ref().is_some_and(|it| !address.stands_for(&ProviderAddr::parse(it)))
            });
            if is_another {
                continue;
            }
            let wanted = self.wanted.entry(name.clone()).or_default();
            if wanted.source.is_none() && module != 0 {
                wanted.source = declared(&project.modules[module].config, name);
            }
            if !wanted.holds_at(version) {
                wanted.versions.push(if wanted.versions.is_empty() {
                    version.to_string()
                } else {
                    format!("<= {version}")
                });
                self.kinds.insert(Change::Pin);
            }
        }
    }

    fn write(&mut self, visit: &Visit, home: Option<(&Document, &Block)>, present: &[(Field, Requirement)]) {
        let mut added = Vec::new();
        for (name, wanted) in &self.wanted {
            match (present.iter().find(|(field, _)| field.name == name), home) {
                (Some((field, it)), Some((document, _))) if it != wanted => {
                    let span = document.with_comment(field.value.span);
                    self.edits.push(Edit::replace(span, document.literal(&wanted.literal())));
                }
                (Some(_), _) => {}
                (None, _) => added.push(Entry::new(name, wanted.literal())),
            }
        }
        self.edits.extend(match home {
            _ if added.is_empty() => Vec::new(),
            Some((document, block)) => document.append(block.body.span, &added),
            None => add_setting(&visit.documents, Entry::new("required_providers", Literal::Block(added))),
        });
        self.kinds.insert(Change::Requirements);
    }
}

impl Requirement {
    fn holds_at(&self, version: Version) -> bool {
        let constraints = self.versions.iter().filter_map(|it| Constraint::parse(it)).collect_vec();
        Constraint::newest(&constraints).is_some_and(|it| it <= version)
    }

    fn literal(&self) -> Literal {
        let source = self.source.clone().map(|it| Entry::new("source", Literal::Text(it)));
        let version = (!self.versions.is_empty())
            .then(|| Entry::new("version", Literal::Text(self.versions.join(", "))));
        let mut entries = source.into_iter().chain(version).collect_vec();
        entries.last_mut().into_iter().for_each(|it| it.comments.clone_from(&self.comments));
        let aliases = Entry::new("configuration_aliases", Literal::Names(self.aliases.clone()));
        let aliases = Entry {
            comments: if entries.is_empty() { self.comments.clone() } else { Vec::new() },
            ..aliases
        };
        entries.extend((!self.aliases.is_empty()).then_some(aliases));
        Literal::Object(entries)
    }
}

fn entries<'t>(document: &'t Document, block: &'t Block) -> impl Iterator<Item = (Field<'t>, Requirement)> {
    Field::all_in(&block.body).into_iter().map(|field| {
        let inner = Field::all_of(field.value);
        let value = |name: &str| inner.iter().find(|it| it.name == name).map(|it| it.value);
        let text = |name| value(name)?.as_str().map(ToString::to_string);
        let aliases = value("configuration_aliases").into_iter().flat_map(|it| match &it.kind {
            crate::syntax::ExprKind::List(names) => names.as_slice(),
            _ => &[],
        });
        let requirement = Requirement {
            source: text("source"),
            versions: text("version").or(field.value.as_str().map(ToString::to_string)).into_iter().collect(),
            aliases: aliases.map(|it| document.text[it.span.range()].trim_matches('"').to_owned()).collect(),
            comments: document.comments_in(document.with_comment(field.value.span)),
        };
        (field, requirement)
    })
}

/// The local name of each provider that a module uses, with a place that does.
pub(super) fn names_in(module: &Module) -> Vec<(&SmolStr, Span)> {
    let blocks = module.providers.iter().map(|it| (&it.name.name, it.span));
    let used = module.resources.iter().map(|it| (&it.provider.name, it.span));
    let passed = module
        .calls
        .iter()
        .flat_map(|call| call.providers.iter().flatten().map(|(_, it)| (&it.name, call.span)));
    blocks.chain(used).chain(passed).filter(|(name, _)| *name != "terraform").collect()
}

fn declared(module: &Module, name: &str) -> Option<String> {
    let mut entries = module.terraform.required_providers.iter();
    entries.find(|it| it.name == name)?.source.as_ref().map(ToString::to_string)
}

/// What a module with no `source` meant by `name` on `old`. Before 0.13 a name is one provider in all modules.
pub(super) fn source_of(project: &Project, name: &str, old: Release) -> Option<String> {
    if !old.predates_provider_sources() {
        return Some(format!("hashicorp/{name}"));
    }
    project.modules.iter().find_map(|it| declared(&it.config, name)).or_else(|| provider::source_of(name))
}

/// OpenTofu would go on fetching from a registry that is spelt out.
pub(super) fn as_target_names(source: &str, target: Release) -> String {
    source.strip_prefix(TERRAFORM_REGISTRY).filter(|_| target.is_opentofu()).unwrap_or(source).into()
}
