import { t } from "@vscode/l10n";
import { useMemo, useState } from "preact/hooks";
import type { ShownScript } from "../extension/protocol/panels/messages";
import { Empty } from "./components/controls";
import { Diagnostics } from "./components/Diagnostics";
import { HostProblem } from "./components/HostProblem";
import { GraphPane } from "./graph/GraphPane";
import { movedTo } from "./graph/movedLines";
import { indexOf, type ScriptIndex } from "./graph/ScriptIndex";
import { useMessage } from "./host";

export function PreviewPage() {
  const [script, setScript] = useState<ShownScript>();
  const [last, setLast] = useState<ScriptIndex>();
  useMessage("script", ({ script }) => {
    setScript(script);
    // Half-typed code often cannot be drawn, and a graph that blinked out at each key would be useless.
    setLast((before) => indexOf(script.check, script.source) ?? before);
  });
  const stale = last && script && !script.check.graphs;
  const index = useMemo(() => (stale ? movedTo(last, script.source) : last), [last, script]);
  return (
    <main class="page">
      <h1 class="unseen">{t("Graph of {0}", script?.fileName ?? "")}</h1>
      {index ? (
        <GraphPane index={index} />
      ) : (
        <Empty>{script ? t("No graph yet.") : t("Checking the script…")}</Empty>
      )}
      <HostProblem />
      <div class="notices">
        {script && (
          <Diagnostics
            script={script}
            consequence={stale ? t("This is the last graph that could be drawn.") : ""}
          />
        )}
      </div>
    </main>
  );
}
