//! Runs a case under a cap on time and a cap on memory.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

/// Generous, since an unoptimised build on a busy machine is a hundred times slower than a release.
const DEADLINE: Duration = Duration::from_secs(120);
/// Unoptimised frames are several times larger than those of a release.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (held, peak) = HELD.get();
    HELD.set((held + change, peak.max(held + change)));
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, size) }
    }
}

/// What `case` returns. It fails if `case` misses the deadline, or ever holds more than `bytes`.
#[track_caller]
pub(crate) fn bounded<T: Send + 'static>(
    bytes: usize,
    case: impl FnOnce() -> T + Send + 'static,
) -> T {
    let (sender, receiver) = mpsc::channel();
    let run = move || drop(sender.send((case(), HELD.get().1 as usize)));
    let running = thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap();
    match receiver.recv_timeout(DEADLINE) {
        Ok((answer, peak)) => {
            assert!(peak <= bytes, "the case held {peak} bytes, more than {bytes}");
            answer
        }
        Err(RecvTimeoutError::Timeout) => panic!("the case ran for more than {DEADLINE:?}"),
        Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(running.join().unwrap_err()),
    }
}

#[test]
#[should_panic(expected = "more than 100000")]
fn memory_that_was_freed_again_still_counts() {
    assert_eq!(bounded(100_000, || vec![1_u8; 50_000].len()), 50_000);
    bounded(100_000, || vec![1_u8; 200_000].len());
}
