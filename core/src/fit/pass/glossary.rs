//! Defines in words, once each, the definitions that hints only name.
//!
//! An entry ends the description of the first node that leads to it, as in
//! `Leg = {from, to: string; then?: Leg}`. A root's description would be cut by some hosts.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::trim::sentences_within;
use crate::json::{Json, Map, Text};
use crate::schema::{Id, Keyword, Named, Node, Tree, Types};

/// The weight of a mention in the schema itself.
const ARGUMENT: u32 = 1 << 21;
/// A definition that is named this often counts as one step nearer to the arguments.
const MENTIONS_PER_STEP: u32 = 8;
/// Choosing an entry and its base both look through all the others.
const MOST_ENTRIES: usize = 1000;
/// The bytes after which one shape trails off.
const SKETCH: usize = 400;
const THIS: &str = "this";
const COMMENT: &str = " /* ";
const LONGEST_COMMENT: usize = 320;
/// An object with fewer fields is cheap however it is written.
const MANY_FIELDS: usize = 4;

/// The definitions that are better named than spelled out, in a schema too large to spell out.
/// There are none unless it has a recursive filter.
///
/// Those are the objects whose fields mostly refer to other definitions, as a filter's do: words say
/// as much of them in a fifth of the bytes. Without `$ref`, so are objects that would be repeated.
pub(crate) fn better_named(tree: &Tree, recursive: &HashSet<Id>, can_refer: bool) -> HashSet<Id> {
    let mut uses = HashMap::<Id, usize>::default();
    for target in tree.nodes().filter_map(|(_, node)| node.one(Keyword::Ref)) {
        *uses.entry(target).or_default() += 1;
    }
    let is_filter = |id: &Id| {
        let references = tree[*id].properties().filter(|&(_, it)| refers(tree, it)).count();
        references >= MANY_FIELDS && references * 3 >= tree[*id].properties().count() * 2
    };
    if !recursive.iter().any(is_filter) {
        return HashSet::default();
    }
    let is_repeated = |id: &Id, uses: usize| uses > 1 && tree[*id].has(Keyword::Properties);
    uses.retain(|id, uses| is_filter(id) || (!can_refer && is_repeated(id, *uses)));
    uses.into_keys().collect()
}

/// Whether a schema is a reference, perhaps as a list's items or beside null.
fn refers(tree: &Tree, id: Id) -> bool {
    let node = &tree[id];
    node.has(Keyword::Ref)
        || match (node.branches(), node.list(Keyword::AllOf)) {
            ([only], _) | (_, [only]) => refers(tree, *only),
            _ => node.one(Keyword::Items).is_some_and(|items| refers(tree, items)),
        }
}

/// A definition that has been named, and is not yet defined.
struct Wanted {
    name: Text,
    id: Id,
    /// The advertised node whose description gets its entry.
    holder: Id,
    /// The greatest weight of one mention, and the sum of them all.
    nearness: u32,
    weight: u32,
}

/// Each field as `name?`, with its type.
type Fields = Map<String>;

struct Entry {
    holder: Id,
    /// Definitions that read alike share an entry.
    names: Vec<Text>,
    text: String,
    /// Empty unless it lists them all, so that later entries can build on it.
    fields: Fields,
}

#[derive(Default)]
struct Glossary {
    wanted: Vec<Wanted>,
    seen: HashSet<Id>,
    entries: Vec<Entry>,
}

/// Adds entries of at most `room` bytes in all, those nearest to the arguments first. `mentions` has
/// what each advertised node's description names.
#[inline(never)]
pub(crate) fn define(tree: &mut Tree, root: Id, mentions: &HashMap<Id, Named>, mut room: usize) {
    let mut glossary = Glossary::default();
    for holder in nearest_first(tree, root) {
        mentions.get(&holder).into_iter().for_each(|it| glossary.want(it, holder, ARGUMENT));
    }
    while let Some(Wanted { name, id, holder, nearness, .. }) = glossary.next(tree) {
        let is_nearest = nearness == ARGUMENT;
        let (mut named, node) = (Named::default(), &tree[id]);
        let mut fields = fields(tree, (&name, node), is_nearest, &mut named);
        let mut text = match &mut fields {
            Some(fields) => glossary.object(fields) + &tree.sketch_rest(node, &mut named),
            None => tree.sketch_by_name(node, (room / 4).max(SKETCH), &mut named) + &comment(node),
        };
        let bytes = |text: &str| name.len() + text.len() + text.matches('"').count() + 5;
        if is_nearest && bytes(&text) > room {
            (named, fields) = Default::default();
            text = tree.sketch_by_name(node, room / 2, &mut named);
        }
        let twin = glossary.entries.iter_mut().find(|it| it.holder == holder && it.text == text);
        let cost = if twin.is_some() { bytes("") } else { bytes(&text) };
        let Some(left) = room.checked_sub(cost) else { continue };
        room = left;
        match twin {
            Some(twin) => twin.names.push(name),
            None => {
                let fields = fields.unwrap_or_default();
                glossary.entries.push(Entry { holder, names: vec![name], text, fields });
            }
        }
        glossary.want(&named, holder, nearness / MENTIONS_PER_STEP);
    }
    for Entry { holder, names, text, .. } in glossary.entries {
        tree.edit(holder, |node| {
            let (own, names) = (node.description().map_or("", Text::as_str), names.join(" = "));
            node.set_data(Keyword::Description, Json::string(format!("{own}\n{names} = {text}")));
        });
    }
}

