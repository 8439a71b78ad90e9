//! One Terragrunt unit as a root.

use itertools::Itertools;

use crate::sandbox::{Ran, Sandbox, snapshot};

/// Blocked only where `size` is above 0.
pub const POOL: &str = r#"variable "size" {
  type = number
}

resource "terraform_data" "node" {
  count = var.size
}

resource "terraform_data" "record" {
  for_each = toset(terraform_data.node[*].id)
}
"#;

const ANY: &str = "variable \"a\" {\n  type = any\n}\n";
const INCLUDE: &str = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n";

fn unit(config: &str, code: &str) -> Sandbox {
    let config = format!("terraform {{\n  source = \"../../modules//m\"\n}}\n{config}");
    Sandbox::new().file(".git/HEAD", "").file("live/u/terragrunt.hcl", config).file("modules/m/main.tf", code)
}

#[track_caller]
fn expect_a(sandbox: &Sandbox, json: &str) {
    let ran = sandbox.run("eval 'jsonencode(var.a)' live/u");
    assert_eq!(
        ran.stdout.lines().next().map(|it| it.replace("\\\"", "'")),
        Some(format!("\"{json}\"")),
        "{ran}"
    );
}

/// Each finding as `severity rule file:line`.
pub fn findings(findings: &serde_json::Value) -> Vec<String> {
    let told = |it: &serde_json::Value| {
        let place = &it["location"];
        format!("{} {} {}:{}", it["severity"], it["rule"], place["file"], place["line"]).replace('"', "")
    };
    findings.as_array().unwrap().iter().map(told).collect()
}

#[track_caller]
fn expect(sandbox: &Sandbox, outcome: &str, expected: &[&str]) -> Ran {
    let ran = sandbox.run("plan --format json live/u");
    let json = ran.json();
    assert_eq!(
        (
            json["outcome"].as_str().unwrap(),
            findings(&json["findings"]).iter().map(String::as_str).collect_vec()
        ),
        (outcome, expected.to_vec()),
        "{ran}"
    );
    ran
}

#[test]
fn its_inputs_decide_its_stages() {
    expect(&unit("inputs = { size = 0 }", POOL), "single", &[]);
    snapshot("terragrunt/stages", unit("inputs = { size = 2 }", POOL).run("plan live/u"));
}

#[test]
fn includes_merge_as_they_are_told() {
    for (strategy, own, merged) in [
        ("shallow", "inputs = { a = { l = [2] } }", "{'l':[2]}"),
        ("shallow", "", "{'l':[1],'path':'live/u'}"),
        ("deep", "inputs = { a = { l = [2] } }", "{'l':[1,2],'path':'live/u'}"),
        ("no_merge", "inputs = { a = [include.root.locals.l] }", "[[1]]"),
    ] {
        let config = format!("{INCLUDE}  merge_strategy = \"{strategy}\"\n  expose = true\n}}\n{own}");
        let root =
            "locals {\n  l = [1]\n}\ninputs = { a = { l = local.l, path = path_relative_to_include() } }";
        expect_a(&unit(&config, ANY).file("root.hcl", root), merged);
    }
}

#[test]
fn its_functions_start_at_the_right_folder() {
    let config = r#"locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}
inputs = { a = [local.env.locals.names, get_path_from_repo_root(), get_path_to_repo_root(), get_env("A", "b")] }"#;
    let env =
        "locals {\n  names = [basename(get_terragrunt_dir()), basename(get_original_terragrunt_dir())]\n}";
    expect_a(&unit(config, ANY).file("live/env.hcl", env), "[['live','u'],'live/u','../..','b']");
}

#[test]
fn an_input_is_the_weakest_source_and_text_without_a_type() {
    let sandbox = || unit("inputs = { a = [1] }", ANY);
    expect_a(&sandbox().env("TF_VAR_a", "[2]"), "[2]");
    expect_a(&sandbox().env("TF_VAR_a", "[2]").file("live/u/terraform.tfvars", "a = [3]"), "[3]");
    expect_a(&unit("inputs = { a = [1] }", "variable \"a\" {}"), "'[1]'");
    expect_a(&unit("inputs = { a = null }", "variable \"a\" {\n  default = 1\n}"), "null");
}

