//! Where the `source` of a unit leads, and where Terragrunt keeps its copy.

use std::path::{Path, PathBuf};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha1::{Digest, Sha1};

use crate::load;

/// What Go escapes in a query.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(super) struct Source {
    /// What is copied, where that is on this disk.
    pub(super) package: Option<PathBuf>,
    /// The root module within it.
    subfolder: String,
    /// Without the subfolder and the query.
    url: String,
    query: String,
}

impl Source {
    pub(super) fn parse(text: &str, unit: &Path) -> Self {
        let (address, query) = text.split_once('?').unwrap_or((text, ""));
        let start = address.find("://").map_or(0, |at| at + 3);
        let (package, subfolder) = match address[start..].find("//") {
            Some(at) => (&address[..start + at], address[start + at..].trim_matches('/')),
            None => (address, ""),
        };
        let path = package.strip_prefix("file://").unwrap_or(package);
        let is_host = path
            .split('/')
            .next()
            .is_some_and(|it| it.contains(':') || (it.contains('.') && !it.starts_with('.')));
        let is_local = Path::new(path).is_absolute() || !is_host || unit.join(path).is_dir();
        let local = is_local.then(|| path_clean::clean(unit.join(path)));
        let url = local.as_ref().map_or_else(|| in_full(package), |it| format!("file://{}", it.display()));
        Self { package: local, subfolder: subfolder.into(), url, query: query.into() }
    }

    /// The root module of a local source.
    pub(super) fn module(&self) -> Option<PathBuf> {
        Some(path_clean::clean(self.package.as_ref()?.join(&self.subfolder)))
    }

    fn copy(&self, cache: &Path, unit: &Path) -> PathBuf {
        cache.join(hash(&unit.to_string_lossy())).join(hash(&self.url))
    }

    /// Where Terraform runs.
    pub(super) fn in_cache(&self, cache: &Path, unit: &Path) -> PathBuf {
        path_clean::clean(self.copy(cache, unit).join(&self.subfolder))
    }

    /// Whether the cache has a remote source at this very `ref`.
    pub(super) fn is_fetched(&self, cache: &Path, unit: &Path) -> bool {
        let escaped =
            |it: &str| utf8_percent_encode(&percent_decode_str(it).decode_utf8_lossy(), ESCAPED).to_string();
        let pairs =
            self.query.split('&').filter_map(|it| it.split_once('=')).sorted_by_key(|(name, _)| *name);
        let query = pairs.map(|(name, value)| format!("{}={}", escaped(name), escaped(value))).join("&");
        let version = load::read_named_file(&self.copy(cache, unit).join(".terragrunt-source-version"));
        version.is_ok_and(|it| it == hash(&query).as_bytes()) && self.in_cache(cache, unit).is_dir()
    }
}

/// As go-getter completes an address that has no scheme.
fn in_full(address: &str) -> String {
    let bare = address.strip_prefix("git::").unwrap_or(address);
    match bare.split_once(':') {
        Some((host, path)) if host.contains('@') && !path.starts_with("//") => {
            format!("git::ssh://{host}/{}", path.trim_start_matches('/'))
        }
        None if ["github.com/", "gitlab.com/", "bitbucket.org/"].iter().any(|it| bare.starts_with(it)) => {
            format!("git::https://{}.git", bare.trim_end_matches(".git"))
        }
        _ => address.into(),
    }
}

fn hash(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}

#[test]
fn the_cache_is_where_terragrunt_puts_it() {
    let unit = Path::new("/tmp/tg/v");
    let found = Source::parse("../m//a", unit).in_cache(Path::new("c"), unit);
    assert_eq!(found, Path::new("c/_L9RrmJowjfz0HEhf-aOnrFbt5M/Ka1PLIQsW-_DAA4TgMvPimjc4-I/a"));
    let remote = Source::parse("git@example.com:a/b.git//c/d?ref=v1", unit);
    assert_eq!(
        (remote.package, &*remote.url, &*remote.subfolder),
        (None, "git::ssh://git@example.com/a/b.git", "c/d")
    );
}
