//! `required_version` and `experiments`.

use super::{
    Change, Visit,
    document::{Entry, Field, Literal, add_setting},
};
use crate::{diagnostic::Edit, release::Constraint, syntax::ExprKind};

const ENDED: &str = "variable_validation";

/// A root's also keeps the old release away from a state that it can no longer read.
pub(super) fn rewrite(visit: &mut Visit) {
    let (target, old) = (visit.target, visit.origin.release);
    let least = Literal::Text(format!(">= {}", target.minor_version()));
    let keeps_out = |text: &str| {
        let allows =
            |release: crate::release::Release| Constraint::parse(text).is_none_or(|it| release.meets(&it));
        (allows(target), !allows(old) && !allows(visit.origin.code))
    };
    let guards_state = visit.home.is_root && !old.has_lock_file();
    let (mut needed, mut offered, mut experiments, mut is_set) = (Vec::new(), Vec::new(), Vec::new(), false);
    for document in &visit.documents {
        for block in document.blocks("terraform") {
            if let Some(Field { value, .. }) = Field::named(&block.body, "required_version") {
                let edit = Edit::replace(value.span, document.literal(&least));
                is_set = true;
                match value.as_str().map(|it| keeps_out(it)) {
                    Some((false, _)) => needed.push(edit),
                    Some((true, false)) if guards_state => offered.push(edit),
                    _ => {}
                }
            }
            let Some(field) = Field::named(&block.body, "experiments") else { continue };
            let ExprKind::List(names) = &field.value.kind else { continue };
            let ended = names.iter().find(|it| visit.text(it.span).trim_matches('"') == ENDED);
            experiments.extend(
                ended.map(|it| document.remove(if names.len() == 1 { field.span() } else { it.span })),
            );
        }
    }
    // Another rule may be about to add the block.
    if guards_state && !is_set && !visit.has_edits() {
        offered = add_setting(&visit.documents, Entry::new("required_version", least));
    }
    visit.need(Change::RequiredVersion, needed);
    visit.offer(&[Change::RequiredVersion], offered, None);
    visit.need(Change::Experiment, experiments);
}
