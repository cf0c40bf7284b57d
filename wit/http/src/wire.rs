//! Requests and responses, with the resources of `wasi:http` out of sight.

use wasip2::clocks::monotonic_clock;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, IncomingBody, IncomingRequest, Method, OutgoingBody, OutgoingRequest,
    OutgoingResponse, ResponseOutparam, Scheme,
};
use wasip2::io::poll::poll;
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

/// As in the interface `gateways`.
pub(crate) type Headers = Vec<(String, Vec<u8>)>;

/// What went wrong, for people.
pub(crate) type Failure = String;

const CHUNK_BYTES: u64 = 64 << 10;

/// How long a body may be silent before its reader gives an empty chunk.
const PATIENCE_NS: u64 = 200_000_000;

const METHODS: [(&str, Method); 9] = [
    ("GET", Method::Get),
    ("HEAD", Method::Head),
    ("POST", Method::Post),
    ("PUT", Method::Put),
    ("DELETE", Method::Delete),
    ("CONNECT", Method::Connect),
    ("OPTIONS", Method::Options),
    ("TRACE", Method::Trace),
    ("PATCH", Method::Patch),
];

pub(crate) fn headers_of(request: &IncomingRequest) -> Headers {
    let method = match request.method() {
        Method::Other(name) => name,
        known => {
            let is_it = |it: &Method| std::mem::discriminant(it) == std::mem::discriminant(&known);
            METHODS.iter().find(|it| is_it(&it.1)).map_or("", |it| it.0).to_owned()
        }
    };
    let line = [
        (":method", method),
        (":authority", request.authority().unwrap_or_default()),
        (":path", request.path_with_query().unwrap_or_default()),
    ];
    let line = line.map(|(name, value)| (name.to_owned(), value.into_bytes()));
    line.into_iter().chain(entries(&request.headers())).collect()
}

fn entries(fields: &Fields) -> Headers {
    fields.entries().into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect()
}

/// The host refuses those that belong to one connection, and they are left out.
fn fields(headers: &Headers) -> Fields {
    let is_field = |name: &str| {
        !name.starts_with(':')
            && !matches!(name, "host" | "connection" | "keep-alive" | "transfer-encoding")
    };
    let kept = Vec::from_iter(headers.iter().filter(|it| is_field(&it.0)).cloned());
    // One call to the host is cheaper than one for each, but it does not say which it refuses.
    Fields::from_list(&kept).unwrap_or_else(|_| {
        let fields = Fields::new();
        for (name, value) in &kept {
            let _ = fields.append(name, value);
        }
        fields
    })
}

/// The upstream's response, whose body is yet to be read.
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: Headers,
    pub(crate) body: Reader,
}

/// The body is `start`, and then what `rest` reads.
pub(crate) fn send(
    headers: &Headers,
    start: &[u8],
    rest: Option<Reader>,
) -> Result<Reply, Failure> {
    let part = |name: &str| {
        headers.iter().find(|it| it.0 == name).and_then(|it| str::from_utf8(&it.1).ok())
    };
    let name = part(":method").unwrap_or_default();
    let method = METHODS.into_iter().find(|it| it.0 == name);
    let scheme = if part(":scheme") == Some("https") { Scheme::Https } else { Scheme::Http };
    let request = OutgoingRequest::new(fields(headers));
    (request.set_method(&method.map_or_else(|| Method::Other(name.into()), |it| it.1)))
        .and(request.set_scheme(Some(&scheme)))
        .and(request.set_authority(part(":authority")))
        .and(request.set_path_with_query(part(":path")))
        .map_err(|()| "the host refuses the upstream's address or the request's path")?;

    let unreached = |code: ErrorCode| format!("the upstream could not be reached: {code}");
    // A request that opened a body would be sent in chunks, even with nothing in them.
    let has_body = !start.is_empty() || rest.is_some();
    let writer = has_body.then(|| Writer::new(request.body())).transpose()?;
    let unwritten = writer.as_ref().map_or(Ok(start), |it| write_some(&it.stream, start))?;
    let pending = outgoing_handler::handle(request, None).map_err(unreached)?;
    // It lives until the response has come, since dropping it unfinished breaks the request off.
    let mut unfinished = None;
    if let Some(writer) = writer {
        // An upstream may answer before it has read everything, and then its answer is what counts.
        let (mut is_whole, mut chunks) =
            (write(&writer.stream, unwritten).is_ok(), rest.into_iter().flatten());
        while is_whole && let Some(bytes) = chunks.next() {
            is_whole = write(&writer.stream, &bytes?).is_ok();
        }
        if is_whole {
            let _ = writer.finish();
        } else {
            unfinished = Some(writer);
        }
    }
    pending.subscribe().block();
    let response = pending.get().and_then(Result::ok).ok_or(TAKEN)?.map_err(unreached)?;
    drop(unfinished);
    let (status, headers) = (response.status(), entries(&response.headers()));
    Ok(Reply { status, headers, body: Reader::new(response.consume())? })
}

const TAKEN: &str = "the host has no such body or response";

/// The chunks of a body. A stream must be dropped before its body, so it is declared first.
pub(crate) struct Reader {
    stream: InputStream,
    _body: IncomingBody,
}

impl Reader {
    pub(crate) fn new(body: Result<IncomingBody, ()>) -> Result<Self, Failure> {
        let body = body.map_err(|()| TAKEN)?;
        Ok(Self { stream: body.stream().map_err(|()| TAKEN)?, _body: body })
    }

