//! Functions on address prefixes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use itertools::Itertools;

use super::call::Call;
use crate::eval::legacy::stop::{Outcome, Stop, require};

pub(super) fn cidrhost(call: &Call) -> Outcome {
    let (network, host) = (prefix(call)?, i128::from(call.integer(1)?));
    let host_bits = network.max_prefix_len() - network.prefix_len();
    // Counting back from the end overflows in Terraform.
    if host < 0 && host_bits >= 64 {
        return Err(Stop::Opaque);
    }
    let hosts = 1_i128 << host_bits.min(64);
    require((-hosts..hosts).contains(&host), "the prefix has no room for a host with this number")?;
    Ok(address(network, host.rem_euclid(hosts) as u128).to_string().into())
}

pub(super) fn cidrnetmask(call: &Call) -> Outcome {
    Ok(prefix(call)?.netmask().to_string().into())
}

pub(super) fn cidrsubnet(call: &Call) -> Outcome {
    let (network, added) = (prefix(call)?, call.integer(1)?);
    let room = network.max_prefix_len() - network.prefix_len();
    require(added <= 32, "a prefix cannot be extended by more than 32 bits")?;
    require(added <= i64::from(room), "the address has too few bits left to extend the prefix that far")?;
    // Terraform does not refuse to shorten a prefix, but what it makes of that is no subnet.
    let added = u8::try_from(added).map_err(|_| Stop::Opaque)?;
    let number = call.integer(2)?;
    require((0..1 << added).contains(&number), "the added bits have no room for a subnet with this number")?;
    let start = address(network, (number as u128).unbounded_shl(u32::from(room - added)));
    Ok(format!("{start}/{}", network.prefix_len() + added).into())
}

fn prefix(call: &Call) -> Outcome<IpNet> {
    let network =
        parse_prefix(call.text(0)?).ok_or(Stop::Invalid("this is not a prefix such as 10.0.0.0/16"))?;
    match network.network() {
        // Go treats these partly as IPv4.
        IpAddr::V6(address) if address.to_ipv4_mapped().is_some() => Err(Stop::Opaque),
        _ => Ok(network),
    }
}

/// Go allows leading zeros and reads them as decimal, where the standard library refuses them.
fn parse_prefix(text: &str) -> Option<IpNet> {
    let decimal = |digits: &str| digits.parse::<u8>().ok().filter(|_| !digits.starts_with('+'));
    let (address, length) = text.split_once('/')?;
    let address = if address.contains(':') {
        IpAddr::V6(address.parse().ok()?)
    } else {
        let [a, b, c, d] = address.split('.').map(decimal).collect_array()?;
        IpAddr::from([a?, b?, c?, d?])
    };
    IpNet::new(address, decimal(length)?).ok()
}

fn address(network: IpNet, offset: u128) -> IpAddr {
    match network.network() {
        IpAddr::V4(start) => Ipv4Addr::from_bits(start.to_bits() | offset as u32).into(),
        IpAddr::V6(start) => Ipv6Addr::from_bits(start.to_bits() | offset).into(),
    }
}
