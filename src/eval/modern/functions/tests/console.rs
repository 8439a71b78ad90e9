use itertools::Itertools;

use crate::eval::modern::tests::departures;

/// The snapshot lists each recorded answer that we leave open, or give otherwise.
#[test]
fn functions_give_the_answers_of_terraform() {
    insta::with_settings!({
        snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/functions"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!("departures", departures("functions").join("\n")) });
}
