//! In a fresh shell, a printed command does what was planned, or stops.

use crate::{
    sandbox::Sandbox,
    shell::{Shell, commands},
};

const MAIN: &str = r#"variable "disks" { default = 1 }
variable "tier" { default = "test" }
resource "terraform_data" "disk" {
  count = var.disks
  input = var.tier
}
resource "terraform_data" "share" { for_each = toset(terraform_data.disk[*].id) }
"#;
const TARGET: &str = "-target=terraform_data.disk";

fn root() -> Sandbox {
    Sandbox::new().file("main.tf", MAIN)
}

fn with_backend(block: &str) -> Sandbox {
    root().file("backend.tf", format!("terraform {{\n{block}\n}}\n"))
}

fn state(lineage: &str, serial: u32) -> String {
    format!(
        r#"{{"version": 4, "lineage": "{lineage}", "serial": {serial}, "resources": [{{"mode": "managed",
        "type": "null_resource", "name": "old", "instances": [{{"schema_version": 0, "attributes": {{}}}}]}}]}}"#
    )
}

fn first_command(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("plan --format json {flags}")).json()["commands"][0].as_str().unwrap().into()
}

fn refusal(sandbox: &Sandbox, flags: &str) -> String {
    let ran = sandbox.run(&format!("plan {flags}"));
    assert!(ran.code == 1 && ran.stdout.is_empty(), "{ran}");
    ran.stderr
}

#[test]
fn the_workspace_is_repeated_wherever_it_came_from() {
    let expected = |name| format!("TF_WORKSPACE={name} terraform apply {TARGET}");
    assert_eq!(first_command(&root().env("TF_WORKSPACE", "blue"), ""), expected("blue"));
    assert_eq!(first_command(&root().file(".terraform/environment", "blue"), ""), expected("blue"));
    assert_eq!(first_command(&root().file(".terraform/environment", "default"), ""), expected("default"));
    let with_others = root().file("terraform.tfstate.d/blue/terraform.tfstate", state("b", 1));
    assert_eq!(first_command(&with_others, ""), expected("default"));
}

#[test]
fn a_script_names_even_the_default_workspace() {
    let sandbox = root();
    let script = sandbox.run("plan --format sh").stdout;
    let (_, calls) = Shell::new(&sandbox).env("TF_WORKSPACE", "live").run(&script);
    assert_eq!(calls, [format!("TF_WORKSPACE=default apply {TARGET}"), "TF_WORKSPACE=default apply".into()]);
}

#[test]
fn the_data_folder_is_repeated() {
    let sandbox = root().file("data/environment", "blue").env("TF_DATA_DIR", "data");
    assert_eq!(
        first_command(&sandbox, ""),
        format!("TF_DATA_DIR=data TF_WORKSPACE=blue terraform apply {TARGET}")
    );
}

#[test]
fn a_count_from_the_environment_is_repeated_and_text_is_insisted_on() {
    let sandbox = root().env("TF_VAR_disks", "3").env("TF_VAR_tier", "walrus").env("TF_VAR_other", "x");
    let script = sandbox.run("plan --format sh").stdout;
    for printed in [&script, &commands(&sandbox, "plan")] {
        assert!(!printed.contains("walrus") && !printed.contains("other"), "{printed}");
        assert_eq!(Shell::new(&sandbox).run(printed), (false, vec![]));
        let (has_worked, calls) = Shell::new(&sandbox).env("TF_VAR_tier", "walrus").run(printed);
        assert!(
            has_worked && calls.len() == 2 && calls.iter().all(|it| it.contains("apply -var=disks=3")),
            "{calls:?}"
        );
    }
}

#[test]
fn a_variable_that_a_file_overrides_is_not_insisted_on() {
    let sandbox = root().file("terraform.tfvars", "tier = \"live\"\n").env("TF_VAR_tier", "walrus");
    assert_eq!(first_command(&sandbox, ""), format!("terraform apply {TARGET}"));
}

#[test]
fn a_name_that_no_shell_can_expand_is_insisted_on_too() {
    let sandbox = root().file("more.tf", "variable \"my-tier\" {}").env("TF_VAR_my-tier", "walrus");
    assert_eq!(Shell::new(&sandbox).run(&commands(&sandbox, "plan")), (false, vec![]));
}

#[test]
fn variables_in_cli_args_are_planned_for_and_repeated() {
    let sandbox = Sandbox::new().file("app/main.tf", MAIN).file("app/none.tfvars", "disks = 0\n");
    let sandbox = sandbox.env("TF_CLI_ARGS", "-no-color").env("TF_CLI_ARGS_plan", "-var-file none.tfvars");
    assert_eq!(first_command(&sandbox, "app"), "terraform -chdir=./app apply -var-file=none.tfvars");
    assert!(
        first_command(&sandbox, "app --var disks=2")
            .ends_with(&format!("none.tfvars -var='disks=2' {TARGET}"))
    );
}

