//! Targets as data: what each vendor or host demands of a tool.

mod allowed;
mod built_in;
mod rule;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use allowed::Allowed;
pub use built_in::{target_for_client, targets};
pub(crate) use rule::{Budget, Effect, Entry, Rule};

use crate::declaration::Form;
use crate::error::Error;
use crate::schema::Nullable;

/// The newest format of profile that this build reads.
const VERSION: u64 = 1;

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
    version: u64,
    #[serde(default = "unnamed")]
    name: String,
    #[serde(default)]
    summary: String,
    /// The built-in target, or the list of them, whose rules come first.
    #[serde(default, skip_serializing)]
    extends: Option<Value>,
    /// The names of inherited rules that no longer hold.
    #[serde(default, skip_serializing)]
    lift: Vec<String>,
    /// Keywords that inherited rules no longer refuse.
    #[serde(default, skip_serializing)]
    allow: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    nullable: Option<Nullable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) declaration: Option<Form>,
    /// The `strict` of each declaration, for vendors that have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) strict: Option<bool>,
    #[serde(default)]
    pub(crate) rules: Vec<Entry>,
}

fn unnamed() -> String {
    "custom".to_owned()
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
            Error::option(format!("profile, at `{}`: {}", error.path(), error.inner()))
        })?;
        let parent = match profile.extends.take() {
            Some(parent) => Some(Compiled::of(&parent)?),
            None => None,
        };
        let parent = parent.as_ref().map(|parent| &parent.profile);
        let mut rules = parent.map(|parent| parent.rules.clone()).unwrap_or_default();
        if let Some(name) =
            profile.lift.iter().find(|name| !rules.iter().any(|entry| entry.rule.name() == **name))
        {
            let names: crate::json::Set<String> =
                rules.iter().map(|entry| format!("`{}`", entry.rule.name())).collect();
            let names = names.into_iter().collect::<Vec<_>>().join(", ");
            return Err(Error::option(format!(
                "profile, at `lift`: no rule `{name}` is inherited; those inherited are: {names}"
            )));
        }
        rules.retain(|entry| profile.lift.is_empty() || !profile.lift.contains(&entry.rule.name()));
        for entry in &mut rules {
            match &mut entry.rule {
                Rule::WithoutKeywords(names) => names.retain(|name| !profile.allow.contains(name)),
                Rule::OnlyKeywords(names) => names.extend_from_slice(&profile.allow),
                _ => {}
            }
        }
        rules.append(&mut profile.rules);
        profile.rules = rules;
        profile.declaration = profile.declaration.or(parent.and_then(|parent| parent.declaration));
        profile.strict = profile.strict.or(parent.and_then(|parent| parent.strict));
        if profile.nullable.is_none() {
            profile.choose_null(parent.and_then(|parent| parent.nullable));
        }
        Ok(profile)
    }

    fn all_of(members: &[Arc<Compiled>]) -> Self {
        let profiles = || members.iter().map(|member| &member.profile);
        let declares =
            profiles().find(|profile| profile.declaration.is_some_and(|form| form != Form::Mcp));
        let mut all = Self {
            version: VERSION,
            name: profiles().map(Self::name).collect::<Vec<_>>().join("+"),
            summary: String::new(),
            extends: None,
            lift: Vec::new(),
            allow: Vec::new(),
            nullable: None,
            declaration: declares.and_then(|profile| profile.declaration),
            strict: declares.and_then(|profile| profile.strict),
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
                Self::of(&crate::json::parse(text, 16)?.value.to_serde())
            }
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
