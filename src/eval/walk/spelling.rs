//! The ways in which providers and their servers respell what they store.

use base64::{Engine, prelude::BASE64_STANDARD};
use itertools::Itertools;
use serde_json::Value as Json;
use sha1::{Digest, Sha1};

/// How a name starts that says all about where its object is.
const FULL_NAMES: [&str; 5] = ["https://", "projects/", "arn:", "/subscriptions/", "organizations/"];

/// Whether a provider may have stored `given` as `stored`.
pub(super) fn is_stored_as(given: &str, stored: &str) -> bool {
    let bare = |text: &str| text.trim().trim_end_matches('.').replace(' ', "").to_lowercase();
    let json =
        |text: &str| serde_json::from_str::<Json>(text).ok().filter(|it| it.is_object() || it.is_array());
    bare(given) == bare(stored)
        || is_hashed(given, stored)
        || is_short_for(given, stored)
        || is_short_for(stored, given)
        || is_series_of(given, stored)
        || json(given).zip(json(stored)).is_some_and(|(given, stored)| is_filled_in(&given, &stored))
}

pub(super) fn is_digest(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The SDK's providers hash with SHA-1. Of any other digest we cannot tell.
fn is_hashed(given: &str, stored: &str) -> bool {
    let hashes_to =
        |bytes: &[u8]| Sha1::digest(bytes).iter().map(|byte| format!("{byte:02x}")).join("") == stored;
    is_digest(stored)
        && given.len() != stored.len()
        && (stored.len() == 64
            || hashes_to(given.as_bytes())
            || hashes_to(given.trim().as_bytes())
            || BASE64_STANDARD.decode(given).is_ok_and(|it| hashes_to(&it)))
}

/// As `debian-cloud/debian-12` is for the link to one of its images.
fn is_short_for(short: &str, full: &str) -> bool {
    let words = |text| str::split(text, |it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    FULL_NAMES.iter().any(|start| full.starts_with(start) && !short.starts_with(start))
        && words(short).next().is_some()
        && words(short).all(|word| word == "family" || words(full).contains(&word))
}

/// As `8.0` is for `8.0.35`.
fn is_series_of(series: &str, version: &str) -> bool {
    series.starts_with(|it: char| it.is_ascii_digit())
        && version.strip_prefix(series).is_some_and(|it| it.starts_with('.'))
}

/// A server adds defaults, sorts lists, and writes a list of one as its element.
fn is_filled_in(given: &Json, stored: &Json) -> bool {
    let is_blank =
        |it: &Json| it.is_null() || it.as_array().is_some_and(Vec::is_empty) || it.as_str() == Some("");
    match (given, stored) {
        (Json::Object(given), Json::Object(stored)) => given
            .iter()
            .all(|(key, it)| stored.get(key).map_or_else(|| is_blank(it), |stored| is_filled_in(it, stored))),
        (Json::Array(given), Json::Array(stored)) => {
            given.len() == stored.len()
                && given.iter().all(|it| stored.iter().any(|stored| is_filled_in(it, stored)))
        }
        (Json::Array(one), _) => matches!(one.as_slice(), [it] if is_filled_in(it, stored)),
        (_, Json::Array(one)) => matches!(one.as_slice(), [it] if is_filled_in(given, it)),
        (Json::Number(given), Json::Number(stored)) => given.as_f64() == stored.as_f64(),
        (Json::String(text), other) | (other, Json::String(text)) if !other.is_string() => {
            text.parse::<Json>().is_ok_and(|it| it == *other)
        }
        _ => given == stored,
    }
}

#[test]
fn a_respelling_is_no_edit() {
    let image =
        "https://www.googleapis.com/compute/v1/projects/debian-cloud/global/images/debian-12-bookworm-v1";
    for (given, stored, is_same) in [
        ("West Europe", "westeurope", true),
        ("example.org.", "example.org", true),
        ("debian-cloud/debian-12", image, true),
        ("debian-cloud/debian-13", image, false),
        ("arn:aws:iam::1:role/a", "a", true),
        ("arn:aws:iam::1:role/a", "arn:aws:iam::1:role/a/b", false),
        ("8.0", "8.0.35", true),
        ("8.1", "8.10", false),
        ("abc", "a9993e364706816aba3e25717850c26c9cd0d89d", true),
        ("abd", "a9993e364706816aba3e25717850c26c9cd0d89d", false),
        (r#"[{"a": ["x"], "n": "1"}]"#, r#"[{"n": 1, "a": "x", "cpu": 0}]"#, true),
        (r#"{"a": ["x"]}"#, r#"{"a": ["x", "y"]}"#, false),
    ] {
        assert_eq!(is_stored_as(given, stored), is_same, "{given}");
    }
}
