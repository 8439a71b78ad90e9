//! From the merged configuration of a unit to the working directory that Terraform gets.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;
use smol_str::SmolStr;

use super::{
    CACHE, FILE_NAME, Reader, STACK_FILE, Upstream,
    config::{Config, Section},
    dependency::Dependency,
    evaluation::{Evaluation, Run},
    functions::json,
    source::Source,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    load::{self, Inherited, Input, Supplier, VariableSource, WorkingFolder},
    source::Span,
    value::{MapKind, Opaque, Type, Value},
};

#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub(crate) working: WorkingFolder,
    /// The folders of the units that come before it.
    pub(crate) after: Vec<PathBuf>,
    /// Those of them whose outputs it may read.
    pub(crate) dependencies: Vec<PathBuf>,
    /// No apply of the whole estate runs it.
    pub(crate) is_excluded: bool,
    pub(crate) excludes_dependencies: bool,
    pub(super) included: Vec<PathBuf>,
}

impl Reader {
    /// `folder` has its links followed. A fault is among the findings.
    pub(crate) fn unit(&self, folder: &Path, upstream: Upstream) -> Unit {
        let (sources, own) = (Arc::clone(&self.sources), folder.to_owned());
        let working = WorkingFolder { sources, own, cache: folder.join(CACHE), ..WorkingFolder::default() };
        let (mut unit, run) = (Unit { working, ..Unit::default() }, Run::new(self, folder, upstream));
        let is_stack = !folder.join(FILE_NAME).exists();
        match Evaluation::new(&run, &folder.join(if is_stack { STACK_FILE } else { FILE_NAME }), None) {
            Ok(evaluation) if is_stack => not_generated(&evaluation, &mut unit),
            Ok(evaluation) => evaluation.fill(&mut unit),
            Err(fault) => {
                let start =
                    || Span::new(self.sources.add(load::from_working_folder(folder), String::new()), 0..0);
                unit.working.source = fault.span.unwrap_or_else(start);
                unit.working.findings.push(*fault);
            }
        }
        let mut all = unit.working.findings.iter().chain(&unit.working.objections);
        if all.any(|it| it.is_error() && it.rule != Rule::MissingOutput) {
            // What is left of it would only seem wrong.
            (unit.working.module, unit.working.generated) = Default::default();
        }
        unit.working.surroundings = run.surroundings.take();
        unit
    }
}

fn not_generated(evaluation: &Evaluation, unit: &mut Unit) {
    let message = "the units of this stack are analysed only once they are generated, and with --recursive";
    let first = evaluation.own.tree.body.items.first().map(|it| it.name().span);
    let finding =
        Finding { span: first, ..Finding::new(Rule::ModuleNotInstalled, Severity::Warning, message) };
    unit.working.findings.push(finding.help("run `terragrunt stack generate`, and then tfstage again"));
    (unit.is_excluded, unit.working.source) = (true, Span { end: 0, ..evaluation.own.tree.body.span });
}

