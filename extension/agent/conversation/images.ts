import { sha256 } from "../../base/hash";
import { imagesOf, type MessageImage, type ModelMessage } from "../../protocol/model";
import type { BlobStore } from "../../protocol/world";
import type { World } from "../../workspace/world";

/** Providers limit the size of a request, so older images make way for newer ones. */
const MAX_IMAGES = 20;
const MAX_BASE64_LENGTH = 18_000_000;
const LEFT_OUT = "[An image that stood here is no longer shown.]";

/** The messages as they are to be sent: each image with its bytes, or else a note in its place. */
export async function withImageData(
  messages: ModelMessage[],
  source: { world: World; blobs: BlobStore } | undefined,
): Promise<ModelMessage[]> {
  const sent = new Set<MessageImage>();
  let length = 0;
  for (const image of messages.flatMap(imagesOf).slice(-MAX_IMAGES).reverse()) {
    if (!source) break;
    image.base64 ??= await load(image, source.world, source.blobs);
    if (image.base64 && (length += image.base64.length) <= MAX_BASE64_LENGTH) sent.add(image);
  }
  return messages.map((message) => {
    const images = imagesOf(message).filter((image) => sent.has(image));
    if (images.length === imagesOf(message).length) return message;
    return { ...message, text: `${message.text}\n${LEFT_OUT}`, images };
  });
}

/** A reused ask's blobs stayed with the run that made it, but its files were unchanged when it was reused. */
async function load({ path, hash }: MessageImage, world: World, blobs: BlobStore) {
  const fromFile = async () => {
    const file = world.locate(path);
    return file.inside ? world.contentOf(file) : null;
  };
  const bytes = await blobs
    .get(hash)
    .catch(fromFile)
    .catch(() => null);
  return bytes && sha256(bytes) === hash ? Buffer.from(bytes).toString("base64") : undefined;
}
