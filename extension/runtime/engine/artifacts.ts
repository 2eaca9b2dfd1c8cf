import { type ErrorCode, WorkflowError } from "../../protocol/errors";
import type { ArtifactOptions, ArtifactVersion, EngineEvent, StepId, RunEvent } from "../../protocol/events";
import { canonicalJson, isJsonObject, type Json } from "../../base/json";
import type { ArtifactKind, DashboardKind } from "../../protocol/script";
import { formatBytes } from "../../wording/words";
import { specProblems } from "./dashboardSpec";
import { byteLength, LIMITS } from "./limits";
import type { ArtifactPort, ArtifactSource } from "./ports";

/** A run's artifacts: their ids, kinds, versions and caps. */
export class Artifacts {
  private readonly latest = new Map<string, ArtifactVersion>();
  private readonly byStep = new Map<StepId, ArtifactVersion>();

  constructor(
    history: readonly RunEvent[],
    private readonly store: ArtifactPort,
    private readonly record: (event: EngineEvent) => void,
  ) {
    for (const event of history) if (event.type === "artifact-published") this.remember(event.nodeId, event);
  }

  isDashboard(artifactId: string): boolean {
    return this.latest.get(artifactId)?.spec !== undefined;
  }

  declare(nodeId: StepId, artifactId: string, kind: DashboardKind, given: Json | undefined): void {
    const spec = isJsonObject(given) ? given : {};
    const problems = specProblems(kind, spec);
    if (byteLength(JSON.stringify(spec)) > LIMITS.specBytes) {
      problems.push(`it is over ${formatBytes(LIMITS.specBytes)}`);
    }
    if (problems.length > 0)
      fail("ArtifactSpecInvalid", artifactId, `has a bad spec: ${problems.join("; ")}.`);
    const earlier = this.latest.get(artifactId);
    if (earlier?.kind === kind) {
      if (canonicalJson(earlier.spec) === canonicalJson(spec)) return;
      fail("ArtifactRedeclared", artifactId, "was already declared with another spec. Declare it once.");
    }
    const options = readOptions(artifactId, spec, "ArtifactSpecInvalid");
    this.add(nodeId, { ...this.nextVersion(artifactId, kind, options), spec });
  }

  /** Call for one artifact at a time, so that versions follow the order of the calls. `ifMissing` may give a text to publish in place of a file. */
  async publish(
    nodeId: StepId,
    artifactId: string,
    kind: "file" | "markdown",
    args: Json[],
    ifMissing: (path: string) => string | undefined,
  ): Promise<Json> {
    // A crash may have come between the publication and the step's settlement.
    if (!this.byStep.has(nodeId)) {
      const [, content, given] = args;
      const source = readSource(artifactId, kind, content);
      const options = readOptions(artifactId, given, "ArtifactTooLarge");
      this.nextVersion(artifactId, kind, options);
      const name = `${this.byStep.size + 1}-${artifactId}`;
      let placeholder: string | undefined;
      const stored = await this.store.store(name, source).catch((error: WorkflowError) => {
        if (error.code === "ArtifactSourceMissing" && source.kind === "file")
          placeholder = ifMissing(source.path);
        if (placeholder === undefined) throw error;
        return this.store.store(name, { kind: "markdown", content: placeholder });
      });
      if (!placeholder && isJsonObject(given) && typeof given.contentType === "string")
        stored.contentType = given.contentType;
      // Checked again, since a dashboard may have been declared meanwhile.
      this.add(nodeId, { ...this.nextVersion(artifactId, kind, options), ...stored });
    }
    return { id: artifactId, version: this.byStep.get(nodeId)!.version };
  }

  private nextVersion(artifactId: string, kind: ArtifactKind, options: ArtifactOptions): ArtifactVersion {
    const earlier = this.latest.get(artifactId);
    const primary = [...this.latest.values()].find((artifact) => artifact.primary)?.artifactId;
    if (earlier && earlier.kind !== kind) {
      fail("ArtifactKindMismatch", artifactId, `is already a ${earlier.kind}. Give the ${kind} another id.`);
    }
    if (!earlier && this.latest.size >= LIMITS.artifactIds) {
      fail(
        "ArtifactCapExceeded",
        artifactId,
        `would pass the cap of ${LIMITS.artifactIds} artifacts in a run.`,
      );
    }
    if (earlier && earlier.version >= LIMITS.artifactVersions) {
      fail("ArtifactVersionCapExceeded", artifactId, `already has ${LIMITS.artifactVersions} versions.`);
    }
    if (options.primary && primary !== undefined && primary !== artifactId) {
      fail("ArtifactPrimaryConflict", artifactId, `cannot be primary, because "${primary}" is.`);
    }
    const version = (earlier?.version ?? 0) + 1;
    return { artifactId, kind, version, ...options, primary: options.primary || earlier?.primary };
  }

  private add(nodeId: StepId, version: ArtifactVersion): void {
    this.record({ type: "artifact-published", nodeId, ...version });
    this.remember(nodeId, version);
  }

  private remember(nodeId: StepId, version: ArtifactVersion): void {
    this.latest.set(version.artifactId, version);
    this.byStep.set(nodeId, version);
  }
}

function fail(code: ErrorCode, artifactId: string, problem: string): never {
  throw new WorkflowError(code, `Artifact "${artifactId}" ${problem}`);
}

function readSource(
  artifactId: string,
  kind: "file" | "markdown",
  content: Json | undefined,
): ArtifactSource {
  if (typeof content !== "string") fail("DriverError", artifactId, "needs a string as its second argument.");
  if (kind === "file") return { kind, path: content };
  if (byteLength(content) > LIMITS.markdownBytes) {
    const cap = formatBytes(LIMITS.markdownBytes);
    fail("ArtifactTooLarge", artifactId, `is over ${cap} of Markdown. Publish it with artifact.file.`);
  }
  return { kind, content };
}

function readOptions(artifactId: string, given: Json | undefined, code: ErrorCode): ArtifactOptions {
  const options = isJsonObject(given) ? given : {};
  const text = (key: string, cap: number) => {
    const value = options[key];
    if (typeof value !== "string") return undefined;
    return value.length <= cap ? value : fail(code, artifactId, `has a ${key} of over ${cap} characters.`);
  };
  return {
    title: text("title", LIMITS.titleLength),
    description: text("description", LIMITS.descriptionLength),
    primary: options.primary === true || undefined,
  };
}
