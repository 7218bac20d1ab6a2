import { createHash } from "node:crypto";

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** A 53-bit hash of text: two multiplicative lanes, each finished with MurmurHash3's mixer. Not cryptographic. */
export function hash(text: string, seed = 0): number {
  let [low, high] = [seed ^ 0x9e3779b9, seed / 2 ** 32 ^ 0x7f4a7c15];
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low << 5 ^ low >>> 27 ^ unit, 0x2c1b3c6d);
    high = Math.imul(high << 13 ^ high >>> 19 ^ unit, 0x297a2d39);
  }
  low = mix(low + mix(high));
  return (mix(high + low) >>> 11) * 2 ** 32 + (low >>> 0);
}

function mix(value: number): number {
  value = Math.imul(value ^ value >>> 16, 0x85ebca6b);
  value = Math.imul(value ^ value >>> 13, 0xc2b2ae35);
  return value ^ value >>> 16;
}
