//! What goes to a log or a pull request holds no value that may be a secret.

use crate::sandbox::Sandbox;

const SECRET: &str = "Zq7walrus91";
const CHECK_FORMATS: [&str; 7] = ["text", "json", "sarif", "github", "gitlab", "junit", "markdown"];

const MAIN: &str = r#"variable "login" {}
variable "seed" {}
variable "engine" {}
locals { login = var.login }
resource "aws_db_instance" "main" {
  engine   = var.engine
  password = local.login
  tags     = { seed = var.seed }
}
resource "null_resource" "probe" { for_each = toset([aws_db_instance.main.address]) }
"#;

fn printed(sandbox: &Sandbox, arguments: &str) -> String {
    let ran = sandbox.run(arguments);
    ran.stdout + &ran.stderr
}

#[test]
fn only_a_value_that_describes_something_is_posted() {
    let sandbox = Sandbox::new().file("main.tf", MAIN);
    let flags = format!("--terraform 0.13 --var login={SECRET} --var seed={SECRET} --var engine=postgres");
    let checks = CHECK_FORMATS.map(|format| format!("check --format {format}"));
    for command in checks.iter().map(String::as_str).chain(["plan --format atlantis", "graph --format html"])
    {
        let text = printed(&sandbox, &format!("{command} {flags}"));
        assert!(text.contains("null_resource.probe") && !text.contains(SECRET), "{text}");
    }
    assert!(printed(&sandbox, &format!("plan --format atlantis {flags}")).contains("engine=postgres"));
}

#[test]
fn the_operator_gets_back_what_was_typed_unless_it_looks_like_a_secret() {
    let sandbox = Sandbox::new().file("main.tf", MAIN).file("more.tf", "variable \"api_key\" {}");
    let text =
        printed(&sandbox, &format!("plan --var login={SECRET} --var api_key={SECRET} --var seed=plain"));
    assert!(
        text.contains("seed=plain") && text.contains("${TF_VAR_login:?}") && !text.contains(SECRET),
        "{text}"
    );
}

#[test]
fn a_faulty_value_is_located_and_never_shown() {
    let main = "variable \"size\" { type = number }\nvariable \"list\" { type = list(string) }\n";
    let faults = [
        ("1", format!("size = \"{SECRET}\""), String::new()),
        ("1", format!("size = 1 {SECRET}"), String::new()),
        ("1", format!("size = \"{SECRET}"), String::new()),
        ("1", format!("size = {SECRET}"), String::new()),
        ("0.11", format!("size = {SECRET}"), String::new()),
        ("1", String::new(), format!("--var size={SECRET}")),
        ("1", String::new(), format!("--var 'list=[1 {SECRET}]'")),
    ];
    for (release, file, flag) in faults {
        let main = if release == "0.11" { "variable \"size\" {}" } else { main };
        let sandbox = Sandbox::new().file("main.tf", main).file("terraform.tfvars", file + "\n");
        for format in CHECK_FORMATS {
            let text = printed(&sandbox, &format!("check --terraform {release} --format {format} {flag}"));
            assert!(!text.contains(SECRET), "{text}");
        }
        let text = printed(&sandbox, &format!("plan --terraform {release} {flag}"));
        let place = if flag.is_empty() { "--> terraform.tfvars:1:" } else { "--> --var " };
        assert!(text.contains(place) && !text.contains(SECRET), "{text}");
    }
}

#[test]
fn code_that_git_ignores_is_located_and_never_shown() {
    let main =
        format!("resource \"null_resource\" \"a\" {{ triggers = {{ key = \"{SECRET}\", b = var.none }} }}\n");
    let sandbox = Sandbox::new().file(".git/HEAD", "").file("secret.tf", main);
    assert!(printed(&sandbox, "check").contains(SECRET));
    let sandbox = sandbox.file(".gitignore", "secret.tf\n");
    for format in CHECK_FORMATS {
        let text = printed(&sandbox, &format!("check --format {format}"));
        assert!(text.contains("var.none") && !text.contains(SECRET), "{text}");
    }
}

#[test]
fn no_command_takes_another_secret_than_the_one_that_was_typed() {
    let run = |held| {
        Sandbox::new()
            .file("main.tf", "variable \"token\" {}")
            .env("TF_VAR_token", held)
            .run("plan --var token=typed")
    };
    assert_eq!((run("stale").code, run("typed").code), (1, 0));
}

#[test]
fn the_password_in_a_url_is_not_quoted() {
    let code = "module \"m\" {\n  source = \"git::https://user:hunter2@example.com/x.git\"\n}";
    let ran = Sandbox::new().file("main.tf", code).run("check");
    assert!(ran.stdout.contains("user:*******@example.com") && !ran.stdout.contains("hunter2"), "{ran}");
}
