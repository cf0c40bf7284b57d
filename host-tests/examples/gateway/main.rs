//! An example gateway: it starts a stdio MCP server, and filters its messages through the component.

mod lines;
mod relay;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use clap::Parser;
use lines::Event;
use relay::Relay;
use toolshape_host::api::filters::Side;
use toolshape_host::api::types::{Options, Target};
use toolshape_host::{Caps, Runtime, component_path, default_options};
use wasmtime::Result;
use wasmtime::error::Context;

/// How long the server may stay silent after the client has left, before it is ended.
const GRACE: Duration = Duration::from_secs(5);

/// Serves a stdio MCP server's tools, fitted to a target, on standard input and output.
#[derive(Parser)]
#[command(name = "gateway")]
struct Arguments {
    /// The vendor or host to fit tools to. Repeat it for what several accept [default: portable]
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Choose the target by the client's name
    #[arg(long)]
    target_by_client: bool,
    /// Further options as a JSON object, named as in the npm package
    #[arg(long, value_name = "JSON")]
    options: Option<String>,
    /// The component to load [default: wit/dist/toolshape.wasm]
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
    /// The most memory that the component may use
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    max_memory: usize,
    /// The longest that the component may take over one message
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 30_000)]
    max_time: u64,
    /// The server's command and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("gateway: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    let runtime = Runtime::load(&arguments.component.unwrap_or_else(component_path))?;
    let targets = arguments.target.into_iter().map(Target::BuiltIn).collect();
    let options = Options { targets, more: arguments.options, ..default_options() };
    let caps = Caps {
        memory: arguments.max_memory.saturating_mul(1 << 20),
        time: Duration::from_millis(arguments.max_time),
    };
    let mut relay = Relay::new(runtime, caps, options, arguments.target_by_client)?;

    let (program, rest) = arguments.command.split_first().context("no command was given")?;
    let mut server = Command::new(program)
        .args(rest)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start `{program}`"))?;

    let (sender, events) = mpsc::channel();
    lines::watch(Side::Client, io::stdin(), sender.clone());
    lines::watch(Side::Server, server.stdout.take().context("the server has no output")?, sender);
    let client_left = pump(&mut relay, &events, &mut server);

    let status = end(&mut server)?;
    let cause = format!("the server ended before it answered ({status})");
    for answer in relay.fail_open_requests(&cause) {
        writeln!(io::stdout(), "{answer}")?;
    }
    if client_left? {
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("gateway: the server ended ({status})");
    Ok(ExitCode::FAILURE)
}

/// Relays messages until the server is done. Tells whether the client left first.
fn pump(relay: &mut Relay, events: &Receiver<Event>, server: &mut Child) -> Result<bool> {
    let mut to_server = server.stdin.take().map(lines::feed);
    let mut client_left = false;
    loop {
        let event = if client_left { events.recv_timeout(GRACE).ok() } else { events.recv().ok() };
        match event {
            None | Some(Event::Closed(Side::Server)) => return Ok(client_left),
            Some(Event::Closed(Side::Client)) => client_left = true,
            Some(Event::Line(from, line)) => {
                for (to, message) in relay.pass(from, line)? {
                    match (to, &to_server) {
                        (Side::Client, _) => writeln!(io::stdout(), "{message}")?,
                        // A server that reads no more is noticed when its output ends.
                        (Side::Server, Some(server)) => drop(server.send(message)),
                        (Side::Server, None) => {}
                    }
                }
            }
        }
        if client_left && !relay.is_holding_requests() {
            // The end of its input asks a stdio server to exit.
            to_server = None;
        }
    }
}

/// Gives the server a moment to exit by itself, so that its own status is the one reported.
fn end(server: &mut Child) -> io::Result<std::process::ExitStatus> {
    for _ in 0..50 {
        if let Some(status) = server.try_wait()? {
            return Ok(status);
        }
        thread::sleep(Duration::from_millis(10));
    }
    server.kill()?;
    server.wait()
}
