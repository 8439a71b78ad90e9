//! The names that an expression of Terragrunt can use, each worked out when it is first read.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Reader, Upstream, config::Config, config_path, dependency::Dependency, unseen};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    eval::{EvalError, EvalErrorKind, EvalResult, Scope, Texts, modern},
    load::{self, Files},
    release::Release,
    source::Span,
    syntax::{Attribute, Block, Body, Expr, File, Item, Parsed, Reference, Step},
    value::{
        MapKind, Type, Value,
        convert::{convert, without_marks},
    },
};

/// Of locals that read one another, and of files that read one another.
const MAX_DEPTH: usize = 2_000;
const MAX_FILES: usize = 1_000;

#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// Terragrunt fails until the code is changed.
    Invalid,
    /// A file, an input or an apply may clear it, or Terragrunt would go on with a mock.
    Objection,
}

/// All that is evaluated for one unit.
pub(super) struct Run<'a> {
    pub(super) reader: &'a Reader,
    pub(super) unit: &'a Path,
    pub(super) upstream: Upstream<'a>,
    pub(super) texts: Texts,
    /// The variables of our environment that were read, and are set.
    pub(super) surroundings: RefCell<BTreeSet<String>>,
    /// Those of the files that `read_terragrunt_config` has read.
    pub(super) dependencies: RefCell<Vec<Dependency>>,
    /// The path of an `include` is unseen.
    pub(super) lacks_include: Cell<bool>,
    /// By place, the faults that have a rule of their own, and whether the configuration is still valid.
    kinds: RefCell<FxHashMap<Span, (Rule, Fault)>>,
    depth: Cell<usize>,
    files: Cell<usize>,
}

impl<'a> Run<'a> {
    pub(super) fn new(reader: &'a Reader, unit: &'a Path, upstream: Upstream<'a>) -> Self {
        let (texts, surroundings, dependencies, lacks_include, kinds, depth, files) = Default::default();
        Self { reader, unit, upstream, texts, surroundings, dependencies, lacks_include, kinds, depth, files }
    }

    /// One that `try` can catch, as any other.
    pub(super) fn fault(&self, kind: (Rule, Fault), span: Span, message: String) -> EvalError {
        self.kinds.borrow_mut().insert(span, kind);
        EvalError::invalid(span, message)
    }

    pub(super) fn is_objection(&self, finding: &Finding) -> bool {
        finding.span.is_some_and(|it| matches!(self.kinds.borrow().get(&it), Some((_, Fault::Objection))))
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        load::environment_variable(name).inspect(|it| {
            self.surroundings.borrow_mut().extend((!it.is_empty()).then(|| name.to_owned()));
        })
    }

    pub(super) fn nested<T>(&self, span: Span, work: impl FnOnce() -> EvalResult<T>) -> EvalResult<T> {
        if self.depth.get() >= MAX_DEPTH {
            let message = format!("more than {MAX_DEPTH} locals or files lead here, one after another");
            return Err(EvalError::new(span, EvalErrorKind::Limit(message)));
        }
        self.depth.update(|it| it + 1);
        let result = work();
        self.depth.update(|it| it - 1);
        result
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Merge {
    None,
    Shallow,
    Deep,
}

pub(super) struct Document {
    pub(super) path: PathBuf,
    pub(super) tree: Arc<File>,
    files: Files,
    /// Its label, how it is merged, and whether it is exposed.
    pub(super) include: Option<(SmolStr, Merge, bool)>,
    /// `None` while it is being worked out.
    locals: RefCell<FxHashMap<SmolStr, Option<Value>>>,
    /// Where each local is: its block, and its place in that.
    places: FxHashMap<SmolStr, (usize, usize)>,
}

impl Document {
    fn read(run: &Run, path: &Path, from: Option<Span>) -> Parsed<Self> {
        run.files.update(|it| it + 1);
        if let Some(span) = from.filter(|_| run.files.get() > MAX_FILES) {
            let message = format!("this unit reads more than {MAX_FILES} files, or one that reads itself");
            return Err(Box::new(Finding::error(Rule::Limit, span, message)));
        }
        let (tree, mut places) = (run.reader.parse(path, from)?, FxHashMap::default());
        for (block, locals) in tree.body.blocks("locals").enumerate() {
            let names = locals.body.items.iter().map(|it| it.name().text.clone());
            places.extend(names.zip((0..).map(|at| (block, at))));
        }
        let files = run.reader.files(path.parent().unwrap_or(path));
        Ok(Self { path: path.into(), tree, files, include: None, locals: RefCell::default(), places })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.files.root
    }

    fn local(&self, name: &str) -> Option<&Expr> {
        let &(block, at) = self.places.get(name)?;
        match self.tree.body.blocks("locals").nth(block)?.body.items.get(at)? {
            Item::Attribute(attribute) => Some(&attribute.value),
            Item::Block(_) => None,
        }
    }
}

/// One file, with those that it includes.
pub(super) struct Evaluation<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) own: Document,
    pub(super) included: Vec<Document>,
    pub(super) dependencies: OnceCell<Vec<Dependency>>,
    pub(super) findings: RefCell<Vec<Finding>>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(run: &'a Run<'a>, path: &Path, from: Option<Span>) -> Parsed<Self> {
        let (included, dependencies, findings) = Default::default();
        let mut this = Self { run, own: Document::read(run, path, from)?, included, dependencies, findings };
        let included = this.own.tree.body.blocks("include").filter_map(|it| this.include(it)).collect();
        this.included = included;
        Ok(this)
    }

