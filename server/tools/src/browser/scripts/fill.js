// Readies a field for `text`. Returns true if it has taken the text in, which keys could not have done.
(function (text) {
  if (text === null) return false;
  if (this.disabled || this.readOnly) throw "it is disabled or read-only";
  if (this.options) {
    const labels = [...this.options].map((it) => it.label);
    const index = [...this.options].findIndex((it) => it.label === text || it.value === text);
    if (index < 0) throw `its options are ${labels.join(", ")}`;
    this.selectedIndex = index;
  } else if (["color", "date", "datetime-local", "month", "range", "time", "week"].includes(this.type)) {
    this.value = text;
    if (this.value !== text) throw `it does not take that as a ${this.type}`;
  } else {
    if (this.select) this.select();
    else if (this.isContentEditable) this.ownerDocument.getSelection().selectAllChildren(this);
    else throw "it is not a field";
    return false;
  }
  for (const kind of ["input", "change"]) this.dispatchEvent(new Event(kind, { bubbles: true }));
  return true;
});
