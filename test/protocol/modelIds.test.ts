import { expect, test } from "vitest";
import { chooseModel, resolveModels } from "../../extension/protocol/modelIds";

const script = (...models: string[]) => ({ sites: [{ kind: "ask" }], models });
const fieldsOf = (named, settings, ids, isComplete = true) =>
  resolveModels(script(...named), { modelMap: {}, ...settings }, { ids, isComplete }).problems.map(
    ({ field }) => field,
  );

test.each([
  [undefined, {}, { id: "v/default", effort: "low" }],
  ["v/m$high", {}, { id: "v/m", effort: "high" }],
  ["v/m$high", { "v/m": "w/n" }, { id: "w/n", effort: "high" }],
  ["v/m$high", { "v/m$high": "w/n" }, { id: "w/n", effort: "high" }],
  ["v/m$high", { "v/m": "w/n$off" }, { id: "w/n", effort: "off" }],
  ["v/m$high", { "v/m": "w/n", "v/m$high": "w/big" }, { id: "w/big", effort: "high" }],
  ["constructor", {}, { id: "constructor" }],
])("%s with %j", (named, modelMap, chosen) => {
  expect(chooseModel(named, { model: "v/default$low", modelMap })).toEqual(chosen);
});

test("a level does not make an available model unavailable", () => {
  expect(fieldsOf(["v/m$high"], { model: "v/m$low" }, ["v/m"])).toEqual([]);
  expect(fieldsOf(["x/y"], { model: "v/m", modelMap: { "x/y": "v/m$high" } }, ["v/m"])).toEqual([]);
});

test("a name stands for the one model that differs only by its provider", () => {
  const { modelMap } = resolveModels(
    script("a/m$high"),
    { modelMap: {} },
    { ids: ["b/m"], isComplete: true },
  );
  expect(chooseModel("a/m$high", { modelMap })).toEqual({ id: "b/m", effort: "high" });
  expect(fieldsOf(["a/m"], {}, ["b/m", "c/m"])).toEqual(["model:a/m"]);
});

test("the user's own choice is trusted only where the list may be incomplete", () => {
  const settings = { model: "unlisted", modelMap: { a: "unlisted" } };
  expect(fieldsOf(["a", "b"], settings, ["v/m"], true)).toEqual(["model", "model:a", "model:b"]);
  expect(fieldsOf(["a", "b"], settings, ["v/m"], false)).toEqual(["model:b"]);
});
