//! Functions on address prefixes.

use super::call::Call;
use crate::{
    eval::{
        go::network::{host, prefix, subnet},
        stop::OpResult,
    },
    release::Release,
};

pub(super) fn cidrhost(call: &Call) -> OpResult {
    host(prefix(call.text(0)?)?, call.integer(1)?)
}

pub(super) fn cidrnetmask(call: &Call) -> OpResult {
    Ok(prefix(call.text(0)?)?.netmask().to_string().into())
}

pub(super) fn cidrsubnet(call: &Call) -> OpResult {
    subnet(prefix(call.text(0)?)?, call.integer(1)?, call.integer(2)?, Release::V0_11)
}
