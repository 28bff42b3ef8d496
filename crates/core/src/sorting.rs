//! The standard sort is compiled anew for each type and each closure, at about 5 KB of the page apiece. Sorting
//! through here shares one copy.

use std::cmp::Ordering;

pub(crate) trait InOrder: Iterator + Sized {
    /// A stable sort, which works out each key once.
    fn in_order_of<K: Ord>(self, mut key: impl FnMut(&Self::Item) -> K) -> Vec<Self::Item> {
        let mut keyed: Vec<_> = self.map(|item| (key(&item), Some(item))).collect();
        let places = sorted_places(keyed.len(), &|a, b| keyed[a].0.cmp(&keyed[b].0));
        places
            .into_iter()
            .filter_map(|place| keyed[place].1.take())
            .collect()
    }
}

impl<I: Iterator> InOrder for I {}

fn sorted_places(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..count).collect();
    places.sort_by(|a, b| compare(*a, *b));
    places
}
