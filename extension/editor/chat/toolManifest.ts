import type * as vscode from "vscode";
import type { JsonSchema } from "../../base/schema";

export interface DeclaredTool {
  name: string;
  displayName: string;
  inputSchema: JsonSchema;
}

/** The manifest's schemas are what the model is shown, so they are also what its input is checked against. */
export function declaredTools({ extension }: vscode.ExtensionContext): DeclaredTool[] {
  const manifest = extension.packageJSON as { contributes: { languageModelTools: DeclaredTool[] } };
  return manifest.contributes.languageModelTools;
}
