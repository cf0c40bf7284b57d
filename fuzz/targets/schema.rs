//! A byte that chooses the target, then the JSON text of `[schema, arguments]`.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((choice, text)) = data.split_first()
        && let Ok((schema, value)) = serde_json::from_slice(text)
    {
        toolshape_fuzz::read_schema(*choice, &schema, &value);
    }
});
