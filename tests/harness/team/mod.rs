//! The real nginx and oauth2-proxy, from the files in `deploy/` with only their addresses changed.

mod provider;

use std::{
    fs,
    net::IpAddr,
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

use dataflow_simulator::{Server, Simulator};
use provider::Provider;
use tempfile::TempDir;

use crate::{Browser, Process, Setup, free_port, root, start_service};

pub struct Stack {
    pub service: Server,
    pub provider: Provider,
    /// Scheme, host and port.
    pub origin: String,
    pub browser: Browser,
    name_server: Option<Process>,
    name_server_port: u16,
    _processes: [Process; 2],
    _folder: TempDir,
}

/// Fails if the text lacks something that is to be replaced.
pub fn edited(text: &str, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(text.into(), |text, (from, to)| {
        assert!(text.contains(from), "there is no {from} to replace");
        text.replace(from, to)
    })
}

impl Stack {
    /// The shipped `nginx.conf`, for a service that speaks plain HTTP on this port.
    pub fn site(port: u16) -> String {
        let address = format!("http://$dataflow_host:{port}");
        edited(
            include_str!("../../../deploy/nginx.conf"),
            &[("https://$dataflow_host", &address)],
        )
    }

    pub async fn start(simulator: Simulator, setup: Setup) -> Self {
        Self::with_site(simulator, setup, Self::site).await
    }

    pub async fn with_site(
        simulator: Simulator,
        setup: Setup,
        site: impl FnOnce(u16) -> String,
    ) -> Self {
        let service = start_service(simulator).await;
        let provider = Provider::start().await;
        let [port, sign_in_port, name_server_port] = [(); 3].map(|()| free_port());
        let folder = TempDir::new().unwrap();
        let path = folder.path().display().to_string();
        let origin = format!("https://127.0.0.1:{port}");
        let sign_in = format!("127.0.0.1:{sign_in_port}");
        // nginx's workers give up root, and must still read the site.
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let prepare = "cp -R \"$0/dist\" site && cp \"$0/deploy/config.example.json\" site/config.json && chmod -R a+rX site && \
            openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem 2>/dev/null";
        assert!(
            Command::new("sh")
                .args(["-c", prepare])
                .arg(root())
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );

        let addresses = [
            ("listen 443", &*format!("listen 127.0.0.1:{port}")),
            ("127.0.0.1:4180", &sign_in),
            ("/etc/ssl/console", &path),
            ("/srv/dataflow-console", &format!("{path}/site")),
        ];
        let site = edited(&site(service.address.port()), &addresses)
            .replace("127.0.0.53", &format!("127.0.0.1:{name_server_port}"));
        let scratch: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {path}/{kind};"))
            .concat();
        let main = format!("daemon off; pid {path}/pid; error_log stderr; events {{}}");
        fs::write(
            folder.path().join("nginx.conf"),
            format!("{main} http {{ access_log off; {scratch}\n{site} }}"),
        )
        .unwrap();
        let addresses = [
            ("127.0.0.1:4180", sign_in.as_str()),
            ("https://console.example.com", &origin),
            ("https://accounts.google.com", &provider.url),
            ("https://oauth2.googleapis.com", &provider.url),
        ];
        let settings = edited(include_str!("../../../deploy/oauth2-proxy.cfg"), &addresses);
        fs::write(folder.path().join("oauth2-proxy.cfg"), settings).unwrap();

        let secrets = [
            ("CLIENT_ID", "id"),
            ("CLIENT_SECRET", "secret"),
            ("COOKIE_SECRET", "thirty-two-bytes-for-a-test-only"),
        ];
        let mut oauth2_proxy = Command::new("oauth2-proxy");
        oauth2_proxy
            .arg(format!("--config={path}/oauth2-proxy.cfg"))
            .envs(secrets.map(|(name, value)| (format!("OAUTH2_PROXY_{name}"), value)));
        let processes = [
            Process::start_on(sign_in_port, oauth2_proxy.stderr(Stdio::inherit())).await,
            Process::start_on(
                port,
                Command::new("nginx").args(["-e", "stderr", "-c", &format!("{path}/nginx.conf")]),
            )
            .await,
        ];
        let browser = Browser::start(setup).await;
        let mut stack = Self {
            service,
            provider,
            origin,
            browser,
            name_server: None,
            name_server_port,
            _processes: processes,
            _folder: folder,
        };
        stack.point_names_at(stack.service.address.ip()).await;
        stack
    }

    /// Starts a name server that asks no other, and gives every name this address and `::1`.
    pub async fn point_names_at(&mut self, address: IpAddr) {
        let flags = "--no-daemon --conf-file=/dev/null --no-resolv --no-hosts --local-ttl=1 \
            --bind-interfaces --listen-address=127.0.0.1 --address=/#/::1";
        let mut dnsmasq = Command::new("dnsmasq");
        dnsmasq.args(flags.split_whitespace()).stderr(Stdio::null());
        dnsmasq.args([
            format!("--port={}", self.name_server_port),
            format!("--address=/#/{address}"),
        ]);
        self.name_server = None;
        self.name_server = Some(Process::start_on(self.name_server_port, &mut dnsmasq).await);
    }

    /// The console's address, ending in a slash. The first visit signs the person in.
    pub fn base(&self) -> String {
        format!("{}/dataflow/", self.origin)
    }

    pub async fn visit(&self, address: &str) {
        self.browser
            .goto(&format!("{}{address}", self.base()))
            .await;
    }

    /// A request with the signed-in person's cookie.
    pub async fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        let cookies = self.browser.client.get_all_cookies().await.unwrap();
        let cookies: Vec<String> = cookies
            .iter()
            .map(|cookie| cookie.stripped().to_string())
            .collect();
        crate::http()
            .request(method.parse().unwrap(), format!("{}{path}", self.base()))
            .header("cookie", cookies.join("; "))
    }

    pub fn last_token(&self) -> String {
        self.service.lock().calls.last().unwrap().0.headers["authorization"]
            .trim_start_matches("Bearer ")
            .into()
    }
}
