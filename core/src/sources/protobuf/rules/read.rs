//! Reads a `buf.validate.FieldRules`, given as protojson.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{Check, Pattern, Rules, Test, formats, label};
use crate::json::{Json, Map};
use crate::sources::protobuf::codec::scalar::Scalar;
use crate::sources::protobuf::types::{Field, Kind, Primitive, Shape, Types};

const TRUE: Option<&Json> = Some(&Json::Bool(true));

impl Rules {
    /// `is_chosen` says that a message's `oneof` rule lists the field, which spares its zero value.
    pub(crate) fn of_field(types: &Types, field: &Field, source: &Json, is_chosen: bool) -> Self {
        let mut reader = Reader::new(types, field.kind, field.shape, source);
        if reader.rules.is_ignored {
            let items = Some(Box::new(Self { is_ignored: true, ..Self::default() }));
            return Self { items, ..reader.rules };
        }
        let spares_zero = reader.rules.spares_zero || (is_chosen && source.get("ignore").is_none());
        let is_required = source.get("required") == TRUE;
        let zero =
            field.kind.on_the_wire().map(Scalar::zero).filter(|_| field.shape == Shape::Single);
        if is_required && !field.has_presence && !spares_zero {
            reader.forbid_zero(zero.clone());
        }
        let mut rules = Rules { spares_zero: spares_zero && !field.has_presence, ..reader.rules };
        // A field without presence is checked even when it is left out, as its zero value.
        let zero_fault = zero.map_or_else(|| rules.fault_of_map(0), |zero| rules.fault_of(&zero));
        rules.needs_value = if field.has_presence { is_required } else { zero_fault.is_some() };
        rules
    }
}

struct Reader<'a> {
    types: &'a Types,
    kind: Kind,
    shape: Shape,
    rules: Rules,
}

impl<'a> Reader<'a> {
    fn new(types: &'a Types, kind: Kind, shape: Shape, source: &Json) -> Self {
        let ignore = source.get("ignore").and_then(Json::as_str);
        let is_ignored = ignore == Some("IGNORE_ALWAYS");
        // Earlier releases have other names for `IGNORE_IF_ZERO_VALUE`.
        let spares_zero = ignore.is_some_and(|ignore| ignore != "IGNORE_UNSPECIFIED");
        let rules = Rules { spares_zero, is_ignored, ..Rules::default() };
        let mut reader = Self { types, kind, shape, rules };
        for (group, rules) in source.as_object().filter(|_| !is_ignored).into_iter().flatten() {
            match rules.as_object() {
                Some(rules) if *group == reader.group() => reader.read_group(group, rules),
                _ if group == "ignore" || group == "required" => {}
                _ => reader.rules.unenforced.push(label(group)),
            }
        }
        reader
    }

    /// The member of `FieldRules` that suits the type.
    fn group(&self) -> String {
        match (self.shape, self.kind) {
            (Shape::List { .. }, _) => "repeated".to_owned(),
            (Shape::Map { .. }, _) => "map".to_owned(),
            (_, Kind::Enum(_)) => "enum".to_owned(),
            (_, Kind::Primitive(it) | Kind::Wrapper(it)) => format!("{it:?}").to_lowercase(),
            (_, other) => format!("{other:?}").to_lowercase(),
        }
    }

    fn primitive(&self) -> Option<Primitive> {
        match (self.shape, self.kind) {
            (Shape::Single, Kind::Primitive(primitive) | Kind::Wrapper(primitive)) => {
                Some(primitive)
            }
            _ => None,
        }
    }

    fn add(&mut self, test: Test, keyword: &'static str, phrase: String, stated: Option<Json>) {
        let stated = stated.map(|value| (keyword, value));
        self.rules.checks.push(Check { test, keyword, phrase, stated });
    }

    fn forbid_zero(&mut self, zero: Option<Scalar<'static>>) {
        match zero {
            None | Some(Scalar::Text(_) | Scalar::Bytes(_)) => drop(self.count("min", 1, false)),
            Some(zero) => {
                let shown =
                    self.show(&zero, &zero.to_json(self.primitive().unwrap_or(Primitive::Int32)));
                self.add(Test::NotIn(vec![zero]), "not", format!("must not be {shown}"), None);
            }
        }
    }

    fn read_group(&mut self, group: &str, rules: &Map<Json>) {
        self.bounds(rules);
        for (name, value) in rules {
            if self.read_rule(name, value, rules).is_none() {
                self.rules.unenforced.push(format!("{group}.{}", label(name)));
            }
        }
    }

