//! The harness's own clicks, which every other test relies on.

use crate::prelude::*;

/// Each button jumps aside once, after the driver has aimed at it and before it presses.
const DODGING: &str = "addEventListener('mousemove', event => {
    const button = event.target.closest('button');
    if (button) (button.closest('[popover]') ?? button).style.translate = '0 80px';
}, true)";

#[tokio::test]
async fn a_click_reaches_a_control_that_moves_at_the_last_moment() {
    let service = simulator([Job::running("j1"), Job::running("j2")]);
    let app = App::launch(service, "?project=demo", &[], with_script(DODGING)).await;
    app.act_from_menu(app.row("job-j1"), "Cancel job").await;
    app.progress().shows("Cancelled.").await;
    app.row("job-j2").click("Pause").await;
    app.dialog().double_click("Pause").await;
    app.row("job-j2").offers(&["Resume"]).await;
    assert_eq!(app.updates(), ["j1 CANCELLED", "j2 PAUSING"]);
}
