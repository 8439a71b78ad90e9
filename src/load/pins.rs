//! The releases that version managers select: tfenv, tofuenv, tenv, asdf and mise.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{decode, read::read_regular_file};
use crate::release::Release;

/// Finds the version of a tool in the text of a file.
type Reader = fn(text: &str, tool: &str) -> Option<String>;

const FILES: [(&str, Reader); 9] = [
    (".terraform-version", |text, tool| first_word(text).filter(|_| tool == "terraform")),
    (".opentofu-version", |text, tool| first_word(text).filter(|_| tool == "opentofu")),
    ("mise.local.toml", mise),
    (".mise.local.toml", mise),
    ("mise.toml", mise),
    (".mise.toml", mise),
    (".mise/config.toml", mise),
    (".config/mise.toml", mise),
    (".tool-versions", asdf),
];

/// The releases that are pinned in the nearest folder that pins any, each with its file's name.
/// A file that cannot be read pins nothing, since it belongs to another program.
pub(super) fn pinned(root: &Path) -> Vec<(Release, &'static str)> {
    let in_folder = |folder: &Path| {
        let mut pins = Vec::new();
        for (name, reader) in FILES {
            let Ok(text) = read_regular_file(&folder.join(name)).map(|bytes| decode(&bytes)) else {
                continue;
            };
            for tool in ["terraform", "opentofu"] {
                let release = reader(&text, tool).and_then(|version| release(&version, tool == "opentofu"));
                pins.extend(release.map(|release| (release, name)));
            }
        }
        pins
    };
    root.ancestors().map(in_folder).find(|pins| !pins.is_empty()).unwrap_or_default()
}

/// The nearest files that pin a release, each with a new text that pins `target`, where that differs.
pub(crate) fn pins_for(root: &Path, target: Release) -> Vec<(PathBuf, String)> {
    let tool = if target.is_opentofu() { "opentofu" } else { "terraform" };
    let in_folder = |folder: &Path| {
        let pins =
            FILES.iter().cartesian_product([tool, "terraform"]).filter_map(|((name, reader), tool)| {
                let text = decode(&read_regular_file(&folder.join(name)).ok()?);
                Some((folder.join(name), reader(&text, tool)?, text, tool))
            });
        pins.unique_by(|(path, ..)| path.clone()).collect_vec()
    };
    let pins = root.ancestors().map(in_folder).find(|it| !it.is_empty()).unwrap_or_default();
    let is_met = |version: &str, old: &str| {
        release(version, old == "opentofu")
            .is_none_or(|it| it.minor_version() == target.minor_version() && old == tool)
    };
    if pins.iter().any(|(_, version, _, old)| is_met(version, old)) {
        return Vec::new();
    }
    let rewritten = |(path, version, text, old): (PathBuf, String, String, &str)| {
        let is_bare = path.to_string_lossy().ends_with("-version");
        let (start, line) = text
            .split_inclusive('\n')
            .scan(0, |at, it| Some((std::mem::replace(at, *at + it.len()), it)))
            .find(|(_, line)| {
                !line.trim_start().starts_with('#')
                    && line.contains(&version)
                    && (is_bare || line.contains(old))
            })?;
        let new = line.replacen(&version, &target.number(), 1);
        let new = if old == tool {
            new
        } else {
            new.replacen("hashicorp/terraform", "opentofu/opentofu", 1).replacen(
                old,
                tool,
                usize::from(!is_bare),
            )
        };
        Some((path, [&text[..start], &new, &text[start + line.len()..]].concat()))
            .filter(|(_, new)| *new != text)
    };
    pins.into_iter().filter_map(rewritten).collect()
}

/// The nearest, with its version, unless an `.opentofu-version` lies beside it.
pub(crate) fn terraform_version_file(root: &Path) -> Option<(PathBuf, String)> {
    let path = super::nearest_file(root, ".terraform-version")
        .filter(|it| !it.with_file_name(".opentofu-version").exists())?;
    let version = first_word(&decode(&read_regular_file(&path).ok()?))?;
    Some((path, version))
}

/// Besides a version, there is `latest`, and `latest:^0.11` for the newest that starts so.
fn release(version: &str, is_opentofu: bool) -> Option<Release> {
    let version = if version == "latest" { "1" } else { version };
    let version = version.strip_prefix("latest:").unwrap_or(version).replace(['^', '\\', '$', '*'], "");
    Release::named(version.trim_end_matches('.'), is_opentofu)
}

fn first_word(text: &str) -> Option<String> {
    let mut lines = text.lines().filter(|line| !line.starts_with('#'));
    lines.find_map(|line| line.split_whitespace().next()).map(str::to_owned)
}

fn asdf(text: &str, tool: &str) -> Option<String> {
    text.lines().find_map(|line| {
        let (name, versions) = line.trim().split_once(char::is_whitespace)?;
        first_word(versions).filter(|_| name == tool)
    })
}

fn mise(text: &str, tool: &str) -> Option<String> {
    let file: toml::Table = text.parse().ok()?;
    // A name may come with its source, as in `aqua:hashicorp/terraform`.
    let is_tool = |name: &str| name.rsplit([':', '/']).next() == Some(tool);
    let (_, entry) = file.get("tools")?.as_table()?.iter().find(|(name, _)| is_tool(name))?;
    let first = entry.get(0).unwrap_or(entry);
    first.get("version").unwrap_or(first).as_str().map(str::to_owned)
}
