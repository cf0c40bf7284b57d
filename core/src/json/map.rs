//! Named values in the order that they were written.
//!
//! Nearly every object in a schema or a call has a handful of members. Hashing their names and
//! allocating a table took a tenth of a call, so only a larger map has an index.

use foldhash::HashMap;

use super::Text;

/// The most members that are searched one by one.
const UNINDEXED: usize = 32;

#[derive(Clone)]
pub(crate) struct Map<V> {
    members: Vec<(Text, V)>,
    /// Each name's position. Boxed, since most maps have none.
    #[allow(clippy::box_collection)]
    index: Option<Box<HashMap<Text, usize>>>,
}

impl<V> Map<V> {
    /// Of a repeated name, the last value takes the first one's place.
    pub(crate) fn from_members(members: Vec<(Text, V)>) -> Self {
        Self::with_first_repeat(members).0
    }

    /// As [`Self::from_members`], with the first name that is repeated.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(super) fn with_first_repeat(members: Vec<(Text, V)>) -> (Self, Option<Text>) {
        let repeats = |(at, (name, _)): (usize, &(Text, V))| {
            members.iter().take(at).any(|(earlier, _)| earlier == name)
        };
        if members.len() <= UNINDEXED && !members.iter().enumerate().any(repeats) {
            return (Self { members, index: None }, None);
        }
        let (mut map, mut repeated) = (Self::with_capacity(members.len()), None);
        for (name, value) in members {
            if map.insert(name.clone(), value).is_some() {
                repeated.get_or_insert(name);
            }
        }
        (map, repeated)
    }

    pub(crate) fn with_capacity(members: usize) -> Self {
        Self { members: Vec::with_capacity(members), index: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.get(name).copied(),
            None => self.members.iter().position(|(own, _)| own.as_str() == name),
        }
    }

    pub(crate) fn at(&self, position: usize) -> Option<(&Text, &V)> {
        self.members.get(position).map(|(name, value)| (name, value))
    }

    pub(crate) fn contains_key(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    pub(crate) fn get_key_value(&self, name: &str) -> Option<(&Text, &V)> {
        self.at(self.position(name)?)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&V> {
        self.get_key_value(name).map(|(_, value)| value)
    }

    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut V> {
        let position = self.position(name)?;
        self.members.get_mut(position).map(|(_, value)| value)
    }

    /// A new name goes last. A known one keeps its place, and its old value is returned.
    #[cfg_attr(hot_paths, optimize(speed))]
    pub(crate) fn insert(&mut self, name: Text, value: V) -> Option<V> {
        if let Some(old) = self.get_mut(&name) {
            return Some(std::mem::replace(old, value));
        }
        if let Some(index) = &mut self.index {
            index.insert(name.clone(), self.members.len());
        }
        self.members.push((name, value));
        if self.index.is_none() {
            self.reindex();
        }
        None
    }

    /// Leaves a known name as it is.
    pub(crate) fn insert_if_absent(&mut self, name: Text, value: V) {
        if !self.contains_key(&name) {
            self.insert(name, value);
        }
    }

    /// The others keep their order, so this takes as long as the map is large.
    pub(crate) fn remove(&mut self, name: &str) -> Option<V> {
        let position = self.position(name)?;
        if let Some(index) = &mut self.index {
            index.remove(name);
            index.values_mut().filter(|later| **later > position).for_each(|later| *later -= 1);
        }
        Some(self.members.remove(position).1)
    }

    /// Whether it was done: a name that is taken cannot be given.
    pub(crate) fn rename(&mut self, position: usize, name: &Text) -> bool {
        let is_free = !self.contains_key(name);
        let Some((old, _)) = self.members.get_mut(position).filter(|_| is_free) else {
            return false;
        };
        if let Some(index) = &mut self.index {
            index.remove(old);
            index.insert(name.clone(), position);
        }
        *old = name.clone();
        true
    }

    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(&Text, &mut V) -> bool) {
        self.members.retain_mut(|(name, value)| keeps(name, value));
        self.reindex();
    }

    pub(crate) fn iter(&self) -> Iter<'_, V> {
        Iter(self.members.iter())
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&Text, &mut V)> {
        self.members.iter_mut().map(|(name, value)| (&*name, value))
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = &Text> + Clone {
        self.members.iter().map(|(name, _)| name)
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = &V> + Clone {
        self.members.iter().map(|(_, value)| value)
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.members.iter_mut().map(|(_, value)| value)
    }

    fn reindex(&mut self) {
        let is_large = self.members.len() > UNINDEXED;
        self.index = is_large.then(|| Box::new(self.keys().cloned().zip(0..).collect()));
    }
}

impl<V> Default for Map<V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// Order does not count.
impl<V: PartialEq> PartialEq for Map<V> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(name, own)| other.get(name) == Some(own))
    }
}

