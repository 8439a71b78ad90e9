//! The fixes that the roots of a run ask for, as far as they suit every root that reads their files.

use std::{cell::OnceCell, collections::BTreeSet, path::PathBuf};

use itertools::Itertools;

use crate::{
    diagnostic::{Applicability, Edit, Finding, Fix, apply_edits},
    graph::Graph,
    load::{Project, Request},
    rewrite::{self, Pair, Reader, Repository, Texts},
    rules::{self, Analysis},
    source::{FileId, Span},
};

pub(crate) struct Edits {
    /// The new text of each file, with a root whose sources hold it.
    pub(crate) texts: Vec<(usize, FileId, String)>,
    /// How many fixes they make.
    pub(crate) count: usize,
    /// For each root, why none of its fixes are made.
    pub(crate) refusals: Vec<Vec<Finding>>,
}

/// What one fix does to one file.
struct Part<'a> {
    root: usize,
    fix: &'a Fix,
    file: FileId,
    path: PathBuf,
    /// Their spans name no file, since each root has an id of its own for it.
    edits: Vec<Edit>,
}

/// Roots that share a file each add their edits to it. Fails with a file in which two overlap.
pub(crate) fn edits(
    roots: &[(&Request, &Project, &[Finding])],
    repository: Option<&Repository>,
) -> Result<Edits, PathBuf> {
    let parts =
        roots.iter().enumerate().flat_map(|(at, (_, project, findings))| parts(at, project, findings));
    let (mut parts, mut refusals) = (parts.collect_vec(), vec![Vec::new(); roots.len()]);
    loop {
        let (mut by_path, mut texts) = (Texts::default(), Vec::new());
        for (path, parts) in parts.iter().into_group_map_by(|part| &part.path) {
            let Part { root, file, .. } = *parts[0];
            let source = roots[root].1.files.sources.file(file);
            let edits = parts.iter().map(|part| &part.edits).unique().flatten();
            let text = apply_edits(&source.text, edits).map_err(|_| source.path.clone())?;
            by_path.insert(path.clone(), text.clone());
            texts.push((root, file, text));
        }
        let others = repository.into_iter().flat_map(|it| &it.roots);
        let others =
            others.map(|reader| Other { reader, texts: &by_path, found: Default::default() }).collect_vec();
        for (root, own) in &parts.iter().chunk_by(|part| part.root) {
            let (request, project, _) = roots[root];
            refusals[root] = differences(request, project, &by_path);
            for (path, own) in own.into_group_map_by(|it| &it.path).into_iter().sorted_by_key(|it| it.0) {
                let is_code = others.iter().any(|it| it.reader.paths.contains(path));
                let reads = |it: &&Other| {
                    if is_code { it.reader.paths.contains(path) } else { !it.reader.names(path).is_empty() }
                };
                let objectors = others.iter().filter(reads).filter(|it| !it.takes(project, &own));
                let names: BTreeSet<_> = objectors.map(|it| it.reader.name()).collect();
                let refusal =
                    (!names.is_empty()).then(|| rewrite::shared_file(&project.files, own[0].file, names));
                refusals[root].extend(refusal.map(|it| it.help("give this root a copy of its own")));
            }
        }
        if parts.extract_if(.., |part| !refusals[part.root].is_empty()).count() == 0 {
            let firsts = parts.iter().filter(|part| part.fix.edits[0].span.file == part.file);
            return Ok(Edits {
                texts,
                count: firsts.unique_by(|it| (&it.path, &it.edits)).count(),
                refusals,
            });
        }
    }
}

fn parts<'a>(root: usize, project: &'a Project, findings: &'a [Finding]) -> impl Iterator<Item = Part<'a>> {
    findings.iter().filter(|it| it.is_fixable()).flat_map(|it| &it.fix).flat_map(move |fix| {
        fix.edits.iter().map(|edit| edit.span.file).unique().map(move |file| {
            let own = fix.edits.iter().filter(|edit| edit.span.file == file);
            let edits = own.map(|it| Edit::replace(Span::new(FileId::default(), it.span.range()), &it.text));
            Part { root, fix, file, path: project.files.key(file), edits: edits.collect() }
        })
    })
}

/// A root of the repository.
struct Other<'a> {
    reader: &'a Reader,
    texts: &'a Texts,
    /// Its analysis, and whether it keeps its values.
    found: (OnceCell<Analysis>, OnceCell<bool>),
}

impl Other<'_> {
    /// Whether it keeps its values after the edits that `asker` has for a file which it reads too.
    fn takes(&self, asker: &Project, wanted: &[&Part]) -> bool {
        let Reader { request, project, .. } = self.reader;
        let is_asker = project.files.root == asker.files.root;
        let suits = |part: &&Part| match part.fix.applicability {
            Applicability::SafeOn0_11 => self.reader.later().is_none(),
            Applicability::SafeWithFinding if !is_asker => {
                let analysis = self.found.0.get_or_init(|| rules::analyse(project));
                parts(0, project, &analysis.findings)
                    .any(|own| own.path == part.path && own.edits == part.edits)
            }
            _ => true,
        };
        let compare = || differences(request, project, self.texts).is_empty();
        wanted.iter().all(suits) && (is_asker || *self.found.1.get_or_init(compare))
    }
}

/// An error for each value of a root that the new `texts` would change.
fn differences(request: &Request, project: &Project, texts: &Texts) -> Vec<Finding> {
    let is_new =
        |it: &&Finding| it.is_error() && project.findings.iter().all(|old| old.message != it.message);
    match &rewrite::reread(Request { release: Some(project.release), ..request.clone() }, project, texts) {
        Err(cause) => vec![rewrite::not_compared(&project.files, cause)],
        Ok(result) if let Some(error) = result.findings.iter().find(is_new) => {
            vec![rewrite::not_compared(&project.files, &error.message)]
        }
        Ok(result) => {
            let [original, result] = [project, result].map(Graph::new);
            Pair::new(&original, &result, |object| original.address(object)).differences(|_| false)
        }
    }
}

#[test]
fn a_fix_edits_each_of_its_files_or_none() {
    use crate::{diagnostic::Rule, load, release::Release};
    let files = [("a.tf", "locals { a = 1 }"), ("b.tf", "output \"b\" { value = local.a }")];
    let (request, project) = load::in_memory(Release::V1, &files);
    let module = &project.modules[0].config;
    let (name, read) = (module.locals[0].name.span, module.outputs[0].value.span);
    let texts = |new: &str| {
        let fix = Fix::new(Applicability::Safe, [Edit::replace(name, "c"), Edit::replace(read, new)]);
        let finding = Finding { fix, ..Finding::error(Rule::Renamed, name, "") };
        let made = edits(&[(&request, &project, &[finding])], None).unwrap();
        (made.count, made.texts.into_iter().map(|it| it.2).sorted().join(" "))
    };
    assert_eq!(texts("local.c"), (1, "locals { c = 1 } output \"b\" { value = local.c }".into()));
    assert_eq!([texts("local.c + 1"), texts("local.")], [(0, String::new()), (0, String::new())]);
}
