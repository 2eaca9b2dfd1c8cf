import { t } from "@vscode/l10n";
import ts from "typescript";
import type { CommandCall } from "../../../extension/protocol/script";
import { Code } from "../codes";
import { isOnWorktree, worldOpOf } from "../facade/members";
import { constantText } from "../symbols";
import { unwrap } from "../syntax";
import { describeOptions } from "./commandOptions";
import { requireLiteral, type RuleContext } from "./context";

const computedAdvice = () =>
  t(
    'Name the program with a string literal, as in world.run("npm", ["test"]), because the user approves each command before the run. To choose between programs, write one call for each. Arguments may be computed.',
  );

export function checkCommands(context: RuleContext): CommandCall[] {
  return context.table.calls.flatMap(({ call, id, member }) => {
    if (worldOpOf(member) !== "run") return [];
    const [command, args, options] = call.arguments;
    const program = requireLiteral(context, Code.computedCommand, command!, computedAdvice());
    if (program?.trim() === "")
      context.findings.add(Code.computedCommand, command!, t("Name a program to run."));
    return program
      ? [
          {
            siteId: id!,
            program,
            args: args ? describeArgs(context.checker, args) : [],
            ...describeOptions({ script: context, table: context.table }, options),
            ...(isOnWorktree(member) && { inWorktree: true as const }),
          },
        ]
      : [];
  });
}

function describeArgs(checker: ts.TypeChecker, written: ts.Expression): CommandCall["args"] {
  const list = unwrap(written);
  if (ts.isSpreadElement(list)) return [{ text: list.getText(), literal: false }];
  if (ts.isIdentifier(list) && list.text === "undefined") return [];
  if (!ts.isArrayLiteralExpression(list)) return [{ text: `...${written.getText()}`, literal: false }];
  return list.elements.map((element) => {
    // A program for `node -e` is often kept in a constant, whose name would tell an approver nothing.
    const value = constantText(checker, element);
    return { text: value ?? element.getText(), literal: value !== undefined };
  });
}
