//! Token counts, summed so that a client is told what retries cost.

use crate::json::{Json, parse};

/// Deeper than any vendor's counts.
const DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct Usage {
    /// The latest of each count in this reply.
    own: Json,
    /// The sum of the replies before it.
    earlier: Json,
}

impl Usage {
    /// Takes a reply's counts, and gives those for the client if they are others.
    pub(super) fn update(&mut self, counts: &str) -> Option<String> {
        let counts = parse(counts, DEPTH).ok()?.value;
        match (self.own.as_object_mut(), counts.as_object()) {
            (Some(own), Some(latest)) => {
                for (key, count) in latest.iter().filter(|(_, count)| !count.is_null()) {
                    own.insert(key.clone(), count.clone());
                }
            }
            _ => self.own = counts,
        }
        (!self.earlier.is_null()).then(|| self.total().to_string())
    }

    pub(super) fn successor(&self) -> Self {
        Self { own: Json::Null, earlier: self.total() }
    }

    fn total(&self) -> Json {
        let mut total = self.own.clone();
        add(&mut total, &self.earlier);
        total
    }
}

fn add(total: &mut Json, more: &Json) {
    if total.is_null() {
        *total = more.clone();
    } else if let (Some(one), Some(other)) = (total.as_f64(), more.as_f64()) {
        *total = parse(&(one + other).to_string(), 0).unwrap_or_default().value;
    } else if let (Some(total), Some(more)) = (total.as_object_mut(), more.as_object()) {
        for (key, count) in more.iter() {
            total.insert_if_absent(key.clone(), Json::Null);
            total.get_mut(key).into_iter().for_each(|own| add(own, count));
        }
    }
}
