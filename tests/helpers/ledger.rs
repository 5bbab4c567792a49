//! Threads that do all their work under one mutex.
use std::{hint::black_box, sync::Mutex, thread, time::Duration};

static TOTAL: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn post() {
    let mut total = TOTAL.lock().unwrap();
    for _ in 0..1_000_000 {
        *total = black_box(total.wrapping_mul(6364136223846793005) + 1);
    }
}

fn main() {
    for _ in 0..2 {
        thread::spawn(|| loop {
            post();
            thread::sleep(Duration::from_micros(50));
        });
    }
    thread::sleep(Duration::from_millis(1500));
}
