//! The providers of a project, in the versions that `terraform init` chose.

use std::sync::Arc;

use itertools::Itertools;

use super::{LoadError, Loader, Project, surroundings::LOCK_FILE};
use crate::{
    config::Resource,
    diagnostic::{Finding, Severity},
    provider::{Provider, ProviderAddr, Providers, Schema},
    release::{Release, Version},
    syntax::Block,
};

const SELECTIONS: &str = "plugins/selections.json";

impl Loader<'_> {
    pub(super) fn add_providers(&self, project: &mut Project) -> Result<(), LoadError> {
        let (files, path) = (&project.files, self.root.join(LOCK_FILE));
        let mut locked = Vec::new();
        let installer = self.request.upgraded_from.filter(|_| !files.vfs.is_file(&path));
        let installer =
            installer.map_or(project.release, |it| if it.is_legacy() { Release::V0_12 } else { it });
        if installer.predates_provider_sources() {
            locked = self.plugins(project);
        } else if !files.vfs.is_file(&path) {
            locked = self.selections(project)?;
        } else {
            let entry = |block: &Block| {
                let version = Version::parse(block.body.attribute("version")?.as_str()?)?;
                Some((ProviderAddr::parse(&block.labels.first()?.text), version))
            };
            match files.parse_configuration(files.add(&path)?, Release::V1) {
                Ok(file) => locked.extend(file.body.blocks("provider").filter_map(entry)),
                Err(fault) => project.findings.push(Finding { severity: Severity::Warning, ..*fault }),
            }
        }
        let modules = project.modules.iter().map(|it| &it.config).unique_by(|it| Arc::as_ptr(it));
        project.providers =
            Providers::new(modules.map(|it| &**it), &locked, &self.request.exports, installer);
        Ok(())
    }

    /// What the `init` of 0.11 and 0.12 has downloaded, the newest first.
    fn plugins(&self, project: &Project) -> Vec<(ProviderAddr, Version)> {
        let paths =
            project.files.below(&self.data_folder.join("plugins").to_string_lossy(), 2).unwrap_or_default();
        let plugin = |path: &String| {
            let (name, rest) = path.split_once("terraform-provider-")?.1.split_once("_v")?;
            Some((
                ProviderAddr::parse(name),
                Version::parse(rest.trim_end_matches(".exe").split('_').next()?)?,
            ))
        };
        paths.iter().filter_map(plugin).sorted_by_key(|(_, version)| std::cmp::Reverse(*version)).collect()
    }

    /// What the `init` of 0.13 has chosen.
    fn selections(&self, project: &Project) -> Result<Vec<(ProviderAddr, Version)>, LoadError> {
        let text = project.files.optional_text(&self.data_folder.join(SELECTIONS))?.unwrap_or_default();
        let all: serde_json::Map<_, _> = serde_json::from_str(&text).unwrap_or_default();
        Ok(all
            .iter()
            .filter_map(|(name, it)| {
                Some((ProviderAddr::parse(name), Version::parse(it["version"].as_str()?)?))
            })
            .collect())
    }
}

impl Project {
    /// 0.12 or 0.13, where the `init` of one of them has left its providers. 0.11 leaves them as 0.12 does.
    pub(crate) fn installer(&self) -> Option<Release> {
        let plugins =
            self.files.below(&self.data_folder.join("plugins").to_string_lossy(), 2).unwrap_or_default();
        let by_0_13 = self.data_folder.join(SELECTIONS).exists().then_some(Release::V0_13);
        by_0_13.or(plugins.iter().any(|it| it.ends_with("/lock.json")).then_some(Release::V0_12))
    }

    /// The provider that has this local name in a module.
    pub(crate) fn provider(&self, module: usize, name: &str) -> Option<&Provider> {
        self.providers.get(&ProviderAddr::named(&self.modules[module].config, name, self.release))
    }

    pub(crate) fn schema(&self, module: usize, resource: &Resource) -> Option<Arc<Schema>> {
        self.provider(module, &resource.provider.name)?.resource(&resource.name)
    }
}
