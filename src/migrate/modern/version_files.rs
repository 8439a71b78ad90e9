//! The files from which a version manager picks the release.

use itertools::Itertools;

use super::{Change, drafts::Drafts, note, sharing};
use crate::{diagnostic::Rule, load, rewrite::Repository, words::listed};

pub(super) fn rewrite(drafts: &mut Drafts, repository: &Repository) {
    let (target, outside) = (drafts.target, sharing::outside(drafts, repository));
    for root in 0..drafts.roots.len() {
        let draft = &mut drafts.roots[root];
        let (files, settings) = (&draft.original.files, draft.request.release_file.clone());
        if let Some(file) = settings.filter(|_| draft.origin.release != target) {
            let help = format!("change it to {target} once the upgrade is done");
            draft.findings.push(note(Rule::KeptQuirk, format!("{file} names the old release")).help(help));
        }
        for (path, text) in load::pins_for(&files.root, target) {
            let Some(folder) = files.root.ancestors().find(|it| path.starts_with(it)) else { continue };
            let others = outside.iter().filter(|it| {
                load::pins_for(&it.project.files.root, target).iter().any(|(other, _)| *other == path)
            });
            let others = others.map(|it| it.name()).collect_vec();
            if others.is_empty() && folder.starts_with(&repository.top) {
                let key = load::Vfs::key(&path);
                drafts.changed(&key, root).insert(Change::VersionFile);
                drafts.texts.insert(key, text);
                continue;
            }
            let readers = if others.is_empty() { "other projects".into() } else { listed(others, 3) };
            let message = format!(
                "{} stays as it is, since it picks the release of {readers} too",
                files.shown_path(&path).display()
            );
            let help = format!(
                "give this root a version file of its own, with {target}, before the steps on that release"
            );
            drafts.roots[root].findings.push(note(Rule::SharedFile, message).help(help));
        }
    }
}
