import ts from "typescript";
import type { CommandCall, CommandWord } from "../../../extension/protocol/script";
import { constantText, constInitializer, unionMembers } from "../symbols";
import { propertyValue, unwrap } from "../syntax";

/** A command's `cwd` and `env`, for approval. The engine refuses either where this finds none. */
export function describeOptions(
  checker: ts.TypeChecker,
  options: ts.Expression | undefined,
): Pick<CommandCall, "cwd" | "env"> {
  if (!options) return {};
  const wordOf = (value: ts.Expression): CommandWord => {
    const text = constantText(checker, value);
    return { text: text ?? value.getText(), literal: text !== undefined };
  };
  const literal = plainObject(checker, options);
  if (!literal) {
    const computed = (key: string) => ({ text: `${options.getText()}.${key}`, literal: false });
    return {
      ...(mayHave(checker, options, "cwd") && { cwd: computed("cwd") }),
      ...(mayHave(checker, options, "env") && { env: [{ value: computed("env") }] }),
    };
  }
  const [cwd, env] = [propertyValue(literal, "cwd"), propertyValue(literal, "env")];
  const variables = env && plainObject(checker, env);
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
function plainObject(checker: ts.TypeChecker, written: ts.Expression) {
  const name = unwrap(written);
  const constant = constInitializer(checker, name);
  const object = unwrap(constant ?? name);
  if (!ts.isObjectLiteralExpression(object)) return undefined;
  const isPlain = object.properties.every(
    (member) =>
      (ts.isPropertyAssignment(member) || ts.isShorthandPropertyAssignment(member)) &&
      !ts.isComputedPropertyName(member.name),
  );
  return isPlain && !(constant && mayBeChanged(name as ts.Identifier)) ? object : undefined;
}

/** Whether the text ever reaches into the object, as `options.cwd = …` and `Object.assign(options, …)` do. */
function mayBeChanged(name: ts.Identifier): boolean {
  const word = name.text.replaceAll("$", "\\$");
  return new RegExp(`(?<![\\w$.])${word}\\s*[.[]|assign\\(\\s*${word}\\b`).test(name.getSourceFile().text);
}

function mayHave(checker: ts.TypeChecker, options: ts.Expression, key: string): boolean {
  return unionMembers(checker.getTypeAtLocation(options)).some(
    (type) => type.flags & ts.TypeFlags.Any || type.getProperty(key) || type.getStringIndexType(),
  );
}
