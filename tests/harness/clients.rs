//! Outside clients, set up to talk to the simulator and to nothing else.

use std::{path::Path, process::Command};

use dataflow_simulator::Server;

use crate::root;

pub fn gcloud_settings<'a>(
    endpoint: &'a str,
    project: &'a str,
    config: &'a Path,
) -> [(&'static str, &'a str); 7] {
    [
        ("CLOUDSDK_CONFIG", config.to_str().unwrap()),
        ("CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW", endpoint),
        ("CLOUDSDK_CORE_PROJECT", project),
        ("CLOUDSDK_AUTH_DISABLE_CREDENTIALS", "true"),
        ("CLOUDSDK_CORE_CHECK_GCE_METADATA", "false"),
        ("CLOUDSDK_CORE_DISABLE_USAGE_REPORTING", "true"),
        ("CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true"),
    ]
}

/// `gcloud dataflow jobs`.
pub fn gcloud(endpoint: &str, project: &str, config: &Path) -> Command {
    let mut command = Command::new("gcloud");
    command
        .args(["dataflow", "jobs"])
        .envs(gcloud_settings(endpoint, project, config));
    command
}

/// A script, in one of the environments that `scripts/tools.sh` makes. With no credentials, Google's libraries
/// would ask the cloud's metadata address, so that and any other call lead to the simulator.
pub fn python(environment: &str, script: &str, service: &Server) -> Command {
    let mut command = Command::new(root().join(format!(".tools/{environment}/bin/python")));
    command
        .arg(root().join(script))
        .env("NO_GCE_CHECK", "true")
        .env("no_proxy", "127.0.0.1");
    command.envs(
        ["GCE_METADATA_HOST", "GCE_METADATA_IP"].map(|name| (name, service.address.to_string())),
    );
    command.envs(
        ["STORAGE_EMULATOR_HOST", "https_proxy"]
            .map(|name| (name, format!("http://{}", service.address))),
    );
    command
}
