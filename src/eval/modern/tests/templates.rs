use super::*;

#[test]
fn template_files() {
    check(&[
        ("templatefile(\"generated.tpl\", { a = 1 })", "opaque"),
        ("templatefile(\"generated.tpl\", { a = var.s })", "<s?>"),
        ("templatefile(\"hosts.tpl\", unset.any)", "opaque"),
    ]);
    let scope = Names::new(Release::V1);
    let fault = evaluate(&parse("templatefile(\"unbound.tpl\", { ips = [] })").unwrap(), &scope).unwrap_err();
    let EvalErrorKind::UnboundTemplateName { name, bound, lone_symbol } = *fault.kind else { panic!() };
    let sources = &scope.files.sources;
    assert_eq!(sources.locate(fault.span).to_string(), "unbound.tpl:1:21");
    assert_eq!((name.as_str(), bound.join(" ").as_str()), ("index", "ips ip"));
    assert_eq!(sources.text(lone_symbol.unwrap()), "ip");
}
