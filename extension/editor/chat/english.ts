import * as forModels from "../../app/tools/runText";
import * as args from "../../protocol/args";
import * as wording from "../../wording/words";
import { inEnglish } from "../ui/language";

export const runLine = (...given: Parameters<typeof forModels.runLine>) =>
  inEnglish(() => forModels.runLine(...given));
export const runText = (...given: Parameters<typeof forModels.runText>) =>
  inEnglish(() => forModels.runText(...given));
export const runPartText = (...given: Parameters<typeof forModels.runPartText>) =>
  inEnglish(() => forModels.runPartText(...given));
export const statusText = (...given: Parameters<typeof wording.statusWords>) =>
  inEnglish(() => wording.statusWords(...given));
export const resolveArgs = (...given: Parameters<typeof args.resolveArgs>) =>
  inEnglish(() => args.resolveArgs(...given));
