// Its text, and then that of its open shadow roots and of its frames from the same site.
(function textOf(root = this) {
  const own = root.host ? [...root.children].filter((it) => it.checkVisibility()) : [root];
  const within = [...root.querySelectorAll("*")].flatMap(
    (it) => it.shadowRoot ?? it.contentDocument?.body ?? [],
  );
  const texts = own.map((it) => it.innerText ?? it.textContent);
  return [...texts, ...within.map((it) => textOf(it))].join("\n").toWellFormed();
});
