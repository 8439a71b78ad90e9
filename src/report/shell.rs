//! A command as data, and how each shell spells it.

use itertools::Itertools;

use super::words::is_active;

/// One run of a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Call {
    /// Where it runs, for a program that cannot be told.
    pub(crate) folder: Option<String>,
    pub(crate) environment: Vec<(&'static str, String)>,
    pub(crate) words: Vec<Word>,
    /// What is piped into it.
    pub(crate) input: Option<Box<Call>>,
    /// It does its work and then fails, which must not stop a script.
    pub(crate) ends_in_error: bool,
    /// The file that what it prints goes to.
    pub(crate) output: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Word {
    Text(String),
    /// `flag=value`
    Flag(&'static str, String),
    /// `flag=name=…`, with the value of a sensitive variable taken from the environment.
    Secret(&'static str, String),
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Word {
    pub(super) fn posix(&self) -> String {
        match self {
            Self::Text(text) => posix(text),
            Self::Flag(flag, value) => format!("{flag}={}", posix(value)),
            Self::Secret(flag, name) => format!("{flag}={}=\"${{{}:?}}\"", posix(name), holder(name)),
        }
    }

    fn powershell(&self) -> String {
        match self {
            Self::Text(text) if !text.is_empty() && text.chars().all(|it| it.is_ascii_lowercase()) => {
                text.clone()
            }
            Self::Text(text) => powershell(text),
            // Unquoted, PowerShell would split `-target=a.b` at the dot.
            Self::Flag(flag, value) => powershell(&format!("{flag}={value}")),
            Self::Secret(flag, name) => {
                let (start, holder) = (powershell(&format!("{flag}={name}=")), holder(name));
                // An empty value is refused too, as `:?` refuses it: CI gives that for a missing secret.
                format!("({start} + ($env:{holder} ? $env:{holder} : $(throw '{holder} is not set')))")
            }
        }
    }
}

impl Call {
    pub(crate) fn posix(&self) -> String {
        let environment = self.environment.iter().map(|(name, value)| format!("{name}={}", posix(value)));
        let command = environment.chain(self.words.iter().map(Word::posix)).join(" ");
        let command = self.input.iter().map(|input| input.posix()).chain([command]).join(" | ");
        let command = [command].into_iter().chain(self.output.as_deref().map(posix)).join(" > ");
        let command = if self.ends_in_error { format!("{command} || true") } else { command };
        match &self.folder {
            Some(folder) => format!("( cd {} && {command} )", posix(folder)),
            None => command,
        }
    }

    pub(super) fn powershell(&self) -> String {
        let command = format!("& {}", self.words.iter().map(Word::powershell).join(" "));
        let input = self.input.iter().map(|input| format!("$({})", input.powershell()));
        let command = input.chain([command]).join(" | ");
        let command = [command].into_iter().chain(self.output.as_deref().map(powershell)).join(" > ");
        let command = if self.ends_in_error { format!("try {{ {command} }} catch {{ }}") } else { command };
        let command = self.environment.iter().fold(command, |command, (name, value)| {
            let (saved, value) = (format!("$saved_{name}"), powershell(value));
            format!("{saved} = $env:{name}; $env:{name} = {value}; try {{ {command} }} finally {{ $env:{name} = {saved} }}")
        });
        match &self.folder {
            Some(folder) => format!(
                "Push-Location -LiteralPath {}; try {{ {command} }} finally {{ Pop-Location }}",
                powershell(folder)
            ),
            None => command,
        }
    }
}

/// The environment variable that holds the value of a sensitive variable.
fn holder(name: &str) -> String {
    format!("TF_VAR_{}", name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
}

/// One word on one line. What a terminal would act on is left for `printf` to spell.
fn posix(text: &str) -> String {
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

fn powershell(text: &str) -> String {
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
    use super::*;

    const AWKWARD: &str = "a b'\"$(x)`y`!\\\n\x1b[2J\té’";

    #[cfg(unix)]
    #[test]
    fn a_shell_gives_back_the_text() {
        let words = vec!["printf".into(), "%s".into(), Word::Flag("-var", AWKWARD.into())];
        let line = Call { words, ..Call::default() }.posix();
        assert!(!line.contains('\x1b'));
        let output = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("-var={AWKWARD}"));
    }

    #[test]
    fn powershell_doubles_every_kind_of_quote() {
        assert_eq!(powershell("it's ’$(x)"), "'it''s ’’$(x)'");
        assert_eq!(powershell("a\nb"), "('a' + [char]10 + 'b')");
    }
}
