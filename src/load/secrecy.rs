//! Which files are encrypted, and which hold text that has to stay in them.

use std::path::Path;

use ignore::{WalkBuilder, gitignore::GitignoreBuilder};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Files, Project, decode, nearest_file, read::read_regular_file, repository_of};
use crate::{
    diagnostic::{Finding, Rule},
    source::{FileId, Span},
};

/// How git-crypt, Ansible Vault, PGP, age and OpenSSL start a file.
const CIPHERTEXT_STARTS: [&str; 7] = [
    "\0GITCRYPT",
    "$ANSIBLE_VAULT;",
    "-----BEGIN PGP MESSAGE-----",
    "-----BEGIN AGE ENCRYPTED FILE-----",
    "age-encryption.org/",
    "Salted__",
    "U2FsdGVk",
];

/// sops leaves all of these in a file of any format.
const SOPS_MARKS: [&str; 3] = ["ENC[AES256_GCM,", "sops", "lastmodified"];

impl Project {
    /// Keeps each private file that a finding points into out of the report, and out of the finding's own words.
    pub(crate) fn conceal_private(&self, findings: &mut [Finding]) {
        let files = &self.files;
        // Git ignores these too, and they are no secret.
        let downloaded = self.modules.iter().filter(|module| module.downloaded);
        let downloaded: FxHashSet<_> = downloaded.flat_map(|module| module.files.iter()).collect();
        let spans = findings.iter().flat_map(|it| it.labels.iter().map(|label| label.span).chain(it.span));
        for file in spans.map(|span| span.file).unique() {
            if !downloaded.contains(&file) && !files.is_generated(file) && files.is_private(file) {
                files.sources.conceal(file);
            }
        }
        let is_private = |span: Span| files.sources.file(span.file).is_concealed();
        for finding in findings.iter_mut().filter(|it| it.span.is_some_and(is_private)) {
            if finding.rule == Rule::Syntax && finding.message.contains('`') {
                finding.message = "this does not parse, and is not shown, since it may be a secret".into();
            }
            if finding.rule == Rule::Syntax || finding.fix.is_some() {
                finding.help.clear();
            }
        }
    }
}

impl Files {
    /// Whether `git add` would take a file of this name in the root's folder.
    pub(crate) fn would_be_tracked(&self, name: &str) -> bool {
        repository_of(&self.root).is_some() && !is_ignored(&self.root.join(name))
    }

    pub(crate) fn is_encrypted(&self, file: FileId) -> bool {
        let text = self.sources.file(file).text.trim_start();
        CIPHERTEXT_STARTS.iter().any(|it| text.starts_with(it))
            || SOPS_MARKS.iter().all(|it| text.contains(it))
    }

    /// Whether it is encrypted and still shows which variables it sets, as sops leaves a JSON file.
    pub(crate) fn shows_names(&self, file: FileId) -> bool {
        let tree: serde_json::Value = serde_json::from_str(&self.sources.file(file).text).unwrap_or_default();
        tree.as_object().is_some_and(|it| it.keys().any(|name| name != "data" && name != "sops"))
    }

    /// Whether a log must not quote it: a variable file, a `--var`, or code that is kept out of Git.
    pub(crate) fn is_private(&self, file: FileId) -> bool {
        self.sources.file(file).is_concealed()
            || self.is_encrypted(file)
            || self.real_path(file).is_some_and(|it| self.is_withheld(&it))
    }

    /// Whether all who can read `to` can read `from` as well.
    pub(crate) fn may_copy(&self, from: FileId, to: FileId) -> bool {
        // Nothing is ever written to a pipe.
        let Some(target) = self.real_path(to) else { return true };
        let Some(source) = self.real_path(from) else { return false };
        // Git may track the target although it is ignored, so that is no reason to trust it.
        !self.is_withheld(&source)
            && !self.is_encrypted(from)
            && (!is_ignored(&source) || is_ignored(&target))
            && repository_of(&target).is_none_or(|top| source.starts_with(top))
            && is_as_readable(&source, &target)
    }

    /// In a root that is ignored as a whole, no file stands out.
    fn is_withheld(&self, path: &Path) -> bool {
        is_filtered(path) || (is_ignored(path) && !is_ignored(&self.root))
    }
}

pub(crate) fn is_ignored(path: &Path) -> bool {
    let rules = nearest_file(path, ".gitignore");
    let Some(top) = repository_of(path).or(rules.as_deref().and_then(Path::parent)) else { return false };
    let matchers = WalkBuilder::new(top).hidden(false).ignore(false).require_git(false).build_matchers();
    let inside = path.strip_prefix(top).unwrap_or(path);
    matchers.into_iter().any(|mut matcher| matcher.matched(inside, path.is_dir()).is_ignore())
}

/// Whether Git stores it through a filter, as git-crypt and its like encrypt a file that is plain here.
fn is_filtered(path: &Path) -> bool {
    path.ancestors().skip(1).any(|folder| {
        let Ok(bytes) = read_regular_file(&folder.join(".gitattributes")) else { return false };
        let mut patterns = GitignoreBuilder::new(folder);
        for line in decode(&bytes).lines() {
            let mut words = line.split_whitespace();
            if let Some(pattern) = words.next()
                && words.any(|it| it.starts_with("filter=") && it != "filter=lfs")
            {
                // Git passes over a wrong pattern too.
                let _ = patterns.add_line(None, pattern);
            }
        }
        patterns.build().is_ok_and(|it| it.matched(path, false).is_ignore())
    })
}

#[cfg(unix)]
fn is_as_readable(source: &Path, target: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    let readers = |path: &Path| path.metadata().map_or(0, |it| it.permissions().mode() & 0o044);
    readers(target) & !readers(source) == 0
}

#[cfg(not(unix))]
fn is_as_readable(_: &Path, _: &Path) -> bool {
    true
}
