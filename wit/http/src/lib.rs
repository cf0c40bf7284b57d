//! The `wasi:http` handler. It only carries bytes between the host and the `gateways` interface of
//! `toolshape.wasm`, with which it is composed.

// A native linker refuses the names that a component exports.
#![cfg(target_arch = "wasm32")]

mod wire;

mod bindings {
    wit_bindgen::generate!({ path: "../wit", world: "gateway-client" });
}

use std::sync::LazyLock;

use bindings::toolshape::core::gateways::{
    Gateway, Handling, Headers, Opening, Request, Response, Step, Transaction,
};
use wasip2::cli::environment::get_environment;
use wasip2::cli::stderr::get_stderr;
use wasip2::clocks::monotonic_clock;
use wasip2::http::types::{IncomingRequest, ResponseOutparam};
use wire::{Client, Failure, Reader, Reply};

/// It lasts as long as the instance, which a host may keep for many requests.
static GATEWAY: LazyLock<Result<Gateway, String>> = LazyLock::new(|| {
    let environment = get_environment();
    let variable =
        |name: &str| environment.iter().find(|it| it.0 == name).map(|(_, value)| value.as_str());
    let upstream = variable("TOOLSHAPE_UPSTREAM")
        .ok_or("set TOOLSHAPE_UPSTREAM to the upstream's address, such as http://localhost:3000")?;
    Gateway::create(variable("TOOLSHAPE_CONFIG").unwrap_or_default(), Some(upstream))
});

struct Handler;

wasip2::http::proxy::export!(Handler);

impl wasip2::exports::http::incoming_handler::Guest for Handler {
    fn handle(request: IncomingRequest, out: ResponseOutparam) {
        let mut client = Client::new(out);
        let gateway = match &*GATEWAY {
            Ok(gateway) => gateway,
            Err(mistake) => {
                log(mistake);
                return fail(client, plain(500, "toolshape's configuration is wrong; see its log"));
            }
        };
        match gateway.open(&wire::headers_of(&request)) {
            Opening::Pass(headers) => {
                if let Err(cause) = pass(&request, &headers, &mut client) {
                    log(&cause);
                    fail(client, plain(502, &cause));
                }
            }
            Opening::Answer(response) => fail(client, response),
            Opening::Read(transaction) => {
                if let Err(cause) = transact(&request, &transaction, &mut client) {
                    fail(client, transaction.fail(502, &cause));
                }
                transaction.take_report().warnings.iter().for_each(|line| log(line));
            }
        }
    }
}

fn pass(request: &IncomingRequest, headers: &Headers, client: &mut Client) -> Result<(), Failure> {
    let mut body = Reader::new(request.consume())?;
    client.relay(match body.next().transpose()? {
        Some(start) => wire::send(headers, &start, Some(body))?,
        None => wire::send(headers, &[], None)?,
    })
}

fn transact(
    request: &IncomingRequest,
    transaction: &Transaction,
    client: &mut Client,
) -> Result<(), Failure> {
    let most = transaction.max_body() as usize;
    let body = Reader::new(request.consume())?.read_past(most, |_| false)?;
    let mut step = transaction.take_request(&body, monotonic_clock::now() / 1_000_000);
    loop {
        step = match step {
            Step::Answer(response) => return answer(client, response),
            Step::Forward(request) => return fit_reply(send(request)?, transaction, client),
            Step::Ask(request) => {
                let list = send(request).and_then(|Reply { status, headers, body }| {
                    let body = body.read_past(most, |start| transaction.has_list(start))?;
                    Ok(Response { status, headers, body })
                });
                transaction.take_list(&list.unwrap_or_else(|cause| transaction.fail(502, &cause)))
            }
        };
    }
}

fn fit_reply(
    mut reply: Reply,
    transaction: &Transaction,
    client: &mut Client,
) -> Result<(), Failure> {
    let is_held = match transaction.take_reply_head(reply.status, &reply.headers) {
        Handling::Pass => return client.relay(reply),
        Handling::Replace(response) => return answer(client, response),
        Handling::Streamed => is_short(&reply.headers),
        Handling::Whole => true,
    };
    let mut head = Response { status: reply.status, headers: reply.headers, body: Vec::new() };
    head.headers.retain(|it| it.0 != "content-length");
    if !is_held {
        client.begin(head.status, &head.headers, &[])?;
    }
    let mut pass_on = |bytes: Vec<u8>| {
        if is_held {
            head.body.extend(bytes);
            return Ok(());
        }
        client.write(&bytes)
    };
    let status = loop {
        for bytes in reply.body {
            pass_on(transaction.push_reply(&bytes?))?;
        }
        let ending = transaction.end_reply();
        pass_on(ending.rest)?;
        let Some(request) = ending.retry else { break ending.status };
        reply = send(request)?;
        transaction.take_reply_head(reply.status, &reply.headers);
    };
    head.status = status.unwrap_or(head.status);
    if is_held { answer(client, head) } else { client.end() }
}

/// Such a reply is whole at the upstream already, so holding it delays nothing.
fn is_short(headers: &Headers) -> bool {
    let length = headers.iter().find(|it| it.0 == "content-length");
    length.is_some_and(|it| str::from_utf8(&it.1).is_ok_and(|it| it.parse::<u16>().is_ok()))
}

fn send(Request { mut headers, body }: Request) -> Result<Reply, Failure> {
    wire::set_length(&mut headers, &body);
    wire::send(&headers, &body, None)
}

fn answer(client: &mut Client, response: Response) -> Result<(), Failure> {
    client.answer(response.status, response.headers, &response.body)
}

/// Answers, or else breaks off the response that has begun.
fn fail(mut client: Client, response: Response) {
    let _ = answer(&mut client, response);
}

fn plain(status: u16, text: &str) -> Response {
    let headers = vec![("content-type".into(), "text/plain; charset=utf-8".into())];
    Response { status, headers, body: text.into() }
}

fn log(line: &str) {
    let _ = wire::write(&get_stderr(), format!("toolshape: {line}\n").as_bytes());
}
