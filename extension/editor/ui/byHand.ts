// Any extension, and so a chat model's run-command tool, can call our commands with arguments of its own.
// What it cannot give is one of the objects that our own rows and buttons hold.
const held = new WeakSet<object>();

/**
 * Marks the object that a row or a button passes to its command. Getting it back proves that the user
 * clicked.
 */
export function byHand<Target extends object>(target: Target): Target {
  held.add(target);
  return target;
}

export function isByHand(target: unknown): boolean {
  return typeof target === "object" && target !== null && held.has(target);
}
