//! Small blocks come from slabs, each of which holds blocks of one size.
//!
//! Fitting and calls make many small values that live briefly. A general allocator merges their
//! blocks and splits them again, and scatters the ones that last.

use std::alloc::{GlobalAlloc, Layout, handle_alloc_error};
use std::cell::Cell;
use std::ptr::{self, NonNull};

/// Small sizes are rounded up to a multiple of this, which is also their alignment.
const STEP: usize = 8;
/// Each size in use touches a slab of its own, which an instance that lives for one request pays for.
const SIZES: usize = 32;
/// A slab is aligned to its size, so a block's address leads to its slab.
const SLAB_BYTES: usize = align_of::<Batch>();
const SLABS_AT_ONCE: usize = 32;

/// The slabs that are taken from the general allocator at once. They are never given back.
#[repr(C, align(2048))]
struct Batch([[u8; 2048]; SLABS_AT_ONCE]);

pub(crate) struct Slabs<A> {
    general: A,
    /// For each size, a list of the slabs that have a free block.
    open: [Link; SIZES],
    /// Empty slabs, which any size may take. Only their `next` is set.
    idle: Link,
    /// The slabs that were taken last and have not been used, as a start and a count. Leaving their
    /// memory untouched keeps a short-lived instance cheap.
    unused: Cell<(NonNull<u8>, usize)>,
}

type Link = Cell<Option<NonNull<Slab>>>;

/// The start of a slab. Its blocks follow.
#[repr(align(8))]
struct Slab {
    /// A free block, which starts with the address of the next. Null if the slab is full.
    free: Cell<*mut u8>,
    blocks_in_use: Cell<usize>,
    previous: Link,
    next: Link,
}

// SAFETY: this target has one thread.
#[cfg(all(target_arch = "wasm32", not(target_feature = "atomics")))]
unsafe impl<A> Sync for Slabs<A> {}

impl<A: GlobalAlloc> Slabs<A> {
    pub(crate) const fn new(general: A) -> Self {
        let (open, idle) = ([const { Cell::new(None) }; SIZES], Cell::new(None));
        Self { general, open, idle, unused: Cell::new((NonNull::dangling(), 0)) }
    }

    /// The open slabs for such a block, if it is small.
    #[inline]
    fn list_for(&self, layout: Layout) -> Option<&Link> {
        self.open.get(layout.size().wrapping_sub(1) / STEP).filter(|_| layout.align() <= STEP)
    }

    /// It never fails, which lets the compiler drop the check in every caller. Inlined into each, it
    /// would make the module 3% larger.
    #[inline(never)]
    unsafe fn allocate(&self, layout: Layout) -> NonNull<u8> {
        let Some(list) = self.list_for(layout) else {
            return unsafe { self.allocate_large(layout) };
        };
        let slab = list.get().unwrap_or_else(|| unsafe { self.open_slab(list, layout.size()) });
        let slab = unsafe { slab.as_ref() };
        let block = unsafe { NonNull::new_unchecked(slab.free.get()) };
        slab.free.set(unsafe { block.cast().read() });
        slab.blocks_in_use.set(slab.blocks_in_use.get() + 1);
        if slab.free.get().is_null() {
            unsafe { slab.leave(list) };
        }
        block
    }

    unsafe fn allocate_large(&self, layout: Layout) -> NonNull<u8> {
        let block = unsafe { self.general.alloc(layout) };
        NonNull::new(block).unwrap_or_else(|| handle_alloc_error(layout))
    }

    /// Puts a new slab of blocks of `size` into `list`, which is empty.
    #[cold]
    #[inline(never)]
    unsafe fn open_slab(&self, list: &Link, size: usize) -> NonNull<Slab> {
        let (slab, size) = (unsafe { self.take_empty_slab() }, size.next_multiple_of(STEP));
        let mut free = ptr::null_mut();
        for index in (0..(SLAB_BYTES - size_of::<Slab>()) / size).rev() {
            let block = unsafe { slab.add(1).byte_add(index * size) };
            unsafe { block.cast::<*mut u8>().write(free) };
            free = block.as_ptr().cast();
        }
        let (blocks_in_use, previous, next) = Default::default();
        unsafe { slab.write(Slab { free: Cell::new(free), blocks_in_use, previous, next }) };
        list.set(Some(slab));
        slab
    }

    unsafe fn take_empty_slab(&self) -> NonNull<Slab> {
        if let Some(slab) = self.idle.get() {
            self.idle.set(unsafe { slab.as_ref() }.next.get());
            return slab;
        }
        let (start, count) = match self.unused.get() {
            (_, 0) => (unsafe { self.allocate_large(Layout::new::<Batch>()) }, SLABS_AT_ONCE),
            unused => unused,
        };
        self.unused.set((unsafe { start.add(SLAB_BYTES) }, count - 1));
        start.cast()
    }
}

