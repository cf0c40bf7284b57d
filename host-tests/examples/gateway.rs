//! Usage: gateway TARGET COMMAND...
//!
//! The least that embeds the component: it starts a stdio MCP server, and puts each line of both
//! directions through a filter. To deploy one, use `toolshape proxy` or a plug-in.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::{env, thread};

use toolshape_host::api::filters::{Side, Verdict};
use toolshape_host::api::types::{Options, Target};
use toolshape_host::{Caps, Runtime, component_path, default_options};
use wasmtime::error::Context;
use wasmtime::{Result, format_err};

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let (target, program) =
        arguments.next().zip(arguments.next()).context("usage: gateway TARGET COMMAND...")?;

    let mut instance = Runtime::load(&component_path())?.instantiate(Caps::default())?;
    let (exports, store) = instance.enter();
    let options = Options { targets: vec![Target::BuiltIn(target)], ..default_options() };
    // The outer error is a trap, and the inner one a mistake in the options.
    let filter = exports.toolshape_core_filters().filter().call_create(store, &options, false)?;
    let filter = filter.map_err(|error| format_err!(error.message))?;

    let mut command = Command::new(program);
    let server = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut to_server, from_server) = server.stdin.zip(server.stdout).context("no pipes")?;
    let (sender, lines) = mpsc::channel();
    read_lines(Side::Client, io::stdin(), sender.clone());
    read_lines(Side::Server, from_server, sender);

    while let Some((from, line)) = lines.recv()? {
        let (exports, store) = instance.enter();
        let filters = exports.toolshape_core_filters().filter();
        let (verdict, other) = match from {
            Side::Client => (filters.call_client_sent(store, filter, &line, None)?, Side::Server),
            Side::Server => (filters.call_server_sent(store, filter, &line)?, Side::Client),
        };
        let messages = match verdict {
            Verdict::Forward => vec![(other, line)],
            Verdict::Replace(it) => {
                it.deliveries.into_iter().map(|it| (it.to, it.message)).collect()
            }
        };
        for (to, message) in messages {
            match to {
                Side::Client => writeln!(io::stdout(), "{message}")?,
                Side::Server => writeln!(to_server, "{message}")?,
            }
        }
    }
    Ok(())
}

/// Sends each line of `input`, and then `None`.
fn read_lines(from: Side, input: impl Read + Send + 'static, to: Sender<Option<(Side, String)>>) {
    thread::spawn(move || {
        let lines = BufReader::new(input).lines().map_while(Result::ok);
        lines.map(|line| Some((from, line))).chain([None]).try_for_each(|line| to.send(line))
    });
}
