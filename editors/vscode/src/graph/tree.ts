// The Impact view: the last report that the user asked for, as a tree.

import * as vscode from "vscode";
import { reportingFailure } from "../editor/notifications";
import { goTo } from "../editor/places";
import { runInTerminal } from "../editor/terminal";
import { type Group, type Outline, placeLabel, type Row } from "./outline";

/** A longer group starts folded, so that the others stay in sight. */
const UNFOLDED_ROWS = 30;
const WARNING = new vscode.ThemeColor("list.warningForeground");
const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

type Node = Outline | Group | Row;

export class ResultTree implements vscode.TreeDataProvider<Node> {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private shown: { outline: Outline; folder: vscode.Uri } | undefined;

  register(): vscode.Disposable {
    const onRow = (command: string, act: (row: Row, folder: vscode.Uri) => unknown) =>
      vscode.commands.registerCommand(command, (row: Row) =>
        reportingFailure(() => this.shown && act(row, this.shown.folder)),
      );
    return vscode.Disposable.from(
      vscode.window.createTreeView("purlin.results", { treeDataProvider: this, showCollapseAll: true }),
      onRow("purlin.results.open", ({ place }, folder) => place && goTo(folder, place, true)),
      onRow("purlin.results.run", ({ label }, folder) => runInTerminal(label, folder)),
    );
  }

  async show(outline: Outline, folder: vscode.Uri): Promise<void> {
    this.shown = { outline, folder };
    this.changes.fire();
    await vscode.commands.executeCommand("setContext", "purlin.hasResults", true);
    await vscode.commands.executeCommand("purlin.results.focus");
  }

  getChildren(node?: Node): Node[] {
    if (!node) return this.shown ? [this.shown.outline] : [];
    return "groups" in node ? node.groups : "rows" in node ? node.rows : [];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return "groups" in node ? outlineItem(node) : "rows" in node ? groupItem(node) : rowItem(node);
  }
}

function outlineItem({ title, summary, groups }: Outline): vscode.TreeItem {
  const item = new vscode.TreeItem(title, groups.length > 0 ? Expanded : None);
  item.description = summary;
  return item;
}

function groupItem({ title, rows, needsAttention }: Group): vscode.TreeItem {
  const item = new vscode.TreeItem(title, rows.length > UNFOLDED_ROWS ? Collapsed : Expanded);
  item.description = String(rows.length);
  if (needsAttention) item.iconPath = new vscode.ThemeIcon("warning", WARNING);
  return item;
}

function rowItem(row: Row): vscode.TreeItem {
  const details = [row.place && placeLabel(row.place), row.note].filter(Boolean);
  const item = new vscode.TreeItem(row.label);
  item.description = details.join(" · ");
  item.tooltip = [row.label, ...details].join("\n");
  item.iconPath = new vscode.ThemeIcon(row.icon);
  if (row.isCommand) item.contextValue = "command";
  if (row.place)
    item.command = { title: "Go to This Place", command: "purlin.results.open", arguments: [row] };
  return item;
}