#[test]
fn what_needs_a_program_is_unseen() {
    for size in ["run_cmd(\"touch\", \"ran\")", "get_env(\"UNSET\")", "length(get_aws_account_id())"] {
        let sandbox = unit(&format!("inputs = {{ size = {size} }}"), POOL);
        let json = sandbox.run("plan --format json live/u").json();
        assert_eq!(json["stages"][0]["targets"][0], "terraform_data.node", "{json}");
        assert!(!sandbox.path("live/u/ran").exists() && !sandbox.path("ran").exists());
    }
}

#[test]
fn generated_code_is_read_around_its_unseen_parts() {
    let generate = |contents: &str| {
        format!(
            "generate \"g\" {{\n  path = \"g.tf\"\n  if_exists = \"overwrite\"\n  contents = {contents}\n}}\n"
        )
    };
    let code = "output \"o\" {\n  value = local.account\n}\n";
    expect(
        &unit(&generate("\"locals {\\n account = \\\"x${get_aws_account_id()}\\\"\\n}\""), code),
        "single",
        &[],
    );
    expect(&unit(&generate("run_cmd(\"x\")"), code), "single", &[]);
    expect(&unit(&generate("\"\""), code), "invalid", &["error undeclared-reference modules/m/main.tf:2"]);
    let wrong = generate("\"locals {\\n account = var.absent\\n}\"");
    expect(&unit(&wrong, code), "invalid", &["error undeclared-reference live/u/terragrunt.hcl:7"]);
}

#[test]
fn a_remote_source_that_is_not_in_the_cache_is_a_warning() {
    let config = "terraform {\n  source = \"git::https://example.com/m.git//a?ref=v1\"\n}\n";
    let sandbox = Sandbox::new().file("live/u/terragrunt.hcl", config);
    expect(&sandbox, "single", &["warning module-not-installed live/u/terragrunt.hcl:2"]);
}

#[test]
fn no_command_stores_a_mock() {
    let with = |arguments: &str, read: &str| {
        let config = format!(
            "dependency \"vpc\" {{\n  config_path = \"../vpc\"\n  mock_outputs = {{ id = [0] }}\n{arguments}}}\ninputs = {{ a = dependency.vpc.outputs.{read} }}"
        );
        unit(&config, ANY)
            .file("live/vpc/terragrunt.hcl", "")
            .file("live/vpc/main.tf", "output \"id\" {\n  value = [1]\n}")
    };
    let ran = expect(&with("", "id"), "needs-edit", &["error missing-output live/u/terragrunt.hcl:4"]);
    assert_eq!(ran.json()["commands"], serde_json::json!([]));
    expect_a(&with("  skip_outputs = true\n", "id"), "[0]");
    let state = r#"{"version": 4, "terraform_version": "1.15.5", "resources": [], "outputs": {"id": {"value": [2], "type": ["list", "number"]}}}"#;
    expect_a(&with("", "id").file("live/vpc/terraform.tfstate", state), "[2]");
    assert_eq!(with("", "id").run("check live/u").code, 0);
    let ran = with("", "ids").run("check live/u");
    assert!(ran.stdout.contains("dependency.vpc has no output `ids`"), "{ran}");
}

#[test]
fn the_copy_in_the_cache_is_plain_terraform() {
    let copy = "u/.terragrunt-cache/a/b";
    let sandbox =
        Sandbox::new().file(format!("{copy}/terragrunt.hcl"), INCLUDE).file(format!("{copy}/main.tf"), POOL);
    assert_eq!(sandbox.env("TF_VAR_size", "0").run(&format!("check {copy}")).code, 0);
}

#[test]
fn hard_input_ends_with_a_message_at_its_place() {
    let doubling =
        (0..60).map(|it| format!("  l{} = \"${{local.l{it}}}${{local.l{it}}}\"\n", it + 1)).join("");
    let chain = (0..5000).map(|it| format!("  l{it} = local.l{}\n", it + 1)).join("");
    for (config, message) in [
        ("locals {\n  a = local.b\n  b = local.a\n}".to_owned(), "reads itself"),
        ("locals {\n  a = read_terragrunt_config(\"terragrunt.hcl\")\n}".into(), "error[limit]"),
        ("include {\n  path = \"terragrunt.hcl\"\n}".into(), "cannot include another"),
        ("include {\n  path = \"absent.hcl\"\n}".into(), "absent.hcl"),
        ("dependency \"a\" {\n  config_path = \"../absent\"\n}".into(), "no unit at ../absent"),
        ("locals {\n  a = try(dependency.a.outputs.b, 1)\n}".into(), "cannot read a dependency"),
        ("inputs = {".into(), "error[syntax]"),
        (format!("inputs = {}", "[".repeat(100_000)), "error["),
        (format!("locals {{\n  l0 = \"x\"\n{doubling}}}"), "error[limit]"),
        (format!("locals {{\n{chain}  l5000 = 1\n}}"), "error[limit]"),
    ] {
        let ran = unit(&config, "").run("plan live/u");
        let printed = ran.to_string();
        assert!(
            ran.code == 1 && printed.contains(message) && printed.contains("live/u/terragrunt.hcl:"),
            "{message}: {printed:.2000}"
        );
    }
}

