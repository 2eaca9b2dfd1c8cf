import ts from "typescript";
import type { Attempt } from "../trace";
import type { Frame } from "./frame";
import { closure, giveBack } from "./functions";
import { declare, executeLoop } from "./loops";
import { classValue } from "./objects";
import { bind } from "./patterns";
import { Cell } from "./solver";

export function execute(frame: Frame, node: ts.Statement): void {
  if (ts.isExpressionStatement(node)) frame.evaluate(node.expression);
  else if (ts.isVariableStatement(node)) declare(frame, node.declarationList);
  else if (ts.isBlock(node)) frame.block(undefined, () => executeAll(frame, node.statements));
  else if (ts.isIfStatement(node)) executeIf(frame, node);
  else if (ts.isIterationStatement(node, false)) frame.block(node, () => executeLoop(frame, node));
  else if (ts.isTryStatement(node)) executeTry(frame, node);
  else if (ts.isSwitchStatement(node)) frame.block(node, () => executeSwitch(frame, node));
  else if (ts.isLabeledStatement(node)) frame.block(node, () => frame.execute(node.statement));
  else if (ts.isReturnStatement(node)) {
    giveBack(frame, frame.evaluate(node.expression));
    const target = ts.findAncestor(node, ts.isFunctionLike) as ts.FunctionLikeDeclaration;
    const isLast = node.parent === target.body && (node.parent as ts.Block).statements.at(-1) === node;
    if (!isLast) frame.emit({ kind: "jump", target, via: "return" });
    frame.variables.jump();
  } else if (ts.isBreakOrContinueStatement(node)) {
    const target = targetOf(node);
    frame.emit({ kind: "jump", target, via: ts.isBreakStatement(node) ? "break" : "continue" });
    frame.variables.jump(target);
  } else if (ts.isThrowStatement(node)) {
    frame.heap.flow(frame.guarded(frame.evaluate(node.expression)), frame.thrown);
    frame.emit({ kind: "throw" });
    frame.variables.jump();
  } else if (ts.isFunctionDeclaration(node) && node.body && node.name) {
    frame.assign(node.name, closure(frame, node));
  } else if (ts.isClassDeclaration(node) && node.name) frame.assign(node.name, classValue(frame, node));
}

function executeAll(frame: Frame, statements: readonly ts.Statement[]): void {
  const outerTests = frame.tests.length;
  for (const statement of statements) frame.execute(statement);
  frame.tests.length = outerTests;
}

function executeIf(frame: Frame, node: ts.IfStatement): void {
  const { expression: condition, thenStatement, elseStatement } = node;
  const test = frame.evaluate(condition);
  frame.choose(test, [
    { condition, node: thenStatement, build: () => frame.execute(thenStatement) },
    { condition, node: elseStatement ?? node, prefix: "not ", build: () => frame.execute(elseStatement) },
  ]);
  // `if (…) continue` filters what the rest of its block writes.
  const last = ts.isBlock(thenStatement) ? thenStatement.statements.at(-1) : thenStatement;
  if (last && ts.isContinueStatement(last) && ts.isBlock(node.parent)) frame.tests.push(test);
}

function executeSwitch(frame: Frame, node: ts.SwitchStatement): void {
  const { clauses } = node.caseBlock;
  const compared = [node, ...clauses.filter(ts.isCaseClause)].map((part) => frame.evaluate(part.expression));
  const arms = clauses.map((clause) => ({
    node: clause,
    ...(ts.isCaseClause(clause) ? { prefix: "case ", condition: clause.expression } : { prefix: "default" }),
    fallsThrough: clause !== clauses.at(-1),
    build: () => executeAll(frame, clause.statements),
  }));
  const unmatched = clauses.some(ts.isDefaultClause) ? [] : [{ node, prefix: "default" }];
  frame.choose(frame.heap.verdict(compared), [...arms, ...unmatched]);
}

function executeTry(frame: Frame, { tryBlock, catchClause, finallyBlock }: ts.TryStatement): void {
  const { variables } = frame;
  const error = catchClause ? new Cell() : frame.thrown;
  const op: Attempt = { kind: "try", body: [], finalizer: [] };
  const anywhere = variables.attempt(() => {
    const thrown = variables.attempt(() => (op.body = frame.capture(() => frame.execute(tryBlock), error)));
    if (!catchClause) return;
    const end = variables.save();
    variables.resume(thrown);
    const body = frame.capture(() => {
      if (catchClause.variableDeclaration) bind(frame, catchClause.variableDeclaration.name, error);
      frame.execute(catchClause.block);
    });
    op.handler = { node: catchClause, error, body };
    variables.resume(end, variables.save());
  });
  if (finallyBlock)
    variables.finalize(anywhere, () => (op.finalizer = frame.capture(() => frame.execute(finallyBlock))));
  frame.emit(op);
}

/** A `break` lands after its statement, and a `continue` after its loop's body. */
function targetOf(jump: ts.BreakOrContinueStatement): ts.Node {
  const isBreak = ts.isBreakStatement(jump);
  let target = ts.findAncestor(jump, (node) =>
    jump.label
      ? ts.isLabeledStatement(node) && node.label.text === jump.label.text
      : ts.isIterationStatement(node, false) || (isBreak && ts.isSwitchStatement(node)),
  )!;
  if (isBreak) return target;
  while (ts.isLabeledStatement(target)) target = target.statement;
  return (target as ts.IterationStatement).statement;
}
