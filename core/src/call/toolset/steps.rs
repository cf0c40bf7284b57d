//! The steps of [`Toolset::call_with`]. None of them allocates for a call that needs nothing.

use std::borrow::Cow;

use super::tool::Tool;
use super::{Call, Toolset};
use crate::call::envelope::Opener;
use crate::call::repair::{Rules, repair};
use crate::call::{CallOptions, Refusal, Request, defaults, keys, precision, whole_numbers};
use crate::fit::Restored;
use crate::fit::repair::{MayRepair, Repairs, SLOPPY_TEXT, SLOPPY_TEXT_MESSAGE};
use crate::json::{Json, Parsed};
use crate::schema::Id;
use crate::validate::{Kind, Validation, Violation};

/// A call that has been neither accepted nor refused.
pub(super) struct PendingCall<'a> {
    toolset: &'a Toolset,
    tool: &'a Tool,
    options: &'a CallOptions,
    validates: bool,
    may_repair: MayRepair,
    depth: usize,
    validation: Validation<'a>,
    sent: Json,
    /// What was sent, without an envelope and a host's keys, if it had any.
    opened: Option<Json>,
    /// The arguments in the source's terms, as they stand.
    restored: Restored,
    /// What kept repair from going further.
    obstacle: Option<Violation>,
    long_integers: Repairs,
}

impl<'a> PendingCall<'a> {
    #[inline]
    pub(super) fn restore(
        toolset: &'a Toolset,
        tool: &'a Tool,
        name: &str,
        sent: Parsed,
        options: &'a CallOptions,
    ) -> Result<Self, Refusal> {
        let refuse = |path: &[_], kind| Refusal::new(&tool.tree, vec![Violation::new(path, kind)]);
        let usual = &toolset.settings.options;
        let (values, depth) = (options.repair.unwrap_or(usual.repair), usual.limits.depth);
        let may_repair = MayRepair { values, keys: values || options.always_repairs_keys };
        let mut repairs = Repairs::default();
        if sent.was_sloppy {
            repairs.push(&[], SLOPPY_TEXT, SLOPPY_TEXT_MESSAGE);
        }
        let validation = toolset.validation(tool, options.pattern_dialect());
        let opener = Opener {
            validation: &validation,
            advertised: tool.tree.resolved(tool.fitted.root),
            plan: &tool.fitted.plan,
            names: [name, tool.source_name.as_str()],
            depth,
        };
        let opened = match may_repair.keys && opener.may_apply(&sent.value) {
            true => {
                opener.open(&sent.value, &mut repairs).map_err(|it| refuse(&it.path, it.kind))?
            }
            false => None,
        };
        let wire = opened.as_ref().unwrap_or(&sent.value);
        let restored = tool.fitted.plan.restore(&validation, wire, may_repair, depth, repairs);
        validation.check_budget().map_err(|it| refuse(&[], it.kind))?;
        if !restored.violations.is_empty() {
            return Err(Refusal::new(&tool.tree, restored.violations));
        }
        Ok(Self {
            toolset,
            tool,
            options,
            validates: options.validate.unwrap_or(usual.validate),
            may_repair,
            depth,
            validation,
            sent: sent.value,
            opened,
            restored,
            obstacle: None,
            long_integers: Repairs::default(),
        })
    }

    /// Whether anything was changed.
    #[inline]
    pub(super) fn repair_keys(&mut self) -> Result<bool, Refusal> {
        let Restored { value: arguments, repairs, .. } = &mut self.restored;
        if !self.may_repair.keys || !keys::may_be_misspelt(&self.validation, arguments) {
            return Ok(false);
        }
        let before = repairs.count();
        // A backend knows the other names of its fields for certain.
        if let Some(backend) = self.tool.backend.as_ref().filter(|_| self.may_repair.values) {
            backend.repair(
                &self.tool.source_name,
                arguments,
                self.options.sent_as_doubles,
                repairs,
            );
        }
        keys::repair(&self.validation, arguments, repairs).map_err(|it| self.refuse(vec![it]))?;
        Ok(self.restored.repairs.count() > before)
    }

    #[inline]
    pub(super) fn respell_integers(&mut self) -> Result<(), Refusal> {
        let Restored { value: arguments, repairs, .. } = &mut self.restored;
        if !self.may_repair.values
            || !whole_numbers::may_need_respelling(&self.validation, arguments)
        {
            return Ok(());
        }
        whole_numbers::respell(&self.validation, arguments, repairs);
        self.validation.check_budget().map_err(|it| self.refuse(vec![it]))
    }

    pub(super) fn validate(&self) -> Result<bool, Refusal> {
        let arguments = &self.restored.value;
        if !self.validates {
            return Ok(arguments.as_object().is_some());
        }
        self.validation.is_valid(arguments, self.depth).map_err(|it| self.refuse(vec![it]))
    }

