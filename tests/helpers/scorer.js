// Computes in one function, and sleeps in another.
class Scorer {
  score(count) {
    let sum = 0;
    for (let i = 1; i < count; i++) sum += Math.sqrt(i) * Math.sin(i);
    return sum;
  }
}

function nap() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}

for (const end = Date.now() + 1500; Date.now() < end; nap()) new Scorer().score(1e6);
