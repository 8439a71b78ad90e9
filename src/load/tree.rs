//! Follows the module calls, one level at a time, reading each folder once.

use std::{
    collections::hash_map::Entry,
    iter,
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{
    LoadError, LoadedModule, Loader, Project,
    folder::{self, Folder},
    installed::{CallStep, Installed},
};
use crate::{
    config::ModuleCall,
    diagnostic::{Finding, Rule, Severity},
    release::{Constraint, Construct, Release},
    source::Span,
    syntax::Expr,
};

const MAX_CALLS: usize = 100_000;
const MAX_BLOCKS: usize = 5_000_000;

impl Loader<'_> {
    fn real_folder(&self, path: &Path) -> Option<PathBuf> {
        self.vfs.real_path(path).ok().filter(|it| !self.vfs.is_file(it))
    }

    pub(super) fn add_called_modules(&self, project: &mut Project) -> Result<(), LoadError> {
        let LoadedModule { config, files, path, hints, .. } = &project.modules[0];
        let root = Folder {
            config: Arc::clone(config),
            files: Arc::clone(files),
            hints: *hints,
            findings: Vec::new(),
        };
        let code = Code { folder: self.root.as_path().into(), path: path.clone(), ..Code::default() };
        let mut tree = Tree {
            loader: self,
            installed: Installed::read(&project.files, &self.data_folder)?,
            project,
            codes: vec![Rc::new(code)],
            folders: [(self.root.as_path().into(), root)].into_iter().collect(),
            local: FxHashMap::default(),
            computed: FxHashMap::default(),
            reported: FxHashSet::default(),
            calls: 0,
            blocks: 0,
        };
        let mut done = 0;
        while done < tree.codes.len() {
            let callers = done..tree.codes.len();
            done = callers.end;
            let Some(level) = tree.locate_calls(callers) else { break };
            tree.read_folders(&level)?;
            if !level.into_iter().all(|(caller, code)| tree.add(caller, code)) {
                break;
            }
        }
        Ok(())
    }
}

/// The value of `path.module`, which 0.11 makes absolute.
pub(super) fn module_path(folder: &Path, root: &Path, release: Release) -> SmolStr {
    let relative = pathdiff::diff_paths(folder, root).filter(|_| !release.links_modules());
    let path = path_clean::clean(relative.as_deref().unwrap_or(folder));
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

/// Where a call leads.
struct Code {
    /// With every link followed.
    folder: Arc<Path>,
    path: SmolStr,
    source: SmolStr,
    /// Empty unless it came from a registry.
    version: SmolStr,
    downloaded: bool,
}

impl Default for Code {
    fn default() -> Self {
        let (folder, empty) = (Path::new("").into(), SmolStr::default);
        Self { folder, path: empty(), source: empty(), version: empty(), downloaded: false }
    }
}

/// The caller's place among the modules, and the call's place in it.
type Caller = (usize, usize);

struct Tree<'a> {
    loader: &'a Loader<'a>,
    installed: Installed,
    project: &'a mut Project,
    /// One for each of the project's modules.
    codes: Vec<Rc<Code>>,
    folders: FxHashMap<Arc<Path>, Folder>,
    /// Where each call with a local source leads, whoever calls its module.
    local: FxHashMap<(Span, SmolStr), Option<Rc<Code>>>,
    /// The sources and versions of this level that are no literals, by their caller and place.
    computed: FxHashMap<(usize, Span), SmolStr>,
    /// A call in a folder that is used many times is reported once.
    reported: FxHashSet<Span>,
    calls: usize,
    blocks: usize,
}

