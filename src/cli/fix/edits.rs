//! The edits that the roots of a run ask for, as far as they suit every root that reads their files.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use itertools::Itertools;

use super::{Changes, Error, Loaded};
use crate::{
    diagnostic::{Edit, Finding, Rule, Severity, apply_edits},
    graph::Graph,
    load::{Project, Request},
    rewrite::{self, Pair, Reader, Repository, Texts},
    rules::{self, Analysis},
    schema::Catalog,
    source::{FileId, Span},
};

/// The fix of one finding.
struct Fix<'a> {
    root: usize,
    finding: &'a Finding,
    file: FileId,
    path: PathBuf,
}

pub(super) struct Edits {
    pub(super) changes: Changes,
    /// How many places they change.
    pub(super) count: usize,
    /// For each root, why none of its edits are made.
    pub(super) refusals: Vec<Vec<Finding>>,
}

/// Roots that share a file each add their edits to it.
pub(super) fn edits(roots: &[(Loaded, Analysis)], repository: Option<&Repository>) -> Result<Edits, Error> {
    let fixes =
        roots.iter().enumerate().flat_map(|(at, (loaded, analysis))| fixes(at, &loaded.project, analysis));
    let mut fixes = fixes.collect_vec();
    let mut refusals = vec![Vec::new(); roots.len()];
    loop {
        let by_path = fixes.iter().into_group_map_by(|fix| &fix.path).into_iter().collect::<BTreeMap<_, _>>();
        let (mut texts, mut changes, mut count) = (Texts::default(), Changes::default(), 0);
        for (&path, fixes) in &by_path {
            let (project, file) = (&roots[fixes[0].root].0.project, fixes[0].file);
            let distinct = fixes.iter().map(|fix| fix.in_file(file)).unique().collect_vec();
            let text = edited(project, file, distinct.iter().flatten())?;
            changes.add(&project.files, file, &text)?;
            texts.insert(path.clone(), text);
            count += distinct.len();
        }
        let readers =
            repository.into_iter().flat_map(|it| &it.roots).map(|it| Other::new(it, &texts)).collect_vec();
        for (root, own) in &fixes.iter().chunk_by(|fix| fix.root) {
            let Loaded { request, project, catalog, .. } = &roots[root].0;
            refusals[root] = differences(request, project, catalog, &texts);
            for (path, own) in own.into_group_map_by(|fix| &fix.path).into_iter().sorted_by_key(|it| it.0) {
                let is_code = readers.iter().any(|it| it.reader.paths.contains(path));
                let reads = |it: &&Other| {
                    if is_code { it.reader.paths.contains(path) } else { !it.reader.names(path).is_empty() }
                };
                let objectors = readers.iter().filter(reads).filter(|it| !it.takes(project, &own));
                let names: BTreeSet<_> = objectors.map(|it| it.reader.name()).collect();
                let refusal =
                    (!names.is_empty()).then(|| rewrite::shared_file(&project.files, own[0].file, names));
                refusals[root].extend(refusal.map(|it| it.help("give this root a copy of its own")));
            }
        }
        let before = fixes.len();
        fixes.retain(|fix| refusals[fix.root].is_empty());
        if fixes.len() == before {
            return Ok(Edits { changes, count, refusals });
        }
    }
}

fn fixes<'a>(root: usize, project: &'a Project, analysis: &'a Analysis) -> impl Iterator<Item = Fix<'a>> {
    analysis.findings.iter().filter_map(move |finding| {
        let file = finding.fix.first()?.span.file;
        Some(Fix { root, finding, file, path: project.files.real_path(file)? })
    })
}

impl Fix<'_> {
    /// Each root has an id of its own for the file.
    fn in_file(&self, file: FileId) -> Vec<Edit> {
        self.finding.fix.iter().map(|edit| Edit::replace(Span { file, ..edit.span }, &edit.text)).collect()
    }

    /// Whether it puts brackets around a value or takes them off, which only 0.11 passes over.
    fn is_only_for_legacy(&self) -> bool {
        let only_inserts = self.finding.fix.iter().all(|edit| edit.span.range().is_empty());
        self.finding.rule == Rule::BracketedMap || (self.finding.rule == Rule::CollapsedList && only_inserts)
    }
}

fn edited<'a>(
    project: &Project,
    file: FileId,
    edits: impl Iterator<Item = &'a Edit>,
) -> Result<String, Error> {
    let source = project.files.sources.file(file);
    let broken = |cause: &str| Error::BrokenEdit(source.path.clone(), cause.into());
    if project.files.is_encrypted(file) {
        return Err(Error::Unwritable(source.path.clone(), std::io::Error::other("it is encrypted")));
    }
    let text = apply_edits(&source.text, edits).map_err(|_| broken("two edits overlap"))?;
    project.files.check_edited(file, &text, project.release).map_err(|fault| broken(&fault.message))?;
    Ok(text)
}

/// A root of the repository, with what we have found out about it.
struct Other<'a> {
    reader: &'a Reader,
    texts: &'a Texts,
    analysis: OnceCell<Analysis>,
    keeps_values: OnceCell<bool>,
}

impl<'a> Other<'a> {
    fn new(reader: &'a Reader, texts: &'a Texts) -> Self {
        Self { reader, texts, analysis: OnceCell::new(), keeps_values: OnceCell::new() }
    }

    /// Whether it keeps its values after the `fixes` that `asker` has for a file which it reads too.
    fn takes(&self, asker: &Project, fixes: &[&Fix]) -> bool {
        let Reader { request, project, .. } = self.reader;
        if self.reader.later().is_some() && fixes.iter().any(|fix| fix.is_only_for_legacy()) {
            return false;
        }
        let catalog = Catalog::new(project.release);
        // A name that a template lacks in one root may be a variable in another, whose value we cannot see.
        let is_wanted = |fix: &&Fix| {
            let analysis = || self.analysis.get_or_init(|| rules::analyse(project, &catalog));
            let is_same = |own: Fix| own.path == fix.path && own.in_file(fix.file) == fix.finding.fix;
            fix.finding.rule != Rule::UnboundTemplateName || self::fixes(0, project, analysis()).any(is_same)
        };
        let compare = || differences(request, project, &catalog, self.texts).is_empty();
        project.files.root == asker.files.root
            || (fixes.iter().all(is_wanted) && *self.keeps_values.get_or_init(compare))
    }
}

/// An error for each value of a root that the new `texts` would change.
fn differences(request: &Request, project: &Project, catalog: &Catalog, texts: &Texts) -> Vec<Finding> {
    match rewrite::reread(Request { release: Some(project.release), ..request.clone() }, project, texts) {
        Ok(result) => {
            let [original, result] = [project, &result].map(Graph::new);
            Pair::new(&original, &result, |object| original.address(object)).differences(catalog, |_| false)
        }
        Err(cause) => {
            let name = rewrite::name(&project.files);
            let message =
                format!("nothing of {name} is written, since its values cannot be compared: {cause}");
            vec![Finding::new(Rule::ChangedValue, Severity::Error, message)]
        }
    }
}
