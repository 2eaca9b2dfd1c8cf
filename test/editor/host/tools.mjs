import assert from "node:assert/strict";
import * as vscode from "vscode";
import { call } from "../scriptedModel.mjs";
import { finish, model, open, read, replies, test } from "./harness.mjs";

const ASK = 'return await agent("a").ask("Work.");';
const results = () => model.requests.at(-1).results;

test("tools read, search and edit unsaved text, and leave it unsaved", async () => {
  const editor = await open("draft 草稿.txt", "\uFEFFsaved\r\nlast\r\n");
  await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), "typed\n"));
  const path = "draft 草稿.txt";
  replies(
    call("read_file", { path }),
    call("search", { pattern: "typed" }),
    call("edit_file", { path, oldText: "last", newText: "edited" }),
    "done",
  );
  await finish(ASK);
  assert.match(results()[0], /typed/);
  assert.match(results()[1], /草稿.txt:2:typed/);
  assert.equal(editor.document.getText(), "saved\r\ntyped\r\nedited\r\n");
  assert.ok(editor.document.isDirty);
  assert.equal(read(path), "\uFEFFsaved\r\nlast\r\n");
  await editor.document.save();
  assert.equal(read(path), "\uFEFFsaved\r\ntyped\r\nedited\r\n");
});

test("another extension's tool is neither offered nor run unless granted", async () => {
  replies(call("scripted_add", { a: 2, b: 3 }), "done");
  await finish(ASK);
  assert.ok(!model.requests[0].tools.some(({ name }) => name.startsWith("scripted")));
  assert.doesNotMatch(results()[0], /sum=/);
});

test("a granted tool runs, its input is checked, and its failure reaches the model", async () => {
  replies(
    call("scripted_add", { a: 2, b: 3 }),
    call("scripted_add", { a: "two" }),
    call("scripted_fail", {}),
    "done",
  );
  assert.equal((await finish(ASK, { externalTools: ["scripted_add", "scripted_fail"] })).value, "done");
  assert.equal(results()[0], "sum=5");
  assert.match(results()[1], /Bad arguments/);
  assert.match(results()[2], /The tool broke/);
});
