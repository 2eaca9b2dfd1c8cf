import { after, before, test } from "node:test";
import { PanelPage } from "./panelsKit.mjs";
import { openEditor } from "./rig.mjs";

/** Opens one editor for a test file. Each scenario gets it tidy, with the panel that was opened last. */
export function scenariosIn(options) {
  let editor, viewport;
  before(async () => {
    editor = await openEditor(options);
    viewport = editor.page.viewportSize();
  });
  after(() => editor?.close());
  return (name, body) =>
    test(name, async (t) => {
      await editor.page.setViewportSize(viewport);
      await editor.scenario(t, async () => {
        const panel = new PanelPage(editor);
        await panel.clickThroughToasts();
        await body(editor, panel);
      });
    });
}
