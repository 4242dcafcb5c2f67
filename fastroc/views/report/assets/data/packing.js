// Reads back the running totals that `packing.py` writes.

const DIGITS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
const DIGIT_VALUES = new Uint8Array(128).map((_, code) => DIGITS.indexOf(String.fromCharCode(code)));

function unpackedCounts(text) {
  const totals = [];
  for (let i = 0, total = 0, unit = 1; i < text.length; i++) {
    const digit = DIGIT_VALUES[text.charCodeAt(i)];
    total += (digit % 32) * unit;
    unit = digit < 32 ? 1 : 32 * unit;
    if (digit < 32) totals.push(total);
  }
  return totals;
}

function unpackedWeights(text) {
  const bytes = new DataView(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 8 }, (_, i) => bytes.getFloat64(8 * i, true));
}
