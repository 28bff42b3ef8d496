//! Google's `fields=` parameter: `a,b/c,d(e,f)`.

use std::collections::BTreeMap;

use serde_json::Value;

const MAX_DEPTH: usize = 16;

/// A mask with no children selects the whole value.
#[derive(Debug, Default)]
pub struct Mask(BTreeMap<String, Mask>);

impl Mask {
    pub fn parse(mut text: &str) -> Option<Self> {
        let mut mask = Self::default();
        mask.parse_list(&mut text, 0)?;
        text.is_empty().then_some(mask)
    }

    fn parse_list(&mut self, text: &mut &str, depth: usize) -> Option<()> {
        loop {
            self.parse_path(text, depth)?;
            if !eat(text, ',') {
                return Some(());
            }
        }
    }

    fn parse_path(&mut self, text: &mut &str, depth: usize) -> Option<()> {
        let name = text
            .split([',', '/', '(', ')'])
            .next()
            .filter(|name| !name.is_empty() && depth < MAX_DEPTH)?;
        *text = &text[name.len()..];
        let child = self.0.entry(name.into()).or_default();
        if eat(text, '/') {
            child.parse_path(text, depth + 1)
        } else if eat(text, '(') {
            child.parse_list(text, depth + 1)?;
            eat(text, ')').then_some(())
        } else {
            Some(())
        }
    }

    pub fn apply(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::Array(items) => items.iter_mut().for_each(|item| self.apply(item)),
            Value::Object(object) => {
                object.retain(|key, value| self.0.get(key).map(|mask| mask.apply(value)).is_some())
            }
            _ => {}
        }
    }

    /// Every selected field as a path such as `jobs/id`.
    pub fn paths(&self) -> Vec<String> {
        let below = |(name, mask): (&String, &Mask)| match mask.paths() {
            paths if paths.is_empty() => vec![name.clone()],
            paths => paths.iter().map(|path| format!("{name}/{path}")).collect(),
        };
        self.0.iter().flat_map(below).collect()
    }
}

fn eat(text: &mut &str, mark: char) -> bool {
    text.strip_prefix(mark).map(|rest| *text = rest).is_some()
}
