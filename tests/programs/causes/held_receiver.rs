// Cause: lock-contention, in serve. Workers keep the queue's mutex through a job; the fix drops it.
use std::sync::{mpsc, Arc, Mutex};

fn job(seed: u64) -> u64 {
    let mut keys: Vec<u64> = (0..100_000u64).map(|i| (i ^ seed).wrapping_mul(0x9E37_79B9_7F4A_7C15)).collect();
    keys.sort();
    keys[7] % 100
}

#[inline(never)]
fn serve(jobs: &Mutex<mpsc::Receiver<u64>>, is_fixed: bool) -> u64 {
    let mut sum = 0;
    loop {
        let guard = jobs.lock().unwrap();
        let Ok(seed) = guard.recv() else { return sum };
        if is_fixed {
            drop(guard);
        }
        sum += job(seed);
    }
}

fn main() {
    let is_fixed = std::env::args().len() > 1;
    let (sender, receiver) = mpsc::channel();
    (0..2000).for_each(|seed| sender.send(seed).unwrap());
    drop(sender);
    let jobs = Arc::new(Mutex::new(receiver));
    let workers: Vec<_> = (0..2)
        .map(|_| jobs.clone())
        .map(|jobs| std::thread::spawn(move || serve(&jobs, is_fixed)))
        .collect();
    println!("{}", workers.into_iter().map(|each| each.join().unwrap()).sum::<u64>());
}
