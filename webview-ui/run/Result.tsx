import { t } from "@vscode/l10n";
import { looseReports, mainArtifact, reportOf } from "../../extension/protocol/state/outcome";
import { Section } from "../components/controls";
import { Markdown } from "../components/Markdown";
import { Value } from "../components/Value";
import { Dashboard } from "../dashboards/Dashboard";
import { ArtifactPreview, Artifacts, canPreview } from "./Artifacts";
import { Findings, ReportDetails } from "./Report";
import type { RunModel } from "./RunModel";

/** What the person came for, in the order in which it is read: verdict, findings, main artifact, the rest. */
export function Result({ run }: { run: RunModel }) {
  const { state } = run;
  const { value } = state;
  const report = reportOf(value);
  const main = mainArtifact(state);
  const previewed = main && canPreview(main) ? main : undefined;
  const documents = state.artifacts.filter(({ spec }) => !spec);
  const isAllShown = documents.length === 1 && previewed;
  // A run that failed or returned nothing may still have reported what it found.
  const reported = value === undefined ? looseReports(state) : [];
  const returned = !report && value !== undefined && (
    <Section title={t("Returned")}>
      <div class={typeof value === "string" ? "conclusion" : undefined}>
        <Value value={value} />
      </div>
    </Section>
  );
  const isBrief = typeof value !== "object";
  return (
    <>
      {report?.verdict && (
        <Section title={t("Conclusion")}>
          <div class="conclusion">
            <Markdown text={report.verdict} />
          </div>
        </Section>
      )}
      {report?.findings && <Findings findings={report.findings} />}
      {isBrief && returned}
      {previewed && <ArtifactPreview key={previewed.file} artifact={previewed} />}
      {main?.spec && <Dashboard artifact={main} items={run.itemsOf(main.artifactId)} />}
      {!isAllShown && <Artifacts documents={documents} />}
      {!isBrief && returned}
      {report && <ReportDetails report={report} />}
      {reported.length > 0 && (
        <Section title={t("Reported")}>
          <Value value={reported} />
        </Section>
      )}
      {value === undefined && !main && reported.length === 0 && (
        <p class="muted">{t("The script returned nothing.")}</p>
      )}
    </>
  );
}