impl Slab {
    #[inline]
    unsafe fn join(&self, own: NonNull<Self>, list: &Link) {
        self.previous.set(None);
        self.next.set(list.replace(Some(own)));
        if let Some(next) = self.next.get() {
            unsafe { next.as_ref() }.previous.set(Some(own));
        }
    }

    #[inline]
    unsafe fn leave(&self, list: &Link) {
        let (previous, next) = (self.previous.get(), self.next.get());
        previous.map_or(list, |slab| unsafe { &slab.as_ref().next }).set(next);
        if let Some(next) = next {
            unsafe { next.as_ref() }.previous.set(previous);
        }
    }
}

// SAFETY: a layout alone decides whether a block is in a slab, and a caller frees a block with the
// layout that made it. Every link leads to a slab, since slabs are never given back. A free block has
// no other owner, and has the room and the alignment for an address.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Slabs<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { self.allocate(layout) }.as_ptr()
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some(list) = self.list_for(layout) else {
            return unsafe { self.general.dealloc(block, layout) };
        };
        let start = block.map_addr(|address| address & !(SLAB_BYTES - 1));
        let own = unsafe { NonNull::new_unchecked(start) }.cast::<Slab>();
        let slab = unsafe { own.as_ref() };
        let was_full = slab.free.get().is_null();
        unsafe { block.cast::<*mut u8>().write(slab.free.replace(block)) };
        slab.blocks_in_use.set(slab.blocks_in_use.get() - 1);
        // The last slab of a list stays even if it is empty, or each call might open one anew.
        if was_full {
            unsafe { slab.join(own, list) };
        } else if slab.blocks_in_use.get() == 0 && slab.next.get().is_some() {
            unsafe { slab.leave(list) };
            slab.next.set(self.idle.replace(Some(own)));
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (self.list_for(layout), self.list_for(wanted)) {
            (None, None) => unsafe { self.general.realloc(block, layout, size) },
            (Some(old), Some(new)) if ptr::eq(old, new) => block,
            _ => unsafe {
                let moved = self.alloc(wanted);
                ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                self.dealloc(block, layout);
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::System;

    use super::*;

    /// Counts the bytes that are in use.
    #[derive(Default)]
    struct Counted(Cell<usize>);

    unsafe impl GlobalAlloc for Counted {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            self.0.set(self.0.get() + layout.size());
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            self.0.set(self.0.get() - layout.size());
            unsafe { System.dealloc(block, layout) }
        }
    }

    #[test]
    fn blocks_are_aligned_and_keep_their_bytes() {
        let (heap, mut random) = (Slabs::new(Counted::default()), fastrand::Rng::with_seed(1));
        let mut live: Vec<(*mut u8, Layout, u8)> = Vec::new();
        let holds = |block: *mut u8, size, byte| unsafe {
            std::slice::from_raw_parts(block, size) == vec![byte; size]
        };
        for step in 0..200_000 {
            // The heap fills and drains in turn, so that slabs empty and change their size.
            let is_filling = step / 10_000 % 2 == 0;
            let most = random.choice([24, 100, 400]).unwrap();
            let (size, byte) = (random.usize(1..most), random.u8(..));
            let (block, layout) = if live.is_empty() || (is_filling && random.u8(..4) > 0) {
                let layout = Layout::from_size_align(size, 1 << random.u8(..5)).unwrap();
                (unsafe { heap.alloc(layout) }, layout)
            } else {
                let (block, layout, old) = live.swap_remove(random.usize(..live.len()));
                assert!(holds(block, layout.size(), old));
                if random.u8(..4) > 0 {
                    unsafe { heap.dealloc(block, layout) };
                    continue;
                }
                let block = unsafe { heap.realloc(block, layout, size) };
                assert!(holds(block, size.min(layout.size()), old));
                (block, Layout::from_size_align(size, layout.align()).unwrap())
            };
            assert_eq!(block.addr() % layout.align(), 0);
            unsafe { block.write_bytes(byte, size) };
            live.push((block, layout, byte));
        }
    }

    #[test]
    fn what_one_size_has_freed_serves_the_others() {
        const BYTES: usize = 1 << 19;
        let (heap, mut random) = (Slabs::new(Counted::default()), fastrand::Rng::with_seed(1));
        for size in (1..=SIZES).map(|steps| steps * STEP) {
            let layout = Layout::from_size_align(size, 1).unwrap();
            let mut blocks =
                Vec::from_iter((0..BYTES / size).map(|_| unsafe { heap.alloc(layout) }));
            random.shuffle(&mut blocks);
            blocks.into_iter().for_each(|block| unsafe { heap.dealloc(block, layout) });
        }
        assert!(heap.general.0.get() < 2 * BYTES);
    }
}
