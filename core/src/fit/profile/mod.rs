//! Targets as data: what each vendor or host demands of a tool.

mod built_in;
pub(crate) mod declaration;
mod entry;
mod vocabulary;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use built_in::{target_for_client, targets};
pub(crate) use entry::Effect;
use entry::{Entry, RULE_NAMES, read_rule};

use crate::diagnostic::Error;
use crate::fit::profile::declaration::Form;
use crate::fit::rules::{Allowed, Rule};
use crate::schema::{Keyword, Nullable, Types};

/// The newest format of profile that this build reads.
const VERSION: u64 = 1;
/// Objects and lists inside each other in a target.
const DEEPEST: usize = 32;

/// What to fit tools to: the name of a built-in target, a profile, or a list of these, which means
/// what all of them accept. It is read from a string or from JSON of those three shapes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Target(Value);

impl Default for Target {
    fn default() -> Self {
        "portable".into()
    }
}

/// A target's name, or the JSON text of a profile or a list.
impl From<&str> for Target {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

/// What all of the targets accept.
impl FromIterator<Target> for Target {
    fn from_iter<T: IntoIterator<Item = Target>>(targets: T) -> Self {
        Self(targets.into_iter().map(|target| target.0).collect())
    }
}

/// The rules of one target. It serialises to a profile that stands on its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Profile {
    /// The format: 1.
    version: u64,
    /// A name for messages. Default: `custom`.
    #[serde(default = "unnamed")]
    name: String,
    /// What the target is for.
    #[serde(default)]
    summary: String,
    /// A target whose rules come first: a name, a profile or a list.
    #[serde(default, skip_serializing)]
    extends: Option<Value>,
    /// Names of inherited rules that no longer hold. To raise a limit, lift it and add your own.
    #[serde(default, skip_serializing)]
    lift: Vec<String>,
    /// Keywords that inherited rules no longer refuse.
    #[serde(default, skip_serializing)]
    allow: Vec<String>,
    /// Keywords of a vendor's own that this document names, which would otherwise pass for typos.
    #[serde(default, skip_serializing)]
    custom_keywords: Vec<String>,
    /// How null is written, as in the option of `fit`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    nullable: Option<Nullable>,
    /// The form of declarations: `mcp`, `openai`, `chat-completions`, `anthropic`, `gemini`,
    /// `gemini-json` or `bedrock`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) declaration: Option<Form>,
    /// The `strict` of each declaration, for vendors that have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) strict: Option<bool>,
    /// Further rules, which only narrow what is inherited.
    #[serde(default)]
    pub(crate) rules: Vec<Entry>,
}

fn unnamed() -> String {
    "custom".to_owned()
}

/// What to say of the first rule that is given by its name alone, and cannot be.
fn missing_setting(document: &Value) -> Option<String> {
    let mut rules = document.get("rules")?.as_array()?.iter().filter_map(|it| it.get("rule"));
    let name = rules.find(|rule| read_rule(*rule).is_err())?.as_str()?;
    Some(format!("`{name}` needs a setting, as in {{\"rule\": {{\"{name}\": ...}}}}"))
}

fn nests_deeper_than(value: &Value, levels: usize) -> bool {
    let is_deeper = |inner| levels == 0 || nests_deeper_than(inner, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(is_deeper),
        Value::Object(members) => members.values().any(is_deeper),
        _ => false,
    }
}

fn holds_number(keyword: Keyword) -> bool {
    keyword.applies_to() == Types::NUMBER
        || ["min", "max"].iter().any(|it| keyword.name().starts_with(it))
}