fn nearest_first(tree: &Tree, root: Id) -> Vec<Id> {
    let (mut order, mut seen, mut next) = (vec![root], HashSet::default(), 0);
    while let Some(&id) = order.get(next) {
        next += 1;
        for (_, operand) in &tree[id].entries {
            operand.each_child(|child| order.extend(seen.insert(child).then_some(child)));
        }
    }
    order
}

impl Glossary {
    fn want(&mut self, named: &Named, holder: Id, weight: u32) {
        for (name, id) in named {
            if let Some(wanted) = self.wanted.iter_mut().find(|it| it.id == *id) {
                wanted.weight = wanted.weight.saturating_add(weight);
                wanted.nearness = wanted.nearness.max(weight);
            } else if self.seen.len() < MOST_ENTRIES && self.seen.insert(*id) {
                let (name, id) = (name.clone(), *id);
                self.wanted.push(Wanted { name, id, holder, nearness: weight, weight });
            }
        }
    }

    /// Those that the schema itself names, and then the weightiest for its size.
    fn next(&mut self, tree: &Tree) -> Option<Wanted> {
        let rank = |it: &Wanted| {
            let width = tree[it.id].named(Keyword::Properties).map_or(0, Map::len);
            Reverse((it.nearness == ARGUMENT, it.weight as usize / (MANY_FIELDS + width).isqrt()))
        };
        let (index, _) = self.wanted.iter().enumerate().min_by_key(|(_, it)| rank(it))?;
        Some(self.wanted.remove(index))
    }

    /// An object's fields or, in half the bytes, how they differ from an earlier entry's. In that
    /// case it empties `fields`, so that a reader never has to go back twice.
    fn object(&self, fields: &mut Fields) -> String {
        let whole = format!("{{{}}}", grouped(fields.iter()));
        let never = "never".to_owned();
        let variants = self.entries.iter().filter_map(|Entry { names, fields: base, .. }| {
            // A field that is required in only one of them is said anew, and not removed.
            let is_kept = |name: &str| {
                fields.contains_key(name)
                    || fields.contains_key(name.strip_suffix('?').unwrap_or(&format!("{name}?")))
            };
            let lacking: Vec<_> = base.keys().filter(|name| !is_kept(name)).collect();
            if base.len() * 2 < fields.len() || lacking.len() > MANY_FIELDS {
                return None;
            }
            let is_inherited = |name: &Text, shape: &str| {
                base.get(name).and_then(|it| it.split(COMMENT).next()) == Some(shape)
            };
            let own = fields.iter().filter(|(name, shape)| !is_inherited(name, shape));
            let others = grouped(own.chain(lacking.into_iter().map(|name| (name, &never))));
            Some((names.first()?, others))
        });
        match variants.min_by_key(|(_, others)| others.len()) {
            Some((base, others)) if (1..whole.len() / 2).contains(&others.len()) => {
                *fields = Fields::default();
                format!("{{...{base}; {others}}}")
            }
            _ => whole,
        }
    }
}

/// Fields of one type share it, as in `from, to: string`.
fn grouped<'a>(fields: impl Iterator<Item = (&'a Text, &'a String)>) -> String {
    let mut groups = Map::<String>::default();
    for (name, shape) in fields {
        match groups.get_mut(shape.as_str()) {
            Some(names) => names.extend([", ", name.as_str()]),
            None => drop(groups.insert(shape.as_str().into(), name.to_string())),
        }
    }
    groups.iter().map(|(shape, names)| format!("{names}: {shape}")).collect::<Vec<_>>().join("; ")
}

/// Those of an object that says nothing else in place.
fn fields(
    tree: &Tree,
    (own_name, node): (&str, &Node),
    has_comments: bool,
    named: &mut Named,
) -> Option<Fields> {
    let properties = node.named(Keyword::Properties)?;
    let required: HashSet<_> = node.required().collect();
    if node.assertions().any(|(keyword, _)| keyword.is_in_place())
        || node.admits - Types::NULL != Types::OBJECT
        || required.iter().any(|name| !properties.contains_key(name))
    {
        return None;
    }
    // Where every optional field takes null, as in GraphQL, saying so tells them no further apart.
    let is_null_usual =
        properties.iter().all(|(name, &id)| required.contains(name) || tree[id].nullable);
    let field = |(name, &id): (&Text, &Id)| {
        let (field, is_required) = (&tree[id], required.contains(name));
        let mut shape = tree.sketch_by_name(field, SKETCH, named);
        if is_null_usual && !is_required {
            shape.truncate(shape.strip_suffix("|null").map_or(shape.len(), str::len));
        }
        // As in TypeScript, this means the entry that builds on it too, so that need not repeat it.
        if own_name.len() > 2 * THIS.len() && shape.trim_matches(['[', ']']) == own_name {
            shape = shape.replace(own_name, THIS);
        }
        // A single sentence seldom says more than the field's name.
        let says_more = |text: &Text| sentences_within(text, 0).len() < text.trim_end().len();
        if has_comments && field.description().is_some_and(says_more) {
            shape += &comment(field);
        }
        (Text::from(format!("{name}{}", if is_required { "" } else { "?" })), shape)
    };
    Some(properties.iter().map(field).collect())
}

fn comment(node: &Node) -> String {
    let text = sentences_within(node.description().map_or("", Text::as_str), LONGEST_COMMENT);
    match text.len() {
        1..=LONGEST_COMMENT => {
            format!("{COMMENT}{} */", text.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        _ => String::new(),
    }
}
