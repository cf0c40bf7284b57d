//! A shape that stands in several places is written once, as a definition.
//!
//! That is only a spelling: the advertised tree, which the plan refers to, is left as it was.

use std::ops::Range;

use foldhash::HashSet;

use super::reference::{entry_weight, weight};
use super::{Fitted, Goal};
use crate::diagnostic::{Code, Grade};
use crate::schema::names::Names;
use crate::schema::{Findings, Id, Keyword, Node, Nullable, Operand, Style, Tree};

/// A shape that was written out several times is now one definition, and a `$ref` stands in each
/// place. That is done where the target has `$ref`, and it saves about 200 bytes or more.
const SHAPE_SHARED: Code = Code::new("shape-shared", Grade::Exact);

/// A reference is harder to read than what it stands for, so it must save this many bytes.
const LEAST_SAVING: usize = 200;
const REFERENCE_BYTES: usize = 32;
/// No shorter schema has enough to save.
const SHORTEST_SCHEMA: usize = 600;
/// The shapes of one size that are compared with the others. All of them would be quadratic.
const COMPARED: usize = 32;
/// The most that the name of a new definition takes.
const NAME_LENGTH: usize = 12;

/// The text of a fitted schema, with its repeated shapes shared if that makes it shorter.
pub(crate) fn write_sharing(
    tree: &mut Tree,
    findings: &mut Findings,
    fitted: &Fitted,
    goal: Goal<'_>,
    style: Style,
) -> String {
    let (allowed, text) = (goal.allowed, tree.write(fitted.root, style));
    // The `anyOf` around a bare reference would count against the budget for unions.
    let adds_unions = allowed.bare_references && allowed.strict_budget.is_some();
    // The root is one of the large shapes.
    let may_repeat = text.len() >= SHORTEST_SCHEMA && fitted.measure.large_shapes > 2;
    if !may_repeat || adds_unions || !allowed.keeps_references() {
        return text;
    }
    let room = allowed.max_characters.unwrap_or(usize::MAX);
    let most = room.saturating_sub(fitted.measure.characters) / NAME_LENGTH;
    write_with_definitions(tree, findings, fitted.root, style, most).unwrap_or(text)
}

/// With at most `most` shapes shared. `None` if none is.
#[inline(never)]
fn write_with_definitions(
    tree: &mut Tree,
    findings: &mut Findings,
    root: Id,
    style: Style,
    most: usize,
) -> Option<String> {
    let mut survey = Survey::of(tree, root, style);
    let mut groups = survey.repeats(tree);
    groups.truncate(most);
    if groups.is_empty() {
        return None;
    }
    let (mark, mut originals) = (tree.mark(), Vec::new());
    for group in groups {
        let (name, mut definition) = (survey.names.fresh("Shape"), None);
        for id in group {
            let node = tree[id].clone();
            let target = *definition.get_or_insert_with(|| {
                let entries = node.assertions().cloned().collect();
                tree.add(Node { nullable: false, entries, ..node })
            });
            let mut reference = Node { nullable: node.nullable, ..Node::any(node.place) };
            reference.set(Keyword::Ref, Operand::Reference(name.clone(), target));
            reference.annotate_from(&node);
            findings.add(SHAPE_SHARED, node.place, format!("written once, as `#/$defs/{name}`"));
            tree.replace(id, reference);
            originals.push((id, node));
        }
    }
    let text = tree.write(root, style);
    originals.into_iter().rev().for_each(|(id, node)| tree.edit(id, |slot| *slot = node));
    tree.rewind(mark);
    Some(text)
}

/// A subschema that is longer than a reference. Its own annotations stay where it stands.
struct Shape {
    id: Id,
    bytes: usize,
    /// The positions of the shapes inside it.
    inner: Range<usize>,
    /// It is, or is inside, a copy that a reference replaces.
    is_gone: bool,
}

#[derive(Default)]
struct Survey {
    shapes: Vec<Shape>,
    /// Of the definitions.
    names: Names,
    reached: HashSet<Id>,
    unvisited: Vec<Id>,
    /// Null is spelled in or beside a `type`, which a reference does not have.
    null_needs_type: bool,
}

impl Survey {
    fn of(tree: &Tree, root: Id, style: Style) -> Self {
        let null_needs_type = matches!(style.nullable, Nullable::Keyword | Nullable::TypeArray);
        let mut survey = Self { unvisited: vec![root], null_needs_type, ..Self::default() };
        while let Some(id) = survey.unvisited.pop() {
            if survey.reached.insert(id) {
                survey.visit(tree, id, false);
            }
        }
        survey
    }

