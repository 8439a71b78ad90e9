//! The flags that mean what they mean to `terraform plan`.

use clap::Args;

use crate::{address::Address, config::parse_address, load::Options};

#[derive(Debug, Args)]
#[command(next_help_heading = "Planning options")]
pub(super) struct OptionFlags {
    /// Destroy all that the state holds
    #[arg(long)]
    destroy: bool,
    /// Only this resource or module, and what it depends on
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    target: Vec<Address>,
    /// Replace this instance, once
    #[arg(long, value_name = "ADDRESS", value_parser = resource, conflicts_with = "destroy")]
    replace: Vec<Address>,
}

impl OptionFlags {
    pub(super) fn options(&self) -> Options {
        Options {
            destroy: self.destroy,
            targets: self.target.clone(),
            replace: self.replace.clone(),
            ..Options::default()
        }
    }
}

fn address(text: &str) -> Result<Address, String> {
    parse_address(text).ok_or_else(|| {
        r#"write an address such as 'module.pool["a"].aws_instance.node[0]', in quotes"#.into()
    })
}

pub(super) fn resource(text: &str) -> Result<Address, String> {
    Some(address(text)?)
        .filter(|it| it.resource.is_some())
        .ok_or_else(|| "this names a module, and not a resource".into())
}