#[test]
fn files_as_people_save_them_give_the_same_plan() {
    let clean = unit("inputs = { size = 2 }\n", POOL);
    let text = clean.read("live/u/terragrunt.hcl");
    let expected = clean.run("plan live/u").to_string();
    for saved in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().into()] {
        assert_eq!(
            unit("", POOL).file("live/u/terragrunt.hcl", saved).run("plan live/u").to_string(),
            expected
        );
    }
}

#[test]
fn a_module_that_other_units_take_is_not_given_new_keys() {
    let sandbox = unit("inputs = { size = 2 }", POOL);
    let config = sandbox.read("live/u/terragrunt.hcl");
    let sandbox = sandbox.file("live/v/terragrunt.hcl", config);
    let ran = sandbox.run("fix --rekey --write --no-state live/u");
    assert!(ran.code == 2 && ran.to_string().contains("live/v"), "{ran}");
    assert_eq!(sandbox.read("modules/m/main.tf"), POOL);
}

#[test]
fn an_upgrade_rewrites_the_source_and_prints_no_step_for_another_state() {
    let code = "output \"o\" {\n  value = list(1)\n}\n";
    let sandbox = unit("", code);
    let ran = sandbox.run("migrate --terraform 0.13 --to 1.15.5 --format json live/u");
    assert_eq!((ran.code, ran.json()["commands"].as_array().unwrap().len()), (2, 1), "{ran}");
    assert!(ran.stdout.contains("no step is printed for their states"), "{ran}");
    sandbox.run("migrate --terraform 0.13 --to 1.15.5 --write -r live");
    assert!(sandbox.read("modules/m/main.tf").contains("tolist([1])"));

    let generate = "generate \"g\" {\n  path = \"g.tf\"\n  if_exists = \"overwrite\"\n  contents = \"terraform {\\nrequired_providers {}\\n}\"\n}\n";
    let sandbox = unit(generate, code);
    let ran = sandbox.run("migrate --terraform 0.13 --to 1.15.5 --write modules/m");
    assert_eq!((ran.code, sandbox.read("modules/m/main.tf")), (1, code.into()), "{ran}");
}

fn beside_vpc(config: &str) -> Sandbox {
    let output = "output \"m\" {\n  value = { a = toset([\"x\"]) }\n}";
    unit(config, ANY).file("live/vpc/terragrunt.hcl", "").file("live/vpc/main.tf", output)
}

#[test]
fn a_unit_gets_no_commands_where_a_mock_may_be_stored() {
    let merge = |strategy| {
        format!("config_path = \"../vpc\"\nmock_outputs_merge_strategy_with_state = \"{strategy}\"")
    };
    let skipped =
        "config_path = \"../vpc\"\nskip_outputs = true\nmock_outputs_allowed_terraform_commands = [\"plan\"]";
    for (arguments, read, is_stored) in [
        (merge("shallow"), "dependency.vpc.outputs.m", false),
        (merge("deep_map_only"), "dependency.vpc.outputs.m.a", false),
        (merge("deep_map_only"), "dependency.vpc.outputs.m", true),
        (merge("shallow"), "dependency.vpc.outputs", true),
        (merge("shallow"), "try(dependency.vpc.outputs.n, [])", true),
        (merge("no_merge"), "try(dependency.vpc.outputs.n, [])", false),
        ("config_path = run_cmd(\"x\")".into(), "dependency.vpc.outputs.m", true),
        (skipped.into(), "dependency.vpc.outputs.m", true),
    ] {
        let config = format!(
            "dependency \"vpc\" {{\n{arguments}\nmock_outputs = {{ m = {{ b = 1 }}, n = [] }}\n}}\ninputs = {{ a = {read} }}"
        );
        let ran = beside_vpc(&config).run("plan -r --format json");
        let count = ran.json()["commands"].as_array().unwrap().len();
        assert_eq!(
            (count, ran.stdout.contains("missing-output")),
            (2 - usize::from(is_stored), is_stored),
            "{config}\n{ran}"
        );
    }
}

