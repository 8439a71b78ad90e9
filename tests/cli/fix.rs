use std::fs;

use crate::sandbox::{Sandbox, snapshot};

const KEY: &str = "resource \"tls_private_key\" \"a\" {\n  algorithm = \"RSA\"\n}\n";

/// A 0.11 resource whose list argument `dns_names` is `value`.
fn request(value: &str) -> String {
    format!("{KEY}resource \"tls_cert_request\" \"b\" {{\n  dns_names = {value}\n}}\n")
}

const COLLAPSED: &str = "\"${list(tls_private_key.a.id)}\"";
const MENDED: &str = "[\"${tls_private_key.a.id}\"]";

#[test]
fn shows_a_diff_then_writes_then_has_nothing_left() {
    let sandbox = Sandbox::new().file("main.tf", request(COLLAPSED));
    let diff = sandbox.run("fix --terraform 0.11");
    assert_eq!(sandbox.read("main.tf"), request(COLLAPSED));
    let json = sandbox.run("fix --terraform 0.11 --format json");
    let written = sandbox.run("fix --terraform 0.11 --write");
    assert_eq!(sandbox.read("main.tf"), request(MENDED));
    snapshot("fix/three_runs", format!("{diff}{json}{written}{}", sandbox.run("fix --terraform 0.11")));
}

#[test]
fn changes_no_other_byte() {
    let saved = |text: String| format!("\u{feff}# é\t \r\n{}", text.trim_end().replace('\n', "\r\n"));
    let sandbox = Sandbox::new().file("main.tf", saved(request(COLLAPSED)));
    assert_eq!(sandbox.run("fix --terraform 0.11 --write").code, 0);
    assert_eq!(sandbox.read("main.tf"), saved(request(MENDED)));
}

#[test]
fn makes_an_edit_that_lies_inside_another() {
    let map = "resource \"random_id\" \"k\" {\n  keepers = { a = \"${tls_private_key.a.id}\" }\n}\n";
    let sandbox = Sandbox::new().file("main.tf", request("\"${list(random_id.k.keepers.a, \"x\")}\"") + map);
    assert_eq!(sandbox.run("fix --terraform 0.11 --write").code, 0);
    assert_eq!(sandbox.read("main.tf"), request("[\"${random_id.k.keepers[\"a\"]}\", \"x\"]") + map);
}

#[test]
fn edits_a_shared_module_once() {
    let call = "module \"m\" {\n  source = \"../shared\"\n}\n";
    let sandbox = Sandbox::new()
        .file("a/main.tf", call)
        .file("b/main.tf", call)
        .file("shared/main.tf", request(COLLAPSED));
    let ran = sandbox.run("fix --recursive --terraform 0.11 --write");
    assert_eq!(ran.stderr, "Made 1 edit in 1 file.\n");
    assert_eq!(sandbox.read("shared/main.tf"), request(MENDED));
}

#[test]
fn a_read_only_file_keeps_every_file_as_it_is() {
    let other = request(COLLAPSED).replace("\"b\"", "\"c\"").replace(KEY, "");
    let sandbox = Sandbox::new().file("a.tf", request(COLLAPSED)).file("b.tf", other);
    let mut permissions = fs::metadata(sandbox.path("b.tf")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("b.tf"), permissions).unwrap();
    let ran = sandbox.run("fix --terraform 0.11 --write");
    assert_eq!((ran.code, ran.stderr.as_str()), (1, "error: cannot write b.tf: it is read-only\n"));
    assert_eq!(sandbox.read("a.tf"), request(COLLAPSED));
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn keeps_links_and_modes() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new().file("common/real.tf", request(COLLAPSED));
    fs::set_permissions(sandbox.path("common/real.tf"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("common/real.tf", sandbox.path("main.tf")).unwrap();
    assert_eq!(sandbox.run("fix --terraform 0.11 --write").code, 0);
    assert!(sandbox.path("main.tf").is_symlink());
    assert_eq!(sandbox.read("common/real.tf"), request(MENDED));
    assert_eq!(fs::metadata(sandbox.path("main.tf")).unwrap().permissions().mode() & 0o777, 0o640);
}
