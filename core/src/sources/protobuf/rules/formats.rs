//! Protovalidate's named formats.

use std::net::{Ipv4Addr, Ipv6Addr};

pub(super) struct Format {
    pub(super) is_valid: fn(&str) -> bool,
    /// Continues "must be".
    pub(super) noun: &'static str,
    /// JSON Schema's name for it.
    pub(super) name: Option<&'static str>,
}

/// The format that a rule of `StringRules` names.
pub(super) fn of_string(rule: &str) -> Option<Format> {
    let unnamed = |noun, is_valid| Format { is_valid, noun, name: None };
    let named = |name, noun, is_valid| Format { is_valid, noun, name: Some(name) };
    Some(match rule {
        "email" => named("email", "an email address", is_email),
        "hostname" => named("hostname", "a host name", is_hostname),
        "ipv4" => named("ipv4", "an IPv4 address", is_ipv4),
        "ipv6" => named("ipv6", "an IPv6 address", is_ipv6),
        "uri" => named("uri", "an absolute URI", |text| fluent_uri::Uri::parse(text).is_ok()),
        "uriRef" => {
            named("uri-reference", "a URI reference", |it| fluent_uri::UriRef::parse(it).is_ok())
        }
        "uuid" => named("uuid", "a UUID", |text| is_hex(text, &[8, 4, 4, 4, 12])),
        "tuuid" => unnamed("a UUID without dashes", |text| is_hex(text, &[32])),
        "ulid" => unnamed("a ULID", is_ulid),
        "ip" => unnamed("an IP address", |text| is_ipv4(text) || is_ipv6(text)),
        "address" => unnamed("a host name or an IP address", |text| {
            is_hostname(text) || is_ipv4(text) || is_ipv6(text)
        }),
        "hostAndPort" => unnamed("a host and a port, as in `example.com:443`", is_host_and_port),
        "ipWithPrefixlen" => unnamed("an IP address and a prefix length", |it| block(it).is_some()),
        "ipv4WithPrefixlen" => unnamed("an IPv4 address and a prefix length", |text| {
            matches!(block(text), Some((32, _)))
        }),
        "ipv6WithPrefixlen" => unnamed("an IPv6 address and a prefix length", |text| {
            matches!(block(text), Some((128, _)))
        }),
        "ipPrefix" => unnamed("a network in CIDR form", |it| matches!(block(it), Some((_, 0)))),
        "ipv4Prefix" => unnamed("an IPv4 network in CIDR form", |it| block(it) == Some((32, 0))),
        "ipv6Prefix" => unnamed("an IPv6 network in CIDR form", |it| block(it) == Some((128, 0))),
        "protobufFqn" => unnamed("a full protobuf name", is_full_name),
        "protobufDotFqn" => unnamed("a dot and a full protobuf name", |text| {
            text.strip_prefix('.').is_some_and(is_full_name)
        }),
        _ => return None,
    })
}

/// The format that a value of `KnownRegex` names.
pub(super) fn of_header(regex: &str, is_strict: bool) -> Option<Format> {
    let format = |noun, is_valid| Format { is_valid, noun, name: None };
    fn is_one_line(text: &str) -> bool {
        !text.contains(['\0', '\n', '\r'])
    }
    let (name, value) = ("an HTTP header name", "an HTTP header value");
    Some(match (regex.strip_prefix("KNOWN_REGEX_HTTP_HEADER_")?, is_strict) {
        ("NAME", true) => format(name, |text| {
            is_made_of(text.strip_prefix(':').unwrap_or(text), "!#$%&'*+-.^_|~`")
        }),
        ("NAME", false) => format(name, |text| !text.is_empty() && is_one_line(text)),
        (_, true) => {
            format(value, |text| text.bytes().all(|it| it == b'\t' || !it.is_ascii_control()))
        }
        (_, false) => format(value, is_one_line),
    })
}

/// The sizes that a rule of `BytesRules` allows, and its phrase.
pub(super) fn of_bytes(rule: &str) -> Option<(&'static [u8], &'static str)> {
    Some(match rule {
        "ip" => (&[4, 16], "must be the 4 or 16 bytes of an IP address"),
        "ipv4" => (&[4], "must be the 4 bytes of an IPv4 address"),
        "ipv6" => (&[16], "must be the 16 bytes of an IPv6 address"),
        "uuid" => (&[16], "must be the 16 bytes of a UUID"),
        _ => return None,
    })
}