    /// `None` for a rule that is not enforced.
    fn read_rule(&mut self, name: &str, value: &Json, siblings: &Map<Json>) -> Option<()> {
        let amount = || value.as_str()?.parse::<u64>().ok();
        match (name, self.shape) {
            // Bounds are read together. An enum is given by name, so its values are all defined.
            ("gt" | "gte" | "lt" | "lte" | "definedOnly" | "example" | "strict", _) => {}
            _ if *value == Json::Bool(false) && name != "const" => {}
            ("const", _) => self.members(true, std::slice::from_ref(value))?,
            ("in" | "notIn", _) => self.members(name == "in", value.as_array()?)?,
            ("finite", _) => self.add(Test::Finite, "type", "must be finite".into(), None),
            ("len", _) => {
                self.count("min", amount()?, false).and(self.count("max", amount()?, false))?
            }
            ("lenBytes", _) => {
                self.count("min", amount()?, true).and(self.count("max", amount()?, true))?
            }
            ("minLen" | "maxLen" | "minItems" | "maxItems" | "minPairs" | "maxPairs", _) => {
                self.count(name.get(..3)?, amount()?, false)?;
            }
            ("minBytes" | "maxBytes", _) => self.count(name.get(..3)?, amount()?, true)?,
            ("prefix" | "suffix" | "contains" | "notContains", _) => self.part(name, value)?,
            ("pattern", _) => self.pattern(value.as_str()?)?,
            ("unique", _) => {
                let phrase = "must not repeat an item".to_owned();
                self.add(Test::Unique, "uniqueItems", phrase, Some(Json::Bool(true)));
            }
            ("items" | "values", _) => self.rules.items = Some(self.inner(self.kind, value)),
            ("keys", Shape::Map { key }) => {
                self.rules.keys = Some(self.inner(Kind::Primitive(key), value))
            }
            ("wellKnownRegex", _) => {
                let is_strict = siblings.get("strict") != Some(&Json::Bool(false));
                self.format(formats::of_header(value.as_str()?, is_strict)?);
            }
            _ if self.primitive() == Some(Primitive::Bytes) => {
                let (sizes, phrase) = formats::of_bytes(name)?;
                let has_size = |bytes: &[u8], sizes: &[u8]| {
                    sizes.iter().any(|&it| bytes.len() == usize::from(it))
                };
                self.add(Test::Bytes(has_size, sizes.to_vec()), "format", phrase.to_owned(), None);
            }
            _ => self.format(formats::of_string(name)?),
        }
        Some(())
    }

    fn inner(&mut self, kind: Kind, source: &Json) -> Box<Rules> {
        let mut rules = Reader::new(self.types, kind, Shape::Single, source).rules;
        self.rules.unenforced.append(&mut rules.unenforced);
        Box::new(rules)
    }

