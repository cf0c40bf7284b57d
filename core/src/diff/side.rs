//! One of the two schemas, and the verdicts of its subschemas.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::budget::Budget;
use super::judge::{Judge, Verdicts};
use super::samples::Samples;
use crate::json::{Json, Set, Text};
use crate::schema::{Id, Keyword, Node, Operand, Tree, Types};

const STEPS_PER_VERDICT: usize = 50;

pub(super) struct Side<'a> {
    pub(super) tree: Tree,
    /// For finding examples.
    pub(super) budget: Budget,
    pub(super) samples: Samples,
    /// For a node's constraint, a node that has no other. It tells whether that one refuses a value.
    lone_constraints: HashMap<(Id, Keyword), Id>,
    /// For each pattern, a node that takes the strings that match it, and one that takes the others.
    patterns: HashMap<Text, [Id; 2]>,
    known_matches: RefCell<HashMap<(Id, Text), Option<bool>>>,
    judge: &'a dyn Judge,
    verdicts: OnceCell<Option<Verdicts>>,
}

impl<'a> Side<'a> {
    pub(super) fn new(mut tree: Tree, budget: Budget, judge: &'a dyn Judge) -> Self {
        use Keyword as K;
        let (mut lone, mut texts) = (Vec::new(), Set::default());
        for (id, node) in tree.nodes() {
            for keyword in [K::Pattern, K::Not, K::If, K::OneOf, K::DependentSchemas] {
                let with = |operand| Node::any(node.place).with(keyword, operand);
                lone.extend(node.get(keyword).cloned().map(|it| ((id, keyword), with(it))));
            }
            let for_keys = node.named(K::PatternProperties).into_iter().flat_map(|it| it.keys());
            texts.extend(for_keys.chain(node.data(K::Pattern).and_then(Json::as_text)).cloned());
        }
        let lone_constraints = lone.into_iter().map(|(key, node)| (key, tree.add(node))).collect();
        let (any, mut patterns) = (Node::any(tree[Id::ROOT].place), HashMap::default());
        for text in texts {
            let pattern = Operand::Data(Json::String(text.clone()));
            let matching = tree.add(any.clone().with(K::Pattern, pattern));
            let others = tree.add(any.clone().with(K::Not, Operand::One(matching)));
            patterns.insert(text, [matching, others]);
        }
        let (samples, known_matches, verdicts) = Default::default();
        Self { tree, budget, samples, lone_constraints, patterns, known_matches, judge, verdicts }
    }

    /// Whether one of the tree's patterns matches `text`, if that can be told.
    pub(super) fn matches(&self, pattern: &Text, text: &str) -> Option<bool> {
        let [matching, others] = *self.patterns.get(pattern)?;
        self.budget.spend(1)?;
        let mut known = self.known_matches.borrow_mut();
        *known.entry((matching, text.into())).or_insert_with(|| {
            // A pattern that cannot be compiled refuses nothing, so both nodes take the text.
            let verdict = |id| self.verdict(&[id], &Json::string(text));
            let matches = verdict(matching)?;
            (matches != verdict(others)?).then_some(matches)
        })
    }

    pub(super) fn takes(&self, ids: &[Id], value: &Json) -> bool {
        self.verdict(ids, value) == Some(true)
    }

    pub(super) fn refuses(&self, ids: &[Id], value: &Json) -> bool {
        self.verdict(ids, value) == Some(false)
    }

    /// Whether the node refuses the value, and for this keyword if that can be told.
    pub(super) fn refuses_for(&self, id: Id, keyword: Keyword, value: &Json) -> bool {
        self.refuses(&[*self.lone_constraints.get(&(id, keyword)).unwrap_or(&id)], value)
    }

    /// Every type that a value of all of `ids` may have. For null it is exact.
    pub(super) fn admitted(&self, ids: &[Id]) -> Types {
        ids.iter().fold(Types::ALL, |types, &id| types & self.tree[id].admits)
    }

    /// Whether all of `ids` take the value, if that can be told.
    fn verdict(&self, ids: &[Id], value: &Json) -> Option<bool> {
        let has_type = self.admitted(ids).meets(Types::of(value));
        let is_simple = |&id: &Id| self.tree[id].is_any() || self.tree[id].is_only(Keyword::Type);
        if !has_type || value.is_null() || ids.iter().all(is_simple) {
            return Some(has_type);
        }
        self.budget.spend(STEPS_PER_VERDICT + value.size() * ids.len() / 16)?;
        // One schema has a property for each node, so that the validator is compiled only once.
        let verdicts = self.verdicts.get_or_init(|| {
            let schema = self.tree.write_dispatcher(self.tree.nodes().map(|(id, _)| id));
            self.judge.compile("parts", &format!(r#"{{"name":"parts","inputSchema":{schema}}}"#))
        });
        let question = Json::object(ids.iter().map(|id| (id.to_text(), value.clone())));
        match verdicts.as_ref()?(&question.to_string()) {
            Ok(()) => Some(true),
            // A limit that was met, say, is no verdict of the schema's.
            Err(keyword) => (Keyword::named(&keyword) != Keyword::Extension).then_some(false),
        }
    }
}
