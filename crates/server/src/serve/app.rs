//! What every request shares.

use std::{net::SocketAddr, sync::Arc};

use dataflow_console_core::api::Config;

use super::{guard::Launch, iap::Iap, proxy::Proxy};
use crate::listener;

/// How a browser shows that it may use the console.
pub(crate) enum Authentication {
    /// The demo has no credentials to protect.
    None,
    Cookie(Box<Launch>),
    Iap(Box<Iap>),
}

pub(crate) struct App {
    pub proxy: Arc<Proxy>,
    pub config: Config,
    /// It begins and ends with a slash.
    pub base_path: String,
    pub address: SocketAddr,
    pub authentication: Authentication,
}

impl App {
    pub(crate) fn iap(&self) -> Option<&Iap> {
        match &self.authentication {
            Authentication::Iap(iap) => Some(iap),
            _ => None,
        }
    }

    pub(crate) fn launch(&self) -> Option<&Launch> {
        match &self.authentication {
            Authentication::Cookie(launch) => Some(launch),
            _ => None,
        }
    }

    /// `also` shows the projects beside any that the browser has saved.
    pub(crate) fn url(&self, token: fn(&Launch) -> &str) -> String {
        let page = format!(
            "http://{}{}",
            listener::reachable(self.address),
            self.base_path
        );
        let Some(launch) = self.launch() else {
            return page;
        };
        let mut query = form_urlencoded::Serializer::new(String::new());
        for project in &self.config.projects {
            query.append_pair("also", project.as_str());
        }
        query.append_pair("token", token(launch));
        format!("{page}?{}", query.finish())
    }
}
