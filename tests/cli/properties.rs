//! Laws of whole runs, on seeded expressions that both languages read.

use itertools::Itertools;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::Value;

use crate::sandbox::Sandbox;

/// In a form, `S`, `N`, `B` and `L` stand for a string, a number, a boolean and a list.
/// The first few of each kind hold none of them.
const FORMS: [(char, usize, &[&str]); 4] = [
    (
        'S',
        4,
        &[
            "local.input",
            "local.input",
            "var.text",
            r#""a""#,
            r#""a-${S}""#,
            "upper(S)",
            r#"join(",", L)"#,
            "element(L, N)",
            "coalesce(S, S)",
            "(B ? S : S)",
            r#"format("%s%d", S, N)"#,
            r#"replace(S, "a", S)"#,
        ],
    ),
    ('N', 2, &["2", "var.number", "length(L)", "length(S)", "(N + N)", "(N * N / 2)", "max(N, N)"]),
    ('B', 2, &["true", "var.flag", "(S == S)", "(N > N)", "(B && B)", "(B || B)", "!B", "contains(L, S)"]),
    (
        'L',
        2,
        &[
            "var.list",
            "local.both",
            "concat(L, L)",
            r#"split(",", S)"#,
            "compact(L)",
            "distinct(L)",
            "sort(L)",
            r#"formatlist("%s-%s", L, S)"#,
            "slice(L, 0, 1)",
        ],
    ),
];

fn expand(kind: char, depth: usize, choices: &mut impl Iterator<Item = usize>) -> String {
    let Some((_, leaves, forms)) = FORMS.iter().find(|(letter, ..)| *letter == kind) else {
        return kind.into();
    };
    let among = if depth == 0 { *leaves } else { forms.len() };
    let form = forms[choices.next().unwrap_or_default() % among];
    form.chars().map(|letter| expand(letter, depth.saturating_sub(1), choices)).collect()
}

fn expression(kinds: &'static [char]) -> impl Strategy<Value = String> {
    (select(kinds), prop::collection::vec(0..1000_usize, 30))
        .prop_map(|(kind, choices)| expand(kind, 3, &mut choices.into_iter()))
}

fn configuration(input: &str, rest: &str) -> Sandbox {
    let text = format!(
        r#"variable "text" {{ default = "a,b" }}
variable "number" {{ default = 3 }}
variable "flag" {{ default = false }}
variable "list" {{ default = ["b", ""] }}
resource "null_resource" "new" {{}}
locals {{
  input = "{input}"
  both  = ["${{local.input}}", "a"]
}}
{rest}"#
    );
    Sandbox::new().file("main.tf", text)
}

/// `partial` has `null` for each hole.
fn agrees(partial: &Value, whole: &Value) -> bool {
    match (partial, whole) {
        (Value::Array(partial), Value::Array(whole)) => {
            partial.len() == whole.len() && partial.iter().zip(whole).all(|(a, b)| agrees(a, b))
        }
        _ => partial.is_null() || partial == whole,
    }
}

const UNKNOWN: &str = "${null_resource.new.id}";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    // Not on 0.12, whose `contains` takes an unknown element for a hit.
    #[test]
    fn an_unknown_input_gives_no_other_known_result(
        expression in expression(&['S', 'N', 'B', 'L']),
        input in select(&["a", "b,a", ""]),
        release in select(&["0.11", "1", "tofu-1.11.5"]),
    ) {
        let call = format!("eval --format json --terraform {release} '{expression}'");
        let whole = configuration(input, "").run(&call);
        prop_assume!(whole.code == 0);
        let partial = configuration(UNKNOWN, "").run(&call);
        prop_assert!(agrees(&partial.json()["value"], &whole.json()["value"]), "{partial}{whole}");
    }

    #[test]
    fn fix_and_migrate_settle_after_one_run(
        list in expression(&['L']),
        scalars in prop::collection::vec(expression(&['S', 'N', 'B']), 3),
    ) {
        let triggers = scalars.iter().enumerate().map(|(at, it)| format!("    key{at} = \"${{{it}}}\"")).join("\n");
        let resources = format!(
            "resource \"random_shuffle\" \"a\" {{\n  input = \"${{concat({list}, local.both)}}\"\n\n  keepers {{\n{triggers}\n  }}\n}}\n"
        );
        for command in ["fix --terraform 0.11", "migrate"] {
            let sandbox = configuration(UNKNOWN, &resources);
            let first = sandbox.run(&format!("{command} --write"));
            prop_assert!(!first.stdout.is_empty(), "{first}");
            prop_assert_eq!(sandbox.run(command).stdout, "");
        }
    }
}
