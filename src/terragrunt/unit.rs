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
    evaluation::{Document, Evaluation, Run},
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

impl Unit {
    /// The folder that it takes its code from, if that is another.
    pub(crate) fn source(&self) -> Option<PathBuf> {
        self.working.module.clone().filter(|it| *it != self.working.own)
    }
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
        if all.any(|it| (it.is_error() && it.rule != Rule::MissingOutput) || run.lacks_include.get()) {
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
        self.add_hooks(working);
        working.left_out.extend(config.left_out.iter().cloned());
        working.taken_in.clone_from(&config.taken_in);
        self.add_inputs(&config, working);
        config.extra_arguments.iter().for_each(|it| add_arguments(it, working));
        let named = ["TG_TF_PATH", "TERRAGRUNT_TFPATH"]
            .iter()
            .find_map(|it| self.run.variable(it).filter(|it| !it.is_empty()));
        working.binary = named.or_else(|| match config.setting("terraform_binary") {
            Some(name) => name.as_str().map(SmolStr::to_string),
            None => self.run.reader.program().map(Into::into),
        });

        self.add_order(&config, unit);
        let working = &mut unit.working;
        let covers_apply =
            |it: &Value| it.as_str().is_some_and(|it| matches!(&**it, "all" | "all_except_output" | "apply"));
        let exclude = config.exclude.as_ref().filter(|it| it.list("actions").iter().any(covers_apply));
        let conditions = [exclude.and_then(|it| it.get("if")), config.setting("skip").cloned()];
        let is_unsure = conditions.iter().flatten().any(|it| !it.is_concrete());
        if is_unsure {
            let message = "tfstage cannot see whether this unit is excluded, so --recursive leaves it out";
            let span = exclude.map_or(working.source, |it| it.header(&working.sources));
            working.findings.push(Finding::new(Rule::InvalidValue, Severity::Warning, message).at(span));
        }
        let exclude = exclude.filter(|it| it.is("if", true));
        let has_code = config.source.is_some()
            || working.has_unseen_code
            || working.generated.keys().any(|it| load::is_configuration(it))
            || load::holds_configuration(&working.own).unwrap_or(true);
        unit.is_excluded =
            exclude.is_some() || config.setting("skip") == Some(&true.into()) || is_unsure || !has_code;
        unit.excludes_dependencies = exclude.is_some_and(|it| it.is("exclude_dependencies", true));
        working.module = working.module.take().filter(|_| has_code);
        unit.included = self.included.iter().map(|it| it.path.clone()).collect();
        let all = self.findings.take().into_iter().unique_by(|it| it.span);
        let (objections, others): (Vec<_>, Vec<_>) = all.partition(|it| self.run.is_objection(it));
        working.objections.extend(objections);
        working.findings.extend(others);
    }

    fn add_order(&self, config: &Config, unit: &mut Unit) {
        let (own, others) =
            (self.dependencies.get().map_or(&[][..], Vec::as_slice), self.run.dependencies.take());
        // What another file has from its dependencies lies under these two names.
        let text = |it: &Document| self.run.reader.sources.text(it.tree.body.span);
        let reads_others =
            self.documents().map(text).any(|it| it.contains(".dependency") || it.contains(".inputs"));
        let others = others.iter().filter(|it| {
            it.read_folder().is_some_and(|it| it != self.run.unit) && (reads_others || !it.is_mocked())
        });
        let dependencies = own.iter().chain(others.unique_by(|it| it.section.span)).collect_vec();
        for it in &dependencies {
            it.judge(&mut unit.working);
        }
        unit.dependencies = dependencies.iter().filter_map(|it| it.read_folder()).unique().collect();
        let paths =
            config.paths.iter().flat_map(|it| it.list("paths").into_iter().map(|path| (path, it.span)));
        // For the order alone, a plain folder will do.
        let paths = paths.filter_map(|(path, span)| {
            let path = path.as_str()?;
            let folder =
                load::real_path(&self.own.folder().join(path.as_str())).ok().filter(|it| it.is_dir());
            folder.or_else(|| self.unit_at(path, span))
        });
        unit.after =
            dependencies.iter().filter_map(|it| it.folder.clone()).chain(paths).sorted().dedup().collect();
    }

    /// A hook that names such a file may well write it.
    fn add_hooks(&self, working: &mut WorkingFolder) {
        let settings = self.documents().flat_map(|it| it.tree.body.blocks("terraform"));
        let hooks = settings.flat_map(|it| it.body.blocks("before_hook").chain(it.body.blocks("after_hook")));
        for command in hooks.filter_map(|it| it.body.attribute("execute")) {
            let words = working.sources.text(command.span).split(['"', '\'', ' ', '\\', ';']);
            working.has_unseen_code |= words.clone().any(|it| load::is_configuration(it.as_ref()));
            working.has_unseen_inputs |= words.into_iter().any(load::is_variable_file);
        }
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
    let covers =
        |command| section.list("commands").iter().any(|it| it.as_str().is_none_or(|it| it == command));
    let arguments = section.list("arguments");
    let words = arguments.iter().filter_map(Value::as_str);
    if covers("init") {
        let joined = words.clone().join("\n").replace("-backend-config\n", "-backend-config=");
        let settings = joined.lines().filter_map(|it| it.strip_prefix("-backend-config=")?.split_once('='));
        working.backend_settings.extend(settings.map(|(name, value)| (name.into(), value.into())));
    }
    let has_values =
        ["env_vars", "required_var_files", "optional_var_files"].iter().any(|it| section.get(it).is_some())
            || words.clone().any(|it| it.starts_with("-var"));
    working.plans_otherwise |= has_values && covers("plan") != covers("apply");
    if !covers("apply") {
        return;
    }
    let mut inherited = Vec::new();
    if let Some(Value::Map(variables)) = section.get("env_vars") {
        for (name, value) in variables.iter() {
            let text = crate::value::convert::convert(value, &Type::String).unwrap_or_else(|_| value.clone());
            if let Some(name) = name.strip_prefix("TF_VAR_") {
                let value = Opaque::derived(Type::Any, [&text]).map_or_else(|| text.clone(), Value::from);
                working.inputs.insert(name.into(), Input { value, text, overrides: true });
            } else if matches!(&**name, "TF_CLI_ARGS" | "TF_CLI_ARGS_apply") {
                working.has_unseen_inputs |= !text.is_concrete();
                working.plans_otherwise |= name != "TF_CLI_ARGS";
                inherited.splice(..0, text.as_str().and_then(|it| shlex::split(it)).unwrap_or_default());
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
        ([inherited, texts("arguments")].concat(), texts("required_var_files"), texts("optional_var_files"));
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
