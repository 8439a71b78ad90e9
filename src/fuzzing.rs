//! What the targets in `.fuzz/` run. No other build has this module.

#![expect(clippy::missing_panics_doc, reason = "a panic is what the fuzzer looks for")]

use std::path::Path;

use crate::{
    config,
    diagnostic::Finding,
    release::Release,
    settings::SettingsFile,
    source::Sources,
    state::State,
    syntax::{json, legacy},
};

/// Whether 0.11 takes it for a configuration, in either syntax. Each fault has to lie within the text.
#[must_use]
pub fn syntax(text: &str) -> bool {
    let (sources, release) = (Sources::default(), Release::V0_11);
    let file = sources.add("main.tf", text.to_owned());
    let as_json =
        json::parse_file(text, file, release).and_then(|it| config::blocks_from_json(it, text, release));
    let mut faults: Vec<Finding> = Vec::new();
    let mut is_read = false;
    for parsed in [legacy::parse_configuration(text, file), as_json] {
        is_read |= parsed.is_ok();
        match parsed {
            Ok(parsed) => faults.extend(config::module(vec![parsed], Vec::new(), release, &sources).1),
            Err(fault) => faults.push(*fault),
        }
    }
    let others = [legacy::parse_values(text, file).err(), legacy::parse_expression(text, file).err()];
    faults.extend(others.into_iter().flatten().map(|fault| *fault));
    assert!(faults.iter().filter_map(|it| it.span).all(|span| text.get(span.range()).is_some()));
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
        assert!(address("module.a[\"b\"].c_d.e[0]") && !address("module.a["));
        assert!(state(r#"{"version": 4}"#) && !state("{"));
        assert!(settings("exclude = [\"a/*\"]") && !settings("exclude = 1"));
    }
}
