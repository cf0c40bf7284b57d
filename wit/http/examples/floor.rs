//! The least that a new instance must do for a call: fetch the list, and pass the call on. It reads
//! neither, so what it costs is the host's price and that of the second round trip.

#![cfg(target_arch = "wasm32")]

#[allow(dead_code)]
#[path = "../src/wire.rs"]
mod wire;

use wasip2::cli::environment::get_environment;
use wasip2::http::types::{IncomingRequest, ResponseOutparam};
use wire::{Client, Failure, Reader};

struct Floor;

wasip2::http::proxy::export!(Floor);

impl wasip2::exports::http::incoming_handler::Guest for Floor {
    fn handle(request: IncomingRequest, out: ResponseOutparam) {
        // The host answers 500 after a failure, which stops the benchmark.
        let _ = relay(&request, &mut Client::new(out));
    }
}

fn relay(request: &IncomingRequest, client: &mut Client) -> Result<(), Failure> {
    let upstream = get_environment().into_iter().find(|it| it.0 == "TOOLSHAPE_UPSTREAM");
    let authority = upstream.unwrap_or_default().1.replace("http://", "");
    let mut headers = wire::headers_of(request);
    headers.retain(|it| it.0 != ":authority");
    headers.push((":authority".into(), authority.into()));
    let is_mcp = headers.iter().any(|it| it.0 == ":path" && it.1 == b"/mcp");
    let whole = |body: Reader| body.read_past(usize::MAX, |_| false);
    let mut exchange = |body: &[u8]| {
        wire::set_length(&mut headers, body);
        let reply = wire::send(&headers, body, None)?;
        Ok::<_, Failure>((reply.status, reply.headers, whole(reply.body)?))
    };
    let call = whole(Reader::new(request.consume())?)?;
    if is_mcp {
        exchange(br#"{"jsonrpc":"2.0","id":0,"method":"tools/list"}"#)?;
    }
    let (status, headers, body) = exchange(&call)?;
    client.answer(status, headers, &body)
}
