//! The allocator `talc`, behind a few spare blocks of each small size.
//!
//! A call frees the same sizes that the next one asks for. `talc` would merge them and split them
//! again, which took up to a quarter of a call's time.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// Small sizes are rounded up to a multiple of this, which is also their alignment.
const STEP: usize = 8;
const SIZES: usize = 64;
/// Of each size, so that the spares hold about half a megabyte at most.
const MOST_SPARES: u8 = 32;

static TALC: WasmDynamicTalc = new_wasm_dynamic_allocator();

#[global_allocator]
static HEAP: Heap =
    Heap([const { Spares { first: Cell::new(ptr::null_mut()), count: Cell::new(0) } }; SIZES]);

struct Heap([Spares; SIZES]);

/// Freed blocks of one size. Each starts with the address of the next.
struct Spares {
    first: Cell<*mut u8>,
    count: Cell<u8>,
}

// SAFETY: this target has one thread, which `WasmDynamicTalc` relies on too.
unsafe impl Sync for Heap {}

impl Heap {
    /// For a small block, the spares of its size and the layout that `TALC` knows them by.
    #[inline]
    fn spares_for(&self, layout: Layout) -> Option<(&Spares, Layout)> {
        let index = layout.size().wrapping_sub(1) / STEP;
        let spares = self.0.get(index).filter(|_| layout.align() <= STEP)?;
        Some((spares, Layout::from_size_align((index + 1) * STEP, STEP).ok()?))
    }
}

// SAFETY: every block comes from `TALC`, and goes back with the layout that it was made with. A
// spare has no other owner, and has the room and the alignment for an address.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.spares_for(layout) {
            Some((spares, _)) if spares.count.get() > 0 => {
                spares.count.set(spares.count.get() - 1);
                spares.first.replace(unsafe { spares.first.get().cast::<*mut u8>().read() })
            }
            small => unsafe { TALC.alloc(small.map_or(layout, |(_, rounded)| rounded)) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.spares_for(layout) {
            Some((spares, _)) if spares.count.get() < MOST_SPARES => {
                spares.count.set(spares.count.get() + 1);
                unsafe { block.cast::<*mut u8>().write(spares.first.replace(block)) }
            }
            small => unsafe { TALC.dealloc(block, small.map_or(layout, |(_, rounded)| rounded)) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        if self.spares_for(layout).is_none() && self.spares_for(wanted).is_none() {
            return unsafe { TALC.realloc(block, layout, size) };
        }
        let moved = unsafe { self.alloc(wanted) };
        if !moved.is_null() {
            unsafe {
                ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                self.dealloc(block, layout);
            }
        }
        moved
    }
}
