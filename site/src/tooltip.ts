// A tooltip is built of nodes, never of markup, so that names stay text.
import type { Figure, Series } from "./figure";

function node(tag: string, className: string, text = ""): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  return element;
}

export function tooltip(figure: Figure, row: number, shown: Series[]): HTMLElement {
  const box = node("div", "tooltip");
  box.append(node("strong", "", figure.rows[row]?.label));
  for (const series of shown) {
    const key = node("span", "key");
    key.style.color = series.color;
    const line = node("div", "");
    line.append(key, node("span", "name", series.name), node("b", "", series.texts[row]));
    box.append(line);
  }
  const mark = figure.rows[row]?.mark;
  if (mark) box.append(node("p", "note", mark));
  return box;
}
