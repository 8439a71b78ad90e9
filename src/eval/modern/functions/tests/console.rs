use crate::{
    eval::modern::{functions, tests::check_recorded},
    release::Release,
};

#[test]
fn functions_give_the_answers_of_terraform() {
    check_recorded("functions");
}

#[test]
fn every_function_is_recorded() {
    let recording = include_str!("../../../../../fixtures/console/functions.txt");
    // The console has no plan, and the others are recorded with the expressions.
    let elsewhere = ["plantimestamp", "can", "try", "templatefile", "templatestring"];
    for name in [Release::V0_12, Release::V1, Release::TOFU].into_iter().flat_map(functions::names) {
        assert!(elsewhere.contains(&name) || recording.contains(&format!("\n{name}(")), "{name}");
    }
}
