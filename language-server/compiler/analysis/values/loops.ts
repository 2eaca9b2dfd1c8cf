import ts from "typescript";
import { firstTestPasses } from "../constants";
import type { Frame } from "./frame";
import { SLOT } from "./heap";
import { bind } from "./patterns";
import type { Value } from "./solver";

const isConst = (list: ts.VariableDeclarationList) => (list.flags & ts.NodeFlags.Const) !== 0;

export function declare(frame: Frame, list: ts.VariableDeclarationList): void {
  for (const { name, initializer } of list.declarations) {
    if (initializer) bind(frame, name, frame.evaluate(initializer), isConst(list));
    else if (list.flags & ts.NodeFlags.Let) bind(frame, name, undefined);
  }
}

export function executeLoop(frame: Frame, node: ts.IterationStatement): void {
  const round = () => frame.block(node.statement, () => frame.execute(node.statement));
  if (ts.isForOfStatement(node) || ts.isForInStatement(node)) return executeEach(frame, node, round);

  const counted = ts.isForStatement(node) ? node : undefined;
  if (counted?.initializer && ts.isVariableDeclarationList(counted.initializer)) {
    declare(frame, counted.initializer);
  } else frame.evaluate(counted?.initializer as ts.Expression | undefined);

  const written = counted ? counted.condition : (node as ts.WhileStatement | ts.DoStatement).expression;
  const subject = written?.kind === ts.SyntaxKind.TrueKeyword ? undefined : written;
  const testsLast = ts.isDoStatement(node);
  const entered = testsLast || !subject || (counted && firstTestPasses(frame.interpreter.script, counted));
  const { variables } = frame;
  variables.loop(() => {
    let test: Value;
    const untested = variables.save();
    const head = frame.capture(() => testsLast || (test = frame.evaluate(subject)));
    const tested = variables.save();
    const body = frame.capture(() => {
      round();
      frame.evaluate(counted?.incrementor);
      if (testsLast) test = frame.evaluate(subject);
    });
    frame.emit({ kind: "loop", style: "condition", node, subject, test, entered, head, body });
    return !subject ? [] : entered && tested === untested ? [variables.save()] : [tested];
  });
}

function executeEach(frame: Frame, node: ts.ForInOrOfStatement, round: () => void): void {
  const { heap } = frame;
  const { initializer, expression: subject } = node;
  const collection = frame.evaluate(subject);
  const test = ts.isForInStatement(node) ? heap.load(collection, SLOT.keys) : heap.elements(collection);
  frame.variables.loop(() => {
    const top = frame.variables.save();
    const body = frame.capture(() => {
      const item = ts.isForOfStatement(node) && node.awaitModifier ? frame.await(test) : test;
      if (ts.isVariableDeclarationList(initializer)) {
        bind(frame, initializer.declarations[0]!.name, item, isConst(initializer));
      } else bind(frame, initializer, item);
      round();
    });
    frame.emit({ kind: "loop", style: "for-of", node, subject, test, collection, head: [], body });
    return [top];
  });
  if (collection && ts.isForOfStatement(node) && node.awaitModifier) {
    frame.emit({ kind: "await", value: collection, of: "stream" });
  }
}
