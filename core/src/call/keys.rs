//! Gives a key that is a declared one in another spelling its declared name, at any depth.
//!
//! It does not wait for validation to fail: an open object takes `dry_run` for `dryRun`, and the
//! server then ignores it.

use crate::fit::repair::{RESPELLED, RESPELLED_MESSAGE, Repairs, respell_keys};
use crate::json::{Json, Text};
use crate::schema::Id;
use crate::validate::{Declared, Kind, Spellings, Step, Validation, Violation};

/// Whether [`repair`] has anything to look at. It is quick, since every call asks.
#[inline]
pub(super) fn may_be_misspelt(validation: &Validation<'_>, value: &Json) -> bool {
    let mut looks = 0;
    let is_found = has_near_key(validation.spellings(), value, &mut looks);
    if is_found {
        // Only then is the value looked through again, a level further down.
        validation.spend(looks);
    }
    is_found
}

#[inline]
#[cfg_attr(hot_paths, optimize(speed))]
fn has_near_key(spellings: &Spellings, value: &Json, looks: &mut u64) -> bool {
    match value {
        Json::Array(items) => {
            *looks += items.len() as u64;
            items.iter().any(|item| has_near_key(spellings, item, looks))
        }
        Json::Object(members) => members.iter().any(|(key, member)| {
            *looks += 1 + key.len() as u64 / 4;
            !spellings.near(key).is_empty() || has_near_key(spellings, member, looks)
        }),
        _ => false,
    }
}

/// An error is a property that has different values under two spellings.
#[cold]
pub(super) fn repair(
    validation: &Validation<'_>,
    arguments: &mut Json,
    repairs: &mut Repairs,
) -> Result<(), Violation> {
    Walk { validation, repairs, path: Vec::new() }.value(&[Id::ROOT], false, arguments)
}

/// The declared name that `key` misspells.
pub(super) fn meant<'a>(
    validation: &Validation<'a>,
    declared: &Declared<'_>,
    key: &Text,
) -> Option<&'a Text> {
    let spellings = validation.spellings();
    let steps = (1 + spellings.near(key).len()) * (8 + key.len());
    if declared.has(key) || !validation.spend(steps as u64) {
        return None;
    }
    let name = spellings.meant(key, |name| declared.has(name));
    name.filter(|_| {
        !validation.is_map_key(declared, key) && !validation.is_declared_otherwise(declared, key)
    })
}

struct Walk<'v, 'a> {
    validation: &'v Validation<'a>,
    repairs: &'v mut Repairs,
    path: Vec<Step>,
}

impl Walk<'_, '_> {
    fn value(
        &mut self,
        ids: &[Id],
        are_alternatives: bool,
        value: &mut Json,
    ) -> Result<(), Violation> {
        let validation = self.validation;
        let mut declared = validation.declared(ids, are_alternatives, value);
        // A renamed key may be the tag or the condition that brings in more properties.
        for _ in 0..2 {
            if declared.is_free_form || !self.rename(&declared, value)? {
                break;
            }
            declared = validation.declared(ids, are_alternatives, value);
        }
        if !declared.is_free_form {
            for (key, member) in
                value.members_mut().filter(|(_, it)| may_be_misspelt(validation, it))
            {
                let mut ids = validation.member_schemas(&declared.possible, key);
                if ids.is_empty() {
                    ids.extend(declared.rest());
                }
                self.part(Step::Key(key.clone()), &ids, &declared, member)?;
            }
        }
        let items = value.as_array_mut().into_iter().flatten().enumerate();
        for (index, item) in items.filter(|(_, it)| may_be_misspelt(validation, it)) {
            let ids = validation.item_schemas(&declared.possible, index);
            self.part(Step::Index(index), &ids, &declared, item)?;
        }
        validation.check_budget()
    }

    fn part(
        &mut self,
        step: Step,
        ids: &[Id],
        around: &Declared<'_>,
        value: &mut Json,
    ) -> Result<(), Violation> {
        self.validation.check_budget()?;
        if !ids.is_empty() {
            self.path.push(step);
            self.value(ids, around.has_alternatives, value)?;
            self.path.pop();
        }
        Ok(())
    }

    /// Whether any key of `value` was renamed.
    fn rename(&mut self, declared: &Declared<'_>, value: &mut Json) -> Result<bool, Violation> {
        let Self { validation, repairs, path } = self;
        let Some(members) = value.as_object() else { return Ok(false) };
        let before = repairs.count();
        let meant = |key: &Text| {
            let name = meant(validation, declared, key)?;
            path.push(Step::Key(name.clone()));
            repairs.push(path, RESPELLED, RESPELLED_MESSAGE);
            path.pop();
            Some(name.clone())
        };
        let respelled = respell_keys(members, meant, |_, _| false).map_err(|name| {
            Violation::new(&[&path[..], &[Step::Key(name)]].concat(), Kind::SpelledTwice)
        })?;
        *value = respelled.into();
        Ok(repairs.count() > before)
    }
}
