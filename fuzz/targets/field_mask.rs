//! A mask or a list of paths is refused, or comes back the same. Protojson trims a mask first.

#![no_main]

use toolshape::protobuf::{field_mask_from_paths, field_mask_to_paths};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(paths) = field_mask_to_paths(text) {
        assert_eq!(field_mask_from_paths(&paths).unwrap(), text.trim());
    }
    let paths: Vec<&str> = text.split('\n').collect();
    if let Ok(mask) = field_mask_from_paths(&paths) {
        assert_eq!(field_mask_to_paths(&mask).unwrap(), paths);
    }
});
