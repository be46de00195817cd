// Print the median generation time of an npm package, in seconds.
// Usage: node peers.js PACKAGE_NAME WIDTH HEIGHT ROOM_COUNT SEED_COUNT
import Dungeon from "dungeon-generator";
import ROT from "rot-js";

const [packageName, ...numericArguments] = process.argv.slice(2);
const [width, height, roomCount, seedCount] = numericArguments.map(Number);

const generators = {
  "dungeon-generator"(seed) {
    const roomOptions = { min_size: [4, 4], max_size: [9, 9], max_exits: 4 };
    new Dungeon({
      size: [width, height],
      seed: `seed ${seed}`,
      rooms: { initial: roomOptions, any: roomOptions },
      room_count: roomCount,
    }).generate();
  },
  "rot-js"(seed) {
    ROT.RNG.setSeed(seed + 1);
    const cave = new ROT.Map.Cellular(width, height, { born: [5, 6, 7, 8], survive: [4, 5, 6, 7, 8] });
    cave.randomize(0.55);
    for (let step = 0; step < 5; step++) cave.create();
    cave.connect(null, 1);
  },
};

// dungeon-generator logs every corridor that it fails to place.
console.log = () => {};

// Warm up the JIT compiler. A SEED_COUNT of 0 skips this, and times only the first level.
const warmupDeadline = performance.now() + (seedCount && 500);
for (let seed = seedCount; performance.now() < warmupDeadline; seed++) generators[packageName](seed);

const times = Array.from({ length: seedCount || 1 }, (_, seed) => {
  const startTime = performance.now();
  generators[packageName](seed);
  return performance.now() - startTime;
}).toSorted((a, b) => a - b);
process.stdout.write(`${times[seedCount >> 1] / 1000}\n`);
