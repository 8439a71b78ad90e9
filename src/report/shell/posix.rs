//! Steps for a POSIX shell.

use itertools::Itertools;

use super::holder;
use crate::{
    runbook::{Call, Check, Command, Pattern, Setting, Source, Step, Word},
    words::is_active,
};

/// The whole step, so that no part of it runs where an earlier one has failed. It never ends the shell.
pub(crate) fn line(step: &Step) -> String {
    chain(&step.commands)
}

/// A line for each command, for a script under `set -e`, which passes over a failure before `&&`.
pub(in crate::report) fn script_lines(step: &Step) -> Vec<String> {
    let abort = |complaint: &str| format!("{{ echo {} >&2; exit 1; }}", quote(complaint));
    let line = |it: &Command| match it {
        Command::Require(_, complaint) => format!("{} || {}", command(it), abort(complaint)),
        Command::Confirm(_) => format!("{} || {}", command(it), abort("the plan was not approved")),
        _ => command(it),
    };
    step.commands.iter().map(line).collect()
}

fn chain(commands: &[Command]) -> String {
    let part = |it: &Command| match it {
        Command::RunOr(..) if commands.len() > 1 => format!("{{ {}; }}", command(it)),
        _ => command(it),
    };
    commands.iter().map(part).join(" && ")
}

fn command(command: &Command) -> String {
    match command {
        Command::Run(it) => call(it),
        Command::RunOr(first, second) => format!("{} || {}", call(first), call(second)),
        Command::Require(it, _) => check(it),
        Command::Confirm(question) => {
            format!("printf %s {} && read -r answer && [ \"$answer\" = yes ]", quote(question))
        }
        Command::When(condition, it) => format!("if {}; then {}; fi", check(condition), call(it)),
        Command::MakeIgnoredFolder(folder) => {
            format!("mkdir -p {0} && echo '*' > {0}/.gitignore", quote(folder))
        }
        Command::SaveState { copy, folder, workspace } => {
            let start = match workspace {
                Setting::Text(name) => quote(&format!("{folder}/{name}.tfstate.")),
                _ => format!("{}/\"$workspace\".tfstate.", quote(folder)),
            };
            format!("{} > \"$(mktemp {start}XXXXXX)\"", call(copy))
        }
        Command::IfApplied { pull, commands } => {
            format!(
                "{0} >/dev/null && if {0} | grep -Ee '\"(primary|instances|value)\":' >/dev/null; then {1}; fi",
                call(pull),
                chain(commands)
            )
        }
        // Terraform prints its warnings among the names.
        Command::InOtherWorkspaces { list, current, commands } => format!(
            "( for workspace in $({} | sed -n 's/^[* ] \\([^ ]*\\)$/\\1/p'); do [ \"$workspace\" = {} ] || {{ {}; }} || exit; done )",
            call(list),
            quote(current),
            chain(commands)
        ),
    }
}

/// `grep -q` would stop reading, and fail the pipe under `pipefail`.
fn check(Check { source, pattern, is_expected }: &Check) -> String {
    let source = match source {
        Source::Output(it) => call(it),
        Source::Variable(name) => format!("printenv {}", quote(name)),
    };
    let (kind, pattern) = match pattern {
        Pattern::Text(text) => ('F', quote(text)),
        Pattern::Regex(text) => ('E', quote(text)),
    };
    format!("{}{source} | grep -{kind}e {pattern} >/dev/null", if *is_expected { "" } else { "! " })
}

fn call(it: &Call) -> String {
    let environment = it.environment.iter().map(|(name, setting)| match setting {
        Setting::Text(text) => format!("{name}={}", quote(text)),
        Setting::Required(holder) => format!("{name}=\"${{{holder}:?}}\""),
        Setting::EachWorkspace => format!("{name}=\"$workspace\""),
    });
    let own = environment.chain(it.words.iter().map(word)).join(" ");
    let own = match &it.folder {
        Some(folder) => format!("( cd {} && {own} )", quote(folder)),
        None => own,
    };
    it.input.as_deref().map(call).into_iter().chain([own]).join(" | ")
}

pub(in crate::report) fn word(word: &Word) -> String {
    match word {
        Word::Text(text) => quote(text),
        Word::Approval => "-auto-approve".into(),
        Word::Flag(flag, value) => format!("{flag}={}", quote(value)),
        Word::Secret(flag, name) => format!("{flag}={}=\"${{{}:?}}\"", quote(name), holder(name)),
    }
}

/// One word on one line. What a terminal would act on is left for `printf` to spell.
pub(in crate::report) fn quote(text: &str) -> String {
    let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
    if !text.contains(is_active) {
        return quoted(text);
    }
    let runs = text.chars().chunk_by(|&it| is_active(it) && it != '\n');
    let spelled = runs.into_iter().map(|(is_active, run)| match run.collect::<String>() {
        run if is_active => {
            format!("\"$(printf '{}')\"", run.bytes().map(|it| format!("\\{it:03o}")).join(""))
        }
        run => quoted(&run),
    });
    spelled.collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const AWKWARD: &str = "a b'\"$(x)`y`!\\\n\x1b[2J\té’";

    #[test]
    fn a_shell_gives_back_the_text() {
        let words = vec!["printf".into(), "%s".into(), Word::Flag("-var", AWKWARD.into())];
        let line = call(&Call { words, ..Call::default() });
        assert!(!line.contains('\x1b'));
        let output = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("-var={AWKWARD}"));
    }
}
