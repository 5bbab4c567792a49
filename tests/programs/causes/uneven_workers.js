// Cause: load-imbalance, in pack. One worker gets all the large files; the fix deals them out.
const { Worker, isMainThread, workerData } = require('worker_threads');
const { randomBytes } = require('crypto');
const { gzipSync } = require('zlib');

function pack(size) {
  return gzipSync(randomBytes(size).toString('hex'), { level: 9 }).length;
}

if (isMainThread) {
  const sizes = [...Array(40).fill(2e5), ...Array(40).fill(1.2e6)];
  const owner = process.argv[2] ? (i) => i % 2 : (i) => Math.floor(i / 40);
  for (const id of [0, 1]) new Worker(__filename, { workerData: sizes.filter((_, i) => owner(i) === id) });
} else {
  workerData.forEach(pack);
}
