//! One value that protojson writes as a number, a string or a boolean.

use std::borrow::Cow;
use std::sync::LazyLock;

use data_encoding::{BASE64, BASE64_NOPAD, Encoding};
use prost_reflect::prost::encoding::WireType;

use super::time;
use super::wire::Payload;
use crate::json::{Json, MAX_SAFE_INTEGER, integer_digits, text};
use crate::sources::protobuf::types::{Kind, Primitive, Types};

/// A value in the form in which it is compared. A boolean, an enum value and a time are integers.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(crate) enum Scalar<'a> {
    Integer(i128),
    Float(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

/// The keyword and the phrase of a fault.
pub(crate) type Mismatch = (&'static str, Cow<'static, str>);

pub(crate) const NON_FINITE: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

impl<'a> Scalar<'a> {
    /// Reads protojson. A message or a mask is no scalar, and so a mismatch.
    pub(crate) fn read(types: &Types, kind: Kind, value: &'a Json) -> Result<Self, Mismatch> {
        let time = |parse: fn(&str) -> Option<i128>, phrase: &'static str| {
            value.as_str().and_then(parse).map(Self::Integer).ok_or(("format", phrase.into()))
        };
        match kind {
            Kind::Primitive(primitive) | Kind::Wrapper(primitive) => {
                Self::read_primitive(primitive, value)
            }
            Kind::Enum(id) => match value {
                Json::String(name) => {
                    types[id].values.get(name).map(|it| Self::Integer(it.0.into()))
                }
                _ => Self::read_primitive(Primitive::Int32, value).ok(),
            }
            .ok_or_else(|| ("enum", format!("must be a value of `{}`", types[id].name).into())),
            Kind::NullValue if value.is_null() || value.as_str() == Some("NULL_VALUE") => {
                Ok(Self::Integer(0))
            }
            Kind::NullValue => Err(("type", "must be null".into())),
            Kind::Timestamp => time(time::parse_timestamp, time::TIMESTAMP),
            Kind::Duration => time(time::parse_duration, time::DURATION),
            _ => Err(("type", "must be an object".into())),
        }
    }

    pub(crate) fn read_primitive(primitive: Primitive, value: &'a Json) -> Result<Self, Mismatch> {
        match (primitive, value) {
            (Primitive::String, Json::String(text)) => Ok(Self::Text(Cow::Borrowed(text))),
            (Primitive::String, _) => Err(("type", "must be a string".into())),
            (Primitive::Bool, Json::Bool(value)) => Ok(Self::Integer((*value).into())),
            (Primitive::Bool, _) => Err(("type", "must be true or false".into())),
            (Primitive::Bytes, _) => (value.as_str().and_then(from_base64))
                .map(|bytes| Self::Bytes(bytes.into()))
                .ok_or(("contentEncoding", "must be bytes in base64".into())),
            (Primitive::Double | Primitive::Float, _) => read_float(primitive, value),
            (_, Json::String(text)) => within(primitive, parse_integer(text)),
            (_, Json::Number(number)) => {
                let spelled_out = || parse_integer(&integer_digits(number)?);
                within(primitive, parse_integer(number.text()).or_else(spelled_out))
            }
            _ => within(primitive, None),
        }
    }

    pub(crate) fn read_key(primitive: Primitive, key: &'a str) -> Result<Self, Mismatch> {
        match (primitive, key) {
            (Primitive::String, _) => Ok(Self::Text(key.into())),
            (Primitive::Bool, "true" | "false") => Ok(Self::Integer((key == "true").into())),
            (Primitive::Bool, _) => Err(("type", "must be `true` or `false`".into())),
            _ => within(primitive, parse_integer(key)),
        }
    }

    /// What a field without presence holds when it is unset.
    pub(crate) fn zero(primitive: Primitive) -> Self {
        match primitive {
            Primitive::String => Self::Text("".into()),
            Primitive::Bytes => Self::Bytes(Cow::Borrowed(&[])),
            Primitive::Double | Primitive::Float => Self::Float(0.0),
            _ => Self::Integer(0),
        }
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.payload(Primitive::Double).is_zero()
    }

    pub(crate) fn into_owned(self) -> Scalar<'static> {
        match self {
            Self::Integer(value) => Scalar::Integer(value),
            Self::Float(value) => Scalar::Float(value),
            Self::Text(text) => Scalar::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Scalar::Bytes(bytes.into_owned().into()),
        }
    }

    pub(super) fn payload(&self, primitive: Primitive) -> Payload<'_> {
        match (self, primitive) {
            (Self::Text(text), _) => Payload::Bytes(text.as_bytes()),
            (Self::Bytes(bytes), _) => Payload::Bytes(bytes),
            (&Self::Float(value), Primitive::Float) => Payload::Fixed32((value as f32).to_bits()),
            (&Self::Float(value), _) => Payload::Fixed64(value.to_bits()),
            (&Self::Integer(value), Primitive::Sint32 | Primitive::Sint64) => {
                Payload::Varint(((value << 1) ^ (value >> 127)) as u64)
            }
            (&Self::Integer(value), _) => match wire_type(primitive) {
                WireType::ThirtyTwoBit => Payload::Fixed32(value as u32),
                WireType::SixtyFourBit => Payload::Fixed64(value as u64),
                _ => Payload::Varint(value as u64),
            },
        }
    }

    /// `None` for a string that is not UTF-8.
    pub(super) fn of_payload(primitive: Primitive, payload: Payload<'a>) -> Option<Self> {
        let bits = match payload {
            Payload::Varint(bits) | Payload::Fixed64(bits) => bits,
            Payload::Fixed32(bits) => bits.into(),
            Payload::Bytes(bytes) if primitive == Primitive::String => {
                return Some(Self::Text(str::from_utf8(bytes).ok()?.into()));
            }
            Payload::Bytes(bytes) | Payload::Group(bytes) => {
                return Some(Self::Bytes(bytes.into()));
            }
        };
        let unzigzag = |bits: u64| i128::from(bits >> 1) ^ -i128::from(bits & 1);
        Some(Self::Integer(match primitive {
            Primitive::Double => return Some(Self::Float(f64::from_bits(bits))),
            Primitive::Float => return Some(Self::Float(f32::from_bits(bits as u32).into())),
            Primitive::Bool => (bits != 0).into(),
            Primitive::Int32 | Primitive::Sfixed32 => (bits as i32).into(),
            Primitive::Int64 | Primitive::Sfixed64 => (bits as i64).into(),
            Primitive::Uint32 => (bits as u32).into(),
            Primitive::Sint32 => unzigzag((bits as u32).into()),
            Primitive::Sint64 => unzigzag(bits),
            _ => bits.into(),
        }))
    }

    /// As protojson writes it.
    pub(crate) fn to_json(&self, primitive: Primitive) -> Json {
        match *self {
            Self::Integer(value) if primitive == Primitive::Bool => Json::Bool(value != 0),
            Self::Integer(value) if primitive.is_long() => Json::string(value.to_string()),
            Self::Integer(value) => Json::integer(value as i64),
            // The shortest digits that give this float, rather than all those of its double.
            Self::Float(value) if primitive == Primitive::Float => {
                write_float((value as f32).to_string().parse().unwrap_or(value))
            }
            Self::Float(value) => write_float(value),
            Self::Text(ref text) => Json::string(&**text),
            Self::Bytes(ref bytes) => Json::string(BASE64.encode(bytes)),
        }
    }
}

