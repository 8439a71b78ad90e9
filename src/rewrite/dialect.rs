//! Which language the files of a folder are written in, and what shows that a root runs on 0.12 or later.
//!
//! Much code parses in both languages and means something else in each, so its looks decide nothing.

use itertools::Itertools;

use crate::{
    address::{Mode, ResourceName},
    config::{first_non_constant, is_map, is_reserved},
    diagnostic::Finding,
    load::Project,
    provider::{Provider, ProviderAddr},
    release::{Constraint, Release},
    source::FileId,
    syntax::{Block, File, Item},
};

/// The maps that 0.11 code most often writes as blocks.
const USUAL_MAPS: [&str; 4] = ["keepers", "tags", "triggers", "vars"];

#[derive(Default)]
pub(crate) struct Contents {
    /// The files that 0.11 parses.
    pub(crate) legacy: Vec<LegacyFile>,
    /// Of the files that parse in neither language.
    pub(crate) faults: Vec<Finding>,
    /// A file of its configuration parses only as 0.12.
    pub(crate) has_later_file: bool,
}

pub(crate) struct LegacyFile {
    pub(crate) file: FileId,
    pub(crate) tree: File,
    pub(crate) holds_values: bool,
    /// 0.12 takes it too, and may read it in another way.
    pub(crate) is_ambiguous: bool,
}

/// Why a root is taken to run on 0.12 or later.
#[derive(Clone, Debug)]
pub(crate) struct Later {
    /// Completes "as … shows".
    pub(crate) sign: String,
    /// It is the state or the code, and not what lies around them.
    pub(crate) is_certain: bool,
}

/// `setting` is a release that is named for it outside Terraform, with the place.
pub(crate) fn later(project: &Project, setting: Option<(Release, &str)>) -> Option<Later> {
    let sign = |sign: &str, is_certain| Some(Later { sign: sign.into(), is_certain });
    let writer = project.last_writer();
    if writer.is_some_and(|it| !it.is_legacy()) {
        return sign("its state", true);
    }
    let local = project.modules.iter().enumerate().filter(|(_, module)| !module.downloaded);
    let modules = local.unique_by(|(_, module)| module.files.first()).map(|(at, _)| at).collect_vec();
    let read = |&at: &usize| Contents::of(project, at, if at == 0 { &project.variable_files } else { &[] });
    let folders = modules.iter().map(read).collect_vec();
    let has_later_file = folders.iter().any(|it| it.has_later_file);
    let lock_file = project.lock_file();
    if folders.iter().any(Contents::needs_legacy) {
        // Code for 0.11 may have been pasted into a later root.
        let own = folders.first()?.has_later_file.then_some("its code");
        return sign(lock_file.or(own).filter(|_| writer.is_none())?, false);
    }
    if writer.is_some() && lock_file.is_none() {
        return None;
    }
    if folders.first()?.has_later_file || requires_later(project, 0) {
        return sign("its code", true);
    }
    if has_later_file || modules.iter().any(|&at| requires_later(project, at)) {
        return sign("the code of its modules", false);
    }
    match setting.or_else(|| project.pinned_release()) {
        Some((release, file)) if !release.is_legacy() => sign(file, false),
        Some(_) => sign(lock_file?, false),
        None => sign(lock_file.or_else(|| project.sign_of_later_release())?, false),
    }
}

pub(crate) fn requires_later(project: &Project, module: usize) -> bool {
    let required = project.modules[module].config.terraform.required_versions.iter();
    let allowed =
        Release::candidates(&required.filter_map(|text| Constraint::parse(&text.text)).collect_vec());
    !allowed.is_empty() && !allowed.iter().any(|it| it.is_legacy())
}

