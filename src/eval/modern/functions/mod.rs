//! The built-in functions, from 0.12 on.

use crate::{
    eval::{Fault, FaultKind, Scope},
    release::Release,
    source::Span,
    syntax::Name,
    value::{Type, Unseen, Value},
};

const NAMES: &str = "abs abspath alltrue anytrue base64decode base64encode base64gunzip base64gzip \
    base64sha256 base64sha512 basename bcrypt can ceil chomp chunklist cidrcontains cidrhost cidrnetmask \
    cidrsubnet cidrsubnets coalesce coalescelist compact concat contains convert csvdecode dirname distinct \
    element endswith ephemeralasnull file filebase64 filebase64sha256 filebase64sha512 fileexists filemd5 \
    fileset filesha1 filesha256 filesha512 flatten floor format formatdate formatlist indent index \
    issensitive join jsondecode jsonencode keys length list log lookup lower map matchkeys max md5 merge min \
    nonsensitive one parseint pathexpand plantimestamp pow range regex regexall replace reverse rsadecrypt \
    sensitive setintersection setproduct setsubtract setunion sha1 sha256 sha512 signum slice sort split \
    startswith strcontains strrev substr sum templatefile templatestring textdecodebase64 textencodebase64 \
    timeadd timecmp timestamp title tobool tolist tomap tonumber toset tostring transpose trim trimprefix \
    trimspace trimsuffix try upper urldecode urlencode uuid uuidv5 values yamldecode yamlencode zipmap";

pub(crate) fn call(
    name: &Name,
    arguments: Vec<Value>,
    _span: Span,
    scope: &dyn Scope,
) -> Result<Value, Fault> {
    if !exists(&name.text, scope.release()) {
        return Err(Fault::new(name.span, FaultKind::UnknownFunction(name.text.clone())));
    }
    let opaque = || Value::opaque(Type::Any, Unseen::Function(name.text.clone()));
    Ok(Value::undetermined(Type::Any, &arguments).unwrap_or_else(opaque))
}

/// Whether `release` can call `name`. Any function of a provider may exist.
pub(crate) fn exists(name: &str, release: Release) -> bool {
    let plain = match name.split_once("::").filter(|_| release.has_function_namespaces()) {
        Some(("provider", _)) => return true,
        Some(("core", plain)) => plain,
        _ => name,
    };
    names(release).any(|known| known == plain)
}

pub(crate) fn names(release: Release) -> impl Iterator<Item = &'static str> {
    NAMES.split(' ').filter(move |name| release.has_function(name))
}

/// The first Terraform from 0.12 on that has `name`.
pub(crate) fn introduced(name: &str) -> Option<Release> {
    Release::first_with_function(name).filter(|release| exists(name, *release))
}
