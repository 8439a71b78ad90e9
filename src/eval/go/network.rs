//! Arithmetic on address prefixes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use itertools::Itertools;

use crate::{
    eval::stop::{OpResult, Stop, require},
    release::Release,
};

pub(crate) fn host(network: IpNet, number: i64) -> OpResult {
    let host = i128::from(number);
    let host_bits = network.max_prefix_len() - network.prefix_len();
    // Counting back from the end overflows in Terraform.
    if host < 0 && host_bits >= 64 {
        return Err(Stop::Opaque);
    }
    let hosts = 1_i128 << host_bits.min(64);
    require((-hosts..hosts).contains(&host), "the prefix has no room for a host with this number")?;
    Ok(address(network, host.rem_euclid(hosts) as u128).to_string().into())
}

pub(crate) fn subnet(network: IpNet, added: i64, number: i64, release: Release) -> OpResult {
    let room = network.max_prefix_len() - network.prefix_len();
    require(
        added <= 32 || release.extends_prefixes_freely(),
        "a prefix cannot be extended by more than 32 bits",
    )?;
    require(added <= i64::from(room), "the address has too few bits left to extend the prefix that far")?;
    // Terraform does not refuse to shorten a prefix, but what it makes of that is no subnet.
    let added = u8::try_from(added).map_err(|_| Stop::Opaque)?;
    require(
        number >= 0 && number.unbounded_shr(u32::from(added)) == 0,
        "the added bits have no room for a subnet with this number",
    )?;
    let start = address(network, (number as u128).unbounded_shl(u32::from(room - added)));
    Ok(format!("{start}/{}", network.prefix_len() + added).into())
}

pub(crate) fn prefix(text: &str) -> OpResult<IpNet> {
    let network = parse_prefix(text).ok_or(Stop::Invalid("this is not a prefix such as 10.0.0.0/16"))?;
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

pub(crate) fn address(network: IpNet, offset: u128) -> IpAddr {
    match network.network() {
        IpAddr::V4(start) => Ipv4Addr::from_bits(start.to_bits() | offset as u32).into(),
        IpAddr::V6(start) => Ipv6Addr::from_bits(start.to_bits() | offset).into(),
    }
}
