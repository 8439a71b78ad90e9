use super::{AttributeSchema, Catalog, NestedSyntax, Presence, Schema};
use crate::{
    address::Mode,
    release::Release,
    value::{Type, Value},
};

/// The attribute at a dotted path.
fn spec<'a>(schema: &'a Schema, path: &str) -> &'a AttributeSchema {
    match path.split_once('.') {
        Some((name, rest)) => spec(&spec(schema, name).nested.as_ref().unwrap().schema, rest),
        None => schema.field(path).unwrap_or_else(|| panic!("no field {path}")),
    }
}

fn syntax(schema: &Schema, path: &str) -> NestedSyntax {
    spec(schema, path).nested.as_ref().unwrap().syntax
}

#[test]
fn each_release_has_its_own_generation() {
    for (release, kind, found) in [
        (Release::V0_11, "aws_instance", true),
        (Release::V0_11, "terraform_data", false),
        (Release::V0_12, "aws_s3_bucket_policy", true),
        (Release::V0_12, "aws_s3_bucket_versioning", false),
        (Release::V1, "aws_s3_bucket_versioning", true),
        (Release::V1, "azurerm_virtual_machine", true),
        (Release::V1, "azurerm_scheduler_job", false),
        (Release::TOFU, "terraform_data", true),
        (Release::TOFU, "", false),
    ] {
        let schema = Catalog::new(release).resource(Mode::Managed, kind);
        assert_eq!(schema.is_some(), found, "{kind} on {release}");
    }
}

#[test]
fn a_security_group_as_0_11_sees_it() {
    let group = Catalog::new(Release::V0_11).resource(Mode::Managed, "aws_security_group").unwrap();
    for (path, presence) in [
        ("id", Presence::Computed),
        ("arn", Presence::Computed),
        ("name", Presence::OptionalComputed),
        ("description", Presence::Optional),
        ("ingress", Presence::OptionalComputed),
        ("ingress.from_port", Presence::Required),
        ("ingress.cidr_blocks", Presence::Optional),
    ] {
        assert_eq!(spec(&group, path).presence, presence, "{path}");
    }
    assert_eq!(syntax(&group, "ingress"), NestedSyntax::AttributeOrBlock);
    assert_eq!(syntax(&group, "timeouts"), NestedSyntax::Block);
    assert_eq!(spec(&group, "ingress.cidr_blocks").ty, Type::list(Type::String));
    assert!(!group.fully_recorded && !group.framework);
    assert_eq!((&spec(&group, "description").default, spec(&group, "description").replaces), (&None, None));
}

#[test]
fn only_some_data_sources_take_an_id() {
    let catalog = Catalog::new(Release::V0_11);
    let id = |kind| spec(&catalog.resource(Mode::Data, kind).unwrap(), "id").presence;
    assert_eq!(id("aws_vpc"), Presence::OptionalComputed);
    assert_eq!(id("aws_caller_identity"), Presence::Computed);
}

#[test]
fn built_ins() {
    let legacy = Catalog::new(Release::V0_11);
    let remote = legacy.provisioner("remote-exec").unwrap();
    assert!(spec(&remote, "inline").accepts_scalar && !spec(&remote, "scripts").accepts_scalar);
    assert_eq!(
        spec(&legacy.provisioner("habitat").unwrap(), "service.bind.alias").presence,
        Presence::Required
    );
    assert!(legacy.resource(Mode::Data, "terraform_remote_state").unwrap().open);
    let later = Catalog::new(Release::V0_12).resource(Mode::Data, "terraform_remote_state").unwrap();
    assert_eq!(spec(&later, "outputs").presence, Presence::Computed);
}

#[test]
fn framework_or_sdk() {
    let catalog = Catalog::new(Release::V1);
    for (kind, framework) in
        [("aws_vpc", false), ("aws_vpc_security_group_ingress_rule", true), ("helm_release", true)]
    {
        assert_eq!(catalog.resource(Mode::Managed, kind).unwrap().framework, framework, "{kind}");
    }
    assert_eq!(syntax(&catalog.provider("helm").unwrap(), "kubernetes"), NestedSyntax::Attribute);
}

