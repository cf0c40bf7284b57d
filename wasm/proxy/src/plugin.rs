//! The filter's configuration and metrics, which each worker thread has once.

use std::collections::BTreeMap;
use std::rc::Rc;

use proxy_wasm::hostcalls;
use proxy_wasm::traits::{Context, HttpContext, RootContext};
use proxy_wasm::types::{ContextType, LogLevel, MetricType};
use serde::Deserialize;
use serde_json::json;
use toolshape::Error;
use toolshape::api::parse_options;
use toolshape::gateway::{Gateway, Report, read_config};

use crate::stream::Stream;

/// The option `envoy`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct EnvoyOptions {
    /// Whether headers are held until the body is judged. Default: false.
    pub(crate) hold_headers: bool,
    /// Where the filter's own requests go. Default: the route's cluster.
    pub(crate) cluster: Option<String>,
    /// Headers to set on those requests, such as `{ ":path": "/v2/mcp" }`.
    pub(crate) headers: BTreeMap<String, String>,
    /// How long each of them may take. Default: 600,000.
    pub(crate) timeout_ms: Option<u32>,
}

pub(crate) struct Plugin {
    pub(crate) gateway: Gateway,
    pub(crate) options: EnvoyOptions,
    /// In the order of a report's counts.
    counters: Vec<Option<u32>>,
}

impl Plugin {
    fn new(config: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Named {
            envoy: EnvoyOptions,
        }
        let mut config = read_config(config)?;
        let envoy = config.shift_remove("envoy").unwrap_or_else(|| json!({}));
        let Named { envoy: options } = parse_options(json!({"envoy": envoy}))?;
        let define = |(name, _)| {
            hostcalls::define_metric(MetricType::Counter, &format!("toolshape.{name}")).ok()
        };
        let counters = Report::default().counts().map(define).into();
        Ok(Self { gateway: Gateway::new(config)?, options, counters })
    }

    pub(crate) fn publish(&self, report: &Report) {
        for (counter, (_, count)) in self.counters.iter().zip(report.counts()) {
            if let Some(counter) = counter.filter(|_| count > 0) {
                let _ = hostcalls::increment_metric(counter, count as i64);
            }
        }
        report.warnings.iter().for_each(|line| log(LogLevel::Warn, line));
    }
}

fn log(level: LogLevel, line: &str) {
    let _ = hostcalls::log(level, &format!("toolshape: {line}"));
}

#[derive(Default)]
pub(crate) struct Root(Option<Rc<Plugin>>);

impl Context for Root {}

impl RootContext for Root {
    fn on_configure(&mut self, _: usize) -> bool {
        let config = self.get_plugin_configuration().unwrap_or_default();
        let plugin = Plugin::new(&String::from_utf8_lossy(&config));
        self.0 = plugin.inspect_err(|it| log(LogLevel::Error, &it.to_string())).ok().map(Rc::new);
        self.0.is_some()
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::HttpContext)
    }

    fn create_http_context(&self, _: u32) -> Option<Box<dyn HttpContext>> {
        Some(Box::new(Stream::new(Rc::clone(self.0.as_ref()?))))
    }
}