impl Evaluation<'_> {
    fn fill(&self, unit: &mut Unit) {
        let (config, working) = (self.config(), &mut unit.working);
        working.source = Span { end: 0, ..self.own.tree.body.span };
        self.place_source(&config, working);
        config.remote_state.iter().for_each(|it| self.remote_state(it, working));
        config.generate.iter().for_each(|it| self.generate(it, working));
        self.add_inputs(&config, working);
        config.extra_arguments.iter().for_each(|it| add_arguments(it, working));
        let named = ["TG_TF_PATH", "TERRAGRUNT_TFPATH"]
            .iter()
            .find_map(|it| self.run.variable(it).filter(|it| !it.is_empty()));
        working.binary = named.or_else(|| match config.setting("terraform_binary") {
            Some(name) => name.as_str().map(SmolStr::to_string),
            None => ["tofu", "terraform"].into_iter().find(|it| load::is_on_path(it)).map(Into::into),
        });

        let dependencies = self.dependencies.get().map_or(&[][..], Vec::as_slice);
        for it in dependencies {
            it.judge(working);
        }
        unit.dependencies = dependencies.iter().filter_map(Dependency::read_folder).unique().collect();
        let paths =
            config.paths.iter().flat_map(|it| it.list("paths").into_iter().map(|path| (path, it.span)));
        let paths = paths.filter_map(|(path, span)| self.unit_at(path.as_str()?, span));
        unit.after =
            dependencies.iter().filter_map(|it| it.folder.clone()).chain(paths).sorted().dedup().collect();

        let covers_apply =
            |it: &Value| it.as_str().is_some_and(|it| matches!(&**it, "all" | "all_except_output" | "apply"));
        let exclude = config
            .exclude
            .as_ref()
            .filter(|it| it.is("if", true) && it.list("actions").iter().any(covers_apply));
        let has_code = config.source.is_some() || load::holds_configuration(&working.own).unwrap_or(true);
        unit.is_excluded = exclude.is_some() || config.setting("skip") == Some(&true.into()) || !has_code;
        unit.excludes_dependencies = exclude.is_some_and(|it| it.is("exclude_dependencies", true));
        working.module = working.module.take().filter(|_| has_code);
        unit.included = self.included.iter().map(|it| it.path.clone()).collect();
        let all = self.findings.take().into_iter().unique_by(|it| it.span);
        let (objections, others): (Vec<_>, Vec<_>) = all.partition(|it| self.run.is_objection(it));
        working.objections.extend(objections);
        working.findings.extend(others);
    }

    fn place_source(&self, config: &Config, working: &mut WorkingFolder) {
        let unit = self.own.folder();
        let moved = ["TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD"].iter().find_map(|it| self.run.variable(it));
        if let Some(folder) = moved.or_else(|| Some(config.setting("download_dir")?.as_str()?.to_string())) {
            working.cache = path_clean::clean(unit.join(folder));
        }
        let unread = |span, why: &str| {
            let finding = Finding::new(
                Rule::ModuleNotInstalled,
                Severity::Warning,
                format!("{why}, so nothing inside it is analysed"),
            );
            finding.at(span)
        };
        let is_replaced = ["TG_SOURCE", "TG_SOURCE_MAP", "TERRAGRUNT_SOURCE", "TERRAGRUNT_SOURCE_MAP"]
            .iter()
            .any(|it| self.run.variable(it).is_some_and(|it| !it.is_empty()));
        let (text, span) = config.source.clone().unwrap_or((".".into(), working.source));
        working.source = span;
        let Some(text) = text.as_str().filter(|_| !is_replaced) else {
            return working.findings.push(unread(span, "tfstage cannot work out the source of this unit"));
        };
        let source = Source::parse(text, unit);
        let copy = source.in_cache(&working.cache, unit);
        match source.module().map(|it| load::real_path(&it)) {
            Some(Ok(module)) => working.module = Some(module),
            Some(Err(_)) => drop(self.first_fault::<()>(span, "there is no folder at this source")),
            None if source.is_fetched(&working.cache, unit) => {
                (working.module, working.is_downloaded) = (load::real_path(&copy).ok(), true);
            }
            None => {
                let finding = unread(span, "the source of this unit is not in Terragrunt's cache");
                working.findings.push(finding.help("run `terragrunt init`, and then tfstage again"));
            }
        }
        // With no source, some releases of Terragrunt run in the unit itself.
        working.package =
            source.package.filter(|_| config.source.is_some()).and_then(|it| load::real_path(&it).ok());
        working.run_folders = Vec::from_iter(config.source.is_none().then(|| unit.to_owned()));
        working.run_folders.push(copy);
    }

    fn add_inputs(&self, config: &Config, working: &mut WorkingFolder) {
        let (scope, span) = (self.scope(&self.own), working.source);
        let inputs = match &config.inputs {
            Some(Value::Map(inputs)) => inputs,
            other => return working.has_unseen_inputs |= other.is_some(),
        };
        for (name, value) in inputs.iter() {
            let text = match (value, Opaque::derived(Type::String, [value])) {
                (Value::Null(_), _) => continue,
                (Value::String(_), _) => value.clone(),
                (_, Some(unseen)) => unseen.into(),
                _ => {
                    json(value, &scope, span).unwrap_or_else(|_| super::unseen(Type::String, "a large input"))
                }
            };
            // Terraform parses a string, into whatever it may hold.
            let parsed = Opaque::derived(Type::Any, [value]).filter(|_| value.ty() == Type::String);
            let value = parsed.map_or_else(|| value.clone(), Value::from);
            working.inputs.insert(name.clone(), Input { value, text, overrides: false });
        }
        let nulls = inputs
            .iter()
            .filter(|(_, it)| matches!(it, Value::Null(_)))
            .map(|(name, _)| (name.clone(), Value::NULL));
        let nulls = Some(nulls.collect_vec()).filter(|it| !it.is_empty());
        if let Some(Ok(Value::String(text))) =
            nulls.map(|it| json(&Value::map(MapKind::Object, it), &scope, span))
        {
            working.generated.insert(".terragrunt-null-vars.auto.tfvars.json".into(), (text.into(), span));
        }
    }
}

fn add_arguments(section: &Section, working: &mut WorkingFolder) {
    if !section.list("commands").iter().any(|it| it.as_str().is_none_or(|it| it == "apply")) {
        return;
    }
    if let Some(Value::Map(variables)) = section.get("env_vars") {
        for (name, value) in variables.iter() {
            let text = crate::value::convert::convert(value, &Type::String).unwrap_or_else(|_| value.clone());
            if let Some(name) = name.strip_prefix("TF_VAR_") {
                let value = Opaque::derived(Type::Any, [&text]).map_or_else(|| text.clone(), Value::from);
                working.inputs.insert(name.into(), Input { value, text, overrides: true });
            } else if let Some(text) = text.as_str().filter(|_| name.starts_with("TF_")) {
                working.environment.insert(name.to_string(), text.to_string());
            }
        }
    }
    let mut texts = |name| {
        let all = section.list(name);
        working.has_unseen_inputs |= !all.iter().all(Value::is_concrete);
        all.iter().filter_map(Value::as_str).map(SmolStr::to_string).collect_vec()
    };
    let (words, required, optional) =
        (texts("arguments"), texts("required_var_files"), texts("optional_var_files"));
    // A relative path starts in the working directory, where the unit's files lie over those of the module.
    let place = |path: &Path| {
        let folders = working.module.iter().chain(working.run_folders.last());
        let mut all = std::iter::once(&working.own).chain(folders).map(|it| path_clean::clean(it.join(path)));
        all.find(|it| it.exists()).unwrap_or_else(|| working.own.join(path))
    };
    let flagged = Inherited::new(Supplier::ApplyArguments, &words, Path::new(".")).variables.into_iter();
    let flagged = flagged
        .map(|it| if let VariableSource::File(path) = it { VariableSource::File(place(&path)) } else { it });
    let optional = optional.iter().map(|it| place(it.as_ref())).filter(|it| it.exists());
    let files = required.iter().map(|it| place(it.as_ref())).chain(optional).map(VariableSource::File);
    let all = flagged.chain(files).collect_vec();
    working.variables.extend(all);
}
