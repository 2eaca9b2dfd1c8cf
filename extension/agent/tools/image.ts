import { sha256 } from "../../base/hash";
import type { ShownContent } from "../../protocol/agentEvents";
import { imagesOf } from "../../protocol/model";
import { formatBytes } from "../../wording/words";
import { StorageFailure } from "../../workspace/failures";
import { observe } from "../../workspace/files/reading";
import { withImageData } from "../conversation/images";
import { UNCHANGED } from "../conversation/prompts";
import { accessFile } from "./fileAccess";
import type { ToolContext } from "./tool";

/** As base64, this is the 5 MB that providers take. */
const MAX_IMAGE_BYTES = 3_750_000;
/** Providers refuse an image whose stated type is wrong, and a file's name often is. */
const SIGNATURES = { png: /^\x89PNG/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s };

export const isImageName = (path: string) => /\.(png|jpe?g|gif|webp)$/i.test(path);

export async function showImage(
  path: string,
  context: ToolContext,
  isInContext: (page: ShownContent) => boolean,
) {
  const { world, deps, saw, seesImages, annotate } = context;
  const file = await accessFile(path, "read", context);
  const bytes = await world.contentOf(file);
  const hash = bytes && sha256(bytes);
  saw.push(...observe(file, hash));
  if (!bytes || !hash) throw new Error(`Cannot read ${path}: there is no such file.`);
  const start = Buffer.from(bytes.subarray(0, 12)).toString("latin1");
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!type) throw new Error(`${path} does not hold a PNG, JPEG, GIF or WebP image, whatever its name says.`);
  if (!seesImages) throw new Error(`${path} is an image, and your model cannot see images.`);
  const size = formatBytes(bytes.length);
  if (bytes.length > MAX_IMAGE_BYTES)
    throw new Error(`${path} is ${size}, over the limit of ${formatBytes(MAX_IMAGE_BYTES)} for an image.`);

  const shown = { path: file.path, hash, lines: { from: 1, to: 0, of: 0 } };
  if (isInContext(shown) && (await isStillSent(hash, context))) return UNCHANGED;
  await deps.blobs.put(bytes).catch((error: unknown) => {
    throw new StorageFailure(`The image ${path} could not be stored`, error);
  });
  annotate({ shown, image: { path: file.path, hash, mimeType: `image/${type}` } });
  return `An image of ${size}.`;
}

/** An old image makes way for newer ones, though its message stays. */
async function isStillSent(hash: string, { conversation, deps }: ToolContext): Promise<boolean> {
  const sent = await withImageData(conversation.messages, deps);
  return sent.flatMap(imagesOf).some((image) => image.hash === hash);
}
