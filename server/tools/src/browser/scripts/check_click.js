// Throws if a click in its middle would not reach it.
(function () {
  if (this.disabled) throw "it is disabled";
  const box = this.getClientRects?.()[0];
  const top = box && this.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  const isReached =
    !top || this.contains(top) || top.contains(this) || top.closest("label")?.control === this;
  if (!isReached) throw `it is covered by <${top.localName}${top.id && ` id="${top.id}"`}>`;
});
