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
  let test: Value;
  const head = frame.capture(() => testsLast || (test = frame.evaluate(subject)));
  const body = frame.capture(() => {
    round();
    frame.evaluate(counted?.incrementor);
    if (testsLast) test = frame.evaluate(subject);
  });
  const entered = testsLast || !subject || (counted && firstTestPasses(frame.interpreter.script, counted));
  frame.emit({ kind: "loop", style: "condition", node, subject, test, entered, head, body });
}

function executeEach(frame: Frame, node: ts.ForInOrOfStatement, round: () => void): void {
  const { heap } = frame;
  const { initializer, expression: subject } = node;
  const collection = frame.evaluate(subject);
  const test = ts.isForInStatement(node) ? heap.load(collection, SLOT.keys) : heap.elements(collection);
  const body = frame.capture(() => {
    const item = ts.isForOfStatement(node) && node.awaitModifier ? frame.await(test) : test;
    if (ts.isVariableDeclarationList(initializer)) {
      bind(frame, initializer.declarations[0]!.name, item, isConst(initializer));
    } else bind(frame, initializer, item);
    round();
  });
  frame.emit({ kind: "loop", style: "for-of", node, subject, test, collection, head: [], body });
  if (collection && ts.isForOfStatement(node) && node.awaitModifier) {
    frame.emit({ kind: "await", value: collection, of: "stream" });
  }
}
