//! The answers of real consoles, as `scripts/record_console.py` writes them.

use itertools::Itertools;

use super::{Names, evaluate, fixtures, parse, show};
use crate::release::Release;

#[test]
fn expressions_give_the_answers_of_terraform() {
    check_recorded("expressions");
}

/// The snapshot lists each recorded answer that we leave open, or give otherwise.
pub(in crate::eval::modern) fn check_recorded(name: &str) {
    insta::with_settings!({
        snapshot_path => format!("{}/snapshots/{name}", env!("CARGO_MANIFEST_DIR")),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!("departures", departures(name).join("\n")) });
}

/// Where we depart from `NAME.txt` (1.x), `NAME-0.12.txt` and `NAME-tofu.txt`. Files are read from the folder `NAME`.
fn departures(name: &str) -> impl Iterator<Item = String> {
    let releases = [("", Release::V1), ("-0.12", Release::V0_12), ("-tofu", Release::TOFU)];
    releases.into_iter().flat_map(move |(suffix, release)| {
        let scope = Names::in_folder(name, release);
        let recording = std::fs::read_to_string(fixtures().join(format!("{name}{suffix}.txt"))).unwrap();
        let rows = recording.lines().filter_map(|line| line.split_once(" ==> "));
        let wrong = rows.filter_map(|(question, expected)| {
            let found = answer(question, &scope);
            (found != expected).then(|| format!("{release}: {question}: {found}, not {expected}"))
        });
        wrong.collect::<Vec<_>>()
    })
}

fn answer(question: &str, scope: &Names) -> String {
    match parse(question).map(|expr| evaluate(&expr, scope)) {
        None | Some(Err(_)) => "error".into(),
        // The console of 0.12 refuses to print an unknown.
        Some(Ok(value)) if !value.is_wholly_known() => {
            if scope.release == Release::V0_12 { "error" } else { "unknown" }.into()
        }
        Some(Ok(value)) if value.contents().marks.any() => "sensitive".into(),
        Some(Ok(value)) => show(&value),
    }
}
