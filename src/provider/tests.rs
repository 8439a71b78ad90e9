use super::*;
use crate::value::{Type, Value};

fn shipped(release: Release, kind: &str) -> Provider {
    let name = kind.split('_').next().unwrap();
    Provider::new(&ProviderAddr::named(&Module::default(), name, release), &[], None, release)
}

fn resource(release: Release, kind: &str) -> Option<Arc<Schema>> {
    shipped(release, kind).schema(Section::Resource, kind)
}

fn given(export: &str, provider: Provider) -> Provider {
    let mut exports = Exports::default();
    exports.add(export).unwrap();
    Provider { exports: exports.into(), ..provider }
}

/// The attribute at a dotted path.
fn spec<'a>(schema: &'a Schema, path: &str) -> &'a AttributeSchema {
    match path.split_once('.') {
        Some((name, rest)) => spec(&spec(schema, name).nested.as_ref().unwrap().schema, rest),
        None => schema.field(path).unwrap_or_else(|| panic!("no field {path}")),
    }
}

fn replaces(spec: &AttributeSchema) -> Option<bool> {
    spec.changed.outcome(Edit::Raise).map(|it| it == Outcome::Replace)
}

fn syntax(schema: &Schema, path: &str) -> NestedSyntax {
    spec(schema, path).nested.as_ref().unwrap().syntax
}

#[test]
fn the_written_facts_parse() {
    assert!(toml::from_str::<FxHashMap<String, Facts>>(facts::TEXT).unwrap().contains_key("aws"));
}

#[test]
fn facts_go_by_address_and_version() {
    let acl = |address, constraint: &str, locked, release| {
        let constraints = Vec::from_iter(Constraint::parse(constraint));
        let provider =
            Provider::new(&ProviderAddr::parse(address), &constraints, Version::parse(locked), release);
        Some(provider.schema(Section::Resource, "aws_s3_bucket")?.field("acl")?.presence)
    };
    let (old, new) = (Some(Presence::Optional), Some(Presence::OptionalComputed));
    assert_eq!(acl("aws", "", "", Release::V1), new);
    assert_eq!(acl("aws", "", "", Release::V0_12), old);
    assert_eq!(acl("aws", "~> 5.0", "", Release::V0_12), new);
    assert_eq!(acl("registry.opentofu.org/hashicorp/aws", "< 3", "", Release::TOFU), old);
    assert_eq!(acl("aws", ">= 2", "2.70.0", Release::V1), old);
    assert_eq!(acl("aws", ">= 5", "2.70.0", Release::V1), new);
    assert_eq!(acl("acme/aws", "", "", Release::V1), None);
    let beta = shipped(Release::V1, "google-beta");
    assert!(beta.schema(Section::Resource, "google_project").is_some() && beta.facts.settings.is_some());
}

#[test]
fn a_security_group_as_0_11_sees_it() {
    let group = resource(Release::V0_11, "aws_security_group").unwrap();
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
    assert!(group.fully_recorded && !group.framework);
    assert_eq!(spec(&group, "description").unset.default, Some("Managed by Terraform".into()));
    assert_eq!(replaces(spec(&group, "description")), Some(true));
}

#[test]
fn only_some_data_sources_take_an_id() {
    let id = |kind| spec(&shipped(Release::V0_11, kind).schema(Section::Data, kind).unwrap(), "id").presence;
    assert_eq!(id("aws_vpc"), Presence::OptionalComputed);
    assert_eq!(id("aws_caller_identity"), Presence::Computed);
}

#[test]
fn built_ins() {
    let legacy = shipped(Release::V0_11, "terraform");
    let remote = legacy.schema(Section::Provisioner, "remote-exec").unwrap();
    assert!(spec(&remote, "inline").accepts_scalar && !spec(&remote, "scripts").accepts_scalar);
    assert_eq!(
        spec(&legacy.schema(Section::Provisioner, "habitat").unwrap(), "service.bind.alias").presence,
        Presence::Required
    );
    assert!(legacy.schema(Section::Data, "terraform_remote_state").unwrap().open);
    let later = shipped(Release::V0_12, "terraform").schema(Section::Data, "terraform_remote_state").unwrap();
    assert_eq!(spec(&later, "outputs").presence, Presence::Computed);
}

#[test]
fn framework_or_sdk() {
    for (kind, framework) in
        [("aws_vpc", false), ("aws_vpc_security_group_ingress_rule", true), ("helm_release", true)]
    {
        assert_eq!(resource(Release::V1, kind).unwrap().framework, framework, "{kind}");
    }
    assert_eq!(
        syntax(&shipped(Release::V1, "helm").settings().unwrap(), "kubernetes"),
        NestedSyntax::Attribute
    );
}

#[test]
fn the_utility_providers_are_recorded() {
    for (release, framework) in [(Release::V0_11, false), (Release::V0_12, false), (Release::V1, true)] {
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
            let schema = resource(release, kind).unwrap();
            let spec = spec(&schema, path);
            assert_eq!((schema.fully_recorded, schema.framework), (true, framework), "{kind} on {release}");
            let found = (spec.presence, &spec.unset.default, self::replaces(spec));
            assert_eq!(found, (Presence::Optional, &default, Some(replaces)), "{kind}.{path} on {release}");
        }
    }
    let data = resource(Release::V1, "terraform_data").unwrap();
    assert_eq!(replaces(spec(&data, "input")), Some(false));
    assert_eq!(replaces(spec(&data, "triggers_replace")), Some(true));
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
        let pet =
            given(&export, shipped(Release::V1, "random")).schema(Section::Resource, "random_pet").unwrap();
        assert_eq!(pet.fully_recorded, same);
        assert_eq!(spec(&pet, "separator").unset.default, same.then(|| "-".into()));
        assert_eq!(spec(&pet, "separator").presence == Presence::Optional, same);
    }
}

#[test]
fn blocks_too_deep_to_ship_are_open() {
    fn has_open(schema: &Schema) -> bool {
        schema.open
            || schema.fields.iter().filter_map(|(_, spec)| spec.nested.as_ref()).any(|n| has_open(&n.schema))
    }
    let open = |kind| has_open(&resource(Release::V1, kind).unwrap());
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
    let aws = given(EXPORT, shipped(Release::V0_11, "aws"));
    let group = aws.schema(Section::Resource, "aws_security_group").unwrap();
    assert!(group.field("arn").is_none());
    assert_eq!(spec(&group, "id").presence, Presence::Computed);
    assert_eq!(spec(&group, "ingress").presence, Presence::Optional);
    assert_eq!(spec(&group, "ingress.from_port").presence, Presence::Required);
    assert_eq!(spec(&group, "ingress.new").presence, Presence::Optional);
    assert!(aws.settings().unwrap().field("zone").is_some());
    assert!(aws.schema(Section::Resource, "aws_vpc").is_some());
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
        let error = Exports::default().add(&text).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}