    /// All of it, or its start if that has more than `most` bytes, or if it `is_enough` and nothing
    /// more comes.
    pub(crate) fn read_past(
        mut self,
        most: usize,
        is_enough: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<u8>, Failure> {
        let (mut all, mut looked_at) = (Vec::new(), 0);
        while all.len() <= most
            && let Some(bytes) = self.next().transpose()?
        {
            if all.is_empty() {
                all = bytes;
            } else if !bytes.is_empty() {
                all.extend(bytes);
            } else if std::mem::replace(&mut looked_at, all.len()) < all.len() && is_enough(&all) {
                break;
            }
        }
        Ok(all)
    }
}

/// A silent body gives an empty chunk now and then. A host does not say that a client has gone until
/// something is written to it, so its stream would otherwise stay open at the upstream.
impl Iterator for Reader {
    type Item = Result<Vec<u8>, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut read = self.stream.read(CHUNK_BYTES);
        if read.as_ref().is_ok_and(Vec::is_empty) {
            poll(&[&self.stream.subscribe(), &monotonic_clock::subscribe_duration(PATIENCE_NS)]);
            read = self.stream.read(CHUNK_BYTES);
        }
        match read {
            Err(StreamError::Closed) => None,
            read => Some(read.map_err(broken)),
        }
    }
}

/// One that is dropped unfinished breaks its message off.
struct Writer {
    stream: OutputStream,
    body: OutgoingBody,
}

impl Writer {
    fn new(body: Result<OutgoingBody, ()>) -> Result<Self, Failure> {
        let body = body.map_err(|()| TAKEN)?;
        Ok(Self { stream: body.write().map_err(|()| TAKEN)?, body })
    }

    fn finish(self) -> Result<(), Failure> {
        drop(self.stream);
        OutgoingBody::finish(self.body, None).map_err(|code| format!("a body broke off: {code}"))
    }
}

/// Writes what the stream takes without waiting, and gives the rest. Done before a message's head
/// is sent, it lets the host send both in one packet, which wakes the other side once.
fn write_some<'a>(stream: &OutputStream, bytes: &'a [u8]) -> Result<&'a [u8], Failure> {
    if bytes.is_empty() {
        return Ok(bytes);
    }
    let room = usize::try_from(stream.check_write().map_err(broken)?).unwrap_or(usize::MAX);
    let (now, later) = bytes.split_at(room.min(bytes.len()));
    stream.write(now).map_err(broken)?;
    Ok(later)
}

/// Writes all of `bytes`, and flushes them with what was written before.
pub(crate) fn write(stream: &OutputStream, mut bytes: &[u8]) -> Result<(), Failure> {
    loop {
        bytes = write_some(stream, bytes)?;
        stream.blocking_flush().map_err(broken)?;
        if bytes.is_empty() {
            return Ok(());
        }
    }
}

/// Says how long the body is, in place of what the headers said.
pub(crate) fn set_length(headers: &mut Headers, body: &[u8]) {
    headers.retain(|it| it.0 != "content-length");
    headers.push(("content-length".into(), body.len().to_string().into()));
}

fn broken(error: StreamError) -> Failure {
    match error {
        StreamError::Closed => "the other side has closed the connection".to_owned(),
        // Further lines may be the host's backtrace, which is not for clients.
        StreamError::LastOperationFailed(cause) => {
            format!("a body broke off: {}", cause.to_string().lines().next().unwrap_or_default())
        }
    }
}

/// The response to the client, which begins once.
pub(crate) struct Client {
    out: Option<ResponseOutparam>,
    writer: Option<Writer>,
}

impl Client {
    pub(crate) fn new(out: ResponseOutparam) -> Self {
        Self { out: Some(out), writer: None }
    }

    /// Sends the head, and `start` as the first of the body.
    pub(crate) fn begin(
        &mut self,
        status: u16,
        headers: &Headers,
        start: &[u8],
    ) -> Result<(), Failure> {
        let response = OutgoingResponse::new(fields(headers));
        response.set_status_code(status).map_err(|()| format!("{status} is no HTTP status"))?;
        let writer = Writer::new(response.body())?;
        let unwritten = write_some(&writer.stream, start)?;
        ResponseOutparam::set(self.out.take().ok_or(TAKEN)?, Ok(response));
        self.writer = Some(writer);
        // The host may close the stream as soon as it has all the bytes that the head announces.
        self.write(unwritten)
            .or_else(|cause| if unwritten.is_empty() { Ok(()) } else { Err(cause) })
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        write(&self.writer.as_ref().ok_or(TAKEN)?.stream, bytes)
    }

    pub(crate) fn end(&mut self) -> Result<(), Failure> {
        self.writer.take().ok_or(TAKEN)?.finish()
    }

    pub(crate) fn relay(&mut self, mut reply: Reply) -> Result<(), Failure> {
        self.begin(reply.status, &reply.headers, &[])?;
        reply.body.try_for_each(|bytes| self.write(&bytes?))?;
        self.end()
    }

    /// Sends a whole response. If another has begun, that is broken off once `self` is dropped.
    pub(crate) fn answer(
        &mut self,
        status: u16,
        mut headers: Headers,
        body: &[u8],
    ) -> Result<(), Failure> {
        set_length(&mut headers, body);
        self.begin(status, &headers, body)?;
        self.end()
    }
}
