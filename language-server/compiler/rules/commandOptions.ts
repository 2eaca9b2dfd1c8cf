import ts from "typescript";
import type { CommandCall, CommandWord } from "../../../extension/protocol/script";
import { isUnchanged, type Source } from "../analysis/texts/unchanged";
import { constantText, constInitializer, unionMembers } from "../symbols";
import { propertyValue, unwrap } from "../syntax";

/** A command's `cwd` and `env`, for approval. The engine refuses either where this finds none. */
export function describeOptions(
  source: Source,
  options: ts.Expression | undefined,
): Pick<CommandCall, "cwd" | "env"> {
  if (!options) return {};
  const { checker } = source.script;
  const wordOf = (value: ts.Expression): CommandWord => {
    const text = constantText(checker, value);
    return { text: text ?? value.getText(), literal: text !== undefined };
  };
  const literal = plainObject(source, options);
  if (!literal) {
    const computed = (key: string) => ({ text: `${options.getText()}.${key}`, literal: false });
    return {
      ...(mayHave(checker, options, "cwd") && { cwd: computed("cwd") }),
      ...(mayHave(checker, options, "env") && { env: [{ value: computed("env") }] }),
    };
  }
  const [cwd, env] = [propertyValue(literal, "cwd"), propertyValue(literal, "env")];
  const variables = env && plainObject(source, env);
  const listed = variables?.properties.map((property) => {
    const name = (property.name as ts.Identifier).text;
    return { name, value: wordOf(propertyValue(variables, name)!) };
  });
  return {
    ...(cwd && { cwd: wordOf(cwd) }),
    ...(env && { env: listed ?? [{ value: { text: env.getText(), literal: false } }] }),
  };
}

/** The object as written, if every member is a plain key with a value, and nothing can change it before the call. */
function plainObject(source: Source, written: ts.Expression) {
  const name = unwrap(written);
  const constant = constInitializer(source.script.checker, name);
  const object = unwrap(constant ?? name);
  if (!ts.isObjectLiteralExpression(object)) return undefined;
  const isPlain = object.properties.every(
    (member) =>
      (ts.isPropertyAssignment(member) || ts.isShorthandPropertyAssignment(member)) &&
      !ts.isComputedPropertyName(member.name),
  );
  return isPlain && (!constant || isUnchanged(source, constant.parent as ts.VariableDeclaration))
    ? object
    : undefined;
}

function mayHave(checker: ts.TypeChecker, options: ts.Expression, key: string): boolean {
  return unionMembers(checker.getTypeAtLocation(options)).some(
    (type) => type.flags & ts.TypeFlags.Any || type.getProperty(key) || type.getStringIndexType(),
  );
}
