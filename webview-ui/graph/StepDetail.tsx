import { t } from "@vscode/l10n";
import { groupBy } from "../../extension/base/groupBy";
import type { Site } from "../../extension/protocol/script";
import { schemaText } from "../../extension/wording/schemaText";
import { siteHint } from "../../extension/wording/sites";
import { Button, Icon, IconButton } from "../components/controls";
import { send } from "../host";
import { traitsOf } from "./TileView";
import type { Diagram, Tile } from "./diagram";
import type { ScriptIndex } from "./ScriptIndex";

function SiteDetail({ site, tile, index }: { site: Site; tile: Tile; index: ScriptIndex }) {
  const schema = index.manifest.schemas[site.id];
  const isComputed = index.manifest.computedSchemas?.includes(site.id);
  const texts = new Set(tile.given?.filter((each) => each.site === site.id).map(({ text }) => text));
  const step = index.graphs.causal.steps.find(({ siteId }) => siteId === site.id)!;
  return (
    <>
      <h3>
        {site.kind === "ask" ? t("Instructions") : index.tileOf(step).title}
        <Button look="link" onClick={() => send({ type: "reveal", range: site })}>
          {t("{0}, line {1}", site.within?.workflow ?? siteHint(site), (site.within ?? site).line)}
        </Button>
      </h3>
      {[...texts].map((text) => (
        <p key={text} class="verbatim">
          {text}
        </p>
      ))}
      {(schema || site.kind === "ask") && <h3>{t("Answers with")}</h3>}
      {schema ? (
        <pre>{schemaText(schema)}</pre>
      ) : (
        site.kind === "ask" && (
          <p>{isComputed ? t("What its options ask for during the run") : t("Free text")}</p>
        )
      )}
    </>
  );
}

/** The tile's arrows in words, with the labels that the drawing may have had to cut. */
function Arrows({ tile, diagram: { tiles, links, heldBack = [] } }: { tile: Tile; diagram: Diagram }) {
  const titles = new Map(tiles.map(({ id, title }) => [id, title]));
  const own = [...links, ...heldBack].filter(({ from, to }) => from === tile.id || to === tile.id);
  const alike = groupBy(own, ({ to, meaning, label }) => JSON.stringify([to === tile.id, meaning, label]));
  if (own.length === 0) return null;
  return (
    <>
      <h3>{t("Arrows")}</h3>
      <ul>
        {[...alike].map(([key, same]) => {
          const { meaning, label } = same[0]!;
          const ends = (["from", "to"] as const).map((end) => [
            ...new Set(same.map((link) => titles.get(link[end]))),
          ]);
          return (
            <li key={key}>
              {ends.map((names) => names.join(t(", "))).join(" → ")}{" "}
              <span class="muted">{label ? t("{0}: {1}", meaning, label) : meaning}</span>
            </li>
          );
        })}
      </ul>
    </>
  );
}

export function StepDetail({
  tile,
  diagram,
  index,
  onClose,
}: {
  tile: Tile;
  diagram: Diagram;
  index: ScriptIndex;
  onClose: () => void;
}) {
  const traits = traitsOf(tile).join(" · ");
  return (
    <section class="step-detail" aria-label={t("Selected step")} tabIndex={0}>
      <div class="row">
        {tile.icon && <Icon name={tile.icon} />}
        <strong class="grow">{tile.title}</strong>
        <IconButton icon="close" label={t("Close step")} onClick={onClose} />
      </div>
      {traits && <p class="muted">{traits}</p>}
      {tile.sites.map((id) => {
        const site = index.sites.get(id);
        return site && <SiteDetail key={id} site={site} tile={tile} index={index} />;
      })}
      <Arrows tile={tile} diagram={diagram} />
    </section>
  );
}