impl Tree<'_> {
    /// `None` where there are too many.
    fn locate_calls(&mut self, callers: std::ops::Range<usize>) -> Option<Vec<(Caller, Rc<Code>)>> {
        self.work_out_sources(callers.clone());
        let mut level = Vec::new();
        for module in callers {
            let config = Arc::clone(&self.project.modules[module].config);
            for (index, call) in config.calls.iter().enumerate() {
                self.calls += 1;
                if self.calls > MAX_CALLS {
                    self.too_large(call.span, &format!("{MAX_CALLS} module calls"));
                    return None;
                }
                level.extend(self.locate(module, call).map(|code| ((module, index), code)));
            }
        }
        Some(level)
    }

    fn locate(&mut self, module: usize, call: &ModuleCall) -> Option<Rc<Code>> {
        let Some(source) = self.resolve(module, &call.source) else {
            if self.project.release.takes(Construct::ComputedModuleSource) {
                self.not_installed(module, call, "has a source that tfstage cannot work out");
            }
            return None;
        };
        let is_path = matches!(source.split(['/', '\\']).next(), Some("." | ".." | ""));
        let code = if is_path { None } else { self.fetched(module, call, &source) };
        // 0.11 takes what it cannot place for a path, and unpacks a local archive.
        let code = match code {
            None if is_path || self.project.release.links_modules() => {
                self.local(module, call, &source).or_else(|| self.fetched(module, call, &source))
            }
            // Its `init` links such a path into the folder of the downloads.
            Some(linked) if self.project.release.links_modules() => {
                self.local(module, call, &source).filter(|it| it.folder == linked.folder).or(Some(linked))
            }
            code => code,
        };
        match &code {
            None if is_path => {
                let message = format!("there is no folder `{source}` for module.{}", call.name);
                self.report(
                    module,
                    call,
                    Finding::error(Rule::InvalidConfiguration, call.source.span, message),
                );
            }
            None => self.not_installed(module, call, "is not installed"),
            Some(code)
                if self.ancestors(module).any(|ancestor| self.codes[ancestor].folder == code.folder) =>
            {
                let message = format!("{} calls itself without end", self.address(module, call));
                let finding = Finding::error(Rule::Cycle, call.source.span, message);
                self.report(
                    module,
                    call,
                    finding.label(call.source.span, "this leads back to a caller's folder"),
                );
                return None;
            }
            Some(_) => {}
        }
        code
    }

    fn resolve(&self, module: usize, text: &Expr) -> Option<SmolStr> {
        text.as_str().or_else(|| self.computed.get(&(module, text.span))).cloned()
    }

    /// All at once, since that takes a walk over the project so far.
    fn work_out_sources(&mut self, callers: std::ops::Range<usize>) {
        let calls = callers.flat_map(|module| {
            self.project.modules[module].config.calls.iter().map(move |call| (module, call))
        });
        let texts = calls.flat_map(|(module, call)| {
            iter::once(&call.source).chain(&call.version).map(move |it| (module, it))
        });
        let exprs = texts.filter(|(_, it)| it.as_str().is_none()).collect_vec();
        if !exprs.is_empty() && !self.project.findings.iter().any(Finding::is_error) {
            let found = iter::zip(&exprs, (self.loader.resolve_source)(self.project, &exprs));
            self.computed =
                found.filter_map(|((module, expr), text)| Some(((*module, expr.span), text?))).collect();
        }
    }

    fn local(&mut self, module: usize, call: &ModuleCall, source: &SmolStr) -> Option<Rc<Code>> {
        let entry = match self.local.entry((call.source.span, source.clone())) {
            Entry::Occupied(known) => return known.get().clone(),
            Entry::Vacant(entry) => entry,
        };
        let (caller, release) = (&self.codes[module], self.project.release);
        // 0.11 makes a URL of the path, and so drops a query.
        let path =
            if release.links_modules() { source.split('?').next().unwrap_or_default() } else { source };
        let (written, working) = (Path::new(path), self.loader.request.working.as_ref());
        let folder = path_clean::clean(caller.folder.join(path.replace('\\', "/")));
        // A wrapper copies only the package.
        let package =
            working.and_then(|it| it.package.as_ref()).filter(|_| module == 0 && written.is_relative());
        let folder =
            self.loader.real_folder(&folder).filter(|_| package.is_none_or(|it| folder.starts_with(it)));
        let code = folder.map(|folder| Code {
            path: module_path(&folder, &self.loader.root, release),
            folder: folder.into(),
            source: source.clone(),
            ..Code::default()
        });
        entry.insert(code.map(Rc::new)).clone()
    }

    fn fetched(&self, module: usize, call: &ModuleCall, source: &SmolStr) -> Option<Rc<Code>> {
        let step = |(module, call): (usize, &'_ ModuleCall)| (call.name.clone(), &self.codes[module]);
        let callers: Vec<_> = self.calls_to(module).map(step).collect();
        let steps = callers.iter().rev().map(|(name, code)| CallStep {
            name,
            source: &code.source,
            version: &code.version,
        });
        let steps: Vec<_> = steps.chain([CallStep { name: &call.name, source, version: "" }]).collect();
        let wanted =
            call.version.as_ref().and_then(|version| Constraint::parse(&self.resolve(module, version)?));
        let (root, release) = (&self.loader.root, self.project.release);
        let record = self.installed.find(&steps, wanted.as_ref(), release)?;
        let folder = self.project.files.run_path(&record.folder());
        Some(Rc::new(Code {
            path: module_path(&folder, root, release),
            folder: self.loader.real_folder(&folder)?.into(),
            source: source.clone(),
            version: record.version.as_str().into(),
            downloaded: true,
        }))
    }

    fn read_folders(&mut self, level: &[(Caller, Rc<Code>)]) -> Result<(), LoadError> {
        let folders = level.iter().map(|(_, code)| &code.folder);
        let unread: Vec<_> = folders.filter(|folder| !self.folders.contains_key(*folder)).unique().collect();
        let (files, release) = (&self.project.files, self.project.release);
        // By default one thread may be left with a quarter of them, while the others wait.
        let read: Vec<_> =
            unread.par_iter().with_max_len(1).map(|folder| folder::read(files, folder, release)).collect();
        for (path, folder) in iter::zip(unread, read) {
            let mut folder = folder?;
            self.project.findings.append(&mut folder.findings);
            self.folders.insert(Arc::clone(path), folder);
        }
        Ok(())
    }

    /// Whether there is room for more.
    fn add(&mut self, (module, index): Caller, code: Rc<Code>) -> bool {
        let (caller, folder) = (&self.project.modules[module], &self.folders[&code.folder]);
        let calling = Arc::clone(&caller.config);
        let (call, config) = (&calling.calls[index], &folder.config);
        self.blocks += config.block_count();
        let loaded = LoadedModule {
            config: Arc::clone(config),
            files: Arc::clone(&folder.files),
            caller: Some((module, index)),
            path: code.path.clone(),
            downloaded: code.downloaded || caller.downloaded,
            hints: folder.hints,
        };
        if self.blocks > MAX_BLOCKS {
            self.too_large(call.span, &format!("{MAX_BLOCKS} resources and named values"));
            return false;
        }
        if loaded.files.is_empty() && self.project.release.links_modules() {
            let message = format!("there are no configuration files in `{}`", code.source);
            self.report(module, call, Finding::error(Rule::InvalidConfiguration, call.source.span, message));
        }
        self.project.modules.push(loaded);
        self.codes.push(code);
        true
    }

    /// `module`, then its caller, and so on to the root.
    fn ancestors(&self, module: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(module), |&module| Some(self.project.modules[module].caller?.0))
    }

    /// The same without the root, each with the call that leads to it.
    fn calls_to(&self, module: usize) -> impl Iterator<Item = (usize, &ModuleCall)> {
        self.ancestors(module).filter_map(|module| {
            let (caller, index) = self.project.modules[module].caller?;
            Some((module, &self.project.modules[caller].config.calls[index]))
        })
    }

    fn address(&self, module: usize, call: &ModuleCall) -> String {
        let calls: Vec<_> = iter::once(call).chain(self.calls_to(module).map(|(_, call)| call)).collect();
        calls.iter().rev().map(|call| format!("module.{}", call.name)).join(".")
    }

    fn not_installed(&mut self, module: usize, call: &ModuleCall, problem: &str) {
        let message = format!("{} {problem}, so nothing inside it is analysed", self.address(module, call));
        let finding = Finding::new(Rule::ModuleNotInstalled, Severity::Warning, message)
            .at(call.source.span)
            .help(format!("run `{} init`, and then tfstage again", self.project.program()));
        self.report(module, call, finding);
    }

    fn report(&mut self, module: usize, call: &ModuleCall, finding: Finding) {
        if self.reported.insert(call.span) {
            let finding = finding.about(self.address(module, call));
            self.project.findings.push(finding);
        }
    }

    fn too_large(&mut self, span: Span, limit: &str) {
        let message =
            format!("with this call the configuration has more than {limit}, which is tfstage's limit");
        self.project.findings.push(Finding::error(Rule::Limit, span, message));
    }
}
