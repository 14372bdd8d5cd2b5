/** Collects a channel's bytes and hands them out up to a marker. One reader at a time. */
export class Inbox {
  private chunks: Buffer[] = [];
  ended = false;
  private wake = (): void => {};

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.wake();
  }

  end(): void {
    this.ended = true;
    this.wake();
  }

  /** Reads up to the first of the ASCII `markers`. There is no `marker` if the channel ends or `limit` is passed. */
  async until(markers: string[], limit: number): Promise<{ before: Buffer; marker?: string }> {
    const overlap = Math.max(...markers.map((marker) => marker.length));
    const taken: Buffer[] = [];
    let size = 0;
    let tail = Buffer.alloc(0);
    while (size <= limit + overlap) {
      const chunk = this.chunks.shift();
      if (!chunk) {
        if (this.ended) break;
        await new Promise<void>((resolve) => (this.wake = resolve));
        continue;
      }
      taken.push(chunk);
      size += chunk.length;
      const window = Buffer.concat([tail, chunk]);
      const [first] = markers
        .map((marker) => ({ marker, at: window.indexOf(marker) }))
        .filter(({ at }) => at >= 0)
        .sort((a, b) => a.at - b.at);
      if (first) {
        this.chunks.unshift(window.subarray(first.at + first.marker.length));
        return { before: Buffer.concat(taken, size - window.length + first.at), marker: first.marker };
      }
      tail = window.subarray(-overlap);
    }
    return { before: Buffer.concat(taken) };
  }
}
