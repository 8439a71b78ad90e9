//! `tfstage completions` and `tfstage man`, both made from the definitions of the flags.

use std::{fs, path::PathBuf};

use clap::{Args, Command};
use clap_complete::Shell;

use super::{Error, Status, output};

/// Print the completion script for a shell
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  source <(tfstage completions bash)
  tfstage completions fish > ~/.config/fish/completions/tfstage.fish")]
pub(super) struct Completions {
    /// The shell that will read it
    shell: Shell,
}

/// Print the man page, or write one for each command
#[derive(Debug, Args)]
#[command(after_long_help = "\
Examples:
  tfstage man | man -l -
  tfstage man --out ~/.local/share/man/man1")]
pub(super) struct Man {
    /// The folder to write tfstage.1, tfstage-plan.1 and the rest in
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn completions(arguments: &Completions, mut command: Command) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "tfstage", &mut script);
    output::exact(&String::from_utf8_lossy(&script)).map(|()| Status::Clean)
}

pub(super) fn man(arguments: &Man, command: Command) -> Result<Status, Error> {
    let command = command.disable_help_subcommand(true);
    if let Some(folder) = &arguments.out {
        let written = fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
        written.map_err(|cause| Error::Unwritable(folder.clone(), cause))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page).map_err(Error::Output)?;
        output::exact(&String::from_utf8_lossy(&page))?;
    }
    Ok(Status::Clean)
}
