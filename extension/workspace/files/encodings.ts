import { isAscii, isUtf8 } from "node:buffer";

export interface Decoded {
  /** With no BOM. */
  text: string;
  /** As iconv-lite names it. */
  encoding: string;
}

export const UTF8 = "utf8";
const BOM = "\uFEFF";
const SAMPLE_BYTES = 4096;
/** Below this, the detector is asked again, to choose among the encodings that source code is usually in. */
const SURE = 0.15;
const USUAL = ["Windows-1252", "GB18030", "CP932", "Big5", "CP949", "EUC-JP"];

const utf8 = new TextDecoder();
const loadIconv = async () => (await import("iconv-lite")).default;

/** Undefined for a binary file. `preferred` is the editor's setting, which is used wherever it fits. */
export async function decode(bytes: Uint8Array, preferred?: string): Promise<Decoded | undefined> {
  const hasNul = bytes.includes(0);
  const mayBePreferred =
    preferred !== undefined && !preferred.startsWith(UTF8) && preferred.startsWith("utf16") === hasNul;
  if (!hasNul && isUtf8(bytes) && !(mayBePreferred && isAscii(bytes)))
    return { text: utf8.decode(bytes), encoding: UTF8 };
  if (mayBePreferred) {
    const text = await decodeAs(bytes, preferred);
    if (!text.includes("\uFFFD")) return { text, encoding: preferred };
  }
  const encoding = await detect(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), hasNul);
  if (encoding) return { text: await decodeAs(bytes, encoding), encoding };
  return isUtf8(bytes) ? { text: utf8.decode(bytes), encoding: UTF8 } : undefined;
}

export async function decodeAs(bytes: Uint8Array, encoding: string): Promise<string> {
  return encoding.startsWith(UTF8) ? utf8.decode(bytes) : (await loadIconv()).decode(bytes, encoding);
}

async function detect(bytes: Buffer, hasNul: boolean): Promise<string | undefined> {
  // The detector reports a BOM's encoding without its byte order.
  const marked = { fffe: "utf16le", feff: "utf16be", efbb: UTF8 }[bytes.toString("hex", 0, 2)];
  if (marked) return marked;
  const [{ detect }, iconv] = await Promise.all([import("jschardet"), loadIconv()]);
  const sample = hasNul ? bytes.subarray(0, SAMPLE_BYTES) : linesBeyondAscii(bytes);
  const guess = detect(sample);
  if (!guess.encoding || hasNul !== /^utf-16/i.test(guess.encoding)) return undefined;
  const isSure = hasNul || (guess.confidence >= SURE && iconv.encodingExists(guess.encoding));
  const name = isSure ? guess.encoding : detect(sample, { detectEncodings: USUAL }).encoding;
  return name?.toLowerCase().replaceAll("-", "");
}

/** Among pages of plain code, one comment would not sway the detector. */
function linesBeyondAscii(bytes: Buffer): Buffer {
  let sample = "";
  for (const [line] of bytes.toString("latin1").matchAll(/[^\n\x80-\xff]{0,12}[\x80-\xff][^\n]{0,400}/g)) {
    if ((sample += `${line}\n`).length > SAMPLE_BYTES) break;
  }
  return Buffer.from(sample, "latin1");
}

/** The text as a file that was `model` would hold it: with its BOM, if it has one. Lossy. */
export async function encodeLike(model: Uint8Array | null, text: string, encoding: string): Promise<Buffer> {
  const encode = await encoderFor(encoding);
  return Buffer.concat([bomOf(model, encode, encoding), encode(text)]);
}

/**
 * The bytes of `newText`, keeping those of the old text's start and end that it shares. Encoding all of it
 * again could change them: Shift-JIS has two codes for some characters, and a stray byte has none.
 */
export async function reencode(bytes: Buffer, { text, encoding }: Decoded, newText: string): Promise<Buffer> {
  const encode = await encoderFor(encoding);
  const bom = bomOf(bytes, encode, encoding);
  if (bom.length > 0 && newText.startsWith(BOM)) newText = newText.slice(1);
  if (encoding.startsWith(UTF8) && isUtf8(bytes)) return Buffer.concat([bom, encode(newText)]);

  const [start, end] = sharedEnds(text, newText);
  const decodeAll = await decoderFor(encoding);
  const body = bytes.subarray(bom.length);
  const headBytes = bytesOfStart(body, start, decodeAll);
  const tailFrom = bytesOfStart(body, text.length - end, decodeAll);
  const middle = newText.slice(start, newText.length - end);
  const result = Buffer.concat([body.subarray(0, headBytes), encode(middle), body.subarray(tailFrom)]);
  if (decodeAll(result) === newText) return Buffer.concat([bom, result]);
  const lacking = [...new Set(middle)].filter((character) => decodeAll(encode(character)) !== character);
  throw new Error(
    lacking.length > 0
      ? `it is in ${encoding}, which cannot hold ${lacking.slice(0, 5).join(" ")}. Use other characters, or escapes.`
      : `it has bytes that are not valid ${encoding} next to that passage. Change a smaller one.`,
  );
}

/** How many characters two texts share at the start and at the end. No surrogate pair is split. */
function sharedEnds(a: string, b: string): [number, number] {
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  if (/[\uD800-\uDBFF]/.test(a.charAt(start - 1))) start--;
  while (end < most - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  if (/[\uDC00-\uDFFF]/.test(a.charAt(a.length - end))) end--;
  return [start, end];
}

/** The most bytes that decode to no more than this many characters. Half of one counts as one. */
function bytesOfStart(bytes: Buffer, characters: number, decodeAll: (bytes: Buffer) => string): number {
  let [low, high] = [0, bytes.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (decodeAll(bytes.subarray(0, middle)).length <= characters) low = middle;
    else high = middle - 1;
  }
  return low;
}

function bomOf(bytes: Uint8Array | null, encode: (text: string) => Buffer, encoding: string): Buffer {
  const bom = encoding.startsWith("utf") ? encode(BOM) : Buffer.alloc(0);
  return bytes && bom.equals(bytes.subarray(0, bom.length)) ? bom : Buffer.alloc(0);
}

async function encoderFor(encoding: string): Promise<(text: string) => Buffer> {
  if (encoding.startsWith(UTF8)) return (text) => Buffer.from(text);
  const iconv = await loadIconv();
  return (text) => Buffer.from(iconv.encode(text, encoding, { addBOM: false }));
}

async function decoderFor(encoding: string): Promise<(bytes: Buffer) => string> {
  const iconv = await loadIconv();
  return (bytes) => iconv.decode(bytes, encoding, { stripBOM: false });
}
