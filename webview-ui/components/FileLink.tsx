import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";
import type { FileReference } from "../../extension/protocol/panels/messages";
import { send } from "../host";
import { splitReferences } from "../../extension/protocol/fileReferences";

export function FileLink({ path, line, children }: FileReference & { children?: ComponentChildren }) {
  const open = (event: Event) => {
    // The editor would otherwise follow the link itself.
    event.preventDefault();
    event.stopPropagation();
    send({ type: "openFile", path, line });
  };
  return (
    <a href="#" title={t("Open {0}", path)} onClick={open}>
      {children ?? (line === undefined ? path : `${path}:${line}`)}
    </a>
  );
}

export function LinkedText({ text }: { text: string }) {
  const draw = (part: ReturnType<typeof splitReferences>[number]) =>
    typeof part === "string" ? part : <FileLink {...part}>{part.text}</FileLink>;
  return <>{splitReferences(text).map(draw)}</>;
}