#[test]
fn text_in_cli_args_is_insisted_on_and_never_printed() {
    let sandbox = root().env("TF_CLI_ARGS_apply", "-var tier=walrus");
    let printed = commands(&sandbox, "plan");
    assert!(!printed.contains("walrus"), "{printed}");
    assert_eq!(Shell::new(&sandbox).env("TF_CLI_ARGS_apply", "-no-color").run(&printed), (false, vec![]));
    assert!(Shell::new(&sandbox).env("TF_CLI_ARGS_apply", "-var tier=walrus").run(&printed).0);
}

#[test]
fn text_that_only_a_plan_gets_reaches_the_apply_in_a_saved_plan() {
    let sandbox = root().env("TF_CLI_ARGS_plan", "-var=tier=walrus");
    let shell = Shell::new(&sandbox).env("TF_CLI_ARGS_plan", "-var=tier=walrus").answering("yes\n");
    let (_, calls) = shell.run(&first_command(&sandbox, ""));
    assert!(
        calls[0].ends_with("-out=stage-1.tfplan") && calls[1].ends_with("apply stage-1.tfplan"),
        "{calls:?}"
    );
}

#[test]
fn cli_args_that_change_the_run_are_refused() {
    assert!(
        refusal(&root().env("TF_CLI_ARGS_apply", "-destroy"), "")
            .contains("TF_CLI_ARGS_apply holds -destroy")
    );
    assert!(refusal(&root().env("TF_CLI_ARGS", "-target a.b"), "").contains("-target"));
    assert!(refusal(&root().env("TF_CLI_ARGS", "-var 'a=b"), "").contains("quote"));
    let differing = root().env("TF_CLI_ARGS_plan", "-var disks=2").env("TF_CLI_ARGS_apply", "-var disks=3");
    assert!(refusal(&differing, "").contains("make them agree"));
    assert_eq!(root().env("TF_CLI_ARGS_plan", "-destroy").run("check").code, 2);
}

#[test]
fn commands_never_run_against_another_local_state() {
    let west = "terraform.tfstate.d/west/terraform.tfstate";
    let local = || root().file("terraform.tfstate", state("east", 5)).file(west, state("west", 1));
    assert!(refusal(&local(), &format!("--state {west}")).contains("--workspace west"));
    assert!(refusal(&local().stdin(state("west", 1)), "--state -").contains("--workspace west"));
    assert!(refusal(&local().stdin(state("east", 4)), "--state -").contains("another snapshot"));
    assert!(refusal(&local().stdin(state("north", 1)), "--state -").contains("another state"));
    let expected = |flag| format!("TF_WORKSPACE=default terraform apply {flag}{TARGET}");
    assert_eq!(first_command(&local().stdin(state("east", 5)), "--state -"), expected(""));
    let own_file = local().file("north.json", state("north", 1));
    assert_eq!(first_command(&own_file, "--state north.json"), expected("-state=north.json "));
    let inherited = own_file.env("TF_CLI_ARGS_apply", "-state=north.json");
    assert_eq!(first_command(&inherited, ""), expected("-state=north.json "));
    assert_eq!(inherited.run("plan --format json").json()["state"], "north.json");
}

#[test]
fn commands_check_the_lineage_of_a_remote_state() {
    let sandbox = with_backend("backend \"s3\" {}").stdin(state("east-1", 1));
    let printed = [sandbox.run("plan --state - --format sh").stdout, commands(&sandbox, "plan --state -")];
    let sandbox = sandbox.file("prints-state", state("west-2", 1));
    for script in &printed {
        let (has_worked, calls) = Shell::new(&sandbox).run(script);
        assert!(!has_worked && calls.len() == 1 && calls[0].ends_with("state pull"), "{calls:?}");
    }
    let sandbox = sandbox.file("prints-state", state("east-1", 7));
    assert!(printed.iter().all(|script| Shell::new(&sandbox).run(script).0));
}

#[test]
fn stages_from_nothing_stop_at_a_state_that_was_not_read() {
    let unread = [
        (with_backend("backend \"s3\" {}"), ""),
        (root().file("terraform.tfstate", state("a", 1)), "--no-state"),
    ];
    for (sandbox, flag) in unread {
        let script = sandbox.run(&format!("plan --format sh {flag}")).stdout;
        assert!(Shell::new(&sandbox).run(&script).0);
        let (has_worked, calls) = Shell::new(&sandbox.file("prints-state", state("a", 1))).run(&script);
        assert!(!has_worked && calls.len() == 1, "{calls:?}");
    }
}

