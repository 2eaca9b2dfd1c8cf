import { t } from "@vscode/l10n";
import { changeWord } from "../../extension/wording/runs";
import type { ComponentChildren } from "preact";
import type { NetCommandChange } from "../../extension/protocol/state/commandChanges";
import type { RunState } from "../../extension/protocol/state/runState";
import type { NetChange } from "../../extension/protocol/state/selectors";
import { oneLine } from "../../extension/wording/text";
import { plural } from "../../extension/wording/words";
import { Button, Icon, Notice, Section, Tag } from "../components/controls";
import { usePage } from "../components/paging";
import { send } from "../host";

interface Props {
  state: RunState;
  edits: NetChange[];
  duringCommands: NetCommandChange[];
}

export function Changes({ state, edits, duringCommands }: Props) {
  const running = state.status === "running";
  const undone = state.undos.at(-1)?.restorations.length;
  return (
    <div class="scroll">
      {undone !== undefined && (
        <Notice
          kind="info"
          actions={
            <WhenStopped running={running} icon="redo" onClick={() => send({ type: "redo" })}>
              {t("Take back")}
            </WhenStopped>
          }
        >
          {t("An undo put back {0}.", plural(undone, "file"))}
        </Notice>
      )}
      {edits.length > 0 && (
        <Section title={t("Edited by subagents")}>
          <Files files={edits} running={running} undo={t("Undo edits")} />
        </Section>
      )}
      {duringCommands.length > 0 && (
        <Section title={t("Changed while commands ran")}>
          <Files files={duringCommands} running={running} undo={t("Restore these")} commands />
        </Section>
      )}
    </div>
  );
}

interface FilesProps {
  files: (NetChange | NetCommandChange)[];
  running: boolean;
  undo: string;
  commands?: true;
}

function Files({ files, running, undo, commands }: FilesProps) {
  const { shown, pager } = usePage(files, 100);
  const paths = commands && files.map(({ path }) => path);
  return (
    <>
      <div class="actions">
        <Button icon="diff-multiple" onClick={() => send({ type: "reviewChanges", commands })}>
          {t("Review all")}
        </Button>
        <WhenStopped running={running} icon="discard" onClick={() => send({ type: "undo", paths, commands })}>
          {undo}
        </WhenStopped>
      </div>
      <ul class="rows">
        {shown.map((file) => (
          <li key={file.path} class="row">
            <Icon name={`diff-${file.how}`} />
            <span>
              <Button look="link" onClick={() => send({ type: "reviewChanges", path: file.path, commands })}>
                {file.path}
              </Button>{" "}
              <span class="muted">
                {changeWord(file.how)}
                {"command" in file && ` · ${oneLine(file.command, 60)}`}
              </span>{" "}
              {"vanished" in file && file.vanished && (
                <Tag tone="warning">{t("uncommitted work vanished")}</Tag>
              )}
            </span>
          </li>
        ))}
      </ul>
      {pager}
    </>
  );
}

interface WhenStoppedProps {
  running: boolean;
  icon?: string;
  onClick: () => void;
  children: ComponentChildren;
}

export function WhenStopped({ running, ...button }: WhenStoppedProps) {
  return <Button {...button} disabled={running} title={running ? t("Stop the run first") : undefined} />;
}
