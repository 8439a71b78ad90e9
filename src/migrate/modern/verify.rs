//! Holds the rewrite against the original. What an edit changes is an error, and what the target changes a warning.

use itertools::Itertools;
use rayon::prelude::*;

use super::{draft::Draft, drafts::Drafts, note, warning};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    graph::Graph,
    load::{LoadError, Project, Request},
    rewrite::{self, Pair, Texts},
    source::Span,
    syntax::modern::{self, TokenKind},
    words::listed,
};

/// `first` are the texts before any edit, and `second` those with all edits that the old release can still evaluate.
pub(super) fn verify(drafts: &mut Drafts, first: &Texts, second: &Texts) -> Result<(), LoadError> {
    let (target, last) = (drafts.target, &drafts.texts);
    drafts.roots.par_iter_mut().try_for_each(|draft| {
        let old = draft.origin.code;
        for (at, request) in [draft.request.clone()].into_iter().chain(other_environments(draft)).enumerate()
        {
            let (before, between) = (draft.read(&request, old, first)?, draft.read(&request, old, second)?);
            let after = draft.read(&request, target, last)?;
            if at == 0 && !is_whole(draft, &before, &after) {
                break;
            }
            draft.report(&before, differences(&before, &between, None));
            let lead = format!("{} would change", target.series());
            let warned = draft
                .findings
                .iter()
                .filter(|it| it.is_problem())
                .filter_map(|it| it.address.clone())
                .collect_vec();
            let changed = differences(&between, &after, Some(lead)).into_iter();
            let changed = changed.filter(|it| it.address.as_ref().is_none_or(|it| !warned.contains(it)));
            let help = "write this value in a way that both releases read alike";
            draft.report(
                &between,
                changed.map(|it| Finding { severity: Severity::Warning, ..it }.help(help)).collect_vec(),
            );
        }
        Ok(())
    })
}

/// The root with each of its other variable files, and in each of its other workspaces.
pub(super) fn other_environments(draft: &Draft) -> Vec<Request> {
    let (project, request) = (draft.original, &draft.request);
    let files = project.other_variable_sources();
    let workspaces = project.state_layout.local.keys().filter(|it| **it != project.workspace);
    (files.map(|it| Request { variables: vec![it], ..request.clone() }))
        .chain(workspaces.map(|it| Request { workspace: Some(it.to_string()), ..request.clone() }))
        .collect()
}

/// Whether both sides can be read, and no comment is lost.
fn is_whole(draft: &mut Draft, before: &Project, after: &Project) -> bool {
    let faults =
        |project: &Project| project.findings.iter().filter(|it| it.is_error()).cloned().collect_vec();
    let old_faults = faults(before);
    if !old_faults.is_empty() {
        draft.report(before, old_faults);
        return false;
    }
    let is_own = |span: Span| after.modules.iter().all(|it| !it.downloaded || !it.files.contains(&span.file));
    for fault in faults(after).into_iter().filter(|it| it.span.is_none_or(is_own)) {
        let finding = if fault.rule == Rule::Syntax {
            rewrite::not_compared(&after.files, "the rewrite would not parse")
                .help("rewrite that place by hand")
        } else {
            warning(
                Rule::RemovedFeature,
                format!("{} refuses the result: {}", after.release.series(), fault.message),
            )
        };
        draft.report(after, [Finding { span: fault.span, ..finding }]);
    }
    let files = |project: &Project| {
        project.modules.iter().flat_map(|it| it.files.iter().copied()).unique().collect_vec()
    };
    let comments = |project: &Project| {
        let texts = files(project).into_iter().map(|it| &project.files.sources.file(it).text);
        let tokens =
            texts.filter_map(|it| modern::tokens(it)).flatten().filter(|it| it.kind == TokenKind::Comment);
        tokens.map(|it| it.text.trim_end().to_owned()).counts()
    };
    let kept = comments(after);
    if !draft.is_stopped() && comments(before).iter().any(|(it, count)| kept.get(it) < Some(count)) {
        draft.findings.push(rewrite::not_compared(&after.files, "the rewrite would lose a comment"));
    }
    unseen(draft, after);
    !draft.is_stopped()
}

/// What cannot be compared.
fn unseen(draft: &mut Draft, after: &Project) {
    let graph = Graph::new(after);
    let target = after.release.series();
    let is_told = |address: &String| draft.findings.iter().any(|it| it.address.as_ref() == Some(address));
    let missing =
        graph.ids().filter(|&it| graph.is_uninstalled(it) && !is_told(&graph.address(it))).map(|call| {
            let address = graph.address(call);
            warning(
                Rule::RemoteModule,
                format!("{address} is not installed, so nothing shows that {target} can run it"),
            )
            .at(graph[call].span())
            .about(address)
            .help("run `terraform get` on the old release first")
        });
    let mut found = missing.filter(|_| !draft.origin.release.needs_migration()).collect_vec();
    let resources = graph.ids().filter_map(|it| Some((graph[it].module, graph[it].resource()?)));
    let (known, unknown): (Vec<_>, Vec<_>) =
        resources.partition(|(module, it)| after.schema(*module, it).is_some());
    if !unknown.is_empty() && !draft.origin.code.marks_sensitive_attributes() {
        let names = listed(unknown.iter().map(|(_, it)| &it.provider.name).unique(), 3);
        let message = format!(
            "tfstage does not know the secrets of {names}, so {target} may ask for more outputs to be sensitive"
        );
        found.push(note(Rule::UnknownSchema, message).help("pass --schema"));
    }
    let template =
        known.iter().find(|(_, it)| it.provider.name == "template" && !draft.origin.release.has_lock_file());
    let message = "the template provider stays, and has no build for Apple silicon";
    let help =
        "templatefile() gives the same text where each of `vars` is a string and nothing reads the `id`";
    found.extend(template.map(|(_, it)| note(Rule::KeptQuirk, message).at(it.span).help(help)));
    draft.report(after, found);
}

/// `lead` starts each message, where the rewrite is not to blame.
pub(super) fn differences(before: &Project, after: &Project, lead: Option<String>) -> Vec<Finding> {
    let (original, result) = (Graph::new(before), Graph::new(after));
    let mut pair = Pair::new(&original, &result, |it| original.address(it));
    // Its settings get new names, for the same state.
    pair.exempt = original
        .ids()
        .filter(|&it| original[it].resource().is_some_and(|it| it.name.kind == "terraform_remote_state"))
        .collect();
    pair.lead = lead.unwrap_or(pair.lead);
    pair.differences(|_| false)
}