#[test]
fn a_dependency_of_a_file_that_is_read_counts_too() {
    let config = "locals {\n  c = read_terragrunt_config(\"../common/c.hcl\")\n}\ninputs = { a = local.c.dependency.vpc.outputs.m }";
    let common = "dependency \"vpc\" {\n  config_path = \"../vpc\"\n  mock_outputs = { m = {} }\n}";
    let sandbox = beside_vpc(config).file("live/common/c.hcl", common);
    expect(&sandbox, "needs-edit", &["error missing-output live/common/c.hcl:1"]);
    assert_eq!(sandbox.run("plan -r --format json").json()["roots"][1]["after"][0], "live/vpc");
}

#[test]
fn a_stored_output_keeps_its_type() {
    let config = "dependency \"vpc\" {\n  config_path = \"../vpc\"\n}\ninputs = { a = { for k, v in dependency.vpc.outputs.m : k => v } }";
    let state = r#"{"version": 4, "terraform_version": "1.15.5", "resources": [], "outputs": {"m": {"value": ["x"], "type": ["set", "string"]}}}"#;
    expect_a(&beside_vpc(config).file("live/vpc/terraform.tfstate", state), "{'x':'x'}");
}

#[test]
fn a_feature_is_that_of_the_flag_or_else_of_the_file_that_reads_it() {
    let file = |default| {
        format!("feature \"f\" {{\n  default = {default}\n}}\ninputs = {{ a = [feature.f.value] }}\n")
    };
    let config = format!("{INCLUDE}  merge_strategy = \"deep\"\n}}\n{}", file(2));
    let sandbox = unit(&config, ANY).file("root.hcl", file(1));
    expect_a(&sandbox, "[1,2]");
    expect_a(&sandbox.env("TG_FEATURE", "ff=4,f=3"), "[3,3]");
}

#[test]
fn the_working_directory_has_what_terragrunt_puts_there() {
    let with = |setting: &str, more: &str| {
        let config = format!(
            "terraform {{\n  source = \"../../modules//m\"\n{setting}\n}}\ninputs = {{ a = [1] }}\n{more}"
        );
        unit("", ANY).file("live/u/terragrunt.hcl", config)
    };
    expect_a(&with("exclude_from_copy = [\"*.tfvars\"]", "").file("modules/m/x.auto.tfvars", "a = 2"), "[1]");
    expect_a(&with("", "").file("live/u/.x.auto.tfvars", "a = 2"), "[1]");
    expect_a(&with("include_in_copy = [\".x.*\"]", "").file("live/u/.x.auto.tfvars", "a = 2"), "2");
    let removed =
        "generate \"g\" {\npath = \"terraform.tfvars\"\ndisable = true\nif_disabled = \"remove\"\n}";
    expect_a(&with("", removed).file("live/u/terraform.tfvars", "a = 2"), "[1]");
    let arguments =
        "extra_arguments \"e\" {\ncommands = [\"apply\"]\nenv_vars = { TF_CLI_ARGS_apply = \"-var=a=3\" }\n}";
    expect_a(&with(arguments, ""), "3");
    assert!(!with(arguments, "").run("plan --saved-plans live/u").stdout.contains("-out"));
    let hook = "before_hook \"h\" {\nexecute = [\"cp\", \"../shared.tf\", \".\"]\n}";
    expect(
        &with(hook, "").file("modules/m/o.tf", "output \"o\" {\n  value = local.shared\n}"),
        "single",
        &[],
    );
}

#[test]
fn generated_code_alone_makes_a_unit() {
    let config = format!(
        "inputs = {{ size = 1 }}\ngenerate \"g\" {{\npath = \"main.tf\"\ncontents = <<END\n{POOL}END\n}}"
    );
    let json = Sandbox::new().file("u/terragrunt.hcl", config).run("plan -r --format json").json();
    assert_eq!((json["outcome"].as_str(), json["commands"].as_array().unwrap().len()), (Some("staged"), 2));
}
