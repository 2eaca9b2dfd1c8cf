import { callOf, plainProgram } from "./commandLine";
import type { Need } from "./permissionPrompts";

const named = (names: string) => new Set(names.split(/\s+/));

/** Their first argument is a file or a text, however much it looks like a subcommand. */
const WITHOUT_SUBCOMMANDS = named(
  `cat head tail wc ls dir tree grep rg find diff sort uniq echo pwd which stat file du jq mkdir touch
   pytest jest vitest mocha tsc eslint prettier mypy black flake8`,
);
/** Never allowed whole: after an option of their own, any subcommand could follow. */
const WITH_SUBCOMMANDS = named(
  `git hg svn jj gh glab npm npx pnpm pnpx yarn bun bunx deno pip pip3 pipx uv uvx poetry conda cargo rustup go
   dotnet mvn mvnw gradle gradlew make just rake bundle gem composer docker podman kubectl helm terraform
   aws az gcloud brew apt apt-get systemctl`,
);
/** These only lead to the word that says what is done. */
const GROUPS =
  /^((npm|pnpm|yarn|bun|uv|poetry|pipx|conda|bundle|deno|composer) (run|run-script|exec|x|dlx|task|pip|tool)|git (stash|remote|submodule|worktree)|(docker|podman) (compose|container|image|volume|system)|(gh|glab|aws|az|gcloud) \S+|(python[\d.]*|py) -m)$/;
/** They run whatever follows, so their name says nothing of what is allowed. */
const LAUNCHERS = named(
  "sh bash zsh dash fish cmd powershell pwsh env sudo doas xargs nohup nice time timeout ssh eval exec command",
);

const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const PLAIN_WORD = /^[\w@][\w@:./-]*$/;

const wordsOf = (line: string) => line.trim().split(/[ \t]+/);

/** Whether the line is a plain call that starts with the words of one of these. */
export function isAllowed(line: string, allowed: string[]): boolean {
  const { call } = callOf(line);
  const words = wordsOf(call);
  const startsLine = (start: string) => wordsOf(start).every((word, index) => word === words[index]);
  return plainProgram(call) !== undefined && allowed.some(startsLine);
}

export function commandNeed(line: string): Need {
  const { call } = callOf(line);
  const covers = plainProgram(call) && coveredWords(wordsOf(call));
  const scope = covers ? `run ${covers} with any arguments` : `run exactly this line: ${line}`;
  return { action: "command", subject: line, covers, scope };
}

/** The program, and its subcommand if it has one. Undefined if nothing short of the whole line is safe. */
function coveredWords([program = "", first = "", second = ""]: string[]): string | undefined {
  const name = program.replace(/^.*[\\/]|\.(exe|cmd|bat)$/gi, "").toLowerCase();
  if (LAUNCHERS.has(name)) return undefined;
  if (WITHOUT_SUBCOMMANDS.has(name)) return program;
  if (GROUPS.test(`${name} ${first}`))
    return PLAIN_WORD.test(second) ? `${program} ${first} ${second}` : undefined;
  if (WITH_SUBCOMMANDS.has(name)) return PLAIN_WORD.test(first) ? `${program} ${first}` : undefined;
  return SUBCOMMAND.test(first) ? `${program} ${first}` : program;
}
