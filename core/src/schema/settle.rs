//! What can be known about each node only once all references are resolved.

use super::{Findings, Id, Keyword, Node, Operand, Tree, Types};
use crate::diagnostic::{Code, Grade, Limits, PendingFinding, over_limit};
use crate::json::Json;

/// References form a loop that validation would never leave. They lead back to where they began
/// without passing into a property or an item. The tool is left out.
const REFERENCE_LOOP: Code = Code::new("reference-loop", Grade::Error);

#[derive(Clone, Copy)]
enum State {
    Waiting,
    Open,
    Settled(Expansion),
}

/// The subschemas that apply to one and the same value.
#[derive(Clone, Copy)]
struct Expansion {
    count: usize,
    depth: usize,
}

impl Tree {
    /// Refuses loops and runaway fan-out, gathers null, and works out [`Node::admits`].
    pub(super) fn settle(
        &mut self,
        limits: &Limits,
        findings: &mut Findings,
    ) -> Result<(), PendingFinding> {
        let mut states = vec![State::Waiting; self.len()];
        (0..self.len()).try_for_each(|index| {
            self.settle_node(Id(index), 0, &mut states, limits, findings).map(drop)
        })
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    fn settle_node(
        &mut self,
        id: Id,
        depth: usize,
        states: &mut [State],
        limits: &Limits,
        findings: &mut Findings,
    ) -> Result<Expansion, PendingFinding> {
        let place = self[id].place;
        let too_deep = |tree: &Self| {
            over_limit(tree.pointer(place), "has too long a chain of references", "depth")
        };
        let set = |states: &mut [State], state| {
            states.get_mut(id.0).map(|slot| std::mem::replace(slot, state))
        };
        match states.get(id.0) {
            Some(State::Settled(expansion)) => return Ok(*expansion),
            Some(State::Open) => {
                let message =
                    "refers to itself without passing into a property or an item; remove the loop";
                return Err(self.finding(REFERENCE_LOOP, place, message));
            }
            _ if depth > limits.depth => return Err(too_deep(self)),
            _ => set(states, State::Open),
        };
        let mut parts = Vec::new();
        for (_, operand) in self[id].entries.iter().filter(|(keyword, _)| keyword.is_in_place()) {
            operand.each_child(|part| parts.push(part));
        }
        let mut expansion = Expansion { count: 1, depth: 0 };
        for part in parts {
            let inner = self.settle_node(part, depth + 1, states, limits, findings)?;
            expansion.count = expansion.count.saturating_add(inner.count);
            expansion.depth = expansion.depth.max(inner.depth + 1);
        }
        // To learn what they evaluated, the validator goes through the parts again.
        if self[id].has(Keyword::UnevaluatedProperties) || self[id].has(Keyword::UnevaluatedItems) {
            expansion.count = expansion.count.saturating_mul(3);
        }
        if expansion.depth > limits.depth {
            return Err(too_deep(self));
        }
        if expansion.count > limits.schema_nodes {
            let cause =
                format!("applies more than {} subschemas to one value", limits.schema_nodes);
            return Err(over_limit(self.pointer(place), &cause, "schemaNodes"));
        }
        let admits = self.admitted(&self[id]);
        self.edit(id, |node| node.admits = admits);
        self.gather_null(id, findings);
        set(states, State::Settled(expansion));
        Ok(expansion)
    }

    /// [`Node::admits`], from that of the node's parts.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn admitted(&self, node: &Node) -> Types {
        let takes_null = |id: &Id| self[*id].admits.meets(Types::NULL);
        let null_if = |holds: bool| if holds { Types::ALL } else { Types::ALL - Types::NULL };
        let any = |ids: &[Id]| ids.iter().fold(Types::NONE, |all, &id| all | self[id].admits);
        let admits = node.entries.iter().fold(node.types, |admits, entry| {
            admits
                & match entry {
                    (Keyword::Const, Operand::Data(value)) => Types::of(value),
                    (Keyword::Enum, Operand::Data(Json::Array(values))) => Types::of_all(values),
                    (_, Operand::Reference(_, target)) => self[*target].admits,
                    (Keyword::AllOf, Operand::List(ids)) => {
                        ids.iter().fold(Types::ALL, |all, &id| all & self[id].admits)
                    }
                    (Keyword::AnyOf, Operand::List(ids)) => any(ids),
                    (Keyword::OneOf, Operand::List(ids)) => {
                        any(ids) & null_if(ids.iter().filter(|id| takes_null(id)).count() == 1)
                    }
                    (Keyword::Not, Operand::One(id)) if self[*id].is_any() => Types::NONE,
                    (Keyword::Not, Operand::One(id)) => null_if(!takes_null(id)),
                    (_, Operand::Conditional { when, then, otherwise }) => null_if(
                        if takes_null(when) { then } else { otherwise }
                            .as_ref()
                            .is_none_or(takes_null),
                    ),
                    _ => Types::ALL,
                }
        });
        if node.nullable { admits | Types::NULL } else { admits }
    }
}
