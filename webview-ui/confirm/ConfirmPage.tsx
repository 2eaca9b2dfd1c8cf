import { t } from "@vscode/l10n";
import { Empty } from "../components/controls";
import { HostProblem } from "../components/HostProblem";
import { useLatestMessage } from "../host";
import { Confirmation } from "./Confirmation";

export function ConfirmPage() {
  const offer = useLatestMessage("offer")?.offer;
  const script = useLatestMessage("script")?.script;
  const available = useLatestMessage("models");
  return (
    <main class="page confirm">
      <HostProblem />
      {offer && script ? (
        <Confirmation
          offer={offer}
          script={script}
          models={available?.models}
          externalTools={available?.externalTools ?? []}
        />
      ) : (
        <Empty>{t("Checking the script…")}</Empty>
      )}
    </main>
  );
}
