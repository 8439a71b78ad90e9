//! A glob that stands for folders, and for all that is below them.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

#[derive(Debug)]
pub(super) struct Pattern(GlobMatcher);

impl Pattern {
    pub(super) fn new(text: &str) -> Result<Self, String> {
        let text = text.replace('\\', "/");
        let mut names: Vec<_> = text.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if text.is_empty() || text.starts_with('!') || names.contains(&"..") {
            return Err(format!("`{text}` matches nothing: name folders below this file, as in `envs/*`"));
        }
        // `examples/**` is meant to cover the files of `examples` too.
        names.pop_if(|last| *last == "**");
        let glob = GlobBuilder::new(&names.join("/")).literal_separator(true).build();
        glob.map(|glob| Self(glob.compile_matcher())).map_err(|fault| fault.to_string())
    }

    /// `folder` is relative to the settings file.
    pub(super) fn covers(&self, folder: &Path) -> bool {
        let is_everything = self.0.glob().glob().is_empty();
        is_everything || folder.ancestors().any(|it| !it.as_os_str().is_empty() && self.0.is_match(it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covers_a_folder_and_what_is_below() {
        for (pattern, folder, expected) in [
            ("envs", "envs/prod", true),
            ("./envs/", "envs", true),
            ("/envs/**", "envs", true),
            ("envs\\prod", "envs/prod", true),
            ("envs/*", "envs/prod/eu", true),
            ("**/examples", "examples/a", true),
            ("**/examples", "modules/a/examples", true),
            (".", "", true),
            (".", "envs", true),
            ("*", "", false),
            ("envs/*", "envs", false),
            ("envs", "envs-old", false),
            ("examples", "modules/a/examples", false),
        ] {
            assert_eq!(
                Pattern::new(pattern).unwrap().covers(folder.as_ref()),
                expected,
                "{pattern} {folder}"
            );
        }
    }
}
