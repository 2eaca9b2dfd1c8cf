import * as forModels from "../../app/tools/runText";
import * as args from "../../protocol/args";
import * as wording from "../../wording/words";
import { inEnglish } from "../ui/language";

export const runLine = inEnglish(forModels.runLine);
export const runText = inEnglish(forModels.runText);
export const runPartText = inEnglish(forModels.runPartText);
export const statusText = inEnglish(wording.statusWords);
export const resolveArgs = inEnglish(args.resolveArgs);
