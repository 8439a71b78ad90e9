use crate::sandbox::{Sandbox, snapshot};

#[test]
fn help_for_check() {
    snapshot("check/help", Sandbox::new().run("check --help"));
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = Sandbox::new().run(&format!("completions {shell}"));
        assert!(
            ran.code == 0 && ran.stdout.contains("saved-plans") && ran.stdout.contains("no-record"),
            "{ran}"
        );
    }
}

#[test]
fn each_command_has_a_man_page() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("man").stdout.contains("tfstage\\-check(1)"));
    assert_eq!(sandbox.run("man --out man/man1").code, 0);
    assert!(sandbox.read("man/man1/tfstage-check.1").contains("\\-\\-record"));
}
