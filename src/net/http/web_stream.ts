const onDemand = new WeakSet<ReadableStream>();

/** A web stream that reads from `source` only when it is itself read. `ReadableStream.from` is not on every runtime. */
export function toReadableStream(source: AsyncIterable<Uint8Array>, onCancel?: () => void): ReadableStream<Uint8Array> {
  const iterator = source[Symbol.asyncIterator]();
  let cancelled = false;
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      const { done, value } = await iterator.next();
      if (cancelled) return;
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel(): void {
      cancelled = true;
      onCancel?.();
    },
  }, { highWaterMark: 0 });
  onDemand.add(stream);
  return stream;
}

/** Whether `toReadableStream` made it, so that none of it is in memory yet. */
export function isOnDemand(stream: ReadableStream): boolean {
  return onDemand.has(stream);
}
