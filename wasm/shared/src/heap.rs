//! The allocator `talc`, with memory that grows by an eighth at a time.
//!
//! Alone it grows by single pages, and V8 answers the growth of a large memory by collecting all of
//! the host's garbage, which then takes longer than our own work.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_size, unreachable};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

const PAGE_BYTES: usize = 1 << 16;

static TALC: WasmDynamicTalc = new_wasm_dynamic_allocator();

#[global_allocator]
static HEAP: Heap = Heap { pages: AtomicUsize::new(0) };

struct Heap {
    /// The size of memory after the last growth.
    pages: AtomicUsize,
}

impl Heap {
    /// Running out of memory traps here, which lets the compiler drop the check in every caller.
    fn after_allocating(&self, block: *mut u8) -> *mut u8 {
        if block.is_null() {
            unreachable();
        }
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
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.after_allocating(unsafe { TALC.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.after_allocating(unsafe { TALC.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { TALC.dealloc(block, layout) }
    }
}
