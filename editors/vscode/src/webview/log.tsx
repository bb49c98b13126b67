// The list of entries. It follows its end until the user scrolls up.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Entry } from "../chat/messages";
import { Spinner } from "./controls";
import { EntryView } from "./entry";

const NEAR_END_PX = 24;

export function Log({ entries, isRunning }: { entries: Entry[]; isRunning: boolean }) {
  const [scroller, content] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const position = useRef({ isFollowing: true, top: 0 });
  const follow = () => {
    if (position.current.isFollowing) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const isAsking = entries.some((entry) => entry.kind === "approval" && !entry.decision);
  const lastCall = entries.findLast(({ kind }) => kind === "user" || kind === "approval")?.id;
  useLayoutEffect(() => {
    // A question is read from its top. Its buttons stay in sight whatever its length.
    position.current.isFollowing = !isAsking;
    if (isAsking) content.current?.querySelector(".waiting")?.scrollIntoView();
    else follow();
  }, [lastCall, isAsking]);

  function onScroll({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }) {
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
    const isFollowing = isAtEnd || (position.current.isFollowing && scrollTop >= position.current.top);
    position.current = { isFollowing, top: scrollTop };
  }

  /** What the user unfolds should stay where it is. */
  function onClick({ target }: MouseEvent) {
    if (!isRunning && target instanceof Element && target.closest("summary"))
      position.current.isFollowing = false;
  }

  return (
    <main class="log" ref={scroller} onScroll={onScroll} onClick={onClick}>
      <div ref={content} role="log" aria-busy={isRunning && !isAsking}>
        {entries.map((entry) => (
          <Drawn key={entry.id} entry={entry} />
        ))}
        {isRunning && !isAsking && (
          <p class="line working">
            <Spinner /> Working…
          </p>
        )}
      </div>
    </main>
  );
}

/** Only the entry that has changed is drawn again. */
function Drawn({ entry }: { entry: Entry }) {
  return useMemo(() => <EntryView entry={entry} />, [entry]);
}
