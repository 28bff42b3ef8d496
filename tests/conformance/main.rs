//! The console and the simulator against things that Google wrote: its clients, and its API's description.

mod clients;
mod discovery;

fn python() -> std::process::Command {
    std::process::Command::new(harness::root().join(".tools/python/bin/python"))
}

async fn output_of(mut command: std::process::Command) -> String {
    let output = tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
