use itertools::Itertools;

use super::{Given, given};
use crate::{load::VariableSource, syntax::ExprKind};

impl Given {
    fn var(mut self, assignment: &str) -> Self {
        self.request.variables.push(VariableSource::Assignment(assignment.into()));
        self
    }

    fn var_file(mut self, name: &str, text: &str) -> Self {
        self.request.variables.push(VariableSource::File(self.folder.path().join(name)));
        self.file(name, text)
    }

    /// The values of `var.v`, weakest first: a string in single quotes, and anything else as written.
    fn values(&self, release: &str) -> String {
        let project = self.read_as(release);
        assert!(project.findings.is_empty(), "{:?}", project.findings);
        let mut values = project.variables.get("v").into_iter().flatten().map(|value| match &value.kind {
            ExprKind::String(text) => format!("'{text}'"),
            _ => project.files.sources.text(value.span).to_owned(),
        });
        values.join(" ")
    }
}

fn declared(body: &str) -> Given {
    given(&[("main.tf", &format!("variable \"v\" {{ {body} }}"))])
}

#[test]
fn each_source_beats_those_before_it() {
    let sources: [fn(Given) -> Given; 9] = [
        |given| given.env("TF_VAR_v", "0"),
        |given| given.file("terraform.tfvars", r#"v = "1""#),
        |given| given.file("terraform.tfvars.json", r#"{"v": "2"}"#),
        |given| given.file("a.auto.tfvars", r#"v = "3""#),
        |given| given.file("b.auto.tfvars.json", r#"{"v": "4"}"#),
        |given| given.file("c.auto.tfvars", r#"v = "5""#),
        |given| given.var("v=6"),
        |given| given.var_file("prod.tfvars", r#"v = "7""#),
        |given| given.var("v=8"),
    ];
    let mut folder = declared("").file("unasked.tfvars", r#"v = "no""#);
    assert_eq!(folder.values("1"), "");
    for (number, add) in sources.iter().enumerate() {
        folder = add(folder);
        assert_eq!(folder.values("1"), format!("'{number}'"));
        assert!(folder.values("0.11").ends_with(&format!("'{number}'")));
    }
}

#[test]
fn a_hidden_automatic_file_is_read_from_0_12_on() {
    let folder = declared("").file(".x.auto.tfvars", r#"v = "hidden""#);
    assert_eq!([folder.values("0.11"), folder.values("0.12")], ["", "'hidden'"]);
}

#[test]
fn maps_come_in_layers_on_0_11_and_the_command_line_discards_the_automatic_files() {
    let folder = declared(r#"type = "map""#)
        .env("TF_VAR_v", "{ a = 1 }")
        .file("terraform.tfvars", "v = { b = 2 }")
        .file("x.auto.tfvars", "v = { c = 3 }");
    assert_eq!(folder.values("0.11"), "{ a = 1 } { b = 2 } { c = 3 }");
    assert_eq!(folder.values("0.12"), "{ c = 3 }");
    let folder = folder.var("v={ d = 4 }").var_file("prod.tfvars", "v = { e = 5 }");
    assert_eq!(folder.values("0.11"), "{ a = 1 } { d = 4 } { e = 5 }");
}

#[test]
fn an_undeclared_name_matters_by_its_source() {
    let folder = declared("").env("TF_VAR_x", "1").file("terraform.tfvars", "y = 1").var("z=1");
    assert_eq!(folder.findings("0.11"), [""; 0]);
    assert_eq!(
        folder.findings("1"),
        [
            "note[undeclared-reference]: terraform.tfvars:1:1 sets `y`, but the root module has no such variable",
            "error[undeclared-reference]: --var sets `z`, but the root module has no such variable",
        ]
    );
}

#[test]
fn text_is_parsed_only_where_terraform_parses_it() {
    for (release, body, text, expected) in [
        ("0.11", "", "true", "'true'"),
        ("0.11", "", "a=b", "'a=b'"),
        ("0.11", "", r#"["a"]"#, r#"["a"]"#),
        ("0.11", "", "[a]", "'[a]'"),
        ("1", "", r#"["a"]"#, r#"'["a"]'"#),
        ("1", "type = number", "1", "'1'"),
        ("1", "type = list(string)", r#"["a"]"#, r#"["a"]"#),
        ("1", "type = any", "true", "true"),
    ] {
        assert_eq!(declared(body).var(&format!("v={text}")).values(release), expected, "{release} {text}");
    }
    assert_eq!(declared("").file("terraform.tfvars", "v = true").values("0.11"), "true");
    assert_eq!(declared("").var("v").failure("1"), "--var takes NAME=VALUE");
}

#[test]
fn only_0_11_takes_a_map_as_a_block() {
    let folder = declared(r#"type = "map""#).file("terraform.tfvars", "v { a = 1 }");
    assert_eq!(folder.values("0.11"), "{ a = 1 }");
    let expected = "terraform.tfvars:1:1: since 0.12 a variable file holds no blocks: write `v = { … }`";
    assert_eq!(folder.findings("0.12"), [format!("error[invalid-configuration] {expected}")]);
}

#[test]
fn a_value_must_be_constant() {
    let expected = "terraform.tfvars:1:5: the value of var.v cannot refer to anything or call a function";
    let folder = declared("").file("terraform.tfvars", "v = var.w");
    assert_eq!(folder.findings("1"), [format!("error[invalid-value] {expected}")]);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_not_yet_made_is_a_warning() {
    let expected = "common.auto.tfvars is a link to nothing, so no values come from it";
    let folder = declared("").link("common.auto.tfvars", "absent.tfvars");
    assert_eq!(folder.findings("1"), [format!("warning[invalid-configuration]: {expected}")]);
}
