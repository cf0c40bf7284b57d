//! The host's functions, which act on the stream whose callback is running.

use std::ptr;

use proxy_wasm::traits::{Context, HttpContext};
use proxy_wasm::types::{Action, MapType, Status};
use toolshape::gateway::{Headers, Response};

// Every request needs these two, and the crate's wrappers make several allocations for each part.
#[link(wasm_import_module = "env")]
unsafe extern "C" {
    fn proxy_get_header_map_pairs(map: MapType, data: &mut *mut u8, size: &mut usize) -> Status;
    fn proxy_get_property(
        path: *const u8,
        path_size: usize,
        data: &mut *mut u8,
        size: &mut usize,
    ) -> Status;
}

pub(crate) struct Host;

impl Context for Host {}

impl HttpContext for Host {}

impl Host {
    pub(crate) fn headers(&self, map: MapType) -> Headers {
        let (mut data, mut size) = (ptr::null_mut(), 0);
        // SAFETY: the host writes only to these two, and leaves them or gives a buffer of ours.
        let (status, bytes) =
            unsafe { (proxy_get_header_map_pairs(map, &mut data, &mut size), owned(data, size)) };
        // Without its headers, a call would be taken for another route's request and pass.
        assert!(status == Status::Ok, "the host gave no headers");
        // A count, the two lengths of each field, and then each name and value with a zero after it.
        let (words, _) = bytes.as_chunks::<4>();
        let mut numbers = words.iter().map(|it| u32::from_le_bytes(*it) as usize);
        let count = numbers.next().unwrap_or(0);
        let mut start = 4 + 8 * count;
        let mut next_part = || {
            let place = start..start + numbers.next().unwrap_or(0);
            start = place.end + 1;
            place
        };
        let fields = (0..count).map(|_| (next_part(), next_part())).collect();
        Headers::within(bytes, fields)
    }

    /// The name of the route's cluster, which is empty if it has none.
    pub(crate) fn cluster(&self) -> Vec<u8> {
        const PATH: &[u8] = b"xds\0cluster_name";
        let (mut data, mut size) = (ptr::null_mut(), 0);
        // SAFETY: as above, and it reads only `PATH`.
        unsafe {
            proxy_get_property(PATH.as_ptr(), PATH.len(), &mut data, &mut size);
            owned(data, size)
        }
    }

    /// The response to a request of the filter's own.
    pub(crate) fn response(&self, size: usize) -> Response {
        let headers = self.headers(MapType::HttpCallResponseHeaders);
        let body = self.get_http_call_response_body(0, size).unwrap_or_default();
        Response { status: status_in(&headers), headers, body }
    }

    /// Once a response has begun, Envoy resets the stream instead.
    pub(crate) fn answer(&self, response: &Response) -> Action {
        let is_envoys = |name: &[u8]| {
            matches!(name, b":status" | b"content-length" | b"transfer-encoding" | b"connection")
        };
        let headers = response.headers.iter().filter(|it| !is_envoys(it.0));
        let headers =
            headers.filter_map(|it| str::from_utf8(it.0).ok().zip(str::from_utf8(it.1).ok()));
        self.send_http_response(response.status.into(), headers.collect(), Some(&response.body));
        Action::Pause
    }
}

/// # Safety
///
/// `data` is null, or the host got it from this module's `malloc` and has filled its `size` bytes.
unsafe fn owned(data: *mut u8, size: usize) -> Vec<u8> {
    if data.is_null() { Vec::new() } else { unsafe { Vec::from_raw_parts(data, size, size) } }
}

pub(crate) fn status_in(headers: &Headers) -> u16 {
    match *headers.get(":status") {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] => {
            [a, b, c].iter().fold(0, |status, digit| status * 10 + u16::from(digit - b'0'))
        }
        _ => 502,
    }
}
