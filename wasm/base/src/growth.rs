//! The allocator `talc`, with memory that grows by an eighth at a time.
//!
//! Alone it grows by single pages, and V8 answers the growth of a large memory by collecting all of
//! the host's garbage, which then takes longer than our own work.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::memory_size;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

const PAGE_BYTES: usize = 1 << 16;

static TALC: WasmDynamicTalc = new_wasm_dynamic_allocator();

pub(crate) struct GrowingTalc {
    /// The size of memory after the last growth.
    pages: AtomicUsize,
}

impl GrowingTalc {
    pub(crate) const fn new() -> Self {
        Self { pages: AtomicUsize::new(0) }
    }

    fn after_allocating(&self, block: *mut u8) -> *mut u8 {
        if memory_size::<0>() != self.pages.load(Relaxed) {
            self.grow_ahead();
        }
        block
    }

    /// Memory never shrinks, so a block that is freed at once leaves its room to later ones.
    #[cold]
    fn grow_ahead(&self) {
        if let Ok(spare) = Layout::array::<u8>(memory_size::<0>().div_ceil(8) * PAGE_BYTES) {
            // SAFETY: the layout is not empty, and the block is freed as it was allocated.
            unsafe {
                let block = black_box(TALC.alloc(spare));
                if !block.is_null() {
                    TALC.dealloc(block, spare);
                }
            }
        }
        self.pages.store(memory_size::<0>(), Relaxed);
    }
}

// SAFETY: every call goes to `TALC` unchanged.
unsafe impl GlobalAlloc for GrowingTalc {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.after_allocating(unsafe { TALC.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.after_allocating(unsafe { TALC.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { TALC.dealloc(block, layout) }
    }
}
