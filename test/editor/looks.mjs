// With DWF_TEST_LOOKS=1, tests photograph their screens in each theme, wide and narrow, for a person to judge.

const THEMES = {
  light: ["Light Modern", "vs"],
  contrast: ["Default High Contrast", "hc-black"],
  dark: ["Dark Modern", "vs-dark"],
};
const WIDTHS = { narrow: 760, wide: 1400 };

export async function photograph(editor, name) {
  if (!process.env.DWF_TEST_LOOKS) return;
  const { settings, page } = editor;
  for (const [look, [theme, mark]] of Object.entries(THEMES)) {
    await editor.configure({ ...settings, "workbench.colorTheme": theme });
    await page.locator(`.monaco-workbench.${mark}`).waitFor();
    for (const [size, width] of Object.entries(WIDTHS)) {
      await page.setViewportSize({ width, height: 900 });
      // A panel lays itself out some frames after the window does. One with a clock never comes to rest.
      for (let tries = 0, last = await page.screenshot(); tries < 2; tries++) {
        const before = last;
        if (before.equals((last = await page.screenshot()))) break;
      }
      await editor.screenshot(`look-${name}-${look}-${size}`);
    }
  }
}