    /// A value in a rule. For an `Any` it is a type's URL.
    fn scalar(&self, value: &Json) -> Option<Scalar<'static>> {
        let kind =
            if self.kind == Kind::Any { Kind::Primitive(Primitive::String) } else { self.kind };
        Scalar::read(self.types, kind, value).ok().map(Scalar::into_owned)
    }

    /// A value as the model would write it. Rules give an enum's values by number.
    fn show(&self, scalar: &Scalar<'_>, written: &Json) -> String {
        let name = match (self.kind, scalar) {
            (Kind::Enum(id), &Scalar::Integer(number)) => self.types[id].name_of(number as i32),
            _ => None,
        };
        match (name, written.as_str(), scalar) {
            (Some(name), ..) => format!("`{name}`"),
            (_, Some(text), Scalar::Integer(_)) => text.to_owned(),
            _ => written.to_string(),
        }
    }

    fn members(&mut self, is_allowed: bool, listed: &[Json]) -> Option<()> {
        let values = listed.iter().map(|it| self.scalar(it)).collect::<Option<Vec<_>>>()?;
        let shown: Vec<_> =
            values.iter().zip(listed).map(|(it, json)| self.show(it, json)).collect();
        let shown = format!("{}{}", if shown.len() > 1 { "one of " } else { "" }, shown.join(", "));
        // Bytes and times have several spellings, which `enum` would tell apart.
        let has_one_spelling =
            self.primitive().is_some_and(|it| it != Primitive::Bytes && !it.is_float());
        let listed = has_one_spelling.then(|| Json::array(listed.iter().cloned()));
        if is_allowed {
            self.add(Test::In(values), "enum", format!("must be {shown}"), listed);
        } else {
            self.add(Test::NotIn(values), "not", format!("must not be {shown}"), None);
        }
        Some(())
    }

    fn bounds(&mut self, rules: &Map<Json>) {
        const BOUNDS: [(&str, &str, &str, &[Ordering]); 4] = [
            ("gt", "exclusiveMinimum", "greater than", &[Greater]),
            ("gte", "minimum", "at least", &[Greater, Equal]),
            ("lt", "exclusiveMaximum", "less than", &[Less]),
            ("lte", "maximum", "at most", &[Less, Equal]),
        ];
        let given = BOUNDS.into_iter().filter_map(|(name, keyword, words, allowed)| {
            let written = rules.get(name)?;
            let bound = self.scalar(written)?;
            let words = format!("{words} {}", self.show(&bound, written));
            Some(((bound, allowed), keyword, words, written))
        });
        match given.collect::<Vec<_>>().as_slice() {
            // A lower bound above the upper one asks for a value outside the range.
            [(lower, _, above, _), (upper, _, below, _)] if lower.0 > upper.0 => {
                let test = Test::Compares(vec![lower.clone(), upper.clone()]);
                self.add(test, "range", format!("must be {below} or {above}"), None);
            }
            bounds => {
                for (bound, keyword, words, written) in bounds {
                    let stated = written.as_f64().map(|_| (*written).clone());
                    let test = Test::Compares(vec![bound.clone()]);
                    self.add(test, keyword, format!("must be {words}"), stated);
                }
            }
        }
    }

    /// `side` is `min` or `max`.
    fn count(&mut self, side: &str, amount: u64, in_bytes: bool) -> Option<()> {
        let in_bytes = in_bytes || self.primitive() == Some(Primitive::Bytes);
        let (keywords, [one, many]) = match self.shape {
            Shape::List { .. } => (["minItems", "maxItems"], ["item", "items"]),
            Shape::Map { .. } => (["minProperties", "maxProperties"], ["entry", "entries"]),
            Shape::Single if in_bytes => (["minLength", "maxLength"], ["byte", "bytes"]),
            Shape::Single => (["minLength", "maxLength"], ["character", "characters"]),
        };
        let keyword = keywords.into_iter().find(|keyword| keyword.starts_with(side))?;
        let (range, words) =
            if side == "min" { (amount..=u64::MAX, "least") } else { (0..=amount, "most") };
        let phrase =
            format!("must have at {words} {amount} {}", if amount == 1 { one } else { many });
        let stated = u32::try_from(amount).ok().filter(|_| !in_bytes);
        let test = if in_bytes { Test::ByteCount(range) } else { Test::Count(range) };
        self.add(test, keyword, phrase, stated.map(|amount| Json::integer(amount.into())));
        Some(())
    }

    fn part(&mut self, name: &str, written: &Json) -> Option<()> {
        let (bytes, note) = match self.scalar(written)? {
            Scalar::Text(text) => (text.as_bytes().to_vec(), ""),
            Scalar::Bytes(bytes) => (bytes.into_owned(), " (decoded from base64)"),
            _ => return None,
        };
        fn contains(value: &[u8], part: &[u8]) -> bool {
            part.is_empty() || value.windows(part.len()).any(|window| window == part)
        }
        let (test, words) = match name {
            "prefix" => (Test::Bytes(<[u8]>::starts_with, bytes), "start with"),
            "suffix" => (Test::Bytes(<[u8]>::ends_with, bytes), "end with"),
            "contains" => (Test::Bytes(contains, bytes), "contain"),
            _ => (Test::Bytes(|value, part| !contains(value, part), bytes), "not contain"),
        };
        self.add(test, "pattern", format!("must {words} {written}{note}"), None);
        Some(())
    }

    fn pattern(&mut self, source: &str) -> Option<()> {
        let pattern = Pattern::new(source)?;
        let is_text = self.primitive() == Some(Primitive::String);
        let stated = (is_text && pattern.is_portable).then(|| Json::string(source));
        let phrase = format!("must match `{source}`{}", if is_text { "" } else { " once decoded" });
        self.add(Test::Matches(pattern), "pattern", phrase, stated);
        Some(())
    }

    fn format(&mut self, formats::Format { is_valid, noun, name }: formats::Format) {
        self.add(
            Test::Format(is_valid),
            "format",
            format!("must be {noun}"),
            name.map(Json::string),
        );
    }
}