    fn include(&self, block: &Block) -> Option<Document> {
        let scope = self.scope(&self.own);
        let get = |name| block.body.attribute(name).map(|it| scope.value(it));
        let span = block.body.attribute("path").map_or(block.kind.span, |it| it.span);
        let path = match get("path") {
            Some(Value::String(path)) => path,
            Some(Value::Opaque(_)) if self.findings.borrow().is_empty() => {
                let message =
                    "tfstage cannot see which file this includes, so it prints no command for the unit";
                self.run.lacks_include.set(true);
                self.object(Finding::new(Rule::InvalidValue, Severity::Warning, message).at(span));
                return None;
            }
            _ => return self.first_fault(span, "an `include` block needs a `path`"),
        };
        let path = config_path(self.own.folder(), &path);
        let document = Document::read(self.run, &path, Some(span));
        let document = document.map_err(|fault| self.findings.borrow_mut().push(*fault)).ok()?;
        if let Some(nested) = document.tree.body.blocks("include").next() {
            return self.first_fault(nested.kind.span, "an included file cannot include another");
        }
        let merge = match get("merge_strategy").as_ref().and_then(Value::as_str).map(SmolStr::as_str) {
            Some("no_merge") => Merge::None,
            Some("deep") => Merge::Deep,
            _ => Merge::Shallow,
        };
        let label = block.labels.first().map(|it| it.text.clone()).unwrap_or_default();
        Some(Document { include: Some((label, merge, get("expose") == Some(true.into()))), ..document })
    }

    /// No command is printed while it stands.
    pub(super) fn object(&self, finding: Finding) {
        self.run.kinds.borrow_mut().extend(finding.span.map(|it| (it, (finding.rule, Fault::Objection))));
        self.findings.borrow_mut().push(finding);
    }

    /// After another fault, this one would only follow from that.
    pub(super) fn first_fault<T>(&self, span: Span, message: &str) -> Option<T> {
        let mut findings = self.findings.borrow_mut();
        if !findings.iter().any(Finding::is_error) {
            findings.push(Finding::error(Rule::InvalidConfiguration, span, message));
        }
        None
    }

    pub(super) fn scope<'s>(&'s self, document: &'s Document) -> FileScope<'s> {
        FileScope { evaluation: self, document }
    }

    /// The included files in their order, and then its own.
    pub(super) fn documents(&self) -> impl DoubleEndedIterator<Item = &Document> {
        self.included.iter().chain([&self.own])
    }
}

#[derive(Clone, Copy)]
pub(super) struct FileScope<'a> {
    pub(super) evaluation: &'a Evaluation<'a>,
    pub(super) document: &'a Document,
}

