//! What the language of 0.12 and later takes for a name, and how it keeps a string.

use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;

pub(crate) fn is_identifier(text: &str) -> bool {
    starts_name(text) && word_length(text) == text.len()
}

pub(crate) fn starts_name(text: &str) -> bool {
    text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
}

pub(crate) fn continues_name(character: char) -> bool {
    character == '-' || unicode_ident::is_xid_continue(character)
}

/// The bytes that a name at the start of `text` takes up.
pub(crate) fn word_length(text: &str) -> usize {
    let plain = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    match text.as_bytes().get(plain) {
        Some(b'-' | 0x80..) => text.len() - text[plain..].trim_start_matches(continues_name).len(),
        _ => plain,
    }
}

/// Terraform keeps every string in Unicode's composed form.
pub(crate) fn normalized(text: &str) -> SmolStr {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}