#[test]
fn a_saved_plan_is_applied_only_after_a_yes() {
    let sandbox = root();
    for script in
        [sandbox.run("plan --saved-plans --format sh").stdout, commands(&sandbox, "plan --saved-plans")]
    {
        let applies = |answers| {
            let (has_worked, calls) = Shell::new(&sandbox).answering(answers).run(&script);
            (has_worked, calls.iter().filter(|call| call.contains("apply")).count())
        };
        assert_eq!(
            ["", "no\n", "yes\ny\n", "yes\nyes\n"].map(applies),
            [(false, 0), (false, 0), (false, 1), (true, 2)]
        );
    }
}

#[test]
fn git_never_takes_a_saved_plan() {
    let sandbox = root().file(".git/HEAD", "");
    let script = sandbox.run("plan --saved-plans --format sh").stdout;
    let (has_worked, calls) = Shell::new(&sandbox).answering("yes\nyes\n").run(&script);
    assert!(has_worked && calls.iter().all(|call| call.contains("tfplans/stage-")), "{calls:?}");
    assert_eq!(sandbox.read("tfplans/.gitignore"), "*\n");
    let sandbox = sandbox.file(".gitignore", "*.tfplan\n");
    assert!(first_command(&sandbox, "--saved-plans").ends_with("apply stage-1.tfplan"));
}

#[test]
fn the_apply_of_a_saved_plan_gets_what_the_plan_does_not_hold() {
    let ephemeral = root().file("token.tf", "variable \"token\" { ephemeral = true }").file("a.tfvars", "");
    let encrypted = with_backend("encryption {}").file("a.tfvars", "");
    let flags = |release| format!("--saved-plans --var-file a.tfvars --terraform {release}");
    assert!(first_command(&ephemeral, &flags("1")).ends_with("apply -var-file=a.tfvars stage-1.tfplan"));
    assert!(first_command(&encrypted, &flags("tofu")).ends_with("apply -var-file=a.tfvars stage-1.tfplan"));
    assert_eq!(
        first_command(&encrypted, &flags("tofu-1.9")),
        format!("tofu apply -var-file=a.tfvars {TARGET}")
    );
    assert!(first_command(&root().file("a.tfvars", ""), &flags("1")).ends_with("apply stage-1.tfplan"));
    let inherited = root().env("TF_CLI_ARGS", "-var disks=2");
    assert!(
        first_command(&inherited, "--saved-plans --terraform 1.5")
            .ends_with("TF_CLI_ARGS='' terraform apply stage-1.tfplan")
    );
}

#[test]
fn a_script_goes_on_only_past_the_output_that_must_fail() {
    let output = "output \"a\" { value = [terraform_data.disk[0].id, values(terraform_data.share)[0].id] }";
    let sandbox = root().file("outputs.tf", output);
    let script = sandbox.run("plan --terraform tofu --format sh").stdout;
    let sandbox = sandbox.file("fails-apply", "");
    assert_eq!(Shell::new(&sandbox).run(&script).1.last().unwrap(), "TF_WORKSPACE=default apply");
    let (has_worked, calls) = Shell::new(&sandbox.file("fails-plan", "")).run(&script);
    assert!(!has_worked && calls.len() == 2 && calls[1].ends_with("-detailed-exitcode"), "{calls:?}");
}

#[test]
fn a_cloud_block_chooses_its_own_workspace() {
    let cloud = || with_backend("cloud {\nworkspaces { name = \"live\" }\n}");
    let ran = cloud().run("plan --no-state --format json");
    assert_eq!(ran.json()["workspace"], "live");
    assert!(
        !ran.stdout.contains("TF_WORKSPACE")
            && !cloud().run("plan --format sh").stdout.contains("TF_WORKSPACE")
    );
    assert!(refusal(&cloud(), "--workspace test").contains("chooses the workspace live"));
    assert!(first_command(&cloud(), "--saved-plans").contains("-out="));
    assert!(!first_command(&cloud(), "--saved-plans --terraform 1.5").contains("-out="));
}

#[test]
fn the_remote_backend_gets_no_saved_plan_and_drops_no_variable_in_silence() {
    let sandbox = with_backend("backend \"remote\" {}").env("TF_VAR_tier", "walrus");
    let plan = sandbox.run("plan --saved-plans --format json").json();
    assert_eq!(plan["commands"][1], r#"terraform apply -var=tier="${TF_VAR_tier:?}""#);
    assert!(
        plan["notes"].to_string().contains("refuses -out")
            && plan["notes"].to_string().contains("refuses -var")
    );
}
