//! What a YAML scalar stands for.

use yaml_rust2::{parser::Tag, scanner::TScalarStyle};

use crate::{
    eval::stop::{OpResult, Stop},
    release::Release,
    syntax::text::normalized,
    value::{Value, convert::parse_number},
};

pub(super) fn resolve(text: &str, style: TScalarStyle, tag: Option<&Tag>, release: Release) -> OpResult {
    let string = || Value::from(normalized(text));
    match tag {
        Some(tag) if tag.handle == "!" && !tag.suffix.is_empty() => {
            Err(Stop::Invalid("Terraform knows no such YAML tag"))
        }
        Some(tag) if tag.suffix == "str" => Ok(string()),
        Some(_) => Err(Stop::Opaque),
        // An empty block is null, and only quotes make an empty string.
        None if text.is_empty() && matches!(style, TScalarStyle::Literal | TScalarStyle::Folded) => {
            Ok(Value::NULL)
        }
        None if style != TScalarStyle::Plain => Ok(string()),
        None => Ok(implied(text, release)?.unwrap_or_else(string)),
    }
}

/// `None` where it is a string.
fn implied(text: &str, release: Release) -> OpResult<Option<Value>> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::NULL),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false.into())
        }
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(f64::INFINITY.into()),
        "-.inf" | "-.Inf" | "-.INF" => Some(f64::NEG_INFINITY.into()),
        ".nan" | ".NaN" | ".NAN" => return Err(Stop::Invalid("Terraform has no NaN")),
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            date(text)?.or(number(text, release)?)
        }
        _ => None,
    })
}

fn date(text: &str) -> OpResult<Option<Value>> {
    let (day, time) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let has_year = day
        .split_once('-')
        .is_some_and(|(year, _)| year.len() == 4 && year.bytes().all(|byte| byte.is_ascii_digit()));
    let Some(day) = jiff::civil::Date::strptime("%Y-%m-%d", day).ok().filter(|_| has_year) else {
        return Ok(None);
    };
    match time {
        "" => Ok(Some(format!("{day}T00:00:00Z").into())),
        _ if time.starts_with('T') && time.len() == "T00:00:00Z".len() && time.ends_with('Z') => Ok(None),
        _ if time.contains(':') => Err(Stop::Opaque),
        _ => Ok(None),
    }
}

fn number(text: &str, release: Release) -> OpResult<Option<Value>> {
    if !release.reads_yaml_radixes() {
        return Ok(decimal(&text.replace('_', "")));
    }
    let radix = [("0x", 16), ("0o", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)));
    match radix {
        Some((digits, radix)) if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) => {
            Ok(Some(i64::from_str_radix(digits, radix).map_err(|_| Stop::Opaque)?.into()))
        }
        _ => Ok(decimal(text)),
    }
}

fn decimal(text: &str) -> Option<Value> {
    parse_number(text).filter(|_| text.contains(|c: char| c.is_ascii_digit()))
}
