// A large body passes in thousands of buffers, of which a runtime lets a hundred megabytes pile up before it collects them.

const bodies = new WeakSet<object>();

/** Says that each chunk of a body has memory of its own, which only its reader holds. No body made from it inherits that. */
export function markDisposable<Body extends AsyncIterable<Uint8Array>>(body: Body): Body {
  bodies.add(body);
  return body;
}

export function isDisposable(body: AsyncIterable<Uint8Array>): boolean {
  return bodies.has(body);
}

/** Frees bytes that nobody else holds, and leaves them empty, unless they are a part of a larger buffer. */
export function dispose({ buffer, length }: Uint8Array): void {
  try {
    if (buffer.byteLength === length) (buffer as ArrayBuffer).transfer?.(0);
  } catch {
    // What a runtime will not give up is left to its collector.
  }
}
