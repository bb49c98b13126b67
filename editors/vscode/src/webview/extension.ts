// The page's line to the extension.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { FromPage, ToPage } from "../chat/messages";

const host = acquireVsCodeApi<{ draft: string }>();

export function post(message: FromPage): void {
  host.postMessage(message);
}

export function useMessages(hear: (message: ToPage) => void): void {
  const latest = useRef(hear);
  latest.current = hear;
  useLayoutEffect(() => {
    const listener = ({ data }: MessageEvent<ToPage>) => latest.current(data);
    window.addEventListener("message", listener);
    return () => window.removeEventListener("message", listener);
  }, []);
}

/** What is typed and not sent survives a reload of the window. */
export const savedDraft = {
  read: () => host.getState()?.draft ?? "",
  write: (draft: string) => host.setState({ draft }),
};