impl<V: std::fmt::Debug> std::fmt::Debug for Map<V> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}

impl<V> Extend<(Text, V)> for Map<V> {
    fn extend<I: IntoIterator<Item = (Text, V)>>(&mut self, members: I) {
        for (name, value) in members {
            self.insert(name, value);
        }
    }
}

impl<V> FromIterator<(Text, V)> for Map<V> {
    fn from_iter<I: IntoIterator<Item = (Text, V)>>(members: I) -> Self {
        let members = members.into_iter();
        let mut map = Self::with_capacity(members.size_hint().0);
        map.extend(members);
        map
    }
}

impl<V> IntoIterator for Map<V> {
    type Item = (Text, V);
    type IntoIter = std::vec::IntoIter<(Text, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.members.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a Map<V> {
    type Item = (&'a Text, &'a V);
    type IntoIter = Iter<'a, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[derive(Clone)]
pub(crate) struct Iter<'a, V>(std::slice::Iter<'a, (Text, V)>);

impl<'a, V> Iterator for Iter<'a, V> {
    type Item = (&'a Text, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(name, value)| (name, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<V> DoubleEndedIterator for Iter<'_, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(|(name, value)| (name, value))
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;

    use super::*;

    #[test]
    fn agrees_with_indexmap_on_both_sides_of_the_index() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut ours, mut theirs) = (Map::default(), IndexMap::<Text, u32>::new());
        let mut was_indexed = [false, false];
        for value in 0..5000 {
            let name = Text::from(random.usize(..2 * UNINDEXED).to_string());
            match random.u8(..100) {
                0 => {
                    ours.retain(|_, value| *value % 3 != 0);
                    theirs.retain(|_, value| *value % 3 != 0);
                }
                1..5 => {
                    let is_free = !theirs.contains_key(&name) && theirs.len() > 3;
                    assert_eq!(ours.rename(3, &name), is_free);
                    drop(is_free.then(|| theirs.replace_index(3, name)));
                }
                5..55 => assert_eq!(ours.insert(name.clone(), value), theirs.insert(name, value)),
                _ => assert_eq!(ours.remove(&name), theirs.shift_remove(&name)),
            }
            assert!(ours.iter().eq(&theirs));
            assert!(theirs.iter().all(|(name, value)| ours.get(name) == Some(value)));
            was_indexed[usize::from(ours.index.is_some())] = true;
        }
        assert_eq!(was_indexed, [true, true]);
    }

    #[test]
    fn a_repeated_name_keeps_its_first_place_and_last_value() {
        for others in [1, UNINDEXED * 2] {
            let names = (0..=others).chain([0]).map(|name| Text::from(name.to_string()));
            let (map, repeated) = Map::with_first_repeat(names.zip(0..).collect());
            assert_eq!(repeated.as_deref(), Some("0"));
            assert_eq!(map.len(), others + 1);
            assert_eq!(map.at(0), Some((&"0".into(), &(others + 1))));
        }
    }
}
