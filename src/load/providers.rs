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

impl Loader<'_> {
    pub(super) fn add_providers(&self, project: &mut Project) -> Result<(), LoadError> {
        let (files, path) = (&project.files, self.root.join(LOCK_FILE));
        let mut locked = Vec::new();
        if project.release.predates_provider_sources() {
            let plugins =
                files.below(&self.data_folder.join("plugins").to_string_lossy(), 2).unwrap_or_default();
            locked.extend(plugins.iter().filter_map(|path| {
                let (name, rest) = path.split_once("terraform-provider-")?.1.split_once("_v")?;
                Some((
                    ProviderAddr::parse(name),
                    Version::parse(rest.trim_end_matches(".exe").split('_').next()?)?,
                ))
            }));
        } else if files.vfs.is_file(&path) {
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
            Providers::new(modules.map(|it| &**it), &locked, &self.request.exports, project.release);
        Ok(())
    }
}

impl Project {
    /// The provider that has this local name in a module.
    pub(crate) fn provider(&self, module: usize, name: &str) -> Option<&Provider> {
        self.providers.get(&ProviderAddr::named(&self.modules[module].config, name, self.release))
    }

    pub(crate) fn schema(&self, module: usize, resource: &Resource) -> Option<Arc<Schema>> {
        self.provider(module, &resource.provider.name)?.resource(&resource.name)
    }
}
