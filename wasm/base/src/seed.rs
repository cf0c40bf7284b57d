//! Seeds for the hash maps of our dependencies, which is all that they want randomness for.
//!
//! The seeds are fixed because workerd refuses to give randomness at module scope, where servers
//! fit their tools.

/// The backend that `.cargo/config.toml` selects for `getrandom`.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    destination: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    for index in 0..length {
        let byte = (index as u32 + 1).wrapping_mul(0x9e37_79b9) >> 24;
        // SAFETY: `getrandom` passes `length` writable bytes.
        unsafe { destination.add(index).write(byte as u8) };
    }
    Ok(())
}
