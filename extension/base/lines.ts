const NEWLINE = 0x0a;

/** Cuts a byte stream into lines, in time linear in its length however long a line is. */
export class LineSplitter {
  private parts: Buffer[] = [];
  /** The size of the unfinished line. */
  pendingBytes = 0;

  push(chunk: Buffer): string[] {
    const end = chunk.lastIndexOf(NEWLINE);
    if (end < 0) {
      this.parts.push(chunk);
      this.pendingBytes += chunk.length;
      return [];
    }
    const whole = chunk.subarray(0, end);
    const text = (this.pendingBytes > 0 ? Buffer.concat([...this.parts, whole]) : whole).toString();
    this.pendingBytes = chunk.length - end - 1;
    this.parts = this.pendingBytes > 0 ? [chunk.subarray(end + 1)] : [];
    return text.split("\n");
  }
}
