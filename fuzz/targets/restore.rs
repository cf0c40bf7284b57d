//! Four bytes of seed, one that chooses the target, then any JSON text.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(([seed @ .., choice], text)) = data.split_first_chunk::<5>() {
        let as_string = || String::from_utf8_lossy(text).into();
        let patch = serde_json::from_slice(text).unwrap_or_else(|_| as_string());
        toolshape_fuzz::restore(u32::from_le_bytes(*seed), *choice, &patch);
    }
});
