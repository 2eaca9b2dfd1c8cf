import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FromPanel, ToPanel } from "../extension/protocol/panels/messages";

const editor = acquireVsCodeApi<Record<string, unknown>>();

type MessageOf<Type> = Extract<ToPanel, { type: Type }>;

export function send(message: FromPanel): void {
  editor.postMessage(message);
}

function listen<Type extends ToPanel["type"]>(type: Type, handle: (message: MessageOf<Type>) => void) {
  const listener = ({ data }: MessageEvent<ToPanel>) => {
    if (data.type === type) handle(data as MessageOf<Type>);
  };
  addEventListener("message", listener);
  return () => removeEventListener("message", listener);
}

export function useMessage<Type extends ToPanel["type"]>(
  type: Type,
  handle: (message: MessageOf<Type>) => void,
): void {
  const latest = useRef(handle);
  latest.current = handle;
  // A plain effect runs after paint, by when the host may have answered `ready`.
  useLayoutEffect(() => listen(type, (message) => latest.current(message)), [type]);
}

export function useLatestMessage<Type extends ToPanel["type"]>(type: Type): MessageOf<Type> | undefined {
  const [message, setMessage] = useState<MessageOf<Type>>();
  useMessage(type, setMessage);
  return message;
}

function keep(key: string, value: unknown): void {
  editor.setState({ ...editor.getState(), [key]: value });
}

/** State that outlives a reload of the window. */
export function useKept<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (editor.getState()?.[key] as Value | undefined) ?? initial);
  const set = (next: Value) => {
    keep(key, next);
    setValue(next);
  };
  return [value, set];
}

listen("remember", ({ subject }) => keep("subject", subject));
