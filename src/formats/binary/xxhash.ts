export const PRIME_1 = 0x9e3779b185ebca87n;
export const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
export const STRIPE_BYTES = 32;
export const FIRST_STATES = [PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1];

function wrapped(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}

function rotated(value: bigint, bits: bigint): bigint {
  return wrapped(value << bits) | (wrapped(value) >> (64n - bits));
}

function round(state: bigint, word: bigint): bigint {
  return wrapped(rotated(state + word * PRIME_2, 31n) * PRIME_1);
}

/** XXH64 with a seed of zero. It is slow, so with many bytes it is given the states that their whole stripes leave. */
export function xxhash64(bytes: Uint8Array, afterStripes?: readonly bigint[]): bigint {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let [hash, at] = [PRIME_5, afterStripes ? length - (length % STRIPE_BYTES) : 0];
  if (length >= STRIPE_BYTES) {
    let states = afterStripes ?? FIRST_STATES;
    for (; at + STRIPE_BYTES <= length; at += STRIPE_BYTES)
      states = states.map((state, i) => round(state, view.getBigUint64(at + 8 * i, true)));
    hash = [1n, 7n, 12n, 18n].reduce((sum, bits, i) => sum + rotated(states[i]!, bits), 0n);
    for (const state of states) hash = (hash ^ round(0n, state)) * PRIME_1 + PRIME_4;
  }
  hash += BigInt(length);
  for (; at + 8 <= length; at += 8)
    hash = rotated(hash ^ round(0n, view.getBigUint64(at, true)), 27n) * PRIME_1 + PRIME_4;
  for (; at + 4 <= length; at += 4)
    hash = rotated(hash ^ (BigInt(view.getUint32(at, true)) * PRIME_1), 23n) * PRIME_2 + PRIME_3;
  for (; at < length; at++) hash = rotated(hash ^ (BigInt(bytes[at]!) * PRIME_5), 11n) * PRIME_1;
  hash = wrapped(hash);
  hash = wrapped((hash ^ (hash >> 33n)) * PRIME_2);
  hash = wrapped((hash ^ (hash >> 29n)) * PRIME_3);
  return hash ^ (hash >> 32n);
}
