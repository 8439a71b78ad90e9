//! What lies around a root module and tells which release it runs on, or what it is given.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{Files, LoadedModule, Project, listing::is_for_opentofu, pins::pinned, read::read_regular_file};
use crate::{release::Release, source::FileId, syntax::Item};

pub(super) const LOCK_FILE: &str = ".terraform.lock.hcl";

/// What only 0.13 and later leave in a root, and the settings of the Terragrunt for 0.12 and later.
const LATER_PATHS: [&str; 3] =
    [".terraform/providers", ".terraform/plugins/selections.json", "terragrunt.hcl"];

impl Project {
    /// The release that wrote the state, or else that of another local workspace.
    pub(crate) fn last_writer(&self) -> Option<Release> {
        #[derive(Deserialize)]
        struct Header {
            terraform_version: String,
        }
        let of_workspace = |folder: PathBuf| {
            let header: Header =
                serde_json::from_slice(&read_regular_file(&folder.join("terraform.tfstate")).ok()?).ok()?;
            Release::named(&header.terraform_version, false)
        };
        let others = || {
            let folders = fs::read_dir(self.files.root.join("terraform.tfstate.d")).ok()?.flatten();
            folders.filter_map(|it| of_workspace(it.path())).min_by_key(|it| !it.is_legacy())
        };
        self.state
            .written_by
            .as_ref()
            .and_then(|it| Release::named(it, self.state.by_opentofu))
            .or_else(others)
    }

    /// Its name, if there is one. Terraform has written it since 0.14.
    pub(crate) fn lock_file(&self) -> Option<&'static str> {
        self.files.root.join(LOCK_FILE).exists().then_some(LOCK_FILE)
    }

    /// What a version manager selects, with the name of its file.
    pub(crate) fn pinned_release(&self) -> Option<(Release, &'static str)> {
        pinned(&self.files.root).into_iter().min_by_key(|(release, _)| !release.is_legacy())
    }

    /// Something in its folder or its code that 0.11 neither makes nor runs.
    pub(crate) fn sign_of_later_release(&self) -> Option<&'static str> {
        let is_later = |LoadedModule { hints, config, downloaded, .. }: &LoadedModule| {
            let has_cloud = config.terraform.backend.as_ref().is_some_and(|(name, _)| name.text == "cloud");
            !downloaded && (hints.later || has_cloud || !config.terraform.required_providers.is_empty())
        };
        let in_code = || self.modules.iter().any(is_later).then_some("its code");
        self.files.left_by_later_release().or_else(in_code)
    }

    /// Those of these files that set one of its variables, or that are encrypted and so may.
    pub(crate) fn variable_files_among(&self, paths: &[PathBuf]) -> Vec<FileId> {
        let (files, variables) = (&self.files, &self.modules[0].config.variables);
        let is_declared = |item: &Item| variables.iter().any(|it| it.name == item.name().text);
        let sets_variable = |&file: &FileId| {
            let text = &files.sources.file(file).text;
            let mut trees = [Release::V0_11, Release::V1].into_iter().map(|it| files.parse_values(file, it));
            (files.is_encrypted(file) && !files.shows_names(file) && !variables.is_empty())
                || (variables.iter().any(|it| text.contains(it.name.as_str()))
                    && trees.find_map(Result::ok).is_some_and(|it| it.body.items.iter().any(is_declared)))
        };
        paths.iter().filter_map(|path| files.add(path).ok()).filter(sets_variable).collect()
    }
}

impl Files {
    pub(super) fn left_by_later_release(&self) -> Option<&'static str> {
        const MANIFEST: &str = ".terraform/modules/modules.json";
        // Only later releases list the root module itself.
        let lists_root = |path: &Path| {
            let manifest: serde_json::Value = serde_json::from_slice(&read_regular_file(path).ok()?).ok()?;
            manifest["Modules"].as_array()?.iter().any(|it| it["Key"] == "").then_some(MANIFEST)
        };
        let has_tofu_files =
            || self.names(&self.root).is_ok_and(|it| it.iter().any(|it| is_for_opentofu(it)));
        let left = LATER_PATHS.into_iter().find(|it| self.root.join(it).exists());
        left.or_else(|| lists_root(&self.root.join(MANIFEST)))
            .or_else(|| has_tofu_files().then_some("a .tofu file"))
    }
}

/// Whether the environment gives `old` a value that it does not give `new`.
pub(crate) fn sets_only_old_name(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|name| env::var_os(format!("TF_VAR_{name}")));
    old.is_some() && old != new
}
