//! The sizes that vendors put limits on.

use foldhash::{HashMap, HashSet};

use super::{Id, Keyword, Operand, Tree, Types};
use crate::json::Json;

/// A string enum with more members than this has a limit on its characters.
const LONG_ENUM: usize = 250;

/// Totals over a schema and the definitions that it reaches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measure {
    /// Objects and arrays inside each other, counted afresh in each definition. [`Tree::heights`]
    /// counts through references.
    pub(crate) levels: usize,
    pub(crate) definitions: usize,
    pub(crate) properties: usize,
    pub(crate) optional_properties: usize,
    /// Properties that are a union or may be null.
    pub(crate) union_properties: usize,
    pub(crate) most_branches: usize,
    pub(crate) enum_values: usize,
    pub(crate) largest_enum: usize,
    /// The most characters in one enum of over 250 members.
    pub(crate) long_enum_characters: usize,
    /// In property names, definition names and enum members.
    pub(crate) characters: usize,
    /// Subschemas that may be long: those with properties, an enum or a pattern.
    pub(crate) large_shapes: usize,
    objects_without_properties: usize,
}

impl Measure {
    /// What a host adds that gives every object `properties` before it counts bytes.
    pub(crate) fn unwritten_bytes(&self) -> usize {
        self.objects_without_properties * r#","properties":{}"#.len()
    }
}

impl Tree {
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn measure(&self, root: Id) -> Measure {
        let mut measure = Measure::default();
        let mut definitions: HashSet<Id> = HashSet::default();
        let mut pending = vec![(root, 0)];
        while let Some((id, outer)) = pending.pop() {
            let node = &self[id];
            let level = outer + usize::from(node.is_a_level());
            measure.levels = measure.levels.max(level);
            for (keyword, operand) in &node.entries {
                measure.large_shapes += usize::from(matches!(
                    keyword,
                    Keyword::Properties | Keyword::Enum | Keyword::Pattern
                ));
                match operand {
                    Operand::Reference(name, target) => {
                        if *target != root && definitions.insert(*target) {
                            measure.definitions += 1;
                            measure.characters += name.len();
                            pending.push((*target, 0));
                        }
                    }
                    // An object's own branches add no level to it.
                    _ if keyword.is_in_place() => {
                        operand.each_child(|child| pending.push((child, outer)))
                    }
                    _ => operand.each_child(|child| pending.push((child, level))),
                }
            }
            if let Some(properties) = node.named(Keyword::Properties) {
                measure.properties += properties.len();
                measure.optional_properties += properties.len()
                    - node.required().filter(|name| properties.contains_key(name)).count();
                for (name, &property) in properties {
                    let property = &self[property];
                    let lists_types = property
                        .data(Keyword::Type)
                        .is_some_and(|types| types.as_array().is_some());
                    measure.characters += name.len();
                    measure.union_properties += usize::from(
                        property.nullable || lists_types || !property.branches().is_empty(),
                    );
                }
            } else if node.has(Keyword::Type) && node.types.meets(Types::OBJECT) {
                measure.objects_without_properties += 1;
            }
            measure.most_branches =
                measure.most_branches.max(node.branches().len() + usize::from(node.nullable));
            if let Some(values) = node.choices() {
                let characters = values
                    .iter()
                    .map(|value| value.as_str().map_or_else(|| value.to_string().len(), str::len))
                    .sum();
                // Null is a member too where it is spelled as a type array.
                measure.enum_values += values.len() + usize::from(node.nullable);
                measure.largest_enum = measure.largest_enum.max(values.len());
                measure.characters += characters;
                if values.len() > LONG_ENUM {
                    measure.long_enum_characters = measure.long_enum_characters.max(characters);
                }
            }
        }
        measure
    }

    /// The greatest product of lengths and item counts that lie inside each other, through
    /// references but not round a cycle.
    pub(crate) fn repeats(&self, root: Id) -> f64 {
        self.repeats_from(root, &mut HashMap::default(), crate::diagnostic::DEPTH_CEILING)
    }

    fn repeats_from(&self, id: Id, known: &mut HashMap<Id, f64>, steps: usize) -> f64 {
        use Keyword::{MaxItems, MaxLength, MinItems, MinLength};
        if let Some(product) = known.get(&id).copied().or((steps == 0).then_some(1.0)) {
            return product;
        }
        known.insert(id, 1.0);
        let (node, mut inner) = (&self[id], 1.0_f64);
        let mut visit = |child| inner = inner.max(self.repeats_from(child, known, steps - 1));
        node.entries.iter().for_each(|(_, operand)| operand.each_child(&mut visit));
        let bound = |keyword| node.data(keyword).and_then(Json::as_f64);
        let own = [MinLength, MaxLength, MinItems, MaxItems].into_iter().filter_map(bound);
        let product = inner * own.fold(1.0, f64::max);
        known.insert(id, product);
        product
    }
}
