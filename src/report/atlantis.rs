//! The comments to post for Atlantis, one a line.

use itertools::Itertools;

use super::{
    script::{comments, destroys, heading},
    shell::posix,
};
use crate::{
    rules::Analysis,
    runbook::{Comments, Invocation},
};

pub(crate) fn text(invocation: &Invocation, analysis: &Analysis, posts: &Comments) -> String {
    let steps = posts.steps.iter().map(|(step, posts)| {
        let verb = if step.reason.is_some() { "Run" } else { "Run, and push what changes" };
        let in_shell = posts.is_empty().then(|| format!("{verb}: {}", posix::line(step)));
        let remarks = comments(destroys(step).into_iter().chain(step.reason.clone()).chain(in_shell));
        posts.iter().fold(format!("\n{remarks}"), |text, words| {
            text + &words.iter().map(posix::word).join(" ") + "\n"
        })
    });
    [heading(invocation, analysis), comments(&posts.notes)].into_iter().chain(steps).collect()
}
