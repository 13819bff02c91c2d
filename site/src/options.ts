// What ECharts is told to draw for a figure.
import type {
  BarSeriesOption,
  EChartsOption,
  LineSeriesOption,
  TooltipComponentOption,
} from "echarts";
import { CHARACTER_WIDTH, labelAxis, TEXT, titled, valueAxis } from "./axes";
import type { Figure, Series } from "./figure";
import { HATCH } from "./hatch";
import { linearScale, logScale, type Scale } from "./scale";
import { tooltip } from "./tooltip";

const AXIS_ROOM = 50;
const DENSE_ROWS = 100;

const FRAME: EChartsOption = {
  animation: false,
  grid: {
    left: 0,
    right: 4,
    top: 18,
    bottom: 6,
    outerBoundsMode: "same",
    outerBoundsContain: "all",
  },
};

const TOOLTIP: TooltipComponentOption = {
  confine: true,
  padding: 0,
  borderWidth: 0,
  backgroundColor: "transparent",
  transitionDuration: 0,
  extraCssText: "box-shadow:none;white-space:normal",
};

function present(series: Series): number[] {
  return series.values.filter((value) => value !== null);
}

function yScale(figure: Figure): Scale {
  const values = figure.series.flatMap(present);
  if (figure.stacked) {
    const parts = figure.series.filter((series) => !series.dashed);
    const sum = (row: number) => parts.reduce((total, part) => total + (part.values[row] ?? 0), 0);
    values.push(...figure.rows.map((_, row) => sum(row)));
  }
  return figure.logY
    ? logScale(values, figure.unit, figure.kind === "bar")
    : linearScale(values, figure.unit);
}

function xScale(figure: Figure): Scale | null {
  if (figure.xUnit === null) return null;
  const places = figure.rows.map((row) => row.x);
  return figure.logX ? logScale(places, figure.xUnit, false) : linearScale(places, figure.xUnit);
}

/** Where there is room, a bar has its value above it, and a missing one says that it is. */
function bars(figure: Figure, series: Series, y: Scale, width: number): BarSeriesOption {
  const longest = Math.max(...series.texts.map((text) => text.length));
  const room = width / figure.rows.length;
  const labelled =
    figure.series.length === 1 && y.min >= 0 && longest * CHARACTER_WIDTH + 4 <= room;
  return {
    type: "bar",
    data: series.values.map((value, index) => ({
      value: [index, value === null && !labelled ? "-" : Math.max(value ?? 0, y.min)],
      itemStyle: { opacity: figure.rows[index]?.mark ? 0.55 : 1 },
    })),
    label: {
      ...TEXT,
      show: labelled,
      position: "top",
      distance: 3,
      textBorderColor: "var(--paper)",
      textBorderWidth: 3,
      opacity: 1,
      formatter: ({ dataIndex }) => series.texts[dataIndex] ?? "",
    },
    barCategoryGap: figure.rows.length > DENSE_ROWS ? "0%" : "28%",
    barGap: "8%",
    barMaxWidth: 64,
  };
}

function line(figure: Figure, series: Series, x: Scale | null, y: Scale): LineSeriesOption {
  const points = figure.rows.map((row, index) => {
    const value = series.values[index] ?? null;
    return [x ? Math.max(row.x, x.min) : index, value === null ? "-" : Math.max(value, y.min)];
  });
  const dense = figure.rows.length > DENSE_ROWS;
  // A line cannot show a value between two gaps; a dot does.
  const alone = (index: number) =>
    series.values[index - 1] == null && series.values[index + 1] == null;
  const dotted = figure.kind === "line" && !series.dashed && figure.rows.length <= 16;
  return {
    type: "line",
    data: points,
    step: figure.kind === "step" ? "end" : undefined,
    showAllSymbol: true,
    symbol: (_, { dataIndex }) => (dotted || alone(dataIndex) ? "circle" : "none"),
    symbolSize: dense ? 4 : 6,
    lineStyle: {
      color: series.color,
      width: (dense && figure.kind === "line") || series.dashed ? 1.4 : 2.2,
      type: series.dashed ? [5, 4] : "solid",
    },
  };
}

/** Full-height bars on hidden axes of their own, so that they take no room from other bars. */
function shading(figure: Figure): BarSeriesOption {
  return {
    type: "bar",
    xAxisIndex: 1,
    yAxisIndex: 1,
    z: 1,
    silent: true,
    barCategoryGap: "0%",
    itemStyle: { color: HATCH },
    tooltip: { show: false },
    data: figure.rows.flatMap((row, index) => (row.mark ? [[index, 1]] : [])),
  };
}

function cartesian(figure: Figure, width: number): EChartsOption {
  const x = xScale(figure);
  const y = yScale(figure);
  const drawn = figure.series.map((series) => ({
    ...(figure.kind === "bar" && !series.dashed
      ? bars(figure, series, y, width - AXIS_ROOM)
      : line(figure, series, x, y)),
    itemStyle: { color: series.color },
    emphasis: { disabled: true },
    stack: figure.stacked && !series.dashed ? "all" : undefined,
  }));
  const hidden = { show: false, axisPointer: { show: false } };
  return {
    ...FRAME,
    xAxis: [
      x
        ? { ...valueAxis(x, figure.logX), ...titled(figure) }
        : labelAxis(figure, width - AXIS_ROOM),
      { ...hidden, type: "category", data: figure.rows.map((_, index) => index) },
    ],
    yAxis: [valueAxis(y, figure.logY), { ...hidden, min: 0, max: 1 }],
    series: [...drawn, shading(figure)],
    tooltip: {
      ...TOOLTIP,
      trigger: "axis",
      axisPointer: { axis: "x", lineStyle: { color: "var(--axis)" } },
      formatter: (points) => tooltip(figure, [points].flat()[0]?.dataIndex ?? 0, figure.series),
    },
  };
}

function heatmap(figure: Figure, width: number): EChartsOption {
  const cells = figure.series.flatMap((series, line) =>
    series.values.flatMap((value, row) => (value === null ? [] : [[row, line, value] as const])),
  );
  const values = figure.series.flatMap(present);
  const min = Math.min(...values);
  const max = Math.max(...values);
  return {
    ...FRAME,
    xAxis: { ...labelAxis(figure, width - AXIS_ROOM), axisLine: { show: false } },
    yAxis: {
      type: "category",
      inverse: true,
      data: figure.series.map((series) => series.name),
      axisLine: { show: false },
      axisTick: { show: false },
      axisLabel: TEXT,
    },
    visualMap: { show: false, min, max, inRange: { opacity: [0.05, 1] } },
    series: {
      type: "heatmap",
      data: cells.map((cell) => [...cell]),
      itemStyle: { color: "var(--brand)", borderColor: "var(--paper)", borderWidth: 2 },
      emphasis: { disabled: true },
    },
    tooltip: {
      ...TOOLTIP,
      formatter: (points) => {
        const [row, line] = cells[[points].flat()[0]?.dataIndex ?? 0] ?? [0, 0];
        return tooltip(figure, row, figure.series.slice(line, line + 1));
      },
    },
  };
}

export function options(figure: Figure, width: number): EChartsOption {
  return figure.kind === "heatmap" ? heatmap(figure, width) : cartesian(figure, width);
}