/// Whether `text` is not empty, and has only ASCII letters, digits and `others`.
fn is_made_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it))
}

fn is_label(label: &str) -> bool {
    label.len() <= 63 && is_made_of(label, "-") && !label.starts_with('-') && !label.ends_with('-')
}

/// As the HTML standard defines it.
fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(user, host)| {
        is_made_of(user, ".!#$%&'*+/=?^_`{|}~-") && host.split('.').all(is_label)
    })
}

fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text);
    let last = name.rsplit('.').next().unwrap_or_default();
    name.len() <= 253
        && name.split('.').all(is_label)
        && !last.bytes().all(|it| it.is_ascii_digit())
}

fn is_ipv4(text: &str) -> bool {
    text.parse::<Ipv4Addr>().is_ok()
}

/// With or without a zone.
fn is_ipv6(text: &str) -> bool {
    let (address, zone) = text.split_once('%').unwrap_or((text, "none"));
    address.parse::<Ipv6Addr>().is_ok() && !zone.is_empty()
}

fn is_host_and_port(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(host, port)| {
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        decimal(port).is_some() && bracketed.map_or(is_hostname(host) || is_ipv4(host), is_ipv6)
    })
}

/// Without a sign or leading zeros.
fn decimal(text: &str) -> Option<u16> {
    text.parse().ok().filter(|number: &u16| number.to_string() == text)
}

/// The width of the address in `address/length`, and its bits after the prefix.
fn block(text: &str) -> Option<(u16, u128)> {
    let (address, length) = text.split_once('/')?;
    let (width, bits) = match address.parse::<Ipv4Addr>() {
        Ok(address) => (32, u128::from(address.to_bits()) << 96),
        Err(_) => (128, address.parse::<Ipv6Addr>().ok()?.to_bits()),
    };
    let length = decimal(length).filter(|&length| length <= width)?;
    Some((width, bits.checked_shl(length.into()).unwrap_or(0)))
}

/// Groups of hexadecimal digits of these lengths, with dashes between them.
fn is_hex(text: &str, lengths: &[usize]) -> bool {
    text.split('-').map(str::len).eq(lengths.iter().copied())
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

fn is_ulid(text: &str) -> bool {
    text.len() == 26
        && text.starts_with(|first| ('0'..='7').contains(&first))
        && is_made_of(text, "")
        && !text.contains(|letter: char| "ILOU".contains(letter.to_ascii_uppercase()))
}

fn is_full_name(text: &str) -> bool {
    text.split('.')
        .all(|name| is_made_of(name, "_") && !name.starts_with(|it: char| it.is_numeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_tells_good_from_bad() {
        for (rule, good, bad) in [
            ("email", "a.b+c@example.com", "a@-example.com"),
            ("hostname", "example.com.", "example.123"),
            ("ipv4", "192.0.2.1", "192.0.2.01"),
            ("ipv6", "fe80::1%en0", "fe80::1%"),
            ("ip", "::1", "localhost"),
            ("address", "localhost", "a b"),
            ("uri", "https://example.com/a?b#c", "/a"),
            ("uriRef", "../a", "a b"),
            ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000"),
            ("tuuid", "123e4567e89b12d3a456426614174000", "123e4567e89b12d3a45642661417400g"),
            ("ulid", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "81ARZ3NDEKTSV4RRFFQ69G5FAV"),
            ("hostAndPort", "[::1]:443", "example.com:65536"),
            ("ipWithPrefixlen", "192.0.2.1/24", "192.0.2.1/33"),
            ("ipv4WithPrefixlen", "192.0.2.1/32", "::1/32"),
            ("ipv6WithPrefixlen", "::1/128", "192.0.2.1/24"),
            ("ipPrefix", "192.0.2.0/24", "192.0.2.1/24"),
            ("ipv4Prefix", "0.0.0.0/0", "::/0"),
            ("ipv6Prefix", "2001:db8::/32", "2001:db8::1/32"),
            ("protobufFqn", "a.B_1", "a.1"),
            ("protobufDotFqn", ".a.B", "a.B"),
        ] {
            let is_valid = of_string(rule).unwrap().is_valid;
            assert!(is_valid(good) && !is_valid(bad), "{rule}");
        }
    }
}
