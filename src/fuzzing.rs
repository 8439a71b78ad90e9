//! What the targets in `.fuzz/` run. No other build has this module.

#![expect(clippy::missing_panics_doc, reason = "a panic is what the fuzzer looks for")]

use std::path::Path;

use crate::{
    config,
    diagnostic::Finding,
    release::Release,
    settings::SettingsFile,
    source::{FileId, Sources, Span},
    state::State,
    syntax::{File, Parsed, json, legacy, modern},
};

/// Whether 0.11 takes it for a configuration, in either syntax.
#[must_use]
pub fn syntax(text: &str) -> bool {
    let file = FileId::default();
    let others = [legacy::parse_values(text, file).err(), legacy::parse_expression(text, file).err()];
    decodes(text, Release::V0_11, legacy::parse_configuration(text, file), others)
}

/// The same for 1.x. Its tokens have to hold all but the spaces.
#[must_use]
pub fn modern(text: &str) -> bool {
    let place = &|range| Span::new(FileId::default(), range);
    let letters = |text: &str| text.trim_start_matches('\u{feff}').replace([' ', '\t', '\r'], "");
    let spelled = modern::tokens(text).map(|tokens| tokens.iter().map(|it| it.text).collect::<String>());
    assert!(spelled.is_none_or(|it| letters(&it) == letters(text)));
    let others =
        [modern::parse_expression(text, place), modern::parse_template(text, Span::default(), place)];
    decodes(text, Release::V1, modern::parse_file(text, FileId::default()), others.map(Result::err))
}

/// Each fault has to lie within the text.
fn decodes(text: &str, release: Release, native: Parsed<File>, others: [Option<Box<Finding>>; 2]) -> bool {
    let sources = Sources::default();
    let json = json::parse_file(text, sources.add("main.tf", text.to_owned()), release);
    let both = [native, json.and_then(|it| config::blocks_from_json(it, text, release))];
    let is_read = both.iter().any(Result::is_ok);
    let decode = |file| config::module(vec![file], Vec::new(), release, &sources).1;
    let faults = both.into_iter().flat_map(|it| it.map_or_else(|fault| vec![*fault], decode));
    let mut spans = faults.chain(others.into_iter().flatten().map(|it| *it)).filter_map(|it| it.span);
    assert!(spans.all(|span| text.get(span.range()).is_some()));
    is_read
}

/// Whether it is an address. One that is has to print as text that parses back to it.
#[must_use]
pub fn address(text: &str) -> bool {
    let Some(address) = config::parse_address(text) else { return false };
    assert_eq!(config::parse_address(&address.to_string()), Some(address));
    true
}

/// Whether it is a state.
#[must_use]
pub fn state(text: &str) -> bool {
    text.parse::<State>().is_ok()
}

/// Whether it is a settings file. A fault has to lie within the text.
#[must_use]
pub fn settings(text: &str) -> bool {
    let folder = Path::new("/repository/envs/prod");
    match SettingsFile::parse(Path::new("/repository/.tfstage.toml"), text) {
        Ok(file) => {
            std::hint::black_box((file.excludes(folder), file.settings_for(folder)));
            true
        }
        Err((place, _)) => {
            assert!(text.get(..place.start).is_some());
            false
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_reaches_its_parser() {
        assert!(syntax("a { b = \"${c.d}\" }") && !syntax("a {"));
        assert!(modern("a { b = c.d }") && !modern("a {"));
        assert!(address("module.a[\"b\"].c_d.e[0]") && !address("module.a["));
        assert!(state(r#"{"version": 4}"#) && !state("{"));
        assert!(settings("exclude = [\"a/*\"]") && !settings("exclude = 1"));
    }
}