#[test]
fn the_utility_providers_are_recorded() {
    for (release, framework) in [(Release::V0_11, false), (Release::V0_12, false), (Release::V1, true)] {
        let catalog = Catalog::new(release);
        for (kind, path, default, replaces) in [
            ("null_resource", "triggers", None, true),
            ("random_pet", "length", Some(Value::from(2_i64)), true),
            ("random_pet", "keepers", None, true),
            ("random_string", "special", Some(true.into()), true),
            ("random_string", "override_special", None, true),
            ("local_file", "file_permission", Some("0777".into()), true),
            ("tls_cert_request", "subject.common_name", None, true),
            ("tls_self_signed_cert", "early_renewal_hours", Some(0_i64.into()), false),
        ] {
            let schema = catalog.resource(Mode::Managed, kind).unwrap();
            let spec = spec(&schema, path);
            assert_eq!((schema.fully_recorded, schema.framework), (true, framework), "{kind} on {release}");
            let found = (spec.presence, &spec.default, spec.replaces);
            assert_eq!(found, (Presence::Optional, &default, Some(replaces)), "{kind}.{path} on {release}");
        }
    }
    let data = Catalog::new(Release::V1).resource(Mode::Managed, "terraform_data").unwrap();
    assert_eq!(spec(&data, "input").replaces, Some(false));
    assert_eq!(spec(&data, "triggers_replace").replaces, Some(true));
}

#[test]
fn the_record_carries_over_only_to_the_same_fields() {
    let export = r#"{"provider_schemas": {"random": {"resource_schemas": {"random_pet": {"block": {
        "attributes": {
            "id": {"type": "string", "computed": true},
            "keepers": {"type": ["map", "string"], "optional": true},
            "length": {"type": "number", "optional": true, "computed": true},
            "prefix": {"type": "string", "optional": true},
            "separator": {"type": "string", "optional": true, "computed": true}
        }}}}}}}"#;
    for (export, same) in [(export.to_owned(), true), (export.replace("prefix", "suffix"), false)] {
        let mut catalog = Catalog::new(Release::V1);
        catalog.add_json(&export).unwrap();
        let pet = catalog.resource(Mode::Managed, "random_pet").unwrap();
        assert_eq!(pet.fully_recorded, same);
        assert_eq!(spec(&pet, "separator").default, same.then(|| "-".into()));
        assert_eq!(spec(&pet, "separator").presence == Presence::Optional, same);
    }
}

#[test]
fn blocks_too_deep_to_ship_are_open() {
    fn has_open(schema: &Schema) -> bool {
        schema.open
            || schema.fields.iter().filter_map(|(_, spec)| spec.nested.as_ref()).any(|n| has_open(&n.schema))
    }
    let catalog = Catalog::new(Release::V1);
    let open = |kind| has_open(&catalog.resource(Mode::Managed, kind).unwrap());
    assert!(open("aws_wafv2_web_acl") && !open("kubernetes_cron_job_v1"));
}

const EXPORT: &str = r#"{"format_version": "1.0", "provider_schemas": {"example.com/me/aws": {
    "provider": {"block": {"attributes": {"zone": {"type": "string", "required": true}}}},
    "data_source_schemas": {"terraform_remote_state": {"block": {}}},
    "resource_schemas": {"aws_security_group": {"version": 1, "block": {"attributes": {
        "id": {"type": "string", "optional": true, "computed": true},
        "ingress": {"type": ["set", ["object", {"from_port": "number", "new": "bool"}]], "optional": true}
    }}}}}}}"#;

#[test]
fn a_given_schema_wins_and_keeps_what_it_cannot_say() {
    let mut catalog = Catalog::new(Release::V0_11);
    assert!(catalog.resource(Mode::Managed, "aws_security_group").unwrap().field("arn").is_some());
    catalog.add_json(EXPORT).unwrap();
    let group = catalog.resource(Mode::Managed, "aws_security_group").unwrap();
    assert!(group.field("arn").is_none());
    assert_eq!(spec(&group, "id").presence, Presence::Computed);
    assert_eq!(spec(&group, "ingress").presence, Presence::Optional);
    assert_eq!(spec(&group, "ingress.from_port").presence, Presence::Required);
    assert_eq!(spec(&group, "ingress.new").presence, Presence::Optional);
    assert!(catalog.provider("aws").unwrap().field("zone").is_some());
    assert!(catalog.resource(Mode::Managed, "aws_vpc").is_some());
    assert!(catalog.resource(Mode::Data, "terraform_remote_state").unwrap().open);
}

#[test]
fn a_bad_schema_is_refused_with_its_place() {
    let deep = format!("{}\"string\"{}", "[\"list\",".repeat(999), "]".repeat(999));
    for (text, complaint) in [
        (String::new(), "EOF while parsing a value at line 1 column 0"),
        ("7".into(), "expected an object with `provider_schemas` at line 1 column 1"),
        (r#"{"version": 4}"#.into(), "missing field `provider_schemas` at line 1 column 14"),
        (EXPORT.replace("\"bool\"", "\"boolean\""), "is no type at line 6"),
        (EXPORT.replace("\"bool\"", &deep), "recursion limit exceeded at line 6"),
    ] {
        let error = Catalog::new(Release::V1).add_json(&text).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}
