//! `plan --format atlantis`, against what the server does.

use crate::{plan::STAGED, sandbox::Sandbox};

const TARGET: &str = "-target=random_integer.size";

fn repository() -> Sandbox {
    Sandbox::new().file(".git/HEAD", "").file("envs/a/main.tf", STAGED)
}

fn comments(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let ran = sandbox.run(&format!("plan envs/a --format atlantis {flags}"));
    assert_eq!(ran.code, 0, "{ran}");
    ran.stdout.lines().filter(|line| line.starts_with("atlantis")).map(Into::into).collect()
}

#[test]
fn comments_start_from_the_repository() {
    assert_eq!(
        comments(&repository().env("TF_WORKSPACE", "blue"), ""),
        [
            &format!("atlantis plan -d envs/a -w blue -- {TARGET}"),
            "atlantis apply -d envs/a -w blue --auto-merge-disabled",
            "atlantis plan -d envs/a -w blue",
            "atlantis apply -d envs/a -w blue",
        ]
    );
}

#[test]
fn a_comment_stays_on_one_line() {
    let sandbox = repository().file("envs/a/more.tf", "resource \"a_b\" \"c\" { name = var.name }");
    let ran = sandbox.run("plan envs/a --var 'name=a\nb' --format atlantis");
    assert!(ran.stdout.contains("cannot hold its value") && !ran.stdout.contains("-var"), "{ran}");
}

const OPTIONAL: &str = r#"variable "on" { default = false }
resource "terraform_data" "a" {}
resource "terraform_data" "b" { for_each = toset(var.on ? [terraform_data.a.id] : []) }
"#;

#[test]
fn the_file_of_the_workspace_is_read_last_and_not_repeated() {
    let sandbox = repository().file("envs/a/main.tf", OPTIONAL).file("envs/a/env/blue.tfvars", "on = true\n");
    assert_eq!(comments(&sandbox, "").len(), 2);
    assert_eq!(
        comments(&sandbox, "--workspace blue --var on=false")[0],
        "atlantis plan -d envs/a -w blue -- -var='on=false' -target=terraform_data.a"
    );
}

#[test]
fn a_project_goes_by_its_name_and_has_the_values_of_its_workflow() {
    let settings = "version: 3
projects:
  - &test {name: a-test, dir: ./envs/a}
  - {<<: *test, name: a-live, workflow: live}
  - {name: a-blue, dir: envs/a, workspace: blue}
workflows:
  live:
    plan:
      steps: [init, {plan: {extra_args: [-var-file, live.tfvars]}}]
";
    let sandbox = repository().file("envs/a/main.tf", OPTIONAL).file("atlantis.yaml", settings);
    let sandbox = sandbox.file("envs/a/live.tfvars", "on = true\n");
    assert_eq!(
        comments(&sandbox, "--workspace blue"),
        ["atlantis plan -p a-blue", "atlantis apply -p a-blue"]
    );
    assert_eq!(
        comments(&sandbox, "--atlantis-project a-live")[0],
        "atlantis plan -p a-live -- -target=terraform_data.a"
    );
    let ambiguous = sandbox.run("plan envs/a --format atlantis");
    assert!(ambiguous.code == 1 && ambiguous.stderr.contains("a-test, a-live"), "{ambiguous}");
}
