import fs from "node:fs/promises";
import path from "node:path";
import { LIMITS } from "../../runtime/engine/limits";
import type { ArtifactPort, ArtifactSource } from "../../runtime/engine/ports";
import { OWNER_ONLY_FOLDER, syncFolder } from "../../base/files";
import { messageOf } from "../../base/errors";
import { sha256 } from "../../base/hash";
import { WorkflowError } from "../../protocol/errors";
import type { World } from "../../workspace/world";

const FOLDER = "artifacts";

async function bytesOfArtifact(source: ArtifactSource, world: World): Promise<Uint8Array> {
  return source.kind === "file"
    ? world.readBytes(source.path, LIMITS.artifactFileBytes)
    : Buffer.from(source.content);
}

/** It fails where publishing would, since the script may catch that. */
export function unstoredArtifacts(world: World): ArtifactPort {
  return {
    async store(_name, source) {
      return { hash: sha256(await bytesOfArtifact(source, world)) };
    },
  };
}

export function artifactStore(runFolder: string, world: World): ArtifactPort {
  return {
    async store(name, source) {
      const isFile = source.kind === "file";
      const bytes = await bytesOfArtifact(source, world);
      const extension = isFile ? (/\.\w{1,16}$/.exec(source.path)?.[0] ?? ".bin") : ".md";
      const file = `${FOLDER}/${name.endsWith(extension) ? name : name + extension}`;
      try {
        await fs.mkdir(path.join(runFolder, FOLDER), OWNER_ONLY_FOLDER);
        await fs.writeFile(path.join(runFolder, file), bytes, { flush: true });
        await syncFolder(path.join(runFolder, FOLDER));
      } catch (error) {
        throw new WorkflowError(
          "ArtifactStoreUnavailable",
          `The artifact could not be stored: ${messageOf(error)}`,
        );
      }
      const type = isFile ? (await import("mime/lite")).default.getType(extension) : "text/markdown";
      const sourcePath = isFile ? source.path : undefined;
      return {
        file,
        sourcePath,
        contentType: type ?? "application/octet-stream",
        bytes: bytes.length,
        hash: sha256(bytes),
      };
    },
  };
}
