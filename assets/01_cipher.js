// ChaCha20 (RFC 8439), for what a tab writes to sessionStorage. The browser's own encryption cannot serve there:
// it answers too late for a page that is closing, and pages on plain http do not get it.
{
  const CONSTANT = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
  const NONCE_BYTES = 12;
  const words = (bytes) => new Uint32Array(bytes.slice().buffer);
  const rotated = (word, bits) => (word << bits) | (word >>> (32 - bits));

  function quarterRound(x, a, b, c, d) {
    x[a] += x[b];
    x[d] = rotated(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotated(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotated(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotated(x[b] ^ x[c], 7);
  }

  // Encrypts or decrypts the bytes in place.
  function apply(key, nonce, bytes) {
    const start = Int32Array.of(...CONSTANT, ...words(key), 1, ...words(nonce));
    const block = new Int32Array(16);
    const stream = new Uint8Array(block.buffer);
    for (let at = 0; at < bytes.length; at += 64, start[12]++) {
      block.set(start);
      for (let round = 0; round < 10; round++) {
        for (let k = 0; k < 4; k++) quarterRound(block, k, 4 + k, 8 + k, 12 + k);
        for (let k = 0; k < 4; k++)
          quarterRound(block, k, 4 + ((k + 1) & 3), 8 + ((k + 2) & 3), 12 + ((k + 3) & 3));
      }
      for (let k = 0; k < 16; k++) block[k] += start[k];
      for (let k = 0; k < 64 && at + k < bytes.length; k++) bytes[at + k] ^= stream[k];
    }
    return bytes;
  }

  // One character for each byte, so that no more room is needed than for the plain text.
  function asText(bytes) {
    const pieces = [];
    for (let at = 0; at < bytes.length; at += 8192)
      pieces.push(String.fromCharCode.apply(null, bytes.subarray(at, at + 8192)));
    return pieces.join("");
  }

  function asBytes(text) {
    const bytes = new Uint8Array(text.length);
    for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
    return bytes;
  }

  // `secret` is 64 hexadecimal digits.
  ctdash.cipher = (secret) => {
    const key = Uint8Array.from(secret.match(/../g), (pair) => Number.parseInt(pair, 16));
    return {
      seal(text) {
        const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
        return asText(nonce) + asText(apply(key, nonce, new TextEncoder().encode(text)));
      },
      open(sealed) {
        const bytes = asBytes(sealed);
        const plain = apply(key, bytes.subarray(0, NONCE_BYTES), bytes.subarray(NONCE_BYTES));
        return new TextDecoder().decode(plain);
      },
    };
  };
}
