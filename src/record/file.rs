//! The text of a record. Every release of tfstage has to read what an earlier one wrote.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use crate::diagnostic::Severity;

const FORMAT_VERSION: u32 = 1;
const HEADING: &str =
    "# The findings and stages that this team accepts. `tfstage check --record` writes it.\n";

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contents {
    format_version: u32,
    /// By the path from the record's folder.
    #[serde(default)]
    pub(super) roots: BTreeMap<String, Recorded>,
}

/// Each list but that of the stages is sorted, so that moving code changes nothing.
#[derive(Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recorded {
    pub(super) findings: Vec<Line>,
    /// The targets of each apply before the plain one. Absent where no commands get through.
    pub(super) stages: Option<Vec<Vec<String>>>,
}

/// `error unknown-count module.app.aws_instance.web`
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Line {
    /// The rule, then the object, or the file where there is no object.
    pub(super) subject: String,
    pub(super) is_error: bool,
}

impl Default for Contents {
    fn default() -> Self {
        Self { format_version: FORMAT_VERSION, roots: BTreeMap::new() }
    }
}

impl Contents {
    pub(super) fn parse(text: &str) -> Result<Self, (Range<usize>, String)> {
        /// Read alone, since nothing else of a newer format can be relied on.
        #[derive(Deserialize)]
        struct Versioned {
            format_version: toml::Spanned<std::num::NonZeroU32>,
        }
        let damaged = |fault: toml::de::Error| {
            let advice = "restore the file, or delete it and run `tfstage check --record` again";
            (fault.span().unwrap_or_default(), format!("{}; {advice}", fault.message()))
        };
        let version = toml::from_str::<Versioned>(text).map_err(damaged)?.format_version;
        if version.get_ref().get() > FORMAT_VERSION {
            let message = format!(
                "this record has format {}, and this tfstage reads up to format {FORMAT_VERSION}; upgrade tfstage",
                version.get_ref()
            );
            return Err((version.span(), message));
        }
        let mut contents: Self = toml::from_str(text).map_err(damaged)?;
        for root in contents.roots.values_mut() {
            root.findings.sort();
            root.stages.iter_mut().flatten().for_each(|targets| targets.sort());
        }
        Ok(contents)
    }

    pub(super) fn text(&self) -> String {
        format!("{HEADING}{}", text(self))
    }
}

/// Strings, lists and tables are all that there is to write, so it cannot fail.
pub(super) fn text(value: &impl Serialize) -> String {
    toml::to_string_pretty(value).unwrap_or_default()
}

impl From<Line> for String {
    fn from(line: Line) -> Self {
        let severity = if line.is_error { Severity::Error } else { Severity::Warning };
        format!("{} {}", severity.name(), line.subject)
    }
}

impl TryFrom<String> for Line {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.split_once(' ') {
            Some((word @ ("error" | "warning"), subject)) => {
                Ok(Self { subject: subject.into(), is_error: word == "error" })
            }
            _ => Err("a finding starts with `error` or `warning`, and then its rule"),
        }
    }
}