    /// Gives about the bytes that the subschema takes.
    fn visit(&mut self, tree: &Tree, id: Id, is_replaceable: bool) -> usize {
        let (node, start, mut inside) = (&tree[id], self.shapes.len(), 0);
        let has_typed_null = node.nullable && self.null_needs_type;
        // A union of one branch and null is written as that branch.
        let lends_null = has_typed_null && node.list(Keyword::AnyOf).len() == 1;
        for (_, operand) in &node.entries {
            if let Operand::Reference(name, target) = operand {
                self.names.reserve(name);
                self.unvisited.push(*target);
            } else {
                operand.each_child(|child| inside += self.visit(tree, child, !lends_null));
            }
        }
        let bytes = inside + node.assertions().map(entry_weight).sum::<usize>();
        // A header's property must keep its own `type`.
        let needs_type = node.has(Keyword::Header) || has_typed_null;
        if is_replaceable && bytes > 2 * REFERENCE_BYTES && !needs_type {
            self.shapes.push(Shape { id, bytes, inner: start..self.shapes.len(), is_gone: false });
        }
        inside + weight(node)
    }

    /// The places of each shape that is worth sharing, the largest shape first.
    fn repeats(&mut self, tree: &Tree) -> Vec<Vec<Id>> {
        let sizes: Vec<usize> = self.shapes.iter().map(|shape| shape.bytes).collect();
        let size = |at: &usize| sizes.get(*at).copied().unwrap_or_default();
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_cached_key(|at| usize::MAX - size(at));
        let mut groups = Vec::new();
        for same_size in order.chunk_by(|left, right| size(left) == size(right)) {
            for (index, first) in same_size.iter().enumerate().take(COMPARED) {
                let candidates = same_size.get(index..).unwrap_or_default();
                groups.extend(self.copies(tree, candidates, size(first)));
            }
        }
        groups
    }

    /// The first of `candidates` and its copies among the others, if sharing them saves enough.
    fn copies(&mut self, tree: &Tree, candidates: &[usize], bytes: usize) -> Option<Vec<Id>> {
        let saves = |count: usize| (count - 1) * bytes >= LEAST_SAVING + count * REFERENCE_BYTES;
        let shape = |at: usize| self.shapes.get(at).filter(|shape| !shape.is_gone);
        let first = shape(*candidates.first()?).filter(|_| saves(candidates.len()))?.id;
        let is_copy = |at: &usize| shape(*at).is_some_and(|it| is_alike(tree, first, it.id, false));
        let copies: Vec<usize> = candidates.iter().copied().filter(is_copy).collect();
        if !saves(copies.len().max(1)) {
            return None;
        }
        let mut ids = Vec::new();
        for at in copies {
            let Shape { id, inner, .. } = self.shapes.get(at)?;
            // What is inside the first goes into the definition, and may be shared from there.
            let start = if ids.is_empty() { at } else { inner.start };
            ids.push(*id);
            self.shapes.get_mut(start..=at)?.iter_mut().for_each(|shape| shape.is_gone = true);
        }
        Some(ids)
    }
}

/// Whether two subschemas are written alike. Unless `wholly`, their own annotations and nulls may differ.
fn is_alike(tree: &Tree, left: Id, right: Id, wholly: bool) -> bool {
    let alike = |left: &Id, right: &Id| is_alike(tree, *left, *right, true);
    let same_operand = |left: &Operand, right: &Operand| match (left, right) {
        (Operand::Data(left), Operand::Data(right)) => left == right,
        (Operand::Extension(left), Operand::Extension(right)) => left == right,
        (Operand::Reference(_, left), Operand::Reference(_, right)) => left == right,
        (Operand::One(left), Operand::One(right)) => alike(left, right),
        (Operand::List(left), Operand::List(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| alike(a, b))
        }
        (Operand::Named(left), Operand::Named(right)) => {
            left.keys().eq(right.keys())
                && left.values().zip(right.values()).all(|(a, b)| alike(a, b))
        }
        _ => false,
    };
    let compared = |id: Id| tree[id].entries.iter().filter(|it| wholly || !it.0.is_annotation());
    (!wholly || tree[left].nullable == tree[right].nullable)
        && compared(left).count() == compared(right).count()
        && compared(left).zip(compared(right)).all(|(a, b)| a.0 == b.0 && same_operand(&a.1, &b.1))
}
