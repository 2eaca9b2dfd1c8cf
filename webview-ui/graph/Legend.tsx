import { t } from "@vscode/l10n";
import { Icon } from "../components/controls";
import type { Diagram } from "./diagram";
import { Arrow } from "./Links";

const SAMPLE = [
  { x: 1, y: 6 },
  { x: 29, y: 6 },
];

/** Explains only what the diagram uses. */
export function Legend({ diagram: { tiles, links, heldBack = [] } }: { diagram: Diagram }) {
  const styles = new Map(links.map(({ meaning, style }) => [meaning, style]));
  return (
    <ul class="legend" aria-label={t("Legend")}>
      {[...styles].map(([meaning, style]) => (
        <li key={meaning}>
          <svg width="31" height="12" aria-hidden="true">
            <Arrow style={style} points={SAMPLE} />
          </svg>
          {meaning}
        </li>
      ))}
      {tiles.some((tile) => tile.stack) && (
        <li>
          <span class="swatch stack" /> {t("many at once")}
        </li>
      )}
      {tiles.some((tile) => tile.maybe) && (
        <li>
          <span class="swatch maybe" /> {t("may not run")}
        </li>
      )}
      {tiles.some((tile) => tile.loops) && (
        <li>
          <Icon name="sync" /> {t("repeats")}
        </li>
      )}
      {heldBack.length > 0 && <li>{t("Select a step for all its arrows")}</li>}
    </ul>
  );
}
