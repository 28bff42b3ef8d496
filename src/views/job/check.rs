//! One line of a checklist.

use leptos::prelude::*;

use crate::views::widgets::Icon;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Fine,
    Warning,
    Unknown,
}

#[component]
pub fn Check(mark: Mark, children: Children) -> impl IntoView {
    let (icon, word) = match mark {
        Mark::Fine => ("done", "Fine: "),
        Mark::Warning => ("warning", "Warning: "),
        Mark::Unknown => ("unknown", "Unknown: "),
    };

    view! {
        <li class=format!("check {icon}")>
            <Icon name=icon />
            <div>
                <span class="unseen">{word}</span>
                {children()}
            </div>
        </li>
    }
}
