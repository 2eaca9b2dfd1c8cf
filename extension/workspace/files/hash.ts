import { createHash } from "node:crypto";
import fs from "node:fs";
import { sha256 } from "../../base/hash";
import { fileSlots } from "../limits";

export function contentHash(bytes: Uint8Array | null): string | null {
  return bytes && sha256(bytes);
}

/** Of a regular file of any size. */
export function hashFile(file: fs.PathLike, size: number): Promise<string> {
  return fileSlots(async () => {
    if (size < 2 ** 20) return sha256(await fs.promises.readFile(file));
    const digest = createHash("sha256");
    for await (const chunk of fs.createReadStream(file, { highWaterMark: 2 ** 20 })) {
      digest.update(chunk as Buffer);
    }
    return digest.digest("hex");
  });
}