    /// Whether anything was changed.
    #[cold]
    pub(super) fn repair(&mut self) -> bool {
        let Restored { value: arguments, repairs, .. } = &mut self.restored;
        let (before, sent_as_doubles) = (repairs.count(), self.options.sent_as_doubles);
        if let Some(backend) = self.tool.backend.as_ref().filter(|_| self.may_repair.values) {
            backend.repair(&self.tool.source_name, arguments, sent_as_doubles, repairs);
        }
        if self.validates && (self.may_repair.values || sent_as_doubles) {
            let rules = Rules {
                depth: self.depth,
                sent_as_doubles,
                only_long_integers: !self.may_repair.values,
                null_omits: self.tool.fitted.plan.all_required,
            };
            let (repaired, obstacle) = repair(&self.validation, arguments, rules);
            self.obstacle = obstacle.filter(|_| self.may_repair.values);
            if let Some(repaired) = repaired {
                *arguments = repaired.value;
                repairs.append(repaired.repairs);
            }
        }
        repairs.count() > before
    }

    /// Refuses arguments that are invalid, inexact, or not what the model meant.
    pub(super) fn refuse_unless(&mut self, is_valid: bool) -> Result<(), Refusal> {
        let (validation, arguments) = (&self.validation, &self.restored.value);
        // This comes first, since rounding may be what made an integer invalid.
        if precision::has_unsafe_number(arguments) {
            let checked = precision::check(validation, &self.sent, arguments, self.options);
            self.long_integers = checked.map_err(|violations| self.refuse(violations))?;
        }
        let violations = match self.obstacle.take() {
            _ if is_valid && !self.validates => return Ok(()),
            _ if is_valid => {
                let wrong = self.restored.wrong_guesses(|id, value| validation.accepts(id, value));
                validation.check_budget().map_or_else(|exhausted| vec![exhausted], |()| wrong)
            }
            Some(ambiguous @ Violation { kind: Kind::Ambiguous(_), .. }) => vec![ambiguous],
            obstacle => {
                let mut found = validation.explain(arguments);
                // One error about the budget is enough.
                if found.first() != validation.check_budget().err().as_ref() {
                    found.splice(0..0, obstacle);
                }
                found
            }
        };
        if is_valid && violations.is_empty() { Ok(()) } else { Err(self.refuse(violations)) }
    }

    /// Fills in no defaults if together they would make the call invalid.
    pub(super) fn fill_defaults(&mut self) -> Result<(), Refusal> {
        if !self.toolset.settings.options.apply_defaults {
            return Ok(());
        }
        let filled = defaults::fill(&self.validation, &[Id::ROOT], &self.restored.value);
        self.validation.check_budget().map_err(|it| self.refuse(vec![it]))?;
        if filled != self.restored.value {
            let unfilled = std::mem::replace(&mut self.restored.value, filled);
            if self.validate()? {
                // A default may be a long integer too.
                return self.refuse_unless(true);
            }
            self.restored.value = unfilled;
        }
        Ok(())
    }

    /// A backend checks what a schema cannot say. What it refuses may be repaired too.
    pub(super) fn request(&mut self) -> Result<Option<Request>, Refusal> {
        let (Some(backend), name) = (&self.tool.backend, &self.tool.source_name) else {
            return Ok(None);
        };
        let mut request = backend.request(name, &self.restored.value);
        if request.is_err() && self.may_repair.values && self.repair() {
            self.refuse_unless(self.validate()?)?;
            request = backend.request(name, &self.restored.value);
        }
        request.map_err(|violations| self.refuse(violations))
    }

    /// `name` and `text` are what the model wrote. They are kept where nothing has changed.
    pub(super) fn accept<'t>(
        &self,
        name: &'t str,
        text: &'t str,
        request: Option<Request>,
    ) -> Call<'t> {
        let (source_name, arguments): (_, &Json) = (&self.tool.source_name, &self.restored.value);
        let is_unchanged = self.restored.repairs.count() == 0
            && arguments.is_copy_of(&self.sent)
            && !text.starts_with('\u{feff}');
        let mut repairs = Vec::new();
        self.restored.repairs.report(source_name, &mut repairs);
        self.long_integers.report(source_name, &mut repairs);
        Call {
            name: if source_name == name { name.into() } else { source_name.to_string().into() },
            server: self.tool.server.as_deref().map(str::to_owned),
            arguments: if is_unchanged {
                Cow::Borrowed(text)
            } else {
                arguments.to_string().into()
            },
            headers: self.tool.headers.iter().filter_map(|it| it.mirror(arguments)).collect(),
            repairs,
            request,
        }
    }

    /// `violations` are in the source's terms.
    #[cold]
    fn refuse(&self, mut violations: Vec<Violation>) -> Refusal {
        let Tool { tree, fitted, .. } = self.tool;
        let wire = self.opened.as_ref().unwrap_or(&self.sent);
        violations.iter_mut().for_each(|it| fitted.plan.translate(tree, wire, it));
        Refusal::new(tree, violations)
    }
}
