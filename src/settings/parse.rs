//! From the text of a settings file to its meaning. Each fault names its place.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Pattern, Settings, SettingsFile, command_words};
use crate::{
    diagnostic::{Severity, nearest},
    load,
};

const KEYS: [&str; 5] = ["terraform", "var-files", "schemas", "command", "rules"];
const TOP_KEYS: [&str; 2] = ["exclude", "paths"];
const LEVELS: [(&str, Option<Severity>); 4] = [
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("note", Some(Severity::Note)),
    ("off", None),
];

type Value<'a> = Spanned<DeValue<'a>>;
type Parsed<T> = Result<T, (Range<usize>, String)>;

/// `path` is absolute.
pub(super) fn file(path: &Path, text: &str) -> Parsed<SettingsFile> {
    let table = DeTable::parse(text).map_err(|it| (it.span().unwrap_or_default(), it.message().into()))?;
    let mut file = SettingsFile { folder: path.parent().unwrap_or(path).into(), ..SettingsFile::default() };
    for (key, value) in in_order(table.get_ref()) {
        match *key.get_ref() {
            "exclude" => file.excluded = strings(value)?.iter().map(pattern).try_collect()?,
            "paths" => {
                for (folders, section) in entries(value, "[paths.\"envs/prod\"]")? {
                    let mut settings = Settings::default();
                    for (key, value) in entries(section, "[paths.\"envs/prod\"]")? {
                        set(&mut settings, path, &key, value, &[])?;
                    }
                    file.sections.push((pattern(&folders)?, settings));
                }
            }
            _ => set(&mut file.general, path, &key, value, &TOP_KEYS)?,
        }
    }
    Ok(file)
}

/// `others` are the further keys that may stand beside this one.
fn set(
    settings: &mut Settings,
    file: &Path,
    key: &Spanned<&str>,
    value: &Value,
    others: &[&str],
) -> Parsed<()> {
    let at_value = |message: String| (value.span(), message);
    match *key.get_ref() {
        "terraform" => {
            let release = string(value)?.get_ref().parse().map_err(at_value)?;
            settings.release = Some((release, load::from_working_folder(file)));
        }
        "var-files" => settings.variable_files = Some(paths(file, value)?),
        "schemas" => settings.schemas = Some(paths(file, value)?),
        "command" => {
            let words = command_words(string(value)?.get_ref());
            settings.command = Some(words.map_err(|message| at_value(message.into()))?);
        }
        "rules" => {
            for (name, level) in entries(value, "[rules]")? {
                let rule = choice(&name, "rule", crate::rules::all().map(|rule| (rule.name(), rule)))?;
                settings.severities.insert(rule, choice(&string(level)?, "severity", LEVELS.into_iter())?);
            }
        }
        _ => return Err(unknown(key, "key", KEYS.iter().chain(others).copied().collect())),
    }
    Ok(())
}

fn choice<T>(
    name: &Spanned<&str>,
    kind: &str,
    choices: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Parsed<T> {
    let chosen = choices.clone().find(|(known, _)| known == name.get_ref());
    chosen.map(|(_, it)| it).ok_or_else(|| unknown(name, kind, choices.map(|(known, _)| known).collect()))
}

fn unknown(name: &Spanned<&str>, kind: &str, known: Vec<&str>) -> (Range<usize>, String) {
    let text = *name.get_ref();
    // In TOML, a key below a heading belongs to that heading.
    let advice = if kind != "severity" && KEYS.iter().chain(&TOP_KEYS).contains(&text) {
        "move it above the first [heading]".into()
    } else if let Some(near) = nearest(text, known.iter().copied()) {
        format!("did you mean `{near}`?")
    } else {
        format!("write one of {}", known.into_iter().join(", "))
    };
    (name.span(), format!("there is no {kind} `{text}` here; {advice}"))
}

fn in_order<'a>(table: &'a DeTable<'a>) -> impl Iterator<Item = (Spanned<&'a str>, &'a Value<'a>)> {
    let entries = table.iter().map(|(key, value)| (Spanned::new(key.span(), key.get_ref().as_ref()), value));
    entries.sorted_by_key(|(key, _)| key.span().start)
}

fn entries<'a>(
    value: &'a Value<'a>,
    example: &str,
) -> Parsed<impl Iterator<Item = (Spanned<&'a str>, &'a Value<'a>)> + use<'a>> {
    let table = value.get_ref().as_table();
    table.map(in_order).ok_or_else(|| (value.span(), format!("this should be a table, such as {example}")))
}

/// A bare `1.10` would be the number 1.1.
fn string<'a>(value: &'a Value) -> Parsed<Spanned<&'a str>> {
    let text = value.get_ref().as_str().map(|text| Spanned::new(value.span(), text));
    text.ok_or_else(|| (value.span(), "this should be a string, in quotes".into()))
}

fn strings<'a>(value: &'a Value) -> Parsed<Vec<Spanned<&'a str>>> {
    let list = value.get_ref().as_array();
    list.ok_or_else(|| (value.span(), "this should be a list, in brackets".into()))?
        .iter()
        .map(string)
        .collect()
}

fn pattern(text: &Spanned<&str>) -> Parsed<Pattern> {
    Pattern::new(text.get_ref()).map_err(|message| (text.span(), message))
}

fn paths(file: &Path, value: &Value) -> Parsed<Vec<PathBuf>> {
    let folder = file.parent().unwrap_or(file);
    let path =
        |text: &str| load::from_working_folder(&path_clean::clean(folder.join(text.replace('\\', "/"))));
    Ok(strings(value)?.iter().map(|text| path(text.get_ref())).collect())
}
