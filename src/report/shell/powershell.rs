//! Steps for PowerShell, in a script in which a program that fails throws.

use itertools::Itertools;

use super::holder;
use crate::{
    runbook::{Call, Check, Command, Pattern, Setting, Source, Word},
    words::is_active,
};

pub(in crate::report) fn command(command: &Command) -> String {
    match command {
        Command::Run(it) => call(it),
        Command::RunOr(first, second) => format!("try {{ {} }} catch {{ {} }}", call(first), call(second)),
        Command::Require(it, complaint) => {
            format!("if (-not {}) {{ throw {} }}", check(it), quote(complaint))
        }
        Command::Confirm(question) => {
            let question = quote(question.trim_end_matches([':', ' ']));
            format!("if ([string](Read-Host {question}) -cne 'yes') {{ throw 'the plan was not approved' }}")
        }
        Command::MakeIgnoredFolder(folder) => {
            format!("$null = New-Item -Force -Value '*' {}", quote(&format!("{folder}/.gitignore")))
        }
        // Only an upgrade has these, and `migrate` prints no PowerShell.
        Command::When(..)
        | Command::SaveState { .. }
        | Command::IfApplied { .. }
        | Command::InOtherWorkspaces { .. } => "throw 'this step needs a POSIX shell'".into(),
    }
}

fn check(Check { source, pattern, is_expected }: &Check) -> String {
    let text = match source {
        Source::Output(it) => format!("($({}) -join \"`n\")", call(it)),
        Source::Variable(name) => format!("[Environment]::GetEnvironmentVariable({})", quote(name)),
    };
    let pattern = match pattern {
        Pattern::Text(text) => format!("[regex]::Escape({})", quote(text)),
        Pattern::Regex(text) => quote(text),
    };
    format!("({text} {} {pattern})", if *is_expected { "-cmatch" } else { "-cnotmatch" })
}

fn call(it: &Call) -> String {
    let own = format!("& {}", it.words.iter().map(word).join(" "));
    let piped = it.input.iter().map(|input| format!("$({})", call(input))).chain([own]).join(" | ");
    let command = it.environment.iter().fold(piped, |command, (name, setting)| {
        let value = match setting {
            Setting::Text(text) => quote(text),
            Setting::Required(holder) => required(holder),
            Setting::EachWorkspace => "$workspace".into(),
        };
        with_variable(name, &value, &command, " ")
    });
    match &it.folder {
        Some(folder) => {
            format!(
                "Push-Location -LiteralPath {}; try {{ {command} }} finally {{ Pop-Location }}",
                quote(folder)
            )
        }
        None => command,
    }
}

/// A script shares the environment of its caller, so it puts the variable back. `gap` goes around `body`.
pub(in crate::report) fn with_variable(name: &str, value: &str, body: &str, gap: &str) -> String {
    let saved = format!("$saved_{name}");
    format!(
        "{saved} = $env:{name}; $env:{name} = {value}; try {{{gap}{body}{gap}}} finally {{ $env:{name} = {saved} }}"
    )
}

fn word(word: &Word) -> String {
    match word {
        Word::Text(text) if !text.is_empty() && text.chars().all(|it| it.is_ascii_lowercase()) => {
            text.clone()
        }
        Word::Text(text) => quote(text),
        Word::Approval => quote("-auto-approve"),
        // Unquoted, PowerShell would split `-target=a.b` at the dot.
        Word::Flag(flag, value) => quote(&format!("{flag}={value}")),
        Word::Secret(flag, name) => {
            format!("({} + {})", quote(&format!("{flag}={name}=")), required(&holder(name)))
        }
    }
}

/// An empty value is refused too, as `:?` refuses it: CI gives that for a missing secret.
fn required(holder: &str) -> String {
    format!("($env:{holder} ? $env:{holder} : $(throw '{holder} is not set'))")
}

pub(in crate::report) fn quote(text: &str) -> String {
    // PowerShell takes typographic quotes for plain ones.
    let is_quote = |it: char| matches!(it, '\'' | '\u{2018}'..='\u{201b}');
    let spelled = text.chars().map(|it| match it {
        _ if is_quote(it) => format!("{it}{it}"),
        _ if is_active(it) => format!("' + [char]{} + '", u32::from(it)),
        _ => it.to_string(),
    });
    let quoted = format!("'{}'", spelled.collect::<String>());
    if text.contains(is_active) { format!("({quoted})") } else { quoted }
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn every_kind_of_quote_is_doubled() {
        assert_eq!(quote("it's ’$(x)"), "'it''s ’’$(x)'");
        assert_eq!(quote("a\nb"), "('a' + [char]10 + 'b')");
    }
}
