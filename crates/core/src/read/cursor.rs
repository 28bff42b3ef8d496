//! A place in a list that comes in pages.

use crate::known::{Fault, Problem};

const MAX_PAGES: usize = 5000;
pub(super) const FULL_PAGE: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pages {
    More,
    Done,
}

#[derive(Debug, Clone)]
pub(super) struct Cursor {
    /// Every token so far. The last one is for the next page.
    tokens: Vec<String>,
    pub page_size: usize,
}

impl Default for Cursor {
    fn default() -> Self {
        Self {
            tokens: Vec::new(),
            page_size: FULL_PAGE,
        }
    }
}

impl Cursor {
    pub(super) fn token(&self) -> Option<&str> {
        self.tokens.last().map(String::as_str)
    }

    /// After the last page, or if the pages loop, the cursor is back at the start.
    pub(super) fn advance(&mut self, next: Option<&str>) -> Result<Pages, Problem> {
        let mut tokens = std::mem::take(&mut self.tokens);
        let Some(next) = next else {
            return Ok(Pages::Done);
        };
        if tokens.len() >= MAX_PAGES || tokens.iter().any(|earlier| earlier == next) {
            return Err(Fault::EndlessPages.into());
        }
        tokens.push(next.into());
        self.tokens = tokens;
        Ok(Pages::More)
    }

    /// A page that is too large is asked for in smaller ones. Other failures stand, and the same page is asked
    /// for later, unless it is the token that the service refuses.
    pub(super) fn recover_from(&mut self, problem: Problem) -> Result<Pages, Problem> {
        match problem.fault {
            Fault::TooLarge if self.page_size > 1 => {
                self.page_size = (self.page_size / 5).max(1);
                return Ok(Pages::More);
            }
            Fault::Rejected => self.tokens.clear(),
            _ => {}
        }
        Err(problem)
    }
}
