//! Names that are legal for a target and differ from each other.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::json::Text;

/// Room for one character and the suffix that sets a name apart.
pub(crate) const SHORTEST_LIMIT: usize = 12;

/// A set of ASCII characters, written as in a regular expression's brackets: `A-Za-z0-9_-`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Characters {
    written: String,
    set: u128,
}

impl TryFrom<String> for Characters {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let (mut set, mut rest) = (0, written.as_bytes());
        while let [low, b'-', _, more @ ..] | [low, more @ ..] = rest {
            let high = rest.get(rest.len() - more.len() - 1).unwrap_or(low);
            set |= (*low..=*high).map(|byte| bit(byte.into())).fold(0, |all, one| all | one);
            rest = more;
        }
        if !written.is_ascii() || !('a'..='z').all(|letter| set & bit(letter) != 0) {
            return Err(format!(
                "`{written}` must be ASCII characters and ranges, `a-z` among them"
            ));
        }
        Ok(Self { written, set })
    }
}

impl From<Characters> for String {
    fn from(characters: Characters) -> Self {
        characters.written
    }
}

fn bit(character: char) -> u128 {
    1_u128.checked_shl(character.into()).unwrap_or(0)
}

/// What a name may be made of, as a profile writes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct NameRule {
    characters: Characters,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first: Option<Characters>,
    max_length: usize,
}

impl NameRule {
    pub(crate) fn alphabet(&self) -> Alphabet {
        let first = self.first.as_ref().unwrap_or(&self.characters);
        Alphabet { characters: self.characters.set, first: first.set, max_length: self.max_length }
    }
}

impl std::fmt::Display for NameRule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "1 to {} of `{}`", self.max_length, self.characters.written)?;
        self.first
            .iter()
            .try_for_each(|first| write!(formatter, ", beginning with `{}`", first.written))
    }
}

/// What all of some [`NameRule`]s allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Alphabet {
    characters: u128,
    first: u128,
    pub(crate) max_length: usize,
}

impl Alphabet {
    pub(crate) fn and(self, other: Option<Self>) -> Self {
        let other = other.unwrap_or(self);
        Self {
            characters: self.characters & other.characters,
            first: self.first & other.first,
            max_length: self.max_length.min(other.max_length),
        }
    }

    pub(crate) fn allows(&self, name: &str) -> bool {
        name.len() <= self.max_length
            && name.chars().next().is_some_and(|first| self.first & bit(first) != 0)
            && name.chars().all(|character| self.characters & bit(character) != 0)
    }

    /// What is left for a name that a host puts `prefix` before.
    pub(crate) fn after(self, prefix: &str) -> Result<Self, crate::diagnostic::Error> {
        let left = Self { max_length: self.max_length.saturating_sub(prefix.len()), ..self };
        left.is_workable().then_some(left).ok_or_else(|| {
            let most = self.max_length - SHORTEST_LIMIT;
            crate::diagnostic::Error::option(format!("option `namePrefix`: it leaves no room for names; the target allows a prefix of up to {most} characters"))
        })
    }

    /// Whether the words and numbers that fitting adds, such as `option_2`, can be written.
    pub(crate) fn is_workable(&self) -> bool {
        self.max_length >= SHORTEST_LIMIT && self.allows("a_0123456789")
    }

    /// `name` with each run of other characters as one underscore. It may be too long.
    fn respell(&self, name: &str) -> String {
        let words = name
            .split(|character| self.characters & bit(character) == 0)
            .filter(|word| !word.is_empty());
        let joined = words.collect::<Vec<_>>().join("_");
        match joined.chars().next() {
            Some(first) if self.first & bit(first) != 0 => joined,
            Some(_) if self.first & bit('_') != 0 => format!("_{joined}"),
            _ => format!("x{joined}"),
        }
    }
}

/// The names in use in one place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    taken: HashSet<Text>,
    /// The last number tried after each stem, so that many equal names stay cheap.
    counters: HashMap<String, usize>,
    /// Reserved names that a definition has since claimed.
    claimed: HashSet<Text>,
}

impl Names {
    pub(crate) fn reserve(&mut self, name: &Text) {
        self.taken.insert(name.clone());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.taken.is_empty()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// Takes `wish`, or `wish` with a number if that is taken.
    pub(crate) fn fresh(&mut self, wish: &str) -> Text {
        self.numbered(wish, usize::MAX)
    }

    fn numbered(&mut self, wish: &str, max_length: usize) -> Text {
        let mut name = cut(wish, max_length).to_owned();
        while self.has(&name) {
            let counter = self.counters.entry(wish.to_owned()).or_insert(1);
            *counter += 1;
            let suffix = format!("_{counter}");
            name = format!("{}{suffix}", cut(wish, max_length.saturating_sub(suffix.len())));
        }
        let name = Text::from(name);
        self.reserve(&name);
        name
    }

    /// Takes a legal name for `original`. Where it must be cut or set apart, it ends in a hash of
    /// `original`, so that it does not depend on the order of the names around it.
    pub(crate) fn legal(&mut self, original: &str, alphabet: Option<Alphabet>) -> Text {
        let Some(alphabet) = alphabet else { return self.fresh(original) };
        let mut wish = alphabet.respell(original);
        let lost_letters = !original.is_ascii();
        if wish.len() > alphabet.max_length || self.has(&wish) || lost_letters {
            let suffix = format!("_{:06x}", fingerprint(original) & 0xff_ffff);
            wish =
                format!("{}{suffix}", cut(&wish, alphabet.max_length.saturating_sub(suffix.len())));
        }
        self.numbered(&wish, alphabet.max_length)
    }

    /// The name under `$defs` for the schema at `path`. It needs no escaping in a reference.
    pub(crate) fn for_definition(&mut self, path: &[Text]) -> Text {
        let is_plain =
            |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
        match path {
            [table, name]
                if matches!(table.as_str(), "$defs" | "definitions")
                    && !name.is_empty()
                    && name.chars().all(is_plain)
                    && self.claimed.insert(name.clone()) =>
            {
                self.reserve(name);
                name.clone()
            }
            _ => {
                let last = path.last().filter(|name| !name.is_empty()).map_or("Root", Text::as_str);
                let name = self.fresh(&last.replace(|character| !is_plain(character), "_"));
                self.claimed.insert(name.clone());
                name
            }
        }
    }
}

fn cut(name: &str, length: usize) -> &str {
    name.get(..length).unwrap_or(name)
}

/// FNV-1a. Advertised names hold it, so it must never change.
pub(crate) fn fingerprint(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
