//! A buffer that JavaScript encodes text straight into. It spares a call its allocation, and a
//! large document the glue's character-by-character copy.

use std::cell::RefCell;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// A view of the buffer, at least `capacity` bytes long. It replaces every earlier view.
#[wasm_bindgen]
pub fn inbox(capacity: usize) -> Uint8Array {
    INBOX.with_borrow_mut(|buffer| {
        if buffer.len() < capacity {
            // Freed first, so that the new buffer can take its place.
            *buffer = Vec::new();
            buffer.resize(capacity, 0);
        }
        // SAFETY: only this function moves the buffer, and `inbox.ts` keeps only the latest view,
        // writing to it between calls. When memory grows, the view becomes empty.
        unsafe { Uint8Array::view_mut_raw(buffer.as_mut_ptr(), buffer.len()) }
    })
}

/// Reads the text of `length` bytes that JavaScript has just put in.
pub(crate) fn read<T>(length: usize, reader: impl FnOnce(&str) -> T) -> T {
    INBOX.with_borrow(|buffer| {
        let bytes = buffer.get(..length).unwrap_or_default();
        // SAFETY: `length` is what `TextEncoder` has just written, and it writes whole characters.
        reader(unsafe { str::from_utf8_unchecked(bytes) })
    })
}
