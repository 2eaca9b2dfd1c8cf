import type { RunState } from "../../extension/protocol/runState";
import { Button, Icon } from "../components/controls";
import { usePage } from "../components/paging";
import { send } from "../host";

export interface ChangedFile {
  path: string;
  change: "added" | "removed" | "modified";
}

/** Each file once, from before its first edit to after its last. */
export function changedFiles({ changes }: RunState): ChangedFile[] {
  const ends = new Map<string, { isNew: boolean; isGone: boolean }>();
  for (const { path, before, after } of changes) {
    ends.set(path, { isNew: ends.get(path)?.isNew ?? before === null, isGone: after === null });
  }
  return [...ends].map(([path, { isNew, isGone }]) => ({
    path,
    change: isGone ? "removed" : isNew ? "added" : "modified",
  }));
}

export function Changes({ files, running }: { files: ChangedFile[]; running: boolean }) {
  const { shown, pager } = usePage(files, 100);
  return (
    <div class="scroll">
      <div class="actions">
        <Button icon="diff-multiple" onClick={() => send({ type: "reviewChanges" })}>
          Review all
        </Button>
        <Button
          icon="discard"
          disabled={running}
          title={running ? "Stop the run first" : undefined}
          onClick={() => send({ type: "undo" })}
        >
          Undo all
        </Button>
      </div>
      <ul class="rows">
        {shown.map(({ path, change }) => (
          <li key={path} class="row">
            <Icon name={`diff-${change}`} />
            <span>
              <Button look="link" onClick={() => send({ type: "reviewChanges", path })}>
                {path}
              </Button>{" "}
              <span class="muted">{change}</span>
            </span>
          </li>
        ))}
      </ul>
      {pager}
    </div>
  );
}
