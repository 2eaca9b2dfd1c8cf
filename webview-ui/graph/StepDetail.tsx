import { t } from "@vscode/l10n";
import { schemaText } from "../../extension/wording/schemaText";
import type { Site } from "../../extension/protocol/script";
import { commandLine } from "../../extension/wording/words";
import { Button, Icon, IconButton } from "../components/controls";
import { send } from "../host";
import { traitsOf } from "./TileView";
import type { Tile } from "./diagram";
import { instructionsText } from "./instructionsText";
import type { ScriptIndex } from "./ScriptIndex";

function SiteDetail({ site, index, fallback }: { site: Site; index: ScriptIndex; fallback?: string }) {
  const command = index.commands.get(site.id);
  const schema = index.manifest.schemas[site.id];
  const text =
    site.kind === "ask"
      ? instructionsText(site.instructions)
      : command
        ? commandLine(command.program, command.args, command)
        : fallback;
  return (
    <>
      <h3>
        {site.kind === "ask" ? t("Instructions") : t("Does")}
        <Button look="link" onClick={() => send({ type: "reveal", range: site })}>
          {t("{0}, line {1}", site.id, site.line)}
        </Button>
      </h3>
      <p class="verbatim">{text}</p>
      {(schema || site.kind === "ask") && <h3>{t("Answers with")}</h3>}
      {schema ? <pre>{schemaText(schema)}</pre> : site.kind === "ask" && <p>{t("Free text")}</p>}
    </>
  );
}

export function StepDetail({
  tile,
  index,
  onClose,
}: {
  tile: Tile;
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
        return site && <SiteDetail key={id} site={site} index={index} fallback={tile.text} />;
      })}
    </section>
  );
}