impl Profile {
    /// The name that selects it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is for, in one sentence.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    fn read(document: &Value) -> Result<Self, Error> {
        match document.get("version").and_then(Value::as_u64) {
            Some(1..=VERSION) => {}
            Some(newer @ 2..) => {
                return Err(Error::option(format!(
                    "the profile has format version {newer}, and this toolshape reads up to {VERSION}; upgrade toolshape"
                )));
            }
            _ => return Err(Error::option(format!("a profile needs `\"version\": {VERSION}`"))),
        }
        let mut profile: Self = serde_path_to_error::deserialize(document).map_err(|error| {
            let cause = missing_setting(document)
                .filter(|_| error.inner().to_string().contains("unit variant"))
                .unwrap_or_else(|| {
                    error.inner().to_string().replace("usize", "a whole number below 2^32")
                });
            Error::option(format!("profile, at `{}`: {cause}", error.path()))
        })?;
        if let Some((key, why)) = profile.misuse() {
            return Err(Error::option(format!("profile, at `{key}`: {why}")));
        }
        let parent = profile.extends.take().as_ref().map(Compiled::of).transpose()?;
        let parent = parent.as_ref().map(|parent| &parent.profile);
        let says_strict = profile.strict.is_some();
        parent.into_iter().for_each(|parent| profile.inherit(parent));
        if says_strict && !profile.declaration.is_some_and(Form::has_strict) {
            return Err(Error::option(
                "profile, at `strict`: it needs a `declaration` that has one: `openai`, `chat-completions`, `anthropic` or `bedrock`",
            ));
        }
        if profile.nullable.is_none() {
            profile.choose_null(parent.and_then(|parent| parent.nullable));
        }
        Ok(profile)
    }

    /// A key whose value has the right type and yet no meaning, and why. What the parent holds does
    /// not count, so that a profile outlives a change to a built-in one.
    fn misuse(&self) -> Option<(String, String)> {
        let inheriting = [("lift", &self.lift), ("allow", &self.allow)];
        if let Some((key, _)) = inheriting.iter().find(|(_, names)| !names.is_empty())
            && self.extends.is_none()
        {
            return Some((
                key.to_string(),
                "it changes inherited rules, so it needs `extends`".into(),
            ));
        }
        if let Some(name) = self.lift.iter().find(|name| !RULE_NAMES.contains(&name.as_str())) {
            let names = RULE_NAMES.join(", ");
            return Some(("lift".into(), format!("unknown rule `{name}`; the rules are {names}")));
        }
        if let Some(why) = vocabulary::unknown(&self.allow, &self.custom_keywords) {
            return Some(("allow".into(), why));
        }
        self.rules.iter().enumerate().find_map(|(index, Entry { rule, .. })| {
            let why = match rule {
                Rule::MaxValue { keywords, .. } => {
                    let name = keywords.iter().find(|name| !holds_number(Keyword::named(name)))?;
                    format!("`{name}` holds no number")
                }
                Rule::WithoutKeywords(names)
                | Rule::OnlyKeywords(names)
                | Rule::RootWithout(names)
                | Rule::RootOnly(names) => vocabulary::unknown(names, &self.custom_keywords)?,
                _ => return None,
            };
            Some((format!("rules[{index}].rule.{}", rule.name()), why))
        })
    }

    fn inherit(&mut self, parent: &Self) {
        let is_kept =
            |entry: &&Entry| self.lift.is_empty() || !self.lift.contains(&entry.rule.name());
        let mut rules: Vec<Entry> = parent.rules.iter().filter(is_kept).cloned().collect();
        for entry in &mut rules {
            match &mut entry.rule {
                Rule::WithoutKeywords(names) => names.retain(|name| !self.allow.contains(name)),
                Rule::OnlyKeywords(names) => names.extend_from_slice(&self.allow),
                _ => {}
            }
        }
        rules.append(&mut self.rules);
        self.rules = rules;
        self.declaration = self.declaration.or(parent.declaration);
        let has_strict = self.declaration.is_some_and(Form::has_strict);
        self.strict = self.strict.or(parent.strict.filter(|_| has_strict));
    }

    fn all_of(members: &[Arc<Compiled>]) -> Self {
        let profiles = || members.iter().map(|member| &member.profile);
        let form = profiles().filter_map(|profile| profile.declaration).find(|&it| it != Form::Mcp);
        let of_vendor = profiles().filter(|profile| profile.declaration == form);
        let mut all = Self {
            version: VERSION,
            name: profiles().map(Self::name).collect::<Vec<_>>().join("+"),
            summary: String::new(),
            extends: None,
            lift: Vec::new(),
            allow: Vec::new(),
            custom_keywords: Vec::new(),
            nullable: None,
            declaration: form,
            strict: of_vendor.filter_map(|profile| profile.strict).max(),
            rules: profiles().flat_map(|profile| profile.rules.clone()).collect(),
        };
        all.choose_null(profiles().find_map(|profile| profile.nullable));
        all
    }

    /// The first spelling of null that its rules take. `Compiled::new` objects if there is none.
    fn choose_null(&mut self, preferred: Option<Nullable>) {
        let allowed = Allowed::new(self.rules.iter().map(|entry| &entry.rule));
        // A target that merely ignores `nullable` would not take null, so that needs a reason.
        let keyword = (allowed.no_null_type || !allowed.takes_null_as(Nullable::AnyOf))
            .then_some(Nullable::Keyword);
        let spellings = [preferred, Some(Nullable::AnyOf), keyword, Some(Nullable::Omit)];
        self.nullable =
            spellings.into_iter().flatten().find(|&spelling| allowed.takes_null_as(spelling));
    }
}

/// A profile, ready to fit tools to.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub(crate) profile: Profile,
    pub(crate) nullable: Nullable,
    pub(crate) allowed: Allowed,
    /// For the tools that do not fit in the strict budget.
    pub(crate) not_strict: Allowed,
}

impl Compiled {
    fn new(profile: Profile) -> Result<Self, Error> {
        let allowed = Allowed::new(profile.rules.iter().map(|entry| &entry.rule));
        let impossible =
            |why: &str| Error::option(format!("target `{}` is impossible: {why}", profile.name));
        if let Some(why) = allowed.contradiction() {
            return Err(impossible(&why));
        }
        let Some(nullable) = profile.nullable.filter(|&spelling| allowed.takes_null_as(spelling))
        else {
            return Err(impossible(match profile.nullable {
                Some(_) => "its rules refuse the spelling of null that `nullable` names",
                None => {
                    "`all-required` needs null, and its other rules refuse every spelling of it"
                }
            }));
        };
        let not_strict = Allowed::new(
            profile.rules.iter().filter(|entry| !entry.strict_only).map(|entry| &entry.rule),
        );
        Ok(Self { profile, nullable, allowed, not_strict })
    }

    pub(crate) fn for_target(target: &Target) -> Result<Arc<Self>, Error> {
        match target.0.as_str().map(|text| text.trim_start_matches('\u{feff}').trim_start()) {
            Some(text) if text.starts_with(['{', '[']) => {
                Self::of(&crate::json::parse(text, DEEPEST)?.value.to_serde())
            }
            _ if nests_deeper_than(&target.0, DEEPEST) => Err(Error::option(format!(
                "the target nests more than {DEEPEST} levels deep; put its rules in one profile"
            ))),
            _ => Self::of(&target.0),
        }
    }

    fn of(target: &Value) -> Result<Arc<Self>, Error> {
        match target {
            Value::String(name) => built_in::named(name),
            Value::Object(_) => Self::new(Profile::read(target)?).map(Arc::new),
            Value::Array(members) if !members.is_empty() => {
                let members = members.iter().map(Self::of).collect::<Result<Vec<_>, _>>()?;
                Self::new(Profile::all_of(&members)).map(Arc::new)
            }
            _ => Err(Error::option(
                "a target is a name, a profile, or a list of one or more of these",
            )),
        }
    }
}
