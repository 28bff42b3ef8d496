//! Which pipelines are asked for, and in what order.

use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

use super::Cover;
use crate::mistake::{Mistake, choose, is_on};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Column {
    #[default]
    Lost,
    Failures,
    Duration,
    Name,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub text: String,
    pub cover: Option<Cover>,
    /// Names run from A, and figures from the largest, unless reversed.
    pub column: Column,
    pub is_reversed: bool,
}

impl Query {
    /// Takes in one parameter of a link. Any that is not the query's is passed over.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Mistake> {
        match name {
            "q" => self.text = value.into(),
            "protection" => self.cover = Some(choose(name, value)?),
            "sort" => self.column = choose(name, value)?,
            "order" => self.is_reversed = is_on(name, value, &["usual", "reversed"])?,
            _ => {}
        }
        Ok(())
    }

    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let parameters = [
            (
                "q",
                Some(self.text.as_str()).filter(|text| !text.is_empty()),
            ),
            ("protection", self.cover.map(|cover| cover.into_str())),
            (
                "sort",
                (self.column != Column::default()).then(|| self.column.into_str()),
            ),
            ("order", self.is_reversed.then_some("reversed")),
        ];
        parameters
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?.into())))
            .collect()
    }
}
