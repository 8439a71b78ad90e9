use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};
use unicode_normalization::UnicodeNormalization;

use crate::{
    address::{Address, Key, Mode, ResourceName},
    config,
};

fn name() -> impl Strategy<Value = String> {
    "[a-cé_][a-cé0-9_-]{0,4}|module|data|resource|for|null"
}

fn key() -> impl Strategy<Value = Key> {
    let text = r#"([$%{}"\\\]\[. \n\t\x1ba]|\PC){0,6}"#;
    prop_oneof![
        Just(Key::None),
        (0..100_000_usize).prop_map(Key::Index),
        // Terraform holds every string in this form.
        text.prop_map(|text| Key::Name(text.nfc().collect())),
    ]
}

fn address() -> impl Strategy<Value = Address> {
    let mode = prop_oneof![Just(Mode::Managed), Just(Mode::Data)];
    let resource = (mode, "[a-c]{1,3}_[a-c]{1,3}", name()).prop_map(|(mode, kind, name)| ResourceName {
        mode,
        kind: kind.into(),
        name: name.into(),
    });
    (vec((name(), key()), 0..3), option::of((resource, key())))
        .prop_filter("the root has no address", |(calls, resource)| !calls.is_empty() || resource.is_some())
        .prop_map(|(calls, resource)| Address {
            module: calls.into_iter().map(|(name, key)| (name.into(), key)).collect(),
            resource,
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_address_parses_back_to_itself(address in address()) {
        prop_assert_eq!(config::parse_address(&address.to_string()), Some(address));
    }
}
