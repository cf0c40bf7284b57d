//! The words that fitting adds to a description.
//!
//! A hint is first written in the source's terms. Where it speaks of names or values that are written in
//! another form, it is written again once the plan is complete.

use std::cell::Cell;

use super::reference::size;
use super::{Pass, Trim};
use crate::fit::plan::{CodecId, Found, Part, Plan};
use crate::json::{Json, Text};
use crate::schema::{Id, Keyword, Measure, Named, Node, Operand, Terms, Tree};

/// About how many comparisons the hints of one schema may cost. Later ones keep the source's terms.
const EFFORT: usize = 2_000_000;

pub(crate) struct Hint {
    pub(super) words: String,
    /// The keyword that it stands for, if that can speak of names or values.
    about: Option<(Keyword, Operand)>,
    /// The definitions that it only names.
    named: Named,
    /// Without it the model would write a value that means something else, so no budget cuts it.
    pub(super) is_essential: bool,
}

impl Hint {
    pub(crate) fn new(words: impl Into<String>) -> Self {
        Self { words: words.into(), about: None, named: Named::new(), is_essential: false }
    }

    pub(crate) fn essential(words: impl Into<String>) -> Self {
        Self { is_essential: true, ..Self::new(words) }
    }

    /// What a keyword says, unless that is not worth telling.
    pub(super) fn of(tree: &Tree, keyword: Keyword, operand: &Operand) -> Option<Self> {
        use Keyword as K;
        let words = tree.phrase(keyword, operand)?;
        let has_terms = !matches!(operand, Operand::Data(_))
            || matches!(
                keyword,
                K::Default | K::Examples | K::Const | K::Enum | K::DependentRequired
            );
        Some(Self { about: has_terms.then(|| (keyword, operand.clone())), ..Self::new(words) })
    }
}

/// The parts of an advertised description.
pub(super) struct Description {
    /// What is left of the source's.
    pub(super) own: Option<Text>,
    pub(super) hints: Vec<Hint>,
    /// That of the node which it describes.
    pub(super) codec: Option<CodecId>,
}

impl Description {
    /// Whether its words may depend on the plan, or on what other descriptions define.
    pub(super) fn is_provisional(&self) -> bool {
        let depends =
            |it: &Hint| !it.named.is_empty() || (self.codec.is_some() && it.about.is_some());
        self.hints.iter().any(depends)
    }

    pub(super) fn write(&mut self, trim: &Trim, node: &mut Node) {
        match self.text(trim) {
            Some(text) => node.set_data(Keyword::Description, Json::String(text)),
            None => drop(node.take(Keyword::Description)),
        }
    }

    fn text(&mut self, trim: &Trim) -> Option<Text> {
        // How a value is encoded comes first among the hints, and cannot be done without.
        trim.cut_hints(&mut self.hints, usize::from(self.codec.is_some()));
        let Some((first, others)) = self.hints.split_first() else { return self.own.clone() };
        let mut added = first.words.clone();
        others.iter().for_each(|hint| added.extend(["; ", &hint.words]));
        Some(match &self.own {
            Some(own) => format!("{} ({added})", own.trim_end()).into(),
            None => {
                // A hint that begins with a property's name must keep that name's letter case.
                if !added.contains(" needs ") {
                    added.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
                }
                added.into()
            }
        })
    }
}

impl Pass<'_> {
    /// Writes the provisional descriptions again, in the model's terms. The root's may have been
    /// `displaced` into the tool's.
    pub(super) fn reword(&mut self, root: Id, measure: &Measure, displaced: &mut Option<Text>) {
        let (trim, effort) = (&self.allowance.trim, Cell::new(EFFORT));
        let widest = measure.largest_enum.max(measure.most_branches).max(1);
        for (id, mut description) in std::mem::take(&mut self.provisional) {
            for hint in description.hints.iter_mut().filter(|hint| !hint.named.is_empty()) {
                // A copy's `$defs` are in the source's terms, so they define a name well enough.
                let is_copied =
                    |id| !self.goal.reshapes() && self.refs.definitions.contains_key(id);
                let named = hint.named.iter().filter(|(_, id)| !is_copied(id));
                self.mentions.entry(id).or_default().extend(named.cloned());
            }
            let Some(codec) = self.plan.effective_id(description.codec) else { continue };
            let model = Model { tree: self.tree, plan: &self.plan, widest, effort: &effort };
            let terms = ModelTerms { model: &model, codec: Some(codec) };
            for Hint { words, about, .. } in &mut description.hints {
                let phrase = |(keyword, operand): &(Keyword, Operand)| {
                    self.tree.phrase_in(terms, *keyword, operand)
                };
                about.iter().filter_map(phrase).for_each(|reworded| *words = reworded);
            }
            if id == root && displaced.is_some() {
                *displaced = description.text(trim);
            } else {
                self.tree.edit(id, |node| description.write(trim, node));
            }
        }
    }

    /// The definitions that it names get their entries in the glossary.
    pub(crate) fn shape_in_words(&self, node: &Node) -> Hint {
        let mut named = Named::default();
        let words = format!("shape: {}", self.tree.sketch_by_name(node, 400, &mut named));
        Hint { named, ..Hint::new(words) }
    }
}

/// What the model sees of one schema.
struct Model<'a> {
    tree: &'a Tree,
    plan: &'a Plan,
    /// The most members or branches that one value is compared with.
    widest: usize,
    effort: &'a Cell<usize>,
}

impl Model<'_> {
    fn affords(&self, comparisons: usize) -> bool {
        let left = self.effort.get().checked_sub(comparisons);
        self.effort.set(left.unwrap_or(0));
        left.is_some()
    }

    fn find(&self, codec: Option<CodecId>, part: Part<'_>) -> Option<Found> {
        let codec = self.plan.effective(codec).filter(|_| self.affords(1))?;
        codec.part(part, &|inner| self.find(inner, part))
    }
}

/// The model's terms for the values that pass through `codec`.
#[derive(Clone, Copy)]
struct ModelTerms<'a> {
    model: &'a Model<'a>,
    codec: Option<CodecId>,
}

impl Terms for ModelTerms<'_> {
    fn property(self, name: &Text) -> (Text, Self) {
        match self.model.find(self.codec, Part::Property(name)) {
            Some((Some(name), codec)) => (name, Self { codec, ..self }),
            _ => (name.clone(), self.undeclared()),
        }
    }

    fn undeclared(self) -> Self {
        Self { codec: self.model.find(self.codec, Part::Undeclared).and_then(|it| it.1), ..self }
    }

    fn item(self, index: Option<usize>) -> Self {
        Self { codec: self.model.find(self.codec, Part::Item(index)).and_then(|it| it.1), ..self }
    }

    fn value(self, value: &Json) -> Json {
        let Model { tree, plan, widest, .. } = self.model;
        match self.model.affords(size(value).saturating_mul(*widest)) {
            true => plan.quote(tree, self.codec, value),
            false => value.clone(),
        }
    }
}