impl FileScope<'_> {
    /// A fault becomes a finding, and its value is unseen, so that the rest is still read.
    pub(super) fn value(&self, expr: &Expr) -> Value {
        modern::evaluate(expr, self).map_or_else(|fault| self.recover(&fault), |it| without_marks(&it))
    }

    fn recover(&self, fault: &EvalError) -> Value {
        let (rule, message) = match &*fault.kind {
            EvalErrorKind::Invalid(message) => (Rule::InvalidValue, message.clone()),
            EvalErrorKind::Syntax(message) => (Rule::Syntax, message.clone()),
            EvalErrorKind::Limit(message) => (Rule::Limit, message.clone()),
            EvalErrorKind::UnknownFunction(name) => {
                (Rule::UnknownFunction, format!("Terragrunt has no function {name}()"))
            }
            EvalErrorKind::UnboundTemplateName { name, .. } => {
                (Rule::UnboundTemplateName, format!("the template is given no `{name}`"))
            }
            _ => (Rule::InvalidValue, "this cannot be worked out".into()),
        };
        let rule = self.evaluation.run.kinds.borrow().get(&fault.span).map_or(rule, |(own, _)| *own);
        self.evaluation.findings.borrow_mut().push(Finding::error(rule, fault.span, message));
        unseen(Type::Any, "a value that has a fault")
    }

    fn local(&self, name: &SmolStr, span: Span) -> EvalResult {
        let locals = &self.document.locals;
        if let Some(known) = locals.borrow().get(name) {
            return known
                .clone()
                .ok_or_else(|| EvalError::invalid(span, format!("local.{name} reads itself")));
        }
        let expr = self.document.local(name);
        let expr = expr.ok_or_else(|| EvalError::invalid(span, format!("this file has no local.{name}")))?;
        self.evaluation.run.nested(span, || {
            locals.borrow_mut().insert(name.clone(), None);
            let value = self.value(expr);
            locals.borrow_mut().insert(name.clone(), Some(value.clone()));
            Ok(value)
        })
    }

    pub(super) fn locals(&self) -> Value {
        let all = self.document.tree.body.blocks("locals").flat_map(|it| attributes(&it.body));
        let value =
            |it: &Attribute| self.local(&it.name.text, it.name.span).unwrap_or_else(|it| self.recover(&it));
        Value::map(MapKind::Object, all.map(|it| (it.name.text.clone(), value(it))))
    }

    /// A file's own default comes first.
    fn feature(&self, name: &str, span: Span) -> EvalResult {
        let evaluation = self.evaluation;
        let value = [self.document].into_iter().chain(evaluation.documents().rev()).find_map(|document| {
            let mut blocks = document.tree.body.blocks("feature");
            let default =
                blocks.find(|it| it.labels.iter().any(|it| it.text == name))?.body.attribute("default")?;
            Some(evaluation.run.nested(span, || Ok(evaluation.scope(document).value(default))))
        });
        let value =
            value.ok_or_else(|| EvalError::invalid(span, format!("there is no feature \"{name}\"")))??;
        let flags = evaluation.run.variable("TG_FEATURE").unwrap_or_default();
        let flagged = flags.rsplit(',').find_map(|it| it.trim().strip_prefix(name)?.strip_prefix('='));
        let typed = |text: &str| {
            convert(&text.into(), &value.ty()).unwrap_or_else(|_| unseen(value.ty(), "TG_FEATURE"))
        };
        let value = flagged.map(typed).unwrap_or(value);
        Ok(Value::map(MapKind::Object, [("value".into(), value)]))
    }

    /// A file with no label is named by `include` alone.
    fn exposed<'s>(&self, steps: &'s [Step], span: Span) -> EvalResult<(Value, &'s [Step])> {
        let name_at = |at: usize| steps.get(at).and_then(name_of);
        let found = self.evaluation.included.iter().rev().find_map(|document| match &document.include {
            Some((label, _, true)) if label.is_empty() => Some((document, 0)),
            Some((label, _, true)) if name_at(0).as_ref() == Some(label) => Some((document, 1)),
            _ => None,
        });
        let Some((document, at)) = found else {
            if self.evaluation.included.len() < self.evaluation.own.tree.body.blocks("include").count() {
                return Ok((unseen(Type::Any, "a file that cannot be read"), &[]));
            }
            return Err(EvalError::invalid(span, "no `include` block of this name has `expose = true`"));
        };
        let scope = self.evaluation.scope(document);
        self.evaluation.run.nested(span, || {
            Ok(match name_at(at).as_deref() {
                Some("locals") => (scope.locals(), &steps[at + 1..]),
                _ => (Config::of(scope).as_value(scope), &steps[at..]),
            })
        })
    }

    /// What a stack has given to the unit.
    fn values(&self, span: Span) -> EvalResult {
        let (run, path) = (self.evaluation.run, self.evaluation.own.folder().join("terragrunt.values.hcl"));
        let tree = run.reader.parse(&path, Some(span)).map_err(|it| EvalError::invalid(span, it.message))?;
        let values = || attributes(&tree.body).map(|it| (it.name.text.clone(), self.value(&it.value)));
        run.nested(span, || Ok(Value::map(MapKind::Object, values())))
    }
}

impl Scope for FileScope<'_> {
    fn release(&self) -> Release {
        Release::V1
    }

    fn files(&self) -> &Files {
        &self.document.files
    }

    fn texts(&self) -> Option<&Texts> {
        Some(&self.evaluation.run.texts)
    }

    fn call(&self, name: &str, arguments: &[Value], span: Span) -> Option<EvalResult> {
        self.function(name, arguments, span)
    }

    fn resolve<'r>(&self, reference: &'r Reference, span: Span) -> EvalResult<(Value, &'r [Step])> {
        let steps = reference.steps.as_slice();
        match (reference.root.as_str(), steps.first().and_then(name_of)) {
            ("local", Some(name)) => Ok((self.local(&name, span)?, &steps[1..])),
            ("local", None) => Ok((self.locals(), steps)),
            ("feature", Some(name)) => Ok((self.feature(&name, span)?, &steps[1..])),
            ("include", _) => self.exposed(steps, span),
            ("dependency", _) => self.dependency(steps, span),
            ("values", _) => Ok((self.values(span)?, steps)),
            (name, _) => Err(EvalError::invalid(span, format!("Terragrunt has nothing called `{name}`"))),
        }
    }
}

pub(super) fn attributes(body: &Body) -> impl Iterator<Item = &Attribute> {
    body.items.iter().filter_map(|it| if let Item::Attribute(it) = it { Some(it) } else { None })
}

/// `.name` or `["name"]`
pub(super) fn name_of(step: &Step) -> Option<SmolStr> {
    match &step.kind {
        crate::syntax::StepKind::Index(key) => key.as_str().cloned(),
        _ => step.attribute().cloned(),
    }
}
