//! The parts of a step, in no shell's spelling.

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Run(Call),
    /// Where the first fails, the second decides whether to go on.
    RunOr(Call, Call),
    /// Stops with this complaint unless the check holds.
    Require(Check, String),
    /// Stops unless the answer to this question is `yes`.
    Confirm(String),
    /// Runs only where the check holds.
    When(Check, Call),
    /// Makes a folder of which Git takes nothing.
    MakeIgnoredFolder(String),
    /// Writes what `copy` prints to a new private file in `folder`, whose name starts with that of the workspace.
    SaveState {
        copy: Call,
        folder: String,
        workspace: Setting,
    },
    /// Runs `commands` unless the state that `pull` prints is empty. It stops where there is no telling.
    IfApplied {
        pull: Call,
        commands: Vec<Command>,
    },
    /// Runs `commands` for each workspace that `list` prints, but for `current`.
    InOtherWorkspaces {
        list: Call,
        current: String,
        commands: Vec<Command>,
    },
}

impl Command {
    pub(super) fn runs_terraform(&self) -> bool {
        match self {
            Self::Run(call)
            | Self::RunOr(call, _)
            | Self::When(_, call)
            | Self::SaveState { copy: call, .. } => call.is_terraform,
            Self::Require(check, _) => matches!(check.source, Source::Output(_)),
            Self::IfApplied { .. } | Self::InOtherWorkspaces { .. } => true,
            Self::Confirm(_) | Self::MakeIgnoredFolder(_) => false,
        }
    }
}

/// One run of a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Call {
    /// Where it runs, for a program that cannot be told.
    pub(crate) folder: Option<String>,
    pub(crate) environment: Vec<(String, Setting)>,
    pub(crate) words: Vec<Word>,
    /// What is piped into it.
    pub(crate) input: Option<Box<Call>>,
    pub(crate) is_terraform: bool,
}

impl Call {
    /// The program and its command, with no flag, since that may hold a secret.
    pub(crate) fn title(&self) -> String {
        let words = self
            .words
            .iter()
            .filter_map(|it| if let Word::Text(text) = it { Some(text.as_str()) } else { None });
        words.collect::<Vec<_>>().join(" ")
    }

    /// The same call of another program, if it is one of `old`.
    pub(crate) fn renamed(&self, old: &str, new: &str) -> Option<Self> {
        let (Word::Text(program), rest) = self.words.split_first()? else { return None };
        (program == old).then(|| Self { words: [&[new.into()], rest].concat(), ..self.clone() })
    }

    pub(super) fn of(words: &[&str]) -> Self {
        Self { words: words.iter().map(|&it| it.into()).collect(), ..Self::default() }
    }
}

/// The value of an environment variable.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Setting {
    Text(String),
    /// That of the variable with this name. Where it is unset or empty, the call does not run.
    Required(String),
    /// The workspace that [`Command::InOtherWorkspaces`] has come to.
    EachWorkspace,
}

#[derive(Clone, Debug)]
pub(crate) enum Word {
    Text(String),
    /// `flag=value`
    Flag(&'static str, String),
    /// `flag=name=…`, with the value of the variable `name` taken from `TF_VAR_name`.
    Secret(&'static str, String),
    /// Where `-auto-approve` goes, if the user has asked for that.
    Approval,
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// Whether a text has a line with a pattern in it.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub(crate) source: Source,
    pub(crate) pattern: Pattern,
    pub(crate) is_expected: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    Output(Call),
    /// The environment variable with this name.
    Variable(String),
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Text(String),
    /// One that POSIX and .NET read alike.
    Regex(String),
}
