//! Counts full names against the limit on input. A long scope is repeated in all that it holds, so
//! a small file could otherwise take any amount of memory.

use prost_reflect::prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto};

use crate::diagnostic::{Error, Limits};

#[derive(Default)]
pub(super) struct NameBytes(usize);

impl NameBytes {
    pub(super) fn admit(
        &mut self,
        file: &FileDescriptorProto,
        limits: &Limits,
    ) -> Result<(), Error> {
        let scope = file.package().len();
        self.scope(scope, &file.message_type, &file.enum_type, file.extension.len());
        for service in &file.service {
            self.add(scope + service.name().len(), 1 + service.method.len());
        }
        if self.0 <= limits.input_bytes {
            return Ok(());
        }
        let cause = format!("the full names in {} add up to too many bytes", file.name());
        Err(Error::over_limit(cause, "inputBytes"))
    }

    fn scope(
        &mut self,
        length: usize,
        messages: &[DescriptorProto],
        enums: &[EnumDescriptorProto],
        others: usize,
    ) {
        self.add(length, messages.len() + others);
        enums.iter().for_each(|it| self.add(length + it.name().len(), 1 + it.value.len()));
        for it in messages {
            let others = it.field.len() + it.extension.len() + it.oneof_decl.len();
            self.scope(length + it.name().len(), &it.nested_type, &it.enum_type, others);
        }
    }

    fn add(&mut self, scope: usize, names: usize) {
        self.0 = self.0.saturating_add(scope.saturating_mul(names));
    }
}
