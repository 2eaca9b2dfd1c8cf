import { t } from "@vscode/l10n";
import { useMemo, useState } from "preact/hooks";
import type { Json } from "../../extension/base/json";
import { formatCount } from "../../extension/wording/words";
import { Value } from "../components/Value";
import { Canvas } from "../graph/Canvas";
import { fold } from "../graph/diagram";
import { toggled } from "../toggled";
import type { GraphSpec } from "../../extension/wording/dashboardData";
import { MOST_TASKS, taskDiagram } from "./taskDiagram";

export function TaskGraph({ spec, items }: { spec: GraphSpec; items: Json[] }) {
  const [folded, setFolded] = useState<string[]>([]);
  const [selected, select] = useState<string>();
  const { diagram, counts, tasks } = useMemo(() => taskDiagram(spec, items), [spec, items.length]);
  const shown = useMemo(() => fold(diagram, folded), [diagram, folded]);
  const task = tasks.get(selected ?? "");
  return (
    <>
      <div class="task-graph">
        <Canvas
          diagram={shown}
          overlay={{ counts }}
          selected={selected}
          onChoose={({ id }) => select(id === selected ? undefined : id)}
          onFold={(id) => setFolded(toggled(folded, id))}
        />
      </div>
      {tasks.size > MOST_TASKS && (
        <p class="muted">{t("The first {0} of {1} are drawn.", MOST_TASKS, formatCount(tasks.size))}</p>
      )}
      {task !== undefined && <Value value={task} />}
    </>
  );
}