pub(super) fn wire_type(primitive: Primitive) -> WireType {
    match primitive {
        Primitive::Float | Primitive::Fixed32 | Primitive::Sfixed32 => WireType::ThirtyTwoBit,
        Primitive::Double | Primitive::Fixed64 | Primitive::Sfixed64 => WireType::SixtyFourBit,
        Primitive::String | Primitive::Bytes => WireType::LengthDelimited,
        _ => WireType::Varint,
    }
}

/// Reads only the shortest spelling, so that two keys of a map cannot be one number.
fn parse_integer(text: &str) -> Option<i128> {
    let (b"0" | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]) = text.as_bytes() else { return None };
    text.parse::<i64>().map(i128::from).or_else(|_| text.parse::<u64>().map(i128::from)).ok()
}

fn within(primitive: Primitive, value: Option<i128>) -> Result<Scalar<'static>, Mismatch> {
    let (least, most) = primitive.range().unwrap_or_default();
    match value {
        Some(value) if (least..=most).contains(&value) => Ok(Scalar::Integer(value)),
        _ => Err(("range", format!("must be an integer from {least} to {most}").into())),
    }
}

fn is_json_number(text: &str) -> bool {
    crate::json::parse(text, 0).is_ok_and(|it| matches!(it.value, Json::Number(_)))
}

fn read_float(primitive: Primitive, value: &Json) -> Result<Scalar<'static>, Mismatch> {
    let digits = match value {
        Json::Number(number) => number.text().as_str(),
        Json::String(text) => match NON_FINITE.iter().find(|(name, _)| name == text) {
            Some(&(_, value)) => return Ok(Scalar::Float(value)),
            None if is_json_number(text) => text,
            None => "",
        },
        _ => "",
    };
    let parsed = match primitive {
        Primitive::Float => digits.parse::<f32>().map(f64::from),
        _ => digits.parse(),
    };
    match parsed {
        Ok(value) if value.is_finite() => Ok(Scalar::Float(value)),
        Ok(_) => Err(("range", "must be within 3.4028235e38 of zero, to fit a float".into())),
        Err(_) => Err(("type", "must be a number, `NaN`, `Infinity` or `-Infinity`".into())),
    }
}

fn write_float(value: f64) -> Json {
    let is_negative_zero = value == 0.0 && value.is_sign_negative();
    match serde_json::Number::from_f64(value) {
        Some(_) if value.fract() == 0.0 && value.abs() <= MAX_SAFE_INTEGER && !is_negative_zero => {
            Json::integer(value as i64)
        }
        Some(number) => number.into(),
        None if value.is_nan() => Json::String(text!("NaN")),
        None if value > 0.0 => Json::String(text!("Infinity")),
        None => Json::String(text!("-Infinity")),
    }
}

/// Protojson takes the standard and the URL-safe alphabet, with or without padding.
pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    static EITHER: LazyLock<Encoding> = LazyLock::new(|| {
        let mut either = BASE64_NOPAD.specification();
        either.translate.from.push_str("-_");
        either.translate.to.push_str("+/");
        either.check_trailing_bits = false;
        either.encoding().unwrap_or(BASE64_NOPAD)
    });
    let unpadded = text.strip_suffix("==").or(text.strip_suffix('='));
    let digits = unpadded.filter(|_| text.len().is_multiple_of(4)).unwrap_or(text);
    EITHER.decode(digits.as_bytes()).ok()
}
