// Added to the copy of `jiter`, before its loop over a string's bytes. It moves `index` to the next
// quote, backslash or control character, sixteen bytes at a time.
#[cfg(target_feature = "simd128")]
while let Some(block) = data.get(index..).and_then(<[u8]>::first_chunk::<16>) {
    use core::arch::wasm32::*;

    // SAFETY: the block has sixteen bytes, and the load needs no alignment.
    let bytes = unsafe { v128_load(block.as_ptr().cast()) };
    let equal = |byte| u8x16_eq(bytes, u8x16_splat(byte));
    let stops = v128_or(u8x16_lt(bytes, u8x16_splat(b' ')), v128_or(equal(b'"'), equal(b'\\')));
    let plain = u8x16_bitmask(stops).trailing_zeros();
    ascii_only &= u8x16_bitmask(bytes).trailing_zeros() >= plain;
    index += plain as usize;
    if plain < 16 {
        break;
    }
}