impl Contents {
    /// Encrypted variable files are left out.
    pub(crate) fn of(project: &Project, module: usize, variable_files: &[FileId]) -> Self {
        let (files, mut contents) = (&project.files, Self::default());
        let configuration = project.modules[module].files.iter().map(|&file| (file, false));
        let plain = variable_files.iter().filter(|&&file| !files.is_encrypted(file));
        for (file, holds_values) in configuration.chain(plain.map(|&file| (file, true))) {
            let parse = |release| {
                if holds_values {
                    files.parse_values(file, release)
                } else {
                    files.parse_configuration(file, release)
                }
            };
            // A word that lacks its quotes parses as a reference, which no variable file may hold.
            let later = parse(Release::V0_12).ok().filter(|it| !holds_values || is_constant(it));
            let (tree, holds_values) = match parse(Release::V0_11) {
                // A variable file may have any name.
                Ok(tree) if !holds_values && tree.body.items.iter().any(is_assignment) => {
                    (files.parse_values(file, Release::V0_11).unwrap_or(tree), true)
                }
                Ok(tree) if !holds_values && tree.body.items.iter().any(is_misnamed) => {
                    let own = project.findings.iter().filter(|it| it.span.is_some_and(|it| it.file == file));
                    contents.faults.extend(own.filter(|it| it.is_error()).cloned());
                    continue;
                }
                Ok(tree) => (tree, holds_values),
                Err(_) if later.is_some() => {
                    contents.has_later_file |= !holds_values;
                    continue;
                }
                Err(fault) => {
                    contents.faults.push(*fault);
                    continue;
                }
            };
            let is_refused = |item: &Item| match item {
                Item::Block(block) => holds_values || is_refused(block),
                Item::Attribute(it) => holds_values && is_reserved(&it.name.text),
            };
            // JSON does not tell a block from a map.
            let is_ambiguous = later.is_some_and(|it| {
                files.is_json(file, Release::V0_12) || !it.body.items.iter().any(is_refused)
            });
            contents.legacy.push(LegacyFile { file, tree, holds_values, is_ambiguous });
        }
        contents
    }

    /// Whether it holds a file that no later release takes.
    pub(crate) fn needs_legacy(&self) -> bool {
        self.legacy.iter().any(|it| !it.is_ambiguous)
    }
}

fn is_constant(file: &File) -> bool {
    let mut holds = true;
    file.body.visit_values(&mut |value| holds &= first_non_constant(value).is_none());
    holds
}

fn is_assignment(item: &Item) -> bool {
    matches!(item, Item::Attribute(attribute) if !is_map(&attribute.value))
}

fn is_misnamed(item: &Item) -> bool {
    matches!(item, Item::Block(it) if matches!(&*it.kind.text, "data" | "resource") && !matches!(it.labels.len(), 0 | 2))
}

/// Whether 0.12 parses it only to refuse it.
fn is_refused(block: &Block) -> bool {
    let label = block.labels.first().map_or("", |label| label.text.as_str());
    let is_usual_map = |name: &str| {
        let mode = if block.kind.text == "data" { Mode::Data } else { Mode::Managed };
        let resource = ResourceName { mode, kind: label.into(), name: "".into() };
        let provider = ProviderAddr::parse(label.split('_').next().unwrap_or_default());
        let schema = || Provider::new(&provider, &[], None, Release::V0_11).resource(&resource);
        USUAL_MAPS.contains(&name)
            && schema().is_some_and(|it| it.field(name).is_some_and(|it| it.nested.is_none()))
    };
    let is_wrong = |item: &Item| match (block.kind.text.as_str(), item.name().text.as_str(), item) {
        ("resource", "lifecycle", Item::Attribute(_))
        | ("variable", "default", Item::Block(_))
        | ("locals", _, Item::Block(_)) => true,
        ("module", name, Item::Block(_)) => name != "lifecycle",
        ("resource" | "data", name, Item::Block(_)) => is_usual_map(name),
        _ => false,
    };
    (block.kind.text == "variable" && is_reserved(label)) || block.body.items.iter().any(is_wrong)
}
