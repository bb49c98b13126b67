// Draws a model's Markdown as elements. No HTML is parsed, no image is loaded, and only web addresses are links.

import markdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h } from "preact";
import { IconButton } from "./controls";
import { Diff } from "./diff";
import { post } from "./extension";

/** `path:line` or `path:line:column`, where the path stays inside the project. */
const PLACE = /^(?!\/|.*\.\.)([^:\\]+\.[a-z]+):([1-9]\d*)(?::([1-9]\d*))?$/i;

const parser = markdownIt({ html: false, linkify: true });
parser.validateLink = (address) => /^https?:\/\//i.test(address);
// Otherwise main.rs and setup.py would be taken for hosts.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

export function Markdown({ text }: { text: string }) {
  return <>{draw(parser.parse(text, {}).values())}</>;
}

/** Takes tokens up to the one that closes their parent. */
function draw(tokens: Iterator<Token, undefined>): ComponentChild[] {
  const drawn = [];
  for (let token; (token = tokens.next().value) && token.nesting !== -1;) {
    drawn.push(token.nesting === 1 ? container(token, draw(tokens)) : leaf(token));
  }
  return drawn;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "ol") return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  if (token.tag !== "a") return h(token.tag, null, children);
  const address = String(token.attrGet("href") ?? "");
  if (!parser.validateLink(address)) return children;
  return (
    <a href={address} title={address}>
      {children}
    </a>
  );
}

function inlineCode(text: string): ComponentChild {
  const [, path, line, column = 1] = PLACE.exec(text) ?? [];
  if (!path) return <code>{text}</code>;
  const place = { path, line: Number(line), column: Number(column) };
  return (
    <button class="link" onClick={() => post({ kind: "goTo", place })}>
      <code>{text}</code>
    </button>
  );
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case "inline":
      return draw((token.children ?? []).values());
    case "code_inline":
      return inlineCode(token.content);
    case "fence":
    case "code_block":
      return (
        <div class="code">
          {token.info.trim() === "diff" ? <Diff text={token.content} /> : <pre>{token.content}</pre>}
          <IconButton icon="copy" label="Copy" onClick={() => post({ kind: "copy", text: token.content })} />
        </div>
      );
    case "image":
      return `![${token.content}](${String(token.attrGet("src") ?? "")})`;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}
