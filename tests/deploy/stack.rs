//! The real nginx and oauth2-proxy, from the files in `deploy/` with only their addresses changed.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use dataflow_simulator::{Job, Server};
use harness::{Browser, Process, Setup, free_port, root, simulator, start_service};
use tempfile::TempDir;

use crate::provider::Provider;

pub struct Stack {
    pub service: Server,
    pub provider: Provider,
    /// Scheme, host and port.
    pub origin: String,
    pub browser: Browser,
    _processes: [Process; 2],
    _folder: TempDir,
}

fn edited(file: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(fs::read_to_string(root().join("deploy").join(file)).unwrap(), |text, (from, to)| {
        assert!(text.contains(from), "{file} no longer has {from}");
        text.replace(from, to)
    })
}

impl Stack {
    /// Signed in, at the given address under `/dataflow/`.
    pub async fn start(address: &str, read_only: bool) -> Self {
        let (service, provider) = (
            start_service(simulator([Job::running("j1"), Job::running("j2").at("example.com:old", "us-east1")])).await,
            Provider::start().await,
        );
        let (folder, port, sign_in_port) = (TempDir::new().unwrap(), free_port(), free_port());
        let (path, origin, sign_in) = (
            folder.path().display().to_string(),
            format!("https://127.0.0.1:{port}"),
            format!("127.0.0.1:{sign_in_port}"),
        );
        // nginx's workers give up root, and must still read the site.
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let prepare = "cp -R \"$0/dist\" site && cp \"$0/deploy/config.example.json\" site/config.json && chmod -R a+rX site && \
            openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem 2>/dev/null";
        assert!(Command::new("sh").args(["-c", prepare]).arg(root()).current_dir(&folder).status().unwrap().success());

        let site = edited(
            "nginx.conf",
            &[
                ("listen 443", &format!("listen 127.0.0.1:{port}")),
                ("dataflow.googleapis.com:443", &service.address.to_string()),
                ("https://dataflow_api", "http://dataflow_api"),
                ("127.0.0.1:4180", &sign_in),
                ("/etc/ssl/console", &path),
                ("/srv/dataflow-console", &format!("{path}/site")),
                (
                    "$dataflow_read_only { default 0;",
                    &format!("$dataflow_read_only {{ default {};", u8::from(read_only)),
                ),
            ],
        );
        let scratch: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {path}/{kind};"))
            .concat();
        fs::write(
            folder.path().join("nginx.conf"),
            format!(
                "daemon off; pid {path}/pid; error_log stderr; events {{}} http {{ access_log off; {scratch}\n{site} }}"
            ),
        )
        .unwrap();
        let addresses = [
            ("127.0.0.1:4180", sign_in.as_str()),
            ("https://console.example.com", &origin),
            ("https://accounts.google.com", &provider.url),
            ("https://oauth2.googleapis.com", &provider.url),
        ];
        fs::write(folder.path().join("oauth2-proxy.cfg"), edited("oauth2-proxy.cfg", &addresses)).unwrap();

        let secrets =
            [("CLIENT_ID", "id"), ("CLIENT_SECRET", "secret"), ("COOKIE_SECRET", "thirty-two-bytes-for-a-test-only")];
        let mut oauth2_proxy = Command::new("oauth2-proxy");
        oauth2_proxy
            .arg(format!("--config={path}/oauth2-proxy.cfg"))
            .envs(secrets.map(|(name, value)| (format!("OAUTH2_PROXY_{name}"), value)));
        let processes = [
            Process::start_on(sign_in_port, oauth2_proxy.stderr(Stdio::inherit())).await,
            Process::start_on(port, Command::new("nginx").args(["-e", "stderr", "-c", &format!("{path}/nginx.conf")]))
                .await,
        ];
        let browser = Browser::start(Setup::default()).await;
        browser.goto(&format!("{origin}/dataflow/{address}")).await;
        Self { service, provider, origin, browser, _processes: processes, _folder: folder }
    }

    /// A request with the signed-in person's cookie.
    pub async fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        let cookies = self.browser.client.get_all_cookies().await.unwrap();
        let cookies: Vec<String> = cookies.iter().map(|cookie| cookie.stripped().to_string()).collect();
        harness::http()
            .request(method.parse().unwrap(), format!("{}/dataflow/{path}", self.origin))
            .header("cookie", cookies.join("; "))
    }

    pub fn last_token(&self) -> String {
        self.service.lock().calls.last().unwrap().0.headers["authorization"].trim_start_matches("Bearer ").into()
    }
}
