import { config } from "@vscode/l10n";

config({ contents: document.getElementById("strings")!.textContent });
