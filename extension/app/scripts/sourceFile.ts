import fs from "node:fs";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import { systemCode } from "../../base/systemErrors";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

export function readSource(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file));
  } catch (error) {
    const cause = CAUSES[systemCode(error) ?? ""] ?? messageOf(error);
    throw new Refusal(`Cannot read ${file}: ${cause}.`);
  }
}
