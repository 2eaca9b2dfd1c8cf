import ts from "typescript";
import type { RunnableScript } from "../../../extension/protocol/script";
import { isOneOf, NAMESPACES } from "../facade/members";
import type { TypedScript } from "../program";
import type { SiteTable } from "../sites";
import { facadeName } from "../symbols";
import { hostCalls } from "./hostCalls";
import { alignLines } from "./lines";

/** Erases types and turns facade calls into `__host` calls that carry their site ids. */
export function lower(script: TypedScript, table: SiteTable): Pick<RunnableScript, "code" | "sourceLines"> {
  const { program, file, checker } = script;
  const isNamespace = (node: ts.Node) =>
    ts.isIdentifier(node) && isOneOf(NAMESPACES, facadeName(checker.getSymbolAtLocation(node)));
  const output = { code: "", map: "" };
  program.emit(
    file,
    (name, text) => (output[name.endsWith(".map") ? "map" : "code"] = text),
    undefined,
    false,
    {
      before: [hostCalls(table, isNamespace)],
      after: [() => unwrapBody],
    },
  );
  return alignLines(
    script,
    output.code.slice(0, output.code.lastIndexOf("//# sourceMappingURL")),
    output.map,
  );
}

/** Keeps what the emitter put before the wrapper: "use strict", and any helpers. */
function unwrapBody(file: ts.SourceFile | ts.Bundle): ts.SourceFile {
  const { statements } = file as ts.SourceFile;
  const wrapper = statements.findLast(ts.isFunctionDeclaration)!;
  return ts.factory.updateSourceFile(file as ts.SourceFile, [
    ...statements.slice(0, -1),
    ...wrapper.body!.statements,
  ]);
}
