//! Functions on address prefixes.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{
    call::{Call, FILLED},
    members::new_list,
    signature::{Function, NUMBER, Returns, STRING, function},
};
use crate::{
    eval::{
        go::network::{address, host, prefix, subnet},
        stop::{OpResult, Stop, require},
    },
    value::{Opaque, Type},
};

pub(super) const FUNCTIONS: &[Function] = &[
    function("cidrhost", &[STRING, NUMBER], Returns::FilledString, |call| {
        host(prefix(call.text(0)?)?, position(call, 1)?)
    }),
    function("cidrnetmask", &[STRING], Returns::FilledString, cidrnetmask),
    function("cidrsubnet", &[STRING, NUMBER, NUMBER], Returns::FilledString, cidrsubnet),
    function("cidrsubnets", &[STRING], Returns::Strings, cidrsubnets).then_any(NUMBER),
    function("cidrcontains", &[STRING, STRING], Returns::Bool, cidrcontains).nullable(),
];

/// IPv6 has room for numbers beyond ours.
fn position(call: &Call, at: usize) -> OpResult<i64> {
    if call.number(at)?.as_float().abs() >= 9e18 { Err(Stop::Opaque) } else { call.integer(at) }
}

fn cidrnetmask(call: &Call) -> OpResult {
    let mask = prefix(call.text(0)?)?.netmask();
    require(mask.is_ipv4() || call.release.has_ipv6_netmasks(), "only an IPv4 prefix has a netmask")?;
    Ok(mask.to_string().into())
}

fn cidrsubnet(call: &Call) -> OpResult {
    let (network, added, number) = (prefix(call.text(0)?)?, call.integer(1)?, position(call, 2)?);
    // Later releases let a negative number through, and what they make of it is no subnet.
    if number < 0 && call.release.extends_prefixes_freely() {
        return Err(Stop::Opaque);
    }
    subnet(network, added, number, call.release)
}

fn cidrsubnets(call: &Call) -> OpResult {
    match consecutive(call) {
        Err(Stop::Opaque) => {
            let each = Opaque { ty: Type::String, ..call.opaque(Some(FILLED)) };
            Ok(new_list(call.arguments.iter().skip(1).map(|_| each.clone().into())))
        }
        subnets => subnets,
    }
}

fn consecutive(call: &Call) -> OpResult {
    const FULL: Stop = Stop::Invalid("the prefix has no room for all of these subnets");
    let network = prefix(call.text(0)?)?;
    let room = i64::from(network.max_prefix_len() - network.prefix_len());
    // Terraform starts from the subnet before the first, and there is none before address zero.
    require(
        call.arguments.len() == 1 || !network.network().is_unspecified(),
        "the prefix starts at address zero",
    )?;
    let mut free = Some(0_u128);
    let mut subnets = Vec::new();
    for at in 1..call.arguments.len() {
        let added = call.integer(at)?;
        require((1..=32).contains(&added), "a subnet adds 1 to 32 bits")?;
        require(added <= room, "the address has too few bits left to extend the prefix that far")?;
        let size = 1_u128 << (room - added);
        let start = free.and_then(|free| free.checked_next_multiple_of(size));
        let start = start.filter(|start| start.unbounded_shr(room as u32) == 0).ok_or(FULL)?;
        subnets
            .push(format!("{}/{}", address(network, start), i64::from(network.prefix_len()) + added).into());
        free = start.checked_add(size);
    }
    Ok(new_list(subnets))
}

fn cidrcontains(call: &Call) -> OpResult {
    let (outer, inner) = (prefix(call.text(0)?)?, call.text(1)?);
    let inner = inner.parse::<IpAddr>().map_or_else(|_| prefix(inner), |address| Ok(IpNet::from(address)))?;
    require(outer.addr().is_ipv4() == inner.addr().is_ipv4(), "one address is IPv4 and the other IPv6")?;
    Ok(outer.contains(&inner).into())
}
