// The axes of a plot, in the site's type and colours.
import type { XAXisComponentOption } from "echarts";
import type { Figure } from "./figure";
import type { Scale } from "./scale";

export const TEXT = {
  color: "var(--soft)",
  fontFamily: "'Source Sans 3', sans-serif",
  fontSize: 13,
};
export const CHARACTER_WIDTH = 6.5;

export function titled(figure: Figure) {
  return { name: figure.xTitle, nameLocation: "middle", nameGap: 28, nameTextStyle: TEXT } as const;
}

export function valueAxis(scale: Scale, log: boolean) {
  return {
    type: log ? "log" : "value",
    min: scale.min,
    max: scale.max,
    axisLine: { show: false },
    axisTick: { show: false, customValues: scale.ticks },
    axisLabel: { ...TEXT, customValues: scale.ticks, formatter: scale.label, hideOverlap: true },
    splitLine: { lineStyle: { color: "var(--grid)" } },
  } as const;
}

/** The rows whose ticks fit in `width`, evenly thinned. */
function shownTicks(figure: Figure, width: number): Set<number> {
  const places = figure.rows.flatMap((row, index) => (row.tick ? [index] : []));
  const longest = Math.max(...figure.rows.map((row) => row.tick.length));
  const spacing = ((places.at(-1) ?? 0) - (places[0] ?? 0)) / (places.length - 1) || 1;
  const room = (spacing * width) / figure.rows.length;
  const every = Math.ceil((longest * CHARACTER_WIDTH + 6) / room);
  return new Set(places.filter((_, index) => index % every === 0));
}

export function labelAxis(figure: Figure, width: number): XAXisComponentOption {
  const shown = shownTicks(figure, width);
  // Unlike dates, a few names cannot be told from their neighbours, so they are turned to fit.
  const named = figure.rows.length <= 16 && figure.rows.every((row) => row.tick === row.label);
  const turned = named && shown.size < figure.rows.length;
  const interval = (index: number) => turned || shown.has(index);
  return {
    ...titled(figure),
    type: "category",
    data: figure.rows.map((_, index) => index),
    axisLine: { lineStyle: { color: "var(--axis)" } },
    axisTick: { show: figure.rows.length > 31, alignWithLabel: true, interval },
    axisLabel: {
      ...TEXT,
      interval,
      rotate: turned ? 40 : 0,
      formatter: (index: string) => figure.rows[Number(index)]?.tick ?? "",
    },
  };
}
